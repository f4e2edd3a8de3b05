//! The heading or accordion title that each part of the content stands under.

use super::Page;
use super::head::LONGEST_TITLE;
use super::names::Hint;
use super::outline::Node;
use super::tabs::Tabs;
use crate::extract::Region;

/// The level of a title that is no `<h1>` to `<h6>`.
const LOWEST: usize = 7;
/// The most text that such a title has.
const LONGEST_LABEL: usize = 100;

struct Section<'a> {
    title: Node<'a>,
    level: usize,
    /// The index at which its box ends.
    end: usize,
}

/// The sections that are open at one point of a pass over the page.
pub struct Sections<'a> {
    page: &'a Page<'a>,
    tabs: Tabs<'a>,
    open: Vec<Section<'a>>,
}

impl<'a> Sections<'a> {
    pub fn of(page: &'a Page<'a>) -> Self {
        Self { page, tabs: Tabs::of(&page.outline), open: Vec::new() }
    }

    /// To be called with each element, in the page's order.
    pub fn pass(&mut self, node: Node<'a>) {
        while self.open.pop_if(|section| section.end <= node.index).is_some() {}
        if !self.is_in_content(node)
            || self.open.last().is_some_and(|section| section.title.holds(node.index))
        {
            return;
        }
        if let Some(title) = self.tabs.opening(node) {
            self.open.push(Section { title, level: LOWEST, end: node.end() });
        } else if let Some(level) = title_level(node) {
            let goes_on = |outer: &Node| {
                outer.offset().text + outer.amount().text > node.offset().text + node.amount().text
            };
            // A title may stand in a row of its own, above the rows that it heads.
            let holds_more =
                |outer: &Node| goes_on(outer) && (level > 2 || outer.amount().links > node.amount().links);
            let end = node.ancestors().find(holds_more).map_or(node.end(), Node::end);
            while self.open.pop_if(|section| section.end == end && section.level >= level).is_some() {}
            self.open.push(Section { title: node, level, end });
        }
    }

    fn is_in_content(&self, node: Node) -> bool {
        self.page.layout.region(node) == Region::Content
    }

    /// The nearest title above the element last passed, other than one that it is itself a part of.
    pub fn title_above(&self, node: Node) -> Option<String> {
        let is_above = |section: &&Section| !section.title.holds(node.index);
        let section = self.open.iter().rev().find(is_above).filter(|_| self.is_in_content(node))?;
        Some(section.title.excerpt(LONGEST_TITLE))
    }
}

fn title_level(node: Node) -> Option<usize> {
    let amount = node.amount();
    if amount.text == 0 {
        return None;
    }
    let is_all_bold = || {
        node.tag() == "p"
            && amount.links == 0
            && node
                .children()
                .any(|child| matches!(child.tag(), "b" | "strong") && child.amount().text == amount.text)
    };
    let is_a_title = || {
        matches!(node.tag(), "summary" | "dt" | "caption" | "legend")
            || node.attr("aria-expanded").is_some()
            || node.attr_has("role", "heading")
            || is_all_bold()
            || node.hints().has(Hint::Folding) && node.hints().has(Hint::Title)
    };
    let inner_heading = || {
        node.subtree()
            .take(10)
            .find(|inner| inner.amount().text == amount.text && inner.heading_level().is_some())
    };
    node.heading_level().or_else(|| {
        (amount.text <= LONGEST_LABEL && is_a_title() && inner_heading().is_none()).then_some(LOWEST)
    })
}
