//! The tables of a `.doc` file: its characters, and the properties that apply to each ([MS-DOC] 2.4).

use std::ops::Range;

use encoding_rs::{UTF_16LE, WINDOWS_1252};

use crate::extract::office::binary::{counted, number, stream};
use crate::extract::symbols::Symbols;

/// By its place in the list that the file's header has of them.
#[derive(Clone, Copy)]
pub enum Table {
    Styles = 1,
    FootnoteMarks = 2,
    Footnotes = 3,
    Sections = 6,
    Running = 11,
    LetterPages = 12,
    ParagraphPages = 13,
    Fonts = 15,
    Settings = 31,
    Pieces = 33,
    Anchors = 40,
    RunningAnchors = 41,
    EndnoteMarks = 46,
    Endnotes = 47,
    Drawings = 50,
    TextBoxes = 56,
    RunningTextBoxes = 58,
    ListDefinitions = 73,
    Lists = 74,
}

/// The parts of the text, by their order in it.
#[derive(Clone, Copy)]
pub enum Part {
    Body = 0,
    Footnotes = 1,
    Running = 2,
    Endnotes = 5,
    TextBoxes = 6,
    RunningTextBoxes = 7,
}

const WORD_97: usize = 0xc1;
const PAGE: usize = 512;
const LONGEST_LINEAGE: usize = 12;

pub struct File {
    pub main: Vec<u8>,
    tables: Vec<u8>,
    /// Pictures, form fields, and properties too long for a page.
    pub data: Vec<u8>,
}

/// One UTF-16 unit of the text.
#[derive(Clone, Copy)]
pub struct Character {
    pub unit: u16,
    /// Where it is in the main stream, which is how its properties are found.
    pub stored_at: u32,
}

/// Where each run or paragraph ends in the main stream, and its properties.
pub struct Stretches<'a>(Vec<(usize, &'a [u8])>);

impl<'a> Stretches<'a> {
    pub fn number(&self, character: Character) -> usize {
        self.0.partition_point(|&(end, _)| end <= character.stored_at as usize)
    }

    pub fn properties(&self, character: Character) -> &'a [u8] {
        self.0.get(self.number(character)).map_or(&[], |&(_, properties)| properties)
    }
}

#[derive(Default)]
pub struct Style<'a> {
    pub name: String,
    base: Option<usize>,
    pub paragraph: &'a [u8],
    pub letters: &'a [u8],
}

/// By number.
pub struct Styles<'a>(pub Vec<Style<'a>>);

impl<'a> Styles<'a> {
    /// A style, after those that it is based on.
    pub fn lineage(&self, number: usize) -> impl Iterator<Item = &Style<'a>> {
        let upwards = std::iter::successors(self.0.get(number), |style| self.0.get(style.base?));
        upwards.take(LONGEST_LINEAGE).collect::<Vec<_>>().into_iter().rev()
    }
}

impl File {
    /// `None` for a file that is damaged, or older than Word 97.
    pub fn open(body: &[u8]) -> Option<Self> {
        let main = stream(body, "WordDocument").filter(|main| number::<2>(main, 2) >= Some(WORD_97))?;
        let tables = stream(body, if number::<2>(&main, 10)? & 0x200 == 0 { "0Table" } else { "1Table" })?;
        Some(Self { main, tables, data: stream(body, "Data").unwrap_or_default() })
    }

    /// All from the start of a table on, and the length that is stated for it.
    pub fn table_on(&self, table: Table) -> (&[u8], usize) {
        let [start, length] =
            [0, 4].map(|part| number::<4>(&self.main, 0x9a + table as usize * 8 + part).unwrap_or(0));
        (self.tables.get(start..).filter(|_| length > 0).unwrap_or_default(), length)
    }

    pub fn table(&self, table: Table) -> &[u8] {
        let (rest, length) = self.table_on(table);
        rest.get(..length).unwrap_or_default()
    }

    /// A table of stretches of text, each with so many bytes about it. Empty if they are out of order.
    pub fn entries(&self, table: Table, size: usize) -> Vec<(Range<usize>, &[u8])> {
        entries(self.table(table), size).unwrap_or_default()
    }

    pub fn part(&self, part: Part) -> Range<usize> {
        let length = |index: usize| number::<4>(&self.main, 0x4c + index * 4).unwrap_or(0);
        let start = (0..part as usize).map(length).sum();
        start..start + length(part as usize)
    }

