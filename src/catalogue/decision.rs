//! The facts at the head of an Ombudsman's decision, read from its words and not from its markup.

use std::sync::LazyLock;

use chrono::NaiveDate;
use regex::Regex;
use serde::Serialize;

use crate::markdown;

/// The facts and the summary stand within this many bytes of the top.
const HEAD_BYTES: usize = 8000;

static NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^(.{3,150}?) *\(([0-9]{2})[ -]?([0-9]{3})[ -]?([0-9]{3}[a-z]?)\)")
        .expect("a valid pattern")
});
/// A label has a colon after it, or is a cell or a line of its own.
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    let label = "(Category|Decision [Dd]ate|Decision|Summary)";
    Regex::new(&format!(r"(?m){label} *:|^{label} *[\t\n]")).expect("a valid pattern")
});

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Decision {
    /// As the Ombudsman writes it: "23 019 356".
    pub reference: String,
    pub authority: String,
    pub category: Option<String>,
    pub outcome: String,
    pub date: Option<NaiveDate>,
    pub summary: Option<String>,
}

impl Decision {
    /// Nothing, unless the text is one decision. A listing has several outcomes.
    pub fn read(text: &str) -> Option<Self> {
        let head = &text[..text.floor_char_boundary(HEAD_BYTES)];
        if !head.contains("Decision") {
            return None;
        }
        let head = markdown::plain(head).replace('\u{a0}', " ");
        let labels: Vec<_> = LABEL.find_iter(&head).collect();
        let mut fields = Vec::new();
        for (place, label) in labels.iter().enumerate() {
            let name = label.as_str().trim_end_matches([':', ' ', '\t', '\n']).to_ascii_lowercase();
            let end =
                labels.get(place + 1).filter(|_| name != "summary").map_or(head.len(), |next| next.start());
            let value = head[label.end()..end].trim_start().lines().next().unwrap_or_default().trim();
            fields.extend((!value.is_empty()).then_some((name, value)));
        }
        let values = |wanted| fields.iter().filter(move |(name, _)| name == wanted).map(|(_, value)| *value);
        if values("decision date").count() > 1 || values("category").count() > 1 {
            return None;
        }
        let (_, [authority, year, first, second]) = NAME.captures(&head)?.extract();
        let date = values("decision date").next().map(|date| date.replace(['-', '/'], " "));
        let formats = ["%d %B %Y", "%d %m %Y"];
        Some(Self {
            reference: format!("{year} {first} {second}"),
            authority: authority.trim().to_owned(),
            category: values("category").next().map(Into::into),
            outcome: values("decision").next()?.to_owned(),
            date: date.and_then(|date| {
                formats.iter().find_map(|format| NaiveDate::parse_from_str(&date, format).ok())
            }),
            summary: values("summary").next().map(Into::into),
        })
    }
}
