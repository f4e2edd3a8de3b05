//! Sites, and each one's part in a run.

use std::time::Duration;

use rusqlite::params;

use super::values::{Compact, Json, Lenient};
use super::{Result, Store};
use crate::config::{Allowlist, Site};
use crate::lifecycle::RunId;
use crate::lifecycle::health::{Diagnosis, Health};
use crate::lifecycle::{Departure, Event, Facts};
use crate::plan::revisit::SiteHistory;
use crate::scope::StartRedirect;
use crate::time::Timestamp;

/// What earlier visits have learnt of a site.
#[derive(Clone, Debug, Default)]
pub struct SiteMemory {
    pub start_redirects: Vec<StartRedirect>,
    pub last_visited: Option<Timestamp>,
    pub per_request: Option<Duration>,
}

/// How far an earlier part of this run got with a site.
#[derive(Clone, Copy, Debug, Default)]
pub struct VisitRow {
    pub sitemaps_read: bool,
    pub is_complete: bool,
}

impl Store {
    /// Brings the sites into line with the allowlist, and enters those of this run.
    pub fn enrol(&self, allowlist: &Allowlist, in_run: &[&Site], run: RunId) -> Result<()> {
        self.write(|| {
            self.execute("UPDATE site SET is_listed = 0", [])?;
            for site @ Site { id, name, kind, job, .. } in &allowlist.sites {
                self.change_job(id, *job)?;
                self.execute(
                    "INSERT INTO site (id, name, kind, job) VALUES (?1, ?2, ?3, ?4)
                     ON CONFLICT DO UPDATE SET job = ?4, is_listed = 1",
                    params![id, name, kind, job],
                )?;
                self.describe_site(site)?;
            }
            for site in in_run {
                self.execute(
                    "INSERT OR IGNORE INTO visit (run, site, live_before, deferred)
                     SELECT ?, id, pages + documents, max(pages + documents, ?) FROM site WHERE id = ?",
                    params![run, site.start.len(), site.id],
                )?;
            }
            Ok(())
        })
    }

    /// The sites that have live URLs, though they are off the allowlist and have not been visited since `since`.
    pub fn unlisted_sites(&self, since: Timestamp) -> Result<Vec<String>> {
        let sql = "SELECT id FROM site WHERE NOT is_listed AND pages + documents > 0 AND last_visited < ?";
        self.all(sql, [since], |row| row.get(0))
    }

    /// Makes all of a site's URLs gone, as out of scope.
    pub fn retire_site(&self, site: &str, facts: Facts) -> Result<()> {
        self.write(|| {
            for id in
                self.all("SELECT id FROM url WHERE site = ? AND state != 'gone'", [site], |row| row.get(0))?
            {
                self.apply(id, Event::Left(Departure::OutOfScope), facts)?;
            }
            self.recount(site)
        })
    }

    pub fn site_memory(&self, site: &str) -> Result<SiteMemory> {
        let sql = "SELECT landings, last_visited, request_millis FROM site WHERE id = ?";
        let memory = self.optional(sql, [site], |row| {
            let (Lenient(start_redirects), last_visited, millis) = row.try_into()?;
            let per_request = Option::map(millis, Duration::from_millis);
            Ok(SiteMemory { start_redirects: start_redirects.unwrap_or_default(), last_visited, per_request })
        });
        Ok(memory?.unwrap_or_default())
    }

    pub fn save_start_redirects(&self, site: &str, start_redirects: &[StartRedirect]) -> Result<()> {
        self.execute("UPDATE site SET landings = ? WHERE id = ?", params![Json(start_redirects), site])
            .map(drop)
    }

    /// `per_request` is None if the visit was too short to time.
    pub fn save_visited(&self, site: &str, at: Timestamp, per_request: Option<Duration>) -> Result<()> {
        let sql =
            "UPDATE site SET last_visited = ?, request_millis = coalesce(?, request_millis) WHERE id = ?";
        self.execute(sql, params![at, per_request.map(|time| time.as_millis() as u64), site]).map(drop)
    }

    /// As its last visit found it, and since when.
    pub fn site_health(&self, site: &str) -> Result<(Health, Option<Timestamp>)> {
        self.one("SELECT health, health_since FROM site WHERE id = ?", [site], |row| row.try_into())
    }

