//! Makes tables of the text that lines up outside any grid, where it stands up to doubt.

use super::cells::Filled;
use super::completion::{self, Ruling};
use super::grid::{Edges, Grid};
use super::strips::strips;
use super::{Finder, MOST_PLACES, MOST_TABLES, doubts, open, pieces, rules};
use crate::extract::pdf::geometry::Rect;
use crate::extract::pdf::label::Label;
use crate::extract::pdf::layout::phrases::{self, Phrase};
use crate::extract::pdf::layout::{Item, Table, lines};
use crate::extract::pdf::sheet::{Sheet, Word};

/// The work grows with the square of the phrases. A page with more is a map.
const MOST_PHRASES: usize = 10_000;

impl<'a> Finder<'a> {
    pub(super) fn take_unruled(&mut self, phrases: &[Phrase]) {
        let mut waiting = self.regions(phrases);
        for _ in 0..MOST_TABLES {
            let Some(bounds) = waiting.pop() else { break };
            for side in self.take_region(bounds).into_iter().flatten() {
                waiting.extend(self.regions(&self.upright(&self.words_within(side))));
            }
        }
    }

    fn regions(&self, phrases: &[Phrase]) -> Vec<Rect> {
        if phrases.len() > MOST_PHRASES || !may_hold_rows(self.sheet, phrases) {
            return Vec::new();
        }
        open::regions(&strips(self.sheet, phrases), &self.rules)
    }

    /// Gives the region's two sides if they have nothing to do with each other, as either may hold a table.
    fn take_region(&mut self, bounds: Rect) -> Option<[Rect; 2]> {
        let words = self.words_within(bounds);
        let mut strips = self.strips(&words);
        if strips.is_empty() || self.holds_table(bounds) {
            return None;
        }
        let facing = |shape: &Rect| shape.mapped(|corner| corner.facing(self.angle));
        let mut level = self.rules.level_within(bounds.top..bounds.bottom).to_vec();
        level.extend(rules::bands(self.sheet.shades.iter().map(facing), bounds));
        level.retain(|it| {
            it.to > bounds.left && it.from < bounds.right && !completion::is_underline(it, &strips)
        });
        level.sort_by(|a, b| a.across.total_cmp(&b.across));
        let is_ruled = level.iter().any(|rule| rule.length() > bounds.width() * 0.85);
        let Rect { left, top, right, bottom } = bounds.grown(3.0);
        let mut grid = Grid { rows: Edges::new(&level, top..bottom), columns: Edges::new(&[], left..right) };
        completion::complete(&mut grid, Ruling::Open, &self.rules, &mut strips);
        let columns = doubts::by_column(&grid.columns, &strips);
        if let Some(seam) = doubts::seam(&columns, is_ruled).map(|column| grid.columns.start_of(column)) {
            return Some([Rect { right: seam, ..bounds }, Rect { left: seam, ..bounds }]);
        }
        if columns.len() < 2
            || grid.places() > MOST_PLACES
            || doubts::is_ragged(&grid.columns, &strips)
            || doubts::has_axis(&columns)
            || doubts::has_scale(&strips)
            || !is_ruled && doubts::is_formula(&strips)
            || doubts::is_diagram(&columns, &self.rules.upright, bounds)
            || doubts::is_contents(&columns)
            || doubts::is_key(&strips, self.sheet.rules.iter().chain(&self.sheet.shades).map(facing))
        {
            return None;
        }
        if !is_ruled && doubts::is_running_text(&columns, strips.len()) {
            self.keep_columns(&grid, bounds, &words);
            return None;
        }
        let filled = Filled::new(&grid, &words, self.angle);
        let shape = filled.shape();
        let is_full = shape.cells + 1 >= shape.rows * shape.columns;
        let is_enough =
            shape.paired_rows > 2 || shape.paired_rows == 2 && (is_ruled || is_full && shape.columns > 2);
        if is_enough && shape.cells * 5 >= shape.rows * shape.columns * 2 {
            let table = Table { bounds, ..filled.into_table(self.sheet) };
            if !doubts::parts_sentences(&table) {
                self.keep(bounds, &words, table);
            }
        }
        None
    }

    /// Reads columns of prose downwards, though they were drawn across.
    fn keep_columns(&mut self, grid: &Grid, bounds: Rect, words: &[&'a Word]) {
        let Some(drawn_at) = words.first().map(|first| first.letters.start) else { return };
        for column in 0..grid.columns.spaces() {
            let is_inside = |word: &&Word| grid.columns.space_at(word.centre_facing(self.angle).x) == column;
            let inside: Vec<&Word> = words.iter().copied().filter(is_inside).collect();
            let lines = lines(self.sheet, &phrases::gather(self.sheet, &inside));
            self.found.extend(lines.into_iter().map(|line| (drawn_at, Item::Line(line))));
        }
        self.remove(bounds);
    }
}

/// A quick test that spares most pages the search: whether anything but a list's labels stands beside text.
fn may_hold_rows(sheet: &Sheet, phrases: &[Phrase]) -> bool {
    let is_label = |phrase: &&Phrase| {
        phrase.words.len() == 1 && Label::of(sheet.text(phrase.chief)).is_some_and(|it| it != Label::Clause)
    };
    let mut levels: Vec<f32> =
        phrases.iter().filter(|it| !is_label(it)).map(|it| it.chief.baseline).collect();
    levels.sort_by(f32::total_cmp);
    let is_tight = |phrase: &&Phrase| {
        phrase.words.windows(2).any(|pair| {
            pieces::may_be_gutter(sheet, pair[0], pair[1])
                && sheet.text(pair[1]).starts_with(|it: char| it.is_ascii_digit())
        })
    };
    levels.windows(2).filter(|pair| pair[1] - pair[0] < 3.0).count() > 1
        || phrases.iter().filter(is_tight).count() > 2
}
