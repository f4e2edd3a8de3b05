//! Removes what a page says twice: a copy for another size of screen or for a carousel's loop, or its title again.
//!
//! Words may be repeated with good reason, as two services may have the same hours, so repetition alone
//! removes nothing.

use rustc_hash::FxHashMap;

use super::Trimmer;
use super::tally::Tally;
use crate::extract::html::names::Hint;
use crate::extract::html::outline::Node;
use crate::extract::html::table;

/// A shorter box may well be said twice, and a much shorter one twice running. Tuned on the WCXB pages.
const SHORTEST_COPY: usize = 150;
const SHORTEST_ECHO: usize = 20;

impl Trimmer<'_> {
    /// Removes a box that repeats an earlier one for another size of screen, or to close a carousel's loop.
    pub(super) fn remove_copies(&mut self, tally: &Tally) {
        let mut seen = FxHashMap::default();
        for node in self.outline.elements().filter(|node| node.tag() != "p" && node.is_block()) {
            let length = node.amount().text;
            let is_a_wrapper = node
                .children()
                .any(|child| child.amount().text == length && child.is_block() && child.tag() != "p");
            if length < SHORTEST_COPY || is_a_wrapper || !self.can_remove(node, tally) {
                continue;
            }
            let first = *seen.entry((length, node.excerpt(200))).or_insert(node);
            if !first.holds(node.index)
                && (is_a_variant(first) || is_a_variant(node))
                && words(first.subtree()).eq(words(node.subtree()))
            {
                self.remove(node);
            }
        }
    }

    /// Removes a box that repeats the one just before it, where either is a variant or the page's heading.
    pub(super) fn remove_echoes(&mut self, tally: &Tally) {
        // The outermost box of each length that ends at each place in the text.
        let mut ending = FxHashMap::default();
        for node in self.outline.elements().filter(|node| node.is_block()) {
            let (start, length) = (tally.before(node.index).text, tally.within(node).text);
            if length == 0 || !self.is_kept[node.index] {
                continue;
            }
            ending.entry((start + length, length)).or_insert(node);
            let Some(first) = ending.remove(&(start, length)) else { continue };
            let is_the_heading = |node: Node| {
                self.heading
                    .is_some_and(|heading| node.holds(heading.index) && tally.within(heading).text == length)
            };
            let are_variants = || {
                let is_marked = |node: Node| is_a_variant(node) || node.children().any(is_a_variant);
                length >= SHORTEST_ECHO
                    && (first.attr("class") != node.attr("class") || is_unspoken(node))
                    && (is_marked(first) || is_marked(node))
            };
            let copy = if is_the_heading(node) { first } else { node };
            let kept = |inner: &Node| self.is_kept[inner.index];
            if (is_the_heading(first) || is_the_heading(node) || are_variants())
                && !is_known_by_its_place(copy)
                && self.can_remove(copy, tally)
                && words(first.subtree().filter(kept)).eq(words(node.subtree().filter(kept)))
            {
                self.remove(copy);
            }
        }
    }
}

fn is_a_variant(node: Node) -> bool {
    is_unspoken(node)
        || std::iter::once(node).chain(node.ancestors().take(5)).any(|outer| outer.hints().has(Hint::Variant))
}

/// Pages keep their copies from screen readers, but also their shut panels.
fn is_unspoken(node: Node) -> bool {
    node.attr_has("aria-hidden", "true") && !node.hints().has(Hint::Folding) && node.attr("role").is_none()
}

/// A cell or a tab's panel says something new under its own column or tab, whatever its words.
fn is_known_by_its_place(node: Node) -> bool {
    let hints = node.hints();
    table::is_cell(node)
        || node.tag() == "tr"
        || node.attr_has("role", "tabpanel")
        || hints.has(Hint::Folding) && hints.has(Hint::Component)
}

/// The words of some nodes, and where their links lead.
fn words<'a>(nodes: impl Iterator<Item = Node<'a>>) -> impl Iterator<Item = &'a str> {
    nodes.flat_map(|node| node.text().or(node.attr("href")).unwrap_or_default().split_whitespace())
}
