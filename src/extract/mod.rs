//! Bytes in, text and links out. Nothing here touches a socket, SQL or the clock.

mod bundle;
mod colour;
mod document;
pub mod fingerprint;
pub mod html;
mod media;
mod numbering;
mod ocr;
mod office;
mod page_facts;
mod pdf;
mod properties;
mod reading;
mod script;
pub mod sitemap;
mod symbols;
mod web_archive;
mod xml;

use url::Url;

pub use media::MediaType;
pub use ocr::{Ocr, has_ocr};
pub use page_facts::*;
pub use reading::{Reading, Style, TextStatus};

/// Raised whenever extraction improves, so that stored bodies are read again.
pub const VERSION: u32 = 7;

/// A body, and what is known of it.
pub struct Source<'a> {
    pub body: Vec<u8>,
    pub media: MediaType,
    pub url: &'a Url,
    pub content_type: Option<&'a str>,
}

/// Reads a body in this process, with no limit on time or memory: foreign bytes go through `worker::Pool`.
pub fn read(source: Source<'_>, style: Style, ocr: Ocr) -> Reading {
    let mut reader = Reader { url: source.url, style, ocr, depth: 0 };
    let reading = reader.read(source.media, source.body, source.content_type);
    Reading { awaiting_ocr: reader.ocr.awaited(), ..reading }
}

/// What the documents in one body share.
struct Reader<'a, 'o> {
    url: &'a Url,
    style: Style,
    ocr: Ocr<'o>,
    /// How many files, such as zip files, the one being read is inside.
    depth: usize,
}

impl Reader<'_, '_> {
    fn read(&mut self, media: MediaType, body: Vec<u8>, content_type: Option<&str>) -> Reading {
        match media {
            MediaType::Html => html::read(&body, self.url, content_type, self.style),
            MediaType::Pdf => pdf::read(body, self),
            MediaType::Zip => bundle::read_zip(&body, self),
            MediaType::WebArchive => web_archive::read(&body, self.url, self.style),
            _ => office::read(media, body, content_type, self),
        }
    }
}

/// OCR of one of the pictures that a reading awaits, in the form that `Ocr::earlier` takes.
pub fn recognise(source: Source<'_>, style: Style, picture: u32) -> Result<Vec<u8>, String> {
    let mut outcome = None;
    read(source, style, Ocr::only(picture, &mut outcome));
    let outcome = outcome.ok_or_else(|| format!("it has no picture {picture}"))?;
    outcome.map(|recognition| recognition.to_bytes()).map_err(|error| error.to_string())
}
