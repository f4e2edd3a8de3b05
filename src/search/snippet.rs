//! The few words of a passage that show why it matched.

use std::cmp::Reverse;
use std::ops::Range;

use serde::{Serialize, Serializer};

use super::passages::MOST_WORDS;
use super::rank::Ranker;
use super::words::{LONGEST_WORD, stem, words};
use crate::markdown::{page_at, unmarked};

const WORDS_SHOWN: usize = 32;
/// The most words before the first match, where a line must be cut.
const LEAD_IN: usize = 10;
/// A shorter line is a label or a line of contents, and says little.
const SHORTEST_SENTENCE: usize = 8;
/// The most characters shown between two words, so that a form's row of dots is cut short.
const LONGEST_GAP: usize = 8;

/// It is serialised as one line of text, without its marks.
#[derive(Default)]
pub struct Snippet {
    /// Each part, and whether it matched.
    pub parts: Vec<(String, bool)>,
    /// Where its whole line stands in the text.
    pub bytes: Range<usize>,
    pub page: Option<usize>,
}

impl Serialize for Snippet {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.parts.iter().map(|(words, _)| words.as_str()).collect::<String>())
    }
}

struct Word<'a> {
    bytes: Range<usize>,
    /// What stands between it and the word before.
    gap: &'a str,
    page: Option<usize>,
    starts_line: bool,
    /// The number of each term that it is part of, and what that is worth.
    terms: Vec<(usize, f32)>,
}

impl Word<'_> {
    fn starts_heading(&self) -> bool {
        self.starts_line && self.gap.rsplit('\n').next().is_some_and(|line| line.starts_with('#'))
    }
}

impl Snippet {
    /// The best line of the `passage` of `text`, or the best part of that line. It stays on one page.
    pub fn of(text: &str, passage: Range<usize>, page_starts: &[usize], ranker: &Ranker) -> Self {
        let words = read(text, passage.clone(), page_starts, ranker);
        let merit = |span: &Range<usize>| {
            let headings = words[span.clone()].iter().filter(|word| word.starts_heading()).count();
            (worth(&words[span.clone()]), Reverse(headings), span.len() >= SHORTEST_SENTENCE)
        };
        let spans = lines(&words).into_iter().flat_map(|line| spans_in(&words, line));
        let best = spans.reduce(|best, next| if merit(&next) > merit(&best) { next } else { best });
        best.map_or_else(Self::default, |span| Self::quote(text, &words, span, passage.end))
    }

    fn quote(text: &str, words: &[Word], span: Range<usize>, passage_end: usize) -> Self {
        let (first, next) = (&words[span.start], words.get(span.end));
        let gap_before = |at: usize| {
            words.get(at).map_or(&text[words[words.len() - 1].bytes.end..passage_end], |word| word.gap)
        };
        // The hyphen of "co-ordinator" belongs to neither half.
        let lead = if first.starts_line || first.gap.contains(' ') { touching_next(first.gap) } else { "" };
        let tail = touching_last(gap_before(span.end));
        let line_start = words[..=span.start].iter().rfind(|word| word.starts_line).unwrap_or(first);
        let line_end = (span.end..words.len()).find(|at| words[*at].starts_line).unwrap_or(words.len());
        let bytes = line_start.bytes.start - touching_next(line_start.gap).len()
            ..words[line_end - 1].bytes.end + touching_last(gap_before(line_end)).len();
        let mut snippet = Self { parts: Vec::new(), bytes, page: first.page };
        snippet.push(if first.starts_line { "" } else { "…" }, false);
        snippet.push(&shown(lead), false);
        for (at, word) in words[span.clone()].iter().enumerate() {
            let is_match = !word.terms.is_empty();
            if at > 0 && word.starts_line {
                let end_of_heading = shown(touching_last(word.gap));
                let end_of_heading = if end_of_heading.is_empty() { ":" } else { &end_of_heading };
                snippet.push(&format!("{end_of_heading} {}", shown(touching_next(word.gap))), false);
            } else if at > 0 {
                snippet.push(&shown(word.gap), is_match && !words[span.start + at - 1].terms.is_empty());
            }
            snippet.push(&text[word.bytes.clone()].chars().take(LONGEST_WORD).collect::<String>(), is_match);
        }
        snippet.push(&shown(tail), false);
        snippet.push(if next.is_none_or(|next| next.starts_line) { "" } else { "…" }, false);
        snippet
    }

