//! The console's findings page and scan form.

use gleaner::practice::Reply;

use crate::harness::console::Console;
use crate::harness::{NO_DELAY, World};

#[test]
fn findings_are_shown_with_their_scores_and_stay_text() {
    let world = World::new();
    world.start_at("/", "job = 'audit'");
    world.web.put("/", Reply::page("Home", "<img src=a.png alt='<script>x</script>.png'>"));
    world.crawl();
    let console = Console::start(&world, &[]);
    assert!(console.get("/findings").text().contains("Audit: score 95, 1 finding"));
    let page = console.get("/findings?site=a").text();
    assert!(
        page.contains("Alt file name")
            && page.contains("WCAG 1.1.1")
            && page.contains("Score 95")
            && !page.contains("<script>"),
        "{page}"
    );
    assert_eq!(console.get("/findings?site=b").status, 404);
}

#[test]
fn the_scan_form_refuses_other_sites_forms_and_this_machines_addresses() {
    let world = World::new();
    let console = Console::start(&world, &[]);
    let own = format!("url={}", world.web.url("/"));
    assert_eq!(console.post("/scan", "Origin: https://example.org\r\n", &own).status, 403);
    assert!(console.post("/scan", "", &own).text().contains("Not scanned: this is not a public address"));
    assert_eq!(console.post("/scan", "", "url=ftp://example.org/").status, 400);
    assert_eq!(console.get(&format!("/scan?{own}")).status, 200);
    assert_eq!(world.web.connections(), 0);
}

#[test]
fn the_scan_form_fetches_a_page_and_shows_its_result_as_text() {
    let world = World::new();
    world.settings(NO_DELAY);
    world.web.put("/", Reply::html("<title>Breaks &lt;b&gt;</title>"));
    let (console, url) = (Console::scanning_loopback(&world), world.web.url("/"));
    let fetches = || world.web.log().iter().filter(|logged| logged.request.target == "/").count();
    let first = console.press("/scan", "Scan", &[("url", &url)]);
    assert_eq!((first.status, fetches()), (200, 1));
    assert!(first.texts(".name").contains(&"The page has no description.".to_owned()));
    assert_eq!(first.texts("main a[rel=noreferrer]"), ["Breaks <b>"]);
    let again = console.press("/scan", "Scan", &[("url", &url)]);
    assert_eq!((again.texts("[name=fresh]"), fetches()), (vec!["Fetch it again".to_owned()], 1));
    assert_eq!((console.post("/scan", "", &format!("url={url}&fresh=yes")).status, fetches()), (200, 2));
    assert!(!world.stdout(&["scan", "--log"]).contains("command line"));
}

#[test]
fn a_monitors_change_links_to_its_diff() {
    let world = World::new();
    world.start_at("/", "job = 'monitor'");
    for hour in ["nine", "ten", "ten"] {
        world.web.put("/", Reply::page("Home", &format!("<p>Open at {hour}.</p>")));
        world.crawl_after(1);
    }
    let console = Console::start(&world, &[]);
    let diff = &console.links("/findings?site=a", "a[href^='/diff']")[0];
    assert_eq!(console.texts(diff, "del, ins"), ["nine.", "ten."]);
}

#[test]
fn a_run_that_has_not_happened_is_not_taken_for_a_quiet_one() {
    let world = World::new();
    world.hub(&[]);
    world.crawl();
    let console = Console::start(&world, &[]);
    assert_eq!((console.get("/changes?run=1").status, console.get("/changes?run=99").status), (200, 404));
    for command in ["export", "findings"] {
        assert!(world.stderr(&[command, "--since", "99"], 0).contains("The last run is 1."));
        assert!(!world.stderr(&[command, "--since", "1"], 0).contains("The last run"));
    }
}

#[test]
fn a_monitors_finding_shows_struck_out_words_as_struck() {
    let world = World::new();
    world.start_at("/", "job = 'monitor'");
    for fee in ["25", "<del>25</del> 30 &lt;i&gt;"] {
        world.web.put("/", Reply::page("Home", &format!("<p>A session costs {fee} pounds.</p>")));
        world.crawl_after(1);
    }
    let page = Console::start(&world, &[]).get("/findings?site=a");
    assert_eq!(page.texts(".detail s"), ["struck out: 25,"]);
    assert!(!page.text().contains("~~") && page.texts(".detail i").is_empty());
}
