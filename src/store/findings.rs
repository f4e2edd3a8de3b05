//! What the audit, monitor and profile jobs have found, and what each remembers between visits.

use rusqlite::params;
use serde::{Deserialize, Serialize};

use super::values::Json;
use super::{Result, Store, Window};
use crate::conduct::terms::Reception;
use crate::config::Job;
use crate::jobs::monitor::Snapshot;
use crate::jobs::{Examined, Finding, Rule};
use crate::lifecycle::{BodyId, RunId, UrlId};
use crate::time::Timestamp;

/// How many of a site's scores make its trend.
const TREND: usize = 12;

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
}

/// Where one site's job stands.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JobStanding {
    pub site: String,
    pub name: String,
    pub job: Job,
    /// The last run to visit it.
    pub run: RunId,
    pub findings: u64,
    pub is_blocked: bool,
    /// An audit's latest scores, the oldest first.
    pub trend: Vec<u8>,
}

impl JobStanding {
    /// One line for people.
    pub fn summary(&self) -> String {
        let count =
            |what: &str| format!("{} {what}{}", self.findings, if self.findings == 1 { "" } else { "s" });
        match (self.job, self.trend.as_slice()) {
            _ if self.is_blocked => format!("{}: we were blocked", self.job),
            (Job::Audit, [.., before, now]) => {
                format!("audit: score {now} (was {before}), {}", count("finding"))
            }
            (Job::Audit, [now]) => format!("audit: score {now}, {}", count("finding")),
            (Job::Monitor, _) if self.findings == 0 => "monitor: nothing has changed".to_owned(),
            _ => format!("{}: {}", self.job, count("finding")),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct PageScore {
    pub url: String,
    pub score: u8,
    /// Before it last differed.
    pub earlier_score: Option<u8>,
    pub reading_age: Option<u8>,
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

    /// Replaces a site's findings. Changes, which a monitor reports once, stay as its history.
    pub fn save_findings(
        &self,
        site: &str,
        run: RunId,
        findings: &[(UrlId, Finding)],
        visit: Option<&LastVisit>,
    ) -> Result<()> {
        self.execute("DELETE FROM finding WHERE site = ? AND NOT is_change", [site])?;
        for (url, Finding { rule, detail, element, fix }) in findings {
            self.execute(
                "INSERT INTO finding (site, run, url, rule, is_change, detail, element, fix) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                params![site, run, url, rule, rule.is_change(), detail, element, fix],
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
    pub fn job_standings(&self) -> Result<Vec<JobStanding>> {
        let sql = "SELECT site.id, name, job, job_site.run,
                          (SELECT count(*) FROM shown_finding WHERE site = site.id AND run = job_site.run),
                          coalesce(last_visit ->> 'reception' = 'TurnedAway', 0),
                          (SELECT json_group_array(score ORDER BY run) FROM
                              (SELECT run, score FROM site_score WHERE site = site.id ORDER BY run DESC LIMIT ?))
                   FROM job_site JOIN site ON site.id = job_site.site WHERE is_listed AND job != 'harvest'
                   AND EXISTS (SELECT 1 FROM url WHERE site = site.id AND admission = 'start' AND gone_reason IS NOT 'excluded')
                   ORDER BY site.id";
        self.all(sql, [TREND], |row| {
            let (site, name, job, run, findings, is_blocked, Json(trend)) = row.try_into()?;
            Ok(JobStanding { site, name, job, run, findings, is_blocked, trend })
        })
    }

    /// A site's findings from runs `from` on: the newest run first, then the worst page.
    pub fn findings(&self, site: &str, from: RunId, window: Window) -> Result<Vec<FindingRow>> {
        let sql = "SELECT url.url, rule, finding.detail, element, fix, job, finding.run, score
                   FROM shown_finding AS finding JOIN url ON url.id = finding.url JOIN site ON site.id = finding.site
                   LEFT JOIN examination ON examination.url = url.id
                   WHERE finding.site = ? AND finding.run >= ?
                   ORDER BY finding.run DESC, rule NOT IN ('blocked', 'no_answer'), score, finding.id LIMIT ? OFFSET ?";
        self.all(sql, params![site, from, window.take, window.skip], |row| {
            let (url, rule, detail, element, fix, job, run, page_score) = row.try_into()?;
            let wcag = Rule::wcag(rule).map(str::to_owned);
            Ok(FindingRow {
                site: site.to_owned(),
                url,
                rule,
                detail,
                element,
                wcag,
                fix,
                job,
                run,
                page_score,
            })
        })
    }

    /// The worst first.
    pub fn page_scores(&self, site: &str, most: u32) -> Result<Vec<PageScore>> {
        let sql = "SELECT url.url, score, earlier_score, reading_age FROM url JOIN examination ON examination.url = url.id
                   WHERE site = ? AND state = 'live' AND score IS NOT NULL ORDER BY score, url.id LIMIT ?";
        self.all(sql, params![site, most], |row| {
            let (url, score, earlier_score, reading_age) = row.try_into()?;
            Ok(PageScore { url, score, earlier_score, reading_age })
        })
    }
}
