//! Text in pieces small enough for retrieval, split at headings.

use std::collections::HashMap;
use std::ops::Range;

use serde::Serialize;

use super::hex_digest;
use crate::markdown::{heading, page_at};
use crate::store::ExportRow;

/// About 500 tokens of English.
const LONGEST: usize = 2000;
/// A longer header would crowd out the rows that it is repeated for.
const LONGEST_TABLE_HEADER: usize = 600;
const LONGEST_HEADING: usize = 200;
/// Where a long section is cut, the best first.
const SEAMS: [&str; 4] = ["\n\n", "\n", ". ", " "];

#[derive(Serialize)]
pub struct Chunk<'a> {
    /// It stays the same while the chunk keeps its place under its headings.
    id: String,
    #[serde(flatten)]
    row: &'a ExportRow,
    chunk: usize,
    chunks: usize,
    heading_path: Vec<String>,
    page: Option<usize>,
    last_page: Option<usize>,
    text: String,
}

impl<'a> Chunk<'a> {
    const FIRST_COLUMNS: [&'static str; 17] = [
        "id",
        "url",
        "site",
        "seq",
        "state",
        "gone_reason",
        "noindex",
        "title",
        "document_type",
        "version",
        "last_changed",
        "chunk",
        "chunks",
        "heading_path",
        "page",
        "last_page",
        "text",
    ];

    /// The fields that suit a spreadsheet.
    pub fn columns() -> Vec<&'static str> {
        let others = ExportRow::COLUMNS.into_iter().filter(|name| !Self::FIRST_COLUMNS.contains(name));
        Self::FIRST_COLUMNS.into_iter().chain(others).collect()
    }

    /// A row without text gives one empty chunk, so that a consumer drops those it had.
    pub fn all_of(row: &'a ExportRow) -> Vec<Self> {
        let (mut chunks, mut counts) = (Vec::new(), HashMap::<_, usize>::new());
        for (path, section) in sections(&row.text) {
            let mut table_header = "";
            for part in parts(&row.text, section) {
                let own = &row.text[part.clone()];
                let text = if own.starts_with('|') && header_of(own).is_none() { table_header } else { "" }
                    .to_owned()
                    + own;
                if let Some(header) = own.rsplit("\n\n").next().and_then(header_of) {
                    table_header = if header.len() <= LONGEST_TABLE_HEADER { header } else { "" };
                }
                let count = counts.entry(path.clone()).and_modify(|count| *count += 1).or_default();
                chunks.push(Self {
                    id: hex_digest(
                        format!("{}\n{}\n{}\n{count}", row.site, row.url, path.join("\n")).as_bytes(),
                    )[..32]
                        .into(),
                    row,
                    chunk: chunks.len() + 1,
                    chunks: 0,
                    heading_path: path.clone(),
                    page: page_at(&row.page_starts, part.start),
                    last_page: page_at(&row.page_starts, part.end.saturating_sub(1)),
                    text,
                });
            }
        }
        let count = chunks.len();
        chunks.into_iter().map(|chunk| Self { chunks: count, ..chunk }).collect()
    }
}

/// The first two lines of a table.
fn header_of(block: &str) -> Option<&str> {
    let mut lines = block.split_inclusive('\n');
    let (names, rule) = (lines.next()?, lines.next()?);
    (names.starts_with('|') && rule.starts_with("| ---")).then(|| &block[..names.len() + rule.len()])
}

/// Each section, with the headings above it. A heading with nothing of its own joins the next section.
fn sections(text: &str) -> Vec<(Vec<String>, Range<usize>)> {
    let mut sections = Vec::new();
    let mut above: Vec<(usize, String)> = Vec::new();
    let path = |above: &[(usize, String)]| above.iter().map(|(_, words)| words.clone()).collect();
    let (mut start, mut end, mut has_content) = (0, 0, false);
    for line in text.split_inclusive('\n') {
        if let Some((level, words)) = heading(line) {
            if std::mem::take(&mut has_content) {
                sections.push((path(&above), std::mem::replace(&mut start, end)..end));
            }
            above.retain(|(outer, _)| *outer < level);
            above.push((level, words.chars().take(LONGEST_HEADING).collect()));
        } else {
            has_content |= !line.trim().is_empty();
        }
        end += line.len();
    }
    sections.push((path(&above), start..end));
    sections
}

/// A section in one or more parts, each without the space around it.
fn parts(text: &str, section: Range<usize>) -> Vec<Range<usize>> {
    let end = section.start + text[section.clone()].trim_end().len();
    let (mut parts, mut start) = (Vec::new(), section.start);
    loop {
        let rest = text[start..end].trim_start();
        start = end - rest.len();
        if rest.len() <= LONGEST {
            parts.push(start..end);
            return parts;
        }
        let most = &rest[..rest.floor_char_boundary(LONGEST)];
        let seam = |seam: &&str| most.rfind(seam).filter(|at| *at > LONGEST / 4).map(|at| at + seam.len());
        let length = SEAMS.iter().find_map(seam).unwrap_or(most.len());
        parts.push(start..start + most[..length].trim_end().len());
        start += length;
    }
}
