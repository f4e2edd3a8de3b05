//! The blocks that stand on many of one site's pages, which no single page shows to be furniture.
//!
//! ```
//! use gleaner::extract::html::boilerplate::{blocks, learn};
//!
//! let page = |n| format!("# Club {n}\n\nIt meets in room {n}.\n\n[Follow us](https://example.org/feed)\n");
//! let site = learn((0..10).map(|n| blocks(&page(n))));
//! assert_eq!(site.strip(&page(3)), "# Club 3\n\nIt meets in room 3.\n");
//! ```

pub mod turnover;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::extract::html::needs;
use crate::markdown;
use crate::time::{DAY, Timestamp};

/// A block is boilerplate when it is on this many pages, and on one in `RAREST` or more of them.
/// The share is low enough for a banner that runs through one large section of a site.
const FEWEST_PAGES: usize = 5;
const RAREST: usize = 4;
/// A block with less text, and no link, is a label or a field's value.
const SHORTEST_SENTENCE: usize = 40;

/// A banner that is being replaced stays boilerplate until every page has had its turn to be checked.
const TIME_TO_REPLACE: Duration = DAY.saturating_mul(28);

/// What [`learn`] found, by each block's hash. It is equal for the same pages in any order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Boilerplate(BTreeMap<u64, Spread>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Spread {
    /// How many pages had it when it was last common.
    pages: usize,
    rare_since: Option<Timestamp>,
}

/// A hash of each paragraph, heading, list and table of a page. It is the same on any machine.
pub fn blocks(markdown: &str) -> Vec<u64> {
    split(markdown).map(hash).collect()
}

/// Takes the [`blocks`] of each of a site's pages. Copies of one page count once.
pub fn learn(pages: impl IntoIterator<Item = impl AsRef<[u64]>>) -> Boilerplate {
    Boilerplate::default().relearn(pages, Timestamp::default())
}

impl Boilerplate {
    /// As [`learn`], but keeps for a while the blocks that pages have lately been dropping.
    pub fn relearn(&self, pages: impl IntoIterator<Item = impl AsRef<[u64]>>, now: Timestamp) -> Self {
        let distinct = |blocks: &[u64]| blocks.iter().copied().collect::<BTreeSet<_>>();
        let pages: BTreeSet<_> =
            pages.into_iter().map(|page| distinct(page.as_ref())).filter(|page| !page.is_empty()).collect();
        let mut counts = BTreeMap::<u64, usize>::new();
        pages.iter().flatten().for_each(|block| *counts.entry(*block).or_default() += 1);
        let dwindling = self.0.iter().filter_map(|(block, spread)| {
            let since = spread.rare_since.unwrap_or(now);
            let has_fewer = counts.get(block).copied().unwrap_or(0) < spread.pages;
            (has_fewer && since.is_within(TIME_TO_REPLACE, now))
                .then_some((*block, Spread { rare_since: Some(since), ..*spread }))
        });
        let least = pages.len().div_ceil(RAREST).max(FEWEST_PAGES);
        let common = counts.iter().filter(|(_, pages)| **pages >= least);
        let mut spreads: BTreeMap<_, _> = dwindling.collect();
        spreads.extend(common.map(|(block, pages)| (*block, Spread { pages: *pages, rare_since: None })));
        Self(spreads)
    }

    /// Whether some of it is kept only for a time.
    pub fn is_dwindling(&self) -> bool {
        self.0.values().any(|spread| spread.rare_since.is_some())
    }

    pub fn strips_as(&self, other: &Self) -> bool {
        self.0.keys().eq(other.0.keys())
    }

    /// A page without the site's boilerplate. Contacts, documents, tables and guidance stay, and so does
    /// the whole of a page that has nothing else.
    pub fn strip(&self, markdown: &str) -> String {
        if self.0.is_empty() {
            return markdown.to_owned();
        }
        let blocks: Vec<_> =
            split(markdown).map(|text| Block::of(text, self.0.contains_key(&hash(text)))).collect();
        let mut goes: Vec<_> = blocks.chunk_by(|_, next| next.level.is_none()).flat_map(removable).collect();
        // A heading goes with all that it heads, and a label with the block after it.
        for (index, block) in blocks.iter().enumerate().rev().filter(|(_, block)| block.common.is_some()) {
            let after = blocks[index + 1..].iter().zip(&goes[index + 1..]);
            let mut headed = match block.level {
                Some(1) => continue,
                Some(level) => after
                    .take_while(|(next, _)| next.level.is_none_or(|next| next > level))
                    .map(|(_, goes)| *goes)
                    .collect(),
                None if block.common == Some(Kind::Label) => {
                    after.take(1).map(|(next, goes)| *goes && next.level.is_none()).collect()
                }
                None => Vec::new(),
            };
            headed.dedup();
            goes[index] |= headed == [true];
        }
        let kept: Vec<_> =
            blocks.iter().zip(&goes).filter(|(_, goes)| !**goes).map(|(block, _)| block).collect();
        if kept.len() == blocks.len() || kept.iter().all(|block| block.level.is_some()) {
            return markdown.to_owned();
        }
        kept.iter().map(|block| block.text).collect::<Vec<_>>().join("\n\n") + "\n"
    }
}

/// Which blocks of one section can go. Under a heading such as "Contact us", none can.
fn removable(section: &[Block]) -> Vec<bool> {
    let is_for_contact =
        section.first().is_some_and(|first| first.level.is_some() && needs::announces_contact(first.text));
    section.iter().map(|block| block.common == Some(Kind::Filler) && !is_for_contact).collect()
}

#[derive(PartialEq)]
enum Kind {
    /// A contact, a document, a table or guidance.
    Needed,
    /// A heading, or a few words that mean something only beside another block.
    Label,
    Filler,
}

impl Kind {
    fn of(block: &str) -> Self {
        let words = markdown::plain(block);
        let is_a_sentence = words.trim_end().ends_with(['.', '!', ':']) || words.contains(". ");
        let has_link = block.contains("](");
        // A menu names the same subjects as guidance does, and says nothing of them.
        let is_guidance = (is_a_sentence || !has_link) && needs::is_guidance(&words);
        if block.starts_with('|') || is_guidance || needs::is_in_markdown(block) {
            Self::Needed
        } else if markdown::heading(block).is_some() || !has_link && words.len() < SHORTEST_SENTENCE {
            Self::Label
        } else {
            Self::Filler
        }
    }
}

struct Block<'a> {
    text: &'a str,
    /// If it is a heading.
    level: Option<usize>,
    /// Its kind, if it stands on many pages.
    common: Option<Kind>,
}

impl<'a> Block<'a> {
    fn of(text: &'a str, is_common: bool) -> Self {
        let level = markdown::heading(text).map(|(level, _)| level);
        let kind = || if needs::is_a_notice(text) { Kind::Needed } else { Kind::of(text) };
        Self { text, level, common: is_common.then(kind) }
    }
}

fn split(markdown: &str) -> impl Iterator<Item = &str> {
    markdown.split("\n\n").map(|block| block.trim_matches('\n')).filter(|block| !block.is_empty())
}

fn hash(block: &str) -> u64 {
    Sha256::digest(block).into_iter().take(8).fold(0, |hash, byte| hash << 8 | u64::from(byte))
}
