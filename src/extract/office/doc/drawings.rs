//! The shapes and pictures of a `.doc` file ([MS-ODRAW]).

use rustc_hash::FxHashMap;

use super::file::utf16;
use crate::extract::office::binary::{counted, number};
use crate::extract::office::pictures::{Picture, TWIPS_PER_POINT};

const STORED_PICTURE: usize = 0xf007;
const SHAPE: usize = 0xf00a;
const OPTIONS: [usize; 2] = [0xf00b, 0xf122];
/// The types of a rectangle, a rounded one, an oval and a text box. Each is filled unless it says otherwise.
const BOXES: [usize; 4] = [1, 2, 3, 202];

#[derive(Clone, Default)]
pub struct Shape {
    pub id: usize,
    pub is_hidden: bool,
    pub is_behind_text: bool,
    /// It is a box or an oval, with a fill that cannot be seen through.
    pub is_opaque_box: bool,
    is_page: bool,
    is_coloured: bool,
    /// From 1.
    picture: Option<usize>,
    description: Option<String>,
    /// The shares cut from its top, bottom, left and right.
    cuts: [f32; 4],
}

#[derive(Default)]
pub struct Drawings<'a> {
    /// By the id that an anchor names: that shape, and any that are grouped in it.
    pub groups: FxHashMap<usize, Vec<Shape>>,
    pictures: Vec<&'a [u8]>,
}

impl<'a> Drawings<'a> {
    /// The store of pictures comes first, and then each drawing after a byte that says whose it is.
    pub fn floating(mut table: &'a [u8], main: &'a [u8]) -> Self {
        let mut drawings = Self::default();
        while let Some((_, _, content)) = record(&mut table) {
            drawings.add(content, main);
            table.split_off_first();
        }
        drawings
    }

    fn add(&mut self, mut rest: &'a [u8], main: &'a [u8]) {
        const IS_CONTAINER: usize = 0x0f;
        const IS_IN_GROUP: usize = 2;
        const IS_PAGE: usize = 0x400;
        let mut group = 0;
        loop {
            while number::<1>(rest, 0).is_some_and(|version| version & 0x0f == IS_CONTAINER) {
                rest = rest.get(8..).unwrap_or_default();
            }
            let Some((count, kind, content)) = record(&mut rest) else { return };
            let field = |at| number::<4>(content, at).unwrap_or(0);
            if kind == STORED_PICTURE {
                let own =
                    content.get(36 + number::<1>(content, 33).unwrap_or(0)..).filter(|it| !it.is_empty());
                self.pictures.push(own.or(main.get(field(28)..)).and_then(picture_file).unwrap_or_default());
            } else if kind == SHAPE {
                group = if field(4) & IS_IN_GROUP == 0 { field(0) } else { group };
                let (is_page, is_opaque_box) = (field(4) & IS_PAGE != 0, BOXES.contains(&count));
                let shape = Shape { id: field(0), is_page, is_opaque_box, ..Shape::default() };
                self.groups.entry(group).or_default().push(shape);
            } else if OPTIONS.contains(&kind)
                && let Some(shape) = self.groups.get_mut(&group).and_then(|shapes| shapes.last_mut())
            {
                shape.apply(count, content);
            }
        }
    }

    pub fn has_page_colour(&self) -> bool {
        self.groups.values().flatten().any(|shape| shape.is_page && shape.is_coloured)
    }

    /// `sides` are in twentieths of a point.
    pub fn picture(&self, shape: &Shape, sides: [f32; 2]) -> Option<Picture<'a>> {
        Some(shape.showing(self.pictures.get(shape.picture?.checked_sub(1)?)?, sides))
    }
}

/// The picture at the start of `data`, which stands in a line of text.
pub fn inline(data: &[u8]) -> Option<Picture<'_>> {
    const HAS_NAME: usize = 0x66;
    let mut rest = data.get(number::<2>(data, 4)?..number::<4>(data, 0)?)?;
    if number::<2>(data, 6)? == HAS_NAME {
        counted::<1>(&mut rest, 1)?;
    }
    let side = |at| Some((number::<2>(data, at)? * number::<2>(data, at + 4)?) as f32 / 1000.0);
    let mut drawings = Drawings::default();
    drawings.add(rest, &[]);
    let shape = drawings.groups.into_values().flatten().next().unwrap_or_default();
    Some(shape.showing(drawings.pictures.first().copied().unwrap_or_default(), [side(28)?, side(30)?]))
}

impl Shape {
    /// Options take six bytes each. Those with more to say have it after them all.
    fn apply(&mut self, count: usize, content: &[u8]) -> Option<()> {
        const HAS_MORE: usize = 0x8000;
        let (options, mut more) = content.split_at_checked(count * 6)?;
        for option in options.chunks_exact(6) {
            let (key, value) = (number::<2>(option, 0)?, number::<4>(option, 2)?);
            let extra = more.split_off(..if key & HAS_MORE == 0 { 0 } else { value }).unwrap_or_default();
            // A flag counts only if the one sixteen bits up is set too.
            let is_set = |flag: usize| value & (value >> 16) & flag != 0;
            match key & 0x3fff {
                side @ 0x100..=0x103 => self.cuts[side - 0x100] = value as i32 as f32 / 65_536.0,
                0x104 => self.picture = Some(value),
                0x180 => self.is_coloured |= value != 0,
                0x181 => self.is_coloured |= value != 0xff_ffff,
                // Its fill can be seen through, or it has none.
                0x182 if value < 0x1_0000 => self.is_opaque_box = false,
                0x1bf if value & 0x10_0010 == 0x10_0000 => self.is_opaque_box = false,
                0x381 => self.description = Some(utf16(extra).replace('\0', "")),
                0x3bf => {
                    self.is_hidden |= is_set(0x02);
                    self.is_behind_text |= is_set(0x20);
                }
                _ => {}
            }
        }
        Some(())
    }

    fn showing<'a>(&self, bytes: &'a [u8], [width, height]: [f32; 2]) -> Picture<'a> {
        let [top, bottom, left, right] = self.cuts;
        Picture {
            bytes,
            description: self.description.clone(),
            side: Some(width.min(height) / TWIPS_PER_POINT),
            crop: Some([left..1.0 - right, top..1.0 - bottom]),
        }
    }
}

/// Takes a record off the front of `rest`, and gives its count, kind and content.
fn record<'a>(rest: &mut &'a [u8]) -> Option<(usize, usize, &'a [u8])> {
    let head = rest.split_off(..4)?;
    Some((number::<2>(head, 0)? >> 4, number::<2>(head, 2)?, counted::<4>(rest, 1)?))
}

/// A JPEG or PNG file follows one or two checksums and a tag.
fn picture_file(mut rest: &[u8]) -> Option<&[u8]> {
    let (variant, _, content) = record(&mut rest)?;
    content.get(17 + variant % 2 * 16..)
}
