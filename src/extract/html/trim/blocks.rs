//! Cuts the content into blocks of text, and measures each for the model.
//!
//! The measures are of shape and place, never of wording. Changing one means training again: see
//! `benches/block_model/train.py`.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::tally::{Tally, Weight};
use crate::extract::html::outline::{Node, Outline};

pub const FEATURES: usize = 36;
/// Bounds the cost of a block in a page that is nested very deep.
pub const MOST_ANCESTORS: usize = 30;
/// How much more text than a block the box has that stands for its neighbourhood.
const NEIGHBOURHOOD: usize = 300;
/// The share of the running text that makes the paragraphs of one box a main passage. Tuned on the WCXB pages.
const MAIN_PASSAGE: f32 = 0.15;

/// Text that runs on with no block element in between: a paragraph, a heading, a list's item.
pub struct Block {
    /// From its first piece of text to its last.
    pub nodes: Range<usize>,
    pub text: String,
    /// In characters, without spaces.
    pub length: usize,
    pub features: [f32; FEATURES],
    /// It is a heading or ends in a colon, and so belongs with the next block.
    pub introduces: bool,
    pub is_in_a_main_passage: bool,
    pub is_a_sentence_of_the_body: bool,
}

/// A block that is yet to be measured.
struct Run {
    nodes: Range<usize>,
    /// The nearest block element round it.
    element: usize,
    text: String,
}

/// The blocks of what is kept, in the page's order.
pub fn blocks(outline: &Outline, is_kept: &[bool], tally: &Tally) -> Vec<Block> {
    let mut runs: Vec<Run> = Vec::new();
    let (mut elements, mut depths) = (vec![0; is_kept.len()], vec![0; is_kept.len()]);
    for node in outline.root().subtree() {
        let Some(parent) = node.parent() else { continue };
        let element = if node.is_block() { node.index } else { elements[parent.index] };
        (elements[node.index], depths[node.index]) = (element, depths[parent.index] + 1);
        let Some(text) = node.text().filter(|_| is_kept[node.index] && node.amount().text > 0) else {
            continue;
        };
        match runs.last_mut().filter(|last| last.element == element) {
            Some(last) => {
                last.nodes.end = node.end();
                last.text.extend([" ", text.trim()]);
            }
            None => runs.push(Run { nodes: node.index..node.end(), element, text: text.trim().to_owned() }),
        }
    }
    let mut page = Surroundings::of(outline, tally, &depths, &runs);
    runs.iter().map(|run| page.measure(run)).collect()
}

/// The element, first class and depth of a box. The sections of one article share a kind.
type Kind<'a> = (&'a str, Option<&'a str>, usize);

/// Where a page's running text is, which each block is measured against.
struct Surroundings<'a> {
    outline: &'a Outline<'a>,
    tally: &'a Tally,
    depths: &'a [usize],
    /// The running text that stands directly in each box, and in all the boxes of each kind.
    in_box: FxHashMap<usize, usize>,
    in_kind: FxHashMap<Kind<'a>, usize>,
    main_depth: usize,
    /// From the first block to the last in the kind of box that has the most running text.
    main_span: Range<usize>,
    /// The smallest element with most of the running text.
    body: Range<usize>,
    /// Where each text first stands, and how often.
    copies: FxHashMap<&'a str, (usize, usize)>,
    /// The share of the last heading that was a link.
    heading_linked: f32,
}

impl<'a> Surroundings<'a> {
    fn of(outline: &'a Outline<'a>, tally: &'a Tally, depths: &'a [usize], runs: &'a [Run]) -> Self {
        let holds_most = |node: &Node| tally.within(*node).running * 10 > tally.total().running * 6;
        let inner = |outer: &Node<'a>| outer.children().find(holds_most);
        let body = std::iter::successors(Some(outline.root()), inner).last().unwrap_or(outline.root());
        let mut page = Self {
            outline,
            tally,
            depths,
            in_box: FxHashMap::default(),
            in_kind: FxHashMap::default(),
            main_depth: 0,
            main_span: 0..0,
            body: body.index..body.end(),
            copies: FxHashMap::default(),
            heading_linked: 0.0,
        };
        let homes: Vec<_> = runs.iter().map(|run| page.home(run)).collect();
        for (run, (index, kind)) in runs.iter().zip(&homes) {
            let running = tally.over(run.nodes.clone()).running;
            page.copies.entry(&run.text).or_insert((run.nodes.start, 0)).1 += 1;
            *page.in_box.entry(*index).or_default() += running;
            *page.in_kind.entry(*kind).or_default() += running;
        }
        if let Some((_, main)) = homes.iter().max_by_key(|(_, kind)| page.in_kind[kind]) {
            let mut members = runs.iter().zip(&homes).filter(|(_, (_, kind))| kind == main);
            let first = members.next().map_or(0..0, |(run, _)| run.nodes.clone());
            page.main_span = first.start..members.next_back().map_or(first.end, |(run, _)| run.nodes.end);
            page.main_depth = main.2;
        }
        page
    }

