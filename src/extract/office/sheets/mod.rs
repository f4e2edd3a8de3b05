//! Excel's sheets as they are shown: office_oxide gives the values, and we leave out what is hidden.

mod new;
mod old;
mod old_strings;

use std::ops::RangeInclusive;

use office_oxide::Document;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Error;
use super::pictures::{Picture, Pictures};
use super::table::{Builder, CELL_LIMIT};
use crate::extract::document::{Block, Prose, repeatable};

/// A row and a column, from 0.
type Place = (usize, usize);

const COLUMNS: usize = 16_384;

/// `None` for a document that is not a workbook.
pub fn read(document: &Document, body: &[u8], pictures: &mut Pictures) -> Option<Result<Vec<Block>, Error>> {
    let (mut sheets, charts) = match (document.as_xlsx(), document.as_xls()) {
        (Some(book), _) => (new::sheets(book, body, pictures), &book.chart_text[..]),
        (_, Some(book)) => (old::sheets(book, body), book.chart_text()),
        _ => return None,
    };
    sheets.push(Sheet { name: "Charts".into(), drawn: paragraphs(charts), ..Sheet::default() });
    // The old format keeps its pictures apart from the sheets.
    let stored = document.as_xls().into_iter().flat_map(|book| book.images());
    let drawn = stored
        .flat_map(|image| pictures.blocks(Picture { bytes: &image.data, ..Picture::default() }))
        .collect();
    sheets.push(Sheet { name: "Pictures".into(), drawn, ..Sheet::default() });
    Some(sheets.into_iter().map(Sheet::blocks).collect::<Result<Vec<_>, _>>().map(|blocks| blocks.concat()))
}

fn paragraphs(lines: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<Block> {
    lines.into_iter().map(|line| Block::Paragraph(line.as_ref().into())).collect()
}

/// What office_oxide does not give of a cell with this format: a time of day, or that it shows nothing.
fn as_formatted(format: &str, number: Option<f64>) -> Option<String> {
    if format == ";;;" {
        return Some(String::new());
    }
    let (days, format) = (number.filter(|days| (0.0..1.0).contains(days))?, format.to_ascii_lowercase());
    if !format.contains("h:m") || format.contains("yy") || format.contains("dd") {
        return None;
    }
    let seconds = (days * 86_400.0).round() as u32;
    let time = format!("{:02}:{:02}", seconds / 3600, seconds / 60 % 60);
    Some(if format.contains(":s") { format!("{time}:{:02}", seconds % 60) } else { time })
}

#[derive(Default)]
struct Hidden {
    rows: FxHashSet<usize>,
    columns: FxHashSet<usize>,
}

#[derive(Default)]
struct Sheet {
    name: String,
    cells: Vec<(Place, Prose)>,
    merged: Vec<[RangeInclusive<usize>; 2]>,
    hidden: Hidden,
    /// Text boxes, pictures and the like.
    drawn: Vec<Block>,
}

impl Sheet {
    fn blocks(mut self) -> Result<Vec<Block>, Error> {
        self.cells.retain(|(_, prose)| !prose.text.trim().is_empty());
        self.spread_merged()?;
        let Self { name, mut cells, hidden, drawn, .. } = self;
        cells.retain(|((row, column), _)| !hidden.rows.contains(row) && !hidden.columns.contains(column));
        cells.sort_by_key(|&(place, _)| place);
        let mut table = Builder::default();
        for row in cells.chunk_by_mut(|a, b| a.0.0 == b.0.0) {
            for ((_, column), prose) in row {
                table.cell_at(*column, vec![Block::Paragraph(std::mem::take(prose))])?;
            }
            table.end_row();
        }
        let content = [table.finish(), drawn].concat();
        let heading = content
            .iter()
            .any(|block| !block.is_blank())
            .then(|| Block::Heading { level: 2, text: name.into() });
        Ok(heading.into_iter().chain(content).collect())
    }

    /// A merged cell is shown if any of it is, and is repeated in each row that has something else in it.
    fn spread_merged(&mut self) -> Result<(), Error> {
        if self.merged.is_empty() {
            return Ok(());
        }
        let mut cells: FxHashMap<Place, Prose> = self.cells.drain(..).collect();
        let mut filled: Vec<usize> =
            cells.keys().map(|&(row, _)| row).filter(|row| !self.hidden.rows.contains(row)).collect();
        filled.sort_unstable();
        filled.dedup();
        let mut copies = 0;
        for [rows, columns] in &self.merged {
            let Some(prose) = cells.remove(&(*rows.start(), *columns.start())) else { continue };
            let Some(column) = columns.clone().find(|column| !self.hidden.columns.contains(column)) else {
                continue;
            };
            let Some(first) = rows.clone().find(|row| !self.hidden.rows.contains(row)) else { continue };
            let lower = filled[filled.partition_point(|&row| row <= first)..]
                .iter()
                .take_while(|row| rows.contains(row));
            if let [prose] = repeatable(std::slice::from_ref(&prose)) {
                cells.extend(lower.inspect(|_| copies += 1).map(|&row| ((row, column), prose.clone())));
            }
            cells.insert((first, column), prose);
            if copies > CELL_LIMIT {
                return Err(Error::TooManyCells);
            }
        }
        self.cells = cells.into_iter().collect();
        Ok(())
    }
}
