//! Versions, and the text read from each.

use rusqlite::params;
use url::Url;

use super::values::Json;
use super::{Result, Store};
use crate::extract::{self, MediaType, Reading, TextStatus};
use crate::fetch::Validators;
use crate::lifecycle::{BodyId, Copy, Record, RunId, Shortfall, Text, UrlId, VersionId};
use crate::time::Timestamp;

/// A body that crashes its reader on this many runs waits for a better extractor.
const MOST_CRASHES: u32 = 3;
/// With the extractor's version as `?1`, and whether OCR is installed as `?2`.
const IS_OUTDATED: &str =
    "(extractor < ?1 OR (shortfall = 'ocr' AND ?2) OR (shortfall = 'crash' AND crashes < ?3))";

/// What is needed to read a version's body again.
pub struct VersionSource {
    pub id: VersionId,
    pub body: BodyId,
    pub media: MediaType,
    pub content_type: Option<String>,
    pub base: Url,
    pub status: TextStatus,
}

/// What a new reading is compared with.
pub struct CurrentVersion {
    pub number: u32,
    pub body: BodyId,
    pub fingerprint: [u8; 32],
    pub media: MediaType,
    pub status: TextStatus,
    pub title: Option<String>,
    pub base: Url,
    pub fetched_at: Timestamp,
}

impl Store {
    pub fn current_version(&self, record: &Record) -> Result<Option<CurrentVersion>> {
        let sql = "SELECT number, body, fingerprint, media_type, text_status, title, base, fetched_at FROM version WHERE url = ? AND number = ?";
        self.optional(sql, params![record.id, record.standing.version], |row| {
            let (number, body, fingerprint, media, status, title, base, fetched_at) = row.try_into()?;
            Ok(CurrentVersion { number, body, fingerprint, media, status, title, base, fetched_at })
        })
    }

    pub fn text_of_version(&self, url: UrlId, number: u32) -> Result<String> {
        let sql = "SELECT text FROM version WHERE url = ? AND number = ?";
        Ok(self.optional(sql, params![url, number], |row| row.get(0))?.unwrap_or_default())
    }

    pub(super) fn words_in_version(&self, url: UrlId, number: u32) -> Result<u64> {
        let sql = "SELECT text FROM version WHERE url = ? AND number = ?";
        let count =
            self.optional(sql, params![url, number], |row| Ok(word_count(row.get_ref(0)?.as_bytes()?)))?;
        Ok(count.unwrap_or(0))
    }

