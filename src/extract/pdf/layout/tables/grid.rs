//! The rows and columns of a table, as edges that are drawn along some stretches and not along others.

use std::ops::Range;

use crate::extract::pdf::geometry::Rect;

/// Lines that come this close, in points, meet.
pub const SLACK: f32 = 2.5;

/// A level or upright line.
#[derive(Clone, Copy, PartialEq)]
pub struct Stroke {
    pub across: f32,
    pub from: f32,
    pub to: f32,
}

impl Stroke {
    pub fn reaches(self, along: f32) -> bool {
        (self.from - SLACK..=self.to + SLACK).contains(&along)
    }

    pub fn length(self) -> f32 {
        self.to - self.from
    }
}

struct Edge {
    at: f32,
    strokes: Vec<Stroke>,
}

/// The edges of the rows, or of the columns. Between each and the next is a space.
pub struct Edges(Vec<Edge>);

impl Edges {
    /// The strokes are in order. The outermost edges need not be drawn: they lie at the ends of `extent`.
    pub fn new(strokes: &[Stroke], extent: Range<f32>) -> Self {
        let mut edges: Vec<_> = strokes
            .chunk_by(|a, b| b.across - a.across < 2.0 * SLACK)
            .map(|run| Edge { at: run[0].across, strokes: run.to_vec() })
            .collect();
        if edges.first().is_none_or(|first| extent.start < first.at - 2.0 * SLACK) {
            edges.insert(0, Edge { at: extent.start, strokes: Vec::new() });
        }
        if edges.len() == 1 || extent.end > edges[edges.len() - 1].at + 2.0 * SLACK {
            edges.push(Edge { at: extent.end, strokes: Vec::new() });
        }
        Self(edges)
    }

    pub fn spaces(&self) -> usize {
        self.0.len() - 1
    }

    pub fn start_of(&self, space: usize) -> f32 {
        self.0[space].at
    }

    pub fn end_of(&self, space: usize) -> f32 {
        self.0[space + 1].at
    }

    pub fn middle_of(&self, space: usize) -> f32 {
        self.start_of(space).midpoint(self.end_of(space))
    }

    pub fn space_at(&self, across: f32) -> usize {
        self.0.partition_point(|edge| edge.at <= across).clamp(1, self.spaces()) - 1
    }

    /// Whether the edge before a space is drawn at a place along it.
    pub fn is_drawn(&self, space: usize, along: f32) -> bool {
        self.0[space].strokes.iter().any(|stroke| (stroke.from - 1.0..=stroke.to + 1.0).contains(&along))
    }

    pub fn is_drawn_anywhere(&self, space: usize) -> bool {
        !self.0[space].strokes.is_empty()
    }

    /// Parts a space with an edge that is not yet drawn, unless one is there. Gives the space after it.
    pub fn part(&mut self, at: f32) -> usize {
        let next = self.0.partition_point(|edge| edge.at < at - 1.0).clamp(1, self.spaces());
        if (self.0[next].at - at).abs() > 1.0 {
            self.0.insert(next, Edge { at, strokes: Vec::new() });
        }
        next
    }

    /// Adds a space before the first, and draws the edge between them along its whole `length`.
    pub fn extend_back(&mut self, to: f32, length: Range<f32>) {
        self.draw(0, length);
        self.0.insert(0, Edge { at: to, strokes: Vec::new() });
    }

    /// Draws a stretch of the edge before a space.
    pub fn draw(&mut self, space: usize, along: Range<f32>) {
        let edge = &mut self.0[space];
        match edge.strokes.last_mut().filter(|last| last.to == along.start) {
            Some(last) => last.to = along.end,
            None => edge.strokes.push(Stroke { across: edge.at, from: along.start, to: along.end }),
        }
    }
}

pub struct Grid {
    pub rows: Edges,
    pub columns: Edges,
}

impl Grid {
    pub fn bounds(&self) -> Rect {
        let [(top, bottom), (left, right)] =
            [&self.rows, &self.columns].map(|edges| (edges.start_of(0), edges.start_of(edges.spaces())));
        Rect { left, top, right, bottom }
    }

    pub fn places(&self) -> usize {
        self.rows.spaces() * self.columns.spaces()
    }

    pub fn has_top(&self, row: usize, column: usize) -> bool {
        row == 0 || self.rows.is_drawn(row, self.columns.middle_of(column))
    }

    pub fn has_left(&self, row: usize, column: usize) -> bool {
        column == 0 || self.columns.is_drawn(column, self.rows.middle_of(row))
    }
}
