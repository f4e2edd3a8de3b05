//! What the properties of a `.doc` file's letters, paragraphs and rows mean ([MS-DOC] 2.6).

use super::file::Styles;
use crate::extract::colour::Colour;
use crate::extract::office::binary::{counted, number};
use crate::extract::office::flow::Cell;
use crate::extract::office::run::Fill;

/// Word's first sixteen colours, from 1.
const PALETTE: [u32; 16] = [
    0x000000, 0x0000ff, 0x00ffff, 0x00ff00, 0xff00ff, 0xff0000, 0xffff00, 0xffffff, 0x000080, 0x008080,
    0x008000, 0x800080, 0x800000, 0x808000, 0x808080, 0xc0c0c0,
];

/// Each property's code and value. The top bits of a code say how long its value is.
pub fn properties(mut rest: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    std::iter::from_fn(move || {
        let code = number::<2>(rest.split_off(..2)?, 0)?;
        let value = match code >> 13 {
            _ if code == ROW => {
                let length = number::<2>(rest.split_off(..2)?, 0)?;
                rest.split_off(..length.checked_sub(1)?)
            }
            6 => counted::<1>(&mut rest, 1),
            kind => rest.split_off(..[1, 1, 2, 4, 2, 2, 0, 3][kind]),
        };
        Some((code, value?))
    })
}

const ROW: usize = 0xd608;

/// The value of a property that is a number.
fn amount(value: &[u8]) -> usize {
    number::<4>(value, 0).or(number::<2>(value, 0)).or(number::<1>(value, 0)).unwrap_or(0)
}

#[derive(Clone, Copy, Default)]
pub struct Letters {
    pub is_deleted: bool,
    pub is_hidden: bool,
    pub is_bold: bool,
    pub is_struck: bool,
    pub is_struck_twice: bool,
    pub is_raised: bool,
    pub ink: Option<Colour>,
    pub highlight: Option<Colour>,
    pub fill: Fill,
    pub half_points: Option<usize>,
    pub font: usize,
    /// The font and code of a symbol that stands in for the letters.
    pub symbol: Option<(usize, u16)>,
    /// Where its picture or form field is in the data stream.
    pub data_at: Option<usize>,
}

impl Letters {
    /// With a run's own properties, which lie over those of its character style.
    pub fn in_run(self, own: &[u8], styles: &Styles) -> Self {
        const STYLE: usize = 0x4a30;
        let style = properties(own).find(|&(code, _)| code == STYLE).map(|(_, value)| amount(value));
        style.map_or(self, |style| self.in_style(style, styles)).with(own)
    }

    pub fn in_style(self, style: usize, styles: &Styles) -> Self {
        styles.lineage(style).fold(self, |letters, style| letters.with(style.letters))
    }

    fn with(mut self, own: &[u8]) -> Self {
        for (code, value) in properties(own) {
            let amount = amount(value);
            // With its top bit set, a switch keeps or reverses what the style says.
            let switch = |state: &mut bool| *state = (amount & 0x80 != 0 && *state) != (amount & 1 != 0);
            match code {
                0x0800 => switch(&mut self.is_deleted),
                0x083c => switch(&mut self.is_hidden),
                0x0835 => switch(&mut self.is_bold),
                0x0837 => switch(&mut self.is_struck),
                0x2a53 => switch(&mut self.is_struck_twice),
                0x2a48 => self.is_raised = amount == 1,
                0x2a42 => self.ink = indexed(amount),
                0x6870 => self.ink = colour(value),
                0x2a0c => self.highlight = indexed(amount),
                0x4866 | 0xca71 => self.fill = fill(value),
                0x4a43 => self.half_points = Some(amount),
                0x4a4f => self.font = amount,
                0x6a09 => self.symbol = Some((amount & 0xffff, (amount >> 16) as u16)),
                0x6a03 => self.data_at = Some(amount),
                _ => {}
            }
        }
        self
    }
}

#[derive(Default)]
pub struct Format {
    pub style: usize,
    /// From 1, and 0 for none.
    pub list: usize,
    pub list_level: usize,
    pub heading_level: Option<usize>,
    pub fill: Fill,
    /// How many tables it is in.
    pub nesting: usize,
    pub ends_nested_cell: bool,
    /// It is no paragraph, but the mark that ends a row and describes its cells.
    pub ends_row: bool,
    pub cells: Vec<Cell>,
    /// The table's style, or the table as a whole, may shade the cells.
    pub may_shade_cells: bool,
}

