//! The request log.

use std::ops::Range;

use rusqlite::params;

use super::values::Json;
use super::{Error, Result, RunId, Store};
use crate::config::host_name;
use crate::fetch::{Receipt, RequestId, Sending};
use crate::time::Timestamp;

/// Rows deleted in one transaction, so that nobody else waits long to write.
const PRUNED_AT_ONCE: usize = 5000;

/// A host that a site has been visited on.
pub struct Route {
    pub id: i64,
    /// Empty for a scan.
    pub site: String,
    pub host: String,
}

pub struct LoggedRequest {
    pub time: Timestamp,
    pub run: Option<RunId>,
    pub site: Option<String>,
    pub method: String,
    pub url: String,
    pub receipt: Receipt,
}

impl Store {
    pub fn log_request(&self, run: Option<RunId>, request: &Sending) -> Result<RequestId> {
        let Sending { at, site, method, url } = request;
        let route = [host_name(url), *site];
        let route: i64 =
            match self
                .optional("SELECT id FROM route WHERE host = ? AND site = ?", route, |row| row.get(0))?
            {
                Some(id) => id,
                None => self
                    .execute("INSERT INTO route (host, site) VALUES (?, ?)", route)
                    .map(|_| self.db.last_insert_rowid())?,
            };
        let sql = "INSERT INTO request (time, run, route, method, url) VALUES (?, ?, ?, ?, ?)";
        self.execute(sql, params![at, run, route, method, &url[..url::Position::AfterQuery]])?;
        Ok(RequestId(self.db.last_insert_rowid()))
    }

    pub fn log_answer(&self, request: RequestId, receipt: &Receipt) -> Result<()> {
        let sql = "UPDATE request SET status = ?, bytes = ?, error = ? WHERE id = ?";
        self.execute(sql, params![receipt.status, receipt.bytes, receipt.error, request.0]).map(drop)
    }

    pub fn routes(&self) -> Result<Vec<Route>> {
        self.all("SELECT id, site, host FROM route", [], |row| {
            Ok(Route { id: row.get(0)?, site: row.get(1)?, host: row.get(2)? })
        })
    }

    /// Hands over the requests of some routes, or of all, the oldest first.
    pub fn each_request<E: From<Error>>(
        &self,
        routes: Option<&[i64]>,
        period: Range<Timestamp>,
        mut take: impl FnMut(LoggedRequest) -> Result<(), E>,
    ) -> Result<(), E> {
        let rows = match routes {
            Some(_) => "request INDEXED BY request_by_route WHERE route IN (SELECT value FROM json_each(?3))",
            None => "request INDEXED BY request_by_time WHERE ?3 IS NULL",
        };
        let sql = format!(
            "SELECT time, run, (SELECT nullif(site, '') FROM route WHERE id = request.route), method, url, status, bytes, error
             FROM {rows} AND time >= ?1 AND time < ?2 ORDER BY time, id"
        );
        let mut statement = self.db.prepare(&sql).map_err(Error::from)?;
        let requests = statement.query_map(params![period.start, period.end, routes.map(Json)], |row| {
            let (time, run, site, method, url, status, bytes, error) = row.try_into()?;
            Ok(LoggedRequest { time, run, site, method, url, receipt: Receipt { status, bytes, error } })
        });
        requests.map_err(Error::from)?.try_for_each(|request| take(request.map_err(Error::from)?))
    }

    pub fn prune_requests(&self, before: Timestamp) -> Result<()> {
        let sql = "DELETE FROM request WHERE id IN (SELECT id FROM request WHERE time < ? LIMIT ?)";
        while self.execute(sql, params![before, PRUNED_AT_ONCE])? == PRUNED_AT_ONCE {}
        self.execute(
            "DELETE FROM route WHERE NOT EXISTS (SELECT 1 FROM request WHERE request.route = route.id)",
            [],
        )
        .map(drop)
    }
}
