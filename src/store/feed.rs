//! The harvest as rows for export, in the order of the change feed.

use rusqlite::{Row, params};
use serde::Serialize;

use super::catalogue::condition;
use super::values::Json;
use super::{Error, Result, Store};
use crate::catalogue::decision::Decision;
use crate::catalogue::document_type::DocumentType;
use crate::catalogue::filter::Filter;
use crate::catalogue::topic::Topics;
use crate::config::SiteKind;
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
/// It is serialised without its text, as each of its chunks carries it.
#[derive(Debug, Serialize)]
pub struct ExportRow {
    pub url: String,
    pub site: String,
    pub site_name: String,
    pub site_kind: SiteKind,
    pub la_code: Option<String>,
    pub gss_code: Option<String>,
    pub urn: Option<String>,
    pub region: Option<String>,
    pub school_type: Option<String>,
    pub tags: Vec<String>,
    pub kind: &'static str,
    pub seq: u64,
    pub state: State,
    pub gone_reason: Option<GoneReason>,
    pub moved_to: Option<String>,
    pub superseded_by: Option<String>,
    pub aliases: Vec<String>,
    pub noindex: bool,
    pub media_type: MediaType,
    pub document_type: DocumentType,
    #[serde(flatten)]
    pub decision: Option<Decision>,
    pub title: Option<String>,
    pub topics: Topics,
    pub period: Option<String>,
    pub language: Option<String>,
    pub licence: Option<String>,
    #[serde(skip)]
    pub text: String,
    pub text_hash: Option<String>,
    pub text_status: TextStatus,
    pub text_detail: Option<String>,
    pub pages: Option<usize>,
    #[serde(skip)]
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

#[derive(Serialize)]
struct WithText<'a> {
    #[serde(flatten)]
    row: &'a ExportRow,
    page_starts: &'a [usize],
    text: &'a str,
}

impl ExportRow {
    pub fn with_text(&self) -> impl Serialize {
        WithText { row: self, page_starts: &self.page_starts, text: &self.text }
    }
}

/// The query of an export. `?1` is the last `seq` seen, `?2` whether a site is named, `?3` whether only live rows are
/// wanted, and `?4` the last run seen. `is_out` marks a row that is excluded, or has left the harvest or the filter,
/// and so is exported with little more than its address.
fn rows(filter: &Filter) -> String {
    let (matches, once_matched) = (condition(filter, "url"), condition(filter, "former_entry"));
    // A list of the wanted places in the feed is read in order, so no text has to be sorted.
    let wanted = match *filter == Filter::default() {
        true => "seq > ?1".to_owned(),
        false => format!(
            "seq IN (SELECT seq FROM url WHERE seq > ?1 AND {matches} UNION ALL
                     SELECT seq FROM former_entry CROSS JOIN url ON url.id = former_entry.url
                     WHERE until_seq >= ?1 AND {once_matched})"
        ),
    };
    format!(
        "WITH feed AS NOT MATERIALIZED (
            SELECT url.*, name, kind, gss_code, urn, region, school_type, tags,
                   gone_reason IS 'excluded' OR (job != 'harvest' AND NOT ?2) OR NOT {matches} AS is_out
            FROM url INDEXED BY url_by_seq CROSS JOIN site ON site.id = url.site
            WHERE seq IS NOT NULL AND {wanted} AND (?2 OR job = 'harvest' OR has_left_harvest))
        {FROM_FEED}"
    )
}

const FROM_FEED: &str = "
    SELECT feed.url, site, seq, noindex, first_seen, last_checked, last_changed, text_detail, created, modified,
           unlinked_since, unreachable_since, name, kind, la_code, gss_code, urn, region, school_type, tags, language, licence,
           (SELECT json_group_array(url) FROM url WHERE alias_of = feed.id AND NOT is_out AND feed.state = 'live') AS aliases,
           iif(is_out, 'gone', state) AS state, iif(is_out AND gone_reason IS NOT 'excluded', 'out_of_scope', gone_reason) AS gone_reason,
           iif(is_out OR gone_reason IS 'superseded', NULL, moved_to) AS moved_to,
           iif(is_out OR gone_reason IS NOT 'superseded', NULL, moved_to) AS superseded_by,
           iif(is_out, NULL, found_on) AS found_on,
           iif(is_out, NULL, coalesce(title, nullif(link_text, ''))) AS title,
           iif(is_out, 'other', document_type) AS document_type, iif(is_out, 0, topics) AS topics,
           iif(is_out, NULL, period) AS period, iif(is_out, NULL, nullif(lower(hex(content_hash)), '')) AS text_hash,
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
        site_name: row.get("name")?,
        site_kind: row.get("kind")?,
        la_code: row.get("la_code")?,
        gss_code: row.get("gss_code")?,
        urn: row.get("urn")?,
        region: row.get("region")?,
        school_type: row.get("school_type")?,
        tags: row.get::<_, Json<_>>("tags")?.0,
        kind: if media_type.is_document() { "document" } else { "page" },
        seq: row.get("seq")?,
        state,
        gone_reason: row.get("gone_reason")?,
        moved_to: row.get("moved_to")?,
        superseded_by: row.get("superseded_by")?,
        aliases: row.get::<_, Json<_>>("aliases")?.0,
        noindex: row.get("noindex")?,
        media_type,
        document_type,
        decision: if document_type == DocumentType::OmbudsmanDecision { Decision::read(&text) } else { None },
        title: row.get("title")?,
        topics: Topics(row.get("topics")?),
        period: row.get("period")?,
        language: row.get("language")?,
        licence: row.get("licence")?,
        text_hash: row.get("text_hash")?,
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
    /// Sites with other jobs are left out, unless the filter names one.
    pub fn each_row<E: From<Error>>(
        &self,
        selection: Selection,
        filter: &Filter,
        mut take: impl FnMut(ExportRow) -> Result<(), E>,
    ) -> Result<(), E> {
        let (after, since) = match selection {
            Selection::Live => (0, None),
            Selection::Since(run) => (0, Some(run)),
            Selection::After(seq) => (seq.min(i64::MAX as u64), None),
        };
        let mut statement = self.db.prepare(&rows(filter)).map_err(Error::from)?;
        let values = params![after, filter.site.is_some(), matches!(selection, Selection::Live), since];
        for row in statement.query_map(values, export_row).map_err(Error::from)? {
            take(self.checked(row)?)?;
        }
        Ok(self.check_unchanged()?)
    }

    /// The highest `seq` given out.
    pub fn head_of_feed(&self) -> Result<u64> {
        self.one("SELECT seq FROM store", [], |row| row.get(0))
    }

    pub fn has_site(&self, id: &str) -> Result<bool> {
        self.one("SELECT EXISTS (SELECT 1 FROM site WHERE id = ?)", [id], |row| row.get(0))
    }
}
