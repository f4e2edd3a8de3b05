//! Word, Excel, PowerPoint and OpenDocument files, RTF, CSV and plain text.

mod binary;
mod boxes;
mod converter;
mod doc;
mod flow;
mod microsoft;
mod open_document;
mod package;
mod pictures;
mod rtf;
mod run;
mod separated;
mod sheets;
mod slides;
mod table;
mod word;

use super::document::{self, Block, Prose, title};
use super::properties::Properties;
use super::{MediaType, Reader, Reading, TextStatus};
use crate::charset;
use pictures::Pictures;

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

pub fn read(media: MediaType, body: Vec<u8>, content_type: Option<&str>, reader: &mut Reader) -> Reading {
    use office_oxide::DocumentFormat as Format;
    let mut pictures = Pictures::new(&mut reader.ocr, reader.style);
    let text = || charset::decode(&body, content_type);
    let content = match media {
        MediaType::Docx => {
            microsoft::read(word::tidied(&body, &mut pictures).unwrap_or(body), Format::Docx, &mut pictures)
        }
        MediaType::Doc => microsoft::read(body, Format::Doc, &mut pictures),
        MediaType::Xlsx => microsoft::read(body, Format::Xlsx, &mut pictures),
        MediaType::Xls => microsoft::read(body, Format::Xls, &mut pictures),
        MediaType::Pptx => microsoft::read(
            slides::without_unseen(&body, &mut pictures).unwrap_or(body),
            Format::Pptx,
            &mut pictures,
        ),
        MediaType::Ppt => microsoft::read(body, Format::Ppt, &mut pictures),
        MediaType::Odt | MediaType::Ods | MediaType::Odp => open_document::read(&body, &mut pictures),
        MediaType::Rtf => rtf::read(&body, &mut pictures),
        MediaType::Csv => separated::read(&text()),
        MediaType::Text => Ok(plain_text(&text())),
        _ => Err(Error::NotADocument),
    };
    let Content { blocks, properties, loss } = match content {
        Ok(content) => content,
        Err(error @ Error::Encrypted) => return Reading::failed(TextStatus::Encrypted, error.to_string()),
        Err(error) => return Reading::failed(TextStatus::Unreadable, error.to_string()),
    };
    let title = title::of_blocks(&blocks, properties.title.as_deref());
    let mut reading = match (document::reading(&blocks, properties, reader.style), loss) {
        (reading, Some(loss)) if reading.text.is_empty() => Reading::failed(TextStatus::Unreadable, loss),
        (reading, loss) => {
            Reading { detail: loss.or(reading.detail), title: title.or(reading.title), ..reading }
        }
    };
    pictures.report(&mut reading);
    reading
}

fn plain_text(text: &str) -> Content {
    let mut prose = Prose::default();
    prose.push_lines(text);
    Content { blocks: vec![Block::Paragraph(prose)], ..Content::default() }
}
