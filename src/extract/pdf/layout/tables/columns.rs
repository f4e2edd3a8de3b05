//! Finds the columns that no line parts, by the gutters of white space that run down between them.

use std::ops::Range;

use super::grid::Edges;
use super::pieces::Piece;
use super::strips::Strip;

const MOST_COLUMNS: usize = 60;

/// Parts a table that has no upright lines. Its body shows where the gutters are.
pub fn part_open(columns: &mut Edges, strips: &[Strip], header: usize) {
    let all: Vec<&[Piece]> = strips.iter().map(|strip| &strip.pieces[..]).collect();
    let body = if all[header..].iter().any(|pieces| pieces.len() > 1) { &all[header..] } else { &all };
    let mut edges = edges(body, &all);
    // A column may be empty beneath its name, as in a form.
    for pair in all[..header].last().into_iter().flat_map(|names| names.windows(2)) {
        let is_bare = |name: &Piece| {
            !body.iter().copied().flatten().any(|it| it.left < name.right + it.size && it.right > name.left)
        };
        let gap = pair[0].right..pair[1].left;
        let is_parted = edges.iter().any(|at| (pair[0].centre()..pair[1].centre()).contains(at));
        if !is_parted && pair[0].is_far_from(&pair[1]) && pair.iter().any(is_bare) {
            edges.push(clearest(gap, &all));
        }
    }
    for at in edges.into_iter().take(MOST_COLUMNS) {
        columns.part(at);
    }
}

/// Parts those ruled columns that hold several columns of figures, each under a name of its own.
pub fn part_ruled(columns: &mut Edges, strips: &[Strip], header: usize) {
    let mut found = Vec::new();
    for column in 0..columns.spaces() {
        let (start, end) = (columns.start_of(column), columns.end_of(column));
        let all: Vec<&[Piece]> = strips.iter().map(|strip| between(&strip.pieces, start..end)).collect();
        let (names, body) = all.split_at(header);
        let filled = body.iter().filter(|pieces| !pieces.is_empty()).count();
        if body.iter().filter(|pieces| pieces.len() > 1).count() < 2 {
            continue;
        }
        found.extend(edges(body, &all).into_iter().filter(|&at| {
            let figures =
                body.iter().filter_map(|it| parted_at(it, at)).filter(|after| after.is_figure).count();
            let is_named = names.iter().any(|pieces| parted_at(pieces, at).is_some());
            figures > 1 && figures * 2 > filled && (is_named || column == 0 && figures > 3)
        }));
    }
    for at in found.into_iter().take(MOST_COLUMNS) {
        columns.part(at);
    }
}

fn between<'s, 'a>(pieces: &'s [Piece<'a>], sides: Range<f32>) -> &'s [Piece<'a>] {
    let rest = &pieces[pieces.partition_point(|piece| piece.centre() < sides.start)..];
    &rest[..rest.partition_point(|piece| piece.centre() < sides.end)]
}

/// The piece after a place, if there is also one before it.
fn parted_at<'s, 'a>(pieces: &'s [Piece<'a>], at: f32) -> Option<&'s Piece<'a>> {
    pieces.windows(2).find(|pair| pair[0].right <= at && at <= pair[1].left).map(|pair| &pair[1])
}

/// Where to part the columns of `body`, so as to cut through the fewest pieces of `all`.
fn edges(body: &[&[Piece]], all: &[&[Piece]]) -> Vec<f32> {
    let mut gutters = gutters(body);
    gutters.truncate(MOST_COLUMNS);
    let mut edges: Vec<f32> = gutters.iter().map(|gutter| clearest(gutter.clone(), all)).collect();
    // What is centred in one row and flush in the next makes two columns that no row uses both of.
    let is_shared = |edges: &[f32], index: usize| {
        let start = index.checked_sub(1).map_or(f32::MIN, |before| edges[before]);
        let end = edges.get(index + 1).copied().unwrap_or(f32::MAX);
        all.iter().any(|pieces| parted_at(between(pieces, start..end), edges[index]).is_some())
    };
    while let Some(needless) = (0..edges.len())
        .filter(|&index| !is_shared(&edges, index))
        .min_by(|&a, &b| breadth(&gutters[a]).total_cmp(&breadth(&gutters[b])))
    {
        edges.remove(needless);
        gutters.remove(needless);
    }
    edges
}

