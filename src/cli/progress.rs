//! How a run is getting on: a bar on a terminal, and a line for each site anywhere else.

use std::cell::Cell;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::output::tell;
use crate::crawl::Event;
use crate::safe_text::one_line;
use crate::time::Clock;
use crate::wording::counted;

const BAR: &str = "{prefix} {wide_bar} {pos} requests, about {eta} left";

pub struct Progress {
    bar: ProgressBar,
    is_quiet: bool,
    sites: Cell<usize>,
}

impl Progress {
    pub fn new(is_quiet: bool) -> Self {
        // The log would be written through the bar.
        let bar = if is_quiet || log::log_enabled!(log::Level::Warn) {
            ProgressBar::hidden()
        } else {
            ProgressBar::new(0)
        };
        bar.set_style(ProgressStyle::with_template(BAR).unwrap_or_else(|_| ProgressStyle::default_bar()));
        Self { bar: bar.with_finish(ProgressFinish::AndClear), is_quiet, sites: Cell::new(0) }
    }

    pub fn show(&self, event: Event) {
        match event {
            Event::Started { run, is_resumed, sites, expected_requests } => {
                log::info!("run {run} expects to send {expected_requests} requests");
                self.sites.set(sites);
                self.bar.set_length(expected_requests);
                let verb = if is_resumed { "Resuming" } else { "Starting" };
                self.log(&format!("{verb} run {run}: {}", counted(sites as u64, "site")));
            }
            Event::Visiting { site, place } => {
                log::info!("visiting {}", site.id);
                self.bar.set_prefix(format!(
                    "Site {place} of {}: {:.30}",
                    self.sites.get(),
                    one_line(&site.id)
                ));
            }
            Event::Requested => self.bar.update(|bar| {
                bar.set_pos(bar.pos() + 1);
                // A site's size is only a guess until it has been visited.
                bar.set_len(bar.len().unwrap_or(0).max(bar.pos() + 1));
            }),
            Event::Visited { site, requests, deferred } => {
                log::info!("visited {}: {requests} requests, {deferred} deferred", site.id);
                if self.bar.is_hidden() {
                    let left = if deferred > 0 { format!(", {deferred} deferred") } else { String::new() };
                    self.log(&format!("{}: {requests} requests{left}", site.id));
                }
            }
            Event::Notice(news) => self.bar.suspend(|| tell(&one_line(news))),
        }
    }

    fn log(&self, line: &str) {
        if !self.is_quiet {
            self.bar.suspend(|| tell(&format!("{} {line}", Clock::system().now())));
        }
    }
}
