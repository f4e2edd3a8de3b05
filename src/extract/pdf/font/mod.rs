//! What each character code of a font means, and how wide it is.
//!
//! A code is worked out when it is first drawn, and an embedded font is opened only if nothing else tells.

mod composite;
mod program;
mod simple;

use std::sync::LazyLock;

use hayro::hayro_interpret::hayro_cmap::{BfString, CMap, load_embedded};
use lopdf::Dictionary;
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use super::file::File;
use crate::extract::script::is_right_to_left;
use crate::extract::symbols::{self, Symbols};
use composite::Composite;
use simple::Simple;

/// Stands for a glyph whose font does not say what it means, until `ligatures` has had a look at it.
pub const UNKNOWN: char = '\u{fffd}';
const LOW_CODES: usize = 1024;

pub enum Meaning {
    Letter(char),
    Text(Box<str>),
    Space,
    Unknown,
}

pub struct Glyph {
    /// For a font size of 1.
    pub width: f32,
    pub meaning: Meaning,
}

enum Codes<'a> {
    /// A byte for each glyph.
    Simple(Simple<'a>),
    Composite(Box<Composite<'a>>),
}

pub struct Font<'a> {
    pub is_bold: bool,
    /// The height of its letters for a font size of 1, which only Type 3 fonts set for themselves.
    pub em: f32,
    codes: Codes<'a>,
    to_unicode: Option<CMap>,
    symbols: Option<Symbols>,
    /// The glyphs met so far. Those below `LOW_CODES`, which are nearly all that are drawn, need no hashing.
    low: Vec<Option<Glyph>>,
    high: FxHashMap<u32, Glyph>,
}

impl<'a> Font<'a> {
    pub fn new(file: &'a File, dictionary: Option<&'a Dictionary>) -> Self {
        static MISSING: LazyLock<Dictionary> = LazyLock::new(Dictionary::new);
        let dictionary = dictionary.unwrap_or(&MISSING);
        if [&b"Widths"[..], b"ToUnicode", b"DescendantFonts"]
            .iter()
            .any(|key| dictionary.has(key) && file.get(dictionary, key).is_none())
        {
            file.note_damage();
        }
        let descendant =
            file.items(dictionary, b"DescendantFonts").next().and_then(|font| font.as_dict().ok());
        let descriptor =
            file.dictionary(descendant.unwrap_or(dictionary), b"FontDescriptor").unwrap_or(&MISSING);
        let name = file.name(dictionary, b"BaseFont").or_else(|| file.name(descriptor, b"FontName"));
        let name = String::from_utf8_lossy(name.unwrap_or_default()).to_lowercase();
        let codes = match descendant {
            Some(descendant) => {
                Codes::Composite(Composite::new(file, dictionary, descendant, descriptor).into())
            }
            None => Codes::Simple(Simple::new(file, dictionary, descriptor, &name)),
        };
        Self {
            is_bold: is_bold(file, descriptor, &name),
            em: if let Codes::Simple(simple) = &codes { simple.em() } else { 1.0 },
            codes,
            to_unicode: file
                .stream(dictionary, b"ToUnicode")
                .and_then(|map| CMap::parse(&map, load_embedded)),
            symbols: Symbols::of(&name),
            low: Vec::new(),
            high: FxHashMap::default(),
        }
    }

    pub fn usual_code_length(&self) -> usize {
        if matches!(self.codes, Codes::Simple(_)) { 1 } else { 2 }
    }

    /// The first glyph of a string that is not empty, and how many bytes it takes.
    #[inline(always)]
    pub fn glyph(&mut self, string: &[u8]) -> (&Glyph, usize) {
        let length = match &self.codes {
            Codes::Simple(_) => 1,
            Codes::Composite(composite) => composite.code_length(string),
        };
        let code = match string[..length] {
            [only] => u32::from(only),
            [high, low] => u32::from(u16::from_be_bytes([high, low])),
            ref bytes => bytes.iter().fold(0, |code, &byte| code << 8 | u32::from(byte)),
        };
        match self.low.get(code as usize) {
            Some(Some(_)) => (
                self.low[code as usize].get_or_insert(Glyph { width: 0.0, meaning: Meaning::Unknown }),
                length,
            ),
            _ => (self.new_or_high_glyph(code, length), length),
        }
    }

