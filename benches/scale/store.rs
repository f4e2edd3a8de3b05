//! Every command and console page on a large store, which a real crawl builds first.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Stdio;
use std::time::Instant;

use gleaner::store::FILE_NAME;
use rusqlite::Connection;

use crate::sites;
use crate::workspace::Workspace;

const PAGES: &str = "/ /sites /sites?health=todo /site?id=s0 /changes /changes?run=1 /changes?run=1&page=4000
    /changes?run=1&type=send_information_report /blocked /blocked?show=failed /coverage /schools /search?q=meeting
    /search?q=short+breaks&authority=203 /document?id=7 /original?id=7 /diff?id=2 /findings /findings?site=s9 /suggestions
    /edit?site=s7 /scan";

pub fn run(sites: u64) {
    let (servers, workspace) = sites::start(sites);
    let (page, edition) = (servers[0].url("/0/7"), servers[0].url("/0/1"));
    workspace.print_costs(&["crawl --quiet", "report", "crawl --quiet --max-requests 28800"]);
    workspace.print_costs(&[
        "allowlist check",
        "allowlist suggest",
        "crawl --dry-run --max-requests 28800",
        "status",
        "report",
        "coverage",
        "findings",
        "requests --site s7",
        "requests",
        "search ashbrookcal",
        "search meeting advice",
        "search short breaks --authority 203",
        &format!("explain {page}"),
        &format!("history {page}"),
        &format!("diff {edition}"),
        "export --site s7",
        "export --since 1",
        "export",
        "backup copy.sqlite",
        "verify",
    ]);
    let size = workspace.path("copy.sqlite").metadata().unwrap().len();
    println!("the store takes {} MB", size / 1_000_000);
    time_console(&workspace);

    println!("from format 1: the migration, the catalogue, and the search index");
    replace_with_format_1(&workspace);
    workspace.print_costs(&["status", "coverage", "search meeting advice"]);
}

fn time_console(workspace: &Workspace) {
    let mut console =
        workspace.command("serve --edit --listen 127.0.0.1:0").stdout(Stdio::piped()).spawn().unwrap();
    let greeting = BufReader::new(console.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let address = greeting.split('/').nth(2).unwrap();
    for path in PAGES.split_whitespace() {
        let (started, mut answer) = (Instant::now(), Vec::new());
        let mut stream = TcpStream::connect(address).unwrap();
        write!(stream, "GET {path} HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\n\r\n").unwrap();
        stream.read_to_end(&mut answer).unwrap();
        let status = String::from_utf8_lossy(&answer[9..12]);
        println!("{:8.3} s console {path} ({status})", started.elapsed().as_secs_f64());
    }
    console.kill().and_then(|()| console.wait()).unwrap();
}

/// The new store is made from the backup.
fn replace_with_format_1(workspace: &Workspace) {
    let data = workspace.path("data");
    std::fs::remove_dir_all(&data).and_then(|()| std::fs::create_dir(&data)).unwrap();
    let store = Connection::open(data.join(FILE_NAME)).unwrap();
    store.execute_batch(include_str!("../../tests/it/fixtures/format-1.sql")).unwrap();
    store.execute("ATTACH ? AS new", [workspace.path("copy.sqlite").to_str()]).unwrap();
    store.execute_batch(include_str!("format-1.sql")).unwrap();
}
