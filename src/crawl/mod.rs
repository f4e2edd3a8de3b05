//! A run: the plan for the night, a visit to each site, and the report at the end.

mod context;
mod due;
mod explain;
mod ledger;
mod night;
mod planning;
mod readers;
mod run;
mod scan;
mod upkeep;
mod visit;

use std::path::PathBuf;
use std::rc::Rc;

pub use explain::{Explanation, explain};
pub use ledger::gate_outside_a_run;
pub use planning::{Forecast, forecast};
pub use run::{Finished, crawl, report_failure};
pub use scan::{NotScanned, Requester, ScanRequest, scan};

use crate::config::Site;
use crate::fetch::Network;
use crate::store::RunId;
use crate::time::Timestamp;

/// What a run is asked to do.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Ids on the allowlist. None means all of it.
    pub sites: Vec<String>,
    pub max_requests: Option<u64>,
    pub deadline: Option<Timestamp>,
}

/// What a run takes from the process around it.
#[derive(Clone)]
pub struct Surroundings {
    pub network: Network,
    /// This program, to be run as a worker.
    pub program: PathBuf,
    pub progress: Rc<dyn Fn(Event)>,
}

/// How a run is getting on.
pub enum Event<'a> {
    Started {
        run: RunId,
        is_resumed: bool,
        sites: usize,
        expected_requests: u64,
    },
    /// `place` counts from 1.
    Visiting {
        site: &'a Site,
        place: usize,
    },
    Requested,
    Visited {
        site: &'a Site,
        requests: u64,
        deferred: u64,
    },
    /// Something that the operator should hear at once.
    Notice(&'a str),
}

/// A failure of our own machinery, or of the operator's files. What a site does is never one.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Config(#[from] crate::config::Error),
    #[error("{0}")]
    UnknownSite(String),
    #[error(transparent)]
    Store(#[from] crate::store::Error),
    #[error(transparent)]
    Fetch(#[from] crate::fetch::Error),
    #[error(transparent)]
    Worker(#[from] crate::worker::Error),
    #[error(transparent)]
    Report(#[from] crate::report::Error),
    #[error("a background task failed")]
    Task(#[from] tokio::task::JoinError),
    #[error("gleaner met a bug of its own: {0}")]
    Bug(String),
}

impl Error {
    /// Whether every other site would meet it too.
    fn ends_the_run(&self) -> bool {
        matches!(self, Self::Store(crate::store::Error::DiskFull(_)) | Self::Fetch(_) | Self::Worker(_))
    }
}

type Result<T, E = Error> = std::result::Result<T, E>;
