//! Keeping the search index up to date.
//!
//! FTS5 writes a segment for each transaction, which costs more than indexing a page does. So the index
//! is a consumer of the change feed: it catches up in batches, and before any search.

use rusqlite::params;

use super::{Result, Store};
use crate::config::Job;
use crate::lifecycle::UrlId;
use crate::markdown;

const BATCH: u64 = 100;

/// The tag of a page that is audited, monitored or profiled, and so is no guidance.
pub(super) const WATCHED: &str = "watched0";

/// A name as one token, which the stemmer leaves alone.
pub(super) fn tag(kind: &str, name: &str) -> String {
    name.bytes().fold(kind.to_owned(), |tag, byte| format!("{tag}{byte:02x}")) + "0"
}

impl Store {
    /// Gives a URL the next `seq`, and brings its entry in the catalogue up to date.
    pub(super) fn announce(&self, id: UrlId) -> Result<()> {
        self.update_entry(id)?;
        self.execute("UPDATE store SET seq = seq + 1", [])?;
        self.execute("UPDATE url SET seq = (SELECT seq FROM store) WHERE id = ?", [id])?;
        if self.unindexed()? >= BATCH { self.update_index() } else { Ok(()) }
    }

    /// A site that joins or leaves the harvest brings its URLs into the feed, or takes them out.
    pub(super) fn change_job(&self, site: &str, job: Job) -> Result<()> {
        let sql = "UPDATE site SET job = ?2, has_left_harvest = ?2 != 'harvest'
                   WHERE id = ?1 AND (job = 'harvest') != (?2 = 'harvest')";
        if self.execute(sql, params![site, job])? > 0 {
            let run = self.present_run()?;
            let kind = if job == Job::Harvest { "new" } else { "gone" };
            for id in
                self.all("SELECT id FROM url WHERE site = ? AND state = 'live'", [site], |row| row.get(0))?
            {
                self.announce(id)?;
                let sql = "REPLACE INTO change SELECT ?, id, ?, version, 0, 0 FROM url WHERE id = ?";
                self.execute(sql, params![run, kind, id])?;
            }
        }
        Ok(())
    }

    fn unindexed(&self) -> Result<u64> {
        self.one("SELECT seq - indexed_seq FROM store", [], |row| row.get(0))
    }

    /// Brings the index up to the head of the feed. It writes only if it is behind.
    pub fn update_index(&self) -> Result<()> {
        if self.is_read_only() || self.unindexed()? == 0 {
            return Ok(());
        }
        self.write(|| {
            let sql = "SELECT id FROM url INDEXED BY url_by_seq WHERE seq > (SELECT indexed_seq FROM store)";
            let mut ids: Vec<UrlId> = self.all(sql, [], |row| row.get(0))?;
            // FTS5 starts a new segment whenever the ids go down.
            ids.sort_unstable();
            for id in &ids {
                self.execute("DELETE FROM search WHERE rowid = ?", [id])?;
            }
            ids.into_iter().try_for_each(|id| self.index(id))?;
            self.execute("UPDATE store SET indexed_seq = seq", []).map(drop)
        })
    }

    fn index(&self, id: UrlId) -> Result<()> {
        let sql = "SELECT site, document_type, job, coalesce(title, link_text), coalesce(text, '')
                   FROM url JOIN site ON site.id = url.site
                   LEFT JOIN version ON version.url = url.id AND number = url.version
                   WHERE url.id = ? AND state = 'live'";
        let entry = self.optional(sql, [id], |row| {
            let (site, kind) =
                (tag("site", row.get_ref(0)?.as_str()?), tag("type", row.get_ref(1)?.as_str()?));
            let watched = if row.get::<_, Job>(2)? == Job::Harvest { "" } else { WATCHED };
            let (title, text) = (row.get::<_, String>(3)?, markdown::plain(row.get_ref(4)?.as_str()?));
            Ok((id, title, text, format!("{site} {kind} {watched}")))
        })?;
        let sql = "INSERT INTO search (rowid, title, text, tags) VALUES (?, ?, ?, ?)";
        entry.map_or(Ok(()), |entry| self.execute(sql, entry).map(drop))
    }
}
