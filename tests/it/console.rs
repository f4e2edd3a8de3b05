//! The console shows the harvest truly, and harvested content can do nothing in it.

use gleaner::practice::{Reply, link};

use crate::harness::console::Console;
use crate::harness::{NO_DELAY, World, eventually, site};

/// Two nights, with a change, a block, a failure, a loss and a school of each standing.
pub fn two_nights() -> World {
    let world = World::new();
    let school =
        |id: &str| site(id, &world.web.url(&format!("/{id}/")), "").replace("\"council\"", "\"school\"");
    let listed =
        site("a", &world.web.url("/send/"), "") + &["held", "linked", "none", "closed"].map(school).concat();
    world.allowlist(&listed);
    world.hub(&["/send/plans", "/send/policy.pdf", "/send/secret", "/send/broken", "/send/old"]);
    world.pages(&["/send/old", "/none/"]);
    let plans = |weeks| {
        let table = "<table><tr><th></th><th>Week</th></tr><tr><td>Draft</td><td>16</td></tr></table>";
        Reply::page("EHC plans", &format!("<p>We answer within {weeks} weeks.</p><h4>Deadlines</h4>{table}"))
    };
    let policy = gleaner::practice::pdf("Transport policy", &["Who can travel.", "Taxis are a last resort."]);
    let signpost = link("https://files.example.org/d/81", "SEN Information Report 2026");
    (world
        .web
        .put("/send/plans", plans("six"))
        .put("/send/policy.pdf", Reply::new(200, "application/pdf", policy)))
    .put("/send/secret", Reply::status(403))
    .put("/send/broken", Reply::status(500))
    .put("/held/", Reply::page("Welcome", &link("/held/a.pdf", "Our report")))
    .put("/held/a.pdf", Reply::pdf("SEND Information Report", "How we help."))
    .put("/linked/", Reply::page("SEND information report", &signpost))
    .put("/closed/", Reply::status(403));
    world.crawl();
    world.web.put("/send/plans", plans("four")).put("/send/old", Reply::status(410));
    world.crawl_after(30);
    world.allowlist(&(listed + &school("new")));
    world
}

#[test]
fn it_works_before_any_crawl_and_makes_no_store() {
    let world = World::new();
    let console = Console::start(&world, &[]);
    assert!(console.all_pages().len() > 6);
    assert_eq!(console.texts("/", ".lede"), ["No crawl has run yet."]);
    assert_eq!(console.texts("/search?q=plans", ".empty"), ["Nothing matches. Try other words."]);
    assert!(!world.path("data").exists());
}

#[test]
fn it_follows_a_crawl_as_it_runs() {
    let world = World::new();
    world.settings(NO_DELAY);
    world.hub(&["/send/slow"]);
    world.web.put("/send/slow", Reply { delay: std::time::Duration::from_secs(20), ..Reply::status(404) });
    let console = Console::start(&world, &[]);
    let mut crawl = world.spawn(&["crawl"]);
    eventually("the first page is found", || console.texts("/search?q=contents", "h3") == ["Contents"]);
    assert!(console.texts("/", ".headline")[0].starts_with("Running"));
    crawl.kill().and_then(|()| crawl.wait()).unwrap();
    assert!(console.texts("/", ".bad .headline")[0].starts_with("Interrupted"));
}

#[test]
fn it_shows_last_night_and_every_link_leads_somewhere() {
    let world = two_nights();
    let console = Console::start(&world, &[]);
    assert!(console.all_pages().len() > 40);
    assert_eq!(console.texts("/", ".figures a"), ["1 Changed", "1 Gone", "0 New", "2 Blocked", "1 Failed"]);
    assert_eq!(console.texts("/changes", "del, ins"), ["six", "four"]);
    assert_eq!(console.texts(&console.links("/changes", "a[href^='/diff']")[0], "del, ins"), ["six", "four"]);
    assert_eq!(console.links("/blocked?site=a", "a.name[href^=http]"), [world.web.url("/send/secret")]);
    assert_eq!(console.links("/blocked?show=failed", "a.name[href^=http]"), [world.web.url("/send/broken")]);
    assert_eq!(console.texts("/sites?sort=pages", "tbody th a")[0], "Council a");
    assert_eq!(console.texts("/sites?sort=name&order=descending&q=SCHOOL", "tbody th a")[0], "Council none");

    let hit = &console.links("/search?q=taxi&type=transport_policy&site=", "h3 a")[0];
    let (document, anchor) = hit.split_once('#').unwrap();
    assert_eq!(console.texts(document, &format!("#{anchor}")), ["Taxis are a last resort."]);
}

#[test]
fn a_bad_address_gets_a_page_that_says_what_is_wrong_and_where_to_go() {
    let console = Console::start(&World::new(), &[]);
    for (target, status, said) in [
        ("/nowhere", 404, "There is no page at this address."),
        ("/Site/", 404, "Did you mean Sites?"),
        ("/document?id=999", 404, "There is no such page or document"),
        ("/site?id=aa", 404, "The allowlist has no site"),
        ("/blocked?site=nobody", 404, "The allowlist has no site"),
        ("/document?id=x", 400, "It does not say which"),
        ("/diff", 400, "It does not say which"),
        ("/sites?q=a&sort=x", 400, "cannot take “x” as its “sort”"),
        ("/changes?page=-1", 400, "cannot take “-1” as its “page”"),
        ("/sites?sort=&page=&health=", 200, "Council a"),
    ] {
        let answer = console.get(target);
        let text = answer.texts("main").concat();
        assert!(answer.status == status && text.contains(said), "{target}: {} {text}", answer.status);
        assert!(!text.contains("deserialize") && !answer.texts("main a[href^='/']").is_empty());
    }
    assert!(console.get("/sites?q=a&sort=x").text().contains("href=\"/sites?q=a\""));
}

