//! One page or document: its text, its versions and its original.

use askama::Template;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use url::Url;

use super::wording::described;
use super::{Error, Page, Result, Tab, View, prose};
use crate::export::file_name;
use crate::extract::TextStatus;
use crate::markdown::page_at;
use crate::store::{GoneReason, PagedText, Record, UrlId, UrlSummary, Version};

#[derive(Deserialize)]
pub struct Query {
    id: UrlId,
    version: Option<u32>,
    /// The bytes of the text to highlight.
    #[serde(default)]
    start: usize,
    #[serde(default)]
    end: usize,
}

/// Where the highlighted passage is. It stays in view, as the top of the page may be far away.
struct PassageLocation {
    page: Option<usize>,
    /// The publisher's own copy, at that page.
    address: Url,
}

#[derive(Template)]
#[template(path = "console/templates/document.html")]
struct Document<'a> {
    of: &'a UrlSummary,
    record: &'a Record,
    /// The oldest first.
    versions: &'a [Version],
    /// None until its text has been read.
    shown: Option<&'a Version>,
    /// The version that took the place of the one shown.
    next: Option<&'a Version>,
    /// The later edition, if this one is superseded.
    successor: Option<UrlSummary>,
    /// The editions that this one supersedes, the latest first.
    predecessors: Vec<UrlSummary>,
    location: Option<PassageLocation>,
    pages: usize,
    html: String,
}

pub fn find(view: &View, id: UrlId) -> Result<Record> {
    let unknown = || Error::NotFound("There is no such page or document, or it has been excluded.".into());
    view.store.visible_record(id)?.ok_or_else(unknown)
}

fn chosen(versions: &[Version], number: Option<u32>) -> Result<Option<&Version>> {
    let Some(number) = number else { return Ok(versions.last()) };
    let found = versions.iter().find(|version| version.number == number);
    found.map(Some).ok_or_else(|| Error::NotFound(format!("There is no version {number} in the store.")))
}

pub fn show(view: &View, query: Query) -> Result<Page> {
    let record = find(view, query.id)?;
    let (of, versions) = (view.store.url_summary(record.id)?, view.store.versions(&record)?);
    let shown = chosen(&versions, query.version)?;
    let text = shown.map_or(Ok(PagedText::default()), |version| view.store.text_of(record.id, version))?;
    let marked = query.start..query.end;
    let location = (!marked.is_empty()).then(|| {
        let (page, mut address) =
            (page_at(&text.page_starts, marked.start.midpoint(marked.end)), record.url.clone());
        if let Some(page) = page {
            address.set_fragment(Some(&format!("page={page}")));
        }
        PassageLocation { page, address }
    });
    let (earlier, listed) =
        (view.store.earlier_editions(&record)?, |edition: Record| view.store.url_summary(edition.id));
    let document = Document {
        of: &of,
        record: &record,
        versions: &versions,
        shown,
        next: shown.and_then(|shown| versions.iter().find(|version| version.number > shown.number)),
        successor: view.store.later_edition(&record)?.map(listed).transpose()?,
        predecessors: earlier
            .into_iter()
            .filter(|it| !it.is_excluded())
            .map(listed)
            .collect::<Result<_, _>>()?,
        location,
        pages: text.page_starts.len(),
        html: prose::html(&text, marked),
    };
    Page::new(Tab::Sites, shown.and_then(|version| version.title.as_ref()).unwrap_or(&of.name), &document)
}

/// Whatever it is, a browser is only to save it: a harvested page must never run as one of ours.
pub fn download(view: &View, query: Query) -> Result<Response> {
    let record = find(view, query.id)?;
    let versions = view.store.versions(&record)?;
    let version = chosen(&versions, query.version)?
        .ok_or_else(|| Error::NotFound("It has not been read yet.".into()))?;
    let disposition = format!(
        "attachment; filename=\"{}\"",
        file_name(record.url.as_str(), version.media_type.extension())
    );
    let headers = [(CONTENT_TYPE, "application/octet-stream"), (CONTENT_DISPOSITION, &disposition)];
    Ok((headers, view.store.body(version.body)?).into_response())
}
