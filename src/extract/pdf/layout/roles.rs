//! What a file's tags say that the words of a page are.

use rustc_hash::FxHashMap;

use crate::extract::pdf::sheet::Marking;

/// By the number of the marked content.
#[derive(Clone, Default)]
pub struct Roles(FxHashMap<u32, Role>);

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Role {
    /// Its level, from 1.
    pub heading: Option<usize>,
    pub cell: Option<Place>,
}

/// Tables and rows have numbers that rise through the file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub table: usize,
    pub row: usize,
    pub column: usize,
    /// How many cells the row has.
    pub columns: usize,
}

impl Roles {
    pub fn insert(&mut self, mcid: u32, role: Role) {
        self.0.insert(mcid, role);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn of(&self, marking: Marking) -> Role {
        marking.mcid.and_then(|mcid| self.0.get(&mcid).copied()).unwrap_or_default()
    }
}
