//! Finds a page's tables and takes their words out of its text.
//!
//! Ruled lines that cross give a grid (`rules`), and so does text that lines up (`open`, `unruled`). `completion` draws
//! the lines that are missing from either, and `cells` sorts the words into it. The thresholds were tuned on
//! two thirds of the EU documents of the ICDAR 2013 table competition, and on councils' and schools' files.

mod cells;
mod columns;
mod completion;
mod doubts;
mod grid;
mod header;
mod open;
mod pieces;
mod rows;
mod rules;
mod strips;
mod tagged;
mod unruled;

use super::phrases::{self, Phrase};
use super::{Drawn, Item, Roles, Table};
use crate::extract::pdf::geometry::Rect;
use crate::extract::pdf::sheet::{Sheet, Word};
use cells::Filled;
use completion::Ruling;
use grid::Grid;
use rules::Rules;
use strips::{Strip, strips};
use tagged::Tagged;

/// A grid with more places than this is graph paper.
const MOST_PLACES: usize = 20_000;
/// No more are looked for on one page, as each takes a pass over its words.
const MOST_TABLES: usize = 100;

pub struct Finder<'a> {
    sheet: &'a Sheet,
    /// The direction in which the text of the tables runs.
    angle: i16,
    rules: Rules,
    /// The words that no table has taken.
    pub words: Vec<&'a Word>,
    pub found: Vec<Drawn>,
}

impl<'a> Finder<'a> {
    pub fn new(sheet: &'a Sheet, words: Vec<&'a Word>, angle: i16) -> Self {
        let rules = Rules::new(sheet.rules.iter().map(|rule| rule.mapped(|corner| corner.facing(angle))));
        Self { sheet, angle, rules, words, found: Vec::new() }
    }

