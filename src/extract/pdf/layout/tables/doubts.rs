//! What lines up like a table and is not one: columns of prose, charts, and lists of contents.

use super::grid::{Edges, Grid, Stroke};
use super::pieces::Piece;
use super::strips::Strip;
use crate::extract::pdf::geometry::Rect;
use crate::extract::pdf::layout::{Cell, Table};

/// The pieces of each column, from the top down.
pub fn by_column<'s, 'a>(columns: &Edges, strips: &'s [Strip<'a>]) -> Vec<Vec<&'s Piece<'a>>> {
    let mut by_column = vec![Vec::new(); columns.spaces()];
    for piece in strips.iter().flat_map(|strip| &strip.pieces) {
        by_column[columns.space_at(piece.centre())].push(piece);
    }
    by_column
}

fn share(pieces: &[&Piece], test: impl Fn(&Piece) -> bool) -> f32 {
    pieces.iter().filter(|piece| test(piece)).count() as f32 / pieces.len().max(1) as f32
}

/// Whether each column is prose that runs on from line to line.
pub fn is_running_text(columns: &[Vec<&Piece>], strips: usize) -> bool {
    let width = |pieces: &Vec<&Piece>| pieces.iter().map(|piece| piece.width()).fold(0.0, f32::max);
    let widest = columns.iter().map(width).fold(0.0, f32::max);
    columns.iter().all(|pieces| {
        let width = width(pieces);
        let runs_on = share(pieces, |piece| piece.starts_small()) > 0.4;
        let is_wordy = |words: usize| share(pieces, |piece| piece.words >= words) > 0.6;
        pieces.len() > (strips / 2).max(2)
            && share(pieces, |piece| piece.width() > width * 0.65) > 0.6
            && (runs_on && is_wordy(3) || is_wordy(5) && width > widest * 0.7)
    })
}

/// An edge where text was drawn down one side and then down the other, as in boxes that stand side by
/// side. Columns of figures may be drawn so too, and columns between lines unless they are prose.
pub fn seam(columns: &[Vec<&Piece>], is_ruled: bool) -> Option<usize> {
    let mut drawn: Vec<(usize, usize)> = (0..)
        .zip(columns)
        .flat_map(|(column, pieces)| pieces.iter().map(move |it| (it.drawn_at, column)))
        .collect();
    drawn.sort_unstable();
    (1..columns.len()).find(|&edge| {
        let crossings = drawn.windows(2).filter(|pair| (pair[0].1 < edge) != (pair[1].1 < edge)).count();
        let left = drawn.iter().filter(|(_, column)| *column < edge).count();
        let lines = left.min(drawn.len() - left);
        let is_prose = |pieces: &Vec<&Piece>| {
            share(pieces, |it| it.words > 4) > 0.4 && share(pieces, |it| it.starts_small()) > 0.4
        };
        let has_figures = columns[edge].len() > 2 && share(&columns[edge], |it| it.is_figure) > 0.6;
        (crossings == 1 && lines > 1 || crossings < 4 && lines > 8)
            && (columns[edge - 1..=edge].iter().any(is_prose) || !is_ruled && !has_figures)
    })
}

/// Whether much of the text runs across the edges of the columns.
pub fn is_ragged(columns: &Edges, strips: &[Strip]) -> bool {
    let crosses =
        |it: &Piece| columns.space_at(it.left + 1.0) != columns.space_at(it.right - 1.0) && it.words > 4;
    strips.iter().filter(|strip| strip.pieces.iter().any(crosses)).count() * 4 > strips.len() + 2
}

/// Whether most pieces follow a dash of line or a patch of colour, as in the key to a chart.
pub fn is_key(strips: &[Strip], marks: impl Iterator<Item = Rect>) -> bool {
    let heights = strips[0].bounds().top..strips[strips.len() - 1].bounds().bottom;
    let marks: Vec<Rect> = marks.filter(|mark| heights.contains(&mark.centre().y)).collect();
    let pieces: Vec<&Piece> = strips.iter().flat_map(|strip| &strip.pieces).take(60).collect();
    let is_keyed = |piece: &Piece| {
        marks.iter().any(|mark| {
            (0.0..piece.size * 1.5).contains(&(piece.left - mark.right))
                && (mark.centre().y - piece.middle()).abs() < piece.size * 0.3
                && mark.height() < piece.size * 1.3
                && (piece.size * 0.4..piece.size * 5.0).contains(&mark.width())
        })
    };
    share(&pieces, is_keyed) > 0.6
}

