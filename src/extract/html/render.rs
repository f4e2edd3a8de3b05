//! The main content as text. Bold and italics are left out: they split phrases and say little.

mod figures;
mod footnotes;
mod tables;

use self::footnotes::Footnotes;
use super::address::{hidden_email, is_a_picture, markdown_target};
use super::outline::{Node, with_block_edges};
use super::tabs::Tabs;
use super::trim::SHORTEST_ARTICLE;
use super::writer::{Gap, Writer};
use super::{Page, links, table, targets, widgets};
use crate::extract::Style;
use crate::extract::numbering::Numerals;

pub fn render(page: &Page, style: Style) -> String {
    let (tabs, footnotes) = (Tabs::of(&page.outline), &Footnotes::of(page, style));
    let texts = page.layout.content(&page.outline).filter(|node| node.text().is_some());
    let is_prose = texts.map(|text| text.amount().prose).sum::<usize>() >= SHORTEST_ARTICLE;
    let mut renderer =
        Renderer { page, style, is_prose, tabs: &tabs, footnotes, writer: Writer::new(style), card: None };
    let mut done = 0;
    for node in page.layout.content(&page.outline) {
        if node.index >= done {
            renderer.node(node);
            done = node.end();
        }
    }
    let mut text = renderer.writer.finish();
    if !text.is_empty() {
        text.push('\n');
    }
    text
}

struct Renderer<'a> {
    page: &'a Page<'a>,
    style: Style,
    /// The page says enough outside its links not to be a hub.
    is_prose: bool,
    tabs: &'a Tabs<'a>,
    footnotes: &'a Footnotes,
    writer: Writer,
    /// The title of the card being written, and where the card leads.
    card: Option<(usize, String)>,
}

