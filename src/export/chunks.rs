//! Text in pieces small enough for retrieval, split at headings.

use std::collections::HashMap;
use std::ops::Range;

use serde::Serialize;

use super::footnotes::Footnotes;
use super::hex_digest;
use crate::markdown::{heading, page_at};
use crate::store::ExportRow;

const LONGEST_HEADING: usize = 200;
/// Where a long section is cut, the best first.
const BREAKS: [&str; 4] = ["\n\n", "\n", ". ", " "];

/// In bytes.
#[derive(Clone, Copy)]
pub struct ChunkSize {
    pub longest: usize,
    /// How much of the end of a chunk starts the next in its section. It is at most half of `longest`.
    pub overlap: usize,
}

impl ChunkSize {
    /// About 500 tokens of English.
    pub const USUAL: u32 = 2000;
}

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
    /// A row without text gives one empty chunk, so that a consumer drops those it had.
    pub fn all_of(row: &'a ExportRow, size: ChunkSize) -> Vec<Self> {
        let (mut chunks, mut counts) = (Vec::new(), HashMap::<_, usize>::new());
        let footnotes = Footnotes::of(&row.text);
        for (path, section) in sections(&row.text) {
            for (part, text) in parts(&row.text, section, size, &footnotes) {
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

/// A section in one or more parts: where each stands, and its text with the table's header and the footnotes it needs.
fn parts(
    text: &str,
    section: Range<usize>,
    size: ChunkSize,
    footnotes: &Footnotes,
) -> Vec<(Range<usize>, String)> {
    let end = section.start + text[section.clone()].trim_end().len();
    let (mut parts, mut table_header) = (Vec::<(Range<usize>, String)>::new(), "");
    loop {
        let last = parts.last().map(|(last, _)| last.clone());
        let fresh = end - text[last.as_ref().map_or(section.start, |last| last.end)..end].trim_start().len();
        let start = last.and_then(|last| overlap_start(text, last, size.overlap)).unwrap_or(fresh);
        let is_mid_table = text[start..end].starts_with('|') && header_of(&text[start..end]).is_none();
        let header = if is_mid_table { table_header } else { "" };
        // A quarter of the size is always left for new text, however long the header, overlap and footnotes.
        let take = |reserved: usize| {
            let room =
                size.longest.saturating_sub(header.len() + fresh - start + reserved).max(size.longest / 4);
            let part = start..fresh + fitting(&text[fresh..end], room).len();
            (footnotes.cited_in(part.clone(), size.longest), part)
        };
        // The first try finds the footnotes, and the second leaves room for them.
        let (notes, _) = take(0);
        let (notes, part) = take(notes.len());
        let own = &text[part.clone()];
        if let Some(header) = own.rsplit("\n\n").next().and_then(header_of) {
            // A longer header would crowd out the rows that it is repeated for.
            table_header = if header.len() * 3 <= size.longest { header } else { "" };
        }
        let is_last = part.end == end;
        parts.push((part, [header, own, &notes].concat()));
        if is_last {
            return parts;
        }
    }
}

/// As much of the start of `text` as fits, cut at the best break.
fn fitting(text: &str, room: usize) -> &str {
    if text.len() <= room {
        return text;
    }
    let most = &text[..text.floor_char_boundary(room)];
    let cut_at = |mark: &&str| most.rfind(mark).filter(|at| *at > room / 4).map(|at| at + mark.len());
    most[..BREAKS.iter().find_map(cut_at).unwrap_or(most.len())].trim_end()
}

/// The first break within `overlap` bytes of the end of a part. A table's row is repeated whole or not at all.
fn overlap_start(text: &str, last: Range<usize>, overlap: usize) -> Option<usize> {
    let tail = &text[text.ceil_char_boundary(last.end.saturating_sub(overlap).max(last.start))..last.end];
    let breaks = if tail.ends_with('|') { &BREAKS[1..2] } else { &BREAKS[1..] };
    let after = |mark: &&str| tail.split_once(mark).map(|(_, after)| after.trim_start());
    let long_enough = breaks.iter().filter_map(after).find(|after| after.len() * 2 >= tail.len());
    let repeated = long_enough.or_else(|| after(breaks.last()?))?;
    (!repeated.is_empty() && !repeated.starts_with("| ---")).then(|| last.end - repeated.len())
}
