//! Dates and times are read as people type them.

use chrono::DateTime;
use chrono_tz::Tz;
use gleaner::config::{Tense, parse_period};
use gleaner::time::Timestamp;

/// On Thursday 8 July 2027, at 09:00 in London. Gives the start and the length in seconds.
fn read(text: &str, tense: Tense) -> Result<(String, u64), String> {
    let now = Timestamp::from(DateTime::parse_from_rfc3339("2027-07-08T08:00:00Z").unwrap());
    parse_period(text, tense, now, Tz::Europe__London)
        .map(|period| (period.start.to_string(), period.end.since(period.start).as_secs()))
}

#[test]
fn one_minute_has_many_spellings() {
    for text in [
        "last Tuesday at 23:10",
        "tue 11:10pm",
        "Tues 23.10",
        "2027-07-06 23:10",
        "2027-07-06T23:10",
        "6/7/2027 23:10",
        "6/7/27 11.10 PM",
        "6 Jul 23:10",
        "23:10 on 6th July 2027",
        "Tuesday, July 6, 2027 23:10",
        "2027-07-06T22:10Z",
        "2027-07-06T23:10+01:00",
        "6 July 22:10 UTC",
        "6 July 23:10 BST",
        "06.07.2027 23:10",
    ] {
        assert_eq!(read(text, Tense::Past), Ok(("2027-07-06T22:10:00Z".into(), 60)), "{text}");
    }
}

#[test]
fn a_period_lasts_as_long_as_what_was_named() {
    for (text, tense, start, seconds) in [
        ("yesterday", Tense::Past, "2027-07-06T23:00:00Z", 86_400),
        ("23:10", Tense::Past, "2027-07-07T22:10:00Z", 60),
        ("23:10", Tense::Future, "2027-07-08T22:10:00Z", 60),
        ("[06/Jul/2027:22:10:05 +0000]", Tense::Past, "2027-07-06T22:10:05Z", 1),
        ("2027-07-06T22:10:05.250Z", Tense::Past, "2027-07-06T22:10:05Z", 1),
        ("2 hours ago", Tense::Past, "2027-07-08T06:00:00Z", 0),
        ("2 weeks", Tense::Future, "2027-07-22T08:00:00Z", 0),
        ("1 March", Tense::Future, "2028-03-01T00:00:00Z", 86_400),
        ("1 Sept", Tense::Past, "2026-08-31T23:00:00Z", 86_400),
        ("thursday", Tense::Future, "2027-07-14T23:00:00Z", 86_400),
        // The clocks go forward, and back.
        ("2027-03-28", Tense::Past, "2027-03-28T00:00:00Z", 23 * 3600),
        ("2027-10-31 01:30", Tense::Past, "2027-10-31T00:30:00Z", 3660),
    ] {
        assert_eq!(read(text, tense), Ok((start.into(), seconds)), "{text}");
    }
}

#[test]
fn what_is_no_date_is_refused_with_an_example() {
    for text in ["", "soon", "31 Feb 2027", "25:00", "13pm", "7/13/2027", "5", "£"] {
        assert!(read(text, Tense::Past).is_err_and(|said| said.contains("2027-01-05")), "{text}");
    }
}
