//! Bodies, kept once each by their hash.

use std::cell::RefCell;

use rusqlite::params;
use sha2::{Digest, Sha256};
use zstd::bulk::Compressor;

use super::{Error, Result, Store};
use crate::lifecycle::BodyId;

const COMPRESSION_LEVEL: i32 = 1;
/// Writing or reading this much of a body takes about ten milliseconds.
const PART_BYTES: usize = 4 << 20;

pub fn sha256(bytes: &[u8]) -> [u8; 32] {
    Sha256::digest(bytes).into()
}

/// A body made ready for the store. That takes a while for a large one, and needs no connection.
pub struct Packed {
    sha256: [u8; 32],
    size: usize,
    first: Vec<u8>,
    /// The rows of `body_part`.
    later: Vec<Vec<u8>>,
}

impl Packed {
    pub fn new(bytes: &[u8]) -> Result<Self> {
        let (first, later) = bytes.split_at(bytes.len().min(PART_BYTES));
        let later = later.chunks(PART_BYTES).map(compress).collect::<Result<_>>()?;
        Ok(Self { sha256: sha256(bytes), size: bytes.len(), first: compress(first)?, later })
    }
}

pub(super) fn compress(bytes: &[u8]) -> Result<Vec<u8>> {
    thread_local! {
        /// Setting one up takes a tenth as long as compressing a page.
        static COMPRESSOR: RefCell<Compressor<'static>> = RefCell::default();
    }
    let compressed = COMPRESSOR.with_borrow_mut(|compressor| {
        compressor.set_compression_level(COMPRESSION_LEVEL)?;
        compressor.compress(bytes)
    });
    let mut zstd = compressed.map_err(|cause| Error::Damaged(cause.to_string()))?;
    zstd.shrink_to_fit();
    Ok(zstd)
}

pub(super) fn decompress(zstd: &[u8], onto: &mut Vec<u8>) -> Result<()> {
    zstd::stream::copy_decode(zstd, onto)
        .map_err(|cause| Error::Damaged(format!("a body cannot be decompressed ({cause})")))
}

/// A body as far as it has been read from the store.
#[derive(Default)]
struct Unpacking {
    bytes: Vec<u8>,
    next_part: u32,
}

enum Progress {
    Whole,
    Partial,
    /// A later copy has replaced the body.
    Dropped,
}

impl Store {
    pub fn add_body(&self, body: &Packed) -> Result<BodyId> {
        if let Some(id) = self.body_with(body.sha256)? {
            return Ok(id);
        }
        (0..body.later.len()).try_for_each(|index| self.add_part(body, index))?;
        self.execute(
            "INSERT INTO body (sha256, size, zstd) VALUES (?, ?, ?)",
            params![body.sha256, body.size, body.first],
        )?;
        Ok(BodyId(self.db.last_insert_rowid()))
    }

    /// Writes a large body's parts while other tasks go on, which leaves little for `add_body` to do.
    pub async fn add_parts(&self, body: &Packed) -> Result<()> {
        if !body.later.is_empty() && self.body_with(body.sha256)?.is_none() {
            for index in 0..body.later.len() {
                self.add_part(body, index)?;
                self.checkpoint().await;
            }
        }
        Ok(())
    }

    fn add_part(&self, body: &Packed, index: usize) -> Result<()> {
        let sql = "SELECT 1 FROM body_part WHERE sha256 = ? AND number = ?";
        if self.optional(sql, params![body.sha256, index + 1], |_| Ok(()))?.is_none() {
            let sql = "INSERT INTO body_part (sha256, number, zstd) VALUES (?, ?, ?)";
            self.execute(sql, params![body.sha256, index + 1, body.later[index]])?;
        }
        Ok(())
    }

    /// Deletes the parts that an interrupted crawl left with no body.
    pub fn drop_stray_parts(&self) -> Result<()> {
        let sql = "DELETE FROM body_part WHERE sha256 IN (
                       SELECT sha256 FROM body_part part
                       WHERE NOT EXISTS (SELECT 1 FROM body WHERE body.sha256 = part.sha256))";
        self.execute(sql, []).map(drop)
    }

    fn body_with(&self, sha256: [u8; 32]) -> Result<Option<BodyId>> {
        self.optional("SELECT id FROM body WHERE sha256 = ?", [sha256], |row| row.get(0))
    }

    pub fn body(&self, id: BodyId) -> Result<Vec<u8>> {
        self.body_if_kept(id)?.ok_or_else(|| Error::Damaged(format!("body {id} is missing")))
    }

    /// None for a body that a later copy has replaced.
    pub fn body_if_kept(&self, id: BodyId) -> Result<Option<Vec<u8>>> {
        let mut body = Unpacking::default();
        loop {
            match self.unpack_part(id, &mut body)? {
                Progress::Whole => return Ok(Some(body.bytes)),
                Progress::Dropped => return Ok(None),
                Progress::Partial => {}
            }
        }
    }

    /// As `body_if_kept`, but other tasks go on between the parts of a large body.
    pub async fn load_body(&self, id: BodyId) -> Result<Option<Vec<u8>>> {
        let mut body = Unpacking::default();
        loop {
            match self.unpack_part(id, &mut body)? {
                Progress::Whole => return Ok(Some(body.bytes)),
                Progress::Dropped => return Ok(None),
                Progress::Partial => tokio::task::yield_now().await,
            }
        }
    }

    fn unpack_part(&self, id: BodyId, body: &mut Unpacking) -> Result<Progress> {
        let sql = "SELECT size, iif(?2 = 0, zstd, (SELECT zstd FROM body_part WHERE sha256 = body.sha256 AND number = ?2))
                   FROM body WHERE id = ?1";
        let unpacked = self.optional(sql, params![id, body.next_part], |row| {
            let size: usize = row.get(0)?;
            // A damaged size must not abort the process.
            let _ = body.bytes.try_reserve_exact(size.saturating_sub(body.bytes.len()));
            let zstd = row.get_ref(1)?.as_blob_or_null()?;
            let zstd = zstd.ok_or_else(|| Error::Damaged(format!("part of body {id} is missing")));
            Ok(zstd.and_then(|zstd| decompress(zstd, &mut body.bytes)).map(|()| size))
        })?;
        body.next_part += 1;
        Ok(match unpacked.transpose()? {
            None => Progress::Dropped,
            Some(size) if body.bytes.len() < size => Progress::Partial,
            Some(_) => Progress::Whole,
        })
    }

    /// In bytes, and 0 for one that is no longer kept.
    pub fn body_size(&self, id: BodyId) -> Result<usize> {
        Ok(self.optional("SELECT size FROM body WHERE id = ?", [id], |row| row.get(0))?.unwrap_or(0))
    }

    pub fn body_sha256(&self, id: BodyId) -> Result<Option<[u8; 32]>> {
        self.optional("SELECT sha256 FROM body WHERE id = ?", [id], |row| row.get(0))
    }

    /// Deletes a body unless a copy or a version refers to it.
    pub(super) fn release_body(&self, id: BodyId) -> Result<()> {
        self.execute(
            "DELETE FROM body WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM version WHERE body = ?1)
             AND NOT EXISTS (SELECT 1 FROM url WHERE body = ?1) AND NOT EXISTS (SELECT 1 FROM url WHERE rendered = ?1)",
            [id],
        )?;
        Ok(())
    }
}
