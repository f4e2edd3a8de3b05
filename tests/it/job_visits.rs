//! The audit, the monitor and the profile, from the allowlist to `findings` and the email.

use gleaner::crawl::Options;
use gleaner::practice::{Manner, Reply, link};
use gleaner::report::Digest;

use crate::harness::{Night, World, hub, plain_page};

const WALL: &str = "<title>Just a moment...</title><script>window._cf_chl_opt = {}</script>";

pub fn world_with(job: &str) -> World {
    let world = World::new();
    world.start_at("/", job);
    world
}

/// "rule path" for each finding, sorted.
fn findings(world: &World, more: &[&str]) -> Vec<String> {
    let rows = world.json(&[&["findings", "--json"], more].concat());
    let line = |row: &serde_json::Value| {
        format!(
            "{} {}",
            row["rule"].as_str().unwrap(),
            row["url"].as_str().unwrap().replace(&world.web.url(""), "")
        )
    };
    let mut lines: Vec<_> = rows.iter().map(line).collect();
    lines.sort();
    lines
}

/// Those of the last run.
pub fn changes(world: &World) -> Vec<String> {
    let last = world.json(&["report", "--json"])[0]["run"].as_u64().unwrap();
    findings(world, &["--since", &(last - 1).to_string()])
        .into_iter()
        .filter(|line| !line.starts_with("ownership"))
        .collect()
}

pub fn sitemap(world: &World, paths: &[&str]) {
    let entries: String =
        paths.iter().map(|path| format!("<url><loc>{}</loc></url>", world.web.url(path))).collect();
    world.web.put("/sitemap.xml", Reply::new(200, "application/xml", format!("<urlset>{entries}</urlset>")));
}

fn pages_asked_for(night: &Night) -> usize {
    night.targets().iter().filter(|target| !target.ends_with(".txt") && !target.ends_with(".xml")).count()
}

#[test]
fn an_audit_reads_every_page_and_no_document_five_seconds_apart() {
    let world = world_with("job = 'audit'");
    world.web.put("/", hub(&["/bins", "/policy.pdf"]));
    world.web.put(
        "/bins",
        Reply::page(
            "Bins",
            &format!("<img src=bin.png><p>Help for the disabled.</p>{}", link("/bins/days", "Days")),
        ),
    );
    world.pages(&["/bins/days"]);
    let night = world.crawl();
    assert_eq!((night.count("/bins"), night.count(".pdf"), night.count(".png")), (2, 0, 0));
    assert!(night.gaps().iter().all(|gap| *gap >= 5000));
    assert_eq!(findings(&world, &[]), ["alt_missing /bins", "inclusive_language /bins"]);
    let first = &world.json(&["findings", "--json", "--site", "a"])[0];
    assert_eq!((&first["wcag"], &first["element"]), (&"1.1.1".into(), &"main > img".into()));
    assert_eq!((&first["page_score"], &first["site_score"]), (&85.into(), &95.into()));
    let digest = Digest::new(&night.report).unwrap();
    assert!(
        digest.text.contains("audit: score 95, 2 findings")
            && digest.html.contains("bin.png has no alt text")
    );
}

#[test]
fn an_audits_findings_stand_until_they_are_mended_and_the_trend_shows_it() {
    let world = world_with("job = 'audit'");
    world.web.put("/", Reply::page("Home", "<img src=a.png>"));
    world.crawl();
    assert_eq!(world.crawl_after(1).request("/").status, 304);
    assert_eq!(findings(&world, &[]), ["alt_missing /"]);
    world.web.put("/", Reply::page("Home", "<img src=a.png alt=''>"));
    world.crawl_after(1);
    assert_eq!(findings(&world, &[]), [""; 0]);
    let scores = &world.json(&["findings", "--scores", "--json"])[0];
    assert_eq!(
        (scores["trend"].to_string(), &scores["pages"][0]["earlier_score"]),
        ("[90,90,100]".into(), &90.into())
    );
    assert!(world.stdout(&["findings"]).contains("score 100 (was 90)"));
}

#[test]
fn an_edited_word_list_applies_to_stored_pages() {
    let world = world_with("job = 'audit'");
    world.web.put("/", Reply::page("Home", "<p>For service users.</p>"));
    world.crawl();
    world.settings("word_list = 'words.toml'");
    std::fs::write(
        world.path("words.toml"),
        "[[term]]\navoid = ['service users']\nreason = 'Jargon.'\nuse = 'people'",
    )
    .unwrap();
    world.crawl_after(1);
    assert_eq!(findings(&world, &[]), ["inclusive_language /"]);
    std::fs::write(world.path("words.toml"), "[[term]]\navoid = ['x']").unwrap();
    assert!(world.stderr(&["crawl"], 2).contains("words.toml"));
}

