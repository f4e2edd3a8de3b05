//! The Department for Education's register of schools (GIAS), as downloaded or as Excel saves it again.

use std::path::Path;

use csv::{ReaderBuilder, StringRecord};

use crate::config::{Error, Source};

/// The whole register is about 65 MB.
const LARGEST_FILE: u64 = 500_000_000;
const DELIMITERS: [u8; 4] = *b",;\t|";
/// A title, or Excel's `sep=` line, may stand above the headings.
const HEADINGS_WITHIN: usize = 30;
const REQUIRED: [&str; 4] = ["URN", "EstablishmentName", "EstablishmentStatus (name)", "SchoolWebsite"];
pub(super) const AUTHORITY: [&str; 2] = ["LA (code)", "LA (name)"];
pub(super) const TYPE: [&str; 2] = ["TypeOfEstablishment (name)", "EstablishmentTypeGroup (name)"];

/// One row, with its cells tidied of stray spaces.
#[derive(Debug)]
pub struct School {
    pub line: usize,
    /// The unique reference number. `None` if the row has none, or does not fit the headings.
    pub urn: Option<u32>,
    pub name: String,
    pub status: String,
    pub website: String,
    /// The authority's code and name.
    pub authority: [String; 2],
    /// The type and its group.
    pub types: [String; 2],
}

pub fn read(path: &Path) -> Result<Vec<School>, Error> {
    if path.metadata().is_ok_and(|file| file.len() > LARGEST_FILE) {
        return Err(Error::in_file(
            path,
            format!("is over {} MB, so is not the register.", LARGEST_FILE / 1_000_000),
        ));
    }
    let source = Source::read(path)?;
    let rows = |delimiter| {
        ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(source.text.as_bytes())
            .into_records()
    };
    let below_headings = DELIMITERS.into_iter().map(rows).find_map(|mut rows| {
        let mut first_rows = rows.by_ref().take(HEADINGS_WITHIN).flatten().map(|row| Headings::of(&row));
        let headings =
            first_rows.find(|row| REQUIRED.iter().filter(|name| row.place(name).is_some()).count() > 1)?;
        Some((headings, rows))
    });
    let Some((headings, rows)) = below_headings else {
        let advice =
            "Download the establishment fields from Get Information about Schools, or save the sheet as CSV.";
        return Err(Error::in_file(
            path,
            format!("has no row of headings with URN and EstablishmentName. {advice}"),
        ));
    };
    if let Some(missing) = REQUIRED.iter().find(|name| headings.place(name).is_none()) {
        return Err(Error::in_file(
            path,
            format!("has no `{missing}` column. Download the register with all its fields."),
        ));
    }
    let (required, authority, types) =
        (headings.places(REQUIRED), headings.places(AUTHORITY), headings.places(TYPE));
    let mut schools = Vec::new();
    for row in rows {
        let row = row.map_err(|cause| Error::in_file(path, cause.to_string()))?;
        let [urn, name, status, website] = cells(&row, required);
        let fits = row.iter().skip(headings.0.len()).all(|cell| cell.trim().is_empty());
        if row.iter().any(|cell| !cell.trim().is_empty()) {
            schools.push(School {
                // After a CRLF, the reader puts a row's start on the line before.
                line: row.position().map_or(0, |start| source.line_at(start.byte() as usize + 1)),
                urn: whole_number(&urn).filter(|_| fits && !status.is_empty()),
                name,
                status,
                website,
                authority: cells(&row, authority),
                types: cells(&row, types),
            });
        }
    }
    Ok(schools)
}

struct Headings(Vec<String>);

impl Headings {
    fn of(row: &StringRecord) -> Self {
        Self(row.iter().map(letters_of).collect())
    }

    fn place(&self, name: &str) -> Option<usize> {
        let name = letters_of(name);
        self.0.iter().position(|heading| *heading == name)
    }

    fn places<const N: usize>(&self, names: [&str; N]) -> [Option<usize>; N] {
        names.map(|name| self.place(name))
    }
}

/// A name without its case, spacing or punctuation.
pub(super) fn letters_of(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn cells<const N: usize>(row: &StringRecord, places: [Option<usize>; N]) -> [String; N] {
    places.map(|place| {
        let words = place
            .and_then(|place| row.get(place))
            .unwrap_or_default()
            .split(|c: char| c.is_whitespace() || c.is_control());
        words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
    })
}

/// A code, which a spreadsheet may have formatted as a number: `100,000` or `100000.00`.
pub(super) fn whole_number(cell: &str) -> Option<u32> {
    let cell = [".0", ".00", ",0", ",00"].iter().find_map(|zeros| cell.strip_suffix(zeros)).unwrap_or(cell);
    let mut groups = cell.trim_start_matches('\'').split([',', '.', ' ', '\'']);
    let first = groups.next()?.to_owned();
    groups.try_fold(first, |digits, group| (group.len() == 3).then(|| digits + group))?.parse().ok()
}
