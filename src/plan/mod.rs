//! The plan for a night: which sites to visit, in what order, and how many requests each may have.
//!
//! The budget goes, step by step, to the site whose next requests are worth most for what they
//! cost. The plan is only a forecast, so each visit asks for its allowance afresh as it starts.
//!
//! A run goes through all of [`Plan::visits`], skipping a site whose allowance is 0. If budget is
//! left after that, it goes through them again for the URLs deferred.

mod demand;
pub mod revisit;
pub mod schedule;
mod trust;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::Duration;

use crate::time::DAY;
pub use demand::{Approach, Demand};
use revisit::LONGEST_WAIT;

/// What a run may spend, or has left. `None` is no limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Budget {
    pub requests: Option<u64>,
    pub time: Option<Duration>,
}

impl Budget {
    /// The most requests that one visit could make within it.
    fn requests_at(self, per_request: Duration) -> u64 {
        let in_time = self.time.map(|time| time.div_duration_f64(per_request).ceil() as u64);
        self.requests.into_iter().chain(in_time).min().unwrap_or(u64::MAX)
    }
}

/// Requests, and seconds of visiting.
#[derive(Clone, Copy, Debug, Default)]
struct Cost {
    requests: f64,
    seconds: f64,
}

impl Cost {
    fn of(requests: u64, demand: &Demand) -> Self {
        Self { requests: requests as f64, seconds: requests as f64 * demand.per_request.as_secs_f64() }
    }

    fn limit(budget: Budget, sites_at_once: usize) -> Self {
        Self {
            requests: budget.requests.map_or(f64::INFINITY, |requests| requests as f64),
            seconds: budget.time.map_or(f64::INFINITY, |time| time.as_secs_f64() * sites_at_once as f64),
        }
    }

    fn less(self, other: Self) -> Self {
        Self { requests: self.requests - other.requests, seconds: self.seconds - other.seconds }
    }

    /// How many times `cost` fits into this.
    fn times(self, cost: Self) -> f64 {
        let ratio = |have: f64, need: f64| if need > 0.0 { have / need } else { f64::INFINITY };
        ratio(self.requests, cost.requests).min(ratio(self.seconds, cost.seconds))
    }
}

/// One site's place in the plan.
#[derive(Clone, Debug)]
pub struct Visit {
    /// The index of the site's demand.
    pub site: usize,
    /// The requests expected. For a site left out, those it would get if others leave enough.
    pub requests: u64,
    pub time: Duration,
    pub left_out: bool,
    /// The site's size is unknown, so `requests` is a guess.
    pub first_visit: bool,
    opening: u64,
    least: u64,
    per_request: Duration,
    /// What the night should have spent when this visit starts.
    starts: Cost,
}

#[derive(Clone, Debug)]
pub struct Plan {
    visits: Vec<Visit>,
    place_of_site: Vec<usize>,
    /// Where the night should end, and where it would with the sites left out.
    planned: Cost,
    wished: Cost,
    keeps_promise: bool,
}

impl Plan {
    pub fn new(demands: &[Demand], budget: Budget, sites_at_once: usize) -> Self {
        let sites_at_once = sites_at_once.clamp(1, demands.len().max(1));
        let (order, granted) = if budget == Budget::default() {
            ((0..demands.len()).collect(), demands.iter().map(Demand::whole).collect())
        } else {
            share_out(demands, budget, sites_at_once)
        };
        let mut visits: Vec<_> =
            order.into_iter().map(|site| Visit::new(site, &demands[site], granted[site])).collect();
        // Side by side, a long visit fits only if it starts early.
        let long = budget.time.filter(|_| sites_at_once > 1).map_or(Duration::MAX, |night| night / 4);
        // A site that closes its host would starve those that share it. It goes after them, and such sites take turns.
        visits.sort_by_key(|visit| (visit.left_out, demands[visit.site].closed_host_at, visit.time < long));
        let (planned, wished) = lay_out(&mut visits, sites_at_once);
        let mut place_of_site = vec![0; demands.len()];
        for (place, visit) in visits.iter().enumerate() {
            place_of_site[visit.site] = place;
        }
        let reaches_overdue =
            |(demand, granted): (&Demand, &u64)| demand.overdue <= granted.saturating_sub(demand.opening);
        let keeps_promise = demands.iter().zip(&granted).all(reaches_overdue)
            && nights_for_full_pass(demands, budget, sites_at_once) <= LONGEST_WAIT.div_duration_f64(DAY);
        Self { visits, place_of_site, planned, wished, keeps_promise }
    }

    /// Every site, in the order of visiting. Those left out come last, and get what others leave.
    pub fn visits(&self) -> &[Visit] {
        &self.visits
    }

