//! Pages that are empty without their scripts, loaded in a headless Chromium that has no network.
//!
//! Whatever the page asks for is either refused here or put to a [`Network`], which is the gate.
//! Each page gets a browser of its own, so none can leave anything behind for the next.

mod chromium;
mod devtools;
mod requests;
mod tab;

use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio::sync::Semaphore;
use url::Url;

use crate::programs::{is_program, on_path};
use chromium::Chromium;
pub use requests::MOST_SUBREQUESTS;
use requests::Requests;

const PROGRAMS: [&str; 4] = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const TIME_LIMIT: Duration = Duration::from_secs(30);
/// Each takes a few hundred megabytes, however many sites are being visited.
const BROWSERS_AT_ONCE: usize = 4;

/// A response, with its body already decompressed.
#[derive(Clone, Debug)]
pub struct Reply {
    pub status: u16,
    pub content_type: Option<String>,
    pub body: Vec<u8>,
}

/// A GET that a page makes.
#[derive(Clone, Debug)]
pub struct Subrequest {
    pub url: Url,
    /// The `Accept` header, where a script has set its own.
    pub accept: Option<String>,
    /// It is for data, and not for a script.
    pub is_data: bool,
}

/// Answers a page's GETs for scripts and data: one at a time, and once for each URL.
pub trait Network {
    /// `None` is a refusal. The time that this takes is not held against the page.
    fn get(&mut self, request: Subrequest) -> impl Future<Output = Option<Reply>>;

    /// Hears of a script's request for data by a method that is never sent.
    fn refuse(&mut self, _method: &str, _url: Url) {}
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("Chromium could not be started: {0}")]
    Start(String),
    #[error("Chromium stopped before the page had loaded")]
    Stopped,
    #[error("the page's scripts were still running after {0:.0?}")]
    TooSlow(Duration),
    #[error("the page grew to more than {} MB", devtools::LARGEST_MESSAGE / 1_000_000)]
    TooLarge,
    #[error("Chromium could not load the page: {0}")]
    Failed(String),
}

/// An installed Chromium.
#[derive(Debug)]
pub struct Browser {
    program: PathBuf,
    time_limit: Duration,
    turns: Semaphore,
}

impl Browser {
    /// The program that `setting` names, or else the first Chromium on `PATH`. Starts nothing.
    pub fn find(setting: Option<&Path>) -> Option<Self> {
        let program = match setting {
            Some(path) if is_program(path) => std::path::absolute(path).ok()?,
            Some(name) => on_path(name)?,
            None => PROGRAMS.iter().find_map(on_path)?,
        };
        Some(Self { program, time_limit: TIME_LIMIT, turns: Semaphore::new(BROWSERS_AT_ONCE) })
    }

    /// Sets how long the browser may work on one page.
    pub fn with_time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    /// Runs the scripts of `shell`, the page at `url`, and returns the HTML that they leave.
    /// That is UTF-8, whatever a `<meta>` in it still says.
    pub async fn render(
        &self,
        url: &Url,
        shell: Reply,
        user_agent: &str,
        network: &mut impl Network,
    ) -> Result<String, Error> {
        let _turn = self.turns.acquire().await;
        let (chromium, mut devtools) = Chromium::start(&self.program, user_agent, self.time_limit)
            .map_err(|cause| Error::Start(cause.to_string()))?;
        match tab::render(&mut devtools, Requests::new(url, shell, network), url).await {
            Err(Error::Stopped) if !devtools.has_answered() => Err(Error::Start(chromium.last_words())),
            result => result,
        }
    }
}
