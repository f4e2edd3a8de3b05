//! The words that are known to name no person: ordinary ones, and places.

use std::collections::HashSet;
use std::sync::LazyLock;

use crate::jobs::passages::{is_among, spaced, words};

/// It leaves out words that are often names too, such as "Hope" and "Hill".
static ORDINARY: LazyLock<HashSet<&str>> =
    LazyLock::new(|| include_str!("ordinary_words.txt").split_ascii_whitespace().collect());
static PLACES: LazyLock<HashSet<String>> =
    LazyLock::new(|| include_str!("places.txt").split(',').map(plain).collect());

/// Each ending, and what the word has without it.
const INFLECTIONS: [(&str, &str); 10] = [
    ("", ""),
    ("s", ""),
    ("es", ""),
    ("ies", "y"),
    ("ing", ""),
    ("ing", "e"),
    ("ming", ""),
    ("ning", ""),
    ("ed", ""),
    ("ed", "e"),
];
/// Endings that names do not have.
const ORDINARY_ENDINGS: &[&str] = &[
    "tion", "sion", "ment", "lness", "eness", "ical", "ional", "ology", "ologist", "apy", "apist", "ship",
    "ility", "ician", "iatrist",
];
const PARTS_OF_PLACES: &[&str] = &[
    "the", "north", "south", "east", "west", "northern", "southern", "eastern", "western", "central", "mid",
    "greater", "inner", "outer", "county",
];

fn plain(name: &str) -> String {
    spaced(&name.replace('&', "and"))
}

pub fn is_ordinary(word: &str) -> bool {
    let word = word.to_lowercase();
    let mut stems = INFLECTIONS
        .iter()
        .filter_map(|(ending, instead)| Some(format!("{}{instead}", word.strip_suffix(ending)?)));
    is_among(&word, PARTS_OF_PLACES)
        || stems.any(|stem| {
            ORDINARY.contains(stem.as_str()) || ORDINARY_ENDINGS.iter().any(|ending| stem.ends_with(ending))
        })
}

pub fn is_known_place(name: &str) -> bool {
    PLACES.contains(&plain(name))
}

/// A known place or a part of one, or else a name with no ordinary word in it.
pub fn may_be_a_place(name: &str) -> bool {
    let rest: Vec<_> =
        words(name).map(|(_, word)| word).skip_while(|word| is_among(word, PARTS_OF_PLACES)).collect();
    is_known_place(name) || is_known_place(&rest.join(" ")) || !rest.iter().any(|word| is_ordinary(word))
}
