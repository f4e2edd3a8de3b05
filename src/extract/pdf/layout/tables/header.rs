//! The names at the top of a table, where one may stand over several columns.

use std::ops::RangeInclusive;

use super::grid::{Edges, Grid};
use super::pieces::Piece;
use super::rules::Rules;
use super::strips::Strip;

const MOST_STRIPS: usize = 10;
/// A name stands over no more than this many columns on either side of its own.
const WIDEST_REACH: usize = 12;

/// How many strips come before the body: those above the first line across, or else above the first values.
pub fn length(rows: &Edges, strips: &[Strip]) -> usize {
    let Some(left) = strips.iter().map(Strip::left).reduce(f32::min) else { return 0 };
    let right = strips.iter().map(Strip::right).fold(left, f32::max);
    let near_left = left + (right - left) * 0.12;
    let is_record = |strip: &Strip| strip.left() < near_left && strip.has_values();
    let is_ruled_off = |&index: &usize| {
        let [above, below] = [index - 1, index].map(|index| rows.space_at(strips[index].middle));
        (above + 1..=below).any(|row| rows.is_drawn(row, left + 3.0))
            && strips[..index].iter().any(|strip| strip.pieces.len() > 1)
    };
    let first_record = strips.iter().take(MOST_STRIPS).position(is_record).unwrap_or(0);
    let mut ruled = (1..strips.len().min(MOST_STRIPS + 1)).filter(is_ruled_off);
    if let Some(end) = ruled.next().filter(|&end| strips[..end].iter().filter(|it| is_record(it)).count() < 2)
    {
        // A line may also run between the names of groups and the names of their columns.
        let widest = |strips: &[Strip]| strips.iter().map(|strip| strip.pieces.len()).max();
        let has_more_names =
            |&next: &usize| next <= first_record && widest(&strips[end..next]) > widest(&strips[..end]);
        return ruled.next().filter(has_more_names).unwrap_or(end);
    }
    let names = &strips[..first_record];
    // A row of words may come before the first figures, and so may a heading.
    let opens_body = |pair: &[Strip]| {
        let is_apart = pair[0].step_to(&pair[1]) > 1.45;
        let is_lighter = pair[0].pieces.iter().all(|it| it.is_bold) && !pair[1].pieces[0].is_bold;
        match pair[1].pieces.len() {
            1 => is_apart && pair[0].pieces.len() > 1,
            count => count == pair[0].pieces.len() && pair[0].left() < near_left && (is_apart || is_lighter),
        }
    };
    let names = &names[..names.windows(2).position(opens_body).map_or(names.len(), |last| last + 1)];
    names.iter().rposition(|it| it.pieces.len() > 1 || it.left() > near_left).map_or(0, |last| last + 1)
}

/// Widens each name that stands over several columns to cover them all, and rules it off from those below.
pub fn part(grid: &mut Grid, rules: &Rules, header: &mut [Strip]) {
    for index in 1..header.len() {
        let (upper, lower) = header.split_at_mut(index);
        let strip = &mut upper[index - 1];
        for place in 0..strip.pieces.len() {
            let Some(span) = span(grid, rules, strip, place, lower) else { continue };
            let sides = grid.columns.start_of(*span.start())..grid.columns.end_of(*span.end());
            let name = &mut strip.pieces[place];
            (name.left, name.right) = (sides.start + 2.0, sides.end - 2.0);
            let within =
                |strip: &Strip| strip.pieces.iter().filter(|it| sides.contains(&it.centre())).count();
            // A name may itself take two lines.
            let Some(below) = lower.iter().find(|it| within(it) > 0) else { continue };
            let is_wrapped = within(below) == 1
                && below
                    .pieces
                    .iter()
                    .any(|it| sides.contains(&it.centre()) && covered(&grid.columns, it).count() > 1);
            let (row, next_row) = (grid.rows.space_at(strip.middle), grid.rows.space_at(below.middle));
            let at = strip.middle + (strip.size * 0.5).min((lower[0].middle - strip.middle) / 2.0);
            if next_row > row && grid.rows.is_drawn(row + 1, sides.start.midpoint(sides.end)) {
                grid.rows.draw(row + 1, sides);
            } else if !is_wrapped {
                let row = grid.rows.part(at);
                grid.rows.draw(row, sides);
            }
        }
    }
}

fn covered(columns: &Edges, piece: &Piece) -> RangeInclusive<usize> {
    columns.space_at(piece.left + 1.0)..=columns.space_at(piece.right - 1.0)
}

