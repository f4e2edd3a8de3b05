//! When a vacancy closes, by the words of its advertisement.

use std::sync::LazyLock;

use chrono::{Datelike, Month, NaiveDate};
use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};

use crate::jobs::passages::mentions;
use crate::time::{DAY, Timestamp};

/// A closing date with no year is taken to be at most this many days ahead, and otherwise to have passed.
const LONGEST_NOTICE: u32 = 120;
/// How far a date may stand from the words that announce it, in bytes: "Closing date for applications: noon on Friday".
const FURTHEST_DATE: usize = 70;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Closing {
    Already,
    On { year: Option<i32>, month: u32, day: u32 },
}

struct Patterns {
    closed: Regex,
    deadline: Regex,
    /// "Send your form to the office by", which counts only where no plainer words give a date.
    request: Regex,
    /// Where two elements' words have run together: "£24,000Closes".
    joint: Regex,
    /// Words that announce some other date.
    other_date: Regex,
    dates: [Regex; 4],
}

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    let pattern = |source: &str| super::pattern(&format!("(?i-u){source}"));
    let month = r"(?<month>jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b\.?";
    let day = r"(?<day>\d{1,2})(?: ?(?:st|nd|rd|th))?";
    // Two figures with a unit after them are a time or an amount, and no year.
    let year = r"(?:,?[ -]'?(?<year>20\d\d|[23]\d)\b(?<unit>[:.]\d| (?:hours|hrs|days|weeks))?)?";
    let post = "(?:position|post|role|vacancy|job|advert|applications?|recruitment|status)";
    let ended = "(?:closed|filled|expired|withdrawn)";
    Patterns {
        closed: pattern(&format!(
            r"\b{post}(?: for this {post})?:? (?:(?:has|have|is|are|now|been|already) )*{ended}\b|\bnow {ended}\b|^[ *]*{ended}[ *.!]*$|[(\[,:|-] ?{ended} ?(?:[)\]]|$)|\bclosed (?:to|for) (?:new )?applica|\bno longer (?:accepting|taking|available|open|recruiting)\b|\b(?:date|deadline) has (?:now )?passed"
        )),
        deadline: pattern(
            r"\b(?:closing|closes?|closed|deadline|expires?|expired|expiry|apply (?:by|before)|(?:applications?|received|submitted|returned) (?:by|before|no later than)|open until|applications? (?:are |is )?due|due (?:by|date))\b",
        ),
        request: pattern(
            r"\b(?:send|sent|submit|return|e-?mail|apply|applications?)\b(?:[ -\-/-~]|\.[a-z]){0,80}? (?:by|before|no later than)\b",
        ),
        joint: pattern("(?-i)([0-9a-z])([A-Z][a-z])"),
        other_date: pattern(r"\b(?:interview|start|posted|shortlist)"),
        dates: [
            pattern(r"\b(?<year>20\d\d)-(?<month>\d\d)-(?<day>\d\d)"),
            pattern(r"\b(?<day>\d{1,2})[/.-](?<month>\d{1,2})[/.-](?<year>(?:20)?\d\d)\b"),
            pattern(&format!(r"\b{day}[ -](?:of )?{month}{year}")),
            pattern(&format!(r"\b{month} {day}\b{year}")),
        ],
    }
});

impl Closing {
    /// `lines` are an advertisement's, from its title on. A label may stand a line above its date.
    pub fn of(lines: &[String]) -> Option<Self> {
        let says_closed = |line: &String| {
            let line = line.replace(['–', '—'], "-");
            let is_foreseen = |at: usize| {
                let sentence = line[..at].rsplit(". ").next().unwrap_or_default();
                mentions(sentence, &["if", "when", "once", "until", "after", "soon"])
            };
            PATTERNS.closed.find_iter(&line).any(|found| !is_foreseen(found.start()))
        };
        if lines.iter().any(says_closed) {
            return Some(Self::Already);
        }
        let text = lines.join(" ");
        let text = PATTERNS.joint.replace_all(&text, "$1 $2");
        let requests = PATTERNS.request.find_iter(&text).filter(|found| {
            // "SEND" is no verb.
            !found.as_str().starts_with("SEND") && !PATTERNS.other_date.is_match(found.as_str())
        });
        PATTERNS.deadline.find_iter(&text).chain(requests).find_map(|label| {
            let near = &text[label.end()..text.floor_char_boundary(label.end() + FURTHEST_DATE)];
            Self::on_date_in(PATTERNS.other_date.split(near).next()?)
        })
    }

    /// The first date in `text`. Figures are read day first, as in Britain.
    pub fn on_date_in(text: &str) -> Option<Self> {
        let read = |date: Captures| {
            let month = date["month"].parse::<Month>().map(|month| month.number_from_month());
            let (month, day) = (month.or_else(|_| date["month"].parse()).ok()?, date["day"].parse().ok()?);
            let year = date.name("year").filter(|year| year.len() == 4 || date.name("unit").is_none());
            let year = year.and_then(|year| year.as_str().parse::<i32>().ok());
            let year = year.map(|year| 2000 + year % 100);
            NaiveDate::from_ymd_opt(year.unwrap_or(2000), month, day)?;
            Some((date.get(0)?.start(), Self::On { year, month, day }))
        };
        let dates = PATTERNS.dates.iter().filter_map(|pattern| pattern.captures_iter(text).find_map(read));
        dates.min_by_key(|(at, _)| *at).map(|(_, closing)| closing)
    }

    /// The end of its closing day.
    pub fn moment(self, now: Timestamp) -> Timestamp {
        let Self::On { year, month, day } = self else { return Timestamp::default() };
        let end_in = |year| {
            let start = NaiveDate::from_ymd_opt(year, month, day)?.and_hms_opt(0, 0, 0)?;
            Some(Timestamp::from(start.and_utc()) + DAY)
        };
        let latest = now + DAY * LONGEST_NOTICE;
        let years = [latest.utc().year(), latest.utc().year() - 1];
        let undated = || years.into_iter().filter_map(end_in).find(|end| *end <= latest);
        year.map_or_else(undated, end_in).unwrap_or_default()
    }
}
