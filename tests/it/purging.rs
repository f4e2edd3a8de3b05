//! An excluded host is hidden at once, and a purged one is erased.

use std::io::Write;
use std::path::Path;
use std::process::Stdio;

use gleaner::practice::{Reply, link};
use gleaner::store::CrawlLock;

use crate::harness::{World, site};

/// Site `b`, on 127.0.0.2, has had a change and a loss. Site `a` takes documents from it.
fn two_hosts() -> (World, String, String) {
    let world = World::new();
    let other = world.server(2);
    let hosts = format!("document_hosts = [\"{}\"]", other.address());
    let allowlist = site("a", &world.web.url("/send/"), &hosts) + &site("b", &other.url("/send/"), "");
    world.allowlist(&allowlist);
    world.hub(&[&other.url("/send/a.pdf"), &other.url("/send/closed.pdf")]);
    let links = link("/send/old", "Quokka") + &link("/quokka", "Quokka");
    (other
        .put("/send/", Reply::page("Quokka", &links))
        .put("/send/old", Reply::page("Quokka", "Old quokka")))
    .put("/send/a.pdf", Reply::pdf("Quokka", "A quokka"))
    .put("/send/closed.pdf", Reply::status(403))
    .put("/robots.txt", Reply::text("# quokka"));
    world.crawl();
    other.put("/send/", Reply::page("Quokka", &(links + "More"))).put("/send/old", Reply::status(410));
    world.crawl_after(30);
    (world, allowlist, other.url("/send/"))
}

/// The files that hold the word, or any compressed body that does.
fn traces(folder: &Path) -> Vec<String> {
    let has_word = |bytes: &[u8]| memchr::memmem::find(bytes, b"uokka").is_some();
    let mut found = Vec::new();
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            found.extend(traces(&path));
            continue;
        }
        let bytes = std::fs::read(&path).unwrap();
        let mut frames = memchr::memmem::find_iter(&bytes, b"\x28\xb5\x2f\xfd");
        let unpacked = |at: usize| {
            zstd::decode_all(&bytes[at..at + zstd::zstd_safe::find_frame_compressed_size(&bytes[at..]).ok()?])
                .ok()
        };
        if has_word(&bytes) || frames.any(|at| unpacked(at).is_some_and(|body| has_word(&body))) {
            found.push(path.display().to_string());
        }
    }
    found
}

#[test]
fn an_exclusion_that_was_only_typed_hides_the_host_from_each_command() {
    for command in ["search", "export", "history", "diff"] {
        let (world, allowlist, url) = two_hosts();
        world.allowlist(&(allowlist + "[[excluded]]\nhost = \"127.0.0.2\"\n"));
        match command {
            "search" => assert_eq!(world.stdout(&["search", "quokka"]), ""),
            "export" => assert!(!world.stdout(&["export", "--after", "0"]).contains("uokka")),
            "history" => assert!(world.stderr(&["history", &(url + "old")], 2).contains("is excluded")),
            _ => assert!(world.stderr(&["diff", &url], 2).contains("is excluded")),
        }
    }
}

#[test]
fn a_purge_leaves_no_trace_but_the_news_that_its_rows_have_gone() {
    let (world, allowlist, url) = two_hosts();
    let seq = world.json(&["export", "--after", "0"]).pop().unwrap()["seq"].to_string();
    // With another connection open, as the console's may be, closing does not clear the log.
    let onlooker = gleaner::store::Store::open(&world.path("data")).unwrap();
    assert!(traces(&world.path("data")).len() > 2);
    assert!(world.stdout(&["purge", "127.0.0.2", "--yes"]).contains("pages and documents: 3; versions: 4"));
    assert_eq!(traces(&world.path("data")), [""; 0]);
    drop(onlooker);
    // The exact feed also tells of the row that had gone already, as its reason has changed.
    for (feed, count) in [(["export", "--after", &seq], 3), (["export", "--since", "2"], 2)] {
        let rows = world.json(&feed);
        assert!(rows.len() == count && rows.iter().all(|row| row["gone_reason"] == "excluded"), "{rows:?}");
    }
    let report = world.stdout(&["report", "--run", "1"]);
    assert!(report.contains("since been purged") && !report.contains("Nothing was blocked"), "{report}");
    assert!(!world.stdout(&["report", "--run", "1", "--json"]).contains("127.0.0.2"));
    world.stdout(&["verify"]);
    world.crawl_after(30);
    assert_eq!(
        (world.live(), world.json(&["search", "contents", "--json"]).len()),
        (vec!["/send/".into()], 1)
    );

    // An owner who changes their mind is harvested afresh.
    world.allowlist(&allowlist);
    world.crawl_after(30);
    assert_eq!(world.json(&["history", &url, "--json"]).len(), 1);
    world.stdout(&["verify"]);
}

#[test]
fn a_purge_needs_a_yes_a_known_host_and_no_running_crawl() {
    let (world, ..) = two_hosts();
    assert!(world.stderr(&["purge", "127.0.0.2"], 2).contains("--yes"));
    assert!(world.stderr(&["purge", "127.0.0.3", "--yes"], 2).contains("spelling"));
    assert_eq!(world.live().len(), 3);
    let lock = CrawlLock::take(&world.path("data"), world.clock.now()).unwrap();
    assert!(world.stderr(&["purge", "127.0.0.2", "--yes"], 1).contains("nothing is erased yet"));
    drop(lock);
    let mut purge = world
        .command(&["purge", "127.0.0.2"])
        .stdin(Stdio::piped())
        .stderr(Stdio::null())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    purge.stdin.take().unwrap().write_all(b"yes\n").unwrap();
    assert!(purge.wait().unwrap().success());
    assert_eq!(traces(&world.path("data")), [""; 0]);
}

#[test]
fn a_monitored_hosts_findings_are_hidden_and_erased_too() {
    let world = World::new();
    world.start_at("/", "job = 'monitor'");
    for title in ["Wombat", "Quokka"] {
        world.web.put("/", Reply::page(title, "<p>Welcome.</p>"));
        world.crawl_after(40);
    }
    assert!(world.stdout(&["findings", "--json"]).contains("Quokka"));
    world.stdout(&["exclude", "127.0.0.1"]);
    assert_eq!(world.stdout(&["findings"]), "");
    world.stdout(&["purge", "127.0.0.1", "--yes"]);
    assert_eq!(traces(&world.path("data")), [""; 0]);
}

#[test]
fn an_audited_hosts_scores_are_hidden_and_erased_too() {
    let world = World::new();
    world.start_at("/", "job = 'audit'");
    world.web.put("/", Reply::page("Home", "<p>Welcome.</p>"));
    world.crawl();
    world.crawl_after(1);
    assert!(world.stdout(&["report"]).contains("score 100"));
    world.stdout(&["exclude", "127.0.0.1"]);
    assert_eq!(world.stdout(&["findings", "--scores"]), "");
    world.stdout(&["purge", "127.0.0.1", "--yes"]);
    assert!(!world.stdout(&["report"]).contains("score"));
    world.start_at("/", "job = 'audit'");
    world.crawl_after(1);
    assert_eq!(world.json(&["findings", "--scores", "--json"])[0]["trend"].to_string(), "[100]");
}