/// The columns that a name stands over, if they are several: those that its own rule covers, or else the
/// most that it is centred on.
fn span(
    grid: &Grid,
    rules: &Rules,
    strip: &Strip,
    place: usize,
    lower: &[Strip],
) -> Option<RangeInclusive<usize>> {
    let (columns, name) = (&grid.columns, &strip.pieces[place]);
    let (own, room) = (covered(columns, name), room(grid, strip, place)?);
    let beneath = rules.level_within(strip.middle..lower[0].middle.min(strip.middle + strip.size * 2.0));
    let underlined = beneath.iter().find(|rule| rule.reaches(name.centre())).and_then(|rule| {
        let mut under = (0..columns.spaces()).filter(|&column| rule.reaches(columns.middle_of(column)));
        Some(under.next()?..=under.next_back()?)
    });
    if underlined.as_ref().is_some_and(|it| room.contains(it.start()) && room.contains(it.end())) {
        return underlined;
    }
    let below: Vec<&Piece> = lower.iter().flat_map(|strip| &strip.pieces).collect();
    let names_in = |column: usize| below.iter().filter(move |it| covered(columns, it) == (column..=column));
    let is_alone = own.start() == own.end();
    let is_first_line = names_in(*own.start()).next().is_some_and(|next| is_first_line(name, next, &below));
    if is_alone && underlined.is_none() && (is_first_line || *own.start() == 0) {
        return None;
    }
    let is_centred = |span: &RangeInclusive<usize>| {
        let left = names_in(*span.start()).map(|it| it.left).reduce(f32::min);
        let right = names_in(*span.end()).map(|it| it.right).reduce(f32::max);
        left.zip(right)
            .is_some_and(|(left, right)| (left.midpoint(right) - name.centre()).abs() < name.size * 1.5)
    };
    // Of two neighbours, neither takes a column that is nearer to the other. A first name may head the labels.
    let rivals = &strip.pieces[usize::from(place == 1 && covered(columns, &strip.pieces[0]).count() == 1)..];
    let is_nearest = |column: &usize| {
        let distance = |piece: &Piece| (piece.centre() - columns.middle_of(*column)).abs();
        own.contains(column) || rivals.iter().all(|rival| distance(rival) >= distance(name))
    };
    let ends: Vec<usize> = (*own.end()..=*room.end()).filter(is_nearest).collect();
    let starts = (*room.start()..=*own.start()).filter(is_nearest);
    let spans =
        starts.flat_map(|start| ends.iter().filter(move |&&end| start < end).map(move |&end| start..=end));
    spans.filter(is_centred).max_by_key(|span| span.end() - span.start()).or((!is_alone).then_some(own))
}

/// The columns between a name's neighbours, or between the lines on either side of it, if they are several.
fn room(grid: &Grid, strip: &Strip, place: usize) -> Option<RangeInclusive<usize>> {
    let columns = &grid.columns;
    let (start, end) = covered(columns, &strip.pieces[place]).into_inner();
    let floor = place.checked_sub(1).map_or(1, |before| covered(columns, &strip.pieces[before]).end() + 1);
    let ceiling = strip.pieces.get(place + 1).map_or(columns.spaces(), |it| *covered(columns, it).start());
    let is_open = |column: &usize| !grid.has_left(grid.rows.space_at(strip.middle), *column);
    let first = start - (floor + 1..=start).rev().take(WIDEST_REACH).take_while(is_open).count();
    let last = end + (end + 1..ceiling).take(WIDEST_REACH).take_while(is_open).count();
    let is_ruled = (start + 1..=end).any(|column| columns.is_drawn_anywhere(column));
    (first < last && !is_ruled).then_some(first..=last)
}

/// Whether `next` is the rest of a name, being in line with it. A name over three columns is in line with the
/// middle one too, but then the names `below` are years, or recur.
fn is_first_line(name: &Piece, next: &Piece, below: &[&Piece]) -> bool {
    let offsets = [next.left - name.left, next.right - name.right, next.centre() - name.centre()];
    let is_same = |other: &&&Piece| (other.first_word, other.last_word) == (next.first_word, next.last_word);
    let recurs = !next.starts_small() && below.iter().filter(is_same).count() > 1;
    let is_year = next.is_figure && !next.is_value();
    offsets.iter().any(|offset| offset.abs() < 1.5) && !recurs && !is_year
}
