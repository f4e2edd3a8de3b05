//! A run's life: started or resumed under the lock, and closed with its report however it ends.

use std::rc::Rc;
use std::time::Duration;

use tokio::task::LocalSet;

use super::context::Context;
use super::due::due;
use super::night::Night;
use super::visit::Visit;
use super::{Error, Event, Options, Result, Surroundings, planning};
use crate::catalogue::topic::TopicWords;
use crate::config::{Allowlist, Config, Site};
use crate::discover::relevance::Vocabulary;
use crate::estate::{self, Estate};
use crate::fetch::Budget;
use crate::lifecycle::Facts;
use crate::lifecycle::clock_error::{self, ClockError};
use crate::plan::revisit::LONGEST_WAIT;
use crate::report::{self, Report};
use crate::store::{CrawlLock, Delivery, Run, RunState, Store};
use crate::time::{HOUR, Timestamp};

/// An older run is closed, not resumed: what it checked is no longer fresh.
const RESUMABLE_FOR: Duration = HOUR.saturating_mul(12);

pub struct Finished {
    pub report: Report,
    /// What came of sending it, and any others that waited.
    pub mailing: Result<report::Mailing, report::Error>,
}

/// Runs one crawl. Dropping the future interrupts it, and the next crawl resumes.
pub async fn crawl(config: &Config, options: &Options, around: &Surroundings) -> Result<Finished> {
    let clock = &around.network.clock;
    let _lock = CrawlLock::take(&config.data, clock.now())?;
    let ended = match LocalSet::new().run_until(harvest(config, options, around)).await {
        Err(error @ Error::UnknownSite(_)) => Err(error),
        Err(error) => {
            if let Err(unsent) = announce_failure(config, &error, clock.now()).await {
                (around.progress)(Event::Notice(&report::in_full(&unsent)));
            }
            Err(error)
        }
        finished => finished,
    };
    if let Err(unwritten) = report::write_metrics(config, clock.now()) {
        (around.progress)(Event::Notice(&report::in_full(&unwritten)));
    }
    ended
}

async fn harvest(config: &Config, options: &Options, around: &Surroundings) -> Result<Finished> {
    let allowlist = Allowlist::load(&config.allowlist)?;
    let vocabulary = Vocabulary::load(config.vocabulary.as_deref())?;
    let topic_words = TopicWords::load(config.topics.as_deref())?;
    let sites = allowlist.select(&options.sites).map_err(Error::UnknownSite)?;
    let store = Rc::new(Store::create(&config.data)?);
    let (mut options, mut around) = (options.clone(), around.clone());
    let clock_alarm = allow_for_wrong_clock(&store, &mut options, &mut around)?;
    let (options, around, clock) = (&options, &around, &around.network.clock);
    let (run, is_resumed) =
        open_run(config, &allowlist, &store, options, selection(&allowlist, &sites), clock.now())?;
    let sites = due(&sites, Some(&store), options, clock.now())?;
    store.update_catalogue(&allowlist, &topic_words)?;
    store.enrol(&allowlist, &sites, run.id)?;
    let context = Context::new(config, &allowlist, &vocabulary, run.id, store.clone(), around)?;
    // What nobody checks must not be served as current, but a slip in the allowlist is given time to be mended.
    for site in store.unlisted_sites(context.surely_now() - LONGEST_WAIT)? {
        store.retire_site(&site, Facts { run: run.id, now: clock.now() })?;
    }
    store.apply_exclusions(&allowlist.exclusions, clock.now())?;

    let spent = store.requests_spent(run.id)?;
    let budget =
        Budget { requests: run.max_requests.map(|most| most.saturating_sub(spent)), deadline: run.deadline };
    context.gate.limit_to(budget);
    let plan =
        planning::plan(config, Some(&store), &sites, planning::left_of(budget, clock.now()), clock.now())?;
    let expected_requests =
        plan.expected_requests().saturating_sub(if budget.requests.is_some() { 0 } else { spent });
    (around.progress)(Event::Started { run: run.id, is_resumed, sites: sites.len(), expected_requests });

    context.readers.start_catching_up()?;
    let night = async {
        Night::new(&context, &sites, &plan).pass().await?;
        tokio::time::timeout(context.time_to_read(), context.readers.finish()).await.unwrap_or(Ok(()))?;
        for (id, scans) in context.readers.take_scanned() {
            if let Some(site) = sites.iter().find(|site| site.id == id) {
                context.readers.contain(&id, Visit::take_scans(&context, site, &scans).await)?;
            }
        }
        Ok::<_, Error>(())
    };
    let ended = super::upkeep::alongside(&store, Box::pin(night)).await;
    context.readers.stop().await;
    ended?;

    store.apply_exclusions(&context.gate.exclusions(), clock.now())?;
    store.lift_exclusions(&context.gate.exclusions(), Facts { run: run.id, now: clock.now() })?;
    store.drop_unused_resources(context.surely_now())?;
    store.drop_stray_parts()?;
    store.prune_requests(context.surely_now() - config.requests_kept_for)?;
    if let Some(retention) = config.retention {
        store.prune(retention, context.surely_now())?;
    }
    let notes = match (allowlist.sites.is_empty(), plan.keeps_promise()) {
        (true, _) => Some(format!("The allowlist, {}, has no sites.", config.allowlist.display())),
        (_, false) => Some("This budget is too small to check every URL at least every 28 days.".to_owned()),
        (_, true) => None,
    };
    let report = close(
        config,
        &allowlist,
        &store,
        run,
        RunState::Finished,
        clock_alarm.into_iter().chain(notes),
        clock.now(),
    )?;
    report::write_files(&config.data, &report)?;
    Ok(Finished { report, mailing: report::deliver_outbox(config, &store).await })
}

