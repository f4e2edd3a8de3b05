//! Phrases: runs of words along a baseline with no more than a space between them.

use super::Line;
use crate::extract::pdf::geometry::Rect;
use crate::extract::pdf::sheet::{Sheet, Word};
use crate::extract::script::{is_bullet, is_right_to_left, superscript};

/// A gap of more ems than this is a tab, a gutter or the edge of a cell.
pub const WIDEST_SPACE: f32 = 0.95;

#[derive(Clone)]
pub struct Phrase<'a> {
    /// From left to right, and never empty.
    pub words: Vec<&'a Word>,
    pub bounds: Rect,
    /// The word that speaks for its baseline, size and weight: the longest.
    pub chief: &'a Word,
}

impl<'a> Phrase<'a> {
    pub fn of(words: &[&'a Word]) -> Self {
        let chief = words.iter().copied().max_by_key(|word| word.letters.len()).unwrap_or(words[0]);
        let (top, bottom) = (chief.baseline - chief.size * 0.8, chief.baseline + chief.size * 0.2);
        let bounds = Rect { left: words[0].left, top, right: words[words.len() - 1].right, bottom };
        Self { words: words.to_vec(), bounds, chief }
    }

    /// How much was drawn before it.
    pub fn drawn_at(&self) -> usize {
        self.chief.letters.start
    }

    /// Whether `next` stands further along the same line, however far.
    pub fn leads_to(&self, next: &Self) -> bool {
        share_a_line(self.chief, next.chief) && next.bounds.left > self.bounds.right - self.chief.size * 0.5
    }
}

fn share_a_line(a: &Word, b: &Word) -> bool {
    a.angle == b.angle && (a.baseline - b.baseline).abs() < 0.55 * a.size.max(b.size)
}

/// The phrases, in the order in which they were drawn.
pub fn gather<'a>(sheet: &Sheet, words: &[&'a Word]) -> Vec<Phrase<'a>> {
    let follows = |a: &&Word, b: &&Word| {
        let gap = (b.left - a.right) / a.size.max(b.size);
        let is_near = gap < WIDEST_SPACE || (gap < 4.0 && sheet.text(a).parse().is_ok_and(is_bullet));
        share_a_line(a, b) && is_near && gap > -0.5 && b.left > a.left
    };
    let mut phrases: Vec<Phrase> = words.chunk_by(follows).map(Phrase::of).collect();
    mend(sheet, &mut phrases);
    phrases
}

/// Joins the parts of a phrase that were drawn at different times, such as a word in another font, and
/// drops the second copy of text that was drawn twice for a shadow.
fn mend(sheet: &Sheet, phrases: &mut Vec<Phrase>) {
    let mut by_place: Vec<usize> = (0..phrases.len()).collect();
    by_place.sort_by(|&a, &b| phrases[a].chief.baseline.total_cmp(&phrases[b].chief.baseline));
    let levels: Vec<(f32, f32)> =
        phrases.iter().map(|phrase| (phrase.chief.baseline, phrase.chief.size)).collect();
    for level in
        by_place.chunk_by_mut(|&a, &b| levels[b].0 - levels[a].0 < 0.12 * levels[a].1.min(levels[b].1))
    {
        level.sort_by(|&a, &b| phrases[a].bounds.left.total_cmp(&phrases[b].bounds.left));
        let mut kept = level[0];
        for &index in &level[1..] {
            let Ok([left, right]) = phrases.get_disjoint_mut([kept, index]) else { continue };
            let size = left.chief.size.min(right.chief.size);
            let gap = (right.bounds.left - left.bounds.right) / size;
            let is_lone_bullet =
                matches!(left.words[..], [word] if sheet.text(word).parse().is_ok_and(is_bullet));
            if right.bounds.left - left.bounds.left < size * 0.2
                && left
                    .words
                    .iter()
                    .map(|word| sheet.text(word))
                    .eq(right.words.iter().map(|word| sheet.text(word)))
            {
                right.words.clear();
            } else if (-0.2..if is_lone_bullet { 3.0 } else { 0.6 }).contains(&gap)
                && share_a_line(left.chief, right.chief)
            {
                // The longer part keeps its place in the order.
                let bounds = left.bounds.union(right.bounds);
                left.words.append(&mut right.words);
                if right.bounds.width() > left.bounds.width() {
                    (right.words, kept) = (std::mem::take(&mut left.words), index);
                }
                phrases[kept].bounds = bounds;
            } else {
                kept = index;
            }
        }
    }
    phrases.retain(|phrase| !phrase.words.is_empty());
}