#[test]
fn a_refused_robots_txt_closes_a_site_to_all_but_the_monitor() {
    for (job, is_closed) in [("audit", true), ("profile", true), ("monitor", false)] {
        let world = world_with(&format!("job = '{job}'"));
        world.web.put("/robots.txt", Reply::status(403)).put("/", plain_page("home"));
        assert_eq!(pages_asked_for(&world.crawl()) == 0, is_closed, "{job}");
        assert_eq!(findings(&world, &[]).contains(&"blocked /".to_owned()), is_closed, "{job}");
    }
}

#[test]
fn a_monitor_reports_each_kind_of_change_once() {
    let world = world_with("job = 'monitor'");
    let page = |path: &str, head: &str| Reply::html(format!("{head}<h1>Page</h1><p>This is {path}.</p>"));
    let paths = [
        "/",
        "/text",
        "/title",
        "/description",
        "/canonical",
        "/meta",
        "/header",
        "/broken",
        "/moved",
        "/removed",
        "/dropped",
        "/same",
    ];
    paths.iter().for_each(|path| _ = world.web.put(path, page(path, "")));
    sitemap(&world, &paths);
    world.crawl();
    assert_eq!(changes(&world), [""; 0]);

    (world.web.put("/text", page("/text, open at 9", "")))
        .put("/title", page("/title", "<title>New</title>"))
        .put("/description", page("/description", "<meta name=description content=New>"))
        .put("/canonical", page("/canonical", "<link rel=canonical href=/same>"))
        .put("/meta", page("/meta", "<meta name=robots content=noindex>"))
        .put("/header", page("/header", "").with("X-Robots-Tag", "noindex"))
        .put("/broken", Reply::status(500))
        .put("/moved", Reply::redirect(301, "/same"))
        .put("/removed", Reply::status(404))
        .put("/same", page("/same", "<script>token = 2</script>"))
        .put("/added", page("/added", ""));
    sitemap(&world, &[&paths[..9], &["/same", "/added"]].concat());
    world.crawl_after(1);
    let expected = [
        "canonical_changed /canonical",
        "description_changed /description",
        "indexability_changed /header",
        "indexability_changed /meta",
        "page_added /added",
        "page_lost /dropped",
        "page_lost /removed",
        "status_changed /broken",
        "status_changed /moved",
        "status_changed /removed",
        "text_changed /text",
        "title_changed /title",
    ];
    assert_eq!(changes(&world), expected);
    assert!(world.stdout(&["findings"]).contains("This is /text.” became “Page This is /text, open at 9.”"));

    world.crawl_after(1);
    assert_eq!(changes(&world), [""; 0]);
    assert_eq!(findings(&world, &["--since", "1"]).len(), expected.len() + 1);
}

#[test]
fn a_monitor_keeps_to_the_sitemap_or_else_to_the_home_pages_links_on_one_host() {
    for (has_sitemap, wanted, unwanted) in [(true, "/listed", "/linked"), (false, "/linked", "/listed")] {
        let world = World::new();
        let other = world.server(2);
        world.start_at("/", &format!("job = 'monitor'\nhosts = ['{}']", other.address()));
        world
            .web
            .put("/", hub(&["/linked", &other.url("/page")]))
            .put("/linked", hub(&["/deeper"]))
            .put("/listed", hub(&["/deeper"]));
        if has_sitemap {
            sitemap(&world, &["/listed"]);
        }
        for night in [world.crawl(), world.crawl_after(1)] {
            assert_eq!((night.count(wanted), night.count(unwanted), night.count("/deeper")), (1, 0, 0));
        }
        assert!(other.log().is_empty() && changes(&world).is_empty());
    }
}

#[test]
fn a_monitor_follows_a_start_page_and_links_that_redirect() {
    let world = world_with("job = 'monitor'");
    world
        .web
        .put("/", Reply::redirect(302, "/en/"))
        .put("/en/", hub(&["/old"]))
        .put("/old", Reply::redirect(301, "/new"));
    world.pages(&["/new"]);
    world.crawl();
    world.crawl_after(1);
    assert_eq!(changes(&world), [""; 0]);
    world.web.put("/new", plain_page("something else"));
    world.crawl_after(1);
    assert_eq!(changes(&world), ["text_changed /new"]);
}

