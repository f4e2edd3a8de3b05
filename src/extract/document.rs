//! The shape that every kind of document is brought to, and its writing as Markdown or plain text.

use rustc_hash::FxHashSet;

use super::html::writer::{Gap, Writer};
use super::properties::{Properties, real_title};
use super::script::{lowered, superscript};
use super::{Reading, Style, TextStatus};

#[derive(Clone, Debug)]
pub enum Block {
    Heading {
        level: usize,
        text: Prose,
    },
    Paragraph(Prose),
    /// `label` is "1." or "(a)" as the document has it, and `None` for a bullet.
    Item {
        depth: usize,
        label: Option<String>,
        text: Prose,
    },
    /// The first row serves as the header, as Markdown must have one.
    Table(Vec<Row>),
    /// A footnote, to which raised digits in the text refer.
    Note {
        number: String,
        text: Prose,
    },
    PageStart,
}

#[derive(Clone, Debug, Default)]
pub struct Row {
    /// The paragraphs of each cell.
    pub cells: Vec<Vec<Prose>>,
    pub starts_page: bool,
}

/// Running text, with what happens at places within it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Prose {
    pub text: String,
    marks: Vec<(usize, Mark)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Mark {
    PageStart,
    LineBreak,
    LinkStart(url::Url),
    /// The author struck these words out.
    StrikeStart,
    /// The end of a link, or of what was struck out.
    End,
}

impl Prose {
    pub fn mark(&mut self, mark: Mark) {
        if mark == Mark::LineBreak {
            self.text.push(' ');
        }
        self.marks.push((self.text.len(), mark));
    }

    /// Opens a link if the address is one that a reader can follow, and says whether it did.
    pub fn start_link(&mut self, address: &str) -> bool {
        let target = url::Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        target.map(|target| self.mark(Mark::LinkStart(target))).is_some()
    }

    /// Adds text whose line ends are meant.
    pub fn push_lines(&mut self, text: &str) {
        for (index, line) in text.split('\n').enumerate() {
            if index > 0 {
                self.mark(Mark::LineBreak);
            }
            self.text.push_str(line);
        }
    }

    pub fn append(&mut self, other: Self) {
        self.marks.extend(other.marks.into_iter().map(|(at, mark)| (self.text.len() + at, mark)));
        self.text.push_str(&other.text);
    }

    pub fn joined(parts: impl IntoIterator<Item = Self>, joint: &str) -> Self {
        let join = |mut whole: Self, part| {
            whole.text.push_str(joint);
            whole.append(part);
            whole
        };
        parts.into_iter().reduce(join).unwrap_or_default()
    }

    pub fn push_raised(&mut self, text: &str) {
        self.text.extend(text.chars().map(superscript));
    }

    pub fn labelled(mut self, label: Option<String>) -> Self {
        if let Some(label) = label {
            self.text.insert_str(0, &format!("{label} "));
            self.marks.iter_mut().for_each(|(at, _)| *at += label.len() + 1);
        }
        self
    }
}

impl<Text: Into<String>> From<Text> for Prose {
    fn from(text: Text) -> Self {
        Self { text: text.into(), marks: Vec::new() }
    }
}

/// The text of a merged cell if it is short enough to repeat in each of its rows, so that they stand alone.
pub fn repeatable(cell: &[Prose]) -> &[Prose] {
    if cell.iter().map(|paragraph| paragraph.text.len()).sum::<usize>() <= 1000 { cell } else { &[] }
}

impl Block {
    /// Makes a list item of the first of some blocks. A numbered heading stays a heading.
    pub fn item(depth: usize, label: Option<String>, content: Vec<Self>) -> impl Iterator<Item = Self> {
        let mut content = content.into_iter();
        let first = content.next().map(|first| match first {
            Self::Heading { level, text } if label.is_some() => {
                Self::Heading { level, text: text.labelled(label) }
            }
            Self::Heading { text, .. } | Self::Paragraph(text) => Self::Item { depth, label, text },
            other => other,
        });
        first.into_iter().chain(content)
    }

    /// Makes a footnote of some blocks.
    pub fn note(number: String, content: Vec<Self>) -> Vec<Self> {
        let mut paragraphs = content.into_iter().flat_map(Self::flatten);
        let first = Self::Note { number, text: paragraphs.next().unwrap_or_default() };
        [first].into_iter().chain(paragraphs.map(Self::Paragraph)).collect()
    }

