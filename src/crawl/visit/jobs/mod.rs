//! What the audit, monitor and profile add to a visit: a choice of pages, and findings at its end.

mod audit;
mod examiner;
mod monitor;
mod profile;

use std::collections::HashSet;

use self::examiner::Examiner;
use self::monitor::Monitor;
use super::frontier::Rank;
use super::site_context::SiteContext;
use super::stock;
use super::walk::{Stop, Walk};
use crate::conduct::terms::{PROFILE_REQUESTS, Reception};
use crate::config::Job;
use crate::crawl::{Result, due};
use crate::jobs::{DatedFinding, Finding, Question, Rule};
use crate::lifecycle::{Departure, Event, Record, Trouble, UrlId};
use crate::store::LastVisit;
use crate::time::Timestamp;

type Findings = Vec<(UrlId, DatedFinding)>;

enum Kind {
    Audit,
    Monitor(Monitor),
    Profile,
}

/// A visit's work for any job but the harvest.
pub(super) struct Inspection {
    kind: Kind,
    examiner: Examiner,
}

impl Inspection {
    /// Call before the first request. None for a harvest.
    pub fn begin(walk: &mut Walk) -> Result<Option<Self>> {
        let cx = walk.cx;
        let kind = match cx.site.job {
            Job::Harvest => return Ok(None),
            Job::Audit => Kind::Audit,
            Job::Monitor => Kind::Monitor(Monitor::default()),
            Job::Profile => {
                // An earlier part of this visit may have been cut short.
                let spent = cx.store.requests_to_site(cx.run, &cx.site.id)?;
                walk.fetcher.pass.gets_left = Some(PROFILE_REQUESTS.saturating_sub(spent));
                Kind::Profile
            }
        };
        walk.chosen = (!matches!(kind, Kind::Audit)).then(HashSet::new);
        Ok(Some(Self { kind, examiner: Examiner::default() }))
    }

    /// Checks the pages that the job wants, once the start pages and the sitemaps have been read.
    pub async fn check_pages(&mut self, walk: &mut Walk<'_>) -> Result<()> {
        match &mut self.kind {
            Kind::Monitor(monitor) => monitor.check_pages(walk, &mut self.examiner).await?,
            Kind::Profile => profile::check_pages(walk).await?,
            Kind::Audit => {
                stock::queue_all_due(walk).await?;
                check_queued(walk).await?;
            }
        }
        for record in walk.cx.records()?.iter().filter(|record| record.is_live()) {
            let question = match self.kind {
                Kind::Audit => Some(Question::Audit(walk.cx.context.word_list.clone())),
                Kind::Monitor(_) => Some(Question::Preview),
                Kind::Profile => profile::page_kind(walk, record).map(Question::Profile),
            };
            if let Some(question) = question {
                self.examiner.examine(walk.cx, record, question).await?;
            }
        }
        Ok(())
    }

    /// Writes the findings. Call in the transaction that ends the visit.
    pub fn conclude(mut self, walk: &Walk, is_complete: bool) -> Result<()> {
        let cx = walk.cx;
        let last = cx.store.last_job_visit(&cx.site.id)?.filter(|last| last.listing == due::listing(cx.site));
        let is_healthy = walk.has_start_answered()?;
        if let Some(chosen) = walk.chosen.as_ref().filter(|_| is_complete && is_healthy) {
            let is_dropped = |record: &&Record| {
                record.is_live()
                    && !record.is_start()
                    && record.check.run != Some(cx.run)
                    && !chosen.contains(&record.id)
            };
            for record in cx.records()?.iter().filter(is_dropped) {
                cx.apply(record.id, Event::Left(Departure::OutOfScope))?;
            }
        }
        let records = cx.records()?;
        let mut findings = hindrances(cx, &records, is_healthy);
        let was_turned_away = findings.iter().any(|(_, dated)| dated.finding.rule == Rule::Blocked);
        let newest_url = last.as_ref().and_then(|last| last.newest_url);
        findings.extend(match &self.kind {
            Kind::Monitor(monitor) => monitor.changes(cx, &self.examiner, &records, newest_url)?,
            Kind::Profile => profile::findings(cx, &self.examiner, &records),
            Kind::Audit => audit::findings(cx, &mut self.examiner, &records, is_healthy)?,
        });
        let reception = match last.map(|last| last.reception) {
            _ if is_healthy => Reception::Answered,
            _ if was_turned_away => Reception::TurnedAway,
            Some(Reception::NoAnswer(times)) => Reception::NoAnswer(times + 1),
            _ => Reception::NoAnswer(1),
        };
        let newest_url = records.last().map(|record| record.id).filter(|_| is_healthy).or(newest_url);
        let visit = LastVisit { at: cx.now(), reception, listing: due::listing(cx.site), newest_url };
        Ok(cx.store.save_findings(&cx.site.id, cx.run, &findings, is_complete.then_some(&visit))?)
    }
}

async fn check_chosen(walk: &mut Walk<'_>, records: &[&Record]) -> Result<()> {
    for record in records.iter().filter(|record| !record.is_start()) {
        walk.chosen.get_or_insert_default().insert(record.id);
        walk.discovery.urls.promote(record)?;
        // The job's own choice overrules the rota.
        walk.cx.apply(record.id, Event::Due)?;
    }
    check_queued(walk).await
}

/// Missing and changed pages are what these jobs report, so a run of them is no reason to stop.
async fn check_queued(walk: &mut Walk<'_>) -> Result<()> {
    while walk.through(Rank::Challenged).await? == Stop::BadRun {
        walk.bear_with_bad_run();
    }
    Ok(())
}

/// What kept this visit from pages. A block describes our access, so it does not affect a page's score.
fn hindrances(cx: SiteContext, records: &[Record], is_healthy: bool) -> Findings {
    let hindrance = |record: &Record| {
        let (trouble, detail) = (record.check.trouble()?, record.check.detail.as_deref().unwrap_or_default());
        // A page that robots.txt keeps from everyone is the owner's choice, and is on the report already.
        let finding =
            if record.check.is_refused() && (record.is_start() || trouble != Trouble::RobotsDisallowed) {
                Finding::new(Rule::Blocked, format!("we were blocked: {detail}"))
            } else if record.is_start() && !is_healthy {
                Finding::new(Rule::NoAnswer, format!("we got no page: {detail}"))
            } else {
                return None;
            };
        Some((record.id, finding.dated(cx.now())))
    };
    records.iter().filter(|record| record.check.run == Some(cx.run)).filter_map(hindrance).collect()
}

/// Whether a page is in the harvest and was there when last asked for.
fn is_current(record: &Record) -> bool {
    record.is_live() && record.check.trouble() != Some(Trouble::NotFound)
}

/// When our copy of a page was last known to be right.
fn last_seen(cx: SiteContext, record: &Record) -> Timestamp {
    record.check.last_checked.unwrap_or_else(|| cx.now())
}
