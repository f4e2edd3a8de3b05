//! The numbers of a Word file's headings and list items, counted as Word counts them.
//!
//! office_oxide leaves headings unnumbered, and so cannot tell that the clause after heading 3 is 3.1.

use std::collections::VecDeque;

use office_oxide::ir::Element;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::extract::numbering::Numerals;

pub const LEVELS: usize = 9;
const LONGEST_PATTERN: usize = 40;

#[derive(Clone, Default)]
pub struct Level {
    pub start: u32,
    /// `None` for a bullet.
    pub numerals: Option<Numerals>,
    /// It has `%1` for the first level's number, and so on.
    pub pattern: String,
    /// The list begins this level again, though it shares its count with others.
    pub restarts: bool,
}

#[derive(Clone, Default)]
pub struct List {
    /// Lists with the same definition carry on each other's count.
    pub definition: usize,
    pub levels: [Level; LEVELS],
}

/// What is known of one paragraph.
#[derive(Default)]
pub struct Facts {
    /// `None` for a bullet.
    pub label: Option<String>,
    /// Present for an item of a list.
    pub depth: Option<usize>,
    /// office_oxide takes a heading for an item of the list before it, if the two share their numbering.
    pub heading_level: Option<usize>,
    /// It has shading of its own, which office_oxide does not give for an item.
    pub is_shaded: bool,
    /// The text boxes and pictures of an item, which office_oxide drops.
    pub anchored: Vec<Element>,
}

#[derive(Default)]
pub struct Labels {
    /// By the opening words of their paragraphs, in order.
    waiting: FxHashMap<String, VecDeque<Facts>>,
    /// The count at each level, for each definition of a list.
    counts: FxHashMap<usize, [Option<u32>; LEVELS]>,
    begun: FxHashSet<(usize, usize)>,
}

impl Labels {
    pub fn add(&mut self, text: &str, facts: Facts) {
        self.waiting.entry(opening(text)).or_default().push_back(facts);
    }

    /// Of the next paragraph that has this text.
    pub fn take(&mut self, text: &str) -> Facts {
        self.waiting.get_mut(&opening(text)).and_then(VecDeque::pop_front).unwrap_or_default()
    }

    /// Counts one more item of the list with this number, and gives its label if it has one.
    pub fn count(&mut self, number: usize, list: &List, level: usize) -> Option<String> {
        let own = list.levels.get(level)?;
        let (counts, deeper) = self.counts.entry(list.definition).or_default().split_at_mut(level + 1);
        deeper.fill(None);
        let restarts = self.begun.insert((number, level)) && own.restarts;
        counts[level] = counts[level].filter(|_| !restarts).map(|count| count.saturating_add(1));
        let mut label: String = own.pattern.chars().take(LONGEST_PATTERN).collect();
        for (place, (count, level)) in (1..).zip(counts.iter_mut().zip(&list.levels)) {
            let count = *count.get_or_insert(level.start);
            label = label.replace(&format!("%{place}"), &level.numerals.unwrap_or_default().write(count));
        }
        Some(label).filter(|label| own.numerals.is_some() && !label.trim().is_empty())
    }
}

fn opening(text: &str) -> String {
    text.chars().filter(|character| character.is_alphabetic()).take(40).collect()
}
