//! Looking after the store: copying it, checking it and pruning it.

use std::io;
use std::path::Path;

use rusqlite::params;

use super::bodies::sha256;
use super::{Error, Result, Store};
use crate::config::Retention;
use crate::lifecycle::{BodyId, VersionId};
use crate::time::Timestamp;

/// Versions deleted in one transaction, so that nobody else waits long to write.
const PRUNED_AT_ONCE: usize = 500;

/// Queries that each find nothing in a sound store.
const FAULTS: [&str; 6] = [
    "SELECT integrity_check FROM pragma_integrity_check WHERE integrity_check != 'ok'",
    "SELECT format('a row of `%s` refers to a missing row of `%s`', \"table\", parent) FROM pragma_foreign_key_check",
    "SELECT url || ' has validators but no body' FROM url
     WHERE body IS NULL AND (etag IS NOT NULL OR last_modified IS NOT NULL)",
    "SELECT url || ' lacks its current version' FROM url WHERE version > 0
     AND NOT EXISTS (SELECT 1 FROM version WHERE version.url = url.id AND number = url.version)",
    "SELECT url || ' has a version later than its current one' FROM url
     WHERE EXISTS (SELECT 1 FROM version WHERE version.url = url.id AND number > url.version)",
    "SELECT url || ' is out of step with the search index' FROM url
     WHERE coalesce(seq, 0) <= (SELECT indexed_seq FROM store)
     AND (state = 'live') != (id IN (SELECT search_entry.url FROM search_entry))",
];

#[derive(Debug, Default)]
pub struct Verification {
    pub bodies: u64,
    pub bytes: u64,
    pub faults: Vec<String>,
}

impl Store {
    /// Writes a copy of the store as it stands at one moment. `file` appears only once it is whole.
    pub fn back_up(&self, file: &Path) -> Result<()> {
        let unusable = |cause| Error::File(file.to_owned(), cause);
        let file = std::path::absolute(file).map_err(unusable)?;
        // The error's own words would name the temporary file, which means nothing to the operator.
        let partial = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(&file))
            .map_err(|cause| unusable(cause.kind().into()))?;
        let name = partial.path().to_str().ok_or_else(|| unusable(io::ErrorKind::InvalidFilename.into()))?;
        self.db.execute("VACUUM INTO ?", [name])?;
        self.check_unchanged()?;
        partial.as_file().sync_all().map_err(unusable)?;
        partial.persist(&file).map_err(|failure| unusable(failure.error))?;
        Ok(())
    }

    /// Checks the file's structure, that its tables agree, and every body against its hash.
    pub fn verify(&self) -> Verification {
        let mut verification = Verification::default();
        for sql in FAULTS {
            match self.all(sql, [], |row| row.get::<_, String>(0)) {
                Ok(faults) => verification.faults.extend(faults),
                Err(cause) => verification.faults.push(unreadable(&cause)),
            }
        }
        if let Err(cause) = self.verify_bodies(&mut verification) {
            verification.faults.push(unreadable(&cause));
        }
        verification.faults.dedup();
        verification
    }

    fn verify_bodies(&self, verification: &mut Verification) -> Result<()> {
        let mut statement = self.db.prepare("SELECT id, sha256, size FROM body")?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            let (id, hash, size): (BodyId, Vec<u8>, usize) = row.try_into()?;
            verification.bodies += 1;
            verification.bytes += size as u64;
            if !self.body(id).is_ok_and(|body| body.len() == size && sha256(&body)[..] == hash) {
                let sql = "SELECT url FROM url WHERE body = ?1 OR rendered = ?1
                           OR id IN (SELECT url FROM version WHERE body = ?1)";
                let urls: Vec<String> = self.all(sql, [id], |row| row.get(0))?;
                verification.faults.push(format!("body {id} does not match its hash: {}", urls.join(" ")));
            }
        }
        Ok(())
    }

    /// Deletes the versions that `retention` does not keep, and returns how many. The current one always stays.
    pub fn prune(&self, retention: Retention, now: Timestamp) -> Result<usize> {
        let sql = "SELECT old.id, old.body FROM url
                   CROSS JOIN version old ON old.url = url.id AND old.number <= url.version - ?1
                   CROSS JOIN version next ON next.url = url.id AND next.number = old.number + 1
                   WHERE url.version > ?1 AND next.fetched_at <= ?2 ORDER BY url.id, old.number";
        let values = params![retention.versions.get(), now - retention.time];
        let outlived: Vec<(VersionId, BodyId)> = self.all(sql, values, |row| row.try_into())?;
        for batch in outlived.chunks(PRUNED_AT_ONCE) {
            self.write(|| {
                batch.iter().try_for_each(|&(version, body)| {
                    self.execute("DELETE FROM version WHERE id = ?", [version])?;
                    self.release_body(body)
                })
            })?;
        }
        Ok(outlived.len())
    }
}

fn unreadable(error: &Error) -> String {
    format!("part of the store cannot be read: {}", std::error::Error::source(error).unwrap_or(error))
}
