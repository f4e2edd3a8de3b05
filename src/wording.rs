//! Numbers and words as people read them.

use std::borrow::Borrow;

/// "1,204,500".
pub fn number(count: impl Borrow<u64>) -> String {
    match *count.borrow() {
        small @ ..1000 => small.to_string(),
        large => format!("{},{:03}", number(large / 1000), large % 1000),
    }
}

/// "1 site", "2 sites".
pub fn counted(count: impl Borrow<u64>, noun: &str) -> String {
    let count = *count.borrow();
    format!("{} {noun}{}", number(count), if count == 1 { "" } else { "s" })
}

pub fn capitalised(text: impl ToString) -> String {
    let text = text.to_string();
    let mut letters = text.chars();
    letters.next().map(|first| first.to_uppercase().chain(letters).collect()).unwrap_or_default()
}
