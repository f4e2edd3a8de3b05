//! Failures of our own machinery are reported, and are never taken for the site's truth.

use gleaner::practice::Reply;
use rusqlite::Connection;

use crate::harness::World;

fn store(world: &World) -> Connection {
    Connection::open(world.path("data/gleaner.sqlite")).unwrap()
}

/// The server holds the visit up until the copy that an earlier run left unread has been with its reader for a while.
#[test]
fn a_document_that_is_read_while_it_is_being_revalidated_has_one_version() {
    let world = World::new();
    let policy = Reply::pdf("SEND policy", "Reviews are held each term.");
    world.start_at("/policy.pdf", "");
    world.web.put("/policy.pdf", policy.clone());
    world.crawl();
    store(&world)
        .execute_batch("DELETE FROM version; UPDATE url SET version = 0, unread = 'fetched'")
        .unwrap();

    world
        .web
        .put("/robots.txt", Reply { delay: std::time::Duration::from_millis(500), ..Reply::status(404) });
    world.crawl_after(1);
    assert_eq!(world.row("/policy.pdf")["version"], 1);
    assert!(world.text("/policy.pdf").contains("each term"));
    world.stdout(&["verify"]);
}

#[test]
fn verify_sees_a_url_that_is_behind_its_versions() {
    let world = World::new();
    world.section_of(1);
    world.crawl();
    store(&world).execute("UPDATE url SET version = 0 WHERE url LIKE '%p0'", []).unwrap();
    let verified = world.run(&["verify"]);
    let said = String::from_utf8([verified.stdout, verified.stderr].concat()).unwrap();
    assert!(!verified.status.success() && said.contains("/send/p0 has a version later"), "{said}");
}
