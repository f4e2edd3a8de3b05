//! Downloading only what has changed, from servers whose validators are good, bad or absent.

use gleaner::practice::{Manner, Reply, page, pdf};

use crate::harness::{World, hub, plain_page, site};

const DATE: &str = "Mon, 07 Sep 2026 09:30:00 GMT";

fn saying(words: &str) -> Reply {
    Reply::html(page("Deadlines", &format!("<p>{words}</p>")))
}

#[test]
fn validators_go_back_byte_for_byte() {
    for etag in ["\"plain\"", "W/\"weak\"", "unquoted 123"] {
        let world = World::new();
        world.web.put("/send/", saying("Six weeks.").with("ETag", etag).with("Last-Modified", DATE));
        world.crawl();
        let night = world.crawl();
        let asked = night.request("/send/");
        assert_eq!(
            (asked.request.header("if-none-match"), asked.request.header("if-modified-since")),
            (Some(etag), Some(DATE))
        );
        assert_eq!((asked.status, night.report.totals.unchanged), (304, 1));
    }
}

#[test]
fn a_gzip_etag_that_never_matches_is_dropped_for_the_date() {
    let world = World::new();
    world.web.handle(|request| {
        let manner = if request.header("if-none-match").is_some() {
            Manner::IgnoresValidators
        } else {
            Manner::Proper
        };
        let reply =
            saying("Six weeks.").with("ETag", "\"a-gzip\"").with("Last-Modified", DATE).in_manner(manner);
        (request.target == "/send/").then_some(reply)
    });
    world.crawl();
    assert_eq!(world.crawl().report.totals.unchanged, 1);
    assert_eq!(world.crawl().request("/send/").status, 304);
}

#[test]
fn only_a_change_of_content_makes_a_version() {
    let world = World::new();
    let dressed = |token: &str, words: &str| {
        let furniture = format!(
            "<nav><a href=\"/{token}\">{token}</a></nav><input type=\"hidden\" value=\"{token}\"><main>"
        );
        Reply::html(page("Deadlines", &format!("<p>{words}</p>")).replace("<main>", &furniture)).tagged()
    };
    for (token, words, version) in
        [("a", "In 6 weeks.", 1), ("b", "In  6\n weeks.", 1), ("c", "In 8 weeks.", 2)]
    {
        world.web.put("/send/", dressed(token, words));
        world.crawl();
        assert_eq!(world.row("/send/")["version"], version);
    }
    assert_eq!(world.crawl().request("/send/").status, 304);
}

#[test]
fn a_pdf_saved_again_is_no_change_but_one_digit_is() {
    let world = World::new();
    world.hub(&["/a.pdf"]);
    for (words, padding, changed) in
        [("By 1 May.", "", 0), ("By 1 May.", "\n% saved again\n", 0), ("By 7 May.", "", 1)]
    {
        let file = [pdf("Policy", &[words]), padding.into()].concat();
        world.web.put("/a.pdf", Reply::new(200, "application/pdf", file).tagged());
        assert_eq!(world.crawl().report.totals.changed, changed);
    }
    assert_eq!(world.row("/a.pdf")["version"], 2);
}

#[test]
fn a_server_that_keeps_its_etag_on_a_new_body_is_caught_and_distrusted() {
    let world = World::new();
    world.web.put("/send/", saying("Six weeks.").with("ETag", "\"same\""));
    world.crawl();
    world.web.put("/send/", saying("Four weeks.").with("ETag", "\"same\""));
    assert_eq!(world.crawl_after(29).count("/send/"), 1, "a young copy is never spot-checked");
    assert_eq!(world.crawl_after(2).report.totals.changed, 1);
    assert_eq!(world.crawl_after(1).request("/send/").request.header("if-none-match"), None);
}

#[test]
fn spot_checks_are_few_and_staggered() {
    let world = World::new();
    world.section_of(30);
    world.crawl();
    let whole = |days| {
        let log = world.crawl_after(days).log;
        log.into_iter()
            .filter(|logged| logged.status == 200)
            .map(|logged| logged.request.target)
            .collect::<Vec<_>>()
    };
    let (first, second) = (whole(31), whole(1));
    assert_eq!((first.len(), second.len()), (1, 1));
    assert_ne!(first, second);
}

