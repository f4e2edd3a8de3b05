//! Finding listed terms in a text: as whole words, in any letter case, with any punctuation between them.

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

/// A full table of transitions is twice as quick to search, and takes a few kilobytes for each term.
const MOST_TERMS_IN_A_TABLE: usize = 2000;

/// Each word with a space of its own on both sides, so that neighbouring terms both match.
pub fn spaced(text: &str) -> String {
    let mut words = String::with_capacity(text.len() * 5 / 4 + 2);
    let mut last = ' ';
    for letter in text.chars() {
        let was_in_word = last != ' ';
        if letter.is_alphanumeric() {
            if !was_in_word {
                words.push(' ');
            } else if last.is_ascii_lowercase() & letter.is_ascii_uppercase() {
                words.push_str("  ");
            }
            words.push(letter);
            last = letter;
        } else {
            if was_in_word {
                words.push(' ');
            }
            if letter == '&' {
                words.push_str(" and ");
            }
            last = ' ';
        }
    }
    words.extend((last != ' ').then_some(' '));
    words
}

/// The number of words in what `spaced` has given.
pub fn word_count(words: &str) -> usize {
    words.bytes().filter(|byte| *byte == b' ').count() / 2
}

/// Terms to find as whole words, each with a value.
pub struct Terms<T> {
    finder: AhoCorasick,
    values: Vec<T>,
}

impl<T: Copy> Terms<T> {
    pub fn new(mut terms: Vec<(String, T)>) -> Result<Self, aho_corasick::BuildError> {
        terms.retain(|(term, _)| term.contains(char::is_alphanumeric));
        let patterns = terms.iter().map(|(term, _)| {
            let words = spaced(&term.to_lowercase());
            if term.ends_with('*') { words.trim_end().to_owned() } else { words }
        });
        let finder = AhoCorasick::builder()
            .ascii_case_insensitive(true)
            // Every term begins with a space, so there is nothing to skip to.
            .prefilter(false)
            .kind((terms.len() <= MOST_TERMS_IN_A_TABLE).then_some(AhoCorasickKind::DFA))
            .match_kind(MatchKind::LeftmostLongest)
            .build(patterns)?;
        Ok(Self { finder, values: terms.into_iter().map(|(_, value)| value).collect() })
    }

    pub fn find<'a>(&'a self, words: &'a str) -> impl Iterator<Item = (T, &'a str)> {
        self.finder.find_iter(words).map(|found| (self.values[found.pattern()], &words[found.range()]))
    }
}
