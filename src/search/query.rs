//! What someone typed into a search, as words and phrases. No punctuation is an operator, except quotes.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use unicode_normalization::UnicodeNormalization;

const MOST_WORDS: usize = 64;
pub const QUOTES: [char; 3] = ['"', '“', '”'];

/// The small words of a question, which a page need not have to answer it. "No" and "not" are never small.
const SMALL_WORDS: [&str; 32] = [
    "a", "about", "an", "and", "are", "at", "be", "by", "can", "do", "does", "for", "from", "how", "i", "if",
    "in", "is", "it", "my", "of", "on", "or", "the", "to", "we", "what", "when", "where", "which", "who",
    "with",
];

/// Beginnings that are written with a hyphen or without.
const PREFIXES: [&str; 24] = [
    "e", "co", "re", "de", "ex", "on", "pre", "non", "sub", "mid", "post", "anti", "semi", "self", "well",
    "part", "full", "multi", "inter", "neuro", "socio", "over", "under", "after",
];

/// The commas in such a number do not part terms.
static THOUSANDS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)\b\d{1,3}(,\d{3})+\b").expect("a valid pattern"));

#[derive(Debug, thiserror::Error)]
#[error("a search can have {MOST_WORDS} words at most. Keep those that matter.")]
pub struct TooLong;

/// Terms that must all be present. Each is one or more words in a row: lower case, with a space between.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Query {
    terms: Vec<String>,
}

impl Query {
    pub fn parse(typed: &str) -> Result<Self, TooLong> {
        let typed = THOUSANDS
            .replace_all(&typed.nfkc().collect::<String>().to_lowercase(), |number: &Captures| {
                number[0].replace(',', "-")
            })
            .into_owned();
        let parts: Vec<&str> = typed.split(QUOTES).collect();
        let (mut terms, mut small) = (Vec::new(), Vec::new());
        for (place, part) in parts.iter().enumerate() {
            if place % 2 == 1 && place + 1 < parts.len() {
                terms.push(words(part).join(" "));
                continue;
            }
            // `post-16` is two words in a row, and `children's` is `children`.
            for mut words in part.split([' ', '\t', '\n', ',', ';']).map(words) {
                if matches!(words[..], [_, .., "s"]) && part.contains(['\'', '’']) {
                    words.pop();
                }
                let term = words.join(" ");
                if SMALL_WORDS.contains(&term.as_str()) { &mut small } else { &mut terms }.push(term);
            }
        }
        terms.retain(|term| !term.is_empty());
        let terms = if terms.is_empty() { small } else { terms };
        if terms.iter().flat_map(|term| term.split(' ')).count() > MOST_WORDS {
            return Err(TooLong);
        }
        Ok(Self { terms })
    }

    pub fn terms(&self) -> &[String] {
        &self.terms
    }
}

/// A term's other spellings: with words closed up, as "email" for "e-mail", or with one opened out.
/// The index parts words at all punctuation, and trying these costs less than indexing each spelling would.
pub fn other_spellings(term: &str) -> Vec<String> {
    let all: Vec<&str> = term.split(' ').collect();
    let with = |range: Range<usize>, word: String| {
        [&all[..range.start], &[&word], &all[range.end..]].concat().join(" ")
    };
    // "16-19" is not 1619.
    let closes_up = |pair: &[&str]| !pair.iter().all(|word| is_number(word)) || pair[1].len() == 3;
    let mut spellings = Vec::new();
    for (at, _) in all.windows(2).enumerate().filter(|(_, pair)| closes_up(pair)) {
        spellings.push(with(at..at + 2, all[at..at + 2].concat()));
    }
    if all.len() > 2 && all.windows(2).all(closes_up) {
        spellings.push(all.concat());
    }
    for (at, word) in all.iter().enumerate() {
        spellings.extend(opened_out(word).into_iter().map(|word| with(at..at + 1, word)));
    }
    spellings
}

fn opened_out(word: &str) -> Vec<String> {
    let letters: Vec<char> = word.chars().collect();
    let parts: Vec<String> = if is_number(word) {
        letters.rchunks(3).rev().map(String::from_iter).collect()
    } else {
        letters.chunk_by(|a, b| a.is_numeric() == b.is_numeric()).map(String::from_iter).collect()
    };
    if parts.len() > 1 {
        return vec![parts.join(" ")];
    }
    let opened = |prefix: &&str| {
        Some(format!("{prefix} {}", word.strip_prefix(prefix).filter(|rest| rest.len() > 3)?))
    };
    PREFIXES.iter().filter_map(opened).collect()
}

fn is_number(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit())
}

fn words(text: &str) -> Vec<&str> {
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect()
}
