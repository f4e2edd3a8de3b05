//! What passes between a pool and its workers: frames, each a little-endian length and that many bytes.
//!
//! A task is two frames, a `Job` in postcard and then the body as it is. The worker sends any number of
//! `Reply::Working`, then one `Reply::Done`.

use std::io;

use serde::{Deserialize, Serialize};
use url::Url;

use crate::extract::{MediaType, Style};
use crate::jobs::Question;

/// The most memory that a worker may take.
pub const MEMORY_LIMIT_MB: u64 = 1024;

/// What to do with a body.
#[derive(Debug, Serialize, Deserialize)]
pub enum Job {
    Read {
        media: MediaType,
        url: Url,
        content_type: Option<String>,
        style: Style,
        step: Step,
    },
    /// Answered with a `Sitemap`, or why the body is none.
    Sitemap,
    /// Answered with an `Examined`.
    Examine {
        question: Question,
        url: Url,
        content_type: Option<String>,
    },
}

/// How much of a reading is wanted.
#[derive(Debug, Serialize, Deserialize)]
pub enum Step {
    /// Answered with a `Reading`, OCR included.
    All,
    /// Answered with a `Reading`, which has only these pictures' words, and its `Fingerprints`.
    Text { recognised: Vec<(u32, Vec<u8>)> },
    /// Answered with the picture's recognition, or why there is none.
    Recognise { picture: u32 },
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Reply<Answer> {
    /// One more page is going through OCR, and has the time limit to itself.
    Working,
    Done {
        answer: Answer,
        /// The worker holds on to so much memory that a fresh one is better.
        grown_large: bool,
    },
}

/// What goes before `payload` in its frame.
pub fn length_prefix(payload: &[u8]) -> io::Result<[u8; 4]> {
    u32::try_from(payload.len()).map(u32::to_le_bytes).map_err(io::Error::other)
}

/// A message as a whole frame.
pub fn frame(message: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut frame = postcard::to_extend(message, vec![0; 4]).map_err(io::Error::other)?;
    let prefix = length_prefix(&frame[4..])?;
    frame[..4].copy_from_slice(&prefix);
    Ok(frame)
}
