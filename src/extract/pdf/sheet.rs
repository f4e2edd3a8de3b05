//! What is drawn on a page, before any sense is made of it. The interpreter and OCR both fill one.

use std::ops::Range;

use super::geometry::{Point, Rect};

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
    /// How many glyphs were drawn whose font does not say what they mean.
    pub unknown_glyphs: usize,
}

impl Sheet {
    pub fn text(&self, word: &Word) -> &str {
        &self.letters[word.letters.clone()]
    }

    pub fn add_letters(&mut self, text: &str) -> Range<usize> {
        self.letters.push_str(text);
        self.letters.len() - text.len()..self.letters.len()
    }

    /// Whether the page seems to show words that its text layer lacks.
    pub fn needs_ocr(&self) -> bool {
        let margin = self.bounds.height() * 0.12;
        let body = Rect { top: self.bounds.top + margin, bottom: self.bounds.bottom - margin, ..self.bounds };
        // A scan may carry a typed heading, stamp or page number.
        let body_is_bare = !self.words.iter().any(|word| body.contains(word.centre_facing(0)));
        let least_image = self.bounds.area() * if self.words.is_empty() { 0.1 } else { 0.6 };
        let is_drawn = self.image_area > least_image || self.curves > 1000;
        (body_is_bare && is_drawn) || self.unknown_glyphs > self.letters.len().max(20)
    }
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
    pub fn centre_facing(&self, angle: i16) -> Point {
        Point { x: self.left.midpoint(self.right), y: self.baseline - self.size * 0.3 }
            .facing(angle - self.angle)
    }
}
