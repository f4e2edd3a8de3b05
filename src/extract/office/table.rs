//! Builds a table from cells that may be merged, and drops the empty rows and columns that sheets have.

use std::collections::BTreeMap;

use super::Error;
use crate::extract::document::{Block, Prose, Row, repeatable};

pub const CELL_LIMIT: usize = 2_000_000;

#[derive(Clone, Copy)]
pub struct Span {
    pub columns: usize,
    pub rows: usize,
}

impl Span {
    pub const ONE: Self = Self { columns: 1, rows: 1 };
}

#[derive(Default)]
pub struct Builder {
    /// The cells that hold something, each with its column.
    rows: Vec<Vec<(usize, Vec<Block>)>>,
    row: Vec<(usize, Vec<Block>)>,
    column: usize,
    /// By column, the cells that reach down from above: what is left of their span, and their text.
    above: BTreeMap<usize, (Span, Vec<Prose>)>,
    cells: usize,
}

impl Builder {
    /// Adds a cell at the next place that no cell from above covers.
    pub fn cell(&mut self, content: Vec<Block>, span: Span) -> Result<(), Error> {
        self.pass_merged();
        self.cells += 1;
        if self.cells > CELL_LIMIT {
            return Err(Error::TooManyCells);
        }
        let mut content: Vec<Block> = content.into_iter().filter(|block| !block.is_blank()).collect();
        if span.rows > 1 {
            let paragraphs: Vec<Prose> = content.into_iter().flat_map(Block::flatten).collect();
            self.above.insert(
                self.column,
                (Span { rows: span.rows - 1, ..span }, repeatable(&paragraphs).to_vec()),
            );
            content = paragraphs.into_iter().map(Block::Paragraph).collect();
        }
        self.place(content, span.columns);
        Ok(())
    }

    /// Adds a cell in a column, or after the last cell if that has reached it.
    pub fn cell_at(&mut self, column: usize, content: Vec<Block>) -> Result<(), Error> {
        self.column = self.column.max(column);
        self.cell(content, Span::ONE)
    }

    fn place(&mut self, content: Vec<Block>, columns: usize) {
        if !content.is_empty() {
            self.row.push((self.column, content));
        }
        self.column = self.column.saturating_add(columns.max(1));
    }

    fn pass_merged(&mut self) {
        while let Some((span, text)) = self.above.remove(&self.column) {
            let column = self.column;
            self.place(text.iter().cloned().map(Block::Paragraph).collect(), span.columns);
            if span.rows > 1 {
                self.above.insert(column, (Span { rows: span.rows - 1, ..span }, text));
            }
        }
    }

    pub fn end_row(&mut self) {
        self.pass_merged();
        self.column = 0;
        if !self.row.is_empty() {
            self.rows.push(std::mem::take(&mut self.row));
        }
    }

    /// Ends a row that is hidden. Its cells may still reach down into the rows after it.
    pub fn drop_row(&mut self) {
        let rows = self.rows.len();
        self.end_row();
        self.rows.truncate(rows);
    }

    /// A table of one column is only a box round its text. Lone cells above a table are its title.
    pub fn finish(mut self) -> Vec<Block> {
        let lone = self.rows.iter().take_while(|row| row.len() == 1 && row[0].0 <= self.rows[0][0].0).count();
        let mut blocks: Vec<Block> =
            self.rows.drain(..lone).flatten().flat_map(|(_, content)| content).collect();
        let mut columns: Vec<usize> = self.rows.iter().flatten().map(|(column, _)| *column).collect();
        columns.sort_unstable();
        columns.dedup();
        let row = |filled: Vec<(usize, Vec<Block>)>| {
            let mut cells = Vec::new();
            for (column, content) in filled {
                cells.resize(columns.partition_point(|&other| other < column), Vec::new());
                cells.push(content.into_iter().flat_map(Block::flatten).collect());
            }
            Row { cells, starts_page: false }
        };
        let rows: Vec<Row> = self.rows.into_iter().map(row).collect();
        blocks.extend((!rows.is_empty()).then_some(Block::Table(rows)));
        blocks
    }
}
