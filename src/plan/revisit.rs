//! When a URL is worth checking again: what is remembered of its changes, and its urgency now.
//!
//! A URL is taken to change at random, at a rate estimated from its own checks, its age and its
//! site. Its urgency is the staleness, in URL-nights, that a check tonight would save. Over that
//! lies the promise that nothing waits longer than [`LONGEST_WAIT`].

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::trust::DateTrust;
use crate::time::{DAY, Timestamp};

/// Every URL is checked at least this often, where the budget allows it at all.
pub const LONGEST_WAIT: Duration = Duration::from_secs(28 * DAY.as_secs());

/// From this wait on, a URL comes before any likely change. The margin covers a lost night or two.
const DUE_DAYS: f64 = 25.0;
pub(super) const DUE: f32 = 1e4;
/// The urgency of a URL never asked for. Overdue ones pass it, so a long first harvest starves nothing.
pub(super) const NEW: f32 = 5e4;

/// Changes a day on a site of which nothing is known, and the URL-days of evidence that this counts for.
const USUAL_RATE: f64 = 0.015;
const USUAL_RATE_DAYS: f64 = 200.0;
/// A site's rates are uneven if its pages that have changed go on to change this many times as often as the mean.
/// Most sites' are, so each is credited with part of a change to begin with. These four were tuned on benches/freshness.
const UNEVEN_RATIO: f64 = 2.0;
const HEAD_START: f64 = 0.5;
/// How many of a URL's own changes its site's rate counts for, where rates are uneven and where they are not.
const UNEVEN_WEIGHT: f64 = 0.25;
const EVEN_WEIGHT: f64 = 20.0;
/// Evidence of a URL's rate fades over this many days, and of a site's over this many URL-days.
const URL_MEMORY: f64 = 180.0;
const SITE_MEMORY: f64 = 20_000.0;
/// A sitemap is judged only by checks made this soon after it was read, in days.
const SAME_VISIT: f64 = 0.5;

/// A moment in whole seconds, which keeps a stored history small and quick to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Moment(u32);

impl From<Timestamp> for Moment {
    fn from(at: Timestamp) -> Self {
        Self(u32::try_from(at.millis().max(0) / 1000).unwrap_or(u32::MAX))
    }
}

impl Moment {
    fn days_since(self, earlier: Self) -> f64 {
        f64::from(self.0.saturating_sub(earlier.0)) / DAY.as_secs_f64()
    }

    /// By more than [`LONGEST_WAIT`].
    fn is_long_before(self, now: Timestamp) -> bool {
        Self::from(now).days_since(self) > LONGEST_WAIT.div_duration_f64(DAY)
    }

    /// Whether this is a bare date (so midnight) whose day had not ended at `moment`.
    fn is_date_of(self, moment: Self) -> bool {
        u64::from(self.0) % DAY.as_secs() == 0 && self <= moment && moment.days_since(self) < 1.0
    }
}

/// Changes seen, and days watched.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Watch {
    changes: f32,
    days: f32,
}

impl Watch {
    fn add(&mut self, days: f64, changed: bool, memory: f64) {
        let kept = (-days / memory).exp();
        // A change came about half-way, and what followed it could not be seen.
        let watched = if changed { days / 2.0 } else { days };
        self.changes = (f64::from(self.changes) * kept + f64::from(u8::from(changed))) as f32;
        self.days = (f64::from(self.days) * kept + watched) as f32;
    }

    fn rate(self, more_changes: f64, more_days: f64) -> f64 {
        (f64::from(self.changes) + more_changes) / (f64::from(self.days) + more_days)
    }
}

/// How many days old a URL's content was said to be when first fetched, and by whom.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Age {
    Header(f32),
    Sitemap(f32),
}

/// What has been learnt of one site.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SiteHistory {
    watch: Watch,
    sitemap: DateTrust,
    header: DateTrust,
    /// When a sitemap with dates was last read.
    dates_read: Option<Moment>,
    /// Whether the latest reading had dates.
    dated: bool,
    sitemap_requests: u32,
    /// As `watch`, of the URLs that have been seen to change before.
    repeats: Watch,
    /// When the last look for sitemaps was made, if it found none.
    found_no_sitemap: Option<Moment>,
}

impl SiteHistory {
    /// Call when a visit has read the sitemaps, or failed to find any, before it checks their URLs.
    pub fn note_sitemap(&mut self, now: Timestamp, requests: u32, had_lastmod: bool) {
        self.sitemap_requests = requests;
        self.dated = had_lastmod;
        if had_lastmod {
            self.dates_read = Some(now.into());
        }
    }

    /// Call when a visit has found a sitemap, or has looked everywhere that one might be.
    pub fn note_sitemap_search(&mut self, now: Timestamp, was_found: bool) {
        self.found_no_sitemap = (!was_found).then(|| now.into());
    }

