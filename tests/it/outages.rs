//! What befalls a whole site is not taken for the truth about each of its pages.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use gleaner::crawl::Options;
use gleaner::practice::{Prose, Reply, link};
use gleaner::time::DAY;

use crate::harness::World;

/// A page of guidance whose words follow from `number`.
pub fn guidance(number: usize, opening: &str) -> Reply {
    let words = Prose::new(number as u64).paragraphs(2);
    Reply::page(
        &format!("SEND topic {number}"),
        &format!("<p>{opening} Disabled children can have help {number}.</p>{words}"),
    )
}

/// Serves `section` with `count` pages of guidance below it, and nothing else.
pub fn publish(world: &World, section: &'static str, count: usize, opening: &'static str) {
    world.web.handle(move |request| {
        let links =
            || (0..count).map(|number| link(&format!("{section}p{number}"), "A topic")).collect::<String>();
        let number = |rest: &str| rest.strip_prefix('p')?.parse().ok().filter(|number| *number < count);
        Some(match request.target.strip_prefix(section) {
            Some("") => Reply::page("SEND Local Offer", &(Prose::new(999).paragraphs(1) + &links())),
            rest => rest.and_then(number).map_or(Reply::status(404), |number| guidance(number, opening)),
        })
    });
}

pub fn harvested(count: usize) -> World {
    let world = World::new();
    publish(&world, "/send/", count, "");
    world.crawl();
    world
}

#[test]
fn no_kind_of_outage_reaches_the_feed_or_costs_many_requests() {
    type Answer = fn(&str) -> Reply;
    let outages: [(&str, Answer); 8] = [
        ("down", |_| Reply::page("Bear with us", "<p>Our engineers know.</p>")),
        ("suspect", |_| Reply::page("This domain is for sale", "<p>Buy this domain today.</p>")),
        ("down", |path| {
            Reply::page("Bear with us", &format!("<p>Our engineers know. Ticket {}.</p>", path.len()))
        }),
        ("down", |path| match path {
            "/sorry" => Reply::page("Bear with us", "<p>Our engineers know.</p>"),
            _ => Reply::redirect(301, "/sorry"),
        }),
        ("down", |_| Reply::status(502)),
        ("blocked", |_| Reply::status(403)),
        ("moved", |path| Reply::redirect(301, &format!("https://new.example{path}"))),
        ("suspect", |path| {
            Reply::page("Cheap loans", &Prose::new(path.bytes().map(u64::from).sum()).paragraphs(5))
        }),
    ];
    for (health, answer) in outages {
        let world = harvested(40);
        world.web.put("/robots.txt", Reply::text("")).handle(move |request| Some(answer(&request.target)));
        let seq = world.json(&["export"]).last().unwrap()["seq"].to_string();
        for _ in 0..3 {
            let requests = world.crawl_after(1).log.len();
            assert!(requests <= 20, "{health}: {requests} requests");
            assert_eq!(world.health(), health);
        }
        assert!(world.json(&["export", "--after", &seq]).is_empty(), "{health}");

        publish(&world, "/send/", 40, "");
        let totals = world.crawl_after(1).report.totals;
        assert_eq!((world.health().as_str(), totals.changed, totals.unchanged), ("ok", 0, 41));
    }
}

#[test]
fn a_real_edit_of_every_page_is_published_that_night() {
    let world = harvested(30);
    publish(&world, "/send/", 30, "From April you must apply online.");
    assert_eq!(world.crawl_after(1).report.totals.changed, 30);
    assert_eq!((world.count_with("From April"), world.health().as_str()), (30, "ok"));
}

#[test]
fn what_a_redesigned_site_no_longer_has_goes_within_28_days_despite_a_catch_all_page() {
    let world = harvested(20);
    let links: String = (0..8).map(|number| link(&format!("/send/new{number}"), "A topic")).collect();
    world.web.put("/robots.txt", Reply::text("")).put("/send/", Reply::page("SEND Local Offer", &links));
    world.web.handle(|request| {
        let number = request.target.strip_prefix("/send/new").and_then(|number| number.parse::<usize>().ok());
        Some(
            number.map_or(Reply::page("All change", "<p>Try our search.</p>"), |number| {
                guidance(100 + number, "")
            }),
        )
    });
    world.crawl_after(1);
    assert_eq!((world.live().len(), world.count_with("Try our search")), (29, 0));
    (0..9).for_each(|_| drop(world.crawl_after(3)));
    assert_eq!(world.live().len(), 9);
}

