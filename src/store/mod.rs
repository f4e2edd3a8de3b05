//! All SQL. One SQLite file holds everything, and `schema.sql` describes it.

mod apply;
mod bodies;
mod browse;
mod dates;
mod exclusions;
mod feed;
mod findings;
mod health;
mod history;
mod hosts;
mod index;
mod learnt;
mod links;
mod lock;
mod migrations;
mod purge;
mod runs;
mod scans;
mod schools;
mod search;
mod sites;
mod snippets;
mod suggestions;
mod tallies;
mod upkeep;
mod urls;
mod values;
mod versions;

use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, OptionalExtension, Params, Row};

pub use bodies::{Packed, Resource, sha256};
pub use browse::{Listed, ListedChange, ListedTrouble, Window};
pub use feed::{ExportRow, Original, Selection};
pub use findings::{FindingRow, JobStanding, LastVisit, PageScore};
pub use health::{Mute, Overdue, SiteRow, TroubleRow, VisitSummary};
pub use history::{PagedText, Version};
pub use learnt::Learnt;
pub use links::SkippedLink;
pub use lock::CrawlLock;
pub use purge::Holdings;
pub use runs::{Delivery, Run, RunState, Totals};
pub use scans::{LoggedScan, ScanLimit};
pub use schools::ReportLead;
pub use search::{Hit, Matches, SearchFilter};
pub use sites::{SiteMemory, SiteStanding, VisitRow};
pub use suggestions::UnlistedHost;
pub use tallies::{ChangeRow, SiteTally};
pub use upkeep::Verdict;
pub use versions::{CurrentVersion, VersionSource};

pub use crate::lifecycle::{BodyId, ChangeKind, GoneReason, Outcome, Record, RunId, State, Trouble, UrlId};
use migrations::{FORMAT_VERSION, SCHEMA};

pub const FILE_NAME: &str = "gleaner.sqlite";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the disk is full, or cannot be written to ({0}). The store is intact: make room and run again")]
    DiskFull(rusqlite::Error),
    #[error("the store failed")]
    Sqlite(#[source] rusqlite::Error),
    #[error("{} is in format {found}, from a newer gleaner. It has not been touched: upgrade gleaner", path.display())]
    Newer { path: PathBuf, found: u32 },
    #[error("there is no harvest in {} yet. Run `gleaner crawl` first", .0.display())]
    Missing(PathBuf),
    #[error("cannot use {}", .0.display())]
    File(PathBuf, #[source] std::io::Error),
    #[error("a stored value is damaged: {0}. Run `gleaner verify`")]
    Damaged(String),
    #[error("a crawl is already running on this store: {0}")]
    Locked(String),
    #[error("another program is in the middle of reading the store")]
    BeingRead,
}

impl From<rusqlite::Error> for Error {
    fn from(cause: rusqlite::Error) -> Self {
        match cause.sqlite_error_code() {
            Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => Self::DiskFull(cause),
            _ => Self::Sqlite(cause),
        }
    }
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

pub struct Store {
    db: Connection,
}

impl Store {
    /// Opens the store in the folder `data`, making it if need be.
    pub fn create(data: &Path) -> Result<Self> {
        std::fs::create_dir_all(data).map_err(|cause| Error::File(data.to_owned(), cause))?;
        let path = data.join(FILE_NAME);
        let store = Self { db: Connection::open(&path)? };
        store.db.busy_timeout(Duration::from_secs(60))?;
        store.db.set_prepared_statement_cache_capacity(128);
        let found = store.format()?;
        if found > FORMAT_VERSION {
            return Err(Error::Newer { path, found });
        }
        // A commit survives the death of the process at once, and a power cut from the next checkpoint.
        store.db.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;
             PRAGMA wal_autocheckpoint = 8000; PRAGMA journal_size_limit = 64000000; PRAGMA cache_size = -8000;",
        )?;
        store.migrate()?;
        Ok(store)
    }

    /// Opens a store that a crawl has made.
    pub fn open(data: &Path) -> Result<Self> {
        Self::open_if_made(data)?.ok_or_else(|| Error::Missing(data.to_owned()))
    }

    /// An empty file is being made just now. To open it too would fail one of us, as SQLite waits for
    /// no lock while it turns WAL on.
    pub fn open_if_made(data: &Path) -> Result<Option<Self>> {
        data.join(FILE_NAME)
            .metadata()
            .is_ok_and(|file| file.len() > 0)
            .then(|| Self::create(data))
            .transpose()
    }

    /// Runs `work` as one transaction, or as part of the one in progress.
    pub fn write<T, E: From<Error>>(&self, work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        if !self.db.is_autocommit() {
            return work();
        }
        self.execute("BEGIN IMMEDIATE", [])?;
        let _unless_committed = RollBack(self);
        work().and_then(|value| Ok(self.execute("COMMIT", []).map(|_| value)?))
    }

    fn execute(&self, sql: &str, values: impl Params) -> Result<usize> {
        Ok(self.db.prepare_cached(sql)?.execute(values)?)
    }

    fn one<T>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<T> {
        Ok(self.db.prepare_cached(sql)?.query_row(values, read)?)
    }

    fn optional<T>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.db.prepare_cached(sql)?.query_row(values, read).optional()?)
    }

    /// One JSON value that can be worked out again, unless it is absent or does not decode.
    fn lenient<T: serde::de::DeserializeOwned>(&self, sql: &str, values: impl Params) -> Result<Option<T>> {
        Ok(self.optional(sql, values, |row| Ok(row.get::<_, values::Lenient<T>>(0)?.0))?.flatten())
    }

    fn all<T>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self.db.prepare_cached(sql)?.query_map(values, read)?.collect::<rusqlite::Result<_>>()?)
    }
}

/// Ends a transaction that is still open, after an error or a panic.
struct RollBack<'a>(&'a Store);

impl Drop for RollBack<'_> {
    fn drop(&mut self) {
        if !self.0.db.is_autocommit() {
            // The first error is the one worth telling.
            let _ = self.0.execute("ROLLBACK", []);
        }
    }
}
