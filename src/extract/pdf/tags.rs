//! What a PDF's own tags say of its pages.

use super::file::File;
use super::layout::{self, Page};
use super::sheet::Sheet;
use super::tree::Leaf;

#[derive(Default)]
pub struct Tags {}

impl Tags {
    pub fn read(_file: &File, _pages: &[Leaf]) -> Self {
        Self {}
    }

    /// Lays out a page, which is counted from 0.
    pub fn arrange(&self, _page: usize, sheet: &Sheet) -> Page {
        layout::arrange(sheet)
    }
}
