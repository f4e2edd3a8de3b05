//! What reading a page or a document yields.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr};

use super::{Link, PageFacts};
use crate::time::Timestamp;

/// The form in which text is wanted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Style {
    /// The content with its structure, less running headers, menus and the like.
    #[default]
    Markdown,
    /// Every word, with no markup.
    Plain,
}

/// How the text of a body was come by, or why there is none.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum TextStatus {
    Ok,
    #[default]
    Pending,
    Ocr,
    NoTextLayer,
    Encrypted,
    Unreadable,
}

/// The text of one body, and what else it says about itself.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Reading {
    pub status: TextStatus,
    /// Why text is missing or incomplete, for people.
    pub detail: Option<String>,
    pub title: Option<String>,
    /// Markdown, or every word as it stands when plain text was asked for.
    pub text: String,
    /// The byte offset in `text` at which each page begins. Empty for formats without pages.
    pub page_starts: Vec<usize>,
    pub created: Option<Timestamp>,
    pub modified: Option<Timestamp>,
    /// The language that the file declares, as a BCP 47 tag.
    pub language: Option<String>,
    /// The links of a document. Those of a web page are in `page`.
    pub links: Vec<Link>,
    /// The numbers of the pictures, such as scanned pages, that are yet to go through OCR.
    pub awaiting_ocr: Vec<u32>,
    /// Present for a web page.
    pub page: Option<PageFacts>,
}

impl Reading {
    /// A reading that gave no text, with the reason.
    pub fn failed(status: TextStatus, detail: impl Into<String>) -> Self {
        Self { status, detail: Some(detail.into()), ..Self::default() }
    }
}
