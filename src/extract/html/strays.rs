//! Content that stands where content does not belong: outside `<main>`, above the heading, or in a header.

use super::furniture::is_aside;
use super::links::lists_files_or_contacts;
use super::names::Hint;
use super::outline::{Node, Outline};
use super::widgets::{is_about_cookies, makes_a_statement};

/// Less prose than this, outside `<main>`, is a slogan or small print.
const SHORTEST_STRAY: usize = 80;

fn is_prose(node: Node) -> bool {
    node.is_block()
        && makes_a_statement(node)
        && node.amount().prose * 2 > node.amount().text
        && !is_about_cookies(node)
}

/// Each `<main>` and what belongs with it, in the page's order, and none inside another.
pub fn with_mains<'a>(mains: &[Node<'a>], heading: Option<Node>) -> Vec<Node<'a>> {
    let (Some(&first), Some(&last)) = (mains.first(), mains.last()) else { return Vec::new() };
    let main_text: usize = mains.iter().map(|main| main.amount().text).sum();
    let start = heading.map_or(first.index, |heading| heading.index.min(first.index));
    let belongs = |node: &Node| {
        let is_beside = || is_aside(*node) || node.hints().has(Hint::Sidebar);
        let is_a_box_of_needs = node.index > last.index
            && node.amount().links > 0
            && is_beside()
            && lists_files_or_contacts(*node);
        let least = match node.tag() {
            _ if node.end() > start && node.index < last.index => 0,
            "section" | "article" | "p" => SHORTEST_STRAY,
            _ => main_text.max(SHORTEST_STRAY),
        };
        is_a_box_of_needs || node.amount().prose > least && !is_beside() && is_prose(*node)
    };
    let mut outers: Vec<_> = mains.iter().flat_map(|main| main.ancestors().take(3)).collect();
    outers.sort_unstable_by_key(|outer| outer.index);
    outers.dedup_by_key(|outer| outer.index);
    let holds_a_main = |node: &Node| {
        mains
            .get(mains.partition_point(|main| main.index < node.index))
            .is_some_and(|main| node.holds(main.index))
    };
    let neighbours = outers.into_iter().flat_map(|outer| {
        outer.children().take_while(|node| node.tag() != "footer" || node.index < last.index)
    });
    let mut kept: Vec<_> =
        neighbours.filter(|node| !holds_a_main(node) && belongs(node)).chain(mains.iter().copied()).collect();
    kept.sort_unstable_by_key(|node| node.index);
    kept
}

/// The notices and paragraphs that come before the page's heading in its own box, with their headings.
pub fn before_heading(heading: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let outer = heading.ancestors().nth(1).filter(|outer| !matches!(outer.tag(), "html" | "body" | "form"));
    let heads_prose = |node: Node| {
        let mut following = std::iter::successors(node.next_sibling(), |next| next.next_sibling());
        node.heading_level().is_some() && following.find(|next| next.amount().text > 0).is_some_and(is_prose)
    };
    outer
        .into_iter()
        .chain(heading.parent())
        .flat_map(Node::children)
        .filter(move |node| node.end() <= heading.index && (is_prose(*node) || heads_prose(*node)))
}

/// The block with a heading and most of the page's prose, in a `<header>` or `<nav>` that was never closed.
pub fn swallowed<'a>(outline: &'a Outline) -> Option<Node<'a>> {
    let least = (outline.root().amount().prose / 2).max(100);
    let headings = outline.elements().filter(|node| matches!(node.tag(), "h1" | "h2")).take(20);
    headings.filter_map(|heading| heading.ancestors().find(|outer| outer.amount().prose > least)).find(
        |block| {
            std::iter::once(*block)
                .chain(block.ancestors())
                .any(|outer| matches!(outer.tag(), "header" | "nav"))
                && is_prose(*block)
        },
    )
}
