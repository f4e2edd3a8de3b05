//! Staying on SEND: sections, relevance, stepping stones and sitemaps.

use std::collections::BTreeSet;

use gleaner::practice::{Borough, Reply, link};
use gleaner::time::Clock;

use crate::harness::{World, hub, site};
use crate::responses::gzipped;

#[test]
fn a_start_url_opens_its_section_and_nothing_beside_it() {
    for start in ["/guide", "/guide/", "/guide/index.html", "/guide/Default.aspx"] {
        let world = World::new();
        world.start_at(start, "include = [\"/travel/\"]\nexclude = [\"/guide/search\"]");
        world.web.put(
            start,
            hub(&["/guide/a", "/guidebook", "/travel/b", "/guide/search?q=1", "/guide/c.png", "/"]),
        );
        world.pages(&["/guide/a", "/travel/b"]);
        assert_eq!(world.crawl().targets()[3..], ["/guide/a", "/travel/b"], "{start}");
    }
}

#[test]
fn a_section_is_also_where_its_start_url_leads() {
    let world = World::new();
    world.start_at("/offer", "");
    world
        .web
        .put("/offer", Reply::redirect(302, "/families/help/"))
        .put("/families/help/", hub(&["/families/help/a", "/families/b"]));
    world.pages(&["/families/help/a"]);
    for _ in 0..2 {
        assert_eq!(world.crawl().count("/families/b"), 0);
        assert_eq!(world.live(), ["/families/help/", "/families/help/a"]);
    }
}

#[test]
fn outside_the_section_only_send_links_are_followed_and_then_confirmed() {
    let world = World::new();
    let texts = [
        "EHC needs assessment",
        "Short breaks",
        "Send us a message",
        "Senior passes",
        "Special offers",
        "Bins",
    ];
    let links: String =
        texts.iter().enumerate().map(|(number, text)| link(&format!("/x/{number}"), text)).collect();
    world.web.put("/send/", Reply::page("SEND", &(links + &link("/send/a", "More"))));
    world
        .web
        .put("/x/0", Reply::page("Asking for an EHC plan", &link("/x/deeper", "Preparing for adulthood")));
    world.web.put(
        "/x/1",
        Reply::page(
            "Weekends away",
            &("<p>Hotels by the sea.</p>".to_owned() + &link("/x/hotels", "Short breaks in spring")),
        ),
    );
    world.web.put("/x/deeper", Reply::page("Preparing for adulthood", "<p>From year 9.</p>"));
    world.pages(&["/send/a"]);
    assert_eq!(world.crawl().count("/x/"), 3);
    assert_eq!(world.live(), ["/send/", "/send/a", "/x/0", "/x/deeper"]);
    assert_eq!(world.crawl_after(1).count("/x/1"), 0, "a page that was not about SEND rests");
}

#[test]
fn maintainers_can_extend_the_vocabulary() {
    let world = World::new();
    world.web.put("/send/", Reply::page("Contents", &link("/x/1", "The Rainbow team")));
    world.web.put("/x/1", Reply::page("The Rainbow team", "<p>We visit at home.</p>"));
    assert_eq!(world.crawl().count("/x/1"), 0);
    std::fs::write(world.path("words.toml"), "send = [\"rainbow team\"]\nstepping_stones = []").unwrap();
    world.settings("vocabulary = \"words.toml\"");
    world.crawl();
    assert_eq!(world.live(), ["/send/", "/x/1"]);
}

#[test]
fn a_schools_send_pages_are_found_from_its_home_page() {
    let world = World::new();
    world.allowlist(&site("a", &world.web.url("/"), "").replace("council\"", "school\""));
    let menu = ["Gallery", "Uniform", "Key information", "Term dates"]
        .map(|text| link(&format!("/page/?title={}", &text[..3]), text));
    world.web.put("/", Reply::page("Welcome", &menu.concat()));
    world.web.put("/page/?title=Key", Reply::page("Key information", &link("/policies", "Policies")));
    let files =
        link("/files/1.pdf", "Lettings policy") + &link("/files/SEND%20Policy%202027.pdf", "Download");
    world.web.put("/policies", Reply::page("Policies", &files));
    world.web.put("/files/SEND%20Policy%202027.pdf", Reply::pdf("SEND policy", "Some words."));
    assert_eq!(world.crawl().count("Gal"), 0);
    assert_eq!(world.live(), ["/files/SEND%20Policy%202027.pdf"]);
}

#[test]
fn the_search_for_send_gives_up_within_25_requests_and_says_why() {
    let world = World::new();
    world.start_at("/", "");
    world.web.handle(|request| {
        let links: String = (0..9)
            .map(|number| link(&format!("{}{number}/", request.target), "Schools and education"))
            .collect();
        request.target.ends_with('/').then(|| Reply::page("Services", &links))
    });
    let night = world.crawl();
    assert!(night.log.len() <= 25, "{:?}", night.targets());
    assert!(night.notes().contains("Nothing beyond the start page"));
}

