//! Divides a page into its content, its menus and the site's furniture.
//!
//! Content is what remains when the rest is taken away, as guessing at "the article" loses accordions and
//! lists of documents. Its text is then trimmed of extras and of what no reader can see.

mod survey;

use super::head::Head;
use super::outline::{Node, Outline};
use super::sight::{self, Sight};
use super::strays;
use super::trim::{Block, Trimmer};
use crate::extract::Region;
use survey::Survey;

/// The region of every node.
pub struct Layout {
    regions: Vec<Region>,
    heading: Option<usize>,
    sights: Vec<Sight>,
    /// What is left of the content's region once it is trimmed.
    is_content: Vec<bool>,
}

impl Layout {
    pub fn of(outline: &Outline, head: &Head) -> Self {
        let layout = Self::seen(outline, head);
        let heading = layout.heading(outline);
        Self { is_content: Trimmer::run(outline, head, heading, layout.is_content), ..layout }
    }

    pub(super) fn measured_blocks(outline: &Outline, head: &Head) -> Vec<(bool, Block)> {
        let layout = Self::seen(outline, head);
        Trimmer::measure(outline, head, layout.heading(outline), layout.is_content)
    }

    /// The layout less what no reader can see.
    fn seen(outline: &Outline, head: &Head) -> Self {
        let mut layout = Self::untrimmed(outline, head);
        let heading = layout.heading(outline);
        let all: usize = layout.text_lengths(outline).sum();
        let is_essential = |node: Node| {
            let inside =
                || node.subtree().filter(|inner| inner.text().is_some() && layout.is_content(*inner));
            let is_most = |text: usize| all > 500 && text + 100 > all;
            let is_all =
                || is_most(node.amount().text) && is_most(inside().map(|text| text.amount().text).sum());
            heading.is_some_and(|heading| node.holds(heading.index))
                || matches!(node.tag(), "html" | "body")
                || is_all()
        };
        layout.sights = sight::survey(outline, &layout.is_content, is_essential);
        for (index, sight) in layout.sights.iter().enumerate() {
            layout.is_content[index] &= matches!(sight, Sight::Seen | Sight::Struck);
            // A link that no visitor can see is spam or a trap.
            if *sight == Sight::Concealed && layout.regions[index] == Region::Content {
                layout.regions[index] = Region::SiteChrome;
            }
        }
        layout
    }

    fn untrimmed(outline: &Outline, head: &Head) -> Self {
        let mains = mains(outline);
        let layout = Survey::run(outline, head, &mains);
        let length: usize = layout.text_lengths(outline).sum();
        if length >= 100
            && (mains.is_empty() || mains.iter().map(|main| main.amount().text).sum::<usize>() >= 100)
        {
            return layout;
        }
        if mains.is_empty() {
            return strays::swallowed(outline).map_or(layout, |block| Survey::run(outline, head, &[block]));
        }
        // Some templates close `<main>` before the content, or put it round something else.
        let whole = Survey::run(outline, head, &[]);
        if whole.text_lengths(outline).sum::<usize>() > length + 300 { whole } else { layout }
    }

    pub fn region(&self, node: Node) -> Region {
        self.regions[node.index]
    }

    pub fn is_content(&self, node: Node) -> bool {
        self.is_content[node.index]
    }

    pub fn is_hidden(&self, node: Node) -> bool {
        !matches!(self.sights[node.index], Sight::Seen | Sight::Struck)
    }

    pub fn is_struck(&self, node: Node) -> bool {
        self.sights[node.index] == Sight::Struck
    }

    /// All that is in the content's region, with its forms, its extras and what is folded away.
    pub fn untrimmed_content<'a>(&self, outline: &'a Outline) -> impl Iterator<Item = Node<'a>> {
        outline.root().subtree().filter(|node| self.region(*node) == Region::Content)
    }

    /// Every element and piece of text of the main content.
    pub fn content<'a>(&self, outline: &'a Outline) -> impl Iterator<Item = Node<'a>> {
        outline.root().subtree().filter(|node| self.is_content(*node))
    }

    pub fn heading<'a>(&self, outline: &'a Outline) -> Option<Node<'a>> {
        self.heading.map(|index| outline.node(index))
    }

    fn text_lengths(&self, outline: &Outline) -> impl Iterator<Item = usize> {
        self.content(outline).filter(|node| node.text().is_some()).map(|text| text.amount().text)
    }
}

/// The outermost elements that are marked as the main content.
fn mains<'a>(outline: &'a Outline) -> Vec<Node<'a>> {
    let mut mains: Vec<Node> = Vec::new();
    for node in outline.elements().filter(|node| node.tag() == "main" || node.attr_has("role", "main")) {
        if node.attr("hidden").is_none() && !mains.last().is_some_and(|outer| outer.holds(node.index)) {
            mains.push(node);
        }
    }
    mains
}
