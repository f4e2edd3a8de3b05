//! Takes the footnotes off each page, so that the text runs on past them.

use super::paragraphs::{ends_sentence, is_same_size, starts_small};
use crate::extract::pdf::layout::{Item, Line, Page};
use crate::extract::script::{lowered, superscript};

pub struct Note {
    pub number: String,
    /// Never empty. The first opens with the number.
    pub lines: Vec<Line>,
}

/// The notes of each page. One that runs on to the next page stays with the page on which it began.
pub fn take(pages: &mut [Page], body_size: f32) -> Vec<Vec<Note>> {
    let mut by_page: Vec<Vec<Note>> = Vec::new();
    for page in pages {
        let (notes, first_at) = take_from(page, body_size);
        let before = by_page.last_mut().and_then(|notes| notes.last_mut());
        if let Some(note) = before.filter(|note| is_small(&note.lines[0], body_size)) {
            take_remainder(note, page, first_at);
        }
        by_page.push(notes);
    }
    by_page
}

fn is_small(line: &Line, body_size: f32) -> bool {
    line.size < body_size * 0.95
}

/// Also gives where in the page's items the first note stood, or would have.
fn take_from(page: &mut Page, body_size: f32) -> (Vec<Note>, usize) {
    let mut notes: Vec<Note> = Vec::new();
    let (mut first_at, mut is_open) = (None, false);
    for item in std::mem::take(&mut page.items) {
        let number = item.line().and_then(|line| number(line, page, body_size));
        match (item, number, notes.last_mut()) {
            (Item::Line(line), Some(number), _) => {
                first_at.get_or_insert(page.items.len());
                notes.push(Note { number, lines: vec![line] });
                is_open = true;
            }
            (Item::Line(line), _, Some(note)) if is_open && continues(note, &line, body_size) => {
                note.lines.push(line)
            }
            (item, ..) => {
                page.items.push(item);
                is_open = false;
            }
        }
    }
    (notes, first_at.unwrap_or(page.items.len()))
}

/// The number of the note that a line opens. It need not be raised, if the text `above` refers to it.
fn number(line: &Line, above: &Page, body_size: f32) -> Option<String> {
    let raised: String = line.text.chars().map_while(lowered).collect();
    if !raised.is_empty() {
        return Some(raised);
    }
    if !is_small(line, body_size) || line.bounds.top < above.bounds.top + above.bounds.height() * 0.7 {
        return None;
    }
    let number = line.text.split_once(' ')?.0.trim_end_matches('.');
    number.parse::<u16>().ok()?;
    let reference: String = number.chars().map(superscript).collect();
    let refers = |line: &Line| line.text.split(|it| lowered(it).is_none()).any(|raised| raised == reference);
    above.items.iter().flat_map(Item::lines).any(refers).then(|| number.into())
}

fn continues(note: &Note, next: &Line, body_size: f32) -> bool {
    let last = &note.lines[note.lines.len() - 1];
    let step = (next.baseline - last.baseline) / next.size;
    let is_wrapped = step < 1.5 && (starts_small(&next.text) || !ends_sentence(&last.text));
    // The number may stand on a line of its own.
    let is_bare = last.text.chars().all(|it| lowered(it).is_some()) && step < 1.5;
    is_bare
        || is_same_size(last, next) && (0.5..2.0).contains(&step) && (is_small(next, body_size) || is_wrapped)
}

/// Moves the small type that stands last before a page's own notes to the note that was left unfinished.
fn take_remainder(note: &mut Note, page: &mut Page, end: usize) {
    let last = &note.lines[note.lines.len() - 1];
    let foot = page.bounds.top + page.bounds.height() * 0.6;
    let is_alike =
        |item: &&Item| item.line().is_some_and(|it| is_same_size(last, it) && it.bounds.top > foot);
    let start = end - page.items[..end].iter().rev().take_while(is_alike).count();
    let first = page.items[start..end].first().and_then(Item::line);
    if first.is_some_and(|first| !ends_sentence(&last.text) && starts_small(&first.text)) {
        note.lines.extend(page.items.drain(start..end).filter_map(|item| item.line().cloned()));
    }
}
