//! One crawl at a time on a store.

use std::fs::{File, TryLockError};
use std::io::{ErrorKind, Write};
use std::path::Path;

use super::{Error, Result};
use crate::time::Timestamp;

const FILE_NAME: &str = "crawl.lock";

/// Held until dropped, or until the process dies.
pub struct CrawlLock {
    file: File,
}

impl Drop for CrawlLock {
    fn drop(&mut self) {
        // Closing is not enough while a child that is being started still shares the file.
        let _ = self.file.unlock();
    }
}

impl CrawlLock {
    pub fn take(data: &Path, now: Timestamp) -> Result<Self> {
        let path = data.join(FILE_NAME);
        let unusable = |cause| Error::File(path.clone(), cause);
        std::fs::create_dir_all(data).map_err(|cause| Error::File(data.to_owned(), cause))?;
        let opened = File::options().create(true).append(true).open(&path);
        let mut file = opened.map_err(|cause| match cause.kind() {
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => Error::ReadOnly,
            _ => unusable(cause),
        })?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => {
                return Err(Error::Locked(std::fs::read_to_string(&path).unwrap_or_default()));
            }
            Err(TryLockError::Error(cause)) => return Err(unusable(cause)),
        }
        // The name is a courtesy. On a full disk the store has the clearer complaint.
        let holder = format!("process {}, started {now}", std::process::id());
        let _ = file.set_len(0).and_then(|()| file.write_all(holder.as_bytes()));
        Ok(Self { file })
    }

    /// Who last held the lock, if that process is still alive. Taking the lock to find out could
    /// turn away a crawl that is just starting.
    pub fn holder(data: &Path) -> Option<String> {
        let holder = std::fs::read_to_string(data.join(FILE_NAME)).ok()?;
        let id = holder.strip_prefix("process ")?.split(',').next()?.parse().ok()?;
        let probe = rustix::process::test_kill_process(rustix::process::Pid::from_raw(id)?);
        (probe != Err(rustix::io::Errno::SRCH)).then_some(holder)
    }
}
