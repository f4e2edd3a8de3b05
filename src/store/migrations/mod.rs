//! Bringing a store of any released format up to this one, in one transaction.

use rusqlite::params;
use url::Url;

use super::{Result, Store, UrlId};
use crate::canonical::{self, identity};

pub(super) const FORMAT_VERSION: u32 = 2;
pub(super) const SCHEMA: &str = include_str!("../../../schema.sql");

impl Store {
    pub(super) fn format(&self) -> Result<u32> {
        Ok(self.db.pragma_query_value(None, "user_version", |row| row.get(0))?)
    }

    pub(super) fn is_up_to_date(&self) -> Result<bool> {
        Ok(self.format()? == FORMAT_VERSION && self.key_version()? == canonical::KEY_VERSION)
    }

    /// Writes nothing to a store that is up to date.
    pub(super) fn migrate(&self) -> Result<()> {
        if self.is_up_to_date()? {
            return Ok(());
        }
        self.write(|| {
            // Another command may have done it while this one waited to write.
            let found = self.format()?;
            match found {
                0 => self.db.execute_batch(SCHEMA)?,
                1 => {
                    self.db.execute_batch(include_str!("1-to-2.sql"))?;
                    self.mend_lost_versions()?;
                }
                _ => {}
            }
            self.db.pragma_update(None, "user_version", FORMAT_VERSION)?;
            self.make_keys_again()
        })
    }

    /// Format 1 could leave a row behind its own latest version, which stopped every later run.
    fn mend_lost_versions(&self) -> Result<()> {
        let sql = "UPDATE url SET version = (SELECT max(number) FROM version WHERE version.url = url.id)
                   WHERE EXISTS (SELECT 1 FROM version WHERE version.url = url.id AND number > url.version)
                   RETURNING id, state = 'live'";
        let mended: Vec<(UrlId, bool)> = self.all(sql, [], |row| row.try_into())?;
        mended.into_iter().filter(|(_, is_live)| *is_live).try_for_each(|(id, _)| self.announce(id))
    }

    fn key_version(&self) -> Result<u32> {
        self.one("SELECT key_version FROM store", [], |row| row.get(0))
    }

    /// A row whose new key is taken keeps its old one, and is in time found to be unlinked.
    fn make_keys_again(&self) -> Result<()> {
        if self.key_version()? == canonical::KEY_VERSION {
            return Ok(());
        }
        let sql = "SELECT id, url, key FROM url WHERE instr(url, '?') OR key != url";
        let rows: Vec<(UrlId, Url, String)> = self.all(sql, [], |row| row.try_into())?;
        for (id, url, _) in rows.iter().filter(|(_, url, key)| identity(url) != *key) {
            self.execute("UPDATE OR IGNORE url SET key = ? WHERE id = ?", params![identity(url), id])?;
        }
        self.execute("UPDATE store SET key_version = ?", [canonical::KEY_VERSION]).map(drop)
    }
}