    /// Takes all the tables, and gives the upright phrases that are left.
    pub fn take_tables(&mut self, roles: &Roles) -> Vec<Phrase<'a>> {
        let mut grids = self.rules.grids();
        for table in tagged::tables(self.sheet, &self.words, roles, self.angle).iter().take(MOST_TABLES) {
            self.take_tagged(table, &mut grids);
        }
        for grid in grids {
            self.take_grid(grid);
        }
        let phrases = self.upright(&self.words);
        let before = self.words.len();
        self.take_unruled(&phrases);
        if self.words.len() == before { phrases } else { self.upright(&self.words) }
    }

    fn upright(&self, words: &[&'a Word]) -> Vec<Phrase<'a>> {
        let mut upright = words.to_vec();
        upright.retain(|word| word.angle == self.angle);
        phrases::gather(self.sheet, &upright)
    }

    fn strips(&self, words: &[&'a Word]) -> Vec<Strip<'a>> {
        strips(self.sheet, &self.upright(words))
    }

    /// A slanted word is a watermark, and belongs to no table.
    fn is_within(&self, bounds: Rect) -> impl Fn(&Word) -> bool + use<> {
        let angle = self.angle;
        move |word| word.angle % 90 == 0 && bounds.contains(word.centre_facing(angle))
    }

    fn words_within(&self, bounds: Rect) -> Vec<&'a Word> {
        let is_within = self.is_within(bounds);
        self.words.iter().copied().filter(|word| is_within(word)).collect()
    }

    /// Its own borders, if it has any, are the better guide to its merged and empty cells.
    fn take_tagged(&mut self, table: &Tagged, grids: &mut Vec<Grid>) {
        let Rect { left, right, .. } = table.bounds;
        let is_around = |grid: &Grid| {
            grid.bounds().overlap(table.bounds).area() > table.bounds.area() * 0.9
                && (grid.columns.spaces() == 1 || grid.columns.space_at(left) < grid.columns.space_at(right))
        };
        let own = self.words_within(table.bounds).len();
        let is_filled = |grid: &Grid| own * 5 >= self.words_within(grid.bounds()).len() * 4;
        let mut grid = match grids.iter().position(is_around) {
            Some(index) if is_filled(&grids[index]) => grids.remove(index),
            // The lines make one table of several that are tagged.
            Some(index) if grids[index].columns.spaces() > 1 => return,
            None if Self::is_mostly_gridded(table.bounds, grids) => return,
            _ => table.frame(),
        };
        table.part(&mut grid);
        if grid.places() <= MOST_PLACES {
            let words = self.words_within(grid.bounds());
            let mut strips = self.strips(&words);
            completion::complete(&mut grid, Ruling::Grid, &self.rules, &mut strips);
            self.keep_nesting(grid.bounds(), &words, Filled::new(&grid, &words, self.angle));
        }
    }

    fn is_mostly_gridded(bounds: Rect, grids: &[Grid]) -> bool {
        let parts = grids.iter().filter(|grid| grid.columns.spaces() > 1).map(Grid::bounds);
        let widths_agree = parts.filter(|part| part.width() > bounds.width() * 0.8);
        widths_agree.map(|part| part.overlap(bounds).area()).sum::<f32>() > bounds.area() * 0.6
    }

    fn take_grid(&mut self, mut grid: Grid) {
        if grid.columns.spaces() < 2 || grid.places() > MOST_PLACES {
            return;
        }
        let mut bounds = grid.bounds();
        let mut words = self.words_within(bounds);
        let mut strips = self.strips(&words);
        if strips.is_empty() || doubts::cuts_words(&grid, &strips) || self.is_header_only(&grid, &strips) {
            return;
        }
        if let Some(names) = self.names_above(&grid, &strips[0]) {
            grid.rows.extend_back(names.bounds().top, bounds.left..bounds.right);
            bounds = grid.bounds();
            words = self.words_within(bounds);
            strips.insert(0, names);
        }
        if leave_captions(&grid, &mut strips, &mut bounds) {
            words = self.words_within(bounds);
        }
        let has_axis = doubts::has_axis(&doubts::by_column(&grid.columns, &strips));
        completion::complete(&mut grid, Ruling::Grid, &self.rules, &mut strips);
        let filled = Filled::new(&grid, &words, self.angle);
        let shape = filled.shape();
        let is_sparse = shape.rows > 3 && shape.cells * 6 < shape.rows * shape.columns;
        let is_chart = has_axis && shape.cells * 3 < shape.rows * shape.columns * 2;
        // The rest of a row from the page before may fill only one cell, and so may a label beside a table.
        let may_be_single = grid.rows.spaces() < 3 || self.holds_table(bounds);
        if !is_sparse && !is_chart && (shape.paired_rows > 0 || may_be_single && filled.columns().len() > 1) {
            self.keep_nesting(bounds, &words, filled);
        }
    }

    fn holds_table(&self, bounds: Rect) -> bool {
        self.found.iter().any(|(_, item)| bounds.contains(item.bounds().centre()))
    }

    /// Keeps a table, with those that were found within it in its cells.
    fn keep_nesting(&mut self, bounds: Rect, words: &[&Word], mut filled: Filled) {
        if words.is_empty() {
            return;
        }
        let is_inner =
            |(_, item): &mut Drawn| bounds.overlap(item.bounds()).area() > item.bounds().area() * 0.8;
        for (_, inner) in self.found.extract_if(.., is_inner) {
            if let Item::Table(table) = inner {
                filled.nest(table);
            }
        }
        self.keep(bounds, words, filled.into_table(self.sheet));
    }

    /// Whether a grid frames only the names of the columns, and the rows follow beneath it.
    fn is_header_only(&self, grid: &Grid, strips: &[Strip]) -> bool {
        if strips.len() > 6 || strips.iter().filter(|strip| strip.has_values()).count() > 1 {
            return false;
        }
        let bounds = grid.bounds();
        let beneath = Rect { top: bounds.bottom, bottom: bounds.bottom + strips[0].size * 4.0, ..bounds };
        let rows = self.strips(&self.words_within(beneath));
        rows.iter().filter(|row| fills_columns(grid, row)).count() > 1
    }

    /// The names of a grid's columns, if they stand just above its frame and its `first` strip is not in bold.
    fn names_above(&self, grid: &Grid, first: &Strip) -> Option<Strip<'a>> {
        let bounds = grid.bounds();
        let above = Rect { top: bounds.top - first.size * 1.5, bottom: bounds.top, ..bounds };
        let names = self.strips(&self.words_within(above)).pop()?;
        let is_header = fills_columns(grid, &names)
            && !names.is_caption()
            && !first.pieces.iter().all(|piece| piece.is_bold)
            && (names.pieces.iter().all(|piece| piece.is_bold) || first.has_values() && !names.has_values())
            && self.rules.level_within(names.middle..bounds.top - 2.0).is_empty();
        is_header.then_some(names)
    }

    fn keep(&mut self, bounds: Rect, words: &[&Word], table: Table) {
        self.found.extend(words.first().map(|first| (first.letters.start, Item::Table(table))));
        self.remove(bounds);
    }

    fn remove(&mut self, bounds: Rect) {
        let is_within = self.is_within(bounds);
        self.words.retain(|word| !is_within(word));
    }
}

/// Whether a strip has a piece in most of a grid's columns, and none across two.
fn fills_columns(grid: &Grid, strip: &Strip) -> bool {
    let column = |at: f32| grid.columns.space_at(at);
    strip.pieces.len() > 1
        && strip.pieces.len() * 3 >= grid.columns.spaces() * 2
        && strip.pieces.iter().all(|piece| column(piece.left + 1.0) == column(piece.right - 1.0))
        && strip.pieces.windows(2).all(|pair| column(pair[0].centre()) < column(pair[1].centre()))
}

/// Leaves out a title or notes that share a table's frame, and says whether there were any.
fn leave_captions(grid: &Grid, strips: &mut Vec<Strip>, bounds: &mut Rect) -> bool {
    let row_of = |strip: &Strip| grid.rows.space_at(strip.middle);
    let (whole, last) = (*bounds, row_of(&strips[strips.len() - 1]));
    let is_whole = |row: usize| (1..grid.columns.spaces()).all(|column| !grid.has_left(row, column));
    for row in strips.iter().filter(|strip| strip.is_caption()).map(row_of).filter(|&row| is_whole(row)) {
        if row == row_of(&strips[0]) && row < last {
            bounds.top = grid.rows.end_of(row);
        } else if row == last && row > row_of(&strips[0]) {
            bounds.bottom = grid.rows.start_of(row);
        }
    }
    strips.retain(|strip| (bounds.top..=bounds.bottom).contains(&strip.middle));
    *bounds != whole
}
