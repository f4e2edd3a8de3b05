//! Rich Text Format, which is often what a file called `.doc` really holds: its paragraphs and tables.

mod flow;
mod format;

use encoding_rs::{Encoding, WINDOWS_1252};
use memchr::memmem;
use rustc_hash::FxHashMap;

use super::pictures::{Picture, Pictures};
use super::running::Running;
use super::{Content, Error, NESTING_LIMIT};
use crate::extract::colour::Colour;
use crate::extract::document::{Mark, Prose};
use crate::extract::symbols::Symbols;
use flow::Flow;
use format::{Destination, Group, Story};

const LONGEST_FONT_NAME: usize = 32;
const TWIPS_PER_POINT: f32 = 20.0;

const CHARACTERS: [(&str, &str); 10] = [
    ("tab", "\t"),
    ("emspace", " "),
    ("enspace", " "),
    ("emdash", "—"),
    ("endash", "–"),
    ("lquote", "‘"),
    ("rquote", "’"),
    ("ldblquote", "“"),
    ("rdblquote", "”"),
    ("bullet", "•"),
];

struct Parser<'a, 'p, 'o> {
    group: Group,
    encoding: &'static Encoding,
    stand_ins_left: usize,
    font_names: FxHashMap<i64, String>,
    /// The last is the one being defined. The first has no parts, and stands for no colour.
    colours: Vec<Option<Colour>>,
    /// No shape lies behind the text.
    is_paper_bare: bool,
    /// Bytes and UTF-16 units that are yet to be decoded, as a character may take several.
    bytes: Vec<u8>,
    units: Vec<u16>,
    /// The instruction of the last field, and the hexadecimal digits and shorter side of the last picture.
    instruction: String,
    digits: Vec<u8>,
    side: Option<f32>,
    pictures: &'a mut Pictures<'p, 'o>,
    /// One for each story.
    flows: [Flow; 3],
}

pub fn read(mut rest: &[u8], pictures: &mut Pictures) -> Result<Content, Error> {
    if !rest.trim_ascii_start().starts_with(b"{\\rtf") {
        return Err(Error::damaged("it does not begin as RTF does"));
    }
    let mut parser = Parser {
        group: Group { stand_ins: 1, ..Group::default() },
        encoding: WINDOWS_1252,
        stand_ins_left: 0,
        font_names: FxHashMap::default(),
        colours: vec![None],
        is_paper_bare: memmem::find(rest, b"\\shpinst").is_none(),
        bytes: Vec::new(),
        units: Vec::new(),
        instruction: String::new(),
        digits: Vec::new(),
        side: None,
        pictures,
        flows: Default::default(),
    };
    let mut outer = Vec::new();
    while let Some(&byte) = rest.split_off_first() {
        match byte {
            b'{' if outer.len() == NESTING_LIMIT => return Err(Error::Nesting),
            b'{' => outer.push(parser.group),
            b'}' => parser.return_to(outer.pop().unwrap_or(parser.group)),
            b'\\' => parser.control(&mut rest)?,
            b'\r' | b'\n' | 0 => {}
            _ => parser.byte(byte),
        }
    }
    parser.flow();
    let [body, headers, footers] = parser.flows.map(Flow::finish);
    Ok(Content { blocks: Running { headers, footers }.around(body), ..Content::default() })
}

fn take<'a>(rest: &mut &'a [u8], most: usize, test: impl Fn(&u8) -> bool) -> &'a str {
    let length = rest.iter().take(most).take_while(|byte| test(byte)).count();
    rest.split_off(..length).and_then(|taken| std::str::from_utf8(taken).ok()).unwrap_or_default()
}

