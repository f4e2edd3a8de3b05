//! The judgement on the last run.

use std::collections::HashSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::site_status::SiteStatus;
use crate::config::Config;
use crate::lifecycle::health::Health;
use crate::plan::schedule::Cron;
use crate::store::{CrawlLock, Result, Run, RunState, Store};
use crate::time::{DAY, HOUR, Timestamp};

/// A run is late this long after it was due. A timer may start it later than `[schedule]` says.
const LATE_AFTER: Duration = HOUR.saturating_mul(12);
/// Fewer sites than this can all be down by chance.
const LEAST_FOR_AN_OUTAGE: usize = 3;

/// The first that applies is the one given.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr, strum::EnumIter,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Outlook {
    NoRun,
    Running,
    /// It was stopped before its end.
    Interrupted,
    Failed,
    /// The next run should have started by now.
    Late,
    /// Nearly every site failed at once.
    OurNetwork,
    /// A site has come onto the to-do list, or a fault of ours cut a visit short.
    Bad,
    /// It was asked for some sites only, or its budget reached fewer than half.
    SomeSites,
    /// Nothing new, but the to-do list is not empty.
    Unmended,
    Good,
}

impl Outlook {
    /// Someone should look today.
    pub fn is_alarming(self) -> bool {
        matches!(self, Self::Interrupted | Self::Failed | Self::Late | Self::OurNetwork | Self::Bad)
    }
}

#[derive(Clone, Debug)]
pub struct Assessment {
    pub outlook: Outlook,
    /// The outlook in a few words: "2 sites need a person, 1 of them new".
    pub headline: String,
    pub run: Option<Run>,
    /// The last run of the whole allowlist, which may be `run` itself.
    pub last_whole_run: Option<Run>,
}

impl Assessment {
    pub(super) fn judge(
        config: &Config,
        store: &Store,
        run: Option<Run>,
        sites: &[SiteStatus],
        now: Timestamp,
    ) -> Result<Self> {
        let visits = run.as_ref().map(|run| store.visits_of(run.id)).transpose()?.unwrap_or_default();
        let asked: HashSet<&str> =
            visits.iter().filter(|visit| visit.requests > 0).map(|visit| visit.site.as_str()).collect();
        let is_down = |site: &&SiteStatus| site.health == Health::Down && asked.contains(site.id.as_str());
        let down_since: Vec<Timestamp> =
            sites.iter().filter(is_down).filter_map(|site| site.health_since).collect();
        let reached = visits.iter().filter(|visit| visit.requests > 0 || visit.is_complete).count();
        let (down, faults) = (down_since.len(), visits.iter().filter(|visit| visit.has_fault).count());
        let tasks: Vec<_> = sites.iter().filter(|site| site.is_on_todo_list()).collect();
        let new = tasks.iter().filter(|site| site.is_new).count();

        let need = match (tasks.len(), new) {
            (0, _) => "no site needs a person".to_owned(),
            (1, 0) => "1 site still needs a person".to_owned(),
            (all, 0) => format!("{all} sites still need a person"),
            (1, _) => "1 site needs a person".to_owned(),
            (all, new) => format!("{all} sites need a person ({new} new)"),
        };
        let (outlook, headline) = match &run {
            None => (Outlook::NoRun, "no crawl has run yet".to_owned()),
            Some(run) => match run.state {
                RunState::Open if CrawlLock::holder(&config.data).is_some() => (
                    Outlook::Running,
                    format!("running, and has reached {reached} of {} sites", visits.len()),
                ),
                RunState::Open | RunState::Abandoned => {
                    (Outlook::Interrupted, format!("interrupted; {need}"))
                }
                RunState::Failed => (Outlook::Failed, "the run FAILED".to_owned()),
                _ if next_run_due(config, run) + LATE_AFTER < now => {
                    (Outlook::Late, format!("no crawl has run since {}", run.started_at.day()))
                }
                _ if is_outage(down_since, asked.len()) => (
                    Outlook::OurNetwork,
                    format!(
                        "{down} of {} sites failed at once, so the fault is probably our network",
                        asked.len()
                    ),
                ),
                _ if faults > 0 => (
                    Outlook::Bad,
                    format!("a fault of ours cut short {faults} of {} visits; {need}", visits.len()),
                ),
                _ if new > 0 => (Outlook::Bad, need),
                _ if !run.sites.is_empty() || reached * 2 < visits.len() => {
                    (Outlook::SomeSites, format!("only {reached} of {} sites visited; {need}", sites.len()))
                }
                _ if sites.is_empty() => (Outlook::Bad, "the allowlist has no sites".to_owned()),
                _ if tasks.is_empty() && sites.iter().any(|site| site.counts.newly_refused > 0) => {
                    (Outlook::Good, need)
                }
                _ if tasks.is_empty() => (Outlook::Good, "all well".to_owned()),
                _ => (Outlook::Unmended, need),
            },
        };
        Ok(Self { outlook, headline, run, last_whole_run: store.last_whole_run()? })
    }
}

/// Without a schedule, runs are taken to be nightly.
fn next_run_due(config: &Config, run: &Run) -> Timestamp {
    let ended = run.finished_at.unwrap_or(run.started_at);
    let cron = config.schedule.cron.as_ref().and_then(|(text, _)| text.parse::<Cron>().ok());
    cron.and_then(|cron| cron.next_after(ended, config.schedule.timezone)).unwrap_or(ended + DAY)
}

/// Four in five of the sites that were asked are down, and most of them went down on the same night.
fn is_outage(mut down_since: Vec<Timestamp>, asked: usize) -> bool {
    let down = down_since.len();
    if down < LEAST_FOR_AN_OUTAGE || down * 5 < asked * 4 {
        return false;
    }
    down_since.sort_unstable();
    down_since.windows(down / 2 + 1).any(|most| most[most.len() - 1].since(most[0]) < DAY / 2)
}