    pub fn save_health(&self, site: &str, diagnosis: &Diagnosis, since: Timestamp) -> Result<()> {
        let sql = "UPDATE site SET health = ?, health_detail = ?, health_since = ? WHERE id = ?";
        self.execute(sql, params![diagnosis.health, diagnosis.detail, since, site]).map(drop)
    }

    pub fn explain_emptiness(&self, site: &str, why: &str) -> Result<()> {
        self.execute(
            "UPDATE site SET health_detail = ? WHERE id = ? AND health IN ('empty', 'thin')",
            [why, site],
        )
        .map(drop)
    }

    pub fn save_whole(&self, site: &str, was_seen_whole: bool) -> Result<()> {
        self.execute("UPDATE site SET was_seen_whole = ? WHERE id = ?", params![was_seen_whole, site])
            .map(drop)
    }

    pub fn site_history(&self, site: &str) -> Result<SiteHistory> {
        let read = |row: &rusqlite::Row| Ok(row.get::<_, Compact<_>>(0)?.0);
        Ok(self
            .optional("SELECT history FROM site WHERE id = ?", [site], read)?
            .flatten()
            .unwrap_or_default())
    }

    pub fn amend_site_history(&self, site: &str, amend: impl FnOnce(&mut SiteHistory)) -> Result<()> {
        let mut history = self.site_history(site)?;
        amend(&mut history);
        self.execute("UPDATE site SET history = ? WHERE id = ?", params![Compact(Some(history)), site])?;
        Ok(())
    }

    /// Brings a site's counts up to date.
    pub fn recount(&self, site: &str) -> Result<()> {
        self.execute(
            "UPDATE site SET (pages, documents, oldest_check) = (
                 SELECT count(*) FILTER (WHERE state = 'live' AND media_type = 'text/html'),
                        count(*) FILTER (WHERE state = 'live' AND media_type != 'text/html'),
                        min(last_checked) FILTER (WHERE state = 'live')
                 FROM url WHERE site = ?1) WHERE id = ?1",
            [site],
        )?;
        Ok(())
    }

    pub fn visit(&self, run: RunId, site: &str) -> Result<VisitRow> {
        let sql = "SELECT sitemaps_read, is_complete FROM visit WHERE run = ? AND site = ?";
        self.one(sql, params![run, site], |row| {
            Ok(VisitRow { sitemaps_read: row.get(0)?, is_complete: row.get(1)? })
        })
    }

    pub fn mark_sitemaps_read(&self, run: RunId, site: &str) -> Result<()> {
        self.execute("UPDATE visit SET sitemaps_read = 1 WHERE run = ? AND site = ?", params![run, site])
            .map(drop)
    }

    pub fn end_visit(
        &self,
        run: RunId,
        site: &str,
        bytes: u64,
        deferred: u64,
        is_complete: bool,
    ) -> Result<()> {
        let sql =
            "UPDATE visit SET bytes = bytes + ?, deferred = ?, is_complete = ? WHERE run = ? AND site = ?";
        self.execute(sql, params![bytes, deferred, is_complete, run, site]).map(drop)
    }

    /// Adds a line for the report, unless it is there already.
    pub fn add_note(&self, run: RunId, site: &str, note: &str) -> Result<()> {
        let sql = "UPDATE visit SET notes = notes || ?1 || char(10) WHERE run = ?2 AND site = ?3 AND NOT instr(notes, ?1)";
        self.execute(sql, params![note.replace(['\n', '\r'], " "), run, site]).map(drop)
    }

    /// Records a failure of ours. A site that is not in this run is entered for it.
    pub fn save_fault(&self, run: RunId, site: &str, fault: &str) -> Result<()> {
        let sql = "INSERT INTO visit (run, site, live_before, fault) SELECT ?1, id, pages + documents, ?3 FROM site WHERE id = ?2
                   ON CONFLICT DO UPDATE SET fault = ?3";
        self.execute(sql, params![run, site, fault]).map(drop)
    }

    pub fn count_request(&self, run: RunId, site: &str) -> Result<()> {
        self.execute(
            "UPDATE visit SET requests = requests + 1 WHERE run = ? AND site = ?",
            params![run, site],
        )?;
        Ok(())
    }
}