#[test]
fn a_documents_address_that_has_become_a_real_page_becomes_that_page() {
    let world = World::new();
    world.hub(&["/send/policy"]);
    world.web.put("/send/policy", Reply::pdf("SEND policy", "The old words."));
    world.crawl();
    world.web.put("/send/policy", guidance(1, "The new words."));
    world.crawl_after(1);
    assert_eq!(world.row("/send/policy")["kind"], "document");
    world.crawl_after(1);
    assert_eq!((&world.row("/send/policy")["kind"], world.count_with("The new words")), (&"page".into(), 1));
}

#[test]
fn a_domain_that_changed_hands_before_its_first_visit_gives_nothing() {
    let world = World::new();
    world.web.put("/robots.txt", Reply::text("")).handle(|request| {
        let words = Prose::new(request.target.len() as u64).paragraphs(3);
        Some(Reply::page(
            "Online casino",
            &format!("<p>Free spins and a jackpot.</p>{words}{}", link("/send/slots", "Slots")),
        ))
    });
    world.crawl();
    assert_eq!((world.live().len(), world.health().as_str()), (0, "suspect"));
}

#[test]
fn a_block_of_refusing_pages_does_not_keep_the_rest_from_being_checked_by_the_second_night() {
    let refusals: [fn(&str) -> Reply; 3] = [
        |_| Reply::status(403),
        |path| Reply::redirect(302, &format!("/send/denied{path}")),
        |path| Reply::redirect(302, &format!("/send/on{path}")),
    ];
    for (kind, refusal) in refusals.into_iter().enumerate() {
        let world = harvested(80);
        for path in (10..50).map(|number| format!("/send/p{number}")) {
            world.web.put(&path, refusal(&path));
        }
        for (edit, nights) in [("It has been edited.", 2), ("It is new again.", 1), ("It is newer still.", 1)]
        {
            publish(&world, "/send/", 80, edit);
            world.web.handle(|request| match request.target.split('/').nth(2)? {
                "denied" => Some(Reply::status(403)),
                "on" => Some(Reply::redirect(302, &format!("{}x", request.target))),
                _ => None,
            });
            (0..nights).for_each(|_| drop(world.crawl_after(1)));
            assert_eq!(world.count_with(edit), 40, "{kind}: {edit}");
        }
    }
}

#[test]
fn a_night_with_the_clock_a_year_out_does_no_lasting_harm() {
    for error in [0, 730] {
        let world = World::new();
        let crawl = |days: u32, max_requests| {
            world.clock.jump(DAY);
            let options = Options { max_requests, ..Options::default() };
            world.crawl_until(&options, world.clock.clone().put_forward(DAY * days), || false).unwrap()
        };
        publish(&world, "/send/", 30, "");
        [365, 365, error].into_iter().for_each(|days| drop(crawl(days, None)));
        publish(&world, "/send/", 30, "It has been edited.");
        (0..8).for_each(|_| drop(crawl(365, Some(12))));
        assert_eq!(world.count_with("It has been edited"), 30);
        let tomorrow = (world.clock.now() + DAY * 366).to_string();
        assert!(
            world
                .json(&["export"])
                .iter()
                .all(|row| row["last_checked"].as_str().unwrap() < tomorrow.as_str())
        );
    }
}

#[test]
fn a_sitemap_that_fails_says_nothing_of_the_pages_that_only_it_lists() {
    let (world, is_broken) = (harvested(2), Arc::new(AtomicBool::new(false)));
    let (sitemap, breaks) = (
        format!("<urlset><url><loc>{}</loc></url></urlset>", world.web.url("/send/orphan")),
        is_broken.clone(),
    );
    world.web.put("/send/orphan", guidance(9, "")).handle(move |request| {
        let is_broken = breaks.load(Ordering::Relaxed);
        let reply = if is_broken { Reply::status(500) } else { Reply::new(200, "text/xml", sitemap.clone()) };
        (request.target == "/sitemap.xml").then_some(reply)
    });
    world.crawl_after(1);
    is_broken.store(true, Ordering::Relaxed);
    world.crawl_after(1);
    assert!(world.crawl_after(40).notes().contains("was not read whole"));
    assert_eq!(
        (&world.row("/send/orphan")["state"], world.row("/send/orphan")["unlinked_since"].is_null()),
        (&"live".into(), true)
    );
}

