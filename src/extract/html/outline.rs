//! A page's tree laid out flat, so that "how much text is in here?" and "is this inside that?" cost nothing.

mod node;

use std::cell::OnceCell;
use std::ops::{Range, Sub};

use ego_tree::NodeRef;
use ego_tree::iter::Edge;

use super::names::Hints;
use super::parse::{MAX_DEPTH, TooComplex};
use super::tree::{Part, Tree};
pub use node::{Node, is_invisible, with_block_edges};

/// Elements and text in document order. Elements whose insides no reader sees are kept, but empty.
pub struct Outline<'a> {
    entries: Vec<Entry<'a>>,
    /// The names and values of all the elements' attributes, end to end.
    attributes: Vec<(&'a str, &'a str)>,
    /// The indices of the entries that are elements.
    elements: Vec<usize>,
    /// The running count before each entry, and after the last.
    counts: Vec<Amount>,
    /// The elements that were emptied, as they were parsed, with their indices in order.
    emptied: Vec<(usize, NodeRef<'a, Part>)>,
}

#[derive(Default)]
struct Entry<'a> {
    /// Empty for text.
    tag: &'a str,
    text: &'a str,
    /// Its part of `Outline::attributes`.
    attributes: Range<usize>,
    parent: usize,
    /// The index after its last descendant.
    end: usize,
    is_block: bool,
    hints: OnceCell<Hints>,
}

/// An element whose end has not been reached, and what it is or is in.
#[derive(Clone, Copy, Default)]
struct Open {
    index: usize,
    in_link: bool,
    in_pre: bool,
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
    pub fn of(tree: &'a Tree) -> Result<Self, TooComplex> {
        let size = tree.nodes().len();
        let mut outline = Self {
            entries: Vec::with_capacity(size),
            attributes: Vec::with_capacity(size),
            elements: Vec::with_capacity(size / 2),
            counts: Vec::with_capacity(size + 1),
            emptied: Vec::new(),
        };
        let mut count = Amount::default();
        let mut open: Vec<Open> = Vec::new();
        let mut unseen = None;
        for edge in tree.root().traverse() {
            let Open { index: parent, in_link, in_pre } = open.last().copied().unwrap_or_default();
            let index = outline.entries.len();
            match edge {
                Edge::Open(node) if unseen.is_none() => match node.value() {
                    Part::Text(text) => {
                        let length = visible_length(text);
                        if length == 0 && !in_pre && is_indentation(node, outline.node(parent)) {
                            continue;
                        }
                        outline.push(Entry { text, parent, end: index + 1, ..Entry::default() }, count);
                        count.text += length;
                        count.prose += if in_link { 0 } else { length };
                    }
                    Part::Element(..) if open.len() > MAX_DEPTH => return Err(TooComplex::Depth),
                    Part::Element(name, _) => {
                        let (name, first) = (&**name, outline.attributes.len());
                        outline.attributes.extend(node.value().attributes());
                        let (attributes, is_block) = (first..outline.attributes.len(), is_block(name));
                        outline.push(
                            Entry { tag: name, attributes, parent, is_block, ..Entry::default() },
                            count,
                        );
                        outline.elements.push(index);
                        let node_here = outline.node(index);
                        let is_link = name == "a" && node_here.attr("href").is_some();
                        count.links += usize::from(is_link);
                        count.controls += usize::from(node_here.is_control());
                        if hides_its_insides(name) {
                            unseen = Some(node.id());
                            outline.emptied.push((index, node));
                        }
                        open.push(Open {
                            index,
                            in_link: in_link || is_link,
                            in_pre: in_pre || name == "pre",
                        });
                    }
                    _ => {}
                },
                Edge::Close(node)
                    if node.value().name().is_some() && unseen.is_none_or(|id| id == node.id()) =>
                {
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
        self.elements.iter().map(|&index| self.node(index))
    }
}

/// Whether blank text only lays out the page's source: it is at the edge of a block, or between two.
fn is_indentation(blank: NodeRef<Part>, parent: Node) -> bool {
    match (blank.prev_sibling(), blank.next_sibling()) {
        (Some(before), Some(after)) => {
            [before, after].iter().all(|side| side.value().name().is_some_and(is_block))
        }
        _ => parent.is_block(),
    }
}

fn visible_length(text: &str) -> usize {
    if text.is_ascii() {
        // Counts that fit in a byte are added many at a time.
        let count = |part: &[u8]| part.iter().map(|&byte| u8::from(byte > b' ')).fold(0, u8::wrapping_add);
        text.as_bytes().chunks(128).map(|part| usize::from(count(part))).sum()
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

fn is_block(name: &str) -> bool {
    matches!(
        name,
        "div"
            | "p"
            | "li"
            | "ul"
            | "ol"
            | "menu"
            | "dl"
            | "dt"
            | "dd"
            | "h1"
            | "h2"
            | "h3"
            | "h4"
            | "h5"
            | "h6"
            | "hgroup"
            | "section"
            | "article"
            | "aside"
            | "nav"
            | "main"
            | "header"
            | "footer"
            | "address"
            | "blockquote"
            | "pre"
            | "hr"
            | "figure"
            | "figcaption"
            | "details"
            | "summary"
            | "dialog"
            | "form"
            | "fieldset"
            | "legend"
            | "center"
            | "table"
            | "caption"
            | "tr"
            | "td"
            | "th"
            | "noscript"
            | "search"
    )
}
