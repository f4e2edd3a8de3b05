//! Finds the rows that no line parts: which strips open a row, and which carry on the cells above.

use super::grid::Edges;
use super::pieces::Piece;
use super::strips::Strip;
use crate::extract::pdf::label::Label;

/// The lines of a cell are no further apart than this many ems.
const LOOSEST_LEADING: f32 = 1.6;

/// A piece, after the one above it.
type Pair<'s, 'a> = (&'s Piece<'a>, &'s Piece<'a>);

/// How one table is set.
pub struct Setting<'g> {
    columns: &'g Edges,
    /// How wide the text of each column runs.
    widths: Vec<f32>,
    /// The usual step from one strip of values to the next, in ems.
    row_step: Option<f32>,
    /// The step from line to line within a cell, if rows stand further apart than that.
    leading: Option<f32>,
    /// It was drawn a cell at a time, so the order of drawing shows what belongs together.
    is_drawn_by_cells: bool,
}

impl<'g> Setting<'g> {
    pub fn of(columns: &'g Edges, body: &[Strip]) -> Self {
        let mut widths = vec![0.0_f32; columns.spaces()];
        for piece in body.iter().flat_map(|strip| &strip.pieces) {
            let column = columns.space_at(piece.left + 1.0);
            if piece.right < columns.end_of(column) + 1.0 {
                widths[column] = widths[column].max(piece.width());
            }
        }
        let steps = |test: &dyn Fn(&Strip, &Strip) -> bool| {
            let pairs = body.windows(2).filter(|pair| test(&pair[0], &pair[1]));
            let mut steps: Vec<f32> =
                pairs.map(|pair| pair[0].step_to(&pair[1])).filter(|&it| it > 0.8).collect();
            steps.sort_by(f32::total_cmp);
            steps
        };
        let between_values = steps(&|above, below| above.has_values() && below.has_values());
        let row_step = between_values.get(between_values.len() / 4).copied();
        let wraps = steps(&|_, below| below.pieces.iter().any(Piece::starts_small));
        let before_rows =
            steps(&|_, below| below.pieces.len() > 1 && !below.pieces.iter().any(Piece::starts_small));
        let is_tighter =
            |&step: &f32| before_rows.get(before_rows.len() / 2).is_some_and(|&it| it > step * 1.2);
        let cuts = clean_cuts(body);
        Self {
            columns,
            widths,
            row_step,
            leading: wraps.get(wraps.len() / 2).copied().filter(is_tighter),
            is_drawn_by_cells: cuts.contains(&false) && cuts.iter().filter(|&&is_clean| is_clean).count() > 2,
        }
    }

    fn column(&self, piece: &Piece) -> usize {
        self.columns.space_at(piece.left + 1.0)
    }

    fn has_label(&self, strip: &Strip) -> bool {
        self.column(&strip.pieces[0]) == 0
    }

    fn has_cells(&self, strip: &Strip) -> bool {
        self.column(&strip.pieces[strip.pieces.len() - 1]) > 0
    }

    fn has_figures(&self, strip: &Strip) -> bool {
        strip.pieces.iter().any(|piece| piece.is_figure && self.column(piece) > 0)
    }

