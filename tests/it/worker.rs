//! The pool of worker processes, and the `extract` command in front of it.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use futures_util::FutureExt;
use gleaner::extract::{MediaType, Reading, Style, TextStatus};
use gleaner::worker::{Pool, Task};
use rustix::process::{Pid, Signal, kill_process};

use crate::GLEANER;
use crate::documents::{Pdf, line, saved};

/// Writes a shell script that first adds its process id to the file `started` beside it.
fn script(folder: &Path, name: &str, commands: &str) -> PathBuf {
    program(
        &folder.join(name),
        &format!("#!/bin/sh\ncd {}\necho $$ >> started\n{commands}\n", folder.display()),
    )
}

pub fn program(path: &Path, text: &str) -> PathBuf {
    let source = path.with_file_name("source");
    fs::write(&source, text).unwrap();
    fs::set_permissions(&source, fs::Permissions::from_mode(0o755)).unwrap();
    // A file that this process wrote may still be open in another test's child, and could not be run.
    assert!(Command::new("cp").args([&source, path]).status().unwrap().success());
    path.to_owned()
}

/// A PDF whose one page is a picture.
pub fn scan() -> Vec<u8> {
    Pdf::new(&["595 0 0 842 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI"]).bytes()
}

fn child_of(parent: i32) -> Option<i32> {
    let is_child = |id: &i32| {
        fs::read_to_string(format!("/proc/{id}/status"))
            .is_ok_and(|status| status.contains(&format!("PPid:\t{parent}\n")))
    };
    fs::read_dir("/proc")
        .unwrap()
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
        .find(is_child)
}

fn started(folder: &Path) -> Vec<i32> {
    fs::read_to_string(folder.join("started")).unwrap_or_default().lines().flat_map(str::parse).collect()
}

