//! The planner spends a night where changes are likeliest, and starves nothing.

#[path = "../../benches/freshness/crawlers.rs"]
mod crawlers;
#[path = "../../benches/freshness/world.rs"]
mod world;

use std::time::Duration;

use crate::harness::{World, hub, plain_page};
use crawlers::{Policy, simulate};
use gleaner::crawl::Options;
use gleaner::plan::revisit::{History, SiteHistory, urgency};
use gleaner::plan::{Approach, Budget, Demand, Plan};
use gleaner::practice::{Reply, Server};
use gleaner::time::{DAY, HOUR};
use world::{Mix, STANDARD, Sitemap, start_of};

const SMALL: Mix = Mix { sites: 16, ..STANDARD };

fn requests(requests: u64) -> Budget {
    Budget { requests: Some(requests), time: None }
}

fn checked_on(night: u32) -> History {
    let mut history = History::default();
    history.observe(&mut SiteHistory::default(), start_of(night), false, None);
    history
}

/// A site, seen on night 30, whose URLs were all checked on one night, or which was never visited.
fn site(urls: usize, seconds: u64, checked: Option<u32>) -> Demand {
    let per_request = Duration::from_secs(seconds);
    let approach = Approach {
        start_urls: 1,
        overhead: 1,
        per_request,
        last_visited: checked.map(start_of),
        closed_host_at: None,
    };
    let urls = vec![checked.map(checked_on).unwrap_or_default(); urls];
    Demand::new(&SiteHistory::default(), urls, approach, start_of(30))
}

/// Each site's spend in a night where none needs more than its `needs`.
fn spend(demands: &[Demand], mut left: u64, needs: &[u64]) -> Vec<u64> {
    let plan = Plan::new(demands, requests(left), 1);
    let mut spent = vec![0; demands.len()];
    for visit in plan.visits() {
        spent[visit.site] = plan.allowance(visit.site, requests(left)).min(needs[visit.site]);
        left -= spent[visit.site];
    }
    spent
}

#[test]
fn the_harvest_is_four_times_fresher_than_by_oldest_first() {
    let planner = simulate(SMALL, Policy::Planner, 1);
    assert!(planner.stale * 4.0 <= simulate(SMALL, Policy::OldestFirst, 1).stale, "{}", planner.stale);
    assert!(planner.longest_wait_days <= 28.0);
}

#[test]
fn without_sitemaps_it_still_beats_the_adaptive_interval() {
    let mix = Mix { sitemaps: &[Sitemap::Absent], ..SMALL };
    assert!(simulate(mix, Policy::Planner, 2).stale <= simulate(mix, Policy::AdaptiveInterval, 2).stale);
}

#[test]
fn bare_dates_are_trusted_and_a_sitemap_that_fails_is_found_out() {
    let stale = |sitemaps| simulate(Mix { sites: 4, sitemaps, ..STANDARD }, Policy::Planner, 3).stale;
    let without = stale(&[Sitemap::Absent]);
    assert!(stale(&[Sitemap::DateOnly]) < without / 10.0);
    assert!(stale(&[Sitemap::Patchy, Sitemap::Breaks]) < without);
}

#[test]
fn new_and_nearly_overdue_urls_come_before_an_announced_change() {
    let (site, now) = (SiteHistory::default(), start_of(30));
    let mut announced = checked_on(20);
    assert!(announced.note_lastmod(Some(start_of(29)), now));
    assert!(!announced.note_lastmod(Some(start_of(29)), now));
    let order = [History::default(), checked_on(4), announced, checked_on(20), checked_on(29)];
    assert!(order.is_sorted_by(|a, b| urgency(a, &site, now) > urgency(b, &site, now)));
    assert!(checked_on(1).is_overdue(now) && !checked_on(2).is_overdue(now));
}

#[test]
fn a_failing_url_backs_off_but_is_not_forgotten() {
    let (site, mut failing) = (SiteHistory::default(), History::default());
    (0..10).for_each(|night| failing.attempted(start_of(night)));
    let beats_a_good_url = |night| {
        urgency(&failing, &site, start_of(night)) > urgency(&checked_on(night - 3), &site, start_of(night))
    };
    assert!(!beats_a_good_url(12) && beats_a_good_url(35));
}

#[test]
fn a_history_is_stored_in_a_few_bytes() {
    let bytes = postcard::to_stdvec(&checked_on(3)).unwrap();
    assert!(bytes.len() < 32);
    assert_eq!(postcard::from_bytes::<History>(&bytes).unwrap(), checked_on(3));
}

#[test]
fn without_a_limit_every_site_is_visited_whole() {
    let plan = Plan::new(&[site(10, 1, Some(29)), site(500, 2, Some(3))], Budget::default(), 1);
    assert_eq!((plan.expected_requests(), plan.expected_time().as_secs()), (512, 1013));
    assert_eq!(plan.allowance(1, Budget::default()), u64::MAX);
    assert!(plan.keeps_promise());
}

#[test]
fn a_tiny_budget_fetches_start_pages() {
    assert_eq!(spend(&vec![site(0, 1, None); 3], 5, &[99; 3]), [3, 2, 0]);
}

#[test]
fn a_first_harvest_is_shared_between_all_sites() {
    let spent = spend(&vec![site(0, 1, None); 153], 28_800, &[500; 153]);
    assert!(spent.iter().all(|requests| (180..200).contains(requests)), "{spent:?}");
}

#[test]
fn a_site_never_visited_goes_before_overdue_ones() {
    let plan = Plan::new(&[site(900, 1, Some(0)), site(0, 30, None)], requests(20), 1);
    assert_eq!(plan.visits()[0].site, 1);
    assert!(!plan.keeps_promise());
}

