//! The one-page scan: what it shows, what it asks for, and its limits.

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use gleaner::config::Config;
use gleaner::crawl::{self, NotScanned, Requester, ScanRequest};
use gleaner::fetch::Network;
use gleaner::jobs::scan::Scan;
use gleaner::practice::{Manner, Reply};
use gleaner::time::MINUTE;
use serde_json::{Value, json};

use crate::harness::{NO_DELAY, World, eventually};

const GOOD_HEAD: &str = "<html lang=en><title>Short breaks</title><meta name=description content='How to apply.'>\
    <meta name=viewport content='width=device-width'><meta property=og:title content='Breaks for all'>";

fn world() -> World {
    let world = World::new();
    world.settings(NO_DELAY);
    // A scan needs no entry.
    world.allowlist("");
    world
}

fn png(width: u32, height: u32) -> Reply {
    let header =
        [&b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"[..], &width.to_be_bytes(), &height.to_be_bytes(), &[8; 200_000]];
    Reply::new(200, "image/png", header.concat())
}

fn scan(world: &World, path: &str) -> Value {
    world.json(&["scan", &world.web.url(path), "--json"]).remove(0)
}

fn rules(scan: &Value) -> Vec<&str> {
    scan["findings"].as_array().unwrap().iter().map(|finding| finding["rule"].as_str().unwrap()).collect()
}

fn requests(world: &World) -> Vec<String> {
    world
        .web
        .log()
        .iter()
        .map(|logged| format!("{} {}", logged.request.method, logged.request.target))
        .collect()
}

/// Scans in this process, on the world's clock and with its names.
fn scan_as(world: &World, requester: Requester, url: &str) -> Result<Scan, NotScanned> {
    let config = Config::load(&world.path("gleaner.toml")).unwrap();
    let may_be_loopback = matches!(requester, Requester::CommandLine);
    let request = ScanRequest { url: url.parse().unwrap(), requester, is_fresh: false, may_be_loopback };
    let network = Network { clock: world.clock.clone(), lookup: world.lookup.clone() };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(crawl::scan(&config, request, network, crate::GLEANER.as_ref())).unwrap()
}

#[test]
fn a_scan_shows_both_previews_under_its_own_token_and_follows_no_link() {
    let world = world();
    let image = world.web.url("/share.png");
    world.web.put(
        "/page",
        Reply::html(format!(
            "{GOOD_HEAD}<meta property=og:image content={image}><h1>Breaks</h1><a href=/next>Next</a>"
        )),
    );
    world.web.put("/share.png", png(1200, 630)).put("/favicon.ico", png(16, 16));
    world.web.put("/robots.txt", Reply::text("User-agent: TestBot\nUser-agent: TestBot-Scan\nDisallow: /"));
    let result = scan(&world, "/page");
    assert_eq!(
        requests(&world),
        ["GET /page", "GET /robots.txt", "HEAD /share.png", "GET /share.png", "GET /favicon.ico"]
    );
    let log = world.web.log();
    assert!(log.iter().all(|logged| {
        logged.request.header("user-agent").unwrap().starts_with("TestBot-Scan/1.0 (+https://")
    }));
    assert_eq!(log[3].request.header("range"), Some("bytes=0-65535"));
    assert_eq!(rules(&result), ["not_https"]);
    assert_eq!(
        (&result["search"]["title"], &result["share"]["title"]),
        (&json!("Short breaks"), &json!("Breaks for all"))
    );
    assert_eq!(result["share"]["image_size"], json!({"width": 1200, "height": 630, "bytes": 200_024}));
    assert!(world.stdout(&["scan", &world.web.url("/page")]).contains("share.png (1200 × 630)"));
}

#[test]
fn a_scan_says_what_is_wrong() {
    let world = world();
    let head = format!(
        "<title>{}</title><link rel=canonical href=/other><meta property=og:image content=/small.png>",
        "Long ".repeat(20)
    );
    world
        .web
        .put("/page", Reply::html(head).with("X-Robots-Tag", "noindex"))
        .put("/small.png", png(100, 100));
    world.web.put("/robots.txt", Reply::text("User-agent: *\nDisallow: /page"));
    let expected = "noindex robots_disallowed title_too_long description_missing canonical_elsewhere heading_missing language_missing \
                    viewport_missing share_title_missing share_image_relative share_image_small icon_missing not_https";
    assert_eq!(rules(&scan(&world, "/page")).join(" "), expected);
}

#[test]
fn redirects_count_among_the_five_small_requests() {
    let world = world();
    world
        .web
        .put("/1", Reply::redirect(301, "/2"))
        .put("/2", Reply::redirect(301, "/3"))
        .put("/3", Reply::redirect(301, "/page"));
    world
        .web
        .put("/page", Reply::html("<meta property=og:image content=/a.png>"))
        .put("/a.png", png(1200, 630));
    assert_eq!(scan(&world, "/1")["unchecked"], json!(["the share image", "/favicon.ico"]));
    assert_eq!(requests(&world).len(), 6);
    world.web.put("/loop", Reply::redirect(302, "/loop"));
    assert_eq!((rules(&scan(&world, "/loop")), requests(&world).len()), (vec!["no_answer"], 7));
}

#[test]
fn a_page_that_never_ends_is_judged_by_its_beginning() {
    let world = world();
    let page = format!("{GOOD_HEAD}{}", "<!-- padding -->".repeat(5000));
    world.web.put("/page", Reply::html(page).in_manner(Manner::NeverEnds));
    let result = scan(&world, "/page");
    assert!(rules(&result).contains(&"page_cut_short") && result["search"]["title"] == "Short breaks");
}

#[test]
fn a_blocked_scan_gives_no_verdict_and_asks_for_nothing_more() {
    let world = world();
    world.web.put("/page", Reply::html("<script>window._cf_chl_opt = {}</script>"));
    let result = scan(&world, "/page");
    assert_eq!(
        (rules(&result), &result["search"], requests(&world).len()),
        (vec!["blocked"], &Value::Null, 1)
    );
}

#[test]
fn a_repeat_is_answered_from_our_copy_for_ten_minutes_unless_fresh() {
    let world = world();
    let url = world.web.url("/page");
    world.web.put("/page", Reply::html(GOOD_HEAD));
    let fetches = || requests(&world).iter().filter(|request| *request == "GET /page").count();
    assert_eq!(
        (&scan(&world, "/page")["cached"], &scan(&world, "/page#part")["cached"], fetches()),
        (&json!(false), &json!(true), 1)
    );
    world.stdout(&["scan", &url, "--fresh"]);
    assert_eq!(fetches(), 2);
    world.clock.jump(MINUTE * 11);
    assert!(!scan_as(&world, Requester::CommandLine, &url).unwrap().cached);
}

#[test]
fn a_site_gets_two_scans_at_once_and_six_a_minute_across_processes() {
    let world = world();
    world.web.put("/slow", Reply { delay: Duration::from_secs(2), ..Reply::html(GOOD_HEAD) });
    let running = [1, 2].map(|count| {
        let child = world.spawn(&["scan", &world.web.url("/slow")]);
        eventually("the scan has begun", || requests(&world).len() == count);
        child
    });
    assert!(world.stderr(&["scan", &world.web.url("/third")], 1).contains("running already"));
    assert!(running.map(|mut child| child.wait().unwrap().success()) == [true; 2]);
    (3..=6).for_each(|number| drop(scan(&world, &format!("/{number}"))));
    assert!(world.stderr(&["scan", &world.web.url("/7")], 1).contains("6 times in the last minute"));
    assert!(!requests(&world).iter().any(|request| request.ends_with("/third") || request.ends_with("/7")));
}

#[test]
fn exclusions_hold_even_for_a_copy() {
    let world = world();
    world.web.put("/page", Reply::html(GOOD_HEAD));
    scan(&world, "/page");
    world.stdout(&["exclude", "127.0.0.1"]);
    let before = requests(&world);
    assert!(world.stderr(&["scan", &world.web.url("/page")], 2).contains("excluded"));
    assert_eq!(requests(&world), before);
}

#[test]
fn only_the_command_line_may_name_a_loopback_address_and_only_that_one() {
    let mut world = world();
    let (other_port, other_host) = (world.server(1), world.server(2));
    world.start_at("/", "");
    world.lookup = Arc::new(|_| Ok(vec![Ipv4Addr::LOCALHOST.into()]));
    let by_name = format!("http://inside.test:{}/", world.web.address().port());
    let console = Requester::Console(Ipv4Addr::LOCALHOST.into());
    for (requester, url) in
        [(console, &world.web.url("/")), (console, &by_name), (Requester::CommandLine, &by_name)]
    {
        assert!(
            matches!(scan_as(&world, requester, url), Err(NotScanned::Refused(_))),
            "{requester:?} {url}"
        );
    }
    assert_eq!(world.web.connections(), 0);
    world.web.put("/away", Reply::redirect(302, &other_host.url("/")));
    world
        .web
        .put("/page", Reply::html(format!("<meta property=og:image content={}>", other_port.url("/a.png"))));
    assert_eq!(rules(&scan(&world, "/away")), ["no_answer"]);
    assert_eq!(scan(&world, "/page")["unchecked"], json!(["the share image"]));
    assert_eq!(other_port.connections() + other_host.connections(), 0);
}

#[test]
fn a_requester_is_known_only_by_a_hash_which_is_enough_to_ban_them() {
    let world = world();
    let ask = |last| {
        scan_as(
            &world,
            Requester::Console(Ipv4Addr::new(192, 0, 2, last).into()),
            &format!("http://nowhere.test/{last}"),
        )
    };
    ask(77).unwrap();
    let log = world.stdout(&["scan", "--log"]);
    let hash = log.split_whitespace().find(|word| word.len() == 32).unwrap();
    let stored = std::fs::read(world.path("data/gleaner.sqlite")).unwrap();
    assert!(!String::from_utf8_lossy(&stored).contains("192.0.2.77"));
    world.stdout(&["scan", "--ban", hash]);
    assert!(matches!(ask(77), Err(NotScanned::Banned)) && ask(78).is_ok());
    world.stdout(&["scan", "--unban", hash]);
    assert!(ask(77).is_ok());
    world.stderr(&["scan", "--ban", "0000"], 2);
}