    /// The last piece that a row has in the column of another.
    fn above<'s, 'a>(&self, row: &'s [Strip<'a>], piece: &Piece) -> Option<&'s Piece<'a>> {
        let column = self.column(piece);
        let recent = row.iter().rev().take(4);
        recent.flat_map(|strip| strip.pieces.iter().rev()).find(|it| self.column(it) == column)
    }

    /// The strips of each row.
    pub fn rows<'s, 'a>(&self, band: &'s [Strip<'a>]) -> Vec<&'s [Strip<'a>]> {
        let cuts = clean_cuts(band);
        let (mut rows, mut start) = (Vec::new(), 0);
        for end in 1..=band.len() {
            if end == band.len() || !self.continues(&band[start..end], &band[end..], &cuts[end..]) {
                rows.push(&band[start..end]);
                start = end;
            }
        }
        rows
    }

    /// Whether the first of `rest` belongs to a row. Figures decide, then the order of drawing, then spacing,
    /// and last the words.
    fn continues(&self, row: &[Strip], rest: &[Strip], clean_cuts: &[bool]) -> bool {
        let next = &rest[0];
        let step = row[row.len() - 1].step_to(next);
        let pairs: Vec<_> = next.pieces.iter().filter_map(|it| Some((self.above(row, it)?, it))).collect();
        let is_interleaved = self.is_drawn_by_cells && !clean_cuts[0];
        let is_second_figure = |(above, piece): &Pair| {
            above.is_figure
                && piece.is_figure
                && !(above.is_cut_short() && (above.words > 1 || above.last_word.chars().count() > 1))
        };
        if pairs.iter().any(is_second_figure) {
            let is_aside = next.pieces.iter().all(|piece| piece.first_word.starts_with('('));
            return is_interleaved && (is_aside || next.pieces[1..].iter().any(Piece::starts_small));
        }
        // A cell that is centred on two lines of another stands halfway between them.
        let is_halfway = matches!(row, [.., above, last] if (above.step_to(last) - step).abs() < 0.15);
        if step < 0.8 && (pairs.is_empty() || is_halfway) || is_interleaved {
            return true;
        }
        let is_new = |(above, piece): &Pair| {
            above.is_bold != piece.is_bold
                || above.is_value() && above.left > self.columns.end_of(0) && !piece.starts_small()
        };
        if pairs.iter().any(is_new) {
            return false;
        }
        // Another paragraph of the one long cell, unless a label further down was drawn before it.
        let drawn_with = 1 + clean_cuts[1..].iter().take(20).take_while(|&&is_clean| !is_clean).count();
        let is_unlabelled = !rest[..drawn_with].iter().any(|strip| self.has_label(strip));
        if is_unlabelled
            && self.row_step.is_none()
            && self.has_label(&row[0])
            && next.pieces.len() == 1
            && !self.has_figures(next)
        {
            return true;
        }
        let step = pairs
            .first()
            .filter(|_| step < 0.8)
            .map_or(step, |(above, piece)| (piece.middle() - above.middle()) / next.size);
        match (self.row_step, self.leading) {
            (Some(row_step), _) if row_step > 1.3 && step < row_step * 0.88 => true,
            (_, Some(leading)) if step > leading * 1.15 => false,
            (None, Some(_)) if !self.is_drawn_by_cells => true,
            _ => step < LOOSEST_LEADING && self.reads_on(row, rest, &pairs),
        }
    }

    /// `pairs` has each piece of the next strip that has one above it in the row.
    fn reads_on(&self, row: &[Strip], rest: &[Strip], pairs: &[Pair]) -> bool {
        let (next, row_has_cells) = (&rest[0], row.iter().any(|strip| self.has_cells(strip)));
        let is_full = |(above, piece): &Pair| self.is_full(above, piece);
        if !self.has_label(next) {
            let wraps = pairs.iter().all(|pair| is_full(pair) || is_item(pair.1) || pair.1.starts_small());
            return !row_has_cells || !self.has_figures(next) && (wraps || self.row_step.is_none());
        }
        let Some(pair @ &(above, label)) = pairs.first().filter(|(_, piece)| self.column(piece) == 0) else {
            return false;
        };
        if above.has_leader || above.last_word.ends_with(':') || is_item(label) {
            return false;
        }
        let runs_on = |pair: &Pair| {
            pair.0.is_cut_short()
                || (pair.1.starts_small() || pair.1.first_word.starts_with('(')) && is_full(pair)
        };
        if !self.has_cells(next) {
            let hangs = row_has_cells && is_full(pair) && label.left > above.left + 1.0;
            return runs_on(pair)
                || label.starts_small()
                || hangs
                || !row_has_cells && is_full(pair) && above.words > 1;
        }
        if row_has_cells {
            let began_large = row[0].pieces.iter().all(|piece| !piece.starts_small());
            return !self.is_drawn_by_cells
                && began_large
                && pairs.iter().any(runs_on)
                && pairs.iter().all(is_full);
        }
        // A heading within the table is followed by several labels that are indented alike.
        let is_first_of_several = rest
            .get(1)
            .is_some_and(|after| label.left > above.left + 1.0 && (after.left() - label.left).abs() < 1.0);
        runs_on(pair) || is_full(pair) && above.words > 1 && !is_first_of_several
    }

    /// Whether the first word of `next` would not have fitted after `line`.
    fn is_full(&self, line: &Piece, next: &Piece) -> bool {
        line.width() + next.first_word_width + line.size > self.widths[self.column(line)] * 0.95
    }

    /// Whether rows that were found between two ruled lines are too regular to be the lines of one row.
    pub fn are_beyond_doubt(&self, rows: &[&[Strip]], is_whole_body: bool) -> bool {
        let count = |test: &dyn Fn(&Strip) -> bool| {
            let is_whole = |row: &[Strip]| {
                row.iter().any(|it| self.has_label(it) || it.pieces.len() > 1) && row.iter().any(test)
            };
            rows.iter().filter(|row| is_whole(row)).count()
        };
        let (with_figures, with_cells) = (count(&|it| self.has_figures(it)), count(&|it| self.has_cells(it)));
        let opens_afresh =
            |row: &&[Strip]| !is_item(&row[0].pieces[0]) && !row[0].pieces.iter().any(Piece::starts_small);
        with_figures > if rows.iter().all(opens_afresh) { 1 } else { 3 } && with_figures * 2 >= rows.len()
            || is_whole_body
                && with_cells > 2
                && with_cells * 3 >= rows.len() * 2
                && rows.iter().all(opens_afresh)
    }
}

fn is_item(piece: &Piece) -> bool {
    !piece.is_figure && Label::of(piece.first_word).is_some()
}

/// For each strip, whether all above it was drawn before it and all below it.
fn clean_cuts(strips: &[Strip]) -> Vec<bool> {
    let drawn = |index: usize| strips[index].pieces.iter().map(|piece| piece.drawn_at);
    let mut earliest = vec![usize::MAX; strips.len() + 1];
    for index in (0..strips.len()).rev() {
        earliest[index] = drawn(index).fold(earliest[index + 1], usize::min);
    }
    let mut latest = 0;
    let is_clean = |index: usize| {
        let is_clean = latest <= earliest[index];
        latest = drawn(index).fold(latest, usize::max);
        is_clean
    };
    (0..strips.len()).map(is_clean).collect()
}
