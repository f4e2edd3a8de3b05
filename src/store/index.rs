//! Keeping the search index up to date.
//!
//! A segment for each URL would be slow to write and to search. So the index is a consumer of the change feed:
//! it follows a crawl in batches, and catches up at the end of a run and before any search.

use std::collections::HashSet;

use rusqlite::params;

use super::values::Compact;
use super::{Result, Store};
use crate::config::Job;
use crate::lifecycle::UrlId;
use crate::search::segment::{NewSegment, Text};

/// A batch is full at whichever it reaches first, which bounds its time and memory.
const MOST_BYTES: usize = 3_000_000;
const MOST_URLS: usize = 5_000;

/// A stretch of the feed on its way to becoming a segment.
#[derive(Default)]
pub struct IndexBatch {
    after_seq: u64,
    last_seq: u64,
    urls: HashSet<UrlId>,
    bytes: usize,
    is_full: bool,
    /// Live texts that are not yet in `segment`.
    waiting: Vec<Text>,
    segment: NewSegment,
}

impl IndexBatch {
    pub fn is_full(&self) -> bool {
        self.is_full
    }

    /// The slow part, which needs no connection and so can be done on another thread.
    pub fn index(mut self) -> Self {
        self.waiting.drain(..).for_each(|text| self.segment.add(text));
        self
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

    /// Brings the index up to the head of the feed. It writes only if it is behind, and is able to.
    pub fn update_index(&self) -> Result<()> {
        // A crawl may move the head on for hours.
        let (_, head) = self.index_progress()?;
        while !self.is_read_only() && self.index_progress()?.0 < head {
            let mut batch = self.new_index_batch()?;
            self.fill_index_batch(&mut batch)?;
            self.save_index_batch(batch)?;
        }
        Ok(())
    }

    /// An empty batch that begins where the index ends.
    pub fn new_index_batch(&self) -> Result<IndexBatch> {
        let (indexed, _) = self.index_progress()?;
        Ok(IndexBatch { after_seq: indexed, last_seq: indexed, ..IndexBatch::default() })
    }

    /// Adds what follows in the feed, until the batch is full. Says whether there was anything.
    pub fn fill_index_batch(&self, batch: &mut IndexBatch) -> Result<bool> {
        let (_, head) = self.index_progress()?;
        if head <= batch.last_seq {
            return Ok(false);
        }
        let mut statement = self.db.prepare_cached(
            "SELECT url.id, seq, state = 'live', content_hash, coalesce(title, link_text), coalesce(text, '')
             FROM url INDEXED BY url_by_seq
             LEFT JOIN version ON version.url = url.id AND number = url.version AND state = 'live'
             WHERE seq > ? AND seq <= ? ORDER BY seq",
        )?;
        let mut rows = statement.query([batch.last_seq, head])?;
        while let Some(row) = rows.next()? {
            let (url, seq, is_live, hash, title, markdown): (UrlId, _, bool, Option<Vec<u8>>, _, String) =
                row.try_into()?;
            // A segment has one entry for a URL, so one that has changed again waits for the next.
            batch.is_full =
                batch.bytes >= MOST_BYTES || batch.urls.len() == MOST_URLS || !batch.urls.insert(url);
            if batch.is_full {
                return Ok(true);
            }
            batch.last_seq = seq;
            batch.bytes += markdown.len();
            if is_live {
                // A text without a hash is no copy of any other.
                let hash = hash
                    .and_then(|hash| hash.first_chunk().copied())
                    .map_or(url.0 as u64, u64::from_le_bytes);
                batch.waiting.push(Text { url, hash, title, markdown });
            }
        }
        batch.last_seq = head;
        Ok(true)
    }

    /// The batch is dropped if another process has indexed any of it meanwhile.
    pub fn save_index_batch(&self, batch: IndexBatch) -> Result<()> {
        let IndexBatch { after_seq, last_seq, urls, segment, .. } = batch.index();
        self.write(|| {
            let sql = "UPDATE store SET indexed_seq = ? WHERE indexed_seq = ?";
            if self.execute(sql, [last_seq, after_seq])? == 0 {
                return Ok(());
            }
            for url in urls {
                self.execute("DELETE FROM search_entry WHERE url = ?", [url])?;
            }
            if segment.directory.entries.is_empty() {
                return Ok(());
            }
            let id = self.add_segment(&segment.directory)?;
            for (entry, starts) in segment.directory.entries.iter().zip(&segment.starts) {
                let values = params![entry.url, id, Compact(Some(starts))];
                self.execute("INSERT INTO search_entry VALUES (?, ?, ?)", values)?;
            }
            self.add_postings(id, &segment.into_postings())
        })
    }
}