fn is_running(id: i32) -> bool {
    fs::read_to_string(format!("/proc/{id}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}

#[track_caller]
fn wait_until(is_so: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(20);
    while !is_so() {
        assert!(Instant::now() < deadline, "it never came about");
        thread::sleep(Duration::from_millis(5));
    }
}

fn page(number: usize) -> Task {
    let body = format!("<p>Page {number}</p>").into_bytes();
    Task {
        body,
        media: MediaType::Html,
        url: "http://localhost/".parse().unwrap(),
        content_type: None,
        style: Style::Markdown,
    }
}

/// Reads a page with a stand-in for the worker, and counts how many were started.
async fn read_with(commands: &str, time_limit: Duration) -> (Reading, usize) {
    let folder = tempfile::tempdir().unwrap();
    let pool = Pool::new(script(folder.path(), "worker", commands), 1).with_time_limit(time_limit);
    let reading = pool.read(page(1)).await.unwrap();
    pool.close().await;
    let started = started(folder.path());
    assert!(!started.iter().any(|&id| is_running(id)));
    (reading, started.len())
}

#[tokio::test]
async fn a_few_workers_serve_many_tasks_and_one_that_is_killed_is_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let pool = Pool::new(script(folder.path(), "worker", &format!("exec {GLEANER} worker")), 2);
    let read_many = async || {
        let readings = futures_util::future::join_all((0..20).map(|number| pool.read(page(number)))).await;
        for (number, reading) in readings.into_iter().enumerate() {
            assert_eq!(reading.unwrap().text.trim(), format!("Page {number}"));
        }
    };
    read_many().await;
    assert_eq!(started(folder.path()).len(), 2);
    kill_process(Pid::from_raw(started(folder.path())[0]).unwrap(), Signal::KILL).unwrap();
    read_many().await;
    assert_eq!(started(folder.path()).len(), 3);
}

#[tokio::test]
async fn a_slow_body_does_not_keep_the_others_from_being_read() {
    let folder = tempfile::tempdir().unwrap();
    let first_stalls = format!("mkdir first && exec sleep 60\nexec {GLEANER} worker");
    let pool = Pool::new(script(folder.path(), "worker", &first_stalls), 1).sending_ahead(1);
    tokio::select! {
        biased;
        stalled = pool.read(page(1)) => panic!("{stalled:?}"),
        reading = pool.read(page(2)) => assert_eq!(reading.unwrap().text.trim(), "Page 2"),
    }
    assert_eq!(started(folder.path()).len(), 2);
}

#[tokio::test]
async fn tasks_that_were_sent_ahead_are_not_blamed_for_a_crash_before_them() {
    let folder = tempfile::tempdir().unwrap();
    let first_crashes = format!("mkdir first && sleep 0.2 && exit 3\nexec {GLEANER} worker");
    let pool = Pool::new(script(folder.path(), "worker", &first_crashes), 1).sending_ahead(9);
    let readings = futures_util::future::try_join_all((0..20).map(|number| pool.read(page(number)))).await;
    let readings = readings.unwrap();
    assert_eq!(readings[0].status, TextStatus::Unreadable);
    for (number, reading) in readings.iter().enumerate().skip(1) {
        assert_eq!(reading.text.trim(), format!("Page {number}"));
    }
}

#[tokio::test]
async fn a_task_that_is_dropped_leaves_its_answer_to_no_other() {
    let pool = Pool::new(GLEANER.into(), 1).sending_ahead(9);
    for dropped in 0..5 {
        let mut tasks: Vec<_> = (0..5).map(|number| (number, Box::pin(pool.read(page(number))))).collect();
        tasks.retain_mut(|(_, task)| task.now_or_never().is_none());
        tasks.retain(|(number, _)| *number != dropped);
        let checks = tasks.into_iter().map(|(number, task)| async move {
            assert_eq!(task.await.unwrap().text.trim(), format!("Page {number}"));
        });
        futures_util::future::join_all(checks).await;
    }
}

#[tokio::test]
async fn a_body_that_sinks_its_worker_is_unreadable_with_the_cause() {
    let patient = Duration::from_secs(20);
    for (commands, time_limit, cause, tries) in [
        ("sleep 60", Duration::from_millis(500), "longer than the limit", 1),
        ("echo it panicked >&2; exit 3", patient, "crashed while reading it: it panicked", 1),
        ("ulimit -c 0; kill -ABRT $$", patient, "MB of memory", 1),
        ("yes", patient, "text is over the limit", 1),
        ("kill -9 $$", patient, "killed", 2),
    ] {
        let (reading, started) = read_with(commands, time_limit).await;
        assert_eq!((reading.status, started), (TextStatus::Unreadable, tries), "{commands}");
        assert!(reading.detail.as_ref().unwrap().contains(cause), "{reading:?}");
    }
}

#[tokio::test]
async fn a_worker_that_cannot_start_is_our_own_error() {
    let error = Pool::new("/nowhere/gleaner".into(), 1).read(page(1)).await.unwrap_err();
    assert_eq!(error.to_string(), "cannot start /nowhere/gleaner as a worker");
}

#[test]
fn neither_worker_nor_tesseract_outlives_a_parent_that_is_killed() {
    let folder = tempfile::tempdir().unwrap();
    program(&folder.path().join("tesseract"), "#!/bin/sh\nexec /bin/sleep 60\n");
    let scan = saved(&scan());
    let mut parent =
        Command::new(GLEANER).arg("extract").arg(scan.path()).env("PATH", folder.path()).spawn().unwrap();
    let id = parent.id() as i32;
    wait_until(|| child_of(id).and_then(child_of).is_some());
    let started = [child_of(id), child_of(id).and_then(child_of)].map(Option::unwrap);
    parent.kill().and_then(|()| parent.wait()).unwrap();
    wait_until(|| !started.into_iter().any(is_running));
}

#[test]
fn extract_goes_on_past_a_missing_file_and_says_why_another_has_no_text() {
    let page = |number: u32| line(72, 40, "Header") + &line(72, 300, &format!("Body {number}"));
    let (good, bad) = (saved(&Pdf::new(&[page(1), page(2)]).bytes()), saved(b"%PDF-"));
    let output = Command::new(GLEANER)
        .args(["extract", "--plain", "no\x1b[2Jsuch"])
        .args([bad.path(), good.path()])
        .output()
        .unwrap();
    let (text, errors) =
        (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap());
    assert_eq!(output.status.code(), Some(2));
    assert!(text.ends_with("Header\nBody 1\n\nHeader\nBody 2\n"), "{text}");
    assert!(
        errors.contains("no[2Jsuch: cannot read it") && errors.contains("unreadable: it is damaged"),
        "{errors}"
    );
}

#[test]
fn extract_exits_quietly_when_its_reader_has_gone() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let file = saved(b"<p>Words</p>");
    let output = Command::new(GLEANER)
        .arg("extract")
        .arg(file.path())
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}
