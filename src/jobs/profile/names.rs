//! Telling people's names from other words with capitals.
//!
//! Most names are in no list, so a word with a capital is a suspect unless it is an ordinary word, a place or part of
//! the organisation's name. The words round it may explain it, as in "Ada Obi Lane". In a sentence, one unexplained
//! suspect is too many (`may_be_in`). Headings and addresses are full of capitals, so there it takes a further sign,
//! such as a surname or a title (`are_in`).

use std::collections::HashSet;

use super::known_words::{is_known_place, is_ordinary};
use super::people::OFFICES;
use crate::jobs::passages::{is_among, is_capitalised, words};

pub const TITLES: &[&str] =
    &["mr", "mrs", "ms", "miss", "mx", "dr", "prof", "professor", "rev", "sir", "dame", "cllr"];
pub const PREMISES: &[&str] = &[
    "road", "rd", "street", "lane", "avenue", "way", "close", "drive", "square", "place", "court", "gardens",
    "crescent", "terrace", "house", "hall", "park", "centre", "building", "estate", "farm",
];
/// Ordinary words that are surnames too.
const SURNAMES_TOO: &[&str] = &[
    "lane", "hall", "park", "close", "young", "best", "bright", "day", "short", "small", "little", "friend",
    "child", "north", "west", "church", "english", "banks", "wells", "mills", "bridges", "gates", "summers",
    "meadows", "cook", "porter", "gardener", "warden", "steward", "clerk", "chaplain",
];
/// How words end that have a capital only because they begin a sentence.
const OPENING_ENDINGS: &[&str] =
    &["ing", "ed", "ly", "ful", "ive", "able", "ous", "al", "ic", "ts", "ns", "rs"];
/// What ends the name of a body that is called after someone.
const BODIES: &[&str] = &[
    "trust",
    "foundation",
    "charity",
    "fund",
    "school",
    "academy",
    "college",
    "hospital",
    "hospice",
    "award",
    "ltd",
    "limited",
    "cic",
    "council",
    "syndrome",
];
/// A suspected word is a name after one of these, or before one of the next.
const BEFORE_A_NAME: &[&str] = &[
    "with",
    "by",
    "call",
    "ring",
    "phone",
    "text",
    "contact",
    "email",
    "meet",
    "named",
    "called",
    "son",
    "daughter",
    "therapist",
    "teacher",
    "tutor",
    "coach",
];
const PAIRS_BEFORE_A_NAME: &[&str] =
    &["ask for", "write to", "speak to", "talk to", "memory of", "hear from"];
const AFTER_A_NAME: &[&str] = &[
    "who", "aged", "is", "was", "has", "had", "set", "founded", "started", "began", "leads", "runs",
    "joined", "says", "said",
];
/// First names that are ordinary words in lower case.
const WORDS_TOO: &[&str] =
    &["mark", "sue", "rob", "jack", "carol", "heather", "harry", "nick", "sally", "matt"];
/// Two unknown words after one of these are a name even in lower case.
const BEFORE_ANY_NAME: &[&str] = &["by", "call", "contact", "named", "called"];
/// What stands between the parts of a name.
const PARTICLES: &[&str] = &["de", "da", "di", "van", "von", "der", "al", "el", "bin", "ap", "le"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Known,
    /// Many surnames are places.
    Place,
    Suspect,
}

struct Word<'a> {
    text: &'a str,
    kind: Kind,
    is_possessive: bool,
    /// No punctuation parts it from the word before.
    is_joined: bool,
}

/// Finds the names of people in what one organisation writes.
#[derive(Default)]
pub struct Names {
    /// The words of the organisation's own name.
    own: HashSet<String>,
}

impl Names {
    pub fn besides(organisation: &str) -> Self {
        Self { own: words(organisation).map(|(_, word)| bare(word).to_lowercase()).collect() }
    }

    pub fn are_in(&self, text: &str) -> bool {
        let all = self.read(text);
        (0..all.len()).any(|at| {
            starts_a_name(&all[..at], &all[at], &all[at + 1..])
                || self.starts_one_in_lower_case(&all[..at], &all[at..])
        })
    }

    /// With no capital to go by, it takes a known first name, a title, or two unknown words that are introduced.
    fn starts_one_in_lower_case(&self, before: &[Word], rest: &[Word]) -> bool {
        let is_unknown = |word: &Word| {
            word.text.chars().all(|letter| letter.is_lowercase() || matches!(letter, '\'' | '’'))
                && !is_ordinary(word.text)
                && !is_known_place(word.text)
                && !self.own.contains(word.text)
        };
        let may_be_a_name = |word: &Word| {
            is_unknown(word)
                && word.is_joined
                && !["ing", "ed", "ly", "ive", "ous", "ful"].iter().any(|end| word.text.ends_with(end))
        };
        let (word, next) = (&rest[0], rest.get(1));
        let has_a_surname = next.is_some_and(may_be_a_name);
        match word.text {
            "mr" | "mrs" | "ms" | "dr" => next.is_some_and(|next| next.is_joined),
            _ if !is_unknown(word) => false,
            _ if is_a_first_name(word.text) => has_a_surname || !WORDS_TOO.contains(&word.text),
            _ => may_be_a_name(word) && has_a_surname && is_introduced(before, BEFORE_ANY_NAME),
        }
    }

    /// "Ada Obi", and not "Obi Therapy" or "Kaleido".
    pub fn is_only_a_name(&self, text: &str) -> bool {
        let first_part = text.split([',', '–']).next().unwrap_or_default();
        let is_part_of_one = |word: &Word| word.kind != Kind::Known || is_among(word.text, SURNAMES_TOO);
        self.are_in(first_part) && self.read(first_part).iter().all(is_part_of_one)
    }

