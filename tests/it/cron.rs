//! Cron expressions mean what they mean in a crontab.

use chrono::DateTime;
use chrono_tz::Europe::London;
use gleaner::plan::schedule::{Cron, is_too_late, next_time_of_day};
use gleaner::time::Timestamp;

fn at(moment: &str) -> Timestamp {
    DateTime::parse_from_rfc3339(&format!("{moment}:00Z")).unwrap().into()
}

/// The next runs in London, shown in UTC.
fn runs(expression: &str, after: &str, count: usize, format: &str) -> String {
    let cron: Cron = expression.parse().unwrap();
    let shown =
        cron.runs_after(at(after), London).take(count).map(|run| run.utc().format(format).to_string());
    shown.collect::<Vec<_>>().join(", ")
}

#[test]
fn weekdays_are_numbered_from_sunday_as_0_or_7() {
    for (field, expected) in [
        ("0", "Sun, Sun, Sun, Sun"),
        ("7", "Sun, Sun, Sun, Sun"),
        ("1", "Mon, Mon, Mon, Mon"),
        ("1-5", "Mon, Tue, Wed, Thu"),
        ("5-7", "Fri, Sat, Sun, Fri"),
        ("FRI-sun", "Fri, Sat, Sun, Fri"),
        ("*/2", "Tue, Thu, Sat, Sun"),
        ("1-5/2,6", "Mon, Wed, Fri, Sat"),
    ] {
        assert_eq!(runs(&format!("0 22 * * {field}"), "2027-01-04T00:00", 4, "%a"), expected, "{field}");
    }
}

#[test]
fn two_day_fields_mean_either_day_unless_one_starts_with_a_star() {
    assert_eq!(runs("0 9 6 * mon", "2027-01-01T00:00", 3, "%a %-d"), "Mon 4, Wed 6, Mon 11");
    assert_eq!(runs("0 9 */2 * mon", "2027-01-01T00:00", 2, "%a %-d"), "Mon 11, Mon 25");
}

#[test]
fn the_missing_hour_gives_one_run() {
    assert_eq!(runs("30 1 * * *", "2027-03-27T00:00", 3, "%d %R"), "27 01:30, 28 01:00, 29 00:30");
    assert_eq!(runs("0,30 1,2 * * *", "2027-03-28T00:00", 3, "%d %R"), "28 01:00, 28 01:30, 29 00:00");
}

#[test]
fn the_repeated_hour_gives_one_run() {
    assert_eq!(runs("30 1 * * *", "2027-10-30T00:00", 3, "%d %R"), "30 00:30, 31 00:30, 01 01:30");
    assert_eq!(runs("30 1 * * *", "2027-10-31T01:10", 1, "%d %R"), "01 01:30");
}

#[test]
fn a_bad_expression_is_refused_by_naming_the_fault() {
    for (expression, fault) in [
        ("0 0 22 * * *", "five fields"),
        ("", "five fields"),
        ("60 22 * * *", "`60` is not a valid minute"),
        ("0 24 * * *", "`24` is not a valid hour"),
        ("0 22 * * 8", "`8` is not a valid weekday"),
        ("0 22 * * 5-1", "weekday"),
        ("0 22 * * */0", "weekday"),
        ("0 22 30 2 *", "never comes"),
    ] {
        let error = expression.parse::<Cron>().unwrap_err().to_string();
        assert!(error.contains(fault), "{expression}: {error}");
    }
}

#[test]
fn a_deadline_is_the_next_time_the_clock_shows_it() {
    let six = "06:00:00".parse().unwrap();
    assert_eq!(next_time_of_day(at("2027-01-04T22:00"), six, London), at("2027-01-05T06:00"));
    assert_eq!(next_time_of_day(at("2027-01-05T02:00"), six, London), at("2027-01-05T06:00"));
    assert_eq!(next_time_of_day(at("2027-03-27T22:00"), six, London), at("2027-03-28T05:00"));
}

#[test]
fn a_machine_that_wakes_late_runs_only_within_the_night() {
    let woke_too_late =
        |now| is_too_late(at("2027-01-04T22:00"), at(now), "06:00:00".parse().unwrap(), London);
    assert!(!woke_too_late("2027-01-05T03:00") && woke_too_late("2027-01-05T09:00"));
}
