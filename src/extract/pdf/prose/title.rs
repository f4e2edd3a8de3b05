//! A document's title: what its first page shows, unless the file states one that the page bears out.

use super::habits::Habits;
use super::joined;
use super::paragraphs::{ends_sentence, has_leader, is_same_size, starts_small};
use crate::extract::pdf::label::Label;
use crate::extract::pdf::layout::{Item, Line, Page, is_cut_short};
use crate::extract::properties::real_title;

/// A title in type no larger than the body's is among this many paragraphs from the top.
const OPENING: usize = 3;
/// Words that say what kind of document something is.
const KINDS: &str = "policy policies report plan guidance guide strategy procedure procedures statement form \
    handbook notice minutes agenda newsletter prospectus offer code terms protocol framework agreement \
    arrangements leaflet factsheet review assessment application";
/// Words that end the name of a school, a council or the like.
const BODIES: &str = "school academy college nursery council trust federation partnership primary";
/// Words that open a line about a document's history, or that are all of a date.
const HISTORY: &str =
    "approved adopted agreed updated reviewed revised published issued date dated version page";
const MONTHS: &str = "january february march april may june july august september october november december \
    spring summer autumn winter term";

/// Lines that may be the title.
struct Candidate {
    text: String,
    /// Its size against the body's.
    scale: f32,
}

/// `header` is the running header or footer that was removed from the first page.
pub fn choose(first: &Page, header: &[Line], stated: Option<&str>, habits: &Habits) -> Option<String> {
    let mut lines: Vec<&Line> = header.iter().filter(|it| it.baseline < first.bounds.centre().y).collect();
    lines.extend(first.items.iter().flat_map(shown_lines));
    lines.retain(|line| !line.is_turned);
    lines.sort_by(|a, b| a.baseline.total_cmp(&b.baseline));
    let is_header = |line: &Line| header.iter().any(|it| std::ptr::eq(it, line));
    let candidates = candidates(&lines, is_header, habits);
    let shown = most_prominent(&candidates);
    let page: Vec<String> =
        first.items.iter().flat_map(Item::lines).chain(header).flat_map(|it| words(&it.text)).collect();
    match (stated.and_then(real_title), shown) {
        (Some(stated), Some(shown)) if is_borne_out(&stated, shown, &page) => Some(stated),
        // A plain heading is too little to overrule the file.
        (Some(stated), Some(shown))
            if !shown.is_large() && !names_kind(&shown.text) && !shares_words(&stated, &shown.text) =>
        {
            None
        }
        (_, shown) => shown.map(|it| it.text.clone()),
    }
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
            || starts_small(text) && candidate.scale < 1.45;
        let is_section = index > 0 && Label::split(text).is_some();
        let stands_out = candidate.is_large() && (index < 12 || candidate.scale > 1.45)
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

/// The first of the largest. A school's name alone, or a section's heading, gives way to what says what the
/// document is.
fn most_prominent(candidates: &[Candidate]) -> Option<&Candidate> {
    let largest = |test: &dyn Fn(&Candidate) -> bool| {
        let scale = candidates.iter().filter(|it| test(it)).map(|it| it.scale).fold(0.0, f32::max);
        candidates.iter().position(|it| test(it) && (it.scale > scale * 0.93 || scale < 1.12))
    };
    let best = largest(&|_| true)?;
    let kind = largest(&|it| names_kind(&it.text));
    let better = match &candidates[best] {
        it if is_body(&it.text) => {
            kind.or_else(|| largest(&|it| it.scale > candidates[best].scale * 0.7 && !is_body(&it.text)))
        }
        it if it.scale < 1.45 && !names_kind(&it.text) => kind.filter(|&kind| kind < best),
        _ => None,
    };
    Some(&candidates[better.unwrap_or(best)])
}

impl Candidate {
    fn is_large(&self) -> bool {
        self.scale >= 1.12
    }
}

/// A file that was made from another keeps the old title, with a name that its first page lacks or
/// another year.
fn is_borne_out(stated: &str, shown: &Candidate, page: &[String]) -> bool {
    // A note that was added to the title need not be on the page.
    let main = stated.split(" - ").next().filter(|main| main.len() > 40).unwrap_or(stated);
    let is_telling = |word: &&str| {
        word.len() > 2 && !word.starts_with(char::is_lowercase) && !is_among(MONTHS, &word.to_lowercase())
    };
    let mut names = main.split(|it: char| !it.is_alphanumeric()).filter(is_telling);
    let is_printed = words(main).filter(|word| !page.contains(word)).count() * 3 <= words(main).count();
    let is_year = |word: &str| matches!(word.parse(), Ok(1990..2100));
    let is_undated = !page.iter().any(|word| is_year(word));
    names.all(|name| page.contains(&name.to_lowercase()) || is_year(name) && is_undated)
        && !is_body(stated)
        && (shares_words(stated, &shown.text) || is_printed)
}

/// Whether at least half the words of the shorter are in the other.
fn shares_words(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|text| words(text).filter(|word| word.len() > 2).collect::<Vec<_>>());
    a.iter().filter(|word| b.contains(word)).count() * 2 >= a.len().min(b.len())
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

fn names_kind(text: &str) -> bool {
    words(text).any(|word| is_among(KINDS, &word))
}

/// Whether it is only the name of a school, a council or the like.
fn is_body(text: &str) -> bool {
    let is_phrase = text
        .split(' ')
        .any(|word| word.starts_with(char::is_lowercase) && !matches!(word, "of" | "and" | "upon"));
    words(text).last().is_some_and(|last| is_among(BODIES, &last)) && !is_phrase && !names_kind(text)
}

fn is_history(text: &str) -> bool {
    let is_dated =
        text.contains(char::is_numeric) && words(text).next().is_some_and(|it| is_among(HISTORY, &it));
    is_dated || words(text).all(|word| is_among(MONTHS, &word) || word.starts_with(char::is_numeric))
}
