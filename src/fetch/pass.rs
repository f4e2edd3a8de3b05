//! One visit's way through the gate: its site's hosts, its job's conduct, and robots.txt.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;
use std::time::Duration;

use url::{Origin, Url};

use super::Error;
use super::answer::{Answer, Refusal};
use super::body::Extent;
use super::gate::{Gate, Method, Request};
use super::revalidate::Validators;
use super::robots_file::RobotsFile;
use crate::conduct::robots::Robots;
use crate::config::{Conduct, Site, host_name};
use crate::large::{PARSING_COST, off_thread};
use crate::scope;
use crate::time::Timestamp;

pub struct Pass<'a> {
    pub(super) gate: &'a Gate,
    pub(super) conduct: &'a Conduct,
    pub(super) site: &'a Site,
    /// Each origin's rules or the reason that it is closed, and when that was learnt.
    robots: HashMap<Origin, (Result<Rc<Robots>, Refusal>, Timestamp)>,
    pub(super) remarks: BTreeSet<String>,
    /// Requests sent, of every kind.
    pub requests: u64,
    /// Bytes received, after decompression.
    pub bytes: u64,
    /// A job's own cap on what may still be asked for, robots.txt aside.
    pub gets_left: Option<u64>,
    /// One of its own requests met a wall, or was the last of too many failures.
    pub has_closed_host: bool,
}

impl<'a> Pass<'a> {
    pub fn new(gate: &'a Gate, site: &'a Site, conduct: &'a Conduct) -> Self {
        Self {
            gate,
            conduct,
            site,
            robots: HashMap::new(),
            remarks: BTreeSet::new(),
            requests: 0,
            bytes: 0,
            gets_left: None,
            has_closed_host: false,
        }
    }

    /// Sends one GET, if everything allows it. A redirect or a retry is the caller's next request.
    pub async fn get(&mut self, url: &Url, validators: &Validators) -> Result<Answer, Error> {
        self.get_accepting(url, validators, None).await
    }

    /// Likewise, with the `Accept` header that a page's script has asked for.
    pub async fn get_accepting(
        &mut self,
        url: &Url,
        validators: &Validators,
        accept: Option<&str>,
    ) -> Result<Answer, Error> {
        if let Some(skip) = scope::bar(self.site, url) {
            return Ok(Answer::Refused(Refusal::OutOfScope(skip)));
        }
        let robots = match self.robots(url).await? {
            Ok(robots) => robots,
            Err(refusal) => return Ok(Answer::Refused(refusal)),
        };
        if let Some(rule) = robots.forbidding(url) {
            return Ok(Answer::Refused(Refusal::RobotsDisallowed(rule.to_string())));
        }
        if self.gets_left == Some(0) {
            return Ok(Answer::Refused(Refusal::OutOfBudget));
        }
        self.gets_left = self.gets_left.map(|left| left - 1);
        self.send(url, validators, accept, Extent::Whole(self.gate.limits)).await
    }

    /// The sitemaps that the robots.txt of `url`'s origin names, unless the origin is closed.
    pub async fn sitemaps_named_for(&mut self, url: &Url) -> Result<Option<Vec<Url>>, Error> {
        if scope::bar(self.site, url).is_some() {
            return Ok(None);
        }
        let named = |robots: Rc<Robots>| {
            robots.sitemaps.iter().filter_map(|address| url.join(address).ok()).collect()
        };
        Ok(self.robots(url).await?.ok().map(named))
    }

    /// Counts against `url`'s host a failure that no one answer shows.
    pub async fn count_failure(&mut self, url: &Url) -> Result<(), Error> {
        let host = self.gate.host(host_name(url))?;
        let mut host = host.lock().await;
        host.count_failure();
        self.has_closed_host |= host.is_failing();
        Ok(())
    }

    /// Notes for the report, on each robots.txt that was cut, refused or really a web page.
    pub fn remarks(&self) -> Vec<String> {
        self.remarks.iter().cloned().collect()
    }

    /// The longest gap that this visit has had to keep.
    pub fn gap(&self) -> Duration {
        let asked = self.robots.values().filter_map(|(robots, _)| robots.as_ref().ok()?.crawl_delay).max();
        self.conduct.delay.max(asked.unwrap_or_default().min(self.conduct.crawl_delay_cap))
    }

    async fn robots(&mut self, url: &Url) -> Result<Result<Rc<Robots>, Refusal>, Error> {
        let now = self.gate.clock.now();
        if let Some((known, at)) = self.robots.get(&url.origin())
            && now.since(*at) < Conduct::ROBOTS_LIFETIME
        {
            return Ok(known.clone());
        }
        let mut address = url.clone();
        address.set_path("/robots.txt");
        address.set_query(None);
        let learnt = match self.fetch_robots(&address).await? {
            Ok(file) => Ok(self.adopt(&address, file).await?),
            Err(Refusal::RobotsUnavailable(failure)) => {
                self.keep(&address, &RobotsFile::Unavailable(failure.detail.clone()))?;
                Err(Refusal::RobotsUnavailable(failure))
            }
            // These pass, or belong to the host, and the gate will say them again while they hold.
            Err(refusal @ (Refusal::OutOfBudget | Refusal::HostWaiting(_))) => return Ok(Err(refusal)),
            Err(refusal) => Err(refusal),
        };
        self.robots.insert(url.origin(), (learnt.clone(), now));
        Ok(learnt)
    }

    fn keep(&self, address: &Url, file: &RobotsFile) -> Result<(), Error> {
        self.gate.ledger.keep_robots(address, file, self.gate.clock.now())
    }

    async fn adopt(&self, address: &Url, file: Option<Vec<u8>>) -> Result<Rc<Robots>, Error> {
        let (bytes, token) = (file.clone().unwrap_or_default(), self.conduct.token.clone());
        let robots = off_thread(bytes.len() * PARSING_COST, move || Robots::parse(&bytes, &token)).await;
        self.keep(address, &file.map_or(RobotsFile::Absent, RobotsFile::Found))?;
        let host = self.gate.host(host_name(address))?;
        let mut host = host.lock().await;
        host.crawl_delay =
            host.crawl_delay.max(robots.crawl_delay.unwrap_or_default().min(self.conduct.crawl_delay_cap));
        Ok(Rc::new(robots))
    }

    pub(super) async fn send(
        &mut self,
        url: &Url,
        validators: &Validators,
        accept: Option<&str>,
        extent: Extent,
    ) -> Result<Answer, Error> {
        let Conduct { user_agent, delay, .. } = self.conduct;
        let request = Request {
            url,
            method: Method::Get,
            site: &self.site.id,
            user_agent,
            accept,
            validators,
            delay: *delay,
            extent,
        };
        let (answer, requests) = self.gate.send(&request).await?;
        self.requests += u64::from(requests);
        self.has_closed_host |= matches!(answer, Answer::Challenge(_))
            || (requests > 0 && self.gate.has_given_up_on(host_name(url)));
        if let Answer::Response(response) = &answer {
            self.bytes += response.body.len() as u64;
        }
        Ok(answer)
    }
}
