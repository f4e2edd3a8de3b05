//! The store, as the gate sees it.

use std::cell::RefCell;
use std::rc::Rc;

use url::Url;

use super::Event;
use crate::config::{Allowlist, Config, host_name};
use crate::fetch::{self, Gate, HostMemory, Ledger, Network, Receipt, RequestId, RobotsFile, Sending};
use crate::store::{self, RunId, Store};
use crate::time::Timestamp;

pub(super) struct StoreLedger {
    store: Rc<Store>,
    /// The run that pays for each request.
    run: Option<RunId>,
    progress: Rc<dyn Fn(Event)>,
    /// Answers that wait for the next transaction, so that logging them needs none of its own.
    receipts: RefCell<Vec<(RequestId, Receipt)>>,
}

impl StoreLedger {
    pub fn new(store: Rc<Store>, run: Option<RunId>, progress: Rc<dyn Fn(Event)>) -> Self {
        Self { store, run, progress, receipts: RefCell::default() }
    }

    /// Runs `work` in one transaction with the answers that wait.
    fn write<T>(&self, work: impl FnOnce() -> store::Result<T>) -> Result<T, fetch::Error> {
        let with_receipts = || {
            self.receipts
                .take()
                .iter()
                .try_for_each(|(request, receipt)| self.store.log_answer(*request, receipt))?;
            work()
        };
        self.store.write(with_receipts).map_err(failed)
    }
}

impl Drop for StoreLedger {
    fn drop(&mut self) {
        if !self.receipts.get_mut().is_empty()
            && let Err(error) = self.write(|| Ok(()))
        {
            log::error!("the last answers are not in the request log: {error}");
        }
    }
}

/// A gate for a command that is not a crawl. It keeps the waits and the pace that crawls have promised.
pub fn gate_outside_a_run(
    config: &Config,
    allowlist: &Allowlist,
    store: Rc<Store>,
    network: Network,
) -> Result<Gate, fetch::Error> {
    Gate::new(config, allowlist, network, Box::new(StoreLedger::new(store, None, Rc::new(|_| ()))))
}

fn failed(cause: store::Error) -> fetch::Error {
    fetch::Error::Ledger(cause.into())
}

impl Ledger for StoreLedger {
    fn recall(&self, host: &str) -> Result<HostMemory, fetch::Error> {
        self.store.host_memory(host, self.run).map_err(failed)
    }

    fn charge(&self, request: &Sending, memory: HostMemory) -> Result<RequestId, fetch::Error> {
        (self.progress)(Event::Requested);
        let id = self.write(|| {
            self.run.map_or(Ok(()), |run| self.store.count_request(run, request.site))?;
            self.store.save_host_memory(host_name(request.url), self.run, memory)?;
            self.store.log_request(self.run, request)
        })?;
        log::debug!("request {}: {} {}", id.0, request.method, request.url);
        Ok(id)
    }

    fn answered(&self, request: RequestId, receipt: Receipt) {
        match &receipt.error {
            Some(error) => log::debug!("request {} failed: {error}", request.0),
            None => log::debug!(
                "request {}: HTTP {}, {} bytes",
                request.0,
                receipt.status.unwrap_or_default(),
                receipt.bytes
            ),
        }
        self.receipts.borrow_mut().push((request, receipt));
    }

    fn remember(&self, host: &str, memory: HostMemory) -> Result<(), fetch::Error> {
        self.write(|| self.store.save_host_memory(host, self.run, memory))
    }

    fn keep_robots(&self, origin: &Url, file: &RobotsFile, at: Timestamp) -> Result<(), fetch::Error> {
        self.store.save_robots(origin, file, at).map_err(failed)
    }
}
