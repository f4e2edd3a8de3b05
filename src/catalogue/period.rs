//! The time that a text says it covers.

use std::ops::Range;

use chrono::{Datelike, NaiveDate};

use super::document_type::Evidence;
use super::naming::{has_any, is_name, is_word, opening, words};
use crate::scope::link_kind::file_name;

const YEARS: Range<i32> = 1990..2060;
/// "25-26" is a year only in this range. Below it are the ages that guidance speaks of.
const SHORT_YEARS: Range<i32> = 20..50;
const LONGEST_SPAN: i32 = 10;
/// A school year starts in September. A financial year starts sooner, so to wait for September is safe for both.
const NEW_YEAR: u32 = 9;
const MONTHS: &str = "january february march april may june july august september october november december";

/// A year after one of these is part of a name, or is no year.
const BEFORE_OTHER_NUMBERS: [&str; 10] =
    ["act", "regulations", "order", "rules", "since", "age", "ages", "aged", "ref", "no"];
/// A date after one of these says when the text will be looked at again, or is another text's.
const NOT_ITS_OWN: &str = "next, due, review, expires, expiry, renewal, replaces, supersedes, copyright";
/// A sentence with one of these says what time the text covers.
const COVERING: &str = "this policy, this statement, this report, this plan, this strategy, this guide, this guidance, this document";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Period {
    /// "2026-27", or "2024 to 2027".
    Span { first: i32, last: i32 },
    /// "2026", which may be the year of issue or the September in which it starts.
    Year(i32),
    /// "September 2026". After "from" it is open: it may still apply to those who started under it.
    Month { year: i32, month: u32, is_open: bool },
}

impl Period {
    /// What a text says of itself counts before what its link and its address say.
    pub fn of(evidence: &Evidence) -> Option<Self> {
        let Evidence { title, link_text, url, text, is_document } = *evidence;
        let own =
            [Self::in_name(title), Self::in_opening(text, is_document).filter(|period| period.is_span())];
        let given = is_document.then(|| [Self::in_name(link_text), Self::in_file_name(&file_name(url))]);
        Self::best(own.into_iter().chain(given.into_iter().flatten()).flatten())
    }

    pub(super) fn in_name(name: &str) -> Option<Self> {
        let words = words(name);
        let words: Vec<&str> = words.split_whitespace().collect();
        let is_its_own = |(place, _): &(Range<usize>, Self)| {
            !has_any(
                &format!(" {} ", words[place.start.saturating_sub(3)..place.start].join(" ")),
                NOT_ITS_OWN,
            ) || (place.len() > 1 && words[..place.start].ends_with(&["annual", "review"]))
        };
        Self::best(dates(&words).into_iter().filter(is_its_own).map(|(_, period)| period))
    }

    /// A name with no word in it, such as a hash, holds a date only by chance.
    pub(super) fn in_file_name(name: &str) -> Option<Self> {
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        Self::in_name(stem).filter(|_| words(stem).split(' ').any(is_word))
    }

    /// On a document's cover, or in an early sentence that says what it covers.
    pub(super) fn in_opening(text: &str, is_document: bool) -> Option<Self> {
        let of_line = |line: &str| match is_name(line) {
            true if !is_document => None,
            true => Self::in_name(line).filter(|period| !matches!(period, Self::Year(_))),
            false => {
                let sentence = line.split(". ").next().filter(|first| has_any(&words(first), COVERING))?;
                Self::in_name(sentence).filter(|period| period.is_span() && !sentence.contains("]("))
            }
        };
        Self::best(opening(text).filter_map(of_line))
    }

    /// The first span, or else the first of any kind.
    fn best(periods: impl Iterator<Item = Self>) -> Option<Self> {
        periods.min_by_key(|period| !period.is_span())
    }

    pub(super) fn is_span(self) -> bool {
        matches!(self, Self::Span { .. })
    }

    /// As exported: "2026-27" or "2026".
    pub fn label(self) -> String {
        match self {
            Self::Span { first, last } => format!("{first}-{:02}", last % 100),
            Self::Year(year) | Self::Month { year, .. } => year.to_string(),
        }
    }

    /// The earliest year and month in which it could start.
    pub(super) fn start(self) -> (i32, u32) {
        match self {
            Self::Span { first, last } if last == first + 1 => (first, NEW_YEAR),
            Self::Span { first: year, .. } | Self::Year(year) => (year, 1),
            Self::Month { year, month, .. } => (year, month),
        }
    }

