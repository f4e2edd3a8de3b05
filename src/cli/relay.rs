//! Passing an export to a reader that may be slow, or may stall.
//!
//! An export is one read transaction, and SQLite cannot empty its write-ahead log while one is open. So if a crawl makes
//! the log grow, the rest of the export is spooled to a temporary file, and passed on after the transaction has ended.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::Duration;

use crate::store::log_size;

/// How much the log may grow while we wait for the reader.
const MOST_GROWTH: u64 = 8_000_000;
const LOOK_EVERY: Duration = Duration::from_millis(50);
const CHUNK_BYTES: u64 = 128 * 1024;

pub struct Relay {
    data: PathBuf,
    largest_log: u64,
    /// To and from the thread that writes, which is given one chunk at a time.
    chunks: Sender<Vec<u8>>,
    results: Receiver<io::Result<()>>,
    is_writing: bool,
    overflow: Option<File>,
}

impl Relay {
    /// `data` is the store's folder.
    pub fn new(mut reader: File, data: &Path) -> io::Result<Self> {
        let ((chunks, inbox), (outbox, results)) = (channel::<Vec<u8>>(), channel());
        let write = move || inbox.iter().try_for_each(|chunk| outbox.send(reader.write_all(&chunk)));
        std::thread::Builder::new().spawn(write)?;
        let largest_log = log_size(data) + MOST_GROWTH;
        Ok(Self { data: data.to_owned(), largest_log, chunks, results, is_writing: false, overflow: None })
    }

    /// Waits until the reader has had everything. Call it once the store is no longer being read.
    pub fn finish(mut self) -> io::Result<()> {
        self.largest_log = u64::MAX;
        self.wait_for_reader()?;
        let Some(mut overflow) = self.overflow.take() else { return Ok(()) };
        overflow.rewind()?;
        let mut chunk = Vec::new();
        while (&overflow).take(CHUNK_BYTES).read_to_end(&mut chunk)? > 0 {
            self.send(std::mem::take(&mut chunk))?;
            self.wait_for_reader()?;
        }
        Ok(())
    }

    /// Says whether the reader is ready for more. It gives up if the log has grown.
    fn wait_for_reader(&mut self) -> io::Result<bool> {
        while log_size(&self.data) <= self.largest_log {
            if !self.is_writing {
                return Ok(true);
            }
            match self.results.recv_timeout(LOOK_EVERY) {
                Ok(result) => {
                    self.is_writing = false;
                    result?;
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(gone) => return Err(io::Error::other(gone)),
            }
        }
        Ok(false)
    }

    fn send(&mut self, chunk: Vec<u8>) -> io::Result<()> {
        self.is_writing = true;
        self.chunks.send(chunk).map_err(io::Error::other)
    }
}

impl Write for Relay {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.overflow.is_none() && !self.wait_for_reader()? {
            self.overflow = Some(tempfile::tempfile_in(&self.data).or_else(|_| tempfile::tempfile())?);
        }
        match &mut self.overflow {
            Some(file) => file.write(bytes),
            None => self.send(bytes.to_vec()).map(|()| bytes.len()),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
