//! Dates and times as people type them: "last Tuesday at 23:10", "5 Jan", "2027-01-05T23:10Z".

use std::ops::Range;
use std::sync::LazyLock;
use std::time::Duration;

use chrono::{DateTime, Datelike, Month, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, TimeZone, Weekday};
use chrono_tz::Tz;
use regex::Regex;

use crate::time::Timestamp;

/// Which way to look from now for a weekday, a day without its year, or a time without its day.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tense {
    Past,
    Future,
}

/// No date takes more bytes than this.
const LONGEST: usize = 80;

/// The forms that carry their own offset: RFC 3339 with or without seconds, and a web server's log. With each is the
/// number of seconds that it names.
const WITH_OFFSET: [(&str, u64); 4] = [
    ("%Y-%m-%dT%H:%M:%S%.f%#z", 1),
    ("%Y-%m-%dT%H:%M%#z", 60),
    ("%Y-%m-%d %H:%M:%S%.f%#z", 1),
    ("%d/%b/%Y:%H:%M:%S %z", 1),
];

static TIME: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?:^|\s|(?<t>\d)t)(?<time>(?<h>\d{1,2})(?:[:.](?<m>\d\d)(?::(?<s>\d\d)(?:\.\d+)?)?)? ?(?<half>am|pm)?)(?:\s|$)";
    Regex::new(&pattern.replace(r"\d", "[0-9]")).expect("a valid pattern")
});

/// The whole of the day, minute or second that `text` names, by the clocks of `zone` unless it gives its own.
pub fn parse_period(text: &str, tense: Tense, now: Timestamp, zone: Tz) -> Result<Range<Timestamp>, String> {
    let typed = text.trim().trim_matches(['[', ']']);
    let read = || {
        exact(typed)
            .or_else(|| relative(&typed.to_lowercase(), tense, now))
            .or_else(|| by_the_clock(typed, tense, now, zone))
    };
    (typed.len() <= LONGEST).then(read).flatten().ok_or_else(|| {
        format!("`{text}` is not a date or a time. Write one like 2027-01-05, \"5 Jan 23:10\" or \"Tuesday 11pm\".")
    })
}

/// "06:00", "6.30" or "6am", with no day.
pub fn parse_time_of_day(text: &str) -> Result<NaiveTime, String> {
    let typed = text.trim().to_lowercase();
    match (typed.len() <= LONGEST).then(|| take_time(&typed)).flatten() {
        Some((Some((time, _)), rest)) if rest.trim().is_empty() => Ok(time),
        _ => Err(format!("`{text}` is not a time of day. Use the 24-hour clock, as in 06:00.")),
    }
}

fn exact(text: &str) -> Option<Range<Timestamp>> {
    WITH_OFFSET.iter().find_map(|(format, seconds)| {
        let start = Timestamp::from(DateTime::parse_from_str(text, format).ok()?);
        Some(start..start + Duration::from_secs(*seconds))
    })
}

/// "now", "2 hours ago", "in 3 weeks", "30d".
fn relative(text: &str, tense: Tense, now: Timestamp) -> Option<Range<Timestamp>> {
    let span = |text: &str| humantime::parse_duration(text.trim()).ok();
    let moment = match (text.strip_suffix("ago"), text.strip_prefix("in "), tense) {
        _ if text == "now" => now,
        (Some(text), ..) => now - span(text)?,
        (_, Some(text), _) => now + span(text)?,
        (.., Tense::Past) => now - span(text)?,
        (.., Tense::Future) => now + span(text)?,
    };
    Some(moment..moment + Duration::from_millis(1))
}

fn by_the_clock(text: &str, tense: Tense, now: Timestamp, zone: Tz) -> Option<Range<Timestamp>> {
    let text = text.to_lowercase().replace(',', " ");
    let zones = [("utc", Tz::UTC), ("gmt", Tz::UTC), ("bst", Tz::Etc__GMTMinus1)];
    let named = zones.iter().find_map(|(name, zone)| Some((text.strip_suffix(name)?, *zone)));
    let (text, zone) = named.unwrap_or((&text, zone));
    let (time, rest) = take_time(text)?;
    let clock = now.utc().with_timezone(&zone).naive_local();
    let words: Vec<&str> = rest
        .split([' ', '/', '-', '.'])
        .filter(|word| !["", "at", "on", "the", "of"].contains(word))
        .collect();
    let (start, length) = time.unwrap_or((NaiveTime::MIN, TimeDelta::days(1)));
    let day = match (words.is_empty(), tense) {
        (true, _) if time.is_none() => return None,
        (true, Tense::Past) if start > clock.time() => clock.date().pred_opt()?,
        (true, Tense::Future) if start + length <= clock.time() && start + length > start => {
            clock.date().succ_opt()?
        }
        (true, _) => clock.date(),
        (false, _) => day(&words, tense, clock.date())?,
    };
    // An hour that the clocks repeat is taken whole, and one that they skip as the hour after.
    let local = |wall: NaiveDateTime| {
        Some(zone.from_local_datetime(&wall)).filter(|found| found.earliest().is_some())
    };
    let moment = |wall: NaiveDateTime| local(wall).or_else(|| local(wall + TimeDelta::hours(1)));
    let (first, tick) = (day.and_time(start), TimeDelta::milliseconds(1));
    let last = moment(first.checked_add_signed(length - tick)?)?.latest()?;
    Some(moment(first)?.earliest()?.into()..(last + tick).into())
}

