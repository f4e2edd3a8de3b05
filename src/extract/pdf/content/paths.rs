//! Picks the rules of tables and the dots of lists out of what is stroked and filled.

use crate::extract::pdf::geometry::{Point, Rect};
use crate::extract::pdf::sheet::Sheet;

/// A filled shape that is thinner than this is a line.
const THICKEST_RULE: f32 = 3.5;
/// Past this many lines a page is a map or a drawing, and the rest are not kept.
const MOST_RULES: usize = 20_000;
const MOST_DOTS: usize = 200;

/// The path under construction.
#[derive(Default)]
pub struct Path {
    /// Its level and upright edges.
    edges: Vec<Rect>,
    /// The box around each of its parts, other than rectangles.
    shapes: Vec<Rect>,
    rectangles: Vec<Rect>,
    start: Point,
    pen: Point,
}

impl Path {
    pub fn move_to(&mut self, point: Point) {
        (self.start, self.pen) = (point, point);
        if self.shapes.len() < MOST_RULES {
            self.shapes.push(Rect::between(point, point));
        }
    }

    pub fn line_to(&mut self, point: Point) {
        let edge = Rect::between(self.pen, point);
        if edge.width().min(edge.height()) < 1.0 && self.edges.len() < MOST_RULES {
            self.edges.push(edge);
        }
        self.curve_to(point);
    }

    pub fn curve_to(&mut self, point: Point) {
        if let Some(shape) = self.shapes.last_mut() {
            *shape = shape.union(Rect::between(point, point));
        }
        self.pen = point;
    }

    /// Nearly all rectangles only clip or shade, so their edges are worked out if they are stroked.
    pub fn rectangle(&mut self, rectangle: Rect) {
        if self.rectangles.len() < MOST_RULES {
            self.rectangles.push(rectangle);
        }
    }

    pub fn close(&mut self) {
        self.line_to(self.start);
    }

    pub fn stroke(&mut self, sheet: &mut Sheet) {
        let rules = &mut sheet.rules;
        keep_rules(&self.edges, rules);
        for &it in &self.rectangles {
            let Rect { left, top, right, bottom } = it;
            keep_rules(
                &[
                    Rect { bottom: top, ..it },
                    Rect { top: bottom, ..it },
                    Rect { right: left, ..it },
                    Rect { left: right, ..it },
                ],
                rules,
            );
        }
        self.keep_dot(sheet);
    }

    pub fn fill(&mut self, sheet: &mut Sheet) {
        let rules = &mut sheet.rules;
        keep_rules(&self.shapes, rules);
        keep_rules(&self.rectangles, rules);
        self.keep_dot(sheet);
    }

    pub fn keep_shades(&self, sheet: &mut Sheet) {
        let outlined =
            (self.edges.len() >= 3 * self.shapes.len()).then_some(&self.shapes).into_iter().flatten();
        let thick =
            outlined.chain(&self.rectangles).filter(|it| it.width().min(it.height()) >= THICKEST_RULE);
        sheet.shades.extend(thick.take(MOST_RULES - sheet.shades.len()));
    }

    fn keep_dot(&mut self, sheet: &mut Sheet) {
        if let ([only], []) | ([], [only]) = (&self.shapes[..], &self.rectangles[..])
            && (2.0..8.0).contains(&only.width())
            && (only.width() - only.height()).abs() < 0.8
            && sheet.dots.len() < MOST_DOTS
        {
            sheet.dots.push(*only);
        }
        self.discard();
    }

    pub fn discard(&mut self) {
        self.edges.clear();
        self.shapes.clear();
        self.rectangles.clear();
    }
}

fn keep_rules(shapes: &[Rect], rules: &mut Vec<Rect>) {
    let is_rule = |shape: &&Rect| (shape.width() < THICKEST_RULE) != (shape.height() < THICKEST_RULE);
    rules.extend(shapes.iter().filter(is_rule).take(MOST_RULES - rules.len()));
}
