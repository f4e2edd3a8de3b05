//! Leaves on a sheet only the words that a reader can see.

use super::canvas::{Canvas, Inking, Paint};
use super::colour::Cover;
use super::letters::{self, Letter, Look, point};
use super::struck::Strikes;
use crate::extract::colour::Colour;
use crate::extract::pdf::geometry::{Point, Rect};
use crate::extract::pdf::sheet::{Piece, Sheet, Word};

/// Paints are sorted into this many level bands, so that a word is compared only with those near it.
const BANDS: usize = 48;
/// Type smaller than this, in points, is a speck.
const SMALLEST_TYPE: f32 = 1.0;
/// A letter is hidden if it is covered at both of these heights, in ems. A thick rule reaches only one.
const FOOT_AND_HEAD: [f32; 2] = [0.12, 0.5];
const MIDDLE: f32 = 0.3;
/// No more words than this are needed to tell what a page is like.
const MOST_TYPED: usize = 300;

pub fn keep_visible(sheet: &mut Sheet, canvas: &Canvas) {
    let strikes = Strikes::take(sheet);
    let sight = Sight::of(sheet, canvas);
    let (mut near, mut changes) = (Vec::new(), Vec::new());
    for (index, (word, inkings)) in inked(sheet, canvas).enumerate() {
        sight.gather(word, &mut near);
        let view = View { sight: &sight, word, near: &near };
        if strikes.touch(word) || !view.is_plain(inkings) {
            changes.extend(view.pieces(inkings, &strikes).map(|pieces| (index, pieces)));
        }
    }
    sheet.rewrite(changes);
}

/// Each word with the strings that it was drawn in.
fn inked<'a>(sheet: &'a Sheet, canvas: &'a Canvas) -> impl Iterator<Item = (&'a Word, &'a [Inking])> {
    let mut rest = canvas.inkings.as_slice();
    sheet.words.iter().map(move |word| {
        while rest.get(1).is_some_and(|next| next.first_letter <= word.letters.start) {
            rest = &rest[1..];
        }
        (word, &rest[..rest.iter().take_while(|inking| inking.first_letter < word.letters.end).count()])
    })
}

struct Sight<'a> {
    sheet: &'a Sheet,
    canvas: &'a Canvas,
    /// The numbers of the paints that reach each band.
    bands: Vec<Vec<usize>>,
    /// The centres of the words that have ink, on a page that has mostly those and some that have none.
    typed: Vec<Point>,
    /// Large dots and squares from a font, on which white figures are set.
    ornaments: std::cell::OnceCell<Vec<Rect>>,
}

impl<'a> Sight<'a> {
    fn of(sheet: &'a Sheet, canvas: &'a Canvas) -> Self {
        let mut sight =
            Self { sheet, canvas, bands: Vec::new(), typed: Vec::new(), ornaments: Default::default() };
        if canvas.paints.is_empty() {
            return sight;
        }
        sight.bands.resize(BANDS, Vec::new());
        for (number, paint) in canvas.paints.iter().enumerate() {
            (sight.band(paint.bounds.top)..=sight.band(paint.bounds.bottom))
                .for_each(|band| sight.bands[band].push(number));
        }
        let is_clear = |inking: &Inking| inking.ink.cover == Cover::Clear;
        if canvas.inkings.iter().any(is_clear) {
            let typed = inked(sheet, canvas).filter(|(_, inkings)| !inkings.iter().any(is_clear));
            sight.typed = typed.map(|(word, _)| word.centre_facing(0)).collect();
            sight.typed.truncate(if sight.typed.len() * 2 > sheet.words.len() { MOST_TYPED } else { 0 });
        }
        sight
    }

    fn band(&self, y: f32) -> usize {
        ((y / self.sheet.bounds.height() * BANDS as f32) as usize).min(BANDS - 1)
    }

    /// The paints that touch a word, lowest first.
    fn gather(&self, word: &Word, near: &mut Vec<&'a Paint>) {
        near.clear();
        let Some(band) = self.bands.get(self.band(word.centre_facing(0).y)).filter(|it| !it.is_empty())
        else {
            return;
        };
        let core = Rect::between(
            point(word, word.left, FOOT_AND_HEAD[0]),
            point(word, word.right, FOOT_AND_HEAD[1]),
        );
        let touches = |paint: &&Paint| paint.bounds.overlap(core).area() > 0.0;
        near.extend(band.iter().map(|&number| &self.canvas.paints[number]).filter(touches));
    }

    /// The picture of a scan may be laid over its text as well as under it.
    fn is_scan(&self, paint: &Paint) -> bool {
        paint.image.is_some() && paint.bounds.area() * 2.0 > self.sheet.bounds.area()
    }

    /// A picture that typed text stands on shows no words of its own.
    fn is_backdrop(&self, paint: &Paint) -> bool {
        !self.typed.is_empty()
            && self.typed.iter().filter(|&&centre| paint.bounds.contains(centre)).count() * 2
                > self.typed.len()
    }

    fn is_on_ornament(&self, word: &Word, at: Point) -> bool {
        let is_ornament =
            |word: &&Word| self.sheet.text(word).chars().all(|it| !it.is_ascii() && !it.is_alphanumeric());
        let ornaments =
            || self.sheet.words.iter().filter(is_ornament).take(MOST_TYPED).map(Word::bounds).collect();
        !is_ornament(&word)
            && self.ornaments.get_or_init(ornaments).iter().any(|ornament| ornament.contains(at))
    }
}