    pub fn expected_requests(&self) -> u64 {
        self.planned.requests as u64
    }

    pub fn expected_time(&self) -> Duration {
        Duration::try_from_secs_f64(self.planned.seconds).unwrap_or(Duration::MAX)
    }

    /// Whether this budget, every night, checks each URL within [`LONGEST_WAIT`].
    pub fn keeps_promise(&self) -> bool {
        self.keeps_promise
    }

    /// The requests that a visit starting now may make, robots.txt and sitemaps included; 0 if what
    /// is left would not fetch a page. `left` must not count what visits under way may still spend.
    pub fn allowance(&self, site: usize, left: Budget) -> u64 {
        let Some(visit) = self.place_of_site.get(site).map(|&place| &self.visits[place]) else { return 0 };
        let most = left.requests_at(visit.per_request);
        if most < visit.least {
            return 0;
        }
        let left = Cost::limit(left, 1);
        // Earlier visits have spent more or less than was planned, and the later ones share the difference.
        let shortage = left.times(self.planned.less(visit.starts)).min(1.0);
        let surplus = left.times(self.wished.less(visit.starts)).max(1.0);
        let fair = (visit.requests as f64 * shortage * surplus).round() as u64;
        // A visit that was meant to get past its opening still does, or the opening is wasted.
        fair.max(visit.requests.min(visit.opening + 1)).min(most)
    }
}

impl Visit {
    fn new(site: usize, demand: &Demand, granted: u64) -> Self {
        let requests = if granted > 0 { granted } else { demand.next_step(0).map_or(0, |(step, _)| step) };
        Self {
            site,
            requests,
            time: demand.per_request.saturating_mul(u32::try_from(requests).unwrap_or(u32::MAX)),
            left_out: granted == 0,
            first_visit: demand.first_visit,
            opening: demand.opening,
            least: demand.least,
            per_request: demand.per_request,
            starts: Cost::default(),
        }
    }
}

/// The sites in order of merit, and the requests granted to each.
fn share_out(demands: &[Demand], budget: Budget, sites_at_once: usize) -> (Vec<usize>, Vec<u64>) {
    let limit = Cost::limit(budget, sites_at_once);
    let offer = |site: usize, granted: u64| {
        let (step, worth) = demands[site].next_step(granted)?;
        let merit = worth * limit.times(Cost::of(1, &demands[site]));
        // The bits of a float that is not negative sort as the float does.
        Some((merit.to_bits(), Reverse(site), step))
    };
    let mut offers: BinaryHeap<_> = (0..demands.len()).filter_map(|site| offer(site, 0)).collect();
    let (mut order, mut granted, mut left) = (Vec::new(), vec![0; demands.len()], limit);
    while let Some((_, Reverse(site), wanted)) = offers.pop() {
        let demand = &demands[site];
        let room = budget.requests_at(demand.per_request) - granted[site];
        let step = wanted.min(room).min(left.times(Cost::of(1, demand)) as u64);
        if granted[site] == 0 {
            order.push(site);
            if step < demand.least {
                continue;
            }
        }
        granted[site] += step;
        left = left.less(Cost::of(step, demand));
        if step == wanted {
            offers.extend(offer(site, granted[site]));
        }
    }
    (order, granted)
}

/// Sets when each visit starts. Returns where the night ends, without and with the sites left out.
fn lay_out(visits: &mut [Visit], sites_at_once: usize) -> (Cost, Cost) {
    let mut free_at = BinaryHeap::from(vec![Reverse(Duration::ZERO); sites_at_once]);
    let (mut planned, mut end) = (Cost::default(), Cost::default());
    for visit in visits {
        let Reverse(start) = free_at.pop().unwrap_or_default();
        let finish = start.saturating_add(visit.time);
        free_at.push(Reverse(finish));
        visit.starts = Cost { requests: end.requests, seconds: start.as_secs_f64() };
        end.requests += visit.requests as f64;
        end.seconds = end.seconds.max(finish.as_secs_f64());
        if !visit.left_out {
            planned = end;
        }
    }
    (planned, end)
}

/// How many such nights it takes to check every known URL once.
fn nights_for_full_pass(demands: &[Demand], budget: Budget, sites_at_once: usize) -> f64 {
    let (mut total, mut slowest_site) = (Cost::default(), 0.0_f64);
    for demand in demands {
        let cost = Cost::of(demand.full_pass, demand);
        total.requests += cost.requests;
        total.seconds += cost.seconds;
        slowest_site = slowest_site.max(1.0 / Cost::limit(budget, 1).times(cost));
    }
    slowest_site.max(1.0 / Cost::limit(budget, sites_at_once).times(total))
}