/// One line from phrases that stand along it. There must be at least one.
pub fn line(sheet: &Sheet, phrases: &[Phrase]) -> Line {
    let chief = phrases
        .iter()
        .map(|phrase| phrase.chief)
        .max_by_key(|word| word.letters.len())
        .unwrap_or(phrases[0].chief);
    let words = || phrases.iter().flat_map(|phrase| phrase.words.iter().copied());
    let mut text = String::with_capacity(words().map(|word| word.letters.len() + 1).sum());
    let first = phrases[0].words[0];
    let dot = sheet.dots.iter().find(|dot| is_bullet_of(**dot, first));
    text.extend(dot.map(|_| "• "));
    let is_tracked = is_tracked(sheet, phrases);
    let mut previous: Option<&Word> = None;
    for word in words() {
        // A word whose parts were drawn apart has no gap in it.
        let is_rest = |last: &Word| {
            last.letters.end != word.letters.start && (word.left - last.right).abs() < word.size * 0.05
        };
        if previous.is_some_and(|last| !(is_rest(last) || is_tracked && last.ends_at_gap)) {
            text.push(' ');
        }
        if word.size < chief.size * 0.85 && chief.baseline - word.baseline > chief.size * 0.15 {
            text.extend(sheet.text(word).chars().map(superscript));
        } else {
            text.push_str(sheet.text(word));
        }
        previous = Some(word);
    }
    let bounds = phrases.iter().map(|phrase| phrase.bounds).fold(phrases[0].bounds, Rect::union);
    Line {
        text: if text.is_ascii() { text } else { in_spoken_order(text) },
        bounds: Rect { left: dot.map_or(bounds.left, |dot| dot.left), ..bounds },
        baseline: chief.baseline,
        size: chief.size,
        is_bold: chief.is_bold
            && words().all(|word| word.is_bold || !sheet.text(word).contains(char::is_alphabetic)),
        first_word_end: first.right,
        second_word_start: words().nth(1).map_or(first.right, |second| second.left),
        is_turned: false,
        marking: chief.marking,
        heading: None,
    }
}

fn is_bullet_of(dot: Rect, word: &Word) -> bool {
    word.angle == 0
        && dot.width() < word.size * 0.5
        && (0.2..1.6).contains(&((word.left - dot.right) / word.size))
        && (0.1..0.55).contains(&((word.baseline - dot.centre().y) / word.size))
}

/// Whether a line is letters that were set wide apart, so that only its drawn spaces part its words.
fn is_tracked(sheet: &Sheet, phrases: &[Phrase]) -> bool {
    let [Phrase { words, .. }] = phrases else { return false };
    let is_letter =
        |word: &&&Word| word.letters.len() < 3 && sheet.text(word).parse().is_ok_and(char::is_alphabetic);
    words.len() > 4 && words.iter().filter(is_letter).count() * 4 > words.len() * 3
}

/// Words were gathered from left to right, which is backwards for Arabic, Urdu or Hebrew.
fn in_spoken_order(line: String) -> String {
    if !line.contains(is_right_to_left) {
        return line;
    }
    let runs_left = |word: &str| word.contains(is_right_to_left);
    let mut words: Vec<&str> = line.split(' ').collect();
    let line_runs_left = words.iter().filter(|word| runs_left(word)).count() * 2 >= words.len();
    if line_runs_left {
        words.reverse();
    }
    let is_contrary = |word: &str| runs_left(word) != line_runs_left;
    words.chunk_by_mut(|a, b| is_contrary(a) && is_contrary(b)).for_each(<[_]>::reverse);
    words.join(" ")
}
