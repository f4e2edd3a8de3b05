//! Keeping text from outside as text, in a terminal and in a spreadsheet.

use std::borrow::Cow;

/// The text without the characters that a terminal would take as commands, or that reverse what follows.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_command = |character: char| {
        (character.is_control() && !matches!(character, '\n' | '\t'))
            || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    // These are the bytes that such characters begin with. Looking for them is much quicker than decoding.
    let controls = text.bytes().fold(false, |any, byte| any | matches!(byte, ..b'\t' | 0x0b..b' ' | 0x7f));
    let mut others = memchr::memchr2_iter(0xc2, 0xe2, text.as_bytes());
    let has_command = controls || others.any(|at| text[at..].starts_with(is_command));
    if has_command { text.replace(is_command, "").into() } else { text.into() }
}

/// Printable, and unable to start a line of its own.
pub fn one_line(text: &str) -> String {
    printable(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A CSV cell that no spreadsheet will run as a formula.
pub fn cell(text: &str) -> Cow<'_, str> {
    let is_formula = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{text}").into() } else { text.into() }
}

/// One argument of a shell command, whatever it holds.
pub fn shell_word(text: &str) -> String {
    let is_plain =
        !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_./:".contains(&byte));
    if is_plain { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_is_dropped_and_nothing_else() {
        let commands =
            ('\0'..' ').chain('\u{7f}'..'\u{a0}').chain(['\u{202a}', '\u{202e}', '\u{2066}', '\u{2069}']);
        for command in commands.filter(|command| !matches!(command, '\n' | '\t')) {
            assert_eq!(printable(&format!("£5 – it’s{command}\tfree\n")), "£5 – it’s\tfree\n", "{command:?}");
        }
    }
}
