//! The tables that a file's tags declare, where the page agrees with them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::grid::{Edges, Grid};
use crate::extract::pdf::geometry::Rect;
use crate::extract::pdf::layout::{Place, Roles};
use crate::extract::pdf::sheet::{Sheet, Word};

/// The part of a tagged table that is on one page.
pub struct Tagged {
    /// Around its words.
    pub bounds: Rect,
    /// The text of each cell that has any, row by row.
    cells: Vec<(Place, Rect)>,
    row_gaps: Vec<Range<f32>>,
    column_gaps: Vec<Range<f32>>,
}

/// The sound tables among some words, those within others first.
pub fn tables(sheet: &Sheet, words: &[&Word], roles: &Roles, angle: i16) -> Vec<Tagged> {
    if roles.is_empty() {
        return Vec::new();
    }
    let (mut cells, mut strays) = (BTreeMap::<Place, Rect>::new(), Vec::new());
    let mut begins_small = BTreeSet::new();
    for run in words.chunk_by(|a, b| a.marking == b.marking) {
        let centres = run.iter().map(|word| word.centre_facing(angle));
        match roles.of(run[0].marking).cell {
            Some(place) => {
                let text = run.iter().map(|word| core(word, angle)).fold(core(run[0], angle), Rect::union);
                if !cells.contains_key(&place) && sheet.text(run[0]).starts_with(char::is_lowercase) {
                    begins_small.insert(place);
                }
                cells.entry(place).and_modify(|cell| *cell = cell.union(text)).or_insert(text);
            }
            None if run[0].marking.is_artifact => {}
            None => strays.extend(centres),
        }
    }
    let cells: Vec<(Place, Rect)> = cells.into_iter().collect();
    let tables = cells.chunk_by(|a, b| a.0.table == b.0.table).rev();
    let tables = tables.filter(|cells| !parts_sentences(cells, &begins_small)).filter_map(Tagged::of);
    tables
        .filter(|table| {
            strays.iter().filter(|&&it| table.bounds.contains(it)).count() * 4 < table.cells.len()
        })
        .collect()
}

/// Whether a row after the first has only cells that begin in lower case, as when a program that guessed the
/// tags made a row of each line.
fn parts_sentences(cells: &[(Place, Rect)], begins_small: &BTreeSet<Place>) -> bool {
    let mut rows = cells.chunk_by(|a, b| a.0.row == b.0.row).skip(1);
    rows.any(|row| row.iter().all(|(place, _)| begins_small.contains(place)))
}

/// The box around a word's small letters.
fn core(word: &Word, angle: i16) -> Rect {
    let (top, bottom) = (word.baseline - word.size * 0.55, word.baseline - word.size * 0.05);
    Rect { left: word.left, top, right: word.right, bottom }
        .mapped(|corner| corner.facing(angle - word.angle))
}

impl Tagged {
    /// A table is sound if its rows go down the page and its columns across it. Tags often leave out that a
    /// cell is merged, so only the rows with every cell say where the columns are.
    fn of(cells: &[(Place, Rect)]) -> Option<Self> {
        // A table may be used to place paragraphs, which are then rows of one cell above or below the rest.
        let is_parted = |(place, _): &(Place, Rect)| place.columns > 1;
        let cells = &cells[cells.iter().position(is_parted)?..=cells.iter().rposition(is_parted)?];
        let rows: Vec<_> = cells.chunk_by(|a, b| a.0.row == b.0.row).collect();
        let width = cells.iter().map(|(place, _)| place.columns).max()?;
        let mut columns = BTreeMap::<usize, Rect>::new();
        for &(place, text) in cells.iter().filter(|(place, _)| place.columns == width) {
            columns.entry(place.column).and_modify(|column| *column = column.union(text)).or_insert(text);
        }
        let columns: Vec<Rect> = columns.into_values().collect();
        let column_gaps: Vec<_> = columns.windows(2).map(|pair| pair[0].right..pair[1].left).collect();
        let row_gap = |pair: &[&[(Place, Rect)]]| {
            let top = pair[1].iter().map(|(_, text)| text.top).fold(f32::MAX, f32::min);
            let bottoms = pair[0].iter().map(|(_, text)| text.bottom).filter(|&bottom| bottom < top);
            Some(bottoms.reduce(f32::max)?..top)
        };
        let row_gaps: Vec<_> = rows.windows(2).map(row_gap).collect::<Option<_>>()?;
        let full_rows = rows.iter().filter(|row| row[0].0.columns == width).count();
        let is_sound = rows.len() > 1
            && columns.len() > 1
            && full_rows * 2 >= rows.len()
            && column_gaps.iter().all(|gap| !gap.is_empty());
        let bounds = cells.iter().map(|&(_, text)| text).reduce(Rect::union)?;
        is_sound.then(|| Self { bounds, cells: cells.to_vec(), row_gaps, column_gaps })
    }

    /// A grid around it, with no lines yet.
    pub fn frame(&self) -> Grid {
        let Rect { left, top, right, bottom } = self.bounds.grown(3.0);
        Grid { rows: Edges::new(&[], top..bottom), columns: Edges::new(&[], left..right) }
    }

    /// Parts a grid's rows and columns wherever the tags do and it does not.
    pub fn part(&self, grid: &mut Grid) {
        let is_within_one =
            |edges: &Edges, gap: &Range<f32>| edges.space_at(gap.start) == edges.space_at(gap.end);
        for gap in &self.column_gaps {
            if is_within_one(&grid.columns, gap) {
                grid.columns.part(gap.start.midpoint(gap.end).max(gap.end - 6.0));
            }
        }
        for gap in &self.row_gaps {
            if !is_within_one(&grid.rows, gap) {
                continue;
            }
            let at = gap.start.midpoint(gap.end);
            let row = grid.rows.part(at);
            let crossing = self.cells.iter().filter(|(_, text)| text.top < at && at < text.bottom);
            let merged: Vec<usize> =
                crossing.map(|(_, text)| grid.columns.space_at(text.centre().x)).collect();
            for column in (0..grid.columns.spaces()).filter(|column| !merged.contains(column)) {
                grid.rows.draw(row, grid.columns.start_of(column)..grid.columns.end_of(column));
            }
        }
    }
}
