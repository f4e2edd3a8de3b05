//! Pieces: runs of words that may be cells, or lines of cells.

use crate::extract::pdf::label::Label;
use crate::extract::pdf::layout::is_cut_short;
use crate::extract::pdf::layout::phrases::{Phrase, WIDEST_SPACE};
use crate::extract::pdf::sheet::{Sheet, Word};
use crate::extract::script::is_bullet;

/// Columns stand at least this many ems apart.
const NARROWEST_GUTTER: f32 = 0.48;

/// Words with no more than an ordinary space between them.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub left: f32,
    pub right: f32,
    pub baseline: f32,
    pub size: f32,
    pub is_bold: bool,
    /// A number, or a mark that stands for one.
    pub is_figure: bool,
    pub words: usize,
    pub first_word: &'a str,
    pub last_word: &'a str,
    pub first_word_width: f32,
    /// How much was drawn before it.
    pub drawn_at: usize,
    /// Dots lead from it to the next piece.
    pub has_leader: bool,
}

impl<'a> Piece<'a> {
    fn of(sheet: &'a Sheet, words: &[&Word], chief: &Word) -> Option<Self> {
        let dots = words.iter().rev().take_while(|word| sheet.text(word).chars().all(is_dot)).count();
        let has_leader = dots > 2 || ends_in_leader(sheet.text(words[words.len() - 1]));
        let words = &words[..words.len() - if has_leader { dots } else { 0 }];
        let (first, last) = (words.first()?, words.last()?);
        Some(Self {
            left: first.left,
            right: last.right,
            baseline: chief.baseline,
            size: chief.size,
            is_bold: first.is_bold,
            is_figure: match words {
                [number, unit] if is_quantity(sheet.text(number), sheet.text(unit)) => true,
                _ => words.len() < 5 && words.iter().all(|word| is_figure(sheet.text(word))),
            },
            words: words.len(),
            first_word: sheet.text(first),
            last_word: sheet.text(last),
            first_word_width: first.right - first.left,
            drawn_at: first.letters.start,
            has_leader,
        })
    }

    pub fn width(&self) -> f32 {
        self.right - self.left
    }

    pub fn centre(&self) -> f32 {
        self.left.midpoint(self.right)
    }

    /// The height of the middle of its small letters.
    pub fn middle(&self) -> f32 {
        self.baseline - self.size * 0.3
    }

    /// A figure that is not a year, as years head columns.
    pub fn is_value(&self) -> bool {
        let year = self.first_word.split(|it: char| !it.is_ascii_digit()).next();
        self.is_figure && !year.is_some_and(|year| matches!(year.parse(), Ok(1900..2100)))
    }

    pub fn starts_small(&self) -> bool {
        !self.is_figure && self.first_word.starts_with(char::is_lowercase)
    }

    pub fn is_cut_short(&self) -> bool {
        is_cut_short(self.last_word) || self.last_word.ends_with([',', '/', '&', '–'])
    }

    pub fn is_far_from(&self, next: &Self) -> bool {
        next.left - self.right >= self.size.max(next.size) * WIDEST_SPACE
    }

    /// It and the pieces after it as one.
    pub fn with(&self, rest: &[Self]) -> Self {
        let Some(last) = rest.last() else { return *self };
        let words = self.words + rest.iter().map(|piece| piece.words).sum::<usize>();
        Self { right: last.right, last_word: last.last_word, words, is_figure: false, ..*self }
    }

    /// Takes in the next piece if one of them is only a bullet, a currency sign or a note's mark.
    pub fn absorb(&mut self, next: &Self) -> bool {
        let gap = (next.left - self.right) / self.size.max(next.size);
        let is_label = !self.first_word.starts_with(|it: char| it.is_ascii_digit())
            && Label::of(self.first_word).is_some()
            && !matches!(self.first_word, "✓" | "☐");
        let is_prefix = self.words == 1
            && if next.is_figure {
                matches!(self.first_word, "$" | "£" | "€")
            } else {
                is_label && gap < 3.5
            };
        let is_suffix = next.words == 1
            && gap < WIDEST_SPACE
            && (next.size < self.size * 0.8 || matches!(next.first_word, "%" | "*" | "**" | "***" | "!"));
        if is_prefix {
            let first_word_width = next.left + next.first_word_width - self.left;
            let (left, first_word, words) = (self.left, self.first_word, next.words + 1);
            *self = Self { left, first_word, first_word_width, words, ..*next };
        } else if is_suffix {
            self.right = self.right.max(next.right);
        }
        is_prefix || is_suffix
    }
}

