//! How fresh the planner keeps a harvest for the requests spent, against two usual policies.

mod crawlers;
mod world;

use std::time::Instant;

use crawlers::{Policy, simulate};
use gleaner::plan::revisit::{History, SiteHistory};
use gleaner::plan::{Approach, Budget, Demand, Plan};
use gleaner::time::{HOUR, MINUTE};
use world::Sitemap::{Absent, AlwaysNow, Breaks, DateOnly, Frozen, Patchy, True};
use world::{Mix, STANDARD, start_of};

const SPREAD: &[(f64, f64)] = &[(0.02, 1.0), (0.08, 7.0), (0.2, 45.0), (0.3, 180.0), (0.4, 1500.0)];

const MIXES: &[(&str, Mix)] = &[
    ("Standard", STANDARD),
    ("Standard, 120 nights", Mix { nights: 120, ..STANDARD }),
    ("No sitemaps", Mix { sitemaps: &[Absent], ..STANDARD }),
    ("No sitemaps, Last-Modified on half", Mix { sitemaps: &[Absent], last_modified: 0.5, ..STANDARD }),
    ("All sitemaps false", Mix { sitemaps: &[AlwaysNow, Frozen], ..STANDARD }),
    ("All sitemaps true", Mix { sitemaps: &[True], ..STANDARD }),
    ("Dates without times", Mix { sitemaps: &[DateOnly], ..STANDARD }),
    ("Sitemaps miss a third of pages", Mix { sitemaps: &[Patchy], ..STANDARD }),
    ("Sitemaps freeze on night 15", Mix { sitemaps: &[Breaks], ..STANDARD }),
    ("Rates from daily to four-yearly", Mix { rates: SPREAD, ..STANDARD }),
    ("Every URL two-monthly, no sitemaps", Mix { rates: &[(1.0, 60.0)], sitemaps: &[Absent], ..STANDARD }),
    ("Budget of a half", Mix { budget: 0.5, ..STANDARD }),
    ("Budget of a tenth, 90 nights", Mix { budget: 0.1, nights: 90, ..STANDARD }),
    ("Budget of a twentieth, 90 nights", Mix { budget: 0.05, nights: 90, ..STANDARD }),
    ("2,000 sites of 30 URLs, 90 nights", Mix { sites: 2000, urls_per_site: 30, nights: 90, ..STANDARD }),
];

fn main() {
    println!("| Mix | Oldest first | Adaptive | Planner | Longest wait |");
    println!("|---|---|---|---|---|");
    for &(name, mix) in MIXES {
        let [oldest, adaptive, planner] = [Policy::OldestFirst, Policy::AdaptiveInterval, Policy::Planner]
            .map(|policy| simulate(mix, policy, 1));
        println!(
            "| {name} | {:.2}% | {:.2}% | {:.2}% | {:.0} days |",
            oldest.stale * 100.0,
            adaptive.stale * 100.0,
            planner.stale * 100.0,
            planner.longest_wait_days
        );
    }
    time_a_large_plan();
}

fn time_a_large_plan() {
    let mut site = SiteHistory::default();
    let mut urls = vec![History::default(); 40];
    for (index, history) in (0..).zip(&mut urls) {
        history.observe(&mut site, start_of(index % 10), false, None);
        history.observe(&mut site, start_of(10 + index % 7), index % 5 == 0, None);
    }
    let approach = Approach {
        start_urls: 1,
        overhead: 1,
        per_request: MINUTE / 60,
        last_visited: Some(start_of(17)),
        closed_host_at: None,
    };
    let started = Instant::now();
    let demands: Vec<_> = (0..25_000).map(|_| Demand::new(&site, &urls, approach, start_of(18))).collect();
    let plan = Plan::new(&demands, Budget { requests: None, time: Some(HOUR * 8) }, 32);
    let requests = plan.expected_requests();
    println!("\n25,000 sites and a million URLs: {requests} requests planned in {:.0?}", started.elapsed());
}
