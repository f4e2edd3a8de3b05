//! Sitemaps, scripts and scripts' data, which are only cached.

use rusqlite::params;
use url::Url;

use super::bodies::{compress, decompress};
use super::{Result, Store};
use crate::config::host_name;
use crate::fetch::Validators;
use crate::large::off_thread;
use crate::lifecycle::RunId;
use crate::time::{DAY, Timestamp};

/// A sitemap, a script or a script's data.
pub struct Resource {
    /// The last run to check it.
    pub run: RunId,
    pub validators: Validators,
    pub content_type: Option<String>,
    /// It stays compressed until it is used, as many visits may be waiting with one.
    pub body: Compressed,
}

pub struct Compressed(Vec<u8>);

impl Compressed {
    pub async fn new(bytes: Vec<u8>) -> Result<Self> {
        off_thread(bytes.len(), move || compress(&bytes).map(Self)).await
    }

    /// The size of the plain bytes.
    pub fn size(&self) -> usize {
        zstd::zstd_safe::get_frame_content_size(&self.0).ok().flatten().unwrap_or(0) as usize
    }

    /// Whether it can be decompressed.
    pub async fn is_sound(&self) -> bool {
        let zstd = self.0.clone();
        off_thread(self.size(), move || zstd::stream::copy_decode(&*zstd, std::io::sink()).is_ok()).await
    }

    pub async fn into_bytes(self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        // A damaged size must not abort the process.
        let _ = bytes.try_reserve_exact(self.size());
        off_thread(self.size(), move || decompress(&self.0, &mut bytes).map(|()| bytes)).await
    }
}

impl Store {
    pub fn resource(&self, url: &Url) -> Result<Option<Resource>> {
        let sql = "SELECT run, etag, last_modified, content_type, zstd FROM resource WHERE url = ?";
        self.optional(sql, [url], |row| {
            let (run, etag, last_modified, content_type, zstd) = row.try_into()?;
            Ok(Resource {
                run,
                validators: Validators { etag, last_modified },
                content_type,
                body: Compressed(zstd),
            })
        })
    }

    pub fn save_resource(&self, url: &Url, resource: &Resource, now: Timestamp) -> Result<()> {
        let Resource { run, validators: Validators { etag, last_modified }, content_type, body } = resource;
        self.execute(
            "REPLACE INTO resource (url, host, run, checked_at, etag, last_modified, content_type, zstd)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            params![url, host_name(url), run, now, etag, last_modified, content_type, body.0],
        )?;
        Ok(())
    }

    /// Scripts are renamed with each release of a site, and would otherwise pile up.
    pub fn drop_unused_resources(&self, now: Timestamp) -> Result<()> {
        self.execute("DELETE FROM resource WHERE checked_at < ?", [now - DAY * 90])?;
        Ok(())
    }
}
