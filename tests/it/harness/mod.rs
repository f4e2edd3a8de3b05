//! A workspace with servers of its own, crawled on a clock that jumps over waits.

mod audit;
pub mod console;
pub mod mail;
pub mod tls;

use std::cell::RefCell;
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use gleaner::config::Config;
use gleaner::crawl::{self, Options, Surroundings};
use gleaner::fetch::{Lookup, Network};
use gleaner::practice::{Logged, Reply, Server, link};
use gleaner::report::Report;
use gleaner::time::{Clock, DAY};
use serde_json::Value;
use tempfile::TempDir;

pub const IDENTITY: &str = "[identity]\ntoken = \"TestBot\"\ninfo_url = \"https://example.org/bot\"\ncontact = \"crawler@example.org\"\n";
pub const USER_AGENT: &str = "TestBot/1.0 (+https://example.org/bot; crawler@example.org)";
/// For crawls through the binary, whose clock is real.
pub const NO_DELAY: &str = "[conduct]\ndelay = \"0ms\"";

pub struct World {
    pub folder: TempDir,
    pub clock: Clock,
    /// The first site's server.
    pub web: Rc<Server>,
    /// By default no name resolves, so that no test can reach beyond loopback.
    pub lookup: Lookup,
    /// Each server, and how much of its log earlier crawls account for.
    servers: RefCell<Vec<(Rc<Server>, usize)>>,
}

/// One crawl: its report, and what the first server saw of it.
pub struct Night {
    pub report: Report,
    pub log: Vec<Logged>,
}

impl World {
    /// One council, `a`, that starts at `/send/`, under default settings.
    pub fn new() -> Self {
        let clock = Clock::jumping();
        Self::around(Server::start(1, clock.clone()).unwrap(), clock)
    }

    pub fn around(web: Server, clock: Clock) -> Self {
        let web = Rc::new(web);
        let lookup = Arc::new(|_: &str| Err(std::io::ErrorKind::NotFound.into()));
        let servers = RefCell::new(vec![(web.clone(), 0)]);
        let world = Self { folder: TempDir::new().unwrap(), clock, web, lookup, servers };
        world.settings("");
        world.start_at("/send/", "");
        world
    }

