//! Opening the store: to write where this user may, and otherwise only to read.

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};
use rustix::fs::{Access, access};
use url::Url;

use super::{Error, FILE_NAME, FORMAT_VERSION, Result, Store};
use crate::large::blocking;

/// The file of a store that is read without locks, and when it was last written.
pub(super) struct Unlocked {
    path: PathBuf,
    modified: Option<SystemTime>,
}

impl Store {
    /// Opens the store in the folder `data` for writing, making it if need be.
    pub fn create(data: &Path) -> Result<Self> {
        std::fs::create_dir_all(data).map_err(|cause| Error::File(data.to_owned(), cause))?;
        if !is_writable(data) {
            return Err(Error::ReadOnly);
        }
        let path = data.join(FILE_NAME);
        let store = Self::around(Connection::open(&path)?, &path, None)?;
        // A commit survives the death of the process at once, and a power cut from the next checkpoint.
        store.db.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;
             PRAGMA wal_autocheckpoint = 8000; PRAGMA journal_size_limit = 64000000;",
        )?;
        store.migrate()?;
        Ok(store)
    }

    /// Opens a store that a crawl has made.
    pub fn open(data: &Path) -> Result<Self> {
        Self::open_if_made(data)?.ok_or_else(|| Error::Missing(data.to_owned()))
    }

    pub fn open_if_made(data: &Path) -> Result<Option<Self>> {
        let path = data.join(FILE_NAME);
        match path.metadata() {
            Err(cause) if cause.kind() == ErrorKind::PermissionDenied => Err(Error::File(path, cause)),
            Ok(file) if file.len() > 0 && is_writable(data) => Self::create(data).map(Some),
            Ok(file) if file.len() > 0 => Self::open_read_only(&path).map(Some),
            // An empty file is being made just now. To open it too would fail one of us, as SQLite waits for
            // no lock while it turns WAL on.
            _ => Ok(None),
        }
    }

    pub fn is_read_only(&self) -> bool {
        self.db.is_readonly("main").unwrap_or(false)
    }

    /// SQLite's locks are in the `-shm` file, which is there only while a writer has the store open, or after a
    /// crash. We never make one: the store's owner could not write to a file of ours.
    fn open_read_only(path: &Path) -> Result<Self> {
        let unusable = |cause| Error::File(path.to_owned(), cause);
        access(path, Access::READ_OK).map_err(|cause| unusable(cause.into()))?;
        let path = path.canonicalize().map_err(unusable)?;
        let unlocked = Unlocked { modified: modified(&path), path: path.clone() };
        let has =
            |ending: &str| Path::new(&[path.as_os_str(), ending.as_ref()].join(OsStr::new(""))).exists();
        let store = match (has("-wal"), has("-shm")) {
            (true, true) => Self::around(connect_to_read(&path, "mode=ro")?, &path, None)?,
            (false, _) => Self::around(connect_to_read(&path, "immutable=1")?, &path, Some(unlocked))?,
            (true, false) => {
                // In this mode SQLite indexes the log in its own memory.
                let db = connect_to_read(&path, "mode=ro&vfs=unix-none")?;
                db.execute_batch("PRAGMA locking_mode = EXCLUSIVE")?;
                Self::around(db, &path, Some(unlocked))?
            }
        };
        if store.is_up_to_date()? { Ok(store) } else { Err(Error::OlderAndReadOnly(path)) }
    }

    fn around(db: Connection, path: &Path, unlocked: Option<Unlocked>) -> Result<Self> {
        db.busy_timeout(Duration::from_secs(60))?;
        db.set_prepared_statement_cache_capacity(128);
        let store = Self { unlocked, ..Self::on(db) };
        let found = store.format()?;
        if found > FORMAT_VERSION {
            return Err(Error::Newer { path: path.to_owned(), found });
        }
        store.db.execute_batch("PRAGMA cache_size = -8000")?;
        Ok(store)
    }

    /// What is read without locks is sound only if nobody has written to the file since it was opened.
    pub(super) fn check_unchanged(&self) -> Result<()> {
        match &self.unlocked {
            Some(file) if modified(&file.path) != file.modified => Err(Error::ChangedMeanwhile),
            _ => Ok(()),
        }
    }

    /// Does `read` on another thread, with a connection of its own. It sees what has been committed.
    pub async fn read_apart<T: Send + 'static>(
        &self,
        read: impl FnOnce(&Store) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let Some(path) = self.db.path().map(PathBuf::from) else { return read(self) };
        blocking(move || {
            let db = Connection::open_with_flags(
                &path,
                OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX,
            )?;
            let store = Self::around(db, &path, None)?;
            // Each page is read once, so a cache would only take memory.
            store.db.execute_batch("PRAGMA cache_size = -500")?;
            read(&store)
        })
        .await
    }

    pub fn pages_awaiting_checkpoint(&self) -> Result<u32> {
        let (_, written, moved): (bool, i64, i64) =
            self.one("PRAGMA wal_checkpoint(NOOP)", [], |row| row.try_into())?;
        Ok(u32::try_from(written - moved).unwrap_or(0))
    }

    /// Moves the write-ahead log into the file on another thread. Left to SQLite, a commit would wait for the disk.
    pub async fn checkpoint(&self) {
        let Some(path) = self.db.path().map(PathBuf::from) else { return };
        let work =
            move || Connection::open(path)?.query_row("PRAGMA wal_checkpoint(PASSIVE)", [], |_| Ok(()));
        // If it fails, a later commit tries again, and reports the cause.
        let _ = blocking(work).await;
    }
}

/// The size in bytes of the write-ahead log of the store in `data`.
pub fn log_size(data: &Path) -> u64 {
    data.join(format!("{FILE_NAME}-wal")).metadata().map_or(0, |log| log.len())
}

fn is_writable(data: &Path) -> bool {
    let may_write = |path: &Path| access(path, Access::WRITE_OK).is_ok() || !path.exists();
    may_write(data) && may_write(&data.join(FILE_NAME))
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|file| file.modified()).ok()
}

/// `options` are those of SQLite's `file:` addresses.
fn connect_to_read(path: &Path, options: &str) -> Result<Connection> {
    let address = Url::from_file_path(path)
        .map_err(|()| Error::File(path.to_owned(), ErrorKind::InvalidFilename.into()))?;
    let flags =
        OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let db = Connection::open_with_flags(format!("{address}?{options}"), flags)?;
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    Ok(db)
}
