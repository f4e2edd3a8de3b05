//! A run's report as data. It is made once, as the run closes, and kept.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use crate::scope::Skip;
use crate::store::{
    self, ChangeKind, FindingRow, GoneReason, JobStanding, Run, RunId, RunState, SiteTally, Store, Totals,
    Trouble, TroubleRow, Window,
};
use crate::time::Timestamp;

/// The largest changes of each site are listed. `export --since` has them all.
const CHANGES_FOR_EACH_SITE: usize = 15;
/// A run of thousands of sites lists fewer for each, to keep to about this many.
const CHANGES_IN_ALL: usize = 30_000;
const FINDINGS_FOR_EACH_SITE: Window = Window { skip: 0, take: 15 };

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    pub run: RunId,
    pub state: RunState,
    pub started_at: Timestamp,
    pub finished_at: Timestamp,
    pub totals: Totals,
    pub alarms: Vec<String>,
    pub blocked: Vec<Entry>,
    pub failed: Vec<Entry>,
    pub cleared: Vec<Cleared>,
    pub needs_browser: Vec<PageOfSite>,
    pub sites: Vec<SiteReport>,
    pub jobs: Vec<JobReport>,
    /// The links on stored pages that are not followed.
    pub skipped: BTreeMap<Skip, u64>,
    /// Failures of our own, each of which ended the work on one site.
    #[serde(default)]
    pub faults: Vec<Fault>,
    /// Pages and documents that are stored, and whose text we have not yet read whole.
    #[serde(default)]
    pub unread: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fault {
    pub site: String,
    pub detail: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub site: String,
    pub url: String,
    pub reason: Trouble,
    pub detail: String,
    pub since: Timestamp,
    /// It began in this run.
    pub new: bool,
    pub found_on: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cleared {
    pub site: String,
    pub url: String,
    pub reason: Trouble,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PageOfSite {
    pub site: String,
    pub url: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SiteReport {
    pub site: String,
    pub name: String,
    pub totals: Totals,
    pub live: u64,
    pub notes: Vec<String>,
    pub changes: Vec<Change>,
}

/// An audited, monitored or profiled site that the run visited, with the first of its findings.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JobReport {
    #[serde(flatten)]
    pub standing: JobStanding,
    pub first_findings: Vec<FindingRow>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Change {
    pub url: String,
    pub title: Option<String>,
    pub is_document: bool,
    pub change: ChangeKind,
    pub gone_reason: Option<GoneReason>,
    pub words_added: u64,
    pub words_removed: u64,
}

impl Report {
    /// For a run that the store knows nothing of.
    pub fn of_failure(cause: String, now: Timestamp) -> Self {
        Self { alarms: vec![cause], ..Self::empty(RunId(0), RunState::Failed, now, now) }
    }

    fn empty(run: RunId, state: RunState, started_at: Timestamp, finished_at: Timestamp) -> Self {
        Self {
            run,
            state,
            started_at,
            finished_at,
            totals: Totals::default(),
            alarms: Vec::new(),
            blocked: Vec::new(),
            failed: Vec::new(),
            cleared: Vec::new(),
            needs_browser: Vec::new(),
            sites: Vec::new(),
            jobs: Vec::new(),
            skipped: BTreeMap::new(),
            faults: Vec::new(),
            unread: 0,
        }
    }

    pub fn compile(store: &Store, run: &Run, now: Timestamp) -> store::Result<Self> {
        let mut report = Self::empty(run.id, run.state, run.started_at, now);
        if run.state == RunState::Abandoned {
            report.alarms.push(
                "This run was interrupted, and could not be resumed. It is reported as far as it got.".into(),
            );
        }
        let tallies = store.tallies(run.id, now)?;
        let overdue: u64 = tallies.iter().map(|tally| tally.overdue).sum();
        if overdue > 0 {
            report.alarms.push(format!("{overdue} live URLs have not been checked for more than 28 days."));
        }
        for tally in tallies {
            report.add_site(store, tally)?;
        }
        report.add_changes(store)?;
        for standing in store.job_standings()?.into_iter().filter(|standing| standing.run == run.id) {
            let first_findings = store.findings(&standing.site, run.id, FINDINGS_FOR_EACH_SITE)?;
            report.jobs.push(JobReport { standing, first_findings });
        }
        report.cleared = store
            .cleared(run.id)?
            .into_iter()
            .map(|(site, url, reason)| Cleared { site, url, reason })
            .collect();
        report.needs_browser =
            store.wanting_browser(run.id)?.into_iter().map(|(site, url)| PageOfSite { site, url }).collect();
        report.unread = store.unread()?;
        report.totals = report.sites.iter().map(|site| site.totals).sum();
        Ok(report)
    }

    fn add_site(&mut self, store: &Store, tally: SiteTally) -> store::Result<()> {
        let SiteTally { id, name, mut totals, live, notes, fault, health, health_detail, .. } = tally;
        let rows = store.trouble(&id)?;
        let closes_site = |row: &TroubleRow| row.is_start && row.trouble == Trouble::RobotsUnavailable;
        // While a site is closed as a whole, nothing is known of the blocks within it.
        let is_closed = rows.iter().any(closes_site) && totals.unchanged == 0;
        for row in
            rows.into_iter().filter(|row| row.met_in == self.run || (row.trouble.is_block() && !is_closed))
        {
            let TroubleRow { url, trouble: reason, detail, since, began_in, found_on, .. } = row;
            let (list, count) = if reason.is_block() {
                (&mut self.blocked, &mut totals.blocked)
            } else {
                (&mut self.failed, &mut totals.failed)
            };
            list.push(Entry {
                site: id.clone(),
                url,
                reason,
                detail,
                since,
                new: began_in == self.run,
                found_on,
            });
            *count += 1;
        }
        if health.is_lost() && totals.requests > 0 {
            self.alarms.push(format!("{name} is {health}: {health_detail}."));
        }
        if let Some(detail) = fault {
            self.alarms.push(format!("A fault of ours cut short the work on {name}: {detail}"));
            self.faults.push(Fault { site: id.clone(), detail });
        }
        for (reason, count) in store.skipped_by_reason(&id)? {
            *self.skipped.entry(reason).or_default() += count;
        }
        self.sites.push(SiteReport { site: id, name, totals, live, notes, changes: Vec::new() });
        Ok(())
    }

    fn add_changes(&mut self, store: &Store) -> store::Result<()> {
        let most = (CHANGES_IN_ALL / self.sites.len().max(1)).clamp(1, CHANGES_FOR_EACH_SITE);
        let mut sites: HashMap<String, &mut SiteReport> =
            self.sites.iter_mut().map(|site| (site.site.clone(), site)).collect();
        store.each_change(self.run, |row| {
            let Some(site) = sites.get_mut(&row.site) else { return };
            *match row.kind {
                ChangeKind::New => &mut site.totals.new,
                ChangeKind::Changed => &mut site.totals.changed,
                ChangeKind::Gone => &mut site.totals.gone,
            } += 1;
            let change = Change {
                url: row.url,
                title: row.title,
                is_document: row.media.is_document(),
                change: row.kind,
                gone_reason: row.gone_reason.filter(|_| row.kind == ChangeKind::Gone),
                words_added: row.words_added,
                words_removed: row.words_removed,
            };
            let place = site.changes.partition_point(|listed| listed.weight() >= change.weight());
            site.changes.insert(place, change);
            site.changes.truncate(most);
        })
    }
}

impl Change {
    /// What has changed or gone matters more than what is new, and a document more than a page.
    fn weight(&self) -> (bool, bool, u64) {
        (self.change != ChangeKind::New, self.is_document, self.words_added + self.words_removed)
    }
}
