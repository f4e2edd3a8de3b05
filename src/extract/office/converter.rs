//! Makes our blocks of office_oxide's account of a Word or PowerPoint file.

use office_oxide::DocumentFormat;
use office_oxide::ir::{
    Element, HeaderFooter, Image, InlineContent, List, Note, Paragraph, Section, Table, TextSpan,
    VerticalAlign,
};
use rustc_hash::FxHashMap;

use super::Error;
use super::pictures::{Crop, EMUS_PER_POINT, Picture, Pictures};
use super::run::Run;
use super::table::{Builder, Span};
use super::word::{Facts, Supplement};
use crate::extract::colour::Colour;
use crate::extract::document::{Block, Mark, Prose, Running};
use crate::extract::symbols::Symbols;

pub struct Converter<'c, 'p, 'o> {
    format: DocumentFormat,
    supplement: Supplement,
    crops: FxHashMap<usize, Crop>,
    pictures: &'c mut Pictures<'p, 'o>,
    /// The number of each note that has been referred to, by whether it is an endnote and by its id.
    note_numbers: FxHashMap<(bool, u32), usize>,
    /// What lies behind the blocks being read, where that is known.
    background: Option<Colour>,
    is_body: bool,
}

impl<'c, 'p, 'o> Converter<'c, 'p, 'o> {
    pub fn new(
        format: DocumentFormat,
        supplement: Supplement,
        crops: FxHashMap<usize, Crop>,
        pictures: &'c mut Pictures<'p, 'o>,
    ) -> Self {
        let background = supplement.is_paper_bare.then_some(Colour::WHITE);
        Self {
            format,
            supplement,
            crops,
            pictures,
            note_numbers: FxHashMap::default(),
            background,
            is_body: true,
        }
    }

    pub fn document(mut self, sections: Vec<Section>) -> Result<Vec<Block>, Error> {
        let (mut body, mut headers, mut footers) = (Vec::new(), Vec::new(), Vec::new());
        for section in sections.into_iter().filter(|section| !section.hidden) {
            body.extend(
                matches!(self.format, DocumentFormat::Pptx | DocumentFormat::Ppt).then_some(Block::PageStart),
            );
            body.extend(self.blocks(&section.elements)?);
            body.extend(self.blocks(&section.speaker_notes.unwrap_or_default())?);
            headers.extend([section.first_page_header, section.header, section.even_page_header]);
            footers.extend([section.first_page_footer, section.footer, section.even_page_footer]);
        }
        self.is_body = false;
        let mut running = |parts: Vec<Option<HeaderFooter>>| {
            self.blocks(&parts.into_iter().flatten().flat_map(|part| part.content).collect::<Vec<_>>())
        };
        Ok(Running { headers: running(headers)?, footers: running(footers)? }.around(body))
    }

    fn blocks(&mut self, elements: &[Element]) -> Result<Vec<Block>, Error> {
        let mut blocks = Vec::new();
        for element in elements {
            match element {
                Element::Heading(heading) => {
                    let facts = self.facts(&heading.content);
                    let text = self.prose(&heading.content, heading.background_color).labelled(facts.label);
                    blocks.push(Block::Heading { level: heading.level.into(), text });
                }
                Element::Paragraph(paragraph) => blocks.push(self.paragraph(paragraph)),
                Element::List(list) => self.list(list, 0, &mut blocks)?,
                Element::Table(table) => blocks.extend(self.table(table)?),
                Element::TextBox(text_box) => blocks.extend(self.blocks_on(None, &text_box.content)?),
                Element::Image(image) if self.is_body && !image.decorative => {
                    blocks.extend(self.image(image))
                }
                Element::CodeBlock(code) => blocks.push(Block::Paragraph(code.content.as_str().into())),
                Element::Footnote(note) => blocks.extend(self.note(note, false)?),
                Element::Endnote(note) => blocks.extend(self.note(note, true)?),
                _ => {}
            }
        }
        Ok(blocks)
    }

    fn blocks_on(&mut self, background: Option<Colour>, elements: &[Element]) -> Result<Vec<Block>, Error> {
        let outer = std::mem::replace(&mut self.background, background);
        let blocks = self.blocks(elements);
        self.background = outer;
        blocks
    }

