//! Turns RTF's bytes and numbered characters into text.

use super::format::{Destination, Group};
use super::{Kind, Parser};
use crate::extract::office::run::{Run, field_link};
use crate::extract::symbols::Symbols;

const LONGEST_INSTRUCTION: usize = 4000;
const LONGEST_NAME: usize = 32;

/// A semicolon ends the name of a font or a style.
fn spell(name: &mut String, byte: u8) {
    name.extend((name.len() < LONGEST_NAME && byte != b';').then_some(char::from(byte.to_ascii_lowercase())));
}

impl Parser<'_, '_, '_> {
    pub(super) fn byte(&mut self, byte: u8) {
        match self.group.destination {
            _ if self.stand_ins_left > 0 => self.stand_ins_left -= 1,
            Destination::Fonts => {
                spell(&mut self.fonts.entry(self.group.letters.font).or_default().name, byte)
            }
            Destination::Styles => spell(self.style_names.entry(self.group.layout.style).or_default(), byte),
            Destination::Colours if byte == b';' => self.colours.0.push(None),
            Destination::Instruction if self.instruction.len() < LONGEST_INSTRUCTION => {
                self.instruction.push(char::from(byte))
            }
            Destination::Picture => self.drawing.add_digit(byte),
            Destination::Name => self.drawing.name.push(char::from(byte)),
            Destination::Value => self.drawing.value.push(byte),
            _ if self.group.is_read() => {
                self.decode_units();
                self.bytes.push(byte);
            }
            _ => {}
        }
    }

    pub(super) fn unit(&mut self, unit: u16) {
        self.decode_bytes();
        self.units.extend(self.group.is_read().then_some(unit));
        self.stand_ins_left = self.group.stand_ins;
    }

    pub(super) fn named_character(&mut self, word: &str) {
        let character = match word {
            "line" => "\n",
            "tab" => "\t",
            "emspace" | "enspace" => " ",
            "emdash" => "—",
            "endash" => "–",
            "lquote" => "‘",
            "rquote" => "’",
            "ldblquote" => "“",
            "rdblquote" => "”",
            "bullet" => "•",
            _ => return,
        };
        if self.group.is_read() {
            self.write(character);
        }
    }

    /// Writes what is waiting, before the way in which it is set changes.
    pub(super) fn decode(&mut self) {
        self.decode_bytes();
        self.decode_units();
    }

    fn decode_bytes(&mut self) {
        if !self.bytes.is_empty() {
            let (bytes, font) = (std::mem::take(&mut self.bytes), self.fonts.get(&self.group.letters.font));
            let encoding = font.and_then(|font| font.encoding).unwrap_or(self.encoding);
            self.write(&encoding.decode_without_bom_handling(&bytes).0);
        }
    }

    fn decode_units(&mut self) {
        // Half of a pair waits for its other half.
        if self.units.last().is_some_and(|unit| !(0xd800..0xdc00).contains(unit)) {
            let text: String = char::decode_utf16(self.units.drain(..)).flatten().collect();
            self.write(&text);
        }
    }

    fn write(&mut self, text: &str) {
        let (Group { letters, layout, in_link, .. }, story, colours) =
            (self.group, &mut self.story, &self.colours);
        let paper = self.paper.filter(|_| story.kind != Kind::TextBox);
        let background = match layout.nesting {
            0 => paper,
            1 => story.row.cells.get(story.flow.column()).and_then(|cell| cell.fill.over(paper)),
            _ => None,
        };
        let run = Run {
            ink: colours.get(letters.ink),
            background: colours.fill(letters.shading).over(colours.fill(layout.shading).over(background)),
            highlight: colours.get(letters.highlight),
            size: letters.half_points.map(|half_points| half_points as f32 / 2.0),
            is_bold: letters.is_bold,
            is_struck: letters.is_struck,
            is_raised: letters.is_raised,
            symbols: self.fonts.get(&letters.font).and_then(|font| Symbols::of(&font.name)),
            link: in_link.then(|| field_link(&self.instruction)).flatten(),
        };
        run.write(text, &mut story.flow.prose);
    }
}
