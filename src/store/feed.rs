//! The harvest as rows for export, in the order of the change feed.

use rusqlite::{Row, params};
use serde::Serialize;

use super::values::Json;
use super::{Error, Result, Store};
use crate::catalogue::decision::Decision;
use crate::catalogue::document_type::DocumentType;
use crate::extract::{MediaType, TextStatus};
use crate::lifecycle::{BodyId, GoneReason, RunId, State};
use crate::time::Timestamp;

#[derive(Clone, Copy, Debug)]
pub enum Selection {
    Live,
    /// What is new, changed or gone in later runs.
    Since(RunId),
    /// Every row with a higher `seq`.
    After(u64),
}

/// One line of the export. `docs/export.md` describes the fields.
#[derive(Debug, Serialize)]
pub struct ExportRow {
    pub url: String,
    pub site: String,
    pub kind: &'static str,
    pub seq: u64,
    pub state: State,
    pub gone_reason: Option<GoneReason>,
    pub moved_to: Option<String>,
    pub aliases: Vec<String>,
    pub noindex: bool,
    pub media_type: MediaType,
    pub document_type: DocumentType,
    #[serde(flatten)]
    pub decision: Option<Decision>,
    pub title: Option<String>,
    pub text: String,
    pub text_status: TextStatus,
    pub text_detail: Option<String>,
    pub pages: Option<usize>,
    pub page_starts: Vec<usize>,
    pub created: Option<Timestamp>,
    pub modified: Option<Timestamp>,
    pub sha256: String,
    pub version: u32,
    pub found_on: Option<String>,
    pub first_seen: Timestamp,
    pub last_checked: Option<Timestamp>,
    pub last_changed: Option<Timestamp>,
    pub unlinked_since: Option<Timestamp>,
    pub unreachable_since: Option<Timestamp>,
    /// A row that has gone has none.
    #[serde(skip)]
    pub original: Option<Original>,
}

/// The body that a row's text was read from.
#[derive(Debug)]
pub struct Original {
    pub body: BodyId,
    pub content_type: Option<String>,
    pub fetched_at: Timestamp,
    pub is_rendered: bool,
}

impl ExportRow {
    /// The fields that suit a spreadsheet.
    pub const COLUMNS: [&str; 32] = [
        "url",
        "site",
        "kind",
        "seq",
        "state",
        "gone_reason",
        "moved_to",
        "noindex",
        "media_type",
        "document_type",
        "title",
        "text_status",
        "text_detail",
        "pages",
        "created",
        "modified",
        "sha256",
        "version",
        "found_on",
        "first_seen",
        "last_checked",
        "last_changed",
        "reference",
        "authority",
        "category",
        "outcome",
        "date",
        "summary",
        "text",
        "aliases",
        "unlinked_since",
        "unreachable_since",
    ];
}

/// `is_out` marks what is excluded, or whose site has left the harvest: of those, only the address is told.
const ROWS: &str = "
    WITH feed AS NOT MATERIALIZED (
        SELECT url.*, gone_reason IS 'excluded' OR (job != 'harvest' AND ?2 IS NULL) AS is_out
        FROM url INDEXED BY url_by_seq CROSS JOIN site ON site.id = url.site
        WHERE seq > ?1 AND iif(?2 IS NULL, job = 'harvest' OR has_left_harvest, url.site = ?2))
    SELECT feed.url, site, seq, noindex, first_seen, last_checked, last_changed, text_detail, created, modified,
           unlinked_since, unreachable_since,
           (SELECT json_group_array(url) FROM url WHERE alias_of = feed.id AND NOT is_out AND feed.state = 'live') AS aliases,
           iif(is_out, 'gone', state) AS state, iif(is_out AND gone_reason IS NOT 'excluded', 'out_of_scope', gone_reason) AS gone_reason,
           iif(is_out, NULL, moved_to) AS moved_to, iif(is_out, NULL, found_on) AS found_on,
           iif(is_out, NULL, coalesce(title, nullif(link_text, ''))) AS title,
           iif(is_out, 'other', document_type) AS document_type,
           iif(state = 'live', coalesce(text, ''), '') AS text,
           iif(state = 'live', coalesce(page_starts, '[]'), '[]') AS page_starts,
           max(feed.version, 1) AS number, coalesce(text_status, 'pending') AS text_status,
           coalesce(version.media_type, feed.media_type) AS media, body.id AS body, lower(hex(sha256)) AS sha256,
           coalesce(version.content_type, feed.content_type) AS content_type,
           coalesce(fetched_at, copied_at) AS fetched_at, rendered IS NOT NULL AS is_rendered
    FROM feed LEFT JOIN version ON version.url = feed.id AND version.number = feed.version AND NOT is_out
    LEFT JOIN body ON body.id = coalesce(version.body, feed.body) AND NOT is_out
    WHERE (NOT ?3 OR (state = 'live' AND NOT is_out))
    AND (?4 IS NULL OR EXISTS (SELECT 1 FROM change WHERE change.url = feed.id AND change.run > ?4))
    ORDER BY seq";

