//! The passage of a text that answers a query best.
//!
//! The index keeps no text, and tokenising a long document again is slow. So a quick scan picks the
//! likeliest passages, and only those go to a scratch FTS5 table, which says exactly what matches.

use std::cmp::Reverse;
use std::ops::Range;

use aho_corasick::AhoCorasick;
use rusqlite::{Connection, params};
use serde::{Serialize, Serializer};

use super::search::expression;
use super::{Error, Result, Store};
use crate::markdown::{line_at, page_at, plain};
use crate::search::query::{Query, other_spellings};

/// Passages are tried this many at a time, until one matches.
const TRIED_AT_ONCE: usize = 24;
const MOST_TRIED: usize = 480;
/// A passage shorter than this is a heading or a line of contents, and says little.
const SHORTEST_SENTENCE: usize = 50;
/// The most bytes on either side of a passage's first sign. FTS5 takes the square of its matches to snip it.
const REACH: usize = 2000;
/// Put around each match by FTS5, and never left in a passage.
const MARK: &str = "\u{1}";

const SCRATCH: &str =
    "CREATE VIRTUAL TABLE passage USING fts5 (text, tokenize = 'porter unicode61 remove_diacritics 2');
                       CREATE VIRTUAL TABLE stem USING fts5vocab (passage, instance);";

/// A line of text. It is serialised without its marks.
#[derive(Default)]
pub struct Snippet(String);

impl Snippet {
    /// Each part, and whether it matched.
    pub fn parts(&self) -> Vec<(&str, bool)> {
        self.0.split(MARK).zip([false, true].into_iter().cycle()).collect()
    }
}

impl Serialize for Snippet {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.0.replace(MARK, ""))
    }
}

pub(super) struct Snipper<'a> {
    query: &'a Query,
    scratch: Store,
    /// How any form of each word begins, and each phrase as typed.
    signs: AhoCorasick,
}

impl<'a> Snipper<'a> {
    pub fn new(query: &'a Query) -> Result<Self> {
        let scratch = Store::on(Connection::open_in_memory()?);
        scratch.db.execute_batch(SCRATCH)?;
        // Of another spelling only the longest word is a sign, as the "e" of "e-mail" begins too much else.
        let others: Vec<String> = query.terms().iter().flat_map(|term| other_spellings(term)).collect();
        let longest = others.iter().filter_map(|other| other.split(' ').max_by_key(|word| word.len()));
        let words: Vec<&str> = query.terms().iter().map(String::as_str).chain(longest).collect();
        scratch.execute("INSERT INTO passage VALUES (?)", [words.join(" ")])?;
        let mut signs: Vec<String> = scratch.all("SELECT DISTINCT term FROM stem", [], |row| row.get(0))?;
        // The stemmer rewrites a last letter: "policy" becomes "polici", and "filing" becomes "file".
        for stem in signs.iter_mut().filter(|stem| stem.len() > 2 && stem.ends_with(['e', 'i', 'l'])) {
            stem.pop();
        }
        signs.extend(query.terms().iter().filter(|term| term.contains(' ') || !term.is_ascii()).cloned());
        let signs = AhoCorasick::builder().ascii_case_insensitive(true).build(signs);
        Ok(Self { query, scratch, signs: signs.map_err(|cause| Error::Damaged(cause.to_string()))? })
    }

    /// The snippet and its page. Where only the title matched, it is the opening of the text.
    pub fn best(&self, text: &str, page_starts: &[usize]) -> Result<(Snippet, Option<usize>)> {
        let passages = self.likeliest_passages(text, page_starts);
        for batch in passages.chunks(TRIED_AT_ONCE) {
            if let Some((place, snippet)) = self.first_match(text, batch)? {
                return Ok((Snippet(snippet), page_at(page_starts, batch[place].start)));
            }
        }
        let opening = plain(&text[..text.floor_char_boundary(2000)]).replace(MARK, "");
        let words: Vec<&str> = opening.split_whitespace().collect();
        let snippet = if words.len() > 30 { words[..30].join(" ") + "…" } else { words.join(" ") };
        Ok((Snippet(snippet), page_at(page_starts, 0)))
    }

    /// Lines, cut where a page ends: those with the most of the query first.
    fn likeliest_passages(&self, text: &str, page_starts: &[usize]) -> Vec<Range<usize>> {
        let mut passages: Vec<(Range<usize>, u128)> = Vec::new();
        let mut line = 0..0;
        for found in self.signs.find_overlapping_iter(text) {
            let (at, sign) = (found.start(), 1 << (found.pattern().as_usize() % 128));
            if text.as_bytes()[..at].last().is_some_and(u8::is_ascii_alphanumeric) {
                continue;
            }
            if let Some((_, signs)) = passages.last_mut().filter(|(passage, _)| at < passage.end) {
                *signs |= sign;
                continue;
            }
            if !line.contains(&at) {
                line = line_at(text, at);
            }
            let (earlier, later) = page_starts.split_at(page_starts.partition_point(|start| *start <= at));
            let start = text.floor_char_boundary(at.saturating_sub(REACH)).max(line.start);
            let end = text.floor_char_boundary(at + REACH).min(line.end);
            let start = earlier.last().map_or(start, |&page| page.max(start));
            passages.push((start..later.first().map_or(end, |&page| page.min(end)), sign));
        }
        passages.sort_by_cached_key(|(passage, signs)| {
            let words = text.get(passage.clone()).unwrap_or_default();
            let is_prose =
                words.len() >= SHORTEST_SENTENCE && !words.starts_with(['#', '[']) && !words.contains("....");
            Reverse((signs.count_ones(), is_prose, !words.starts_with("# ")))
        });
        passages.into_iter().take(MOST_TRIED).map(|(passage, _)| passage).collect()
    }

    /// The first passage with every term, or else with any.
    fn first_match(&self, text: &str, passages: &[Range<usize>]) -> Result<Option<(usize, String)>> {
        self.scratch.write(|| {
            self.scratch.execute("DELETE FROM passage", [])?;
            for (place, passage) in passages.iter().enumerate() {
                let words = plain(text.get(passage.clone()).unwrap_or_default()).replace(MARK, "");
                let words = words.trim_matches(['|', ' ', '\n']).split_whitespace().collect::<Vec<_>>().join(" ");
                self.scratch.execute("INSERT INTO passage (rowid, text) VALUES (?, ?)", params![place, words])?;
            }
            let sql = "SELECT rowid, snippet(passage, 0, ?1, ?1, '…', 32) FROM passage WHERE passage MATCH ?2 LIMIT 1";
            let first = |operator| self.scratch.optional(sql, [MARK, &expression(self.query, operator)], |row| row.try_into());
            first(" AND ")?.map_or_else(|| first(" OR "), |found| Ok(Some(found)))
        })
    }
}
