//! The harvest's figures as a whole, for monitoring.

use super::{Result, Store};
use crate::plan::revisit::LONGEST_WAIT;
use crate::time::Timestamp;

/// Of the sites that were on the allowlist at the last run.
pub struct Figures {
    pub pages: u64,
    pub documents: u64,
    pub blocked: u64,
    pub blocked_sites: u64,
    pub unvisited_sites: u64,
    /// Live URLs that have waited longer than promised, though nothing is known to be wrong with them.
    pub overdue: u64,
    pub oldest_check: Option<Timestamp>,
    pub last_success: Option<Timestamp>,
}

impl Store {
    pub fn figures(&self, now: Timestamp) -> Result<Figures> {
        let sql = "SELECT coalesce(sum(pages), 0), coalesce(sum(documents), 0), coalesce(sum(blocked), 0),
                          count(*) FILTER (WHERE blocked > 0), count(*) FILTER (WHERE last_visited IS NULL),
                          (SELECT count(*) FROM site AS stale CROSS JOIN url ON url.site = stale.id
                           WHERE stale.is_listed AND stale.oldest_check < ?1 AND state = 'live'
                           AND last_checked < ?1 AND trouble IS NULL AND NOT is_filler),
                          min(oldest_check), (SELECT max(finished_at) FROM run WHERE state = 'finished')
                   FROM site WHERE is_listed";
        self.one(sql, [now - LONGEST_WAIT], |row| {
            let (
                pages,
                documents,
                blocked,
                blocked_sites,
                unvisited_sites,
                overdue,
                oldest_check,
                last_success,
            ) = row.try_into()?;
            Ok(Figures {
                pages,
                documents,
                blocked,
                blocked_sites,
                unvisited_sites,
                overdue,
                oldest_check,
                last_success,
            })
        })
    }
}
