//! What an operator can do about a site without changing the allowlist.

use std::fmt;

use chrono::DateTime;
use chrono_tz::Tz;

use super::{Estate, Outlook};
use crate::conduct::terms::Reception;
use crate::config::{Config, Job, Site, Tense, parse_period};
use crate::lifecycle::health::Health;
use crate::lifecycle::{Event, Facts};
use crate::store::{Mute, Result, Store};
use crate::time::Timestamp;

/// When a mute ends, in the schedule's time zone.
#[derive(Clone, Copy)]
pub struct MuteEnd(DateTime<Tz>);

impl MuteEnd {
    pub fn parse(text: &str, config: &Config, now: Timestamp) -> Result<Self, String> {
        let zone = config.schedule.timezone;
        let start = parse_period(text, Tense::Future, now, zone)?.start;
        let end = Self(start.utc().with_timezone(&zone));
        if start > now { Ok(end) } else { Err(format!("{end} has passed. Give a later date.")) }
    }
}

impl fmt::Display for MuteEnd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.format("%-d %b %Y %H:%M").fmt(f)
    }
}

/// Takes a site off the to-do list until its health changes, or `until` comes, and returns that health. A site that
/// needs no person is left as it is.
pub fn mute(store: &Store, estate: &Estate, id: &str, until: Option<MuteEnd>) -> Result<Health> {
    let health = estate.site(id).map(|site| site.health).unwrap_or_default();
    if health.needs_a_person() {
        store.save_mute(id, Some(Mute { health, until: until.map(|end| end.0.into()) }))?;
    }
    Ok(health)
}

/// Forgets each mute that no longer holds, so that the same trouble is news if it comes back. A night when our own
/// network is down says nothing of any site.
pub fn lapse_mutes(store: &Store, estate: &Estate) -> Result<()> {
    if estate.assessment.outlook == Outlook::OurNetwork {
        return Ok(());
    }
    let has_lapsed = |id: &&String| estate.site(id).is_some_and(|site| !site.is_muted);
    store.muted_sites()?.iter().filter(has_lapsed).try_for_each(|id| store.save_mute(id, None))
}

/// Lifts our own holds on a site, so that the next crawl asks again, and says how many there were. A wait that the
/// site itself asked for still stands.
pub fn retry(store: &Store, site: &Site, now: Timestamp) -> Result<usize> {
    store.write(|| {
        let (facts, mut lifted) = (Facts { run: store.present_run()?, now }, 0);
        // A wall belongs to its host, whichever site met it.
        for host in store.challenging_hosts(&site.id)? {
            for id in store.challenged_urls(&host)? {
                store.apply(id, Event::HoldLifted, facts)?;
                lifted += 1;
            }
            store.forget_wall(&host)?;
        }
        let was_turned_away =
            store.last_job_visit(&site.id)?.is_some_and(|last| last.reception == Reception::TurnedAway);
        if site.job == Job::Profile && was_turned_away {
            store.forget_last_job_visit(&site.id)?;
            lifted += 1;
        }
        Ok(lifted)
    })
}
