//! A body as it arrives: in memory while it is small, and otherwise in a nameless file.
//!
//! A large download thus takes memory only once it is whole, so a slow host never keeps a fast one waiting.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use crate::large::{LARGE, MemoryBudget, Reservation, blocking};

/// Whole bodies on their way to the store. Each is there twice over for a moment, as its compressed form is made.
const BUDGET_MB: u32 = 64;
const WRITTEN_AT_ONCE: usize = 256 * 1024;
/// Enough to tell a page from a document.
const BEGINNING: usize = 64 * 1024;

/// Where a gate keeps large bodies.
#[derive(Clone)]
pub(super) struct Spool {
    /// The store's folder, as the system's temporary one is often in memory.
    pub folder: PathBuf,
    pub budget: MemoryBudget,
}

impl Spool {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, budget: MemoryBudget::of_megabytes(BUDGET_MB) }
    }
}

pub(super) struct Download<'a> {
    spool: &'a Spool,
    /// What has not gone to the file, and how much of that there may be.
    buffer: Vec<u8>,
    most_buffered: usize,
    file: Option<File>,
    /// The first bytes of the file.
    beginning: Vec<u8>,
    pub length: usize,
}

impl<'a> Download<'a> {
    /// Only one that `may_spill` is ever put in a file.
    pub fn new(spool: &'a Spool, expected: usize, may_spill: bool) -> Self {
        let most_buffered = match may_spill {
            false => usize::MAX,
            true if expected > LARGE => WRITTEN_AT_ONCE,
            true => LARGE,
        };
        let buffer = Vec::with_capacity(expected.min(most_buffered));
        Self { spool, buffer, most_buffered, file: None, beginning: Vec::new(), length: 0 }
    }

    pub fn beginning(&self) -> &[u8] {
        if self.file.is_some() { &self.beginning } else { &self.buffer }
    }

    pub async fn add(&mut self, chunk: &[u8]) -> io::Result<()> {
        self.length += chunk.len();
        self.buffer.extend_from_slice(chunk);
        if self.buffer.len() <= self.most_buffered {
            return Ok(());
        }
        if self.file.is_none() {
            self.beginning = self.buffer[..BEGINNING].to_vec();
        }
        let (file, folder) = (self.file.take(), self.spool.folder.clone());
        let bytes = std::mem::take(&mut self.buffer);
        let write = move || {
            let mut file = file.map_or_else(|| tempfile::tempfile_in(folder), Ok)?;
            file.write_all(&bytes).map(|()| file)
        };
        (self.file, self.most_buffered) = (Some(blocking(write).await?), WRITTEN_AT_ONCE);
        Ok(())
    }

    /// The whole body, once there is memory for it. One that `will_grow` waits for the whole budget.
    pub async fn finish(self, will_grow: bool) -> io::Result<(Vec<u8>, Reservation)> {
        let Self { spool, buffer, file, length, .. } = self;
        let Some(file) = file else { return Ok((buffer, Reservation::default())) };
        let reservation = spool.budget.reserve(if will_grow { usize::MAX } else { length }).await;
        let mut body = vec![0; length];
        let read = move || {
            let (written, rest) = body.split_at_mut(length - buffer.len());
            rest.copy_from_slice(&buffer);
            file.read_exact_at(written, 0).map(|()| body)
        };
        Ok((blocking(read).await?, reservation))
    }
}