fn export_row(row: &Row) -> rusqlite::Result<ExportRow> {
    let (media_type, state, document_type): (MediaType, _, _) =
        (row.get("media")?, row.get("state")?, row.get("document_type")?);
    let (text, Json(page_starts)): (String, Json<Vec<usize>>) = (row.get("text")?, row.get("page_starts")?);
    let original = |body| {
        Ok::<_, rusqlite::Error>(Original {
            body,
            content_type: row.get("content_type")?,
            fetched_at: row.get("fetched_at")?,
            is_rendered: row.get("is_rendered")?,
        })
    };
    Ok(ExportRow {
        url: row.get("url")?,
        site: row.get("site")?,
        kind: if media_type.is_document() { "document" } else { "page" },
        seq: row.get("seq")?,
        state,
        gone_reason: row.get("gone_reason")?,
        moved_to: row.get("moved_to")?,
        aliases: row.get::<_, Json<_>>("aliases")?.0,
        noindex: row.get("noindex")?,
        media_type,
        document_type,
        decision: if document_type == DocumentType::OmbudsmanDecision { Decision::read(&text) } else { None },
        title: row.get("title")?,
        text,
        text_status: row.get("text_status")?,
        text_detail: row.get("text_detail")?,
        pages: Some(page_starts.len()).filter(|pages| *pages > 0),
        page_starts,
        created: row.get("created")?,
        modified: row.get("modified")?,
        sha256: row.get("sha256")?,
        version: row.get("number")?,
        found_on: row.get("found_on")?,
        first_seen: row.get("first_seen")?,
        last_checked: row.get("last_checked")?,
        last_changed: row.get("last_changed")?,
        unlinked_since: row.get("unlinked_since")?,
        unreachable_since: row.get("unreachable_since")?,
        original: row
            .get::<_, Option<_>>("body")?
            .filter(|_| state == State::Live)
            .map(original)
            .transpose()?,
    })
}

impl Store {
    /// Streams one consistent view of the harvest, which `take` shares if it reads the store.
    /// Sites with other jobs are left out, unless `site` names one.
    pub fn each_row<E: From<Error>>(
        &self,
        selection: Selection,
        site: Option<&str>,
        mut take: impl FnMut(ExportRow) -> Result<(), E>,
    ) -> Result<(), E> {
        let (after, since) = match selection {
            Selection::Live => (0, None),
            Selection::Since(run) => (0, Some(run)),
            Selection::After(seq) => (seq.min(i64::MAX as u64), None),
        };
        let mut statement = self.db.prepare(ROWS).map_err(Error::from)?;
        let values = params![after, site, matches!(selection, Selection::Live), since];
        for row in statement.query_map(values, export_row).map_err(Error::from)? {
            take(row.map_err(Error::from)?)?;
        }
        Ok(())
    }

    /// The highest `seq` given out.
    pub fn head_of_feed(&self) -> Result<u64> {
        self.one("SELECT seq FROM store", [], |row| row.get(0))
    }

    pub fn has_site(&self, id: &str) -> Result<bool> {
        self.one("SELECT EXISTS (SELECT 1 FROM site WHERE id = ?)", [id], |row| row.get(0))
    }
}
