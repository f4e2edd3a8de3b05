//! Gathers the paragraphs and cells of one of RTF's stories into blocks.

use super::format::Group;
use crate::extract::document::{Block, Prose};
use crate::extract::office::Error;
use crate::extract::office::table::{Builder, Span};

const LONGEST_LABEL: usize = 40;

#[derive(Default)]
pub struct Flow {
    pub prose: Prose,
    /// The pictures that stand in the paragraph.
    pub figures: Vec<Block>,
    /// The paragraph is an item of a list, with this number or else a bullet.
    label: Option<Option<String>>,
    cell: Vec<Block>,
    /// The finished cells of a row of a nested table, which becomes one paragraph of the outer cell.
    nested_row: Vec<Prose>,
    table: Builder,
    blocks: Vec<Block>,
}

impl Flow {
    pub fn end_paragraph(&mut self, group: &Group) {
        let text = std::mem::take(&mut self.prose);
        self.cell.push(match (group.outline_level, self.label.take()) {
            (Some(level), label) => Block::Heading { level, text: text.labelled(label.flatten()) },
            (None, Some(label)) => Block::Item { depth: group.list_level, label, text },
            (None, None) => Block::Paragraph(text),
        });
        self.cell.append(&mut self.figures);
        if !group.in_table {
            self.table.end_row();
            self.blocks.extend(std::mem::take(&mut self.table).finish());
            self.blocks.append(&mut self.cell);
        }
    }

    /// Takes the paragraph so far for the label of an item.
    pub fn end_label(&mut self) {
        let label = self.prose.text.trim().to_owned();
        if label.len() > LONGEST_LABEL {
            return;
        }
        self.prose = Prose::default();
        let is_bullet =
            label == "o" || !label.contains(|it: char| it.is_alphanumeric() || "✓✗☐☑☒".contains(it));
        self.label = Some((!is_bullet).then_some(label));
    }

    pub fn end_cell(&mut self, group: &Group) -> Result<(), Error> {
        self.end_nested_row();
        self.end_paragraph(&Group { in_table: true, ..*group });
        self.table.cell(std::mem::take(&mut self.cell), Span::ONE)
    }

    pub fn end_row(&mut self) {
        self.table.end_row();
    }

    pub fn end_nested_cell(&mut self) {
        self.nested_row.push(std::mem::take(&mut self.prose).labelled(self.label.take().flatten()));
    }

    pub fn end_nested_row(&mut self) {
        self.cell.push(Block::Paragraph(Prose::row(self.nested_row.drain(..))));
    }

    pub fn finish(mut self) -> Vec<Block> {
        self.end_nested_row();
        self.end_paragraph(&Group::default());
        self.blocks
    }
}