    pub fn is_blank(&self) -> bool {
        matches!(self, Self::Heading { text, .. } | Self::Paragraph(text) | Self::Item { text, .. } if text.text.trim().is_empty())
    }

    /// The paragraphs that a block comes to inside a table's cell, where there is no structure. Each row
    /// of a nested table is one, with bars between its cells.
    pub fn flatten(self) -> Vec<Prose> {
        match self {
            Self::Item { label, text, .. } => vec![text.labelled(label)],
            Self::Heading { text, .. } | Self::Paragraph(text) | Self::Note { text, .. } => vec![text],
            Self::Table(rows) => {
                let cell = |paragraphs| Prose::joined(paragraphs, ", ");
                rows.into_iter().map(|row| Prose::joined(row.cells.into_iter().map(cell), " | ")).collect()
            }
            Self::PageStart => Vec::new(),
        }
    }
}

/// The reading of a document. With no text at all, its status is `no_text_layer`.
pub fn reading(blocks: &[Block], properties: Properties, style: Style) -> Reading {
    let numbers = blocks.iter().filter_map(|block| match block {
        Block::Note { number, .. } if style == Style::Markdown => Some(number.as_str()),
        _ => None,
    });
    let mut printer =
        Printer { writer: Writer::new(style), style, notes: &numbers.collect(), page_starts: Vec::new() };
    let mut open_items = Vec::new();
    for block in blocks.iter().filter(|block| !block.is_blank()) {
        printer.block(block, &mut open_items);
    }
    let text = printer.writer.finish();
    let past_space = |at: usize| text.get(at..).map_or(at, |rest| text.len() - rest.trim_start().len());
    let page_starts = printer.page_starts.into_iter().map(past_space).collect();
    let (status, detail) = match text.is_empty() {
        true => (TextStatus::NoTextLayer, Some("it holds no text".into())),
        false => (TextStatus::Ok, None),
    };
    let Properties { title, created, modified } = properties;
    let stated = title.as_deref().and_then(real_title);
    let title = if stated.as_deref().is_some_and(|title| is_borne_out(title, &text)) {
        stated
    } else {
        opening_heading(blocks).or(stated)
    };
    Reading { status, detail, title, text, page_starts, created, modified, ..Reading::default() }
}

/// A document that was made from another keeps the old title, whose words then do not open it. A short
/// text may just have no occasion to use them.
fn is_borne_out(title: &str, text: &str) -> bool {
    const OPENING: usize = 1500;
    let opening = text[..text.floor_char_boundary(OPENING)].to_lowercase();
    let title = title.to_lowercase();
    let words = || title.split(|character: char| !character.is_alphanumeric()).filter(|word| word.len() > 3);
    text.len() < OPENING || words().filter(|word| opening.contains(word)).count() * 2 >= words().count()
}

/// The first of the highest headings on the first page, if it comes early enough to be the title.
fn opening_heading(blocks: &[Block]) -> Option<String> {
    let opening = blocks.iter().skip_while(|block| matches!(block, Block::PageStart));
    let headings = opening
        .take_while(|block| !matches!(block, Block::PageStart))
        .filter(|block| !block.is_blank())
        .take(12)
        .filter_map(|block| {
            let Block::Heading { level, text } = block else { return None };
            Some((*level, real_title(&text.text)?))
        });
    headings.min_by_key(|(level, _)| *level).map(|(_, title)| title)
}

struct Printer<'a> {
    writer: Writer,
    style: Style,
    notes: &'a FxHashSet<&'a str>,
    page_starts: Vec<usize>,
}

