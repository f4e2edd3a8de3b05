//! Tables as part of a document: their cells' paragraphs, and their running on over pages.

use super::habits::Habits;
use super::paragraphs::{self, ends_sentence, starts_small};
use super::{Composer, Ending, joined};
use crate::extract::document::{Block, Mark, Prose, Row, repeatable};
use crate::extract::pdf::layout::{Cell, Item, Line, Merge, Table};
use crate::extract::script::is_bullet;

/// A cell that is merged across columns is repeated in each if it is no longer than this, as a name is.
const LONGEST_NAME: usize = 100;
/// The same column starts within this many points of the same place on each page.
const DRIFT: f32 = 8.0;

impl<'a> Composer<'a> {
    pub(super) fn table(&mut self, table: &'a Table) {
        if self.carry_table_on(table) {
            return;
        }
        let filled = |row: &'a Vec<Cell>| row.iter().filter(|cell| !cell.items.is_empty());
        let is_boxes = matches!(&table.rows[..], [row] if row.iter().all(|cell| cell.lines().count() > 5));
        if is_boxes || table.rows.iter().all(|row| filled(row).count() < 2) {
            return table.rows.iter().flat_map(filled).for_each(|cell| self.items(&cell.items));
        }
        // Paragraphs that merely share a frame with the table beneath them.
        let is_across = |row: &&Vec<Cell>| row[1..].iter().all(|cell| cell.merge == Some(Merge::Left));
        let opening: Vec<&Cell> = table.rows.iter().take_while(is_across).map(|row| &row[0]).collect();
        let is_prose = opening.iter().map(|cell| cell.lines().count()).sum::<usize>() > 2;
        let opening = if is_prose { &opening[..] } else { &[] };
        opening.iter().for_each(|cell| self.items(&cell.items));
        self.push(Block::Table(self.rows(table).split_off(opening.len())));
        self.indents.clear();
        self.ending = Some(Ending::Table { first: table, last: table });
    }

    /// Adds a table at the top of a page to the one that ended the page before, if they are one.
    fn carry_table_on(&mut self, table: &'a Table) -> bool {
        let (true, Some(Ending::Table { first, last })) = (self.is_page_new, self.ending) else {
            return false;
        };
        let mut rows = self.rows(table);
        let Some(Block::Table(earlier)) = self.blocks.last_mut() else { return false };
        let repeated =
            rows.iter().zip(earlier.iter()).take_while(|(row, header)| row.cells == header.cells).count();
        let repeated = repeated.min(rows.len() - 1);
        let places = match repeated {
            0 if has_header(table) && has_header(first) && !ends_in_bold(last) => None,
            0 => places(table, first),
            _ => Some((0..table.column_starts.len()).collect()),
        };
        let Some(places) = places else { return false };
        rows.drain(..repeated);
        for row in &mut rows {
            let mut cells = vec![Vec::new(); first.column_starts.len()];
            places.iter().zip(row.cells.drain(..)).for_each(|(&place, cell)| cells[place].extend(cell));
            row.cells = cells;
        }
        let Some(above) = earlier.last_mut() else { return false };
        if is_remainder(&rows[0], above) {
            let remainder = rows.remove(0);
            let opening = opening_column(above, &remainder);
            for (column, (cell, rest)) in above.cells.iter_mut().zip(remainder.cells).enumerate() {
                join_cell(cell, rest, Some(column) == opening, self.habits);
            }
        } else {
            rows[0].starts_page = true;
        }
        // A label that is merged down past the end of the page is not printed again.
        let is_merged = |row: &Vec<Cell>| row[0].merge == Some(Merge::Up);
        if last.rows.last().is_some_and(is_merged) {
            let label: Vec<Prose> =
                repeatable(&above.cells[0]).iter().map(|it| it.text.as_str().into()).collect();
            rows.iter_mut()
                .take_while(|row| row.cells[0].is_empty())
                .for_each(|row| row.cells[0] = label.clone());
        }
        earlier.append(&mut rows);
        self.run_over_page();
        self.ending = Some(Ending::Table { first, last: table });
        true
    }

    fn rows(&self, table: &Table) -> Vec<Row> {
        let mut rows: Vec<Row> = Vec::new();
        for (index, row) in table.rows.iter().enumerate() {
            let mut cells: Vec<Vec<Prose>> = Vec::new();
            for (column, cell) in row.iter().enumerate() {
                cells.push(match (cell.merge, rows.last(), cells.last()) {
                    (Some(Merge::Up), Some(above), _) => repeatable(&above.cells[column]).to_vec(),
                    (Some(Merge::Left), _, Some(left)) if applies_to_each(left, table, index, column) => {
                        left.clone()
                    }
                    _ => self.cell(cell),
                });
            }
            rows.push(Row { cells, starts_page: false });
        }
        rows
    }

    fn cell(&self, cell: &Cell) -> Vec<Prose> {
        let mut paragraphs = Vec::new();
        for run in cell.items.chunk_by(Item::are_lines) {
            if let [Item::Table(table)] = run {
                paragraphs.extend(Block::Table(self.rows(table)).flatten());
                continue;
            }
            let lines: Vec<&Line> = run.iter().filter_map(Item::line).collect();
            let texts =
                paragraphs::split(&lines, self.habits, true).into_iter().map(|it| joined(it, self.habits));
            // A bullet alone may be the cell's answer.
            let bare = |text: String| match text.strip_prefix(is_bullet) {
                Some(rest) if !rest.is_empty() || lines.len() > 1 => rest.into(),
                _ => text.strip_suffix(" … ").filter(|it| !it.is_empty()).unwrap_or(&text).into(),
            };
            paragraphs.extend(texts.map(bare));
        }
        paragraphs
    }
}

