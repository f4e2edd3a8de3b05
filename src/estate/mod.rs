//! The state of all the listed sites: each one's health, what is blocked, and how the last night went.
//!
//! The email, the console, `status` and the metrics all take their figures from an [`Estate`], so they agree.

mod actions;
mod assessment;
mod remedy;
mod site_status;
mod troubles;

use std::collections::HashMap;

pub use actions::{MuteEnd, lapse_mutes, mute, retry};
pub use assessment::{Assessment, Outlook};
pub use remedy::Remedy;
pub use site_status::{SiteStatus, TodoItem};
pub use troubles::{ClearedUrl, TroubleCounts, TroubleKind, TroubledUrl, Troubles};

use crate::config::{Allowlist, Config};
use crate::lifecycle::health::Health;
use crate::maintain::suggest::{Suggestion, suggestions};
use crate::store::{Result, Run, RunId, Store};
use crate::time::Timestamp;

pub struct Estate {
    /// In the allowlist's order.
    pub sites: Vec<SiteStatus>,
    pub troubles: Troubles,
    /// How many changes `allowlist suggest` has to offer.
    pub suggestions: usize,
    pub assessment: Assessment,
}

impl Estate {
    /// As things stand. Whatever began in the last run of the whole allowlist, or later, is new.
    pub fn survey(config: &Config, allowlist: &Allowlist, store: &Store, now: Timestamp) -> Result<Self> {
        let new_from = store.last_whole_run()?.map_or(RunId(0), |run| run.id);
        Self::new(config, allowlist, store, store.last_run()?, new_from, now)
    }

    /// For the report of a run that is closing. Only what began in that run is new.
    pub fn after(
        run: &Run,
        config: &Config,
        allowlist: &Allowlist,
        store: &Store,
        now: Timestamp,
    ) -> Result<Self> {
        Self::new(config, allowlist, store, Some(run.clone()), run.id, now)
    }

    fn new(
        config: &Config,
        allowlist: &Allowlist,
        store: &Store,
        run: Option<Run>,
        new_from: RunId,
        now: Timestamp,
    ) -> Result<Self> {
        let mut sites = site_status::of_all(allowlist, store, store.end_of_run_before(new_from)?, now)?;
        let troubles = Troubles::of(store, &sites, new_from)?;
        let (counts, offered) = (troubles.counts_by_site(), suggestions(allowlist, store)?);
        let mut offered_to: HashMap<&str, Vec<&Suggestion>> = HashMap::new();
        offered.iter().for_each(|offer| offered_to.entry(&offer.site.id).or_default().push(offer));
        let listed = remedy::StartHosts::of(allowlist);
        for (status, site) in sites.iter_mut().zip(&allowlist.sites) {
            status.counts = counts.get(site.id.as_str()).copied().unwrap_or_default();
            let offered = offered_to.get(site.id.as_str()).map_or(&[][..], Vec::as_slice);
            status.remedy = Remedy::find(site, status, &listed, store, offered)?;
            status.command = status.remedy.as_ref().map(|remedy| remedy.command(config, &site.id));
        }
        let assessment = Assessment::judge(config, store, run, &sites, now)?;
        Ok(Self { sites, troubles, suggestions: offered.len(), assessment })
    }

    pub fn site(&self, id: &str) -> Option<&SiteStatus> {
        self.sites.iter().find(|site| site.id == id)
    }

    /// The sites that need a person and are not muted: the new first, then the worst, then the longest.
    pub fn todo(&self) -> Vec<TodoItem> {
        let mut tasks: Vec<TodoItem> = self.sites.iter().filter_map(SiteStatus::task).collect();
        tasks.sort_by_key(|task| (!task.new, task.health, task.since));
        tasks
    }

    pub fn muted(&self) -> usize {
        self.sites.iter().filter(|site| site.is_muted).count()
    }

    pub fn with_health(&self, health: Health) -> usize {
        self.sites.iter().filter(|site| site.health == health).count()
    }

    pub fn overdue(&self) -> u64 {
        self.sites.iter().map(|site| site.overdue).sum()
    }
}
