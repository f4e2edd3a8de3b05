//! A run's report as data. It is made once, as the run closes, and kept.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use super::changes::{self, Change};
use crate::config::{Config, invocation};
use crate::estate::{ClearedUrl, Estate, Outlook, TodoItem, TroubledUrl, Troubles};
use crate::scope::Skip;
use crate::store::{
    self, Delivery, FindingRow, JobStanding, Run, RunId, RunState, SiteTally, Store, Totals, Window,
};
use crate::time::Timestamp;

const FINDINGS_FOR_EACH_SITE: Window = Window { skip: 0, take: 15 };

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    pub run: RunId,
    pub state: RunState,
    pub started_at: Timestamp,
    pub finished_at: Timestamp,
    pub totals: Totals,
    /// The judgement on the run, and the same in words. A report of format 1 has neither.
    #[serde(default)]
    pub outlook: Option<Outlook>,
    #[serde(default)]
    pub headline: String,
    /// What is wrong with the run as a whole.
    #[serde(default)]
    pub warnings: Vec<String>,
    /// The warnings, and what the to-do list says of overdue URLs and of sites whose pages we are not getting.
    pub alarms: Vec<String>,
    /// Of the whole allowlist, whichever sites the run was for.
    #[serde(default)]
    pub todo: Vec<TodoItem>,
    #[serde(default)]
    pub muted: usize,
    #[serde(default)]
    pub suggestions: usize,
    /// How to call gleaner with this run's settings.
    pub invocation: Option<String>,
    /// What the mail server said in refusing the report before this, or one of its recipients.
    pub last_refusal: Option<String>,
    pub blocked: Vec<TroubledUrl>,
    pub failed: Vec<TroubledUrl>,
    pub cleared: Vec<ClearedUrl>,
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

impl Report {
    /// For a run that the store knows nothing of.
    pub fn of_failure(cause: String, now: Timestamp) -> Self {
        let mut report = Self::empty(RunId(0), RunState::Failed, now, now);
        (report.outlook, report.headline) = (Some(Outlook::Failed), "the run FAILED".to_owned());
        report.warn(cause);
        report
    }

    /// A run's report, or else the latest. One that no longer decodes gives the run's totals, and says so.
    pub fn stored(store: &Store, run: Option<RunId>) -> store::Result<Option<(Self, Delivery)>> {
        let Some((run, delivery)) = store.reported_run(run)? else { return Ok(None) };
        let report = match store.report::<Self>(run.id)? {
            Some(report) if report.outlook.is_some() => report,
            // Format 1 had only alarms.
            Some(report) => Self { warnings: report.alarms.clone(), ..report },
            None => {
                let mut report =
                    Self::empty(run.id, run.state, run.started_at, run.finished_at.unwrap_or(run.started_at));
                report.totals = run.totals.unwrap_or_default();
                report.warn(
                    "The stored report of this run cannot be read, so only its totals are given.".to_owned(),
                );
                report
            }
        };
        Ok(Some((report, delivery)))
    }

    fn empty(run: RunId, state: RunState, started_at: Timestamp, finished_at: Timestamp) -> Self {
        Self { run, state, started_at, finished_at, ..Self::default() }
    }

    /// A site's name, or else its id.
    pub fn name_of<'a>(&'a self, id: &'a str) -> &'a str {
        self.sites
            .binary_search_by(|site| site.site.as_str().cmp(id))
            .map_or(id, |place| &self.sites[place].name)
    }

    fn warn(&mut self, warning: String) {
        self.alarms.push(warning.clone());
        self.warnings.push(warning);
    }

    /// `warnings` are what the run itself has to say.
    pub fn compile(
        config: &Config,
        store: &Store,
        estate: &Estate,
        run: &Run,
        warnings: Vec<String>,
        now: Timestamp,
    ) -> store::Result<Self> {
        let mut report = Self::empty(run.id, run.state, run.started_at, now);
        (report.outlook, report.headline) =
            (Some(estate.assessment.outlook), estate.assessment.headline.clone());
        warnings.into_iter().for_each(|warning| report.warn(warning));
        if run.state == RunState::Abandoned {
            report.warn(
                "This run was interrupted, and could not be resumed. It is reported as far as it got.".into(),
            );
        }
        if estate.assessment.outlook == Outlook::OurNetwork {
            report.warn("Nearly every site failed at once, so the fault is probably our network. Check this machine's connection, DNS and clock. The harvest is as it was.".into());
        }
        for tally in store.tallies(run.id)? {
            report.add_site(store, tally)?;
        }
        report.add_todo(estate);
        // While the allowlist cannot be read, what needed a person still does.
        if run.state == RunState::Failed
            && estate.sites.is_empty()
            && let Some((last, _)) = Self::stored(store, None)?
        {
            (report.todo, report.muted, report.suggestions) = (last.todo, last.muted, last.suggestions);
        }
        (report.invocation, report.last_refusal) = (Some(invocation(&config.path)), store.last_refusal()?);
        report.add_troubles(&estate.troubles);
        changes::add_to(&mut report.sites, store, run.id)?;
        for standing in store.job_standings(now)?.into_iter().filter(|standing| standing.run == run.id) {
            let first_findings = store.findings(&standing.site, run.id, now, FINDINGS_FOR_EACH_SITE)?;
            report.jobs.push(JobReport { standing, first_findings });
        }
        report.needs_browser =
            store.wanting_browser(run.id)?.into_iter().map(|(site, url)| PageOfSite { site, url }).collect();
        report.unread = store.unread()?;
        report.totals = report.sites.iter().map(|site| site.totals).sum();
        Ok(report)
    }

    fn add_site(&mut self, store: &Store, tally: SiteTally) -> store::Result<()> {
        let SiteTally { id, name, totals, live, notes, fault } = tally;
        if let Some(detail) = fault {
            self.warn(format!("A fault of ours cut short the work on {name}: {detail}"));
            self.faults.push(Fault { site: id.clone(), detail });
        }
        for (reason, count) in store.skipped_by_reason(&id)? {
            *self.skipped.entry(reason).or_default() += count;
        }
        self.sites.push(SiteReport { site: id, name, totals, live, notes, changes: Vec::new() });
        Ok(())
    }

    fn add_todo(&mut self, estate: &Estate) {
        (self.todo, self.muted, self.suggestions) = (estate.todo(), estate.muted(), estate.suggestions);
        if let overdue @ 1.. = estate.overdue() {
            self.alarms.push(format!("{overdue} live URLs have not been checked for more than 28 days."));
        }
        let lost = self.todo.iter().filter(|task| task.health.is_lost());
        self.alarms.extend(
            lost.map(|TodoItem { name, health, detail, .. }| format!("{name} is {health}: {detail}.")),
        );
    }

    /// Every block on the run's sites, and the failures that the run itself met.
    fn add_troubles(&mut self, troubles: &Troubles) {
        let mut sites: HashMap<&str, &mut Totals> =
            self.sites.iter_mut().map(|site| (site.site.as_str(), &mut site.totals)).collect();
        for troubled in
            troubles.blocked.iter().chain(troubles.failed.iter().filter(|url| url.met_in == self.run))
        {
            let Some(totals) = sites.get_mut(troubled.site.as_str()) else { continue };
            let (list, count) = match troubled.reason.is_block() {
                true => (&mut self.blocked, &mut totals.blocked),
                false => (&mut self.failed, &mut totals.failed),
            };
            list.push(troubled.clone());
            *count += 1;
        }
        self.cleared.clone_from(&troubles.cleared);
    }
}
