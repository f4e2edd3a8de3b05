//! Mends ligatures that a font maps to the wrong character: "educa5on", "educaOon", "educa(on".
//!
//! Only the words around it tell what such a character stands for, so a ligature is tried in its place.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use rustc_hash::{FxHashMap, FxHashSet};

use super::font::UNKNOWN;
use super::sheet::{Losses, Piece, Sheet, Word};

const LIGATURES: [&str; 9] = ["ti", "tt", "fi", "ff", "fl", "ft", "tf", "tti", "ffi"];
/// One match this long is enough to show what a character stands for.
const TELLING_STEM: usize = 5;
/// The letters on each side that a stem can reach.
const REACH: usize = 12;

/// Parts of common English words that have a ligature in them.
static STEMS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let stems = include_str!("ligatures.txt").split_whitespace();
    AhoCorasick::builder().ascii_case_insensitive(true).prefilter(false).build(stems).expect("a short list")
});

/// For each ligature, the letters that some stem has on each side of it.
static NEIGHBOURS: LazyLock<[FxHashSet<[u8; 2]>; LIGATURES.len()]> = LazyLock::new(|| {
    let around = |ligature: &str| {
        let stems = include_str!("ligatures.txt").as_bytes().windows(ligature.len() + 2);
        let fits = stems.filter(|letters| letters[1..].starts_with(ligature.as_bytes()));
        fits.map(|letters| [letters[0], letters[ligature.len() + 1]]).collect()
    };
    LIGATURES.map(around)
});

/// What the pages of a file have shown so far of each character that stood inside a word.
#[derive(Default)]
pub struct Ligatures(FxHashMap<char, Evidence>);

#[derive(Default)]
struct Evidence {
    /// The words that it was seen in, so that each counts once.
    words: FxHashSet<String>,
    matches: [usize; LIGATURES.len()],
    has_telling_match: bool,
}

impl Evidence {
    /// The ligature that fits most words, and whether it fits so many that it can be put in the others.
    fn verdict(&self, character: char) -> Option<(&'static str, bool)> {
        let (ligature, matches) =
            LIGATURES.into_iter().zip(self.matches).rev().max_by_key(|&(_, matches)| matches)?;
        let is_usual = matches * 2 >= self.words.len();
        match character {
            // These stand inside words for reasons of their own.
            '-' | '\'' | '’' | '/' | '.' | '@' | '_' | '–' | '—' | '…' => {
                (matches >= 3 && matches * 4 >= self.words.len()).then_some((ligature, false))
            }
            _ => (is_usual && (matches > 1 || self.has_telling_match)).then_some((ligature, matches > 2)),
        }
    }
}

impl Ligatures {
    /// Also takes out the glyphs of unknown meaning, and counts them in the sheet.
    pub fn mend(&mut self, sheet: &mut Sheet) {
        let words_that = |test: fn(&str) -> bool| -> Vec<(usize, &Word)> {
            sheet.words.iter().enumerate().filter(|(_, word)| test(sheet.text(word))).collect()
        };
        let mut odd = words_that(is_odd_inside);
        for (_, word) in &odd {
            places(sheet.text(word))
                .filter(Place::is_inside)
                .for_each(|place| self.weigh(&place, sheet.text(word)));
        }
        // A capital that opens a word is doubted only once it has proved to be a ligature in others.
        if self
            .0
            .iter()
            .any(|(&character, evidence)| evidence.verdict(character).is_some_and(|(_, fits_all)| fits_all))
        {
            odd = words_that(|word| {
                is_odd_inside(word) || word.len() > 2 && !word.starts_with(|it: char| it.is_ascii_lowercase())
            });
        }
        let (mut changes, mut losses) = (Vec::new(), Losses::default());
        for (index, word) in odd {
            let (text, mut mended) = (sheet.text(word), None::<String>);
            for place in places(text).rev() {
                if let Some(ligature) = self.meaning(&place, word.font, sheet) {
                    let at = place.before.len();
                    mended
                        .get_or_insert_with(|| text.into())
                        .replace_range(at..at + place.character.len_utf8(), ligature);
                }
            }
            if mended.is_some() || text.contains(UNKNOWN) {
                let text = mended.as_deref().unwrap_or(text);
                losses.count(text);
                changes.push((index, known_parts(word, text)));
            }
        }
        sheet.losses = losses;
        sheet.rewrite(changes);
    }

