//! The words of a text, and the stem under which each is indexed.
//!
//! Stored indexes depend on these rules, so a change here needs a migration that empties the index.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::markdown::unread_length;

/// Only this many letters of a word count.
pub const LONGEST_WORD: usize = 64;

/// The bytes of each run of letters and digits in Markdown, less link addresses and struck-out text.
pub fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        loop {
            match *bytes.get(at)? {
                byte if byte.is_ascii_alphanumeric() => break,
                b' ' => at += 1,
                b'\\' if bytes.get(at + 1).is_some_and(u8::is_ascii_punctuation) => at += 2,
                byte if byte.is_ascii() => at += unread_length(&bytes[at..]).max(1),
                _ => match text[at..].chars().next()? {
                    letter if is_letter(letter) => break,
                    other => at += other.len_utf8(),
                },
            }
        }
        let start = at;
        loop {
            at += bytes[at..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
            match text[at..].chars().next() {
                Some(next) if !next.is_ascii() && (is_letter(next) || is_combining_mark(next)) => {
                    at += next.len_utf8();
                }
                _ => return Some(start..at),
            }
        }
    })
}

/// A raised digit refers to a note, and is no part of the word before it.
fn is_letter(character: char) -> bool {
    character.is_alphanumeric() && !matches!(character, '¹' | '²' | '³' | '⁰'..='⁹')
}

/// A word in lower case, without accents or ligatures.
pub fn fold(word: &str) -> String {
    if word.is_ascii() {
        return word[..word.len().min(LONGEST_WORD)].to_ascii_lowercase();
    }
    let letters = word.nfkd().filter(|letter| letter.is_alphanumeric() && !is_combining_mark(*letter));
    letters.flat_map(char::to_lowercase).take(LONGEST_WORD).collect()
}

/// What is common to the forms of a word: "charg" for "Charges" and "charging".
pub fn stem(word: &str) -> String {
    Stemmer::create(Algorithm::English).stem(&fold(word)).into_owned()
}

/// The folded words of a short text.
pub fn folded(text: &str) -> Vec<String> {
    words(text).map(|word| fold(&text[word])).filter(|word| !word.is_empty()).collect()
}

/// Whether a folded word is one such as "how" or "my", which says nothing of what a question is about.
pub fn is_stop_word(word: &str) -> bool {
    static STOP_WORDS: LazyLock<HashSet<&str>> =
        LazyLock::new(|| include_str!("stop_words.txt").split_whitespace().collect());
    STOP_WORDS.contains(word)
}