/// Whether the numbers down one side fall by even steps, as on a chart's axis.
pub fn has_axis(columns: &[Vec<&Piece>]) -> bool {
    let is_axis = |pieces: &Vec<&Piece>| {
        let values: Vec<f32> = pieces.iter().copied().filter_map(value).collect();
        let is_even = |run: &&[f32]| {
            run[0] > run[1] && (run[0] - 2.0 * run[1] + run[2]).abs() < (run[0] - run[1]) * 0.01
        };
        let even = values.windows(3).filter(is_even).count();
        // Grades and school years also count down, by ones.
        let is_count = values.len() > 1 && values[0] - values[1] == 1.0 && !values.contains(&0.0);
        even > 1 && (even + 2) * 4 >= values.len() * 3 && !is_count
    };
    let cells: usize = columns.iter().map(Vec::len).sum();
    let is_full = cells * 10 > columns.len() * columns.iter().map(Vec::len).max().unwrap_or(0) * 9;
    let (left, right) = (is_axis(&columns[0]), is_axis(&columns[columns.len() - 1]));
    left && right || (left || right) && !is_full
}

/// Whether one of the last strips rises from nothing by even steps, as along the foot of a chart.
pub fn has_scale(strips: &[Strip]) -> bool {
    strips.iter().skip(1).rev().take(2).any(|strip| {
        let values: Vec<f32> = strip.pieces.iter().filter_map(value).collect();
        values.len() > 3
            && values[1] > 0.0
            && (0..).zip(&values).all(|(n, it)| (it / values[1] - n as f32).abs() < 0.01)
    })
}

fn value(piece: &Piece) -> Option<f32> {
    piece.first_word.replace([',', '%', '$', '£', '€'], "").parse().ok().filter(|_| piece.is_value())
}

/// Whether much of the text is signs and lone letters, as in a formula or the labels of a drawing.
pub fn is_formula(strips: &[Strip]) -> bool {
    let pieces: Vec<&Piece> = strips.iter().flat_map(|strip| &strip.pieces).collect();
    let is_sign = |word: &str| word.contains(|it| matches!(it, '=' | '{' | '}' | '←'..='⋿') && it != '−');
    let is_named = |piece: &Piece| {
        [piece.first_word, piece.last_word]
            .iter()
            .any(|word| word.chars().filter(|it| it.is_alphabetic()).count() > 2)
    };

    share(&pieces, |it| is_sign(it.first_word) || is_sign(it.last_word)) > 0.2
        || share(&pieces, is_named) < 0.1 && share(&pieces, |it| it.is_figure) < 0.6
}

/// Whether dots lead to page numbers.
pub fn is_contents(columns: &[Vec<&Piece>]) -> bool {
    let [.., titles, pages] = columns else { return false };
    let numbers: Vec<u16> = pages.iter().filter_map(|piece| piece.first_word.parse().ok()).collect();
    columns.len() < 4
        && share(titles, |piece| piece.has_leader) > 0.3
        && numbers.is_sorted()
        && numbers.len() * 2 > pages.len()
}

/// Whether the lines of a grid run through its words, as those of a chart or a map do.
pub fn cuts_words(grid: &Grid, strips: &[Strip]) -> bool {
    let pieces = || strips.iter().flat_map(|strip| &strip.pieces);
    let is_cut = |piece: &&Piece| {
        let [top, bottom] = [-0.2, 0.2].map(|ems| grid.rows.space_at(piece.middle() + piece.size * ems));
        let [left, right] = [piece.left + 2.0, piece.right - 2.0].map(|at| grid.columns.space_at(at));
        top != bottom && grid.rows.is_drawn(bottom, piece.centre())
            || piece.words == 1 && left < right && grid.columns.is_drawn(right, piece.middle())
    };
    pieces().filter(is_cut).count() * 6 > pieces().count()
}

/// Whether upright lines stand within the columns, as the sides of a diagram's boxes do.
pub fn is_diagram(columns: &[Vec<&Piece>], upright: &[Stroke], bounds: Rect) -> bool {
    let cores =
        || columns.iter().flatten().filter(|it| it.words < 5 && it.baseline > bounds.top + it.size * 2.0);
    let is_within = |it: &&Stroke| {
        it.from < bounds.bottom
            && it.to > bounds.top
            && cores().any(|piece| piece.left + 2.0 < it.across && it.across < piece.right - 2.0)
    };
    upright
        .iter()
        .filter(|it| (bounds.left..bounds.right).contains(&it.across))
        .filter(is_within)
        .nth(2)
        .is_some()
}

/// Whether many of the rows that were found part a sentence.
pub fn parts_sentences(table: &Table) -> bool {
    let is_parted = |(above, below): (&Cell, &Cell)| {
        let (Some(first), Some(last), Some(next)) =
            (above.lines().next(), above.lines().last(), below.lines().next())
        else {
            return false;
        };
        !first.text.starts_with(char::is_lowercase)
            && last.text.split(' ').count() > 4
            && last.text.ends_with(char::is_alphanumeric)
            && next.text.starts_with(char::is_lowercase)
    };
    let parted = table.rows.windows(2).filter(|pair| pair[0].iter().zip(&pair[1]).any(is_parted)).count();
    parted * 4 >= table.rows.len()
}
