//! Puts links, strikes and the placeholders of figures into a finished document.
//!
//! Each is found again by its words and those around them, so that laying out a page need not carry them.

use std::ops::Range;

use memchr::memmem;

use super::sheet::Sheet;
use crate::extract::document::{Block, Mark, Prose};
use crate::extract::script::lowered;

/// How many words on each side tell one place from another with the same words.
const CONTEXT_WORDS: usize = 4;
/// Words with fewer letters than this must be alone on their page, or have their neighbours beside them.
const TELLING_LENGTH: usize = 10;
const MOST_PLACES: usize = 500;

/// Some words as they were drawn, with their neighbours as letters and figures alone.
#[derive(Clone)]
pub struct Quotation {
    before: String,
    pub text: String,
    after: String,
}

/// Spaces, hyphens and raised figures change as lines are joined. These do not.
fn essence(text: &str) -> impl Iterator<Item = (usize, char)> {
    text.char_indices().filter(|(_, it)| it.is_alphanumeric()).map(|(at, it)| (at, lowered(it).unwrap_or(it)))
}

fn bare(text: &str) -> String {
    essence(text).map(|(_, letter)| letter).collect()
}

impl Quotation {
    pub fn of(sheet: &Sheet, words: Range<usize>) -> Self {
        let text = |range: Range<usize>| {
            sheet.words[range].iter().map(|word| sheet.text(word)).collect::<Vec<_>>().join(" ")
        };
        Self {
            before: bare(&text(words.start.saturating_sub(CONTEXT_WORDS)..words.start)),
            after: bare(&text(words.end..sheet.words.len().min(words.end + CONTEXT_WORDS))),
            text: text(words),
        }
    }

    /// Without its first word, which may have become the label of a list's item.
    fn shortened(&self) -> Option<Self> {
        let (_, rest) = self.text.split_once(' ')?;
        Some(Self { text: rest.into(), ..self.clone() })
    }
}

/// What is to be put into one page.
#[derive(Default)]
pub struct Overlay {
    pub spans: Vec<(Mark, Quotation)>,
    /// Each goes after the block that has these words, or else opens the page.
    pub placeholders: Vec<(Block, Option<Quotation>)>,
}

/// The letters and figures of a whole document, end to end.
#[derive(Default)]
struct Index {
    letters: String,
    /// For each piece of prose: where its letters begin, and the number of its block.
    proses: Vec<(usize, usize)>,
    /// For each page: where its letters begin, and the block after which it is under way.
    pages: Vec<(usize, usize)>,
}

impl Index {
    fn of(blocks: &[Block]) -> Self {
        let mut index = Self::default();
        for (number, block) in blocks.iter().enumerate() {
            let start = index.letters.len();
            match block {
                Block::PageStart => index.pages.push((start, number)),
                Block::Table(rows) => {
                    for row in rows {
                        index.pages.extend(row.starts_page.then_some((index.letters.len(), number)));
                        row.cells.iter().flatten().for_each(|prose| index.add(prose, number));
                    }
                }
                _ => block.proses().into_iter().for_each(|prose| index.add(prose, number)),
            }
        }
        index
    }

    fn add(&mut self, prose: &Prose, block: usize) {
        let start = self.letters.len();
        self.pages.extend(prose.page_starts().map(|at| (start + bare(&prose.text[..at]).len(), block)));
        self.proses.push((start, block));
        self.letters.extend(essence(&prose.text).map(|(_, letter)| letter));
    }

    /// Footnotes and rows that run on are moved, so the pages on each side are searched too.
    fn find(
        &self,
        page: usize,
        quotation: &Quotation,
        is_free: impl Fn(usize) -> bool,
    ) -> Option<Range<usize>> {
        let start_of = |page: usize| self.pages.get(page).map_or(self.letters.len(), |&(start, _)| start);
        let (from, own) = (start_of(page.saturating_sub(1)), start_of(page)..start_of(page + 1));
        let (letters, wanted) = (self.letters.as_bytes(), bare(&quotation.text));
        let fit = |at: usize| {
            let before =
                letters[..at].iter().rev().zip(quotation.before.bytes().rev()).take_while(|(a, b)| *a == b);
            let after =
                letters[at + wanted.len()..].iter().zip(quotation.after.bytes()).take_while(|(a, b)| *a == b);
            before.count() + after.count()
        };
        let places =
            memmem::find_iter(letters.get(from..start_of(page + 2)).filter(|_| !wanted.is_empty())?, &wanted);
        let places: Vec<(usize, usize)> =
            places.take(MOST_PLACES).map(|at| (from + at, fit(from + at))).collect();
        let is_alone = places.iter().filter(|(at, _)| own.contains(at)).count() == 1;
        let is_likely = |&(at, fit): &(usize, usize)| match own.contains(&at) {
            true => fit > 3 || is_alone || wanted.len() >= TELLING_LENGTH,
            false => fit >= TELLING_LENGTH,
        };
        let best = places.into_iter().rev().filter(|place| is_likely(place) && is_free(place.0));
        best.max_by_key(|&(at, fit)| (fit, own.contains(&at))).map(|(at, _)| at..at + wanted.len())
    }