    /// `None` if any is missing, or if a "fast save" has left changes of format beside them.
    pub fn characters(&self) -> Option<Vec<Character>> {
        const IS_NARROW: usize = 1 << 30;
        let mut rest = self.table(Table::Pieces);
        while *rest.split_off_first()? == 1 {
            counted::<2>(&mut rest, 1)?;
        }
        let mut characters = Vec::new();
        for (places, piece) in entries(counted::<4>(&mut rest, 1)?, 8)? {
            if number::<2>(piece, 6)? != 0 || places.end > self.main.len() {
                return None;
            }
            let (start, width) = match number::<4>(piece, 2)? {
                place if place & IS_NARROW == 0 => (place, 2),
                place => ((place - IS_NARROW) / 2, 1),
            };
            let bytes = self.main.get(start..start + places.len() * width)?;
            let units: Vec<u16> = match width {
                1 => WINDOWS_1252.decode_without_bom_handling(bytes).0.encode_utf16().collect(),
                _ => bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect(),
            };
            let placed = units.into_iter().zip((start..).step_by(width));
            characters.extend(placed.map(|(unit, at)| Character { unit, stored_at: at as u32 }));
        }
        (characters.len() >= self.part(Part::Body).end).then_some(characters)
    }

    pub fn runs(&self) -> Stretches<'_> {
        self.stretches(Table::LetterPages, 1, |mut rest| counted::<1>(&mut rest, 1))
    }

    /// The properties of each begin with the number of its style.
    pub fn paragraphs(&self) -> Stretches<'_> {
        self.stretches(Table::ParagraphPages, 13, |rest| match usize::from(*rest.first()?) {
            0 => counted::<1>(&mut &rest[1..], 2),
            words => rest.get(1..words * 2),
        })
    }

    /// Reads the pages that a table lists. Each entry of a page begins with where its properties are.
    fn stretches(
        &self,
        table: Table,
        entry_size: usize,
        properties: fn(&[u8]) -> Option<&[u8]>,
    ) -> Stretches<'_> {
        let page =
            |number_of: &[u8]| self.main.get((number::<4>(number_of, 0)? & 0x3f_ffff) * PAGE..)?.get(..PAGE);
        let numbers = self.table(table).as_chunks::<4>().0;
        let mut all = Vec::new();
        for page in
            numbers[numbers.len().div_ceil(2)..].iter().filter_map(|it| page(it)).take(self.main.len() / PAGE)
        {
            let count = usize::from(page[PAGE - 1]);
            all.extend((0..count).filter_map(|index| {
                let start = number::<1>(page, (count + 1) * 4 + index * entry_size)? * 2;
                let own = page.get(start..).filter(|_| start > 0).and_then(properties);
                Some((number::<4>(page, index * 4 + 4)?, own.unwrap_or_default()))
            }));
        }
        all.sort_by_key(|&(end, _)| end);
        Stretches(all)
    }

    pub fn styles(&self) -> Styles<'_> {
        let mut rest = self.table(Table::Styles);
        let head_length = counted::<2>(&mut rest, 1).and_then(|head| number::<2>(head, 2)).unwrap_or(0);
        let definitions = std::iter::from_fn(|| counted::<2>(&mut rest, 1));
        Styles(definitions.map(|definition| style(definition, head_length).unwrap_or_default()).collect())
    }

    /// By number, whether each is a font of pictures.
    pub fn fonts(&self) -> Vec<Option<Symbols>> {
        let mut rest = self.table(Table::Fonts).get(4..).unwrap_or_default();
        let symbols = |font: &[u8]| Symbols::of(utf16(font.get(39..)?).split('\0').next()?);
        std::iter::from_fn(|| counted::<1>(&mut rest, 1)).map(symbols).collect()
    }
}

pub fn utf16(bytes: &[u8]) -> String {
    UTF_16LE.decode_without_bom_handling(bytes).0.into()
}

fn entries(table: &[u8], size: usize) -> Option<Vec<(Range<usize>, &[u8])>> {
    let count = table.len().checked_sub(4)? / (4 + size);
    let entry = |index: usize| {
        let (start, end) = (number::<4>(table, index * 4)?, number::<4>(table, index * 4 + 4)?);
        Some((start..end, table.get((count + 1) * 4 + index * size..)?.get(..size)?)).filter(|_| start <= end)
    };
    (0..count).map(entry).collect()
}

fn style(definition: &[u8], head_length: usize) -> Option<Style<'_>> {
    const PARAGRAPH: usize = 1;
    const CHARACTER: usize = 2;
    let kind_and_base = number::<2>(definition, 2)?;
    let mut rest = definition.get(head_length..)?;
    let name = utf16(counted::<2>(&mut rest, 2)?);
    // A zero ends the name. A paragraph's properties follow the style's own number, and are padded.
    rest.split_off(..2)?;
    let paragraph = match kind_and_base & 0x0f {
        PARAGRAPH => counted::<2>(&mut rest, 1)?.get(2..)?,
        CHARACTER => &[],
        _ => return None,
    };
    rest = rest.get(paragraph.len() % 2..).unwrap_or_default();
    let letters = counted::<2>(&mut rest, 1).unwrap_or_default();
    Some(Style { name, base: Some(kind_and_base >> 4), paragraph, letters })
}
