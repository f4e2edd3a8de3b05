//! Gives each node its region, in one pass over the page.

use super::Layout;
use crate::extract::Region;
use crate::extract::html::furniture::{self, Position, is_breadcrumb, is_mostly_links};
use crate::extract::html::head::{Head, LONGEST_TITLE};
use crate::extract::html::names::Hint;
use crate::extract::html::outline::{Node, Outline};
use crate::extract::html::{strays, widgets};

/// The `<h1>` that heads this page, as opposed to the site's logo or a banner.
fn page_heading<'a>(outline: &'a Outline, head: &Head, mains: &[Node]) -> Option<Node<'a>> {
    let is_furniture = |outer: Node| {
        let hints = outer.hints();
        let is_the_bulk =
            outer.amount().prose > 300 && outer.amount().prose * 2 > outline.root().amount().prose;
        !is_the_bulk
            && (matches!(outer.tag(), "header" | "nav" | "footer" | "aside" | "dialog" | "noscript")
                || outer.tag() == "div"
                    && [Hint::Header, Hint::Cookies, Hint::Dialog].iter().any(|&hint| hints.has(hint)))
    };
    let rank = |heading: Node| {
        let words = heading.excerpt(LONGEST_TITLE);
        let is_main = mains.iter().any(|main| main.holds(heading.index));
        match (is_main, head.names_this_page(&words)) {
            (true, true) => Some(0),
            (false, true) if !heading.ancestors().any(is_furniture) || heading.amount().links == 0 => Some(2),
            (true, false) => Some(if heading.offset().text < mains[0].offset().text + 200 { 1 } else { 3 }),
            _ if head.names_the_site(&words) || heading.ancestors().any(is_furniture) => None,
            _ => Some(4),
        }
    };
    let headings = outline.elements().filter(|node| node.tag() == "h1" && node.amount().text > 0).take(20);
    headings
        .filter_map(|heading| Some((rank(heading)?, heading)))
        .min_by_key(|(rank, _)| *rank)
        .map(|(_, node)| node)
}

pub struct Survey<'a> {
    regions: Vec<Region>,
    heading: Option<Node<'a>>,
    mains: &'a [Node<'a>],
    page_prose: usize,
    /// Whether the pass has reached the content's heading or first paragraph.
    has_begun: bool,
    /// Rows of links met before that. They are menus if the content does begin later.
    leading_links: Vec<Node<'a>>,
}

