//! When runs start and end, by the clock on the wall.
//!
//! The `cron` crate wants seconds, counts Sunday as 1, needs both day fields to hold, and skips or
//! doubles a run when the clocks change. This adapter gives five fields their crontab meaning.

use std::iter::successors;
use std::str::FromStr;
use std::time::Duration;

use chrono::{NaiveDateTime, NaiveTime, TimeDelta, TimeZone};
use chrono_tz::Tz;

use crate::time::Timestamp;

const STARTING_TAKES: Duration = Duration::from_secs(5);
/// By crontab's numbers, in which both 0 and 7 are Sunday.
const WEEKDAYS: [&str; 8] = ["sun", "mon", "tue", "wed", "thu", "fri", "sat", "sun"];
const FIELDS: [&str; 5] =
    ["minute (0-59)", "hour (0-23)", "day of the month (1-31)", "month (1-12)", "weekday (0-7)"];

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("`{0}` is not five fields. Give minute, hour, day, month and weekday, as in \"0 22 * * *\".")]
    NotFiveFields(String),
    #[error("`{text}` is not a valid {field} in a cron expression.")]
    BadField { text: String, field: &'static str },
    #[error("`{0}` names a date that never comes.")]
    Never(String),
}

/// A crontab expression.
#[derive(Clone, Debug)]
pub struct Cron {
    /// A run is due when any of these is.
    schedules: Vec<cron::Schedule>,
}

impl FromStr for Cron {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let fields: Vec<&str> = spelt_out(text.trim()).split_whitespace().collect();
        let [minute, hour, day, month, weekday] = fields[..] else {
            return Err(Error::NotFiveFields(text.to_owned()));
        };
        let bad_field =
            |place: usize| Error::BadField { text: fields[place].to_owned(), field: FIELDS[place] };
        let weekdays = weekday_names(weekday).ok_or_else(|| bad_field(4))?;
        let parse = |fields: [&str; 5]| cron::Schedule::from_str(&format!("0 {}", fields.join(" "))).ok();
        // Each field is tried alone, so that the error can name it.
        for (place, field) in fields.iter().enumerate().take(4) {
            let mut alone = ["*"; 5];
            alone[place] = field;
            parse(alone).ok_or_else(|| bad_field(place))?;
        }
        // In a crontab, two restricted day fields mean either day.
        let days = if day.starts_with('*') || weekday.starts_with('*') {
            vec![(day, weekdays.as_str())]
        } else {
            vec![(day, "*"), ("*", weekdays.as_str())]
        };
        let schedule = |(day, weekdays)| parse([minute, hour, day, month, weekdays]);
        let schedules = days.into_iter().map(schedule).collect::<Option<_>>();
        let cron = Self { schedules: schedules.ok_or_else(|| Error::NotFiveFields(text.to_owned()))? };
        match cron.next_after(Timestamp::default(), Tz::UTC) {
            Some(_) => Ok(cron),
            None => Err(Error::Never(text.to_owned())),
        }
    }
}

impl Cron {
    /// The first run after `now`. A time that the clocks skip or repeat gives exactly one run.
    pub fn next_after(&self, now: Timestamp, zone: Tz) -> Option<Timestamp> {
        // The wall clock is passed off as UTC, which has no gaps for the crate to mishandle.
        let wall = now.utc().with_timezone(&zone).naive_local().and_utc();
        let next = |schedule: &cron::Schedule| {
            schedule.after(&wall).filter_map(|run| moment_of(run.naive_utc(), zone)).find(|&run| run > now)
        };
        self.schedules.iter().filter_map(next).min()
    }

    pub fn runs_after(&self, now: Timestamp, zone: Tz) -> impl Iterator<Item = Timestamp> {
        successors(self.next_after(now, zone), move |&run| self.next_after(run, zone))
    }
}

/// The first moment after `now` at which the clocks of `zone` reach `time`.
pub fn next_time_of_day(now: Timestamp, time: NaiveTime, zone: Tz) -> Timestamp {
    let days = now.utc().with_timezone(&zone).date_naive().iter_days();
    days.filter_map(|day| moment_of(day.and_time(time), zone)).find(|&moment| moment > now).unwrap_or(now)
}

/// Whether the night of a run that was due at `due` is over. Starting it now would crawl through the day.
pub fn is_too_late(due: Timestamp, now: Timestamp, until: NaiveTime, zone: Tz) -> bool {
    now + STARTING_TAKES >= next_time_of_day(due, until, zone)
}

/// When the clocks first reach `wall`, or jump over it.
fn moment_of(wall: NaiveDateTime, zone: Tz) -> Option<Timestamp> {
    let minutes = successors(Some(wall), |wall| wall.checked_add_signed(TimeDelta::minutes(1)));
    minutes.filter_map(|wall| zone.from_local_datetime(&wall).earliest()).next().map(Timestamp::from)
}

fn spelt_out(text: &str) -> &str {
    match text {
        "@hourly" => "0 * * * *",
        "@daily" | "@midnight" => "0 0 * * *",
        "@weekly" => "0 0 * * 0",
        "@monthly" => "0 0 1 * *",
        "@yearly" | "@annually" => "0 0 1 1 *",
        fields => fields,
    }
}

/// A weekday field as a list of names, on which the crate and crontab agree.
fn weekday_names(field: &str) -> Option<String> {
    let number = |day: &str| match day.parse::<chrono::Weekday>() {
        Ok(named) => Some(named.num_days_from_sunday() as usize),
        Err(_) => day.parse().ok().filter(|&number| number < WEEKDAYS.len()),
    };
    let mut names = Vec::new();
    for part in field.split(',') {
        let (range, step) = match part.split_once('/') {
            Some((range, step)) => (range, Some(step.parse().ok().filter(|&step| step > 0)?)),
            None => (part, None),
        };
        let (first, last) = match range.split_once('-') {
            Some((first, last)) => (number(first)?, number(last)?),
            None if range == "*" => (0, 7),
            None => (number(range)?, if step.is_some() { 7 } else { number(range)? }),
        };
        // "fri-sun" ends on the later Sunday.
        let last = if last == 0 && first > 0 { 7 } else { last };
        names.extend(
            WEEKDAYS
                .get(first..=last)
                .filter(|days| !days.is_empty())?
                .iter()
                .step_by(step.unwrap_or(1))
                .copied(),
        );
    }
    Some(names.join(","))
}
