//! Decides where one paragraph ends and the next begins.

use super::habits::Habits;
use crate::extract::pdf::label::Label;
use crate::extract::pdf::layout::{Line, is_cut_short};
use crate::extract::script::lowered;

/// Lines shorter than this many ems may be an address or a list of names, each ended by its author.
const NARROW: f32 = 18.0;

/// Splits lines, given in reading order, into paragraphs. In a cell, lines wrap however short they are.
pub fn split<'a, 'l>(lines: &'a [&'l Line], habits: &Habits, in_cell: bool) -> Vec<&'a [&'l Line]> {
    let margins = right_margins(lines);
    let mut paragraphs = Vec::new();
    let mut start = 0;
    for end in 1..=lines.len() {
        if lines
            .get(end)
            .is_none_or(|next| !continues(&lines[start..end], next, margins[end - 1], habits, in_cell))
        {
            paragraphs.push(&lines[start..end]);
            start = end;
        }
    }
    paragraphs
}

/// For each line, how far right its neighbours in the same column reach.
fn right_margins(lines: &[&Line]) -> Vec<f32> {
    let margin = |(index, line): (usize, &&Line)| {
        let neighbours = &lines[index.saturating_sub(4)..lines.len().min(index + 5)];
        let is_alike = |other: &&&Line| {
            (other.bounds.left - line.bounds.left).abs() < line.size * 4.0
                && (other.baseline - line.baseline).abs() < line.size * 6.0
                && is_same_size(line, other)
        };
        neighbours.iter().filter(is_alike).map(|other| other.bounds.right).fold(line.bounds.right, f32::max)
    };
    lines.iter().enumerate().map(margin).collect()
}

pub fn is_same_size(a: &Line, b: &Line) -> bool {
    (a.size - b.size).abs() <= a.size * 0.08
}

pub fn ends_sentence(text: &str) -> bool {
    let is_trailing =
        |character| matches!(character, ')' | '"' | '\'' | '’' | '”' | ' ') || lowered(character).is_some();
    text.trim_end_matches(is_trailing).ends_with(['.', '!', '?', ':'])
}

/// A line of a table of contents, whose dots lead to a page number.
pub fn has_leader(text: &str) -> bool {
    let is_leader =
        |rest: &[u8]| [".....", ". . . .", "………"].iter().any(|dots| rest.starts_with(dots.as_bytes()));
    memchr::memchr2_iter(b'.', "…".as_bytes()[0], text.as_bytes()).any(|at| is_leader(&text.as_bytes()[at..]))
}

pub fn starts_small(text: &str) -> bool {
    let word = text.split(' ').next().unwrap_or_default();
    word.trim_start_matches(['(', '‘', '“']).starts_with(char::is_lowercase)
        && !word.contains('@')
        && !word.starts_with("www.")
        && !word.starts_with("http")
}

/// Whether the words alone show that a sentence goes on.
pub fn sentence_runs_on(text: &str, next: &str) -> bool {
    !ends_sentence(text) && (starts_small(next) || is_cut_short(text))
}

/// Whether a paragraph goes on at the top of another column or page, where spacing tells nothing.
pub fn runs_over(last: &Line, next: &Line) -> bool {
    let is_long = last.bounds.width() > last.size * NARROW;
    let is_cut = is_cut_short(&last.text) || is_long && last.text.ends_with(',');
    is_same_size(last, next)
        && last.is_turned == next.is_turned
        && !ends_sentence(&last.text)
        && !has_leader(&last.text)
        && Label::split(&next.text).is_none()
        && (starts_small(&next.text) || is_cut && last.is_bold == next.is_bold)
}

fn continues(paragraph: &[&Line], next: &Line, margin: f32, habits: &Habits, in_cell: bool) -> bool {
    let (first, last) = (paragraph[0], paragraph[paragraph.len() - 1]);
    let size = last.size;
    let step = (next.baseline - last.baseline) / size;
    if step < 0.5 || next.bounds.overlap(last.bounds).width() < -size * 2.0 {
        return last.bounds.width() > size * 8.0 && runs_over(last, next);
    }
    if !is_same_size(last, next)
        || last.heading != next.heading && !sentence_runs_on(&last.text, &next.text)
        || has_leader(&last.text)
        || next.text.starts_with(|it| lowered(it).is_some())
    {
        return false;
    }
    let is_full = last.bounds.right + (next.first_word_end - next.bounds.left) + size > margin;
    let is_finished = ends_sentence(&last.text);
    let is_tight = step < (habits.leading * 1.15).max(1.4);
    if let Some((label, _)) = Label::split(&next.text) {
        // A figure or a dash may just happen to start a line, with an ordinary space after it.
        let is_spaced = next.second_word_start - next.first_word_end > size * 0.45;
        let is_inside =
            Label::split(&first.text).is_none() || next.bounds.left > first.bounds.left + size * 0.5;
        let is_by_chance = if label == Label::Bullet { next.text.starts_with(['–', '-']) } else { true };
        let is_wrapped = is_full && last.bounds.width() > size * NARROW && !is_finished && !last.is_bold;
        return is_by_chance
            && is_tight
            && !is_spaced
            && is_inside
            && (is_wrapped || is_cut_short(&last.text));
    }
    if sentence_runs_on(&last.text, &next.text) {
        return is_tight && (in_cell || last.is_bold == next.is_bold) || is_full && step < 2.3;
    }
    if size > habits.body_size * 1.15 {
        let is_title = size > habits.body_size * 1.8 && !in_cell;
        return step < if is_title { 2.4 } else { 1.65 } && last.is_bold == next.is_bold && !is_finished;
    }
    let indent = (next.bounds.left - last.bounds.left) / size;
    let is_hanging = paragraph.len() == 1 && Label::split(&first.text).is_some();
    let is_new_indent = is_finished && indent > 0.8 && !is_hanging;
    let leaves_list =
        Label::split(&first.text).is_some() && is_finished && paragraph.len() > 1 && indent < -0.8;
    let is_wide = in_cell
        || margin - last.bounds.left > size * NARROW
        || paragraph.len() > 1 && starts_small(&last.text);
    let weight_changes = last.is_bold != next.is_bold && (is_finished || last.bounds.width() < size * 28.0);
    is_tight && is_full && is_wide && !is_new_indent && !leaves_list && !weight_changes
}
