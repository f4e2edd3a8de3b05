//! Foreign bytes are parsed in worker processes, so that no body can crash, stall or swell a run, or reach
//! our files or the network.
//!
//! To add a kind of task: give `protocol::Job` a variant, answer it in `serve`, and give `Pool` a method
//! that calls `Pool::run` with the type of the answer.

#[cfg(target_os = "linux")]
mod confine;
mod pool;
mod process;
mod protocol;
mod queue;
mod serve;

use std::io;
use std::path::PathBuf;

use url::Url;

pub use pool::Pool;
pub use process::Failure;
pub use serve::serve;

use crate::extract::{MediaType, Style};

/// A body to read.
#[derive(Clone, Debug)]
pub struct Task {
    pub body: Vec<u8>,
    pub media: MediaType,
    /// Where the body came from, against which its links are resolved.
    pub url: Url,
    pub content_type: Option<String>,
    pub style: Style,
}

/// A failure of our own machinery. What a body does to its worker is a result, never an error.
#[derive(Debug, thiserror::Error)]
#[error("cannot start {} as a worker", program.display())]
pub struct Error {
    program: PathBuf,
    source: io::Error,
}
