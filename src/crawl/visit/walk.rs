//! The loop at the heart of a visit: take the next URL, check it, and take in what has been read.

use std::collections::HashSet;

use super::check::{Check, Checked};
use super::discovery::Discovery;
use super::fetcher::Fetcher;
use super::frontier::Rank;
use super::intake::Intake;
use super::readings::{Readings, Wait};
use super::resources::Resources;
use super::restraint::Restraint;
use super::scripts;
use super::site_context::SiteContext;
use super::sitemaps::Feeds;
use crate::config::Conduct;
use crate::crawl::Result;
use crate::crawl::readers::Extracted;
use crate::discover::Role;
use crate::discover::exploring::Allowance;
use crate::lifecycle::{Event, Outcome, Record, State, Trouble, UrlId};
use crate::scope::{self, Admission};

/// So many bad answers in a row call for a verdict before more requests are spent.
const BAD_RUN: u32 = 12;
/// The start page is asked whether we are still welcome this many times running before we give up.
const MOST_CONTROLS: u32 = 6;

/// Why the loop stopped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stop {
    NothingLeft,
    BadRun,
}

pub(super) struct Walk<'a> {
    pub cx: SiteContext<'a>,
    pub fetcher: Fetcher<'a>,
    pub discovery: Discovery<'a>,
    pub restraint: Restraint<'a>,
    pub intake: Intake<'a>,
    pub readings: Readings<'a>,
    /// The URLs to check besides the start pages, for a job that does not check all that is in scope.
    pub chosen: Option<HashSet<UrlId>>,
    /// Bad answers in a row, and how many make a bad run.
    bad_answers: u32,
    bad_run: u32,
    refusals_in_a_row: u32,
    /// Whether the last visit was ended by refusals of some pages while the start page answered.
    pub tests_refusals: bool,
    controls_in_a_row: u32,
}

impl<'a> Walk<'a> {
    pub fn new(
        cx: SiteContext<'a>,
        fetcher: Fetcher<'a>,
        discovery: Discovery<'a>,
        allowance: Allowance,
        records: &[Record],
    ) -> Result<Self> {
        let mut restraint = Restraint::new(cx, allowance);
        records.iter().for_each(|record| restraint.observe(record));
        Ok(Self {
            cx,
            fetcher,
            discovery,
            restraint,
            intake: Intake::new(cx, records)?,
            readings: Readings::new(cx),
            chosen: None,
            bad_answers: 0,
            bad_run: BAD_RUN,
            refusals_in_a_row: 0,
            tests_refusals: false,
            controls_in_a_row: 0,
        })
    }

    pub fn resources(&mut self) -> Resources<'_, 'a> {
        Resources { cx: self.cx, fetcher: &mut self.fetcher, urls: &mut self.discovery.urls }
    }