    fn weigh(&mut self, place: &Place, word: &str) {
        let evidence = self.0.entry(place.character).or_default();
        if evidence.words.len() < 200 && evidence.words.insert(word.to_owned()) {
            for ((ligature, neighbours), matches) in
                LIGATURES.iter().zip(&*NEIGHBOURS).zip(&mut evidence.matches)
            {
                let stem = if place.may_fit(neighbours) { place.longest_stem(ligature) } else { 0 };
                *matches += usize::from(stem > 0);
                evidence.has_telling_match |= stem >= TELLING_STEM;
            }
        }
    }

    fn meaning(&self, place: &Place, font: Option<u32>, sheet: &Sheet) -> Option<&'static str> {
        if place.character == UNKNOWN {
            // Glyphs of unknown meaning all look alike to us, and may be several ligatures.
            let fits = LIGATURES.into_iter().rev().map(|ligature| (place.longest_stem(ligature), ligature));
            return fits
                .max_by_key(|&(stem, _)| stem)
                .filter(|&(stem, _)| stem > 0)
                .map(|(_, ligature)| ligature);
        }
        let (ligature, fits_all) = self.0.get(&place.character)?.verdict(place.character)?;
        let has_stem = place.longest_stem(ligature) > 0;
        let fits = if place.is_inside() { has_stem || fits_all } else { has_stem && fits_all };
        // A font that has a ligature uses it wherever it can.
        let mut spelt_out =
            sheet.words.iter().filter(|it| it.font == font && sheet.text(it).contains(ligature));
        (fits && spelt_out.nth(2).is_none()).then_some(ligature)
    }
}

/// Whether a word has anything in it but small letters, besides a capital or punctuation at its ends.
fn is_odd_inside(word: &str) -> bool {
    let [_, inside @ .., last] = word.as_bytes() else { return false };
    !last.is_ascii() || !inside.iter().all(u8::is_ascii_lowercase)
}

/// A character beside small letters that is not one itself.
struct Place<'a> {
    before: &'a str,
    character: char,
    after: &'a str,
}

fn places(word: &str) -> impl DoubleEndedIterator<Item = Place<'_>> {
    let is_small = |it: char| it.is_ascii_lowercase();
    // The letters of other languages are what they seem.
    let is_letter =
        |it: char| it.is_lowercase() && !('ƀ'..='ƿ').contains(&it) && !matches!(it, 'µ' | 'ª' | 'º');
    word.char_indices().filter(move |&(_, it)| !is_letter(it)).filter_map(move |(at, character)| {
        let (before, after) = (&word[..at], &word[at + character.len_utf8()..]);
        (before.ends_with(is_small) || after.starts_with(is_small)).then_some(Place {
            before,
            character,
            after,
        })
    })
}

impl Place<'_> {
    fn is_inside(&self) -> bool {
        self.before.ends_with(|it: char| it.is_ascii_alphabetic())
            && self.after.starts_with(|it: char| it.is_ascii_lowercase())
    }

    /// A quick test of a place inside a word. The same character beside it would be a ligature too.
    fn may_fit(&self, neighbours: &FxHashSet<[u8; 2]>) -> bool {
        let (Some(before), Some(after)) = (self.before.bytes().next_back(), self.after.bytes().next()) else {
            return true;
        };
        char::from(before) == self.character || neighbours.contains(&[before.to_ascii_lowercase(), after])
    }

    /// The length of the longest stem that would take in this ligature, or 0.
    fn longest_stem(&self, ligature: &str) -> usize {
        let before = &self.before[self.before.ceil_char_boundary(self.before.len().saturating_sub(REACH))..];
        let after = &self.after[..self.after.floor_char_boundary(REACH)];
        let [before, after] = [before, after].map(|side| side.replace(self.character, ligature));
        let word = [&before, ligature, &after].concat();
        // It must take in the letter on each side too, or "we'll" would be "wefill".
        let last_start = before.len() - usize::from(before.ends_with(|it: char| it.is_ascii_alphabetic()));
        let first_end = before.len()
            + ligature.len()
            + usize::from(self.after.starts_with(|it: char| it.is_ascii_alphabetic()));
        let stems = STEMS
            .find_overlapping_iter(&word)
            .filter(|stem| stem.start() <= last_start && stem.end() >= first_end);
        stems.map(|stem| stem.len()).max().unwrap_or(0)
    }
}

/// An unknown glyph is most often a space, so it parts the word.
fn known_parts(word: &Word, text: &str) -> Vec<Piece> {
    let (step, mut left) = ((word.right - word.left) / text.chars().count() as f32, word.left);
    let part = |text: &str| {
        let right = left + step * text.chars().count() as f32;
        Piece {
            text: text.into(),
            left: std::mem::replace(&mut left, right + step),
            right,
            is_struck: word.is_struck,
        }
    };
    text.split(UNKNOWN).map(part).filter(|part| !part.text.is_empty()).collect()
}
