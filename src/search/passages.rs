//! Cutting a text into passages of about a hundred words, at its headings and paragraphs where possible.

use std::ops::Range;

use super::words::words;

/// A word's place in its passage fits in a byte.
pub const MOST_WORDS: usize = u8::MAX as usize;
/// The words that a passage must have before it ends at a heading, a block or a sentence.
/// Tuned on benches/search/tuning.tsv, where sizes from 60 to 150 did about equally well.
const BEFORE_HEADING: usize = 20;
const BEFORE_BLOCK: usize = 100;
const BEFORE_SENTENCE: usize = 150;

/// Calls `take` with the byte at which each passage begins, and with its words.
pub fn each_passage(text: &str, mut take: impl FnMut(usize, &[Range<usize>])) {
    let (mut start, mut passage) = (0, Vec::<Range<usize>>::with_capacity(MOST_WORDS));
    for word in words(text) {
        if let Some(last) = passage.last()
            && let Some(cut) = cut_in(&text[last.end..word.start], passage.len())
        {
            take(std::mem::replace(&mut start, last.end + cut), &passage);
            passage.clear();
        }
        passage.push(word);
    }
    if !passage.is_empty() {
        take(start, &passage);
    }
}

/// Where a passage of `length` words ends in the gap after its last word, if it does.
fn cut_in(gap: &str, length: usize) -> Option<usize> {
    if length < BEFORE_HEADING || (gap.len() == 1 && length < MOST_WORDS) {
        return None;
    }
    let line = gap.rfind('\n').map(|at| at + 1);
    let line_begins = |marks: &[char]| line.is_some_and(|at| gap[at..].trim_start().starts_with(marks));
    let is_due = line_begins(&['#'])
        || (length >= BEFORE_BLOCK && (gap.contains("\n\n") || line_begins(&['-', '|'])))
        || (length >= BEFORE_SENTENCE && [". ", ".\n", "? ", "| "].iter().any(|end| gap.contains(end)))
        || length == MOST_WORDS;
    // A space inside struck-out text is no place to start reading.
    let space = || gap.rfind(' ').filter(|at| !gap[*at..].contains("~~")).map(|at| at + 1);
    is_due.then(|| line.or_else(space).unwrap_or(gap.len()))
}
