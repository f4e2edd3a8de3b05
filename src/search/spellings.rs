//! Words that are written both closed up and apart.

use std::ops::Range;

/// Beginnings that are written with a hyphen or without.
const PREFIXES: [&str; 24] = [
    "e", "co", "re", "de", "ex", "on", "pre", "non", "sub", "mid", "post", "anti", "semi", "self", "well",
    "part", "full", "multi", "inter", "neuro", "socio", "over", "under", "after",
];

/// The other spellings of a term, whose folded words have spaces between them: "email" for "e mail", and the reverse.
/// The index splits words at all punctuation, and trying these costs less than indexing each spelling would.
pub fn other_spellings(term: &str) -> Vec<String> {
    let all: Vec<&str> = term.split(' ').collect();
    let with = |range: Range<usize>, word: String| {
        [&all[..range.start], &[&word], &all[range.end..]].concat().join(" ")
    };
    // "16-19" is not 1619.
    let closes_up = |pair: &[&str]| !pair.iter().all(|word| is_number(word)) || pair[1].len() == 3;
    let mut spellings = Vec::new();
    for (at, _) in all.windows(2).enumerate().filter(|(_, pair)| closes_up(pair)) {
        spellings.push(with(at..at + 2, all[at..at + 2].concat()));
    }
    if all.len() > 2 && all.windows(2).all(closes_up) {
        spellings.push(all.concat());
    }
    for (at, word) in all.iter().enumerate() {
        spellings.extend(opened_out(word).into_iter().map(|word| with(at..at + 1, word)));
    }
    spellings
}

fn opened_out(word: &str) -> Vec<String> {
    let letters: Vec<char> = word.chars().collect();
    let parts: Vec<String> = if is_number(word) {
        letters.rchunks(3).rev().map(String::from_iter).collect()
    } else {
        letters.chunk_by(|a, b| a.is_numeric() == b.is_numeric()).map(String::from_iter).collect()
    };
    if parts.len() > 1 {
        return vec![parts.join(" ")];
    }
    let opened = |prefix: &&str| {
        Some(format!("{prefix} {}", word.strip_prefix(prefix).filter(|rest| rest.len() > 3)?))
    };
    PREFIXES.iter().filter_map(opened).collect()
}

fn is_number(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit())
}
