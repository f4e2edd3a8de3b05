//! Word's format from 1997 to 2003.
//!
//! office_oxide gives its words but not their shading, their numbers, or where notes and pictures stand, so
//! it cannot tell what a reader sees. It is left the older and rarer files that are not read here.

mod drawings;
mod fields;
mod file;
mod format;
mod lists;
mod story;

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Error;
use super::binary::{counted, number};
use super::pictures::Pictures;
use super::word::{Labels, List};
use crate::extract::colour::Colour;
use crate::extract::document::{Block, Running};
use crate::extract::symbols::Symbols;
use drawings::Drawings;
use file::{Character, File, Part, Stretches, Styles, Table};

/// The bytes that describe an anchor, a text box and a section.
const ANCHOR: usize = 26;
const TEXT_BOX: usize = 22;
const SECTION: usize = 12;

struct Reader<'a, 'p, 'o> {
    file: &'a File,
    characters: &'a [Character],
    runs: Stretches<'a>,
    paragraphs: Stretches<'a>,
    styles: Styles<'a>,
    fonts: Vec<Option<Symbols>>,
    lists: Vec<List>,
    labels: Labels,
    drawings: Drawings<'a>,
    pictures: &'a mut Pictures<'p, 'o>,
    /// By the place of its mark, each note's text and each shape's anchor. These and the text boxes are
    /// taken out as they are read.
    note_marks: FxHashMap<usize, Range<usize>>,
    anchors: FxHashMap<usize, &'a [u8]>,
    /// By the id of their shapes.
    text_boxes: FxHashMap<usize, Range<usize>>,
    notes: Vec<Block>,
    note_count: usize,
    /// How many stories are being read, as a note or a text box lies within another story.
    depth: usize,
    is_body: bool,
}

/// `None` for a file that is damaged, older than Word 97, or "fast saved" with changes of format.
pub fn read(body: &[u8], pictures: &mut Pictures) -> Option<Result<Vec<Block>, Error>> {
    let file = &File::open(body)?;
    let placed = |table, part, size| {
        let start = file.part(part).start;
        file.entries(table, size)
            .into_iter()
            .map(move |(own, entry)| (start + own.start..start + own.end, entry))
    };
    let notes = |marks, texts, part| {
        placed(marks, Part::Body, 2)
            .zip(placed(texts, part, 0))
            .map(|((mark, _), (text, _))| (mark.start, text))
    };
    let reader = Reader {
        file,
        characters: &file.characters()?,
        runs: file.runs(),
        paragraphs: file.paragraphs(),
        styles: file.styles(),
        fonts: file.fonts(),
        lists: lists::read(file.table_on(Table::ListDefinitions).0, file.table(Table::Lists))
            .unwrap_or_default(),
        labels: Labels::default(),
        drawings: Drawings::floating(file.table(Table::Drawings), &file.main),
        pictures,
        note_marks: notes(Table::FootnoteMarks, Table::Footnotes, Part::Footnotes)
            .chain(notes(Table::EndnoteMarks, Table::Endnotes, Part::Endnotes))
            .collect(),
        anchors: placed(Table::Anchors, Part::Body, ANCHOR)
            .chain(placed(Table::RunningAnchors, Part::Running, ANCHOR))
            .map(|(place, anchor)| (place.start, anchor))
            .collect(),
        text_boxes: placed(Table::TextBoxes, Part::TextBoxes, TEXT_BOX)
            .chain(placed(Table::RunningTextBoxes, Part::RunningTextBoxes, TEXT_BOX))
            .filter_map(|(text, entry)| Some((number::<4>(entry, 14)?, text)))
            .collect(),
        notes: Vec::new(),
        note_count: 0,
        depth: 0,
        is_body: true,
    };
    Some(reader.document())
}

impl Reader<'_, '_, '_> {
    fn document(mut self) -> Result<Vec<Block>, Error> {
        let paper = (!self.has_backdrop()).then_some(Colour::WHITE);
        let mut body = self.story(self.file.part(Part::Body), paper)?;
        body.append(&mut self.notes);
        self.is_body = false;
        Ok(self.running(paper)?.around(body))
    }

    /// Whether a shape or a page's colour may lie behind some text. A header's shapes lie behind the body.
    fn has_backdrop(&self) -> bool {
        const DOES_NOT_WRAP: usize = 3;
        const IS_BELOW_TEXT: usize = 0x4000;
        let body = self.file.part(Part::Body);
        let is_backdrop = |(place, anchor): (&usize, &&[u8])| {
            let flags = number::<2>(anchor, 20).unwrap_or(0);
            let shape = number::<4>(anchor, 0).and_then(|id| self.drawings.groups.get(&id)?.first());
            flags >> 5 & 0x0f == DOES_NOT_WRAP
                && (flags & IS_BELOW_TEXT != 0
                    || !body.contains(place)
                    || shape.is_some_and(|it| it.is_behind_text))
        };
        self.drawings.has_page_colour() || self.anchors.iter().any(is_backdrop)
    }

    /// After six separators of notes, each section has a header and a footer for even, odd and first pages.
    fn running(&mut self, paper: Option<Colour>) -> Result<Running, Error> {
        const HAS_TITLE_PAGE: (usize, &[u8]) = (0x300a, &[1]);
        let file = self.file;
        let has_even_pages = number::<1>(file.table(Table::Settings), 0).is_some_and(|flags| flags & 1 != 0);
        let properties = |section: &[u8]| counted::<2>(&mut file.main.get(number::<4>(section, 2)?..)?, 1);
        let has_title_page = (file.entries(Table::Sections, SECTION).into_iter())
            .filter_map(|(_, section)| properties(section))
            .any(|own| format::properties(own).any(|property| property == HAS_TITLE_PAGE));
        let (start, mut running) = (file.part(Part::Running).start, Running::default());
        let stories = file.entries(Table::Running, 0);
        for section in stories.as_chunks::<6>().0.iter().skip(1) {
            for (is_shown, [header, footer]) in
                [(has_title_page, [4, 5]), (true, [1, 3]), (has_even_pages, [0, 2])]
            {
                let places = |index: usize| start + section[index].0.start..start + section[index].0.end;
                if is_shown {
                    running.headers.extend(self.story(places(header), paper)?);
                    running.footers.extend(self.story(places(footer), paper)?);
                }
            }
        }
        Ok(running)
    }
}
