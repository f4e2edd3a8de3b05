//! When a URL is gone, and when it only seems to be.

use std::collections::BTreeSet;

use gleaner::practice::{Manner, Reply};
use gleaner::time::HOUR;

use crate::harness::{World, hub};

fn harvested(pages: usize) -> World {
    let world = World::new();
    world.section_of(pages);
    world.crawl();
    world
}

#[test]
fn a_410_is_gone_at_once_and_may_come_back() {
    let world = harvested(1);
    world.web.put("/send/p0", Reply::status(410));
    assert_eq!(world.crawl().report.totals.gone, 1);
    let feed = world.json(&["export", "--since", "1"]);
    assert_eq!(
        (feed.len(), &feed[0]["state"], &feed[0]["gone_reason"]),
        (1, &"gone".into(), &"removed".into())
    );
    assert_eq!(world.crawl().report.totals.gone, 0);

    world.pages(&["/send/p0"]);
    world.crawl();
    assert_eq!(
        (&world.row("/send/p0")["state"], &world.row("/send/p0")["version"]),
        (&"live".into(), &1.into())
    );
}

#[test]
fn two_404s_must_be_twenty_hours_apart() {
    let world = harvested(1);
    world.web.put("/send/p0", Reply::status(404));
    assert_eq!(world.crawl().failed(), ["not_found /send/p0"]);
    world.clock.jump(HOUR * 19);
    assert_eq!(world.crawl().report.totals.gone, 0);
    world.clock.jump(HOUR * 2);
    let night = world.crawl();
    assert_eq!((night.report.totals.gone, night.failed().len()), (1, 0));
}

#[test]
fn a_site_that_answers_404_to_everything_loses_nothing_and_raises_an_alarm() {
    let world = harvested(4);
    for path in ["/send/", "/send/p0", "/send/p1", "/send/p2", "/send/p3"] {
        world.web.put(path, Reply::status(404));
    }
    for _ in 0..3 {
        assert!(world.crawl_after(15).report.alarms.concat().contains("is moved"));
    }
    assert_eq!(world.live().len(), 5);
}

#[test]
fn a_permanent_redirect_is_a_move_and_a_temporary_one_is_not() {
    let world = harvested(2);
    world.pages(&["/send/new", "/send/notice"]);
    world
        .web
        .put("/send/p0", Reply::redirect(301, "/send/new"))
        .put("/send/p1", Reply::redirect(302, "/send/notice"));
    world.crawl();
    let moved = world.row("/send/p0");
    assert_eq!(
        (&moved["gone_reason"], &moved["moved_to"]),
        (&"moved".into(), &world.web.url("/send/new").into())
    );
    assert_eq!(world.row("/send/p1")["state"], "live");
}

#[test]
fn what_has_no_successor_goes_after_28_days_unlinked() {
    let world = World::new();
    world.hub(&["/2026.pdf", "/send/old"]);
    world.web.put("/send/old", hub(&["/send/older"])).put("/send/older", hub(&["/send/old"]));
    world
        .web
        .put("/2026.pdf", Reply::pdf("Swimming policy", "For 2026."))
        .put("/2027.pdf", Reply::pdf("Cycling policy", "For 2027."));
    world.crawl();
    world.hub(&["/2027.pdf"]);
    world.crawl_after(1);
    assert_eq!(world.crawl_after(27).report.totals.gone, 0);
    assert_eq!(world.crawl_after(2).report.totals.gone, 3);
    assert_eq!(world.row("/2026.pdf")["gone_reason"], "unlinked");
    assert_eq!(world.crawl_after(1).count("2026"), 0);

    world.hub(&["/2026.pdf", "/2027.pdf"]);
    world.crawl_after(1);
    assert_eq!(world.live(), ["/2026.pdf", "/2027.pdf", "/send/"]);
}

#[test]
fn nothing_goes_for_being_unlinked_until_a_second_run_bears_out_a_leap_of_the_clock() {
    let world = World::new();
    world.hub(&["/2026.pdf"]);
    world.web.put("/2026.pdf", Reply::pdf("Swimming policy", "For 2026."));
    world.crawl();
    world.hub(&[]);
    world.crawl_after(1);
    assert_eq!(world.crawl_after(365).report.totals.gone, 0);
    assert_eq!(world.crawl_after(1).report.totals.gone, 1);
}

#[test]
fn nothing_under_a_hub_that_is_down_or_blocked_is_gone() {
    for trouble in [hub(&[]).in_manner(Manner::Stalls), Reply::status(403), Reply::status(503)] {
        let world = World::new();
        world.settings("[limits]\nstall_timeout = \"300ms\"");
        world.hub(&["/send/hub"]);
        world.web.put("/send/hub", hub(&["/send/child"]));
        world.pages(&["/send/child"]);
        world.crawl();
        world.web.put("/send/hub", trouble);
        world.crawl_after(1);
        world.crawl_after(40);
        assert_eq!(world.live(), ["/send/", "/send/child", "/send/hub"]);
    }
}

#[test]
fn a_path_that_is_excluded_later_leaves_the_harvest_unrequested() {
    let world = harvested(2);
    world.start_at("/send/", "exclude = [\"/send/p1\"]");
    assert_eq!(world.crawl().count("/send/p1"), 0);
    assert_eq!(world.row("/send/p1")["gone_reason"], "out_of_scope");
    assert_eq!(world.json(&["history", &world.web.url("/send/p1"), "--json"]).len(), 1);
    world.start_at("/send/", "");
    world.crawl();
    assert_eq!(world.live().len(), 3);
}

#[test]
fn a_month_of_outage_with_status_200_or_a_redirect_costs_nothing_and_is_an_alarm() {
    let notice = || Reply::page("Site under maintenance", "<p>Please try later.</p>");
    for outage in
        [notice(), Reply::redirect(302, "/notice"), Reply::redirect(302, "https://queue.example.org/")]
    {
        let world = World::new();
        world.start_at("/offer", "");
        world.section_of(4);
        world.web.put("/offer", Reply::redirect(301, "/send/")).put("/notice", notice());
        world.crawl();
        let texts = || {
            world
                .json(&["export"])
                .iter()
                .map(|row| (row["url"].to_string(), row["text"].to_string()))
                .collect::<BTreeSet<_>>()
        };
        let before = texts();
        for path in ["/offer", "/send/", "/send/p0", "/send/p1", "/send/p2", "/send/p3"] {
            world.web.put(path, outage.clone());
        }
        for days in [1, 1, 30] {
            assert!(world.crawl_after(days).report.alarms.concat().contains("Council a is"));
        }
        assert_eq!(texts(), before);
        assert!(world.json(&["export"]).iter().all(|row| row["unreachable_since"].is_string()));
    }
}
