//! Finds the rules that strike out text: those that run through a line's middle and end where words do.

use super::letters::{Letter, Look};
use crate::extract::pdf::geometry::Rect;
use crate::extract::pdf::sheet::{Sheet, Word};

/// How far above the baseline a strike lies, in ems. An underline is lower, and a border higher.
const HEIGHTS: std::ops::Range<f32> = 0.15..0.48;
/// A strike may take in the space after its last word. The grid of a chart runs on further.
const OVERHANG: f32 = 0.8;

/// From the top of the page down.
pub struct Strikes(Vec<Rect>);

impl Strikes {
    /// Takes them out of the sheet's rules, where they would be read as borders.
    pub fn take(sheet: &mut Sheet) -> Self {
        let mut strikes = Vec::new();
        if sheet.rules.is_empty() {
            return Self(strikes);
        }
        let mut lines: Vec<&[Word]> = sheet
            .words
            .chunk_by(|a, b| a.baseline == b.baseline && a.size == b.size)
            .filter(|line| line[0].angle == 0)
            .collect();
        lines.sort_by(|a, b| a[0].baseline.total_cmp(&b[0].baseline));
        let largest = lines.iter().map(|line| line[0].size).fold(0.0, f32::max);
        strikes.extend(sheet.rules.extract_if(.., |rule| {
            let y = rule.centre().y;
            let below = lines[lines.partition_point(|line| line[0].baseline < y)..].iter();
            let near = below.take_while(|line| line[0].baseline < y + largest * HEIGHTS.end);
            let crossed = near.filter(|line| crosses(*rule, &line[0])).copied().flatten();
            rule.width() > rule.height() && fits(*rule, crossed)
        }));
        strikes.sort_by(|a, b| a.centre().y.total_cmp(&b.centre().y));
        Self(strikes)
    }

    fn through(&self, word: &Word) -> impl Iterator<Item = &Rect> {
        let first = self.0.partition_point(|strike| strike.centre().y < word.baseline - word.size);
        let near = self.0[first..].iter().take_while(|strike| strike.centre().y < word.baseline);
        near.filter(|strike| word.angle == 0 && crosses(**strike, word) && overlap(**strike, word) > 0.0)
    }

    pub fn touch(&self, word: &Word) -> bool {
        !self.0.is_empty() && self.through(word).next().is_some()
    }

    pub fn mark(&self, word: &Word, letters: &mut [Letter]) {
        for strike in self.through(word) {
            let struck = letters.iter_mut().filter(|it| (strike.left..strike.right).contains(&it.middle()));
            struck.filter(|letter| letter.look == Look::Plain).for_each(|letter| letter.look = Look::Struck);
        }
    }
}

fn crosses(rule: Rect, word: &Word) -> bool {
    HEIGHTS.contains(&((word.baseline - rule.centre().y) / word.size)) && rule.height() < word.size * 0.2
}

fn overlap(rule: Rect, word: &Word) -> f32 {
    rule.right.min(word.right) - rule.left.max(word.left)
}

fn fits<'a>(rule: Rect, words: impl Iterator<Item = &'a Word>) -> bool {
    let (mut left, mut right, mut covered) = (f32::MAX, f32::MIN, 0.0);
    for word in words.filter(|word| overlap(rule, word) > 0.0) {
        left = left.min(word.left - word.size * OVERHANG);
        right = right.max(word.right + word.size * OVERHANG);
        covered += overlap(rule, word);
    }
    left <= rule.left && rule.right <= right && covered > rule.width() * 0.5
}
