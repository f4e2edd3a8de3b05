//! What every part of a visit may read, and its way to the one writer.

use std::time::{Duration, Instant};

use tokio::task::yield_now;

use crate::config::{Conduct, Site};
use crate::crawl::Result;
use crate::crawl::context::Context;
use crate::lifecycle::reach::Links;
use crate::lifecycle::{Event, Facts, Record, RunId, UrlId};
use crate::store::{self, Learnt, Store};
use crate::time::Timestamp;

/// The slowest pass over this many URLs takes about `LONGEST_TURN`.
const LARGEST_SMALL_SITE: usize = 400;
const LONGEST_TURN: Duration = Duration::from_millis(20);

#[derive(Clone, Copy)]
pub(super) struct SiteContext<'a> {
    pub context: &'a Context<'a>,
    pub store: &'a Store,
    pub site: &'a Site,
    pub conduct: &'a Conduct,
    pub run: RunId,
}

impl<'a> SiteContext<'a> {
    pub fn new(context: &'a Context<'a>, site: &'a Site) -> Self {
        Self {
            context,
            store: &context.store,
            site,
            conduct: context.config.conduct(site.job),
            run: context.run,
        }
    }

    pub fn now(&self) -> Timestamp {
        self.context.now()
    }

    pub fn apply(&self, id: UrlId, event: Event) -> Result<Record> {
        Ok(self.store.apply(id, event, Facts { run: self.run, now: self.now() })?)
    }

    pub fn record(&self, id: UrlId) -> Result<Record> {
        Ok(self.store.record(id)?)
    }

    pub fn records(&self) -> Result<Vec<Record>> {
        Ok(self.store.records_of_site(&self.site.id)?)
    }

    /// As `records`, but other visits go on while those of a large site are read.
    pub async fn load_records(&self) -> Result<Vec<Record>> {
        self.read(Store::records_of_site).await
    }

    pub async fn load_links(&self) -> Result<Links> {
        self.read(Store::links_of_site).await
    }

    /// For work that grows with the site, which is done on another thread if the site is large.
    pub async fn read<T: Send + 'static>(
        &self,
        read: impl FnOnce(&Store, &str) -> store::Result<T> + Send + 'static,
    ) -> Result<T> {
        let site = self.site.id.clone();
        Ok(match self.store.has_more_urls_than(&site, LARGEST_SMALL_SITE)? {
            true => self.store.read_apart(move |store| read(store, &site)).await?,
            false => read(self.store, &site)?,
        })
    }

    /// Does `write` with each item, in transactions that are short enough for other visits to go on between them.
    pub async fn write_each<T>(
        &self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let mut items = items.into_iter().peekable();
        while items.peek().is_some() {
            let started = Instant::now();
            let mut in_time =
                std::iter::from_fn(|| (started.elapsed() < LONGEST_TURN).then(|| items.next())?);
            self.store.write(|| in_time.try_for_each(&mut write))?;
            if started.elapsed() >= LONGEST_TURN {
                yield_now().await;
            }
        }
        Ok(())
    }

    /// Whether this run has dealt with it for good.
    pub fn is_done(&self, record: &Record) -> bool {
        record.check.run == Some(self.run) && !self.context.tries.borrow().contains_key(&record.id)
    }

    /// Adds a line to the site's part of the report.
    pub fn note(&self, note: &str) -> Result<()> {
        Ok(self.store.add_note(self.run, &self.site.id, note)?)
    }

    pub fn learnt<T: Learnt>(&self) -> Result<T> {
        Ok(self.store.learnt(&self.site.id)?)
    }

    pub fn learn(&self, value: &impl Learnt) -> Result<()> {
        Ok(self.store.save_learnt(&self.site.id, value)?)
    }
}
