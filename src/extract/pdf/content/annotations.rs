//! What annotations add to a page: the fields of forms, typed notes, stamps, strikes and boxes.

use lopdf::{Dictionary, Object, Stream};

use super::canvas::{Clip, Inking};
use super::colour::{Blend, Coat, Cover};
use super::lexer::Token;
use super::shape::{Outline, Rule, Shape};
use super::text::State;
use super::{Interpreter, form_matrix};
use crate::extract::colour::Colour;
use crate::extract::pdf::Error;
use crate::extract::pdf::file::File;
use crate::extract::pdf::font::tidy;
use crate::extract::pdf::geometry::{Matrix, Point, Rect};
use crate::extract::pdf::sheet::{Marking, Sheet};
use crate::extract::pdf::tree::Leaf;

const HIDDEN_OR_NOT_FOR_SCREEN: u32 = 0b10_0010;
const LONGEST_VALUE: usize = 10_000;

impl<'a> Interpreter<'a> {
    pub(super) fn annotate(
        &mut self,
        annotation: &'a Dictionary,
        page: &Leaf<'a>,
        sheet: &mut Sheet,
    ) -> Result<(), Error> {
        let file = self.file;
        let Some(kind) =
            file.name(annotation, b"Subtype").filter(|kind| !matches!(*kind, b"Link" | b"Popup" | b"Text"))
        else {
            return Ok(());
        };
        let Some(place) = file.numbers(annotation, b"Rect").map(Rect::from_corners) else { return Ok(()) };
        if file.number(annotation, b"F").unwrap_or(0.0) as u32 & HIDDEN_OR_NOT_FOR_SCREEN != 0
            || self.is_hidden(file.dictionary(annotation, b"OC"))
        {
            return Ok(());
        }
        let (view, bounds) = page.view();
        let mut state = State::new(view, bounds);
        let blend = if kind == b"Highlight" { Blend::Darken } else { Blend::Normal };
        state.palette.weaken(file.number(annotation, b"CA").unwrap_or(1.0), blend);
        let areas = || areas(file, annotation).into_iter().map(|area| view.apply_to_box(area));
        let coat = |key: &[u8]| {
            let parts: Vec<Token> =
                file.items(annotation, key).flat_map(Object::as_float).map(Token::Number).collect();
            let mut brush = state.palette.fill;
            brush.set_process_colour(&parts);
            (!parts.is_empty()).then(|| state.palette.coat(brush))
        };
        let coat = match (kind, appearance(file, annotation, place)) {
            (b"StrikeOut", _) => {
                sheet.rules.extend(areas().map(|area| Rect {
                    top: area.centre().y,
                    bottom: area.centre().y,
                    ..area
                }));
                None
            }
            // Its author meant these words to go, though a viewer only outlines them until that is done.
            (b"Redact", _) => Some(Coat { colour: Some(Colour::BLACK), cover: Cover::Opaque }),
            (b"Highlight", None) => coat(b"C"),
            (b"Square", None) => coat(b"IC"),
            (b"Ink", None) => {
                let width = file.dictionary(annotation, b"BS").and_then(|style| file.number(style, b"W"));
                if let Some((coat, width)) = coat(b"C").zip(width) {
                    let strokes = strokes(file, annotation, view);
                    self.canvas.paint(&strokes, Rule::Stroke(width), coat, state.place(sheet));
                }
                None
            }
            (_, appearance) => {
                let words_before = sheet.words.len();
                if let Some((form, fitting)) = appearance {
                    self.form(form, page.resources, State { transform: fitting.then(view), ..state }, sheet)?;
                }
                if sheet.words.len() == words_before {
                    self.add_value(annotation, view.apply_to_box(place), sheet);
                }
                None
            }
        };
        for (coat, area) in coat.into_iter().cycle().zip(areas()) {
            self.canvas.add(Shape::rectangle(area), coat, None, state.place(sheet));
        }
        Ok(())
    }

    /// Adds the value of a field whose drawing was left to the viewer.
    fn add_value(&mut self, field: &Dictionary, place: Rect, sheet: &mut Sheet) {
        let file = self.file;
        let value = file.text(field, b"V").or_else(|| file.text(file.dictionary(field, b"Parent")?, b"V"));
        let value: String = tidy(&value.unwrap_or_default()).trim().chars().take(LONGEST_VALUE).collect();
        if !value.is_empty() && sheet.bounds.contains(place.centre()) {
            let (ink, clip) = (Coat { colour: None, cover: Cover::Opaque }, Clip::to(sheet.bounds));
            self.canvas.inkings.push(Inking {
                first_letter: sheet.letters.len(),
                start: place.centre(),
                ink,
                clip,
            });
            sheet.add_line(&value, place, Marking::default());
        }
    }
}

/// A box for each line that an annotation applies to, in the page's own coordinates.
pub fn areas(file: &File, annotation: &Dictionary) -> Vec<Rect> {
    let numbers: Vec<f32> = file.items(annotation, b"QuadPoints").flat_map(Object::as_float).collect();
    let around = |&[a, b, c, d, e, f, g, h]: &[f32; 8]| {
        Rect::from_corners([a, b, c, d]).union(Rect::from_corners([e, f, g, h]))
    };
    match numbers.as_chunks().0 {
        [] => file.numbers(annotation, b"Rect").map(Rect::from_corners).into_iter().collect(),
        quadrilaterals => quadrilaterals.iter().map(around).collect(),
    }
}

/// The lines that were drawn with a pen.
fn strokes(file: &File, annotation: &Dictionary, view: Matrix) -> Outline {
    let mut outline = Outline::default();
    for stroke in file.items(annotation, b"InkList").flat_map(Object::as_array) {
        let numbers: Vec<f32> = stroke.iter().flat_map(Object::as_float).collect();
        let mut points = numbers.as_chunks().0.iter().map(|&[x, y]| view.apply(Point { x, y }));
        points.next().into_iter().for_each(|first| outline.move_to(first));
        points.for_each(|point| outline.line_to(point));
    }
    outline
}

/// The form that draws it, and the transform that fits the form to its place (ISO 32000-1, 12.5.5).
fn appearance<'a>(file: &'a File, annotation: &'a Dictionary, to: Rect) -> Option<(&'a Stream, Matrix)> {
    let form = match file.get(file.dictionary(annotation, b"AP")?, b"N")? {
        Object::Dictionary(states) => file.get(states, file.name(annotation, b"AS")?)?,
        only => only,
    };
    let form = form.as_stream().ok()?;
    let from = form_matrix(file, form).apply_to_box(Rect::from_corners(file.numbers(&form.dict, b"BBox")?));
    let fitting = Matrix([to.width() / from.width(), 0.0, 0.0, to.height() / from.height(), to.left, to.top]);
    Some((form, Matrix::shift(-from.left, -from.top).then(fitting)))
}
