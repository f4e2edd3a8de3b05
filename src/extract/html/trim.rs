//! Trims the content of its extras, of what follows the end of an article, and of second copies.
//!
//! Rules take what announces itself, and a model then judges each block that is left.
//! Documents, contacts, guidance, tables and accordions are never taken for what follows the end.

mod blocks;
mod controls;
mod copies;
mod extras;
mod model;
pub mod phrases;
mod tally;
mod unlikely;

use rustc_hash::FxHashSet;

use super::head::Head;
use super::links;
use super::names::Hint;
use super::outline::{Node, Outline};
pub use blocks::Block;
use extras::{Extra, Found};
use tally::Tally;

/// A page with less running text is a hub or a notice, whose cards and links are its content.
/// This and the shares below were tuned on the WCXB pages.
pub const SHORTEST_ARTICLE: usize = 1000;
const SHORTEST_PASSAGE: usize = 300;

/// A page's runs of paragraphs that stand side by side.
struct Passages<'a> {
    /// The index after the last of them.
    end: usize,
    /// The one box that holds most of the running text, if there is one.
    body: Option<Node<'a>>,
}

pub struct Trimmer<'a> {
    outline: &'a Outline<'a>,
    heading: Option<Node<'a>>,
    is_kept: Vec<bool>,
    /// Where each extra that can close an article stood.
    closings: Vec<usize>,
}

impl<'a> Trimmer<'a> {
    /// Takes whether each node is content, and returns whether it still is.
    pub fn run(
        outline: &'a Outline,
        head: &'a Head,
        heading: Option<Node<'a>>,
        is_kept: Vec<bool>,
    ) -> Vec<bool> {
        let (mut trimmer, tally) = Self::by_rules(outline, head, heading, is_kept);
        trimmer.remove_unlikely(&tally);
        trimmer.remove_pictures_of_links();
        trimmer.is_kept
    }

    /// The blocks that the rules leave for the model, each with whether it is protected.
    pub fn measure(
        outline: &'a Outline,
        head: &'a Head,
        heading: Option<Node<'a>>,
        is_kept: Vec<bool>,
    ) -> Vec<(bool, Block)> {
        let (trimmer, tally) = Self::by_rules(outline, head, heading, is_kept);
        trimmer.blocks(&tally).into_iter().map(|block| (trimmer.protects(&block, &tally), block)).collect()
    }

    fn blocks(&self, tally: &Tally) -> Vec<Block> {
        blocks::blocks(self.outline, &self.is_kept, tally)
    }

    fn by_rules(
        outline: &'a Outline,
        head: &'a Head,
        heading: Option<Node<'a>>,
        is_kept: Vec<bool>,
    ) -> (Self, Tally) {
        let mut trimmer = Self { outline, heading, is_kept, closings: Vec::new() };
        let mut tally = Tally::of(outline, head, &trimmer.is_kept);
        for find in [extras::by_name, extras::by_sales_button, extras::by_opening] {
            if trimmer.remove_extras(find, &tally) {
                tally.recount(&trimmer.is_kept);
            }
        }
        if let Some(Passages { end, body }) = trimmer.passages(&tally) {
            trimmer.remove_teasers(end, &tally);
            let sign_off = outline.elements().find(|node| node.index >= end && signs_off(*node));
            let ends = sign_off
                .map(|node| node.index)
                .into_iter()
                .chain(body.filter(|_| tally.is_of_a_post).map(Node::end));
            if let Some(closing) =
                trimmer.closings.iter().copied().chain(ends).filter(|closing| *closing >= end).min()
            {
                trimmer.remove_from(closing, &tally);
            }
        }
        trimmer.remove_copies(&tally);
        tally.recount(&trimmer.is_kept);
        trimmer.remove_echoes(&tally);
        tally.recount(&trimmer.is_kept);
        (trimmer, tally)
    }

    fn can_remove(&self, node: Node, tally: &Tally) -> bool {
        self.is_kept[node.index]
            && tally.within(node).text > 0
            && !self.heading.is_some_and(|heading| node.holds(heading.index) || heading.holds(node.index))
    }

    fn remove(&mut self, node: Node) {
        self.is_kept[node.index..node.end()].fill(false);
    }

