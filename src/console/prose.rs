//! Harvested Markdown as HTML. Its own HTML stays text, it loads nothing, and it links only to the web.

use std::collections::HashMap;
use std::ops::Range;

use pulldown_cmark::{CowStr, Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use url::Url;

use crate::store::PagedText;

/// The text stands under an `<h2>`.
const TOP_LEVEL: usize = 3;
/// Screen readers do not tell of `<s>`.
pub const STRIKE: [&str; 2] =
    ["<s><span class=\"unseen\">struck out: </span>", "<span class=\"unseen\">,</span></s>"];

/// The words within the bytes `marked` are highlighted, and the first of them have the id `passage`.
pub fn html(source: &PagedText, marked: Range<usize>) -> String {
    let page_starts = if source.page_starts.len() > 1 { &source.page_starts[..] } else { &[] };
    let mut writer = Writer { source: &source.text, page_starts, marked, ..Writer::default() };
    let options = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES | Options::ENABLE_STRIKETHROUGH;
    for (event, bytes) in Parser::new_ext(&source.text, options).into_offset_iter() {
        writer.take(event, bytes);
    }
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, writer.events.into_iter());
    html
}

#[derive(Default)]
struct Writer<'a> {
    source: &'a str,
    page_starts: &'a [usize],
    marked: Range<usize>,
    events: Vec<Event<'a>>,
    /// What ends each open element. Nothing, for one whose tag was dropped.
    closers: Vec<Vec<Event<'a>>>,
    /// The headings above this point, as the text numbers them.
    outline: Vec<HeadingLevel>,
    tables: usize,
    /// Of the last table.
    columns: usize,
    /// The last page to have been given its marker.
    page: usize,
    has_anchor: bool,
    /// How many footnotes with each number have passed. Some documents number them afresh on each page.
    notes: HashMap<String, usize>,
}

impl<'a> Writer<'a> {
    fn take(&mut self, event: Event<'a>, bytes: Range<usize>) {
        match event {
            Event::Start(tag) => {
                self.turn_page_before(&tag, bytes.start);
                self.open(tag, bytes.start);
            }
            Event::End(end) => {
                if end == TagEnd::TableCell && matches!(self.events.last(), Some(Event::Start(_))) {
                    self.markup("<span class=\"unseen\">Blank</span>");
                }
                self.events.extend(self.closers.pop().unwrap_or_default());
            }
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => self.text(text, bytes),
            Event::FootnoteReference(number) => {
                let id = self.note_id(&number);
                self.markup(format!("<sup><a href=\"#{id}\"><span class=\"unseen\">footnote </span>"));
                self.events.push(Event::Text(number));
                self.markup("</a></sup>");
            }
            Event::SoftBreak => self.events.push(Event::HardBreak),
            other => self.events.push(other),
        }
    }

    fn markup(&mut self, html: impl Into<CowStr<'a>>) {
        self.events.push(Event::InlineHtml(html.into()));
    }

    /// The marker for the page that holds `offset`, if it has had none. Pages without text have no marker.
    fn page_marker(&mut self, offset: usize, element: &str, more: &str) -> Option<String> {
        let page = self.page_starts.partition_point(|start| *start <= offset);
        (page > self.page).then(|| {
            self.page = page;
            format!("<{element} class=\"page small\" id=\"page-{page}\"{more}>Page {page}</{element}>")
        })
    }

    /// A page that begins with a block or a row is marked above it. Any other is marked among the words.
    fn turn_page_before(&mut self, tag: &Tag, offset: usize) {
        let marker = match tag {
            Tag::TableRow => {
                let width = format!(" colspan=\"{}\"", self.columns);
                self.page_marker(offset, "td", &width).map(|cell| format!("<tr>{cell}</tr>"))
            }
            _ if self.closers.is_empty() => self.page_marker(offset, "p", ""),
            _ => None,
        };
        self.events.extend(marker.map(|html| Event::Html(html.into())));
    }

