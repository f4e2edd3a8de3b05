//! A page's text with and without its site's boilerplate. `version.text` is without; `whole_text` is with.

use std::borrow::Cow;

use rusqlite::params;

use super::{Learnt, Result, Store};
use crate::extract::html::boilerplate::Boilerplate;
use crate::extract::{MediaType, Reading};
use crate::lifecycle::{Record, Text, UrlId, VersionId};

impl Learnt for Boilerplate {
    const NAME: &'static str = "boilerplate 1";
}

impl Store {
    /// The values of `text` and `whole_text` for a reading.
    pub fn stripped<'a>(&self, url: UrlId, reading: &'a Reading) -> Result<(Cow<'a, str>, Option<&'a str>)> {
        let text = match reading.page {
            Some(_) => self.learnt::<Boilerplate>(&self.site_of(url)?)?.strip(&reading.text).into(),
            None => Cow::from(&reading.text),
        };
        let whole = (text != reading.text).then_some(&*reading.text);
        Ok((text, whole))
    }

    /// Of the current version, or empty.
    pub fn whole_text(&self, record: &Record) -> Result<String> {
        let sql = "SELECT coalesce(whole_text, text) FROM version WHERE url = ? AND number = ?";
        Ok(self
            .optional(sql, params![record.id, record.standing.version], |row| row.get(0))?
            .unwrap_or_default())
    }

    /// For a page that differs from its current version only in boilerplate.
    pub fn replace_whole_text(&self, record: &Record, text: Text) -> Result<()> {
        let sql = "UPDATE version SET whole_text = ?, fingerprint = ? WHERE url = ? AND number = ?";
        self.execute(sql, params![text.reading.text, text.fingerprint, record.id, record.standing.version])
            .map(drop)
    }

    /// What `read` makes of the whole text of each of a site's live pages.
    pub fn read_pages<T>(&self, site: &str, read: impl Fn(&str) -> T) -> Result<Vec<(UrlId, T)>> {
        let sql = "SELECT url.id, coalesce(whole_text, text) FROM url
                   JOIN version ON version.url = url.id AND number = url.version
                   WHERE site = ? AND state = 'live' AND version.media_type = ?";
        self.all(sql, params![site, MediaType::Html], |row| {
            Ok((row.get(0)?, read(row.get_ref(1)?.as_str()?)))
        })
    }

    /// The last place in the feed that any of a site's URLs has.
    pub fn last_seq_of(&self, site: &str) -> Result<Option<u64>> {
        self.one("SELECT max(seq) FROM url WHERE site = ?", [site], |row| row.get(0))
    }

    /// Every version of each of a site's live pages.
    pub fn versions_of_pages(&self, site: &str) -> Result<Vec<VersionId>> {
        let sql = "SELECT version.id FROM url JOIN version ON version.url = url.id
                   WHERE site = ? AND state = 'live' AND version.media_type = ?";
        self.all(sql, params![site, MediaType::Html], |row| row.get(0))
    }

    /// The feed carries the new text, but it is no change. Old versions never get back what they have lost, so
    /// that a banner of the past does not show in their diffs.
    pub fn strip_version(&self, version: VersionId, boilerplate: &Boilerplate) -> Result<()> {
        let sql = "SELECT url.id, number = url.version, text, coalesce(whole_text, text)
                   FROM version JOIN url ON url.id = version.url WHERE version.id = ?";
        let (url, is_current, old, whole): (UrlId, bool, String, String) =
            self.one(sql, [version], |row| row.try_into())?;
        let text = boilerplate.strip(if is_current { &whole } else { &old });
        if text == old {
            return Ok(());
        }
        let sql = "UPDATE version SET text = ?1, whole_text = nullif(?2, ?1) WHERE id = ?3";
        self.execute(sql, params![text, whole, version])?;
        if is_current { self.announce(url) } else { Ok(()) }
    }
}