    /// Another server, on 127.0.0.`host`.
    pub fn server(&self, host: u8) -> Rc<Server> {
        let server = Rc::new(Server::start(host, self.clock.clone()).unwrap());
        self.servers.borrow_mut().push((server.clone(), 0));
        server
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Writes `gleaner.toml`, with an identity after `lines`.
    pub fn settings(&self, lines: &str) {
        std::fs::write(self.path("gleaner.toml"), format!("allowlist = \"sites.toml\"\n{lines}\n{IDENTITY}"))
            .unwrap();
    }

    pub fn allowlist(&self, text: &str) {
        std::fs::write(self.path("sites.toml"), text).unwrap();
    }

    /// Makes site `a` the only one.
    pub fn start_at(&self, path: &str, more: &str) {
        self.allowlist(&site("a", &self.web.url(path), more));
    }

    /// Publishes `/send/` with a link to each address.
    pub fn hub(&self, addresses: &[&str]) {
        self.web.put("/send/", hub(addresses));
    }

    /// Publishes a page with words of its own at each path.
    pub fn pages(&self, paths: &[&str]) {
        for path in paths {
            self.web.put(path, plain_page(path));
        }
    }

    /// Publishes `/send/` and `count` pages below it.
    pub fn section_of(&self, count: usize) {
        let paths: Vec<String> = (0..count).map(|number| format!("/send/p{number}")).collect();
        let paths: Vec<&str> = paths.iter().map(String::as_str).collect();
        self.hub(&paths);
        self.pages(&paths);
    }

    pub fn crawl(&self) -> Night {
        self.crawl_with(&Options::default())
    }

    pub fn crawl_after(&self, days: u32) -> Night {
        self.clock.jump(DAY * days);
        self.crawl()
    }

    /// Crawls in this process, and audits every server's log.
    pub fn crawl_with(&self, options: &Options) -> Night {
        self.crawl_until(options, self.clock.clone(), || false).unwrap()
    }

    /// Crawls by `clock`. `is_killed` is asked before each request, and None is returned once it says so.
    pub fn crawl_until(
        &self,
        options: &Options,
        clock: Clock,
        is_killed: impl Fn() -> bool + 'static,
    ) -> Option<Night> {
        let config = Config::load(&self.path("gleaner.toml")).unwrap();
        let kill = Rc::new(tokio::sync::Notify::new());
        let killed = kill.clone();
        let around = Surroundings {
            network: Network { clock, lookup: self.lookup.clone() },
            program: crate::GLEANER.into(),
            progress: Rc::new(move |event| {
                if matches!(event, crawl::Event::Requested) && is_killed() {
                    kill.notify_one();
                }
            }),
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let report = runtime.block_on(async {
            tokio::select! {
                biased;
                () = killed.notified() => None,
                finished = Box::pin(crawl::crawl(&config, options, &around)) => Some(finished.unwrap().report),
            }
        });
        drop(runtime);
        if report.is_none() {
            // A request that was on its way belongs to this crawl's log.
            std::thread::sleep(Duration::from_millis(50));
        }
        let mut servers = self.servers.borrow_mut();
        audit::check(&config, &servers);
        let log = self.web.log_from(servers[0].1);
        servers.iter_mut().for_each(|(server, seen)| *seen += server.log_from(*seen).len());
        Some(Night { report: report?, log })
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(crate::GLEANER);
        command.current_dir(self.folder.path()).args(arguments).stdin(Stdio::null());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        self.command(arguments).output().unwrap()
    }

    pub fn spawn(&self, arguments: &[&str]) -> Child {
        self.command(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    /// The standard output of a command that must succeed.
    pub fn stdout(&self, arguments: &[&str]) -> String {
        let output = self.run(arguments);
        assert!(output.status.success(), "{arguments:?}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// The standard error of a command that must end with `status`.
    pub fn stderr(&self, arguments: &[&str], status: i32) -> String {
        let output = self.run(arguments);
        let said = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(status), "{arguments:?}: {said}");
        said
    }

    /// Each line of a command's output, as JSON.
    pub fn json(&self, arguments: &[&str]) -> Vec<Value> {
        self.stdout(arguments).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The path and query of everything in the export, sorted.
    pub fn live(&self) -> Vec<String> {
        let mut paths: Vec<String> =
            self.json(&["export"]).iter().map(|row| target(row["url"].as_str().unwrap())).collect();
        paths.sort();
        paths
    }

    /// A path's row in the change feed, live or gone.
    pub fn row(&self, path: &str) -> Value {
        let rows = self.json(&["export", "--after", "0"]);
        rows.into_iter()
            .find(|row| target(row["url"].as_str().unwrap()) == path)
            .unwrap_or_else(|| panic!("no {path}"))
    }

    /// How many live rows have `words` in their text.
    pub fn count_with(&self, words: &str) -> usize {
        self.json(&["export"]).iter().filter(|row| row["text"].as_str().unwrap().contains(words)).count()
    }

    /// The first site's.
    pub fn health(&self) -> String {
        self.json(&["status", "--json"])[0]["sites"][0]["health"].as_str().unwrap().to_owned()
    }

    pub fn store(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.path("data/gleaner.sqlite")).unwrap()
    }

    pub fn text(&self, path: &str) -> String {
        self.row(path)["text"].as_str().unwrap().to_owned()
    }
}

impl Night {
    pub fn targets(&self) -> Vec<&str> {
        self.log.iter().map(|logged| logged.request.target.as_str()).collect()
    }

    pub fn count(&self, part: &str) -> usize {
        self.targets().iter().filter(|target| target.contains(part)).count()
    }

    /// The last request for exactly `target`.
    pub fn request(&self, target: &str) -> &Logged {
        self.log
            .iter()
            .rfind(|logged| logged.request.target == target)
            .unwrap_or_else(|| panic!("no request for {target}"))
    }

    /// "reason path" for each block.
    pub fn blocked(&self) -> Vec<String> {
        listed(&self.report.blocked)
    }

    pub fn failed(&self) -> Vec<String> {
        listed(&self.report.failed)
    }

    pub fn notes(&self) -> String {
        self.report.sites.iter().flat_map(|site| site.notes.clone()).collect::<Vec<_>>().join("\n")
    }

    /// The most that the time from each request to the next can have been, in milliseconds.
    pub fn gaps(&self) -> Vec<u128> {
        self.log.windows(2).map(|pair| (pair[1].at - pair[0].at + audit::LOGGING_LAG).as_millis()).collect()
    }
}

fn listed(entries: &[gleaner::estate::TroubledUrl]) -> Vec<String> {
    let mut lines: Vec<String> =
        entries.iter().map(|entry| format!("{} {}", entry.reason, target(&entry.url))).collect();
    lines.sort();
    lines
}

fn target(url: &str) -> String {
    url::Url::parse(url).unwrap()[url::Position::BeforePath..].to_owned()
}

/// An allowlist entry for a council.
pub fn site(id: &str, start: &str, more: &str) -> String {
    format!(
        "[[site]]\nid = \"{id}\"\nname = \"Council {id}\"\nkind = \"council\"\nstart = [\"{start}\"]\n{more}\n"
    )
}

pub fn hub(addresses: &[&str]) -> Reply {
    Reply::page("Contents", &addresses.iter().map(|address| link(address, "A page")).collect::<String>())
}

pub fn plain_page(name: &str) -> Reply {
    Reply::page("A page", &format!("<p>This is {name} and no other.</p>"))
}

/// Waits for something that another process is doing.
pub fn eventually(what: &str, mut has_happened: impl FnMut() -> bool) {
    let started = Instant::now();
    while !has_happened() {
        assert!(started.elapsed() < Duration::from_secs(60), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(2));
    }
}
