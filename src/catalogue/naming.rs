//! The names that a text goes by, as words.

/// A longer line is prose.
const LONGEST_NAME: usize = 130;
const OPENING_LINES: usize = 8;
/// About a hundred pages.
const LONGEST_SAMPLE: usize = 300_000;

/// The start of a long text is enough to judge it by, and keeps a large spreadsheet from holding up the crawl.
pub(super) fn sample(text: &str) -> &str {
    &text[..text.floor_char_boundary(LONGEST_SAMPLE)]
}

/// The first lines of a text, where it says what it is. A list or a table's rule is left out.
pub(super) fn opening(text: &str) -> impl Iterator<Item = &str> {
    text.lines()
        .filter(|line| !line.is_empty())
        .take(OPENING_LINES)
        .filter(|line| !line.starts_with("- ") && !line.starts_with("| ---"))
}

/// Whether a line is as short as a name, and is neither a sentence nor a link.
pub(super) fn is_name(line: &str) -> bool {
    line.len() <= LONGEST_NAME && !line.ends_with('.') && !line.contains("](") && !line.contains('…')
}

/// Whether `words`, as `words` gives them, hold one of the phrases in a list that commas separate.
pub(super) fn has_any(words: &str, phrases: &str) -> bool {
    // `contains` is far quicker to start than `match_indices`, and nearly always says no.
    phrases.split(',').map(str::trim_ascii).filter(|phrase| words.contains(phrase)).any(|phrase| {
        words
            .match_indices(phrase)
            .any(|(at, _)| words[..at].ends_with(' ') && words[at + phrase.len()..].starts_with(' '))
    })
}

/// Whether a part of an address is a word, and not a number or a hexadecimal hash.
pub(super) fn is_word(part: &str) -> bool {
    part.len() > 2 && part.contains(|letter| ('g'..='z').contains(&letter))
}

/// Lower-case words with a space on each side, also from a file's name such as `SENDPolicy2026`.
pub(super) fn words(name: &str) -> String {
    let name = name[..name.floor_char_boundary(LONGEST_NAME * 4)].replace('&', " and ");
    let (bytes, mut words) = (name.as_bytes(), String::with_capacity(name.len() + 8));
    words.push(' ');
    for (place, byte) in bytes.iter().enumerate() {
        let before = bytes[..place].last().unwrap_or(&b' ');
        let starts_word =
            || bytes.get(place + 1..place + 3).is_some_and(|next| next.iter().all(u8::is_ascii_lowercase));
        let is_joint = before.is_ascii_digit() != byte.is_ascii_digit()
            || (byte.is_ascii_uppercase() && (before.is_ascii_lowercase() || starts_word()));
        if (is_joint || !byte.is_ascii_alphanumeric()) && !words.ends_with(' ') {
            words.push(' ');
        }
        words.extend(byte.is_ascii_alphanumeric().then(|| char::from(byte.to_ascii_lowercase())));
    }
    words + " "
}
