//! What is kept goes by what it says, whatever its link said.

use gleaner::practice::{Prose, Reply, link};

use crate::harness::{World, site};

const GUIDANCE: &str = "<p>Pupils with special educational needs have a named adult. Our SENCO meets the parents of \
                        disabled children each term, and helps them to ask for an EHC plan.</p>";

fn links(links: &[(&str, &str)]) -> String {
    links.iter().map(|(address, text)| link(address, text)).collect()
}

fn school(home: &str) -> World {
    let world = World::new();
    world.allowlist(&site("a", &world.web.url("/"), "").replace("council", "school"));
    world.web.put("/", Reply::page("Welcome", home));
    world
}

#[test]
fn a_schools_documents_are_known_by_their_own_titles() {
    let world = school(&link("/key-information", "Policies"));
    let files = [
        ("/1.pdf", "Download", "Accessibility Plan"),
        ("/2.pdf", "Document 7", "SEN Information Report"),
        ("/3.pdf", "View", "Supporting Pupils with Medical Conditions Policy"),
        ("/4.pdf", "Open", "Charging and Remissions Policy"),
    ];
    world
        .web
        .put("/key-information", Reply::page("Policies", &links(&files.map(|(path, text, _)| (path, text)))));
    for (number, (path, _, title)) in (0..).zip(files) {
        world.web.put(path, Reply::pdf(title, &Prose::new(number).words(60)));
    }
    world.crawl();
    assert_eq!(world.live(), ["/1.pdf", "/2.pdf", "/3.pdf"]);
    assert_eq!(world.crawl_after(1).count("/4.pdf"), 0);
}

#[test]
fn a_page_with_a_plain_link_is_kept_for_its_words_and_unrelated_links_are_not_followed() {
    let world = school(&links(&[
        ("/the-nest", "The Nest"),
        ("/meals", "Our kitchen"),
        ("/news", "News"),
        ("/calendar", "Calendar"),
    ]));
    world
        .web
        .put("/the-nest", Reply::page("The Nest", GUIDANCE))
        .put("/meals", Reply::page("Meals", "<p>Fish on Fridays.</p>"));
    let night = world.crawl();
    assert_eq!(world.live(), ["/the-nest"]);
    assert_eq!((night.count("/meals"), night.count("/news"), night.count("/calendar")), (1, 0, 0));
}

#[test]
fn on_a_special_schools_site_transport_and_admission_are_guidance() {
    for (about, kept) in
        [("We are a special school for pupils aged 4 to 19.", 1), ("We are a village primary.", 0)]
    {
        let world = school(&format!("<p>{about}</p>{}", link("/getting-here", "Transport")));
        world.web.put("/getting-here", Reply::page("Transport", &Prose::new(1).paragraphs(2)));
        world.crawl();
        assert_eq!(world.live().len(), kept, "{about}");
    }
}

#[test]
fn exploring_a_small_site_is_bounded_on_the_first_night_and_on_later_ones() {
    let names: Vec<String> = (0..400).map(|seed| Prose::new(seed).place()).collect();
    let world = school(
        &(names.iter().map(|name| link(&format!("/{name}"), name)).collect::<String>()
            + &link("/sen", "SEND")),
    );
    world.web.put("/sen", Reply::page("SEND", GUIDANCE)).handle(|request| {
        let seed =
            request.target.bytes().fold(0, |seed: u64, byte| seed.wrapping_mul(31).wrapping_add(byte.into()));
        (!request.target.contains('.'))
            .then(|| Reply::page(&request.target[1..], &Prose::new(seed).paragraphs(1)))
    });
    let requests = [0, 1, 30].map(|days| world.crawl_after(days).log.len());
    assert!(
        requests[0] > 100 && requests[0] <= 250 && requests[1] <= 60 && requests[2] <= 60,
        "{requests:?}"
    );
    assert_eq!(world.live(), ["/sen"]);
}

#[test]
fn what_was_left_out_is_looked_at_again_in_a_week_if_its_link_said_send_and_at_once_if_its_link_changes() {
    let world = World::new();
    let hub = |text| {
        Reply::page("Local Offer", &links(&[("/consult/a", "SEND travel survey"), ("/consult/b", text)]))
    };
    let publish = |content| {
        for path in ["/consult/a", "/consult/b"] {
            world.web.put(path, Reply::page("Have your say", &format!("{content}<p>{path}</p>")));
        }
    };
    world.web.put("/send/", hub("SEND plan"));
    publish("<p>It opens soon.</p>");
    world.crawl();
    assert_eq!(world.crawl_after(1).count("/consult"), 0);
    publish(GUIDANCE);
    world.web.put("/send/", hub("SEND plan: now open"));
    world.crawl_after(1);
    assert_eq!(world.live(), ["/consult/b", "/send/"]);
    world.crawl_after(5);
    assert_eq!(world.live().len(), 3);
}

#[test]
fn a_linked_feed_brings_new_pages() {
    let world = World::new();
    let hub = gleaner::practice::page("Local Offer", GUIDANCE);
    let entry = format!("<entry><link href=\"{}\"/></entry>", world.web.url("/send/fresh"));
    world
        .web
        .put(
            "/send/",
            Reply::html(hub.replace(
                "</head>",
                "<link rel=\"alternate\" type=\"application/atom+xml\" href=\"/feed\"></head>",
            )),
        )
        .put(
            "/feed",
            Reply::new(
                200,
                "application/atom+xml",
                format!("<feed xmlns=\"http://www.w3.org/2005/Atom\">{entry}</feed>"),
            ),
        );
    world.pages(&["/send/fresh"]);
    world.crawl();
    assert_eq!(world.live(), ["/send/", "/send/fresh"]);
}

#[test]
fn what_only_a_postback_reaches_is_reported() {
    let world = World::new();
    world.web.put(
        "/send/",
        Reply::page(
            "Local Offer",
            &format!("{GUIDANCE}{}", link("javascript:__doPostBack('doc','')", "SEND policy")),
        ),
    );
    assert!(world.crawl().notes().contains("SEND policy"));
}

#[test]
fn a_policy_is_not_lost_for_the_name_of_its_folder_or_its_page() {
    let world = school(&link("/news-and-letters/policies", "Letters and policies"));
    let files = [("/media/library/a.pdf", "Download"), ("/media/library/b.pdf", "Spring newsletter")];
    world.web.put("/news-and-letters/policies", Reply::page("Letters and policies", &links(&files)));
    world.web.put(files[0].0, Reply::pdf("Accessibility Plan", &Prose::new(1).words(60)));
    assert_eq!(world.crawl().count("b.pdf"), 0);
    assert_eq!(world.live(), [files[0].0]);
}

#[test]
fn tiles_that_page_builders_make_and_a_feed_behind_a_plain_link_are_followed() {
    let world = World::new();
    let tiles = r#"<div data-tile-link='{"url": "\/send\/a"}'>A</div><button hx-get="/send/b">More</button>
                   <div data-permalink="/send/fast-track">C</div><a href="/news/rss.xml">Follow</a>"#;
    let feed =
        format!("<rss><channel><item><link>{}</link></item></channel></rss>", world.web.url("/send/d"));
    world
        .web
        .put("/send/", Reply::page("Local Offer", &format!("{GUIDANCE}{tiles}")))
        .put("/news/rss.xml", Reply::new(200, "text/xml", feed));
    world.pages(&["/send/a", "/send/b", "/send/fast-track", "/send/d"]);
    world.crawl();
    assert_eq!(world.live().len(), 5, "{:?}", world.live());
}
