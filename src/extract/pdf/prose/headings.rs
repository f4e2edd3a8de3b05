//! Which paragraphs are headings, and of what level.

use std::collections::BTreeSet;

use super::habits::Habits;
use super::paragraphs::has_leader;
use crate::extract::document::Block;
use crate::extract::pdf::label::Label;
use crate::extract::pdf::layout::Line;

/// A heading is short, and is larger than the body or all in bold or capitals, or is tagged as one.
pub fn is_heading(paragraph: &[&Line], text: &str, habits: &Habits) -> bool {
    let first = paragraph[0];
    let scale = first.size / habits.body_size;
    let is_bold = !habits.body_is_bold && paragraph.iter().all(|line| line.is_bold);
    let length = text.chars().count();
    let reads_as_sentence = text.ends_with(['.', ',', ';']) || text.starts_with(char::is_lowercase);
    let stands_out = match scale {
        1.45.. => length < 200 && (length < 80 || !reads_as_sentence),
        1.12.. => {
            length < 160 && paragraph.len() < 4 && !reads_as_sentence && (is_bold || !text.ends_with(':'))
        }
        0.93.. if is_bold => {
            length < if text.ends_with(':') { 45 } else { 130 } && paragraph.len() < 3 && !reads_as_sentence
        }
        0.85.. => {
            (10..60).contains(&length)
                && paragraph.len() == 1
                && text.chars().all(|it| it.is_uppercase() || it == ' ')
        }
        _ => false,
    };
    // Authors give a heading's style to whole paragraphs, for its look.
    let is_tagged = paragraph.iter().all(|line| line.heading.is_some())
        && length < if reads_as_sentence { 60 } else { 200 };
    (stands_out || is_tagged)
        && !first.is_turned
        && text.chars().filter(|character| character.is_alphabetic()).count() > 1
        && !paragraph.iter().any(|line| has_leader(&line.text))
        && !matches!(Label::split(text), Some((Label::Bullet, _)))
}

#[derive(Default)]
pub struct Headings(Vec<Heading>);

struct Heading {
    block: usize,
    /// In whole points.
    size: i32,
    page: usize,
    tagged_level: Option<usize>,
}

impl Headings {
    pub fn note(&mut self, block: usize, line: &Line, page: usize) {
        self.0.push(Heading { block, size: line.size.round() as i32, page, tagged_level: line.heading });
    }

    /// The largest is level 1, and each smaller size a level lower. Sizes that only a cover or a stray
    /// label has do not push the others down. Among headings of one size, the tags tell the levels apart.
    pub fn assign_levels(&self, blocks: &mut [Block], pages: usize) {
        let largest = self.0.iter().map(|heading| heading.size).max().unwrap_or(0);
        let mut seen = BTreeSet::new();
        let inside =
            self.0.iter().filter(|heading| heading.size < largest && (heading.page > 1 || pages < 3));
        let ranks: BTreeSet<i32> =
            inside.map(|heading| heading.size).filter(|&size| !seen.insert(size) || pages < 3).collect();
        let tagged: BTreeSet<(i32, usize)> =
            self.0.iter().filter_map(|it| Some((it.size, it.tagged_level?))).collect();
        for heading in &self.0 {
            let by_size =
                if heading.size < largest { 2 + ranks.range(heading.size + 1..).count() } else { 1 };
            let by_tag =
                tagged.range((heading.size, 0)..(heading.size, heading.tagged_level.unwrap_or(0))).count();
            if let Some(Block::Heading { level, .. }) = blocks.get_mut(heading.block) {
                *level = by_size + by_tag;
            }
        }
    }
}
