//! The title and dates that a PDF states, in its information dictionary or else in XMP.

use chrono::{FixedOffset, NaiveDate};

use super::file::File;
use crate::extract::properties::{Properties, iso_date, language_tag};
use crate::time::Timestamp;

pub fn read(file: &File) -> Properties {
    let stated = |key: &[u8]| file.text(file.info()?, key).filter(|value| !value.trim().is_empty());
    let mut properties = Properties {
        title: stated(b"Title"),
        created: stated(b"CreationDate").as_deref().and_then(date),
        modified: stated(b"ModDate").as_deref().and_then(date),
        language: file.catalog().and_then(|catalog| language_tag(&file.text(catalog, b"Lang")?)),
    };
    if (properties.title.is_none() || properties.created.is_none())
        && let Some(xmp) = file.catalog().and_then(|catalog| file.stream(catalog, b"Metadata"))
    {
        let xmp = Properties::from_xml(&xmp);
        properties.title = properties.title.or(xmp.title);
        properties.created = properties.created.or(xmp.created);
        properties.modified = properties.modified.or(xmp.modified);
    }
    properties
}

/// `D:YYYYMMDDHHmmSS+HH'mm'`, where all after the year may be left out (ISO 32000-1, 7.9.4).
fn date(text: &str) -> Option<Timestamp> {
    let text = text.trim().trim_start_matches("D:");
    if text.get(4..5) == Some("-") {
        return iso_date(text);
    }
    let (digits, zone) =
        text.split_at(text.find(|character: char| !character.is_ascii_digit()).unwrap_or(text.len()));
    let field = |from: &str, at: usize| from.get(at..at + 2).and_then(|field| field.parse::<u32>().ok());
    let [month, day] = [4, 6].map(|at| field(digits, at).unwrap_or(1));
    let [hour, minute, second] = [8, 10, 12].map(|at| field(digits, at).unwrap_or(0));
    let local = NaiveDate::from_ymd_opt(digits.get(..4)?.parse().ok()?, month, day)?
        .and_hms_opt(hour, minute, second)?;
    let zone_digits: String = zone.chars().filter(char::is_ascii_digit).collect();
    let [hours, minutes] = [0, 2].map(|at| field(&zone_digits, at).unwrap_or(0) as i32);
    let sign = if zone.starts_with('-') { -1 } else { 1 };
    let offset = FixedOffset::east_opt(sign * (hours * 3600 + minutes * 60))?;
    local.and_local_timezone(offset).single().map(Timestamp::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_are_read_with_their_zones_and_without_their_endings() {
        let read = |text| date(text).map(|moment| moment.to_string());
        assert_eq!(read("D:20240901103000+01'00'").as_deref(), Some("2024-09-01T09:30:00Z"));
        assert_eq!(read("D:20240901103000-0530").as_deref(), Some("2024-09-01T16:00:00Z"));
        assert_eq!(read("20240901103000Z00'00'").as_deref(), Some("2024-09-01T10:30:00Z"));
        assert_eq!(read("D:2024").as_deref(), Some("2024-01-01T00:00:00Z"));
        assert_eq!(read("2024-09-01T10:30:00Z").as_deref(), Some("2024-09-01T10:30:00Z"));
        assert_eq!(read("D:20241301"), None);
        assert_eq!(read("Tuesday"), None);
    }
}
