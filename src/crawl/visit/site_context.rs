//! What every part of a visit may read, and its way to the one writer.

use crate::config::{Conduct, Site};
use crate::crawl::Result;
use crate::crawl::context::Context;
use crate::lifecycle::{Event, Facts, Record, RunId, UrlId};
use crate::store::{Learnt, Store};
use crate::time::Timestamp;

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
        const AT_ONCE: usize = 4000;
        let mut records: Vec<Record> = Vec::new();
        loop {
            let (after, had) = (records.last().map(|last| last.id).unwrap_or_default(), records.len());
            records.extend(self.store.records_of_site_after(&self.site.id, after, AT_ONCE)?);
            if records.len() < had + AT_ONCE {
                return Ok(records);
            }
            tokio::task::yield_now().await;
        }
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
