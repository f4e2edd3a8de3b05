//! The operators that build and paint paths, set colours, and draw images.

use lopdf::Dictionary;

use super::canvas::Image;
use super::colour::Cover;
use super::lexer::Token::{self, Name, Number};
use super::operators::Run;
use super::shape::{Outline, Rule, Shape};
use crate::extract::colour::Colour;
use crate::extract::pdf::geometry::{Point, Rect};

impl Run<'_, '_> {
    pub fn draw(&mut self, operator: &[u8], operands: &[Token]) {
        let transform = self.state.transform;
        let at = |x, y| transform.apply(Point { x, y });
        let (file, palette) = (self.interpreter.file, &mut self.state.palette);
        match (operator, operands) {
            (b"m", &[.., Number(x), Number(y)]) => {
                self.path.move_to(at(x, y));
                self.outline.move_to(at(x, y));
            }
            (b"l", &[.., Number(x), Number(y)]) => {
                self.path.line_to(at(x, y));
                self.outline.line_to(at(x, y));
            }
            (b"c" | b"v" | b"y", &[ref first @ .., Number(a), Number(b), Number(x), Number(y)]) => {
                let (control, end) = (at(a, b), at(x, y));
                self.sheet.curves += 1;
                self.path.curve_to(end);
                self.outline.curve_to(match (operator, first) {
                    (b"c", &[.., Number(a), Number(b)]) => [at(a, b), control, end],
                    (b"v", _) => [self.outline.pen(), control, end],
                    _ => [control, end, end],
                });
            }
            (b"re", &[.., Number(x), Number(y), Number(width), Number(height)]) => {
                let corners = [at(x, y), at(x + width, y), at(x + width, y + height), at(x, y + height)];
                self.path.rectangle(Rect::between(corners[0], corners[2]));
                self.outline.quadrilateral(corners);
            }
            (b"h", _) => self.close_path(),
            (b"W", _) => self.clip_rule = Some(Rule::NonZero),
            (b"W*", _) => self.clip_rule = Some(Rule::EvenOdd),
            (b"n", _) => self.end_path(None, false),
            (b"S", _) => self.end_path(None, true),
            (b"f" | b"F" | b"B", _) => self.end_path(Some(Rule::NonZero), operator == b"B"),
            (b"f*" | b"B*", _) => self.end_path(Some(Rule::EvenOdd), operator == b"B*"),
            (b"s" | b"b" | b"b*", _) => {
                self.close_path();
                self.draw(&operator.to_ascii_uppercase(), operands);
            }
            (b"w", &[.., Number(width)]) => palette.line_width = width,
            (b"g" | b"rg" | b"k", _) => palette.fill.set_process_colour(operands),
            (b"G" | b"RG" | b"K", _) => palette.stroke.set_process_colour(operands),
            (b"sc" | b"scn", _) => palette.fill.set_colour(operands),
            (b"SC" | b"SCN", _) => palette.stroke.set_colour(operands),
            (b"cs" | b"CS", &[.., Name(name)]) => {
                let space = self.resource(b"ColorSpace", name);
                let palette = &mut self.state.palette;
                if operator == b"cs" { &mut palette.fill } else { &mut palette.stroke }
                    .set_space(file, name, space);
            }
            (b"gs", &[.., Name(name)]) => {
                if let Some(parameters) = self.resource(b"ExtGState", name).and_then(|it| it.as_dict().ok()) {
                    self.state.palette.apply(file, parameters);
                }
            }
            (b"sh", _) => self.paint_picture(Shape::rectangle(self.state.clip.bounds), true, None),
            _ => {}
        }
    }

    fn close_path(&mut self) {
        self.path.close();
        self.outline.close();
    }

    fn end_path(&mut self, fill: Option<Rule>, is_stroked: bool) {
        let is_shown = !self.is_hidden();
        let Self { state, outline, path, sheet, .. } = self;
        let (canvas, palette) = (&mut self.interpreter.canvas, &state.palette);
        if let Some(rule) = fill.filter(|_| is_shown) {
            let coat = palette.coat(palette.fill);
            canvas.paint(outline, rule, coat, state.place(sheet));
            if coat.cover != Cover::Clear && !coat.colour.is_some_and(|colour| colour.is_like(Colour::WHITE))
            {
                path.keep_shades(sheet);
            }
        }
        if is_stroked && is_shown {
            let [a, b, c, d, ..] = state.transform.0;
            let width = (palette.line_width * (a * d - b * c).abs().sqrt()).max(0.1);
            canvas.paint(outline, Rule::Stroke(width), palette.coat(palette.stroke), state.place(sheet));
            path.stroke(sheet);
        } else if fill.is_some() && is_shown {
            path.fill(sheet);
        }
        if let Some(rule) = self.clip_rule.take() {
            canvas.narrow(&mut state.clip, outline, rule);
        }
        path.discard();
        outline.clear();
    }

    /// An inline image has no dictionary but the operands ahead of its pixels.
    pub fn draw_image(&mut self, dictionary: Option<&Dictionary>, operands: &[Token]) {
        let file = self.interpreter.file;
        let (has_holes, pixels) = match dictionary {
            Some(image) => (
                [&b"SMask"[..], b"Mask", b"SMaskInData"].iter().any(|key| image.has(key))
                    || file
                        .get(image, b"ImageMask")
                        .is_some_and(|is_mask| is_mask.as_bool().unwrap_or(false)),
                [&b"Width"[..], b"Height"]
                    .iter()
                    .map(|side| file.number(image, side).unwrap_or(0.0))
                    .product(),
            ),
            None => (
                operands.iter().any(|key| matches!(key, Name(b"IM" | b"ImageMask"))),
                operands
                    .windows(2)
                    .filter_map(|pair| match *pair {
                        [Name(b"W" | b"H" | b"Width" | b"Height"), Number(side)] => Some(side),
                        _ => None,
                    })
                    .product(),
            ),
        };
        let mut outline = Outline::default();
        let corners = [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)];
        outline.quadrilateral(corners.map(|(x, y)| self.state.transform.apply(Point { x, y })));
        let bounds = self.state.transform.apply_to_box(Rect::UNIT);
        self.sheet.image_area += bounds.overlap(self.sheet.bounds).area();
        let identity = dictionary.map(|image| std::ptr::from_ref(image).addr());
        self.paint_picture(outline.shape(bounds, Rule::NonZero), has_holes, Some(Image { identity, pixels }));
    }

    fn paint_picture(&mut self, shape: Shape, has_holes: bool, image: Option<Image>) {
        if !self.is_hidden() {
            let place = self.state.place(self.sheet);
            self.interpreter.canvas.add(shape, self.state.palette.image_coat(has_holes), image, place);
        }
    }
}