#[test]
fn changes_are_filtered_by_site_and_type() {
    let world = two_nights();
    let console = Console::start(&world, &[]);
    let names = |filter: &str| console.texts(&format!("/changes?run=1&{filter}"), ".item .name");
    assert_eq!(names("type=transport_policy"), ["Transport policy"]);
    assert_eq!(names("site=held&type=send_information_report"), ["SEND Information Report"]);
    assert_eq!((names("site=a").len(), names("site=held&type=transport_policy").len()), (4, 0));
}

#[test]
fn blocked_pages_are_grouped_by_site_with_what_is_new_and_cleared_marked() {
    let world = World::new();
    world.allowlist(&(site("a", &world.web.url("/other/"), "") + &site("b", &world.web.url("/send/"), "")));
    let paths = ["/send/old", "/send/new", "/send/opened", "/send/1", "/send/2", "/send/3"];
    world.hub(&paths);
    world.pages(&paths);
    for path in ["/other/", "/send/old", "/send/opened"] {
        world.web.put(path, Reply::status(403));
    }
    world.crawl();
    world.web.put("/send/new", Reply::status(403));
    world.pages(&["/send/opened"]);
    world.crawl_after(30);
    let console = Console::start(&world, &[]);
    assert_eq!(console.texts("/blocked", ".head h2"), ["Council b", "Council a"]);
    assert_eq!(console.links("/blocked", ".item:has(.tag.new) .name"), [world.web.url("/send/new")]);
    assert_eq!(console.links("/blocked?show=cleared", ".item .name"), [world.web.url("/send/opened")]);
    assert!(console.texts("/blocked", ".head a").contains(&"1 cleared at Council b".to_owned()));
}

#[test]
fn long_lists_come_a_page_at_a_time() {
    let world = World::new();
    world.allowlist(
        &(0..120).map(|number| site(&format!("s{number:03}"), &world.web.url("/"), "")).collect::<String>(),
    );
    let console = Console::start(&world, &[]);
    let second = &console.links("/sites?order=descending", "[rel=next]")[0];
    assert_eq!(console.texts(second, "tbody th a")[0], "Council s069");
    assert_eq!(console.texts("/sites?page=4000000000", ".pager p"), ["101 to 120 of 120"]);
}

#[test]
fn it_answers_only_to_its_own_names_and_its_own_forms() {
    let world = World::new();
    let console = Console::start(&world, &["--host", "gleaner.example.org"]);
    for (host, status) in [
        ("localhost:8080", 200),
        ("[::1]:1", 200),
        ("Gleaner.example.org", 200),
        ("other.example.org", 403),
        ("localhost.example.org", 403),
        ("127.0.0.1.example.org", 403),
    ] {
        assert_eq!(console.send("GET /", &format!("Host: {host}\r\n"), "").status, status, "{host}");
    }
    for (origin, status) in [("http://localhost", 405), ("http://other.example.org", 403), ("null", 403)] {
        assert_eq!(
            console.send("POST /", &format!("Host: localhost\r\nOrigin: {origin}\r\n"), "").status,
            status
        );
    }
    assert!(console.get("/").head.contains("content-security-policy: default-src 'none'"));
}

#[test]
fn harvested_text_stays_text_and_originals_are_only_downloads() {
    let world = World::new();
    let markup = "<script>alert(1)</script><img src=x onerror=alert(1)>";
    let page = Reply::page(&markup.replace('<', "&lt;"), &link("/send/notes.txt", "SEND notes (text file)"));
    let notes = format!(
        "{markup}\n\n[run](javascript:alert(1)) ![see](http://127.0.0.1:9/a.png) <javascript:alert(1)>"
    );
    world.web.put("/send/", page.clone()).put("/send/notes.txt", Reply::text(&notes));
    world.crawl();
    let console = Console::start(&world, &[]);
    let search = "/search?q=alert+%22%3E%3Cscript%3E";
    for target in console.all_pages().iter().map(String::as_str).chain([search]) {
        assert!(console.texts(target, "script, main img, [href^=javascript]").is_empty(), "{target}");
    }
    assert_eq!(console.texts("/document?id=1", "h1"), [markup]);
    let original = console.get("/original?id=1");
    assert_eq!(original.body, page.body);
    assert!(original.head.contains("attachment; filename=\"send-") && original.head.contains("octet-stream"));
}

#[test]
fn an_exclusion_typed_while_it_runs_hides_the_host_even_in_a_broken_allowlist() {
    let world = two_nights();
    let console = Console::start(&world, &[]);
    let documents = console.links("/changes", "a[href^='/d']");
    world.allowlist("[[excluded]]\nhost = \"127.0.0.1\"\n[[site]]\nid = 3\n");
    for target in documents.iter().flat_map(|link| [link.clone(), link.replace("document", "original")]) {
        assert_eq!(console.get(&target).status, 404, "{target}");
    }
    for target in ["/", "/changes?run=1", "/changes", "/blocked", "/site?id=a", "/search?q=plans"] {
        assert_eq!(console.texts(target, ".name"), [""; 0], "{target}");
    }
    assert!(console.texts("/", ".notice")[0].contains("allowlist is mended"));
}
