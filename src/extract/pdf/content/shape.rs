//! The areas that paths fill, stroke or clip to, and whether a point lies in one.

use crate::extract::pdf::geometry::{Point, Rect};

/// A curve is followed by this many straight lines.
const CURVE_STEPS: u8 = 4;

type Edge = [Point; 2];

#[derive(Clone, Copy)]
pub enum Rule {
    NonZero,
    EvenOdd,
    /// All within half this width of the path.
    Stroke(f32),
}

pub struct Shape {
    pub bounds: Rect,
    /// Empty for an upright rectangle, which most shapes are.
    edges: Box<[Edge]>,
    rule: Rule,
}

impl Shape {
    pub fn rectangle(bounds: Rect) -> Self {
        Self { bounds, edges: Box::default(), rule: Rule::NonZero }
    }

    pub fn is_rectangle(&self) -> bool {
        self.edges.is_empty()
    }

    pub fn contains(&self, point: Point) -> bool {
        let winding = || self.edges.iter().map(|&edge| crossing(edge, point)).sum::<i32>();
        self.bounds.contains(point)
            && match self.rule {
                _ if self.is_rectangle() => true,
                Rule::NonZero => winding() != 0,
                Rule::EvenOdd => winding() % 2 != 0,
                Rule::Stroke(width) => self.edges.iter().any(|&edge| is_beside(edge, point, width / 2.0)),
            }
    }
}

/// Which way an edge crosses the ray that runs right from a point, or 0.
fn crossing([from, to]: Edge, point: Point) -> i32 {
    let crosses = (from.y <= point.y) != (to.y <= point.y)
        && from.x + (point.y - from.y) / (to.y - from.y) * (to.x - from.x) > point.x;
    i32::from(crosses) * if from.y < to.y { 1 } else { -1 }
}

fn is_beside([from, to]: Edge, point: Point, reach: f32) -> bool {
    let (dx, dy, x, y) = (to.x - from.x, to.y - from.y, point.x - from.x, point.y - from.y);
    let squared = dx * dx + dy * dy;
    (0.0..=squared).contains(&(x * dx + y * dy)) && (x * dy - y * dx).powi(2) < reach * reach * squared
}

/// The path under construction, as runs of points.
#[derive(Default)]
pub struct Outline {
    /// Each with whether it begins a part.
    points: Vec<(Point, bool)>,
    start: Point,
}

impl Outline {
    pub fn move_to(&mut self, point: Point) {
        self.start = point;
        self.points.push((point, true));
    }

    pub fn line_to(&mut self, point: Point) {
        self.points.push((point, false));
    }

    pub fn pen(&self) -> Point {
        self.points.last().map_or(self.start, |&(point, _)| point)
    }

    pub fn curve_to(&mut self, [first, second, end]: [Point; 3]) {
        let start = self.pen();
        for step in 1..=CURVE_STEPS {
            let t = f32::from(step) / f32::from(CURVE_STEPS);
            let s = 1.0 - t;
            let blend = |a: f32, b: f32, c: f32, d: f32| {
                s * s * (s * a + 3.0 * t * b) + t * t * (3.0 * s * c + t * d)
            };
            self.line_to(Point {
                x: blend(start.x, first.x, second.x, end.x),
                y: blend(start.y, first.y, second.y, end.y),
            });
        }
    }

    pub fn close(&mut self) {
        self.line_to(self.start);
    }

    pub fn quadrilateral(&mut self, [a, b, c, d]: [Point; 4]) {
        self.start = a;
        self.points.extend([(a, true), (b, false), (c, false), (d, false), (a, false)]);
    }

    pub fn clear(&mut self) {
        self.points.clear();
    }

    pub fn bounds(&self) -> Option<Rect> {
        self.points.iter().map(|&(point, _)| Rect::between(point, point)).reduce(Rect::union)
    }

    pub fn shape(&self, bounds: Rect, rule: Rule) -> Shape {
        let is_filled = !matches!(rule, Rule::Stroke(_));
        if is_filled && self.is_upright_rectangle() {
            return Shape::rectangle(bounds);
        }
        let mut edges = Vec::with_capacity(self.points.len());
        for part in self.points.chunk_by(|_, &(_, begins)| !begins) {
            edges.extend(part.windows(2).map(|pair| [pair[0].0, pair[1].0]));
            edges.extend(is_filled.then(|| [part[part.len() - 1].0, part[0].0]));
        }
        Shape { bounds, edges: edges.into(), rule }
    }

    fn is_upright_rectangle(&self) -> bool {
        let &[(a, _), (b, false), (c, false), (d, false), ref rest @ ..] = &self.points[..] else {
            return false;
        };
        rest.iter().all(|&(point, _)| point == a)
            && ([a.y, b.x, c.y, d.x] == [b.y, c.x, d.y, a.x] || [a.x, b.y, c.x, d.y] == [b.x, c.y, d.x, a.y])
    }
}
