//! One site's health as it is now: what its last visit found, and what time and the allowlist have done since.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::remedy::Remedy;
use super::troubles::TroubleCounts;
use crate::conduct::terms::{Reception, next_visit};
use crate::config::{Allowlist, Job, Site, SiteKind, host_name};
use crate::lifecycle::health::Health;
use crate::plan::revisit::LONGEST_WAIT;
use crate::store::{Overdue, Result, SiteRow, Store};
use crate::time::{DAY, Timestamp};

/// How late a job with its own interval may be, so that a few lost nights raise no task.
const LEEWAY: Duration = DAY.saturating_mul(7);

#[derive(Clone, Debug, Serialize)]
pub struct SiteStatus {
    pub id: String,
    pub name: String,
    pub kind: SiteKind,
    pub job: Job,
    pub health: Health,
    pub health_since: Option<Timestamp>,
    /// The cause, in words. It may quote the site.
    pub health_detail: String,
    /// Its health dates from last night.
    #[serde(skip)]
    pub is_new: bool,
    #[serde(skip)]
    pub remedy: Option<Remedy>,
    /// The remedy, ready for a shell.
    pub command: Option<String>,
    #[serde(rename = "muted")]
    pub is_muted: bool,
    pub muted_until: Option<Timestamp>,
    pub last_visited: Option<Timestamp>,
    /// Its last visit was sound, and left nothing unchecked or unexplored.
    pub was_seen_whole: bool,
    pub pages: u64,
    pub documents: u64,
    #[serde(flatten)]
    pub counts: TroubleCounts,
    /// Live URLs that have waited longer than promised for a check, though nothing is known to be wrong with them.
    pub overdue: u64,
    /// The check of the live URL that has waited longest.
    pub oldest_check: Option<Timestamp>,
}

/// A line of the to-do list.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TodoItem {
    pub site: String,
    pub name: String,
    pub health: Health,
    pub since: Timestamp,
    pub new: bool,
    pub detail: String,
    /// None where no command would mend it.
    pub command: Option<String>,
    /// All that it needs is a visit.
    #[serde(default)]
    pub awaits_crawl: bool,
}

/// Without counts of trouble, or remedies. A health that began after `new_after` is new.
pub(super) fn of_all(
    allowlist: &Allowlist,
    store: &Store,
    new_after: Timestamp,
    now: Timestamp,
) -> Result<Vec<SiteStatus>> {
    let (mut rows, overdue) = (store.site_rows()?, store.overdue(now - LONGEST_WAIT)?);
    let status = |site: &Site| {
        let row = rows.remove(&site.id).unwrap_or_default();
        let mute = row.mute;
        let mut status = SiteStatus::as_last_visited(site, row);
        if let Some(why) = exclusion(site, allowlist) {
            status.set_health(Health::Excluded, None, why);
        } else {
            let overdue = overdue.get(&site.id).filter(|_| matches!(site.job, Job::Harvest | Job::Audit));
            status.mark_if_stale(overdue, visit_due_by(site, &status, store)?, now);
        }
        status.is_new = status.health_since.is_some_and(|since| since > new_after);
        let mute =
            mute.filter(|mute| mute.health == status.health && mute.until.is_none_or(|until| now < until));
        (status.is_muted, status.muted_until) = (mute.is_some(), mute.and_then(|mute| mute.until));
        Ok(status)
    };
    allowlist.sites.iter().map(status).collect()
}

/// Why the site is never visited, if all its start URLs are on excluded hosts.
fn exclusion(site: &Site, allowlist: &Allowlist) -> Option<String> {
    let covering = site.start.iter().map(|start| allowlist.exclusions.covering(host_name(start)));
    let exclusion = *covering.collect::<Option<Vec<_>>>()?.first()?;
    Some(match exclusion.reason.as_str() {
        "" => format!("{} is excluded", exclusion.host),
        reason => format!("{} is excluded: {reason}", exclusion.host),
    })
}