    /// The box that a block stands in, and its kind. A list's items stand where the list does.
    fn home(&self, run: &Run) -> (usize, Kind<'a>) {
        let element = self.outline.node(run.element);
        let home =
            element.ancestors().take(2).find(|outer| !matches!(outer.tag(), "ul" | "ol")).unwrap_or(element);
        (home.index, (home.tag(), home.first_class(), self.depths[home.index]))
    }

    /// To be called for each block in turn.
    fn measure(&mut self, run: &Run) -> Block {
        let (tally, element, start) = (self.tally, self.outline.node(run.element), run.nodes.start);
        let (own, before, total) = (tally.over(run.nodes.clone()), tally.before(start), tally.total());
        let outers = || std::iter::once(element).chain(element.ancestors()).take(MOST_ANCESTORS);
        let weights = || outers().map(|outer| tally.within(outer));
        let larger = |more| weights().find(|outer| outer.text > own.text + more).unwrap_or(total);
        let is_a_part =
            |outer: &Weight| outer.running * 10 < total.running * 4 && outer.text * 2 < total.text;
        let (near, around) = (larger(0), larger(NEIGHBOURHOOD));
        let part = weights().take_while(is_a_part).last().unwrap_or(own);
        let is_heading = outers().take(3).any(|outer| outer.heading_level().is_some());
        if is_heading {
            self.heading_linked = share(own.linked, own.text);
        }
        let is_a_sentence = run.text.ends_with(['.', '!', '?', ':', '"', '”']);
        let (first_copy, copies) = self.copies[run.text.as_str()];
        let side = |span: &Range<usize>| f32::from(start >= span.end) - f32::from(start < span.start);
        let (home, kind) = self.home(run);
        let passage = share(self.in_box[&home], total.running);
        let features = [
            own.text as f32,
            share(own.linked, own.text),
            is_a_sentence.into(),
            is_heading.into(),
            (element.tag() == "p").into(),
            outers().any(|outer| matches!(outer.tag(), "li" | "dt" | "dd")).into(),
            self.heading_linked,
            share(before.text, total.text),
            share(before.running, total.running),
            before.running as f32,
            (total.running - before.running) as f32,
            passage,
            share(self.in_kind[&kind], total.running),
            side(&self.body),
            side(&self.main_span),
            self.depths[run.element] as f32 - self.main_depth as f32,
            share(total.running, total.text),
            share(near.text, total.text),
            share(near.running, near.text),
            share(near.linked, near.text),
            share(around.text, total.text),
            share(around.running, around.text),
            share(around.linked, around.text),
            share(around.links, around.text),
            share(around.headings, around.text),
            share(around.images, around.text),
            share(around.buttons + around.fields, around.text),
            share(part.text, total.text),
            share(part.running, part.text),
            share(part.linked, part.text),
            share(part.links, part.text),
            share(part.headings, part.text),
            share(part.images, part.text),
            share(part.buttons + part.fields, part.text),
            (first_copy < start).into(),
            copies as f32,
        ];
        Block {
            nodes: run.nodes.clone(),
            text: run.text.clone(),
            length: own.text,
            features,
            introduces: is_heading || run.text.ends_with(':'),
            is_in_a_main_passage: passage > MAIN_PASSAGE,
            is_a_sentence_of_the_body: is_a_sentence && self.body.contains(&start),
        }
    }
}

fn share(part: usize, whole: usize) -> f32 {
    part as f32 / whole.max(1) as f32
}