#[test]
fn a_304_updates_validators_and_is_neither_followed_nor_decoded() {
    let world = World::new();
    world.web.put("/send/", saying("Six weeks.").with("ETag", "\"one\"").with("Last-Modified", DATE));
    world.crawl();
    world.web.put(
        "/send/",
        Reply::redirect(304, "/send/elsewhere").with("ETag", "\"two\"").with("Content-Encoding", "gzip"),
    );
    let night = world.crawl();
    assert_eq!((night.report.totals.unchanged, night.count("elsewhere")), (1, 0));
    let asked = world.crawl().request("/send/").request.clone();
    assert_eq!(
        (asked.header("if-none-match"), asked.header("if-modified-since")),
        (Some("\"two\""), Some(DATE))
    );
}

#[test]
fn the_links_of_an_unchanged_hub_are_still_followed() {
    let world = World::new();
    world.hub(&["/send/p0", "/other/p1"]);
    world.pages(&["/send/p0", "/other/p1", "/send/p2"]);
    world.crawl();
    world.web.put("/send/p0", hub(&["/send/p2"]));
    world.start_at("/send/", "include = [\"/other/\"]");
    let night = world.crawl();
    assert_eq!(night.request("/send/").status, 304);
    assert_eq!((night.report.totals.changed, night.report.totals.new), (1, 2));
}

#[test]
fn a_new_cache_buster_or_signature_is_the_same_document() {
    let world = World::new();
    world.web.handle(|request| {
        request.target.starts_with("/download.cfm").then(|| Reply::pdf("Policy", "The same words."))
    });
    for ver in [1, 2] {
        world.hub(&[&format!("/download.cfm?doc=policy&ver={ver}"), "/serve_file/7"]);
        let signed = format!("/store/b.pdf?X-Amz-Signature=s{ver}&X-Amz-Date=2027010{ver}");
        world
            .web
            .put("/serve_file/7", Reply::redirect(302, &signed))
            .put(&signed, Reply::pdf("Other", "Other words."));
        let night = world.crawl();
        assert_eq!((night.count(&format!("ver={ver}")), night.report.totals.changed), (1, 0));
    }
    assert_eq!(world.live(), ["/download.cfm?doc=policy&ver=1", "/send/", "/serve_file/7"]);
}

#[test]
fn a_signature_that_a_redirect_gave_is_never_used_on_a_later_night() {
    for (status, ending) in [(302, "pdf"), (301, "pdf"), (302, "html"), (302, "txt")] {
        let world = World::new();
        let links: Vec<String> = (0..8).map(|number| format!("/send/get/{number}")).collect();
        world.hub(&links.iter().map(String::as_str).collect::<Vec<_>>());
        for night in 0..5 {
            for (number, link) in links.iter().enumerate() {
                let signed =
                    format!("/send/store/{number}/policy.{ending}?Expires={night}&Signature=s{night}");
                let words = format!("SEND policy {number}, as revised on night {night}.");
                let reply = if ending == "pdf" { Reply::pdf("Policy", &words) } else { plain_page(&words) };
                world.web.put(link, Reply::redirect(status, &signed)).put(&signed, reply);
            }
            let asked = world.crawl_after(1);
            assert_eq!((asked.count("Signature"), asked.count(&format!("Signature=s{night}"))), (8, 8));
            assert_eq!(world.count_with(&format!("on night {night}")), 8);
        }
        // A download stays under the address that was linked, which still works for a reader.
        assert_eq!(world.live().contains(&links[0]), status == 302 && ending != "html");
    }
}

#[test]
fn a_download_stays_one_row_wherever_its_token_is_and_when_it_has_none() {
    for place in ["/store/TOKEN/policy.pdf", "/temp/TOKEN.pdf", "/temp/policy-TOKEN.pdf"] {
        let world = World::new();
        world.hub(&["/send/get/policy"]);
        for night in 0..5 {
            let token = if night < 3 { format!("{:032x}", 0xabc0 + night) } else { "plain".to_owned() };
            let (address, words) = (place.replace("TOKEN", &token), format!("As revised on night {night}."));
            world.web.put("/send/get/policy", Reply::redirect(302, &address));
            world.web.put(&address, Reply::pdf("SEND policy", &words));
            assert_eq!(world.crawl_after(1).count(".pdf"), 1);
            assert_eq!(world.live(), ["/send/", "/send/get/policy"]);
            assert!(world.text("/send/get/policy").contains(&words));
        }
    }
}

