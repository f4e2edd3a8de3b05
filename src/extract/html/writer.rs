//! Writes Markdown or plain text a word at a time, so that nothing is written for an element with no words.

use super::outline::is_invisible;
use super::wrappers::unwrapped_word;
use crate::extract::Style;

/// Lists and quotations nested deeper than this are indented no further.
const DEEPEST_INDENT: usize = 40;

/// What separates the next word from the last. The widest that is asked for wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    None,
    /// The edge between two styled elements: a space, unless a word or a number runs across it.
    Seam,
    /// The edge of what is struck out: a space, unless punctuation stands on either side.
    Apart,
    Space,
    Line,
    Item,
    Paragraph,
}

/// Marks that go round some words, such as a link's brackets.
struct Span {
    opening: &'static str,
    closing: String,
    is_open: bool,
}

pub struct Writer {
    out: String,
    is_markdown: bool,
    gap: Gap,
    /// What each line starts with, inside lists and quotations.
    indent: String,
    /// What the next line starts with, while it has bullets or a heading's marks to show.
    lead: Option<String>,
    spans: Vec<Span>,
    /// Everything goes on one line, as in a table's cell.
    is_one_line: bool,
    /// The line, once begun, is not to be broken, as in a heading.
    is_held: bool,
    /// Where the text of the current line begins.
    line_start: usize,
}

impl Writer {
    pub fn new(style: Style) -> Self {
        Self {
            out: String::new(),
            is_markdown: style == Style::Markdown,
            gap: Gap::None,
            indent: String::new(),
            lead: None,
            spans: Vec::new(),
            is_one_line: false,
            is_held: false,
            line_start: 0,
        }
    }

    pub fn one_line(style: Style) -> Self {
        Self { is_one_line: true, ..Self::new(style) }
    }

    pub fn finish(self) -> String {
        self.out
    }

    pub fn is_one_line(&self) -> bool {
        self.is_one_line || self.is_held
    }

    pub fn enter_heading(&mut self, level: usize) -> usize {
        let outer = self.enter(&"###### "[6 - level..], "");
        self.is_held = true;
        outer
    }

    pub fn leave_heading(&mut self, outer: usize) {
        self.is_held = false;
        self.leave(outer);
    }

    pub fn written(&self) -> usize {
        self.out.len()
    }

    pub fn gap(&mut self, gap: Gap) {
        let breaks_a_link = gap == Gap::Line && self.spans.iter().any(|span| span.is_open);
        let gap = if self.is_held || breaks_a_link { gap.min(Gap::Space) } else { gap };
        // An item's first paragraph starts on the bullet's line, and two line breaks make a paragraph.
        if self.lead.is_none() {
            self.gap =
                if gap == Gap::Line && self.gap == Gap::Line { Gap::Paragraph } else { self.gap.max(gap) };
        }
    }

    /// Keeps the next item close to the last, whatever blocks ended in between.
    pub fn next_item(&mut self) {
        self.gap = if self.is_held { Gap::Space } else { Gap::Item };
    }

    pub fn text(&mut self, mut text: &str) {
        while !text.is_empty() {
            if text.starts_with(char::is_whitespace) {
                self.gap = self.gap.max(Gap::Space);
            }
            text = text.trim_start();
            let word;
            (word, text) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
            if word.chars().any(is_shown) {
                if self.gap == Gap::Seam && is_break(&self.out, word)
                    || self.gap == Gap::Apart && is_joined(&self.out, word)
                {
                    self.gap = Gap::Space;
                }
                self.settle();
                self.word(&unwrapped_word(word));
                let ordinary;
                (ordinary, text) = text.split_at(ordinary_length(text));
                self.out.push_str(ordinary);
            }
        }
    }

    /// Writes a line that is already Markdown.
    pub fn line(&mut self, line: &str) {
        self.gap = self.gap.max(Gap::Item);
        self.settle();
        self.out.push_str(line);
    }

    /// Starts a block whose first line has `marker`, and whose other lines have `indent`. Returns what
    /// [`Self::leave`] needs.
    pub fn enter(&mut self, marker: &str, indent: &str) -> usize {
        let outer = self.indent.len();
        if self.is_markdown && !self.is_one_line() && outer < DEEPEST_INDENT {
            self.lead.get_or_insert_with(|| self.indent.clone()).push_str(marker);
            self.indent.push_str(indent);
        }
        outer
    }

    pub fn leave(&mut self, outer: usize) {
        self.indent.truncate(outer);
        self.lead = self.lead.take().filter(|_| outer > 0).map(|mut lead| {
            lead.truncate(outer);
            lead
        });
    }

    pub fn open_span(&mut self, opening: &'static str, closing: String) {
        self.keep_apart(opening);
        self.spans.push(Span { opening, closing, is_open: false });
    }

    pub fn close_span(&mut self) {
        let Some(span) = self.spans.pop() else { return };
        if span.is_open {
            self.out.push_str(&span.closing);
        }
        self.keep_apart(span.opening);
    }

    /// A struck-out 26 before a 20 must not read as 2620.
    fn keep_apart(&mut self, mark: &str) {
        if mark == "~~" {
            self.gap = self.gap.max(Gap::Apart);
        }
    }

