//! Times, formats and messages as the console's pages word them.

use askama::Template;

use crate::catalogue::document_type::DocumentType;
use crate::extract::MediaType;
use crate::time::{DAY, HOUR, MINUTE, Timestamp};
pub use crate::wording::{capitalised, counted, number};

/// "3 hours".
pub fn span(from: &Timestamp, to: &Timestamp) -> String {
    let span = to.since(*from);
    let (unit, name) = [(DAY, "day"), (HOUR, "hour")]
        .into_iter()
        .find(|(unit, _)| span >= *unit)
        .unwrap_or((MINUTE, "minute"));
    counted(span.as_secs() / unit.as_secs(), name)
}

/// "3 hours ago".
pub fn ago(moment: &Timestamp, now: &Timestamp) -> String {
    if now.since(*moment) < MINUTE { "just now".into() } else { span(moment, now) + " ago" }
}

/// "PDF · Transport policy".
pub fn described(media: &MediaType, kind: &DocumentType) -> String {
    let format = if media.is_document() { media.extension().to_ascii_uppercase() } else { "Page".into() };
    if *kind == DocumentType::Other { format } else { format!("{format} · {}", kind.label()) }
}

#[derive(Template)]
#[template(path = "console/templates/message.html")]
pub struct Message {
    parts: Vec<Part>,
}

impl askama::filters::HtmlSafe for Message {}

enum Part {
    Words(String),
    Code(String),
    Link(String),
}

/// A message written for the terminal, with what it has between backticks set as code.
pub fn with_code(text: impl ToString) -> Message {
    let part = |(at, text): (usize, &str)| {
        if at % 2 == 0 { Part::Words(text.into()) } else { Part::Code(text.into()) }
    };
    Message { parts: text.to_string().split('`').enumerate().map(part).collect() }
}

/// The same, with its web addresses as links, for a person who is to go and look.
pub fn with_links(text: impl ToString) -> Message {
    let mut parts = Vec::new();
    for part in with_code(text).parts {
        let Part::Words(words) = &part else {
            parts.push(part);
            continue;
        };
        for word in words.split_inclusive(' ') {
            let (address, rest) = word.split_at(word.trim_end_matches([' ', '.', ',', ':', ';']).len());
            match address.starts_with("http://") || address.starts_with("https://") {
                true => parts.extend([Part::Link(address.into()), Part::Words(rest.into())]),
                false => parts.push(Part::Words(word.into())),
            }
        }
    }
    Message { parts }
}
