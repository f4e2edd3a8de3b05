//! What each site's standing is worked out from, and what an operator can change of it.

use std::collections::HashMap;

use rusqlite::params;
use url::Url;

use super::values::Json;
use super::{Result, Store};
use crate::lifecycle::health::Health;
use crate::lifecycle::{RunId, State, Trouble, UrlId};
use crate::scope::Admission;
use crate::time::Timestamp;

/// A site as its last visit left it.
#[derive(Default)]
pub struct SiteRow {
    pub last_visited: Option<Timestamp>,
    pub pages: u64,
    pub documents: u64,
    pub oldest_check: Option<Timestamp>,
    pub health: Health,
    pub health_since: Option<Timestamp>,
    pub health_detail: String,
    pub was_seen_whole: bool,
    pub mute: Option<Mute>,
}

#[derive(Clone, Copy)]
pub struct Mute {
    /// The health that the operator has seen.
    pub health: Health,
    pub until: Option<Timestamp>,
}

pub struct Overdue {
    pub urls: u64,
    pub oldest_check: Timestamp,
}

pub struct TroubleRow {
    pub id: UrlId,
    pub site: String,
    pub url: String,
    pub trouble: Trouble,
    pub status: Option<u16>,
    pub detail: String,
    pub since: Timestamp,
    pub began_in: RunId,
    /// The last run to meet it.
    pub met_in: RunId,
    /// That run did not try it, and it has met no challenge of its own.
    pub was_left_alone: bool,
    pub admission: Admission,
    pub found_on: Option<String>,
}

pub struct VisitSummary {
    pub site: String,
    pub requests: u64,
    pub is_complete: bool,
    pub has_fault: bool,
}

impl Store {
    pub fn site_rows(&self) -> Result<HashMap<String, SiteRow>> {
        let sql = "SELECT id, last_visited, pages, documents, oldest_check, site.health, health_since, health_detail,
                          was_seen_whole, mute.health, until FROM site LEFT JOIN mute ON mute.site = site.id";
        let rows = self.all(sql, [], |row| {
            let (muted, until) = (row.get::<_, Option<Health>>(9)?, row.get(10)?);
            let site = SiteRow {
                last_visited: row.get(1)?,
                pages: row.get(2)?,
                documents: row.get(3)?,
                oldest_check: row.get(4)?,
                health: row.get(5)?,
                health_since: row.get(6)?,
                health_detail: row.get(7)?,
                was_seen_whole: row.get(8)?,
                mute: muted.map(|health| Mute { health, until }),
            };
            Ok((row.get(0)?, site))
        })?;
        Ok(rows.into_iter().collect())
    }

    /// Each site's live URLs that were last checked before `cutoff`, and have no trouble or redirect to account for it.
    pub fn overdue(&self, cutoff: Timestamp) -> Result<HashMap<String, Overdue>> {
        let sql = "SELECT site.id, count(*), min(last_checked) FROM site CROSS JOIN url ON url.site = site.id
                   WHERE oldest_check < ?1 AND state = 'live' AND last_checked < ?1
                   AND trouble IS NULL AND outcome IS NOT 'redirected' AND NOT is_filler GROUP BY site.id";
        let rows = self.all(sql, [cutoff], |row| {
            Ok((row.get(0)?, Overdue { urls: row.get(1)?, oldest_check: row.get(2)? }))
        })?;
        Ok(rows.into_iter().collect())
    }

