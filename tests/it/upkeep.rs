//! Backups, `verify`, retention, the Prometheus file and the ops files.

use std::fs;
use std::process::Command;

use rusqlite::Connection;

use crate::harness::{World, eventually, plain_page};

fn database(world: &World) -> Connection {
    Connection::open(world.path("data/gleaner.sqlite")).unwrap()
}

#[test]
fn a_backup_made_during_a_crawl_is_sound_and_can_be_resumed() {
    let world = World::new();
    world.settings("[conduct]\ndelay = \"30ms\"");
    world.section_of(40);
    let mut crawl = world.spawn(&["crawl", "--quiet"]);
    eventually("the crawl is under way", || world.web.log().len() > 6);
    world.stdout(&["backup", "copy.sqlite"]);
    assert!(crawl.wait().unwrap().success());
    let whole = world.live();

    fs::remove_dir_all(world.path("data")).unwrap();
    fs::create_dir(world.path("data")).unwrap();
    fs::rename(world.path("copy.sqlite"), world.path("data/gleaner.sqlite")).unwrap();
    assert!(world.stdout(&["verify"]).contains("sound"));
    world.stdout(&["crawl"]);
    assert_eq!((world.live(), whole.len()), (whole, 41));
}

#[test]
fn a_backup_replaces_nothing_unasked_and_never_the_store() {
    let world = World::new();
    assert!(world.stderr(&["backup", "copy"], 2).contains("no harvest"));
    world.section_of(1);
    world.crawl();
    assert!(world.stderr(&["backup", "gleaner.toml"], 2).contains("--force"));
    assert!(world.stderr(&["backup", "./data/gleaner.sqlite", "--force"], 2).contains("the store itself"));
    assert!(world.stderr(&["backup", "no/such/folder"], 1).contains("no/such does not exist"));
    world.stdout(&["backup", "copy"]);
    world.stdout(&["backup", "copy", "--force"]);
}

#[test]
fn verify_names_what_is_damaged() {
    for (damage, fault) in [
        (
            "UPDATE body SET zstd = (SELECT zstd FROM body WHERE id = 1) WHERE id = 2",
            "does not match its hash: http",
        ),
        ("UPDATE body SET zstd = x'00' WHERE id = 2", "/send/p0"),
        ("PRAGMA foreign_keys = OFF; DELETE FROM body WHERE id = 2", "missing row of `body`"),
        ("DELETE FROM version WHERE id = 2", "lacks its current version"),
        ("DELETE FROM search_entry WHERE url = 1", "search index"),
    ] {
        let world = World::new();
        world.section_of(1);
        world.crawl();
        database(&world).execute_batch(damage).unwrap();
        let output = world.run(&["verify"]);
        let said = String::from_utf8(output.stdout).unwrap();
        assert!(output.status.code() == Some(1) && said.contains(fault), "{damage}: {said}");
    }
}

#[test]
fn retention_prunes_only_what_neither_limit_keeps() {
    let world = World::new();
    let kept = || {
        let sql = "SELECT group_concat(number), (SELECT count(*) FROM body) FROM version";
        database(&world).query_row(sql, [], |row| <(String, u32)>::try_from(row)).unwrap()
    };
    for edition in ["first", "second", "third", "fourth"] {
        world.web.put("/send/", plain_page(edition));
        world.crawl_after(10);
    }
    assert_eq!(kept(), ("1,2,3,4".into(), 4));
    for (retention, expected) in
        [("versions = 2\ndays = 15", ("2,3,4", 3)), ("versions = 2", ("3,4", 2)), ("days = 1", ("4", 1))]
    {
        world.settings(&format!("[retention]\n{retention}"));
        world.crawl_after(1);
        assert_eq!(kept(), (expected.0.into(), expected.1), "{retention}");
    }
    assert!(world.text("/send/").contains("fourth") && world.row("/send/")["version"] == 4);
    world.stdout(&["verify"]);
}

#[test]
fn the_prometheus_file_follows_each_run_even_a_failed_one() {
    let world = World::new();
    world.settings("metrics = \"gleaner.prom\"");
    world.section_of(3);
    world.web.put("/send/p2", gleaner::practice::Reply::status(403));
    let gauge = |name: &str| -> usize {
        let text = fs::read_to_string(world.path("gleaner.prom")).unwrap();
        text.lines().find_map(|line| line.strip_prefix(&format!("gleaner_{name} "))).unwrap().parse().unwrap()
    };
    let requests = world.crawl().log.len();
    assert_eq!(
        ["last_run_requests", "blocked_urls", "live_urls{kind=\"page\"}", "overdue_urls"].map(gauge),
        [requests, 1, 3, 0]
    );

    world.clock.jump(gleaner::time::DAY * 30);
    world.crawl_with(&gleaner::crawl::Options { max_requests: Some(2), ..Default::default() });
    assert_eq!(["overdue_urls", "last_run_success"].map(gauge), [2, 1]);

    let success = gauge("last_success_timestamp_seconds");
    world.allowlist("[[site]");
    world.stderr(&["crawl"], 2);
    assert_eq!(["last_run_success", "last_success_timestamp_seconds"].map(gauge), [0, success]);
}

#[test]
fn the_crontab_line_works_in_a_bare_environment_and_is_quiet() {
    let world = World::new();
    world.settings(crate::harness::NO_DELAY);
    world.section_of(1);
    let line = include_str!("../../ops/crontab").lines().last().unwrap().splitn(7, ' ').last().unwrap();
    let line = line
        .replace("/var/lib/gleaner/", world.path("").to_str().unwrap())
        .replace("/etc/gleaner/", "/nowhere/");
    let programs = std::path::Path::new(crate::GLEANER).parent().unwrap();
    let output = Command::new("/bin/sh")
        .args(["-c", &line])
        .env_clear()
        .env("PATH", programs)
        .current_dir("/")
        .output()
        .unwrap();
    assert!(output.status.success() && output.stdout.is_empty() && output.stderr.is_empty(), "{output:?}");
    assert_eq!(world.live().len(), 2);
}

#[test]
#[ignore = "needs systemd-analyze"]
fn the_systemd_units_verify() {
    let world = World::new();
    let service = include_str!("../../ops/gleaner.service").replace("/usr/local/bin/gleaner", crate::GLEANER);
    fs::write(world.path("gleaner.service"), service).unwrap();
    fs::write(world.path("gleaner.timer"), include_str!("../../ops/gleaner.timer")).unwrap();
    let units = ["gleaner.service", "gleaner.timer"].map(|name| world.path(name));
    let output = Command::new("systemd-analyze").arg("verify").args(units).output().unwrap();
    assert!(
        output.status.success() && !String::from_utf8_lossy(&output.stderr).contains("gleaner."),
        "{output:?}"
    );
}
