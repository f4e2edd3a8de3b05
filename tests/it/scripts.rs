//! Crawling pages that are empty without their scripts.

use gleaner::practice::Reply;

use crate::harness::World;

const SHELL: &str =
    "<!doctype html><title>Local Offer</title><body><div id=\"app\"></div><script src=\"/app.js\"></script>";
const SCRIPT: &str = "fetch('/api/page').then(reply => reply.text()).catch(() => 'Could not load').then(words => {
    document.getElementById('app').innerHTML = `<main><h1>Offer</h1><p>${words}</p><a href='/send/more'>More</a></main>`;
});";

fn world_with_shell(script: &str) -> World {
    let world = World::new();
    world.web.put("/send/", Reply::html(SHELL).tagged()).put("/api/page", Reply::text("Six weeks.").tagged());
    world.web.put("/app.js", Reply::new(200, "text/javascript", script).tagged());
    world.pages(&["/send/more"]);
    world
}

#[test]
fn without_chromium_the_crawl_goes_on_and_lists_what_needed_it() {
    let world = world_with_shell(SCRIPT);
    world.settings("chromium = \"no-such-browser\"");
    for _ in 0..2 {
        let night = world.crawl();
        assert_eq!((night.report.needs_browser.len(), night.count("app.js")), (1, 0));
    }
    assert!(world.stdout(&["report"]).contains("NEED CHROMIUM"));
}

#[test]
#[ignore = "needs Chromium"]
fn new_data_behind_an_unchanged_shell_is_noticed_and_an_outage_is_not_a_change() {
    let world = world_with_shell(SCRIPT);
    world.crawl();
    assert_eq!(world.live(), ["/send/", "/send/more"]);
    let night = world.crawl();
    assert_eq!(["/send/", "/app.js", "/api/page"].map(|path| night.request(path).status), [304; 3]);
    assert_eq!(night.report.totals.unchanged, 2);

    world.web.put("/api/page", Reply::status(500));
    assert_eq!(world.crawl().failed(), ["browser /send/"]);
    assert!(world.text("/send/").contains("Six weeks."));

    world.web.put("/api/page", Reply::text("Four weeks.").tagged());
    assert_eq!(world.crawl().report.totals.changed, 1);
    assert!(world.text("/send/").contains("Four weeks."));
}

#[test]
#[ignore = "needs Chromium"]
fn nothing_leaves_the_browser_but_gets_through_the_gate() {
    let world = world_with_shell("");
    let (cdn, stranger) = (world.server(2), world.server(3));
    let script = format!(
        "const attempt = work => {{ try {{ Promise.resolve(work()).catch(() => 0) }} catch {{}} }};
         attempt(() => fetch('{}')); attempt(() => fetch('/api/save', {{ method: 'POST' }}));
         attempt(() => fetch('/private/data')); attempt(() => new WebSocket('ws://{}/'));
         attempt(() => {{ new Image().src = '/picture.png' }}); document.cookie = 'a=1';
         document.head.append(Object.assign(document.createElement('script'), {{ src: '{}' }}));",
        stranger.url("/track"),
        world.web.address(),
        cdn.url("/main.js"),
    );
    world.web.put("/app.js", Reply::new(200, "text/javascript", script));
    world.web.put("/robots.txt", Reply::text("User-agent: *\nDisallow: /private/"));
    cdn.put("/main.js", Reply::new(200, "text/javascript", SCRIPT));
    world.start_at("/send/", &format!("script_hosts = [\"{}\"]", cdn.address()));
    assert_eq!(
        world.crawl().targets(),
        ["/robots.txt", "/send/", "/app.js", "/api/page", "/sitemap.xml", "/send/more"]
    );
    assert_eq!([&world.web, &cdn, &stranger].map(|server| server.connections()), [1, 1, 0]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_that_stays_empty_after_its_scripts_is_reported_and_not_exported() {
    let world = world_with_shell(SCRIPT);
    world.web.put("/app.js", Reply::status(404));
    assert_eq!(world.crawl().failed(), ["browser /send/"]);
    assert!(world.live().is_empty());
}

#[test]
#[ignore = "needs Chromium"]
fn a_refusal_that_comes_as_data_with_status_200_replaces_no_text() {
    let world = world_with_shell(&SCRIPT.replace("reply.text()", "reply.json()"));
    world.web.put("/api/page", Reply::text("\"Six weeks.\""));
    world.crawl();
    world.web.put("/api/page", Reply::page("Access denied", "<p>Not for you.</p>"));
    assert_eq!(world.crawl_after(1).failed(), ["browser /send/"]);
    assert_eq!(world.count_with("Six weeks"), 1);
}
