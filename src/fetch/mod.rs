//! The one door to the network: the gate, its private HTTP client, and revalidation.

mod answer;
mod body;
mod client;
mod fault;
mod gate;
mod host;
mod log_entry;
mod pass;
mod redirects;
mod resolver;
mod revalidate;
mod robots_file;
mod scan;
mod spool;

pub use answer::{Answer, Failure, FailureKind, Refusal, Response, RobotsFailure};
pub use gate::{Budget, Gate, HostMemory, Ledger, Network};
pub use log_entry::{Receipt, RequestId, Sending};
pub use pass::Pass;
pub use redirects::{Endless, Redirects};
pub use resolver::{Lookup, system_lookup};
pub use revalidate::{Trust, Validators};
pub use robots_file::RobotsFile;
pub use scan::{ScanPass, Small, SmallRequests};

/// A failure of our own machinery. Whatever a server does is an [`Answer`].
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the HTTP client cannot start")]
    Client(#[source] Box<dyn std::error::Error + Send + Sync>),
    #[error(transparent)]
    Certificates(crate::config::Error),
    #[error("cannot keep a large download in {}", .0.display())]
    Spool(std::path::PathBuf, #[source] std::io::Error),
    #[error(transparent)]
    Ledger(Box<dyn std::error::Error + Send + Sync>),
}
