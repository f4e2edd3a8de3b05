//! What the export must hold for one council, given all that has happened to it.

use std::collections::{BTreeMap, HashMap};

use gleaner::lifecycle::health::Health;
use serde_json::Value;

use super::council::{Council, Item, Outage, Presence};

/// So many rows that are out of date at once may be an event of the site, and may be doubted for longer.
const MANY: usize = 4;
const LONGEST_DOUBT_IN_DAYS: u32 = 28;

pub struct Night {
    pub day: u32,
    pub is_whole: bool,
    pub has_true_clock: bool,
    pub was_asked: bool,
    pub feed: Vec<Value>,
    pub export: Vec<Value>,
    pub health: Health,
}

/// A row whose address no longer gives it, or that nothing links to.
struct Outdated {
    cause: Cause,
    /// The first whole night on which the site was well, and how many there have been since it last was not.
    since: u32,
    nights: u32,
    is_one_of_many: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Cause {
    Redirected,
    Status(u16),
    CatchAll,
    Unlinked,
}

#[derive(Default)]
pub struct Expectation {
    /// Last night's export, by path.
    rows: BTreeMap<String, Value>,
    outdated: HashMap<String, Outdated>,
    missing_since: HashMap<String, u32>,
}

macro_rules! require {
    ($holds:expr, $($fault:tt)*) => {
        if !$holds {
            return Err(format!($($fault)*));
        }
    };
}

fn text(row: &Value) -> &str {
    row["text"].as_str().unwrap()
}

fn item_of<'a>(council: &'a Council, row: &Value) -> Option<&'a Item> {
    council.items.iter().find(|item| row["title"] == format!("SEND help in {}", item.name))
}

fn is_hub(row: &Value) -> bool {
    text(row).starts_with("# SEND Local Offer")
}

fn is_barred(council: &Council, path: &str) -> bool {
    council.excluded_path.as_ref().is_some_and(|(excluded, _)| excluded == path)
}

impl Expectation {
    pub fn check(&mut self, council: &Council, night: &Night) -> Result<(), String> {
        let path = |row: &Value| row["url"].as_str().unwrap().replace(&council.origin, "");
        let rows: BTreeMap<String, Value> = night.export.iter().map(|row| (path(row), row.clone())).collect();
        for row in night.feed.iter().filter(|row| row["state"] == "live") {
            let is_at_home = |item: &Item| item.path == path(row) || item.old_paths.contains(&path(row));
            let is_true = is_hub(row)
                || (item_of(council, row).is_some_and(is_at_home) && text(row).contains("revision"));
            // A new document that cannot be read is listed as such.
            let is_unread = row["text_status"] == "unreadable" && row["version"] == 1;
            require!(
                is_true || is_unread,
                "{} was published with a text that is not its own: {:.60}",
                path(row),
                text(row)
            );
        }
        let outage = council.outage.map(|(outage, _)| outage);
        if council.days_excluded > 0 {
            require!(!night.was_asked && rows.is_empty(), "it is excluded, and was asked or exported");
            *self = Self::default();
            return Ok(());
        }
        self.check_nothing_is_lost(council, &rows)?;
        match outage {
            None if night.is_whole => {
                self.check_all_is_fresh(council, &rows, night.day)?;
                self.check_the_outdated_leave(council, &rows, night)?;
                let is_lost =
                    council.listed != council.section && !council.redirects.contains_key(&council.listed);
                let is_in_doubt = self.outdated.values().any(|outdated| outdated.is_one_of_many);
                let is_fair = match night.health {
                    Health::Ok | Health::Thin => !is_lost,
                    Health::Moved => is_lost,
                    Health::Down => is_in_doubt,
                    _ => false,
                };
                require!(is_fair || !night.has_true_clock, "its health is {:?}", night.health);
            }
            None => {
                let is_back = |path: &String| {
                    council
                        .items
                        .iter()
                        .any(|item| item.path == *path && item.presence == Presence::Published)
                };
                self.outdated.retain(|path, _| !is_back(path));
            }
            Some(outage) => {
                self.outdated.clear();
                let is_told = !night.is_whole || outage == Outage::BrokenFiles || night.health != Health::Ok;
                require!(is_told, "its health is ok during {outage:?}");
            }
        }
        self.rows = rows;
        Ok(())
    }