    /// Returns whether there were any.
    fn remove_extras(&mut self, find: fn(Node<'a>, &Tally) -> Found<'a>, tally: &Tally) -> bool {
        let mut has_removed = false;
        for node in self.outline.elements() {
            let found = self.can_remove(node, tally).then(|| find(node, tally)).flatten();
            if let Some((node, extra)) = found.filter(|(node, _)| self.can_remove(*node, tally)) {
                self.remove(node);
                self.closings.extend((extra == Extra::Closing).then_some(node.index));
                has_removed = true;
            }
        }
        has_removed
    }

    /// Nothing, unless the page is mostly passages.
    fn passages(&self, tally: &Tally) -> Option<Passages<'a>> {
        let is_paragraph = |node: &Node| {
            matches!(node.tag(), "p" | "ul" | "ol" | "dl" | "pre" | "blockquote" | "table")
                && self.is_kept[node.index]
                && tally.within(*node).running > 0
        };
        let passage = |outer: Node<'a>| {
            let (count, length, end) =
                outer.children().filter(is_paragraph).fold((0, 0, 0), |(count, length, _), paragraph| {
                    (count + 1, length + tally.within(paragraph).running, paragraph.end())
                });
            (count >= 2 && length >= SHORTEST_PASSAGE).then_some((length, end, outer))
        };
        let passages: Vec<_> = self.outline.elements().filter_map(passage).collect();
        let &(longest, _, home) = passages.iter().max_by_key(|(length, ..)| *length)?;
        let end =
            passages.iter().filter(|(length, ..)| length * 10 >= longest).map(|(_, end, _)| *end).max()?;
        let running = tally.total().running;
        let body = Some(home).filter(|home| home.end() >= end && longest * 10 > running * 6);
        (running >= SHORTEST_ARTICLE && tally.before(end).running * 10 >= running * 7)
            .then_some(Passages { end, body })
    }

    /// Removes each row of pictured cards from `start` on, with its heading.
    fn remove_teasers(&mut self, start: usize, tally: &Tally) {
        let is_card = |node: &Node| {
            let weight = tally.within(*node);
            (1..=6).contains(&weight.links) && (15..900).contains(&weight.text) && weight.images > 0
        };
        for row in (start..self.is_kept.len()).map(|index| self.outline.node(index)) {
            let weight = tally.within(row);
            if weight.images < 2 || !self.can_remove(row, tally) || weight.is_needed() || is_structured(row) {
                continue;
            }
            let filled = || row.children().filter(|child| tally.within(*child).text > 0);
            let cards = filled().filter(is_card).count();
            // On a standing page, cards are as likely to be the services that it offers.
            let is_news = || tally.is_of_a_post || row.subtree().take(200).any(is_of_news);
            if cards >= 2 && cards + 1 >= filled().count() && weight.leads_within_the_site() && is_news() {
                let is_its_box = |outer: &Node| {
                    outer.index >= start
                        && tally.within(*outer).text < weight.text + 150
                        && tally.within(*outer).needs == weight.needs
                };
                let outer = row.ancestors().take_while(is_its_box).last().unwrap_or(row);
                self.remove(outer);
                self.closings.push(outer.index);
            }
        }
    }

    fn remove_from(&mut self, start: usize, tally: &Tally) {
        let mut stays = vec![false; self.is_kept.len()];
        for node in (start..stays.len()).rev().map(|index| self.outline.node(index)) {
            let weight = tally.within(node);
            stays[node.index] |= is_structured(node) && weight.text > 0
                || weight.needs + weight.dates + weight.guidance > 0
                || weight.outward > 0 && !tally.is_of_a_post;
            if let Some(parent) = node.parent() {
                stays[parent.index] |= stays[node.index];
            }
        }
        let mut next = start;
        while next < stays.len() {
            let node = self.outline.node(next);
            let weight = tally.within(node);
            if !stays[next] && self.can_remove(node, tally) {
                self.remove(node);
            }
            let stays_whole = is_structured(node)
                || weight.is_needed() && weight.text < 1000
                || matches!(node.tag(), "a" | "p" | "ul" | "ol")
                || weight.guidance > 0 && weight.is_prose()
                || weight.dates > 0 && weight.text < 200;
            next = if stays[next] && stays_whole { node.end() } else { next + 1 };
        }
    }

    /// Removes a link with no words where one with words leads to the same place, as a card's picture does.
    fn remove_pictures_of_links(&mut self) {
        let links = self.outline.elements().filter(|node| node.tag() == "a" && self.is_kept[node.index]);
        let (worded, pictures): (Vec<_>, Vec<_>) = links.partition(|link| link.amount().text > 0);
        if pictures.is_empty() {
            return;
        }
        let names_its_target = |link: &Node| {
            link.subtree()
                .any(|inner| inner.text().is_some() && inner.amount().text > 0 && self.is_kept[inner.index])
                && !links::says_nothing(&links::name(*link))
        };
        let named: FxHashSet<_> =
            worded.into_iter().filter(names_its_target).filter_map(|link| link.attr("href")).collect();
        for picture in pictures {
            if picture.attr("href").is_some_and(|href| !href.starts_with('#') && named.contains(href)) {
                self.remove(picture);
            }
        }
    }
}

/// Whether a box after the last passage is small print, or a note on the writer.
fn signs_off(node: Node) -> bool {
    let is_a_biography = || node.amount().text < 1000 && phrases::BIOGRAPHY.is_match(&node.excerpt(250));
    node.is_block() && (node.hints().has(Hint::SmallPrint) || is_a_biography())
}

fn is_of_news(node: Node) -> bool {
    let is_a_news_word = |word| {
        matches!(word, "news" | "blog" | "blogs" | "post" | "posts" | "articles" | "stories" | "insights")
    };
    let mut words = [node.attr("href"), node.attr("class")]
        .into_iter()
        .flatten()
        .flat_map(|name| name.split(['/', '-', '_', ' ']));
    node.tag() == "time" || words.any(is_a_news_word)
}

fn is_structured(node: Node) -> bool {
    matches!(node.tag(), "table" | "details" | "dl" | "address")
        || node.is_block() && node.hints().has(Hint::Folding) && !node.hints().has(Hint::Variant)
}
