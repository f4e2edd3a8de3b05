//! Bodies, sitemaps and exports too large to be dealt with in one go.

use std::io::{Read, Write};

use flate2::{Compression, write::GzEncoder};
use gleaner::practice::{Manner, Reply};
use gleaner::store::{BodyId, Packed, Store};
use rusqlite::Connection;

use crate::harness::{NO_DELAY, World, eventually, hub, site};

/// A PDF with a comment after its end that brings it to about this size.
fn pdf_of(megabytes: usize, text: &str) -> Reply {
    let mut reply = Reply::pdf("SEND policy", text);
    let ending = reply.body.split_off(memchr::memmem::rfind(&reply.body, b"startxref").unwrap());
    let mut random = fastrand::Rng::with_seed(1);
    reply.body.push(b'%');
    reply.body.extend((0..megabytes * 1_000_000).map(|_| random.u8(b'a'..=b'z')));
    reply.body.extend([b"\n", &ending[..]].concat());
    reply
}

fn parts(world: &World) -> u32 {
    let store = Connection::open(world.path("data/gleaner.sqlite")).unwrap();
    store.query_row("SELECT count(*) FROM body_part", [], |row| row.get(0)).unwrap()
}

#[test]
fn a_large_document_is_kept_byte_for_byte_whether_or_not_it_came_compressed() {
    let world = World::new();
    let (plain, mut packed) = (pdf_of(9, "Transport for pupils"), pdf_of(3, "Short breaks"));
    let originals = [plain.body.clone(), packed.body.clone()];
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(&packed.body).unwrap();
    packed.body = encoder.finish().unwrap();
    world.hub(&["/send/a.pdf", "/send/b.pdf"]);
    world.web.put("/send/a.pdf", plain).put("/send/b.pdf", packed.with("Content-Encoding", "gzip"));
    world.crawl();
    assert!(
        world.text("/send/a.pdf").contains("Transport") && world.text("/send/b.pdf").contains("Short breaks")
    );
    let store = Store::open(&world.path("data")).unwrap();
    let kept: Vec<Vec<u8>> = (1..=3).map(|id| store.body(BodyId(id)).unwrap()).collect();
    assert!(originals.iter().all(|original| kept.contains(original)));
    drop(store);
    assert_eq!(parts(&world), 2);
    assert!(world.stdout(&["verify"]).contains("sound"));

    let damage = Connection::open(world.path("data/gleaner.sqlite")).unwrap();
    damage.execute("DELETE FROM body_part WHERE number = 1", []).unwrap();
    drop(damage);
    assert!(String::from_utf8(world.run(&["verify"]).stdout).unwrap().contains("/send/a.pdf"));
    world.stdout(&["purge", "127.0.0.1", "--yes"]);
    assert_eq!(parts(&world), 0);
}

#[test]
fn parts_that_an_interrupted_crawl_left_are_cleared_by_the_next() {
    let world = World::new();
    world.section_of(1);
    let (store, packed) =
        (Store::create(&world.path("data")).unwrap(), Packed::new(&vec![7; 5_000_000]).unwrap());
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    runtime.block_on(store.add_parts(&packed)).unwrap();
    assert_eq!(parts(&world), 1);
    world.crawl();
    assert_eq!(parts(&world), 0);
}

#[test]
fn a_host_that_stalls_in_a_large_download_keeps_no_other_waiting() {
    let world = World::new();
    let other = world.server(2);
    world.settings(&format!("{NO_DELAY}\nsites_at_once = 2\n[limits]\nstall_timeout = \"5m\""));
    world.allowlist(&(site("a", &world.web.url("/send/"), "") + &site("b", &other.url("/send/"), "")));
    world.hub(&["/send/a.pdf"]);
    let stalled = Reply::new(200, "application/pdf", b"%PDF-1.4\n".repeat(8_000_000));
    world.web.put("/send/a.pdf", stalled.in_manner(Manner::Stalls));
    other.put("/send/", Reply { delay: std::time::Duration::from_millis(500), ..hub(&["/send/b.pdf"]) });
    other.put("/send/b.pdf", pdf_of(3, "Short breaks"));
    let mut crawl = world.spawn(&["crawl", "--quiet"]);
    eventually("the other site's document is harvested", || {
        String::from_utf8_lossy(&world.run(&["export"]).stdout).contains("Short breaks")
    });
    assert!(crawl.try_wait().unwrap().is_none());
    crawl.kill().and_then(|()| crawl.wait()).unwrap();
}

#[test]
fn every_entry_of_a_long_sitemap_is_taken_in() {
    let world = World::new();
    world.section_of(1);
    let entry = |number| {
        format!(
            "<url><loc>{}</loc><lastmod>2020-01-01</lastmod></url>",
            world.web.url(&format!("/send/p{number}"))
        )
    };
    let entries: String = (0..1234).map(entry).collect();
    world.web.put("/sitemap.xml", Reply::new(200, "application/xml", format!("<urlset>{entries}</urlset>")));
    world.crawl_with(&gleaner::crawl::Options { max_requests: Some(10), ..Default::default() });
    let store = Store::open(&world.path("data")).unwrap();
    assert_eq!(
        store.records_of_site("a").unwrap().iter().filter(|record| record.found.in_sitemap).count(),
        1234
    );
}

#[test]
fn a_site_large_enough_to_be_read_on_another_thread_is_settled_like_any_other() {
    let world = World::new();
    world.section_of(420);
    assert_eq!(world.crawl().report.totals.new, 421);
    world.web.put("/send/p1", Reply::status(410));
    world.web.put("/send/p2", Reply::page("SEND transport", "<p>Apply for SEND transport by May.</p>"));
    let totals = world.crawl_after(30).report.totals;
    assert_eq!((totals.new, totals.changed, totals.gone, world.live().len()), (0, 1, 1, 420));
}

#[test]
fn an_export_whose_reader_stalls_lets_the_log_be_emptied_and_is_still_one_view() {
    let world = World::new();
    world.section_of(3);
    world.crawl();
    let store = Connection::open(world.path("data/gleaner.sqlite")).unwrap();
    store.execute("UPDATE version SET text = hex(randomblob(500000))", []).unwrap();
    let before = world.stdout(&["export", "--after", "0"]);
    let mut export = world.spawn(&["export", "--after", "0"]);
    let mut said = vec![0];
    export.stdout.as_mut().unwrap().read_exact(&mut said).unwrap();

    store.execute("UPDATE version SET text = hex(randomblob(2000000))", []).unwrap();
    eventually("the log can be emptied", || {
        !store.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, bool>(0)).unwrap()
    });
    assert!(export.try_wait().unwrap().is_none());
    let rest = export.wait_with_output().unwrap();
    assert!(rest.status.success() && [said, rest.stdout].concat() == before.as_bytes());
}
