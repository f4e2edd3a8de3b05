//! Finds where tables without a grid stand: runs of strips whose gaps line up.

use super::pieces::Piece;
use super::rules::Rules;
use super::strips::Strip;
use crate::extract::pdf::geometry::Rect;

/// Pieces of one row are drawn within this many letters of each other, and columns of a page are not.
const LONGEST_CELL: usize = 800;
/// No more than this many ems part a row from the next.
const WIDEST_STEP: f32 = 3.6;

/// The boxes around the runs of strips that may be tables.
pub fn regions(strips: &[Strip], rules: &Rules) -> Vec<Rect> {
    let strips: Vec<Strip> = strips.iter().flat_map(in_page_columns).collect();
    let mut search = Search { strips: &strips, rules, is_taken: vec![false; strips.len()] };
    let mut regions = Vec::new();
    for (seed, strip) in strips.iter().enumerate() {
        if !search.is_taken[seed] && strip.is_row() && !strip.is_numbered_item() {
            regions.extend(search.region(seed));
        }
    }
    regions
}

struct Search<'f, 'a> {
    strips: &'f [Strip<'a>],
    rules: &'f Rules,
    is_taken: Vec<bool>,
}

impl Search<'_, '_> {
    fn region(&mut self, seed: usize) -> Option<Rect> {
        let mut members = self.downwards(seed);
        let rows = || members.iter().map(|&index| &self.strips[index]).filter(|strip| strip.is_row());
        let model = rows().rev().max_by_key(|strip| (strip.has_values(), strip.pieces.len()))?;
        if rows().count() < 2 {
            return None;
        }
        members.extend(self.upwards(seed, model, self.bounds(&members)?));
        members.iter().for_each(|&index| self.is_taken[index] = true);
        self.bounds(&members)
    }

    fn bounds(&self, members: &[usize]) -> Option<Rect> {
        members.iter().map(|&index| self.strips[index].bounds()).reduce(Rect::union)
    }

    /// Whether a line runs across most of a table between two heights.
    fn is_ruled(&self, top: f32, bottom: f32, table: Rect) -> bool {
        let shares = self.rules.level_within(top..bottom).iter();
        shares.map(|it| (it.to.min(table.right) - it.from.max(table.left)).max(0.0)).sum::<f32>()
            > table.width() * 0.85
    }

    /// The strips of the table that begins with a row. Those between its rows are headings, or lines of cells.
    fn downwards(&self, seed: usize) -> Vec<usize> {
        let mut members = vec![seed];
        // How many members there are up to the last row, and how many since then run across columns.
        let (mut sure, mut titles) = (1, 0);
        let mut model = &self.strips[seed];
        let mut table = model.bounds();
        let is_named = model.pieces.iter().all(|piece| piece.words < 6)
            && !model.pieces[0].first_word.contains(char::is_numeric);
        for (index, strip) in self.strips.iter().enumerate().skip(seed + 1) {
            let last = &self.strips[members[members.len() - 1]];
            let step = last.step_to(strip);
            if step > WIDEST_STEP && !(step < 6.0 && self.is_ruled(last.middle, strip.middle, table)) {
                break;
            }
            // The labels may have no name above them, and so begin further left than the header.
            let is_label = strip.right() < table.left
                && !model.has_values()
                && strip.pieces[0].words < 6
                && strip.pieces[0].drawn_at.checked_sub(last.pieces[0].drawn_at).is_some_and(|it| it < 150);
            if strip.bounds().overlap(table).width() < 0.0 && !is_label {
                continue;
            }
            let is_note =
                model.has_values() && strip.size < model.size * 0.85 && strip.left() < model.pieces[0].right;
            let is_set_apart = !strip.has_values() && (is_note || strip.size > model.size * 1.35);
            if self.is_taken[index] || strip.is_caption() || is_set_apart {
                break;
            }
            let spans_values =
                sure > 1 && model.has_values() && !strip.has_values() && strip.bridges(model) > 0;
            if strip.is_row() && strip.lines_up_with(model) && !spans_values {
                let mut steps =
                    members[sure - 1..].windows(2).map(|it| self.strips[it[0]].step_to(&self.strips[it[1]]));
                let is_apart = step > 2.4 || steps.any(|step| step > 1.9);
                let is_new_header =
                    !strip.has_values() && (titles > 0 || is_apart && sure > 1 && model.has_values());
                let is_list =
                    strip.is_numbered_item() && (!is_named || strip.pieces[1].left < model.pieces[0].right);
                if is_new_header || is_list {
                    break;
                }
                if (strip.has_values(), strip.pieces.len()) >= (model.has_values(), model.pieces.len()) {
                    model = strip;
                }
                table = table.union(strip.bounds());
                (sure, titles) = (members.len() + 1, 0);
            } else if strip.bridges(model) > 0 {
                titles += 1;
                if titles > 2 || strip.reads_as_sentence() {
                    break;
                }
            } else if members.len() - sure > if strip.left() < model.pieces[0].right { 9 } else { 60 } {
                break;
            }
            members.push(index);
        }
        members.truncate(sure + self.tail(&members[sure - 1..], model, table));
        members
    }

