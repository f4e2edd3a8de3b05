//! The words that differ between two versions.

use askama::Template;
use serde::Deserialize;

use super::document::find;
use super::links::{Href, PageNumber, Pager};
use super::wording::{counted, number};
use super::{Error, Page, Result, Tab, View};
use crate::report::{Diff, Mark, Passage};
use crate::store::{Listed, UrlId};

#[derive(Template)]
#[template(path = "console/templates/passage.html")]
pub struct Marked<'a> {
    passage: &'a Passage,
}

impl askama::filters::HtmlSafe for Marked<'_> {}

pub fn marked(passage: &Passage) -> Marked<'_> {
    Marked { passage }
}

#[derive(Deserialize)]
pub struct Query {
    id: UrlId,
    from: Option<u32>,
    to: Option<u32>,
    #[serde(default)]
    page: PageNumber,
}

#[derive(Template)]
#[template(path = "console/templates/diff.html")]
struct Comparison {
    of: Listed,
    /// Each version's number and day.
    versions: Vec<(u32, String)>,
    diff: Diff,
    pager: Pager,
}

pub fn show(view: &View, query: Query) -> Result<Page> {
    let record = find(view, query.id)?;
    let mut diff = Diff::of(&view.store, &record, query.from, query.to)?
        .map_err(|why| Error::NotFound(why.to_string()))?;
    let list =
        Href::to("/diff").with("id", record.id).with("from", diff.from.number).with("to", diff.to.number);
    let pager = Pager::new(&list, query.page, diff.passages.len() as u64);
    diff.passages = pager.cut(diff.passages);
    let versions = view
        .store
        .versions(&record)?
        .iter()
        .map(|version| (version.number, version.fetched_at.day()))
        .collect();
    let of = view.store.listed(record.id)?;
    Page::new(Tab::Changes, format!("Changes to {}", of.name), &Comparison { of, versions, diff, pager })
}
