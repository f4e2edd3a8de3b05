//! html5gum's tokenizer, giving the tokens that html5ever's tree builder takes. html5ever's own is much slower.

use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::mem::take;
use std::ops::Range;

use encoding_rs::UTF_8;
use html5ever::tendril::StrTendril;
use html5ever::tokenizer::{Doctype, Tag, TagKind, Token};
use html5ever::{Attribute, LocalName, QualName, ns};
use html5gum::{Emitter, Error, State, StringReader, Tokenizer};
use rustc_hash::FxBuildHasher;

/// An attribute is compared with this many before it to see if it is a repeat, which bounds the time for a tag.
const MOST_COMPARED: usize = 100;

/// The tokens of a document, less its errors and its end. The caller sets the state for elements such as `<script>`.
///
/// Given a `copy` of the document, tokens share its bytes where they can. `is_in_foreign_content` says whether the
/// open element is SVG or MathML, in which CDATA is text.
pub fn tokenizer<F: Fn() -> bool>(
    html: &str,
    copy: Option<StrTendril>,
    is_in_foreign_content: F,
) -> Tokenizer<StringReader<'_>, Tokens<'_, F>> {
    let tokens = Tokens {
        html: html.as_bytes(),
        copy: copy.unwrap_or_default(),
        is_in_foreign_content,
        position: 0,
        ready: VecDeque::new(),
        names: Names(std::array::from_fn(|_| LocalName::default())),
        text: Run::default(),
        tag: end_tag(LocalName::default()),
        tag_name: Vec::new(),
        last_opened: LocalName::default(),
        attribute_name: Vec::new(),
        attribute_value: Run::default(),
        doctype: Doctype::default(),
    };
    Tokenizer::new_with_emitter(html, tokens)
}

/// Puts tokens together from the pieces in which html5gum finds them.
pub struct Tokens<'a, F> {
    html: &'a [u8],
    copy: StrTendril,
    is_in_foreign_content: F,
    position: usize,
    ready: VecDeque<Token>,
    names: Names,
    text: Run,
    tag: Tag,
    tag_name: Vec<u8>,
    last_opened: LocalName,
    attribute_name: Vec<u8>,
    attribute_value: Run,
    doctype: Doctype,
}

impl<F: Fn() -> bool> Emitter for Tokens<'_, F> {
    type Token = Token;

    fn pop_token(&mut self) -> Option<Token> {
        self.ready.pop_front()
    }

    fn move_position(&mut self, offset: isize) {
        self.position = self.position.wrapping_add_signed(offset);
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&mut self) -> bool {
        (self.is_in_foreign_content)()
    }

    fn emit_string(&mut self, piece: &[u8]) {
        // Browsers drop NUL from text. It always comes alone.
        if piece != b"\0" {
            self.text.push(piece, self.html, self.position);
        }
    }

    fn emit_eof(&mut self) {
        self.end_text();
    }

    fn init_start_tag(&mut self) {
        self.begin_tag(TagKind::StartTag);
    }

    fn init_end_tag(&mut self) {
        self.begin_tag(TagKind::EndTag);
    }

    fn push_tag_name(&mut self, piece: &[u8]) {
        self.tag_name.extend_from_slice(piece);
    }

    fn set_self_closing(&mut self) {
        self.tag.self_closing = true;
    }

    fn init_attribute(&mut self) {
        self.end_attribute();
    }

    fn push_attribute_name(&mut self, piece: &[u8]) {
        self.attribute_name.extend_from_slice(piece);
    }

    fn push_attribute_value(&mut self, piece: &[u8]) {
        self.attribute_value.push(piece, self.html, self.position);
    }

    fn emit_current_tag(&mut self) -> Option<State> {
        self.end_text();
        self.end_attribute();
        let (name, attrs) = (self.names.atom(&self.tag_name), take(&mut self.tag.attrs));
        let mut tag = end_tag(name);
        if self.tag.kind == TagKind::StartTag {
            self.last_opened = tag.name.clone();
            let self_closing =
                self.tag.self_closing && !(raw_state(&tag.name).is_some() && self.is_closed_later(&tag.name));
            tag = Tag { kind: TagKind::StartTag, attrs, self_closing, ..tag };
        }
        self.ready.push_back(Token::TagToken(tag));
        None
    }

    fn current_is_appropriate_end_tag_token(&mut self) -> bool {
        self.tag.kind == TagKind::EndTag && self.tag_name == self.last_opened.as_bytes()
    }

    fn init_doctype(&mut self) {
        self.end_text();
    }

    fn push_doctype_name(&mut self, piece: &[u8]) {
        extend(&mut self.doctype.name, piece);
    }

    fn set_doctype_public_identifier(&mut self, value: &[u8]) {
        self.doctype.public_id = Some(tendril(value));
    }

    fn push_doctype_public_identifier(&mut self, piece: &[u8]) {
        extend(&mut self.doctype.public_id, piece);
    }

    fn set_doctype_system_identifier(&mut self, value: &[u8]) {
        self.doctype.system_id = Some(tendril(value));
    }

    fn push_doctype_system_identifier(&mut self, piece: &[u8]) {
        extend(&mut self.doctype.system_id, piece);
    }

    fn set_force_quirks(&mut self) {
        self.doctype.force_quirks = true;
    }

    fn emit_current_doctype(&mut self) {
        self.ready.push_back(Token::DoctypeToken(take(&mut self.doctype)));
    }

    /// A comment parts the text on either side of it. Nothing reads what it says.
    fn emit_current_comment(&mut self) {
        self.end_text();
        self.ready.push_back(Token::CommentToken(StrTendril::new()));
    }

    fn emit_current_processing_instruction(&mut self) {
        self.emit_current_comment();
    }

    fn should_emit_errors(&mut self) -> bool {
        false
    }

    fn emit_error(&mut self, _: Error) {}
    fn init_comment(&mut self) {}
    fn push_comment(&mut self, _: &[u8]) {}
    fn init_processing_instruction(&mut self) {}
    fn push_processing_instruction_target(&mut self, _: &[u8]) {}
    fn push_processing_instruction_data(&mut self, _: &[u8]) {}
    fn set_last_start_tag(&mut self, _: Option<&[u8]>) {}
}

