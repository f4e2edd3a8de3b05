//! Checking one URL: its request, and each redirect as a request of its own.
//!
//! Only ids and addresses are held while a request is out. Each answer becomes an event for the row as it then stands.

use url::Url;

use super::answers::Heard;
use super::discovery::Discovery;
use super::fetcher::Fetcher;
use super::frontier::Rank;
use super::restraint::Restraint;
use super::site_context::SiteContext;
use crate::canonical::{canonical, may_expire};
use crate::config::Conduct;
use crate::crawl::Result;
use crate::discover::tokens::has_token;
use crate::fetch::{Answer, Endless, Redirects};
use crate::large::off_thread;
use crate::lifecycle::{Copy, Event, Found, Problem, Record, Redirect, Trouble, UrlId};
use crate::scope::link_kind;
use crate::store::{Packed, SkippedLink};

/// Each site may have several pages waiting to be read.
const LARGEST_PAGE_IN_HAND: usize = 512 * 1024;
/// Why an address is passed over when only the start of its chain is reported.
pub(super) const IN_ENDLESS_CHAIN: &str = "it is part of a chain of redirects with no end";

/// How a check ended.
#[derive(Default)]
pub(super) struct Checked {
    /// Each record that got an answer, as that left it. The last is where the redirects stopped.
    pub records: Vec<Record>,
    /// The body of the last, if it is an ordinary page. Any other waits its turn in the store, not in memory.
    pub bytes: Option<Vec<u8>>,
}

pub(super) struct Check<'v, 'a> {
    pub cx: SiteContext<'a>,
    pub fetcher: &'v mut Fetcher<'a>,
    pub discovery: &'v mut Discovery<'a>,
    pub restraint: &'v mut Restraint<'a>,
}

impl Check<'_, '_> {
    pub async fn run(mut self, mut id: UrlId, address: Url) -> Result<Checked> {
        let cx = self.cx;
        let mut checked = Checked::default();
        let mut asked = Redirects::new(address, Redirects::OF_A_PAGE);
        let mut turn = cx.context.turn_at(asked.first()).await;
        loop {
            let url = asked.last().clone();
            let Some(heard) = self.hear(id, &url, &mut checked).await? else { return Ok(checked) };
            let event = match heard {
                Heard::Event(event) => event,
                Heard::Passing(problem) => {
                    checked.records.push(self.fail_for_now(id, problem)?);
                    return Ok(checked);
                }
                Heard::Body(copy, bytes, _reservation) => {
                    let is_kept = !copy.media.is_document() && bytes.len() <= LARGEST_PAGE_IN_HAND;
                    let packed;
                    (packed, checked.bytes) =
                        off_thread(bytes.len(), move || (Packed::new(&bytes), is_kept.then_some(bytes)))
                            .await;
                    let packed = packed?;
                    cx.store.add_parts(&packed).await?;
                    let store = || {
                        self.conclude(id, Event::Copied(Copy { body: cx.store.add_body(&packed)?, ..copy }))
                    };
                    checked.records.push(cx.store.write(store)?);
                    return Ok(checked);
                }
                Heard::Redirect { to, .. }
                    if link_kind::is_sign_in(&to) && !link_kind::is_sign_in(asked.first()) =>
                {
                    let detail = format!("redirects to a sign-in page, {}", &to[..url::Position::AfterPath]);
                    Event::Failed(Problem::new(Trouble::LoginRequired, detail))
                }
                Heard::Redirect { to, is_permanent, sets_cookie } => {
                    if let Err(endless) = asked.follow(to.clone(), sets_cookie) {
                        // A short loop costs the host no more than a page does.
                        if asked.is_full() {
                            self.fetcher.pass.count_failure(&url).await?;
                        }
                        return self.give_up(&checked, id, endless);
                    }
                    if self.is_a_detour(id, &to, is_permanent)? {
                        continue;
                    }
                    let redirect = cx.store.write(|| -> Result<_> {
                        let redirect =
                            lead_on(cx, self.discovery, &cx.record(id)?, to.clone(), is_permanent)?;
                        checked.records.push(self.conclude(id, Event::Redirected(redirect.clone()))?);
                        Ok(redirect)
                    })?;
                    let Ok(next) = redirect.target else { return Ok(checked) };
                    if checked.records[0].is_start() {
                        self.discovery.land(checked.records[0].url.clone(), redirect.to)?;
                    }
                    let is_loop = checked.records.iter().any(|record| record.id == next);
                    if !is_loop && !self.is_worth_following(&checked, next)? {
                        return Ok(checked);
                    }
                    drop(turn);
                    (id, turn) = (next, cx.context.turn_at(&to).await);
                    continue;
                }
            };
            checked.records.push(self.conclude(id, event)?);
            return Ok(checked);
        }
    }

    /// Ends a chain of redirects at `last`. It is one failure, of the address that began it, and of any live page in it.
    fn give_up(&mut self, checked: &Checked, last: UrlId, endless: Endless) -> Result<Checked> {
        let mut records = Vec::new();
        for (place, id) in checked.records.iter().map(|record| record.id).chain([last]).enumerate() {
            if place == 0 || self.cx.record(id)?.is_live() {
                records.push(self.conclude(id, Event::Failed(endless.into()))?);
            } else if id == last {
                self.conclude(id, Event::PassedOver(IN_ENDLESS_CHAIN.into()))?;
            }
        }
        Ok(Checked { records, bytes: None })
    }

