//! Turns the words of a page into lines and tables, in the order in which they are read.
//!
//! The order of drawing is the first guide, as most producers draw in reading order. Position overrules it.
//! Tags only add to what the page shows: they are often partial or wrong, and saving a file may drop them.

mod order;
mod phrases;
mod roles;
mod tables;

use std::collections::BTreeMap;

use super::geometry::Rect;
use super::sheet::{Marking, Sheet, Word};
use phrases::Phrase;
pub use roles::{Place, Role, Roles};

#[derive(Default)]
pub struct Page {
    /// Turned, like the items, so that most of the text is upright.
    pub bounds: Rect,
    pub items: Vec<Item>,
}

pub enum Item {
    Line(Line),
    Table(Table),
}

#[derive(Clone)]
pub struct Line {
    pub text: String,
    pub bounds: Rect,
    pub baseline: f32,
    pub size: f32,
    pub is_bold: bool,
    /// Where its first word ends, and where its second begins.
    pub first_word_end: f32,
    pub second_word_start: f32,
    /// It runs another way than the page's main text, and is placed as seen facing it.
    pub is_turned: bool,
    /// That of its longest word.
    pub marking: Marking,
    /// The level of the heading that the tags say it is part of.
    pub heading: Option<usize>,
}

pub struct Table {
    pub bounds: Rect,
    /// Every row has a cell for each column.
    pub rows: Vec<Vec<Cell>>,
    pub column_starts: Vec<f32>,
}

#[derive(Default)]
pub struct Cell {
    pub items: Vec<Item>,
    pub merge: Option<Merge>,
}

/// Which of its neighbours a cell is part of.
#[derive(Clone, Copy, PartialEq)]
pub enum Merge {
    Up,
    Left,
}

impl Cell {
    pub fn lines(&self) -> Box<dyn Iterator<Item = &Line> + '_> {
        Box::new(self.items.iter().flat_map(Item::lines))
    }
}

impl Item {
    pub fn line(&self) -> Option<&Line> {
        if let Self::Line(line) = self { Some(line) } else { None }
    }

    pub fn are_lines(&self, next: &Self) -> bool {
        self.line().and(next.line()).is_some()
    }

    pub fn bounds(&self) -> Rect {
        match self {
            Self::Line(line) => line.bounds,
            Self::Table(table) => table.bounds,
        }
    }

    pub fn lines(&self) -> impl Iterator<Item = &Line> {
        let (alone, rows) = match self {
            Self::Line(line) => (Some(line), &[][..]),
            Self::Table(table) => (None, &table.rows[..]),
        };
        alone.into_iter().chain(rows.iter().flatten().flat_map(Cell::lines))
    }
}

/// An item, and how many words were drawn before it.
type Drawn = (usize, Item);

pub fn arrange(sheet: &Sheet) -> Page {
    arrange_tagged(sheet, &Roles::default())
}

pub fn arrange_tagged(sheet: &Sheet, roles: &Roles) -> Page {
    let words: Vec<&Word> = sheet.words.iter().collect();
    let angle = main_angle(&words).unwrap_or(0);
    let mut finder = tables::Finder::new(sheet, words, angle);
    let upright = finder.take_tables(roles);
    let line = |run: &[Phrase]| {
        let line = phrases::line(sheet, run);
        (run[0].drawn_at(), Item::Line(Line { heading: roles.of(line.marking).heading, ..line }))
    };
    let mut drawn: Vec<Drawn> = upright.chunk_by(Phrase::leads_to).map(line).collect();
    for found in finder.found {
        let place = drawn.iter().position(|(after, _)| *after > found.0).unwrap_or(drawn.len());
        drawn.insert(place, found);
    }
    let mut items = order::sort(drawn.into_iter().map(|(_, item)| item).collect());
    finder.words.retain(|word| word.angle != angle);
    items.extend(turned(sheet, finder.words, roles));
    Page { bounds: sheet.bounds.mapped(|corner| corner.facing(angle)), items }
}

/// The direction, of the four square ones, in which most letters run.
fn main_angle(words: &[&Word]) -> Option<i16> {
    let mut letters_by_angle = BTreeMap::<i16, usize>::new();
    for run in words.chunk_by(|a, b| a.angle == b.angle).filter(|run| run[0].angle % 90 == 0) {
        *letters_by_angle.entry(run[0].angle).or_default() +=
            run.iter().map(|word| word.letters.len()).sum::<usize>();
    }
    letters_by_angle.into_iter().max_by_key(|&(_, letters)| letters).map(|(angle, _)| angle)
}

/// The text that runs another way than the page's, such as a wide table that is printed sideways.
fn turned<'a>(sheet: &'a Sheet, mut words: Vec<&'a Word>, roles: &Roles) -> Vec<Item> {
    let mut items = Vec::new();
    // Fewer words are a margin's note or the labels of a chart.
    if let Some(angle) = main_angle(&words).filter(|_| words.len() > 40) {
        let mut finder = tables::Finder::new(sheet, words, angle);
        finder.take_tables(roles);
        items.extend(finder.found.into_iter().map(|(_, item)| item));
        words = finder.words;
    }
    let lines = lines(sheet, &phrases::gather(sheet, &words));
    lines.into_iter().map(|line| Item::Line(Line { is_turned: true, ..line })).chain(items).collect()
}

/// Joins phrases that follow each other along a baseline.
fn lines(sheet: &Sheet, phrases: &[Phrase]) -> Vec<Line> {
    phrases.chunk_by(Phrase::leads_to).map(|run| phrases::line(sheet, run)).collect()
}

/// Whether a line stops on a word that cannot end a paragraph.
pub fn is_cut_short(text: &str) -> bool {
    const JOINING: &str = "a an the of to in on at by for with from as is are be that not than within under";
    text.ends_with('-')
        || text.rsplit(' ').next().is_some_and(|last| JOINING.split(' ').any(|word| word == last))
}
