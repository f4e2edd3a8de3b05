//! A walk over the tags and text of HTML, for work that needs no tree and may stop early.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use html5ever::tokenizer::states::RawKind;
use html5ever::tokenizer::{self, BufferQueue, TagKind, Token, TokenSink, TokenSinkResult, Tokenizer};

/// How much the tokenizer is given at a time, and so how far it runs on past a reason to stop.
const CHUNK: usize = 4096;
/// The tokenizer's time grows with the square of a tag's attributes, so the walk ends at a tag with more
/// words than this.
const MOST_WORDS_IN_A_TAG: usize = 20_000;

pub enum Piece {
    Text(String),
    Open(Tag),
    Close(Tag),
    /// A whole element whose content is not markup, such as a script, with that content.
    Raw(Tag, String),
}

pub struct Tag(tokenizer::Tag);

impl Tag {
    /// In lower case.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    pub fn attributes(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.attrs.iter().map(|attribute| (&*attribute.name.local, &*attribute.value))
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes().find(|(found, _)| *found == name).map(|(_, value)| value)
    }
}

/// The pieces of a document, less its comments and declarations.
pub fn pieces(html: &str) -> impl Iterator<Item = Piece> {
    let tokenizer = Tokenizer::new(Collector::default(), Default::default());
    let (input, mut chunks) = (BufferQueue::default(), chunks(html));
    let mut has_ended = false;
    std::iter::from_fn(move || {
        let Collector { pieces, words_in_tag, .. } = &tokenizer.sink;
        // The last piece may still grow.
        while pieces.borrow().len() < 2 && !has_ended {
            if let Some(chunk) = chunks.next().filter(|_| words_in_tag.get() <= MOST_WORDS_IN_A_TAG) {
                words_in_tag.update(|words| {
                    words + chunk.bytes().filter(|byte| b" \t\n\r\x0c/\"'".contains(byte)).count()
                });
                input.push_back(chunk.into());
                let _ = tokenizer.feed(&input);
            } else {
                tokenizer.end();
                has_ended = true;
            }
        }
        pieces.borrow_mut().pop_front()
    })
}

/// A document in the lengths that a tokenizer is given.
pub fn chunks(mut html: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let chunk;
        (chunk, html) = html.split_at(html.floor_char_boundary(CHUNK));
        Some(chunk).filter(|chunk| !chunk.is_empty())
    })
}

#[derive(Default)]
struct Collector {
    pieces: RefCell<VecDeque<Piece>>,
    is_in_raw_text: Cell<bool>,
    words_in_tag: Cell<usize>,
}

impl TokenSink for Collector {
    type Handle = ();

    fn process_token(&self, token: Token, _line: u64) -> TokenSinkResult<()> {
        if !matches!(token, Token::ParseError(_)) {
            self.words_in_tag.set(0);
        }
        let mut pieces = self.pieces.borrow_mut();
        match token {
            Token::CharacterTokens(more) => match pieces.back_mut() {
                Some(Piece::Raw(_, text)) if self.is_in_raw_text.get() => text.push_str(&more),
                Some(Piece::Text(text)) => text.push_str(&more),
                _ => pieces.push_back(Piece::Text(more.into())),
            },
            Token::TagToken(_) if self.is_in_raw_text.take() => {}
            Token::TagToken(tag) if tag.kind == TagKind::EndTag => pieces.push_back(Piece::Close(Tag(tag))),
            Token::TagToken(tag) => match raw_kind(&tag) {
                Some(kind) => {
                    pieces.push_back(Piece::Raw(Tag(tag), String::new()));
                    self.is_in_raw_text.set(true);
                    return TokenSinkResult::RawData(kind);
                }
                None => pieces.push_back(Piece::Open(Tag(tag))),
            },
            _ => {}
        }
        TokenSinkResult::Continue
    }
}

/// How to read the content of an element that holds no markup. A tree builder would tell the tokenizer this.
fn raw_kind(tag: &tokenizer::Tag) -> Option<RawKind> {
    match &*tag.name {
        _ if tag.self_closing => None,
        "script" => Some(RawKind::ScriptData),
        "title" | "textarea" => Some(RawKind::Rcdata),
        "style" | "iframe" | "xmp" | "noembed" | "noframes" => Some(RawKind::Rawtext),
        _ => None,
    }
}

/// Whether the first bytes are those of a file that is not text.
pub fn is_binary(bytes: &[u8]) -> bool {
    let start = &bytes[..bytes.len().min(512)];
    start.starts_with(b"%PDF") || start.starts_with(b"{\\rtf") || start.iter().any(|&byte| byte < 9)
}
