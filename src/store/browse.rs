//! Lists for people to look through, a window at a time. Nothing that is excluded appears in them.

use rusqlite::{Connection, Row, params};

use super::{Result, SCHEMA, Store};
use crate::catalogue::document_type::DocumentType;
use crate::extract::MediaType;
use crate::lifecycle::{ChangeKind, GoneReason, RunId, Trouble, UrlId};
use crate::time::Timestamp;

/// A part of a long list.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    pub skip: u64,
    pub take: u64,
}

/// A page or a document, as a list names it.
pub struct Listed {
    pub id: UrlId,
    pub url: String,
    pub site: String,
    pub site_name: String,
    /// Its title, or else its link's text, or else its address.
    pub name: String,
    pub media: Option<MediaType>,
    pub document_type: DocumentType,
    pub gone_reason: Option<GoneReason>,
    pub last_changed: Option<Timestamp>,
}

pub struct ListedChange {
    pub of: Listed,
    pub kind: ChangeKind,
    pub version: u32,
    pub words_added: u64,
    pub words_removed: u64,
}

pub struct ListedTrouble {
    pub of: Listed,
    pub trouble: Trouble,
    pub detail: String,
    pub since: Timestamp,
    pub found_on: Option<String>,
}

/// Asked of the narrow index, as a first harvest has a change for every URL.
const CHANGES: &str =
    "FROM change WHERE run = ?1 AND url NOT IN (SELECT id FROM url WHERE gone_reason = 'excluded')";

fn troubled() -> String {
    format!(
        "FROM url INDEXED BY url_in_trouble WHERE {} AND (?1 IS NULL OR site = ?1)
         AND site IN (SELECT id FROM site WHERE is_listed)",
        super::tallies::IS_TROUBLE
    )
}

impl Store {
    /// A store with nothing in it, in memory, to look through before any crawl.
    pub fn empty() -> Result<Self> {
        let db = Connection::open_in_memory()?;
        db.execute_batch(SCHEMA)?;
        Ok(Self::on(db))
    }

    pub fn site_name(&self, id: &str) -> Result<Option<String>> {
        self.optional("SELECT name FROM site WHERE id = ?", [id], |row| row.get(0))
    }

    pub fn listed(&self, id: UrlId) -> Result<Listed> {
        let sql =
            "SELECT url.url, site, name, coalesce(title, nullif(link_text, ''), url.url), url.media_type,
                          document_type, gone_reason, last_changed
                   FROM url JOIN site ON site.id = url.site
                   LEFT JOIN version ON version.url = url.id AND number = url.version WHERE url.id = ?";
        self.one(sql, [id], |row| {
            let (url, site, site_name, name, media, document_type, gone_reason, last_changed) =
                row.try_into()?;
            Ok(Listed { id, url, site, site_name, name, media, document_type, gone_reason, last_changed })
        })
    }

    pub fn change_counts(&self, run: RunId) -> Result<Vec<(ChangeKind, u64)>> {
        self.all(&format!("SELECT kind, count(*) {CHANGES} GROUP BY kind"), [run], |row| row.try_into())
    }

    /// What changed comes first, then what has gone, then what is new.
    pub fn changes(&self, run: RunId, kind: Option<ChangeKind>, window: Window) -> Result<Vec<ListedChange>> {
        let sql = format!(
            "SELECT url, kind, version, words_added, words_removed {CHANGES} AND (?2 IS NULL OR kind = ?2)
             ORDER BY kind, url LIMIT ?3 OFFSET ?4"
        );
        let rows = self.all(&sql, params![run, kind, window.take, window.skip], |row| row.try_into())?;
        let change = |(id, kind, version, words_added, words_removed)| {
            Ok(ListedChange { of: self.listed(id)?, kind, version, words_added, words_removed })
        };
        rows.into_iter().map(change).collect()
    }

    /// Blocks come before failures.
    pub fn trouble_counts(&self, site: Option<&str>) -> Result<Vec<(Trouble, u64)>> {
        let sql = format!("SELECT trouble, count(*) {} GROUP BY trouble", troubled());
        let mut counts = self.all(&sql, [site], |row| row.try_into())?;
        counts.sort_unstable();
        Ok(counts)
    }

    pub fn troubles(
        &self,
        site: Option<&str>,
        kinds: &[Trouble],
        window: Window,
    ) -> Result<Vec<ListedTrouble>> {
        let sql = format!(
            "SELECT id, trouble, coalesce(detail, ''), trouble_since, found_on {}
             AND +trouble IN (SELECT value FROM json_each(?2)) ORDER BY site, trouble LIMIT ?3 OFFSET ?4",
            troubled()
        );
        let rows =
            self.all(&sql, params![site, super::values::Json(kinds), window.take, window.skip], |row| {
                row.try_into()
            })?;
        let trouble = |(id, trouble, detail, since, found_on)| {
            Ok(ListedTrouble { of: self.listed(id)?, trouble, detail, since, found_on })
        };
        rows.into_iter().map(trouble).collect()
    }

    /// A site's live pages and documents, the latest to change first.
    pub fn live_on_site(&self, site: &str) -> Result<Vec<UrlId>> {
        let sql = "SELECT id FROM url WHERE site = ? AND state = 'live' ORDER BY last_changed DESC, id";
        self.all(sql, [site], |row: &Row| row.get(0))
    }

    /// How many of a run's visits are complete, and how many it has.
    pub fn visits_done(&self, run: RunId) -> Result<(u64, u64)> {
        let sql = "SELECT coalesce(sum(is_complete), 0), count(*) FROM visit WHERE run = ?";
        self.one(sql, [run], |row| row.try_into())
    }
}
