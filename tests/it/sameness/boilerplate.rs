//! Blocks that stand on many of a site's pages.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use gleaner::crawl::Options;
use gleaner::extract::html::boilerplate::{Boilerplate, blocks, learn};
use gleaner::practice::{Reply, link};
use gleaner::time::DAY;

use crate::harness::World;

const BANNER: &str = "## Visit Northshire\n\nOur county is a fine place to live, to work and to spend a holiday.\n\n\
                      Follow us\n\n- [Photographs](https://example.org/photos)\n- [Events](https://example.org/events)";

fn own(n: usize) -> String {
    format!("# Club {n}\n\n## Overview\n\nIt meets in room {n} of the library.")
}

fn site(pages: impl Iterator<Item = usize>, shared: &str) -> Boilerplate {
    learn(pages.map(|n| blocks(&format!("{}\n\n{shared}\n", own(n)))))
}

#[test]
fn a_block_on_many_pages_goes_with_its_heading_and_label() {
    assert_eq!(site(0..20, BANNER).strip(&format!("{}\n\n{BANNER}\n", own(3))), own(3) + "\n");
}

#[test]
fn contacts_documents_tables_fields_and_guidance_stay() {
    for shared in [
        "## Contact the team\n\nWe are happy to talk things through with any parent or carer.\n\nCall 01632 960 123",
        "Family Information Service\n\n[Email us](mailto:fis@example.org)\n\nOpen Monday to Friday, from nine in the morning until five",
        "If you disagree with a decision, you can appeal within two months.",
        "[Request form](https://example.org/request.docx)",
        "| Band | Top-up for each pupil in each year |\n| --- | --- |\n| A | 2,000 |",
        "Referral needed\n\nNo",
        "Sessions run every Tuesday from 4pm, in the hall behind the library.",
        "This service has now closed, and the building has been sold.",
    ] {
        let page = format!("{}\n\n{shared}\n", own(3));
        let learnt = site(0..20, &format!("{shared}\n\n{BANNER}"));
        assert_eq!(learnt.strip(&format!("{page}\n{BANNER}\n")), page);
    }
}

#[test]
fn a_block_on_a_few_pages_or_on_copies_of_one_is_not_boilerplate() {
    let page = format!("{}\n\n{BANNER}\n", own(3));
    let several = (0..100).map(|n| blocks(&if n < 10 { format!("{}\n\n{BANNER}", own(n)) } else { own(n) }));
    for learnt in [site(0..4, BANNER), site([3; 20].into_iter(), BANNER), learn(several)] {
        assert_eq!(learnt.strip(&page), page);
    }
}

#[test]
fn no_page_is_left_empty() {
    let page = format!("# Welcome\n\n{BANNER}\n");
    assert_eq!(site(0..20, BANNER).strip(&page), page);
}

#[test]
fn what_is_learnt_outlasts_order_a_few_pages_and_storage() {
    let learnt = site(0..20, BANNER);
    assert_eq!(learnt, site((0..20).rev(), BANNER));
    assert!(learnt.strips_as(&site(3..25, BANNER)));
    assert_eq!(learnt, serde_json::from_str(&serde_json::to_string(&learnt).unwrap()).unwrap());
}

/// Twelve clubs and their hub, each followed by what `foot` gives for it on that load.
fn publish(world: &World, foot: impl Fn(usize) -> String + Send + Sync + 'static) {
    world.web.handle(move |request| {
        let hub = || (0..12).map(|n| link(&format!("/send/club{n}"), &format!("Club {n}"))).collect();
        let (number, own) = match request.target.strip_prefix("/send/")? {
            "" => (99, hub()),
            club => {
                (club.strip_prefix("club")?.parse().ok()?, format!("<p>It meets in the room for {club}.</p>"))
            }
        };
        let own = format!("<p>Children with SEND are welcome at number {number}.</p>{own}");
        Some(Reply::page(&format!("Club {number}"), &(own + &foot(number))))
    });
}

const CASTLES: &str =
    "<p>Our county has more castles than any other, and all of them are open in summer.</p>";
const BEACHES: &str = "<p>Nine of our beaches have won a flag this year, and dogs are welcome on four.</p>";

#[test]
fn a_crawl_strips_a_banner_and_a_new_banner_is_no_change() {
    let world = World::new();
    publish(&world, |_| format!("{CASTLES}<p>Call us on 01632 960123.</p>"));
    assert_eq!(world.crawl().report.totals.changed, 0);
    assert_eq!((world.count_with("castles"), world.count_with("01632")), (0, 13));
    assert!(world.json(&["search", "castles", "--json"]).is_empty());

    let seq = world.json(&["export"]).last().unwrap()["seq"].to_string();
    publish(&world, |_| format!("{BEACHES}<p>Call us on 01632 960123.</p>"));
    assert_eq!(world.crawl_after(1).report.totals.unchanged, 13);
    assert!(world.json(&["export", "--after", &seq]).is_empty());

    publish(&world, |_| format!("{BEACHES}<p>Call us on 01632 960999.</p>"));
    assert_eq!(world.crawl_after(40).report.totals.changed, 13);
    assert_eq!((world.count_with("beaches"), world.count_with("960999")), (0, 13));
    assert!(!world.stdout(&["diff", &world.web.url("/send/club3")]).contains("castles"));
}

#[test]
fn a_harvest_made_over_several_nights_has_the_same_texts() {
    let texts = |most_requests| {
        let world = World::new();
        publish(&world, |_| CASTLES.to_owned());
        for _ in 0..6 {
            world.clock.jump(DAY);
            let night =
                world.crawl_with(&Options { max_requests: Some(most_requests), ..Options::default() });
            assert_eq!(night.report.totals.changed, 0);
        }
        world.crawl_after(1);
        (0..12).map(|n| world.text(&format!("/send/club{n}"))).collect::<Vec<_>>()
    };
    assert_eq!(texts(7), texts(100));
}

#[test]
fn teasers_that_turn_over_on_many_pages_make_no_version_under_any_heading() {
    let (world, loads) = (World::new(), AtomicUsize::new(0));
    publish(&world, move |_| {
        let load = loads.fetch_add(1, Ordering::Relaxed);
        format!(
            "<h2>Around the borough</h2><p><a href=\"/news/{load}\">Story {load}</a> tells of the fete.</p><p>Ask if you need to appeal.</p>"
        )
    });
    world.crawl();
    assert_eq!(world.count_with("Story"), 13);
    assert_eq!([1, 1].map(|days| world.crawl_after(days).report.totals.unchanged), [13, 13]);
}

#[test]
fn a_quotation_that_turns_over_is_known_by_its_second_night() {
    const WORDS: [&str; 7] = ["kindly", "bright", "steady", "lively", "gentle", "honest", "clever"];
    let (world, night) = (World::new(), Arc::new(AtomicUsize::new(0)));
    let tonight = night.clone();
    publish(&world, move |number| format!("<p>{} {number}</p>", WORDS[tonight.load(Ordering::Relaxed)]));
    let changes = [0, 1, 2, 3].map(|number| {
        night.store(number, Ordering::Relaxed);
        world.crawl_after(1).report.totals.changed
    });
    assert_eq!(changes, [0, 13, 0, 0]);
}

#[test]
fn edits_on_every_page_night_after_night_are_all_published() {
    let world = World::new();
    for hour in 1..5 {
        publish(&world, move |number| {
            format!("<h2>When</h2><p>Club {number} opens its doors at {hour}pm on Saturdays.</p>")
        });
        world.crawl_after(1);
        assert_eq!(world.count_with(&format!("{hour}pm")), 13);
    }
}
