//! Taking what came from excluded hosts out of the harvest.

use super::{Result, RunState, Store, sha256};
use crate::config::Exclusions;
use crate::lifecycle::{Departure, Event, Facts, UrlId};
use crate::time::Timestamp;

impl Store {
    /// Going through the hosts takes longer than a search does, so between runs it is done once for each set
    /// of exclusions.
    pub fn apply_exclusions(&self, exclusions: &Exclusions, now: Timestamp) -> Result<()> {
        let names: Vec<&str> = exclusions.iter().map(|exclusion| exclusion.host.name.as_str()).collect();
        let closed_run = self.last_run()?.filter(|run| run.state != RunState::Open);
        let stamp = closed_run.map(|run| sha256(format!("{} {}", run.id, names.join(" ")).as_bytes()));
        let is_done =
            self.optional("SELECT 1 FROM store WHERE exclusions = ?", [stamp], |_| Ok(()))?.is_some();
        if names.is_empty() || is_done {
            return Ok(());
        }
        self.withdraw_excluded(exclusions, now)?;
        stamp.map_or(Ok(()), |stamp| self.execute("UPDATE store SET exclusions = ?", [stamp]).map(drop))
    }

    fn withdraw_excluded(&self, exclusions: &Exclusions, now: Timestamp) -> Result<()> {
        for host in self.hosts()?.iter().filter(|host| exclusions.covering(host).is_some()) {
            let sql = "SELECT id FROM url WHERE host = ? AND (gone_reason IS NOT 'excluded' OR trouble IS NOT NULL)";
            if self.optional(sql, [host], |_| Ok(()))?.is_none() {
                continue;
            }
            self.write(|| {
                let facts = Facts { run: self.present_run()?, now };
                // A monitor's changes outlast their page, and other findings do not.
                let changes =
                    "UPDATE finding SET is_change = 0 WHERE url IN (SELECT id FROM url WHERE host = ?)";
                self.execute(changes, [host])?;
                for id in self.all(sql, [host], |row| row.get(0))? {
                    self.apply(id, Event::Left(Departure::Excluded), facts)?;
                }
                let sites: Vec<String> =
                    self.all("SELECT DISTINCT site FROM url WHERE host = ?", [host], |row| row.get(0))?;
                sites.iter().try_for_each(|site| self.recount(site))
            })?;
        }
        Ok(())
    }

    /// What has not come back since its host's exclusion was lifted is merely out of scope, and has its history again.
    pub fn lift_exclusions(&self, exclusions: &Exclusions, facts: Facts) -> Result<()> {
        let sql = "SELECT id, host FROM url WHERE gone_reason = 'excluded'";
        let excluded: Vec<(UrlId, String)> = self.all(sql, [], |row| row.try_into())?;
        let mut lifted = excluded.into_iter().filter(|(_, host)| exclusions.covering(host).is_none());
        self.write(|| {
            lifted.try_for_each(|(id, _)| self.apply(id, Event::Left(Departure::OutOfScope), facts).map(drop))
        })
    }

    /// Every host with a URL, found by hopping along the index.
    pub fn hosts(&self) -> Result<Vec<String>> {
        let sql = "WITH RECURSIVE each (name) AS (
                       SELECT min(host) FROM url UNION ALL
                       SELECT (SELECT min(host) FROM url WHERE host > name) FROM each WHERE name IS NOT NULL)
                   SELECT name FROM each WHERE name IS NOT NULL";
        self.all(sql, [], |row| row.get(0))
    }
}
