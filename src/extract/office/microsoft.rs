//! Word, Excel and PowerPoint, old and new, through office_oxide.

use std::io::Cursor;

use office_oxide::doc::DocError;
use office_oxide::ir::{
    Element, InlineContent, List, Note, Paragraph, Section, Table, TableCell, VerticalAlign,
};
use office_oxide::options::ParseOptions;
use office_oxide::ppt::PptError;
use office_oxide::xls::XlsError;
use office_oxide::{Document, DocumentFormat, OfficeError};
use rustc_hash::FxHashMap;

use super::table::{Builder, Span};
use super::word_labels::{Labels, Numbered};
use super::{Content, Error, PART_LIMIT_MB};
use crate::extract::Style;
use crate::extract::document::{Block, Mark, Prose};
use crate::extract::properties::{Properties, iso_date};
use crate::extract::symbols::Symbols;

pub fn read(body: Vec<u8>, format: DocumentFormat, style: Style) -> Result<Content, Error> {
    let mut options = ParseOptions::default();
    options.limits.part_bytes = PART_LIMIT_MB << 20;
    options.limits.package_bytes = 4 * options.limits.part_bytes;
    let document =
        Document::from_reader_with(Cursor::new(body), format, &options).map_err(|error| match error {
            OfficeError::Doc(DocError::Encrypted)
            | OfficeError::Ppt(PptError::Encrypted)
            | OfficeError::Xls(XlsError::Encrypted | XlsError::EncryptionNotSupported(_)) => Error::Encrypted,
            OfficeError::UnsupportedFormat(why) if why.contains("password") => Error::Encrypted,
            other => Error::damaged(other),
        })?;
    let loss = document.damage().into_iter().find(|damage| damage.is_loss());
    let tree = document.to_ir();
    let labels = document.as_docx().map(Labels::of).unwrap_or_default();
    drop(document);
    let mut converter =
        Converter { format: tree.metadata.format, labels, note_numbers: FxHashMap::default() };
    let mut blocks = Vec::new();
    for section in tree.sections.into_iter().filter(|section| !section.hidden) {
        converter.section(section, style, &mut blocks)?;
    }
    let [created, modified] = [tree.metadata.created, tree.metadata.modified].map(|date| iso_date(&date?));
    let properties = Properties { title: tree.metadata.title, created, modified, language: None };
    Ok(Content {
        blocks,
        properties,
        loss: loss.map(|damage| format!("part of it could not be read: {damage}")),
    })
}

/// A cell whose format is only a time, which office_oxide leaves as a fraction of a day.
fn time_shown(cell: &TableCell) -> Option<String> {
    let days = cell.raw_number.filter(|days| (0.0..1.0).contains(days))?;
    let format = cell.number_format.as_deref()?.to_ascii_lowercase();
    if !format.contains("h:m") || format.contains("yy") || format.contains("dd") {
        return None;
    }
    let seconds = (days * 86_400.0).round() as u32;
    let time = format!("{:02}:{:02}", seconds / 3600, seconds / 60 % 60);
    Some(if format.contains(":s") { format!("{time}:{:02}", seconds % 60) } else { time })
}

struct Converter {
    format: DocumentFormat,
    labels: Labels,
    /// The number of each note that has been referred to, by whether it is an endnote and by its id.
    note_numbers: FxHashMap<(bool, u32), usize>,
}

impl Converter {
    fn section(&mut self, section: Section, style: Style, blocks: &mut Vec<Block>) -> Result<(), Error> {
        match self.format {
            DocumentFormat::Pptx | DocumentFormat::Ppt => blocks.push(Block::PageStart),
            DocumentFormat::Xlsx | DocumentFormat::Xls => {
                let name = section.title.filter(|_| !section.elements.is_empty());
                blocks.extend(name.map(|name| Block::Heading { level: 2, text: name.into() }));
            }
            DocumentFormat::Docx | DocumentFormat::Doc => {}
        }
        // A first page's own header is a letterhead, and does not run.
        let headers = [section.first_page_header, section.header.filter(|_| style == Style::Plain)];
        let footers = [section.first_page_footer, section.footer.filter(|_| style == Style::Plain)];
        let [headers, footers] =
            [headers, footers].map(|parts| parts.into_iter().flatten().flat_map(|part| part.content));
        let notes = section.speaker_notes.into_iter().flatten();
        let elements: Vec<Element> = headers.chain(section.elements).chain(notes).chain(footers).collect();
        blocks.extend(self.blocks(&elements)?);
        Ok(())
    }

    fn blocks(&mut self, elements: &[Element]) -> Result<Vec<Block>, Error> {
        let mut blocks = Vec::new();
        for element in elements {
            match element {
                Element::Heading(heading) => {
                    let text = self.prose(&heading.content);
                    let label = self.labels.take(&text.text).label;
                    blocks.push(Block::Heading { level: heading.level.into(), text: text.labelled(label) });
                }
                Element::Paragraph(paragraph) => blocks.push(self.paragraph(paragraph)),
                Element::List(list) => self.list(list, 0, &mut blocks)?,
                Element::Table(table) => blocks.extend(self.table(table)?),
                Element::TextBox(text_box) => blocks.extend(self.blocks(&text_box.content)?),
                Element::CodeBlock(code) => blocks.push(Block::Paragraph(code.content.as_str().into())),
                Element::Footnote(note) => blocks.extend(self.note(note, false)?),
                Element::Endnote(note) => blocks.extend(self.note(note, true)?),
                _ => {}
            }
        }
        Ok(blocks)
    }

