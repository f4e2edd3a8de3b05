//! Whether a reader can open a hidden element: the panel of an accordion, a tab, a slide or a dialog.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use super::names::Hint;
use super::outline::{Node, Outline};

/// The most text that the title of a panel has.
const LONGEST_TITLE: usize = 200;

pub struct Panels<'a> {
    outline: &'a Outline<'a>,
    /// The words in controls and scripts that could be an element's id.
    mentions: OnceCell<FxHashSet<&'a [u8]>>,
    has_scripts: bool,
}

impl<'a> Panels<'a> {
    pub fn of(outline: &'a Outline<'a>) -> Self {
        Self {
            outline,
            mentions: OnceCell::new(),
            has_scripts: outline.elements().any(|node| node.tag() == "script"),
        }
    }

    /// Whether its own markup calls it a panel.
    pub fn is_marked(&self, node: Node) -> bool {
        matches!(node.attr("role"), Some("tabpanel" | "region")) || is_named_as_panel(node)
    }

    pub fn can_open(&self, node: Node) -> bool {
        let is_mentioned = || node.attr("id").is_some_and(|id| self.mentions().contains(id.as_bytes()));
        let is_bound = || {
            node.attrs().any(|(name, _)| matches!(name, "aria-labelledby" | "x-show" | "v-show" | "ng-show"))
        };
        // A note that is hidden inside a panel's text is not itself a panel.
        let is_a_box =
            matches!(node.tag(), "div" | "section" | "article" | "dd" | "ul" | "li" | "tbody" | "tr");
        node.amount().text > 0
            && (self.is_marked(node)
                || is_mentioned()
                || is_bound()
                || self.is_beside_an_opener(node, is_a_box)
                || is_a_box && self.is_one_of_a_set(node))
    }

    fn mentions(&self) -> &FxHashSet<&'a [u8]> {
        self.mentions.get_or_init(|| {
            let mentions = |(name, value): &(&str, &str)| {
                matches!(*name, "aria-controls" | "for" | "onclick" | "onchange")
                    || name.starts_with("data-") && *name != "data-id"
                    || *name == "href" && (value.starts_with('#') || value.starts_with("javascript:"))
            };
            let sources = self.outline.elements().flat_map(|node| {
                let quoted = Some(node)
                    .filter(|node| node.tag() == "script")
                    .into_iter()
                    .flat_map(|script| between_quotes(script.source()));
                node.attrs()
                    .filter(mentions)
                    .map(|(_, value)| value)
                    .chain(quoted.filter(|piece| piece.len() < 100))
            });
            let mut words = FxHashSet::default();
            for source in sources {
                words.extend(source.as_bytes().split(|byte| b" #\"',".contains(byte)));
            }
            words
        })
    }

    fn is_beside_an_opener(&self, node: Node, is_a_box: bool) -> bool {
        let wrapper = node
            .ancestors()
            .take(2)
            .take_while(|outer| outer.amount().text == node.amount().text)
            .last()
            .unwrap_or(node);
        let (before, after) = (wrapper.filled_before(), wrapper.filled_after());
        let is_short = |node: &Node| node.amount().text <= LONGEST_TITLE;
        let is_a_title = |title: Node| {
            title.heading_level().is_some_and(|level| level > 1)
                || title.tag() == "dt"
                || title.hints().has(Hint::Title)
        };
        let says_more =
            |button: Node| is_pressed(button) && button.excerpt(30).to_ascii_lowercase().contains("more");
        before
            .filter(is_short)
            .is_some_and(|title| is_pressed(title) || is_a_box && self.has_scripts && is_a_title(title))
            || after.filter(is_short).is_some_and(says_more)
    }

    /// One of an accordion's parts, or of a list that a script shows a page at a time.
    fn is_one_of_a_set(&self, node: Node) -> bool {
        let is_own_class =
            node.first_class().is_some_and(|class| !class.contains("hid") && !class.contains("none"));
        node.ancestors().take(2).any(|outer| outer.hints().has(Hint::Folding))
            && node.parent().is_some_and(|outer| outer.children().take(20).all(|child| child.tag() != "p"))
            || self.has_scripts && is_own_class && node.neighbours().any(|other| other.is_like(node))
    }
}

fn between_quotes(code: &str) -> impl Iterator<Item = &str> {
    let ends = memchr::memchr2_iter(b'"', b'\'', code.as_bytes()).chain([code.len()]);
    ends.scan(0, |start, end| Some(&code[std::mem::replace(start, end + 1)..end]))
}

fn is_named_as_panel(node: Node) -> bool {
    node.hints().has(Hint::Folding)
}

/// Whether it is, or is little more than, something to press.
fn is_pressed(title: Node) -> bool {
    title.subtree().take(10).any(|node| {
        let is_most = node.amount().text * 2 > title.amount().text;
        let is_a_control = matches!(node.tag(), "button" | "summary" | "label")
            || node.tag() == "a"
                && node
                    .attr("href")
                    .is_none_or(|href| href.starts_with('#') || href.starts_with("javascript:"))
            || node
                .attrs()
                .any(|(name, _)| matches!(name, "onclick" | "aria-expanded" | "tabindex" | "data-toggle"))
            || node.attr_has("role", "button")
            || is_named_as_panel(node);
        is_most && is_a_control
    })
}
