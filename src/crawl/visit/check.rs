//! Checking one URL: its request, and each redirect as a request of its own.

use url::Url;

use super::Visit;
use crate::config::{Conduct, host_name};
use crate::crawl::Result;
use crate::fetch::{Answer, Response, Validators};
use crate::rules::canonical::{canonical, identity};
use crate::rules::link_kind;
use crate::rules::revisit::LONGEST_WAIT;
use crate::rules::scope::{Admission, Landing, Scope, Skip};
use crate::store::{Found, GoneReason, Outcome, Record, SkippedLink, State, Trouble, UrlId};

const MOST_REDIRECTS: usize = 10;

/// A URL that redirected to another. Hops are recorded once the chain has ended, as a loop is no move.
struct Hop {
    record: Record,
    target: Url,
    is_permanent: bool,
    /// The target's record, or why it has none.
    next: Result<UrlId, Skip>,
}

impl Visit<'_> {
    pub(super) async fn check(&mut self, mut record: Record) -> Result<()> {
        if let Some(twin) = self.store.checked_for_another_site(&record, self.context.run)? {
            return self.take_twin(record, twin);
        }
        let mut hops: Vec<Hop> = Vec::new();
        let mut asked = vec![record.address().clone()];
        loop {
            let url = asked[asked.len() - 1].clone();
            let (answer, is_doubted) = self.ask(&record, &url).await?;
            // A reader may have given it a version while the request was out.
            record = self.store.record(record.id)?;
            let redirect = match &answer {
                Answer::Response(response) => {
                    response.redirect(&url).map(|target| (target, is_permanent(response)))
                }
                _ => None,
            };
            let Some((mut target, is_permanent)) = redirect else {
                self.record_hops(hops)?;
                return self.take_answer(record, &url, answer, is_doubted).await;
            };
            target.set_fragment(None);
            if link_kind::is_sign_in(&target) && !link_kind::is_sign_in(&record.url) {
                self.record_hops(hops)?;
                let detail = format!("redirects to a sign-in page, {}", &target[..url::Position::AfterPath]);
                return self.end_in_trouble(&mut record, Trouble::LoginRequired, detail);
            }
            if asked.contains(&target) || asked.len() > MOST_REDIRECTS {
                let mut records = hops.into_iter().map(|hop| hop.record).chain([record]);
                let detail = || "its redirects go round in a loop, or on too long".to_owned();
                return records.try_for_each(|mut record| {
                    self.end_in_trouble(&mut record, Trouble::RedirectLoop, detail())
                });
            }
            let spelling = canonical(target.clone());
            let admission = self.judge.redirect(&spelling, record.found.admission);
            if self.is_a_detour(&record, &spelling, is_permanent, admission) {
                asked.push(target);
                continue;
            }
            let found =
                |admission| Found { admission, address: None, in_sitemap: false, ..record.found.clone() };
            let next = match admission {
                Ok(admission) => Ok(self.admit(&spelling, found(admission))?.0),
                Err(skip) => Err(skip),
            };
            hops.push(Hop { record, target: spelling, is_permanent, next });
            let Ok(next) = next else { return self.record_hops(hops) };
            record = self.store.record(next)?;
            if self.is_done(&record) || self.hold_back(&mut record)? {
                return self.record_hops(hops);
            }
            asked.push(target);
        }
    }

    /// Whether a redirect's target only stands in for its source: the same address with a session id,
    /// or a document's passing address at a store. What it gives is kept under the source.
    fn is_a_detour(
        &self,
        record: &Record,
        target: &Url,
        is_permanent: bool,
        admission: Result<Admission, Skip>,
    ) -> bool {
        let is_document =
            record.found.admission == Admission::Document && admission == Ok(Admission::Document);
        identity(target) == identity(&record.url)
            || (is_document && !is_permanent && self.known(target).is_none())
    }

    /// Sends the validators that `url` itself gave. Also says whether the server has called this body unchanged.
    async fn ask(&mut self, record: &Record, url: &Url) -> Result<(Answer, bool)> {
        let now = self.context.now();
        let copy = record
            .copy
            .as_ref()
            .filter(|_| identity(record.copied_from()) == identity(&canonical(url.clone())));
        let trust = self.store.trust(host_name(url), now)?;
        let validators = copy.map(|copy| copy.validators.to_send(trust)).unwrap_or_default();
        let answer = self.pass.get(url, &validators).await?;
        let Answer::Response(response) = &answer else { return Ok((answer, false)) };
        let is_old = copy.is_some_and(|copy| now.since(copy.copied_at) >= Conduct::SPOT_CHECK_AGE);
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

    fn record_hops(&mut self, hops: Vec<Hop>) -> Result<()> {
        let (Some(first), Some(last)) = (hops.first(), hops.last()) else { return Ok(()) };
        let start =
            Some(first.record.url.clone()).filter(|_| first.record.found.admission == Admission::Start);
        let end = last.next.is_ok().then(|| last.target.clone());
        self.checked += 1;
        self.store.write(|| {
            start.zip(end).map_or(Ok(()), |(start, end)| self.land(start, end))?;
            hops.into_iter().try_for_each(|hop| self.record_hop(hop))
        })
    }

    /// Notes where a start URL has led. Where it led before stays in scope, as this may be a detour.
    pub(super) fn land(&mut self, start: Url, end: Url) -> Result<()> {
        let landing = Landing { start, end };
        let landings = &mut self.memory.landings;
        if self.judge.scope.starts().any(|listed| listed == landing.start) && !landings.contains(&landing) {
            landings.insert(0, landing);
            self.judge.scope = Scope::new(self.site, landings);
            self.judged.clear();
            self.store.save_site_memory(&self.site.id, &self.memory)?;
        }
        Ok(())
    }

    fn record_hop(&mut self, hop: Hop) -> Result<()> {
        let Hop { mut record, target, is_permanent, next } = hop;
        let (run, now) = (self.context.run, self.context.now());
        let away_since = *record.check.away_since.get_or_insert(now);
        if is_permanent
            || (now.since(away_since) >= LONGEST_WAIT && record.is_live() && self.start_is_healthy()?)
        {
            self.store.retire(&mut record, run, now, GoneReason::Moved, Some(target.to_string()))?;
        } else if record.standing.state == State::New {
            self.store.set_aside(&mut record)?;
        }
        let detail = match next {
            Ok(next) => {
                self.store.save_redirect(record.id, next)?;
                format!("redirects to {target}")
            }
            Err(reason) => {
                let is_document = record.found.admission == Admission::Document;
                let link = SkippedLink {
                    url: &target,
                    reason,
                    text: &record.found.link_text,
                    is_send: true,
                    is_document,
                };
                self.store.add_skipped(&self.site.id, record.id, &link)?;
                format!("redirects to {target}, but {}", reason.explanation())
            }
        };
        if record.is_live() && (record.found.admission != Admission::Start || next.is_err()) {
            return self.end_in_trouble(&mut record, Trouble::Diverted, detail);
        }
        record.check.clear(run);
        self.end_with_nothing_to_read(&mut record, Outcome::Redirected, detail)
    }
}

fn is_permanent(response: &Response) -> bool {
    matches!(response.status, 301 | 308)
}
