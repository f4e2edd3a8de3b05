//! Type 0 fonts, whose codes lead through a CMap to character ids (ISO 32000-1, 9.7).

use std::cell::OnceCell;

use hayro::hayro_interpret::hayro_cmap::{CMap, CMapName, CidFamily, load_embedded};
use lopdf::{Dictionary, Object};
use rustc_hash::FxHashMap;

use super::{look_up, program};
use crate::extract::pdf::file::File;

pub struct Composite<'a> {
    file: &'a File,
    descendant: &'a Dictionary,
    descriptor: &'a Dictionary,
    /// `None` for the usual encoding, in which each code is two bytes and is its own id.
    encoding: Option<CMap>,
    /// The first and last id of each run of one width, in order.
    widths: Vec<(u32, u32, f32)>,
    default_width: f32,
    characters: OnceCell<Characters>,
}

/// What ids mean where the font has no `ToUnicode` map to say.
enum Characters {
    /// One of Adobe's Chinese, Japanese and Korean collections.
    Collection(Box<CMap>),
    /// The embedded font's own table, turned round.
    Embedded { by_glyph: FxHashMap<u32, char>, glyph_ids: Option<Vec<u8>> },
}

impl<'a> Composite<'a> {
    pub fn new(
        file: &'a File,
        font: &'a Dictionary,
        descendant: &'a Dictionary,
        descriptor: &'a Dictionary,
    ) -> Self {
        let encoding = match file.get(font, b"Encoding") {
            Some(Object::Name(name)) if !name.starts_with(b"Identity") => {
                predefined(CMapName::from_bytes(name))
            }
            Some(Object::Stream(stream)) => CMap::parse(&file.content(stream), load_embedded),
            _ => None,
        };
        let default_width = file.number(descendant, b"DW").unwrap_or(1000.0);
        let widths = widths(file, descendant);
        Self { file, descendant, descriptor, encoding, widths, default_width, characters: OnceCell::new() }
    }

    #[inline]
    pub fn code_length(&self, string: &[u8]) -> usize {
        if self.encoding.is_none() { string.len().min(2) } else { self.mapped_code_length(string) }
    }

    #[inline(never)]
    fn mapped_code_length(&self, string: &[u8]) -> usize {
        let first = u32::from(string[0]);
        let maps = std::iter::successors(self.encoding.as_ref(), |map| map.base());
        let space = maps.flat_map(CMap::codespace_ranges).find(|space| {
            let shift = 8 * (u32::from(space.byte_len()).clamp(1, 4) - 1);
            (space.low() >> shift..=space.high() >> shift).contains(&first)
        });
        space.map_or(2, |space| usize::from(space.byte_len())).clamp(1, string.len().min(4))
    }

    pub fn character_id(&self, code: u32, length: usize) -> u32 {
        self.encoding.as_ref().and_then(|map| map.lookup_cid_code(code, length as u8)).unwrap_or(code)
    }

    pub fn width(&self, id: u32) -> f32 {
        let run = self.widths[..self.widths.partition_point(|&(first, ..)| first <= id)].last();
        run.filter(|&&(_, last, _)| id <= last).map_or(self.default_width, |&(.., width)| width) / 1000.0
    }

    pub fn text(&self, id: u32) -> Option<String> {
        match self.characters.get_or_init(|| self.load_characters()) {
            Characters::Collection(map) => look_up(map, id),
            Characters::Embedded { by_glyph, glyph_ids } => {
                let glyph = match glyph_ids {
                    Some(table) => u16::from_be_bytes(*table.as_chunks().0.get(id as usize)?).into(),
                    None => id,
                };
                by_glyph.get(&glyph).map(char::to_string)
            }
        }
    }

    fn load_characters(&self) -> Characters {
        let file = self.file;
        let ordering =
            file.dictionary(self.descendant, b"CIDSystemInfo").and_then(|it| file.text(it, b"Ordering"));
        let family = CidFamily::from_registry_ordering(b"Adobe", ordering.unwrap_or_default().as_bytes());
        match family.ucs2_cmap().and_then(predefined) {
            Some(map) => Characters::Collection(map.into()),
            None => Characters::Embedded {
                by_glyph: program::characters_by_glyph(file, self.descriptor).unwrap_or_default(),
                glyph_ids: file.stream(self.descendant, b"CIDToGIDMap").map(Vec::from),
            },
        }
    }
}

fn predefined(name: CMapName) -> Option<CMap> {
    CMap::parse(load_embedded(name)?, load_embedded)
}

/// `/W` is a series of `first [width …]` and `first last width`.
fn widths(file: &File, descendant: &Dictionary) -> Vec<(u32, u32, f32)> {
    let number = |object: &Object| file.resolve(object).and_then(|it| it.as_float().ok()).unwrap_or(0.0);
    let mut runs = Vec::new();
    let mut entries = file.items(descendant, b"W");
    while let (Some(first), Some(second)) = (entries.next(), entries.next()) {
        let first = number(first) as u32;
        match second {
            Object::Array(each) => {
                runs.extend((first..=u32::MAX).zip(each).map(|(id, width)| (id, id, number(width))))
            }
            last => runs.extend(entries.next().map(|width| (first, number(last) as u32, number(width)))),
        }
    }
    runs.sort_by_key(|&(first, ..)| first);
    runs
}
