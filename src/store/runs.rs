//! Runs, their reports and the outbox.

use rusqlite::{Row, params};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr};

use super::values::{Json, Lenient};
use super::{Result, Store};
use crate::lifecycle::RunId;
use crate::time::Timestamp;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum RunState {
    /// Running, or interrupted and not yet resumed.
    #[default]
    Open,
    Finished,
    /// Interrupted, and closed by a crawl that could not resume it.
    Abandoned,
    Failed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display, EnumString, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Delivery {
    /// There were no email settings.
    Unaddressed,
    Waiting,
    Sent,
    /// The mail server refused it for good, so it is not offered again.
    Refused,
}

#[derive(Clone, Debug)]
pub struct Run {
    pub id: RunId,
    pub state: RunState,
    pub started_at: Timestamp,
    pub finished_at: Option<Timestamp>,
    /// The ids asked for, sorted and joined by spaces. Empty for the whole allowlist.
    pub sites: String,
    pub deadline: Option<Timestamp>,
    pub max_requests: Option<u64>,
    pub totals: Option<Totals>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Totals {
    pub requests: u64,
    pub bytes: u64,
    pub new: u64,
    pub changed: u64,
    pub unchanged: u64,
    pub gone: u64,
    pub blocked: u64,
    pub failed: u64,
    pub deferred: u64,
}

impl std::iter::Sum for Totals {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |a, b| Self {
            requests: a.requests + b.requests,
            bytes: a.bytes + b.bytes,
            new: a.new + b.new,
            changed: a.changed + b.changed,
            unchanged: a.unchanged + b.unchanged,
            gone: a.gone + b.gone,
            blocked: a.blocked + b.blocked,
            failed: a.failed + b.failed,
            deferred: a.deferred + b.deferred,
        })
    }
}

macro_rules! runs {
    ($rest:literal) => {
        concat!(
            "SELECT id, state, started_at, finished_at, sites, deadline, max_requests, totals FROM run ",
            $rest
        )
    };
}

fn run(row: &Row) -> rusqlite::Result<Run> {
    let (id, state, started_at, finished_at, sites, deadline, max_requests, totals) = row.try_into()?;
    let totals = Option::and_then(totals, |Lenient(totals)| totals);
    Ok(Run { id, state, started_at, finished_at, sites, deadline, max_requests, totals })
}

impl Store {
    pub fn start_run(&self, now: Timestamp, sites: &str) -> Result<Run> {
        self.execute(
            "INSERT INTO run (state, started_at, sites) VALUES ('open', ?, ?)",
            params![now, sites],
        )?;
        self.one(runs!("WHERE id = ?"), [self.db.last_insert_rowid()], run)
    }

    pub fn save_limits(&self, run: &Run) -> Result<()> {
        let sql = "UPDATE run SET deadline = ?, max_requests = ? WHERE id = ?";
        self.execute(sql, params![run.deadline, run.max_requests, run.id])?;
        Ok(())
    }

    pub fn open_run(&self) -> Result<Option<Run>> {
        self.optional(runs!("WHERE state = 'open' ORDER BY id"), [], run)
    }

    pub fn last_run(&self) -> Result<Option<Run>> {
        self.optional(runs!("ORDER BY id DESC"), [], run)
    }

    /// The last that was asked for the whole allowlist, and got as far as entering its sites.
    pub fn last_whole_run(&self) -> Result<Option<Run>> {
        self.optional(
            runs!(
                "WHERE sites = '' AND EXISTS (SELECT 1 FROM visit WHERE visit.run = run.id) ORDER BY id DESC"
            ),
            [],
            run,
        )
    }

    /// The beginning of time, if no run came before it.
    pub fn end_of_run_before(&self, run: RunId) -> Result<Timestamp> {
        let sql = "SELECT coalesce(finished_at, started_at) FROM run WHERE id < ? ORDER BY id DESC";
        Ok(self.optional(sql, [run], |row| row.get(0))?.unwrap_or_default())
    }

