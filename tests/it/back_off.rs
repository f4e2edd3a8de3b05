//! Giving way to a host that asks us to, or that is in trouble.

use std::sync::atomic::{AtomicBool, Ordering};

use gleaner::crawl::Options;
use gleaner::practice::{Reply, Server};
use gleaner::time::{HOUR, MINUTE};

use crate::harness::{World, hub, plain_page, site};

/// Answers `path` with `first` once, and with a page from then on.
fn once(server: &Server, path: &'static str, first: Reply) {
    let has_answered = AtomicBool::new(false);
    server.handle(move |request| {
        (request.target == path).then(|| {
            if has_answered.swap(true, Ordering::Relaxed) { plain_page(path) } else { first.clone() }
        })
    });
}

fn world_that_asks_to_wait(status: u16, value: &str) -> World {
    let world = World::new();
    world.hub(&["/send/busy", "/send/p0"]);
    world.pages(&["/send/p0"]);
    once(&world.web, "/send/busy", Reply::status(status).with("Retry-After", value));
    world
}

#[test]
fn nothing_goes_to_a_host_until_its_retry_after() {
    let date = httpdate::fmt_http_date(std::time::SystemTime::now() + MINUTE * 2);
    for (status, value, least) in
        [(503, date.as_str(), 60), (429, "90", 90), (429, "-5", 2), (503, "soon", 2)]
    {
        let world = world_that_asks_to_wait(status, value);
        let night = world.crawl();
        assert!((least..=121).contains(&(night.gaps()[3] / 1000)), "{value}: {:?}", night.gaps());
        assert_eq!((world.live().len(), night.blocked().len()), (3, 0));
    }
}

#[test]
fn any_refusal_or_server_error_may_ask_for_a_wait() {
    for (status, is_a_request_to_wait) in [(403, true), (500, true), (502, true), (522, true), (404, false)] {
        let night = world_that_asks_to_wait(status, "90").crawl();
        assert_eq!(night.gaps()[3] >= 90_000, is_a_request_to_wait, "{status}: {:?}", night.gaps());
        assert_eq!(night.count("/send/p0"), 1, "{status}");
    }
}

#[test]
fn a_temporary_redirect_is_followed_after_the_wait_that_it_asks_for_or_after_two_minutes() {
    for (status, seconds, least) in [(302, "90", 90), (307, "125", 120), (303, "7200", 120), (301, "90", 0)] {
        let world = World::new();
        world.section_of(2);
        world.web.put("/start", Reply::redirect(status, "/send/").with("Retry-After", seconds));
        world.allowlist(&site("a", &world.web.url("/start"), ""));
        let night = world.crawl();
        let longest = night.gaps().into_iter().max().unwrap() / 1000;
        assert!((least..least + 5).contains(&longest), "{status}: {:?}", night.gaps());
        assert_eq!(world.live(), ["/send/", "/send/p0", "/send/p1"], "{status}");
        assert!(night.blocked().is_empty(), "{status}");
    }
}

#[test]
fn a_page_that_always_asks_for_a_long_wait_does_not_starve_the_others() {
    for status in [403, 429, 500, 503] {
        let world = World::new();
        world.section_of(3);
        world.web.put("/send/p0", Reply::status(status).with("Retry-After", "10800"));
        let first = world.crawl();
        assert_eq!(first.count("/send/p"), 1, "{status}");
        assert_eq!(first.blocked(), ["rate_limited /send/p0"], "{status}");
        world.crawl_after(1);
        assert_eq!(world.live(), ["/send/", "/send/p1", "/send/p2"], "{status}");
    }
}

#[test]
fn a_refusal_that_asks_for_a_short_wait_is_still_a_refusal() {
    for seconds in ["5", "120"] {
        let night = world_that_asks_to_wait(403, seconds).crawl();
        assert_eq!(night.blocked(), ["forbidden /send/busy"], "{seconds}");
        assert_eq!(night.count("/send/busy"), 1);
    }
}

#[test]
fn a_long_wait_sets_the_site_aside_while_others_are_visited() {
    let world = world_that_asks_to_wait(429, "600");
    let other = world.server(2);
    other.put("/send/", plain_page("other"));
    world.allowlist(&(site("a", &world.web.url("/send/"), "") + &site("b", &other.url("/send/"), "")));
    let night = world.crawl();
    assert!(night.gaps()[3] >= 600_000);
    assert!(other.log()[0].at < night.log[4].at);
    assert_eq!((night.report.totals.new, night.report.totals.deferred, night.blocked().len()), (4, 0, 0));
}

