//! Erasing what came from a host. Only the addresses that were in the feed remain, to say that they have gone.

use rusqlite::params;
use serde::Serialize;

use super::values::Json;
use super::{Error, Result, Store};
use crate::config::Exclusions;
use crate::lifecycle::{BodyId, RunId, UrlId};
use crate::time::Timestamp;

/// Run in order for each host, as `?1`. Jobs' tables and links go with their rows of `url`, or are named here.
const ERASURES: &[&str] = &[
    "DELETE FROM site_score WHERE site IN (SELECT site FROM url WHERE host = ?1 AND admission = 'start')",
    "DELETE FROM job_site WHERE site IN (SELECT site FROM url WHERE host = ?1 AND admission = 'start')",
    "UPDATE url SET found_on = NULL, link_text = '', link_heading = ''
     WHERE site IN (SELECT site FROM url WHERE host = ?1) AND found_on IN (SELECT url FROM url WHERE host = ?1)",
    "DELETE FROM version WHERE url IN (SELECT id FROM url WHERE host = ?1)",
    "DELETE FROM links WHERE url IN (SELECT id FROM url WHERE host = ?1)",
    "DELETE FROM skipped WHERE host = ?1 OR found_on IN (SELECT id FROM url WHERE host = ?1)",
    "DELETE FROM change WHERE kind != 'gone' AND url IN (SELECT id FROM url WHERE host = ?1)",
    "DELETE FROM examination WHERE url IN (SELECT id FROM url WHERE host = ?1)",
    "DELETE FROM snapshot WHERE url IN (SELECT id FROM url WHERE host = ?1)",
    "DELETE FROM finding WHERE url IN (SELECT id FROM url WHERE host = ?1)",
    "DELETE FROM learnt WHERE site IN (SELECT site FROM url WHERE host = ?1)",
    "DELETE FROM family WHERE instr(name, ?1)",
    "DELETE FROM url WHERE host = ?1 AND seq IS NULL",
    "UPDATE url SET history = NULL, address = NULL, found_on = NULL, link_text = '', link_heading = '', moved_to = NULL, detail = NULL,
                    version = 0, document_type = 'other', body = NULL, rendered = NULL, answered_by = NULL,
                    etag = NULL, last_modified = NULL, content_type = NULL, robots_tag = NULL, unread = NULL,
                    topics = 0, period = NULL, content_hash = NULL,
                    text_hash = NULL, leads_to = NULL, cleared = NULL, cleared_run = NULL WHERE host = ?1",
    "DELETE FROM resource WHERE host = ?1",
    "DELETE FROM robots WHERE host = ?1",
    "DELETE FROM scan WHERE host = ?1",
    "DELETE FROM route WHERE host = ?1",
    "UPDATE site SET health_detail = '' WHERE instr(health_detail, ?1)",
];

/// What the store holds from some hosts.
#[derive(Default)]
pub struct Holdings {
    pub hosts: Vec<String>,
    pub urls: u64,
    pub versions: u64,
}

impl Store {
    pub fn holdings(&self, from: &Exclusions) -> Result<Holdings> {
        let sql = "SELECT host FROM resource UNION SELECT host FROM robots UNION SELECT host FROM scan
                   UNION SELECT host FROM route";
        let mut hosts = [self.hosts()?, self.all(sql, [], |row| row.get(0))?].concat();
        hosts.retain(|host| from.covering(host).is_some());
        hosts.sort();
        hosts.dedup();
        let sql = "SELECT count(DISTINCT version.url), count(*) FROM url JOIN version ON version.url = url.id
                   WHERE host IN (SELECT value FROM json_each(?))";
        let (urls, versions) = self.one(sql, [Json(&hosts)], |row| row.try_into())?;
        Ok(Holdings { hosts, urls, versions })
    }

    /// Deletes it all in one transaction. The bytes stay in the file until `scrub`.
    pub fn erase(&self, from: &Exclusions, now: Timestamp) -> Result<()> {
        self.write(|| {
            self.apply_exclusions(from, now)?;
            self.drop_stray_parts()?;
            for host in self.holdings(from)?.hosts {
                let sql = "SELECT version.body FROM url JOIN version ON version.url = url.id WHERE host = ?1
                           UNION SELECT body FROM url WHERE host = ?1 UNION SELECT rendered FROM url WHERE host = ?1";
                let bodies: Vec<Option<BodyId>> = self.all(sql, [&host], |row| row.get(0))?;
                // An untitled file elsewhere is exported and indexed under the words of this host's link to it.
                let sql = "SELECT id FROM url WHERE site IN (SELECT site FROM url WHERE host = ?1) AND state = 'live'
                           AND found_on IN (SELECT url FROM url WHERE host = ?1) AND NOT EXISTS (
                               SELECT 1 FROM version WHERE version.url = url.id AND number = url.version AND title NOT NULL)";
                let named_here: Vec<UrlId> = self.all(sql, [&host], |row| row.get(0))?;
                for sql in ERASURES {
                    self.execute(sql, [&host])?;
                }
                bodies.into_iter().flatten().try_for_each(|body| self.release_body(body))?;
                named_here.into_iter().try_for_each(|id| self.announce(id))?;
            }
            self.update_index()
        })
    }

    /// Drops the lines of visits' notes that `is_unwanted` picks.
    pub fn erase_notes(&self, is_unwanted: impl Fn(&str) -> bool) -> Result<()> {
        let sql = "SELECT run, site, notes FROM visit WHERE notes != ''";
        let visits: Vec<(RunId, String, String)> = self.all(sql, [], |row| row.try_into())?;
        for (run, site, notes) in visits.into_iter().filter(|(.., notes)| is_unwanted(notes)) {
            let kept: Vec<&str> = notes.lines().filter(|note| !is_unwanted(note)).collect();
            self.execute(
                "UPDATE visit SET notes = ? WHERE run = ? AND site = ?",
                params![kept.iter().map(|note| format!("{note}\n")).collect::<String>(), run, site],
            )?;
        }
        Ok(())
    }

    /// The runs whose reports have `text` anywhere in them.
    pub fn reports_with(&self, text: &str) -> Result<Vec<RunId>> {
        self.all("SELECT run FROM report WHERE instr(json, ?)", [text], |row| row.get(0))
    }

    /// Each report's sites whose scores and findings have since been erased.
    pub fn erased_jobs(&self) -> Result<Vec<(RunId, String)>> {
        let sql = "SELECT run, job.value ->> 'site' FROM report, json_each(iif(json_valid(report.json), report.json, '{}'), '$.jobs') AS job
                   WHERE job.type = 'object' AND job.value ->> 'site' NOT IN (SELECT site FROM job_site)";
        self.all(sql, [], |row| row.try_into())
    }

    pub fn replace_report(&self, run: RunId, report: &impl Serialize) -> Result<()> {
        self.execute("UPDATE report SET json = ? WHERE run = ?", params![Json(report), run]).map(drop)
    }

    /// Rewrites the index, the file and its log, so that nothing deleted can be read from them.
    pub fn scrub(&self) -> Result<()> {
        self.drop_stale_postings()?;
        self.db.execute_batch("VACUUM")?;
        let is_busy = self.one("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
        if is_busy { Err(Error::BeingRead) } else { Ok(()) }
    }
}
