//! Reading back the Markdown that extraction writes.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, TagEnd};

pub fn parser(markdown: &str) -> Parser<'_> {
    Parser::new_ext(markdown, Options::ENABLE_TABLES)
}

/// The words that a reader sees, a block to a line: no marks, and no link targets.
pub fn plain(markdown: &str) -> String {
    let mut text = String::with_capacity(markdown.len());
    for event in parser(markdown) {
        match event {
            Event::Text(words) | Event::Code(words) | Event::Html(words) | Event::InlineHtml(words) => {
                text += &words
            }
            Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link | TagEnd::Image) => {}
            Event::End(TagEnd::TableCell) => text.push('\t'),
            Event::End(_)
            | Event::SoftBreak
            | Event::HardBreak
            | Event::Start(pulldown_cmark::Tag::List(_)) => {
                text.push('\n');
            }
            _ => {}
        }
    }
    text
}

/// The length of what begins `rest` and is not to be read as the text's words: the end of a link with its address,
/// a footnote's number, or what has been struck out. It is 0 for anything else.
pub fn unread_length(rest: &[u8]) -> usize {
    match rest {
        [b']', b'(', ..] => {
            let end = rest.iter().position(|byte| *byte == b')' || byte.is_ascii_whitespace());
            end.map_or(rest.len(), |end| end + usize::from(rest[end] == b')'))
        }
        [b'[', b'^', ..] => rest.iter().take(8).position(|byte| *byte == b']').map_or(0, |end| end + 1),
        [b'~', b'~', inside @ ..] => {
            let end = inside.windows(2).position(|pair| pair == b"~~" || pair == b"\n\n");
            end.filter(|end| inside[*end] == b'~').map_or(2, |end| end + 4)
        }
        _ => 0,
    }
}

/// A fragment of a line without its marks, or anything that `unread_length` finds. Unlike `plain`, it
/// needs no mark to be whole.
pub fn unmarked(mut fragment: &str) -> String {
    let mut text = String::new();
    while let Some(first) = fragment.chars().next() {
        let length = match (unread_length(fragment.as_bytes()), fragment.as_bytes()) {
            (0, [b'\\', escaped, ..]) if escaped.is_ascii_punctuation() => {
                text.push(char::from(*escaped));
                2
            }
            (0, _) => {
                text.extend(Some(first).filter(|first| !"[]*`".contains(*first)));
                first.len_utf8()
            }
            (unread, _) => unread,
        };
        fragment = &fragment[length..];
    }
    text
}

/// The level and the words of a line that is a heading.
pub fn heading(line: &str) -> Option<(usize, String)> {
    let level = line.bytes().take_while(|byte| *byte == b'#').count();
    let words = line[level..].strip_prefix(' ').filter(|_| (1..=6).contains(&level))?;
    // Setting up the parser is slow, and most headings have no marks for it.
    let has_marks = words.bytes().any(|byte| b"\\`*_[]<&#\n\r\0".contains(&byte));
    Some((level, if has_marks { plain(line).trim().to_owned() } else { words.trim().to_owned() }))
}

/// The page, from 1, that holds the byte at `offset`. A text without pages has none.
pub fn page_at(page_starts: &[usize], offset: usize) -> Option<usize> {
    (!page_starts.is_empty()).then(|| page_starts.partition_point(|start| *start <= offset).max(1))
}

/// The bytes of the line that holds `offset`, less its line break.
pub fn line_at(text: &str, offset: usize) -> Range<usize> {
    let (before, after) = text.as_bytes().split_at(offset);
    memchr::memrchr(b'\n', before).map_or(0, |at| at + 1)
        ..offset + memchr::memchr(b'\n', after).unwrap_or(after.len())
}

/// A text's headings and its prose. A link's words are about another text, and are left out.
pub fn own_words(text: &str) -> [String; 2] {
    let (mut headings, mut prose) = (String::new(), String::new());
    let (mut is_heading, mut is_link) = (false, false);
    for event in parser(text) {
        match event {
            Event::Start(pulldown_cmark::Tag::Heading { .. }) => is_heading = true,
            Event::End(TagEnd::Heading(_)) => is_heading = false,
            Event::Start(pulldown_cmark::Tag::Link { .. }) => is_link = true,
            Event::End(TagEnd::Link) => is_link = false,
            Event::Text(words) if !is_link => {
                if is_heading { &mut headings } else { &mut prose }.extend([&*words, " "]);
            }
            _ => {}
        }
    }
    [headings, prose]
}
