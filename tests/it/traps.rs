//! Families of addresses that never end, and directories that only look as if they do not.

use gleaner::practice::{Prose, Reply, Request, link};

use crate::harness::{World, hub};

/// The trap is linked first, so the real page shows that it starves nothing.
fn is_cut_off(entry: &str, trap: impl Fn(&Request) -> Option<Reply> + Send + Sync + 'static) {
    let world = World::new();
    world.hub(&[entry, "/send/real"]);
    world.web.put("/send/real", hub(&["/send/real/deeper"]));
    world.pages(&["/send/real/deeper"]);
    world.web.put("/robots.txt", Reply::status(404)).put("/sitemap.xml", Reply::status(404)).handle(trap);
    let night = world.crawl();
    assert!(night.log.len() <= 55, "{:?}", night.targets());
    assert!(night.notes().contains("Cut off"), "{:?}", night.targets());
    assert!(world.live().contains(&"/send/real/deeper".to_owned()));
    let next = world.crawl_after(1);
    assert!(next.log.len() <= 20, "it is remembered: {:?}", next.targets());
}

fn number_after(request: &Request, mark: &str) -> Option<u32> {
    request.target.split_once(mark)?.1.split('&').next()?.parse().ok()
}

#[test]
fn a_calendar_is_cut_off() {
    is_cut_off("/send/events?year=2027&month=1", |request| {
        let (year, month) = (number_after(request, "year=")?, number_after(request, "month=")?);
        let name = chrono::Month::try_from(month as u8).ok()?.name();
        let next = link(&format!("?year={}&month={}", year + month / 12, month % 12 + 1), "Next");
        Some(Reply::page(&format!("Events in {name} {year}"), &format!("<p>No events.</p>{next}")))
    });
}

#[test]
fn an_endless_pager_is_cut_off() {
    is_cut_off("/send/events?start=0", |request| {
        let start = number_after(request, "start=")?;
        Some(Reply::page(
            "Events",
            &format!("<p>Page {}.</p>{}", start / 10, link(&format!("?start={}", start + 10), "Next")),
        ))
    });
}

#[test]
fn facets_are_cut_off() {
    is_cut_off("/send/find?f[0]=all", |request| {
        let depth = request.target.matches('=').count();
        let facets = ["age", "area", "need", "cost", "day", "kind"]
            .map(|facet| link(&format!("{}&f[{depth}]={facet}", request.target), facet));
        Some(Reply::page(
            "Find a service",
            &format!("<p>{} results</p>{}", request.target.len(), facets.concat()),
        ))
    });
}

#[test]
fn a_path_that_grows_is_cut_off() {
    is_cut_off("/send/links/", |request| {
        let links = link("www.example.org/help/", "Help") + &link("www.example.org/more/", "More");
        Some(Reply::page("Useful links", &format!("<p>You are at {}</p>{links}", request.target)))
    });
}

#[test]
fn a_page_given_for_every_unknown_path_is_not_stored_and_the_home_page_is() {
    for is_home_page in [true, false] {
        let world = World::new();
        world.start_at("/", "include = [\"/\"]");
        let missing: Vec<String> = (0..200).map(|number| format!("/old/{number}")).collect();
        let home = hub(&[&["/real"][..], &missing.iter().map(String::as_str).collect::<Vec<_>>()].concat());
        let stand_in = if is_home_page {
            home.clone()
        } else {
            Reply::page("Welcome", &link("/lure", "Have a look round"))
        };
        world
            .web
            .put("/", home)
            .put("/sitemap.xml", Reply::status(404))
            .handle(move |_| Some(stand_in.clone()));
        world.pages(&["/real"]);
        let night = world.crawl();
        assert_eq!(world.live(), ["/", "/real"]);
        assert!(night.log.len() <= 55, "{:?}", night.targets());
    }
}

#[test]
fn a_page_headed_not_found_is_a_404() {
    let world = World::new();
    world.section_of(1);
    world.crawl();
    world.web.put("/send/p0", Reply::page("Page not found", "<p>Sorry.</p>"));
    assert_eq!(world.crawl().failed(), ["not_found /send/p0"]);
    assert!(world.text("/send/p0").contains("This is /send/p0"));
    assert_eq!(world.crawl_after(1).report.totals.gone, 1);
}

#[test]
fn a_directory_of_real_records_is_harvested_whole_despite_its_filters() {
    const RECORDS: u32 = 2000;
    let world = World::new();
    world.hub(&["/send/results?sr=0&sort=name"]);
    world.web.handle(|request| {
        if let Some(id) = number_after(request, "service?id=") {
            return Some(Reply::page(
                &format!("{} Club", Prose::new(id.into()).place()),
                &format!("<p>Record {id}.</p>"),
            ));
        }
        let first = number_after(request, "sr=")?;
        let mut links: String =
            (first..first + 20).map(|id| link(&format!("/send/service?id={id}"), "A club")).collect();
        links.extend(
            ["age", "area", "cost"].map(|filter| link(&format!("{}&{filter}=1", request.target), filter)),
        );
        if first + 20 < RECORDS {
            links +=
                &link(&request.target.replace(&format!("sr={first}"), &format!("sr={}", first + 20)), "Next");
        }
        Some(Reply::page("Results", &links))
    });
    let night = world.crawl();
    assert_eq!(night.count("service?id="), RECORDS as usize);
    assert!(night.count("results") <= 200, "{} listings", night.count("results"));
}

