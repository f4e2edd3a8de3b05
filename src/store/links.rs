//! Links: those followed, those skipped, and the families that were cut off.

use rusqlite::params;
use url::Url;

use super::values::Compact;
use super::{Result, Store};
use crate::config::host_name;
use crate::lifecycle::UrlId;
use crate::lifecycle::reach::Links;
use crate::scope::Skip;
use crate::time::Timestamp;

pub struct SkippedLink<'a> {
    pub url: &'a Url,
    pub reason: Skip,
    pub text: &'a str,
    pub is_send: bool,
    pub is_document: bool,
}

impl Store {
    pub fn links(&self, page: UrlId) -> Result<Vec<UrlId>> {
        let read = |row: &rusqlite::Row| Ok(row.get::<_, Compact<_>>(0)?.0);
        Ok(self
            .optional("SELECT targets FROM links WHERE url = ?", [page], read)?
            .flatten()
            .unwrap_or_default())
    }

    /// A page whose links do not decode is left out, like one that has not been read.
    pub fn links_of_site(&self, site: &str) -> Result<Links> {
        let sql = "SELECT links.url, targets FROM url JOIN links ON links.url = url.id WHERE site = ?";
        Ok(self
            .all(sql, [site], |row| Ok((row.get(0)?, row.get::<_, Compact<_>>(1)?.0)))?
            .into_iter()
            .filter_map(|(page, targets): (UrlId, Option<_>)| Some((page, targets?)))
            .collect())
    }

    pub fn save_links(&self, page: UrlId, targets: &[UrlId]) -> Result<()> {
        self.execute(
            "REPLACE INTO links (url, targets) VALUES (?, ?)",
            params![page, Compact(Some(targets))],
        )?;
        Ok(())
    }

    pub fn add_skipped(&self, site: &str, page: UrlId, link: &SkippedLink) -> Result<()> {
        let SkippedLink { url, reason, text, is_send, is_document } = link;
        self.execute(
            "INSERT INTO skipped (site, url, host, reason, found_on, text, is_send, is_document)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?)
             ON CONFLICT DO UPDATE SET reason = excluded.reason, is_send = max(is_send, excluded.is_send),
                                       is_document = max(is_document, excluded.is_document)",
            params![site, url, host_name(url), reason, page, text, is_send, is_document],
        )?;
        Ok(())
    }

    /// Returns how many there were.
    pub fn forget_skipped_on(&self, page: UrlId) -> Result<usize> {
        self.execute("DELETE FROM skipped WHERE found_on = ?", [page])
    }

    pub fn forget_skipped(&self, site: &str, url: &Url) -> Result<()> {
        self.execute("DELETE FROM skipped WHERE site = ? AND url = ?", params![site, url])?;
        Ok(())
    }

    /// Why a site skipped `url`, and the page that links to it.
    pub fn skipped(&self, site: &str, url: &Url) -> Result<Option<(Skip, String)>> {
        let sql = "SELECT reason, page.url FROM skipped JOIN url AS page ON page.id = skipped.found_on
                   WHERE skipped.site = ? AND skipped.url = ?";
        self.optional(sql, params![site, url], |row| row.try_into())
    }

    pub fn skipped_by_reason(&self, site: &str) -> Result<Vec<(Skip, u64)>> {
        let sql = "SELECT reason, count(*) FROM skipped WHERE site = ? GROUP BY reason ORDER BY 2 DESC";
        self.all(sql, [site], |row| row.try_into())
    }

    /// The unlisted host with the most of a site's SEND links and documents.
    pub fn likeliest_unlisted_host(&self, site: &str) -> Result<Option<String>> {
        let sql = "SELECT host FROM skipped WHERE site = ? AND reason = 'unlisted_host' AND (is_send OR is_document)
                   GROUP BY host ORDER BY count(*) DESC LIMIT 1";
        self.optional(sql, [site], |row| row.get(0))
    }

    /// Each family's name, its trap score, and when that last changed.
    pub fn families(&self, site: &str) -> Result<Vec<(String, u32, Timestamp)>> {
        self.all("SELECT name, score, since FROM family WHERE site = ?", [site], |row| row.try_into())
    }

    pub fn save_family(&self, site: &str, name: &str, score: u32, now: Timestamp) -> Result<()> {
        if score == 0 {
            self.execute("DELETE FROM family WHERE site = ? AND name = ?", [site, name])?;
        } else {
            let sql = "REPLACE INTO family (site, name, score, since) VALUES (?, ?, ?, ?)";
            self.execute(sql, params![site, name, score, now])?;
        }
        Ok(())
    }
}
