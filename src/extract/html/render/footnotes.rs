//! Writes a page's footnotes as Markdown's, so that a chunk can carry those that it cites.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;

use super::Renderer;
use crate::extract::Style;
use crate::extract::html::Page;
use crate::extract::html::outline::Node;
use crate::extract::html::writer::{Gap, Writer};

/// In bytes of text. A longer block is a part of the page that a link leads to, and no note.
const LONGEST_NOTE: usize = 3000;
const LONGEST_MARKER: usize = 20;

static MARKER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^[\[(]?(?:(?:[Ff]oot)?[Nn]ote )?([0-9]{1,3}|[a-z]|[ivx]{2,4})[\])]?\.?$")
        .expect("a valid pattern")
});

enum Part {
    Marker(String),
    Note(String),
    /// A note's own number, or its link back to the text.
    Trimming,
}

/// The parts of a page's footnotes, by their nodes' indices.
#[derive(Default)]
pub struct Footnotes(FxHashMap<usize, Part>);

impl Footnotes {
    /// Plain text has no marks for footnotes, and keeps the page's own.
    pub fn of(page: &Page, style: Style) -> Self {
        let (content, mut notes) = (|| page.layout.content(&page.outline), Self::default());
        let markers: Vec<_> =
            content().filter_map(|link| Some((link, fragment(link)?, marker_label(link)?))).collect();
        if markers.is_empty() || style == Style::Plain {
            return notes;
        }
        let named =
            page.outline.elements().filter_map(|node| Some((node.attr("id").or(node.attr("name"))?, node)));
        let targets: FxHashMap<&str, Node> = named.collect();
        for (marker, id, label) in markers {
            let note = targets.get(id).and_then(|target| note_at(*target));
            // A note's link back looks like a marker, but leads up the page.
            let Some(note) = note.filter(|note| note.index > marker.index && page.layout.is_content(*note))
            else {
                continue;
            };
            let label = match notes.0.get(&note.index) {
                Some(Part::Note(known)) => known.clone(),
                _ => {
                    let leads_back = |part: Node| {
                        fragment(part)
                            .is_some_and(|id| targets.get(id).is_none_or(|to| to.index < note.index))
                    };
                    let is_trimming = |part: &Node| {
                        let is_number = !part.tag().is_empty()
                            && part.offset().text == note.offset().text
                            && label_of(*part).as_ref() == Some(&label);
                        is_number || (leads_back(*part) && is_a_way_back(*part))
                    };
                    notes.0.extend(
                        note.subtree().skip(1).filter(is_trimming).map(|part| (part.index, Part::Trimming)),
                    );
                    notes.0.insert(note.index, Part::Note(label.clone()));
                    label
                }
            };
            notes.0.insert(marker.index, Part::Marker(label));
        }
        notes
    }

    pub fn has(&self, node: Node) -> bool {
        self.0.contains_key(&node.index)
    }
}

impl Renderer<'_> {
    pub(super) fn footnote(&mut self, node: Node) {
        let footnotes = self.footnotes;
        match footnotes.0.get(&node.index) {
            Some(Part::Marker(label)) => {
                self.writer.open_span("[^", "]".to_owned());
                self.writer.text(label);
                self.writer.close_span();
            }
            Some(Part::Note(label)) => {
                let mut renderer = Renderer { writer: Writer::one_line(self.style), card: None, ..*self };
                renderer.struck_or_not(node, |renderer| renderer.children(node));
                self.writer.gap(Gap::Paragraph);
                self.writer.line(&format!("[^{label}]: {}", renderer.writer.finish()));
                self.writer.gap(Gap::Paragraph);
            }
            Some(Part::Trimming) | None => self.writer.gap(Gap::Space),
        }
    }
}

/// The id that a link within the page leads to.
fn fragment(link: Node<'_>) -> Option<&str> {
    (link.tag() == "a").then(|| link.attr("href")?.strip_prefix('#'))?
}

/// "1" for "1", "[1]" or "[footnote 1]".
fn label_of(node: Node) -> Option<String> {
    let text = (node.amount().text <= LONGEST_MARKER).then(|| node.excerpt(2 * LONGEST_MARKER))?;
    Some(MARKER.captures(&text)?[1].to_owned())
}

/// A marker is raised, bracketed or declared to be one, as the numbers of a table of contents are not.
fn marker_label(link: Node) -> Option<String> {
    let is_set_off = link.ancestors().take(2).chain(link.subtree().take(4)).any(|node| node.tag() == "sup")
        || link.opening().starts_with('[')
        || link.attr_has("role", "doc-noteref")
        || link.attr_has("rel", "footnote");
    is_set_off.then(|| label_of(link))?
}

/// The paragraph or item that `target` is, or begins.
fn note_at(target: Node<'_>) -> Option<Node<'_>> {
    let block = std::iter::once(target).chain(target.ancestors().take(4)).find(|node| node.is_block())?;
    let item =
        block.parent().filter(|outer| outer.tag() == "li" && outer.offset().text == block.offset().text);
    let note = item.unwrap_or(block);
    let is_a_note = matches!(note.tag(), "li" | "p" | "div" | "aside")
        && note.offset().text == target.offset().text
        && (1..=LONGEST_NOTE).contains(&note.amount().text)
        && label_of(note).is_none()
        && note
            .subtree()
            .take(LONGEST_NOTE)
            .all(|part| part.heading_level().is_none() && part.tag() != "table");
    is_a_note.then_some(note)
}

fn is_a_way_back(link: Node) -> bool {
    let text = link.excerpt(2 * LONGEST_MARKER).to_lowercase();
    !text.contains(char::is_alphabetic) || text.starts_with("back") || text.starts_with("return")
}
