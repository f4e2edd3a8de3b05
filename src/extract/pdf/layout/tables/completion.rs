//! Draws the lines that a table's author left out, so that every table comes to be a grid.

use super::grid::{Grid, Stroke};
use super::pieces::Piece;
use super::rows::Setting;
use super::rules::Rules;
use super::strips::Strip;
use super::{columns, header};

/// How much of a table its author drew.
#[derive(Clone, Copy, PartialEq)]
pub enum Ruling {
    /// Lines that cross, so that a missing one most often means a merged cell.
    Grid,
    /// Level lines at most.
    Open,
}

pub fn complete(grid: &mut Grid, ruling: Ruling, rules: &Rules, strips: &mut [Strip]) {
    let header = header::length(&grid.rows, strips);
    match ruling {
        Ruling::Grid => columns::part_ruled(&mut grid.columns, strips, header),
        Ruling::Open => columns::part_open(&mut grid.columns, strips, header),
    }
    let is_ruled: Vec<bool> =
        (0..grid.columns.spaces()).map(|it| grid.columns.is_drawn_anywhere(it)).collect();
    let (names, body) = strips.split_at_mut(header);
    if is_ruled[1..].contains(&false) {
        header::part(grid, rules, names);
    }
    part_rows(grid, ruling, names.last(), body);
    draw_columns(grid, &is_ruled, strips);
}

fn part_rows(grid: &mut Grid, ruling: Ruling, last_name: Option<&Strip>, body: &[Strip]) {
    let band_of = |strip: &Strip| grid.rows.space_at(strip.middle);
    let bands: Vec<&[Strip]> = body.chunk_by(|a, b| band_of(a) == band_of(b)).collect();
    let setting = Setting::of(&grid.columns, body);
    let mut rows: Vec<&[Strip]> = last_name.map(std::slice::from_ref).into_iter().collect();
    let mut cuts = Vec::new();
    for &band in &bands {
        let found = setting.rows(band);
        let is_whole_body = bands.len() < 4 && band.len() * 2 > body.len();
        let is_unruled = ruling == Ruling::Open && (bands.len() < 3 || band.len() * 2 > body.len());
        let is_parted =
            is_unruled || setting.are_beyond_doubt(&found, is_whole_body || ruling == Ruling::Open);
        for row in if is_parted { found } else { vec![band] } {
            cuts.extend(rows.last().map(|above| (above[above.len() - 1].middle, row[0].middle)));
            rows.push(row);
        }
    }
    let bounds = grid.bounds();
    for (above, below) in cuts {
        let row = grid.rows.space_at(below);
        if row == grid.rows.space_at(above) {
            let row = grid.rows.part(above.midpoint(below));
            grid.rows.draw(row, bounds.left..bounds.right);
        } else if ruling == Ruling::Open {
            grid.rows.draw(row, bounds.left..bounds.right);
        }
    }
}

/// Draws each column's edge in the rows whose text keeps clear of it. An edge that the author ruled in other
/// rows was left out on purpose, unless there is text on both sides of it.
fn draw_columns(grid: &mut Grid, is_ruled: &[bool], strips: &[Strip]) {
    let band_of = |strip: &Strip| grid.rows.space_at(strip.middle);
    let mut bands = strips.chunk_by(|a, b| band_of(a) == band_of(b)).peekable();
    let mut missing = Vec::new();
    for row in 0..grid.rows.spaces() {
        let band = bands.next_if(|band| band_of(&band[0]) == row).unwrap_or_default();
        let open: Vec<usize> = (1..is_ruled.len()).filter(|&column| !grid.has_left(row, column)).collect();
        for merged in open.chunk_by(|a, b| a + 1 == *b) {
            let is_clear = |column: &usize| {
                let at = grid.columns.start_of(*column);
                !band.iter().flat_map(|it| &it.pieces).any(|it| it.left + 1.0 < at && at < it.right - 1.0)
            };
            let sides = grid.columns.start_of(merged[0] - 1)..grid.columns.end_of(merged[merged.len() - 1]);
            let stand_apart = |pair: &[Piece]| {
                let [before, after] = [0, 1].map(|it| grid.columns.space_at(pair[it].centre()));
                pair.iter().all(|it| sides.contains(&it.centre()))
                    && (pair[0].is_far_from(&pair[1]) || pair[1].is_figure)
                    && (before + 1..=after).any(|column| is_clear(&column))
            };
            let is_parted = band.iter().any(|strip| strip.pieces.windows(2).any(stand_apart));
            let drawn = merged.iter().filter(|&column| (is_parted || !is_ruled[*column]) && is_clear(column));
            missing.extend(drawn.map(|&column| (row, column)));
        }
    }
    for (row, column) in missing {
        grid.columns.draw(column, grid.rows.start_of(row)..grid.rows.end_of(row));
    }
}

/// Whether a level line only underlines some words.
pub fn is_underline(rule: &Stroke, strips: &[Strip]) -> bool {
    let above = strips[..strips.partition_point(|strip| strip.middle < rule.across)].last();
    above.into_iter().flat_map(|strip| &strip.pieces).any(|piece| {
        rule.across < piece.baseline + piece.size * 0.25
            && rule.from > piece.left - 2.0
            && rule.to < piece.right + piece.size * 0.4
    })
}
