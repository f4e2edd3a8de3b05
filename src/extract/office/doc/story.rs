//! Reads one story of a `.doc` file: its body, a header, a note or a text box.

use std::ops::Range;

use super::fields::Fields;
use super::format::{Format, Letters};
use super::{Reader, drawings};
use crate::extract::colour::Colour;
use crate::extract::document::Block;
use crate::extract::office::binary::number;
use crate::extract::office::flow::{Cell, Flow, Paragraph};
use crate::extract::office::pictures::{TWIPS_PER_POINT, is_off_page};
use crate::extract::office::run::Run;
use crate::extract::office::word::named_depth;
use crate::extract::office::{Error, NESTING_LIMIT};

/// Characters that stand for something else.
const PICTURE: u16 = 0x01;
const CELL_END: u16 = 0x07;
const SHAPE: u16 = 0x08;
const LINE_END: u16 = 0x0b;
const PAGE_END: u16 = 0x0c;
const PARAGRAPH_END: u16 = 0x0d;
const COLUMN_END: u16 = 0x0e;
const FIELD_START: u16 = 0x13;
const FIELD_RESULT: u16 = 0x14;
const FIELD_END: u16 = 0x15;
const HARD_HYPHEN: u16 = 0x1e;

#[derive(Default)]
struct Story {
    flow: Flow,
    fields: Fields,
}