    fn push(&mut self, text: &str, is_match: bool) {
        match self.parts.last_mut().filter(|(_, own)| *own == is_match) {
            Some((last, _)) => last.push_str(text),
            None => self.parts.push((text.to_owned(), is_match)),
        }
    }
}

/// The words of the passage, with what each matches.
fn read<'a>(text: &'a str, passage: Range<usize>, page_starts: &[usize], ranker: &Ranker) -> Vec<Word<'a>> {
    let mut all = Vec::<Word>::new();
    for word in words(text.get(passage.clone()).unwrap_or_default()).take(MOST_WORDS) {
        let bytes = passage.start + word.start..passage.start + word.end;
        let gap = &text[all.last().map_or(passage.start, |last| last.bytes.end)..bytes.start];
        let page = page_at(page_starts, bytes.start);
        let starts_line = gap.contains('\n') || all.last().is_none_or(|last| last.page != page);
        all.push(Word { bytes, gap, page, starts_line, terms: Vec::new() });
    }
    let stems: Vec<String> = all.iter().map(|word| stem(&text[word.bytes.clone()])).collect();
    for (term, forms) in ranker.weighed_terms().enumerate() {
        for (form, weight) in forms {
            let length = form.stems.last().map_or(1, |(place, _)| place + 1);
            for (start, window) in stems.windows(length).enumerate() {
                if form.stems.iter().all(|(place, stem)| window[*place] == *stem) {
                    all[start..start + length].iter_mut().for_each(|word| word.terms.push((term, weight)));
                }
            }
        }
    }
    all
}

/// The words of each line. Headings run on into the line below them, as a heading says little by itself.
fn lines(words: &[Word]) -> Vec<Range<usize>> {
    let starts: Vec<usize> =
        (0..words.len()).filter(|at| words[*at].starts_line).chain([words.len()]).collect();
    let line = |number: usize| {
        let runs_on = |ends: &[usize]| {
            let (first, next) = (&words[ends[0]], words.get(ends[1]));
            first.starts_heading() && next.is_some_and(|next| next.page == first.page)
        };
        let headings = starts[number..].windows(2).take_while(|ends| runs_on(ends)).count();
        starts[number]..starts[number + headings + 1]
    };
    (0..starts.len() - 1).map(line).collect()
}

/// The parts of a line that could be shown: its opening, and what follows the start of each match's sentence.
fn spans_in(words: &[Word], line: Range<usize>) -> Vec<Range<usize>> {
    let start_for = |matched: usize| {
        let earliest = matched.saturating_sub(LEAD_IN).max(line.start);
        (earliest..=matched).rfind(|at| words[*at].gap.contains(". ")).unwrap_or(earliest)
    };
    let matches = line.clone().filter(|at| line.len() > WORDS_SHOWN && !words[*at].terms.is_empty());
    matches.map(start_for).chain([line.start]).map(|start| start..line.end.min(start + WORDS_SHOWN)).collect()
}

/// Each term counts once, by its best form.
fn worth(words: &[Word]) -> f32 {
    let mut terms: Vec<(usize, f32)> = words.iter().flat_map(|word| word.terms.iter().copied()).collect();
    terms.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
    terms.dedup_by_key(|(term, _)| *term);
    terms.into_iter().map(|(_, weight)| weight).sum()
}

/// The start of a gap that touches the word before it, such as a full stop.
fn touching_last(gap: &str) -> &str {
    gap.split([' ', '\n', '~']).next().unwrap_or_default()
}

/// The end of a gap that touches the word after it, such as a pound sign.
fn touching_next(gap: &str) -> &str {
    gap.rsplit([' ', '\n', '~']).next().unwrap_or_default()
}

/// A gap as a reader sees it.
fn shown(gap: &str) -> String {
    let mut characters: Vec<char> = unmarked(gap)
        .chars()
        .map(|character| if character.is_whitespace() { ' ' } else { character })
        .collect();
    characters.dedup_by(|later, earlier| (*later, *earlier) == (' ', ' '));
    if characters.len() > LONGEST_GAP { " … ".to_owned() } else { characters.into_iter().collect() }
}
