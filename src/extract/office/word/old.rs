//! The supplement of a `.doc` file: the list and the shading of each paragraph ([MS-DOC] 2.4).

use encoding_rs::{UTF_16LE, WINDOWS_1252};

use super::{Facts, Labels, Supplement, named_depth, old_lists};
use crate::extract::office::binary::{counted, number, stream};

/// The places of some tables in the list that the file's header has of them.
const STYLES: usize = 1;
const CHARACTER_PAGES: usize = 12;
const PARAGRAPH_PAGES: usize = 13;
const PIECES: usize = 33;
const SHAPES: [usize; 2] = [40, 41];
const LIST_DEFINITIONS: usize = 73;
const LISTS: usize = 74;

/// The codes of some properties.
const LEVEL: usize = 0x260a;
const LIST: usize = 0x460b;
const IN_TABLE: usize = 0x2416;
const SHADINGS: [usize; 4] = [0x442d, 0xc64d, 0x4866, 0xca71];
const CHARACTER_STYLE: usize = 0x4a30;

const WORD_97: usize = 0xc1;
const PAGE: usize = 512;

impl Supplement {
    /// Empty for a file that is damaged, or older than Word 97.
    pub fn of_doc(body: &[u8]) -> Self {
        let labels = File::open(body).and_then(|file| file.labels()).unwrap_or_default();
        Self { labels, ..Self::default() }
    }
}

struct File {
    main: Vec<u8>,
    tables: Vec<u8>,
}

#[derive(Clone, Copy, Default)]
struct Format {
    list: usize,
    level: usize,
    may_be_shaded: bool,
}

/// The style that something is based on, and its own properties.
type Based<'a> = (usize, &'a [u8]);

struct Style<'a> {
    based: Based<'a>,
    list_depth: Option<usize>,
}

impl File {
    fn open(body: &[u8]) -> Option<Self> {
        let main = stream(body, "WordDocument").filter(|main| number::<2>(main, 2) >= Some(WORD_97))?;
        let tables = stream(body, if number::<2>(&main, 10)? & 0x200 == 0 { "0Table" } else { "1Table" })?;
        Some(Self { main, tables })
    }

    /// All from the start of a table on, and the length that is stated for it.
    fn table_on(&self, place: usize) -> (&[u8], usize) {
        let [start, length] =
            [0, 4].map(|part| number::<4>(&self.main, 0x9a + place * 8 + part).unwrap_or(0));
        (self.tables.get(start..).filter(|_| length > 0).unwrap_or_default(), length)
    }

    fn table(&self, place: usize) -> &[u8] {
        let (rest, length) = self.table_on(place);
        rest.get(..length).unwrap_or_default()
    }

    fn pages(&self, place: usize) -> impl Iterator<Item = &[u8]> {
        let numbers = self.table(place).as_chunks::<4>().0;
        let page =
            |bytes: &[u8; 4]| self.main.get((number::<4>(bytes, 0)? & 0x3f_ffff) * PAGE..)?.get(..PAGE);
        numbers[numbers.len().div_ceil(2)..].iter().filter_map(page).take(self.main.len() / PAGE)
    }

    fn labels(&self) -> Option<Labels> {
        let lists = old_lists::read(self.table_on(LIST_DEFINITIONS).0, self.table(LISTS)).unwrap_or_default();
        let styles = self.styles().unwrap_or_default();
        let mut formats: Vec<(usize, Based)> =
            self.pages(PARAGRAPH_PAGES).flat_map(paragraph_formats).collect();
        formats.sort_by_key(|&(end, _)| end);
        let mut letters: Vec<(usize, bool)> = self.pages(CHARACTER_PAGES).flat_map(letter_shadings).collect();
        letters.sort_unstable();
        let is_bare = SHAPES.iter().all(|&place| self.table(place).is_empty());
        let (mut labels, mut text, mut open_fields) = (Labels::default(), String::new(), Vec::new());
        let mut may_have_shaded_letters = false;
        for (at, character) in self.characters()? {
            may_have_shaded_letters |= letters
                .get(letters.partition_point(|&(end, _)| end <= at))
                .is_some_and(|&(_, is_shaded)| is_shaded);
            match character {
                '\r' | '\u{7}' | '\u{c}' => {
                    let own = formats.get(formats.partition_point(|&(end, _)| end <= at));
                    let lineage = std::iter::successors(own.map(|&(_, own)| own), |&(base, _)| {
                        Some(styles.get(base)?.as_ref()?.based)
                    });
                    let lineage: Vec<Based> = lineage.take(12).collect();
                    let format = lineage
                        .iter()
                        .rfold(Format::default(), |format, (_, properties)| format.with(properties));
                    let list = format.list.checked_sub(1).and_then(|index| lists.get(index));
                    let is_blank = text.trim().is_empty();
                    // The mark that ends a table's row is no item.
                    let label = list
                        .filter(|_| !is_blank || character == '\r')
                        .and_then(|list| labels.count(format.list, list, format.level));
                    if !is_blank {
                        let named =
                            lineage.first().and_then(|&(style, _)| styles.get(style)?.as_ref()?.list_depth);
                        let (depth, is_on_paper) = (
                            list.map(|_| format.level.max(named.unwrap_or(0))),
                            is_bare && !format.may_be_shaded && !may_have_shaded_letters,
                        );
                        labels.add(&text, Facts { label, depth, is_on_paper, ..Facts::default() });
                    }
                    text.clear();
                    may_have_shaded_letters = false;
                }
                // A field begins with its instructions, and its result follows a separator.
                '\u{13}' => open_fields.push(false),
                '\u{14}' => open_fields.last_mut().into_iter().for_each(|is_result| *is_result = true),
                '\u{15}' => drop(open_fields.pop()),
                _ if character.is_control() || open_fields.last() == Some(&false) => {}
                _ => text.push(character),
            }
        }
        Some(labels)
    }

