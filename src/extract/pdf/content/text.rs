//! The text state, and the placing of each glyph of a string (ISO 32000-1, 9.4).

use super::canvas::{Clip, Place};
use super::colour::Palette;
use super::words::{Setting, Typesetter};
use crate::extract::pdf::font::{Font, Meaning, UNKNOWN};
use crate::extract::pdf::geometry::{Matrix, Point, Rect};
use crate::extract::pdf::sheet::{Marking, Sheet};

/// The part of the graphics state that bears on where text goes, and on whether it is seen.
#[derive(Clone, Copy)]
pub struct State {
    pub transform: Matrix,
    /// An index into the interpreter's fonts.
    pub font: Option<usize>,
    pub font_size: f32,
    pub character_spacing: f32,
    pub word_spacing: f32,
    pub stretch: f32,
    pub leading: f32,
    pub rise: f32,
    /// Whether glyphs are filled, stroked or neither (ISO 32000-1, 9.3.6).
    pub mode: u8,
    pub palette: Palette,
    pub clip: Clip,
    /// Not saved and restored with the rest, but handed on to forms.
    pub marking: Marking,
}

impl State {
    pub fn new(transform: Matrix, page: Rect) -> Self {
        Self {
            transform,
            font: None,
            font_size: 1.0,
            character_spacing: 0.0,
            word_spacing: 0.0,
            stretch: 1.0,
            leading: 0.0,
            rise: 0.0,
            mode: 0,
            palette: Palette::INITIAL,
            clip: Clip::to(page),
            marking: Marking::default(),
        }
    }

    pub fn place<'a>(&self, sheet: &'a Sheet) -> Place<'a> {
        Place { clip: self.clip, marking: self.marking, sheet }
    }
}

/// What marked content says that its glyphs stand for, such as the letters of a ligature.
pub struct Replacement {
    pub text: String,
    /// It covers no more glyphs than this, so that a mark left open cannot swallow the page.
    pub glyphs_left: usize,
    /// It came with a space at one end, which is left to the glyph that draws it.
    pub spares_spaces: bool,
}

pub struct Pen {
    line: Matrix,
    /// How far along the line the next glyph goes, in text space.
    advance: f32,
    /// Where along the line the word being written ends.
    word_end: Option<f32>,
    /// The place and length in bytes of the last letter that was added without the typesetter.
    last_letter: Option<(f32, usize)>,
    pub typesetter: Typesetter,
    pub replacement: Option<Replacement>,
}

impl Pen {
    pub fn new() -> Self {
        Self {
            line: Matrix::IDENTITY,
            advance: 0.0,
            word_end: None,
            last_letter: None,
            typesetter: Typesetter::default(),
            replacement: None,
        }
    }

    pub fn set_line(&mut self, line: Matrix) {
        (self.line, self.advance) = (line, 0.0);
    }

    pub fn next_line(&mut self, x: f32, y: f32) {
        self.set_line(Matrix::shift(x, y).then(self.line));
    }

    pub fn place(&self, baseline: &Baseline) -> Point {
        baseline.matrix.apply(Point { x: self.advance, y: 0.0 })
    }

    /// Moves back by thousandths of an em.
    pub fn kern(&mut self, amount: f32, state: &State) {
        self.advance -= amount * (0.001 * state.font_size * state.stretch);
    }

    /// How strings are placed until the line or the state changes. `None` if they would have no size.
    #[inline]
    pub fn baseline(&self, state: &State, font: &Font) -> Option<Baseline> {
        let matrix = self.line.then(state.transform);
        let [a, b, c, d, ..] = matrix.0;
        let scale = (a * a + b * b).sqrt();
        let signed = scale * (state.font_size * state.stretch).signum();
        let setting = Setting {
            direction: Point { x: a / signed, y: b / signed },
            size: ((a * d - b * c) / scale * state.font_size * font.em).abs(),
            // Stroking glyphs as well as filling them is how bold is faked.
            is_bold: font.is_bold || state.mode == 2,
            font: state.font.map(|number| number as u32),
            marking: state.marking,
        };
        let tracking = (state.character_spacing * state.stretch * scale).min(setting.size * 0.4).max(0.0);
        (setting.size.is_normal() && state.stretch != 0.0).then_some(Baseline {
            matrix,
            scale,
            tracking,
            setting,
        })
    }

    #[inline(always)]
    pub fn show(
        &mut self,
        mut string: &[u8],
        baseline: &Baseline,
        state: &State,
        font: &mut Font,
        sheet: &mut Sheet,
    ) {
        let setting = &baseline.setting;
        // Between two glyphs, character spacing is often how a producer makes the gap between words.
        let tracking = if string.len() > 2 * font.usual_code_length() { baseline.tracking } else { 0.0 };
        let em = state.font_size * state.stretch;
        let (mut replaced, mut encoded) = (String::new(), [0; 4]);
        while !string.is_empty() {
            let (glyph, length) = font.glyph(string);
            let word_spacing = if string[..length] == *b" " { state.word_spacing } else { 0.0 };
            string = &string[length..];
            let (at, width) = (self.advance, glyph.width * em);
            self.advance += width + (state.character_spacing + word_spacing) * state.stretch;
            // Most glyphs plainly carry on a word, and need not be placed on the page.
            if let (Meaning::Letter(letter), Some(word_end), None) =
                (&glyph.meaning, &mut self.word_end, &self.replacement)
                && (at - *word_end).abs() < em * 0.1
            {
                sheet.letters.push(*letter);
                *word_end = at + width;
                self.last_letter = Some((at, letter.len_utf8()));
                continue;
            }
            self.catch_up(baseline, state, sheet);
            let start = baseline.matrix.apply(Point { x: at, y: state.rise });
            let text: &str = match (&mut self.replacement, &glyph.meaning) {
                (Some(Replacement { text, glyphs_left: left @ 1.., spares_spaces }), meaning)
                    if !(*spares_spaces && matches!(meaning, Meaning::Space)) =>
                {
                    *left -= 1;
                    replaced.clear();
                    std::mem::swap(&mut replaced, text);
                    &replaced
                }
                (_, Meaning::Letter(letter)) => letter.encode_utf8(&mut encoded),
                (_, Meaning::Text(text)) => text,
                (_, Meaning::Space) => {
                    self.typesetter.space();
                    continue;
                }
                (_, Meaning::Unknown) if width == 0.0 => continue,
                (_, Meaning::Unknown) => UNKNOWN.encode_utf8(&mut encoded),
            };
            self.typesetter.glyph(sheet, text, start, (width * baseline.scale).abs(), tracking, setting);
            self.word_end = self.typesetter.is_in_word_of(setting.size).then_some(at + width);
        }
    }

    /// Tells the typesetter how far its word has got without it. Each run of strings must end with this.
    #[inline]
    pub fn catch_up(&mut self, baseline: &Baseline, state: &State, sheet: &Sheet) {
        if let (Some(end), Some((start, length))) = (self.word_end.take(), self.last_letter.take()) {
            let [start, end] = [start, end].map(|x| baseline.matrix.apply(Point { x, y: state.rise }));
            self.typesetter.moved_on(sheet.letters.len() - length, start, end);
        }
    }
}

pub struct Baseline {
    matrix: Matrix,
    /// Points on the page for each unit of text space.
    scale: f32,
    /// Space that was deliberately put between letters.
    tracking: f32,
    setting: Setting,
}
