//! A walk over the tags and text of HTML, for work that needs no tree and may stop early.

pub mod tokens;

use html5ever::tendril::StrTendril;
use html5ever::tokenizer::{self, TagKind, Token};

pub enum Piece {
    Text(StrTendril),
    Open(Tag),
    Close(Tag),
    /// A whole element whose content is not markup, such as a script, with that content.
    Raw(Tag, StrTendril),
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
    let mut tokens = tokens::tokenizer(html, None, || false);
    std::iter::from_fn(move || {
        loop {
            let Ok(token) = tokens.next()?;
            return Some(match token {
                Token::CharacterTokens(text) => Piece::Text(text),
                Token::TagToken(tag) if tag.kind == TagKind::EndTag => Piece::Close(Tag(tag)),
                Token::TagToken(tag) => {
                    let Some(state) = tokens::raw_state(&tag.name).filter(|_| !tag.self_closing) else {
                        return Some(Piece::Open(Tag(tag)));
                    };
                    tokens.set_state(state);
                    let content = tokens.by_ref().map_while(|Ok(token)| match token {
                        Token::CharacterTokens(text) => Some(text),
                        _ => None,
                    });
                    Piece::Raw(Tag(tag), content.last().unwrap_or_default())
                }
                _ => continue,
            });
        }
    })
}

/// Whether the first bytes are those of a file that is not text.
pub fn is_binary(bytes: &[u8]) -> bool {
    let start = &bytes[..bytes.len().min(512)];
    start.starts_with(b"%PDF") || start.starts_with(b"{\\rtf") || start.iter().any(|&byte| byte < 9)
}