    /// The URLs that are blocked or failing and have no copy waiting to be read, by site and then by trouble.
    /// `is_wanted` is asked from the index, before a row is read, as there can be a great many broken links.
    pub fn troubled_urls(&self, is_wanted: fn(Trouble, Admission, State) -> bool) -> Result<Vec<TroubleRow>> {
        let sql = "SELECT trouble, admission, state, id FROM url INDEXED BY url_in_trouble WHERE trouble IS NOT NULL";
        let wanted = self.all(sql, [], |row| {
            is_wanted(row.get(0)?, row.get(1)?, row.get(2)?).then(|| row.get(3)).transpose()
        })?;
        let ids: Vec<UrlId> = wanted.into_iter().flatten().collect();
        let sql = "SELECT id, site, url, trouble, status, coalesce(detail, ''), trouble_since, trouble_run, coalesce(run, trouble_run),
                          challenged_at IS NULL AND coalesce(last_tried, 0) < coalesce((SELECT started_at FROM run WHERE run.id = url.run), 0),
                          admission, found_on
                   FROM url WHERE id IN (SELECT value FROM json_each(?)) AND trouble IS NOT NULL AND outcome != 'pending'
                   ORDER BY site, trouble, id";
        self.all(sql, [Json(ids)], |row| {
            Ok(TroubleRow {
                id: row.get(0)?,
                site: row.get(1)?,
                url: row.get(2)?,
                trouble: row.get(3)?,
                status: row.get(4)?,
                detail: row.get(5)?,
                since: row.get(6)?,
                began_in: row.get(7)?,
                met_in: row.get(8)?,
                was_left_alone: row.get(9)?,
                admission: row.get(10)?,
                found_on: row.get(11)?,
            })
        })
    }

    /// The id, site, address and former block of each URL that `from` or a later run found open again.
    pub fn cleared(&self, from: RunId) -> Result<Vec<(UrlId, String, String, Trouble)>> {
        let sql = "SELECT id, site, url, cleared FROM url INDEXED BY url_cleared
                   WHERE cleared_run >= ? AND trouble IS NULL ORDER BY site, id";
        self.all(sql, [from], |row| row.try_into())
    }

    /// A site's live pages that mention SEND and have answered well since `since`, in the order in which they were found.
    pub fn answering_send_pages(&self, site: &str, since: Timestamp) -> Result<Vec<(Url, Admission)>> {
        let sql = "SELECT url, admission FROM url WHERE site = ?1 AND state = 'live' AND media_type = 'text/html'
                   AND mentions_send AND trouble IS NULL AND absence IS NULL AND last_checked >= ?2 ORDER BY id";
        self.all(sql, params![site, since], |row| row.try_into())
    }

    pub fn visits_of(&self, run: RunId) -> Result<Vec<VisitSummary>> {
        self.all(
            "SELECT site, requests, is_complete, fault IS NOT NULL FROM visit WHERE run = ?",
            [run],
            |row| {
                let (site, requests, is_complete, has_fault) = row.try_into()?;
                Ok(VisitSummary { site, requests, is_complete, has_fault })
            },
        )
    }

    /// None unmutes the site.
    pub fn save_mute(&self, site: &str, mute: Option<Mute>) -> Result<()> {
        match mute {
            Some(Mute { health, until }) => self.execute(
                "REPLACE INTO mute (site, health, until) VALUES (?, ?, ?)",
                params![site, health, until],
            ),
            None => self.execute("DELETE FROM mute WHERE site = ?", [site]),
        }
        .map(drop)
    }

    pub fn muted_sites(&self) -> Result<Vec<String>> {
        self.all("SELECT site FROM mute", [], |row| row.get(0))
    }

    /// The hosts on which a site has URLs behind a challenge.
    pub fn challenging_hosts(&self, site: &str) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT host FROM url WHERE site = ? AND (trouble = 'challenge' OR challenged_at IS NOT NULL)";
        self.all(sql, [site], |row| row.get(0))
    }

    pub fn challenged_urls(&self, host: &str) -> Result<Vec<UrlId>> {
        self.all("SELECT id FROM url WHERE host = ? AND challenged_at IS NOT NULL", [host], |row| row.get(0))
    }

    /// Lets a resumed run ask a host that it had given up on.
    pub fn forget_wall(&self, host: &str) -> Result<()> {
        self.execute("UPDATE host SET is_walled = 0, failures = 0 WHERE name = ?", [host]).map(drop)
    }

    /// Makes a site due for its job at once.
    pub fn forget_last_job_visit(&self, site: &str) -> Result<()> {
        self.execute("UPDATE job_site SET last_visit = NULL WHERE site = ?", [site]).map(drop)
    }
}