    /// Whether a start page has given a true answer in this run.
    pub fn has_start_answered(&self) -> Result<bool> {
        let Discovery { judge, urls, start_redirects, .. } = &self.discovery;
        for known in judge
            .scope
            .starts()
            .chain(start_redirects.iter().map(|redirect| redirect.end.clone()))
            .filter_map(|start| urls.known(&start))
        {
            if self.cx.record(known.id)?.answered_in(self.cx.run) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Goes on after a bad run that the verdict has cleared, until one that is much longer.
    pub fn bear_with_bad_run(&mut self) {
        (self.bad_answers, self.bad_run) = (0, self.bad_run.saturating_mul(4));
    }

    /// Deals with every URL down to the rank `last`, and with the links that they yield.
    pub async fn through(&mut self, last: Rank) -> Result<Stop> {
        loop {
            // Thousands of URLs in a row may need no request, and other visits must still get their turns.
            tokio::task::coop::consume_budget().await;
            self.pass_on_leads()?;
            let is_bad_run = last > Rank::Start && self.bad_answers >= self.bad_run;
            let next = self.discovery.urls.frontier.next_rank().filter(|rank| *rank <= last && !is_bad_run);
            // A page still being read may hold something better than a signpost or a second try.
            let wait =
                next.map_or(
                    Wait::Everything,
                    |rank| if rank > Rank::Usual { Wait::Pages } else { Wait::Nothing },
                );
            if let Some((record, extracted)) = self.readings.next(wait).await? {
                self.take_reading(record, extracted).await?;
                continue;
            }
            self.cx.context.readers.check()?;
            match next.and_then(|_| self.discovery.urls.frontier.take(self.fetcher.requests_left())) {
                Some(id) => self.deal_with(id).await?,
                None => return Ok(if is_bad_run { Stop::BadRun } else { Stop::NothingLeft }),
            }
        }
    }

    /// Takes in all that is being read, and sends no request for what that leads to.
    pub async fn read_all(&mut self) -> Result<()> {
        self.pass_on_leads()?;
        while let Some((record, extracted)) = self.readings.next(Wait::Everything).await? {
            self.take_reading(record, extracted).await?;
            self.pass_on_leads()?;
        }
        Ok(())
    }

    fn pass_on_leads(&mut self) -> Result<()> {
        for id in std::mem::take(&mut self.discovery.traps.released) {
            self.discovery.urls.frontier.add(id, Rank::Usual, 0.0);
        }
        for id in std::mem::take(&mut self.discovery.urls.to_rejudge) {
            self.readings.start(&self.cx.record(id)?, None);
        }
        Ok(())
    }

    async fn deal_with(&mut self, id: UrlId) -> Result<()> {
        let (cx, record) = (self.cx, self.cx.record(id)?);
        if cx.is_done(&record)
            || self.is_unwanted(&record)?
            || self.restraint.holds_back(&record, &mut self.discovery)?
        {
            return Ok(());
        }
        if self.restraint.is_beyond_allowance(&record, &self.discovery)? {
            return Ok(());
        }
        if let Some((rank, urgency)) = self.restraint.second_place(&record) {
            self.discovery.urls.frontier.add(id, rank, urgency);
            return Ok(());
        }
        if self.fetcher.requests_left() == 0 {
            self.fetcher.defer_for_budget();
            return Ok(());
        }
        let (is_exploring, is_untroubled) =
            (self.restraint.is_exploring(&record), record.check.trouble.is_none());
        let address = record.address().clone();
        drop(record);
        if is_untroubled {
            self.test_welcome().await?;
        }
        let before = self.fetcher.pass.requests;
        let check = Check {
            cx,
            fetcher: &mut self.fetcher,
            discovery: &mut self.discovery,
            restraint: &mut self.restraint,
        };
        let Checked { records, bytes } = check.run(id, address).await?;
        if is_exploring {
            self.restraint.allowance.spend(self.fetcher.pass.requests - before);
        }
        records.iter().try_for_each(|record| self.take_answer(&records[0], record))?;
        if let Some(last) = records
            .last()
            .filter(|last| last.unread().is_some() && last.check.outcome == Some(Outcome::Pending))
        {
            self.readings.start(last, bytes);
        }
        Ok(())
    }

    /// Whether the job has no use for a URL that is in scope.
    fn is_unwanted(&self, record: &Record) -> Result<bool> {
        if record.is_start() || self.chosen.as_ref().is_none_or(|chosen| chosen.contains(&record.id)) {
            return Ok(false);
        }
        if record.standing.state == State::New && record.check.outcome.is_none() {
            self.cx.apply(
                record.id,
                Event::Skipped(format!("it is not among the pages that the {} reads", self.cx.site.job)),
            )?;
        }
        Ok(true)
    }

    /// One more refusal would close the host. If the start page still answers, it is those pages that are closed, not
    /// the site, and the rest may have their turn.
    async fn test_welcome(&mut self) -> Result<()> {
        let is_due = self.tests_refusals
            && self.refusals_in_a_row + 1 == Conduct::FAILURES_IN_A_ROW
            && self.controls_in_a_row < MOST_CONTROLS;
        let start = self
            .discovery
            .start_redirects
            .first()
            .map(|redirect| redirect.end.clone())
            .or_else(|| self.discovery.judge.scope.starts().next());
        if let Some((url, known)) = start
            .filter(|_| is_due && self.fetcher.requests_left() > 1)
            .and_then(|url| Some((url.clone(), self.discovery.urls.known(&url)?)))
        {
            self.fetcher.ask(self.cx.record(known.id)?, &url).await?;
            (self.refusals_in_a_row, self.controls_in_a_row) = (0, self.controls_in_a_row + 1);
        }
        Ok(())
    }

    fn take_answer(&mut self, asked: &Record, record: &Record) -> Result<()> {
        if self.restraint.count_answer(asked, record) {
            // A server that is failing, or asks us to slow down, gets no such test.
            self.tests_refusals &= matches!(
                record.check.trouble(),
                Some(Trouble::Forbidden | Trouble::LoginRequired | Trouble::RedirectLoop)
            ) || record.check.status.is_none();
            self.refusals_in_a_row += u32::from(record.check.status.is_some());
        } else if record.check.away.is_none() || record.check.outcome == Some(Outcome::Pending) {
            (self.refusals_in_a_row, self.controls_in_a_row) = (0, 0);
        }
        if record.check.outcome == Some(Outcome::Pending) {
            return Ok(());
        }
        self.intake.doubts.held.remove(record.id);
        if record.is_live() {
            self.count_answer(record.check.trouble.is_some());
        }
        if record.is_live() && record.check.away.is_some() {
            // One of its aliases may now be the real address.
            self.intake.twins.remove(record.id);
            for alias in self.cx.store.aliases_of(record.id)? {
                self.discovery.urls.make_due(alias)?;
            }
        }
        Ok(())
    }

    fn count_answer(&mut self, is_bad: bool) {
        self.bad_answers = if is_bad { self.bad_answers + 1 } else { 0 };
    }

    async fn take_reading(&mut self, record: Record, mut extracted: Extracted) -> Result<()> {
        let (cx, id) = (self.cx, record.id);
        if self.needs_scripts(&record, &extracted) {
            let Some(rendered) = scripts::run(self.resources(), &record, extracted).await? else {
                return Ok(());
            };
            extracted = rendered;
        }
        extracted.count_changed_words(cx.store, &record).await?;
        let text = &extracted.reading.text;
        let text_hash = extracted.text_hash;
        if let Some(facts) = &extracted.reading.page {
            if record.is_start() || scope::is_home(&record.url) {
                Feeds::note(cx, &record.url, &facts.feeds)?;
            } else if !self
                .intake
                .twins
                .test_for_catch_all(&mut self.fetcher, &record, text, text_hash)
                .await?
            {
                // Its copy stays unread, and the next visit begins with it.
                self.fetcher.defer_for_budget();
                return Ok(());
            }
        }
        let (taken, record) = cx.store.write(|| -> Result<_> {
            let record = cx.record(id)?;
            Ok((self.intake.take(&mut self.discovery, &record, &extracted, text_hash)?, record))
        })?;
        if record.is_live() || taken.is_ominous {
            self.count_answer(taken.is_ominous);
        }
        self.readings.note_use(taken.is_a_find || (record.is_live() && !taken.is_ominous));
        if taken.is_a_find {
            self.restraint.allowance.found(record.found.admission.is_explored());
        }
        if record.standing.state == State::New
            && crate::discover::aliases::language_folder(&record.url).is_some()
        {
            self.restraint.observe(&cx.record(id)?);
        }
        Ok(())
    }

    /// A page with content of its own has its scripts run only if that content shows it to be worth it.
    fn needs_scripts(&self, record: &Record, extracted: &Extracted) -> bool {
        let is_rendered = record.copy.as_ref().is_some_and(|copy| copy.rendered.is_some());
        let is_wanting = |facts: &&crate::extract::PageFacts| facts.needs_scripts && facts.refresh.is_none();
        let Some(facts) = extracted.reading.page.as_ref().filter(is_wanting) else { return false };
        let is_of_use = || {
            let judge = &self.discovery.judge;
            let appraisal = judge.page(
                &record.url,
                &record.found,
                &extracted.reading,
                facts,
                &judge.prose(&extracted.reading),
            );
            appraisal.role != Role::OffTopic
                || appraisal.lists_policies
                || record.found.admission <= Admission::Send
        };
        self.cx.conduct.runs_scripts && !is_rendered && (facts.is_shell || is_of_use())
    }
}
