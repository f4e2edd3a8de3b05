//! A store that its user may read but not write.

use std::fs;
use std::io::Read;
use std::os::unix::process::CommandExt;
use std::process::{Command, Output, Stdio};

use rusqlite::Connection;

use crate::harness::World;

const NOBODY: u32 = 65534;

fn shell(world: &World, line: &str) {
    assert!(Command::new("sh").args(["-ec", line]).current_dir(world.path("")).status().unwrap().success());
}

/// Root may write anything, so it acts as another user, with a copy of the program that that user can reach.
fn as_reader(world: &World, arguments: &[&str]) -> Command {
    if !rustix::process::geteuid().is_root() {
        return world.command(arguments);
    }
    let copy = format!("[ -e gleaner ] || ln {0} gleaner || cp {0} gleaner; chmod a+rx .", crate::GLEANER);
    shell(world, &copy);
    let mut command = Command::new(world.path("gleaner"));
    command.current_dir(world.path("")).args(arguments).uid(NOBODY).gid(NOBODY);
    command
}

fn run(world: &World, arguments: &[&str]) -> Output {
    as_reader(world, arguments).output().unwrap()
}

fn files(world: &World) -> Vec<(std::ffi::OsString, Option<Vec<u8>>)> {
    let entries = fs::read_dir(world.path("data")).unwrap().map(Result::unwrap);
    let mut files: Vec<_> = entries.map(|entry| (entry.file_name(), fs::read(entry.path()).ok())).collect();
    files.sort();
    files
}

fn harvested() -> World {
    let world = World::new();
    world.section_of(2);
    world.crawl();
    world.stdout(&["exclude", "elsewhere.example"]);
    shell(&world, "chmod -R a+rX .; mkdir -m 777 out");
    world
}

#[test]
fn commands_that_only_read_work_and_leave_the_folder_as_it_was() {
    for (left_by_a_crash, locking) in [
        ("", "chmod -R a-w data"),
        ("", "chmod a+w data; chmod a-w data/gleaner.sqlite"),
        ("", "chmod a-w data; chmod a+w data/gleaner.sqlite"),
        ("-wal", "chmod -R a-w data"),
        ("-wal -shm", "chmod -R a-w data"),
    ] {
        let world = harvested();
        let open = Connection::open(world.path("data/gleaner.sqlite")).unwrap();
        open.execute("UPDATE version SET title = 'The latest title'", []).unwrap();
        if !left_by_a_crash.is_empty() {
            shell(
                &world,
                &format!(
                    "mkdir crashed; for end in '' {left_by_a_crash}; do cp data/gleaner.sqlite$end crashed; done"
                ),
            );
            drop(open);
            shell(&world, "mv crashed/* data; chmod -R a+r data");
        } else {
            drop(open);
        }
        shell(&world, locking);
        let (before, page) = (files(&world), world.web.url("/send/p0"));
        for (arguments, expected) in [
            (&["export"][..], "The latest title"),
            (&["search", "other"], "/send/p1"),
            (&["status"], "finished"),
            (&["report"], "Council a"),
            (&["history", &page], "1"),
            (&["explain", &page], "/send/p0"),
            (&["crawl", "--dry-run"], ""),
            (&["findings"], ""),
            (&["allowlist", "suggest"], ""),
            (&["verify"], "sound"),
            (&["backup", "out/copy"], "Copied"),
        ] {
            let output = run(&world, arguments);
            let is_right =
                output.status.success() && String::from_utf8_lossy(&output.stdout).contains(expected);
            assert!(is_right, "{arguments:?} after {locking} with '{left_by_a_crash}': {output:?}");
        }
        assert!(files(&world) == before, "{locking} with '{left_by_a_crash}'");
        shell(&world, "chmod -R u+w data");
    }
}

#[test]
fn what_needs_to_write_says_so_and_what_to_do() {
    let world = harvested();
    let complaint = |arguments| {
        shell(&world, "chmod -R a-w data");
        let output = run(&world, arguments);
        shell(&world, "chmod -R u+w data");
        assert_eq!(output.status.code(), Some(1), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    };
    let said = complaint(&["crawl"]);
    assert!(said.contains("read-only") && said.contains("owner"), "{said}");

    fs::remove_file(world.path("data/gleaner.sqlite")).unwrap();
    let old = Connection::open(world.path("data/gleaner.sqlite")).unwrap();
    old.execute_batch(include_str!("fixtures/format-1.sql")).unwrap();
    old.execute_batch("PRAGMA user_version = 1").unwrap();
    drop(old);
    let said = complaint(&["export"]);
    assert!(said.contains("older gleaner") && said.contains("copy its folder"), "{said}");
}

#[test]
fn an_export_without_locks_stops_if_the_store_is_written_to_meanwhile() {
    let world = harvested();
    let rewrite = || {
        shell(&world, "chmod -R u+w data");
        let store = Connection::open(world.path("data/gleaner.sqlite")).unwrap();
        store.execute("UPDATE version SET text = hex(randomblob(500000))", []).unwrap();
    };
    rewrite();
    shell(&world, "chmod -R a-w data");
    let mut export =
        as_reader(&world, &["export"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    export.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    rewrite();
    let output = export.wait_with_output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code() == Some(1) && said.contains("Run the command again"), "{said}");
}
