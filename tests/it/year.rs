//! A made-up estate lives through a year of nights. After each, the export must be what the model says it should be.
//!
//! `GLEANER_SEEDS=0..200 GLEANER_NIGHTS=365 cargo test --release --test it year` runs the long form.

mod council;
mod expectation;

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use fastrand::Rng;
use gleaner::config::Allowlist;
use gleaner::crawl::Options;
use gleaner::practice::Server;
use gleaner::store::{ExportRow, Selection, Store};
use gleaner::time::{Clock, DAY, HOUR};
use serde_json::Value;

use self::council::Council;
use self::expectation::Expectation;
use crate::harness::World;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Night {
    Whole,
    Missed,
    Budget(u64),
    /// The deadline passes at this request, with no time left to read what has been fetched.
    Deadline(u32),
    Killed {
        at: u32,
        is_resumed: bool,
    },
    ClockAhead,
    ClockBehind,
}

impl Night {
    fn choose(random: &mut Rng) -> Self {
        match random.u32(..100) {
            0..4 => Self::Missed,
            4..12 => Self::Budget(random.u64(3..40)),
            12..16 => Self::Deadline(random.u32(1..40)),
            16..24 => Self::Killed { at: random.u32(1..40), is_resumed: random.bool() },
            24 if random.bool() => Self::ClockAhead,
            24 => Self::ClockBehind,
            _ => Self::Whole,
        }
    }
}

struct Site {
    council: Arc<Mutex<Council>>,
    server: Rc<Server>,
    expectation: Expectation,
}

struct Estate {
    world: World,
    sites: Vec<Site>,
    /// What a program that reads only `export --after` holds, and how far it has read.
    replica: BTreeMap<String, Value>,
    seq: u64,
    /// What has happened, to be shown if the model is not met.
    story: Vec<String>,
}

impl Estate {
    fn new(random: &mut Rng) -> Self {
        let world = World::new();
        let site = |number: u8| {
            let server = world.server(2 + number);
            let council = Arc::new(Mutex::new(Council::new(number, server.url(""), random.fork())));
            let served = council.clone();
            server.handle(move |request| Some(served.lock().unwrap().answer(&request.target)));
            Site { council, server, expectation: Expectation::default() }
        };
        Self { sites: (0..3).map(site).collect(), world, replica: BTreeMap::new(), seq: 0, story: Vec::new() }
    }

    /// The true time is put forward, so that a wrong clock can be behind it.
    fn clock(&self, error_in_days: i32) -> Clock {
        self.world.clock.clone().put_forward(DAY * (400 + error_in_days).unsigned_abs())
    }

    /// Says whether every site was checked in full.
    fn crawl(&self, night: Night) -> bool {
        let (requests, clock) = (Cell::new(0), self.clock(0));
        let reaches = move |at| requests.replace(requests.get() + 1) == at;
        let crawl = |options: Options, clock| self.world.crawl_until(&options, clock, || false);
        let ended = match night {
            Night::Missed => return false,
            Night::Whole => crawl(Options::default(), clock),
            Night::ClockAhead => crawl(Options::default(), self.clock(365)),
            Night::ClockBehind => crawl(Options::default(), self.clock(-365)),
            Night::Budget(most) => crawl(Options { max_requests: Some(most), ..Options::default() }, clock),
            Night::Deadline(at) => {
                let (options, jumped) =
                    (Options { deadline: Some(clock.now() + HOUR), ..Options::default() }, clock.clone());
                self.world.crawl_until(&options, clock, move || {
                    reaches(at).then(|| jumped.jump(HOUR * 2));
                    false
                })
            }
            Night::Killed { at, is_resumed } => {
                let ended = self.world.crawl_until(&Options::default(), clock.clone(), move || reaches(at));
                ended.or_else(|| is_resumed.then(|| crawl(Options::default(), clock))?)
            }
        };
        let faults = ended.as_ref().map(|night| serde_json::json!(night.report)["faults"].take());
        assert!(faults.iter().all(|faults| faults == &serde_json::json!([])), "{faults:?}");
        ended.is_some() && !matches!(night, Night::Budget(_) | Night::Deadline(_))
    }

