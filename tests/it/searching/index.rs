//! The index stays true to the harvest as its segments pile up and are merged.

use gleaner::practice::{Prose, Reply, link};
use gleaner::store::Store;

use super::{harvest_of, titles};
use crate::harness::World;

fn count(world: &World, sql: &str) -> usize {
    let store = rusqlite::Connection::open(world.path("data/gleaner.sqlite")).unwrap();
    store.query_row(sql, [], |row| row.get(0)).unwrap()
}

#[test]
fn merged_segments_find_what_is_current_and_no_more() {
    let world = World::new();
    let page = |number: usize, night: usize| {
        let prose = Prose::new(number as u64).paragraphs(6);
        Reply::page(&format!("P{number}"), &format!("{prose}<p>Quokka n{night} p{number} sighted.</p>"))
    };
    // Each night adds five pages and changes one of the first night's.
    for night in 0..10 {
        let paths: Vec<String> = (0..5 * night + 5).map(|number| format!("/send/p{number}")).collect();
        world.hub(&paths.iter().map(String::as_str).collect::<Vec<_>>());
        for number in (5 * night..5 * night + 5).chain([0]) {
            world.web.put(&paths[number], page(number, night));
        }
        world.crawl_after(30);
    }
    assert!(count(&world, "SELECT count(*) FROM search_segment") < 8);
    assert_eq!(titles(&world, &["quokka", "--limit", "100"]).len(), 50);
    for (phrase, found) in
        [("n9 p0", &["P0"][..]), ("n0 p0", &[]), ("n0 p1 sighted", &["P1"]), ("n5 p27", &["P27"])]
    {
        assert_eq!(titles(&world, &[&format!("\"quokka {phrase}\"")]), found, "{phrase}");
    }
    world.stdout(&["verify"]);
}

#[test]
fn a_batch_that_fills_slowly_has_each_text_once_and_gives_way_to_a_search() {
    for is_searched_meanwhile in [false, true] {
        let world = harvest_of(&[("Taxis", "<p>Quokka one.</p>"), ("Buses", "<p>Quokka two.</p>")]);
        let store = Store::open(&world.path("data")).unwrap();
        let sql = |sql: &str| {
            rusqlite::Connection::open(world.path("data/gleaner.sqlite")).unwrap().execute_batch(sql).unwrap()
        };
        let rewrite = |words: &str| {
            sql(&format!(
                "UPDATE version SET text = '{words}' WHERE title = 'Taxis'; UPDATE store SET seq = seq + 1;
                 UPDATE url SET seq = (SELECT seq FROM store) WHERE url LIKE '%/p0'"
            ))
        };
        let mut batch = store.new_index_batch().unwrap();
        assert!(!store.fill_index_batch(&mut batch).unwrap());
        for (words, is_full) in [("Quokka three.", false), ("Quokka four.", true)] {
            rewrite(words);
            assert!(store.fill_index_batch(&mut batch).unwrap());
            batch = batch.index();
            assert_eq!(batch.is_full(), is_full);
        }
        if is_searched_meanwhile {
            assert_eq!(titles(&world, &["four"]), ["Taxis"]);
        }
        store.save_index_batch(batch).unwrap();
        let found = ["one", "two", "three", "four"].map(|word| titles(&world, &[word]).concat());
        assert_eq!(found, ["", "Buses", "", "Taxis"]);
    }
}

#[test]
fn a_filter_finds_its_one_text_behind_hundreds_of_better_ones() {
    let texts: Vec<String> =
        (0..230).map(|number| format!("<p>Quokka quokka, number {number}.</p>")).collect();
    let mut pages: Vec<(&str, &str)> = texts.iter().map(|text| ("Quokka", text.as_str())).collect();
    pages.push(("Home to school transport policy", "<p>No quokka may ride on the bus.</p>"));
    let world = harvest_of(&pages);
    assert_eq!(titles(&world, &["quokka", "--topic", "transport"]), ["Home to school transport policy"]);
    assert!(world.stderr(&["search", "quokka"], 0).contains("20 of more than 200"));
    assert_eq!(titles(&world, &["quokka", "--limit", "300"]).len(), 231);
}

#[test]
fn an_excluded_host_has_no_entry_and_a_purged_one_no_postings() {
    let world = harvest_of(&[("Notes", "<p>A quokka.</p>")]);
    world.stdout(&["exclude", "127.0.0.1"]);
    assert_eq!(titles(&world, &["quokka"]), [""; 0]);
    assert_eq!(count(&world, "SELECT count(*) FROM search_entry"), 0);
    world.stdout(&["purge", "127.0.0.1", "--yes"]);
    assert_eq!(count(&world, "SELECT (SELECT count(*) FROM search_block) + count(*) FROM search_segment"), 0);
}

#[test]
fn a_purge_takes_the_words_of_the_hosts_links_out_of_the_index() {
    let world = World::new();
    let files = world.server(2);
    world.start_at("/send/", &format!("document_hosts = [\"{}\"]", files.address()));
    world.web.put("/send/", Reply::page("Files", &link(&files.url("/a.txt"), "SEND quokka notes")));
    files.put("/a.txt", Reply::text("Some words about special educational needs, with no title above them."));
    world.crawl();
    let blocks = "SELECT count(*) FROM search_block WHERE instr(postings, CAST('quokka' AS BLOB))";
    assert_eq!(titles(&world, &["quokka"]).len(), 2);
    world.stdout(&["purge", "127.0.0.1", "--yes"]);
    assert_eq!((count(&world, blocks), world.json(&["search", "--json", "words"]).len()), (0, 1));
}

#[test]
fn a_format_1_store_is_searchable_once_it_is_opened() {
    let world = World::new();
    std::fs::create_dir(world.path("data")).unwrap();
    let store = rusqlite::Connection::open(world.path("data/gleaner.sqlite")).unwrap();
    store.execute_batch(include_str!("../fixtures/format-1.sql")).unwrap();
    store
        .execute_batch(
            "PRAGMA user_version = 1; UPDATE store SET seq = 1, indexed_seq = 1;
             INSERT INTO site (id, name, kind, job) VALUES ('a', 'Council a', 'council', 'harvest');
             INSERT INTO body VALUES (1, x'00', 0, x'');
             INSERT INTO url (site, key, url, host, admission, depth, link_text, in_sitemap, state, version, seq, first_seen)
             VALUES ('a', 'http://127.0.0.1/', 'http://127.0.0.1/', '127.0.0.1', 'start', 0, '', 0, 'live', 1, 1, 0);
             INSERT INTO version (url, number, run, fetched_at, body, media_type, base, extractor, fingerprint, text_status,
                                  title, page_starts, text)
             VALUES (1, 1, 1, 0, 1, 'text/html', 'http://127.0.0.1/', 1, x'00', 'ok', 'Plans', '[]', 'Ask for an EHC plan.');",
        )
        .unwrap();
    assert_eq!(titles(&world, &["ehcp"]), ["Plans"]);
}
