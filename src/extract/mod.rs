//! Bytes in, text and links out. Nothing here touches a socket, SQL or the clock.

pub mod charset;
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
mod xml;

use url::Url;

pub use media::MediaType;
pub use ocr::{Ocr, has_ocr};
pub use page_facts::*;
pub use reading::{Reading, Style, TextStatus};

/// Raised whenever extraction improves, so that stored bodies are read again.
pub const VERSION: u32 = 3;

/// A body, and what is known of it.
pub struct Source<'a> {
    pub body: Vec<u8>,
    pub media: MediaType,
    pub url: &'a Url,
    pub content_type: Option<&'a str>,
}

/// Reads a body in this process, with no limit on time or memory: foreign bytes go through `worker::Pool`.
pub fn read(source: Source<'_>, style: Style, mut ocr: Ocr) -> Reading {
    let reading = match source.media {
        MediaType::Html => html::read(&source.body, source.url, source.content_type, style),
        MediaType::Pdf => pdf::read(source.body, style, &mut ocr),
        _ => office::read(source, style),
    };
    Reading { awaiting_ocr: ocr.awaited(), ..reading }
}

/// OCR of one of the pictures that a reading awaits, in the form that `Ocr::earlier` takes.
pub fn recognise(source: Source<'_>, style: Style, picture: u32) -> Result<Vec<u8>, String> {
    let mut outcome = None;
    read(source, style, Ocr::only(picture, &mut outcome));
    let outcome = outcome.ok_or_else(|| format!("it has no picture {picture}"))?;
    outcome.map(|recognition| recognition.to_bytes()).map_err(|error| error.to_string())
}
