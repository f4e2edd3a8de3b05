//! The console leads from a question to the passage, and says truly where and how current that is.

use gleaner::practice::{Reply, link, pdf};

use super::{harvest_of, harvested};
use crate::harness::console::Console;
use crate::harness::{World, site};

/// The first hit's link, without its fragment.
fn first_hit(console: &Console, words: &str) -> String {
    let link = &console.links(&format!("/search?q={words}"), "h3 a")[0];
    link.strip_suffix("#passage").expect("it leads to the passage").to_owned()
}

/// A harvest of one page, whose text and page starts are then set as a document's reader would have.
fn with_text(text: &str, pages_begin_with: &[&str]) -> (World, String) {
    let world = harvest_of(&[("Notes", "<p>Quokka.</p>")]);
    let starts: Vec<usize> = pages_begin_with.iter().map(|words| text.find(words).unwrap()).collect();
    let store = rusqlite::Connection::open(world.path("data/gleaner.sqlite")).unwrap();
    let sql = "UPDATE version SET text = ?, page_starts = ? WHERE title = 'Notes' RETURNING url";
    let id: i64 = store.query_row(sql, [text, &format!("{starts:?}")], |row| row.get(0)).unwrap();
    (world, format!("/document?id={id}"))
}

#[test]
fn a_hit_opens_at_its_passage_with_its_page_and_its_publisher() {
    let world = harvested();
    let console = Console::start(&world, &[]);
    let hit = first_hit(&console, "charges");
    assert_eq!(console.texts(&hit, "#page-3 + p #passage"), ["Charges apply to taxis."]);
    assert_eq!(console.texts(&hit, ".whereabouts span"), ["Found on page 3 of 3"]);
    assert_eq!(console.links(&hit, ".whereabouts a"), [world.web.url("/send/policy.pdf#page=3")]);
    let hit = first_hit(&console, "cafe");
    assert_eq!(
        console.texts(&hit, "mark"),
        ["Short breaks help disabled children with transport to a café."]
    );
    for range in ["start=9&end=3", "start=70&end=99999999", "start=71&end=72"] {
        console.page(&format!("{}&{range}", hit.split('&').next().unwrap()));
    }
}

#[test]
fn a_page_is_marked_where_it_turns_even_inside_a_table() {
    let text =
        "Start.\n\n| Wave | Help |\n| --- | --- |\n| 1 | Class work then groups |\n| 2 | Tutor |\n\nEnd.";
    let (world, document) = with_text(text, &["Start", "then", "| 2", "End", "End"]);
    let console = Console::start(&world, &[]);
    assert_eq!(
        console.texts(&document, "tbody td"),
        ["1", "Class work Page 2then groups", "Page 3", "2", "Tutor"]
    );
    assert_eq!(console.texts(&document, "p.page"), ["Page 1", "Page 5"]);
}

#[test]
fn footnotes_and_struck_words_are_rendered() {
    let text = "Pay ~~£562~~ £990[^7], for ~5 to 9~ days.\n\n[^7]: First.\n\nAgain[^7].\n\n[^7]: Second.";
    let (world, document) = with_text(text, &[]);
    let console = Console::start(&world, &[]);
    assert_eq!(
        console.texts(&document, ".text > p")[0],
        "Pay struck out: £562, £990footnote 7, for ~5 to 9~ days."
    );
    let notes = console.links(&document, "sup a");
    assert_eq!(console.texts(&document, &format!("{} p", notes[0])), ["First."]);
    assert_eq!(console.texts(&document, &format!("{} p", notes[1])), ["Second."]);
}

#[test]
fn an_old_version_says_so_and_a_diff_shows_what_was_struck_out() {
    let world = World::new();
    world.web.put(
        "/send/",
        Reply::page("Fares", &format!("<p>Pay by cash or cheque.</p>{}", link("a.pdf", "Rules"))),
    );
    let publish = |pages: &[&str]| {
        world.web.put("/send/a.pdf", Reply::new(200, "application/pdf", pdf("Rules", pages)))
    };
    publish(&["Apply by June.", "Appeal by July."]);
    world.crawl();
    let struck = format!("<p>Pay by <del>cash or cheque</del> card.</p>{}", link("a.pdf", "Rules"));
    world.web.put("/send/", Reply::page("Fares", &struck));
    publish(&["Apply by May.", "Appeal by August."]);
    world.crawl_after(30);
    let console = Console::start(&world, &[]);
    assert!(console.texts("/diff?id=2", "h2.name")[0].ends_with("pages 1 to 2"));
    let passage = console.texts("/diff?id=1", ".passage").concat();
    assert!(!passage.contains('~') && console.texts("/diff?id=1", "s").len() == 3, "{passage}");
    let notice = console.texts("/document?id=2&version=1", ".notice").concat();
    let replaced = format!("replaced on {}", world.clock.now().day());
    assert!(notice.starts_with("This is an old version") && notice.contains(&replaced), "{notice}");
    assert_eq!(console.texts("/document?id=2", ".notice"), [""; 0]);
}

#[test]
fn a_site_is_chosen_by_its_name_and_an_empty_result_blames_its_filter() {
    let world = harvested();
    let other = site("b", &world.web.url("/b/"), "").replace("Council b", "St Mary’s Council");
    world.allowlist(&(site("a", &world.web.url("/send/"), "").replace("Council a", "Kent Council") + &other));
    let console = Console::start(&world, &[]);
    assert_eq!(console.texts("/search?q=cafe&site=KENT", "h3"), ["Time off"]);
    assert_eq!(
        console.texts("/search?q=cafe&site=council", "a.name"),
        ["Kent Council a", "St Mary’s Council b"]
    );
    assert_eq!(
        console.texts("/search?q=cafe&site=st+marys&kind=council", ".empty a"),
        ["Search without “Site: st marys”"]
    );
    let wider = console.links("/search?q=cafe&site=kent&type=transport_policy", ".empty a");
    assert_eq!(wider, ["/search?q=cafe&site=kent"]);
    for (asked, fault) in
        [("site=zed", "no site has"), ("topic=zed", "no topic"), ("authority=zed", "no authority")]
    {
        assert!(console.texts(&format!("/search?q=cafe&{asked}"), ".notice")[0].contains(fault), "{asked}");
    }
}

#[test]
fn a_superseded_edition_leaves_search_and_leads_to_its_successor() {
    let world = World::new();
    let rules =
        "Pupils with SEND can apply for help with travel, and a panel hears each appeal within twenty days.";
    for (years, charge) in [("2019-20", 562), ("2020-21", 990)] {
        let (path, title) = (format!("/send/{years}.pdf"), format!("Post-16 Transport Policy {years}"));
        world.web.put(&path, Reply::pdf(&title, &format!("The charge is {charge} pounds. {rules}")));
        world.web.put("/send/", Reply::page("SEND travel", &link(&path, "Post-16 transport policy")));
        world.crawl_after(30);
    }
    let console = Console::start(&world, &[]);
    assert_eq!(console.texts("/search?q=pounds", "h3"), ["Post-16 Transport Policy 2020-21"]);
    let earlier = &console.links(&first_hit(&console, "pounds"), "a.name:not([href*=version])")[0];
    assert!(console.texts(earlier, ".notice")[0].starts_with("This edition has been superseded"));
    let links = console.links(earlier, ".notice a");
    assert_eq!(console.texts(&links[0], "h1"), ["Post-16 Transport Policy 2020-21"]);
    assert_eq!(console.texts(&links[1], "del, ins"), ["2019-20", "2020-21", "562", "990"]);
    assert!(console.texts(&links[1], ".notice")[0].starts_with("This compares two editions"));
}
