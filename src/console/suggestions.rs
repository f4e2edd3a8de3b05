//! The changes to the allowlist that crawls have given grounds for.

use askama::Template;
use serde::Deserialize;

use super::health::button_label;
use super::links::{Href, PageNumber, Pager};
use super::wording::with_links;
use super::{Page, Result, Tab, View};
use crate::config::invocation;
use crate::maintain::suggest::{Suggestion, SuggestionKind, suggestions};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Query {
    page: PageNumber,
}

#[derive(Template)]
#[template(path = "console/templates/suggestions.html")]
struct Suggestions<'a> {
    rows: Vec<Suggestion<'a>>,
    pager: Pager,
    invocation: String,
    may_edit: bool,
}

pub fn show(view: &View, query: Query) -> Result<Page> {
    let all = suggestions(&view.allowlist, &view.store)?;
    let pager = Pager::new(&Href::to("/suggestions"), query.page, all.len() as u64);
    let page = Suggestions {
        rows: pager.cut(all),
        pager,
        invocation: invocation(&view.config.path),
        may_edit: view.may_edit,
    };
    Page::new(Tab::Sites, "Suggestions", &page)
}

fn label(kind: &SuggestionKind) -> &'static str {
    match kind {
        SuggestionKind::LocalOffer => "Local Offer found",
        SuggestionKind::Move => "Start page moved",
        SuggestionKind::Platform => "Known file store",
        SuggestionKind::Host => "Unlisted host: look first",
    }
}
