//! The names that a text goes by, as words.

use percent_encoding::percent_decode_str;
use url::Url;

/// A longer line is prose.
pub(super) const LONGEST_NAME: usize = 130;
const OPENING_LINES: usize = 8;
/// About a hundred pages.
const LONGEST_SAMPLE: usize = 300_000;

/// The start of a long text is enough to judge it by, and keeps a large spreadsheet from holding up the crawl.
pub(super) fn sample(text: &str) -> &str {
    &text[..text.floor_char_boundary(LONGEST_SAMPLE)]
}

/// The end of an address, which is often a name.
pub(super) fn file_name(url: &Url) -> String {
    let name = url.path().trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    percent_decode_str(name).decode_utf8_lossy().into_owned()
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
    phrases.split(',').map(str::trim).any(|phrase| {
        words
            .match_indices(phrase)
            .any(|(at, _)| words[..at].ends_with(' ') && words[at + phrase.len()..].starts_with(' '))
    })
}

/// Lower-case words with a space on each side, also from a file's name such as `SENDPolicy2026`.
pub(super) fn words(name: &str) -> String {
    let letters: Vec<char> = name.replace('&', " and ").chars().take(LONGEST_NAME * 4).collect();
    let mut words = String::from(" ");
    for (place, &letter) in letters.iter().enumerate() {
        let before = letters[..place].last().copied().unwrap_or(' ');
        let starts_word =
            letters.get(place + 1..place + 3).is_some_and(|next| next.iter().all(char::is_ascii_lowercase));
        let is_joint = before.is_ascii_digit() != letter.is_ascii_digit()
            || (letter.is_ascii_uppercase() && (before.is_ascii_lowercase() || starts_word));
        if (is_joint || !letter.is_ascii_alphanumeric()) && !words.ends_with(' ') {
            words.push(' ');
        }
        words.extend(letter.is_ascii_alphanumeric().then(|| letter.to_ascii_lowercase()));
    }
    words + " "
}
