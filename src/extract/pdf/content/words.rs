//! Gathers glyphs into words by the gaps between them, as a PDF need not draw its spaces.

use unicode_normalization::char::compose;

use crate::extract::pdf::font::UNKNOWN;
use crate::extract::pdf::geometry::Point;
use crate::extract::pdf::sheet::{Marking, Sheet, Word};
use crate::extract::script::{is_right_to_left, superscript};

/// A gap of this many ems parts two words. Kerning stays below it, and squeezed spaces above.
const WORD_GAP: f32 = 0.14;
/// Some producers draw a space and take its width back, to nudge a letter.
const CANCELLED_SPACE: std::ops::Range<f32> = -0.06..0.04;

/// How the glyphs of one string are set.
#[derive(Clone, Copy, Default)]
pub struct Setting {
    /// A unit vector along the baseline.
    pub direction: Point,
    pub size: f32,
    pub is_bold: bool,
    pub font: Option<u32>,
    pub marking: Marking,
}

/// The word being written, measured along its own baseline from its first glyph.
struct Open {
    origin: Point,
    setting: Setting,
    first_letter: usize,
    /// Where the last glyph began in `Sheet::letters`, and on the page.
    last_letter: usize,
    last_start: Point,
    last_end: Point,
    tracking: f32,
    saw_space: bool,
}

#[derive(Default)]
pub struct Typesetter {
    open: Option<Open>,
}

impl Typesetter {
    pub fn space(&mut self) {
        if let Some(open) = &mut self.open {
            open.saw_space = true;
        }
    }

    pub fn is_in_word_of(&self, size: f32) -> bool {
        self.open.as_ref().is_some_and(|open| open.setting.size == size)
    }

    /// Takes note that letters were added to the open word, the last of them as given.
    pub fn moved_on(&mut self, last_letter: usize, start: Point, end: Point) {
        if let Some(open) = &mut self.open {
            (open.last_letter, open.last_start, open.last_end) = (last_letter, start, end);
        }
    }

    #[inline(always)]
    pub fn glyph(
        &mut self,
        sheet: &mut Sheet,
        text: &str,
        start: Point,
        width: f32,
        tracking: f32,
        setting: &Setting,
    ) {
        let along = setting.direction;
        let end = Point { x: start.x + along.x * width, y: start.y + along.y * width };
        if let Some(open) = &mut self.open {
            let size = open.setting.size.max(setting.size);
            let (dx, dy) = (start.x - open.last_end.x, start.y - open.last_end.y);
            let (gap, drop) = ((dx * along.x + dy * along.y) / size, dy * along.x - dx * along.y);
            // Bold is sometimes faked by drawing each glyph twice.
            let shift = || (start.x - open.last_start.x).abs() + (start.y - open.last_start.y).abs();
            if gap < -0.15 && shift() < size * 0.08 && sheet.letters[open.last_letter..] == *text {
                return;
            }
            let is_near = if open.saw_space {
                CANCELLED_SPACE.contains(&gap)
            } else {
                gap > -0.8 && (gap - WORD_GAP) * size < open.tracking
            };
            let is_parallel = along.x * open.setting.direction.x + along.y * open.setting.direction.y > 0.5;
            // A glyph of unknown meaning is part of a word only if it is set just as its neighbour is.
            let is_known = || !text.starts_with(UNKNOWN) && !sheet.letters.ends_with(UNKNOWN);
            let is_level = drop.abs() < 0.05 * size || drop.abs() < 0.6 * size && is_known();
            if is_near && is_parallel && is_level {
                open.extend(&mut sheet.letters, text, gap, setting, start);
                (open.last_start, open.last_end, open.tracking, open.saw_space) =
                    (start, end, tracking, false);
                return;
            }
            self.finish(sheet);
        }
        if sheet.bounds.grown(setting.size / 2.0).contains(start) {
            let first_letter = sheet.letters.len();
            sheet.letters.push_str(text);
            self.open = Some(Open {
                origin: start,
                setting: *setting,
                first_letter,
                last_letter: first_letter,
                last_start: start,
                last_end: end,
                tracking,
                saw_space: false,
            });
        }
    }

    #[inline]
    pub fn finish(&mut self, sheet: &mut Sheet) {
        let Some(Open { origin, setting, first_letter, last_end, saw_space, .. }) = self.open.take() else {
            return;
        };
        let text = &sheet.letters[first_letter..];
        if text.is_empty() {
            return;
        }
        if !text.is_ascii() && text.chars().any(is_right_to_left) {
            let reversed: String = text.chars().rev().collect();
            sheet.letters.replace_range(first_letter.., &reversed);
        }
        let angle = angle_of(setting.direction);
        let (start, end) = (origin.facing(angle), last_end.facing(angle));
        sheet.words.push(Word {
            letters: first_letter..sheet.letters.len(),
            angle,
            left: start.x.min(end.x),
            right: start.x.max(end.x),
            baseline: start.y,
            size: setting.size,
            is_bold: setting.is_bold,
            ends_at_gap: !saw_space,
            marking: setting.marking,
            font: setting.font,
            is_struck: false,
        });
    }
}

impl Open {
    #[inline]
    fn extend(&mut self, letters: &mut String, text: &str, gap: f32, setting: &Setting, start: Point) {
        if gap < -0.2
            && let Some(accented) = accented(&letters[self.last_letter..], text)
        {
            letters.truncate(self.last_letter);
            letters.push(accented);
            return;
        }
        self.last_letter = letters.len();
        match text.as_bytes() {
            _ if setting.size != self.setting.size => {
                self.extend_in_another_size(letters, text, setting, start)
            }
            // Pushing a lone letter is much quicker than copying it.
            &[letter] => letters.push(char::from(letter & 0x7f)),
            _ => letters.push_str(text),
        }
    }

    #[cold]
    fn extend_in_another_size(&mut self, letters: &mut String, text: &str, setting: &Setting, start: Point) {
        let along = setting.direction;
        let rise = (start.x - self.origin.x) * along.y - (start.y - self.origin.y) * along.x;
        // A footnote's number must not become part of the figure before it.
        if setting.size < self.setting.size * 0.85 && rise > self.setting.size * 0.15 {
            return letters.extend(text.chars().map(superscript));
        }
        if setting.size * 0.85 > self.setting.size && -rise > setting.size * 0.15 {
            let raised: String = letters[self.first_letter..].chars().map(superscript).collect();
            letters.replace_range(self.first_letter.., &raised);
            self.last_letter = letters.len();
            self.origin = Point { x: self.origin.x + rise * along.y, y: self.origin.y - rise * along.x };
            self.setting = *setting;
        }
        letters.push_str(text);
    }
}

/// TeX draws an accent, steps back, and draws the letter under it.
#[cold]
fn accented(accent: &str, letter: &str) -> Option<char> {
    let combining = match accent {
        "`" => '\u{300}',
        "´" => '\u{301}',
        "ˆ" => '\u{302}',
        "˜" => '\u{303}',
        "¨" => '\u{308}',
        "˚" => '\u{30a}',
        "ˇ" => '\u{30c}',
        "¸" => '\u{327}',
        _ => return None,
    };
    compose(letter.parse().ok().map(|letter| if letter == 'ı' { 'i' } else { letter })?, combining)
}

/// The text layer of a crooked scan counts as straight.
fn angle_of(direction: Point) -> i16 {
    if direction.x > 0.995 {
        return 0;
    }
    let degrees = direction.y.atan2(direction.x).to_degrees();
    let square = (degrees / 90.0).round() * 90.0;
    (if (degrees - square).abs() < 6.0 { square } else { degrees.round() } as i16).rem_euclid(360)
}