fn visit_due_by(site: &Site, status: &SiteStatus, store: &Store) -> Result<Option<Timestamp>> {
    let Some(visited) = status.last_visited else { return Ok(None) };
    let last = (site.job == Job::Profile).then(|| store.last_job_visit(&site.id)).transpose()?.flatten();
    let next = next_visit(site, visited, last.map_or(Reception::Answered, |last| last.reception));
    Ok(Some(if next > visited { next + LEEWAY } else { visited + LONGEST_WAIT }))
}

impl SiteStatus {
    fn as_last_visited(site: &Site, row: SiteRow) -> Self {
        Self {
            id: site.id.clone(),
            name: site.name.clone(),
            kind: site.kind,
            job: site.job,
            health: row.health,
            health_since: row.health_since,
            health_detail: row.health_detail,
            is_new: false,
            remedy: None,
            command: None,
            is_muted: false,
            muted_until: None,
            last_visited: row.last_visited,
            was_seen_whole: row.was_seen_whole,
            pages: row.pages,
            documents: row.documents,
            counts: TroubleCounts::default(),
            overdue: 0,
            oldest_check: row.oldest_check,
        }
    }

    fn set_health(&mut self, health: Health, since: Option<Timestamp>, detail: String) {
        (self.health, self.health_since, self.health_detail) = (health, since, detail);
    }

    /// A site is stale only if nothing worse is known of it.
    fn mark_if_stale(&mut self, overdue: Option<&Overdue>, due_by: Option<Timestamp>, now: Timestamp) {
        self.overdue = overdue.map_or(0, |overdue| overdue.urls);
        if self.health.needs_a_person() {
            return;
        }
        let unchecked_since = overdue.map(|overdue| overdue.oldest_check + LONGEST_WAIT);
        let detail = match (self.last_visited, due_by) {
            (Some(visited), Some(due_by)) if due_by < now => {
                format!("it was last visited on {}", visited.day())
            }
            _ if self.overdue > 0 => format!(
                "{} of its {} pages and documents have gone unchecked for more than 28 days",
                self.overdue,
                self.pages + self.documents
            ),
            _ => return,
        };
        self.set_health(Health::Stale, unchecked_since.into_iter().chain(due_by).min(), detail);
    }

    pub fn is_on_todo_list(&self) -> bool {
        self.health.needs_a_person() && !self.is_muted
    }

    pub fn task(&self) -> Option<TodoItem> {
        self.is_on_todo_list().then(|| TodoItem {
            site: self.id.clone(),
            name: self.name.clone(),
            health: self.health,
            since: self.health_since.or(self.last_visited).unwrap_or_default(),
            new: self.is_new,
            detail: self.health_detail.clone(),
            command: self.command.clone(),
            awaits_crawl: self.remedy == Some(Remedy::Crawl),
        })
    }
}

impl TodoItem {
    /// "since last night", "for 12 days".
    pub fn age(&self, now: Timestamp) -> String {
        match (now.since(self.since) + DAY / 2).div_duration_f64(DAY) as u64 {
            0 => "since last night".to_owned(),
            1 => "for a day".to_owned(),
            days => format!("for {days} days"),
        }
    }

    /// What a person should do. It ends in a colon where the command follows.
    pub fn advice(&self) -> &'static str {
        match (self.health, self.command.is_some()) {
            (Health::Moved, _) if self.awaits_crawl => {
                "Its start URL has been changed, and the next crawl will try it. To try it now:"
            }
            (Health::Suspect, _) => "Open it in a browser. If it has changed hands, give it a new start URL.",
            (Health::Moved, true) => "If the new address is theirs:",
            (Health::Moved, false) => "Find its SEND pages in a browser, and give it a new start URL.",
            (Health::Blocked, true) => "Ask its web team to let us in, and then:",
            (Health::Blocked, false) => "Ask its web team to let us in. Every run tries again.",
            (Health::Down, false) => "Open it in a browser. If it works there, tell its web team.",
            (Health::Empty | Health::Thin, true) => "If its SEND pages are there:",
            (Health::Empty | Health::Thin, false) => "Check that its start URL is its SEND section.",
            _ => "Visit it now:",
        }
    }
}