#[test]
fn what_one_site_does_not_use_passes_to_the_next() {
    assert_eq!(spend(&vec![site(0, 1, None); 2], 100, &[4, 500]), [4, 96]);
}

#[test]
fn a_night_allows_for_each_sites_delay() {
    let night = Budget { requests: None, time: Some(HOUR) };
    let demands = [site(3000, 10, Some(20)), site(3000, 1, Some(20))];
    let alone = Plan::new(&demands, night, 1);
    assert!(alone.expected_time() <= HOUR && alone.expected_requests() > 3000);
    let side_by_side = Plan::new(&demands, night, 2);
    assert_eq!(side_by_side.allowance(0, night), 360);
    assert!(side_by_side.allowance(1, night) > 3000);
    assert!(!Plan::new(&demands, Budget { requests: None, time: Some(DAY / 200) }, 2).keeps_promise());
}

#[test]
fn a_change_hastens_the_next_check_only_where_changes_are_known_to_repeat() {
    // A tenth of the URLs change by night 5. By night 10, so many in twenty of those have changed again.
    let haste = |repeats: u32| {
        let (mut site, mut urls) = (SiteHistory::default(), vec![checked_on(0); 1000]);
        for (number, url) in (0..).zip(&mut urls) {
            let has_changed = number < 100;
            url.observe(&mut site, start_of(5), has_changed, None);
            url.observe(&mut site, start_of(10), number % 20 < if has_changed { repeats } else { 2 }, None);
        }
        urgency(&urls[19], &site, start_of(13)) / urgency(&urls[999], &site, start_of(13))
    };
    assert!(haste(3) < 1.1 && haste(12) > 2.0, "{} and {}", haste(3), haste(12));
}

#[test]
fn a_missing_sitemap_is_looked_for_monthly_unless_there_are_requests_to_spare() {
    let world = World::new();
    world.section_of(10);
    world.crawl();
    let looks = |days: u32, max_requests| {
        world.clock.jump(DAY * days);
        world.crawl_with(&Options { max_requests, ..Options::default() }).count("sitemap.xml")
    };
    assert_eq!([looks(1, Some(6)), looks(1, None), looks(29, Some(6)), looks(1, Some(6))], [0, 1, 1, 0]);
}

/// Words that differ after each change of a page.
fn edition(site: &world::Site, page: usize, night: u32) -> String {
    format!("edition {:06}", site.pages[page].changed_at(start_of(night)).millis() % 999_983)
}

/// Publishes a simulated site as it is on `night`.
fn publish(server: &Server, site: &world::Site, night: u32, shift: Duration) {
    let paths: Vec<_> = (1..site.pages.len()).map(|page| format!("/send/p{page}")).collect();
    server.put("/send/", hub(&paths.iter().map(String::as_str).collect::<Vec<_>>()));
    let mut entries = String::new();
    for (page, path) in (1..).zip(&paths) {
        server.put(path, plain_page(&format!("{path}, {}", edition(site, page, night))).tagged());
        if let Some(lastmod) = site.lastmod(page, start_of(night)) {
            let lastmod = lastmod - start_of(0).since(Default::default()) + shift;
            entries += &format!("<url><loc>{}</loc><lastmod>{lastmod}</lastmod></url>", server.url(path));
        }
    }
    if !entries.is_empty() {
        server.put("/sitemap.xml", Reply::new(200, "application/xml", format!("<urlset>{entries}</urlset>")));
    }
}

#[test]
#[ignore = "crawls a month of nights, which takes a minute"]
fn real_crawls_are_as_fresh_as_the_simulation_says() {
    let (mix, seed) = (Mix { sites: 8, urls_per_site: 200, ..STANDARD }, 1);
    let (sites, real) = (world::generate(mix, seed), World::new());
    // Spacing is not the subject, and among this many requests a busy machine logs some late.
    real.settings(crate::harness::NO_DELAY);
    let servers: Vec<_> = (2..10).map(|host| real.server(host)).collect();
    let entry = |(id, server): (u8, &std::rc::Rc<Server>)| {
        crate::harness::site(&format!("s{id}"), &server.url("/send/"), "")
    };
    real.allowlist(&(0..).zip(&servers).map(entry).collect::<String>());
    let urls: usize = sites.iter().map(|site| site.pages.len()).sum();
    let (began, mut stale) = (real.clock.now(), 0);
    for night in 0..=mix.nights {
        real.clock.jump((began + DAY * night).since(real.clock.now()));
        servers
            .iter()
            .zip(&sites)
            .for_each(|(server, site)| publish(server, site, night, began.since(Default::default())));
        real.crawl_with(&Options {
            max_requests: (night > 0).then_some(urls as u64 / 5),
            ..Options::default()
        });
        for row in real.json(&["export"]).iter().filter(|_| night >= crawlers::FIRST_SCORED) {
            let site = &sites[row["site"].as_str().unwrap()[1..].parse::<usize>().unwrap()];
            if let Some((_, page)) = row["url"].as_str().unwrap().split_once("/send/p") {
                let latest = edition(site, page.parse().unwrap(), night);
                stale += usize::from(!row["text"].as_str().unwrap().contains(&latest));
            }
        }
    }
    let stale = stale as f64 / urls as f64 / f64::from(mix.nights + 1 - crawlers::FIRST_SCORED);
    let [simulated, oldest_first] =
        [Policy::Planner, Policy::OldestFirst].map(|policy| simulate(mix, policy, seed).stale);
    println!(
        "stale: {stale:.4} by real crawls, {simulated:.4} in simulation, {oldest_first:.4} by oldest first"
    );
    assert!(stale < simulated * 1.5 && stale < oldest_first / 2.0);
}
