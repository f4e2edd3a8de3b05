//! Mending the dates that a clock in the future wrote.

use rusqlite::params;

use super::{Result, RunId, Store};
use crate::lifecycle::{Event, Facts};
use crate::time::Timestamp;

/// Every date outside the `url` table that something waits on, or that is shown.
const DATES: [(&str, &str); 12] = [
    ("finding", "found_at"),
    ("request", "time"),
    ("run", "started_at"),
    ("run", "finished_at"),
    ("site", "last_visited"),
    ("site", "health_since"),
    ("site", "oldest_check"),
    ("host", "trust_since"),
    ("host", "next_request"),
    ("family", "since"),
    ("resource", "checked_at"),
    ("version", "fetched_at"),
];

impl Store {
    /// When each of the latest runs ended, or else began, the latest first.
    pub fn run_times(&self) -> Result<Vec<Timestamp>> {
        let sql = "SELECT coalesce(finished_at, started_at) FROM run ORDER BY id DESC LIMIT 1000";
        self.all(sql, [], |row| row.get(0))
    }

    pub fn start_of_run_before(&self, run: RunId) -> Result<Option<Timestamp>> {
        self.optional("SELECT started_at FROM run WHERE id < ? ORDER BY id DESC LIMIT 1", [run], |row| {
            row.get(0)
        })
    }

    /// Makes every date after `now` into `to`.
    pub fn redate(&self, to: Timestamp, now: Timestamp) -> Result<()> {
        self.write(|| {
            let facts = Facts { run: self.present_run()?, now };
            let sql = "SELECT id FROM url WHERE max(first_seen, coalesce(last_tried, 0), coalesce(last_changed, 0),
                       coalesce(unlinked_since, 0), coalesce(trouble_since, 0), coalesce(unreachable_since, 0)) > ?";
            for id in self.all(sql, [now], |row| row.get(0))? {
                self.apply(id, Event::Redated(to), facts)?;
            }
            for (table, column) in DATES {
                self.execute(&format!("UPDATE {table} SET {column} = ? WHERE {column} > ?"), params![to, now])?;
            }
            let sql = "UPDATE job_site SET last_visit = json_set(last_visit, '$.at', ?) WHERE last_visit ->> 'at' > ?";
            self.execute(sql, [to.to_string(), now.to_string()])?;
            // A run that the wrong clock left open must not be taken for tonight's.
            self.execute("UPDATE run SET deadline = ? WHERE state = 'open'", [to]).map(drop)
        })
    }
}