    fn facts(&mut self, content: &[InlineContent]) -> Facts {
        let text: String = content.iter().filter_map(span).map(|span| span.text.as_str()).collect();
        self.supplement.labels.take(&text)
    }

    fn image(&mut self, image: &Image) -> Vec<Block> {
        let bytes = image.data.as_deref().unwrap_or_default();
        // A slide's plain shapes come as pictures with no content.
        if bytes.is_empty() && image.alt_text.is_none() {
            return Vec::new();
        }
        let side =
            image.display_width_emu.min(image.display_height_emu).map(|side| side as f32 / EMUS_PER_POINT);
        let crop = self.crops.get(&bytes.len()).cloned();
        self.pictures.blocks(Picture { bytes, description: image.alt_text.clone(), side, crop })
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

    fn list(&mut self, list: &List, depth: usize, blocks: &mut Vec<Block>) -> Result<(), Error> {
        for (count, item) in (list.start_number.unwrap_or(1)..=u32::MAX).zip(&list.items) {
            let mut rest = item.content.as_slice();
            if let [Element::Paragraph(first), after @ ..] = rest {
                let facts = self.facts(&first.content);
                let background = self.background.take_if(|_| facts.is_shaded);
                let text = self.prose(&first.content, first.background_color);
                self.background = self.background.or(background);
                let is_counted = self.format != DocumentFormat::Docx && list.ordered;
                let label = facts.label.or(is_counted.then(|| format!("{count}.")));
                blocks.push(match facts.heading_level {
                    Some(level) => Block::Heading { level, text: text.labelled(label) },
                    None => Block::Item { depth: facts.depth.unwrap_or(depth), label, text },
                });
                blocks.extend(self.blocks_on(None, &facts.anchored)?);
                rest = after;
            }
            blocks.extend(self.blocks(rest)?);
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
                let background = cell
                    .background_color
                    .map(Colour)
                    .or(self.background.filter(|_| self.supplement.are_tables_bare));
                builder.cell(self.blocks_on(background, &cell.content)?, span)?;
            }
            builder.end_row();
        }
        Ok(builder.finish())
    }

    fn paragraph(&mut self, paragraph: &Paragraph) -> Block {
        let text = self.prose(&paragraph.content, paragraph.background_color);
        match paragraph.style.as_deref() {
            Some("Title") => Block::title(text),
            _ => Block::paragraph(text),
        }
    }

    fn prose(&mut self, content: &[InlineContent], shading: Option<[u8; 3]>) -> Prose {
        let background = shading.map(Colour).or(self.background);
        let mut prose = Prose::default();
        for part in content {
            match part {
                InlineContent::Text(span) => run(span, background, self.format).write(&span.text, &mut prose),
                InlineContent::LineBreak => prose.mark(Mark::LineBreak),
                InlineContent::FootnoteRef(note) | InlineContent::EndnoteRef(note) => {
                    let next = self.note_numbers.len() + 1;
                    let key = (matches!(part, InlineContent::EndnoteRef(_)), note.note_id);
                    prose.push_raised(&self.note_numbers.entry(key).or_insert(next).to_string());
                }
                _ => {}
            }
        }
        prose
    }
}

fn span(part: &InlineContent) -> Option<&TextSpan> {
    if let InlineContent::Text(span) = part { Some(span) } else { None }
}

fn run(span: &TextSpan, background: Option<Colour>, format: DocumentFormat) -> Run<'_> {
    // Word's shading comes as a highlighter. They hide different words only when black, and `tidy` keeps pure black for
    // the highlighter.
    let marking = span.highlight.map(Colour);
    Run {
        ink: span.color.map(Colour),
        background: marking.or(background),
        highlight: marking.filter(|colour| format != DocumentFormat::Docx || *colour == Colour::BLACK),
        size: span.font_size_half_pt.map(|half_points| half_points as f32 / 2.0),
        is_bold: span.bold,
        is_struck: span.strikethrough,
        is_raised: span.vertical_align == Some(VerticalAlign::Superscript),
        symbols: span.font_name.as_deref().and_then(Symbols::of),
        link: span.hyperlink.as_deref(),
    }
}