    fn note(&mut self, note: &Note, is_endnote: bool) -> Result<Vec<Block>, Error> {
        let content = self.blocks(&note.content)?;
        Ok(match self.note_numbers.get(&(is_endnote, note.id)) {
            Some(number) => Block::note(number.to_string(), content),
            // Notes in the old format come without their references. The rest are reviewers' comments.
            None if matches!(note.marker.as_deref(), Some("footnote" | "endnote")) => content,
            None => Vec::new(),
        })
    }

    /// Lists in the old Word format are never numbered, as office_oxide takes some bullets for numbers.
    fn list(&mut self, list: &List, depth: usize, blocks: &mut Vec<Block>) -> Result<(), Error> {
        for (count, item) in (list.start_number.unwrap_or(1)..=u32::MAX).zip(&list.items) {
            let mut content = self.blocks(&item.content)?.into_iter();
            if let Some(first) = content.next() {
                blocks.extend(first.flatten().into_iter().map(|text| {
                    let Numbered { label, heading_level } = self.labels.take(&text.text);
                    let is_counted = self.format == DocumentFormat::Pptx && list.ordered;
                    match heading_level {
                        Some(level) => Block::Heading { level, text: text.labelled(label) },
                        None => Block::Item {
                            depth,
                            label: label.or(is_counted.then(|| format!("{count}."))),
                            text,
                        },
                    }
                }));
            }
            blocks.extend(content);
            if let Some(nested) = &item.nested {
                self.list(nested, depth + 1, blocks)?;
            }
        }
        Ok(())
    }

    fn table(&mut self, table: &Table) -> Result<Vec<Block>, Error> {
        let mut builder = Builder::default();
        for row in &table.rows {
            for cell in &row.cells {
                let span = Span { columns: cell.col_span as usize, rows: cell.row_span as usize };
                let content = match time_shown(cell) {
                    Some(time) => vec![Block::Paragraph(time.into())],
                    None => self.blocks(&cell.content)?,
                };
                builder.cell(content, span)?;
            }
            builder.end_row();
        }
        Ok(builder.finish())
    }

    /// Many authors make a heading by putting a short paragraph in bold.
    fn paragraph(&mut self, paragraph: &Paragraph) -> Block {
        let is_bold = |part: &InlineContent| matches!(part, InlineContent::Text(span) if span.bold || span.text.trim().is_empty());
        let text = self.prose(&paragraph.content);
        let reads_as_heading =
            text.text.len() < 100 && !text.text.trim_end().ends_with(['.', ',', ';', ':', '…']);
        if reads_as_heading && paragraph.content.iter().all(is_bold) {
            Block::Heading { level: 3, text }
        } else {
            Block::Paragraph(text)
        }
    }

    fn prose(&mut self, content: &[InlineContent]) -> Prose {
        let mut prose = Prose::default();
        let is_alike = |a: &InlineContent, b: &InlineContent| match (a, b) {
            (InlineContent::Text(a), InlineContent::Text(b)) => {
                (&a.hyperlink, a.strikethrough) == (&b.hyperlink, b.strikethrough)
            }
            _ => false,
        };
        for run in content.chunk_by(is_alike) {
            let is_marked = match &run[0] {
                InlineContent::Text(span) if span.strikethrough => {
                    prose.mark(Mark::StrikeStart);
                    true
                }
                InlineContent::Text(span) => {
                    span.hyperlink.as_deref().is_some_and(|address| prose.start_link(address))
                }
                _ => false,
            };
            run.iter().for_each(|part| self.inline(part, &mut prose));
            if is_marked {
                prose.mark(Mark::End);
            }
        }
        prose
    }

    fn inline(&mut self, part: &InlineContent, prose: &mut Prose) {
        match part {
            InlineContent::Text(span) if span.vertical_align == Some(VerticalAlign::Superscript) => {
                prose.push_raised(&span.text)
            }
            InlineContent::Text(span) => match span.font_name.as_deref().and_then(Symbols::of) {
                Some(symbols) => prose.push_lines(&symbols.shown(&span.text)),
                None => prose.push_lines(&span.text),
            },
            InlineContent::LineBreak => prose.mark(Mark::LineBreak),
            InlineContent::FootnoteRef(note) | InlineContent::EndnoteRef(note) => {
                let next = self.note_numbers.len() + 1;
                let key = (matches!(part, InlineContent::EndnoteRef(_)), note.note_id);
                prose.push_raised(&self.note_numbers.entry(key).or_insert(next).to_string());
            }
            _ => {}
        }
    }
}
