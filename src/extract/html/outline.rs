//! A page's tree laid out flat, so that "how much text is in here?" and "is this inside that?" cost nothing.

mod node;

use std::ops::Sub;

use ego_tree::NodeRef;
use ego_tree::iter::Edge;
use scraper::Html;
use scraper::node::Element;

use super::parse::{MAX_DEPTH, TooComplex};
pub use node::{Node, is_invisible};

/// Elements and text in document order. Elements whose insides no reader sees are kept, but empty.
pub struct Outline<'a> {
    entries: Vec<Entry<'a>>,
    /// The running count before each entry, and after the last.
    counts: Vec<Amount>,
    /// The elements that were emptied, as they were parsed, with their indices in order.
    emptied: Vec<(usize, NodeRef<'a, scraper::Node>)>,
}

struct Entry<'a> {
    element: Option<&'a Element>,
    /// An element's name, or a text node's text.
    name_or_text: &'a str,
    parent: usize,
    /// The index after its last descendant.
    end: usize,
}

/// How much is inside a node. Text is counted in characters, without spaces.
#[derive(Clone, Copy, Default)]
pub struct Amount {
    pub text: usize,
    /// Text that is not part of a link.
    pub prose: usize,
    pub links: usize,
    /// Buttons and form fields.
    pub controls: usize,
}

impl Sub for Amount {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self {
            text: self.text - other.text,
            prose: self.prose - other.prose,
            links: self.links - other.links,
            controls: self.controls - other.controls,
        }
    }
}

impl<'a> Outline<'a> {
    pub fn of(html: &'a Html) -> Result<Self, TooComplex> {
        let size = html.tree.nodes().len();
        let mut outline =
            Self { entries: Vec::with_capacity(size), counts: Vec::with_capacity(size), emptied: Vec::new() };
        let mut count = Amount::default();
        // Each open element's index, and whether it is, or is in, a link.
        let mut open: Vec<(usize, bool)> = Vec::new();
        let mut unseen = None;
        for edge in html.root_element().traverse() {
            let (parent, in_link) = open.last().copied().unwrap_or_default();
            let index = outline.entries.len();
            match edge {
                Edge::Open(node) if unseen.is_none() => match node.value() {
                    scraper::Node::Text(text) => {
                        outline
                            .push(Entry { element: None, name_or_text: text, parent, end: index + 1 }, count);
                        let length = visible_length(text);
                        count.text += length;
                        count.prose += if in_link { 0 } else { length };
                    }
                    scraper::Node::Element(_) if open.len() > MAX_DEPTH => return Err(TooComplex::Depth),
                    scraper::Node::Element(element) => {
                        let name = element.name();
                        outline.push(
                            Entry { element: Some(element), name_or_text: name, parent, end: 0 },
                            count,
                        );
                        let node_here = outline.node(index);
                        let is_link = name == "a" && node_here.attr("href").is_some();
                        count.links += usize::from(is_link);
                        count.controls += usize::from(node_here.is_control());
                        if hides_its_insides(name) {
                            unseen = Some(node.id());
                            outline.emptied.push((index, node));
                        }
                        open.push((index, in_link || is_link));
                    }
                    _ => {}
                },
                Edge::Close(node) if node.value().is_element() && unseen.is_none_or(|id| id == node.id()) => {
                    unseen = None;
                    open.pop();
                    outline.entries[parent].end = index;
                }
                _ => {}
            }
        }
        outline.counts.push(count);
        Ok(outline)
    }

    fn push(&mut self, entry: Entry<'a>, count: Amount) {
        self.entries.push(entry);
        self.counts.push(count);
    }

    /// The `<html>` element.
    pub fn root(&self) -> Node<'_> {
        self.node(0)
    }

    pub fn node(&self, index: usize) -> Node<'_> {
        Node { outline: self, index }
    }

    pub fn elements(&self) -> impl Iterator<Item = Node<'_>> {
        self.root().subtree().filter(|node| node.text().is_none())
    }
}

fn visible_length(text: &str) -> usize {
    if text.is_ascii() {
        text.bytes().filter(|&byte| byte > b' ').count()
    } else {
        text.chars().filter(|character| !character.is_whitespace()).count()
    }
}

fn hides_its_insides(name: &str) -> bool {
    matches!(
        name,
        "script"
            | "style"
            | "template"
            | "select"
            | "datalist"
            | "textarea"
            | "iframe"
            | "noembed"
            | "noframes"
            | "video"
            | "audio"
            | "canvas"
            | "rp"
    )
}