#[test]
fn many_plain_pages_that_differ_only_by_number_are_all_kept() {
    let world = World::new();
    world.hub(&["/send/list"]);
    let paths: Vec<String> = (0..400).map(|number| format!("/send/notice-{number}")).collect();
    let paths: Vec<&str> = paths.iter().map(String::as_str).collect();
    world.web.put("/send/list", hub(&paths));
    world.pages(&paths);
    assert_eq!(world.crawl().report.totals.new, 402);
}

#[test]
fn one_page_has_one_url() {
    let world = World::new();
    world.hub(&[
        "/send/a#top",
        "/send/a?utm_source=x",
        "/send/a;jsessionid=1F",
        "/send/b?id=1",
        "/send/b?id=2&fbclid=z",
    ]);
    world.pages(&["/send/a", "/send/b?id=1", "/send/b?id=2"]);
    assert_eq!(world.crawl().targets()[3..], ["/send/a", "/send/b?id=1", "/send/b?id=2"]);
}

#[test]
fn a_session_id_under_an_unknown_name_is_found_out() {
    for shape in ["/send/topic-NAME?visit=TOKEN", "/send/TOKEN/topic-NAME"] {
        let world = World::new();
        world.hub(&["/send/topic-a"]);
        world.web.handle(move |request| {
            let name = &request.target.split_once("topic-")?.1[..1];
            let address = |name| {
                shape
                    .replace("NAME", name)
                    .replace("TOKEN", &format!("{:032x}", 1 + fastrand::u64(..) as u128))
            };
            let links = ["a", "b", "c", "d", "e", "f", "g", "h"].map(|name| link(&address(name), "A topic"));
            Some(Reply::page(&format!("Topic {name}"), &links.concat()))
        });
        assert!(world.crawl().log.len() <= 55);
        assert!(world.crawl_after(1).log.len() <= 15);
        assert!((9..=10).contains(&world.live().len()), "{:?}", world.live());
    }
}

#[test]
fn filters_in_the_path_are_cut_off() {
    const FILTERS: [&str; 8] = ["autism", "sport", "music", "north", "south", "free", "teen", "art"];
    let world = World::new();
    world.hub(&["/send/find"]);
    world.web.handle(|request| {
        let here = request.target.strip_prefix("/send/find").map(|_| &request.target)?;
        let filters = FILTERS
            .iter()
            .filter(|filter| !here.contains(**filter))
            .map(|filter| link(&format!("{here}/{filter}"), filter));
        let entries = (0..8).map(|entry| link(&format!("/clubs/{entry}"), "A club"));
        Some(Reply::page(&format!("Results for {here}"), &filters.chain(entries).collect::<String>()))
    });
    let night = world.crawl();
    assert!(night.log.len() <= 55 && night.notes().contains("filters in the path"), "{:?}", night.targets());
}

#[test]
fn records_are_read_past_a_run_of_dead_ones_and_beside_their_own_pager() {
    let world = World::new();
    world.hub(&["/send/list?kind=1&page=0"]);
    world.web.handle(|request| {
        if let Some(record) = number_after(request, "provider=") {
            let title = if (20..70).contains(&record) {
                "Page not found".to_owned()
            } else {
                format!("Club {record}")
            };
            return Some(Reply::page(&title, "<p>The same words.</p>"));
        }
        let page = number_after(request, "page=").filter(|page| *page < 10)?;
        let records = (page * 20..page * 20 + 20)
            .map(|record| link(&format!("?kind=1&provider={record}"), &format!("Club {record}")));
        Some(Reply::page(
            "Clubs",
            &records.chain([link(&format!("?kind=1&page={}", page + 1), "Next")]).collect::<String>(),
        ))
    });
    world.crawl();
    assert_eq!(world.live().iter().filter(|path| path.contains("provider=")).count(), 150);
}

#[test]
fn a_trap_costs_no_more_for_coming_after_many_good_pages() {
    let world = World::new();
    let good: Vec<String> = (0..60).map(|number| format!("/send/p{number}")).collect();
    let missing: Vec<String> = (0..200).map(|number| format!("/send/old/{number}")).collect();
    world.hub(&good.iter().chain(&missing).map(String::as_str).collect::<Vec<_>>());
    world.pages(&good.iter().map(String::as_str).collect::<Vec<_>>());
    world.web.handle(|request| {
        request.target.starts_with("/send/").then(|| Reply::page("Welcome", "Look round."))
    });
    let night = world.crawl();
    assert_eq!(world.live().len(), 61);
    assert!(night.count("/old/") <= 50, "{:?}", night.targets());
}
