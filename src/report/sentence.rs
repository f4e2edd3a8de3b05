//! The one sentence that best shows how a text has changed.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::changes::ChangeTag;
use crate::markdown;

/// So many changed sentences of each version are compared, those with figures first. It bounds a rewrite's cost.
const MOST_COMPARED: usize = 40;
const MOST_LINES_READ: usize = 2000;
/// Words quoted on each side of a change, and of the change itself.
const WORDS_AROUND: usize = 16;
const WORDS_OF_CHANGE: usize = 30;

const MONTH: &str = "(Jan(uary)?|Feb(ruary)?|Mar(ch)?|Apr(il)?|May|June?|July?|Aug(ust)?|Sep(t|tember)?|Oct(ober)?|Nov(ember)?|Dec(ember)?)";
const NUMBER: &str = "([0-9]+|one|two|three|four|five|six|seven|eight|nine|ten|twelve|fifteen|twenty|thirty)";

fn pattern(text: &str) -> Regex {
    Regex::new(&text.replace("MONTH", MONTH).replace("NUMBER", NUMBER)).expect("a valid pattern")
}

static MONEY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"£ ?[0-9][0-9,.]*|[0-9][0-9,.]* ?(p|pence|pounds?)\b|\b(free of charge|(is|are|be|for|longer) free|charge[sd]?|fees?)\b",
    )
});
static DATE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b([0-9]{1,2}(st|nd|rd|th)? (of )?MONTH( 20[0-9]{2})?|MONTH [0-9]{1,4}|(in|by|from|until|of) MONTH|[0-9]{1,2}/[0-9]{1,2}/[0-9]{2,4}|20[0-9]{2})\b",
    )
});
static SPAN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\bNUMBER[ -]((working|school|calendar) )?(day|week|month)s?\b"));
static DEADLINE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)\b(deadlines?|by|before|within|until|clos(e|es|ing)|later than)\b"));
static RULE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(must|not|cannot|no longer|only|eligible|entitled|NUMBER (miles?|years?|hours?)|aged? NUMBER)\b",
    )
});

/// Without `now` it was removed, and without `was` it was added.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sentence {
    pub now: Option<String>,
    /// The words that it had in place of its new ones.
    pub was: Option<String>,
}

/// The changed sentence that matters most, and what it concerns.
pub(super) fn changed(old: &str, new: &str) -> Option<(Sentence, Option<ChangeTag>)> {
    let (before, after) = (sentences_not_in(old, new), sentences_not_in(new, old));
    let (mut removed, added) =
        (words_of_those_not_in(&before, &after), words_of_those_not_in(&after, &before));
    let mut edits: Vec<Edit> = Vec::new();
    for now in added {
        let was = most_similar(&now, &removed).map(|place| removed.remove(place));
        edits.push(Edit::new(was.unwrap_or_default(), now));
    }
    edits.extend(removed.into_iter().map(|was| Edit::new(was, Vec::new())));
    let judged = edits.iter().map(|edit| (edit, edit.tag())).rev();
    let (edit, tag) = judged.max_by_key(|(edit, tag)| (tag.map(ChangeTag::weight), !edit.now.is_empty()))?;
    Some((edit.quoted(), tag))
}

/// The sentences, in plain words, of the lines of `text` that `other` lacks.
fn sentences_not_in(text: &str, other: &str) -> Vec<String> {
    let known: HashSet<&str> = other.lines().collect();
    let mut sentences = Vec::new();
    for line in text.lines().filter(|line| !known.contains(line)).take(MOST_LINES_READ) {
        let line = markdown::plain(line);
        let words: Vec<&str> = line.split_whitespace().collect();
        let goes_on = |word: &&str, next: &&str| {
            !(word.ends_with(['.', '?', '!']) && next.starts_with(char::is_uppercase))
        };
        sentences.extend(words.chunk_by(goes_on).map(|words| words.join(" ")));
    }
    sentences
}

fn words_of_those_not_in<'a>(sentences: &'a [String], others: &[String]) -> Vec<Vec<&'a str>> {
    let known: HashSet<&String> = others.iter().collect();
    let mut own: Vec<&String> = sentences
        .iter()
        .filter(|sentence| !known.contains(sentence) && sentence.contains(char::is_alphanumeric))
        .collect();
    own.sort_by_cached_key(|sentence| {
        (!sentence.contains('£'), !sentence.contains(|letter: char| letter.is_ascii_digit()))
    });
    own.into_iter().take(MOST_COMPARED).map(|sentence| sentence.split(' ').collect()).collect()
}

/// The index of the sentence that shares most words with `words`, if they share half.
fn most_similar(words: &[&str], others: &[Vec<&str>]) -> Option<usize> {
    let own: HashSet<&str> = words.iter().copied().collect();
    let similarity = |other: &Vec<&str>| {
        200 * other.iter().filter(|word| own.contains(*word)).count() / (words.len() + other.len())
    };
    let (place, similarity) =
        others.iter().map(similarity).enumerate().rev().max_by_key(|(_, similarity)| *similarity)?;
    (similarity >= 50).then_some(place)
}

struct Edit<'a> {
    was: Vec<&'a str>,
    now: Vec<&'a str>,
    /// How many words the two share at their starts, and at their ends.
    head: usize,
    tail: usize,
}

impl<'a> Edit<'a> {
    fn new(was: Vec<&'a str>, now: Vec<&'a str>) -> Self {
        let head = was.iter().zip(&now).take_while(|(a, b)| a == b).count();
        let tail = was[head..].iter().rev().zip(now[head..].iter().rev()).take_while(|(a, b)| a == b).count();
        Self { was, now, head, tail }
    }

    /// A sum or a date counts only if it is what differs.
    fn tag(&self) -> Option<ChangeTag> {
        let (was, now) = (self.was.join(" "), self.now.join(" "));
        let differs = |pattern: &Regex| {
            !pattern.find_iter(&was).map(|it| it.as_str()).eq(pattern.find_iter(&now).map(|it| it.as_str()))
        };
        if differs(&MONEY) {
            Some(ChangeTag::Money)
        } else if differs(&SPAN) || (differs(&DATE) && (DEADLINE.is_match(&now) || DEADLINE.is_match(&was))) {
            Some(ChangeTag::Deadline)
        } else if differs(&DATE) {
            Some(ChangeTag::Date)
        } else {
            differs(&RULE).then_some(ChangeTag::Rule)
        }
    }

    fn quoted(&self) -> Sentence {
        let quote = |words: &[&str], around: usize| {
            let end_of_change = (words.len() - self.tail).min(self.head + WORDS_OF_CHANGE);
            let (start, end) = (self.head.saturating_sub(around), words.len().min(end_of_change + around));
            let [before, after] = [start > 0, end < words.len()].map(|is_cut| if is_cut { "…" } else { "" });
            (!words.is_empty()).then(|| format!("{before}{:.400}{after}", words[start..end].join(" ")))
        };
        Sentence {
            now: quote(&self.now, WORDS_AROUND),
            was: quote(&self.was, if self.now.is_empty() { WORDS_AROUND } else { 2 }),
        }
    }
}
