//! The end of a visit: what has gone, what is in doubt, and the site's health.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::site_context::SiteContext;
use super::stock;
use super::walk::Walk;
use crate::config::{Conduct, Job};
use crate::crawl::Result;
use crate::lifecycle::departure::{A_WEEK, Departures, Leaving, has_lately_left_scope};
use crate::lifecycle::health::Diagnosis;
use crate::lifecycle::reach::{AwayLinks, Links, Reach};
use crate::lifecycle::verdict::Verdict;
use crate::lifecycle::{Absence, Departure, Event, Outcome, Record, State};
use crate::store::Learnt;
use crate::time::{DAY, Timestamp};

/// A site that has stayed small for this long has a new usual size.
const SIZE_MEMORY: Duration = DAY.saturating_mul(60);

/// How the site's recent visits have gone.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(in crate::crawl) struct Course {
    /// A visit has run to its end.
    pub is_explored: bool,
    /// The last was ended by refusals while the start page answered.
    pub was_cut_by_refusals: bool,
    /// When a visit last closed a host for the rest of its run.
    pub closed_host_at: Option<Timestamp>,
    /// When a sound visit first found much of the site away.
    pub mass_loss_since: Option<Timestamp>,
    /// The most that it has lately had live, and when.
    usual_size: Option<(usize, Timestamp)>,
}

impl Learnt for Course {
    const NAME: &'static str = "course 1";
}

/// Takes the records that the verdict was made from, and keeps them up to date. A large site is settled in several
/// transactions, and what a kill leaves undone is judged afresh on the next visit.
pub(super) async fn settle(
    walk: &mut Walk<'_>,
    records: &mut [Record],
    links: &Links,
    verdict: &Verdict,
    course: &mut Course,
    is_complete: bool,
) -> Result<()> {
    let (cx, now) = (walk.cx, walk.cx.now());
    let has_absences =
        records.iter().any(|record| record.check.away.is_some() && record.check.run == Some(cx.run));
    let mut standing_links = None;
    if has_absences {
        let reach = stock::reach(walk, records, links, AwayLinks::Lapse);
        let (changed, has_mass_loss) =
            settle_absences(cx, records, verdict, &reach, course.mass_loss_since).await?;
        course.mass_loss_since =
            has_mass_loss.then(|| course.mass_loss_since.filter(|since| *since <= now).unwrap_or(now));
        update(records, changed);
        standing_links = Some(reach);
    } else if is_complete {
        course.mass_loss_since = None;
    }
    if verdict.is_sound {
        let reach = stock::reach(walk, records, links, AwayLinks::Stand);
        let changed = settle_unlinked(cx, records, verdict, &reach).await?;
        update(records, changed);
        let is_left = |end: &url::Url| {
            records.iter().any(|record| record.url == *end && !record.is_live() && !reach.contains(record.id))
        };
        let start_redirects = &mut walk.discovery.start_redirects;
        if start_redirects.extract_if(.., |redirect| is_left(&redirect.end)).count() > 0 {
            cx.store.save_start_redirects(&cx.site.id, start_redirects)?;
        }
    }
    let live = records.iter().filter(|record| record.is_live()).count();
    let usual = course
        .usual_size
        .filter(|(size, at)| *size > live && at.is_within(SIZE_MEMORY, now))
        .unwrap_or((live, now));
    course.usual_size = Some(usual);
    let is_linked = |id| standing_links.as_ref().is_none_or(|reach| reach.contains(id));
    let usual_size = (is_complete || course.is_explored).then_some(usual.0);
    if let Some(diagnosis) =
        Diagnosis::of_visit(cx.site, records, &walk.discovery.starts(), verdict, usual_size, is_linked)
    {
        let (before, since) = cx.store.site_health(&cx.site.id)?;
        let since = since.filter(|_| diagnosis.health.continues(before)).unwrap_or(now);
        cx.store.save_health(&cx.site.id, &diagnosis, since)?;
    }
    mark_unreachable(cx, records).await?;
    cx.learn(course)
}

fn update(records: &mut [Record], changed: Vec<Record>) {
    for record in changed {
        if let Ok(at) = records.binary_search_by_key(&record.id, |record| record.id) {
            records[at] = record;
        }
    }
}

