//! All that is painted on a page, in order, and the ink of each string of its text.

use super::colour::{Coat, Cover};
use super::shape::{Outline, Rule, Shape};
use crate::extract::pdf::geometry::{Point, Rect};
use crate::extract::pdf::sheet::{Marking, Sheet};

/// Anything thinner than this, in points, can neither hide a letter nor be its background.
const THINNEST_PAINT: f32 = 2.0;

#[derive(Clone, Copy, PartialEq)]
pub struct Clip {
    pub bounds: Rect,
    /// The innermost of its parts that is no rectangle, as an index into `Canvas::clips`.
    shape: Option<usize>,
}

impl Clip {
    pub fn to(bounds: Rect) -> Self {
        Self { bounds, shape: None }
    }
}

pub struct Paint {
    pub shape: Shape,
    /// As much of the shape's bounds as the clip leaves.
    pub bounds: Rect,
    clip: Clip,
    pub coat: Coat,
    /// How many bytes of `Sheet::letters` were drawn before it.
    pub after: usize,
    pub marking: Marking,
    pub image: Option<Image>,
}

#[derive(Clone, Copy)]
pub struct Image {
    /// The same wherever one image is drawn. An inline image has none.
    pub identity: Option<usize>,
    pub pixels: f32,
}

/// The start of a string, where ink may change and where a letter's place is known exactly.
pub struct Inking {
    pub first_letter: usize,
    pub start: Point,
    pub ink: Coat,
    pub clip: Clip,
}

#[derive(Default)]
pub struct Canvas {
    pub paints: Vec<Paint>,
    pub inkings: Vec<Inking>,
    /// Each with the one that it lies within.
    clips: Vec<(Shape, Option<usize>)>,
}

impl Canvas {
    pub fn clear(&mut self) {
        self.paints.clear();
        self.inkings.clear();
        self.clips.clear();
    }

    pub fn narrow(&mut self, clip: &mut Clip, outline: &Outline, rule: Rule) {
        let Some(bounds) = outline.bounds() else { return };
        clip.bounds = clip.bounds.overlap(bounds);
        let shape = outline.shape(bounds, rule);
        if !shape.is_rectangle() {
            self.clips.push((shape, clip.shape.replace(self.clips.len())));
        }
    }

    pub fn paint(&mut self, outline: &Outline, rule: Rule, coat: Coat, at: Place) {
        let reach = if let Rule::Stroke(width) = rule { width } else { 0.0 };
        if (reach == 0.0 || reach >= THINNEST_PAINT)
            && let Some(bounds) = outline.bounds().map(|bounds| bounds.grown(reach / 2.0))
            && bounds.width().min(bounds.height()) >= THINNEST_PAINT
        {
            self.add(outline.shape(bounds, rule), coat, None, at);
        }
    }

    pub fn add(&mut self, shape: Shape, coat: Coat, image: Option<Image>, at: Place) {
        let Place { clip, marking, sheet } = at;
        let bounds = shape.bounds.overlap(clip.bounds);
        if coat.cover != Cover::Clear && bounds.area() > 0.0 {
            self.paints.push(Paint { shape, bounds, clip, coat, after: sheet.letters.len(), marking, image });
        }
    }

    pub fn reaches(&self, paint: &Paint, point: Point) -> bool {
        paint.bounds.contains(point) && paint.shape.contains(point) && self.shows(paint.clip, point)
    }

    pub fn shows(&self, clip: Clip, point: Point) -> bool {
        let mut shapes = std::iter::successors(clip.shape, |&inner| self.clips[inner].1);
        clip.bounds.contains(point) && shapes.all(|shape| self.clips[shape].0.contains(point))
    }
}

/// The circumstances in which something is painted.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub clip: Clip,
    pub marking: Marking,
    pub sheet: &'a Sheet,
}
