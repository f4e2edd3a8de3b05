//! What is blocked, what fails, and what has cleared.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::site_status::SiteStatus;
use crate::lifecycle::health::Health;
use crate::scope::Admission;
use crate::store::{Result, RunId, State, Store, Trouble, TroubleRow, UrlId};
use crate::time::Timestamp;

/// The first three are blocked, as we may not ask for them. Only the first is the site's doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum TroubleKind {
    #[default]
    Refusal,
    /// We did not ask, as it is like addresses that met a challenge.
    Hold,
    /// Its host's robots.txt gave an error or no answer, which closes the host.
    DeadHost,
    Failure,
}

/// Reports keep it, less the fields that are skipped.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TroubledUrl {
    #[serde(skip)]
    pub id: UrlId,
    pub site: String,
    pub url: String,
    pub reason: Trouble,
    #[serde(default)]
    pub kind: TroubleKind,
    pub detail: String,
    /// Its first bad answer, whatever the cause has been since.
    pub since: Timestamp,
    /// A refusal or a failure that began last night. A hold or a dead host is never new.
    pub new: bool,
    /// The last run to meet it.
    #[serde(skip)]
    pub met_in: RunId,
    pub found_on: Option<String>,
}

/// A URL that was blocked, and answered last night.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ClearedUrl {
    #[serde(skip)]
    pub id: UrlId,
    pub site: String,
    pub url: String,
    pub reason: Trouble,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct TroubleCounts {
    /// Refusals, holds and dead hosts together.
    pub blocked: u64,
    pub newly_refused: u64,
    pub held: u64,
    pub on_dead_hosts: u64,
    pub cleared: u64,
    pub failed: u64,
    #[serde(skip)]
    pub challenged: u64,
}

/// Of the listed sites that are not excluded. Each list is by site id.
#[derive(Default)]
pub struct Troubles {
    pub blocked: Vec<TroubledUrl>,
    pub failed: Vec<TroubledUrl>,
    pub cleared: Vec<ClearedUrl>,
}

impl Troubles {
    pub(super) fn of(store: &Store, sites: &[SiteStatus], new_from: RunId) -> Result<Self> {
        let shown = sites.iter().filter(|site| site.health != Health::Excluded);
        let healths: HashMap<&str, Health> = shown.map(|site| (site.id.as_str(), site.health)).collect();
        let mut rows = store.troubled_urls(is_worth_reporting)?;
        // A site that is closed as a whole is listed by its start URLs: nothing is known of what lies within.
        let closes_site = |row: &&TroubleRow| {
            row.admission == Admission::Start && row.trouble == Trouble::RobotsUnavailable
        };
        let closed_in: HashMap<String, RunId> =
            rows.iter().filter(closes_site).map(|row| (row.site.clone(), row.met_in)).collect();
        rows.retain(|row| match healths.get(row.site.as_str()) {
            Some(health) if health.is_lost() => closed_in.get(&row.site).is_none_or(|run| row.met_in >= *run),
            health => health.is_some(),
        });
        let (blocked, failed) =
            rows.into_iter().map(|row| TroubledUrl::of(row, new_from)).partition(|url| url.reason.is_block());
        let cleared =
            store.cleared(new_from)?.into_iter().filter(|(_, site, ..)| healths.contains_key(site.as_str()));
        let cleared = cleared.map(|(id, site, url, reason)| ClearedUrl { id, site, url, reason }).collect();
        Ok(Self { blocked, failed, cleared })
    }

    pub fn counts(&self) -> TroubleCounts {
        let mut counts = TroubleCounts { cleared: self.cleared.len() as u64, ..TroubleCounts::default() };
        self.blocked.iter().chain(&self.failed).for_each(|url| counts.add(url));
        counts
    }

    pub(super) fn counts_by_site(&self) -> HashMap<&str, TroubleCounts> {
        let mut counts: HashMap<&str, TroubleCounts> = HashMap::new();
        self.blocked.iter().chain(&self.failed).for_each(|url| counts.entry(&url.site).or_default().add(url));
        self.cleared.iter().for_each(|url| counts.entry(&url.site).or_default().cleared += 1);
        counts
    }
}

/// A link that was only being explored may never have been wanted, so only a wall or a rate limit on it is reported.
fn is_worth_reporting(trouble: Trouble, admission: Admission, state: State) -> bool {
    state == State::Live
        || !matches!(admission, Admission::Signpost | Admission::Plain)
        || matches!(trouble, Trouble::Challenge | Trouble::RateLimited)
}

impl TroubleCounts {
    fn add(&mut self, url: &TroubledUrl) {
        self.blocked += u64::from(url.reason.is_block());
        self.challenged += u64::from(url.reason == Trouble::Challenge);
        match url.kind {
            TroubleKind::Refusal => self.newly_refused += u64::from(url.new),
            TroubleKind::Hold => self.held += 1,
            TroubleKind::DeadHost => self.on_dead_hosts += 1,
            TroubleKind::Failure => self.failed += 1,
        }
    }
}

impl TroubledUrl {
    fn of(row: TroubleRow, new_from: RunId) -> Self {
        let kind = match row.trouble {
            Trouble::Challenge if row.was_left_alone => TroubleKind::Hold,
            trouble if trouble.is_refusal(row.status) => TroubleKind::Refusal,
            trouble if trouble.is_block() => TroubleKind::DeadHost,
            _ => TroubleKind::Failure,
        };
        let new = row.began_in >= new_from && matches!(kind, TroubleKind::Refusal | TroubleKind::Failure);
        let TroubleRow { id, site, url, trouble: reason, detail, since, met_in, found_on, .. } = row;
        Self { id, site, url, reason, kind, detail, since, new, met_in, found_on }
    }
}