/// Gives the records that it has changed, and whether much of a sound site is away.
async fn settle_absences(
    cx: SiteContext<'_>,
    records: &[Record],
    verdict: &Verdict,
    reach: &Reach,
    mass_loss_since: Option<Timestamp>,
) -> Result<(Vec<Record>, bool)> {
    let (departures, mut changed) = (Departures::new(records, verdict, cx.context.surely_now()), Vec::new());
    // One whose answer has yet to be read may have come back.
    let is_open = |record: &&Record| {
        record.check.run == Some(cx.run)
            && record.standing.state != State::Gone
            && record.check.outcome != Some(Outcome::Pending)
    };
    let absent =
        records.iter().filter(is_open).filter_map(|record| Some((record, record.check.away.as_ref()?)));
    cx.write_each(absent, |(record, away)| {
        let leaving = match &away.to {
            // The other jobs keep no copies for anyone, and report a move as soon as they see it.
            Some(to) if cx.site.job != Job::Harvest && away.absence == Absence::Moved => {
                Some(Leaving { departure: Departure::Moved(to.clone()), heir: None })
            }
            _ => verdict
                .is_sound
                .then(|| departures.of_absent(record, reach.contains(record.id), mass_loss_since))
                .flatten(),
        };
        match leaving {
            Some(leaving) => changed.extend(leave(cx, record, leaving)?),
            None => changed.push(cx.apply(
                record.id,
                Event::StillAway { counts: verdict.is_sound && departures.counts_against(record) },
            )?),
        }
        Ok(())
    })
    .await?;
    Ok((changed, verdict.is_sound && departures.has_mass_loss()))
}

fn leave(cx: SiteContext, record: &Record, Leaving { departure, heir }: Leaving) -> Result<Vec<Record>> {
    let mut changed = Vec::new();
    if let Some(heir) = heir {
        let mut from = record.clone();
        if !from.is_live() {
            // Its own date is that of its leaving.
            from.standing.last_changed = cx.store.current_version(record)?.map(|version| version.fetched_at);
        }
        changed.push(cx.apply(heir.id, Event::Inherits { from: &from })?);
    }
    changed.push(cx.apply(record.id, Event::Left(departure))?);
    Ok(changed)
}

/// Gives the records that it has changed.
async fn settle_unlinked(
    cx: SiteContext<'_>,
    records: &[Record],
    verdict: &Verdict,
    reach: &Reach,
) -> Result<Vec<Record>> {
    let (departures, mut changed) =
        (std::cell::LazyCell::new(|| Departures::new(records, verdict, cx.context.surely_now())), Vec::new());
    cx.write_each(records, |record| {
        let is_linked = reach.contains(record.id);
        let marks_a_wall =
            record.check.challenged_at.is_some_and(|at| cx.now().since(at) < Conduct::CHALLENGE_REST);
        let is_pending = record.standing.state == State::New || record.check.trouble.is_some();
        let leaving = match record.is_live() {
            _ if is_linked => None,
            false if has_lately_left_scope(record, cx.now()) => departures.of_out_of_scope(record),
            true => departures.of_unlinked(record),
            false => (is_pending && !marks_a_wall && record.check.run != Some(cx.run))
                .then_some(Leaving { departure: Departure::Unlinked, heir: None }),
        };
        match leaving {
            Some(leaving) => changed.extend(leave(cx, record, leaving)?),
            None if record.is_live() && is_linked == record.standing.unlinked_since.is_some() => {
                changed.push(cx.apply(record.id, Event::Reached { is_linked })?);
            }
            None => {}
        }
        Ok(())
    })
    .await?;
    Ok(changed)
}

/// Tells the feed of copies that we have been unable to check for a week.
async fn mark_unreachable(cx: SiteContext<'_>, records: &[Record]) -> Result<()> {
    let (health, health_since) = cx.store.site_health(&cx.site.id)?;
    let lost_since = health_since.filter(|_| health.is_lost());
    let unmarked =
        records.iter().filter(|record| record.is_live() && record.standing.unreachable_since.is_none());
    let unreachable = unmarked.filter_map(|record| {
        let with_its_site = lost_since.filter(|since| {
            record.check.run != Some(cx.run)
                && record.check.last_checked.is_none_or(|at| at + DAY / 2 < *since)
        });
        let since = record.check.trouble.map(|(_, since, _)| since).into_iter().chain(with_its_site).min()?;
        (cx.now().since(since) >= A_WEEK).then_some((record.id, since))
    });
    cx.write_each(unreachable, |(id, since)| cx.apply(id, Event::Unreachable { since }).map(drop)).await
}
