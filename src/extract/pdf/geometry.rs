//! Points, boxes and transforms. Past the interpreter, y grows down the page and units are points.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: f32,
    pub y: f32,
}

impl Point {
    /// The point as seen by a reader who faces text that runs at `degrees` clockwise.
    #[inline]
    pub fn facing(self, degrees: i16) -> Self {
        if degrees == 0 {
            return self;
        }
        self.turned(degrees)
    }

    #[cold]
    fn turned(self, degrees: i16) -> Self {
        let (sin, cos) = f32::from(degrees).to_radians().sin_cos();
        Self { x: self.x * cos + self.y * sin, y: self.y * cos - self.x * sin }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub left: f32,
    pub top: f32,
    pub right: f32,
    pub bottom: f32,
}

impl Rect {
    pub const UNIT: Self = Self { left: 0.0, top: 0.0, right: 1.0, bottom: 1.0 };

    #[inline]
    pub fn between(a: Point, b: Point) -> Self {
        Self { left: a.x.min(b.x), top: a.y.min(b.y), right: a.x.max(b.x), bottom: a.y.max(b.y) }
    }

    /// From the four numbers by which a PDF gives a box.
    #[inline]
    pub fn from_corners([x0, y0, x1, y1]: [f32; 4]) -> Self {
        Self::between(Point { x: x0, y: y0 }, Point { x: x1, y: y1 })
    }

    #[inline]
    pub fn width(self) -> f32 {
        self.right - self.left
    }

    #[inline]
    pub fn height(self) -> f32 {
        self.bottom - self.top
    }

    #[inline]
    pub fn area(self) -> f32 {
        self.width().max(0.0) * self.height().max(0.0)
    }

    #[inline]
    pub fn centre(self) -> Point {
        Point { x: self.left.midpoint(self.right), y: self.top.midpoint(self.bottom) }
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    /// Its width or height is negative, by the size of the gap, where the two do not meet.
    #[inline]
    pub fn overlap(self, other: Self) -> Self {
        Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        }
    }

    #[inline]
    pub fn grown(self, by: f32) -> Self {
        Self { left: self.left - by, top: self.top - by, right: self.right + by, bottom: self.bottom + by }
    }

    #[inline]
    pub fn contains(self, point: Point) -> bool {
        (self.left..=self.right).contains(&point.x) && (self.top..=self.bottom).contains(&point.y)
    }

    /// The box around this one's corners once they are moved.
    #[inline]
    pub fn mapped(self, to: impl Fn(Point) -> Point) -> Self {
        let corner = |x, y| to(Point { x, y });
        Self::between(corner(self.left, self.top), corner(self.right, self.bottom))
            .union(Self::between(corner(self.right, self.top), corner(self.left, self.bottom)))
    }
}

/// An affine transform, in PDF's order: `[a b c d e f]`.
#[derive(Clone, Copy, Debug)]
pub struct Matrix(pub [f32; 6]);

impl Matrix {
    pub const IDENTITY: Self = Self([1.0, 0.0, 0.0, 1.0, 0.0, 0.0]);

    #[inline]
    pub fn shift(x: f32, y: f32) -> Self {
        Self([1.0, 0.0, 0.0, 1.0, x, y])
    }

    #[inline]
    pub fn then(self, next: Self) -> Self {
        let ([a, b, c, d, e, f], [p, q, r, s, t, u]) = (self.0, next.0);
        Self([
            a * p + b * r,
            a * q + b * s,
            c * p + d * r,
            c * q + d * s,
            e * p + f * r + t,
            e * q + f * s + u,
        ])
    }

    #[inline]
    pub fn apply(self, Point { x, y }: Point) -> Point {
        let [a, b, c, d, e, f] = self.0;
        Point { x: a * x + c * y + e, y: b * x + d * y + f }
    }

    #[inline]
    pub fn apply_to_box(self, rect: Rect) -> Rect {
        rect.mapped(|corner| self.apply(corner))
    }
}
