//! The gate: every request waits its turn here, and is counted before it is sent.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::time::Duration;

use tokio::sync::Mutex;
use url::Url;

use super::Error;
use super::answer::{Answer, FailureKind, Refusal};
use super::body::Extent;
use super::client::Http;
use super::host::Host;
use super::log_entry::{Receipt, RequestId, Sending};
use super::resolver::{Lookup, system_lookup};
use super::revalidate::Validators;
use super::robots_file::RobotsFile;
use crate::conduct::address;
use crate::conduct::challenge;
use crate::conduct::pace;
use crate::config::{Allowlist, Config, ExclusionWatch, Exclusions, Limits, host_name};
use crate::scope::Skip;
use crate::time::{Clock, Timestamp};

/// The world outside the process, which tests replace.
#[derive(Clone)]
pub struct Network {
    pub clock: Clock,
    pub lookup: Lookup,
}

impl Default for Network {
    fn default() -> Self {
        Self { clock: Clock::system(), lookup: system_lookup() }
    }
}

/// Hard limits on what a gate may still send.
#[derive(Clone, Copy, Debug, Default)]
pub struct Budget {
    pub requests: Option<u64>,
    pub deadline: Option<Timestamp>,
}

/// What an earlier run owes a host.
#[derive(Clone, Copy, Debug, Default)]
pub struct HostMemory {
    pub next_request: Timestamp,
    pub retry_after: Option<Timestamp>,
    /// These two last only as long as the run, which may be resumed.
    pub is_walled: bool,
    pub failures_in_a_row: u32,
}

/// Where the gate keeps what must outlive the process.
pub trait Ledger {
    fn recall(&self, host: &str) -> Result<HostMemory, Error>;
    /// Called before each request is sent, so that a crash cannot lose it.
    fn charge(&self, request: &Sending, memory: HostMemory) -> Result<RequestId, Error>;
    /// It may wait to be written with whatever is next charged or remembered.
    fn answered(&self, request: RequestId, receipt: Receipt);
    fn remember(&self, host: &str, memory: HostMemory) -> Result<(), Error>;
    fn keep_robots(&self, origin: &Url, file: &RobotsFile, at: Timestamp) -> Result<(), Error>;
}

/// Leave to send one request. Only this file can make one.
pub(super) struct Permit(());

/// A crawl only ever gets. The others are a scan's.
#[derive(Clone, Copy)]
pub(super) enum Method {
    Get,
    Head,
    /// A GET for so many bytes.
    GetFirst(usize),
}

pub(super) struct Request<'a> {
    pub url: &'a Url,
    pub method: Method,
    pub site: &'a str,
    pub user_agent: &'a str,
    /// In place of our usual `Accept` header.
    pub accept: Option<&'a str>,
    pub validators: &'a Validators,
    pub delay: Duration,
    pub extent: Extent,
}

pub struct Gate {
    pub(super) clock: Clock,
    pub(super) limits: Limits,
    pub(super) ledger: Box<dyn Ledger>,
    http: Http,
    hosts: RefCell<HashMap<String, Rc<Mutex<Host>>>>,
    exclusions: RefCell<ExclusionWatch>,
    /// Hosts as the allowlist spells them: a private address must be among them.
    pub(super) listed: HashSet<String>,
    budget: Cell<Budget>,
}

impl Gate {
    pub fn new(
        config: &Config,
        allowlist: &Allowlist,
        network: Network,
        ledger: Box<dyn Ledger>,
    ) -> Result<Self, Error> {
        Ok(Self {
            http: Http::new(config, network.lookup)?,
            clock: network.clock,
            limits: config.limits,
            ledger,
            hosts: RefCell::default(),
            exclusions: RefCell::new(ExclusionWatch::new(&config.allowlist)),
            listed: allowlist.sites.iter().flat_map(|site| site.all_hosts()).map(|host| host.name).collect(),
            budget: Cell::default(),
        })
    }

    pub fn limit_to(&self, budget: Budget) {
        self.budget.set(budget);
    }

    /// What is left.
    pub fn budget(&self) -> Budget {
        self.budget.get()
    }

    /// Whether the budget has room for a request `wait` from now.
    pub fn can_afford(&self, wait: Duration) -> bool {
        let Budget { requests, deadline } = self.budget.get();
        requests != Some(0) && deadline.is_none_or(|deadline| self.clock.now() + wait < deadline)
    }

    /// As they now stand on disk.
    pub fn exclusions(&self) -> Exclusions {
        self.exclusions.borrow_mut().current().clone()
    }

    /// Whether too many failures in a row have ended this run's requests to `host`.
    pub fn has_given_up_on(&self, host: &str) -> bool {
        self.hosts.borrow().get(host).is_some_and(|host| host.try_lock().is_ok_and(|host| host.is_failing()))
    }

