//! A place on a page whose blocks have been swapped for unrelated ones, as rotating teasers and quotations are.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::{Kind, hash, split};
use crate::markdown;

/// Teasers and quotations are shorter than this, in bytes of Markdown.
const LONGEST_SWAP: usize = 3000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Slot {
    /// A hash of the subheading that it stands under, or 0. Pages with the same layout have the same slots.
    heading: u64,
    /// It has a subheading, and what is swapped there is links.
    pub is_teasers: bool,
}

/// The slot, if all that differs between two texts of a page is one swap of blocks that no family needs.
pub fn slot(old: &str, new: &str) -> Option<Slot> {
    let (old, new): (Vec<&str>, Vec<&str>) = (split(old).collect(), split(new).collect());
    let before = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
    let after = old[before..]
        .iter()
        .rev()
        .zip(new[before..].iter().rev())
        .take_while(|(old, new)| old == new)
        .count();
    let swapped = [&old[before..old.len() - after], &new[before..new.len() - after]];
    let is_dispensable = |blocks: &&[&str]| {
        let length: usize = blocks.iter().map(|block| block.len()).sum();
        (1..LONGEST_SWAP).contains(&length) && blocks.iter().all(|block| Kind::of(block) != Kind::Needed)
    };
    let mut unchanged = old[..before].iter().chain(&old[old.len() - after..]);
    if !swapped.iter().all(is_dispensable) || unchanged.all(|block| markdown::heading(block).is_some()) {
        return None;
    }
    let heading = old[..before].iter().rev().find_map(|block| Some((markdown::heading(block)?.0, *block)));
    let heading = heading.filter(|(level, _)| *level > 1).map_or(0, |(_, block)| hash(block));
    let [old_links, new_links] = swapped.map(link_lines);
    let has_links = !old_links.is_empty() && !new_links.is_empty();
    let is_unrelated = match has_links {
        true => are_unrelated([old_links, new_links]),
        false => are_unrelated(swapped.map(long_words)),
    };
    is_unrelated.then_some(Slot { heading, is_teasers: has_links && heading != 0 })
}

fn are_unrelated([old, new]: [HashSet<String>; 2]) -> bool {
    old.intersection(&new).count() * 2 < old.len().min(new.len())
}

/// The words of each line that opens with a link.
fn link_lines(blocks: &[&str]) -> HashSet<String> {
    let lines = blocks.iter().flat_map(|block| block.lines());
    lines
        .filter(|line| line.trim_start_matches(['#', '-', ' ']).starts_with('['))
        .map(markdown::plain)
        .collect()
}

/// Short words are common to any two texts, and a text in which only figures change has been edited.
fn long_words(blocks: &[&str]) -> HashSet<String> {
    let words = blocks.iter().flat_map(|block| block.split(|letter: char| !letter.is_alphabetic()));
    words.filter(|word| word.len() > 3).map(str::to_lowercase).collect()
}
