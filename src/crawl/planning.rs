//! Puts what the store knows to the planner.

use std::time::Duration;

use serde::Serialize;

use super::due::due;
use super::visit::Course;
use super::{Error, Options, Result};
use crate::conduct::pace;
use crate::config::{Allowlist, Config, Site};
use crate::fetch;
use crate::plan::{Approach, Budget, Demand, Plan};
use crate::store::{self, Store};
use crate::time::Timestamp;

pub(super) fn plan(
    config: &Config,
    store: Option<&Store>,
    sites: &[&Site],
    budget: Budget,
    now: Timestamp,
) -> Result<Plan> {
    let demand = |site: &&Site| -> Result<Demand> {
        let recall = |store: &Store| -> store::Result<_> {
            Ok((store.site_memory(&site.id)?, store.site_history(&site.id)?, store.histories(&site.id)?))
        };
        let (memory, history, urls) = store.map(recall).transpose()?.unwrap_or_default();
        let course = store.map(|store| store.learnt::<Course>(&site.id)).transpose()?.unwrap_or_default();
        let approach = Approach {
            start_urls: site.start.len() as u32,
            // Each origin has its robots.txt, and a redirect costs a request.
            overhead: 1 + 2 * memory.start_redirects.len() as u32,
            per_request: memory
                .per_request
                .unwrap_or_default()
                .max(pace::with_margin(config.conduct(site.job).delay)),
            last_visited: memory.last_visited,
            closed_host_at: course.closed_host_at,
        };
        Ok(Demand::new(&history, urls, approach, now))
    };
    Ok(Plan::new(&sites.iter().map(demand).collect::<Result<Vec<_>>>()?, budget, config.sites_at_once))
}

pub(super) fn left_of(budget: fetch::Budget, now: Timestamp) -> Budget {
    Budget { requests: budget.requests, time: budget.deadline.map(|deadline| deadline.since(now)) }
}

/// What a crawl would do, if it were started now.
#[derive(Serialize)]
pub struct Forecast {
    pub requests: u64,
    pub seconds: u64,
    /// Whether this budget, each night, checks every URL at least every 28 days.
    pub checks_all_in_28_days: bool,
    pub sites: Vec<PlannedVisit>,
}

#[derive(Serialize)]
pub struct PlannedVisit {
    pub site: String,
    /// None for a site that is left out.
    pub requests: u64,
    pub seconds: u64,
    /// Its size is unknown, so the figures are a guess.
    pub first_visit: bool,
}

/// Sends no request, and writes nothing.
pub fn forecast(config: &Config, options: &Options, now: Timestamp) -> Result<Forecast> {
    let allowlist = Allowlist::load(&config.allowlist)?;
    let sites = allowlist.select(&options.sites).map_err(Error::UnknownSite)?;
    let store = Store::open_if_made(&config.data)?;
    let sites = due(&sites, store.as_ref(), options, now)?;
    let budget = left_of(fetch::Budget { requests: options.max_requests, deadline: options.deadline }, now);
    let plan = plan(config, store.as_ref(), &sites, budget, now)?;
    let planned = plan.visits().iter().map(|visit| {
        let (requests, time) =
            if visit.left_out { (0, Duration::ZERO) } else { (visit.requests, visit.time) };
        PlannedVisit {
            site: sites[visit.site].id.clone(),
            requests,
            seconds: time.as_secs(),
            first_visit: visit.first_visit,
        }
    });
    Ok(Forecast {
        requests: plan.expected_requests(),
        seconds: plan.expected_time().as_secs(),
        checks_all_in_28_days: plan.keeps_promise(),
        sites: planned.collect(),
    })
}