    /// Two periods that start in one year are in no order, unless both name their month.
    pub(super) fn is_before(self, other: Self) -> bool {
        match (self, other) {
            (Self::Month { .. }, Self::Month { .. }) => self.start() < other.start(),
            _ => self.start().0 < other.start().0,
        }
    }

    /// Whether both name their month, and those are less than a year apart.
    pub(super) fn is_within_a_year_of(self, other: Self) -> bool {
        let months = |period| match period {
            Self::Month { year, month, .. } => Some(i64::from(year) * 12 + i64::from(month)),
            _ => None,
        };
        months(self).zip(months(other)).is_some_and(|(one, other)| one.abs_diff(other) < 12)
    }

    pub(super) fn may_have_begun(self, today: NaiveDate) -> bool {
        self.start() <= (today.year(), today.month())
    }

    /// Whether it is surely over, given that `later` follows it.
    pub(super) fn is_over(self, later: Self, today: NaiveDate) -> bool {
        let has_come = |year, month| (year, month) <= (today.year(), today.month());
        let has_later_begun = match later {
            Self::Month { year, month, .. } => has_come(year, month),
            _ => has_come(later.start().0, NEW_YEAR),
        };
        match self {
            Self::Span { first, last } if last == first + 1 || has_later_begun => has_come(last, NEW_YEAR),
            Self::Span { last, .. } => has_come(last + 1, 1),
            // A date of issue says nothing of an end.
            Self::Year(year) => has_later_begun && has_come(year + 1, NEW_YEAR),
            Self::Month { is_open, .. } => has_later_begun && !is_open,
        }
    }
}

/// Each date in a name, with the words that it takes up.
pub(super) fn dates(words: &[&str]) -> Vec<(Range<usize>, Period)> {
    let (mut found, mut place) = (Vec::new(), 0);
    while place < words.len() {
        let before = words[..place].last().copied().unwrap_or_default();
        match date_at(&words[place..], before).filter(|_| !BEFORE_OTHER_NUMBERS.contains(&before)) {
            Some((length, period)) => {
                found.push((place..place + length, period));
                place += length;
            }
            None => place += 1,
        }
    }
    found
}

/// The date that starts these words, and how many it takes.
fn date_at(words: &[&str], before: &str) -> Option<(usize, Period)> {
    let Some((length, year, month)) = point_at(words) else {
        let (first, last) = match words {
            [both, ..] if both.len() == 6 && YEARS.contains(&number(&both[..4], 4)?) => {
                (&both[2..4], &both[4..])
            }
            [first, last, ..] => (*first, *last),
            _ => return None,
        };
        let (first, last) = (number(first, 2)?, number(last, 2)?);
        let span = Period::Span { first: 2000 + first, last: 2000 + last };
        return (SHORT_YEARS.contains(&first) && last == first + 1)
            .then_some((if words[0].len() == 6 { 1 } else { 2 }, span));
    };
    let joint = usize::from(words.get(length).is_some_and(|word| ["to", "until"].contains(word)));
    let rest = &words[length + joint..];
    let short = || Some((1, year / 100 * 100 + number(rest.first()?, 2)?));
    let end = point_at(rest).map(|(length, last, _)| (length, last)).or_else(short);
    Some(match (end, month) {
        (Some((more, last)), _) if (1..=LONGEST_SPAN).contains(&(last - year)) => {
            (length + joint + more, Period::Span { first: year, last })
        }
        (_, Some(month)) => (length, Period::Month { year, month, is_open: before == "from" }),
        (_, None) => (length, Period::Year(year)),
    })
}

/// "2026", "Sept 2026" or "1st September 2026": how many words, the year and the month.
fn point_at(words: &[&str]) -> Option<(usize, i32, Option<u32>)> {
    let year = |word: &str| number(word, 4).filter(|year| YEARS.contains(year));
    let month = |word: &str| {
        let mut months = (1..).zip(MONTHS.split(' '));
        months.find(|(_, name)| word.len() > 2 && name.starts_with(word)).map(|(month, _)| month)
    };
    let day = match words {
        [day, "st" | "nd" | "rd" | "th", ..] if day.len() <= 2 => 2,
        // In "post-16 May 2026" the number is an age.
        [day, ..] if *day != "16" && day.parse().is_ok_and(|day: u32| day <= 31) => 1,
        _ => 0,
    };
    let dated = || Some((day + 2, year(words.get(day + 1)?)?, Some(month(words[day])?)));
    dated().or_else(|| Some((1, year(words.first()?)?, None)))
}

fn number(word: &str, digits: usize) -> Option<i32> {
    word.parse().ok().filter(|_| word.len() == digits)
}
