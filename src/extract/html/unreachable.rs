//! What a visitor can open from a page, and a crawler that sends only GET requests cannot.

use std::cell::LazyCell;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;

use super::links::{name, with_surroundings};
use super::outline::Node;
use super::targets::{framed, targets};
use super::{Page, pager, scripts, wrappers};
use crate::extract::{Barrier, Region, Unreachable};

/// Enough to tell a person what is missing.
const MOST: usize = 100;
/// The classes of the boxes that document viewers fill.
static VIEWER_CLASS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("flip-?book|_df_book|_df_button|pdfemb-viewer|pdf-?viewer|issuuembed")
        .expect("a valid pattern")
});

pub fn unreachable(page: &Page) -> Vec<Unreachable> {
    let base = &page.head.base;
    let has_viewed_document = LazyCell::new(|| {
        page.outline.elements().any(|node| node.tag() == "script" && !targets(node, base).is_empty())
    });
    let is_addressless_viewer = |node: Node| {
        let is_viewer = |class: &str| VIEWER_CLASS.is_match(class);
        node.attr("class").is_some_and(is_viewer)
            && !*has_viewed_document
            && node.subtree().take(50).all(|inner| targets(inner, base).is_empty())
            && !node.ancestors().take(3).any(|outer| outer.attr("class").is_some_and(is_viewer))
    };
    let barrier = |node: Node| {
        let is_content = page.layout.region(node) == Region::Content;
        let is_offered = page.layout.region(node) != Region::SiteChrome;
        if let Some(name) = pager::submit_name(node).filter(|name| is_posted_pager(node, name, page)) {
            return Some((Barrier::PostForm, name));
        }
        let shown = || match node.tag() {
            "a" => targets(node, base).pop(),
            "iframe" | "embed" | "object" => framed(node, base),
            _ => None,
        };
        let barrier = if is_offered && scripts::handlers(node).any(|code| scripts::is_postback(&code)) {
            Barrier::Postback
        } else if is_content
            && (shown().is_some_and(|target| wrappers::is_closed_viewer(&target.url))
                || is_addressless_viewer(node))
        {
            Barrier::Viewer
        } else if is_offered
            && matches!(node.tag(), "a" | "button")
            && pager::loads_more(&name(node))
            && leads_nowhere(node, page)
        {
            Barrier::Script
        } else {
            return None;
        };
        Some((barrier, with_surroundings(node, name(node), None)))
    };
    let mut seen = FxHashSet::default();
    let found = page.outline.elements().filter_map(barrier).map(|(kind, text)| Unreachable { text, kind });
    found.filter(|found| seen.insert(found.clone())).take(MOST).collect()
}

fn form_of(button: Node<'_>) -> Option<Node<'_>> {
    button.ancestors().find(|outer| outer.tag() == "form")
}

/// A form's "Next" that follows questions is the next step of an application, and pages no list.
fn is_posted_pager(button: Node, name: &str, page: &Page) -> bool {
    let follows_links = || {
        let before = (0..button.index).rev().take(200).map(|index| page.outline.node(index));
        let is_a_question = |node: &Node| node.is_control() && pager::submit_name(*node).is_none();
        before
            .take_while(|node| !is_a_question(node))
            .any(|node| node.tag() == "a" && page.layout.region(node) == Region::Content)
    };
    pager::is_pager(button, name)
        && form_of(button).is_some_and(|form| form.attr_has("method", "post"))
        && follows_links()
}

fn leads_nowhere(button: Node, page: &Page) -> bool {
    std::iter::once(button).chain(form_of(button)).all(|node| targets(node, &page.head.base).is_empty())
}
