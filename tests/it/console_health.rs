//! The console is a true view of each site's health, whatever has become of the sites.

use std::collections::HashMap;

use gleaner::crawl::Options;
use gleaner::practice::{Manner, Reply, Server, link};

use crate::harness::console::{Console, select, words};
use crate::harness::{World, hub, plain_page, site};

const WALL: &str = "<title>Just a moment...</title><script>window._cf_chl_opt = {}</script>";
const SHELL: &str =
    "<div id=root></div><script src=/missing.js></script><noscript>Enable JavaScript.</noscript>";

/// A sound section of `count` pages and a policy, whose words depend on `edition`.
fn publish(server: &Server, count: usize, edition: usize) {
    let mut paths: Vec<_> = (0..count).map(|number| format!("/send/p{number}")).collect();
    paths
        .iter()
        .for_each(|path| _ = server.put(path, plain_page(&format!("{path} of {}", server.address()))));
    server.put("/send/p0", plain_page(&format!("edition {edition}"))).put("/robots.txt", Reply::status(404));
    server
        .put("/send/policy.pdf", Reply::pdf("Transport policy", &format!("Edition {edition} of the rules.")));
    paths.push("/send/policy.pdf".into());
    server.put("/send/", hub(&paths.iter().map(String::as_str).collect::<Vec<_>>()));
}

fn silence(server: &Server) {
    server.put("/robots.txt", Reply::status(200).in_manner(Manner::Resets));
}

fn councils(world: &World, count: u8) -> Vec<std::rc::Rc<Server>> {
    let servers: Vec<_> = (0..count).map(|number| world.server(2 + number)).collect();
    servers.iter().for_each(|server| publish(server, 4, 0));
    let entries =
        servers.iter().enumerate().map(|(at, server)| site(&format!("s{at}"), &server.url("/send/"), ""));
    world.allowlist(&entries.collect::<String>());
    servers
}

#[test]
fn only_a_whole_and_healthy_night_looks_like_one() {
    let world = World::new();
    let servers = councils(&world, 4);
    let console = Console::start(&world, &[]);
    let verdict = |tone: &str| console.texts("/", &format!(".{tone} .headline")).concat();
    world.crawl();
    assert_eq!(verdict("good"), "All well");
    world.crawl_with(&Options { sites: vec!["s0".into()], ..Options::default() });
    assert!(verdict("warn").starts_with("Only 1 of 4 sites"));

    let store = rusqlite::Connection::open(world.path("data/gleaner.sqlite")).unwrap();
    store
        .execute(
            "UPDATE run SET started_at = started_at - 400000000, finished_at = finished_at - 400000000",
            [],
        )
        .unwrap();
    assert!(verdict("bad").starts_with("No crawl has run since"));

    servers.iter().for_each(|server| silence(server));
    world.crawl();
    assert!(verdict("bad").contains("our network"));
    let figures = console.texts("/", ".figures a");
    assert!(
        figures.contains(&"4 Of those, no answer".into()) && !figures.contains(&"0 Failed".into()),
        "{figures:?}"
    );
}

#[test]
fn the_overview_has_the_reports_to_do_list_and_sites_say_why_they_are_empty() {
    let world = World::new();
    let servers = councils(&world, 6);
    servers[5].put("/send/", Reply::html(SHELL));
    servers[0].put("/send/", Reply::redirect(301, &world.web.url("/send/")));
    servers[1].put("/send/", Reply::status(403));
    silence(&servers[2]);
    world.stdout(&["exclude", "127.0.0.5", "--reason", "the owner asked"]);
    world.crawl();
    let console = Console::start(&world, &[]);
    let report = world.json(&["report", "--json"]).remove(0);
    let todo = report["todo"].as_array().unwrap();
    let names: Vec<_> =
        todo.iter().map(|task| format!("Council {}", task["site"].as_str().unwrap())).collect();
    assert_eq!((console.texts("/", ".todo .name"), names.len()), (names, 4));
    let command = &console.texts("/", ".todo .command")[0];
    assert!(todo[0]["command"].as_str().unwrap().ends_with(command.strip_prefix("gleaner").unwrap()));

    let by_health = console.texts("/sites?sort=health", "tbody td:first-of-type");
    assert_eq!([&by_health[..3], &by_health[4..]].concat(), ["Moved", "Blocked", "Down", "Excluded", "OK"]);
    // With Chromium its scripts show nothing, and without it they are not run.
    let why = console.texts("/sites?q=s5", ".cause").concat();
    assert!(why.contains("scripts"), "{why}");
    for (health, why) in [("moved", world.web.url("/send/")), ("excluded", "the owner asked".into())] {
        let rows = console.texts(&format!("/sites?health={health}"), "tbody tr");
        assert!(rows.len() == 1 && rows[0].contains(&why), "{rows:?}");
    }
}

/// Walks the whole console, so every link is seen to lead somewhere. A count is a figure in bold within a link.
fn assert_every_count_is_its_lists_length(console: &Console, stage: &str) {
    let pages: HashMap<_, _> = console.walk().into_iter().collect();
    let length = |list: &str| -> usize {
        let next = |page: &&scraper::Html| Some(&pages[select(page, "[rel=next]").first()?.attr("href")?]);
        std::iter::successors(Some(&pages[list]), next).map(|page| select(page, ".item").len()).sum()
    };
    let mut counts = 0;
    for (target, page) in &pages {
        for link in select(page, "main a:has(b)") {
            let figure = link.child_elements().find(|inner| inner.value().name() == "b").unwrap();
            let list = link.attr("href").unwrap();
            assert_eq!(
                words(figure).replace(',', ""),
                length(list).to_string(),
                "{stage}: {target} to {list}"
            );
            counts += 1;
        }
    }
    assert!(counts > 100, "{stage}: only {counts} counts were found");
}