    /// When a run last finished.
    pub fn last_success(&self) -> Result<Option<Timestamp>> {
        self.one("SELECT max(finished_at) FROM run WHERE state = 'finished'", [], |row| row.get(0))
    }

    /// The newest first.
    pub fn recent_runs(&self, count: u32) -> Result<Vec<Run>> {
        self.all(runs!("ORDER BY id DESC LIMIT ?"), [count], run)
    }

    /// The run that a change made now belongs to: the open one, or else the next.
    pub fn present_run(&self) -> Result<RunId> {
        let sql =
            "SELECT coalesce((SELECT id FROM run WHERE state = 'open'), (SELECT max(id) + 1 FROM run), 1)";
        self.one(sql, [], |row| row.get(0))
    }

    pub fn requests_spent(&self, run: RunId) -> Result<u64> {
        self.one("SELECT coalesce(sum(requests), 0) FROM visit WHERE run = ?", [run], |row| row.get(0))
    }

    /// A run is closed and its report queued together, so that none goes unreported.
    pub fn close_run(&self, run: &Run, report: &impl Serialize, delivery: Delivery) -> Result<()> {
        self.update_index()?;
        self.merge_index()?;
        self.write(|| {
            let cut_short = "SELECT site FROM visit WHERE run = ? AND requests > 0 AND NOT is_complete";
            for site in self.all(cut_short, [run.id], |row| row.get::<_, String>(0))? {
                self.recount(&site)?;
            }
            let sql = "UPDATE run SET state = ?, finished_at = ?, totals = ? WHERE id = ?";
            self.execute(sql, params![run.state, run.finished_at, Json(run.totals), run.id])?;
            self.execute(
                "INSERT INTO report (run, delivery, json) VALUES (?, ?, ?)",
                params![run.id, delivery, Json(report)],
            )?;
            Ok(())
        })
    }

    /// None too if it does not decode.
    pub fn report<Report: DeserializeOwned>(&self, run: RunId) -> Result<Option<Report>> {
        self.lenient("SELECT json FROM report WHERE run = ?", [run])
    }

    /// A run that has a report, or else the latest that has, and what has become of that report.
    pub fn reported_run(&self, id: Option<RunId>) -> Result<Option<(Run, Delivery)>> {
        let sql = "SELECT run, delivery FROM report WHERE run = coalesce(?, (SELECT max(run) FROM report))";
        let found: Option<(RunId, Delivery)> = self.optional(sql, [id], |row| row.try_into())?;
        found.map(|(id, delivery)| Ok((self.one(runs!("WHERE id = ?"), [id], run)?, delivery))).transpose()
    }

    /// The recipients who still wait for a report that others have had.
    pub fn owed_to(&self, run: RunId) -> Result<Option<Vec<String>>> {
        self.lenient("SELECT owed_to FROM report WHERE run = ?", [run])
    }

    /// What the mail server said in refusing the latest report, or one of its recipients.
    pub fn last_refusal(&self) -> Result<Option<String>> {
        Ok(self
            .optional("SELECT refusal FROM report ORDER BY run DESC", [], |row| {
                row.get::<_, Option<String>>(0)
            })?
            .flatten())
    }

    /// The runs whose reports wait to be delivered, the oldest first.
    pub fn outbox(&self) -> Result<Vec<RunId>> {
        self.all("SELECT run FROM report WHERE delivery = 'waiting' ORDER BY run", [], |row| row.get(0))
    }

    /// With no `owed_to`, a report that is waiting is owed to every recipient.
    pub fn set_delivery(
        &self,
        run: RunId,
        delivery: Delivery,
        owed_to: Option<&[String]>,
        refusal: Option<&str>,
    ) -> Result<()> {
        let sql = "UPDATE report SET delivery = ?, owed_to = ?, refusal = ? WHERE run = ?";
        self.execute(sql, params![delivery, owed_to.map(Json), refusal, run]).map(drop)
    }
}
