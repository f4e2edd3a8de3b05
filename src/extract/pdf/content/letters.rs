//! Where the letters of a word stand, and the cutting of a word where what is seen of it changes.

use super::canvas::Inking;
use crate::extract::colour::REDACTED;
use crate::extract::pdf::geometry::Point;
use crate::extract::pdf::sheet::{Piece, Word};

#[derive(Clone, Copy, PartialEq)]
pub enum Look {
    Plain,
    Struck,
    /// Clipped, transparent or in its background's colour.
    Unseen,
    Covered,
    BlackedOut,
}

pub struct Letter {
    pub character: char,
    pub left: f32,
    pub right: f32,
    /// An index into the word's inkings.
    pub inking: usize,
    pub look: Look,
}

impl Letter {
    pub fn middle(&self) -> f32 {
        self.left.midpoint(self.right)
    }
}

/// The point on the page that lies `x` along a word's baseline and `ems` above it.
pub fn point(word: &Word, x: f32, ems: f32) -> Point {
    Point { x, y: word.baseline - word.size * ems }.facing(-word.angle)
}

/// Places are exact where a string began, and shared out by the usual widths of letters in between.
/// `inkings` are those of the word, the first of which may have begun before it.
pub fn of(word: &Word, text: &str, inkings: &[Inking]) -> Vec<Letter> {
    let letter = |(at, character)| {
        let begun = inkings.partition_point(|inking| inking.first_letter <= word.letters.start + at);
        Letter { character, left: 0.0, right: 0.0, inking: begun.saturating_sub(1), look: Look::Plain }
    };
    let mut letters: Vec<Letter> = text.char_indices().map(letter).collect();
    let mut right = word.right;
    for string in letters.chunk_by_mut(|a, b| a.inking == b.inking).rev() {
        let start =
            Some(string[0].inking).filter(|&it| it > 0).map(|it| inkings[it].start.facing(word.angle).x);
        let left = start.unwrap_or(word.left).max(word.left).min(right);
        let unit = (right - left) / string.iter().map(|letter| usual_width(letter.character)).sum::<f32>();
        for letter in string.iter_mut().rev() {
            (letter.left, letter.right) = (right - usual_width(letter.character) * unit, right);
            right = letter.left;
        }
    }
    letters
}

/// In ems, for Helvetica.
fn usual_width(character: char) -> f32 {
    match character {
        'i' | 'j' | 'l' | 'f' | 't' | 'I' | '.' | ',' | ':' | ';' | '\'' | '/' | ' ' => 0.26,
        'r' | '-' | '(' | ')' => 0.33,
        'm' | 'M' | 'W' | '@' | '%' => 0.87,
        'A'..='Z' | 'w' => 0.69,
        _ => 0.55,
    }
}

/// The words that a reader sees in some letters.
pub fn pieces(letters: &[Letter]) -> Vec<Piece> {
    let piece = |run: &[Letter]| {
        let text = match run[0].look {
            Look::Plain | Look::Struck => run.iter().map(|letter| letter.character).collect(),
            Look::BlackedOut => REDACTED.into(),
            Look::Unseen | Look::Covered => return None,
        };
        let is_struck = run[0].look == Look::Struck;
        Some(Piece { text, left: run[0].left, right: run[run.len() - 1].right, is_struck })
    };
    letters.chunk_by(|a, b| a.look == b.look).filter_map(piece).collect()
}