    #[inline(never)]
    fn new_or_high_glyph(&mut self, code: u32, length: usize) -> &Glyph {
        let Self { low, high, codes, to_unicode, symbols, .. } = self;
        let learn = || work_out(codes, to_unicode.as_ref(), *symbols, code, length);
        if (low.len()..LOW_CODES).contains(&(code as usize)) {
            low.resize_with((code as usize + 1).next_multiple_of(128), || None);
        }
        match low.get_mut(code as usize) {
            Some(slot) => slot.get_or_insert_with(learn),
            None => high.entry(code).or_insert_with(learn),
        }
    }
}

#[cold]
fn work_out(
    codes: &Codes,
    to_unicode: Option<&CMap>,
    symbols: Option<Symbols>,
    code: u32,
    length: usize,
) -> Glyph {
    let is_meaningful = |text: &String| !text.contains(['\0', '\u{fffd}']);
    let mapped = to_unicode.and_then(|map| look_up(map, code)).filter(is_meaningful);
    let (text, width) = match codes {
        Codes::Simple(simple) => {
            let text = mapped.or_else(|| simple.text(code as u8));
            let width = simple.width(code as u8, text.as_deref());
            (text, width)
        }
        Codes::Composite(composite) => {
            let id = composite.character_id(code, length);
            (mapped.or_else(|| composite.text(id)), composite.width(id))
        }
    };
    let text = symbols::mend(text, code, symbols);
    let meaning = match text.as_deref().map(tidy) {
        Some(text) if text.is_empty() => Meaning::Unknown,
        Some(text) if text.trim().is_empty() => Meaning::Space,
        // The word that it joins is turned round as a whole.
        Some(text) if text.chars().any(is_right_to_left) => {
            Meaning::Text(text.trim().chars().rev().collect())
        }
        Some(text) => text.trim().parse().map_or_else(|_| Meaning::Text(text.trim().into()), Meaning::Letter),
        None => Meaning::Unknown,
    };
    Glyph { width, meaning }
}

fn look_up(map: &CMap, code: u32) -> Option<String> {
    Some(match map.lookup_bf_string(code)? {
        BfString::Char(character) => character.into(),
        BfString::String(text) => text,
    })
}

/// Text as it would be typed: ligatures spelt out, plain spaces and hyphens, nothing invisible.
pub fn tidy(text: &str) -> String {
    let mut typed = String::new();
    for character in text.chars() {
        match character {
            '\u{ad}' | '\u{2010}' | '\u{2011}' => typed.push('-'),
            '\u{fb00}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}' => typed.extend(character.nfkc()),
            // Word 2007 gives this for an apostrophe.
            '\u{201f}' => typed.push('’'),
            '\u{200b}' => typed.push(' '),
            _ if character.is_whitespace() => typed.push(' '),
            '\u{e000}'..='\u{f8ff}' | '\u{f0000}'.. | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {}
            _ if character.is_control() => {}
            _ => typed.push(character),
        }
    }
    typed
}

fn is_bold(file: &File, descriptor: &Dictionary, name: &str) -> bool {
    // The letters before a `+` only tell one subset from another.
    let family = name.rsplit('+').next().unwrap_or_default();
    ["bold", "black", "heavy", "demi", "cmbx", "sfbx", "-bd"].iter().any(|sign| family.contains(sign))
        || file.number(descriptor, b"FontWeight").is_some_and(|weight| weight >= 600.0)
        // Windows' PDF printer gives its fonts numbers for names.
        || (name.starts_with("cidfont+") && program::is_bold(file, descriptor) == Some(true))
}
