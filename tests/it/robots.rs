//! robots.txt: what it says, and what it means when it cannot be read.

use base64::Engine;
use gleaner::conduct::robots::Robots;
use gleaner::fetch::{Answer, Refusal};
use gleaner::practice::{Manner, Reply};
use url::Url;

use crate::gate::ask;
use crate::harness::{World, hub, site};

fn allows(file: &[u8], token: &str, url: &str) -> bool {
    Robots::parse(file, token).forbidding(&Url::parse(url).unwrap()).is_none()
}

#[test]
#[ignore = "reads the public cases"]
fn every_public_case_gets_its_answer() {
    let cases = std::fs::read_to_string(crate::shared("robots-cases/cases.jsonl")).unwrap();
    let is_wrong = |line: &&str| {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let text = |key: &str| case[key].as_str().unwrap();
        let file = base64::engine::general_purpose::STANDARD.decode(text("robots_b64")).unwrap();
        // These end a name at its first digit, so `AB42bot` ignores its own group and `AB` takes it.
        let is_mistaken =
            ["6", "7", "8"].iter().any(|n| text("source").ends_with(&format!("369883.textproto#0.{n}")));
        case["allowed"] != (allows(&file, text("agent"), text("url")) != is_mistaken)
    };
    assert!(cases.lines().count() > 400);
    let wrong: Vec<&str> = cases.lines().filter(is_wrong).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_sloppy_file_is_never_read_wider_than_its_owner_meant() {
    let long = format!("User-agent: *\n{}Disallow: /x", "# padding\n".repeat(52_000));
    let forbidding = [
        ("\u{feff}User-agent: *\nDisallow: /x", "/x"),
        ("User-agent: testbot/1.0\nDisallow: /x", "/x"),
        (
            "User-agent: TestBot\nDisallow: /a\n\nUser-agent: b\nAllow: /\n\nUser-agent: TestBot\nDisallow: /x",
            "/x",
        ),
        ("User-agent: *\nDisallow:\nDisallow: /", "/x"),
        ("User-agent: *\rDisallow: /%7ex", "/~x"),
        ("User-agent: *\nDisallow: /baz", "/%62az"),
        ("User-agent: *\nDisallow: /a%2fb", "/a%2Fb"),
        ("User-agent: *\nDisallow: /a b", "/a%20b"),
        ("User-agent: *\nDisallow: /*.pdf$", "/a/b.pdf#page=2"),
        ("User-agent: *\nDisallow: /a%2Ab", "/a*b"),
        ("User-agent: *\nDisallow: /?q=it's", "/?q=it's"),
        ("User-agent: TestBot\nCrawl-delay: 1\nUser-agent: b\nDisallow: /x", "/x"),
        (&long, "/x"),
    ];
    for (file, path) in forbidding {
        assert!(!allows(file.as_bytes(), "TestBot", &format!("http://example.org{path}")), "{file:.80}");
    }
    let utf16: Vec<u8> =
        "\u{feff}User-agent: *\nDisallow: /x".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(!allows(&utf16, "TestBot", "http://example.org/x"));
    assert!(allows(b"User-agent: Test\nDisallow: /", "TestBot", "http://example.org/x"));
}

#[test]
fn our_own_group_replaces_the_general_one() {
    let world = World::new();
    world.section_of(2);
    world.web.put(
        "/robots.txt",
        Reply::text("User-agent: *\nDisallow: /\n\nUser-agent: TestBot\nDisallow: /send/p1"),
    );
    let night = world.crawl();
    assert_eq!(world.live(), ["/send/", "/send/p0"]);
    assert_eq!(night.blocked(), ["robots_disallowed /send/p1"]);
    assert!(night.report.blocked[0].detail.contains("line 5"));
}

#[test]
fn robots_server_error_closes_the_site() {
    for reply in [
        Reply::status(500),
        Reply::status(503),
        Reply::status(429),
        Reply::text("").in_manner(Manner::Resets),
    ] {
        let world = World::new();
        world.section_of(2);
        world.crawl();
        world.web.put("/robots.txt", reply);
        let closed = world.crawl_after(1);
        assert_eq!(closed.targets(), ["/robots.txt"; 3]);
        assert_eq!(closed.blocked(), ["robots_unavailable /send/"]);
        assert_eq!(world.live().len(), 3);

        world.web.put("/robots.txt", Reply::status(404));
        let open = world.crawl_after(1);
        assert_eq!(
            (open.blocked().len(), open.report.cleared.len(), open.report.totals.unchanged),
            (0, 1, 3)
        );
    }
}

#[test]
fn any_other_refusal_or_a_web_page_means_no_rules() {
    for reply in
        [Reply::status(401), Reply::status(403), Reply::status(410), Reply::page("Home", "<p>Welcome</p>")]
    {
        let world = World::new();
        world.section_of(1);
        world.web.put("/robots.txt", reply);
        assert_eq!(world.crawl().report.totals.new, 2);
    }
}

#[test]
fn crawl_delay_is_the_larger_of_ours_and_theirs_up_to_the_cap() {
    for (lines, seconds) in
        [("0.2", 1), ("10", 10), ("2\nCrawl-delay: 7", 7), ("inf", 30), ("3600", 30), ("soon", 1)]
    {
        let world = World::new();
        world.section_of(1);
        world.web.put("/robots.txt", Reply::text(&format!("User-agent: *\nCrawl-delay: {lines}")));
        let gaps = world.crawl().gaps();
        assert!(gaps.iter().all(|gap| *gap >= seconds * 1000), "{lines}: {gaps:?}");
        assert!(gaps.iter().any(|gap| gap / 1000 == seconds), "{lines}: {gaps:?}");
    }
}

#[test]
fn a_long_visit_reads_robots_again_within_the_hour() {
    let world = World::new();
    world.section_of(130);
    world.web.put("/robots.txt", Reply::text("User-agent: *\nCrawl-delay: 30"));
    let night = world.crawl();
    let reads: Vec<_> = night.log.iter().filter(|logged| logged.request.target == "/robots.txt").collect();
    assert_eq!(reads.len(), 2);
    assert!((reads[1].at - reads[0].at).as_secs() < 3600);
}

#[test]
fn robots_may_redirect_to_another_host_and_governs_only_the_first() {
    let world = World::new();
    let elsewhere = world.server(1);
    world.section_of(2);
    world.start_at("/send/", &format!("script_hosts = [\"{}\"]", elsewhere.address()));
    world.web.put("/robots.txt", Reply::redirect(301, &elsewhere.url("/shared/rules")));
    elsewhere.put("/shared/rules", Reply::text("User-agent: *\nDisallow: /send/p1\nDisallow: /shared"));
    assert_eq!(world.crawl().blocked(), ["robots_disallowed /send/p1"]);
    assert_eq!(elsewhere.log().len(), 1);
}

#[test]
fn robots_is_followed_to_an_unlisted_name() {
    let world = World::new();
    world.web.put("/robots.txt", Reply::redirect(301, "http://elsewhere.test/robots.txt"));
    // No name resolves in a test, so getting as far as the look-up is all that can be seen.
    let refusal = refusal_of(&world).to_string();
    assert!(refusal.contains("elsewhere.test was not found"), "{refusal}");
}

#[test]
fn robots_is_followed_to_no_private_host_or_port_but_the_sites_own() {
    let world = World::new();
    let (other_site, other_host, other_port) = (world.server(2), world.server(9), world.server(1));
    world.allowlist(&(site("a", &world.web.url("/send/"), "") + &site("b", &other_site.url("/send/"), "")));
    for private in [other_site, other_host, other_port] {
        world.web.put("/robots.txt", Reply::redirect(302, &private.url("/robots.txt")));
        assert!(refusal_of(&world).to_string().contains("not a public address"));
        assert_eq!(private.connections(), 0);
    }
}

fn refusal_of(world: &World) -> Refusal {
    match ask(world, &world.web.url("/send/"), None).answer {
        Answer::Refused(refusal) => refusal,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_server_that_refuses_robots_is_told_from_one_that_is_down() {
    let broken = Reply::text("").in_manner(Manner::Resets);
    let replies = [401, 403, 429, 503].map(Reply::status).into_iter().chain([broken]);
    for (reply, expected) in replies.zip([true, true, true, false, false]) {
        let world = World::new();
        world.start_at("/send/", "job = \"audit\"");
        world.web.put("/robots.txt", reply);
        let refusal = refusal_of(&world);
        assert!(
            matches!(&refusal, Refusal::RobotsUnavailable(failure) if gleaner::fetch::RobotsFailure::is_refusal(failure.status) == expected),
            "{refusal}"
        );
    }
}

#[test]
fn a_robots_file_that_was_cut_refused_or_a_page_is_remarked_on() {
    for (reply, remark) in [
        (Reply::text(&"# padding\n".repeat(300_000)), Some("was cut at 2 MiB")),
        (Reply::status(403), Some("was refused (HTTP 403")),
        (Reply::page("Home", "<p>Welcome</p>"), Some("is a web page")),
        (Reply::html("User-agent: *\nDisallow: /private"), None),
        (Reply::status(404), None),
    ] {
        let world = World::new();
        world.web.put("/robots.txt", reply);
        let remarks = ask(&world, &world.web.url("/send/"), None).remarks;
        assert_eq!(remarks.len(), remark.iter().len(), "{remarks:?}");
        assert!(remark.is_none_or(|remark| remarks[0].contains(remark)), "{remarks:?}");
    }
}

#[test]
fn a_digit_is_part_of_a_crawlers_name() {
    let is_named = |token: &str, name: &str| {
        !allows(format!("User-agent: {name}\nDisallow: /").as_bytes(), token, "http://example.org/")
    };
    for name in ["help2bot", "Help2Bot/1.0", "Help2Bot1.0", "Help2Bot (the harvester)"] {
        assert!(is_named("Help2Bot", name), "{name}");
    }
    for (token, name) in
        [("Help2Bot", "Help4You"), ("Help2Bot", "Help"), ("Help", "Help2Bot"), ("Bot1", "Bot12")]
    {
        assert!(!is_named(token, name), "{token} {name}");
    }
}

#[test]
fn a_closed_document_host_does_not_close_the_council() {
    let world = World::new();
    let cdn = world.server(2);
    cdn.put("/robots.txt", Reply::status(500));
    world.web.put("/send/", hub(&[&cdn.url("/a.pdf"), &cdn.url("/b.pdf"), "/send/p0"]));
    world.pages(&["/send/p0"]);
    world.allowlist(&site(
        "a",
        &world.web.url("/send/"),
        &format!("document_hosts = [\"{}\"]", cdn.address()),
    ));
    assert_eq!(world.crawl().blocked(), ["robots_unavailable /a.pdf", "robots_unavailable /b.pdf"]);
    assert_eq!(world.live(), ["/send/", "/send/p0"]);
}
