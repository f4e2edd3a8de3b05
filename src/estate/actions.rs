//! What an operator can do about a site without changing the allowlist.

use super::standing::Standing;
use super::{Estate, Outlook};
use crate::conduct::terms::Reception;
use crate::config::{Job, Site};
use crate::lifecycle::{Event, Facts};
use crate::store::{Mute, Result, Store};
use crate::time::Timestamp;

/// Takes a site off the to-do list until its health changes, or `until` comes. False if it needs no person.
pub fn mute(store: &Store, site: &Standing, until: Option<Timestamp>) -> Result<bool> {
    let is_listed = site.health.needs_a_person();
    if is_listed {
        store.save_mute(&site.id, Some(Mute { health: site.health, until }))?;
    }
    Ok(is_listed)
}

/// Forgets each mute that no longer holds, so that the same trouble is news if it comes back. A night when our own
/// network is down says nothing of any site.
pub fn lapse_mutes(store: &Store, estate: &Estate) -> Result<()> {
    if estate.night.outlook == Outlook::OurNetwork {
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