    /// How many of the strips after a table's last row, which is the first given, end its cells.
    fn tail(&self, members: &[usize], model: &Strip, table: Rect) -> usize {
        let last_drawn = self.strips[members[0]].pieces.iter().map(|it| it.drawn_at).max();
        let ends_cell = |pair: &&[usize]| {
            let (last, strip) = (&self.strips[pair[0]], &self.strips[pair[1]]);
            let first = &strip.pieces[0];
            let is_indented =
                first.left > self.strips[members[0]].left() + 1.0 && first.size > last.size * 0.95;
            last.step_to(strip) < 1.6
                && strip.bridges(model) == 0
                && !self.is_ruled(last.middle, strip.middle, table)
                && (is_indented || first.starts_small() || Some(first.drawn_at) < last_drawn)
        };
        members.windows(2).take_while(ends_cell).count()
    }

    /// The strips of the header that stand above the first row: names over the columns of values, and all
    /// that lies under a line across the top.
    fn upwards(&self, seed: usize, model: &Strip, table: Rect) -> Vec<usize> {
        let (mut members, mut sure) = (Vec::new(), 0);
        let mut below = &self.strips[seed];
        let has_rules = self.is_ruled(table.top - below.size * 1.5, table.bottom, table);
        let mut is_past_rule = false;
        let mut beside = self.strips[..seed]
            .iter()
            .enumerate()
            .rev()
            .take(40)
            .filter(|(_, it)| it.bounds().overlap(table).width() >= 0.0);
        while members.len() < 6 {
            let above = beside.next();
            let reach = above.map_or(f32::MIN, |(_, it)| it.middle).max(below.middle - below.size * 2.0);
            if has_rules && self.is_ruled(reach, below.middle, table) {
                (sure, is_past_rule) = (members.len(), true);
            }
            let Some((index, strip)) = above else { break };
            let step = strip.step_to(below);
            if strip.is_caption() && step < 1.4 && !is_past_rule && below.pieces.len() == 1 {
                // The strip below is the rest of the caption.
                sure = sure.min(members.len().saturating_sub(1));
            }
            let (is_over_labels, is_fitting) =
                (strip.left() < model.pieces[0].right, strip.bridges(model) == 0);
            let is_text = is_over_labels && (!is_fitting || strip.reads_as_sentence());
            if step > 2.4
                || self.is_taken[index]
                || strip.is_caption()
                || strip.size > model.size * 1.2
                || is_text
            {
                break;
            }
            members.push(index);
            let off = |centre: f32| (strip.bounds().centre().x - centre).abs();
            let is_name = match is_over_labels {
                true => strip.pieces.len() == model.pieces.len(),
                false if step > 1.9 || strip.pieces[0].starts_small() && strip.pieces[0].words > 4 => false,
                false => {
                    is_fitting || off(model.pieces[1].left.midpoint(table.right)) < off(table.centre().x)
                }
            };
            if !is_past_rule && (is_name || step < 0.8) && sure + 2 >= members.len() {
                sure = members.len();
            }
            below = strip;
        }
        members.truncate(sure);
        members
    }
}

/// Parts a strip where it crosses from one column of the page to another.
fn in_page_columns<'a>(strip: &Strip<'a>) -> Vec<Strip<'a>> {
    let are_kin = |a: &Piece, b: &Piece| {
        a.drawn_at.abs_diff(b.drawn_at) < LONGEST_CELL || !a.is_far_from(b) || b.is_value() && a.words < 7
    };
    unjustified(&strip.pieces).chunk_by(are_kin).map(|pieces| Strip::of(pieces.to_vec())).collect()
}

/// Joins the words of a justified line, whose spaces are wide but all alike.
fn unjustified<'a>(pieces: &[Piece<'a>]) -> Vec<Piece<'a>> {
    let mut joined = Vec::with_capacity(pieces.len());
    let mut rest = pieces;
    while let [first, others @ ..] = rest {
        let space = others.first().map_or(0.0, |second| second.left - first.right);
        let is_alike = |pair: &&[Piece]| {
            pair[1].words == 1
                && space < first.size * 2.5
                && (pair[1].left - pair[0].right - space).abs() < first.size * 0.06
        };
        let run = &others[..rest.windows(2).take_while(is_alike).count()];
        let run = if run.len() > 1 && run.iter().filter(|it| it.starts_small()).count() * 3 >= run.len() {
            run
        } else {
            &[]
        };
        joined.push(first.with(run));
        rest = &others[run.len()..];
    }
    joined
}
