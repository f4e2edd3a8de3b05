//! Searching the harvest.

use askama::Template;
use serde::Deserialize;
use strum::IntoEnumIterator;

use super::links::{Href, PageNumber, Pager};
use super::wording::{counted, described};
use super::{Page, Result, Tab, View};
use crate::catalogue::document_type::DocumentType;
use crate::search::query;
use crate::store::{Hit, Matches, SearchFilter};

const HITS_TO_A_PAGE: u64 = 20;

/// A form sends its empty fields too, so each is read as text.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Query {
    q: String,
    site: String,
    #[serde(rename = "type")]
    kind: String,
    page: PageNumber,
}

#[derive(Template)]
#[template(path = "console/templates/search.html")]
struct Search<'a> {
    query: &'a Query,
    /// Each type, and whether it is chosen.
    types: Vec<(DocumentType, bool)>,
    mistake: Option<String>,
    matches: Matches,
    hits: Vec<Hit>,
    pager: Pager,
}

pub fn show(view: &View, query: Query) -> Result<Page> {
    let document_type = query.kind.parse().ok();
    let ids: Vec<String> =
        Some(query.site.trim().to_owned()).into_iter().filter(|id| !id.is_empty()).collect();
    let site = view.allowlist.select(&ids).map(|sites| ids.first().map(|_| sites[0].id.as_str()));
    let asked =
        site.and_then(|site| Ok((query::Query::parse(&query.q).map_err(|fault| fault.to_string())?, site)));
    let matches = match &asked {
        Ok((words, site)) => view.store.search(words, SearchFilter { site: *site, document_type })?,
        Err(_) => Matches::default(),
    };
    let list = Href::to("/search").with("q", &query.q).with("site", &query.site).with("type", &query.kind);
    let pager = Pager::of_size(HITS_TO_A_PAGE, &list, query.page, matches.count());
    let hits = asked
        .as_ref()
        .map_or(Ok(Vec::new()), |(words, _)| view.store.hits(words, &matches, pager.window()))?;
    let types = DocumentType::iter().map(|kind| (kind, Some(kind) == document_type)).collect();
    Page::new(
        Tab::Search,
        "Search",
        &Search { query: &query, types, mistake: asked.err(), matches, hits, pager },
    )
}