impl Parser<'_, '_, '_> {
    fn return_to(&mut self, outer: Group) {
        let inner = self.group;
        let flow = self.flow();
        flow.prose.text.extend((inner.in_note && !outer.in_note).then_some(')'));
        if inner.in_label && !outer.in_label {
            flow.end_label();
        }
        if inner.story != outer.story {
            flow.end_paragraph(&Group::default());
        }
        if inner.destination == Destination::Picture && outer.destination == Destination::Text {
            let (digits, side) = (std::mem::take(&mut self.digits), self.side.take());
            let bytes: Vec<u8> = digits.as_chunks().0.iter().map(|[high, low]| high << 4 | low).collect();
            if outer.is_read() && outer.story == Story::Body {
                let figures = self.pictures.blocks(Picture { bytes: &bytes, side, ..Picture::default() });
                self.flow().figures.extend(figures);
            }
        }
        (self.group, self.stand_ins_left) = (outer, 0);
    }

    fn control(&mut self, rest: &mut &[u8]) -> Result<(), Error> {
        let word = take(rest, 32, u8::is_ascii_alphabetic);
        if word.is_empty() {
            match rest.split_off_first() {
                Some(b'\'') => u8::from_str_radix(take(rest, 2, u8::is_ascii_hexdigit), 16)
                    .into_iter()
                    .for_each(|it| self.byte(it)),
                Some(b'*') => self.enter(Group { destination: Destination::Nowhere, ..self.group }),
                Some(b'~') => self.byte(b' '),
                Some(b'_') => self.byte(b'-'),
                Some(b'\r' | b'\n') => return self.word("par", None),
                Some(&literal @ (b'\\' | b'{' | b'}')) => self.byte(literal),
                _ => {}
            }
            return Ok(());
        }
        let sign = if rest.get(1).is_some_and(u8::is_ascii_digit)
            && !take(rest, 1, |&byte| byte == b'-').is_empty()
        {
            -1
        } else {
            1
        };
        let number = take(rest, 10, u8::is_ascii_digit).parse::<i64>().ok().map(|number| number * sign);
        take(rest, 1, |&byte| byte == b' ');
        if word == "bin" {
            *rest = rest.get(number.unwrap_or(0).max(0) as usize..).unwrap_or_default();
        }
        self.word(word, number)
    }

    fn enter(&mut self, group: Group) {
        self.flow();
        self.group = group;
    }

    fn word(&mut self, word: &str, number: Option<i64>) -> Result<(), Error> {
        let group = self.group;
        if let Some(changed) = group.after(word, number) {
            self.enter(changed);
            return Ok(());
        }
        let part = ["red", "green", "blue"].iter().position(|part| *part == word);
        match (word, number) {
            ("footnote", _) => {
                self.enter(Group { destination: Destination::Text, in_note: true, ..group });
                self.flow().prose.text.push_str(" (");
            }
            (_, Some(amount)) if group.destination == Destination::Colours => {
                if let Some((part, colour)) = part.zip(self.colours.last_mut()) {
                    colour.get_or_insert(Colour::BLACK).0[part] = amount as u8;
                }
            }
            ("picwgoal" | "pichgoal", Some(twips)) => {
                self.side = Some(self.side.unwrap_or(f32::MAX).min(twips as f32 / TWIPS_PER_POINT))
            }
            _ if group.destination != Destination::Text => {}
            ("field", _) => {
                self.flow();
                self.instruction.clear();
            }
            ("fldrslt", _) => self.enter(Group { in_link: true, ..group }),
            ("ansicpg", Some(page)) => {
                self.encoding =
                    Encoding::for_label(format!("windows-{page}").as_bytes()).unwrap_or(WINDOWS_1252)
            }
            ("par" | "sect" | "page", _) => self.flow().end_paragraph(&group),
            ("cell", _) => {
                self.flow().end_cell(&group)?;
                self.group.in_table = true;
            }
            ("row", _) => self.flow().end_row(),
            ("nestcell", _) => self.flow().end_nested_cell(),
            ("nestrow", _) => self.flow().end_nested_row(),
            _ if !group.is_read() => {}
            ("u", Some(unit)) => {
                self.decode_bytes();
                self.units.push(unit as u16);
                self.stand_ins_left = group.stand_ins;
            }
            ("line", _) => self.flow().prose.mark(Mark::LineBreak),
            _ => {
                if let Some((_, character)) = CHARACTERS.iter().find(|(name, _)| *name == word) {
                    self.flow();
                    self.push(character);
                }
            }
        }
        Ok(())
    }

    fn byte(&mut self, byte: u8) {
        match self.group.destination {
            _ if self.stand_ins_left > 0 => self.stand_ins_left -= 1,
            Destination::Fonts => {
                let name = self.font_names.entry(self.group.letters.font).or_default();
                name.extend((name.len() < LONGEST_FONT_NAME).then_some(char::from(byte)));
            }
            Destination::Colours if byte == b';' => self.colours.push(None),
            Destination::Instruction => self.instruction.push(char::from(byte)),
            Destination::Picture => {
                self.digits.extend(char::from(byte).to_digit(16).map(|digit| digit as u8))
            }
            _ if self.group.is_read() => {
                self.decode_units();
                self.bytes.push(byte);
            }
            _ => {}
        }
    }

    fn decode_bytes(&mut self) {
        if !self.bytes.is_empty() {
            let bytes = std::mem::take(&mut self.bytes);
            self.push(&self.encoding.decode_without_bom_handling(&bytes).0);
        }
    }

    fn decode_units(&mut self) {
        // Half of a pair waits for its other half.
        if self.units.last().is_some_and(|unit| !(0xd800..0xdc00).contains(unit)) {
            let text: String = char::decode_utf16(self.units.drain(..)).flatten().collect();
            self.push(&text);
        }
    }

    fn push(&mut self, text: &str) {
        let Group { letters, story, in_link, in_table, paragraph_shading, .. } = self.group;
        let symbols =
            self.font_names.get(&letters.font).filter(|_| text.len() < 8).and_then(|name| Symbols::of(name));
        let text = symbols.map_or_else(|| text.into(), |symbols| symbols.shown(text));
        let colour = |number: usize| self.colours.get(number).copied().flatten().filter(|_| number > 0);
        // Word turns text of no set colour white on dark shading, but not under a highlighter.
        let ink = colour(letters.ink).or(colour(letters.highlight).map(|_| Colour::BLACK));
        let paper = (self.is_paper_bare && !in_table).then_some(Colour::WHITE);
        let ground =
            [letters.highlight, letters.shading, paragraph_shading].into_iter().find_map(colour).or(paper);
        let link = self
            .instruction
            .trim_start()
            .strip_prefix("HYPERLINK")
            .filter(|_| in_link)
            .and_then(|it| it.split('"').nth(1));
        let push = |prose: &mut Prose| {
            if letters.is_raised { prose.push_raised(&text) } else { prose.text.push_str(&text) }
        };
        self.flows[story as usize]
            .prose
            .push_set(ink, ground, |prose| prose.push_marked(link, letters.is_struck, push));
    }

    /// That of the group's story, with nothing left to decode.
    fn flow(&mut self) -> &mut Flow {
        self.decode_bytes();
        self.decode_units();
        &mut self.flows[self.group.story as usize]
    }
}
