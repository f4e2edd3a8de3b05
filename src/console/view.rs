//! What a page is made from: the store and the allowlist, as they stand when it is asked for.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use axum::response::Response;

use super::page::{Answer, Error, Result};
use super::wording::sentence;
use crate::config::{self, Allowlist, Config, ExclusionWatch};
use crate::store::Store;
use crate::time::{Clock, Timestamp};

pub struct Console {
    pub(super) config: Config,
    listing: Mutex<Listing>,
}

pub(super) struct View<'a> {
    pub config: &'a Config,
    pub allowlist: Arc<Allowlist>,
    /// An empty one, before any crawl. Whatever is excluded has been marked so.
    pub store: Store,
    pub now: Timestamp,
}

impl View<'_> {
    /// The id and the name of a site that is on the allowlist, or that once was and is still in the store.
    pub fn site(&self, id: &str) -> Result<(String, String)> {
        let id = id.trim();
        match self.allowlist.site(id) {
            Some(site) => Ok((site.id.clone(), site.name.clone())),
            None => (self.store.site_name(id)?.map(|name| (id.to_owned(), name)))
                .ok_or_else(|| Error::NotFound(sentence(self.allowlist.no_such_site(id)))),
        }
    }
}

/// The allowlist, which is slow to read when it is long, and so is read again only when it changes.
#[derive(Clone)]
struct Listing {
    stamps: Vec<Stamp>,
    last_good: Arc<Allowlist>,
    fault: Option<String>,
}

type Stamp = (PathBuf, Option<(u64, SystemTime)>);

fn stamps(config: &Config) -> Vec<Stamp> {
    let stamp = |file: PathBuf| {
        let facts = file.metadata().and_then(|facts| Ok((facts.len(), facts.modified()?)));
        (file, facts.ok())
    };
    Allowlist::files(&config.allowlist).unwrap_or_default().into_iter().map(stamp).collect()
}

impl Console {
    pub fn new(config: Config) -> Result<Self, config::Error> {
        let stamps = stamps(&config);
        let last_good = Arc::new(Allowlist::load(&config.allowlist)?);
        Ok(Self { config, listing: Mutex::new(Listing { stamps, last_good, fault: None }) })
    }

    /// Makes a page on a thread and a connection of its own, so that a slow one holds up no other.
    pub(super) async fn answer<Made: Answer>(
        self: Arc<Self>,
        make: impl FnOnce(&View) -> Result<Made> + Send + 'static,
    ) -> Result<Response> {
        let work = move || {
            let (config, now) = (&self.config, Clock::system().now());
            let Listing { last_good: allowlist, fault, .. } = self.listing();
            let store = Store::open_if_made(&config.data)?.map_or_else(Store::empty, Ok)?;
            match fault {
                Some(_) => store.apply_exclusions(ExclusionWatch::new(&config.allowlist).current(), now)?,
                None => store.apply_exclusions(&allowlist.exclusions, now)?,
            }
            make(&View { config, allowlist, store, now })?.respond(fault)
        };
        tokio::task::spawn_blocking(work).await?
    }

    fn listing(&self) -> Listing {
        let mut listing = self.listing.lock().unwrap_or_else(PoisonError::into_inner);
        let stamps = stamps(&self.config);
        if listing.stamps != stamps {
            (listing.stamps, listing.fault) = (stamps, None);
            match Allowlist::load(&self.config.allowlist) {
                Ok(allowlist) => listing.last_good = Arc::new(allowlist),
                Err(fault) => {
                    listing.fault =
                        Some(format!("No crawl can start until the allowlist is mended. {fault}"));
                }
            }
        }
        listing.clone()
    }
}