#[test]
fn a_page_that_signs_its_links_is_fetched_in_full_though_its_etag_stays() {
    for expired in [403, 404] {
        let world = World::new();
        world.hub(&["/send/policies"]);
        let signed = |night: u32| format!("/files/policy.pdf?Expires={night}&Signature=s{night}");
        for night in 1..6 {
            let words = format!("As revised on night {night}.");
            world.web.put("/send/policies", hub(&[&signed(night)]).with("ETag", "\"same\""));
            world.web.put(&signed(night - 1), Reply::status(expired));
            world.web.put(&signed(night), Reply::pdf("SEND policy", &words));
            assert_eq!(world.crawl_after(1).request("/send/policies").status, 200);
            assert_eq!(world.count_with(&words), 1, "{expired} on night {night}");
        }
    }
}

#[test]
fn a_rewritten_document_is_believed_at_each_of_its_addresses() {
    let world = World::new();
    let copies = ["/parents/policy.pdf", "/schools/policy.pdf", "/policies/policy.pdf"];
    world.hub(&copies);
    for words in ["Pupils with SEND travel free by bus.", "Families may ask for a personal budget instead."] {
        copies.iter().for_each(|copy| _ = world.web.put(copy, Reply::pdf("Transport policy", words)));
        world.crawl_after(1);
        assert_eq!(world.count_with(words), 3);
    }
}

#[test]
fn a_page_that_redirects_to_a_signed_file_for_a_night_keeps_its_text() {
    let world = World::new();
    world.section_of(3);
    world.crawl();
    let notice = "/notice.pdf?Expires=1&Signature=s";
    world.web.put("/send/p0", Reply::redirect(302, notice)).put(notice, Reply::pdf("Notice", "Back soon."));
    world.crawl_after(1);
    assert!(world.text("/send/p0").contains("This is /send/p0"));
}

#[test]
fn an_address_with_a_cache_buster_is_checked_though_the_redirect_to_it_is_resting_or_refused() {
    for (to, later) in [("/send/file/7/?v=2", 301), ("/send/policy.pdf?v=2", 403)] {
        let world = World::new();
        world.hub(&["/send/file/7?v=2"]);
        world
            .web
            .put("/send/file/7?v=2", Reply::redirect(301, to))
            .put(to, Reply::pdf("Policy", "Some words."));
        world.crawl();
        world.web.put("/send/file/7?v=2", Reply::redirect(later, to));
        world.crawl_after(1);
        assert_eq!(world.crawl_after(1).count(to), 1, "{to}");
    }
}

#[test]
fn a_document_that_two_sites_share_is_fetched_once() {
    let world = World::new();
    world.hub(&["/shared.pdf"]);
    world.web.put("/other/", hub(&["/shared.pdf"])).put("/shared.pdf", Reply::pdf("Policy", "Some words."));
    world.allowlist(&(site("a", &world.web.url("/send/"), "") + &site("b", &world.web.url("/other/"), "")));
    let night = world.crawl();
    assert_eq!((night.count("shared.pdf"), night.count("sitemap")), (1, 1));
    assert_eq!(world.json(&["export", "--site", "b"]).len(), 2);
}

#[test]
fn a_better_extractor_reads_again_with_no_request_and_reports_no_change() {
    let world = World::new();
    world.section_of(2);
    world.crawl();
    let store = rusqlite::Connection::open(world.path("data/gleaner.sqlite")).unwrap();
    store
        .execute("UPDATE version SET extractor = 0, text = 'garbled', fingerprint = zeroblob(32)", [])
        .unwrap();
    let last_seq = world.json(&["export"]).last().unwrap()["seq"].to_string();
    world
        .web
        .put("/send/p1", Reply::html([plain_page("/send/p1").body, b"<!-- a token -->".to_vec()].concat()));

    let night = world.crawl();
    assert_eq!((night.report.totals.changed, night.request("/send/p0").status), (0, 304));
    assert!(world.text("/send/p0").contains("This is /send/p0"));
    assert_eq!(world.json(&["export", "--after", &last_seq]).len(), 3);
    assert!(world.json(&["export", "--since", "1"]).is_empty());
}
