//! One-page scans: their limits, which hold across processes, our copies of them, and bans.

use std::time::Duration;

use rusqlite::params;
use url::Url;

use super::values::Json;
use super::{Result, Store};
use crate::conduct::terms::{SCAN_KEPT_FOR, ScanLimit};
use crate::config::host_name;
use crate::jobs::scan::Scan;
use crate::time::{DAY, MINUTE, Timestamp};

/// A scan that began longer ago than this, and has not ended, died with its process.
const LONGEST_SCAN: Duration = MINUTE.saturating_mul(2);
/// Long enough to look into a complaint.
const LOGGED_FOR: Duration = DAY.saturating_mul(30);

#[derive(Clone, Copy)]
pub struct ScanId(i64);

pub struct LoggedScan {
    pub at: Timestamp,
    pub url: String,
    /// A keyed hash of the address that asked. The command line has none.
    pub requester: Option<String>,
    pub is_banned: bool,
}

impl Store {
    pub fn recent_scan(&self, url: &Url, now: Timestamp) -> Result<Option<Scan>> {
        let sql = "SELECT result FROM scan WHERE host = ? AND started_at > ? AND url = ? AND result IS NOT NULL ORDER BY id DESC";
        self.optional(sql, params![site_of(url), now - SCAN_KEPT_FOR, url], |row| {
            Ok(row.get::<_, Json<_>>(0)?.0)
        })
    }

    /// Counts and enters in one transaction, so that two processes cannot both take the last place.
    pub fn begin_scan(
        &self,
        url: &Url,
        requester: Option<&str>,
        now: Timestamp,
    ) -> Result<Result<ScanId, ScanLimit>> {
        self.write(|| {
            self.execute("DELETE FROM scan WHERE started_at < ?", [now - LOGGED_FOR])?;
            let sql = "SELECT count(*) FILTER (WHERE is_running), count(*) FILTER (WHERE started_at > ?)
                       FROM scan WHERE host = ? AND started_at > ?";
            let (running, recent): (u64, u64) =
                self.one(sql, params![now - MINUTE, site_of(url), now - LONGEST_SCAN], |row| row.try_into())?;
            if let Some(limit) = ScanLimit::reached_by(running, recent) {
                return Ok(Err(limit));
            }
            let sql = "INSERT INTO scan (host, url, requester, started_at) VALUES (?, ?, ?, ?)";
            self.execute(sql, params![site_of(url), url, requester, now])?;
            Ok(Ok(ScanId(self.db.last_insert_rowid())))
        })
    }

    /// `result` is kept to answer repeats.
    pub fn end_scan(&self, id: ScanId, result: Option<&Scan>) -> Result<()> {
        self.execute(
            "UPDATE scan SET is_running = 0, result = ? WHERE id = ?",
            params![result.map(Json), id.0],
        )
        .map(drop)
    }

    /// The newest first.
    pub fn scan_log(&self, most: u32) -> Result<Vec<LoggedScan>> {
        let sql = "SELECT started_at, url, requester, coalesce(requester IN (SELECT requester FROM ban), 0) FROM scan ORDER BY id DESC LIMIT ?";
        self.all(sql, [most], |row| {
            let (at, url, requester, is_banned) = row.try_into()?;
            Ok(LoggedScan { at, url, requester, is_banned })
        })
    }

    pub fn is_banned(&self, requester: &str) -> Result<bool> {
        self.one("SELECT EXISTS (SELECT 1 FROM ban WHERE requester = ?)", [requester], |row| row.get(0))
    }

    /// Says whether the requester is one that the log, or the list of bans, knows.
    pub fn set_banned(&self, requester: &str, is_banned: bool) -> Result<bool> {
        let sql = match is_banned {
            true => "REPLACE INTO ban SELECT DISTINCT requester FROM scan WHERE requester = ?",
            false => "DELETE FROM ban WHERE requester = ?",
        };
        Ok(self.execute(sql, [requester])? > 0)
    }
}

fn site_of(url: &Url) -> &str {
    host_name(url).trim_start_matches("www.")
}