/// Whether a cell that is merged across columns says something of each: a name over several, or a value that
/// they share. A title across the whole table does not.
fn applies_to_each(text: &[Prose], table: &Table, row: usize, column: usize) -> bool {
    let is_parted = |row: &Vec<Cell>| row[column].merge.is_none();
    let is_title =
        table.rows[row][1..].iter().all(|cell| cell.merge.is_some() && cell.merge != Some(Merge::Up));
    let is_name = row < 3
        && !table.rows[..row].iter().any(is_parted)
        && table.rows[row + 1..].iter().take(3).any(is_parted);
    let is_value = matches!(text, [only] if !only.text.contains(char::is_alphabetic));
    !is_title && (is_name || is_value) && text.iter().map(|it| it.text.len()).sum::<usize>() <= LONGEST_NAME
}

fn is_bold(row: &[Cell]) -> bool {
    row.iter().flat_map(Cell::lines).all(|line| line.is_bold)
}

fn has_header(table: &Table) -> bool {
    table.rows[0].iter().filter(|cell| !cell.items.is_empty()).count() > 1 && is_bold(&table.rows[0])
}

fn ends_in_bold(table: &Table) -> bool {
    is_bold(&table.rows[table.rows.len() - 1])
}

/// The column of an earlier table that each column of this one carries on, if they all carry one on.
fn places(table: &Table, earlier: &Table) -> Option<Vec<usize>> {
    let is_as_wide = (table.bounds.width() - earlier.bounds.width()).abs() < table.bounds.width() * 0.03;
    if is_as_wide && table.column_starts.len() == earlier.column_starts.len() {
        return Some((0..table.column_starts.len()).collect());
    }
    // Without borders, a column's edge moves with the length of the text before it.
    let text_starts = |table: &Table, column: usize| {
        let lines = table.rows.iter().flat_map(|row| row[column].lines());
        lines.map(|line| line.bounds.left).reduce(f32::min)
    };
    let shift = if is_as_wide { earlier.bounds.left - table.bounds.left } else { 0.0 };
    let place = |column: usize| {
        (0..earlier.column_starts.len()).find(|&other| {
            let by_text = text_starts(table, column).zip(text_starts(earlier, other));
            is_as_wide && (table.column_starts[column] + shift - earlier.column_starts[other]).abs() < DRIFT
                || table.column_starts.len() == earlier.column_starts.len()
                    && by_text.is_some_and(|(a, b)| (a - b).abs() < 1.0)
        })
    };
    (0..table.column_starts.len()).map(place).collect()
}

/// Whether the first row of a page is the rest of the row above: a sentence runs on, or it has no label and
/// does not fill its cells afresh.
fn is_remainder(row: &Row, above: &Row) -> bool {
    let ends =
        || above.cells.iter().zip(&row.cells).filter_map(|(above, cell)| above.last().zip(cell.first()));
    let runs_on = |(last, next): (&Prose, &Prose)| {
        !ends_sentence(&last.text)
            && starts_small(&next.text)
            && last.text.contains(' ')
            && !starts_small(&last.text)
    };
    let filled = |row: &Row| row.cells[1..].iter().filter(|cell| !cell.is_empty()).count();
    match above.cells[0].last().zip(row.cells[0].first()) {
        Some(labels) => runs_on(labels) || ends().any(runs_on) && filled(row) < filled(above),
        None if !row.cells[0].is_empty() => false,
        None => {
            let is_value = |(last, next): (&Prose, &Prose)| {
                [last, next].iter().all(|it| it.text.len() < 16 && it.text.contains(char::is_numeric))
            };
            ends().any(runs_on)
                || !ends().any(is_value)
                    && (filled(row) < filled(above)
                        || filled(row) == 1
                        || row.cells.iter().any(|cell| cell.len() > 1))
        }
    }
}

/// A page can start in only one cell of a row. This is the one that puts the least text on the wrong page.
fn opening_column(above: &Row, remainder: &Row) -> Option<usize> {
    let misplaced = |&column: &usize| {
        let cells = remainder.cells[..column].iter().chain(&above.cells[column + 1..]);
        cells.flatten().map(|paragraph| paragraph.text.len()).sum::<usize>()
    };
    (0..remainder.cells.len()).filter(|&column| !remainder.cells[column].is_empty()).min_by_key(misplaced)
}

fn join_cell(cell: &mut Vec<Prose>, rest: Vec<Prose>, starts_page: bool, habits: &Habits) {
    let mut rest = rest.into_iter();
    let Some(next) = rest.next() else { return };
    let mut opening = match cell.pop_if(|last| paragraphs::sentence_runs_on(&last.text, &next.text)) {
        Some(mut last) => {
            habits.prepare_join(&mut last.text, &next.text);
            last
        }
        None => Prose::default(),
    };
    if starts_page {
        opening.mark(Mark::PageStart);
    }
    opening.append(next);
    cell.push(opening);
    cell.extend(rest);
}
