//! What the audit, monitor and profile jobs have found, and what each remembers between visits.

use rusqlite::params;
use serde::{Deserialize, Serialize};

use super::values::{Json, Lenient};
use super::{Result, Store, Window};
use crate::conduct::terms::Reception;
use crate::config::Job;
use crate::jobs::monitor::{RECENT_DAYS, Snapshot};
use crate::jobs::{DatedFinding, Examined, Finding, JobStanding, Rule, Turnout};
use crate::lifecycle::{BodyId, RunId, UrlId};
use crate::time::{DAY, Timestamp};

/// How many of a site's scores make its trend.
const TREND: usize = 12;
/// The findings of site `?1` from run `?2` on, less the vacancies that have closed by `?3`.
const LISTED: &str = "finding.site = ?1 AND finding.run >= ?2 AND (open_until IS NULL OR open_until > ?3)";

/// A job's last visit to a site that ran its course.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LastVisit {
    pub at: Timestamp,
    pub reception: Reception,
    /// The job and the start URLs. When they change, the site is due at once.
    pub listing: String,
    /// The newest URL known when the site last answered. Any later one is a page that it has added.
    pub newest_url: Option<UrlId>,
}

/// Reports keep it, so later fields have defaults.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FindingRow {
    pub site: String,
    pub url: String,
    pub rule: Rule,
    pub detail: String,
    pub element: Option<String>,
    pub wcag: Option<String>,
    pub fix: Option<String>,
    pub job: Job,
    pub run: RunId,
    pub page_score: Option<u8>,
    #[serde(default)]
    pub found_at: Option<Timestamp>,
    /// The further elements of the page that have the very same fault.
    #[serde(default)]
    pub repeats: Vec<String>,
    /// The two versions that a change of text lies between, while the store has both.
    #[serde(default)]
    pub versions: Option<(u32, u32)>,
    #[serde(default)]
    pub open_until: Option<Timestamp>,
    #[serde(skip)]
    pub page: UrlId,
}

