//! Headers and footers. They may be all that names a school or gives a date, so each is read once.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;

use super::{Block, Prose};

/// A file keeps whichever number the last page to be shown had, or none.
static PAGE_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    let patterns = [
        r"\|?\s*\bpage\s*\|?\s*(?:\d+(?:\s*(?:of|/)\s*\d*)?|of\s*\d*\s*$)\s*\|?",
        r"(?:^|\t)\s*page\s*$",
        r"\b\d{1,3}\s*\|\s*p ?a ?g ?e\b",
        r"^[\s|–-]*\d{1,3}(?:\s*(?:of|/)\s*\d{1,3})?[\s|–-]*$",
        r"\t\s*\d{1,3}\s*$",
    ];
    Regex::new(&format!("(?i){}", patterns.join("|"))).expect("a valid pattern")
});

#[derive(Default)]
pub struct Running {
    pub headers: Vec<Block>,
    pub footers: Vec<Block>,
}

impl Running {
    /// Puts the headers ahead of the body and the footers after it.
    pub fn around(self, body: Vec<Block>) -> Vec<Block> {
        let mut seen = FxHashSet::default();
        let [headers, footers] = [self.headers, self.footers].map(|blocks| {
            let paragraphs = blocks.into_iter().flat_map(paragraphs).map(without_page_number);
            let is_new = |prose: &Prose| {
                prose.text.contains(char::is_alphanumeric)
                    && seen.insert(prose.text.split_whitespace().collect::<String>())
            };
            paragraphs.filter(is_new).map(Block::Paragraph).collect()
        });
        [headers, body, footers].into_iter().flatten().collect()
    }
}

/// A table in a header only lays it out, and a picture there is a logo.
fn paragraphs(block: Block) -> Vec<Prose> {
    match block {
        Block::Table(rows) => rows.into_iter().flat_map(|row| row.cells).flatten().collect(),
        Block::Figure(_) => Vec::new(),
        other => other.flatten(),
    }
}

fn without_page_number(prose: Prose) -> Prose {
    if PAGE_NUMBER.is_match(&prose.text) { PAGE_NUMBER.replace_all(&prose.text, " ").into() } else { prose }
}
