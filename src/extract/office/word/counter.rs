//! Goes through the list items and numbered headings of a `.docx` file, to give each its label and level.

use office_oxide::docx::{BlockElement, DocxDocument, NumberFormat, Paragraph, ParagraphContent, RunContent};
use office_oxide::ir::{self, Element, InlineContent, TextSpan};
use rustc_hash::FxHashMap;

use super::{Facts, Labels, Level, List, named_depth};
use crate::extract::numbering::Numerals;
use crate::extract::xml::tags;

/// `numbering` is the part that defines the lists.
pub fn count(document: &DocxDocument, numbering: &str) -> Labels {
    let mut counter =
        Counter { document, linked_levels: linked_levels(numbering), labels: Labels::default() };
    counter.blocks(&document.body.elements);
    counter.labels
}

/// The level of a list that each style is tied to. Such a style need not state its level itself.
fn linked_levels(numbering: &str) -> FxHashMap<String, usize> {
    let mut level = 0;
    let links = tags(numbering).filter_map(|tag| {
        level = tag.number("w:ilvl").unwrap_or(level);
        Some((tag.attribute("w:val").filter(|_| tag.name() == "w:pStyle")?.into(), level))
    });
    links.collect()
}

struct Counter<'a> {
    document: &'a DocxDocument,
    linked_levels: FxHashMap<String, usize>,
    labels: Labels,
}

fn paragraphs(elements: &[BlockElement]) -> Vec<&Paragraph> {
    let mut all = Vec::new();
    for element in elements {
        match element {
            BlockElement::Paragraph(paragraph) => all.push(paragraph),
            BlockElement::Table(table) => all.extend(
                table.rows.iter().flat_map(|row| &row.cells).flat_map(|cell| paragraphs(&cell.content)),
            ),
        }
    }
    all
}

impl Counter<'_> {
    fn blocks(&mut self, elements: &[BlockElement]) {
        paragraphs(elements).into_iter().for_each(|paragraph| self.paragraph(paragraph));
    }

    /// What is in a paragraph's runs, less those that are hidden.
    fn contents<'p>(&self, paragraph: &'p Paragraph) -> Vec<&'p RunContent> {
        let runs = paragraph.content.iter().flat_map(|content| match content {
            ParagraphContent::Run(run) => std::slice::from_ref(run),
            ParagraphContent::Hyperlink(link) => &link.runs,
        });
        let style = paragraph.properties.as_ref().and_then(|own| own.style_id.as_deref());
        let is_hidden = |own| match &self.document.styles {
            Some(styles) => styles.effective_hidden(style, own),
            None => own.is_some_and(|own| own.hidden == Some(true)),
        };
        runs.filter(|run| !is_hidden(run.properties.as_ref())).flat_map(|run| &run.content).collect()
    }

    fn text(&self, paragraph: &Paragraph) -> String {
        let texts = self.contents(paragraph).into_iter().map(|content| match content {
            RunContent::Text(text) => text.as_str(),
            RunContent::Tab | RunContent::Break(_) => " ",
            _ => "",
        });
        texts.collect()
    }

    fn paragraph(&mut self, paragraph: &Paragraph) {
        let own = paragraph.properties.as_ref();
        let properties = match &self.document.styles {
            Some(styles) => styles.effective_paragraph_properties(own),
            None => own.cloned().unwrap_or_default(),
        };
        if let Some(list) = properties.numbering_ref.filter(|list| list.num_id != 0) {
            let style = own.filter(|own| own.numbering_ref.is_none()).and_then(|own| own.style_id.as_deref());
            let level = style.and_then(|style| self.linked_level(style)).unwrap_or(list.ilvl.into());
            let facts = Facts {
                label: self
                    .list(list.num_id)
                    .and_then(|it| self.labels.count(list.num_id as usize, &it, level)),
                depth: Some(
                    level.max(own.and_then(|own| self.named_depth(own.style_id.as_ref()?)).unwrap_or(0)),
                ),
                heading_level: properties
                    .outline_level
                    .map(|level| usize::from(level) + 1)
                    .filter(|&level| level < 10),
                anchored: self.anchored(paragraph),
                is_shaded: properties.shading.is_some(),
            };
            self.labels.add(&self.text(paragraph), facts);
        }
        for content in self.contents(paragraph) {
            if let RunContent::TextBox(elements) = content {
                self.blocks(elements);
            }
        }
    }

    fn linked_level(&self, style: &str) -> Option<usize> {
        let styles = &self.document.styles.as_ref()?.styles;
        let lineage = std::iter::successors(Some(style), |style| styles.get(*style)?.based_on.as_deref());
        lineage.take(10).find_map(|style| self.linked_levels.get(style).copied())
    }

    fn named_depth(&self, style: &str) -> Option<usize> {
        named_depth(self.document.styles.as_ref()?.styles.get(style)?.name.as_deref()?)
    }

    fn anchored(&self, paragraph: &Paragraph) -> Vec<Element> {
        let line = |text| {
            Element::Paragraph(ir::Paragraph {
                content: vec![InlineContent::Text(TextSpan::plain(text))],
                ..Default::default()
            })
        };
        let element = |content: &RunContent| match content {
            RunContent::TextBox(elements) => {
                paragraphs(elements).into_iter().map(|it| line(self.text(it))).collect()
            }
            RunContent::Drawing(drawing) => {
                Vec::from_iter(self.document.images.get(&drawing.relationship_id).map(|(bytes, _)| {
                    Element::Image(ir::Image {
                        alt_text: drawing.description.clone(),
                        data: Some(bytes.to_vec()),
                        display_width_emu: drawing.width.0.try_into().ok(),
                        display_height_emu: drawing.height.0.try_into().ok(),
                        ..Default::default()
                    })
                }))
            }
            _ => Vec::new(),
        };
        self.contents(paragraph).into_iter().flat_map(element).collect()
    }

    fn list(&self, number: u32) -> Option<List> {
        let definitions = self.document.numbering.as_ref()?;
        let instance = definitions.instances.get(&number)?;
        let level = |level: u8| {
            let own = definitions.resolve_level(number, level)?;
            let numerals = match own.format {
                NumberFormat::Bullet => None,
                NumberFormat::LowerLetter => Some("a"),
                NumberFormat::UpperLetter => Some("A"),
                NumberFormat::LowerRoman => Some("i"),
                NumberFormat::UpperRoman => Some("I"),
                _ => Some("1"),
            };
            Some(Level {
                start: definitions.resolve_start(number, level).unwrap_or(1),
                numerals: numerals.map(Numerals::like),
                pattern: own.level_text.clone(),
                restarts: instance.start_overrides.contains_key(&level),
            })
        };
        Some(List {
            definition: instance.abstract_num_id as usize,
            levels: std::array::from_fn(|it| level(it as u8).unwrap_or_default()),
        })
    }
}