/// Mends what a clock in the future wrote, or puts tonight's clock forward if it is behind. Gives the alarm to raise.
fn allow_for_wrong_clock(
    store: &Store,
    options: &mut Options,
    around: &mut Surroundings,
) -> Result<Option<String>> {
    let (clock, now) = (around.network.clock.clone(), around.network.clock.now());
    Ok(match clock_error::find(&store.run_times()?, now) {
        None => None,
        Some(ClockError::WasAhead(to)) => {
            store.redate(to, now)?;
            Some(
                "An earlier run was dated in the future by a wrong clock. Its dates have been mended."
                    .to_owned(),
            )
        }
        Some(ClockError::IsBehind(span)) => {
            // The true time is unknown, so an interrupted run is taken to be too old to resume.
            let span = span + RESUMABLE_FOR;
            around.network.clock = clock.put_forward(span);
            options.deadline = options.deadline.map(|deadline| deadline + span);
            Some(format!(
                "This machine's clock says {}, which is before earlier runs. Set it right.",
                now.minute()
            ))
        }
    })
}

/// The same for any two calls that ask for the same sites.
fn selection(allowlist: &Allowlist, sites: &[&Site]) -> String {
    let mut ids: Vec<&str> = sites.iter().map(|site| site.id.as_str()).collect();
    ids.sort_unstable();
    if sites.len() == allowlist.sites.len() { String::new() } else { ids.join(" ") }
}

/// A resumed run keeps its limits, and takes on any tighter ones from this call.
fn open_run(
    config: &Config,
    allowlist: &Allowlist,
    store: &Store,
    options: &Options,
    sites: String,
    now: Timestamp,
) -> Result<(Run, bool)> {
    let can_resume = |run: &Run| {
        run.sites == sites
            && now.since(run.started_at) < RESUMABLE_FOR
            && run.deadline.is_none_or(|end| now < end)
    };
    let resumed = match store.open_run()? {
        Some(run) if can_resume(&run) => Some(run),
        Some(run) => {
            report::write_files(
                &config.data,
                &close(config, allowlist, store, run, RunState::Abandoned, None, now)?,
            )?;
            None
        }
        None => None,
    };
    let is_resumed = resumed.is_some();
    store.write(|| {
        let mut run = resumed.map_or_else(|| store.start_run(now, &sites), Ok)?;
        let spent = store.requests_spent(run.id)?;
        let asked = options.max_requests.map(|more| spent.saturating_add(more).min(i64::MAX as u64));
        run.max_requests = run.max_requests.into_iter().chain(asked).min();
        run.deadline = run.deadline.into_iter().chain(options.deadline).min();
        store.save_limits(&run)?;
        Ok((run, is_resumed))
    })
}

fn close(
    config: &Config,
    as_started: &Allowlist,
    store: &Store,
    run: Run,
    state: RunState,
    alarms: impl IntoIterator<Item = String>,
    now: Timestamp,
) -> Result<Report> {
    let mut run = Run { state, finished_at: Some(now), ..run };
    // It is read again, so that what was mended or excluded during the run is off the to-do list.
    let allowlist = Allowlist::load(&config.allowlist).ok();
    let estate = Estate::after(&run, config, allowlist.as_ref().unwrap_or(as_started), store, now)?;
    let report = Report::compile(config, store, &estate, &run, alarms.into_iter().collect(), now)?;
    log::info!("run {} is {state}: {}", run.id, report.headline);
    report.alarms.iter().for_each(|alarm| log::warn!("{alarm}"));
    estate::lapse_mutes(store, &estate)?;
    run.totals = Some(report.totals);
    store.close_run(
        &run,
        &report,
        if config.email.is_some() { Delivery::Waiting } else { Delivery::Unaddressed },
    )?;
    Ok(report)
}

/// Tells the report's readers that a run could not be made, unless one is running.
pub async fn report_failure(config: &Config, error: &dyn std::error::Error, now: Timestamp) -> Result<()> {
    let _lock = CrawlLock::take(&config.data, now)?;
    let announced = announce_failure(config, error, now).await;
    report::write_metrics(config, now)?;
    announced
}

/// Through the outbox if the store allows it, and otherwise straight to the mail server.
async fn announce_failure(config: &Config, error: &dyn std::error::Error, now: Timestamp) -> Result<()> {
    let cause = format!("The run failed: {}", report::in_full(error));
    let queue = || -> Result<(Store, Report)> {
        let store = Store::create(&config.data)?;
        let report = store.write(|| {
            let run = store.open_run()?.map_or_else(|| store.start_run(now, ""), Ok)?;
            close(config, &Allowlist::default(), &store, run, RunState::Failed, Some(cause.clone()), now)
        })?;
        Ok((store, report))
    };
    match queue() {
        Ok((store, report)) => {
            report::deliver_outbox(config, &store).await?;
            Ok(report::write_files(&config.data, &report)?)
        }
        Err(_) => Ok(report::send_unrecorded(config, &Report::of_failure(cause, now)).await?),
    }
}
