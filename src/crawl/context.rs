//! What all the visits of a run share.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::{Arc, Weak};
use std::time::Duration;

use tokio::sync::{Mutex, OwnedMutexGuard};
use url::Url;

use super::ledger::StoreLedger;
use super::readers::Readers;
use super::{Event, Result, Surroundings};
use crate::canonical::identity;
use crate::conduct::walls::Walls;
use crate::config::{Allowlist, Config, host_name};
use crate::discover::relevance::Vocabulary;
use crate::fetch::Gate;
use crate::jobs::audit::WordList;
use crate::lifecycle::clock_error;
use crate::render::Browser;
use crate::store::{RunId, Store, UrlId};
use crate::time::{Clock, MINUTE, Timestamp};

/// How long after the deadline documents may still be read.
const READING_GRACE: Duration = MINUTE;

/// An answer without a body, to a request for a sitemap or a script.
#[derive(Clone)]
pub(super) enum Bodiless {
    Redirect(Url),
    Absent,
    Withheld(String),
}

pub(super) struct Context<'a> {
    pub config: &'a Config,
    pub allowlist: &'a Allowlist,
    pub vocabulary: &'a Vocabulary,
    pub word_list: WordList,
    pub run: RunId,
    previous_run: Option<Timestamp>,
    pub store: Rc<Store>,
    pub clock: Clock,
    pub gate: Gate,
    pub readers: Rc<Readers>,
    pub browser: Option<Browser>,
    pub progress: Rc<dyn Fn(Event)>,
    /// The tries so far at each URL that is to have another.
    pub tries: RefCell<HashMap<UrlId, u32>>,
    pub bodiless: RefCell<HashMap<Url, Bodiless>>,
    /// Each host's recent challenges, as the run found them.
    walls: RefCell<HashMap<String, Rc<Walls>>>,
    /// The URLs that are being fetched, by identity.
    in_flight: RefCell<HashMap<String, Weak<Mutex<()>>>>,
}

impl<'a> Context<'a> {
    pub fn new(
        config: &'a Config,
        allowlist: &'a Allowlist,
        vocabulary: &'a Vocabulary,
        run: RunId,
        store: Rc<Store>,
        around: &Surroundings,
    ) -> Result<Self> {
        let ledger = StoreLedger::new(store.clone(), Some(run), around.progress.clone());
        Ok(Self {
            config,
            allowlist,
            vocabulary,
            word_list: WordList::load(config.word_list.as_deref())?,
            run,
            previous_run: store.start_of_run_before(run)?,
            clock: around.network.clock.clone(),
            gate: Gate::new(config, allowlist, around.network.clone(), Box::new(ledger))?,
            readers: Rc::new(Readers::new(run, store.clone(), around)),
            store,
            browser: Browser::find(config.chromium.as_deref()),
            progress: around.progress.clone(),
            tries: RefCell::default(),
            bodiless: RefCell::default(),
            walls: RefCell::default(),
            in_flight: RefCell::default(),
        })
    }

    pub fn now(&self) -> Timestamp {
        self.clock.now()
    }

    /// What a wait is counted up to, if its end removes something.
    pub fn surely_now(&self) -> Timestamp {
        clock_error::surely_reached(self.previous_run, self.now())
    }

    /// How much longer a reading may be waited for.
    pub fn time_to_read(&self) -> Duration {
        self.gate
            .budget()
            .deadline
            .map_or(Duration::MAX, |deadline| (deadline + READING_GRACE).since(self.now()))
    }

    pub fn walls(&self, url: &Url) -> Result<Rc<Walls>> {
        let host = host_name(url);
        if let Some(known) = self.walls.borrow().get(host) {
            return Ok(known.clone());
        }
        let walls = Rc::new(Walls::new(self.store.challenges_on(host)?, self.now()));
        Ok(self.walls.borrow_mut().entry(host.to_owned()).or_insert(walls).clone())
    }

    /// Waits while another visit fetches the same URL, so that its answer can be shared. Hold it until the answer is stored.
    pub async fn turn_at(&self, url: &Url) -> OwnedMutexGuard<()> {
        let turn = {
            let mut in_flight = self.in_flight.borrow_mut();
            in_flight.retain(|_, turn| turn.strong_count() > 0);
            let turn = in_flight.get(identity(url).as_ref()).and_then(Weak::upgrade).unwrap_or_default();
            in_flight.insert(identity(url).into_owned(), Arc::downgrade(&turn));
            turn
        };
        turn.lock_owned().await
    }
}
