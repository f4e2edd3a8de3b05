//! html5gum's tokenizer, giving the tokens that html5ever's tree builder takes. html5ever's own is much slower.

use encoding_rs::UTF_8;
use html5ever::tendril::StrTendril;
use html5ever::tokenizer::{Doctype, Tag, TagKind, Token};
use html5ever::{Attribute, LocalName, QualName, local_name, ns};
use html5gum::emitters::callback::{Callback, CallbackEmitter, CallbackEvent};
use html5gum::{Emitter, ForwardingEmitter, Span, State, StringReader, Tokenizer};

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
    let events =
        CallbackEmitter::new(Assembler { html, copy: copy.unwrap_or_default(), ..Assembler::default() });
    Tokenizer::new_with_emitter(html, Tokens { events, is_in_foreign_content })
}

pub struct Tokens<'a, F> {
    events: CallbackEmitter<Assembler<'a>, Token, usize>,
    is_in_foreign_content: F,
}

impl<F: Fn() -> bool> ForwardingEmitter for Tokens<'_, F> {
    type Token = Token;

    fn inner(&mut self) -> &mut impl Emitter<Token = Token> {
        &mut self.events
    }

    fn should_emit_errors(&mut self) -> bool {
        false
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&mut self) -> bool {
        (self.is_in_foreign_content)()
    }
}

/// A start tag comes as several events.
#[derive(Default)]
struct Assembler<'a> {
    html: &'a str,
    copy: StrTendril,
    name: LocalName,
    attributes: Vec<Attribute>,
    is_repeat: bool,
}

impl Callback<Token, usize> for Assembler<'_> {
    fn handle_event(&mut self, event: CallbackEvent<'_>, span: Span<usize>) -> Option<Token> {
        match event {
            CallbackEvent::OpenStartTag { name } => {
                self.name = atom(name);
                // An end tag may have had some.
                self.attributes.clear();
            }
            CallbackEvent::AttributeName { name } => {
                let name = QualName::new(None, ns!(), atom(name));
                self.is_repeat = self.attributes.iter().take(MOST_COMPARED).any(|first| first.name == name);
                if !self.is_repeat {
                    self.attributes.push(Attribute { name, value: StrTendril::new() });
                }
            }
            CallbackEvent::AttributeValue { value } if !self.is_repeat => {
                self.attributes.last_mut()?.value = self.shared(value, span);
            }
            CallbackEvent::CloseStartTag { self_closing } => {
                let (name, attrs) = (std::mem::take(&mut self.name), std::mem::take(&mut self.attributes));
                let self_closing =
                    self_closing && !(raw_state(&name).is_some() && self.is_closed_later(&name, span.end));
                return Some(Token::TagToken(Tag {
                    kind: TagKind::StartTag,
                    attrs,
                    self_closing,
                    ..end_tag(name)
                }));
            }
            CallbackEvent::EndTag { name } => return Some(Token::TagToken(end_tag(atom(name)))),
            // Browsers drop NUL from text.
            CallbackEvent::String { value } if memchr::memchr(0, value).is_some() => {
                return Some(Token::CharacterTokens(tendril(value).replace('\0', "").into()));
            }
            CallbackEvent::String { value } => return Some(Token::CharacterTokens(self.shared(value, span))),
            CallbackEvent::Doctype { name, public_identifier, system_identifier, force_quirks } => {
                let (public_id, system_id) = (public_identifier.map(tendril), system_identifier.map(tendril));
                let name = Some(tendril(name));
                return Some(Token::DoctypeToken(Doctype { name, public_id, system_id, force_quirks }));
            }
            // A comment parts the text on either side of it. Nothing reads what it says.
            CallbackEvent::Comment { .. } | CallbackEvent::ProcessingInstruction { .. } => {
                return Some(Token::CommentToken(StrTendril::new()));
            }
            CallbackEvent::AttributeValue { .. } | CallbackEvent::Error(_) => {}
        }
        None
    }
}

impl Assembler<'_> {
    /// Whether an element such as `<script/>`, whose start tag ends at `from`, has an end tag after all.
    /// The search stops at the next tag of that name, so a page takes linear time.
    fn is_closed_later(&self, name: &str, from: usize) -> bool {
        let rest = self.html.as_bytes().get(from..).unwrap_or_default();
        let is_named = |tag: &[u8]| {
            tag.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name.as_bytes()))
                && tag.get(name.len()).is_some_and(|next| next.is_ascii_whitespace() || b"/>".contains(next))
        };
        memchr::memchr_iter(b'<', rest)
            .map(|at| &rest[at + 1..])
            .find(|tag| is_named(tag.strip_prefix(b"/").unwrap_or(tag)))
            .is_some_and(|tag| tag.starts_with(b"/"))
    }

    /// Text differs from its source where that has character references or carriage returns.
    fn shared(&self, text: &[u8], span: Span<usize>) -> StrTendril {
        let is_verbatim = self.copy.as_bytes().get(span.start..span.start + text.len()) == Some(text);
        let part = || self.copy.try_subtendril(span.start as u32, text.len() as u32).ok();
        is_verbatim.then(part).flatten().unwrap_or_else(|| tendril(text))
    }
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

fn atom(name: &[u8]) -> LocalName {
    // Nearly all names are one of these, and looking a name up takes a slow hash.
    match name {
        b"a" => local_name!("a"),
        b"class" => local_name!("class"),
        b"div" => local_name!("div"),
        b"href" => local_name!("href"),
        b"id" => local_name!("id"),
        b"li" => local_name!("li"),
        b"p" => local_name!("p"),
        b"span" => local_name!("span"),
        _ => UTF_8.decode_without_bom_handling(name).0.into(),
    }
}

fn tendril(bytes: &[u8]) -> StrTendril {
    StrTendril::from_slice(&UTF_8.decode_without_bom_handling(bytes).0)
}