    /// Why `host` would now be sent nothing, whatever the URL.
    pub async fn refusal_for(&self, host: &str) -> Result<Option<Refusal>, Error> {
        Ok(self.host(host)?.lock().await.wait(Duration::ZERO, &self.clock).err())
    }

    pub(super) fn host(&self, name: &str) -> Result<Rc<Mutex<Host>>, Error> {
        if let Some(host) = self.hosts.borrow().get(name) {
            return Ok(host.clone());
        }
        let host = Rc::new(Mutex::new(Host::recalled(self.ledger.recall(name)?, &self.clock)));
        self.hosts.borrow_mut().insert(name.to_owned(), host.clone());
        Ok(host)
    }

    /// The guards that hold for every request, even one that leaves the allowlist.
    pub(super) fn forbids(&self, url: &Url) -> Option<Refusal> {
        let name = host_name(url);
        if !url.username().is_empty() || url.password().is_some() {
            return Some(Refusal::OutOfScope(Skip::Credentials));
        }
        if self.exclusions.borrow_mut().current().covering(name).is_some() {
            return Some(Refusal::OutOfScope(Skip::ExcludedHost));
        }
        let private = address::spelt_in(url).filter(|address| !address::is_public(*address))?;
        let is_listed = self.listed.contains(name) && address::may_be_listed(private);
        (!is_listed).then(|| Refusal::private(url))
    }

    /// The answer, and how many requests it took. A server that asks for HTTP/1.1 is asked again, in its turn.
    pub(super) async fn send(&self, request: &Request<'_>) -> Result<(Answer, u8), Error> {
        let (answer, earlier) = match self.send_once(request).await? {
            Answer::Failed(failure) if failure.asks_for_http1 => (self.send_once(request).await?, 1),
            answer => (answer, 0),
        };
        let requests = earlier + u8::from(!matches!(answer, Answer::Refused(_)));
        Ok((answer, requests))
    }

    async fn send_once(&self, request: &Request<'_>) -> Result<Answer, Error> {
        let name = host_name(request.url);
        let host = self.host(name)?;
        // Held until the body is in: one request at a time.
        let mut host = host.lock().await;
        let gap = request.delay.max(host.crawl_delay);
        self.http.client(request.url.scheme(), host.needs_http1)?;
        let permit = match self.wait_for_turn(&host, request.url, gap).await {
            Ok(permit) => permit,
            Err(refusal) => {
                log::debug!("not asking for {}: {refusal}", request.url);
                return Ok(Answer::Refused(refusal));
            }
        };
        let next_request = self.clock.now() + pace::with_margin(gap);
        let method = if matches!(request.method, Method::Head) { "HEAD" } else { "GET" };
        let sending = Sending { at: self.clock.now(), site: request.site, method, url: request.url };
        let logged = self.ledger.charge(&sending, host.memory(next_request))?;
        let start = self.clock.uptime();
        let exchange = self.http.send(permit, request, host.needs_http1).await?;
        self.ledger.answered(logged, Receipt::of(&exchange.result));
        host.needs_http1 |= exchange.result.as_ref().is_err_and(|failure| failure.asks_for_http1);
        host.pace.started(start + exchange.set_up, gap);
        host.retry_after =
            exchange.result.as_ref().ok().and_then(|response| response.retry_after(self.clock.now()));
        let answer = match exchange.result {
            Ok(response) => match challenge::recognise(response.status, &response.headers, &response.body) {
                Some(wall) => Answer::Challenge(wall),
                None => Answer::Response(response),
            },
            Err(failure) if failure.kind == FailureKind::PrivateAddress => {
                Answer::Refused(Refusal::PrivateAddress(failure.detail))
            }
            Err(failure) => Answer::Failed(failure),
        };
        host.learn(&answer, exchange.latency, self.clock.uptime());
        let owed = host.pace.next_start(gap).saturating_sub(self.clock.uptime());
        let memory = host.memory(self.clock.now() + owed);
        if memory.retry_after.is_some() || memory.failures_in_a_row > 0 || !owed.is_zero() {
            self.ledger.remember(name, memory)?;
        }
        Ok(answer)
    }

    /// Everything is checked again after each wait, so an exclusion made meanwhile holds.
    async fn wait_for_turn(&self, host: &Host, url: &Url, gap: Duration) -> Result<Permit, Refusal> {
        loop {
            if let Some(refusal) = self.forbids(url) {
                return Err(refusal);
            }
            let wait = host.wait(gap, &self.clock)?;
            if !self.can_afford(wait) {
                return Err(Refusal::OutOfBudget);
            }
            if wait.is_zero() {
                self.budget
                    .update(|budget| Budget { requests: budget.requests.map(|left| left - 1), ..budget });
                return Ok(Permit(()));
            }
            self.clock.sleep(wait).await;
        }
    }
}
