//! CSV that is safe to open in a spreadsheet.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::Value;

use crate::safe_text::{cell, printable};

/// In UTF-16 units. Excel holds 32,767 in a cell, and reads whatever is left over as further rows.
pub const LONGEST_CELL: usize = 32_000;

/// The fields that suit a spreadsheet. New ones go at the end, for readers that count columns.
const COLUMNS: &str = "url site kind seq state gone_reason moved_to noindex media_type document_type title \
    text_status text_detail pages created modified sha256 version found_on first_seen \
    last_checked last_changed reference authority category outcome date summary text aliases \
    unlinked_since unreachable_since superseded_by site_name site_kind la_code gss_code urn \
    region school_type tags topics period language licence text_hash";
/// A sheet of chunks has these first.
const CHUNK_COLUMNS: &str = "id url site seq state gone_reason noindex title document_type version last_changed chunk \
    chunks heading_path page last_page text";

/// The last column says whether a cell of the row had to be cut short.
pub struct Sheet<W: Write> {
    writer: csv::Writer<W>,
    columns: Vec<&'static str>,
    cut_rows: u64,
}

impl<W: Write> Sheet<W> {
    pub fn new(output: W, has_chunks: bool) -> io::Result<Self> {
        let first: Vec<_> = CHUNK_COLUMNS.split(' ').filter(|_| has_chunks).collect();
        let others = COLUMNS.split(' ').filter(|name| !first.contains(name));
        let columns: Vec<_> = first.iter().copied().chain(others).collect();
        let mut writer = csv::Writer::from_writer(output);
        writer.write_record(columns.iter().chain(&["is_cut"])).map_err(io_error)?;
        Ok(Self { writer, columns, cut_rows: 0 })
    }

    /// Takes each column from the field of that name.
    pub fn write(&mut self, row: &impl Serialize) -> io::Result<()> {
        let (row, mut is_cut) = (serde_json::to_value(row)?, false);
        for column in &self.columns {
            let text = in_words(&row[column], if *column == "heading_path" { " > " } else { "; " });
            let mut units = 0;
            let past_the_end = text.char_indices().find(|(_, letter)| {
                units += letter.len_utf16();
                units > LONGEST_CELL
            });
            is_cut |= past_the_end.is_some();
            let text = printable(&text[..past_the_end.map_or(text.len(), |(at, _)| at)]);
            self.writer.write_field(cell(&text).as_bytes()).map_err(io_error)?;
        }
        self.cut_rows += u64::from(is_cut);
        self.writer.write_record([is_cut.to_string()]).map_err(io_error)
    }

    /// Returns how many rows were cut short.
    pub fn finish(mut self) -> io::Result<u64> {
        self.writer.flush().map(|()| self.cut_rows)
    }
}

fn in_words(value: &Value, between_items: &str) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => {
            items.iter().map(|item| in_words(item, between_items)).collect::<Vec<_>>().join(between_items)
        }
        other => other.to_string(),
    }
}

/// Keeps the kind of the error, by which a closed pipe is known.
fn io_error(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    }
}
