//! Reading the `url` table, and adding to it. `apply.rs` has the only code that changes a row.

use rusqlite::types::FromSql;
use rusqlite::{Row, params};
use url::Url;

use super::values::Compact;
use super::{Result, Store};
use crate::canonical::identity;
use crate::config::host_name;
use crate::fetch::Validators;
use crate::lifecycle::{Away, Check, Copy, Found, Record, RunId, Standing, Traits, UrlId};
use crate::plan::revisit::History;
use crate::time::Timestamp;

/// `record` reads the columns in this order.
macro_rules! records {
    ($condition:literal) => {
        concat!(
            "SELECT id, site, url,
                    address, admission, hops, is_file, found_on, link_text, link_heading, in_sitemap, in_feed,
                    state, gone_reason, moved_to, alias_of, version, noindex, first_seen, live_since, last_changed,
                    unlinked_since, unreachable_since,
                    run, outcome, detail, status, last_tried, last_checked, trouble, trouble_since, trouble_run,
                    cleared, cleared_run, challenged_at, absence, away_since, leads_to, target, history,
                    body, rendered, answered_by, etag, last_modified, content_type, media_type, robots_tag,
                    copied_at, unread,
                    text_hash, mentions_send, is_untitled, is_filler, needs_browser
             FROM url WHERE ",
            $condition
        )
    };
}

/// A row's columns, one after another.
struct Columns<'a> {
    row: &'a Row<'a>,
    next: usize,
}

impl Columns<'_> {
    fn next<T: FromSql>(&mut self) -> rusqlite::Result<T> {
        self.next += 1;
        self.row.get(self.next - 1)
    }

    /// `count` columns that stand for nothing if the first is null.
    fn group<T>(
        &mut self,
        count: usize,
        read: impl FnOnce(&mut Self) -> rusqlite::Result<T>,
    ) -> rusqlite::Result<Option<T>> {
        if self.row.get_ref(self.next)? == rusqlite::types::ValueRef::Null {
            self.next += count;
            return Ok(None);
        }
        read(self).map(Some)
    }
}

fn record(row: &Row) -> rusqlite::Result<Record> {
    let mut c = Columns { row, next: 0 };
    Ok(Record {
        id: c.next()?,
        site: c.next()?,
        url: c.next()?,
        found: Found {
            address: c.next()?,
            admission: c.next()?,
            hops: c.next()?,
            is_file: c.next()?,
            on: c.next()?,
            link_text: c.next()?,
            link_heading: c.next()?,
            in_sitemap: c.next()?,
            in_feed: c.next()?,
        },
        standing: Standing {
            state: c.next()?,
            gone_reason: c.next()?,
            moved_to: c.next()?,
            alias_of: c.next()?,
            version: c.next()?,
            noindex: c.next()?,
            first_seen: c.next()?,
            live_since: c.next()?,
            last_changed: c.next()?,
            unlinked_since: c.next()?,
            unreachable_since: c.next()?,
        },
        check: Check {
            run: c.next()?,
            outcome: c.next()?,
            detail: c.next()?,
            status: c.next()?,
            last_tried: c.next()?,
            last_checked: c.next()?,
            trouble: c.group(3, |c| Ok((c.next()?, c.next()?, c.next()?)))?,
            cleared: c.group(2, |c| Ok((c.next()?, c.next()?)))?,
            challenged_at: c.next()?,
            away: c.group(4, |c| {
                Ok(Away { absence: c.next()?, since: c.next()?, to: c.next()?, target: c.next()? })
            })?,
            history: c.next::<Compact<_>>()?.0.unwrap_or_default(),
        },
        copy: c.group(10, |c| {
            Ok(Copy {
                body: c.next()?,
                rendered: c.next()?,
                answered_by: c.next()?,
                validators: Validators { etag: c.next()?, last_modified: c.next()? },
                content_type: c.next()?,
                media: c.next()?,
                robots_tag: c.next()?,
                copied_at: c.next()?,
                unread: c.next()?,
            })
        })?,
        traits: Traits {
            text_hash: c.next()?,
            mentions_send: c.next()?,
            is_untitled: c.next()?,
            is_filler: c.next()?,
            needs_browser: c.next()?,
        },
    })
}

impl Store {
    pub fn record(&self, id: UrlId) -> Result<Record> {
        self.one(records!("id = ?"), [id], record)
    }

    /// In the order in which they were found.
    pub fn records_of_site(&self, site: &str) -> Result<Vec<Record>> {
        self.all(records!("site = ? ORDER BY id"), [site], record)
    }

    pub fn has_more_urls_than(&self, site: &str, count: usize) -> Result<bool> {
        let sql = "SELECT 1 FROM url WHERE site = ? LIMIT 1 OFFSET ?";
        Ok(self.optional(sql, params![site, count], |_| Ok(()))?.is_some())
    }

    /// What each site knows of a canonical URL.
    pub fn records_of_url(&self, url: &Url) -> Result<Vec<Record>> {
        self.all(records!("key = ? ORDER BY site"), [identity(url)], record)
    }

    /// Other sites' records of the same URL, if this run has dealt with them for the same job.
    pub fn records_elsewhere(&self, own: &Record, run: RunId) -> Result<Vec<Record>> {
        let sql = records!(
            "key = ?1 AND site != ?2 AND run = ?3
             AND (SELECT job FROM site WHERE id = url.site) = (SELECT job FROM site WHERE id = ?2) LIMIT 4"
        );
        self.all(sql, params![identity(&own.url), own.site, run], record)
    }

    pub fn site_of(&self, id: UrlId) -> Result<String> {
        self.one("SELECT site FROM url WHERE id = ?", [id], |row| row.get(0))
    }

    pub fn aliases_of(&self, original: UrlId) -> Result<Vec<UrlId>> {
        self.all("SELECT id FROM url WHERE alias_of = ? ORDER BY id", [original], |row| row.get(0))
    }

    /// The challenges that any site has met on a host.
    pub fn challenges_on(&self, host: &str) -> Result<Vec<(Url, Timestamp)>> {
        let sql = "SELECT url, max(challenged_at) FROM url
                   WHERE challenged_at IS NOT NULL AND host = ? GROUP BY key";
        self.all(sql, [host], |row| row.try_into())
    }

    /// The histories of a site's URLs that a visit would check.
    pub fn histories(&self, site: &str) -> Result<Vec<History>> {
        let sql = "SELECT history FROM url WHERE site = ? AND state != 'gone'
                   AND (state = 'live' OR admission = 'start' OR (outcome IS NOT 'skipped' AND trouble IS NOT 'robots_disallowed'))";
        self.all(sql, [site], |row| Ok(row.get::<_, Compact<_>>(0)?.0.unwrap_or_default()))
    }

    pub fn add_url(&self, site: &str, url: &Url, found: &Found, now: Timestamp) -> Result<UrlId> {
        let Found { admission, hops, is_file, on, link_text, link_heading, in_sitemap, in_feed, .. } = found;
        self.execute(
            "INSERT INTO url (site, key, url, host, admission, hops, is_file, found_on, link_text, link_heading, in_sitemap, in_feed,
                              first_seen) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![site, identity(url), url, host_name(url), admission, hops, is_file, on, link_text, link_heading, in_sitemap, in_feed, now],
        )?;
        Ok(UrlId(self.db.last_insert_rowid()))
    }
}