    fn live_through(&mut self, day: u32, night: Night) -> Result<(), String> {
        let (mut allowlist, mut exclusions) = (String::new(), String::new());
        for Site { council, .. } in &self.sites {
            let mut council = council.lock().unwrap();
            let events = if day == 0 { Vec::new() } else { council.pass_a_day() };
            self.story.extend(events.iter().map(|event| format!("day {day}, {}: {event}", council.id)));
            allowlist += &council.entry();
            exclusions += &council.exclusion();
        }
        self.world.allowlist(&(allowlist + &exclusions));
        if night != Night::Whole {
            self.story.push(format!("day {day}: {night:?}"));
        }
        let connections =
            |sites: &[Site]| sites.iter().map(|site| site.server.connections()).collect::<Vec<_>>();
        let before = connections(&self.sites);
        let is_whole = self.crawl(night);
        let after = connections(&self.sites);

        let store = Store::open(&self.world.path("data")).unwrap();
        let Allowlist { exclusions, .. } = Allowlist::load(&self.world.path("sites.toml")).unwrap();
        store.apply_exclusions(&exclusions, self.clock(0).now()).unwrap();
        let (feed, export) = (rows(&store, Selection::After(self.seq)), rows(&store, Selection::Live));
        self.feed_replica(&feed);
        if self.replica != export.iter().map(|row| (row["url"].to_string(), lasting(row))).collect() {
            return Err("the replica differs from the export".to_owned());
        }
        for (place, Site { council, expectation, .. }) in self.sites.iter_mut().enumerate() {
            let council = council.lock().unwrap();
            let of_site = |rows: &[Value]| {
                rows.iter().filter(|row| row["site"] == *council.id).cloned().collect::<Vec<_>>()
            };
            let (health, _) = store.site_health(&council.id).unwrap();
            let night = expectation::Night {
                day,
                is_whole,
                has_true_clock: !matches!(night, Night::ClockAhead | Night::ClockBehind),
                was_asked: before[place] != after[place],
                feed: of_site(&feed),
                export: of_site(&export),
                health,
            };
            expectation.check(&council, &night).map_err(|fault| format!("{}: {fault}", council.id))?;
        }
        Ok(())
    }

    fn feed_replica(&mut self, feed: &[Value]) {
        for row in feed {
            self.seq = row["seq"].as_u64().unwrap();
            self.replica.remove(&row["url"].to_string());
            self.replica.extend((row["state"] == "live").then(|| (row["url"].to_string(), lasting(row))));
        }
    }
}

/// What `export` would print. Starting the program for it would double the time of a night.
fn rows(store: &Store, selection: Selection) -> Vec<Value> {
    let mut rows = Vec::new();
    let take = |row: ExportRow| {
        rows.push(serde_json::json!(row.with_text()));
        Ok::<_, gleaner::store::Error>(())
    };
    store.each_row(selection, &Default::default(), take).unwrap();
    rows
}

/// A row less the one field that may change with no entry in the feed.
fn lasting(row: &Value) -> Value {
    let mut row = row.clone();
    row["last_checked"].take();
    row
}

fn live_a_year(seed: u64, nights: u32) -> Result<(), String> {
    let mut random = Rng::with_seed(seed);
    let (mut estate, mut last_wrong_clock) = (Estate::new(&mut random), 0);
    for day in 0..nights {
        let mut night = if day == 0 { Night::Whole } else { Night::choose(&mut random) };
        // A clock is known to be wrong by the runs around it.
        if matches!(night, Night::ClockAhead | Night::ClockBehind)
            && day < std::mem::replace(&mut last_wrong_clock, day) + 10
        {
            night = Night::Whole;
        }
        if let Err(fault) = estate.live_through(day, night) {
            let story = estate.story[estate.story.len().saturating_sub(120)..].join("\n");
            let kept = estate.world.folder.keep();
            std::fs::write(kept.join("story"), story).unwrap();
            return Err(format!("seed {seed}, day {day}, {fault} (see {})", kept.display()));
        }
        estate.world.clock.jump(DAY);
    }
    estate.world.stdout(&["verify"]);
    Ok(())
}

#[test]
fn the_harvest_stays_true_night_after_night() {
    let setting = |name: &str, default: &str| std::env::var(name).unwrap_or(default.to_owned());
    let (seeds, nights) =
        (setting("GLEANER_SEEDS", "0..2"), setting("GLEANER_NIGHTS", "60").parse().unwrap());
    let (start, end) = seeds.split_once("..").unwrap();
    let seeds = Range::<u64> { start: start.parse().unwrap(), end: end.parse().unwrap() };
    let years = seeds.map(|seed| live_a_year(seed, nights).map(|()| format!("seed {seed} held")));
    let years = years.inspect(|(Ok(outcome) | Err(outcome))| println!("{outcome}"));
    assert_eq!(years.filter(Result::is_err).count(), 0);
}
