//! Keeping the search index up to date.
//!
//! A segment for each URL would be slow to write and to search. So the index is a consumer of the change feed:
//! it catches up in batches, at the end of a run, and before any search.

use rusqlite::params;

use super::values::Compact;
use super::{Result, Store};
use crate::config::Job;
use crate::lifecycle::UrlId;
use crate::search::segment::{NewSegment, Text};

/// A batch is due when this many places in the feed wait.
const DUE_AT: u64 = 500;
/// A batch ends at whichever it reaches first, which bounds its time and memory.
const MOST_BYTES: usize = 3_000_000;
const MOST_URLS: usize = 5_000;

/// A stretch of the feed, with its live texts as `Vec<Text>` and then as a `NewSegment`.
pub struct IndexBatch<Content> {
    after_seq: u64,
    last_seq: u64,
    urls: Vec<UrlId>,
    content: Content,
}

impl IndexBatch<Vec<Text>> {
    /// The slow part, which needs no connection and so can be done on another thread.
    pub fn index(self) -> IndexBatch<NewSegment> {
        let Self { after_seq, last_seq, urls, content } = self;
        IndexBatch { after_seq, last_seq, urls, content: NewSegment::of(&content) }
    }
}

impl Store {
    /// Gives a URL the next `seq`, and brings its entry in the catalogue up to date.
    pub(super) fn announce(&self, id: UrlId) -> Result<()> {
        self.update_entry(id, None)?;
        self.give_next_seq(id)
    }

    pub(super) fn give_next_seq(&self, id: UrlId) -> Result<()> {
        self.execute("UPDATE store SET seq = seq + 1", [])?;
        self.execute("UPDATE url SET seq = (SELECT seq FROM store) WHERE id = ?", [id])?;
        Ok(())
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

    /// How far the index has come along the feed, and the head of the feed.
    fn index_progress(&self) -> Result<(u64, u64)> {
        self.one("SELECT indexed_seq, seq FROM store", [], |row| row.try_into())
    }

    pub fn index_is_due(&self) -> Result<bool> {
        self.index_progress().map(|(indexed, head)| head >= indexed + DUE_AT)
    }

    /// Brings the index up to the head of the feed. It writes only if it is behind, and is able to.
    pub fn update_index(&self) -> Result<()> {
        // A crawl may move the head on for hours.
        let (_, head) = self.index_progress()?;
        while !self.is_read_only() && self.index_progress()?.0 < head {
            self.index_a_batch()?;
        }
        Ok(())
    }

    fn index_a_batch(&self) -> Result<()> {
        self.save_index_batch(self.next_index_batch()?.index())
    }

    pub fn next_index_batch(&self) -> Result<IndexBatch<Vec<Text>>> {
        let (after_seq, head) = self.index_progress()?;
        let mut statement = self.db.prepare_cached(
            "SELECT url.id, seq, state = 'live', content_hash, coalesce(title, link_text), coalesce(text, '')
             FROM url INDEXED BY url_by_seq
             LEFT JOIN version ON version.url = url.id AND number = url.version AND state = 'live'
             WHERE seq > ? AND seq <= ? ORDER BY seq",
        )?;
        let mut rows = statement.query([after_seq, head])?;
        let mut batch = IndexBatch { after_seq, last_seq: head, urls: Vec::new(), content: Vec::new() };
        let mut bytes = 0;
        while let Some(row) = rows.next()? {
            let (url, seq, is_live, hash, title, markdown): (UrlId, _, bool, Option<Vec<u8>>, _, String) =
                row.try_into()?;
            bytes += markdown.len();
            batch.urls.push(url);
            if is_live {
                // A text without a hash is no copy of any other.
                let hash = hash
                    .and_then(|hash| hash.first_chunk().copied())
                    .map_or(url.0 as u64, u64::from_le_bytes);
                batch.content.push(Text { url, hash, title, markdown });
            }
            if bytes >= MOST_BYTES || batch.urls.len() == MOST_URLS {
                batch.last_seq = seq;
                break;
            }
        }
        Ok(batch)
    }

    /// The batch is dropped if another process has indexed any of it meanwhile.
    pub fn save_index_batch(&self, batch: IndexBatch<NewSegment>) -> Result<()> {
        let NewSegment { directory, postings, starts } = batch.content;
        self.write(|| {
            let sql = "UPDATE store SET indexed_seq = ? WHERE indexed_seq = ?";
            if self.execute(sql, [batch.last_seq, batch.after_seq])? == 0 {
                return Ok(());
            }
            for url in &batch.urls {
                self.execute("DELETE FROM search_entry WHERE url = ?", [url])?;
            }
            if directory.entries.is_empty() {
                return Ok(());
            }
            let segment = self.add_segment(&directory)?;
            for (entry, starts) in directory.entries.iter().zip(&starts) {
                let values = params![entry.url, segment, Compact(Some(starts))];
                self.execute("INSERT INTO search_entry VALUES (?, ?, ?)", values)?;
            }
            self.add_postings(segment, &postings)
        })
    }
}
