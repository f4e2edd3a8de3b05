//! Responses as real servers send them: mislabelled, compressed, broken or without end.

mod habits;

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use gleaner::practice::{Manner, Reply, link, page, pdf};

use crate::harness::{World, plain_page};

pub fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// A brotli stream of one block that is stored as it is (RFC 7932, section 9.2).
fn in_brotli(bytes: &[u8]) -> Vec<u8> {
    let header = (((bytes.len() as u32 - 1) << 4) | (1 << 20)).to_le_bytes();
    [&header[..3], bytes, &[3]].concat()
}

#[test]
fn every_way_of_labelling_a_page_gives_its_text() {
    let words = "Café costs £5";
    let markup = page("Prices", &format!("<p>{words}</p>"));
    let latin = |markup: &str| encoding_rs::WINDOWS_1252.encode(markup).0.into_owned();
    let (start, end) = markup.as_bytes().split_at(100);
    let replies = [
        Reply::new(200, "text/html", latin(&markup.replace("<head>", "<head><meta charset=\"iso-8859-1\">"))),
        Reply::new(200, "text/html; charset=uft-8", markup.clone()),
        Reply::html(markup.clone()).with("Content-Encoding", "UTF-8"),
        Reply::html(gzipped(markup.as_bytes())).with("Content-Encoding", "gzip"),
        Reply::html([gzipped(start), gzipped(end), b"<!-- cached -->".into()].concat())
            .with("Content-Encoding", "gzip"),
        (0..300)
            .fold(Reply::html(markup.clone()), |reply, n| reply.with(&format!("X-{n}"), &"x".repeat(100))),
        Reply::html(in_brotli(markup.as_bytes())).with("Content-Encoding", "br"),
        Reply::html(markup.clone()).with("Bad Header (sic)", "x"),
        Reply::new(200, "application/pdf", markup.clone()),
    ];
    let world = World::new();
    world.section_of(replies.len());
    for (number, reply) in replies.iter().enumerate() {
        world.web.put(&format!("/send/p{number}"), reply.clone());
    }
    world.crawl();
    for number in 0..replies.len() {
        assert!(world.text(&format!("/send/p{number}")).contains(words), "{number}");
    }
}

#[test]
fn bytes_decide_what_a_document_is() {
    let world = World::new();
    let links = link("/x/9", "Policy (PDF, 2 MB)")
        + "<a href=\"/x/10\" download>Form</a>"
        + &link("/send/plain", "More");
    world.web.put(
        "/send/",
        Reply::page("Policies", &(links + &link("/downloads/file/4/report", "Annual report"))),
    );
    world.web.put(
        "/downloads/file/4/report",
        Reply::page("Report", &link("/download/downloads/id/4/report", "Download")),
    );
    let files = ["/download/downloads/id/4/report", "/send/plain", "/x/10", "/x/9"];
    for (path, label) in
        files.iter().zip(["application/force-download", "text/html", "text/plain", "application/pdf"])
    {
        world.web.put(path, Reply::new(200, label, pdf("Policy", &["We do not charge."])));
    }
    world.crawl();
    assert_eq!(world.live().len(), 5, "the landing page is no part of the harvest");
    for row in files.map(|path| world.row(path)) {
        assert_eq!((&row["kind"], &row["media_type"]), (&"document".into(), &"application/pdf".into()));
        assert!(row["text"].as_str().unwrap().contains("We do not charge."));
    }
}

#[test]
fn a_broken_document_keeps_its_bytes_and_spoils_nothing() {
    let world = World::new();
    world.hub(&["/broken.pdf", "/good.pdf"]);
    world.web.put("/broken.pdf", Reply::new(200, "application/pdf", "%PDF-1.7 and then nothing"));
    world.web.put("/good.pdf", Reply::pdf("Policy", "Some words."));
    world.crawl();
    assert_eq!(
        ["/broken.pdf", "/good.pdf"].map(|path| world.row(path)["text_status"].clone()),
        ["unreadable", "ok"]
    );
    assert_eq!(world.row("/broken.pdf")["sha256"].as_str().unwrap().len(), 64);
}

#[test]
fn an_error_page_in_place_of_a_document_leaves_the_stored_one() {
    let world = World::new();
    world.hub(&["/a.pdf", "/never.pdf"]);
    world
        .web
        .put("/a.pdf", Reply::pdf("Policy", "Some words."))
        .put("/never.pdf", Reply::page("Oops", "<p>Try later.</p>"));
    world.crawl();
    world.web.put("/a.pdf", Reply::page("Oops", "<p>Try later.</p>"));
    assert_eq!(world.crawl().failed(), ["wrong_type /a.pdf", "wrong_type /never.pdf"]);
    assert!(world.text("/a.pdf").contains("Some words."));
    assert_eq!(world.live(), ["/a.pdf", "/send/"]);
}

#[test]
fn a_response_that_goes_wrong_fails_within_its_limit_and_leaves_the_last_copy() {
    let changed = || plain_page("something else");
    let bomb = gzipped(&[page("Big", "").into_bytes(), vec![b' '; 3_000_000]].concat());
    let cases = [
        (changed().in_manner(Manner::Resets), "network"),
        (changed().in_manner(Manner::CutsShort), "network"),
        (changed().in_manner(Manner::Stalls), "timeout"),
        (changed().in_manner(Manner::Drips), "timeout"),
        (Reply::html(page("Long", &"<p>On.</p>".repeat(9000))).in_manner(Manner::NeverEnds), "too_large"),
        (Reply::html(bomb.clone()).with("Content-Encoding", "gzip"), "too_large"),
        (Reply::html(&bomb[..200]).with("Content-Encoding", "gzip"), "network"),
    ];
    for (reply, reason) in cases {
        let world = World::new();
        world.section_of(2);
        world.crawl();
        world.settings("[limits]\npage_mb = 1\nstall_timeout = \"500ms\"\npage_timeout = \"800ms\"");
        world.web.put("/send/p0", reply);
        assert_eq!(world.crawl().failed(), [format!("{reason} /send/p0")]);
        world.pages(&["/send/p0"]);
        assert_eq!(world.crawl().request("/send/p0").status, 304, "the old validators stay");
    }
}

#[test]
fn a_document_may_be_larger_than_a_page_but_has_its_own_limit() {
    let world = World::new();
    world.settings("[limits]\npage_mb = 1\ndocument_mb = 3");
    world.hub(&["/send/large", "/huge.pdf"]);
    for (path, size) in [("/send/large", 2_000_000), ("/huge.pdf", 4_000_000)] {
        world.web.put(path, Reply::html([pdf("Policy", &["Some words."]), vec![b'\n'; size]].concat()));
    }
    assert_eq!(world.crawl().failed(), ["too_large /huge.pdf"]);
    assert_eq!(world.live(), ["/send/", "/send/large"]);
}

#[test]
fn a_notice_in_place_of_a_page_leaves_the_last_good_copy() {
    let world = World::new();
    world.section_of(4);
    world.crawl();
    world.web.put("/send/p0", Reply::page("Error establishing a database connection", ""));
    world.web.put("/send/p1", Reply::html("<html><body></body></html>"));
    world.web.put("/send/p2", Reply { status: 202, ..plain_page("something else") });
    world.web.put("/send/p3", Reply::page("Access denied", "<p>You may not see this page.</p>"));
    let night = world.crawl();
    assert_eq!(night.failed(), ["http_error /send/p0", "http_error /send/p2", "wrong_type /send/p1"]);
    assert_eq!((night.blocked(), night.report.totals.changed), (vec!["forbidden /send/p3".to_owned()], 0));
}
