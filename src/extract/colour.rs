//! Whether a reader can tell text from what lies behind it.

/// Colours whose parts all differ by less than this, out of 255, look the same.
const LEAST_CONTRAST: u8 = 10;
const LIGHTEST_BLACK: u8 = 48;

/// What stands for words that were blacked out, so that the words around them do not make a new sentence.
pub const REDACTED: &str = "(redacted)";

/// Red, green and blue.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Colour(pub [u8; 3]);

impl Colour {
    pub const BLACK: Self = Self([0; 3]);
    pub const WHITE: Self = Self([255; 3]);

    pub fn of_fractions(parts: [f32; 3]) -> Self {
        Self(parts.map(|part| (part * 255.0) as u8))
    }

    /// From "1F497D", with or without a `#`.
    pub fn from_hex(hex: &str) -> Option<Self> {
        let hex = Some(hex.trim_start_matches('#')).filter(|hex| hex.len() == 6)?;
        let [_, parts @ ..] = u32::from_str_radix(hex, 16).ok()?.to_be_bytes();
        Some(Self(parts))
    }

    pub fn is_like(self, other: Self) -> bool {
        self.0.into_iter().zip(other.0).all(|(a, b)| a.abs_diff(b) < LEAST_CONTRAST)
    }

    pub fn is_black(self) -> bool {
        self.0.iter().all(|&part| part <= LIGHTEST_BLACK)
    }
}