#[test]
fn every_count_is_its_lists_length_and_no_link_is_broken_whatever_befalls_the_sites() {
    for seed in [1, 2] {
        let (world, mut random) = (World::new(), fastrand::Rng::with_seed(seed));
        world.settings("[retention]\nversions = 1");
        let servers = councils(&world, 7);
        let listed = std::fs::read_to_string(world.path("sites.toml")).unwrap();
        let (watched, school) = (world.server(20), world.server(21));
        let school_entry = site("school", &school.url("/send/"), "").replace("\"council\"", "\"school\"");
        world.allowlist(
            &(listed + &site("watched", &watched.url("/send/"), "job = 'monitor'") + &school_entry),
        );
        for night in 0..3 {
            for server in servers.iter().chain([&school]) {
                publish(server, if server.address() == servers[0].address() { 28 } else { 4 }, night);
                match random.usize(..9) {
                    0 => silence(server),
                    1 => _ = server.put("/send/", Reply::status(403)),
                    2 => _ = server.put("/send/", Reply::redirect(301, &world.web.url("/send/"))),
                    3 => _ = server.put("/send/p1", Reply::html(WALL)),
                    4 => _ = server.put("/send/p1", Reply::status(403)).put("/send/p2", Reply::status(500)),
                    5 => _ = server.put("/send/p2", Reply::status(410)).put("/send/p3", Reply::status(401)),
                    6 => _ = server.put("/robots.txt", Reply::text("User-agent: *\nDisallow: /send/p")),
                    7 => {
                        _ = server.put(
                            "/send/p3",
                            Reply::page("SEND", &link(&world.web.url("/a.pdf"), "EHC plan guide")),
                        )
                    }
                    _ => {}
                }
            }
            publish(&watched, 2, night);
            world.crawl_after(if night == 0 { 0 } else { 29 });
        }
        let console = Console::start(&world, &["--edit"]);
        assert!(console.get("/changes?run=2").text().contains("no longer kept"), "nothing was pruned");
        assert_every_count_is_its_lists_length(&console, "after pruning");

        world.stdout(&["exclude", "127.0.0.3"]);
        for id in ["s0", "watched"] {
            world.stdout(&["allowlist", "remove", id]);
        }
        assert_every_count_is_its_lists_length(&console, "after an exclusion and removals");
        world.crawl_with(&Options { max_requests: Some(9), ..Options::default() });
        assert_every_count_is_its_lists_length(&console, "after a short run");
    }
}

#[test]
fn no_report_is_found_only_after_a_whole_and_unhindered_visit() {
    let world = World::new();
    let home = |more: &str| Reply::page("Welcome", &format!("<p>We are a friendly school.</p>{more}"));
    let send_link = link("/send", "SEND");
    let schools: [(&str, Reply, Reply); 11] = [
        ("missing", home(&send_link), plain_page("how we help with SEND")),
        ("missing", home(&link("/gone", "SEND policy")), Reply::status(404)),
        ("unread", home(&send_link), Reply::status(403)),
        ("unread", home(&send_link), Reply::status(500)),
        ("unread", home(&send_link), Reply::redirect(301, &world.web.url("/send"))),
        ("unread", home(&link(&world.web.url("/ours"), "SEND")), Reply::status(404)),
        ("unread", Reply::redirect(301, &world.web.url("/")), Reply::status(404)),
        ("unread", Reply::html(SHELL), Reply::status(404)),
        ("unlisted", home(&link(&world.web.url("/d/81"), "SEN Information Report")), Reply::status(404)),
        ("found", home(&link("/send", "SEND report")), Reply::pdf("SEND Information Report", "How we help.")),
        ("unread", home(&send_link), plain_page("SEND at a school that will be excluded")),
    ];
    let entry =
        |id: &str, server: &Server| site(id, &server.url("/"), "").replace("\"council\"", "\"school\"");
    let mut listed = String::new();
    for (at, (_, home, send)) in schools.iter().enumerate() {
        listed += &entry(
            &format!("s{at}"),
            world.server(2 + at as u8).put("/", home.clone()).put("/send", send.clone()),
        );
    }
    world.allowlist(&listed);
    world.crawl();
    let (short, unvisited) = (world.server(30), world.server(31));
    short.put("/", home(&send_link)).put("/send", plain_page("SEND"));
    world.allowlist(&(listed + &entry("short", &short) + &entry("new", &unvisited)));
    world.crawl_with(&Options { sites: vec!["short".into()], max_requests: Some(2), ..Options::default() });
    world.stdout(&["exclude", "127.0.0.12"]);

    let console = Console::start(&world, &[]);
    let expected = schools.iter().enumerate().map(|(at, (verdict, ..))| (format!("s{at}"), *verdict));
    for (id, verdict) in expected.chain([("short".into(), "unread"), ("new".into(), "unvisited")]) {
        let names = console.texts(&format!("/schools?show={verdict}"), ".name");
        assert!(names.contains(&format!("Council {id}")), "{id} is not {verdict}");
    }
    assert_eq!(console.texts("/schools?show=unread", ".item > .small").len(), 8, "each says why");
}
