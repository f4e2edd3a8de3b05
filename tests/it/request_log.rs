//! Every request can be accounted for.

use std::time::Duration;

use gleaner::practice::{Manner, Reply, Server};
use gleaner::time::DAY;

use crate::harness::{NO_DELAY, World, eventually, plain_page};
use crate::todo::councils;

fn logged(world: &World, filters: &[&str]) -> Vec<String> {
    let rows = world.json(&[&["requests", "--json"], filters].concat());
    rows.iter()
        .map(|row| format!("{} {}", row["method"].as_str().unwrap(), row["url"].as_str().unwrap()))
        .collect()
}

fn served(server: &Server) -> Vec<String> {
    server
        .log()
        .iter()
        .map(|logged| format!("{} {}", logged.request.method, server.url(&logged.request.target)))
        .collect()
}

#[test]
fn the_log_is_the_servers_own_for_crawls_checks_and_scans() {
    let world = World::new();
    world.section_of(4);
    world
        .web
        .put("/robots.txt", Reply::redirect(301, "/rules.txt"))
        .put("/rules.txt", Reply::text("Sitemap: /map.xml"));
    world
        .web
        .put("/send/p0", Reply::redirect(302, "/send/p1"))
        .put("/send/p2", Reply::status(200).in_manner(Manner::Resets));
    let requests = world.crawl().report.totals.requests as usize;
    let rows = world.json(&["requests", "--json"]);
    assert_eq!((logged(&world, &[]), rows.len()), (served(&world.web), requests));
    assert_eq!(rows[1]["bytes"], "Sitemap: /map.xml".len());
    for (row, served) in rows.iter().zip(world.web.log()) {
        assert_eq!((&row["run"], &row["site"]), (&1.into(), &"a".into()));
        match served.reply.manner {
            Manner::Resets => assert!(row["status"].is_null() && row["error"].is_string(), "{row}"),
            _ => assert_eq!(row["status"], served.status),
        }
    }

    let world = World::new();
    world.settings(NO_DELAY);
    world.section_of(0);
    world.run(&["allowlist", "check", "--online"]);
    world.stdout(&["scan", &world.web.url("/send/")]);
    assert_eq!(logged(&world, &[]), served(&world.web));
    let rows = world.json(&["requests", "--json"]);
    assert!(
        rows.iter().all(|row| row["run"].is_null() && row["status"].is_u64())
            && rows[rows.len() - 1]["site"].is_null()
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_browsers_requests_are_in_the_log() {
    let world = World::new();
    let script = "fetch('/api').then(reply => reply.text()).then(words => { app.innerHTML = `<h1>Offer</h1><p>${words}</p>` })";
    world.web.put(
        "/send/",
        Reply::html("<!doctype html><title>Offer</title><div id=app></div><script src=/app.js></script>"),
    );
    world
        .web
        .put("/app.js", Reply::new(200, "text/javascript", script))
        .put("/api", Reply::text("Six weeks."));
    assert_eq!(world.crawl().count("/api"), 1);
    assert_eq!(logged(&world, &[]), served(&world.web));
}

#[test]
fn a_request_in_flight_at_a_kill_is_in_the_log() {
    let world = World::new();
    world.settings(NO_DELAY);
    world.section_of(1);
    world.web.put("/send/p0", plain_page("p0").in_manner(Manner::Stalls));
    let mut crawl = world.spawn(&["crawl"]);
    eventually("the page is asked for", || served(&world.web).iter().any(|line| line.ends_with("p0")));
    crawl.kill().unwrap();
    crawl.wait().unwrap();
    assert_eq!(logged(&world, &[]), served(&world.web));
    let unanswered: Vec<_> =
        world.json(&["requests", "--json"]).into_iter().filter(|row| row["status"].is_null()).collect();
    assert!(
        matches!(&unanswered[..], [row] if row["error"].as_str().unwrap().contains("stopped")),
        "{unanswered:?}"
    );
}

#[test]
fn the_log_is_narrowed_by_host_site_and_time() {
    let world = World::new();
    world.settings("[schedule]\ntimezone = \"Asia/Tokyo\"");
    let servers = councils(&world, 2);
    world.crawl();
    let first_night = logged(&world, &[]);
    world.clock.jump(DAY * 2);
    let local = |later: u64| {
        let moment = world.clock.now() + Duration::from_secs(later);
        moment.utc().with_timezone(&chrono_tz::Asia::Tokyo)
    };
    let (from, to) =
        (local(0).format("%-d %B %Y at %H:%M").to_string(), local(600).format("%H.%M").to_string());
    let day_before = (local(0) - chrono::TimeDelta::days(1)).format("%d/%m/%Y").to_string();
    world.crawl();
    assert_eq!(logged(&world, &["--host", &servers[1].url("/send/")]), served(&servers[1]));
    assert_eq!(logged(&world, &["--site", "S1"]), served(&servers[0]));
    assert_eq!(logged(&world, &["--to", &day_before]), first_night);
    assert_eq!(logged(&world, &["--from", &from, "--to", &to]), logged(&world, &[])[first_night.len()..]);
    assert!(logged(&world, &["--host", "127.0.0.2:1"]).is_empty());
    assert!(world.stdout(&["requests"]).contains(" JST  200 "));
    assert!(world.stderr(&["requests", "--site", "s3"], 2).contains("no site"));
    assert!(world.stderr(&["requests", "--from", "today", "--to", "2020-01-01"], 2).contains("is after"));
}

#[test]
fn requests_are_kept_for_ninety_days_or_as_set_and_a_purge_erases_them() {
    let world = World::new();
    let servers = councils(&world, 2);
    let runs = || world.json(&["requests", "--json"]).iter().map(|row| row["run"].as_u64().unwrap()).min();
    world.crawl();
    for (days, first_run) in [(25, 1), (25, 1), (25, 1), (14, 1), (2, 2)] {
        world.crawl_after(days);
        assert_eq!(runs(), Some(first_run));
    }
    world.settings("[retention]\nrequest_days = 7");
    world.crawl_after(6);
    assert_eq!(runs(), Some(6));
    assert!(world.stdout(&["bot-page"]).contains("kept for 7 days"));
    world.stdout(&["purge", "127.0.0.2", "--yes"]);
    assert!(logged(&world, &[]).iter().all(|line| line.contains(&servers[1].url("/"))) && runs() == Some(6));
}

#[test]
fn logging_has_levels_and_what_a_site_says_stays_on_one_line() {
    let world = World::new();
    world.settings(NO_DELAY);
    world.section_of(1);
    world.web.put("/robots.txt", Reply::text("User-agent: *\nDisallow: /send/p0 # \u{1b}[2J\u{2028}forged"));
    assert_eq!(world.stderr(&["crawl", "--quiet"], 0), "");
    let (info, debug) =
        (world.stderr(&["crawl", "--quiet", "-v"], 0), world.stderr(&["-vv", "crawl", "--quiet"], 0));
    assert!(info.contains("INFO") && info.contains("visiting a") && !info.contains("DEBUG"), "{info}");
    assert!(debug.contains("HTTP 304") && debug.contains("is blocked"), "{debug}");
    assert!(
        debug.lines().all(|line| line.starts_with("20")) && !debug.contains(['\u{1b}', '\u{2028}']),
        "{debug}"
    );
    let by_variable = world
        .command(&["crawl", "--quiet"])
        .env("GLEANER_LOG", "gleaner::crawl::ledger=debug")
        .output()
        .unwrap();
    assert!(String::from_utf8(by_variable.stderr).unwrap().lines().next().unwrap().ends_with("/robots.txt"));
}
