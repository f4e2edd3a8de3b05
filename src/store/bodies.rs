//! Bodies, kept once each by their hash, and the resources that are only cached.

use rusqlite::params;
use sha2::{Digest, Sha256};
use url::Url;

use super::{Error, Result, Store};
use crate::config::host_name;
use crate::fetch::Validators;
use crate::lifecycle::{BodyId, RunId};
use crate::time::{DAY, Timestamp};

const COMPRESSION_LEVEL: i32 = 1;

pub fn sha256(bytes: &[u8]) -> [u8; 32] {
    Sha256::digest(bytes).into()
}

/// A body made ready for the store. That takes a while for a large one, and needs no connection.
pub struct Packed {
    sha256: [u8; 32],
    size: usize,
    zstd: Vec<u8>,
}

impl Packed {
    pub fn new(bytes: &[u8]) -> Result<Self> {
        Ok(Self { sha256: sha256(bytes), size: bytes.len(), zstd: compress(bytes)? })
    }
}

fn compress(bytes: &[u8]) -> Result<Vec<u8>> {
    zstd::bulk::compress(bytes, COMPRESSION_LEVEL).map_err(|cause| Error::Damaged(cause.to_string()))
}

fn decompress(zstd: &[u8]) -> Result<Vec<u8>> {
    zstd::decode_all(zstd).map_err(|cause| Error::Damaged(format!("a body cannot be decompressed ({cause})")))
}

/// A sitemap, a script or a script's data.
pub struct Resource {
    /// The last run to check it.
    pub run: RunId,
    pub validators: Validators,
    pub content_type: Option<String>,
    pub body: Vec<u8>,
}

impl Store {
    pub fn add_body(&self, body: &Packed) -> Result<BodyId> {
        if let Some(id) =
            self.optional("SELECT id FROM body WHERE sha256 = ?", [body.sha256], |row| row.get(0))?
        {
            return Ok(id);
        }
        self.execute(
            "INSERT INTO body (sha256, size, zstd) VALUES (?, ?, ?)",
            params![body.sha256, body.size, body.zstd],
        )?;
        Ok(BodyId(self.db.last_insert_rowid()))
    }

    pub fn body(&self, id: BodyId) -> Result<Vec<u8>> {
        self.body_if_kept(id)?.ok_or_else(|| Error::Damaged(format!("body {id} is missing")))
    }

    /// None for a body that a later copy has replaced.
    pub fn body_if_kept(&self, id: BodyId) -> Result<Option<Vec<u8>>> {
        self.optional("SELECT zstd FROM body WHERE id = ?", [id], |row| {
            Ok(decompress(row.get_ref(0)?.as_blob()?))
        })?
        .transpose()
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

    pub fn resource(&self, url: &Url) -> Result<Option<Resource>> {
        let sql = "SELECT run, etag, last_modified, content_type, zstd FROM resource WHERE url = ?";
        let row: Option<(_, _, _, _, Vec<u8>)> = self.optional(sql, [url], |row| row.try_into())?;
        let Some((run, etag, last_modified, content_type, zstd)) = row else { return Ok(None) };
        // One that is damaged is simply fetched again.
        let validators = Validators { etag, last_modified };
        Ok(decompress(&zstd).ok().map(|body| Resource { run, validators, content_type, body }))
    }

    pub fn save_resource(&self, url: &Url, resource: &Resource, now: Timestamp) -> Result<()> {
        let Resource { run, validators: Validators { etag, last_modified }, content_type, body } = resource;
        self.execute(
            "REPLACE INTO resource (url, host, run, checked_at, etag, last_modified, content_type, zstd)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            params![url, host_name(url), run, now, etag, last_modified, content_type, compress(body)?],
        )?;
        Ok(())
    }

    /// Scripts are renamed with each release of a site, and would otherwise pile up.
    pub fn drop_unused_resources(&self, now: Timestamp) -> Result<()> {
        self.execute("DELETE FROM resource WHERE checked_at < ?", [now - DAY * 90])?;
        Ok(())
    }
}