    /// None if the URL is left for later, or has been dealt with here.
    async fn hear(&mut self, id: UrlId, url: &Url, checked: &mut Checked) -> Result<Option<Heard>> {
        let cx = self.cx;
        let record = cx.record(id)?;
        let is_retry = cx.context.tries.borrow().contains_key(&id);
        if !is_retry && self.discovery.urls.key(url) == self.discovery.urls.key(&record.url) {
            let mut elsewhere = cx.store.records_elsewhere(&record, cx.run)?.into_iter();
            if let Some(heard) = elsewhere.find_map(Heard::second_hand) {
                return Ok(Some(heard));
            }
        }
        let (answer, is_contested) = self.fetcher.ask(record, url).await?;
        let record = cx.record(id)?;
        Ok(match answer {
            Answer::Response(response) => Some(Heard::of_response(cx, &record, url, response, is_contested)?),
            Answer::Failed(failure) => Some(Heard::of_failure(failure)),
            Answer::Challenge(wall) => {
                cx.context.tries.borrow_mut().remove(&id);
                checked.records.push(self.fetcher.challenged(id, url, wall)?);
                None
            }
            Answer::Refused(refusal) => {
                let holds_pages = self.discovery.judge.scope.has_pages_on(url);
                if let Some(event) = self.fetcher.refused(&record, url, &refusal, holds_pages)? {
                    cx.context.tries.borrow_mut().remove(&id);
                    cx.apply(id, event)?;
                }
                None
            }
        })
    }

    fn conclude(&mut self, id: UrlId, event: Event) -> Result<Record> {
        self.fetcher.checked += 1;
        self.cx.context.tries.borrow_mut().remove(&id);
        let record = self.cx.apply(id, event)?;
        if record.check.trouble() == Some(Trouble::RateLimited) {
            self.fetcher.report_closed(record.address());
        }
        Ok(record)
    }

    /// A second try goes to the back of the queue, so that one broken page does not look like a failing host.
    fn fail_for_now(&mut self, id: UrlId, problem: Problem) -> Result<Record> {
        let tries = 1 + self.cx.context.tries.borrow().get(&id).copied().unwrap_or(0);
        let record = self.conclude(id, Event::Failed(problem))?;
        if tries < Conduct::TRIES {
            self.cx.context.tries.borrow_mut().insert(id, tries);
            let rank = if record.is_start() { Rank::Start } else { Rank::Retry };
            self.discovery.urls.frontier.promote(id, rank, 1.0 / tries as f32);
        }
        Ok(record)
    }

    /// Whether a redirect's target only stands in for its source: the same address with a session id,
    /// or a document's passing address at a store. What it gives is kept under the source.
    fn is_a_detour(&self, id: UrlId, to: &Url, is_permanent: bool) -> Result<bool> {
        let (record, Discovery { judge, urls, .. }) = (self.cx.record(id)?, &*self.discovery);
        let target = canonical(to.clone());
        if urls.key(&target) == urls.key(&record.url) {
            return Ok(true);
        }
        let file = judge.redirect(&target, &record.found).ok().filter(|found| found.is_file);
        let Some(file) = file.filter(|_| !is_permanent && urls.known(&target).is_none()) else {
            return Ok(false);
        };
        if record.found.is_file {
            return Ok(true);
        }
        // A link that looks like a page's may be a download too, but a live page is never replaced by one.
        let is_download =
            (may_expire(&target) || has_token(&target)) && (record.has_document() || !record.is_live());
        if is_download {
            self.cx.apply(id, Event::Linked(Found { is_file: true, hops: file.hops, ..record.found }))?;
        }
        Ok(is_download)
    }

    /// Where a live page now leads is judged afresh, even if it was left out before.
    fn is_worth_following(&mut self, checked: &Checked, next: UrlId) -> Result<bool> {
        let mut target = self.cx.record(next)?;
        if !target.is_live() && checked.records.iter().any(Record::is_live) {
            target = self.discovery.urls.make_due(next)?;
        }
        Ok(!self.cx.is_done(&target) && !self.restraint.holds_back(&target, self.discovery)?)
    }
}

/// Lets a redirect's target in, or notes why not.
pub(super) fn lead_on(
    cx: SiteContext,
    discovery: &mut Discovery,
    source: &Record,
    to: Url,
    is_permanent: bool,
) -> Result<Redirect> {
    let to = canonical(to);
    let target = match discovery.judge.redirect(&to, &source.found) {
        Ok(found) => Ok(discovery.admit_target(source, &to, found)?),
        Err(reason) => {
            let (text, is_document) = (&source.found.link_text, source.found.is_file);
            let is_send = !source.found.admission.is_explored();
            cx.store.add_skipped(
                &cx.site.id,
                source.id,
                &SkippedLink { url: &to, reason, text, is_send, is_document },
            )?;
            if is_document && is_send && !source.is_live() {
                cx.note(&format!(
                    "{} was not read: it redirects to {to}, but {}.",
                    source.url,
                    reason.explanation()
                ))?;
            }
            Err(reason.explanation())
        }
    };
    Ok(Redirect { to, target, is_permanent })
}
