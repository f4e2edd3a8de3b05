//! What a document says of itself, and whether its title is worth having.

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime};

use super::MediaType;
use super::xml::{Node, Nodes};
use crate::time::Timestamp;

#[derive(Clone, Debug, Default)]
pub struct Properties {
    pub title: Option<String>,
    pub created: Option<Timestamp>,
    pub modified: Option<Timestamp>,
    pub language: Option<String>,
}

impl Properties {
    /// From a PDF's XMP or OpenDocument's `meta.xml`, which share Dublin Core's names.
    pub fn from_xml(xml: &[u8]) -> Self {
        let mut properties = Self::default();
        let (mut field, mut value) = (None, String::new());
        let xml = String::from_utf8_lossy(xml);
        for node in Nodes::of(&xml).map_while(Result::ok) {
            match node {
                Node::Open(tag) if is_field(tag.name()) => {
                    (field, value) = (Some(tag.name().to_owned()), String::new())
                }
                Node::Text(text) if field.is_some() => value.push_str(&text),
                // XMP wraps a title in a list of languages, of which the first is taken.
                Node::Close => match field.take().as_deref() {
                    Some("dc:title") => properties.title = properties.title.or(Some(value.clone())),
                    Some("xmp:CreateDate" | "meta:creation-date") => properties.created = iso_date(&value),
                    Some(_) => properties.modified = iso_date(&value).or(properties.modified),
                    None => {}
                },
                _ => {}
            }
        }
        properties
    }
}

fn is_field(name: &str) -> bool {
    matches!(name, "dc:title" | "xmp:CreateDate" | "meta:creation-date" | "xmp:ModifyDate" | "dc:date")
}

/// The tag, if it has the form of one in BCP 47 and names a language.
pub fn language_tag(stated: &str) -> Option<String> {
    let tag = stated.trim_matches([' ', '\0']).replace('_', "-");
    let language = tag.split('-').next()?;
    let is_tag = tag.len() < 36 && tag.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'-');
    (is_tag && (2..=3).contains(&language.len()) && !matches!(language, "und" | "zxx")).then_some(tag)
}

/// An ISO 8601 date, with or without its time. With no zone it is taken as UTC.
pub fn iso_date(text: &str) -> Option<Timestamp> {
    let text = text.trim();
    let day = || text.get(..10)?.parse::<NaiveDate>().ok().map(|day| day.and_time(NaiveTime::MIN));
    let zoneless = || text.parse::<NaiveDateTime>().ok().or_else(day).map(|moment| moment.and_utc().into());
    // Office writes the year 1601 for a date that was never set.
    DateTime::parse_from_rfc3339(text)
        .ok()
        .map(Timestamp::from)
        .or_else(zoneless)
        .filter(|it| it.millis() > 0)
}

/// The title, tidied, unless it is a file's name or something that a program or template put there.
pub fn real_title(stated: &str) -> Option<String> {
    const PLACEHOLDERS: &str = "untitled|untitled document|untitled presentation|untitled spreadsheet|no title|title|\
        document title|document|doc|presentation|powerpoint presentation|slide|sheet|book|layout|print|page|\
        blank|normal|scan|scanned document|scanned image|image|unknown|none|null|draft|final|contents|\
        table of contents|introduction|report title|heading|publication|about:blank|pdf|word document|guidance|policy|report";
    let words: Vec<_> =
        stated.split(|it: char| it.is_whitespace() || it.is_control()).filter(|it| !it.is_empty()).collect();
    let title = words.join(" ");
    let lower = title.to_lowercase();
    let bare = lower.trim_matches(|character: char| !character.is_alphabetic());
    let is_file = lower.rsplit_once('.').is_some_and(|(_, ending)| {
        MediaType::from_extension(ending).is_some()
            || matches!(
                ending,
                "indd" | "qxd" | "qxp" | "pub" | "dot" | "ai" | "psd" | "jpg" | "png" | "tif" | "dvi"
            )
    });
    let has = |test: fn(char) -> bool| title.contains(test);
    let is_code = words.len() == 1 && (has(|it| it == '_') || has(char::is_numeric));
    // A job number from a printer or a records system: "5414-DfES-Advocacy txt".
    let is_job = words.first().is_some_and(|first| {
        let digits = first.bytes().take_while(u8::is_ascii_digit).count();
        digits > 5 || (digits > 3 && !first.starts_with("20") && !first.starts_with("19"))
    });
    let is_junk = is_file
        || is_code
        || is_job
        || bare.chars().count() < 3
        || title.chars().count() > 250
        || PLACEHOLDERS.split('|').any(|placeholder| placeholder == bare)
        || lower.starts_with("microsoft ") && lower.contains(" - ")
        || ["http://", "https://", "file:", "[", "<"].iter().any(|opening| lower.starts_with(opening))
        || ["\\", "click to ", "insert title", "title here", "\u{fffd}"]
            .iter()
            .any(|sign| lower.contains(sign))
        || title.matches('_').count() > 1
        || bare.ends_with("template");
    (!is_junk).then_some(title)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn titles_that_programs_made_up_are_refused() {
        for junk in [
            "Microsoft Word - SEND policy",
            "policy final.DOCX",
            "PowerPoint Presentation",
            "Untitled-1",
            "SKM_C45821060112",
            "C:\\Users\\office\\policy",
            "[Document title]",
            " \0",
        ] {
            assert_eq!(real_title(junk), None, "{junk}");
        }
        for real in ["SEND policy 2025-26", "2025 admissions", "Accessibility", "Microsoft Teams for parents"]
        {
            assert_eq!(real_title(real).as_deref(), Some(real));
        }
    }
}