#[test]
fn a_monitor_watches_25_pages_unless_ownership_is_proved_at_that_visit() {
    let world = world_with("job = 'monitor'");
    let paths: Vec<_> = (0..40).map(|number| format!("/p{number}")).collect();
    let paths: Vec<_> = paths.iter().map(String::as_str).collect();
    world.pages(&paths);
    sitemap(&world, &paths);
    let home = |head: &str, body: &str| Reply::html(format!("{head}<h1>Home</h1>{body}"));
    world.web.put("/", home("", ""));
    let first = world.crawl();
    assert_eq!(pages_asked_for(&first), 25);
    let unproved = world.json(&["findings", "--json"]).remove(0);
    let token = unproved["detail"].as_str().unwrap().rsplit(' ').next().unwrap();
    let meta = format!("<meta name=gleaner-site-verification content={token}>");

    world.web.put("/", home("<meta name=gleaner-site-verification content=guess>", &meta));
    let second = world.crawl_after(1);
    assert!(
        pages_asked_for(&second) == 25
            && second.targets().iter().all(|target| first.targets().contains(target))
    );

    world.web.put("/", home(&meta, ""));
    assert_eq!((pages_asked_for(&world.crawl_after(1)), findings(&world, &[])), (41, vec![]));
    world.web.put("/", home("", ""));
    assert_eq!(
        (pages_asked_for(&world.crawl_after(1)), findings(&world, &[])),
        (25, vec!["ownership_unproved /".into()])
    );
    world.web.put("/.well-known/gleaner-site-verification.txt", Reply::text(&format!("{token}\n")));
    assert_eq!((pages_asked_for(&world.crawl_after(1)), findings(&world, &[])), (41, vec![]));
}

#[test]
fn a_blocked_monitor_says_so_and_gives_no_verdict() {
    for refusal in [Reply::html(WALL), Reply::status(403)] {
        let world = world_with("job = 'monitor'");
        world.web.put("/", hub(&["/a"]));
        world.pages(&["/a"]);
        world.crawl();
        world.web.put("/", refusal.clone()).put("/a", refusal);
        let night = world.crawl_after(1);
        assert_eq!(findings(&world, &[]), ["blocked /"]);
        assert!(Digest::new(&night.report).unwrap().text.contains("monitor: we were blocked"));
        world.web.put("/", hub(&["/a"]));
        world.pages(&["/a"]);
        world.crawl_after(1);
        assert_eq!(changes(&world), [""; 0]);
    }
}

/// The days on which a site is visited, if a crawl runs on each of `days`.
fn days_visited(world: &World, days: &[u32]) -> Vec<u32> {
    let mut today = 0;
    days.iter()
        .copied()
        .filter(|&day| !world.crawl_after(day - std::mem::replace(&mut today, day)).log.is_empty())
        .collect()
}

#[test]
fn a_monitor_comes_back_as_often_as_it_is_told_or_when_named() {
    for (every, expected) in [("day", &[0, 1, 6, 7, 29, 30][..]), ("week", &[0, 7, 29]), ("month", &[0, 30])]
    {
        let world = world_with(&format!("job = 'monitor'\nevery = '{every}'"));
        world.pages(&["/"]);
        assert_eq!(days_visited(&world, &[0, 0, 1, 6, 7, 29, 30]), expected);
        assert!(!world.crawl_with(&Options { sites: vec!["a".into()], ..Options::default() }).log.is_empty());
    }
}

#[test]
fn a_profile_comes_back_according_to_how_it_was_received() {
    let visits = |home: Reply, robots: Reply, days: &[u32]| {
        let world = world_with("job = 'profile'");
        world.web.put("/", home).put("/robots.txt", robots);
        days_visited(&world, days)
    };
    let (no_rules, silence) = (Reply::status(404), Reply::status(200).in_manner(Manner::Resets));
    assert_eq!(visits(plain_page("home"), no_rules.clone(), &[0, 41, 42]), [0, 42]);
    assert_eq!(visits(Reply::status(403), no_rules.clone(), &[0, 29, 30]), [0, 30]);
    assert_eq!(visits(plain_page("home"), Reply::text("User-agent: *\nDisallow: /"), &[0, 29, 30]), [0, 30]);
    assert_eq!(visits(silence.clone(), silence, &[0, 6, 7, 36, 37, 310, 311]), [0, 7, 37, 311]);
}

#[test]
fn a_profile_whose_address_is_corrected_is_due_at_once() {
    let world = World::new();
    world.start_at("/typo", "job = 'profile'");
    world.crawl();
    assert_eq!(findings(&world, &[]), ["no_answer /typo"]);
    world.start_at("/", "job = 'profile'");
    assert!(!world.crawl().log.is_empty());
}

