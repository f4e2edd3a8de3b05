//! Writes a document as Markdown or plain text.

use rustc_hash::FxHashSet;

use super::{Block, Mark, Prose, Row};
use crate::extract::Style;
use crate::extract::html::writer::{Gap, Writer};
use crate::extract::script::lowered;

const LONGEST_DESCRIPTION: usize = 1000;

/// The text, and the byte at which each page begins.
pub fn print(blocks: &[Block], style: Style) -> (String, Vec<usize>) {
    let numbers = blocks.iter().filter_map(|block| match block {
        Block::Note { number, .. } if style == Style::Markdown => Some(number.as_str()),
        _ => None,
    });
    let mut printer =
        Printer { writer: Writer::new(style), style, notes: &numbers.collect(), page_starts: Vec::new() };
    // Placeholders alone would pass for text.
    let has_words = blocks.iter().flat_map(Block::proses).any(|prose| !prose.text.trim().is_empty());
    let is_wanted = |block: &&Block| {
        !block.is_blank() && (has_words && style == Style::Markdown || !matches!(block, Block::Figure(_)))
    };
    let mut open_items = Vec::new();
    blocks.iter().filter(is_wanted).for_each(|block| printer.block(block, &mut open_items));
    let text = printer.writer.finish();
    let past_space = |at: usize| text.get(at..).map_or(at, |rest| text.len() - rest.trim_start().len());
    let page_starts = printer.page_starts.into_iter().map(past_space).collect();
    (text, page_starts)
}

/// What stands for a figure. Word's own guesses at a description, and names of files, are left out.
pub fn placeholder(description: Option<&str>) -> String {
    let description = description.unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ");
    let lower = description.to_lowercase();
    let is_junk = !lower.contains(char::is_alphabetic)
        || !lower.contains(' ') && lower.contains(|it: char| it.is_ascii_digit() || it == '_')
        || ["automatically generated", "ai-generated content", "\\", "://", ".png", ".jp", ".gif"]
            .iter()
            .any(|sign| lower.contains(sign));
    match is_junk {
        true => "(Image)".into(),
        false => format!("(Image: {})", &description[..description.floor_char_boundary(LONGEST_DESCRIPTION)]),
    }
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
            Block::Figure(description) => self.writer.text(&placeholder(description.as_deref())),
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
        let (mut done, mut open) = (0, Vec::new());
        for (at, mark) in &prose.marks {
            self.words(prose.text.get(done..*at).unwrap_or_default());
            done = *at;
            let edge = match mark {
                Mark::End => open.pop(),
                Mark::LinkStart(_) | Mark::StrikeStart => {
                    open.push(mark);
                    Some(mark)
                }
                _ => None,
            };
            // "26" struck out and "20" put after it must never read as 2620.
            let is_in_word = |(before, after): (&str, &str)| {
                before.ends_with(char::is_alphanumeric)
                    && after.starts_with(|it: char| it.is_alphanumeric() || it == '£')
            };
            if edge == Some(&Mark::StrikeStart) && prose.text.split_at_checked(*at).is_some_and(is_in_word) {
                self.writer.gap(Gap::Space);
            }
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