fn is_dot(character: char) -> bool {
    matches!(character, '.' | '…')
}

fn ends_in_leader(word: &str) -> bool {
    word.ends_with("....") || word.ends_with("……")
}

/// "20 weeks" or "£3 million".
fn is_quantity(number: &str, unit: &str) -> bool {
    number.ends_with(|it: char| it.is_ascii_digit())
        && is_figure(number)
        && unit.chars().all(char::is_lowercase)
        && !is_cut_short(unit)
}

fn is_figure(word: &str) -> bool {
    let letters = word.chars().filter(|it| it.is_alphabetic()).take(3).count();
    match letters {
        0 => !word.starts_with(is_bullet) && word != "&",
        1 | 2 => {
            word.trim_start_matches(['£', '$', '€', '-', '(']).starts_with(|it: char| it.is_ascii_digit())
                || ["n/a", "na", "n.a.", "x", "(x)", "(na)"].iter().any(|it| word.eq_ignore_ascii_case(it))
        }
        _ => false,
    }
}

/// Whether the gap between two words of a phrase is wide enough to part columns.
pub fn may_be_gutter(sheet: &Sheet, a: &Word, b: &Word) -> bool {
    let gap = b.left - a.right;
    // A typewriter's space is as wide as its letters.
    let is_typed = || (gap * sheet.text(a).chars().count() as f32 / (a.right - a.left) - 1.0).abs() < 0.02;
    gap > a.size.max(b.size) * NARROWEST_GUTTER
        && !(gap < a.size * 0.65 && is_typed())
        && sheet.text(b) != "."
}

/// The pieces of a phrase.
pub fn of<'a>(sheet: &'a Sheet, phrase: &Phrase) -> impl Iterator<Item = Piece<'a>> {
    let is_parted = move |a: &Word, b: &Word| {
        may_be_gutter(sheet, a, b) || ends_in_leader(sheet.text(a)) && !sheet.text(b).starts_with(is_dot)
    };
    let runs = phrase.words.chunk_by(move |a, b| !is_parted(a, b));
    runs.filter_map(move |words| Piece::of(sheet, words, phrase.chief))
}

/// Joins the pieces of each justified line in a narrow cell. They are given as they were drawn, and so are
/// followed by the cell's next line, which begins beneath the first of them.
pub fn rejoin_wrapped<'a>(drawn: &[Piece<'a>]) -> Vec<Piece<'a>> {
    let is_level = |a: &Piece, b: &Piece| (a.baseline - b.baseline).abs() < 1.0 && b.left > a.right;
    let (mut pieces, mut done) = (Vec::with_capacity(drawn.len()), 0);
    for run in drawn.chunk_by(is_level) {
        done += run.len();
        let (last, later) = (&run[run.len() - 1], &drawn[done..]);
        let next =
            later.first().filter(|next| (0.8..1.5).contains(&((next.baseline - last.baseline) / last.size)));
        let start = next.and_then(|next| run.iter().position(|it| (it.left - next.left).abs() < 1.0));
        let (before, line) = run.split_at(start.unwrap_or(run.len() - 1));
        let has_neighbour =
            || later.iter().take(40).any(|it| is_level(last, it) && it.left < last.right + last.size * 2.0);
        let is_one = line.len() > 1
            && line.windows(2).all(|pair| pair[1].left - pair[0].right < last.size * 5.0)
            && (line[1..].iter().all(|it| it.starts_small() && it.words == 1)
                && next.is_some_and(Piece::starts_small)
                && (line.len() > 2 || last.is_cut_short())
                || has_neighbour());
        pieces.extend_from_slice(before);
        if is_one { pieces.push(line[0].with(&line[1..])) } else { pieces.extend_from_slice(line) }
    }
    pieces
}
