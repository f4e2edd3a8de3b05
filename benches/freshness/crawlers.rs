//! The planner and its two rivals, each crawling the simulated web night after night.
//!
//! All begin with a full harvest on night 0, and pay for robots.txt on each night that they visit a site.
//! Only the planner also pays for start pages and sitemaps.

use gleaner::plan::revisit::{History, SiteHistory, urgency};
use gleaner::plan::{Approach, Budget, Demand, Plan};
use gleaner::time::{DAY, MINUTE, Timestamp};

use super::world::{Mix, Site, Sitemap, generate, start_of};

/// Nights before this one are for learning, and are not scored.
pub const FIRST_SCORED: u32 = 11;

#[derive(Clone, Copy)]
pub enum Policy {
    Planner,
    OldestFirst,
    /// Nutch's adaptive schedule: an interval that shrinks by a fifth on a change, and otherwise
    /// grows by two fifths. The URLs furthest through their interval go first.
    AdaptiveInterval,
}

pub struct Score {
    /// The mean share of URLs that are stale after a night.
    pub stale: f64,
    pub longest_wait_days: f64,
}

#[derive(Clone, Default)]
struct Held {
    checked: Timestamp,
    history: History,
    interval: f64,
}

struct Harvest<'a> {
    site: &'a Site,
    held: Vec<Held>,
    history: SiteHistory,
    visited: Timestamp,
}

impl Harvest<'_> {
    fn is_stale(&self, page: usize, now: Timestamp) -> bool {
        self.site.pages[page].changed_at(now) > self.held[page].checked
    }

    fn check(&mut self, page: usize, now: Timestamp) {
        let changed = self.is_stale(page, now);
        let held = &mut self.held[page];
        held.history.observe(&mut self.history, now, changed, self.site.pages[page].last_modified(now));
        held.interval = (held.interval * if changed { 0.8 } else { 1.4 }).clamp(1.0, 365.0);
        held.checked = now;
    }

    fn demand(&self, now: Timestamp) -> Demand {
        let approach = Approach {
            closed_host_at: None,
            start_urls: 1,
            overhead: 1,
            per_request: MINUTE / 60,
            last_visited: Some(self.visited),
        };
        Demand::new(&self.history, self.held.iter().map(|held| &held.history), approach, now)
    }

    /// robots.txt, the start page and the sitemap, as far as the allowance goes. Returns the spend.
    fn open(&mut self, allowance: u64, now: Timestamp) -> u64 {
        if allowance >= 2 {
            self.visited = now;
            self.check(0, now);
        }
        let has_spare_request = allowance > self.held.len() as u64 + 1;
        let has_sitemap = self.site.sitemap != Sitemap::Absent;
        let looks = allowance >= 3 && self.history.should_guess_sitemap(now, has_spare_request);
        if looks {
            for (page, held) in self.held.iter_mut().enumerate() {
                held.history.note_lastmod(self.site.lastmod(page, now), now);
            }
            self.history.note_sitemap_search(now, has_sitemap);
        }
        if allowance >= 3 {
            self.history.note_sitemap(now, looks.into(), has_sitemap);
        }
        allowance.min(2) + u64::from(looks)
    }

    fn check_most_urgent(&mut self, allowance: u64, now: Timestamp) -> u64 {
        let waiting = self.held.iter().enumerate().filter(|(_, held)| held.checked < now);
        let mut queue: Vec<_> =
            waiting.map(|(page, held)| (urgency(&held.history, &self.history, now), page)).collect();
        queue.sort_by(|a, b| b.0.total_cmp(&a.0));
        queue.truncate(allowance as usize);
        queue.iter().for_each(|&(_, page)| self.check(page, now));
        queue.len() as u64
    }
}

fn planned_night(harvests: &mut [Harvest], mut left: u64, now: Timestamp) {
    let budget = |requests| Budget { requests: Some(requests), time: None };
    let demands: Vec<_> = harvests.iter().map(|harvest| harvest.demand(now)).collect();
    let plan = Plan::new(&demands, budget(left), 1);
    loop {
        let before = left;
        for visit in plan.visits() {
            let harvest = &mut harvests[visit.site];
            let allowance = plan.allowance(visit.site, budget(left));
            let opening = if harvest.visited < now { harvest.open(allowance, now) } else { 0 };
            left -= opening + harvest.check_most_urgent(allowance - opening, now);
        }
        if left == before {
            return;
        }
    }
}

fn ranked_night(harvests: &mut [Harvest], mut left: u64, now: Timestamp, rank: impl Fn(f64, &Held) -> f64) {
    let mut queue = Vec::new();
    for (site, harvest) in harvests.iter().enumerate() {
        for (page, held) in harvest.held.iter().enumerate() {
            queue.push((rank(now.since(held.checked).div_duration_f64(DAY), held), site, page));
        }
    }
    queue.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (_, site, page) in queue {
        let harvest = &mut harvests[site];
        let robots = u64::from(harvest.visited < now);
        let Some(rest) = left.checked_sub(robots + 1) else { return };
        (left, harvest.visited) = (rest, now);
        harvest.check(page, now);
    }
}

fn first_harvest(site: &Site) -> Harvest<'_> {
    let held = vec![Held { interval: 5.0, ..Held::default() }; site.pages.len()];
    let mut harvest = Harvest { site, held, history: SiteHistory::default(), visited: start_of(0) };
    harvest.open(u64::MAX, start_of(0));
    harvest.check_most_urgent(u64::MAX, start_of(0));
    harvest
}

pub fn simulate(mix: Mix, policy: Policy, seed: u64) -> Score {
    let sites = generate(mix, seed);
    let mut harvests: Vec<_> = sites.iter().map(first_harvest).collect();
    let urls = sites.iter().map(|site| site.pages.len()).sum::<usize>() as f64;
    let budget = (urls * mix.budget) as u64;
    let (mut stale, mut longest_wait) = (0_u32, DAY);
    for night in 1..=mix.nights {
        let now = start_of(night);
        match policy {
            Policy::Planner => planned_night(&mut harvests, budget, now),
            Policy::OldestFirst => ranked_night(&mut harvests, budget, now, |waited, _| waited),
            Policy::AdaptiveInterval => {
                ranked_night(&mut harvests, budget, now, |waited, held| waited / held.interval)
            }
        }
        for harvest in &harvests {
            for (page, held) in harvest.held.iter().enumerate() {
                stale += u32::from(night >= FIRST_SCORED && harvest.is_stale(page, now));
                // It cannot be checked before tomorrow night.
                longest_wait = longest_wait.max(now.since(held.checked) + DAY);
            }
        }
    }
    Score {
        stale: f64::from(stale) / urls / f64::from(mix.nights + 1 - FIRST_SCORED),
        longest_wait_days: longest_wait.div_duration_f64(DAY),
    }
}
