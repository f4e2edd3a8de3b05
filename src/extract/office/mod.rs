//! Word, Excel, PowerPoint and OpenDocument files, RTF, CSV and plain text.

mod microsoft;
mod open_document;
mod rtf;
mod table;
mod word_labels;
mod word_rows;

use super::document::{self, Block, Prose};
use super::properties::Properties;
use super::{MediaType, Reading, Source, Style, TextStatus};
use crate::charset;

/// The most that one part of a package may inflate to.
const PART_LIMIT_MB: u64 = 128;
const NESTING_LIMIT: usize = 200;

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error("it needs a password")]
    Encrypted,
    #[error("it is damaged, or is not what it claims to be: {0}")]
    Damaged(String),
    #[error("a part of it inflates to more than the limit of {PART_LIMIT_MB} MB")]
    Inflation,
    #[error("it is nested deeper than the limit of {NESTING_LIMIT}")]
    Nesting,
    #[error("its tables have more than the limit of {} cells", table::CELL_LIMIT)]
    TooManyCells,
    #[error("it is not a kind of file that has text to read")]
    NotADocument,
}

impl Error {
    fn damaged(cause: impl ToString) -> Self {
        Self::Damaged(cause.to_string())
    }
}

#[derive(Default)]
struct Content {
    blocks: Vec<Block>,
    properties: Properties,
    /// What could not be read, where the rest could.
    loss: Option<String>,
}

pub fn read(source: Source<'_>, style: Style) -> Reading {
    use office_oxide::DocumentFormat as Format;
    let text = || charset::decode(&source.body, source.content_type);
    let content = match source.media {
        MediaType::Docx => {
            let body = word_rows::with_gaps_filled(&source.body).unwrap_or(source.body);
            microsoft::read(body, Format::Docx, style)
        }
        MediaType::Doc => microsoft::read(source.body, Format::Doc, style),
        MediaType::Xlsx => microsoft::read(source.body, Format::Xlsx, style),
        MediaType::Xls => microsoft::read(source.body, Format::Xls, style),
        MediaType::Pptx => microsoft::read(source.body, Format::Pptx, style),
        MediaType::Ppt => microsoft::read(source.body, Format::Ppt, style),
        MediaType::Odt | MediaType::Ods | MediaType::Odp => open_document::read(&source.body, style),
        MediaType::Rtf => rtf::read(&source.body),
        MediaType::Csv => comma_separated(&text()),
        MediaType::Text => Ok(plain_text(&text())),
        MediaType::Html | MediaType::Pdf | MediaType::Zip | MediaType::WebArchive | MediaType::Other => {
            Err(Error::NotADocument)
        }
    };
    match content {
        Ok(Content { blocks, properties, loss }) => {
            match (document::reading(&blocks, properties, style), loss) {
                (reading, Some(loss)) if reading.text.is_empty() => {
                    Reading::failed(TextStatus::Unreadable, loss)
                }
                (reading, loss) => Reading { detail: loss.or(reading.detail), ..reading },
            }
        }
        Err(error @ Error::Encrypted) => Reading::failed(TextStatus::Encrypted, error.to_string()),
        Err(error) => Reading::failed(TextStatus::Unreadable, error.to_string()),
    }
}

fn comma_separated(text: &str) -> Result<Content, Error> {
    let mut records =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(text.as_bytes());
    let mut table = table::Builder::default();
    for record in records.records() {
        for field in &record.map_err(Error::damaged)? {
            table.cell(vec![Block::Paragraph(field.into())], table::Span::ONE)?;
        }
        table.end_row();
    }
    Ok(Content { blocks: table.finish(), ..Content::default() })
}

fn plain_text(text: &str) -> Content {
    let mut prose = Prose::default();
    prose.push_lines(text);
    Content { blocks: vec![Block::Paragraph(prose)], ..Content::default() }
}