    /// Whether a sentence has any unexplained suspect.
    pub fn may_be_in(&self, sentence: &str) -> bool {
        let all = self.read(sentence);
        let only_opens =
            |at: usize| at == 0 && OPENING_ENDINGS.iter().any(|ending| all[0].text.ends_with(ending));
        (0..all.len()).any(|at| {
            is_unexplained(&all[..at], &all[at], &all[at + 1..])
                && !is_an_acronym(all[at].text)
                && !only_opens(at)
        })
    }

    /// Whether a part of a title has only suspects, as the first has in "Ada, Support Worker".
    pub fn is_all_suspects(&self, part: &str) -> bool {
        let all = self.read(part);
        !all.is_empty() && all.iter().all(|word| word.kind == Kind::Suspect && !is_an_acronym(word.text))
    }

    fn read<'a>(&self, text: &'a str) -> Vec<Word<'a>> {
        let (mut all, mut end) = (Vec::<Word>::new(), 0);
        for (at, whole) in words(text) {
            let gap = &text[std::mem::replace(&mut end, at + whole.len())..at];
            if PARTICLES.contains(&whole) {
                continue;
            }
            let word = bare(whole);
            let is_known = !is_capitalised(word)
                || word.contains(char::is_numeric)
                || is_ordinary(word)
                || is_among(word, PREMISES)
                || self.own.contains(&word.to_lowercase());
            let kind = if is_known {
                Kind::Known
            } else if is_known_place(word) {
                Kind::Place
            } else {
                Kind::Suspect
            };
            let follows_a_short_form =
                all.last().is_some_and(|last| last.text.len() == 1 || is_among(last.text, TITLES));
            let is_joined = matches!(gap, " " | "-") || gap == ". " && follows_a_short_form;
            all.push(Word { text: word, kind, is_possessive: word != whole, is_joined });
            if let [.., first, second] = &mut all[..]
                && is_capitalised(word)
                && is_known_place(&format!("{} {word}", first.text))
            {
                (first.kind, second.kind) = (Kind::Place, Kind::Place);
            }
        }
        all
    }
}

fn bare(word: &str) -> &str {
    word.trim_end_matches("'s").trim_end_matches("’s")
}

fn is_a_first_name(word: &str) -> bool {
    include_str!("first_names.txt").split_ascii_whitespace().any(|name| name.eq_ignore_ascii_case(word))
}

fn is_an_acronym(word: &str) -> bool {
    (2..=5).contains(&word.len()) && !word.contains(char::is_lowercase)
}

/// A suspected word that is no part of the name of a town, a street or a body.
fn is_unexplained(before: &[Word], word: &Word, after: &[Word]) -> bool {
    let run = || after.iter().take(3).take_while(|next| next.is_joined && is_capitalised(next.text));
    // "Ada Lane" may be someone, and "Ada Obi Lane" or "4 Ada Lane" is not.
    let is_numbered =
        word.is_joined && before.last().is_some_and(|last| last.text.starts_with(char::is_numeric));
    let names_a_thing = run().enumerate().any(|(place, next)| {
        is_among(next.text, BODIES)
            || is_among(next.text, PREMISES)
                && (place > 0 || is_numbered || !is_among(next.text, SURNAMES_TOO))
    });
    let follows = |lead: &Word| is_among(lead.text, &["in", "near", "across", "throughout", "around"]);
    let is_a_town = match before {
        [.., last]
            if is_among(last.text, &["st", "saint"]) || is_among(last.text, PREMISES) && !word.is_joined =>
        {
            true
        }
        _ if word.is_possessive || run().any(|next| next.is_possessive) => false,
        [.., lead, last] if word.is_joined && is_capitalised(last.text) && follows(lead) => true,
        [.., last] => follows(last),
        [] => false,
    };
    word.kind == Kind::Suspect && !names_a_thing && !is_a_town
}

fn is_introduced(before: &[Word], leads: &[&str]) -> bool {
    before.last().is_some_and(|last| is_among(last.text, leads))
        || matches!(before, [.., a, b] if is_among(&format!("{} {}", a.text, b.text), PAIRS_BEFORE_A_NAME))
}

fn starts_a_name(before: &[Word], word: &Word, after: &[Word]) -> bool {
    let last = before.last().map_or("", |last| last.text);
    let next = after.first().filter(|next| next.is_joined);
    if is_capitalised(word.text) && is_among(word.text, TITLES) {
        return next.is_some_and(|next| is_capitalised(next.text));
    }
    if !is_unexplained(before, word, after) {
        return false;
    }
    let is_introduced =
        is_introduced(before, if word.is_joined { BEFORE_A_NAME } else { &[] }) || is_among(last, OFFICES);
    let is_followed = after.first().is_some_and(|next| AFTER_A_NAME.contains(&next.text));
    let is_capitals = |word: &Word| !word.text.contains(char::is_lowercase);
    let may_be_a_surname = |next: &Word| {
        next.kind != Kind::Known || (is_capitalised(next.text) && is_among(next.text, SURNAMES_TOO))
    };
    let is_set_alike = |next: &Word| word.text.len() == 1 || is_capitals(word) == is_capitals(next);
    let has_a_surname = next.is_some_and(|next| may_be_a_surname(next) && is_set_alike(next));
    let has_another_sign = is_a_first_name(word.text) || is_introduced || is_followed || word.is_possessive;
    has_a_surname || (has_another_sign && !is_an_acronym(word.text))
}
