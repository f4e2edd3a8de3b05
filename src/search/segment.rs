//! The index of a batch of texts. A segment never changes: a URL is indexed again in a later one, and its
//! stale postings are dropped when segments are merged.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::passages::{MOST_WORDS, each_passage};
use super::postings::{Postings, PostingsWriter};
use super::words::{stem, words};
use crate::lifecycle::UrlId;

/// Stems are dealt into this many blocks by their hash, so that a search reads few, and a merge holds one at a time.
pub const BLOCKS: u32 = 2048;

/// Some stems, each with its postings.
pub type Block<'a> = Vec<(&'a str, &'a [u8])>;

/// By FNV-1a, which is the same on every machine and in every release.
pub fn block_of(stem: &str) -> u32 {
    stem.bytes().fold(0x811c_9dc5, |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
        % BLOCKS
}

/// What is indexed for one URL.
pub struct Text {
    pub url: UrlId,
    /// Equal for copies of one text.
    pub hash: u64,
    pub title: String,
    pub markdown: String,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Entry {
    pub url: UrlId,
    pub hash: u64,
    /// How many it has. The first is its title.
    pub passages: u32,
}

/// Which text each passage belongs to. They are numbered from 0, through the entries in order.
#[derive(Default, Serialize, Deserialize)]
pub struct Directory {
    pub entries: Vec<Entry>,
    /// The words in each passage.
    pub lengths: Vec<u8>,
}

impl Directory {
    /// Each entry, with the numbers of its passages.
    pub fn spans(&self) -> impl Iterator<Item = (&Entry, Range<usize>)> {
        let mut end = 0;
        self.entries.iter().map_while(move |entry| {
            let start = end;
            end += entry.passages as usize;
            (start < end && end <= self.lengths.len()).then_some((entry, start..end))
        })
    }
}

/// Postings on their way into the store.
#[derive(Default)]
pub struct StemPostings(HashMap<String, PostingsWriter>);

impl StemPostings {
    /// The blocks that have any stems, by number.
    pub fn blocks(&self) -> BTreeMap<u32, Block<'_>> {
        let mut blocks = BTreeMap::<_, Block>::new();
        for (stem, postings) in &self.0 {
            blocks.entry(block_of(stem)).or_default().push((stem, postings.bytes()));
        }
        blocks
    }
}

/// A segment to which texts are still being added.
#[derive(Default)]
pub struct NewSegment {
    pub directory: Directory,
    /// For each entry, the byte at which each passage after its title begins.
    pub starts: Vec<Vec<usize>>,
    /// Places in `postings`. Stemming is slow, so it is done once for each word as written.
    by_word: foldhash::HashMap<Box<str>, usize>,
    by_stem: HashMap<String, usize>,
    postings: Vec<PostingsWriter>,
}

impl NewSegment {
    pub fn add(&mut self, Text { url, hash, title, markdown }: Text) {
        let mut starts = Vec::new();
        self.add_passage(&title, &words(&title).take(MOST_WORDS).collect::<Vec<_>>());
        each_passage(&markdown, |start, words| {
            starts.push(start);
            self.add_passage(&markdown, words);
        });
        self.directory.entries.push(Entry { url, hash, passages: starts.len() as u32 + 1 });
        self.starts.push(starts);
    }

    fn add_passage(&mut self, text: &str, words: &[Range<usize>]) {
        let passage = self.directory.lengths.len() as u32;
        for (place, word) in words.iter().map(|word| &text[word.clone()]).enumerate() {
            let at = self.by_word.get(word).copied().unwrap_or_else(|| self.add_word(word));
            self.postings[at].push(passage, place as u8);
        }
        self.directory.lengths.push(words.len() as u8);
    }

    fn add_word(&mut self, word: &str) -> usize {
        let at = *self.by_stem.entry(stem(word)).or_insert_with(|| {
            self.postings.push(PostingsWriter::default());
            self.postings.len() - 1
        });
        self.by_word.insert(word.into(), at);
        at
    }

    pub fn into_postings(mut self) -> StemPostings {
        let with_postings = |(stem, at)| (stem, std::mem::take(&mut self.postings[at]));
        StemPostings(self.by_stem.into_iter().map(with_postings).collect())
    }
}

/// Makes one segment of several, a block at a time.
#[derive(Default)]
pub struct Merger {
    pub directory: Directory,
    /// For each source, the new number of each passage that is kept.
    numbers: Vec<Vec<Option<u32>>>,
}

impl Merger {
    /// Adds the next source, of which only the URLs in `current` are kept.
    pub fn add_source(&mut self, source: &Directory, current: &HashSet<UrlId>) {
        let mut numbers = vec![None; source.lengths.len()];
        for (entry, passages) in source.spans().filter(|(entry, _)| current.contains(&entry.url)) {
            self.directory.entries.push(*entry);
            for passage in passages {
                numbers[passage] = Some(self.directory.lengths.len() as u32);
                self.directory.lengths.push(source.lengths[passage]);
            }
        }
        self.numbers.push(numbers);
    }

    /// Adds one source's block to `merged`. Sources must come in the order in which they were added.
    pub fn merge_block(&self, source: usize, block: Block, merged: &mut StemPostings) {
        let renumber = |(passage, places)| Some(((*self.numbers[source].get(passage as usize)?)?, places));
        for (stem, bytes) in block {
            let mut kept = Postings::new(bytes).filter_map(renumber).peekable();
            if kept.peek().is_some() {
                let writer = merged.0.entry(stem.to_owned()).or_default();
                kept.for_each(|(passage, places)| writer.push_passage(passage, places));
            }
        }
    }
}