fn breadth(stretch: &Range<f32>) -> f32 {
    stretch.end - stretch.start
}

/// The stretches from left to right, each with the weight of the pieces that cover it.
fn cover<'s, 'a: 's>(pieces: impl Iterator<Item = (&'s Piece<'a>, i32)>) -> Vec<(Range<f32>, i32)> {
    let mut sides: Vec<_> =
        pieces.flat_map(|(piece, weight)| [(piece.left, weight), (piece.right, -weight)]).collect();
    sides.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut depth = 0;
    let stretch = |pair: &[(f32, i32)]| {
        depth += pair[0].1;
        (pair[0].0..pair[1].0, depth)
    };
    sides.windows(2).map(stretch).filter(|(stretch, _)| !stretch.is_empty()).collect()
}

/// The stretches that no row covers, or only the few whose cells span columns.
fn gutters(body: &[&[Piece]]) -> Vec<Range<f32>> {
    let rows = || body.iter().copied().filter(|pieces| pieces.len() > 1);
    let few = (rows().count() / 5) as i32;
    let cover = cover(rows().flatten().map(|piece| (piece, 1)));
    let runs: Vec<_> = cover.chunk_by(|a, b| (a.1 <= few) == (b.1 <= few)).collect();
    let mut gutters = Vec::new();
    for (index, run) in runs.iter().enumerate().filter(|(_, run)| run[0].1 <= few) {
        let clear = run.iter().filter(|(stretch, depth)| *depth == 0 && breadth(stretch) > 2.0);
        let before = gutters.len();
        gutters.extend(clear.map(|(stretch, _)| stretch.clone()));
        if gutters.len() == before && index > 0 && index + 1 < runs.len() {
            gutters.extend(thinnest(run.iter().cloned()));
        }
    }
    // The spaces of a justified paragraph may line up in a few rows, but its other lines cross them.
    gutters.retain(|gutter| {
        let at = gutter.start.midpoint(gutter.end);
        let crossing = body.iter().copied().flatten().filter(|it| it.left < at && at < it.right).count();
        crossing <= rows().filter(|pieces| parted_at(pieces, at).is_some()).count()
    });
    gutters
}

/// The widest of the stretches that the fewest pieces cover.
fn thinnest(cover: impl Iterator<Item = (Range<f32>, i32)>) -> Option<Range<f32>> {
    cover.min_by(|a, b| a.1.cmp(&b.1).then(breadth(&b.0).total_cmp(&breadth(&a.0)))).map(|(it, _)| it)
}

/// The place in a gutter that is least covered. A piece counts for less in a row of few, where it may span.
fn clearest(gutter: Range<f32>, all: &[&[Piece]]) -> f32 {
    let weighed = all.iter().flat_map(|row| row.iter().map(|piece| (piece, row.len() as i32)));
    let near = weighed.filter(|(it, _)| it.right > gutter.start && it.left < gutter.end);
    let mut cover = cover(near);
    let (first, last) = (cover.first().map(|it| it.0.start), cover.last().map(|it| it.0.end));
    cover.extend([(f32::MIN..first.unwrap_or(f32::MAX), 0), (last.unwrap_or(f32::MAX)..f32::MAX, 0)]);
    let within =
        cover.into_iter().map(|(it, depth)| (it.start.max(gutter.start)..it.end.min(gutter.end), depth));
    let clearest = thinnest(within.filter(|(stretch, _)| breadth(stretch) > 0.5)).unwrap_or(gutter);
    clearest.start.midpoint(clearest.end)
}