/// One word among the paints around it.
struct View<'a> {
    sight: &'a Sight<'a>,
    word: &'a Word,
    near: &'a [&'a Paint],
}

impl View<'_> {
    /// A quick test that nearly all words pass.
    fn is_plain(&self, inkings: &[Inking]) -> bool {
        let Some((first, rest)) = inkings.split_first() else { return true };
        let is_on_paper = || {
            self.near.is_empty()
                && first.ink.cover != Cover::Clear
                && self.word.size >= SMALLEST_TYPE
                && !first.ink.colour.is_some_and(|ink| ink.is_like(Colour::WHITE))
                && self.sight.canvas.shows(first.clip, self.word.centre_facing(0))
        };
        !self.near.iter().any(|paint| self.is_over(paint) || paint.coat.colour.is_some_and(Colour::is_black))
            && rest.iter().all(|next| next.ink == first.ink && next.clip == first.clip)
            && (is_on_paper() || self.look(first, self.word.left.midpoint(self.word.right)) == Look::Plain)
    }

    fn is_over(&self, paint: &Paint) -> bool {
        paint.after > self.word.letters.start
    }

    fn look(&self, inking: &Inking, x: f32) -> Look {
        let (Self { sight, word, near }, centre) = (self, point(self.word, x, MIDDLE));
        let canvas = sight.canvas;
        let is_cover = |paint: &&&Paint| {
            self.is_over(paint) && paint.coat.cover == Cover::Opaque && !sight.is_scan(paint)
        };
        let [foot, head] = FOOT_AND_HEAD.map(|ems| point(word, x, ems));
        let cover_at = |at| near.iter().filter(is_cover).rfind(|paint| canvas.reaches(paint, at));
        let is_marker = |paint: &Paint| {
            paint.coat.colour.is_some_and(Colour::is_black)
                && paint.bounds.area() * 3.0 < sight.sheet.bounds.area()
        };
        if let Some(cover) = cover_at(foot).and_then(|_| cover_at(head)) {
            return if is_marker(cover) { Look::BlackedOut } else { Look::Covered };
        }
        if ![centre, foot, head].into_iter().any(|at| canvas.shows(inking.clip, at)) {
            return Look::Unseen;
        }
        // Text with no ink is how a scan, or lettering that became a picture or outlines, gives its words.
        let shows_words = |paint: &&Paint| match paint.image {
            Some(_) => !sight.is_backdrop(paint),
            None => !paint.shape.is_rectangle() && paint.bounds.height() < word.size * 8.0,
        };
        if inking.ink.cover == Cover::Clear || word.size < SMALLEST_TYPE {
            return if near.iter().any(shows_words) { Look::Plain } else { Look::Unseen };
        }
        let Some(ink) = inking.ink.colour else { return Look::Plain };
        let ground_at = |at| {
            near.iter()
                .rfind(|paint| (!self.is_over(paint) || paint.image.is_some()) && canvas.reaches(paint, at))
        };
        let is_lost_at = |at| match ground_at(at) {
            Some(ground) => ground.coat.colour.is_some_and(|colour| {
                colour.is_like(ink) && ground.coat.cover == Cover::Opaque
                    || is_marker(ground) && ink.is_black() && ground.coat.cover == Cover::Opaque
            }),
            None => ink.is_like(Colour::WHITE),
        };
        match is_lost_at(foot) && is_lost_at(head) && !sight.is_on_ornament(word, centre) {
            true if ground_at(head).is_some_and(|ground| is_marker(ground)) => Look::BlackedOut,
            true => Look::Unseen,
            false => Look::Plain,
        }
    }

    /// What is left of the word, or `None` if it stands whole.
    fn pieces(&self, inkings: &[Inking], strikes: &Strikes) -> Option<Vec<Piece>> {
        let mut letters = letters::of(self.word, self.sight.sheet.text(self.word), inkings);
        for letter in &mut letters {
            letter.look =
                inkings.get(letter.inking).map_or(Look::Plain, |inking| self.look(inking, letter.middle()));
        }
        let is_same_ink =
            |a: &Letter, b: &Letter| a.inking == b.inking || inkings[a.inking].ink == inkings[b.inking].ink;
        for run in letters.chunk_by_mut(is_same_ink) {
            // A word that spills out of its box, or has a corner under a picture, can still be read.
            let count = |look| run.iter().filter(|letter| letter.look == look).count();
            let (is_spilt, is_grazed) = (count(Look::Plain) > 0, count(Look::Covered) * 3 <= run.len());
            let can_be_read = |look| is_spilt && (look == Look::Unseen || look == Look::Covered && is_grazed);
            run.iter_mut()
                .filter(|letter| can_be_read(letter.look))
                .for_each(|letter| letter.look = Look::Plain);
        }
        // The words of a scan's text layer are placed too loosely to tell.
        if inkings.iter().all(|inking| inking.ink.cover != Cover::Clear) {
            strikes.mark(self.word, &mut letters);
        }
        letters.iter().any(|letter| letter.look != Look::Plain).then(|| letters::pieces(&letters))
    }
}
