//! Sorts words into the cells of a grid.

use super::grid::Grid;
use crate::extract::pdf::layout::{Cell, Item, Merge, Table, lines, phrases};
use crate::extract::pdf::sheet::{Sheet, Word};

/// A ruled column that is this many points wide is kept though empty, as the next page may fill it.
const NARROWEST_EMPTY_COLUMN: f32 = 24.0;

/// What stands in one cell.
#[derive(Default)]
pub struct Content<'a> {
    pub words: Vec<&'a Word>,
    pub tables: Vec<Table>,
}

impl Content<'_> {
    pub fn is_empty(&self) -> bool {
        self.words.is_empty() && self.tables.is_empty()
    }

    pub fn into_cell(self, sheet: &Sheet) -> Cell {
        let mut phrases = phrases::gather(sheet, &self.words);
        // Lines go down a cell, in whatever order they were drawn.
        if !phrases.is_sorted_by(|a, b| b.bounds.bottom > a.bounds.top) {
            phrases.sort_by_key(|phrase| (phrase.chief.angle, phrase.chief.baseline.round() as i32));
        }
        let mut items: Vec<Item> = lines(sheet, &phrases).into_iter().map(Item::Line).collect();
        for table in self.tables {
            let place = items.partition_point(|item| item.bounds().top < table.bounds.top);
            items.insert(place, Item::Table(table));
        }
        Cell { items, merge: None }
    }
}

/// A grid with its contents.
pub struct Filled<'g, 'a> {
    grid: &'g Grid,
    /// For each place, row by row, the place at which its cell begins.
    owners: Vec<usize>,
    contents: Vec<Content<'a>>,
}

impl<'g, 'a> Filled<'g, 'a> {
    pub fn new(grid: &'g Grid, words: &[&'a Word], angle: i16) -> Self {
        let width = grid.columns.spaces();
        let mut owners = Vec::with_capacity(grid.rows.spaces() * width);
        for place in 0..grid.rows.spaces() * width {
            let (row, column) = (place / width, place % width);
            owners.push(match () {
                () if !grid.has_left(row, column) => owners[place - 1],
                () if !grid.has_top(row, column) => owners[place - width],
                () => place,
            });
        }
        let mut filled = Self { grid, contents: owners.iter().map(|_| Content::default()).collect(), owners };
        for word in words {
            let centre = word.centre_facing(angle);
            filled.content_at(centre.x, centre.y).words.push(word);
        }
        filled
    }

    fn content_at(&mut self, x: f32, y: f32) -> &mut Content<'a> {
        let Grid { rows, columns } = self.grid;
        &mut self.contents[self.owners[rows.space_at(y) * columns.spaces() + columns.space_at(x)]]
    }

    pub fn nest(&mut self, table: Table) {
        let centre = table.bounds.centre();
        self.content_at(centre.x, centre.y).tables.push(table);
    }

    /// The row and column of each cell that holds something.
    fn used(&self) -> impl Iterator<Item = (usize, usize)> {
        let width = self.grid.columns.spaces();
        let places = (0..self.contents.len()).filter(|&place| !self.contents[place].is_empty());
        places.map(move |place| (place / width, place % width))
    }

    fn used_rows(&self) -> Vec<usize> {
        let mut rows: Vec<usize> = self.used().map(|(row, _)| row).collect();
        rows.dedup();
        rows
    }

    fn used_columns(&self) -> Vec<usize> {
        let mut columns: Vec<usize> = self.used().map(|(_, column)| column).collect();
        columns.sort_unstable();
        columns.dedup();
        columns
    }

    pub fn shape(&self) -> Shape {
        let used: Vec<_> = self.used().collect();
        Shape {
            rows: self.used_rows().len(),
            columns: self.used_columns().len(),
            cells: used.len(),
            paired_rows: used.chunk_by(|a, b| a.0 == b.0).filter(|row| row.len() > 1).count(),
        }
    }

    /// The columns that are worth keeping.
    pub fn columns(&self) -> Vec<usize> {
        let (grid, rows, used) = (self.grid, self.used_rows(), self.used_columns());
        let is_kept = |column: &usize| {
            used.contains(column)
                || grid.columns.end_of(*column) - grid.columns.start_of(*column) > NARROWEST_EMPTY_COLUMN
                    && rows.iter().all(|&row| grid.has_left(row, *column))
        };
        (0..grid.columns.spaces()).filter(is_kept).collect()
    }

    pub fn into_table(mut self, sheet: &Sheet) -> Table {
        let (grid, rows, columns) = (self.grid, self.used_rows(), self.columns());
        let width = grid.columns.spaces();
        let is_used: Vec<bool> = self.contents.iter().map(|content| !content.is_empty()).collect();
        let mut cell = |row: usize, column: usize| {
            let place = row * width + column;
            let owner = self.owners[place];
            let merge = if owner / width < row { Merge::Up } else { Merge::Left };
            match owner == place {
                true => std::mem::take(&mut self.contents[place]).into_cell(sheet),
                false => Cell { items: Vec::new(), merge: is_used[owner].then_some(merge) },
            }
        };
        Table {
            bounds: grid.bounds(),
            rows: rows.iter().map(|&row| columns.iter().map(|&column| cell(row, column)).collect()).collect(),
            column_starts: columns.iter().map(|&column| grid.columns.start_of(column)).collect(),
        }
    }
}

/// How much of a grid is used.
pub struct Shape {
    pub rows: usize,
    pub columns: usize,
    pub cells: usize,
    /// The rows that have two cells or more.
    pub paired_rows: usize,
}
