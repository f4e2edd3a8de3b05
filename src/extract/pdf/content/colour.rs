//! The part of the graphics state that bears on whether paint can be seen, or seen through.

use lopdf::{Dictionary, Object};

use super::lexer::Token;
use crate::extract::colour::Colour;
use crate::extract::pdf::file::File;

/// Paint that lets more than this through can be read through, and paint that stops less cannot be seen.
const FAINT: f32 = 0.04;

/// How the numbers of a colour are to be taken.
#[derive(Clone, Copy, PartialEq)]
enum Space {
    /// Grey, RGB or CMYK, as their count tells.
    Process,
    BlackInk,
    Pattern,
    Other,
}

#[derive(Clone, Copy)]
pub struct Brush {
    space: Space,
    colour: Option<Colour>,
    opacity: f32,
}

impl Brush {
    const BLACK: Self = Self { space: Space::Process, colour: Some(Colour::BLACK), opacity: 1.0 };

    /// `space` is what the resources have under `name`, unless that is one of the standard names.
    pub fn set_space(&mut self, file: &File, name: &[u8], space: Option<&Object>) {
        let part = |index: usize| match space? {
            Object::Array(parts) => file.resolve(parts.get(index)?)?.as_name().ok(),
            alone => alone.as_name().ok(),
        };
        self.space = match part(0).unwrap_or(name) {
            b"DeviceGray" | b"DeviceRGB" | b"DeviceCMYK" | b"CalGray" | b"CalRGB" | b"ICCBased" => {
                Space::Process
            }
            b"Separation" if matches!(part(1), Some(b"Black" | b"All")) => Space::BlackInk,
            b"Pattern" => Space::Pattern,
            _ => Space::Other,
        };
        self.colour = matches!(self.space, Space::Process | Space::BlackInk).then_some(Colour::BLACK);
    }

    pub fn set_process_colour(&mut self, operands: &[Token]) {
        self.space = Space::Process;
        self.set_colour(operands);
    }

    pub fn set_colour(&mut self, operands: &[Token]) {
        use Token::Number;
        self.colour = match (self.space, operands) {
            (Space::Process, &[Number(grey)]) => Some(Colour::of_fractions([grey; 3])),
            (Space::Process, &[Number(red), Number(green), Number(blue)]) => {
                Some(Colour::of_fractions([red, green, blue]))
            }
            (Space::Process, &[Number(cyan), Number(magenta), Number(yellow), Number(black)]) => {
                Some(Colour::of_fractions([cyan, magenta, yellow].map(|ink| (1.0 - ink) * (1.0 - black))))
            }
            (Space::BlackInk, &[Number(tint)]) => Some(Colour::of_fractions([1.0 - tint; 3])),
            _ => None,
        };
    }
}

/// How paint mixes with what is under it, from the most to the least that can be foreseen.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Blend {
    Normal,
    /// As a highlighter pen does.
    Darken,
    /// It reaches only the parts that a mask leaves.
    Masked,
    Other,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Cover {
    Clear,
    Partial,
    Opaque,
}

/// What a brush lays down.
#[derive(Clone, Copy, PartialEq)]
pub struct Coat {
    /// `None` for a picture, a pattern or an ink whose colour we do not work out.
    pub colour: Option<Colour>,
    pub cover: Cover,
}

#[derive(Clone, Copy)]
pub struct Palette {
    pub fill: Brush,
    pub stroke: Brush,
    pub line_width: f32,
    blend: Blend,
    has_mask: bool,
    /// Those of the groups being drawn, which their own content cannot undo.
    group_opacity: f32,
    group_blend: Blend,
}

impl Palette {
    pub const INITIAL: Self = Self {
        fill: Brush::BLACK,
        stroke: Brush::BLACK,
        line_width: 1.0,
        blend: Blend::Normal,
        has_mask: false,
        group_opacity: 1.0,
        group_blend: Blend::Normal,
    };

    /// Takes on a dictionary of graphics state parameters.
    pub fn apply(&mut self, file: &File, parameters: &Dictionary) {
        for (key, value) in parameters {
            let Some(value) = file.resolve(value) else { continue };
            match (key.as_slice(), value.as_float()) {
                (b"ca", Ok(opacity)) => self.fill.opacity = opacity,
                (b"CA", Ok(opacity)) => self.stroke.opacity = opacity,
                (b"LW", Ok(width)) => self.line_width = width,
                (b"SMask", _) => self.has_mask = value.as_dict().is_ok(),
                (b"BM", _) => {
                    self.blend = match file.items(parameters, key).next().and_then(|mode| mode.as_name().ok())
                    {
                        None | Some(b"Normal" | b"Compatible") => Blend::Normal,
                        Some(b"Multiply" | b"Darken") => Blend::Darken,
                        Some(_) => Blend::Other,
                    }
                }
                _ => {}
            }
        }
    }

    /// Begins a transparency group, which is laid down as a whole (ISO 32000-1, 11.6.6).
    pub fn begin_group(&mut self) {
        self.weaken(self.fill.opacity, self.blend());
        (self.fill.opacity, self.stroke.opacity, self.blend, self.has_mask) =
            (1.0, 1.0, Blend::Normal, false);
    }

    /// Applies to all that is drawn until the state is restored.
    pub fn weaken(&mut self, opacity: f32, blend: Blend) {
        (self.group_opacity, self.group_blend) = (self.group_opacity * opacity, self.group_blend.max(blend));
    }

    fn blend(&self) -> Blend {
        self.blend.max(self.group_blend).max(if self.has_mask { Blend::Masked } else { Blend::Normal })
    }

    pub fn coat(&self, brush: Brush) -> Coat {
        let (opacity, blend) = (brush.opacity * self.group_opacity, self.blend());
        let hides =
            blend == Blend::Normal || blend == Blend::Darken && brush.colour.is_some_and(Colour::is_black);
        let cover = match opacity {
            ..FAINT => Cover::Clear,
            _ if opacity > 1.0 - FAINT && hides && brush.space != Space::Pattern => Cover::Opaque,
            _ => Cover::Partial,
        };
        Coat { colour: brush.colour.filter(|_| blend != Blend::Other), cover }
    }

    pub fn image_coat(&self, has_holes: bool) -> Coat {
        let space = if has_holes { Space::Pattern } else { Space::Other };
        self.coat(Brush { space, colour: None, ..self.fill })
    }

    /// The ink of text in one of the rendering modes (ISO 32000-1, 9.3.6).
    pub fn ink(&self, mode: u8) -> Coat {
        let (fill, stroke) = (self.coat(self.fill), || self.coat(self.stroke));
        match mode {
            0 => fill,
            1 => stroke(),
            2 if fill == stroke() => fill,
            3 => Coat { colour: None, cover: Cover::Clear },
            _ => Coat { colour: None, cover: Cover::Partial },
        }
    }
}
