//! A text as its set of word pairs, for telling how alike two texts are.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde::{Deserialize, Serialize};

/// The opening of a text is enough to tell a notice from a page.
const MOST_WORDS: usize = 2000;

/// Figures are left out, as a notice's reference number or time differs on each page.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sketch(Vec<u64>);

impl Sketch {
    pub fn of(plain_text: &str) -> Self {
        let words: Vec<String> = (plain_text.split_whitespace())
            .filter(|word| !word.contains(|letter: char| letter.is_ascii_digit()))
            .map(|word| word.trim_matches(|letter: char| !letter.is_alphabetic()).to_lowercase())
            .filter(|word| !word.is_empty())
            .take(MOST_WORDS)
            .collect();
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        let mut pairs: Vec<u64> =
            words.windows(words.len().clamp(1, 2)).map(|pair| hasher.hash_one(pair)).collect();
        pairs.sort_unstable();
        pairs.dedup();
        Self(pairs)
    }

    fn shared_with(&self, other: &Self) -> usize {
        self.0.iter().filter(|pair| other.0.binary_search(pair).is_ok()).count()
    }

    /// The share of this text that `later` still has, from 0 to 1.
    pub fn kept_in(&self, later: &Self) -> f64 {
        if self.0.is_empty() { 1.0 } else { self.shared_with(later) as f64 / self.0.len() as f64 }
    }

    /// Dice's coefficient, from 0 to 1.
    pub fn likeness(&self, other: &Self) -> f64 {
        match self.0.len() + other.0.len() {
            0 => 1.0,
            both => 2.0 * self.shared_with(other) as f64 / both as f64,
        }
    }
}
