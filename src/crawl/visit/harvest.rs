//! The course of a harvest's visit, and the verdicts on it along the way.

use std::time::Duration;

use super::frontier::Rank;
use super::settlement::Course;
use super::stock;
use super::walk::{Stop, Walk};
use crate::crawl::Result;
use crate::discover::HOPS_FROM_HOME;
use crate::discover::exploring::Allowance;
use crate::lifecycle::departure::A_WEEK;
use crate::lifecycle::health::Health;
use crate::lifecycle::verdict::{Sign, Verdict};
use crate::lifecycle::{Found, Record, UrlId};
use crate::scope::{self, Admission};

/// So many live URLs, from all over the site, show whether it is still there.
const SAMPLE: usize = 6;

/// The verdict on the visit so far, with the records that it was made from.
pub(super) async fn judge(walk: &mut Walk<'_>) -> Result<(Verdict, Vec<Record>)> {
    let (cx, records, starts) = (walk.cx, walk.cx.load_records().await?, walk.discovery.starts());
    for start in records.iter().filter(|record| record.is_start() && walk.intake.twins.has_catch_all()) {
        walk.intake.doubts.held.mark_telling(start.id);
    }
    let (health, since) = cx.store.site_health(&cx.site.id)?;
    let doubted_for =
        since.filter(|_| health.is_lost()).map_or(Duration::ZERO, |since| cx.now().since(since));
    Ok((Verdict::of(&records, &starts, &walk.intake.doubts.held, cx.run, doubted_for), records))
}

/// Reads the start pages. If they are not as they were, finds out what has become of the site.
/// Gives the verdict that ends the visit, if there is one.
pub(super) async fn open(walk: &mut Walk<'_>, had_harvest: bool) -> Result<Option<Verdict>> {
    walk.through(Rank::Start).await?;
    let starts = walk.discovery.starts();
    let records: Vec<Record> = starts.iter().map(|id| walk.cx.record(*id)).collect::<Result<_>>()?;
    if walk.intake.doubts.held.is_empty() && records.iter().all(|start| start.answered_in(walk.cx.run)) {
        return Ok(None);
    }
    let (mut verdict, records) = judge(walk).await?;
    if !starts.iter().all(|id| matches!(verdict.sign(*id), Sign::Intact | Sign::Unknown))
        && !sample(walk, &records).await?.is_empty()
    {
        (verdict, _) = judge(walk).await?;
    }
    let is_taken_over =
        had_harvest && verdict.event.as_ref().is_some_and(|event| event.health == Health::Suspect);
    if !is_taken_over {
        for start in records.iter().filter(|start| {
            starts.contains(&start.id)
                && matches!(verdict.sign(start.id), Sign::Missing | Sign::Strayed | Sign::StandIn)
        }) {
            look_from_home(walk, start)?;
        }
        // The site may have a new shape, which only its new links can show.
        if verdict.event.is_some() && (had_harvest || !walk.has_start_answered()?) {
            walk.through(Rank::Exploring).await?;
            (verdict, _) = judge(walk).await?;
        }
    }
    if !had_harvest && walk.has_start_answered()? {
        return Ok(None);
    }
    if verdict.event.is_some() {
        return Ok(Some(verdict));
    }
    // Sitemaps may yet show that a new start URL answers like any other address.
    if starts.iter().any(|id| walk.intake.doubts.held.get(*id).is_some_and(|held| held.is_alien)) {
        return Ok(None);
    }
    // Only the other pages can show whether an edit of a start page is the site's new banner.
    let held = &walk.intake.doubts.held;
    if held.ids().iter().filter_map(|id| held.get(*id)).all(|held| held.edit.is_some() && !held.is_rewrite())
    {
        return Ok(None);
    }
    release(walk, &verdict).await.map(|_| None)
}

/// Checks everything that is due. Gives the verdict that ends the visit early, if there is one.
pub(super) async fn check_all(walk: &mut Walk<'_>, course: &Course) -> Result<Option<Verdict>> {
    stock::queue_all_due(walk).await?;
    loop {
        let stop = walk.through(Rank::Challenged).await?;
        if stop == Stop::NothingLeft && walk.intake.doubts.held.is_empty() {
            return Ok(None);
        }
        let sampled = if stop == Stop::BadRun {
            sample(walk, &walk.cx.load_records().await?).await?
        } else {
            Vec::new()
        };
        let (verdict, _) = judge(walk).await?;
        // After a week, each URL must be asked for, so that what has gone can be let go.
        let is_recent = course.mass_loss_since.is_none_or(|since| since.is_within(A_WEEK, walk.cx.now()));
        let has_vanished = !sampled.is_empty()
            && sampled.iter().all(|id| verdict.sign(*id).is_lost())
            && !verdict.has_new_pages;
        if verdict.event.is_some() || (has_vanished && is_recent) {
            return Ok(Some(verdict));
        }
        if stop == Stop::BadRun {
            walk.bear_with_bad_run();
        }
        if !release(walk, &verdict).await? && stop == Stop::NothingLeft {
            return Ok(None);
        }
    }
}

/// Takes in the held texts that the verdict believes, and discards the rest. Says whether it believed any.
pub(super) async fn release(walk: &mut Walk<'_>, verdict: &Verdict) -> Result<bool> {
    let believed = walk.intake.doubts.settle(verdict).await?;
    walk.intake.furniture.learn_from(&believed).await?;
    believed.iter().for_each(|record| walk.readings.start(record, None));
    walk.read_all().await?;
    Ok(!believed.is_empty())
}

/// Checks a few live URLs that are spread over the site, pages rather than documents, and says which.
async fn sample(walk: &mut Walk<'_>, records: &[Record]) -> Result<Vec<UrlId>> {
    let unchecked =
        records.iter().filter(|record| record.is_live() && !record.is_start() && !walk.cx.is_done(record));
    let mut kinds: [Vec<UrlId>; 4] = Default::default();
    unchecked.for_each(|record| {
        kinds[2 * usize::from(record.check.trouble.is_some()) + usize::from(record.has_document())]
            .push(record.id)
    });
    let mut sampled = Vec::new();
    for kind in kinds {
        let count = kind.len().min(SAMPLE - sampled.len());
        sampled.extend((0..count).map(|place| kind[(2 * place + 1) * kind.len() / (2 * count)]));
    }
    sampled.iter().for_each(|id| walk.discovery.urls.frontier.promote(*id, Rank::Start, 0.0));
    walk.through(Rank::Start).await?;
    Ok(sampled)
}

/// A section that has moved without a redirect is looked for as a visitor would.
fn look_from_home(walk: &mut Walk, start: &Record) -> Result<()> {
    let Some(home) = start
        .url
        .join("/")
        .ok()
        .filter(|home| !scope::is_home(&start.url) && scope::bar(walk.cx.site, home).is_none())
    else {
        return Ok(());
    };
    if walk.discovery.judge.roams() {
        let (id, _) = walk
            .discovery
            .urls
            .admit(&home, Found { hops: HOPS_FROM_HOME, ..Found::by(Admission::Signpost, None) })?;
        walk.discovery.urls.make_due(id)?;
        walk.restraint.allowance = Allowance::new(false, 0);
    }
    Ok(())
}