impl Reader<'_, '_, '_> {
    /// `background` is what lies behind the story, where that is known.
    pub(super) fn story(
        &mut self,
        places: Range<usize>,
        background: Option<Colour>,
    ) -> Result<Vec<Block>, Error> {
        if self.depth == NESTING_LIMIT {
            return Err(Error::Nesting);
        }
        self.depth += 1;
        let (mut story, mut cells) = (Story::default(), None::<&Format>);
        let paragraphs = self.paragraphs_in(places);
        for (index, (places, format)) in paragraphs.iter().enumerate() {
            if format.ends_row {
                match format.nesting {
                    0 | 1 => story.flow.end_row(&cells.take().unwrap_or(format).cells),
                    _ => story.flow.end_nested_row(),
                }
                continue;
            }
            // Only the mark at the end of a row describes its cells.
            let row_end = || {
                let mut rest = paragraphs[index..].iter().map(|(_, format)| format);
                rest.find(|it| it.nesting == 0 || it.nesting == 1 && it.ends_row).unwrap_or(format)
            };
            cells = (format.nesting > 0).then(|| cells.unwrap_or_else(row_end));
            let background = match cells {
                None => background,
                Some(row) => (row.cells.get(story.flow.column()).filter(|_| format.nesting == 1))
                    .and_then(|Cell { fill, .. }| fill.over(background.filter(|_| !row.may_shade_cells))),
            };
            self.paragraph(places.clone(), format, format.fill.over(background), &mut story)?;
        }
        self.depth -= 1;
        story.flow.finish()
    }

    /// Each takes in the mark that ends it, whose format is the paragraph's.
    fn paragraphs_in(&self, places: Range<usize>) -> Vec<(Range<usize>, Format)> {
        let (mut start, end) = (places.start, places.end.min(self.characters.len()));
        let stretch = |place: usize| self.characters.get(place).map(|&it| self.paragraphs.number(it));
        let is_end = |&place: &usize| match self.characters[place].unit {
            PARAGRAPH_END | CELL_END => true,
            // It ends a section, or else is a break inside a paragraph.
            PAGE_END if stretch(place) != stretch(place + 1) => true,
            _ => place + 1 == end,
        };
        let paragraph = |mark: usize| {
            let format =
                Format::of(self.paragraphs.properties(self.characters[mark]), &self.styles, &self.file.data);
            (std::mem::replace(&mut start, mark + 1)..mark + 1, format)
        };
        (places.start..end).filter(is_end).map(paragraph).collect()
    }

    fn paragraph(
        &mut self,
        places: Range<usize>,
        format: &Format,
        background: Option<Colour>,
        story: &mut Story,
    ) -> Result<(), Error> {
        let (characters, styled) = (self.characters, Letters::default().in_style(format.style, &self.styles));
        let (mut start, mut is_seen) = (places.start, true);
        while start < places.end {
            // A run of plain letters that are set alike, or else one character that stands for something.
            let is_plain =
                |place: usize| characters[place].unit >= 0x20 && !self.note_marks.contains_key(&place);
            let run = self.runs.number(characters[start]);
            let goes_on = |place: usize| {
                is_plain(start) && is_plain(place) && self.runs.number(characters[place]) == run
            };
            let end = (start + 1..places.end).find(|&place| !goes_on(place)).unwrap_or(places.end);
            let letters = styled.in_run(self.runs.properties(characters[start]), &self.styles);
            is_seen &= !letters.is_hidden && !letters.is_deleted;
            self.run(start..end, letters, background, story)?;
            start = end;
        }
        let mark = characters[places.end - 1].unit;
        let ends_cell = mark == CELL_END || format.ends_nested_cell;
        // Word counts an empty item, but not one that is hidden or deleted.
        let is_counted = !story.flow.prose.text.trim().is_empty() || is_seen && mark != PAGE_END;
        let list = format.list.checked_sub(1).and_then(|index| self.lists.get(index)).filter(|_| is_counted);
        let style = self.styles.0.get(format.style).map_or("", |style| &style.name);
        let paragraph = Paragraph {
            nesting: format.nesting,
            heading_level: format.heading_level,
            is_title: style == "Title",
            list_depth: list.map(|_| format.list_level.max(named_depth(style).unwrap_or(0))),
            label: list.and_then(|list| self.labels.count(format.list, list, format.list_level)),
        };
        if ends_cell { story.flow.end_cell(paragraph) } else { story.flow.end_paragraph(paragraph) }
    }

    fn run(
        &mut self,
        places: Range<usize>,
        letters: Letters,
        background: Option<Colour>,
        Story { flow, fields }: &mut Story,
    ) -> Result<(), Error> {
        let (file, place) = (self.file, places.start);
        let units: Vec<u16> = self.characters[places].iter().map(|character| character.unit).collect();
        let text = match (units[0], letters.symbol) {
            (FIELD_START, _) => {
                fields.begin();
                return Ok(());
            }
            (FIELD_RESULT, _) => {
                fields.begin_result();
                return Ok(());
            }
            (FIELD_END, _) => fields.end(&file.data).unwrap_or_default(),
            (LINE_END, _) => "\n".into(),
            (0x09, _) => "\t".into(),
            (PAGE_END | COLUMN_END, _) => " ".into(),
            (HARD_HYPHEN, _) => "-".into(),
            (..0x20, _) => String::new(),
            (_, Some((_, code))) => String::from_utf16_lossy(&[code]),
            _ => String::from_utf16_lossy(&units),
        };
        let data_at = letters.data_at.filter(|_| units[0] == PICTURE);
        if letters.is_deleted || fields.take(&text, data_at) || letters.is_hidden {
            return Ok(());
        }
        if let Some(note) = self.note_marks.remove(&place) {
            self.note_count += 1;
            let number = self.note_count.to_string();
            flow.prose.push_raised(&number);
            let note = Block::note(number, self.story(note, None)?);
            self.notes.extend(note);
        } else if units[0] == SHAPE {
            flow.anchored.extend(self.shapes(place)?);
        } else if let Some(picture) =
            data_at.filter(|_| self.is_body).and_then(|at| drawings::inline(file.data.get(at..)?))
        {
            flow.anchored.extend(self.pictures.blocks(picture));
        } else if !text.is_empty() {
            let font = letters.symbol.map_or(letters.font, |(font, _)| font);
            let run = Run {
                ink: letters.ink,
                background: letters.fill.over(background),
                highlight: letters.highlight,
                size: letters.half_points.map(|half_points| half_points as f32 / 2.0),
                is_bold: letters.is_bold,
                is_struck: letters.is_struck || letters.is_struck_twice,
                is_raised: letters.is_raised,
                symbols: self.fonts.get(font).copied().flatten(),
                link: fields.link(),
            };
            run.write(&text, &mut flow.prose);
        }
        Ok(())
    }

    /// The text boxes and pictures that are anchored at a place.
    fn shapes(&mut self, place: usize) -> Result<Vec<Block>, Error> {
        let Some(anchor) = self.anchors.remove(&place) else { return Ok(Vec::new()) };
        let [left, top, right, bottom] =
            [4, 8, 12, 16].map(|at| number::<4>(anchor, at).unwrap_or(0) as i32 as f32);
        let group =
            number::<4>(anchor, 0).and_then(|id| self.drawings.groups.remove(&id)).unwrap_or_default();
        let mut blocks = Vec::new();
        if is_off_page(left / TWIPS_PER_POINT, right / TWIPS_PER_POINT)
            || group.first().is_some_and(|shape| shape.is_hidden)
        {
            return Ok(blocks);
        }
        for shape in group.iter().filter(|shape| !shape.is_hidden) {
            if let Some(picture) =
                self.drawings.picture(shape, [right - left, bottom - top]).filter(|_| self.is_body)
            {
                blocks.extend(self.pictures.blocks(picture));
            }
            if let Some(text) = self.text_boxes.remove(&shape.id) {
                blocks.extend(self.story(text, None)?);
            }
        }
        if self.is_body
            && blocks.iter().all(Block::is_blank)
            && group.iter().any(|shape| shape.is_opaque_box && !shape.is_behind_text)
        {
            self.pictures.note_patch((right - left).min(bottom - top) / TWIPS_PER_POINT);
        }
        Ok(blocks)
    }
}