    /// Writes the gap and the marks that are owed before a word.
    fn settle(&mut self) {
        let gap = std::mem::replace(&mut self.gap, Gap::None);
        if self.out.is_empty() {
            self.start_line();
        } else if gap >= Gap::Line && !self.is_one_line {
            self.break_line(gap);
        } else if gap >= Gap::Item && !self.out.ends_with(['.', ',', ':', ';', '?', '!']) {
            self.out.push_str("; ");
        } else if gap >= Gap::Space {
            self.out.push(' ');
        }
        for span in
            self.spans.iter_mut().filter(|span| self.is_markdown && !span.is_open && !span.opening.is_empty())
        {
            // "Apply now!" before a link would make it an image.
            if span.opening == "[" && self.out.ends_with('!') {
                self.out.insert(self.out.len() - 1, '\\');
            }
            self.out.push_str(span.opening);
            span.is_open = true;
        }
    }

    fn break_line(&mut self, gap: Gap) {
        // Marks cannot cross lines. A card's link is put on its first line only.
        for span in self.spans.iter_mut().rev().filter(|span| span.is_open) {
            self.out.push_str(&span.closing);
            span.is_open = false;
            if span.opening == "[" {
                span.opening = "";
            }
        }
        self.out.push_str(if gap == Gap::Line && self.is_markdown { "  \n" } else { "\n" });
        if gap == Gap::Paragraph {
            let shared = self.lead.as_deref().unwrap_or(&self.indent);
            let is_quoted =
                self.out[..self.line_start].rsplit('\n').next().is_some_and(|last| last.contains('>'));
            self.out.push_str(if is_quoted { shared.trim_end_matches(|mark| mark != '>') } else { "" });
            self.out.push('\n');
        }
        self.start_line();
    }

    fn start_line(&mut self) {
        self.out.push_str(self.lead.take().as_deref().unwrap_or(&self.indent));
        self.line_start = self.out.len();
    }

    /// Escapes what Markdown would take for a mark, and no more, as people read this text too.
    fn word(&mut self, word: &str) {
        let plain = word.bytes().take_while(u8::is_ascii_alphanumeric).count();
        self.out.push_str(&word[..plain]);
        let mut rest = &word[plain..];
        while let Some(character) = rest.chars().next() {
            rest = &rest[character.len_utf8()..];
            if self.is_markdown && character.is_ascii_punctuation() && self.is_mark(character, rest) {
                self.out.push('\\');
            }
            if is_shown(character) {
                self.out.push(character);
            }
        }
    }

    fn is_mark(&self, character: char, rest: &str) -> bool {
        let line = &self.out[self.line_start..];
        let starts_line = line.is_empty() && !self.is_one_line();
        match character {
            '\\' | '`' | '*' | '[' | ']' | '<' => true,
            '|' => self.is_one_line || starts_line,
            '_' => !(line.ends_with(char::is_alphanumeric) && rest.starts_with(char::is_alphanumeric)),
            '~' => rest.starts_with('~') || line.ends_with('~'),
            '&' => {
                rest.bytes().take(32).find(|byte| !byte.is_ascii_alphanumeric() && *byte != b'#')
                    == Some(b';')
            }
            '#' => starts_line || rest.is_empty(),
            '>' | '-' | '=' => starts_line,
            '+' => starts_line && rest.is_empty(),
            '.' | ')' => {
                !self.is_one_line()
                    && rest.is_empty()
                    && (1..10).contains(&line.len())
                    && line.bytes().all(|byte| byte.is_ascii_digit())
            }
            _ => false,
        }
    }
}

/// How much of what follows a word can be written as it is: whole words that need no escaping, with a space before each.
fn ordinary_length(text: &str) -> usize {
    let is_odd = |&[before, byte]: &[u8; 2]| match byte {
        b' ' => before == b' ',
        _ => !byte.is_ascii_alphanumeric() && !matches!(byte, b',' | b'.' | b'-' | b'\'' | b'(' | b')'),
    };
    let last = text.as_bytes().array_windows().position(is_odd).unwrap_or(text.len().saturating_sub(1));
    if text.starts_with(' ') { text[..=last].trim_end_matches(|it| it != ' ').len() - 1 } else { 0 }
}

/// Whether "PDF" and "2 MB" are two things, as "SE" and "ND", or "£" and "500", are not.
fn is_break(before: &str, after: &str) -> bool {
    let (Some(last), Some(next)) = (before.chars().next_back(), after.chars().next()) else { return false };
    match next {
        _ if !next.is_alphanumeric() => false,
        _ if matches!(last, ')' | ':') => true,
        '0'..='9' => last.is_alphabetic(),
        _ => next.is_uppercase() && (last.is_lowercase() || last.is_ascii_digit()),
    }
}

fn is_joined(before: &str, after: &str) -> bool {
    !before.ends_with(['(', '[', '“', '‘'])
        && !after.starts_with(['.', ',', ';', ':', '?', '!', ')', ']', '”', '’'])
}

fn is_shown(character: char) -> bool {
    !character.is_control() && !is_invisible(character)
}
