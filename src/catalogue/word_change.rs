//! The size of a change of text.

use std::collections::HashMap;

/// The words added and the words removed, wherever they stand. It takes one pass, as a diff would not.
pub fn count(old: &str, new: &str) -> (usize, usize) {
    let mut surplus: HashMap<&str, isize> = HashMap::new();
    for (text, step) in [(new, 1), (old, -1)] {
        text.split_whitespace().for_each(|word| *surplus.entry(word).or_default() += step);
    }
    let total = |sign: isize| surplus.values().map(|count| (count * sign).max(0).unsigned_abs()).sum();
    (total(1), total(-1))
}
