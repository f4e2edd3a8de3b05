//! A visit to one site: its start pages, its sitemaps, then every URL that is due.
//!
//! It is made of parts that each own their state. `Walk` is the loop that joins them, and none of them changes a URL's
//! record except by giving an event to the store.

mod answers;
mod check;
mod discovery;
mod doubts;
mod editions;
mod fetcher;
mod frontier;
mod furniture;
mod harvest;
mod intake;
mod jobs;
mod notes;
mod readings;
mod resources;
mod restraint;
mod scripts;
mod settlement;
mod site_context;
mod sitemaps;
mod stand_ins;
mod stock;
mod traps;
mod twins;
mod urls;
mod walk;

use self::discovery::Discovery;
use self::fetcher::Fetcher;
use self::frontier::Rank;
use self::jobs::Inspection;
pub(super) use self::settlement::Course;
use self::site_context::SiteContext;
use self::sitemaps::Sitemaps;
use self::walk::Walk;
use super::context::Context;
use super::{Event, Result};
use crate::config::Site;
use crate::discover::exploring::Allowance;
use crate::lifecycle::verdict::Verdict;
use crate::lifecycle::{Record, UrlId};
use crate::scope::Scope;
use crate::time::Timestamp;

/// Fewer requests than this say little of a site's speed.
const REQUESTS_TO_TIME: u64 = 5;

pub(super) enum Ending {
    Complete,
    /// The allowance ran out, and more would be put to use.
    CutShort,
    /// Work is left, but this visit got none done.
    Stuck,
    /// A host asked for a wait, after which the site is worth coming back to.
    SetAside(Timestamp),
}

pub(super) struct Visit<'a> {
    walk: Walk<'a>,
    course: Course,
    is_first: bool,
}

impl<'a> Visit<'a> {
    /// Also gives the site's records as it finds them.
    async fn new(cx: SiteContext<'a>, allowance: u64, may_be_set_aside: bool) -> Result<(Self, Vec<Record>)> {
        let (memory, course) = (cx.store.site_memory(&cx.site.id)?, cx.learnt::<Course>()?);
        let records = stock::review(cx, &Scope::new(cx.site, &memory.start_redirects)).await?;
        let live = records.iter().filter(|record| record.is_live()).count() as u64;
        let fetcher = Fetcher::new(cx, allowance, may_be_set_aside, &records);
        let discovery = Discovery::new(cx, memory.start_redirects, &records)?;
        let mut walk =
            Walk::new(cx, fetcher, discovery, Allowance::new(!course.is_explored, live), &records)?;
        walk.tests_refusals = course.was_cut_by_refusals;
        Ok((Self { walk, course, is_first: memory.last_visited.is_none() }, records))
    }

    pub async fn pay(
        context: &'a Context<'a>,
        site: &'a Site,
        allowance: u64,
        may_be_set_aside: bool,
    ) -> Result<Ending> {
        let started = context.clock.uptime();
        let (mut visit, records) =
            Self::new(SiteContext::new(context, site), allowance, may_be_set_aside).await?;
        stock::begin(&mut visit.walk, &records)?;
        let mut inspection = Inspection::begin(&mut visit.walk)?;
        let stopped_by = match &mut inspection {
            Some(inspection) => visit.inspect(inspection, records).await.map(|()| None)?,
            None => visit.harvest(records).await?,
        };
        let pass = &visit.walk.fetcher.pass;
        let mean = (context.clock.uptime() - started).div_f64(pass.requests.max(1) as f64);
        let per_request = (pass.requests >= REQUESTS_TO_TIME).then(|| mean.max(pass.gap()));
        let ending = visit.wind_up(stopped_by, inspection, per_request).await?;
        let Fetcher { pass, deferred, .. } = &visit.walk.fetcher;
        (context.progress)(Event::Visited { site, requests: pass.requests, deferred: *deferred });
        Ok(ending)
    }

