//! All SQL. One SQLite file holds everything, and `schema.sql` describes it.

mod apply;
mod bodies;
mod boilerplate;
mod browse;
mod catalogue;
mod dates;
mod editions;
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
mod open;
mod purge;
mod requests;
mod resources;
mod runs;
mod scans;
mod schools;
mod search;
mod segments;
mod sites;
mod suggestions;
mod tallies;
mod upkeep;
mod urls;
mod values;
mod versions;

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;

use rusqlite::{Connection, ErrorCode, OptionalExtension, Params, Row};

pub use bodies::{Packed, sha256};
pub use browse::{ChangeFilter, ChangeSummary, UrlSummary, Window};
pub use editions::Summary;
pub use feed::{ExportRow, Original, Selection};
pub use findings::{FindingRow, LastVisit, PageScore};
pub use health::{Mute, Overdue, SiteRow, TroubleRow, VisitSummary};
pub use history::{PagedText, Version};
pub use learnt::Learnt;
pub use links::SkippedLink;
pub use lock::CrawlLock;
pub use open::log_size;
pub use purge::Holdings;
pub use requests::{LoggedRequest, Route};
pub use resources::{Compressed, Resource};
pub use runs::{Delivery, Run, RunState, Totals};
pub use scans::LoggedScan;
pub use schools::{Unseen, UnseenPage};
pub use search::{Hit, MOST_COUNTED, Results};
pub use sites::{SiteMemory, VisitRow};
pub use suggestions::UnlistedHost;
pub use tallies::{ChangeRow, SiteTally};
pub use upkeep::Verification;
pub use versions::{CurrentVersion, VersionSource};

use crate::catalogue::topic::TopicFinder;
pub use crate::jobs::JobStanding;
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
    #[error(
        "{} is from an older gleaner, and this user cannot write to it to bring it up to date. Run `gleaner status` \
         once as a user who can, or copy its folder to a writable place and set `data` to the copy",
        .0.display()
    )]
    OlderAndReadOnly(PathBuf),
    #[error(
        "the store is read-only for this user, and this command writes to it. Run it as the store's owner"
    )]
    ReadOnly,
    #[error(
        "the store was written to while this user, who cannot lock it, was reading it. Run the command again"
    )]
    ChangedMeanwhile,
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
            Some(ErrorCode::ReadOnly) => Self::ReadOnly,
            _ => Self::Sqlite(cause),
        }
    }
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

pub struct Store {
    db: Connection,
    unlocked: Option<open::Unlocked>,
    /// Built from the stored topic words when it is first needed.
    topic_finder: RefCell<Option<Rc<TopicFinder>>>,
}

impl Store {
    fn on(db: Connection) -> Self {
        Self { db, unlocked: None, topic_finder: RefCell::default() }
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
        self.checked(self.db.prepare_cached(sql)?.query_row(values, read))
    }

    fn optional<T>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        self.checked(self.db.prepare_cached(sql)?.query_row(values, read).optional())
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
        self.checked(self.db.prepare_cached(sql)?.query_map(values, read)?.collect())
    }

    fn checked<T>(&self, read: rusqlite::Result<T>) -> Result<T> {
        self.check_unchanged()?;
        Ok(read?)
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