impl Printer<'_> {
    /// `open_items` has, for each list item that the next may nest in, what the writer needs to leave it.
    fn block(&mut self, block: &Block, open_items: &mut Vec<usize>) {
        let depth = match block {
            Block::PageStart => return self.page_starts.push(self.writer.written()),
            Block::Item { depth, .. } => Some(*depth),
            _ => None,
        };
        let is_in_list = !open_items.is_empty();
        if let Some(outer) = open_items.drain(depth.unwrap_or(0).min(open_items.len())..).next() {
            self.writer.leave(outer);
        }
        self.writer.gap(if is_in_list && depth.is_some() { Gap::Item } else { Gap::Paragraph });
        match block {
            Block::Heading { level, text } => {
                let outer = self.writer.enter_heading((*level).clamp(1, 6));
                self.prose(text);
                self.writer.leave_heading(outer);
            }
            Block::Paragraph(text) => self.prose(text),
            Block::Item { label, text, .. } => {
                let is_number =
                    |label: &&str| label.strip_suffix(['.', ')']).is_some_and(|it| it.parse::<u16>().is_ok());
                let number = label.as_deref().filter(is_number).filter(|_| self.style == Style::Markdown);
                let marker = format!("{} ", number.unwrap_or("-"));
                open_items.push(self.writer.enter(&marker, &" ".repeat(marker.len())));
                if let Some(label) = label.as_deref().filter(|_| number.is_none()) {
                    self.writer.text(label);
                    self.writer.gap(Gap::Space);
                }
                self.prose(text);
            }
            Block::Table(rows) => self.table(rows),
            Block::Note { number, text } => {
                self.span("[^", number, "]:");
                self.writer.gap(Gap::Space);
                self.prose(text);
            }
            Block::PageStart => {}
        }
    }

    fn table(&mut self, rows: &[Row]) {
        let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        for (index, row) in rows.iter().enumerate() {
            if row.starts_page {
                self.page_starts.push(self.writer.written());
            }
            let is_plain = self.style == Style::Plain;
            let (opening, joint, closing) = if is_plain { ("", "\t", "") } else { ("| ", " | ", " |") };
            // Markdown fills out short rows itself, but takes the table's width from its header.
            let columns = if index == 0 || width <= 40 { width } else { row.cells.len() };
            let (mut line, mut page_starts) = (opening.to_owned(), Vec::new());
            for column in 0..columns {
                line.push_str(if column > 0 { joint } else { "" });
                let cell = self.cell(row.cells.get(column).map_or(&[], Vec::as_slice));
                page_starts.extend(cell.page_starts.iter().map(|at| line.len() + at));
                line.push_str(&cell.writer.finish());
            }
            line.push_str(closing);
            let line = line.trim_end();
            self.writer.line(line);
            let start = self.writer.written() - line.len();
            self.page_starts.extend(page_starts.into_iter().map(|at| start + at.min(line.len())));
            if index == 0 && !is_plain {
                self.writer.line(&format!("|{}", " --- |".repeat(width)));
            }
        }
    }

    fn cell(&self, paragraphs: &[Prose]) -> Self {
        let mut printer = Self { writer: Writer::one_line(self.style), page_starts: Vec::new(), ..*self };
        for paragraph in paragraphs {
            printer.writer.gap(Gap::Paragraph);
            printer.prose(paragraph);
        }
        printer
    }

    fn prose(&mut self, prose: &Prose) {
        let mut done = 0;
        for (at, mark) in &prose.marks {
            self.words(prose.text.get(done..*at).unwrap_or_default());
            done = *at;
            match mark {
                Mark::PageStart => self.page_starts.push(self.writer.written()),
                Mark::LineBreak => self.writer.gap(Gap::Line),
                Mark::LinkStart(url) => {
                    let target = url.as_str().replace('(', "%28").replace(')', "%29").replace('|', "%7C");
                    self.writer.open_span("[", format!("]({target})"));
                }
                Mark::StrikeStart => self.writer.open_span("~~", "~~".into()),
                Mark::End => self.writer.close_span(),
            }
        }
        self.words(prose.text.get(done..).unwrap_or_default());
    }

    /// Raised digits become references where there is such a footnote.
    fn words(&mut self, mut text: &str) {
        while let Some(at) = (!self.notes.is_empty()).then(|| text.find(|it| lowered(it).is_some())).flatten()
        {
            let (before, rest) = text.split_at(at);
            let after = rest.trim_start_matches(|character| lowered(character).is_some());
            let raised = &rest[..rest.len() - after.len()];
            let number: String = raised.chars().filter_map(lowered).collect();
            let unit = before.rsplit(|character: char| !character.is_alphabetic()).next();
            self.writer.text(before);
            if self.notes.contains(number.as_str()) && !matches!(unit, Some("m" | "cm" | "km" | "ft")) {
                self.span("[^", &number, "]");
            } else {
                self.writer.text(raised);
            }
            text = after;
        }
        self.writer.text(text);
    }

    fn span(&mut self, opening: &'static str, text: &str, closing: &str) {
        self.writer.open_span(opening, closing.into());
        self.writer.text(text);
        self.writer.close_span();
    }
}