    /// Takes in copies whose OCR ended after the site's visit did. It sends no request.
    pub async fn take_scans(context: &'a Context<'a>, site: &'a Site, scans: &[UrlId]) -> Result<()> {
        let cx = SiteContext::new(context, site);
        let is_unread = |id: &&UrlId| {
            cx.record(**id).is_ok_and(|record| record.unread().is_some() && record.has_document())
        };
        let unread: Vec<UrlId> = scans.iter().filter(is_unread).copied().collect();
        if !unread.is_empty() {
            let (Self { mut walk, .. }, _) = Self::new(cx, 0, false).await?;
            for id in unread {
                walk.intake.doubts.believe(id);
                walk.readings.start(&cx.record(id)?, None);
            }
            walk.read_all().await?;
            cx.store.recount(&site.id)?;
        }
        Ok(())
    }

    /// Gives the verdict that ended it early, if one did.
    async fn harvest(&mut self, records: Vec<Record>) -> Result<Option<Verdict>> {
        let walk = &mut self.walk;
        let mut stopped_by = harvest::open(walk, records.iter().any(Record::is_live)).await?;
        if stopped_by.is_none() {
            stock::judge_again(walk, &records).await?;
            drop(records);
            Sitemaps::read(walk, self.is_first).await?;
            stopped_by = harvest::check_all(walk, &self.course).await?;
        }
        if let Some(verdict) = &stopped_by {
            harvest::release(walk, verdict).await?;
            let is_left = |record: &&Record| record.is_live() && record.check.run != Some(walk.cx.run);
            walk.fetcher.deferred = walk
                .fetcher
                .deferred
                .max(walk.cx.load_records().await?.iter().filter(is_left).count() as u64);
        }
        Ok(stopped_by)
    }

    async fn inspect(&mut self, inspection: &mut Inspection, records: Vec<Record>) -> Result<()> {
        let walk = &mut self.walk;
        walk.through(Rank::Start).await?;
        stock::judge_again(walk, &records).await?;
        let gets_left = walk.fetcher.pass.gets_left.take();
        Sitemaps::read(walk, self.is_first).await?;
        walk.fetcher.pass.gets_left = gets_left;
        inspection.check_pages(walk).await
    }

    /// A visit that is interrupted here is not complete, and each of these steps is safe to take again.
    async fn wind_up(
        &mut self,
        stopped_by: Option<Verdict>,
        inspection: Option<Inspection>,
        per_request: Option<std::time::Duration>,
    ) -> Result<Ending> {
        let (cx, walk) = (self.walk.cx, &mut self.walk);
        let ending = match walk.fetcher.come_back_at {
            Some(until) => Ending::SetAside(until),
            None if walk.fetcher.unaffordable == 0 || stopped_by.is_some() => Ending::Complete,
            None if walk.fetcher.checked == 0 => Ending::Stuck,
            None => Ending::CutShort,
        };
        let is_complete = matches!(ending, Ending::Complete);
        let (mut verdict, mut records) = harvest::judge(walk).await?;
        if let Some(event) = stopped_by.and_then(|verdict| verdict.event) {
            (verdict.event, verdict.is_sound) = (Some(event), false);
        }
        let links = cx.load_links().await?;
        settlement::settle(walk, &mut records, &links, &verdict, &mut self.course, is_complete).await?;
        let is_host_closed = notes::note_what_went_amiss(walk, &records)?;
        walk.intake.furniture.settle().await?;
        editions::settle(walk, records, links, &verdict).await?;
        self.course.was_cut_by_refusals = is_host_closed && walk.has_start_answered()?;
        if walk.fetcher.pass.has_closed_host {
            self.course.closed_host_at = Some(cx.now());
        }
        self.course.is_explored |= is_complete && verdict.is_sound;
        let Fetcher { pass, deferred, checked, .. } = &walk.fetcher;
        let is_whole = is_complete && verdict.is_sound && *deferred == 0 && !walk.restraint.has_cut_exploring;
        cx.store.write(|| -> Result<()> {
            inspection.map_or(Ok(()), |inspection| inspection.conclude(walk, is_complete))?;
            cx.learn(&self.course)?;
            if pass.requests > 0 || *checked > 0 {
                cx.store.save_visited(&cx.site.id, cx.now(), per_request)?;
            }
            cx.store.end_visit(cx.run, &cx.site.id, pass.bytes, *deferred, is_complete)?;
            cx.store.save_whole(&cx.site.id, is_whole)?;
            Ok(cx.store.recount(&cx.site.id)?)
        })?;
        Ok(ending)
    }
}
