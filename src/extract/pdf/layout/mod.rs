//! Turns the words of a page into lines and tables, in the order in which they are read.
//!
//! The order of drawing is the first guide, as most producers draw in reading order. Position overrules it.
//! Tags are never used: they are often partial or wrong, and saving a file again may drop them.

mod grid;
mod order;
mod phrases;
mod rows;
mod ruled;

use std::collections::BTreeMap;

use super::geometry::Rect;
use super::sheet::{Sheet, Word};
use phrases::Phrase;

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
}

pub struct Table {
    pub bounds: Rect,
    /// Every row has a cell for each column.
    pub rows: Vec<Vec<Cell>>,
}

#[derive(Clone, Default)]
pub struct Cell {
    pub lines: Vec<Line>,
    /// It is the lower part of the cell above.
    pub is_merged_up: bool,
}

impl Cell {
    pub fn lines(&self) -> impl Iterator<Item = &Line> {
        self.lines.iter()
    }
}

impl Item {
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
    let mut letters_by_angle = BTreeMap::<i16, usize>::new();
    for run in sheet.words.chunk_by(|a, b| a.angle == b.angle).filter(|run| run[0].angle % 90 == 0) {
        *letters_by_angle.entry(run[0].angle).or_default() +=
            run.iter().map(|word| word.letters.len()).sum::<usize>();
    }
    let angle =
        letters_by_angle.into_iter().max_by_key(|&(_, letters)| letters).map_or(0, |(angle, _)| angle);
    let mut words: Vec<&Word> = sheet.words.iter().collect();
    let rules = sheet.rules.iter().map(|rule| rule.mapped(|corner| corner.facing(angle)));
    let tables: Vec<Drawn> = grid::find(rules)
        .iter()
        .filter_map(|grid| ruled::take_table(sheet, grid, angle, &mut words))
        .collect();
    let (upright, turned): (Vec<_>, Vec<_>) = words.into_iter().partition(|word| word.angle == angle);
    let mut drawn = rows::items(sheet, &phrases::gather(sheet, &upright));
    for table in tables {
        let place = drawn.iter().position(|(after, _)| *after > table.0).unwrap_or(drawn.len());
        drawn.insert(place, table);
    }
    let mut items = order::sort(drawn.into_iter().map(|(_, item)| item).collect());
    let turned = lines(sheet, &phrases::gather(sheet, &turned));
    items.extend(turned.into_iter().map(|line| Item::Line(Line { is_turned: true, ..line })));
    Page { bounds: sheet.bounds.mapped(|corner| corner.facing(angle)), items }
}

/// Joins phrases that follow each other along a baseline.
fn lines(sheet: &Sheet, phrases: &[Phrase]) -> Vec<Line> {
    phrases.chunk_by(Phrase::leads_to).map(|run| phrases::line(sheet, run)).collect()
}