#[test]
fn a_wait_of_hours_ends_the_visit_and_binds_later_runs() {
    let world = world_that_asks_to_wait(429, "10800");
    let night = world.crawl();
    assert_eq!(night.blocked(), ["rate_limited /send/busy"]);
    assert_eq!((night.log.len(), night.report.totals.deferred), (4, 1));

    let too_soon = world.crawl();
    assert!(too_soon.log.is_empty());
    assert!(too_soon.blocked().contains(&"rate_limited /send/".to_owned()));

    world.clock.jump(HOUR * 3);
    assert!(world.crawl().blocked().is_empty());
}

#[test]
fn a_wait_past_the_deadline_is_not_sat_out() {
    let world = world_that_asks_to_wait(429, "1800");
    let deadline = world.clock.now() + MINUTE * 10;
    let night = world.crawl_with(&Options { deadline: Some(deadline), ..Options::default() });
    assert_eq!(night.blocked(), ["rate_limited /send/busy"]);
    assert!(world.clock.now() < deadline);
}

#[test]
fn an_error_widens_the_gap_and_success_narrows_it() {
    let world = World::new();
    world.section_of(7);
    world.web.put("/send/p0", Reply::status(500)).put("/send/p1", Reply::status(502));
    let night = world.crawl();
    let seconds: Vec<u128> = night.gaps()[3..].iter().map(|gap| gap / 1000).collect();
    assert!(seconds[0] >= 2 && seconds[1] >= 4, "{seconds:?}");
    assert!(seconds[3..7].contains(&1), "{seconds:?}");
    assert_eq!(night.failed(), ["http_error /send/p0", "http_error /send/p1"]);
    assert_eq!((night.count("/send/p0"), night.report.totals.new), (3, 6));
}

#[test]
fn five_refusals_in_a_row_end_the_requests_and_go_last_next_time() {
    let world = World::new();
    world.section_of(12);
    for number in (0..12).filter(|number| *number != 4) {
        world.web.put(&format!("/send/p{number}"), Reply::status(403));
    }
    let first = world.crawl();
    assert_eq!((first.count("/send/p"), first.blocked().len(), first.report.totals.deferred), (5, 5, 7));
    assert!(first.notes().contains("5 requests in a row"));

    world.crawl_after(1);
    assert_eq!(world.live(), ["/send/", "/send/p4"]);
}

#[test]
fn redirects_between_refusals_do_not_start_the_count_again() {
    for (redirect, refusal) in [(301, 403), (302, 401), (307, 501)] {
        let world = World::new();
        world.section_of(30);
        for number in 0..30 {
            let target = format!("/send/p{number}/view");
            world.web.put(&format!("/send/p{number}"), Reply::redirect(redirect, &target));
            world.web.put(&target, Reply::status(refusal));
        }
        let night = world.crawl();
        assert_eq!(night.count("/send/p"), 10, "{redirect} to {refusal}");
        assert!(night.notes().contains("5 requests in a row"));
    }
}

#[test]
fn five_chains_of_redirects_with_no_end_end_the_requests() {
    let world = World::new();
    world.section_of(30);
    for path in (0..30).map(|number| format!("/send/p{number}")) {
        world.web.put(&path, Reply::redirect(302, &format!("{path}x")));
    }
    world.web.handle(|request| {
        request.target.starts_with("/send/p").then(|| Reply::redirect(302, &format!("{}x", request.target)))
    });
    assert_eq!(world.crawl().count("/send/p"), 5 * 11);
}

#[test]
fn missing_pages_do_not_count_against_a_host() {
    let world = World::new();
    world.hub(&["/send/1", "/send/2", "/send/3", "/send/4", "/send/5", "/send/6", "/send/real"]);
    world.pages(&["/send/real"]);
    world.crawl();
    assert_eq!(world.live(), ["/send/", "/send/real"]);
}

#[test]
fn a_batch_of_new_forbidden_files_does_not_starve_the_known_pages() {
    let world = World::new();
    world.section_of(3);
    world.crawl();
    let files: Vec<String> = (0..30).map(|number| format!("/send/{number}.pdf")).collect();
    world.hub(
        &files.iter().map(String::as_str).chain(["/send/p0", "/send/p1", "/send/p2"]).collect::<Vec<_>>(),
    );
    world.web.handle(|request| request.target.ends_with(".pdf").then(|| Reply::status(403)));
    assert_eq!(world.crawl_after(1).report.totals.unchanged, 3);
}