    /// Each character of the body, with where it is stored.
    fn characters(&self) -> Option<impl Iterator<Item = (usize, char)>> {
        const IS_NARROW: usize = 1 << 30;
        let mut rest = self.table(PIECES);
        while *rest.split_off_first()? == 1 {
            counted::<2>(&mut rest, 1)?;
        }
        let table = counted::<4>(&mut rest, 1)?;
        let count = table.len() / 12;
        let piece = move |index: usize| {
            let length = number::<4>(table, index * 4 + 4)?.checked_sub(number::<4>(table, index * 4)?)?;
            let (encoding, start, width) = match number::<4>(table, (count + 1) * 4 + index * 8 + 2)? {
                place if place & IS_NARROW == 0 => (UTF_16LE, place, 2),
                place => (WINDOWS_1252, (place - IS_NARROW) / 2, 1),
            };
            let text = encoding.decode_without_bom_handling(self.main.get(start..start + length * width)?).0;
            let mut next = start;
            let placed = |character: char| {
                let after = next + width * character.len_utf16();
                (std::mem::replace(&mut next, after), character)
            };
            Some(text.chars().map(placed).collect::<Vec<_>>())
        };
        Some((0..count).map_while(piece).flatten().take(number::<4>(&self.main, 0x4c)?.min(self.main.len())))
    }

    /// By number. Only the styles of paragraphs are given.
    fn styles(&self) -> Option<Vec<Option<Style<'_>>>> {
        let mut rest = self.table(STYLES);
        let head_length = number::<2>(counted::<2>(&mut rest, 1)?, 2)?;
        let style = |style| {
            let kind_and_base = number::<2>(style, 2).filter(|bits| bits & 0x0f == 1)?;
            let mut rest = <[u8]>::get(style, head_length..)?;
            // The name has a zero after it, and the properties have the style's own number ahead of them.
            let name = UTF_16LE.decode_without_bom_handling(counted::<2>(&mut rest, 2)?).0;
            rest.split_off(..2)?;
            Some(Style {
                based: (kind_and_base >> 4, counted::<2>(&mut rest, 1)?.get(2..)?),
                list_depth: named_depth(&name),
            })
        };
        Some(std::iter::from_fn(|| counted::<2>(&mut rest, 1)).map(style).collect())
    }
}

/// Where each paragraph of a PapxFkp ends, and its format.
fn paragraph_formats(page: &[u8]) -> impl Iterator<Item = (usize, Based<'_>)> {
    let count = usize::from(page[PAGE - 1]);
    (0..count).filter_map(move |index| {
        let (end, start) =
            (number::<4>(page, index * 4 + 4)?, number::<1>(page, (count + 1) * 4 + index * 13)? * 2);
        let format = match (start, number::<1>(page, start)?) {
            (0, _) => return Some((end, (0, &[][..]))),
            (_, 0) => counted::<1>(&mut page.get(start + 1..)?, 2)?,
            (_, words) => page.get(start + 1..start + words * 2)?,
        };
        Some((end, (number::<2>(format, 0)?, format.get(2..)?)))
    })
}

/// Where each run of a ChpxFkp ends, and whether it may be shaded.
fn letter_shadings(page: &[u8]) -> impl Iterator<Item = (usize, bool)> {
    let count = usize::from(page[PAGE - 1]);
    (0..count).filter_map(move |index| {
        let (end, start) =
            (number::<4>(page, index * 4 + 4)?, number::<1>(page, (count + 1) * 4 + index)? * 2);
        Some((
            end,
            start > 0 && Format::default().with(counted::<1>(&mut page.get(start..)?, 1)?).may_be_shaded,
        ))
    })
}

impl Format {
    fn with(mut self, mut properties: &[u8]) -> Self {
        while let Some((code, value)) = property(&mut properties) {
            match code {
                LEVEL => self.level = number::<1>(value, 0).unwrap_or(0),
                LIST => self.list = (number::<2>(value, 0).unwrap_or(0) as i16).unsigned_abs().into(),
                _ => {
                    self.may_be_shaded |=
                        matches!(code, IN_TABLE | CHARACTER_STYLE) || SHADINGS.contains(&code)
                }
            }
        }
        self
    }
}

/// Takes a Prl off the front of `rest`. The top bits of its code say how long its value is.
fn property<'a>(rest: &mut &'a [u8]) -> Option<(usize, &'a [u8])> {
    let code = number::<2>(rest.split_off(..2)?, 0)?;
    let value = match code >> 13 {
        6 => counted::<1>(rest, 1),
        kind => rest.split_off(..[1, 1, 2, 4, 2, 2, 0, 3][kind]),
    };
    Some((code, value?))
}