    fn check_nothing_is_lost(&self, council: &Council, rows: &BTreeMap<String, Value>) -> Result<(), String> {
        let is_down = council.outage.is_some_and(|(outage, _)| outage != Outage::BrokenFiles);
        for (path, old) in self.rows.iter().filter(|(path, _)| !is_barred(council, path)) {
            let Some(new) = rows.get(path) else {
                // The allowlist no longer covers the old section.
                let is_out_of_scope = !path.starts_with(&council.listed) && !path.ends_with(".pdf");
                let is_there = |item: &&Item| {
                    item.presence == Presence::Published
                        && (item.path == *path || council.redirects.contains_key(path))
                        && !is_barred(council, &item.path)
                };
                let is_held =
                    |item: &Item| rows.values().any(|row| row["title"] == old["title"]) && item.path != *path;
                require!(!is_down || is_out_of_scope, "{path} left during an outage");
                require!(
                    is_out_of_scope || item_of(council, old).filter(is_there).is_none_or(is_held),
                    "{path} was lost"
                );
                continue;
            };
            let (is_same_text, is_same_version) =
                (old["text"] == new["text"], old["version"] == new["version"]);
            require!(is_same_text || !is_down, "{path} changed during an outage");
            let may_have_moved = item_of(council, new).is_none_or(|item| !item.old_paths.is_empty());
            require!(
                is_same_text == is_same_version || may_have_moved,
                "the version of {path} does not follow its text"
            );
        }
        Ok(())
    }

    fn check_all_is_fresh(
        &mut self,
        council: &Council,
        rows: &BTreeMap<String, Value>,
        day: u32,
    ) -> Result<(), String> {
        require!(rows.contains_key(&council.section), "its start page is missing");
        let published = council.items.iter().filter(|item| item.presence == Presence::Published);
        for item in published.filter(|item| !is_barred(council, &item.path)) {
            let Some(row) = rows.get(&item.path) else {
                // Outside the listed section, a link that has never led anywhere is tried weekly.
                let waited = day - *self.missing_since.entry(item.path.clone()).or_insert(day);
                require!(
                    council.listed != council.section && item.was_removed && waited < 7,
                    "{} is missing",
                    item.path
                );
                continue;
            };
            require!(text(row).contains(&format!("revision {} ", item.revision)), "{} is stale", item.path);
            require!(
                row["unreachable_since"].is_null() && row["unlinked_since"].is_null(),
                "{} is in doubt",
                item.path
            );
        }
        require!(!rows.keys().any(|path| is_barred(council, path)), "an excluded path is exported");
        Ok(())
    }

    fn check_the_outdated_leave(
        &mut self,
        council: &Council,
        rows: &BTreeMap<String, Value>,
        night: &Night,
    ) -> Result<(), String> {
        let cause = |path: &str| match council
            .items
            .iter()
            .find(|item| item.path == path)
            .map(|item| item.presence)
        {
            _ if path == council.section => None,
            Some(Presence::Published) => None,
            Some(Presence::Unlinked) => Some(Cause::Unlinked),
            Some(Presence::Removed { status, .. }) => Some(Cause::Status(status)),
            None => match council.redirects.get(path) {
                Some(to)
                    if rows.contains_key(to)
                        && council
                            .items
                            .iter()
                            .all(|item| item.path != *to || item.presence == Presence::Published) =>
                {
                    Some(Cause::Redirected)
                }
                Some(_) => Some(Cause::CatchAll),
                None if council.has_catch_all => Some(Cause::CatchAll),
                None => Some(Cause::Status(404)),
            },
        };
        let are_many = self
            .rows
            .keys()
            .chain(rows.keys().filter(|path| !self.rows.contains_key(*path)))
            .filter_map(|path| cause(path))
            .count()
            >= MANY;
        self.outdated.retain(|path, outdated| rows.contains_key(path) && cause(path) == Some(outdated.cause));
        for (path, cause) in rows.keys().filter_map(|path| Some((path, cause(path)?))) {
            let fresh = Outdated { cause, since: night.day, nights: 0, is_one_of_many: false };
            let outdated = self.outdated.entry(path.clone()).or_insert(fresh);
            outdated.nights += u32::from(night.has_true_clock);
            outdated.is_one_of_many |= are_many;
            let is_overdue = match cause {
                // A document's new address may be a retired edition, which comes back only after the settlement.
                Cause::Redirected => !path.ends_with(".pdf") || outdated.nights >= 2,
                Cause::Status(410) if !outdated.is_one_of_many => true,
                Cause::Status(_) if !outdated.is_one_of_many => outdated.nights >= 2,
                _ => night.day - outdated.since > LONGEST_DOUBT_IN_DAYS,
            };
            require!(
                !is_overdue || !night.has_true_clock,
                "{path} is still live: {cause:?} since day {}",
                outdated.since
            );
        }
        Ok(())
    }
}
