//! CSV, with commas, semicolons, tabs or bars between its values, and perhaps a title above them.

use super::table::{Builder, Span};
use super::{Content, Error};
use crate::extract::document::Block;

/// The last wins a tie, as values hold commas more often than they hold the others.
const SEPARATORS: [u8; 4] = *b",|;\t";
const SAMPLE_ROWS: usize = 100;

pub fn read(text: &str) -> Result<Content, Error> {
    // Excel's way of naming the separator.
    let named = text.strip_prefix("sep=").and_then(|rest| rest.split_once('\n'));
    let (separator, mut rest) = match named.map(|(line, rest)| (line.trim_end_matches('\r').as_bytes(), rest))
    {
        Some((&[separator], rest)) => (separator, rest),
        _ => {
            (SEPARATORS.into_iter().max_by_key(|&separator| agreement(text, separator)).unwrap_or(b','), text)
        }
    };
    let (mut blocks, (_, width)) = (Vec::new(), agreement(rest, separator));
    while let Some((line, after)) =
        rest.split_once('\n').filter(|&(line, after)| is_title(line, after, separator, width))
    {
        blocks.push(Block::Paragraph(line.into()));
        rest = after;
    }
    let mut table = Builder::default();
    for record in records(rest, separator) {
        for field in &record.map_err(Error::damaged)? {
            table.cell(vec![Block::Paragraph(field.into())], Span::ONE)?;
        }
        table.end_row();
    }
    blocks.extend(table.finish());
    Ok(Content { blocks, ..Content::default() })
}

fn records(text: &str, separator: u8) -> impl Iterator<Item = csv::Result<csv::StringRecord>> {
    csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
        .into_records()
}

/// How many rows a separator cuts into the same number of values, and that number.
fn agreement(text: &str, separator: u8) -> (usize, usize) {
    let mut widths: Vec<usize> =
        records(text, separator).take(SAMPLE_ROWS).flatten().map(|record| record.len()).collect();
    widths.sort_unstable();
    widths
        .chunk_by(usize::eq)
        .filter(|same| same[0] > 1)
        .map(|same| (same.len(), same[0]))
        .max()
        .unwrap_or((0, 0))
}

/// A sentence that has the separator only as punctuation, and that stands apart from the table.
fn is_title(line: &str, after: &str, separator: u8, width: usize) -> bool {
    let parts = || line.split(char::from(separator));
    width > 1
        && !line.contains('"')
        && parts().skip(1).all(|part| part.starts_with(' '))
        && (parts().count() != width || after.starts_with(['\r', '\n']))
}