#[test]
fn errors_behind_redirects_keep_widening_the_gap() {
    let world = World::new();
    world.section_of(4);
    for number in 0..4 {
        let target = format!("/send/p{number}/view");
        world.web.put(&format!("/send/p{number}"), Reply::redirect(302, &target));
        world.web.put(&target, Reply::status(500));
    }
    let seconds: Vec<u128> = world.crawl().gaps()[3..10].iter().map(|gap| gap / 1000).collect();
    assert!(seconds[1] >= 2 && seconds[3] >= 4 && seconds[5] >= 8, "{seconds:?}");
}

#[test]
fn a_chain_with_no_end_costs_the_same_and_is_reported_every_night() {
    let refresh = |to: &str| Reply::html(format!("<meta http-equiv=refresh content=\"0;url={to}\">"));
    let ways: [fn(&str) -> Reply; 3] =
        [|to| Reply::redirect(301, to), |to| Reply::redirect(302, to), refresh];
    for (way, folder) in
        ways.into_iter().flat_map(|way| ["/send/", "/other/send-"].map(|folder| (way, folder)))
    {
        let (world, first) = (World::new(), format!("{folder}round"));
        world.hub(&[&first, "/send/p0"]);
        world.pages(&["/send/p0"]);
        world.web.handle(move |request| {
            request.target.contains("round").then(|| way(&format!("{}x", request.target)))
        });
        for days in [0, 1, 1, 7, 30] {
            let night = world.crawl_after(days);
            assert_eq!(night.count("round"), 11, "{:?}", night.targets());
            assert_eq!(night.failed(), [format!("redirect_loop {first}")]);
        }
    }
}

#[test]
fn sites_that_close_a_shared_host_go_last_and_take_turns() {
    let world = World::new();
    let mut allowlist = String::new();
    for (id, private_pages) in [("a", 6), ("b", 6), ("c", 0)] {
        let links: Vec<String> = (0..=private_pages).map(|number| format!("/{id}/send/p{number}")).collect();
        world.web.put(&format!("/{id}/send/"), hub(&links.iter().map(String::as_str).collect::<Vec<_>>()));
        world.pages(&[&links[0]]);
        links[1..].iter().for_each(|link| _ = world.web.put(link, Reply::status(403)));
        allowlist += &site(id, &world.web.url(&format!("/{id}/send/")), "");
    }
    world.allowlist(&allowlist);
    let visited = |_| {
        let night = world.crawl_after(1);
        night.targets().iter().filter_map(|target| target.strip_suffix("/send/p0")).collect::<String>()
    };
    assert_eq!((0..5).map(visited).collect::<Vec<_>>(), ["/a", "/b", "/c/a", "/c/b", "/c/a"]);
}

#[test]
fn a_sitemap_that_always_asks_for_a_long_wait_does_not_starve_the_pages() {
    for status in [403, 429, 500, 503] {
        let world = World::new();
        world.section_of(2);
        world.web.put("/sitemap.xml", Reply::status(status).with("Retry-After", "10800"));
        assert_eq!(world.crawl().count("/send/p"), 0, "{status}");
        world.crawl_after(1);
        assert_eq!(world.live(), ["/send/", "/send/p0", "/send/p1"], "{status}");
    }
}

#[test]
fn failing_sitemaps_take_turns_with_the_pages() {
    for status in [403, 500] {
        let world = World::new();
        world.section_of(2);
        let paths: Vec<String> = (0..6).map(|number| format!("/map{number}.xml")).collect();
        let named: String = paths.iter().map(|path| format!("Sitemap: {}\n", world.web.url(path))).collect();
        world.web.put("/robots.txt", Reply::text(&named));
        for path in &paths {
            world.web.put(path, Reply::status(status));
        }
        let nights = [world.crawl(), world.crawl_after(1), world.crawl_after(1)];
        assert_eq!(
            nights.map(|night| (night.count("/map"), night.count("/send/p"))),
            [(5, 0), (0, 2), (5, 0)]
        );
        assert_eq!(world.live(), ["/send/", "/send/p0", "/send/p1"], "{status}");
    }
}