    /// Whether to try `/sitemap.xml`, though robots.txt does not name it. A visit with no request to spare does so
    /// only once in [`LONGEST_WAIT`], if it was not there before.
    pub fn should_guess_sitemap(&self, now: Timestamp, has_spare_request: bool) -> bool {
        has_spare_request || self.found_no_sitemap.is_none_or(|then| then.is_long_before(now))
    }

    /// What the sitemaps cost on the last visit.
    pub fn sitemap_requests(&self) -> u32 {
        self.sitemap_requests
    }

    /// The share of the sitemap's announcements that prove real, if that is enough to plan on.
    pub(super) fn sitemap_precision(&self) -> Option<f64> {
        Some(self.sitemap.precision()).filter(|&precision| self.dated && precision > 0.25)
    }

    fn rate(&self) -> f64 {
        self.watch.rate(USUAL_RATE * USUAL_RATE_DAYS, USUAL_RATE_DAYS)
    }

    /// The shape of the gamma prior for a URL's rate. Where a site's rates are even, the differences between its
    /// URLs' records are mostly chance, and to act on them would waste requests.
    fn weight(&self) -> f64 {
        let expected = f64::from(self.repeats.days) * self.rate();
        let is_uneven = f64::from(self.repeats.changes) + HEAD_START > UNEVEN_RATIO * expected;
        if is_uneven { UNEVEN_WEIGHT } else { EVEN_WEIGHT }
    }
}

/// What has been learnt of one URL.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct History {
    checked: Option<Moment>,
    /// The latest of the failures since then, and their count.
    failed: Option<(Moment, u8)>,
    watch: Watch,
    age: Option<Age>,
    last_modified: Option<Moment>,
    lastmod: Option<Moment>,
    /// The sitemap's date has moved since the last check.
    announced: bool,
    /// The sitemap did not announce the last change, as is usual for a page that lists others.
    unannounced: bool,
}

impl History {
    /// Call after each successful check. `changed` means nothing on the first.
    pub fn observe(
        &mut self,
        site: &mut SiteHistory,
        checked_at: Timestamp,
        changed: bool,
        last_modified: Option<Timestamp>,
    ) {
        let now = Moment::from(checked_at);
        let last_modified = last_modified.map(Moment::from);
        match self.checked {
            None => self.age = self.first_age(now, last_modified),
            Some(before) => {
                let read_tonight = site.dates_read.is_some_and(|read| now.days_since(read) < SAME_VISIT);
                if self.announced || (read_tonight && self.vouched_until(site).is_some()) {
                    site.sitemap.judge(self.announced, changed);
                }
                if let (Some(old), Some(new)) = (self.last_modified, last_modified) {
                    site.header.judge(old != new, changed);
                }
                if self.watch.changes > 0.0 {
                    site.repeats.add(now.days_since(before), changed, SITE_MEMORY);
                }
                self.watch.add(now.days_since(before), changed, URL_MEMORY);
                site.watch.add(now.days_since(before), changed, SITE_MEMORY);
                if changed {
                    self.age = None;
                    self.unannounced = !self.announced;
                }
            }
        }
        self.checked = Some(now);
        self.failed = None;
        self.announced = false;
        self.last_modified = last_modified.or(self.last_modified);
    }

    /// Call after a check that failed or was refused. Each in a row lengthens the wait for the next.
    pub fn attempted(&mut self, at: Timestamp) {
        let failures = self.failed.map_or(0, |(_, failures)| failures);
        self.failed = Some((at.into(), failures.saturating_add(1)));
    }

    /// Call with the date that a sitemap gives the URL, or `None` if it gives none or has dropped
    /// the URL. Returns whether the history changed, and so must be saved.
    pub fn note_lastmod(&mut self, lastmod: Option<Timestamp>, now: Timestamp) -> bool {
        // A day's grace allows for time zones. A date beyond it tells nothing of the past.
        let lastmod = lastmod.filter(|&date| date <= now + DAY).map(Moment::from);
        if lastmod == self.lastmod {
            return false;
        }
        if let (Some(date), Some(checked)) = (lastmod, self.checked) {
            if date <= checked && self.unannounced {
                // The sitemap is catching up with a change that we have already.
                self.unannounced = false;
            } else {
                self.announced |= date > checked || self.lastmod.is_some();
            }
        }
        self.lastmod = lastmod;
        true
    }

    /// Whether a sitemap or a feed says that it has changed since its last check.
    pub fn is_announced(&self) -> bool {
        self.announced && self.failed.is_none()
    }

    /// Moves to `to` any check that a wrong clock has dated after `now`.
    pub fn redate(&mut self, now: Timestamp, to: Timestamp) {
        let dates = self.checked.iter_mut().chain(self.failed.as_mut().map(|(at, _)| at));
        dates.filter(|date| **date > now.into()).for_each(|date| *date = to.into());
    }

    /// Whether it has waited longer than promised since it was last asked for.
    pub fn is_overdue(&self, now: Timestamp) -> bool {
        self.asked().is_some_and(|asked| asked.is_long_before(now))
    }