    fn prose_at(&self, letter: usize) -> usize {
        self.proses.partition_point(|&(start, _)| start <= letter).saturating_sub(1)
    }
}

pub fn apply(blocks: &mut Vec<Block>, overlays: Vec<Overlay>) {
    if overlays.iter().all(|overlay| overlay.spans.is_empty() && overlay.placeholders.is_empty()) {
        return;
    }
    let index = Index::of(blocks);
    let mut proses: Vec<&mut Prose> = blocks.iter_mut().flat_map(Block::proses_mut).collect();
    let (mut taken, mut placeholders) = (vec![false; index.letters.len()], Vec::new());
    for (page, overlay) in overlays.into_iter().enumerate() {
        for (mark, quotation) in overlay.spans {
            let find = |quotation: &Quotation| index.find(page, quotation, |at| !taken[at]);
            let Some(letters) = find(&quotation).or_else(|| find(&quotation.shortened()?)) else { continue };
            taken[letters.clone()].fill(true);
            let numbers = index.prose_at(letters.start)..=index.prose_at(letters.end - 1);
            for (prose, &(start, _)) in proses[numbers.clone()].iter_mut().zip(&index.proses[numbers]) {
                let within = letters.start.saturating_sub(start)..letters.end - start;
                if let Some(bytes) = bytes_of(&prose.text, within, &quotation.text, &mark) {
                    prose.enclose(bytes, mark.clone());
                }
            }
        }
        for (placeholder, lead_up) in overlay.placeholders {
            let found = lead_up.and_then(|words| index.find(page, &words, |_| true));
            let after = found.map(|letters| index.proses[index.prose_at(letters.start)].1);
            placeholders
                .extend(after.or_else(|| Some(index.pages.get(page)?.1)).map(|after| (after, placeholder)));
        }
    }
    placeholders.sort_by_key(|&(after, _)| after);
    let mut placeholders = placeholders.into_iter().peekable();
    for (number, block) in std::mem::take(blocks).into_iter().enumerate() {
        blocks.push(block);
        blocks.extend(
            std::iter::from_fn(|| placeholders.next_if(|&(after, _)| after == number))
                .map(|(_, block)| block),
        );
    }
}

/// The bytes of a text that hold some of its letters, with the signs that the quotation has round them.
fn bytes_of(text: &str, letters: Range<usize>, quoted: &str, mark: &Mark) -> Option<Range<usize>> {
    let mut count = 0;
    let counted = essence(text).map(|(at, letter)| {
        count += letter.len_utf8();
        (count - letter.len_utf8(), at)
    });
    let mut places =
        counted.take_while(|(count, _)| *count < letters.end).filter(|(count, _)| *count >= letters.start);
    let start = places.next()?.1;
    let end = text.ceil_char_boundary(places.last().map_or(start, |(_, at)| at) + 1);
    let is_sign = |it: char| !it.is_alphanumeric();
    let opening = &quoted[..quoted.len() - quoted.trim_start_matches(is_sign).len()];
    let closing = &quoted[quoted.trim_end_matches(is_sign).len()..];
    // The brackets and full stop beside a link are the sentence's.
    let (opening, closing) = match mark {
        Mark::StrikeStart => (opening, closing),
        _ => ("", if closing.starts_with('/') { "/" } else { "" }),
    };
    Some(
        text[..start].strip_suffix(opening).map_or(start, str::len)..if text[end..].starts_with(closing) {
            end + closing.len()
        } else {
            end
        },
    )
}
