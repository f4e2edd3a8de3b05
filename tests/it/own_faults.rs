//! Failures of our own machinery are reported, and are never taken for the site's truth.

use gleaner::practice::Reply;

use crate::harness::{NO_DELAY, World, hub, site};

/// The server holds the visit up until the copy that an earlier run left unread has been with its reader for a while.
#[test]
fn a_document_that_is_read_while_it_is_being_revalidated_has_one_version() {
    let world = World::new();
    let policy = Reply::pdf("SEND policy", "Reviews are held each term.");
    world.start_at("/policy.pdf", "");
    world.web.put("/policy.pdf", policy.clone());
    world.crawl();
    world
        .store()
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
    world.store().execute("UPDATE url SET version = 0 WHERE url LIKE '%p0'", []).unwrap();
    let verified = world.run(&["verify"]);
    let said = String::from_utf8([verified.stdout, verified.stderr].concat()).unwrap();
    assert!(!verified.status.success() && said.contains("/send/p0 has a version later"), "{said}");
}

#[test]
fn a_fault_of_ours_in_one_visit_is_reported_and_stops_no_other() {
    let world = World::new();
    let other = world.server(2);
    other.put("/send/", hub(&[]));
    world.section_of(1);
    world.settings(NO_DELAY);
    world.allowlist(&(site("a", &world.web.url("/send/"), "") + &site("b", &other.url("/send/"), "")));
    world.stdout(&["crawl"]);
    let trap = "CREATE TRIGGER trap BEFORE UPDATE ON url WHEN old.site = 'a' BEGIN SELECT raise(ABORT, 'a made-up fault'); END";
    world.store().execute_batch(trap).unwrap();
    other.put("/send/", Reply::page("Contents", "<p>Now with SEND advice.</p>"));
    world.stderr(&["crawl"], 1);
    assert!(world.stdout(&["report"]).contains("a made-up fault"));
    assert_eq!(world.count_with("Now with"), 1);
}

#[test]
fn an_error_labelled_as_a_pdf_is_reported_and_replaces_no_text() {
    let world = World::new();
    world.hub(&["/policy.pdf"]);
    world.web.put("/policy.pdf", Reply::pdf("SEND policy", "Reviews are held each term."));
    world.crawl();
    for body in ["<Error><Code>SlowDown</Code></Error>", "%PDF-1.7 and then nothing", ""] {
        world.web.put("/policy.pdf", Reply::new(200, "application/pdf", body).tagged());
        assert_eq!(world.crawl_after(1).failed().len(), 1, "{body}");
        assert_eq!((world.count_with("each term"), &world.row("/policy.pdf")["version"]), (1, &1.into()));
    }
    world.web.put("/policy.pdf", Reply::pdf("SEND policy", "Reviews are held each month."));
    world.crawl_after(1);
    assert_eq!(world.count_with("each month"), 1);
}

#[test]
fn learnt_values_and_reports_that_do_not_decode_stop_no_run() {
    let world = World::new();
    world.section_of(3);
    world.crawl();
    let damage = "UPDATE learnt SET json = '[nonsense'; UPDATE url SET history = x'ff00'; UPDATE links SET targets = x'ff80';
                  UPDATE site SET history = x'01ff', landings = '{'; UPDATE report SET json = '{}x'; UPDATE run SET totals = '?'";
    world.store().execute_batch(damage).unwrap();
    assert_eq!(world.crawl_after(1).report.totals.unchanged, 4);
    world.crawl_after(40);
    assert!(world.json(&["export"]).iter().all(|row| row["unlinked_since"].is_null()));
    assert_eq!(world.live().len(), 4);
}

#[test]
#[ignore = "needs Tesseract and the samples"]
fn a_scan_that_a_broken_tesseract_failed_on_is_counted_and_read_on_a_later_night() {
    let world = World::new();
    world.settings(NO_DELAY);
    world.hub(&["/scan.pdf"]);
    let scan = std::fs::read(crate::shared("samples/pdf/scan_leaver-destinations.pdf")).unwrap();
    world.web.put("/scan.pdf", Reply::new(200, "application/pdf", scan).tagged());
    let unread = || world.json(&["report", "--json"])[0]["unread"].clone();
    assert!(
        world
            .command(&["crawl"])
            .env("TESSDATA_PREFIX", world.path("data"))
            .output()
            .unwrap()
            .status
            .success()
    );
    assert_eq!(unread(), 1);
    world.stdout(&["crawl"]);
    let row = world.row("/scan.pdf");
    assert_eq!((&row["text_status"], &row["version"], unread()), (&"ocr".into(), &1.into(), 0.into()));
}
