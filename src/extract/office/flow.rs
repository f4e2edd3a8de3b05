//! Gathers paragraphs into blocks where only marks end cells and rows, as in `.doc` and RTF.

use rustc_hash::FxHashMap;

use super::Error;
use super::run::Fill;
use super::table::Builder;
use crate::extract::document::{Block, Prose, repeatable};

#[derive(Clone, Default)]
pub struct Paragraph {
    /// How many tables it is in.
    pub nesting: usize,
    pub heading_level: Option<usize>,
    pub is_title: bool,
    /// Present for an item of a list.
    pub list_depth: Option<usize>,
    /// `None` for a bullet.
    pub label: Option<String>,
}

/// What a row says of one of its cells.
#[derive(Clone, Copy, Default)]
pub struct Cell {
    /// In twentieths of a point.
    pub left: i64,
    pub is_merged_up: bool,
    pub fill: Fill,
}

#[derive(Default)]
pub struct Flow {
    pub prose: Prose,
    /// The pictures and text boxes that stand in the paragraph.
    pub anchored: Vec<Block>,
    /// A row of a nested table becomes one paragraph of the outer cell.
    nested_cell: Vec<Prose>,
    nested_row: Vec<Prose>,
    cell: Vec<Block>,
    row: Vec<Vec<Block>>,
    rows: Vec<Vec<(Cell, Vec<Block>)>>,
    blocks: Vec<Block>,
}

impl Flow {
    /// The number of the open cell in its row.
    pub fn column(&self) -> usize {
        self.row.len()
    }

    pub fn end_paragraph(&mut self, paragraph: Paragraph) -> Result<(), Error> {
        let Paragraph { nesting, heading_level, is_title, list_depth, label } = paragraph;
        let text = std::mem::take(&mut self.prose);
        let own = match (heading_level, list_depth) {
            _ if text.text.trim().is_empty() => Block::Paragraph(text),
            _ if is_title => Block::title(text),
            // A bullet says more of what a paragraph is than a borrowed heading style does.
            (_, Some(depth)) if label.is_none() => Block::Item { depth, label, text },
            (Some(level), _) => Block::Heading { level, text: text.labelled(label) },
            (None, Some(depth)) => Block::Item { depth, label, text },
            (None, None) => Block::paragraph(text),
        };
        let mut blocks = std::mem::take(&mut self.anchored);
        blocks.insert(0, own);
        match nesting {
            0 => {
                self.end_table()?;
                self.blocks.extend(blocks);
            }
            1 => self.cell.extend(blocks),
            _ => self
                .nested_cell
                .extend(blocks.into_iter().filter(|it| !it.is_blank()).flat_map(Block::flatten)),
        }
        Ok(())
    }

    /// Ends the cell's last paragraph too.
    pub fn end_cell(&mut self, paragraph: Paragraph) -> Result<(), Error> {
        let nesting = paragraph.nesting.max(1);
        self.end_paragraph(Paragraph { nesting, ..paragraph })?;
        match nesting {
            1 => {
                self.end_nested_row();
                self.row.push(std::mem::take(&mut self.cell));
            }
            _ => self.nested_row.push(Prose::joined(self.nested_cell.drain(..), ", ")),
        }
        Ok(())
    }

    pub fn end_nested_row(&mut self) {
        self.nested_row.append(&mut self.nested_cell);
        if self.nested_row.iter().any(|cell| !cell.text.is_empty()) {
            self.cell.push(Block::Paragraph(Prose::row(self.nested_row.drain(..))));
        }
        self.nested_row.clear();
    }

    pub fn end_row(&mut self, cells: &[Cell]) {
        let unstated = std::iter::repeat(Cell { left: i64::MIN, ..Cell::default() });
        if !self.row.is_empty() {
            self.rows.push(cells.iter().copied().chain(unstated).zip(self.row.drain(..)).collect());
        }
    }

    /// Each row has edges of its own. A cell's column is that of the nearest edge in the fullest row.
    fn end_table(&mut self) -> Result<(), Error> {
        self.end_nested_row();
        self.row.extend((!self.cell.is_empty()).then(|| std::mem::take(&mut self.cell)));
        self.end_row(&[]);
        let Some(fullest) = self.rows.iter().rev().max_by_key(|row| row.len()) else { return Ok(()) };
        let middles: Vec<i64> =
            fullest.windows(2).map(|pair| pair[0].0.left.midpoint(pair[1].0.left)).collect();
        let (mut table, mut above) = (Builder::default(), FxHashMap::<usize, Vec<Prose>>::default());
        for row in self.rows.drain(..) {
            let (spare, mut next) = (middles.len() + 1 - row.len(), 0);
            for (index, (cell, mut content)) in row.into_iter().enumerate() {
                let column =
                    middles.partition_point(|&middle| middle < cell.left).min(index + spare).max(next);
                content.retain(|block| !block.is_blank());
                if cell.is_merged_up && content.is_empty() {
                    content.extend(above.get(&column).into_iter().flatten().cloned().map(Block::Paragraph));
                } else {
                    let paragraphs: Vec<Prose> = content.iter().cloned().flat_map(Block::flatten).collect();
                    above.insert(column, repeatable(&paragraphs).to_vec());
                }
                table.cell_at(column, content)?;
                next = column + 1;
            }
            table.end_row();
        }
        self.blocks.extend(table.finish());
        Ok(())
    }

    pub fn finish(mut self) -> Result<Vec<Block>, Error> {
        self.end_paragraph(Paragraph::default())?;
        Ok(self.blocks)
    }
}
