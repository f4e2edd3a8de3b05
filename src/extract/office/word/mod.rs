//! What a Word file says that office_oxide's account of it leaves out.

mod labels;
mod new;
mod old;
mod old_lists;
mod rows;

use rustc_hash::FxHashMap;

pub use labels::{Facts, Labels};
pub use rows::with_gaps_filled;

use super::pictures::Crop;

/// "List Bullet 2" and its kin are each the first level of a list of their own, set further in.
pub fn named_depth(style: &str) -> Option<usize> {
    let (family, level) = style.rsplit_once(' ')?;
    level.parse::<usize>().ok().filter(|_| family.to_lowercase().starts_with("list"))?.checked_sub(1)
}

#[derive(Default)]
pub struct Supplement {
    pub labels: Labels,
    /// No picture, shape or page colour lies behind the text, so white words cannot be seen.
    pub is_paper_bare: bool,
    pub language: Option<String>,
    /// By the length of a picture's file.
    pub crops: FxHashMap<usize, Crop>,
}
