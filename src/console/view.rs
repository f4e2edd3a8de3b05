//! What a page is made from: the store and the allowlist, as they stand when it is asked for.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use axum::response::Response;

use super::page::{Answer, Error, Result};
use super::wording::capitalised;
use crate::config::{self, Allowlist, Config, ExclusionWatch, FileStamp};
use crate::estate::Estate;
use crate::store::Store;
use crate::time::{Clock, Timestamp};

pub struct Console {
    pub(super) config: Config,
    pub(super) options: Options,
    cached: Mutex<CachedAllowlist>,
}

pub struct Options {
    pub may_edit: bool,
    /// For a console whose every user is on this machine, as a test's is. No flag or setting turns it on.
    pub may_scan_loopback: bool,
    /// This program, to be run as a worker.
    pub program: PathBuf,
}

pub(super) struct View<'a> {
    pub config: &'a Config,
    pub allowlist: Arc<Allowlist>,
    /// An empty one, before any crawl. Whatever is excluded has been marked so.
    pub store: Store,
    pub now: Timestamp,
    pub may_edit: bool,
}

impl View<'_> {
    pub fn estate(&self) -> Result<Estate> {
        Ok(Estate::survey(self.config, &self.allowlist, &self.store, self.now)?)
    }

    /// The id and the name of a site that is on the allowlist, or that once was and is still in the store.
    pub fn site(&self, id: &str) -> Result<(String, String)> {
        let id = id.trim();
        match self.allowlist.named(id) {
            Ok(site) => Ok((site.id.clone(), site.name.clone())),
            Err(unknown) => {
                let name = self.store.site_name(id)?.ok_or_else(|| Error::NotFound(capitalised(unknown)))?;
                Ok((id.to_owned(), name))
            }
        }
    }
}

/// The allowlist, which is slow to read when it is long, and so is read again only when it changes.
#[derive(Clone)]
struct CachedAllowlist {
    stamps: Vec<(FileStamp, PathBuf)>,
    last_good: Arc<Allowlist>,
    fault: Option<String>,
}

fn stamps(config: &Config) -> Vec<(FileStamp, PathBuf)> {
    let files = Allowlist::files(&config.allowlist).unwrap_or_default();
    files.into_iter().map(|file| (FileStamp::of(&file), file)).collect()
}

impl Console {
    pub fn new(config: Config, options: Options) -> Result<Self, config::Error> {
        let stamps = stamps(&config);
        let last_good = Arc::new(Allowlist::load(&config.allowlist)?);
        Ok(Self { config, options, cached: Mutex::new(CachedAllowlist { stamps, last_good, fault: None }) })
    }

    /// Makes a page on a thread and a connection of its own, so that a slow one holds up no other.
    pub(super) async fn answer<Made: Answer>(
        self: Arc<Self>,
        make: impl FnOnce(&View) -> Result<Made> + Send + 'static,
    ) -> Result<Response> {
        let work = move || {
            let (view, fault) = self.view()?;
            make(&view)?.respond(fault)
        };
        tokio::task::spawn_blocking(work).await?
    }

    /// Also gives what is wrong with the allowlist, in which case the view has the last good one.
    pub(super) fn view(&self) -> Result<(View<'_>, Option<String>)> {
        let (config, now) = (&self.config, Clock::system().now());
        let CachedAllowlist { last_good: mut allowlist, fault, .. } = self.cached();
        let store = Store::open_if_made(&config.data)?.map_or_else(Store::empty, Ok)?;
        if fault.is_some() {
            let mut watch = ExclusionWatch::new(&config.allowlist);
            Arc::make_mut(&mut allowlist).exclusions.extend(watch.current().iter().cloned());
        }
        store.apply_exclusions(&allowlist.exclusions, now)?;
        Ok((View { config, allowlist, store, now, may_edit: self.options.may_edit }, fault))
    }

    fn cached(&self) -> CachedAllowlist {
        let mut cached = self.cached.lock().unwrap_or_else(PoisonError::into_inner);
        let stamps = stamps(&self.config);
        if cached.stamps != stamps {
            (cached.stamps, cached.fault) = (stamps, None);
            match Allowlist::load(&self.config.allowlist) {
                Ok(allowlist) => cached.last_good = Arc::new(allowlist),
                Err(fault) => {
                    cached.fault = Some(format!("No crawl can start until the allowlist is mended. {fault}"));
                }
            }
        }
        cached.clone()
    }
}