impl<F> Tokens<'_, F> {
    fn begin_tag(&mut self, kind: TagKind) {
        self.tag_name.clear();
        (self.tag.kind, self.tag.self_closing) = (kind, false);
    }

    fn end_text(&mut self) {
        let text = self.text.take(self.html, &self.copy);
        if !text.is_empty() {
            self.ready.push_back(Token::CharacterTokens(text));
        }
    }

    fn end_attribute(&mut self) {
        if !self.attribute_name.is_empty() {
            let name = QualName::new(None, ns!(), self.names.atom(&self.attribute_name));
            let value = self.attribute_value.take(self.html, &self.copy);
            self.attribute_name.clear();
            if !is_repeat(&self.tag.attrs, &name) {
                self.tag.attrs.push(Attribute { name, value });
            }
        }
    }

    /// Whether an element such as `<script/>`, whose start tag has just ended, has an end tag after all.
    /// The search stops at the next tag of that name, so a page takes linear time.
    fn is_closed_later(&self, name: &str) -> bool {
        let rest = self.html.get(self.position..).unwrap_or_default();
        let is_named = |tag: &[u8]| {
            tag.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name.as_bytes()))
                && tag.get(name.len()).is_some_and(|next| next.is_ascii_whitespace() || b"/>".contains(next))
        };
        memchr::memchr_iter(b'<', rest)
            .map(|at| &rest[at + 1..])
            .find(|tag| is_named(tag.strip_prefix(b"/").unwrap_or(tag)))
            .is_some_and(|tag| tag.starts_with(b"/"))
    }
}

/// Text that is being gathered. It is a stretch of the document until a character reference or a carriage return
/// makes it differ, and only then is it copied.
#[derive(Default)]
struct Run {
    verbatim: Range<usize>,
    rest: Vec<u8>,
}

impl Run {
    /// `piece` ends at `position`, unless it is not as it stands in the document.
    #[inline]
    fn push(&mut self, piece: &[u8], html: &[u8], position: usize) {
        if self.verbatim.is_empty() {
            let start = position.saturating_sub(piece.len());
            self.verbatim = start..start;
        }
        let next = html.get(self.verbatim.end..self.verbatim.end + piece.len()).unwrap_or_default();
        if self.rest.is_empty() && (std::ptr::eq(next, piece) || next == piece) {
            self.verbatim.end += piece.len();
        } else {
            self.rest.extend_from_slice(piece);
        }
    }

    #[inline]
    fn take(&mut self, html: &[u8], copy: &StrTendril) -> StrTendril {
        let verbatim = take(&mut self.verbatim);
        if self.rest.is_empty() {
            let shared = copy.try_subtendril(verbatim.start as u32, verbatim.len() as u32);
            return shared.unwrap_or_else(|_| tendril(html.get(verbatim).unwrap_or_default()));
        }
        self.rest.splice(..0, html.get(verbatim).unwrap_or_default().iter().copied());
        let text = tendril(&self.rest);
        self.rest.clear();
        text
    }
}

/// The names last met. A page repeats a few dozen, and html5ever looks each up by a slow hash.
struct Names([LocalName; 256]);

impl Names {
    fn atom(&mut self, name: &[u8]) -> LocalName {
        let known = &mut self.0[FxBuildHasher.hash_one(name) as usize % 256];
        if known.as_bytes() != name {
            *known = UTF_8.decode_without_bom_handling(name).0.into();
        }
        known.clone()
    }
}

pub fn is_repeat(earlier: &[Attribute], name: &QualName) -> bool {
    earlier.iter().take(MOST_COMPARED).any(|first| first.name == *name)
}

/// How to read the content of an element that holds no markup. A tree builder would tell the tokenizer this.
pub(super) fn raw_state(name: &str) -> Option<State> {
    match name {
        "script" => Some(State::ScriptData),
        "title" | "textarea" => Some(State::RcData),
        "style" | "iframe" | "xmp" | "noembed" | "noframes" => Some(State::RawText),
        _ => None,
    }
}

pub fn end_tag(name: LocalName) -> Tag {
    Tag {
        kind: TagKind::EndTag,
        name,
        self_closing: false,
        attrs: Vec::new(),
        had_duplicate_attributes: false,
    }
}

fn extend(text: &mut Option<StrTendril>, piece: &[u8]) {
    text.get_or_insert_default().push_tendril(&tendril(piece));
}

fn tendril(bytes: &[u8]) -> StrTendril {
    StrTendril::from_slice(&UTF_8.decode_without_bom_handling(bytes).0)
}