impl FindingRow {
    /// Whether two are listed under one heading: they are of one page, and of one visit to it.
    pub fn is_beside(&self, other: &Self) -> bool {
        (&self.url, self.run, self.rule.is_hindrance()) == (&other.url, other.run, other.rule.is_hindrance())
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct PageScore {
    pub url: String,
    pub score: u8,
    /// Before it last differed.
    pub earlier_score: Option<u8>,
    pub reading_age: Option<u8>,
    /// When the page last answered.
    pub checked_at: Option<Timestamp>,
}

impl Store {
    /// The key from which ownership tokens and requesters' hashes are made.
    pub fn secret(&self) -> Result<[u8; 32]> {
        self.one("SELECT key FROM secret", [], |row| row.get(0))
    }

    pub fn last_job_visit(&self, site: &str) -> Result<Option<LastVisit>> {
        let sql = "SELECT last_visit FROM job_site WHERE site = ? AND last_visit IS NOT NULL";
        self.lenient(sql, [site])
    }

    pub fn requests_to_site(&self, run: RunId, site: &str) -> Result<u64> {
        self.one("SELECT requests FROM visit WHERE run = ? AND site = ?", params![run, site], |row| {
            row.get(0)
        })
    }

    /// What a page answered, if this body has been asked the question with this hash.
    pub fn examination(&self, url: UrlId, body: BodyId, question: [u8; 32]) -> Result<Option<Examined>> {
        let sql = "SELECT answer FROM examination WHERE url = ? AND body = ? AND question = ?";
        self.lenient(sql, params![url, body, question])
    }

    pub fn save_examination(
        &self,
        url: UrlId,
        body: BodyId,
        question: [u8; 32],
        answer: &Examined,
    ) -> Result<()> {
        let (score, reading_age) = match answer {
            Examined::Audit(audit) => (Some(audit.score), audit.reading_age),
            _ => (None, None),
        };
        self.execute(
            "INSERT INTO examination (url, body, question, score, reading_age, answer) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
             ON CONFLICT DO UPDATE SET body = ?2, question = ?3, score = ?4, reading_age = ?5, answer = ?6,
                                       earlier_score = iif(score IS ?4, earlier_score, score)",
            params![url, body, question, score, reading_age, Json(answer)],
        )?;
        Ok(())
    }

    pub fn snapshot(&self, url: UrlId) -> Result<Option<Snapshot>> {
        self.lenient("SELECT json FROM snapshot WHERE url = ?", [url])
    }

    pub fn save_snapshot(&self, url: UrlId, snapshot: &Snapshot) -> Result<()> {
        self.execute("REPLACE INTO snapshot (url, json) VALUES (?, ?)", params![url, Json(snapshot)])
            .map(drop)
    }

    /// Replaces a site's findings. A monitor's changes stay, as its history.
    pub fn save_findings(
        &self,
        site: &str,
        run: RunId,
        findings: &[(UrlId, DatedFinding)],
        visit: Option<&LastVisit>,
    ) -> Result<()> {
        self.execute("DELETE FROM finding WHERE site = ? AND NOT is_change", [site])?;
        for (url, DatedFinding { finding, found_at, repeats, versions, open_until }) in findings {
            let Finding { rule, detail, element, fix } = finding;
            let (is_change, versions) = (rule.is_change(), versions.map(Json));
            self.execute(
                "INSERT INTO finding (site, run, url, rule, is_change, detail, element, fix, found_at, repeats, versions, open_until)
                 VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                params![site, run, url, rule, is_change, detail, element, fix, found_at, Json(repeats), versions, open_until],
            )?;
        }
        self.execute(
            "INSERT INTO job_site (site, run, last_visit) VALUES (?1, ?2, ?3)
             ON CONFLICT DO UPDATE SET run = ?2, last_visit = coalesce(?3, last_visit)",
            params![site, run, visit.map(Json)],
        )?;
        Ok(())
    }

    pub fn save_site_score(&self, site: &str, run: RunId, score: u8) -> Result<()> {
        self.execute("REPLACE INTO site_score (site, run, score) VALUES (?, ?, ?)", params![site, run, score])
            .map(drop)
    }

    /// Every listed site that a job other than the harvest has visited, by id, unless it is excluded.
    pub fn job_standings(&self, now: Timestamp) -> Result<Vec<JobStanding>> {
        let sql = "SELECT site.id, name, job, job_site.run, last_visited, last_visit, coalesce(is_complete, 1),
                          coalesce((SELECT min(run) FROM shown_finding WHERE site = site.id AND is_change
                                    AND job = 'monitor' AND found_at >= last_visited - ?), job_site.run)
                   FROM job_site JOIN site ON site.id = job_site.site
                   LEFT JOIN visit ON visit.run = job_site.run AND visit.site = site.id
                   WHERE is_listed AND job != 'harvest'
                   AND EXISTS (SELECT 1 FROM url WHERE site = site.id AND admission = 'start' AND gone_reason IS NOT 'excluded')
                   ORDER BY site.id";
        let recent = (DAY * RECENT_DAYS).as_millis() as u64;
        let mut standings = self.all(sql, [recent], |row| {
            let (site, name, job, run, visited_at, Lenient(visit), is_complete, listed_from) =
                row.try_into()?;
            let reception = Option::map(visit, |visit: LastVisit| visit.reception);
            Ok(JobStanding {
                site,
                name,
                job,
                run,
                findings: 0,
                is_blocked: reception == Some(Reception::TurnedAway),
                trend: Vec::new(),
                visited_at,
                turnout: Turnout::of(reception, is_complete),
                scored_in: None,
                listed_from,
                listed: 0,
            })
        })?;
        standings.iter_mut().try_for_each(|standing| self.add_figures(standing, now))?;
        Ok(standings)
    }

    fn add_figures(&self, standing: &mut JobStanding, now: Timestamp) -> Result<()> {
        let sql = format!(
            "SELECT count(*) FILTER (WHERE run = ?4), count(*) FROM shown_finding AS finding WHERE {LISTED}"
        );
        let values = params![standing.site, standing.listed_from, now, standing.run];
        (standing.findings, standing.listed) = self.one(&sql, values, |row| row.try_into())?;
        let sql = "SELECT score, run, started_at FROM site_score JOIN run ON run.id = site_score.run
                   WHERE site = ? ORDER BY site_score.run DESC LIMIT ?";
        let scores: Vec<(u8, RunId, Timestamp)> =
            self.all(sql, params![standing.site, TREND], |row| row.try_into())?;
        standing.scored_in = scores.first().map(|&(_, run, at)| (run, at));
        standing.trend = scores.iter().rev().map(|(score, ..)| *score).collect();
        Ok(())
    }

    /// A site's findings from runs `from` on: the newest run first, then the worst page.
    pub fn findings(
        &self,
        site: &str,
        from: RunId,
        now: Timestamp,
        window: Window,
    ) -> Result<Vec<FindingRow>> {
        let sql = format!(
            "SELECT url.id, url.url, rule, finding.detail, element, fix, job, finding.run, score, found_at, repeats, open_until,
                    (SELECT versions FROM version WHERE version.url = url.id AND number = versions ->> 0
                     AND url.gone_reason IS NOT 'excluded')
             FROM shown_finding AS finding JOIN url ON url.id = finding.url JOIN site ON site.id = finding.site
             LEFT JOIN examination ON examination.url = url.id WHERE {LISTED}
             ORDER BY finding.run DESC, rule NOT IN ('blocked', 'no_answer'), score, finding.id LIMIT ?4 OFFSET ?5"
        );
        self.all(&sql, params![site, from, now, window.take, window.skip], |row| {
            let rule: Rule = row.get(2)?;
            Ok(FindingRow {
                site: site.to_owned(),
                page: row.get(0)?,
                url: row.get(1)?,
                rule,
                wcag: rule.wcag().map(str::to_owned),
                detail: row.get(3)?,
                element: row.get(4)?,
                fix: row.get(5)?,
                job: row.get(6)?,
                run: row.get(7)?,
                page_score: row.get::<_, Option<_>>(8)?.filter(|_| !rule.is_hindrance()),
                found_at: row.get(9)?,
                repeats: row.get::<_, Json<_>>(10)?.0,
                open_until: row.get(11)?,
                versions: row.get::<_, Lenient<_>>(12)?.0,
            })
        })
    }

    /// The worst first.
    pub fn page_scores(&self, site: &str, most: u32) -> Result<Vec<PageScore>> {
        let sql = "SELECT url.url, score, earlier_score, reading_age, last_checked
                   FROM url JOIN examination ON examination.url = url.id
                   WHERE site = ? AND state = 'live' AND score IS NOT NULL ORDER BY score, url.id LIMIT ?";
        self.all(sql, params![site, most], |row| {
            let (url, score, earlier_score, reading_age, checked_at) = row.try_into()?;
            Ok(PageScore { url, score, earlier_score, reading_age, checked_at })
        })
    }
}
