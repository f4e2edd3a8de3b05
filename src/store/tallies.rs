//! What a run's report is made from.

use super::runs::Totals;
use super::{Result, Store};
use crate::catalogue::document_type::DocumentType;
use crate::extract::MediaType;
use crate::lifecycle::{ChangeKind, GoneReason, RunId, UrlId};

/// One site in one run. Its changes and trouble are counted from their own lists.
pub struct SiteTally {
    pub id: String,
    pub name: String,
    pub totals: Totals,
    pub live: u64,
    pub notes: Vec<String>,
    pub fault: Option<String>,
}

pub struct ChangeRow {
    pub id: UrlId,
    pub version: u32,
    pub document_type: DocumentType,
    pub site: String,
    pub url: String,
    pub title: Option<String>,
    pub media: MediaType,
    pub kind: ChangeKind,
    pub gone_reason: Option<GoneReason>,
    pub words_added: u64,
    pub words_removed: u64,
}

/// An old edition's site, address and title, and its successor's address.
type Superseded = (String, String, Option<String>, String);

impl Store {
    /// By site id.
    pub fn tallies(&self, run: RunId) -> Result<Vec<SiteTally>> {
        let sql = "SELECT site.id, name, requests, bytes, deferred, notes, fault,
                          count(url.id) FILTER (WHERE url.run = ?1 AND outcome = 'unchanged' AND state = 'live'
                              AND NOT EXISTS (SELECT 1 FROM change WHERE change.run = ?1 AND change.url = url.id)),
                          count(url.id) FILTER (WHERE state = 'live')
                   FROM visit JOIN site ON site.id = visit.site LEFT JOIN url ON url.site = visit.site
                   WHERE visit.run = ?1 GROUP BY visit.site ORDER BY visit.site";
        self.all(sql, [run], |row| {
            let (id, name, requests, bytes, deferred, notes, fault, unchanged, live) = row.try_into()?;
            let totals = Totals { requests, bytes, deferred, unchanged, ..Totals::default() };
            let notes = String::as_str(&notes).lines().map(Into::into).collect();
            Ok(SiteTally { id, name, totals, live, notes, fault })
        })
    }

    /// The site and URL of each page that a run could not read for want of a browser.
    pub fn wanting_browser(&self, run: RunId) -> Result<Vec<(String, String)>> {
        let sql = "SELECT site, url FROM url WHERE needs_browser AND run = ? AND outcome = 'skipped'
                   AND rendered IS NULL ORDER BY site, id";
        self.all(sql, [run], |row| row.try_into())
    }

    /// Hands over a run's changes one by one, as a first harvest has a great many.
    pub fn each_change(&self, run: RunId, mut take: impl FnMut(ChangeRow) -> Result<()>) -> Result<()> {
        let sql = "SELECT url.id, change.version, document_type, site, url.url, coalesce(title, nullif(link_text, '')),
                          url.media_type, kind, gone_reason, words_added, words_removed
                   FROM change JOIN url ON url.id = change.url
                   LEFT JOIN version ON version.url = url.id AND number = change.version WHERE change.run = ?";
        let mut statement = self.db.prepare(sql)?;
        let mut rows = statement.query([run])?;
        while let Some(row) = rows.next()? {
            take(ChangeRow {
                id: row.get(0)?,
                version: row.get(1)?,
                document_type: row.get(2)?,
                site: row.get(3)?,
                url: row.get(4)?,
                title: row.get(5)?,
                media: row.get(6)?,
                kind: row.get(7)?,
                gone_reason: row.get(8)?,
                words_added: row.get(9)?,
                words_removed: row.get(10)?,
            })?;
        }
        Ok(())
    }

    /// The texts of the version before `version`, and of that one, unless either has been pruned.
    pub fn texts_of_change(&self, url: UrlId, version: u32) -> Result<Option<(String, String)>> {
        let sql = "SELECT old.text, new.text FROM version AS old, version AS new
                   WHERE old.url = ?1 AND old.number = ?2 - 1 AND new.url = ?1 AND new.number = ?2";
        self.optional(sql, rusqlite::params![url, version], |row| row.try_into())
    }

    pub fn superseded_in(&self, run: RunId) -> Result<Vec<Superseded>> {
        let sql = "SELECT site, url.url, coalesce(title, nullif(link_text, '')), moved_to FROM change JOIN url ON url.id = change.url
                   LEFT JOIN version ON version.url = url.id AND number = url.version
                   WHERE change.run = ? AND kind = 'gone' AND gone_reason = 'superseded' AND moved_to IS NOT NULL";
        self.all(sql, [run], |row| row.try_into())
    }
}