impl Renderer<'_> {
    fn node(&mut self, node: Node) {
        if !self.page.layout.is_content(node) {
            // What is not laid out leaves no gap, even inside a word.
            if node.is_block() || !self.page.layout.is_hidden(node) {
                self.writer.gap(if node.is_block() { Gap::Paragraph } else { Gap::Space });
            }
            // The page's heading may stand in the site's header.
            if let Some(heading) =
                self.page.layout.heading(&self.page.outline).filter(|heading| node.holds(heading.index))
            {
                let siblings = std::iter::successors(Some(heading), |node| node.next_sibling());
                siblings
                    .take_while(|node| self.page.layout.is_content(*node))
                    .for_each(|node| self.node(node));
            }
            return;
        }
        if self.footnotes.has(node) {
            return self.footnote(node);
        }
        self.struck_or_not(node, |renderer| renderer.element(node));
    }

    /// A date that is struck out must not read as one that stands.
    fn struck_or_not(&mut self, node: Node, write: impl FnOnce(&mut Self)) {
        if !self.page.layout.is_struck(node) {
            return write(self);
        }
        self.writer.open_span("~~", "~~".to_owned());
        write(self);
        self.writer.close_span();
    }

    fn element(&mut self, node: Node) {
        if let Some(address) = hidden_email(node) {
            return self.writer.text(&address);
        }
        match node.tag() {
            "" => self.writer.text(node.text().unwrap_or_default()),
            "br" => self.writer.gap(Gap::Line),
            "a" => self.link(node),
            "img" => self.image(node),
            "iframe" | "embed" | "object" => self.embedded(node),
            "ul" | "ol" | "menu" => self.list(node),
            "table" => self.table(node),
            "pre" if !self.writer.is_one_line() => self.preformatted(node),
            "blockquote" => self.block(node, "> ", "> "),
            "sup" => self.superscript(node),
            "svg" | "canvas" if node.amount().links == 0 => self.drawing(node),
            "title" => {}
            "span" | "i" if is_decoration(node) => self.writer.gap(Gap::Space),
            "button" | "label" | "input" => self.spaced(node, Gap::Space),
            _ => self.container(node),
        }
    }

    fn children(&mut self, node: Node) {
        let mut last_was_styled = false;
        for child in node.children() {
            // Style sheets set apart what the markup runs together: `<span>PDF</span><span>2 MB</span>`.
            let is_styled =
                matches!(child.tag(), "a" | "time") || child.tag() == "span" && child.attr("class").is_some();
            if is_styled && last_was_styled {
                self.writer.gap(Gap::Seam);
            }
            self.node(child);
            last_was_styled = is_styled;
        }
    }

    fn spaced(&mut self, node: Node, gap: Gap) {
        self.writer.gap(gap);
        self.children(node);
        self.writer.gap(gap);
    }

    fn container(&mut self, node: Node) {
        if let Some(level) = node.heading_level() {
            return self.heading(node, level);
        }
        match node.attr("role") {
            Some("table" | "grid") => return self.table(node),
            Some("row") => return self.spaced(node, Gap::Paragraph),
            Some(_) if !node.is_block() && table::is_cell(node) => return self.spaced(node, Gap::Space),
            _ if !node.is_block() => return self.children(node),
            _ => {}
        }
        // A panel's text means little without the name on its tab.
        if let Some(tab) = self.tabs.opening(node) {
            let name = tab.excerpt(100);
            let is_beside = (tab.offset().text + tab.amount().text) == node.offset().text
                && self.page.layout.is_content(tab);
            if !is_beside && !node.excerpt(100).starts_with(&name) {
                self.writer.gap(Gap::Paragraph);
                self.writer.text(&name);
            }
        }
        self.spaced(node, Gap::Paragraph);
    }

    fn heading(&mut self, node: Node, level: usize) {
        // A heading that was never closed holds the paragraphs after it.
        let is_heading = !self.writer.is_one_line() && node.amount().text <= 400;
        self.writer.gap(Gap::Paragraph);
        let outer = is_heading.then(|| self.writer.enter_heading(level));
        match self.card.take_if(|(title, _)| *title == node.index) {
            Some((_, target)) => self.linked(&target, |renderer| renderer.children(node)),
            None => self.children(node),
        }
        if let Some(outer) = outer {
            self.writer.leave_heading(outer);
        }
        self.writer.gap(Gap::Paragraph);
    }

    fn linked(&mut self, target: &str, write: impl FnOnce(&mut Self)) {
        self.writer.open_span("[", format!("]({target})"));
        write(self);
        self.writer.close_span();
    }

    fn block(&mut self, node: Node, marker: &str, indent: &str) {
        self.writer.gap(Gap::Paragraph);
        let outer = self.writer.enter(marker, indent);
        self.children(node);
        self.writer.leave(outer);
        self.writer.gap(Gap::Paragraph);
    }

    fn list(&mut self, list: Node) {
        let is_nested = list.parent().is_some_and(|parent| matches!(parent.tag(), "li" | "ul" | "ol"));
        let edge = if is_nested { Gap::Item } else { Gap::Paragraph };
        self.writer.gap(edge);
        let stated = |node: Node, name| node.attr(name)?.trim().parse::<u16>().ok().map(u32::from);
        let mut number = stated(list, "start").unwrap_or(1);
        let numerals = Numerals::like(list.attr("type").unwrap_or_default());
        let written = self.writer.written();
        for child in list.children() {
            if child.tag() != "li" || self.footnotes.has(child) {
                self.node(child);
            } else if self.page.layout.is_content(child) {
                if self.writer.written() > written {
                    self.writer.next_item();
                }
                number = stated(child, "value").unwrap_or(number);
                // Markdown counts only in figures, so a letter follows a bullet.
                let marker = match (list.tag(), numerals) {
                    ("ol", Numerals::Arabic) => format!("{number}. "),
                    ("ol", _) => format!("- {}. ", numerals.write(number)),
                    _ => "- ".to_owned(),
                };
                let indent = marker.find(' ').map_or(0, |space| space + 1);
                let outer = self.writer.enter(&marker, &" ".repeat(indent));
                self.struck_or_not(child, |renderer| renderer.children(child));
                self.writer.leave(outer);
                number += 1;
            }
        }
        self.writer.gap(edge);
    }

    fn link(&mut self, link: Node) {
        let Some(target) = link.attr("href").and_then(|href| markdown_target(&self.page.head.base, href))
        else {
            return self.children(link);
        };
        // A photograph that opens larger is still only a photograph.
        if link.amount().text == 0 && is_a_picture(&target) {
            return self.children(link);
        }
        // With no target beside it, "Read more" says nothing.
        if self.style == Style::Plain
            && link.neighbours().all(|next| next.text().is_none())
            && links::is_read_more(link)
        {
            return self.writer.gap(Gap::Space);
        }
        // Plain text describes no pictures, except on a hub, where a tile's picture may be its only name.
        if self.style == Style::Plain
            && link.amount().text == 0
            && self.is_prose
            && !links::is_file_or_contact(link)
        {
            return self.writer.gap(Gap::Space);
        }
        // A card is one large link. Its title carries the target.
        let headings =
            link.subtree().take(100).filter(|node| node.heading_level().is_some() && node.amount().text > 0);
        if let Some(title) = headings.min_by_key(|heading| std::cmp::Reverse(heading.amount().text)) {
            self.card = Some((title.index, target));
            return self.children(link);
        }
        self.linked(&target, |renderer| match link.amount().text {
            0 => renderer.writer.text(&links::name(link)),
            _ => renderer.children(link),
        });
    }

    /// A document shown in a frame is written as a link, so that a swap of it is a change.
    fn embedded(&mut self, node: Node) {
        let base = &self.page.head.base;
        let document = targets::framed(node, base).filter(|target| target.is_viewed);
        let target = document.and_then(|document| markdown_target(base, document.url.as_str()));
        if let Some(target) = target.filter(|_| node.amount().links == 0) {
            self.writer.gap(Gap::Paragraph);
            let title = node.attr("title").filter(|title| !title.trim().is_empty());
            self.linked(&target, |renderer| renderer.writer.text(title.unwrap_or("Embedded document")));
        }
        self.spaced(node, Gap::Paragraph);
    }

    /// "£500" with footnote 1 must not read as "£5001", nor one and a half as "11/2".
    fn superscript(&mut self, node: Node) {
        let is_a_marker = node.subtree().take(4).any(|part| self.footnotes.has(part));
        if !is_a_marker && node.excerpt(4).starts_with(|first: char| first.is_ascii_digit()) {
            let next = node.next_sibling();
            let is_numerator =
                next.and_then(Node::text).is_some_and(|text| text.starts_with('⁄') || text == "/");
            self.writer.text(if is_numerator { " " } else { "^" });
        }
        self.children(node);
    }

    fn preformatted(&mut self, node: Node) {
        self.writer.gap(Gap::Paragraph);
        let mut text = String::new();
        let seen = node.subtree().filter(|inner| !self.page.layout.is_hidden(*inner));
        for (inner, is_at_edge) in with_block_edges(seen) {
            let words = if inner.tag() == "br" { "\n" } else { inner.text().unwrap_or_default() };
            // Editors leave paragraphs and tables inside one.
            if is_at_edge && !text.ends_with('\n') && !words.starts_with('\n') {
                text.push('\n');
            }
            text.push_str(words);
        }
        for line in text.lines() {
            self.writer.text(line);
            self.writer.gap(Gap::Line);
        }
        self.writer.gap(Gap::Paragraph);
    }
}

/// An icon's name, or a note on how a link opens.
fn is_decoration(node: Node) -> bool {
    let class = node.attr("class").unwrap_or_default();
    class.contains("material-icons")
        || class.contains("material-symbols")
        || node.end() == node.index + 2 && node.children().filter_map(Node::text).any(widgets::is_link_note)
}
