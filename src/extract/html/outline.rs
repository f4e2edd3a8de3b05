//! A page's tree laid out flat, so that "how much text is in here?" and "is this inside that?" cost nothing.

use std::ops::Sub;

use ego_tree::NodeRef;
use ego_tree::iter::Edge;
use scraper::node::Element;
use scraper::{ElementRef, Html};

use super::parse::{MAX_DEPTH, TooComplex};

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

/// An element or a piece of text.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    outline: &'a Outline<'a>,
    /// Its place in document order.
    pub index: usize,
}

impl<'a> Node<'a> {
    fn entry(self) -> &'a Entry<'a> {
        &self.outline.entries[self.index]
    }

    /// The element's name. Empty for text.
    pub fn tag(self) -> &'a str {
        self.entry().element.map_or("", |_| self.entry().name_or_text)
    }

    pub fn text(self) -> Option<&'a str> {
        self.entry().element.is_none().then(|| self.entry().name_or_text)
    }

    pub fn attrs(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let attrs = self.entry().element.map_or(&[][..], |element| &element.attrs);
        attrs.iter().map(|(name, value)| (&*name.local, &**value))
    }

    #[inline]
    pub fn attr(self, name: &str) -> Option<&'a str> {
        self.entry().element?.attrs.iter().find(|(found, _)| &*found.local == name).map(|(_, value)| &**value)
    }

    /// Whether an attribute has this word among its words, in any case.
    #[inline]
    pub fn attr_has(self, name: &str, word: &str) -> bool {
        self.attr(name)
            .is_some_and(|value| value.split_ascii_whitespace().any(|found| found.eq_ignore_ascii_case(word)))
    }

    fn parsed(self) -> Option<NodeRef<'a, scraper::Node>> {
        let emptied = &self.outline.emptied;
        emptied.binary_search_by_key(&self.index, |(index, _)| *index).ok().map(|at| emptied[at].1)
    }

    /// The code in a script or a style sheet.
    pub fn source(self) -> &'a str {
        self.parsed().and_then(|node| node.first_child()?.value().as_text()).map_or("", |code| code)
    }

    /// The value and the label of each option of a `<select>`.
    pub fn options(self) -> impl Iterator<Item = (&'a str, String)> {
        let elements =
            self.parsed().into_iter().flat_map(|menu| menu.descendants()).filter_map(ElementRef::wrap);
        elements.filter(|element| element.value().name() == "option").filter_map(|option| {
            let words: Vec<_> = option.text().flat_map(str::split_whitespace).collect();
            Some((option.value().attr("value")?.trim(), words.join(" ")))
        })
    }

    pub fn heading_level(self) -> Option<usize> {
        match self.tag().as_bytes() {
            [b'h', level @ b'1'..=b'6'] => Some(usize::from(level - b'0')),
            _ => None,
        }
    }

    /// Whether it stands apart from the text on either side.
    pub fn is_block(self) -> bool {
        matches!(
            self.tag(),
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

    /// Whether it is a button or a form field.
    pub fn is_control(self) -> bool {
        matches!(self.tag(), "button" | "select" | "textarea")
            || self.tag() == "input" && !self.attr_has("type", "hidden")
    }

    pub fn amount(self) -> Amount {
        self.outline.counts[self.end()] - self.outline.counts[self.index]
    }

    /// How much comes before it in the page.
    pub fn offset(self) -> Amount {
        self.outline.counts[self.index]
    }

    /// The index after its last descendant.
    pub fn end(self) -> usize {
        self.entry().end
    }

    /// Whether the node at `index` is this one or inside it.
    pub fn holds(self, index: usize) -> bool {
        (self.index..self.end()).contains(&index)
    }

    pub fn parent(self) -> Option<Self> {
        (self.index > 0).then(|| self.outline.node(self.entry().parent))
    }

    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    pub fn next_sibling(self) -> Option<Self> {
        self.parent().filter(|parent| parent.holds(self.end())).map(|_| self.outline.node(self.end()))
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let first = self.holds(self.index + 1).then(|| self.outline.node(self.index + 1));
        std::iter::successors(first, |node| node.next_sibling())
    }

    /// Itself and everything inside it, in document order.
    pub fn subtree(self) -> impl Iterator<Item = Self> {
        (self.index..self.end()).map(move |index| self.outline.node(index))
    }

    /// The first piece of text in it that is not blank.
    pub fn opening(self) -> &'a str {
        let blank = self.outline.counts[self.index + 1..=self.end()]
            .partition_point(|count| count.text == self.offset().text);
        let first = self.holds(self.index + blank).then(|| self.outline.node(self.index + blank));
        first.and_then(Node::text).unwrap_or_default().trim_start()
    }

    /// Its first words, up to `limit` bytes, with single spaces. The cost is bounded by the limit.
    pub fn excerpt(self, limit: usize) -> String {
        let mut words = String::with_capacity(limit.min(self.amount().text * 5 / 4));
        let mut owes_space = false;
        let mut block_ends = Vec::new();
        for node in self.subtree().take(limit.saturating_mul(4)) {
            while block_ends.pop_if(|end| *end == node.index).is_some() {
                owes_space = true;
            }
            if node.is_block() || node.tag() == "br" {
                owes_space = true;
                block_ends.push(node.end());
            }
            let text = node.text().unwrap_or_default();
            if (!owes_space || words.is_empty()) && words.len() + text.len() <= limit && is_tidy(text) {
                words.push_str(text);
                owes_space &= text.is_empty();
                continue;
            }
            for character in text.chars() {
                if character.is_whitespace() || character.is_control() {
                    owes_space = true;
                } else if words.len() >= limit {
                    return words;
                } else if !is_invisible(character) {
                    if std::mem::take(&mut owes_space) && !words.is_empty() {
                        words.push(' ');
                    }
                    words.push(character);
                }
            }
        }
        words
    }
}

/// Soft hyphens, zero-width spaces, overrides of direction, and the private characters of icon fonts.
pub fn is_invisible(character: char) -> bool {
    matches!(character, '\u{ad}' | '\u{200b}' | '\u{2060}' | '\u{feff}' | '\u{202a}'..='\u{202e}' | '\u{e000}'..='\u{f8ff}')
}

/// Whether text is plain ASCII words with single spaces between them, as most is.
fn is_tidy(text: &str) -> bool {
    let mut last = b' ';
    text.bytes().all(|byte| {
        matches!((std::mem::replace(&mut last, byte), byte), (_, b'!'..=b'~') | (b'!'..=b'~', b' '))
    }) && last != b' '
}
