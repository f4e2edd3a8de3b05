//! Which sites are due. The monitor and the profile come back at their own intervals.

use super::{Options, Result};
use crate::conduct::terms::next_visit;
use crate::config::{Job, Site};
use crate::store::Store;
use crate::time::Timestamp;

/// A monitored site that is asked for by name is visited at once. A profile's rests are promises, and hold.
pub(super) fn due<'a>(
    sites: &[&'a Site],
    store: Option<&Store>,
    options: &Options,
    now: Timestamp,
) -> Result<Vec<&'a Site>> {
    let mut due = Vec::with_capacity(sites.len());
    for &site in sites {
        let has_intervals = site.job == Job::Profile || site.job == Job::Monitor && options.sites.is_empty();
        let last = store
            .filter(|_| has_intervals)
            .map(|store| store.last_job_visit(&site.id))
            .transpose()?
            .flatten();
        if last.is_none_or(|last| {
            last.listing != listing(site) || next_visit(site, last.at, last.reception) <= now
        }) {
            due.push(site);
        }
    }
    Ok(due)
}

/// What a site is listed for, and where.
pub(super) fn listing(site: &Site) -> String {
    site.start.iter().fold(site.job.to_string(), |listing, start| format!("{listing} {start}"))
}