impl<'a> Survey<'a> {
    pub fn run(outline: &'a Outline, head: &Head, mains: &'a [Node<'a>]) -> Layout {
        let root = outline.root();
        let heading = page_heading(outline, head, mains);
        let regions = vec![Region::Content; root.end()];
        let page_prose = root.amount().prose;
        let mut survey =
            Self { regions, heading, mains, page_prose, has_begun: false, leading_links: Vec::new() };
        root.subtree().for_each(|node| survey.visit(node));
        survey.confine(outline);
        let is_content = survey.regions.iter().map(|region| *region == Region::Content).collect();
        Layout {
            regions: survey.regions,
            heading: heading.map(|heading| heading.index),
            sights: Vec::new(),
            is_content,
        }
    }

    fn visit(&mut self, node: Node<'a>) {
        let inherited = self.regions[node.index];
        if inherited != Region::Content {
            // A trail may stand in a header or a menu.
            if inherited != Region::Breadcrumb
                && node.amount().links > 0
                && node.is_block()
                && is_breadcrumb(node, node.hints())
            {
                self.mark(node, Region::Breadcrumb);
            }
        } else if node.text().is_some() {
            if let Some(widget) =
                widgets::opened_by(node, self.in_main(node)).filter(|widget| !self.holds_heading(*widget))
            {
                self.mark(widget, Region::SiteChrome);
            } else if self.heading.is_none() && node.amount().prose >= 40 {
                self.begin(node);
            }
        } else if let Some(region) = self.furniture(node) {
            self.remove(node, region);
        } else if self.heading.map_or(node.heading_level().is_some(), |heading| heading.index <= node.index) {
            self.begin(node);
        } else if !self.has_begun
            && node.is_block()
            && node.amount().links >= 3
            && is_mostly_links(node)
            && !self.holds_heading(node)
        {
            self.leading_links.push(node);
        }
    }

    fn begin(&mut self, first: Node) {
        if !std::mem::replace(&mut self.has_begun, true) {
            for links in
                std::mem::take(&mut self.leading_links).into_iter().filter(|links| !links.holds(first.index))
            {
                self.demote(links.index..links.end());
            }
        }
    }

    fn mark(&mut self, node: Node, region: Region) {
        self.regions[node.index..node.end()].fill(region);
    }

    /// Takes what is still content in a range to be a menu.
    fn demote(&mut self, range: std::ops::Range<usize>) {
        self.regions[range]
            .iter_mut()
            .filter(|region| **region == Region::Content)
            .for_each(|region| *region = Region::SectionMenu);
    }

    /// Leaves as content only what is in `<main>`, or else what follows the heading; the heading itself; and strays.
    fn confine(&mut self, outline: &Outline) {
        let root = outline.root();
        let mut from = 0;
        for kept in strays::with_mains(self.mains, self.heading) {
            self.demote(from..kept.index);
            from = kept.end();
        }
        if !self.mains.is_empty() {
            self.demote(from..root.end());
        }
        let Some(heading) = self.heading else { return };
        if self.mains.is_empty() {
            let before = root.subtree().take(heading.index).filter(|node| node.text().is_some());
            let prose: usize = before
                .filter(|text| self.regions[text.index] == Region::Content)
                .map(|text| text.amount().prose)
                .sum();
            if prose < 200 || prose < (self.page_prose - heading.offset().prose) / 4 {
                for kept in strays::before_heading(heading).chain([heading]) {
                    let passed = (from..kept.index).map(|index| outline.node(index));
                    for node in passed.filter(|node| !node.holds(heading.index)) {
                        self.demote(node.index..node.index + 1);
                    }
                    from = kept.end();
                }
            }
        }
        if self.regions[heading.index] != Region::Content {
            let introduction = std::iter::successors(heading.next_sibling(), |node| node.next_sibling())
                .take_while(|node| node.tag() == "p" || node.amount().text == 0);
            std::iter::once(heading).chain(introduction).for_each(|node| self.mark(node, Region::Content));
        }
    }

    fn in_main(&self, node: Node) -> bool {
        let after = self.mains.partition_point(|main| main.index <= node.index);
        self.mains[..after].last().is_some_and(|main| main.holds(node.index))
    }

    fn holds_heading(&self, node: Node) -> bool {
        self.heading.is_some_and(|heading| node.holds(heading.index))
    }

    /// Whether an element wraps the content, whatever it is called and even if it was never closed.
    fn is_wrapper(&self, node: Node) -> bool {
        let prose = node.amount().prose;
        let next_main = self.mains.get(self.mains.partition_point(|main| main.index < node.index));
        let is_most = prose * 2 > self.page_prose;
        matches!(node.tag(), "html" | "body")
            || next_main.is_some_and(|main| node.holds(main.index))
            || self.heading.is_some_and(|heading| {
                node.holds(heading.index)
                    && (is_most && prose > heading.amount().prose + 60 || self.in_main(node))
            })
    }

    fn furniture(&self, node: Node) -> Option<Region> {
        if furniture::is_control(node) {
            return Some(Region::SiteChrome);
        }
        let amount = node.amount();
        let is_a_box = amount.links > 0 && node.tag() != "a" || amount.text > 0 && node.is_block();
        if !is_a_box || self.is_wrapper(node) {
            return None;
        }
        let position = Position {
            in_main: self.in_main(node),
            page_has_main: !self.mains.is_empty(),
            has_begun: self.has_begun,
            holds_heading: self.holds_heading(node),
            is_the_bulk: self.heading.is_none() && amount.prose > 600 && amount.prose * 2 > self.page_prose,
        };
        furniture::region(node, position)
    }

    /// Takes away a menu or widget, and the label that would be left alone in its box: "In this section".
    fn remove(&mut self, node: Node, region: Region) {
        let is_labelled_box = |outer: &Node| {
            let label = node.offset().text - outer.offset().text;
            label <= 30
                && outer.amount().text == label + node.amount().text
                && outer.amount().links == node.amount().links
                && outer.tag() == "div"
                && !self.is_wrapper(*outer)
                && !self.holds_heading(*outer)
        };
        let has_label = node.is_block() && node.amount().links > 1 && region == Region::SectionMenu;
        let outer = node.ancestors().take(3).take_while(is_labelled_box).last().filter(|_| has_label);
        self.mark(outer.unwrap_or(node), region);
    }
}
