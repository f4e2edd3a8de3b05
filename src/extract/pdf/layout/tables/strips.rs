//! Text as a table sees it: strips across the page, each of pieces with gaps between them.

use super::pieces::{self, Piece};
use crate::extract::pdf::geometry::Rect;
use crate::extract::pdf::label::Label;
use crate::extract::pdf::layout::phrases::Phrase;
use crate::extract::pdf::sheet::Sheet;

/// The pieces along one baseline, from left to right. It is never empty.
#[derive(Clone)]
pub struct Strip<'a> {
    pub pieces: Vec<Piece<'a>>,
    pub middle: f32,
    pub size: f32,
}

impl<'a> Strip<'a> {
    pub fn of(pieces: Vec<Piece<'a>>) -> Self {
        let chief = pieces.iter().max_by(|a, b| a.width().total_cmp(&b.width())).unwrap_or(&pieces[0]);
        Self { middle: chief.middle(), size: chief.size, pieces }
    }

    pub fn left(&self) -> f32 {
        self.pieces[0].left
    }

    pub fn right(&self) -> f32 {
        self.pieces[self.pieces.len() - 1].right
    }

    pub fn bounds(&self) -> Rect {
        let (top, bottom) = (self.middle - self.size * 0.4, self.middle + self.size * 0.4);
        Rect { left: self.left(), top, right: self.right(), bottom }
    }

    /// Whether it has cells that stand clearly apart.
    pub fn is_row(&self) -> bool {
        let is_parted =
            |pair: &[Piece]| pair[0].is_far_from(&pair[1]) || pair[0].is_figure && pair[1].is_figure;
        self.pieces.windows(2).any(is_parted) && !self.is_caption()
    }

    /// Whether it may be a numbered paragraph or heading. Only a header above shows that it is a row.
    pub fn is_numbered_item(&self) -> bool {
        let [number, text, rest @ ..] = &self.pieces[..] else { return false };
        let is_number = Label::of(number.first_word).is_some()
            || number.first_word.parse::<u8>().is_ok()
            || number.is_figure && number.first_word.ends_with('.');
        let is_code = number.first_word.len() < 7 && number.first_word.contains(char::is_numeric);
        let is_alone = self.pieces[1..].windows(2).all(|pair| !pair[0].is_far_from(&pair[1]));
        number.words == 1
            && !text.is_figure
            && !rest.iter().any(Piece::is_value)
            && (is_number && is_alone || (is_number || is_code) && text.words > 5)
    }

    pub fn reads_as_sentence(&self) -> bool {
        let last = self.pieces[self.pieces.len() - 1].last_word;
        let is_stopped = last.strip_suffix('.').is_some_and(|word| word.len() > 2 && !word.contains('.'));
        is_stopped || self.pieces.iter().any(|piece| piece.words > 10)
    }

    /// How many of the gaps in `model` one of its pieces reaches across.
    pub fn bridges(&self, model: &Self) -> usize {
        let is_bridged = |pair: &&[Piece]| {
            let before = self.pieces.partition_point(|it| it.left < pair[0].right);
            before > 0 && self.pieces[before - 1].right > pair[1].left
        };
        model.pieces.windows(2).filter(is_bridged).count()
    }

    /// Whether two rows have their gaps in the same places. A short name may span columns.
    pub fn lines_up_with(&self, other: &Self) -> bool {
        let (fewer, more) =
            if self.pieces.len() < other.pieces.len() { (self, other) } else { (other, self) };
        more.bridges(fewer) * 2 < fewer.pieces.len()
            && (fewer.bridges(more) == 0 || fewer.pieces.iter().all(|it| it.words < 9))
    }

    /// How many ems further down another strip is.
    pub fn step_to(&self, next: &Self) -> f32 {
        (next.middle - self.middle) / self.size.max(next.size)
    }

    /// Whether it has values after its first piece, as a row of figures does.
    pub fn has_values(&self) -> bool {
        self.pieces[1..].iter().any(Piece::is_value)
    }

    /// Whether it opens the title of a table or chart, or the notes beneath one.
    pub fn is_caption(&self) -> bool {
        let first = &self.pieces[0];
        let word = first.first_word.trim_end_matches(['.', ':']);
        let is = |names: &[&str]| names.iter().any(|name| word.eq_ignore_ascii_case(name));
        is(&["table", "figure", "exhibit", "chart"]) && first.words > 1
            || is(&["source", "sources", "note", "notes"]) && first.first_word.ends_with(':')
    }
}

/// The strips that some upright phrases make, from the top down.
pub fn strips<'a>(sheet: &'a Sheet, phrases: &[Phrase]) -> Vec<Strip<'a>> {
    let drawn: Vec<Piece> = phrases.iter().flat_map(|phrase| pieces::of(sheet, phrase)).collect();
    let mut pieces = pieces::rejoin_wrapped(&drawn);
    pieces.sort_by(|a, b| a.middle().total_cmp(&b.middle()));
    let mut strips = Vec::new();
    let mut rest = &pieces[..];
    while let Some(first) = rest.first() {
        let is_level = |it: &&Piece| it.middle() - first.middle() < 0.35 * it.size.max(first.size);
        let (level, below) = rest.split_at(1 + rest[1..].iter().take_while(is_level).count());
        let mut level = level.to_vec();
        level.sort_by(|a, b| a.left.total_cmp(&b.left));
        level.dedup_by(|next, kept| kept.absorb(next));
        strips.push(Strip::of(level));
        rest = below;
    }
    strips
}
