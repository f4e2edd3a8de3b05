//! Tells when a font's mapping turns what looks right on the page into nonsense.
//!
//! It knows no words, so that a leaflet in Polish or Somali passes as one in English does.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::sheet::Sheet;

/// Enough words of a font to judge it by, and too few.
const MOST_WORDS: usize = 120;
const FEWEST_WORDS: usize = 8;
/// The shares of letters are too unsteady in less text than this.
const FEWEST_LETTERS: usize = 100;
/// How usual each letter is in English: ten times the logarithm of its count in a thousand. Other languages
/// in our alphabet fit this less well, but still better than they would with their letters moved along.
const USUALNESS: [usize; 26] =
    [44, 27, 33, 37, 48, 31, 30, 40, 43, 7, 21, 37, 32, 42, 43, 30, 3, 41, 41, 45, 33, 23, 31, 7, 30, 3];
/// Letters at random average 31, and English 40.
const LEAST_USUALNESS: usize = 33;

#[derive(Clone, Default)]
pub struct Tally {
    words: usize,
    /// So that a word that heads every page counts once.
    seen: FxHashSet<u64>,
    misshapen: usize,
    /// Words that were too short, or were no words at all. Formulae are mostly these.
    passed: usize,
    letters: [usize; 26],
}

impl Tally {
    pub fn add(&mut self, word: &str) {
        let word = word
            .trim_start_matches(['(', '“', '‘'])
            .trim_end_matches([')', '”', '’', '.', ',', ';', ':', '?']);
        if word.chars().count() < 3 || is_code(word) {
            self.passed += 1;
            return;
        }
        if !self.seen.insert(FxBuildHasher.hash_one(word)) {
            return;
        }
        self.words += 1;
        self.misshapen += usize::from(is_misshapen(word));
        for letter in word.bytes().filter(u8::is_ascii_alphabetic).map(|letter| letter.to_ascii_lowercase()) {
            self.letters[usize::from(letter - b'a')] += 1;
        }
    }

    pub fn is_nonsense(&self) -> bool {
        self.words >= FEWEST_WORDS.max(self.passed)
            && (self.misshapen * 2 > self.words || self.has_odd_letters())
    }

    fn has_odd_letters(&self) -> bool {
        let fit = |shift: usize| {
            self.letters.iter().zip(USUALNESS.iter().cycle().skip(shift)).map(|(a, b)| a * b).sum::<usize>()
        };
        let (count, own) = (self.letters.iter().sum::<usize>(), fit(0));
        let is_varied = self.letters.iter().filter(|&&count| count > 0).count() > 15;
        count >= FEWEST_LETTERS
            && is_varied
            && (own < count * LEAST_USUALNESS || (1..26).any(|shift| fit(shift) > own + count))
    }
}

/// Figures, formulae, addresses, short acronyms and rows of dots say nothing of a font.
fn is_code(word: &str) -> bool {
    let first = word.chars().next();
    word.chars()
        .all(|it| it.is_numeric() || !it.is_ascii() && !it.is_alphabetic() || ".,:/-%+()$_".contains(it))
        || word.chars().all(|it| Some(it) == first)
        || word.len() < 5 && word.bytes().all(|it| it.is_ascii_uppercase() || it.is_ascii_digit())
        || word.bytes().filter(u8::is_ascii_digit).count() * 3 > word.len()
            && word.bytes().all(|it| it.is_ascii_alphanumeric() || b"/-.".contains(&it))
        || word.contains(|it| matches!(it, '\u{2070}'..='\u{22ff}'))
        || ["://", "www.", ".uk", ".com", ".org"].iter().any(|sign| word.contains(sign))
}

fn is_misshapen(word: &str) -> bool {
    let pairs = || word.chars().zip(word.chars().skip(1));
    let is_sign = |it: char| it.is_ascii_punctuation() && !"-'/.&,".contains(it);
    let is_latin = |it: char| it.is_alphabetic() && it < '\u{250}';
    let has_no_vowel = word.len() > 3
        && word.bytes().all(|it| it.is_ascii_alphabetic() && !b"aeiouy".contains(&it.to_ascii_lowercase()));
    has_no_vowel
        || word.contains(|it| matches!(it, '\u{180}'..='\u{18e}' | '\u{f0000}'..))
        || word.chars().skip(1).filter(|&it| is_sign(it)).count()
            > usize::from(word.ends_with(['!', '"', '*', ']']))
        || pairs().any(|(a, b)| is_latin(a) && is_latin(b) && a.is_lowercase() && b.is_uppercase())
        || word
            .chars()
            .zip(pairs().skip(1))
            .any(|(a, (b, c))| a.is_uppercase() && b.is_uppercase() && c.is_lowercase() && c != 's')
}

/// How each font of a file reads, and the pages on which it has more than a few words.
#[derive(Default)]
pub struct Fonts(Vec<(Tally, Vec<usize>)>);

impl Fonts {
    pub fn note(&mut self, page: usize, sheet: &Sheet) {
        let mut counts = vec![0; self.0.len()];
        for run in sheet.words.chunk_by(|a, b| a.font == b.font) {
            let Some(font) = run[0].font.map(|font| font as usize) else { continue };
            if font >= counts.len() {
                counts.resize(font + 1, 0);
                self.0.resize_with(font + 1, Default::default);
            }
            let (tally, pages) = &mut self.0[font];
            run.iter()
                .take(MOST_WORDS.saturating_sub(tally.words + tally.passed))
                .for_each(|word| tally.add(sheet.text(word)));
            counts[font] += run.len();
            pages.extend((counts[font] > 2 && pages.last() != Some(&page)).then_some(page));
        }
    }

    pub fn garbled_pages(&self) -> impl Iterator<Item = usize> {
        self.0.iter().filter(|(tally, _)| tally.is_nonsense()).flat_map(|(_, pages)| pages.iter().copied())
    }
}
