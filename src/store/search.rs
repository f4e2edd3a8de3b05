//! Finding and ranking what is in the harvest.

use std::collections::HashSet;

use rusqlite::params;
use serde::Serialize;

use super::browse::Window;
use super::index::{WATCHED, tag};
use super::snippets::{Snipper, Snippet};
use super::values::Json;
use super::{Result, Store};
use crate::catalogue::document_type::DocumentType;
use crate::extract::MediaType;
use crate::lifecycle::UrlId;
use crate::search::query::{Query, other_spellings};

/// Ranking takes time for each match, so no more than this many are ranked by their text.
const MOST_RANKED: usize = 10_000;

#[derive(Clone, Copy, Default)]
pub struct SearchFilter<'a> {
    /// Without one, only sites whose job is to harvest.
    pub site: Option<&'a str>,
    pub document_type: Option<DocumentType>,
}

/// The URLs that match, the best first.
#[derive(Default)]
pub struct Matches {
    ids: Vec<UrlId>,
    /// There were too many to rank them all. Those with every term in their title come first.
    pub is_partial: bool,
}

impl Matches {
    pub fn count(&self) -> u64 {
        self.ids.len() as u64
    }
}

#[derive(Serialize)]
pub struct Hit {
    #[serde(skip)]
    pub id: UrlId,
    pub url: String,
    pub site: String,
    #[serde(skip)]
    pub site_name: String,
    pub title: Option<String>,
    pub media_type: MediaType,
    pub document_type: DocumentType,
    pub snippet: Snippet,
    /// The page that the snippet is on.
    pub page: Option<usize>,
}

/// The query in FTS5's language. Terms hold only letters, digits and spaces, so quoting them is enough.
pub(super) fn expression(query: &Query, operator: &str) -> String {
    let any_spelling = |term: &String| {
        format!("(\"{}\")", [vec![term.clone()], other_spellings(term)].concat().join("\" OR \""))
    };
    query.terms().iter().map(any_spelling).collect::<Vec<_>>().join(operator)
}

impl Store {
    pub fn search(&self, query: &Query, filter: SearchFilter) -> Result<Matches> {
        if query.terms().is_empty() {
            return Ok(Matches::default());
        }
        self.update_index()?;
        let of_type =
            filter.document_type.map(|kind| format!("AND {}", tag("type", kind.into()))).unwrap_or_default();
        let of_site =
            filter.site.map_or(format!("NOT tags: {WATCHED}"), |site| format!("AND {}", tag("site", site)));
        let wanted = format!("({}) {of_type} {of_site}", expression(query, " AND "));
        let mut ids = self.ranked(&wanted)?;
        let is_partial = ids.len() > MOST_RANKED;
        if is_partial {
            let mut seen = HashSet::new();
            let by_title = self.ranked(&format!("title: {wanted}"))?;
            ids = by_title.into_iter().chain(ids).filter(|id| seen.insert(*id)).take(MOST_RANKED).collect();
        }
        Ok(Matches { ids, is_partial })
    }

    fn ranked(&self, expression: &str) -> Result<Vec<UrlId>> {
        let sql = "SELECT rowid, bm25(search, 8.0, 1.0, 0.0) FROM search WHERE search MATCH ? LIMIT ?";
        let mut scored: Vec<(UrlId, f64)> =
            self.all(sql, params![expression, MOST_RANKED + 1], |row| row.try_into())?;
        scored.sort_by(|a, b| a.1.total_cmp(&b.1));
        Ok(scored.into_iter().map(|(id, _)| id).collect())
    }

    /// Some of the matches, each with the passage that answers the query best.
    pub fn hits(&self, query: &Query, matches: &Matches, window: Window) -> Result<Vec<Hit>> {
        let sql = "SELECT url.url, site, name, coalesce(title, nullif(link_text, '')),
                          coalesce(version.media_type, url.media_type), document_type,
                          coalesce(page_starts, '[]'), coalesce(text, '')
                   FROM url JOIN site ON site.id = url.site
                   LEFT JOIN version ON version.url = url.id AND number = url.version
                   WHERE url.id = ? AND state = 'live'";
        let (snipper, mut hits) = (Snipper::new(query)?, Vec::new());
        for &id in matches.ids.iter().skip(window.skip as usize).take(window.take as usize) {
            let Some(row) = self.optional(sql, [id], |row| row.try_into())? else { continue };
            let (
                url,
                site,
                site_name,
                title,
                media_type,
                document_type,
                Json::<Vec<usize>>(page_starts),
                text,
            ) = row;
            let (snippet, page) = snipper.best(String::as_str(&text), &page_starts)?;
            hits.push(Hit { id, url, site, site_name, title, media_type, document_type, snippet, page });
        }
        Ok(hits)
    }
}
