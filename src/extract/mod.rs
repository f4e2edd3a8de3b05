//! Bytes in, text and links out. Nothing here touches a socket, SQL or the clock.

pub mod charset;
mod document;
pub mod fingerprint;
pub mod html;
mod media;
mod numbering;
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
pub use page_facts::*;
pub use pdf::has_ocr;
pub use reading::{Reading, Style, TextStatus};

/// Raised whenever extraction improves, so that stored bodies are read again.
pub const VERSION: u32 = 2;

/// A body, and what is known of it.
pub struct Source<'a> {
    pub body: Vec<u8>,
    pub media: MediaType,
    pub url: &'a Url,
    pub content_type: Option<&'a str>,
}

/// Reads a body in this process, with no limit on time or memory: foreign bytes go through `worker::Pool`.
/// `before_ocr` is called ahead of each page that needs OCR, which takes seconds.
pub fn read(source: Source<'_>, style: Style, before_ocr: &mut dyn FnMut()) -> Reading {
    match source.media {
        MediaType::Html => html::read(&source.body, source.url, source.content_type, style),
        MediaType::Pdf => pdf::read(source.body, style, before_ocr),
        _ => office::read(source, style),
    }
}
