//! Two texts compared word by word. The report's counts and the marks in `diff` both come from here.

use std::time::{Duration, Instant};

use serde::Serialize;
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use crate::markdown::heading;

/// Time limits. After one, the changes are still right, but are marked in larger pieces.
pub const FOR_A_PERSON: Duration = Duration::from_secs(1);
/// Every other visit waits meanwhile.
pub const IN_A_CRAWL: Duration = Duration::from_millis(40);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    Same,
    Removed,
    Added,
}

#[derive(Clone, Copy)]
pub struct Word<'a> {
    pub mark: Mark,
    pub text: &'a str,
    pub ends_line: bool,
    /// Where it stands in the new text, or where it would have.
    pub offset: usize,
}

/// The words added and the words removed.
pub fn count(old: &str, new: &str) -> (u64, u64) {
    tally(&compare(old, new, false, IN_A_CRAWL))
}

pub fn tally(words: &[Word]) -> (u64, u64) {
    let count = |mark| words.iter().filter(|word| word.mark == mark).count() as u64;
    (count(Mark::Added), count(Mark::Removed))
}

/// The lines that have words, each with its offset.
fn lines(text: &str) -> (Vec<&str>, Vec<usize>) {
    let has_words =
        |line: &&str| line.contains(|letter: char| !letter.is_whitespace() && !"|-".contains(letter));
    text.lines().filter(has_words).map(|line| (line, offset_in(text, line))).unzip()
}

fn offset_in(whole: &str, part: &str) -> usize {
    part.as_ptr().addr() - whole.as_ptr().addr()
}

fn words<'a>(text: &'a str, lines: &[&'a str]) -> Vec<Word<'a>> {
    let mut words = Vec::new();
    for line in lines {
        let word =
            |word| Word { mark: Mark::Same, text: word, ends_line: false, offset: offset_in(text, word) };
        let hashes = usize::from(heading(line).is_some());
        words.extend(line.split_whitespace().skip(hashes).map(word));
        words.last_mut().into_iter().for_each(|last| last.ends_line = true);
    }
    words
}

/// The words of both texts, in reading order.
pub fn marked_words<'a>(old: &'a str, new: &'a str, time_limit: Duration) -> Vec<Word<'a>> {
    compare(old, new, true, time_limit)
}

/// Lines are compared first, which is quick, and then the words of those that differ.
fn compare<'a>(old: &'a str, new: &'a str, with_same_lines: bool, time_limit: Duration) -> Vec<Word<'a>> {
    let deadline = Some(Instant::now() + time_limit);
    let ((old_lines, _), (new_lines, new_offsets)) = (lines(old), lines(new));
    let mut marked = Vec::new();
    for step in capture_diff_slices_deadline(Algorithm::Patience, &old_lines, &new_lines, deadline) {
        if step.tag() == DiffTag::Equal && !with_same_lines {
            continue;
        }
        let after = words(new, &new_lines[step.new_range()]);
        if step.tag() == DiffTag::Equal {
            marked.extend(after);
            continue;
        }
        let before = words(old, &old_lines[step.old_range()]);
        let [old_words, new_words] =
            [&before, &after].map(|words| words.iter().map(|word| word.text).collect::<Vec<_>>());
        let start = new_offsets.get(step.new_range().start).copied().unwrap_or(new.len());
        for step in capture_diff_slices_deadline(Algorithm::Myers, &old_words, &new_words, deadline) {
            let (tag, removed, added) = step.as_tag_tuple();
            let mut mark = Mark::Same;
            if tag != DiffTag::Equal {
                let offset = after
                    .get(added.start)
                    .or(after.last())
                    .map_or(start.saturating_sub(1), |word| word.offset);
                marked.extend(before[removed].iter().map(|word| Word {
                    mark: Mark::Removed,
                    offset,
                    ..*word
                }));
                mark = Mark::Added;
            }
            marked.extend(after[added].iter().map(|word| Word { mark, ..*word }));
        }
    }
    marked
}
