//! Picks the figures out of what is painted on a page.

use super::canvas::{Canvas, Paint};
use super::elements::Elements;
use crate::extract::pdf::geometry::Rect;
use crate::extract::pdf::sheet::{Figure, Sheet, Word};

/// Icons, bullets and borders are narrower than this, in points.
const NARROWEST: f32 = 36.0;
/// The share of a page below which a picture is an ornament, unless the file describes it.
const SMALLEST: f32 = 0.02;
/// A picture with more letters than this on each square point is a background, or has its own text layer.
/// A full page of prose has three times as many.
const MOST_LETTERS: f32 = 0.0015;
const MOST_FIGURES: usize = 50;

pub fn figures(sheet: &Sheet, canvas: &Canvas, elements: &Elements) -> Vec<Figure> {
    let mut figures: Vec<Figure> = Vec::new();
    for group in canvas.paints.chunk_by(|a, b| a.marking == b.marking) {
        let description = elements.description(group[0].marking);
        let mut images = group.iter().filter(|paint| paint.image.is_some()).peekable();
        if description.is_some() && images.peek().is_none() {
            let bounds = group.iter().map(|paint| paint.bounds).fold(group[0].bounds, Rect::union);
            figures.push(Figure { bounds, description, ..Figure::default() });
            continue;
        }
        images.for_each(|image| add(image, description.clone(), &mut figures));
    }
    figures.retain(|Figure { bounds, description, .. }| {
        bounds.width().min(bounds.height()) > NARROWEST
            && (description.is_some() || bounds.area() > sheet.bounds.area() * SMALLEST)
    });
    figures.truncate(MOST_FIGURES);
    figures.retain_mut(|figure| {
        let on_it = || sheet.words.iter().filter(|word| figure.bounds.contains(word.centre_facing(0)));
        let letters: usize = on_it().map(|word| word.letters.len()).sum();
        figure.typed = on_it().map(Word::bounds).collect();
        (letters as f32) < figure.bounds.area() * MOST_LETTERS
    });
    figures
}

/// Printers cut one picture into strips, and scanners into layers.
fn add(paint: &Paint, description: Option<String>, figures: &mut Vec<Figure>) {
    let (Some(image), bounds) = (paint.image, paint.bounds) else { return };
    let pixels = image.pixels * bounds.area() / paint.shape.bounds.area();
    let is_part = |whole: &&mut Figure| {
        let shared = whole.bounds.overlap(bounds);
        whole.bounds.union(bounds).area() < (whole.bounds.area() + bounds.area() - shared.area()) * 1.02
            && shared.width().min(shared.height()) > -1.0
            && (whole.bounds.width() - bounds.width())
                .abs()
                .min((whole.bounds.height() - bounds.height()).abs())
                < 2.0
    };
    match figures.last_mut().filter(is_part) {
        Some(whole) => (whole.bounds, whole.pixels) = (whole.bounds.union(bounds), whole.pixels + pixels),
        None => figures.push(Figure {
            bounds,
            description,
            identity: image.identity,
            pixels,
            is_artifact: paint.marking.is_artifact,
            typed: Vec::new(),
        }),
    }
}