    /// Stores the record's copy under the number that the record now has. Says whether its text is kept whole.
    pub(super) fn add_version(&self, record: &Record, run: RunId, text: Text) -> Result<bool> {
        let Some(copy) = &record.copy else { return Ok(false) };
        let (body, content_type) = copy.readable();
        let Reading { status, detail, title, page_starts, created, modified, .. } = text.reading;
        let (language, licence) = language_and_licence(text.reading);
        let (shown, whole) = self.stripped(record.id, text.reading)?;
        self.execute(
            "INSERT INTO version (url, number, run, fetched_at, body, media_type, content_type, base, extractor,
                                  fingerprint, text_status, text_detail, title, page_starts, created, modified, text,
                                  language, licence, shortfall, whole_text)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                record.id, record.standing.version, run, copy.copied_at, body, copy.media, content_type,
                record.copied_from(), extract::VERSION, text.fingerprint, status, detail, title, Json(page_starts),
                created, modified, shown, language, licence, text.shortfall, whole
            ],
        )?;
        Ok(whole.is_none())
    }

    /// The old address keeps its own rows, so that its history can still be asked for.
    pub(super) fn take_versions(&self, record: &Record, from: UrlId, own: u32) -> Result<()> {
        let (id, current) = (record.id, record.standing.version);
        let sql = "DELETE FROM version WHERE url = ? AND number != ? RETURNING body";
        let replaced: Vec<BodyId> = self.all(sql, params![id, own], |row| row.get(0))?;
        self.execute("UPDATE version SET number = ? WHERE url = ?", params![current, id])?;
        self.execute(
            "UPDATE change SET version = ? WHERE url = ? AND version = ?",
            params![current, id, own],
        )?;
        let columns = "number, run, fetched_at, body, media_type, content_type, base, extractor, fingerprint, text_status,
                       text_detail, title, page_starts, created, modified, text, language, licence, shortfall, crashes,
                       whole_text";
        let sql = format!(
            "INSERT INTO version (url, {columns}) SELECT ?, {columns} FROM version WHERE url = ? AND number < ?"
        );
        self.execute(&sql, params![id, from, current])?;
        replaced.into_iter().try_for_each(|body| self.release_body(body))
    }

    /// The current version's body as a copy, without validators, so that the next check fetches in full.
    pub(super) fn copy_of_version(&self, record: &Record) -> Result<Option<Copy>> {
        let sql = "SELECT body, media_type, content_type, fetched_at, base FROM version WHERE url = ? AND number = ?";
        self.optional(sql, params![record.id, record.standing.version], |row| {
            Ok(Copy {
                body: row.get(0)?,
                rendered: None,
                answered_by: Some(row.get(4)?).filter(|base| *base != record.url),
                validators: Validators::default(),
                content_type: row.get(2)?,
                media: row.get(1)?,
                robots_tag: record.copy.as_ref().and_then(|copy| copy.robots_tag.clone()),
                copied_at: row.get(3)?,
                unread: None,
            })
        })
    }

    /// URLs with a version that an older extractor read, or that we failed to read whole.
    pub fn urls_to_read_again(&self, has_ocr: bool) -> Result<Vec<UrlId>> {
        let sql = format!(
            "SELECT url FROM version INDEXED BY version_by_extractor WHERE extractor < ?1
             UNION SELECT url FROM version INDEXED BY version_unfinished WHERE shortfall IS NOT NULL AND {IS_OUTDATED}"
        );
        self.all(&sql, params![extract::VERSION, has_ocr, MOST_CRASHES], |row| row.get(0))
    }

    /// The latest first.
    pub fn versions_to_read_again(
        &self,
        url: UrlId,
        with_unfinished: bool,
        has_ocr: bool,
    ) -> Result<Vec<VersionSource>> {
        let sql = format!(
            "SELECT id, body, media_type, content_type, base, text_status FROM version
             WHERE url = ?4 AND +{IS_OUTDATED} ORDER BY number DESC"
        );
        self.all(
            &sql,
            params![
                extract::VERSION,
                has_ocr && with_unfinished,
                if with_unfinished { MOST_CRASHES } else { 0 },
                url
            ],
            |row| {
                let (id, body, media, content_type, base, status) = row.try_into()?;
                Ok(VersionSource { id, body, media, content_type, base, status })
            },
        )
    }

    /// Replaces a version's text with a better reading of the same body. The feed carries it, but it is no change.
    pub fn replace_text(&self, url: UrlId, version: VersionId, text: Text) -> Result<()> {
        let Reading { status, detail, title, page_starts, created, modified, .. } = text.reading;
        let (language, licence) = language_and_licence(text.reading);
        self.write(|| {
            let (shown, whole) = self.stripped(url, text.reading)?;
            let differs_for_readers = self.optional(
                "SELECT 1 FROM version JOIN url ON url.id = version.url AND url.version = number AND state = 'live'
                 WHERE version.id = ? AND (text, title, text_status, text_detail, page_starts, created, modified, language, licence)
                                          IS NOT (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                params![version, shown, title, status, detail, Json(page_starts), created, modified, language, licence],
                |_| Ok(()),
            )?;
            self.execute(
                "UPDATE version SET extractor = ?, fingerprint = ?, text_status = ?, text_detail = ?, title = ?,
                                    page_starts = ?, created = ?, modified = ?, text = ?, language = ?, licence = ?,
                                    shortfall = ?12, crashes = iif(?12 IS 'crash', crashes + 1, 0), whole_text = ?
                 WHERE id = ?",
                params![
                    extract::VERSION, text.fingerprint, status, detail, title, Json(page_starts), created, modified,
                    shown, language, licence, text.shortfall, whole, version
                ],
            )?;
            differs_for_readers.map_or(Ok(()), |()| self.announce(url))
        })
    }

    /// Leaves a version's text as it is, after a reading that fell short of it.
    pub fn keep_text(&self, version: VersionId, shortfall: Shortfall) -> Result<()> {
        let sql = "UPDATE version SET crashes = iif(extractor = ?1, crashes, 0) + (?2 = 'crash'), extractor = ?1, shortfall = ?2
                   WHERE id = ?3";
        self.execute(sql, params![extract::VERSION, shortfall, version]).map(drop)
    }

    /// What OCR has made of a body's pictures so far.
    pub fn recognitions(&self, body: BodyId) -> Result<Vec<(u32, Vec<u8>)>> {
        self.all(
            "SELECT picture, words FROM recognition WHERE body = ? AND extractor = ?",
            params![body, extract::VERSION],
            |row| row.try_into(),
        )
    }

    pub fn has_recognised(&self, body: BodyId, picture: u32) -> Result<bool> {
        let sql =
            "SELECT EXISTS (SELECT 1 FROM recognition WHERE body = ? AND picture = ? AND extractor = ?)";
        self.one(sql, params![body, picture, extract::VERSION], |row| row.get(0))
    }

    /// Nothing is saved for a body that has been dropped meanwhile.
    pub fn save_recognition(&self, body: BodyId, picture: u32, words: &[u8]) -> Result<()> {
        let sql = "REPLACE INTO recognition (body, picture, extractor, words) SELECT id, ?, ?, ? FROM body WHERE id = ?";
        self.execute(sql, params![picture, extract::VERSION, words, body]).map(drop)
    }

    /// Bodies that wait to be read, and live texts that we have so far failed to read whole.
    pub fn unread(&self) -> Result<u64> {
        let sql = "SELECT count(*) FROM (
                       SELECT id FROM url WHERE unread IS NOT NULL AND unread != 'stored'
                       UNION SELECT url.id FROM version INDEXED BY version_unfinished
                       CROSS JOIN url ON url.id = version.url AND url.version = number
                       WHERE shortfall IS NOT NULL AND state = 'live')";
        self.one(sql, [], |row| row.get(0))
    }
}

fn language_and_licence(reading: &Reading) -> (Option<&str>, Option<&str>) {
    match &reading.page {
        Some(page) => (page.language.as_deref(), page.licence.as_deref()),
        None => (reading.language.as_deref(), None),
    }
}

/// Extraction leaves no spaces but ASCII ones between words.
fn word_count(text: &[u8]) -> u64 {
    let Some((first, rest)) = text.split_first() else { return 0 };
    let starts = text.iter().zip(rest).map(|(before, byte)| u32::from((*before <= b' ') & (*byte > b' ')));
    u64::from(starts.sum::<u32>() + u32::from(*first > b' '))
}
