//! One page has one row, whatever addresses it has or has had.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use gleaner::practice::{Reply, link, page};
use serde_json::{Value, json};

use crate::harness::World;
use crate::outages::{guidance, harvested, publish};

fn past(row: &Value) -> Value {
    json!([row["version"], row["first_seen"], row["last_changed"], row["state"]])
}

#[test]
fn a_moved_page_keeps_its_past_with_or_without_a_redirect_and_when_it_moves_back() {
    for left_behind in [|to| Reply::redirect(301, to), |_| Reply::status(404)] {
        let world = World::new();
        world.hub(&["/send/old"]);
        for opening in ["Apply by May.", "Apply by June."] {
            world.web.put("/send/old", guidance(1, opening));
            world.crawl_after(3);
        }
        let before = past(&world.row("/send/old"));
        for (from, to) in [("/send/old", "/send/new"), ("/send/new", "/send/old")] {
            world.hub(&[to]);
            world.web.put(from, left_behind(to)).put(to, guidance(1, "Apply by June."));
            world.crawl_after(3);
            assert_eq!(past(&world.row(to)), before);
            assert_eq!(world.row(from)["moved_to"], world.web.url(to));
            assert!(world.stdout(&["diff", &world.web.url(to)]).contains("May"));
        }
    }
}

#[test]
fn a_page_that_redirects_to_the_home_page_has_been_removed() {
    let world = harvested(5);
    world
        .web
        .put("/", Reply::page("Welcome", "<p>Bins and roads.</p>"))
        .put("/send/p1", Reply::redirect(301, "/"));
    world.crawl_after(1);
    assert_eq!(world.row("/send/p1")["gone_reason"], "removed");
    assert!(!world.live().contains(&"/".to_owned()));
}

#[test]
fn a_section_that_moves_without_a_word_is_found_from_the_home_page() {
    for left_behind in [Reply::status(404), Reply::page("All change", "<p>Try our search.</p>")] {
        let world = harvested(8);
        let first_seen = world.row("/send/p3")["first_seen"].clone();
        publish(&world, "/families/offer/", 8, "");
        world.web.handle(move |request| request.target.starts_with("/send/").then(|| left_behind.clone()));
        world
            .web
            .put("/", Reply::page("Welcome", &link("/families/", "Children and families")))
            .put("/families/", Reply::page("Families", &link("/families/offer/", "SEND Local Offer")));
        [1, 1, 8].into_iter().for_each(|days| drop(world.crawl_after(days)));
        assert_eq!(world.live().iter().filter(|path| path.starts_with("/families/offer/")).count(), 9);
        assert_eq!((world.live().len(), world.health().as_str()), (9, "moved"));
        assert_eq!(world.row("/families/offer/p3")["first_seen"], first_seen);
    }
}

#[test]
fn twins_are_aliases_that_rest_until_their_original_goes() {
    let world = World::new();
    let twins = ["/send/ehc/", "/send/EHC", "/send/ehc?print=1", "/send/plans"];
    world.hub(&[&["/send/ehc"], &twins[..]].concat());
    let markup = page("EHC plans", "<p>A plan takes twenty weeks.</p>");
    let canonical =
        Reply::html(markup.replace("</head>", "<link rel=\"canonical\" href=\"/send/ehc\"></head>"));
    for path in twins.iter().chain(&["/send/ehc"]) {
        world.web.put(path, canonical.clone());
    }
    world.crawl();
    assert_eq!(world.live(), ["/send/", "/send/ehc"]);
    let aliases = world.row("/send/ehc")["aliases"].to_string();
    assert!(
        ["/send/ehc/", "/send/EHC", "/send/plans"].iter().all(|twin| aliases.contains(twin)),
        "{aliases}"
    );
    assert_eq!(world.crawl_after(1).targets(), ["/robots.txt", "/send/", "/sitemap.xml", "/send/ehc"]);

    world.hub(&["/send/plans"]);
    world.web.put("/send/plans", Reply::html(markup));
    for path in twins[..3].iter().chain(&["/send/ehc"]) {
        world.web.put(path, Reply::redirect(301, "/send/plans"));
    }
    world.crawl_after(1);
    assert_eq!(world.live(), ["/send/", "/send/plans"]);
}

#[test]
fn an_untranslated_language_folder_makes_no_rows_and_a_translation_does() {
    let world = World::new();
    world.start_at("/send/", "include = [\"/\"]");
    world.hub(&["/send/ehc", "/so/send/ehc", "/cy/send/ehc"]);
    world.web.put("/send/ehc", guidance(1, "")).put("/so/send/ehc", guidance(1, ""));
    world.web.put("/cy/send/ehc", Reply::page("Cynlluniau", "<p>Mae cynllun yn cymryd ugain wythnos.</p>"));
    world.crawl();
    assert_eq!(world.live(), ["/cy/send/ehc", "/send/", "/send/ehc"]);
}

