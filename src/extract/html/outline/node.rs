//! One element or piece of text of an outline, and the ways from it to the others.

use ego_tree::NodeRef;

use super::{Amount, Entry, Outline};
use crate::extract::html::names::Hints;
use crate::extract::html::tree::Part;

/// An element or a piece of text.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub(super) outline: &'a Outline<'a>,
    /// Its place in document order.
    pub index: usize,
}

impl<'a> Node<'a> {
    fn entry(self) -> &'a Entry<'a> {
        &self.outline.entries[self.index]
    }

    /// The element's name. Empty for text.
    pub fn tag(self) -> &'a str {
        self.entry().tag
    }

    pub fn text(self) -> Option<&'a str> {
        self.tag().is_empty().then(|| self.entry().text)
    }

    pub fn attrs(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.outline.attributes[self.entry().attributes.clone()].iter().copied()
    }

    #[inline(always)]
    pub fn attr(self, name: &str) -> Option<&'a str> {
        self.attrs().find(|(found, _)| *found == name).map(|(_, value)| value)
    }

    /// What its class, id and label hint at.
    pub fn hints(self) -> Hints {
        *self.entry().hints.get_or_init(|| Hints::of(self))
    }

    /// Whether an attribute has this word among its words, in any case.
    #[inline]
    pub fn attr_has(self, name: &str, word: &str) -> bool {
        self.attr(name)
            .is_some_and(|value| value.split_ascii_whitespace().any(|found| found.eq_ignore_ascii_case(word)))
    }

    fn parsed(self) -> Option<NodeRef<'a, Part>> {
        let emptied = &self.outline.emptied;
        emptied.binary_search_by_key(&self.index, |(index, _)| *index).ok().map(|at| emptied[at].1)
    }

    /// The code in a script or a style sheet.
    pub fn source(self) -> &'a str {
        self.parsed().and_then(|node| node.first_child()?.value().text()).unwrap_or_default()
    }

    /// The value and the label of each option of a `<select>`.
    pub fn options(self) -> impl Iterator<Item = (&'a str, String)> {
        let inside = self.parsed().into_iter().flat_map(|menu| menu.descendants());
        inside.filter(|node| node.value().name() == Some("option")).filter_map(|option| {
            let texts = option.descendants().filter_map(|node| node.value().text());
            let words: Vec<_> = texts.flat_map(str::split_whitespace).collect();
            Some((option.value().attribute("value")?.trim(), words.join(" ")))
        })
    }

    /// Whether another is the same element with the same first class, as the items of a set are.
    pub fn is_like(self, other: Self) -> bool {
        self.tag() == other.tag() && self.first_class() == other.first_class()
    }

    pub fn first_class(self) -> Option<&'a str> {
        self.attr("class")?.split_ascii_whitespace().next()
    }

    pub fn heading_level(self) -> Option<usize> {
        match self.tag().as_bytes() {
            [b'h', level @ b'1'..=b'6'] => Some(usize::from(level - b'0')),
            _ => None,
        }
    }

    /// Whether it stands apart from the text on either side.
    pub fn is_block(self) -> bool {
        self.entry().is_block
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

    fn previous_sibling(self) -> Option<Self> {
        let parent = self.parent().filter(|parent| parent.index + 1 < self.index)?;
        let last = self.outline.node(self.index - 1);
        std::iter::once(last).chain(last.ancestors()).find(|node| node.entry().parent == parent.index)
    }

    /// The siblings on either side that have text.
    pub fn neighbours(self) -> impl Iterator<Item = Self> {
        [self.filled_before(), self.filled_after()].into_iter().flatten()
    }

    /// The last sibling before it that has text, if that is near.
    pub fn filled_before(self) -> Option<Self> {
        std::iter::successors(self.previous_sibling(), |node| node.previous_sibling())
            .take(4)
            .find(|node| node.amount().text > 0)
    }

    pub fn filled_after(self) -> Option<Self> {
        std::iter::successors(self.next_sibling(), |node| node.next_sibling())
            .take(4)
            .find(|node| node.amount().text > 0)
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
        for (node, is_at_edge) in with_block_edges(self.subtree().take(limit.saturating_mul(4))) {
            owes_space |= is_at_edge || node.tag() == "br";
            let text = node.text().unwrap_or_default();
            if node.amount().text == 0 || text.is_empty() {
                owes_space |= !text.is_empty();
                continue;
            }
            let inner = text.trim_ascii();
            if words.len() + inner.len() < limit && is_tidy(inner) {
                if (owes_space || text.starts_with(|first: char| first.is_ascii_whitespace()))
                    && !words.is_empty()
                {
                    words.push(' ');
                }
                words.push_str(inner);
                owes_space = text.ends_with(|last: char| last.is_ascii_whitespace());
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

/// Nodes in document order, each with whether a block begins at it or has ended since the one before.
pub fn with_block_edges<'a>(nodes: impl Iterator<Item = Node<'a>>) -> impl Iterator<Item = (Node<'a>, bool)> {
    let mut block_ends = Vec::new();
    nodes.map(move |node| {
        let mut is_at_edge = node.is_block();
        while block_ends.pop_if(|end| *end <= node.index).is_some() {
            is_at_edge = true;
        }
        block_ends.extend(node.is_block().then(|| node.end()));
        (node, is_at_edge)
    })
}

/// Soft hyphens, zero-width spaces, overrides of direction, and the private characters of icon fonts.
pub fn is_invisible(character: char) -> bool {
    matches!(character, '\u{ad}' | '\u{200b}' | '\u{2060}' | '\u{feff}' | '\u{202a}'..='\u{202e}' | '\u{e000}'..='\u{f8ff}')
}

/// Whether trimmed text is plain ASCII words with single spaces between them, as most is.
fn is_tidy(text: &str) -> bool {
    let bytes = text.as_bytes();
    let is_odd = |[byte, next]: &[u8; 2]| !matches!(byte, b' '..=b'~') | (*byte == b' ') & (*next == b' ');
    matches!(bytes, [.., b'!'..=b'~']) && !bytes.array_windows().fold(false, |any, pair| any | is_odd(pair))
}