/// The time of day in `text` with how long it lasts, if it has one, and the rest of the text.
fn take_time(text: &str) -> Option<(Option<(NaiveTime, TimeDelta)>, String)> {
    let text = &text.replace("noon", "12:00").replace("midnight", "0:00");
    let starts = text.char_indices().map(|(at, _)| at);
    let mut found = starts.filter_map(|at| TIME.captures_at(text, at));
    // A bare number is part of the date.
    let Some(found) = found.find(|found| found.name("m").or(found.name("half")).is_some()) else {
        return Some((None, text.to_owned()));
    };
    let number = |name| found.name(name).and_then(|digits| digits.as_str().parse::<u32>().ok());
    let hour = match (number("h")?, found.name("half").map(|half| half.as_str())) {
        (hour, None) => hour,
        (hour @ 1..=12, Some(half)) => hour % 12 + if half == "pm" { 12 } else { 0 },
        _ => return None,
    };
    let time = NaiveTime::from_hms_opt(hour, number("m").unwrap_or(0), number("s").unwrap_or(0))?;
    let length = TimeDelta::seconds(if number("s").is_some() { 1 } else { 60 });
    let whole = found.get(0)?.range();
    let before = found.name("t").map_or(whole.start, |digit| digit.end());
    Some((Some((time, length)), format!("{} {}", &text[..before], &text[whole.end..])))
}

/// Numbers are day, month and year, as in Britain, unless the year comes first.
fn day(words: &[&str], tense: Tense, today: NaiveDate) -> Option<NaiveDate> {
    let step = TimeDelta::days(if tense == Tense::Past { -1 } else { 1 });
    let weekday = |name: &str, step: TimeDelta, first: i32| {
        let wanted: Weekday = name
            .parse()
            .ok()
            .or_else(|| name.get(..3).filter(|_| ["tues", "thur", "thurs"].contains(&name))?.parse().ok())?;
        (first..first + 7).map(|days| today + step * days).find(|day| day.weekday() == wanted)
    };
    let number = |word: &str| {
        ["st", "nd", "rd", "th"]
            .iter()
            .find_map(|end| word.strip_suffix(end))
            .unwrap_or(word)
            .parse::<u32>()
            .ok()
    };
    let named = |word: &str| {
        word.replace("sept", "sep")
            .parse::<Month>()
            .or(word.parse())
            .ok()
            .map(|month| month.number_from_month())
    };
    let day_and_month = |a: &str, b: &str| match named(a) {
        Some(month) => Some((number(b)?, month)),
        None => Some((number(a)?, named(b).or(b.parse().ok())?)),
    };
    match *words {
        ["today" | "tonight"] => Some(today),
        ["yesterday"] | ["last", "night"] => today.pred_opt(),
        ["tomorrow"] => today.succ_opt(),
        ["last", name] => weekday(name, TimeDelta::days(-1), 1),
        ["next", name] => weekday(name, TimeDelta::days(1), 1),
        [name] => weekday(name, step, i32::from(tense == Tense::Future)),
        [name, ref date @ ..] if weekday(name, step, 0).is_some() => day(date, tense, today),
        [year, month, day] if year.len() == 4 && year.parse::<u32>().is_ok() => {
            NaiveDate::from_ymd_opt(year.parse().ok()?, named(month).or(month.parse().ok())?, number(day)?)
        }
        [a, b, year] => {
            let ((day, month), year) = (day_and_month(a, b)?, i32::from(year.parse::<u16>().ok()?));
            NaiveDate::from_ymd_opt(if year < 100 { 2000 + year } else { year }, month, day)
        }
        [a, b] => {
            let (day, month) = day_and_month(a, b)?;
            let years = (0..8).map(|years| today.year() + years * step.num_days() as i32);
            let is_that_way =
                |date: &NaiveDate| if tense == Tense::Past { *date <= today } else { *date >= today };
            years.filter_map(|year| NaiveDate::from_ymd_opt(year, month, day)).find(is_that_way)
        }
        _ => None,
    }
}
