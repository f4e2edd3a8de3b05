//! Finding listed terms in a text: as whole words, in any letter case, with any punctuation between them.

use aho_corasick::{AhoCorasick, Anchored, Input, MatchKind, StartKind};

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
    /// Whether any term has each `opening`. Few words do, and only those are looked up.
    openings: Vec<bool>,
}

/// The space before a word and three more bytes.
type Opening = [u8; 4];
const OPENINGS: usize = 4096;

impl<T: Copy> Terms<T> {
    pub fn new(mut terms: Vec<(String, T)>) -> Result<Self, aho_corasick::BuildError> {
        terms.retain(|(term, _)| term.contains(char::is_alphanumeric));
        let mut openings = vec![false; OPENINGS];
        let patterns = terms.iter().map(|(term, _)| {
            let words = spaced(&term.to_lowercase());
            let pattern = if term.ends_with('*') { words.trim_end().to_owned() } else { words };
            match pattern.as_bytes().first_chunk() {
                Some(opening) => openings[place_of(opening)] = true,
                None => openings.fill(true),
            }
            pattern
        });
        let finder = AhoCorasick::builder()
            .ascii_case_insensitive(true)
            .prefilter(false)
            .start_kind(StartKind::Anchored)
            .match_kind(MatchKind::LeftmostLongest)
            .build(patterns)?;
        Ok(Self { finder, values: terms.into_iter().map(|(_, value)| value).collect(), openings })
    }

    /// `words` is what `spaced` has given.
    pub fn find<'a>(&'a self, words: &'a str) -> impl Iterator<Item = (T, &'a str)> {
        let may_begin_a_term = |opening: &Opening| (opening[0] == b' ') & self.openings[place_of(opening)];
        let mut next = 0;
        std::iter::from_fn(move || {
            while next < words.len() {
                let rest = &words.as_bytes()[next..];
                // The last few bytes have no opening, and are all looked up.
                let start = next
                    + rest.array_windows().position(may_begin_a_term).unwrap_or(rest.len().saturating_sub(3));
                let found = self.finder.find(Input::new(words).range(start..).anchored(Anchored::Yes));
                next = found.map_or(start + 1, |found| found.end());
                if let Some(found) = found {
                    return Some((self.values[found.pattern()], &words[found.range()]));
                }
            }
            None
        })
    }
}

/// A hash that is the same for either letter case.
fn place_of(opening: &Opening) -> usize {
    ((u32::from_le_bytes(*opening) | 0x2020_2020).wrapping_mul(0x9e37_79b1) >> (32 - OPENINGS.ilog2()))
        as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terms_are_found_whole_in_any_case_and_the_longest_wins() {
        let found = |listed: &[&str], text| {
            let terms = Terms::new(listed.iter().map(|term| term.to_string()).zip(0..).collect()).unwrap();
            terms.find(&spaced(text)).map(|(place, _)| place).collect::<Vec<usize>>()
        };
        let listed = ["short", "short break*", "sen", "16", "café"];
        assert_eq!(found(&listed, "SEN: Short-Breaks, a short send-off; shorter at 16"), [2, 1, 0, 3]);
        assert_eq!(found(&listed, "Café sen"), [4, 2]);
        assert_eq!(found(&["a", "ph*"], "A phone is a"), [0, 1, 0]);
    }
}