#[test]
fn a_token_that_expires_each_night_makes_no_version_and_loses_nothing() {
    let (world, night) = (World::new(), Arc::new(AtomicU32::new(0)));
    let tonight = night.clone();
    world.web.handle(move |request| {
        let token = format!("?visit=k{}f81c0de7a9b2e4d6c", tonight.load(Ordering::Relaxed));
        let links =
            || (0..6).map(|number| link(&format!("/send/p{number}{token}"), "A topic")).collect::<String>();
        match request.target.strip_prefix("/send/")? {
            "" => Some(Reply::page("SEND Local Offer", &links())),
            rest => Some(guidance(rest.strip_prefix('p')?.split('?').next()?.parse().ok()?, "")),
        }
    });
    let changes = [0, 1, 2, 3].map(|number| {
        night.store(number, Ordering::Relaxed);
        world.crawl_after(20).report.totals.changed
    });
    assert_eq!((changes, world.live().len()), ([0; 4], 7));
}

#[test]
fn a_long_id_that_tells_records_apart_is_kept() {
    let world = World::new();
    let paths: Vec<String> =
        (0..25).map(|number| format!("/send/club?sid=a0Q7K0000{number:03}wRtYU")).collect();
    world.hub(&paths.iter().map(String::as_str).collect::<Vec<_>>());
    paths.iter().enumerate().for_each(|(number, path)| _ = world.web.put(path, guidance(number, "")));
    world.crawl();
    assert_eq!(world.live().len(), 26);
}

#[test]
fn a_site_keeps_its_past_when_the_allowlist_follows_it_to_a_new_host() {
    let world = harvested(4);
    let (before, new_home) = (past(&world.row("/send/p2")), world.server(2));
    new_home
        .put("/offer/", Reply::page("SEND Local Offer", &link("/offer/two", "A topic")))
        .put("/offer/two", guidance(2, ""));
    let to = new_home.url("/offer/");
    world.web.put("/robots.txt", Reply::text("")).handle(move |_| Some(Reply::redirect(301, &to)));
    world.crawl_after(1);
    assert_eq!((world.live().len(), world.health().as_str(), new_home.log().len()), (5, "moved", 0));

    world.allowlist(&crate::harness::site("a", &new_home.url("/offer/"), ""));
    world.crawl_after(9);
    assert_eq!((world.live().len(), world.health().as_str()), (2, "thin"));
    assert_eq!(
        (past(&world.row("/offer/two")), &world.row("/send/p2")["gone_reason"]),
        (before, &"moved".into())
    );
}

#[test]
fn twins_that_name_one_canonical_address_have_one_row_though_nothing_links_to_it() {
    let world = World::new();
    let markup = page("EHC plans", "<p>A plan takes twenty weeks.</p>");
    let twin = Reply::html(markup.replace("</head>", "<link rel=\"canonical\" href=\"/send/ehc\"></head>"));
    world.hub(&["/send/node/7", "/send/parents/plans"]);
    world.web.put("/send/node/7", twin.clone()).put("/send/parents/plans", twin);
    assert_eq!(
        [0, 40].map(|days| (world.crawl_after(days).report.totals.gone, world.live().len())),
        [(0, 2); 2]
    );
}

#[test]
fn a_session_in_the_path_of_a_link_makes_no_version() {
    let world = World::new();
    for session in ["q1w2e3r4t5y6u7i8o9p0a1s2", "z9x8c7v6b5n4m3l2k1j0h9g8"] {
        world.hub(&[&format!("/(S({session}))/send/")]);
        world.crawl_after(1);
    }
    assert_eq!(world.row("/send/")["version"], 1);
}

#[test]
fn a_document_is_kept_until_its_new_address_can_be_read() {
    let (world, policy) = (World::new(), Reply::pdf("SEND policy", "Reviews are held each term."));
    world.hub(&["/old.pdf"]);
    world.web.put("/old.pdf", policy.clone());
    world.crawl();
    world.web.put("/old.pdf", Reply::redirect(301, "/new.pdf"));
    for answer in [Reply::new(200, "application/pdf", "Storage is away"), policy] {
        world.web.put("/new.pdf", answer);
        world.crawl_after(1);
        assert_eq!(world.count_with("each term"), 1);
    }
    assert_eq!(world.live(), ["/new.pdf", "/send/"]);
}
