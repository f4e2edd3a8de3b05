//! What a run's report is made from.

use rusqlite::params;

use super::runs::Totals;
use super::{Result, Store};
use crate::extract::MediaType;
use crate::lifecycle::health::Health;
use crate::lifecycle::{ChangeKind, GoneReason, RunId, Trouble};
use crate::plan::revisit::LONGEST_WAIT;
use crate::time::Timestamp;

/// Trouble worth telling of. What was only being explored was never known to be wanted.
pub(super) const IS_TROUBLE: &str = "trouble IS NOT NULL AND outcome != 'pending'
    AND (admission NOT IN ('signpost', 'plain') OR state = 'live' OR trouble IN ('challenge', 'rate_limited'))";

/// One site in one run. Its changes and trouble are counted from their own lists.
pub struct SiteTally {
    pub id: String,
    pub name: String,
    pub totals: Totals,
    pub live_before: u64,
    pub live: u64,
    /// Live URLs that have gone unchecked for longer than promised.
    pub overdue: u64,
    pub notes: Vec<String>,
    pub fault: Option<String>,
    pub health: Health,
    pub health_detail: String,
}

pub struct TroubleRow {
    pub url: String,
    pub trouble: Trouble,
    pub detail: String,
    pub since: Timestamp,
    pub began_in: RunId,
    /// The last run to meet it.
    pub met_in: RunId,
    pub is_start: bool,
    pub found_on: Option<String>,
}

pub struct ChangeRow {
    pub site: String,
    pub url: String,
    pub title: Option<String>,
    pub media: MediaType,
    pub kind: ChangeKind,
    pub gone_reason: Option<GoneReason>,
    pub words_added: u64,
    pub words_removed: u64,
}

impl Store {
    pub fn tallies(&self, run: RunId, now: Timestamp) -> Result<Vec<SiteTally>> {
        let sql = "SELECT site.id, name, requests, bytes, deferred, live_before, notes,
                          count(url.id) FILTER (WHERE url.run = ?1 AND outcome = 'unchanged' AND state = 'live'
                              AND NOT EXISTS (SELECT 1 FROM change WHERE change.run = ?1 AND change.url = url.id)),
                          count(url.id) FILTER (WHERE state = 'live'),
                          count(url.id) FILTER (WHERE state = 'live' AND last_checked < ?2 AND trouble IS NULL
                                                AND url.run != ?1 AND NOT is_filler AND job IN ('harvest', 'audit')),
                          fault, health, health_detail
                   FROM visit JOIN site ON site.id = visit.site LEFT JOIN url ON url.site = visit.site
                   WHERE visit.run = ?1 GROUP BY visit.site";
        self.all(sql, params![run, now - LONGEST_WAIT], |row| {
            let (
                id,
                name,
                requests,
                bytes,
                deferred,
                live_before,
                notes,
                unchanged,
                live,
                overdue,
                fault,
                health,
                health_detail,
            ) = row.try_into()?;
            let totals = Totals { requests, bytes, deferred, unchanged, ..Totals::default() };
            let notes = String::as_str(&notes).lines().map(Into::into).collect();
            Ok(SiteTally {
                id,
                name,
                totals,
                live_before,
                live,
                overdue,
                notes,
                fault,
                health,
                health_detail,
            })
        })
    }

    /// A site's URLs that are blocked or failing.
    pub fn trouble(&self, site: &str) -> Result<Vec<TroubleRow>> {
        let sql = format!(
            "SELECT url, trouble, coalesce(detail, ''), trouble_since, trouble_run, run, admission = 'start', found_on
             FROM url WHERE site = ? AND {IS_TROUBLE} ORDER BY trouble, id"
        );
        self.all(&sql, [site], |row| {
            let (url, trouble, detail, since, began_in, met_in, is_start, found_on) = row.try_into()?;
            Ok(TroubleRow { url, trouble, detail, since, began_in, met_in, is_start, found_on })
        })
    }

    /// The site, URL and former block of each URL that a run found open again.
    pub fn cleared(&self, run: RunId) -> Result<Vec<(String, String, Trouble)>> {
        let sql =
            "SELECT site, url, cleared FROM url WHERE cleared_run = ? AND trouble IS NULL ORDER BY site, id";
        self.all(sql, [run], |row| row.try_into())
    }

    /// The site and URL of each page that a run could not read for want of a browser.
    pub fn wanting_browser(&self, run: RunId) -> Result<Vec<(String, String)>> {
        let sql = "SELECT site, url FROM url WHERE needs_browser AND run = ? AND outcome = 'skipped'
                   AND rendered IS NULL ORDER BY site, id";
        self.all(sql, [run], |row| row.try_into())
    }

    /// Hands over a run's changes one by one, as a first harvest has a great many.
    pub fn each_change(&self, run: RunId, mut take: impl FnMut(ChangeRow)) -> Result<()> {
        let sql = "SELECT site, url.url, coalesce(title, nullif(link_text, '')), url.media_type, kind, gone_reason, words_added, words_removed
                   FROM change JOIN url ON url.id = change.url
                   LEFT JOIN version ON version.url = url.id AND number = change.version WHERE change.run = ?";
        self.all(sql, [run], |row| {
            let (site, url, title, media, kind, gone_reason, words_added, words_removed) = row.try_into()?;
            take(ChangeRow { site, url, title, media, kind, gone_reason, words_added, words_removed });
            Ok(())
        })?;
        Ok(())
    }
}
