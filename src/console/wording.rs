//! Numbers and times as people read them.

use std::borrow::Borrow;

use askama::Template;

use crate::catalogue::document_type::DocumentType;
use crate::extract::MediaType;
use crate::time::{DAY, HOUR, MINUTE, Timestamp};

/// "1,204,500".
pub fn number(count: impl Borrow<u64>) -> String {
    match *count.borrow() {
        small @ ..1000 => small.to_string(),
        large => format!("{},{:03}", number(large / 1000), large % 1000),
    }
}

/// "1 site", "2 sites".
pub fn counted(count: impl Borrow<u64>, noun: &str) -> String {
    let count = *count.borrow();
    format!("{} {noun}{}", number(count), if count == 1 { "" } else { "s" })
}

/// "3 hours ago".
pub fn ago(moment: &Timestamp, now: &Timestamp) -> String {
    let span = now.since(*moment);
    let unit = [(DAY, "day"), (HOUR, "hour"), (MINUTE, "minute")].into_iter().find(|(unit, _)| span >= *unit);
    unit.map_or("just now".into(), |(unit, name)| counted(span.as_secs() / unit.as_secs(), name) + " ago")
}

/// "PDF · Transport policy".
pub fn described(media: &MediaType, kind: &DocumentType) -> String {
    let format = if media.is_document() { media.extension().to_ascii_uppercase() } else { "Page".into() };
    if *kind == DocumentType::Other { format } else { format!("{format} · {}", kind.label()) }
}

/// With a capital letter to begin it.
pub fn sentence(text: impl ToString) -> String {
    let text = text.to_string();
    let mut letters = text.chars();
    letters.next().map(|first| first.to_uppercase().chain(letters).collect()).unwrap_or_default()
}

#[derive(Template)]
#[template(
    ext = "html",
    source = "{% for part in text.split('`') %}{% if loop.index % 2 == 0 %}<code>{{ part }}</code>{% else %}{{ part }}{% endif %}{% endfor %}"
)]
pub struct WithCode {
    text: String,
}

impl askama::filters::HtmlSafe for WithCode {}

/// A message written for the terminal, with what it has between backticks set as code.
pub fn with_code(text: impl ToString) -> WithCode {
    WithCode { text: text.to_string() }
}
