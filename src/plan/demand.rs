//! What one site asks of a night: the cost of visiting it, and the worth of each request after that.

use std::borrow::Borrow;
use std::iter::repeat_n;
use std::time::Duration;

use super::revisit::{self, History, LONGEST_WAIT, NEW, SiteHistory};
use crate::time::Timestamp;

/// The size assumed for a site never visited. What it does not use passes to others.
const ASSUMED_URLS: usize = 100;
/// Above any urgency, so that every site's start pages are reached before any site is gone into.
const FIRST_VISIT: f64 = 1e40;

/// What a visit to a site takes, whatever it finds.
#[derive(Clone, Copy, Debug)]
pub struct Approach {
    pub start_urls: u32,
    /// Requests before the first start page, such as robots.txt. Sitemaps are counted from the history.
    pub overhead: u32,
    /// The time from one request to the next: the delay, or the server's time if that is longer.
    pub per_request: Duration,
    pub last_visited: Option<Timestamp>,
    /// When a visit's refusals or a wall last closed a host for the rest of the run.
    pub closed_host_at: Option<Timestamp>,
}

#[derive(Clone, Debug)]
pub struct Demand {
    /// The requests that open every visit (robots.txt, start pages and sitemaps), and what they are worth.
    pub(super) opening: u64,
    opening_worth: f64,
    /// The fewest requests that fetch a page at all.
    pub(super) least: u64,
    /// The worth of each further request, best first.
    worths: Vec<f32>,
    /// Requests to check every known URL.
    pub(super) full_pass: u64,
    /// The overdue URLs among `worths`.
    pub(super) overdue: u64,
    pub(super) per_request: Duration,
    pub(super) first_visit: bool,
    /// When it closed a host, if that was lately.
    pub(super) closed_host_at: Option<Timestamp>,
}

impl Demand {
    /// `urls` are the histories of all the site's known URLs, start pages included.
    pub fn new(
        site: &SiteHistory,
        urls: impl IntoIterator<Item = impl Borrow<History>>,
        approach: Approach,
        now: Timestamp,
    ) -> Self {
        let Approach { start_urls, overhead, per_request, last_visited, closed_host_at } = approach;
        let (mut worths, mut news, mut new, mut overdue) = (Vec::new(), 0.0, 0, 0);
        for history in urls {
            let (urgency, chance_of_news) = history.borrow().forecast(site, now);
            news += chance_of_news;
            overdue += u64::from(history.borrow().is_overdue(now));
            if urgency == NEW { new += 1 } else { worths.push(urgency) }
        }
        let known = (worths.len() + new).saturating_sub(start_urls as usize);
        // Pages not yet fetched will link to more.
        let unseen = if last_visited.is_none() { ASSUMED_URLS } else { new };
        // Each new URL is worth a little less than the last, so that a short night is shared between sites.
        let slope = |(rank, worth): (usize, f32)| worth / (1.0 + rank as f32 / 1000.0);
        worths.extend(repeat_n(NEW, new).chain(repeat_n(NEW / 100.0, unseen)).enumerate().map(slope));
        if let Some(precision) = site.sitemap_precision() {
            worths.extend(announcements(news / precision).map(|chance| (chance * precision) as f32));
        }
        worths.sort_unstable_by(|a, b| b.total_cmp(a));
        worths.truncate(known + unseen);

        let opening =
            (u64::from(overhead) + u64::from(start_urls) + u64::from(site.sitemap_requests())).max(1);
        let start_page = |visited| f64::from(revisit::typical_urgency(site, visited, now));
        Self {
            opening,
            opening_worth: last_visited.map_or(FIRST_VISIT, start_page) * f64::from(start_urls.max(1)),
            least: (u64::from(overhead) + 1).min(opening),
            worths,
            full_pass: opening + known as u64,
            overdue: overdue.min(known as u64),
            per_request: per_request.max(Duration::from_millis(1)),
            first_visit: last_visited.is_none(),
            closed_host_at: closed_host_at.filter(|at| at.is_within(LONGEST_WAIT, now)),
        }
    }

    /// The most requests that a visit is expected to have a use for.
    pub(super) fn whole(&self) -> u64 {
        self.opening + self.worths.len() as u64
    }

    /// The requests to add to a visit that has `granted` so far, and the worth of each.
    pub(super) fn next_step(&self, granted: u64) -> Option<(u64, f64)> {
        if granted == 0 {
            return Some(self.best_short_visit());
        }
        let taken = usize::try_from(granted.checked_sub(self.opening)?).ok()?;
        let rest = self.worths.get(taken..).filter(|rest| !rest.is_empty())?;
        // Steps lengthen as the visit does, which keeps a large plan quick.
        let step = rest.iter().take(1 + taken / 16).take_while(|&&worth| worth >= rest[0] / 2.0).count();
        Some((step.max(1) as u64, f64::from(rest[0])))
    }

    /// The opening, with as many URLs as raise the visit's worth for each request.
    fn best_short_visit(&self) -> (u64, f64) {
        let (mut requests, mut total) = (self.opening, self.opening_worth);
        for worth in self.worths.iter().copied().map(f64::from) {
            if worth * requests as f64 <= total {
                break;
            }
            requests += 1;
            total += worth;
        }
        (requests, total / requests as f64)
    }
}

/// The chance that a sitemap announces at least one change, at least two and so on, when `expected`
/// is the mean. A logistic curve stands in for the Poisson tail, widened because edits come in bursts.
fn announcements(expected: f64) -> impl Iterator<Item = f64> {
    let spread = 0.7 * expected.sqrt();
    let at_least = move |count: u32| 1.0 / (1.0 + ((f64::from(count) - 0.5 - expected) / spread).exp());
    (1..).map(at_least).take_while(|&chance| chance > 0.005)
}