impl Format {
    pub fn of(own: &[u8], styles: &Styles, data: &[u8]) -> Self {
        const KEPT_IN_DATA: usize = 0x6646;
        let (style, mut own) = (number::<2>(own, 0).unwrap_or(0), own.get(2..).unwrap_or_default());
        if let Some((KEPT_IN_DATA, at)) = properties(own).next() {
            own = data.get(amount(at)..).and_then(|mut rest| counted::<2>(&mut rest, 1)).unwrap_or_default();
        }
        // The styles of headings have the numbers of their levels.
        let mut format =
            Self { style, heading_level: Some(style).filter(|it| (1..=9).contains(it)), ..Self::default() };
        styles.lineage(style).for_each(|style| format.apply(style.paragraph));
        format.apply(own);
        format
    }

    fn apply(&mut self, own: &[u8]) {
        for (code, value) in properties(own) {
            let amount = amount(value);
            match code {
                0x260a => self.list_level = amount,
                0x460b => self.list = (amount as i16).unsigned_abs().into(),
                0x2640 => self.heading_level = (amount < 9).then_some(amount + 1),
                0x442d | 0xc64d => self.fill = fill(value),
                0x2416 => self.nesting = self.nesting.max(amount),
                0x6649 => self.nesting = amount,
                0x244b => self.ends_nested_cell = amount != 0,
                0x2417 | 0x244c => self.ends_row |= amount != 0,
                ROW => self.cells = cells(value).unwrap_or_default(),
                // Shading comes in an old form, and in a new one for 22 cells at a time.
                0xd609 => self.shade(0, value.chunks_exact(2)),
                0xd612 => self.shade(0, value.chunks_exact(10)),
                0xd616 => self.shade(22, value.chunks_exact(10)),
                0xd60c => self.shade(44, value.chunks_exact(10)),
                0x563a | 0x646b | 0xd660 | 0xd62d | 0xd62e | 0x7627 | 0x7628 => self.may_shade_cells = true,
                _ => {}
            }
        }
    }

    fn shade<'a>(&mut self, first: usize, shadings: impl Iterator<Item = &'a [u8]>) {
        self.cells.iter_mut().skip(first).zip(shadings).for_each(|(cell, shading)| cell.fill = fill(shading));
    }
}

/// A row gives the edges of its cells, and then twenty bytes about each.
fn cells(row: &[u8]) -> Option<Vec<Cell>> {
    const MERGED_UP: usize = 1;
    let count = number::<1>(row, 0)?;
    let cell = |index: usize| {
        let flags = number::<2>(row, 3 + count * 2 + index * 20).unwrap_or(0);
        let left = (number::<2>(row, 1 + index * 2)? as i16).into();
        Some(Cell { left, is_merged_up: flags >> 5 & 3 == MERGED_UP, fill: Fill::Clear })
    };
    (0..count).map(cell).collect()
}

/// `None`, here and in `colour`, is for the program to choose.
fn indexed(index: usize) -> Option<Colour> {
    let [_, parts @ ..] = PALETTE.get(index.checked_sub(1)?)?.to_be_bytes();
    Some(Colour(parts))
}

fn colour(value: &[u8]) -> Option<Colour> {
    let &[red, green, blue, is_automatic] = value.first_chunk()?;
    (is_automatic == 0).then_some(Colour([red, green, blue]))
}

/// A pattern in one colour over another, in two bytes or in ten.
fn fill(shading: &[u8]) -> Fill {
    let (front, back, pattern) = match (number::<2>(shading, 8), amount(shading)) {
        (Some(pattern), _) => (colour(shading), colour(&shading[4..]), pattern),
        (None, bits) => (indexed(bits & 0x1f), indexed(bits >> 5 & 0x1f), bits >> 10),
    };
    match pattern {
        0 => back.map_or(Fill::Clear, Fill::Solid),
        1 => Fill::Solid(front.unwrap_or(Colour::BLACK)),
        0x3f | 0xffff => Fill::Clear,
        _ => Fill::Unknown,
    }
}
