//! A scan's way through the gate: one page that a person asked for, and a few small requests about it.
//!
//! Neither the allowlist nor robots.txt governs it, so it can do nothing else. Exclusions, the pace, walls
//! and the guard against private addresses hold as they do in a crawl.

use url::Url;

use super::Error;
use super::answer::{Answer, Failure, FailureKind, Refusal};
use super::body::Extent;
use super::gate::{Gate, Method, Request};
use super::redirects::Redirects;
use super::revalidate::Validators;
use crate::conduct::address;
use crate::conduct::terms::{SCAN_IMAGE_BYTES, SCAN_PAGE_BYTES, SCAN_PAGE_TIME, SCAN_SMALL_REQUESTS};
use crate::config::{Config, HostPattern, Job, host_name};

/// RFC 9309's least.
const ROBOTS_BYTES: usize = 500 * 1024;

/// The requests that a scan may make besides that for its page.
#[derive(Clone, Copy)]
pub enum Small {
    Robots,
    Head,
    ImageBeginning,
}

pub struct ScanPass {
    gate: Gate,
    page: Url,
    user_agent: String,
    delay: std::time::Duration,
    small_left: u8,
}

impl ScanPass {
    /// With `may_be_loopback`, the page's own host and port may be this machine's. Nothing else private may.
    pub fn new(mut gate: Gate, config: &Config, page: Url, may_be_loopback: bool) -> Self {
        let is_loopback =
            address::spelt_in(&page).is_some_and(|address| address.to_canonical().is_loopback());
        gate.listed =
            (may_be_loopback && is_loopback).then(|| host_name(&page).to_owned()).into_iter().collect();
        let user_agent = config.identity.user_agent(&config.identity.scan_token());
        Self {
            gate,
            page,
            user_agent,
            delay: config.conduct(Job::Monitor).delay,
            small_left: SCAN_SMALL_REQUESTS,
        }
    }

    /// Why the page may not be asked for, where that is known without a request.
    pub fn refusal(&self) -> Option<Refusal> {
        self.gate.forbids(&self.page)
    }

    /// Fetches the page, and gives the address that answered. The pass that is left can fetch no other.
    pub async fn page(mut self) -> Result<(Url, Answer, SmallRequests), Error> {
        let (url, extent) = (self.page.clone(), Extent::WhatComes(SCAN_PAGE_BYTES, SCAN_PAGE_TIME));
        let (first, _) = self.send(&url, Method::Get, extent).await?;
        let (url, answer) = self.follow(url, first, Method::Get, extent).await?;
        Ok((url, answer, SmallRequests(self)))
    }

    async fn follow(
        &mut self,
        url: Url,
        mut answer: Answer,
        method: Method,
        extent: Extent,
    ) -> Result<(Url, Answer), Error> {
        let mut asked = Redirects::new(url, SCAN_SMALL_REQUESTS.into());
        while let Answer::Response(response) = &answer
            && let Some(mut to) = response.redirect(asked.last())
        {
            to.set_fragment(None);
            answer = match asked.follow(to, response.sets_cookie()) {
                Ok(()) => self.send_small(asked.last(), method, extent).await?,
                Err(endless) => Answer::Failed(Failure::new(FailureKind::Network, endless.to_string())),
            };
        }
        Ok((asked.last().clone(), answer))
    }

    async fn send_small(&mut self, url: &Url, method: Method, extent: Extent) -> Result<Answer, Error> {
        if self.small_left == 0 {
            return Ok(Answer::Refused(Refusal::OutOfBudget));
        }
        let (answer, requests) = self.send(url, method, extent).await?;
        self.small_left = self.small_left.saturating_sub(requests);
        Ok(answer)
    }

    async fn send(&self, url: &Url, method: Method, extent: Extent) -> Result<(Answer, u8), Error> {
        if self.gate.listed.contains(host_name(url)) && !HostPattern::of(&self.page).matches(url) {
            return Ok((Answer::Refused(Refusal::private(url)), 0));
        }
        let (user_agent, validators) = (&self.user_agent, &Validators::default());
        self.gate
            .send(&Request {
                url,
                method,
                site: "",
                user_agent,
                accept: None,
                validators,
                delay: self.delay,
                extent,
            })
            .await
    }
}

/// What is left of a pass once its page has been fetched.
pub struct SmallRequests(ScanPass);

impl SmallRequests {
    /// Sends one request, and gives a redirect as it is.
    pub async fn ask(&mut self, url: &Url, kind: Small) -> Result<Answer, Error> {
        let (method, extent) = shape(kind);
        self.0.send_small(url, method, extent).await
    }

    /// Follows redirects while requests are left, and gives the address that answered.
    pub async fn ask_through(&mut self, url: &Url, kind: Small) -> Result<(Url, Answer), Error> {
        let (first, (method, extent)) = (self.ask(url, kind).await?, shape(kind));
        self.0.follow(url.clone(), first, method, extent).await
    }
}

fn shape(kind: Small) -> (Method, Extent) {
    let (method, bytes) = match kind {
        Small::Robots => (Method::Get, ROBOTS_BYTES),
        Small::Head => (Method::Head, 0),
        Small::ImageBeginning => (Method::GetFirst(SCAN_IMAGE_BYTES), SCAN_IMAGE_BYTES),
    };
    (method, Extent::Beginning(bytes, SCAN_PAGE_TIME))
}
