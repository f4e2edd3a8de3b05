//! Footnotes: a reader must be able to reach each note, know the links for what they are, and come back.

use std::collections::HashSet;

use super::Faults;
use super::document::Document;
use crate::extract::html::Node;
use crate::jobs::passages::{Passage, is_among};
use crate::jobs::{Finding, Rule, shortened};
use crate::scope::link_kind::decoded;

const NOTE_IDS: &[&str] = &["fn", "ftn", "edn", "footnote", "endnote", "note", "cite_note"];
/// A raised 2 or 3 after one of these is a power.
const UNITS: &[&str] = &["m", "cm", "mm", "km", "ft", "x", "r", "mc"];

pub fn check(document: &Document, passages: &[Passage], faults: &mut Faults) {
    let mut notes = HashSet::new();
    for node in document.shown().filter(|node| document.page.layout.is_content(*node)) {
        let is_in_a_note = || node.ancestors().take(5).any(|outer| notes.contains(&outer.index));
        if node.tag() == "sup" && is_unlinked_marker(document, node) && !is_in_a_note() {
            faults.add(node, not_a_link(&node.excerpt(10)));
        } else if let Some(id) = fragment(node).filter(|id| is_marker(node, id) && !is_in_a_note()) {
            notes.extend(check_marker(document, node, &id, faults).map(|note| note.index));
        }
    }
    check_typed_markers(passages, faults);
}

fn not_a_link(marker: &str) -> Finding {
    Finding::new(Rule::FootnoteNotLink, format!("The footnote marker “{marker}” is not a link."))
}

/// Returns the marker's note.
fn check_marker<'a>(
    document: &Document<'a>,
    marker: Node,
    id: &str,
    faults: &mut Faults,
) -> Option<Node<'a>> {
    let is_unnamed = |link: Node| !document.link_name(link).contains(char::is_alphanumeric);
    let shown = shortened(id, 60);
    if is_unnamed(marker) {
        faults.add(
            marker,
            Finding::new(
                Rule::FootnoteUnnamed,
                format!("The link to the footnote #{shown} has no accessible name."),
            ),
        );
    }
    let Some(target) = document.target(id) else {
        faults.add(
            marker,
            Finding::new(
                Rule::FootnoteDeadTarget,
                format!("The marker links to #{shown}, which is not on the page."),
            ),
        );
        return None;
    };
    let note = if target.is_block() {
        target
    } else {
        target.ancestors().find(|outer| outer.is_block()).unwrap_or(target)
    };
    let leads_back = |link: &Node| {
        fragment(*link)
            .and_then(|id| document.target(&id))
            .is_some_and(|to| to.index < note.index && to.tag() != "body")
    };
    match note.subtree().take(500).find(leads_back) {
        None => faults.add(
            note,
            Finding::new(
                Rule::FootnoteNoWayBack,
                format!("The footnote #{shown} has no link back to its marker."),
            ),
        ),
        Some(back) if is_unnamed(back) => {
            faults.add(
                back,
                Finding::new(
                    Rule::FootnoteUnnamed,
                    format!("The link back from the footnote #{shown} has no accessible name."),
                ),
            );
        }
        Some(_) => {}
    }
    Some(note)
}

/// The id that a link within the page points to.
fn fragment(link: Node) -> Option<String> {
    let id = link.attr("href").filter(|_| link.tag() == "a")?.trim().strip_prefix('#')?;
    Some(decoded(id).into_owned())
}

fn is_marker(link: Node, id: &str) -> bool {
    let is_raised = link.parent().into_iter().chain(link.subtree().take(5)).any(|node| node.tag() == "sup");
    let stem = id.trim_matches(|character: char| !character.is_alphabetic());
    let is_brief = link.amount().text <= 14;
    link.attr_has("role", "doc-noteref")
        || is_brief && !is_way_back(link, stem) && (is_raised || is_among(stem, NOTE_IDS) && stem != id)
}

fn is_way_back(link: Node, stem: &str) -> bool {
    link.attr_has("role", "doc-backlink") || stem.ends_with("ref") && stem != "ref"
}

fn looks_like_a_marker(text: &str) -> bool {
    let mark = text.trim_matches(['[', ']', '(', ')']);
    (1..=3).contains(&mark.len())
        && mark.chars().all(|character| character.is_ascii_digit() || "*†‡§".contains(character))
}

fn is_unlinked_marker(document: &Document, raised: Node) -> bool {
    let text = raised.excerpt(10);
    let block = raised.ancestors().find(|outer| outer.is_block());
    let labels_a_note = block.is_some_and(|block| block.offset().text == raised.offset().text);
    let before = document.page.outline.node(raised.index - 1).text().unwrap_or_default();
    let unit = before.rsplit(|character: char| !character.is_alphabetic()).next().unwrap_or_default();
    let is_power = matches!(&*text, "2" | "3") && is_among(unit, UNITS)
        || before.ends_with(" 10")
        || before.ends_with("×10");
    let is_linked =
        raised.amount().links > 0 || raised.ancestors().take(3).any(|outer| outer.attr("href").is_some());
    looks_like_a_marker(&text) && !labels_a_note && !is_power && !is_linked
}

/// "[1]" typed into a paragraph, where another paragraph begins with it.
fn check_typed_markers(passages: &[Passage], faults: &mut Faults) {
    let labels: HashSet<&str> = passages.iter().filter_map(|passage| typed_marker(&passage.text)).collect();
    for passage in passages.iter().filter(|_| !labels.is_empty()) {
        let is_marked_up =
            passage.block.subtree().take(200).any(|node| node.tag() == "sup" || fragment(node).is_some());
        let markers = passage
            .text
            .match_indices('[')
            .filter(|(at, _)| *at > 0)
            .filter_map(|(at, _)| typed_marker(&passage.text[at..]));
        for marker in markers.filter(|marker| !is_marked_up && labels.contains(marker)) {
            faults.add(passage.block, not_a_link(marker));
        }
    }
}

fn typed_marker(text: &str) -> Option<&str> {
    let end = text.bytes().take(5).position(|byte| byte == b']')?;
    Some(&text[..=end]).filter(|marker| marker.starts_with('[') && looks_like_a_marker(marker))
}
