//! A page's text as paragraphs, each with the element that holds it.

use crate::extract::html::{Node, Page};

pub struct Passage<'a> {
    pub block: Node<'a>,
    /// With single spaces. A line break is a comma, and `<q>` and `<cite>` have quotation marks.
    pub text: String,
    pub is_content: bool,
    pub is_quotation: bool,
}

pub fn passages<'a>(page: &'a Page) -> Vec<Passage<'a>> {
    let mut passages = Vec::new();
    let root = page.outline.root();
    let mut current = Passage { block: root, text: String::new(), is_content: false, is_quotation: false };
    gather(page, root, &mut current, &mut passages);
    finish(&mut current, &mut passages);
    passages
}

fn gather<'a>(page: &Page, node: Node<'a>, current: &mut Passage<'a>, passages: &mut Vec<Passage<'a>>) {
    let (outer, was_quotation) = (current.block, current.is_quotation);
    if node.is_block() {
        finish(current, passages);
        current.block = node;
        current.is_quotation |= node.tag() == "blockquote";
    }
    let (opening, closing) = match node.tag() {
        "head" | "noscript" | "svg" | "pre" => return current.block = outer,
        "q" | "cite" | "code" => ("“", "”"),
        "br" if !current.text.trim_end().ends_with(['.', ',', ':']) && !current.text.trim().is_empty() => {
            (", ", "")
        }
        "br" | "button" | "label" | "sup" => (" ", " "),
        _ => (node.text().unwrap_or_default(), ""),
    };
    current.is_content |= node.amount().text > 0 && node.text().is_some() && page.layout.is_content(node);
    current.text.push_str(opening);
    node.children().for_each(|child| gather(page, child, current, passages));
    current.text.push_str(closing);
    if node.is_block() {
        finish(current, passages);
        (current.block, current.is_quotation) = (outer, was_quotation);
    }
}

fn finish<'a>(current: &mut Passage<'a>, passages: &mut Vec<Passage<'a>>) {
    let text =
        std::mem::take(&mut current.text).split_whitespace().collect::<Vec<_>>().join(" ").replace(" ,", ",");
    if !text.is_empty() {
        passages.push(Passage { text, ..*current });
    }
    current.is_content = false;
}

/// Each word with the byte at which it starts. An apostrophe within a word is part of it.
pub fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_apostrophe = |character| matches!(character, '\'' | '’');
    text.split(move |character: char| !character.is_alphanumeric() && !is_apostrophe(character))
        .map(move |word| word.trim_matches(is_apostrophe))
        .filter(|word| !word.is_empty())
        .map(move |word| (word.as_ptr().addr() - text.as_ptr().addr(), word))
}

/// Its words in lower case, with a space between them and at each end.
pub fn spaced(text: &str) -> String {
    format!(" {} ", words(text).map(|(_, word)| word).collect::<Vec<_>>().join(" ").to_lowercase())
}

/// The sentences of a passage, each with its closing mark.
pub fn sentences(text: &str) -> Vec<&str> {
    let mut sentences = Vec::new();
    let mut start = 0;
    for (at, _) in text.match_indices(' ') {
        let before = text[start..at].trim_end_matches(['"', '”', '’', ')']);
        let is_abbreviation = ["Mr.", "Mrs.", "Ms.", "Dr.", "St.", "e.g.", "i.e.", "No.", "no."]
            .iter()
            .any(|short| before.ends_with(short));
        if before.ends_with(['.', '?', '!'])
            && !is_abbreviation
            && !text[at + 1..].starts_with(char::is_lowercase)
        {
            sentences.push(&text[start..at]);
            start = at + 1;
        }
    }
    sentences.push(&text[start..]);
    sentences
}

pub fn is_capitalised(word: &str) -> bool {
    word.starts_with(char::is_uppercase)
}

/// Whether any word of the text is in a list of lower-case words.
pub fn mentions(text: &str, list: &[&str]) -> bool {
    words(text).any(|(_, word)| is_among(word, list))
}

pub fn is_among(word: &str, list: &[&str]) -> bool {
    list.iter().any(|known| word.eq_ignore_ascii_case(known))
}
