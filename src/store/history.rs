//! One URL's versions. Those of an excluded URL are not to be had.

use rusqlite::params;
use serde::Serialize;

use super::values::Json;
use super::{Result, Store};
use crate::extract::{MediaType, TextStatus};
use crate::lifecycle::{BodyId, Record, RunId, UrlId};
use crate::time::Timestamp;

#[derive(Clone, Debug, Serialize)]
pub struct Version {
    #[serde(rename = "version")]
    pub number: u32,
    pub run: RunId,
    pub fetched_at: Timestamp,
    pub title: Option<String>,
    pub media_type: MediaType,
    pub text_status: TextStatus,
    pub text_detail: Option<String>,
    #[serde(skip)]
    pub body: BodyId,
    pub sha256: String,
    pub bytes: u64,
    pub words_added: Option<u64>,
    pub words_removed: Option<u64>,
}

#[derive(Default)]
pub struct PagedText {
    pub text: String,
    /// The byte of `text` at which each page begins.
    pub page_starts: Vec<usize>,
}

impl Store {
    /// The record with an id that came from outside.
    pub fn visible_record(&self, id: UrlId) -> Result<Option<Record>> {
        let sql = "SELECT 1 FROM url WHERE id = ? AND gone_reason IS NOT 'excluded'";
        self.optional(sql, [id], |_| Ok(()))?.map(|()| self.record(id)).transpose()
    }

    /// The oldest first.
    pub fn versions(&self, record: &Record) -> Result<Vec<Version>> {
        let sql = "SELECT number, version.run, fetched_at, title, media_type, text_status, text_detail, body,
                          lower(hex(sha256)), size, words_added, words_removed
                   FROM version JOIN body ON body.id = version.body
                   LEFT JOIN change ON change.run = version.run AND change.url = version.url
                                       AND change.version = number AND kind != 'gone'
                   WHERE version.url = ? AND NOT ? ORDER BY number";
        self.all(sql, params![record.id, record.is_excluded()], |row| {
            Ok(Version {
                number: row.get(0)?,
                run: row.get(1)?,
                fetched_at: row.get(2)?,
                title: row.get(3)?,
                media_type: row.get(4)?,
                text_status: row.get(5)?,
                text_detail: row.get(6)?,
                body: row.get(7)?,
                sha256: row.get(8)?,
                bytes: row.get(9)?,
                words_added: row.get(10)?,
                words_removed: row.get(11)?,
            })
        })
    }

    pub fn text_of(&self, url: UrlId, version: &Version) -> Result<PagedText> {
        self.one(
            "SELECT text, page_starts FROM version WHERE url = ? AND number = ?",
            params![url, version.number],
            |row| Ok(PagedText { text: row.get(0)?, page_starts: row.get::<_, Json<_>>(1)?.0 }),
        )
    }
}
