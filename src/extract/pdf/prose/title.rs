//! Finds the lines on a PDF's first page that may be its title.

use super::habits::Habits;
use super::joined;
use super::paragraphs::{ends_sentence, has_leader, is_same_size, starts_small};
use crate::extract::document::title::{
    self, COVER, Candidate, LARGE, OPENING, is_body, is_history, names_kind, words,
};
use crate::extract::pdf::label::Label;
use crate::extract::pdf::layout::{Item, Line, Page, is_cut_short};
use crate::extract::properties::real_title;

/// `header` is the running header or footer that was removed from the first page.
pub fn choose(first: &Page, header: &[Line], stated: Option<&str>, habits: &Habits) -> Option<String> {
    let mut lines: Vec<&Line> = header.iter().filter(|it| it.baseline < first.bounds.centre().y).collect();
    lines.extend(first.items.iter().flat_map(shown_lines));
    lines.retain(|line| !line.is_turned);
    lines.sort_by(|a, b| a.baseline.total_cmp(&b.baseline));
    let is_header = |line: &Line| header.iter().any(|it| std::ptr::eq(it, line));
    let candidates = candidates(&lines, is_header, habits);
    let page: Vec<String> =
        first.items.iter().flat_map(Item::lines).chain(header).flat_map(|it| words(&it.text)).collect();
    title::choose(&candidates, stated, &page, LARGE)
}

/// A title may stand in a box, but not in a table of several rows.
fn shown_lines(item: &Item) -> impl Iterator<Item = &Line> {
    let is_shown = !matches!(item, Item::Table(table) if table.rows.len() > 1);
    let banner = match item {
        Item::Table(table) if !is_shown => Some(&table.rows[0]),
        _ => None,
    };
    let banner = banner.filter(|row| row[1..].iter().all(|cell| cell.merge.is_some()));
    item.lines().filter(move |_| is_shown).chain(banner.into_iter().flat_map(|row| row[0].lines()))
}

fn candidates(lines: &[&Line], is_header: impl Fn(&Line) -> bool, habits: &Habits) -> Vec<Candidate> {
    let mut paragraphs: Vec<Vec<&Line>> = Vec::new();
    for &line in lines.iter().take(200) {
        match paragraphs.iter_mut().rev().take(3).find(|it| continues(it[it.len() - 1], line, habits)) {
            Some(paragraph) => paragraph.push(line),
            None => paragraphs.push(vec![line]),
        }
    }
    let candidate = |(index, paragraph): (usize, &Vec<&Line>)| {
        let (first, text) = (paragraph[0], real_title(&joined(paragraph, habits))?);
        let candidate = Candidate { text, scale: first.size / habits.body_size };
        let text = &candidate.text;
        let is_marked = first.is_bold
            || first.heading.is_some()
            || !text.contains(char::is_lowercase)
            || is_header(first) && names_kind(text)
            || index == 0
                && paragraph.len() == 1
                && names_kind(text)
                && text.len() < 70
                && !ends_sentence(text);
        let is_sentence = text.ends_with(['.', ',', ';']) && text.len() > 40
            || starts_small(text) && candidate.scale < COVER;
        let is_section = index > 0 && Label::split(text).is_some();
        let stands_out = candidate.is_large() && (index < 12 || candidate.scale > COVER)
            || index < OPENING && is_marked && !text.ends_with(':');
        (stands_out
            && text.len() < 200
            && !is_sentence
            && !is_section
            && !has_leader(text)
            && !is_history(text))
        .then_some(candidate)
    };
    paragraphs.iter().enumerate().filter_map(candidate).collect()
}

/// The lines of a cover's title are often set far apart.
fn continues(last: &Line, next: &Line, habits: &Habits) -> bool {
    let step = (next.baseline - last.baseline) / last.size;
    let is_large = last.size >= 14.0 && last.size >= habits.body_size;
    let runs_on = starts_small(&next.text) || is_cut_short(&last.text);
    let is_alike = is_same_size(last, next) && last.is_bold == next.is_bold;
    let is_year = step < 1.6 && next.text.len() < 12 && next.text.starts_with("20") && next.size >= last.size;
    let widest =
        if is_large && (runs_on || !is_body(&last.text) && !is_history(&next.text)) { 2.4 } else { 1.65 };
    (is_alike || is_year) && (0.5..widest).contains(&step) && last.bounds.overlap(next.bounds).width() > 0.0
}