#[test]
fn a_profile_reads_its_kinds_of_page_and_the_listed_job_board() {
    let world = World::new();
    let board = world.server(2);
    world.start_at("/", &format!("job = 'profile'\nhosts = ['{}']", board.address()));
    let menu = [
        link("/p/1", "Contact us"),
        link("/careers", "Careers"),
        link("/blog/hello", "Hello"),
        link("/about/team", "Our team"),
    ]
    .concat();
    (world.web.put("/", Reply::html(format!("<title>Oak Trust</title><nav>{menu}</nav><p>Welcome."))))
        .put("/p/1", Reply::page("Contact us", "<p>Email info@example.org or jane.doe@example.org</p>"))
        .put("/careers", Reply::page("Careers", &link(&board.url("/oak"), "See what is open")));
    board.put(
        "/oak",
        Reply::page("Oak Trust", &[link("/job/1", "Play Worker"), link("/jobs", "All jobs")].concat()),
    );
    let night = world.crawl();
    assert_eq!(night.count("/blog") + night.count("/team"), 0);
    assert_eq!(
        board.log().iter().map(|logged| &*logged.request.target).collect::<Vec<_>>(),
        ["/robots.txt", "/oak"]
    );
    let on_board = |rule| format!("{rule} {}", board.url("/oak"));
    assert_eq!(
        findings(&world, &[]),
        ["email /p/1".into(), on_board("hiring"), "name /".into(), on_board("open_role")]
    );
    assert!(!world.stdout(&["findings"]).contains("jane"));
}

#[test]
fn a_profile_makes_25_requests_at_most_and_keeps_15_pages() {
    for redirects in [false, true] {
        let world = world_with("job = 'profile'");
        let topics = ["about", "services", "prices", "partners", "careers", "contact", "legal"];
        let paths: Vec<_> =
            topics.iter().flat_map(|topic| (0..10).map(move |number| format!("/{topic}/{number}"))).collect();
        world.web.put("/", hub(&paths.iter().map(String::as_str).collect::<Vec<_>>()));
        world.web.handle(move |request| match &*request.target {
            "/robots.txt" | "/sitemap.xml" => None,
            path if redirects && !path.ends_with("//") => Some(Reply::redirect(302, &format!("{path}/"))),
            path => Some(plain_page(path)),
        });
        for night in [world.crawl(), world.crawl_after(42)] {
            // An old copy may be asked for twice, to test the server's 304.
            let expected = if redirects { 25..=25 } else { 15..=16 };
            assert!(expected.contains(&pages_asked_for(&night)), "{:?}", night.targets());
            assert!(topics.iter().all(|topic| night.count(topic) > 0) && world.live().len() <= 15);
            assert_eq!((night.report.totals.deferred, &night.report.alarms), (0, &vec![]));
        }
        assert!(world.crawl_after(1).log.is_empty());
    }
}

#[test]
fn the_bot_page_states_the_terms_of_each_job_in_use() {
    let page = world_with("job = 'profile'").stdout(&["bot-page"]);
    for promise in [
        "25 requests at most",
        "keeps 15 pages",
        "after 42 days",
        "7 days, then 30 days, then 274 days",
        "TestBot-Scan/1.0",
    ] {
        assert!(page.contains(promise), "{promise}");
    }
    assert!(
        !page.contains("It watches")
            && world_with("job = 'monitor'").stdout(&["bot-page"]).contains("It watches 25 pages")
    );
}

#[test]
fn an_excluded_hosts_findings_are_no_longer_shown() {
    let world = world_with("job = 'audit'");
    world.web.put("/", Reply::page("Home", "<img src=a.png>"));
    world.crawl();
    world.stdout(&["exclude", "127.0.0.1"]);
    assert_eq!(findings(&world, &[]), [""; 0]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_profile_runs_scripts_where_needed_and_they_count_towards_its_requests() {
    let world = world_with("job = 'profile'");
    let script = "root.innerHTML = '<p>Write to info@example.org</p>'; for (let n = 0; n < 40; n++) fetch('/data/' + n)";
    world
        .web
        .put("/", Reply::html("<div id=root></div><script src=/app.js></script>"))
        .put("/app.js", Reply::new(200, "text/javascript", script));
    assert!(pages_asked_for(&world.crawl()) <= 25);
    assert_eq!(findings(&world, &[]), ["email /"]);
    assert!(world.crawl_after(1).log.is_empty());
}
