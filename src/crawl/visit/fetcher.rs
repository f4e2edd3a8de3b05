//! A visit's requests: its allowance, its validators, and what becomes of a URL that the gate will not send for.

use std::collections::HashSet;
use std::time::Duration;

use url::{Origin, Url};

use super::site_context::SiteContext;
use crate::canonical::{canonical, has_signature, identity};
use crate::conduct::pace;
use crate::config::{Conduct, host_name};
use crate::crawl::Result;
use crate::fetch::{Answer, Pass, Refusal, Validators};
use crate::lifecycle::{Departure, Event, Problem, Record, Trouble, UrlId};
use crate::scope::Skip;
use crate::time::Timestamp;

pub(super) struct Fetcher<'a> {
    cx: SiteContext<'a>,
    pub pass: Pass<'a>,
    allowance: u64,
    may_be_set_aside: bool,
    /// How many more copies are to be fetched in full, to test the server's 304s.
    spot_checks_left: u64,
    /// Pages whose links are signed. They are fetched in full, as a server may call one unchanged though it signs anew.
    signing_pages: HashSet<String>,
    /// Origins whose closing is on the report already.
    reported_closed: HashSet<Origin>,
    /// URLs that got an answer, those left for want of allowance, and those left for any reason.
    pub checked: u64,
    pub unaffordable: u64,
    pub deferred: u64,
    pub come_back_at: Option<Timestamp>,
}

impl<'a> Fetcher<'a> {
    pub fn new(cx: SiteContext<'a>, allowance: u64, may_be_set_aside: bool, records: &[Record]) -> Self {
        let live = records.iter().filter(|record| record.is_live()).count() as u64;
        let signed = records.iter().filter(|record| has_signature(record.address()));
        Self {
            cx,
            pass: Pass::new(&cx.context.gate, cx.site, cx.conduct),
            allowance,
            may_be_set_aside,
            spot_checks_left: live.div_ceil(Conduct::SPOT_CHECK_ONE_IN),
            signing_pages: signed.filter_map(|record| record.found.on.clone()).collect(),
            reported_closed: HashSet::new(),
            checked: 0,
            unaffordable: 0,
            deferred: 0,
            come_back_at: None,
        }
    }

    pub fn requests_left(&self) -> u64 {
        let own = self.allowance.saturating_sub(self.pass.requests);
        self.cx.context.gate.budget().requests.map_or(own, |left| left.min(own))
    }

    pub fn defer_for_budget(&mut self) {
        self.unaffordable += 1;
        self.deferred += 1;
    }

    /// Sends the validators that `url` itself gave. Also says whether the server has called this body unchanged.
    pub async fn ask(&mut self, record: Record, url: &Url) -> Result<(Answer, bool)> {
        let (validators, is_old) = {
            let now = self.cx.now();
            let is_from_there = identity(record.copied_from()) == identity(&canonical(url.clone()));
            let trust = self.cx.store.trust(host_name(url), now)?;
            let copy =
                record.copy.filter(|_| is_from_there && !self.signing_pages.contains(record.url.as_str()));
            let is_old =
                copy.as_ref().is_some_and(|copy| now.since(copy.copied_at) >= Conduct::SPOT_CHECK_AGE);
            (copy.map(|copy| copy.validators.to_send(trust)).unwrap_or_default(), is_old)
        };
        let answer = self.pass.get(url, &validators).await?;
        let Answer::Response(response) = &answer else { return Ok((answer, false)) };
        if response.status == 304 && is_old && self.spot_checks_left > 0 && self.requests_left() > 0 {
            self.spot_checks_left -= 1;
            return Ok(match self.pass.get(url, &Validators::default()).await? {
                Answer::Response(whole) if whole.is_success() => (Answer::Response(whole), true),
                Answer::Challenge(wall) => (Answer::Challenge(wall), false),
                _ => (answer, false),
            });
        }
        let is_same_etag = validators.etag.is_some() && validators.etag == response.validators.etag;
        Ok((answer, is_same_etag))
    }

    pub fn challenged(&mut self, id: UrlId, url: &Url, wall: &str) -> Result<Record> {
        self.report_closed(url);
        self.cx
            .note(&format!("{} answered with a wall ({wall}), and got no more requests.", host_name(url)))?;
        self.cx.apply(id, Event::Challenged(wall.to_owned()))
    }

    /// Says whether this is the first that the report hears of it.
    pub fn report_closed(&mut self, url: &Url) -> bool {
        self.reported_closed.insert(url.origin())
    }

    /// What the gate's refusal means for a URL, if anything: otherwise it is deferred. `holds_pages` is whether the
    /// site has pages on that host, and not only documents.
    pub fn refused(
        &mut self,
        record: &Record,
        url: &Url,
        refusal: &Refusal,
        holds_pages: bool,
    ) -> Result<Option<Event<'static>>> {
        let was_tried = self.cx.context.tries.borrow().contains_key(&record.id);
        let problem = |trouble| Problem::new(trouble, refusal.to_string());
        let problem = match refusal {
            Refusal::OutOfScope(Skip::ExcludedHost) => return Ok(Some(Event::Left(Departure::Excluded))),
            Refusal::OutOfScope(_) => return Ok(Some(Event::Left(Departure::OutOfScope))),
            Refusal::PrivateAddress(_) => return Ok(Some(Event::Failed(problem(Trouble::PrivateAddress)))),
            Refusal::RobotsDisallowed(_) => {
                return Ok(Some(Event::Failed(problem(Trouble::RobotsDisallowed))));
            }
            Refusal::OutOfBudget => {
                self.unaffordable += 1;
                None
            }
            Refusal::HostWaiting(until) if self.can_wait(until.since(self.cx.now())) => {
                self.come_back_at = self.come_back_at.into_iter().chain([*until]).min();
                None
            }
            Refusal::HostWaiting(until) => {
                self.cx.note(&format!("{} asked us to wait until {until}.", host_name(url)))?;
                Some(problem(Trouble::RateLimited))
            }
            Refusal::RobotsUnavailable(failure) => {
                Some(Problem { status: failure.status, ..problem(Trouble::RobotsUnavailable) })
            }
            Refusal::HostChallenged(_) => Some(problem(Trouble::Challenge)),
            Refusal::HostFailing => Some(problem(Trouble::HttpError)),
        };
        // A closed site is listed by its start URLs, not page by page. Documents on a closed host are each listed.
        let listed = problem.filter(|Problem { trouble, .. }| {
            // The failures that closed a failing host are on the report themselves.
            let is_first = self.report_closed(url) && *trouble != Trouble::HttpError;
            !was_tried
                && (record.is_start() || is_first || (!holds_pages && *trouble == Trouble::RobotsUnavailable))
        });
        self.deferred += u64::from(listed.is_none() && !was_tried);
        Ok(listed.map(Event::Failed))
    }

    /// Whether failures or a long wait have ended this run's requests to the host of `url`.
    pub async fn is_shut_out_of(&self, url: &Url) -> Result<bool> {
        Ok(match self.cx.context.gate.refusal_for(host_name(url)).await? {
            Some(Refusal::HostWaiting(until)) => !self.can_wait(until.since(self.cx.now())),
            refusal => matches!(refusal, Some(Refusal::HostFailing)),
        })
    }

    fn can_wait(&self, wait: Duration) -> bool {
        self.may_be_set_aside && wait <= pace::LONGEST_SET_ASIDE && self.cx.context.gate.can_afford(wait)
    }
}