#[test]
fn the_page_that_an_outage_redirected_to_is_not_asked_for_once_it_is_over() {
    let world = harvested(8);
    world
        .web
        .put("/robots.txt", Reply::text(""))
        .put("/holding/", Reply::page("Bear with us", "<p>Our engineers know.</p>"));
    world.web.handle(|_| Some(Reply::redirect(302, "/holding/")));
    world.crawl_after(1);
    publish(&world, "/send/", 8, "");
    assert_eq!([1, 40].map(|days| world.crawl_after(days).count("holding")), [0, 0]);
}

#[test]
fn one_page_that_turns_into_what_any_address_gets_keeps_its_text() {
    let world = harvested(6);
    let any = || Reply::page("All change", "<p>Try our search.</p>");
    world.web.put("/send/p3", any()).handle(move |request| request.target.contains("missing").then(any));
    assert_eq!(world.crawl_after(1).failed(), ["not_found /send/p3"]);
    assert_eq!((world.live().len(), world.count_with("Try our search")), (7, 0));
}

#[test]
fn a_site_that_was_taken_over_while_it_was_excluded_does_not_come_back() {
    for start in ["/send/", "/offer/"] {
        let world = harvested(6);
        world.start_at("/send/", "[[excluded]]\nhost = \"127.0.0.1\"\nreason = \"It asked\"");
        world.crawl_after(1);
        world.start_at(start, "");
        world.web.put("/robots.txt", Reply::text("")).handle(|request| {
            Some(Reply::page(
                "Cheap loans",
                &Prose::new(request.target.bytes().map(u64::from).sum()).paragraphs(5),
            ))
        });
        world.crawl_after(1);
        assert_eq!((world.live().len(), world.health().as_str()), (0, "suspect"));
    }
}

/// Gives each of `pages` the text that `body` makes, under its old heading.
fn rewrite(world: &World, pages: std::ops::Range<usize>, body: impl Fn(u64) -> String) {
    for number in pages {
        world.web.put(
            &format!("/send/p{number}"),
            Reply::page(&format!("SEND topic {number}"), &body(number as u64)),
        );
    }
}

#[test]
fn a_long_notice_or_spam_under_each_pages_own_heading_is_not_believed() {
    type Body = fn(u64) -> String;
    let bodies: [(&str, Body); 3] = [
        ("down", |_| format!("<p>MARK</p>{}", Prose::new(500).paragraphs(2))),
        ("down", |_| format!("<p>MARK Our SEND pages are away.</p>{}", Prose::new(500).paragraphs(2))),
        ("suspect", |number| {
            format!("<p>MARK the best casino.</p>{}", Prose::new(500 + number).paragraphs(2))
        }),
    ];
    for (health, body) in bodies {
        let world = harvested(8);
        rewrite(&world, 0..8, body);
        world.web.put("/send/", Reply::page("SEND Local Offer", &body(99)));
        world.crawl_after(1);
        assert_eq!((world.count_with("MARK"), world.health().as_str()), (0, health));
    }
}

#[test]
fn a_few_services_that_close_in_the_same_words_are_published() {
    let world = harvested(12);
    rewrite(&world, 0..3, |_| "<p>This club has shut. The SEND team can suggest another.</p>".to_owned());
    assert_eq!(world.crawl_after(1).report.totals.changed, 3);
}

#[test]
fn a_crash_of_the_sites_software_with_status_200_replaces_no_text() {
    let world = harvested(4);
    world.web.put(
        "/send/p0",
        Reply::html("<b>Fatal error</b>: Uncaught TypeError in <b>/srv/index.php</b> on line 9"),
    );
    world.web.put("/send/p1", Reply::html("<p>There has been a critical error on this website.</p>"));
    world.web.put("/send/p2", Reply::new(200, "text/csv", "{\"message\": \"Try later\"}"));
    let night = world.crawl_after(1);
    assert_eq!((night.report.totals.changed, night.failed().len()), (0, 3));
}

#[test]
fn a_page_that_may_be_what_any_address_gets_waits_until_there_is_a_request_to_find_out() {
    for budget in 2..12 {
        let world = harvested(6);
        let any = || Reply::page("All change", "<p>Try our search.</p>");
        world.web.put("/send/p3", any()).handle(move |request| request.target.contains("missing").then(any));
        for max_requests in [Some(budget), None] {
            world.clock.jump(DAY);
            let options = Options { max_requests, ..Options::default() };
            world.crawl_until(&options, world.clock.clone(), || false).unwrap();
            assert_eq!((world.live().len(), world.count_with("Try our search")), (7, 0), "{budget}");
        }
    }
}