    /// Writes words in pieces, each of which is on one page and is all highlighted or not at all.
    fn text(&mut self, text: CowStr<'a>, bytes: Range<usize>) {
        let source = self.source;
        if source.get(bytes.clone()) != Some(&*text) {
            return self.piece(text, bytes.start);
        }
        let turns = self.page_starts[self.page..].iter().copied().take_while(|start| *start < bytes.end);
        let mut cuts: Vec<usize> = turns.chain([self.marked.start, self.marked.end]).collect();
        cuts.retain(|cut| bytes.contains(cut) && source.is_char_boundary(*cut));
        cuts.extend([bytes.start, bytes.end]);
        cuts.sort_unstable();
        cuts.dedup();
        cuts.windows(2).for_each(|ends| self.piece(source[ends[0]..ends[1]].into(), ends[0]));
    }

    fn piece(&mut self, text: CowStr<'a>, offset: usize) {
        if let Some(marker) = self.page_marker(offset, "span", "") {
            self.markup(marker);
        }
        if !self.marked.contains(&offset) {
            return self.events.push(Event::Text(text));
        }
        let is_first = !std::mem::replace(&mut self.has_anchor, true);
        self.markup(if is_first { "<mark id=\"passage\">" } else { "<mark>" });
        self.events.push(Event::Text(text));
        self.markup("</mark>");
    }

    /// The id of the next footnote with this number.
    fn note_id(&self, number: &str) -> String {
        let name: String = number.chars().filter(char::is_ascii_alphanumeric).collect();
        format!("note-{name}-{}", self.notes.get(number).map_or(1, |passed| passed + 1))
    }

    fn open(&mut self, tag: Tag<'a>, offset: usize) {
        let is_safe = |to: &str| {
            Url::parse(to).is_ok_and(|url| matches!(url.scheme(), "http" | "https" | "mailto" | "tel"))
        };
        let closers = match tag {
            Tag::Image { .. } => Vec::new(),
            Tag::Link { ref dest_url, .. } if !is_safe(dest_url) => Vec::new(),
            Tag::HtmlBlock => self.start(Tag::Paragraph),
            // Screen readers are lost when a level is skipped.
            Tag::Heading { level, id, classes, attrs } => {
                self.outline.retain(|outer| *outer < level);
                let depth =
                    HeadingLevel::try_from(TOP_LEVEL + self.outline.len()).unwrap_or(HeadingLevel::H6);
                self.outline.push(level);
                self.start(Tag::Heading { level: depth, id, classes, attrs })
            }
            Tag::Table(ref alignments) => {
                (self.tables, self.columns) = (self.tables + 1, alignments.len());
                let label = format!("Table {}", self.tables);
                self.markup(format!(
                    "<div class=\"scroll\" role=\"region\" aria-label=\"{label}\" tabindex=\"0\">"
                ));
                [self.start(tag), vec![Event::InlineHtml("</div>".into())]].concat()
            }
            // The parser also strikes what is between single tildes, which extraction leaves to mean "about".
            Tag::Strikethrough => {
                let is_struck = self.source[offset..].starts_with("~~");
                let [opener, closer] = if is_struck { STRIKE } else { ["~", "~"] };
                self.markup(opener);
                vec![Event::InlineHtml(closer.into())]
            }
            // The parser's own HTML would number the notes afresh.
            Tag::FootnoteDefinition(number) => {
                let id = self.note_id(&number);
                *self.notes.entry(number.to_string()).or_default() += 1;
                self.markup(format!("<div class=\"note small\" id=\"{id}\"><sup>"));
                self.events.push(Event::Text(number));
                self.markup("</sup>");
                vec![Event::InlineHtml("</div>".into())]
            }
            other => self.start(other),
        };
        self.closers.push(closers);
    }

    fn start(&mut self, tag: Tag<'a>) -> Vec<Event<'a>> {
        let end = Event::End(tag.to_end());
        self.events.push(Event::Start(tag));
        vec![end]
    }
}
