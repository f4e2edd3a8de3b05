//! What is drawn on a page, before any sense is made of it. The interpreter and OCR both fill one.

use std::ops::Range;

use super::font::UNKNOWN;
use super::geometry::{Point, Rect};
use crate::extract::colour::REDACTED;

#[derive(Default)]
pub struct Sheet {
    pub bounds: Rect,
    /// The text of all the words, end to end.
    pub letters: String,
    /// In the order in which they were drawn.
    pub words: Vec<Word>,
    /// Thin straight lines, such as the borders of tables.
    pub rules: Vec<Rect>,
    /// Filled rectangles that are neither rules nor white, such as the shading of cells.
    pub shades: Vec<Rect>,
    /// Small round or square marks, which browsers draw in place of bullets.
    pub dots: Vec<Rect>,
    /// The area of the page that images cover, counting overlaps twice.
    pub image_area: f32,
    /// How many curves were drawn. Text that was turned into outlines has thousands.
    pub curves: usize,
    pub losses: Losses,
    pub figures: Vec<Figure>,
}

impl Sheet {
    #[inline]
    pub fn text(&self, word: &Word) -> &str {
        &self.letters[word.letters.clone()]
    }

    pub fn add_letters(&mut self, text: &str) -> Range<usize> {
        self.letters.push_str(text);
        self.letters.len() - text.len()..self.letters.len()
    }

    /// Adds text that was not drawn glyph by glyph, at the top of its place.
    pub fn add_line(&mut self, text: &str, place: Rect, marking: Marking) {
        let Rect { left, right, top, .. } = place;
        let (letters, size) = (self.add_letters(text), (place.height() * 0.7).clamp(4.0, 11.0));
        self.words.push(Word {
            letters,
            left,
            right,
            baseline: top + size * 1.1,
            size,
            marking,
            ..Word::default()
        });
    }

    /// Puts pieces in the place of the words with these numbers, which must be in order.
    pub fn rewrite(&mut self, changes: Vec<(usize, Vec<Piece>)>) {
        if changes.is_empty() {
            return;
        }
        let (letters, words) = (std::mem::take(&mut self.letters), std::mem::take(&mut self.words));
        self.letters.reserve(letters.len());
        self.words.reserve(words.len());
        let mut changes = changes.into_iter().peekable();
        for (index, word) in words.into_iter().enumerate() {
            let Some((_, pieces)) = changes.next_if(|(changed, _)| *changed == index) else {
                let letters = self.add_letters(&letters[word.letters.clone()]);
                self.words.push(Word { letters, ..word });
                continue;
            };
            for Piece { text, left, right, is_struck } in pieces {
                let is_same_box = |last: &&mut Word| {
                    text == REDACTED
                        && self.letters[last.letters.clone()] == text
                        && last.baseline == word.baseline
                        && left - last.right < word.size
                };
                if let Some(last) = self.words.last_mut().filter(is_same_box) {
                    last.right = last.right.max(right);
                } else {
                    let letters = self.add_letters(&text);
                    self.words.push(Word { letters, left, right, is_struck, ..word.clone() });
                }
            }
        }
    }

    /// Whether more than the odd symbol is of unknown meaning.
    pub fn is_garbled(&self) -> bool {
        self.losses.glyphs > self.letters.len().max(20)
            || self.losses.whole_words > 2
            || self.losses.broken_words > 20
    }

    /// Whether the page is a picture, with no text between its margins.
    pub fn is_scan(&self) -> bool {
        let margin = self.bounds.height() * 0.12;
        let body = Rect { top: self.bounds.top + margin, bottom: self.bounds.bottom - margin, ..self.bounds };
        // A scan may carry a typed heading, stamp or page number.
        let body_is_bare = !self.words.iter().any(|word| body.contains(word.centre_facing(0)));
        let least_image = self.bounds.area() * if self.words.is_empty() { 0.1 } else { 0.6 };
        let is_drawn = self.image_area > least_image || self.curves > 1000;
        body_is_bare && is_drawn
    }
}

/// What is missing where a font does not say what its glyphs mean.
#[derive(Default)]
pub struct Losses {
    glyphs: usize,
    whole_words: usize,
    broken_words: usize,
    broken_figures: usize,
}

impl Losses {
    pub fn count(&mut self, word: &str) {
        let (lost, letters) =
            (word.matches(UNKNOWN).count(), word.bytes().filter(u8::is_ascii_alphabetic).count());
        self.glyphs += lost;
        self.broken_figures += usize::from(lost > 0 && word.contains(|it: char| it.is_ascii_digit()));
        self.whole_words += if lost > 3 { lost.div_ceil(6) } else { 0 };
        self.broken_words +=
            usize::from(letters > 4 && word.trim_matches(|it: char| !it.is_alphabetic()).contains(UNKNOWN));
    }

    /// Whether more than a symbol has gone.
    pub fn has_words(&self) -> bool {
        self.whole_words + self.broken_words + self.broken_figures > 0
    }
}

/// A picture, or a drawing that the file describes.
#[derive(Default)]
pub struct Figure {
    pub bounds: Rect,
    pub description: Option<String>,
    /// The same wherever one image is drawn.
    pub identity: Option<usize>,
    pub pixels: f32,
    pub is_artifact: bool,
    /// Where words stand on it.
    pub typed: Vec<Rect>,
}

/// What a word, or a part of one, is changed to.
pub struct Piece {
    pub text: String,
    pub left: f32,
    pub right: f32,
    pub is_struck: bool,
}

/// Its position is as seen by a reader who faces it.
#[derive(Clone, Debug, Default)]
pub struct Word {
    pub letters: Range<usize>,
    /// The direction in which it runs, in degrees clockwise.
    pub angle: i16,
    pub left: f32,
    pub right: f32,
    pub baseline: f32,
    pub size: f32,
    pub is_bold: bool,
    /// Only a gap parts it from the next word: no space was drawn.
    pub ends_at_gap: bool,
    pub is_struck: bool,
    /// Its font's number within the file.
    pub font: Option<u32>,
    /// That of its first glyph.
    pub marking: Marking,
}

/// What the marked content around a glyph says of it (ISO 32000-1, 14.6).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Marking {
    /// The number by which the file's tags refer to it on this page.
    pub mcid: Option<u32>,
    /// It is declared to be no part of the content, as a running header is.
    pub is_artifact: bool,
}

impl Word {
    /// On the page as it is shown.
    pub fn bounds(&self) -> Rect {
        let Self { left, right, baseline, size, angle, .. } = *self;
        Rect { left, top: baseline - size * 0.8, right, bottom: baseline + size * 0.2 }
            .mapped(|it| it.facing(-angle))
    }

    #[inline]
    pub fn centre_facing(&self, angle: i16) -> Point {
        Point { x: self.left.midpoint(self.right), y: self.baseline - self.size * 0.3 }
            .facing(angle - self.angle)
    }
}