    fn asked(&self) -> Option<Moment> {
        self.failed.map(|(at, _)| at).or(self.checked)
    }

    fn first_age(&self, now: Moment, last_modified: Option<Moment>) -> Option<Age> {
        // A page made on request is dated now, which says nothing of its content.
        let age = |date: Moment| Some(now.days_since(date) as f32).filter(|&days| days > 0.05);
        let header = last_modified.and_then(age).map(Age::Header);
        header.or_else(|| self.lastmod.and_then(age).map(Age::Sitemap))
    }

    /// Changes a day: the mean of a gamma posterior, with the age counted as far as it is believed.
    fn rate(&self, site: &SiteHistory) -> f64 {
        let weight = site.weight();
        let site_days = weight / site.rate();
        let plain = self.watch.rate(weight, site_days);
        let (age, credit) = match self.age {
            Some(Age::Header(days)) => (days, site.header.credit()),
            Some(Age::Sitemap(days)) => (days, site.sitemap.credit()),
            None => return plain,
        };
        credit * self.watch.rate(weight + 1.0, site_days + f64::from(age)) + (1.0 - credit) * plain
    }

    /// Whether an unmoved date in the sitemap says anything of this URL.
    fn is_listed(&self) -> bool {
        // A bare date cannot show a second change on the day of the check.
        let telling = self.lastmod.zip(self.checked).is_some_and(|(date, checked)| !date.is_date_of(checked));
        telling && !self.unannounced
    }

    /// The moment up to which the sitemap says that the URL has not changed since its last check.
    fn vouched_until(&self, site: &SiteHistory) -> Option<Moment> {
        site.dates_read.filter(|&read| self.is_listed() && Some(read) > self.checked)
    }

    fn urgency(&self, site: &SiteHistory, now: Moment, vouched_until: Option<Moment>) -> f32 {
        let Some(asked) = self.asked() else { return NEW };
        let waited = now.days_since(asked);
        let rate = self.rate(site);
        let chance = match (self.checked, vouched_until) {
            (None, _) => 1.0,
            (Some(checked), _) if self.announced => {
                site.sitemap.revise(chance_within(rate, now.days_since(checked)), true)
            }
            (Some(checked), Some(until)) => {
                // A sitemap may have missed a change, so even a URL that it calls unchanged is checked in time.
                let missed = site.sitemap.revise(chance_within(rate, until.days_since(checked)), false);
                missed + (1.0 - missed) * chance_within(rate, now.days_since(until))
            }
            (Some(checked), None) => chance_within(rate, now.days_since(checked)),
        };
        let succeeds = self.failed.map_or(1.0, |(_, failures)| 0.4_f64.powi(failures.into()));
        (succeeds * chance * nights_saved(rate, waited) + pressure(waited)) as f32
    }

    /// For planning, before tonight's sitemap is read: the urgency if the sitemap then has no news
    /// of this URL, and the chance that it will announce a real change.
    pub(super) fn forecast(&self, site: &SiteHistory, now: Timestamp) -> (f32, f64) {
        let now = Moment::from(now);
        let vouched_until = self.vouched_until(site);
        match vouched_until.or(self.checked) {
            Some(known) if site.sitemap_precision().is_some() && self.is_listed() && !self.announced => {
                let news = chance_within(self.rate(site), now.days_since(known)) * site.sitemap.recall();
                (self.urgency(site, now, Some(now)), news)
            }
            _ => (self.urgency(site, now, vouched_until), 0.0),
        }
    }
}

/// How much a check of this URL is worth now. Higher goes first.
pub fn urgency(history: &History, site: &SiteHistory, now: Timestamp) -> f32 {
    history.urgency(site, now.into(), history.vouched_until(site))
}

/// The urgency of a URL that is typical of its site, and was last checked at `checked`.
pub(super) fn typical_urgency(site: &SiteHistory, checked: Timestamp, now: Timestamp) -> f32 {
    urgency(&History { checked: Some(checked.into()), ..History::default() }, site, now)
}

fn chance_within(rate: f64, days: f64) -> f64 {
    -(-rate * days).exp_m1()
}

/// The stale nights saved by finding a change now. It is about half the wait so far, so that
/// intervals go as the root of the rate, and less for a page that would soon be stale again.
fn nights_saved(rate: f64, waited: f64) -> f64 {
    let waited = waited.max(1e-3);
    1.0 / chance_within(rate, 1.0) - waited / (rate * waited).exp_m1()
}

/// The urgency that keeps [`LONGEST_WAIT`]. It builds up beforehand, so that URLs first fetched on one
/// night do not all fall due on one night. It never stops growing, so that a slow site's turn comes too.
fn pressure(waited: f64) -> f64 {
    let due = waited.min(1000.0) / DUE_DAYS;
    if due < 1.0 { 0.3 * due.powi(6) + 100.0 * due.powi(24) } else { f64::from(DUE) * due.powi(16) }
}
