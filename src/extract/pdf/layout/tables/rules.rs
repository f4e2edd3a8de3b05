//! A page's ruled lines, joined up, and the grids that they make where they cross.

use std::collections::BTreeMap;
use std::ops::Range;

use super::grid::{Edges, Grid, SLACK, Stroke};
use crate::extract::pdf::geometry::Rect;

/// With more lines than this in either direction, a page is a drawing.
const MOST_LINES: usize = 600;
/// A table within a cell stands no further than this from the cell's side, in points.
const WIDEST_PADDING: f32 = 12.0;
const TALLEST_HEADING: f32 = 30.0;

/// Each kind is in order across the page.
#[derive(Clone, Default)]
pub struct Rules {
    pub level: Vec<Stroke>,
    pub upright: Vec<Stroke>,
}

impl Rules {
    pub fn new(rules: impl Iterator<Item = Rect>) -> Self {
        let (mut level, mut upright) = (Vec::new(), Vec::new());
        for rule in rules {
            if rule.width() > rule.height() {
                level.push(Stroke { across: rule.centre().y, from: rule.left, to: rule.right });
            } else {
                upright.push(Stroke { across: rule.centre().x, from: rule.top, to: rule.bottom });
            }
        }
        let (level, upright) = (joined(level), joined(upright));
        if level.len().max(upright.len()) > MOST_LINES { Self::default() } else { Self { level, upright } }
    }

    /// The level lines between two heights.
    pub fn level_within(&self, heights: Range<f32>) -> &[Stroke] {
        let rest = &self.level[self.level.partition_point(|stroke| stroke.across < heights.start)..];
        &rest[..rest.partition_point(|stroke| stroke.across < heights.end)]
    }

    /// The grids of two columns or more, smallest first, so that a table is found before what frames it.
    pub fn grids(&self) -> Vec<Grid> {
        let groups = self.groups().into_iter().flat_map(Self::unnested);
        let mut grids: Vec<Grid> = groups.filter_map(|group| group.grid()).collect();
        grids.sort_by(|a, b| a.bounds().area().total_cmp(&b.bounds().area()));
        grids
    }

    /// The sets of lines that cross each other.
    fn groups(&self) -> Vec<Self> {
        let Self { level, upright } = self;
        if level.is_empty() || upright.is_empty() {
            return Vec::new();
        }
        // Each line is given the number of a group, which lines that cross come to share.
        let mut numbers: Vec<usize> = (0..level.len() + upright.len()).collect();
        let mut join = |a: usize, b: usize| {
            let (kept, merged) = (numbers[a], numbers[b]);
            if kept != merged {
                numbers.iter_mut().filter(|number| **number == merged).for_each(|number| *number = kept);
            }
        };
        for (index, b) in (level.len()..).zip(upright) {
            let crossing =
                level.iter().enumerate().filter(|(_, a)| a.reaches(b.across) && b.reaches(a.across));
            crossing.for_each(|(other, _)| join(other, index));
        }
        // A heading across a table breaks the lines between its columns.
        for (index, pair) in (level.len()..).zip(upright.windows(2)) {
            let is_loose = |end: f32| self.level_within(end - SLACK..end + SLACK).is_empty();
            if pair[0].across == pair[1].across
                && pair[1].from - pair[0].to < TALLEST_HEADING
                && (is_loose(pair[0].to) || is_loose(pair[1].from))
            {
                join(index, index + 1);
            }
        }
        let mut groups = BTreeMap::<usize, Self>::new();
        for (index, &stroke) in level.iter().chain(upright).enumerate() {
            let group = groups.entry(numbers[index]).or_default();
            if index < level.len() { &mut group.level } else { &mut group.upright }.push(stroke);
        }
        groups.into_values().filter(|group| !group.level.is_empty() && !group.upright.is_empty()).collect()
    }

    /// Parts a group from the tables in its cells, which often touch the top of the cell but not its sides.
    fn unnested(mut self) -> Vec<Self> {
        let whole = extent(&self.level);
        let mut inner = self.clone();
        inner.level.retain(|stroke| !stroke.reaches(whole.start) && !stroke.reaches(whole.end));
        let mut groups = inner.groups();
        groups.retain(|group| group.upright.len() > 2 && self.encloses(group));
        for group in &groups {
            self.level.retain(|stroke| !group.level.contains(stroke));
            self.upright.retain(|stroke| !group.upright.contains(stroke));
        }
        groups.push(self);
        groups
    }

    fn encloses(&self, inner: &Self) -> bool {
        let (sides, last) = (extent(&inner.level), inner.level[inner.level.len() - 1]);
        let beside = || self.upright.iter().filter(|it| it.reaches(last.across)).map(|it| it.across);
        let Some(wall) = beside().rfind(|&at| at < sides.start - SLACK) else { return false };
        let has_own_bottom = extent(&inner.upright).end < last.across + SLACK;
        beside().any(|at| at > sides.end + SLACK) && (has_own_bottom || sides.start - wall < WIDEST_PADDING)
    }

    fn grid(&self) -> Option<Grid> {
        let Self { level, upright } = self;
        if level.is_empty() || upright.is_empty() {
            return None;
        }
        let (rows, columns) = (Edges::new(level, extent(upright)), Edges::new(upright, extent(level)));
        // Lines that merely cross, such as a page's margin and its header's rule, bound nothing.
        (level.len() > 1 || upright.len() > 2).then_some(Grid { rows, columns })
    }
}

/// The edges of the bands of shading that run across a table, which part its rows as lines would.
pub fn bands(shades: impl Iterator<Item = Rect>, table: Rect) -> Vec<Stroke> {
    let mut shades: Vec<Rect> = shades.filter(|shade| shade.overlap(table).area() > 0.0).collect();
    // Word shades a cell, and then each of its lines again.
    shades.dedup_by(|next, kept| kept.grown(0.5).union(*next) == kept.grown(0.5));
    let edges = shades
        .iter()
        .flat_map(|it| [it.top, it.bottom].map(|across| Stroke { across, from: it.left, to: it.right }));
    let mut edges = joined(edges.filter(|edge| (table.top..table.bottom).contains(&edge.across)).collect());
    edges.retain(|edge| edge.length() > table.width() * 0.85);
    edges
}

fn extent(strokes: &[Stroke]) -> Range<f32> {
    let start = strokes.iter().map(|stroke| stroke.from).fold(f32::MAX, f32::min);
    start..strokes.iter().map(|stroke| stroke.to).fold(f32::MIN, f32::max)
}

/// Borders are drawn a cell at a time. This joins them up, and leaves them in order across the page.
fn joined(mut strokes: Vec<Stroke>) -> Vec<Stroke> {
    strokes.sort_by(|a, b| a.across.total_cmp(&b.across));
    for run in strokes.chunk_by_mut(|a, b| b.across - a.across < 1.5) {
        let across = run[0].across;
        run.iter_mut().for_each(|stroke| stroke.across = across);
        run.sort_by(|a, b| a.from.total_cmp(&b.from));
    }
    strokes.dedup_by(|next, kept| {
        let continues = next.across == kept.across && next.from < kept.to + 1.4 * SLACK;
        if continues {
            kept.to = kept.to.max(next.to);
        }
        continues
    });
    strokes
}
