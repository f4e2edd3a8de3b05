//! What RTF defines a word at a time: its fonts and colours, a table's row, and a shape or picture.

use encoding_rs::Encoding;
use rustc_hash::FxHashMap;

use super::format::Shading;
use crate::extract::colour::Colour;
use crate::extract::office::flow::Cell;
use crate::extract::office::pictures::{Picture, TWIPS_PER_POINT, is_off_page};
use crate::extract::office::run::Fill;

#[derive(Default)]
pub struct Font {
    pub name: String,
    /// Where it is not the file's.
    pub encoding: Option<&'static Encoding>,
}

pub type Fonts = FxHashMap<i64, Font>;

impl Font {
    /// From Windows' number for a character set.
    pub fn set_charset(&mut self, charset: i64) {
        let charsets = [128, 129, 134, 136, 161, 162, 163, 177, 178, 186, 204, 222, 238];
        let pages = [932, 949, 936, 950, 1253, 1254, 1258, 1255, 1256, 1257, 1251, 874, 1250];
        self.encoding =
            charsets.iter().position(|&it| it == charset).and_then(|index| code_page(pages[index]));
    }
}

pub fn code_page(page: i64) -> Option<&'static Encoding> {
    match page {
        932 => Some(encoding_rs::SHIFT_JIS),
        936 => Some(encoding_rs::GBK),
        950 => Some(encoding_rs::BIG5),
        _ => Encoding::for_label(format!("windows-{page}").as_bytes()),
    }
}

/// The last is the one being defined. The first has no parts, and stands for no colour.
pub struct Colours(pub Vec<Option<Colour>>);

impl Colours {
    pub fn define(&mut self, word: &str, amount: i64) {
        if let Some((part, colour)) =
            ["red", "green", "blue"].iter().position(|it| *it == word).zip(self.0.last_mut())
        {
            colour.get_or_insert(Colour::BLACK).0[part] = amount as u8;
        }
    }

    pub fn get(&self, number: usize) -> Option<Colour> {
        self.0.get(number).copied().flatten().filter(|_| number > 0)
    }

    pub fn fill(&self, shading: Shading) -> Fill {
        if shading.has_pattern {
            Fill::Unknown
        } else {
            self.get(shading.colour).map_or(Fill::Clear, Fill::Solid)
        }
    }
}

#[derive(Default)]
pub struct Row {
    pub cells: Vec<Cell>,
    /// The cell being defined.
    next: Cell,
    shading: Shading,
    is_shaded: bool,
}

impl Row {
    pub fn define(&mut self, word: &str, number: i64, colours: &Colours) {
        match word {
            "trowd" => *self = Self::default(),
            "trleft" => self.next.left = number,
            "trcbpat" | "trshdng" => self.is_shaded |= number > 0,
            "clvmrg" => self.next.is_merged_up = true,
            "clcbpat" | "clcbpatraw" => self.shading.colour = number.max(0) as usize,
            "clshdng" | "clshdngraw" => self.shading.has_pattern = number > 0,
            "cellx" => {
                let fill = colours.fill(std::mem::take(&mut self.shading));
                let fill = if fill == Fill::Clear && self.is_shaded { Fill::Unknown } else { fill };
                self.cells.push(Cell { fill, ..self.next });
                self.next = Cell { left: number, ..Cell::default() };
            }
            _ => {}
        }
    }
}

/// The shape or picture being read.
#[derive(Default)]
pub struct Drawing {
    /// Those of its last property.
    pub name: String,
    pub value: Vec<u8>,
    is_hidden: bool,
    is_box: bool,
    /// It hides nothing: it is clear, lies behind the text or has words of its own.
    pub is_harmless: bool,
    /// Across and down, a shape's two edges in points.
    edges: [[f32; 2]; 2],
    description: Option<String>,
    pub bytes: Vec<u8>,
    high_digit: Option<u8>,
    /// Across and down: its size in twips, its scale in hundredths, and what is cut from each end.
    sizes: [Option<f32>; 2],
    scales: [Option<f32>; 2],
    cuts: [[f32; 2]; 2],
}

impl Drawing {
    pub fn define(&mut self, word: &str, number: f32) {
        match word {
            "shpleft" => self.edges[0][0] = number / TWIPS_PER_POINT,
            "shpright" => self.edges[0][1] = number / TWIPS_PER_POINT,
            "shptop" => self.edges[1][0] = number / TWIPS_PER_POINT,
            "shpbottom" => self.edges[1][1] = number / TWIPS_PER_POINT,
            "shpfblwtxt" => self.is_harmless |= number != 0.0,
            "picwgoal" => self.sizes[0] = Some(number),
            "pichgoal" => self.sizes[1] = Some(number),
            "picscalex" => self.scales[0] = Some(number),
            "picscaley" => self.scales[1] = Some(number),
            "piccropl" => self.cuts[0][0] = number,
            "piccropr" => self.cuts[0][1] = number,
            "piccropt" => self.cuts[1][0] = number,
            "piccropb" => self.cuts[1][1] = number,
            _ => {}
        }
    }

    pub fn add_digit(&mut self, byte: u8) {
        let Some(digit) = char::from(byte).to_digit(16).map(|digit| digit as u8) else { return };
        match self.high_digit.take() {
            Some(high) => self.bytes.push(high << 4 | digit),
            None => self.high_digit = Some(digit),
        }
    }

    pub fn end_property(&mut self, encoding: &'static Encoding) {
        let value = std::mem::take(&mut self.value);
        let number: Option<i64> = String::from_utf8_lossy(&value).trim().parse().ok();
        match std::mem::take(&mut self.name).trim() {
            "fHidden" => self.is_hidden |= number == Some(1),
            // A rectangle, a rounded one, an oval or a text box.
            "shapeType" => self.is_box = matches!(number, Some(1..=3 | 202)),
            "fFilled" => self.is_harmless |= number == Some(0),
            "fBehindDocument" => self.is_harmless |= number == Some(1),
            "fillOpacity" => self.is_harmless |= number < Some(0x1_0000),
            "wzDescription" => self.description = Some(encoding.decode_without_bom_handling(&value).0.into()),
            _ => {}
        }
    }

    pub fn is_seen(&self) -> bool {
        !self.is_hidden && !is_off_page(self.edges[0][0], self.edges[0][1])
    }

    /// Its shorter side in points, if it may hide words.
    pub fn patch(&self) -> Option<f32> {
        let [width, height] = self.edges.map(|[start, end]| end - start);
        (self.is_box && !self.is_harmless && self.is_seen()).then_some(width.min(height))
    }

    pub fn picture(&self) -> Picture<'_> {
        let side = |axis: usize| {
            Some(self.sizes[axis]? * self.scales[axis].unwrap_or(100.0) / 100.0 / TWIPS_PER_POINT)
        };
        let shown = |axis: usize| {
            let [before, after] =
                self.cuts[axis].map(|cut| cut / self.sizes[axis].unwrap_or(f32::MAX).max(1.0));
            before..1.0 - after
        };
        Picture {
            bytes: &self.bytes,
            description: self.description.clone(),
            side: side(0).zip(side(1)).map(|(width, height)| width.min(height)),
            crop: Some([shown(0), shown(1)]),
        }
    }
}