#[test]
fn a_large_council_gives_its_send_pages_for_few_wasted_requests() {
    for (seed, has_sitemap) in [(1, true), (2, false)] {
        let clock = Clock::jumping();
        let Borough { server, send, ways_in, pages, .. } =
            Borough::start(seed, has_sitemap, clock.clone()).unwrap();
        assert!(pages >= 5000 && (280..=340).contains(&send.len()), "{pages} pages, {} on SEND", send.len());
        let world = World::around(server, clock);
        world.start_at("/", "");
        let night = world.crawl();
        let live: BTreeSet<String> = world.live().into_iter().collect();
        let missed: Vec<_> = send.difference(&live).collect();
        let targets = night.targets();
        let wasted: Vec<_> =
            targets.iter().filter(|target| !send.contains(**target) && !ways_in.contains(**target)).collect();
        println!(
            "seed {seed}: missed {} of {}; wasted {} of {}",
            missed.len(),
            send.len(),
            wasted.len(),
            targets.len()
        );
        assert!(missed.len() * 50 <= send.len(), "missed {missed:?}");
        assert!(wasted.len() * 100 <= targets.len() * 15, "wasted {wasted:?}");
        assert!(targets.iter().position(|target| send.contains(*target)).unwrap() < 25);
        assert_eq!(night.count("slaction") + night.count("jsessionid") + night.count("utm_"), 0);
        let next = world.crawl_after(1).report.totals;
        assert_eq!((next.new, next.changed, next.gone), (0, 0, 0));
    }
}

fn urlset(urls: &[String]) -> String {
    format!(
        "\n<?xml version=\"1.0\"?><urlset>{}</urlset>",
        urls.iter()
            .map(|url| format!("<url><loc>{url}</loc><lastmod>soon</lastmod></url>"))
            .collect::<String>()
    )
}

fn index(urls: impl Iterator<Item = String>) -> Reply {
    Reply::text(&format!(
        "<sitemapindex>{}</sitemapindex>",
        urls.map(|url| format!("<sitemap><loc>{url}</loc></sitemap>")).collect::<String>()
    ))
}

#[test]
fn sitemaps_add_pages_that_no_link_reaches() {
    let world = World::new();
    let url = |path: &str| world.web.url(path);
    world.hub(&[]);
    world.pages(&["/send/orphan?a=1&b=2"]);
    world.web.put("/robots.txt", Reply::text(&format!("Sitemap: {}", url("/index"))));
    world.web.put("/index", index([url("/index"), url("/pages.xml")].into_iter()));
    world.web.put(
        "/pages.xml",
        Reply::html(gzipped(urlset(&[url("/send/orphan?a=1&amp;b=2"), url("/bins")]).as_bytes())).tagged(),
    );
    assert_eq!(
        world.crawl().targets(),
        ["/robots.txt", "/send/", "/index", "/pages.xml", "/send/orphan?a=1&b=2"]
    );
    world.crawl_after(1);
    assert_eq!(world.crawl_after(40).request("/pages.xml").status, 304);
    assert_eq!(world.live().len(), 2);
}

#[test]
fn a_huge_index_is_read_a_few_files_a_night() {
    let world = World::new();
    world.section_of(3);
    world.web.put(
        "/sitemap.xml",
        index((1..=35).map(|number| world.web.url(&format!("/sitemaps/sitemap_{number}.xml")))),
    );
    world.web.put("/sitemaps/sitemap_20.xml", Reply::text(&urlset(&[world.web.url("/send/orphan")])));
    world.pages(&["/send/orphan"]);
    for _ in 0..45 {
        assert!(world.crawl_after(1).count("sitemap") <= 5);
    }
    assert!(
        world.row("/send/orphan")["state"] == "live" && world.row("/send/orphan")["unlinked_since"].is_null()
    );
}

#[test]
fn an_ombudsmans_listing_is_paged_only_until_known_decisions_appear() {
    let world = World::new();
    world.allowlist(&site("a", &world.web.url("/decisions/sen"), "").replace("council\"", "ombudsman\""));
    let publish = |newest: usize| {
        let decisions: Vec<String> =
            (1..=newest).rev().map(|number| format!("/decisions/sen/23-000-{number:03}")).collect();
        let pager: Vec<String> =
            (2..=newest.div_ceil(10)).map(|page| format!("/decisions/sen?page={page}")).collect();
        for (page, listed) in decisions.chunks(10).enumerate() {
            let links: Vec<&str> = listed.iter().chain(&pager).map(String::as_str).collect();
            world.web.put(if page == 0 { "/decisions/sen" } else { &pager[page - 1] }, hub(&links));
            world.pages(&links[..listed.len()]);
        }
    };
    publish(40);
    assert_eq!(world.crawl().count("page="), 3);
    publish(52);
    let night = world.crawl_after(1);
    assert_eq!((night.count("page="), night.report.totals.new), (1, 12));
    world.crawl_after(1);
    assert_eq!((world.crawl_after(40).count("page="), world.live().len()), (0, 53));
}

#[test]
fn explain_names_the_rule_the_robots_line_and_the_page() {
    let world = World::new();
    world.hub(&["/send/private", "/bins", "https://elsewhere.example.org/local-offer"]);
    world.web.put("/robots.txt", Reply::text("User-agent: *\nDisallow: /send/priv"));
    world.crawl();
    let says = |url: &str, parts: &[&str]| {
        let said = world.stdout(&["explain", url]);
        assert!(parts.iter().all(|part| said.contains(part)), "{said}");
    };
    let start = world.web.url("/send/");
    says(
        &world.web.url("/send/private"),
        &["in scope", "section", "line 2: Disallow: /send/priv", "robots_disallowed", &start],
    );
    says(&world.web.url("/bins"), &["out of scope", "not SEND-related", &start]);
    says("https://elsewhere.example.org/local-offer", &["out of scope", "not listed", &start]);
    says("https://unknown.example.org/", &["no site on the allowlist"]);
}
