//! A store that format 1 wrote opens whole.

use std::collections::BTreeSet;
use std::io::Read;

use rusqlite::Connection;

use crate::harness::World;

/// One live page, which a race has left behind its own version.
const ROWS: &str = "
    INSERT INTO run VALUES (1, 'finished', 1000, 2000, '', NULL, NULL, NULL);
    INSERT INTO site (id, name, kind, job, last_visited, pages) VALUES ('a', 'Council a', 'council', 'harvest', 2000, 1);
    INSERT INTO body VALUES (1, x'00', 0, x'00');
    INSERT INTO url (id, site, key, url, host, admission, depth, link_text, in_sitemap, state, version, seq, first_seen, body,
                     media_type, copied_at)
    VALUES (1, 'a', 'http://127.0.0.1/send/', 'http://127.0.0.1/send/', '127.0.0.1', 'start', 0, '', 0, 'live', 0, 1, 1000, 1,
            'text/html', 1000);
    INSERT INTO version (url, number, run, fetched_at, body, media_type, base, extractor, fingerprint, text_status, page_starts, text)
    VALUES (1, 1, 1, 1000, 1, 'text/html', 'http://127.0.0.1/send/', 1, zeroblob(32), 'ok', '[]', 'Short breaks are free.');
    UPDATE store SET seq = 1;";

fn format_1(more: &str) -> World {
    let world = World::new();
    std::fs::create_dir(world.path("data")).unwrap();
    let sql = [include_str!("fixtures/format-1.sql"), ROWS, more, "PRAGMA user_version = 1;"];
    world.store().execute_batch(&sql.concat()).unwrap();
    world
}

fn format(store: &Connection) -> u32 {
    store.pragma_query_value(None, "user_version", |row| row.get(0)).unwrap()
}

/// Each table, index, trigger and column. The order of columns does not count.
fn shape(store: &Connection) -> BTreeSet<String> {
    let sql = "SELECT type || ' ' || name FROM sqlite_schema
               UNION SELECT format('%s.%s %s %s %s', own.name, col.name, col.type, col.\"notnull\", col.dflt_value)
                     FROM sqlite_schema own, pragma_table_xinfo(own.name) col
               UNION SELECT format('%s on %s %s', own.name, col.seqno, col.name)
                     FROM sqlite_schema own, pragma_index_info(own.name) col";
    store.prepare(sql).unwrap().query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

#[test]
fn whichever_command_opens_it_first_migrates_it_to_the_shape_of_a_new_store() {
    let fresh = World::new();
    fresh.crawl();
    for command in [&["status"][..], &["export"], &["search", "breaks"]] {
        let world = format_1("");
        world.stdout(command);
        let (migrated, new) = (shape(&world.store()), shape(&fresh.store()));
        assert_eq!(migrated.symmetric_difference(&new).collect::<Vec<_>>(), Vec::<&String>::new());
        assert_eq!(format(&world.store()), 2);
        assert_eq!(world.json(&["export", "--after", "1"])[0]["text"], "Short breaks are free.");
        assert_eq!(world.json(&["search", "breaks", "--json"]).len(), 1);
    }
}

#[test]
fn the_first_reader_says_that_it_is_cataloguing_and_leaves_the_index_ready() {
    let world = format_1("");
    assert!(world.stderr(&["export"], 0).contains("Cataloguing"));
    assert!(
        world
            .store()
            .query_row("SELECT indexed_seq = seq FROM store", [], |row| row.get::<_, bool>(0))
            .unwrap()
    );
    assert_eq!(world.stderr(&["export"], 0), "");
}

#[test]
fn a_migration_that_fails_leaves_the_store_as_it_was() {
    let world = format_1("CREATE TABLE recognition (in_the_way);");
    let before = shape(&world.store());
    world.stderr(&["status"], 1);
    assert_eq!((format(&world.store()), shape(&world.store())), (1, before));
}

#[test]
#[ignore = "needs the samples"]
fn a_released_store_gives_what_its_own_release_exported() {
    let (world, mut bytes) = (World::new(), Vec::new());
    let packed = std::fs::File::open(crate::shared("stores/format-1/gleaner.sqlite.gz")).unwrap();
    flate2::read::GzDecoder::new(packed).read_to_end(&mut bytes).unwrap();
    std::fs::create_dir(world.path("data")).unwrap();
    std::fs::write(world.path("data/gleaner.sqlite"), bytes).unwrap();
    let rows = world.json(&["export", "--after", "0"]);
    for line in std::fs::read_to_string(crate::shared("stores/format-1/feed.jsonl")).unwrap().lines() {
        let old: serde_json::Value = serde_json::from_str(line).unwrap();
        let new = rows.iter().find(|row| row["url"] == old["url"]).unwrap();
        let was_raced = old["text_status"] == "pending";
        for field in ["state", "title", "text", "sha256", "version", "first_seen", "last_changed"] {
            assert!(new[field] == old[field] || was_raced, "{field} of {}", old["url"]);
        }
    }
    world.stdout(&["verify"]);
}
