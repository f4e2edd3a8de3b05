//! Lists for people to look through, a page at a time. Nothing that is excluded appears in them.

use std::collections::BTreeMap;

use rusqlite::{Connection, params};

use super::{Result, SCHEMA, Store};
use crate::catalogue::document_type::DocumentType;
use crate::extract::MediaType;
use crate::lifecycle::{ChangeKind, GoneReason, RunId, UrlId};
use crate::time::Timestamp;

/// The rows of one page of a long list.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    pub skip: u64,
    pub take: u64,
}

/// A page or a document, as a list names it.
pub struct UrlSummary {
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

pub struct ChangeSummary {
    pub of: UrlSummary,
    pub kind: ChangeKind,
    pub version: u32,
    pub words_added: u64,
    pub words_removed: u64,
    /// It is a change of text, and the version before it has not been pruned.
    pub has_diff: bool,
}

/// Which of a run's changes are wanted.
pub struct ChangeFilter {
    pub run: RunId,
    pub kind: Option<ChangeKind>,
    pub site: Option<String>,
    pub document_type: Option<DocumentType>,
}

impl ChangeFilter {
    pub fn of(run: RunId) -> Self {
        Self { run, kind: None, site: None, document_type: None }
    }

    /// Takes the run as `?1`, the site as `?2` and the type as `?3`. A first harvest has a change for every URL, so
    /// the wide rows of `url` are read only where they must be.
    fn source(&self) -> &'static str {
        match (&self.site, self.document_type) {
            (None, None) => {
                "FROM change WHERE run = ?1 AND ?2 IS NULL AND ?3 IS NULL
                 AND url NOT IN (SELECT id FROM url WHERE gone_reason = 'excluded')"
            }
            (None, Some(_)) => {
                "FROM change WHERE run = ?1 AND ?2 IS NULL AND EXISTS
                 (SELECT 1 FROM url WHERE id = change.url AND document_type = ?3 AND gone_reason IS NOT 'excluded')"
            }
            (Some(_), _) => {
                "FROM url CROSS JOIN change ON change.run = ?1 AND change.url = url.id
                 WHERE site = ?2 AND (?3 IS NULL OR document_type = ?3) AND gone_reason IS NOT 'excluded'"
            }
        }
    }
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

    pub fn url_summary(&self, id: UrlId) -> Result<UrlSummary> {
        let sql =
            "SELECT url.url, site, name, coalesce(title, nullif(link_text, ''), url.url), url.media_type,
                          document_type, gone_reason, last_changed
                   FROM url JOIN site ON site.id = url.site
                   LEFT JOIN version ON version.url = url.id AND number = url.version WHERE url.id = ?";
        self.one(sql, [id], |row| {
            let (url, site, site_name, name, media, document_type, gone_reason, last_changed) =
                row.try_into()?;
            Ok(UrlSummary { id, url, site, site_name, name, media, document_type, gone_reason, last_changed })
        })
    }

    /// Of each kind, whatever kind the filter has.
    pub fn change_counts(&self, filter: &ChangeFilter) -> Result<BTreeMap<ChangeKind, u64>> {
        let sql = format!("SELECT kind, count(*) {} GROUP BY kind", filter.source());
        let counts =
            self.all(&sql, params![filter.run, filter.site, filter.document_type], |row| row.try_into());
        Ok(counts?.into_iter().collect())
    }

    /// What changed comes first, then what has gone, then what is new.
    pub fn changes(&self, filter: &ChangeFilter, window: Window) -> Result<Vec<ChangeSummary>> {
        let sql = format!(
            "SELECT change.url, kind, change.version, words_added, words_removed {} AND (?4 IS NULL OR kind = ?4)
             ORDER BY kind, change.url LIMIT ?5 OFFSET ?6",
            filter.source()
        );
        let ChangeFilter { run, kind, site, document_type } = filter;
        let values = params![run, site, document_type, kind, window.take, window.skip];
        let rows = self.all(&sql, values, |row| row.try_into())?;
        let change = |(id, kind, version, words_added, words_removed)| {
            let sql = "SELECT EXISTS (SELECT 1 FROM version WHERE url = ? AND number = ? - 1)";
            let has_diff =
                kind == ChangeKind::Changed && self.one(sql, params![id, version], |row| row.get(0))?;
            Ok(ChangeSummary {
                of: self.url_summary(id)?,
                kind,
                version,
                words_added,
                words_removed,
                has_diff,
            })
        };
        rows.into_iter().map(change).collect()
    }

    /// A site's live URLs, the latest to change first, with the format of each.
    pub fn live_on_site(&self, site: &str) -> Result<Vec<(UrlId, MediaType)>> {
        let sql = "SELECT id, media_type FROM url WHERE site = ? AND state = 'live'
                   ORDER BY last_changed DESC, id";
        self.all(sql, [site], |row| row.try_into())
    }

    /// What the last visit to ask anything of a site had to tell.
    pub fn last_notes(&self, site: &str) -> Result<Vec<String>> {
        let sql =
            "SELECT notes FROM run CROSS JOIN visit ON visit.run = run.id AND site = ? WHERE requests > 0
                   ORDER BY run.id DESC LIMIT 1";
        let notes: Option<String> = self.optional(sql, [site], |row| row.get(0))?;
        Ok(notes.unwrap_or_default().lines().map(Into::into).collect())
    }
}
