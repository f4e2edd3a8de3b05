//! The words that differ between two versions or two editions.

use std::sync::LazyLock;

use askama::Template;
use regex::Regex;
use serde::Deserialize;

use super::document::find;
use super::links::{Href, PageNumber, Pager};
use super::prose::STRIKE;
use super::wording::{counted, number};
use super::{Error, Page, Result, Tab, View};
use crate::report::{Diff, Mark, Passage, Piece};
use crate::store::{UrlId, UrlSummary};

#[derive(Template)]
#[template(path = "console/templates/passage.html")]
pub struct Marked<'a> {
    /// Each piece, with its text as HTML.
    pieces: Vec<(&'a Piece, String)>,
}

impl askama::filters::HtmlSafe for Marked<'_> {}

pub fn marked(passage: &Passage) -> Marked<'_> {
    // Whether the old text and the new are struck out at this point.
    let (mut in_old, mut in_new) = (false, false);
    let with_html = |piece: &Piece| {
        let old = (piece.mark != Mark::Added).then(|| rendered(&piece.text, &mut in_old));
        let new = (piece.mark != Mark::Removed).then(|| rendered(&piece.text, &mut in_new));
        new.or(old).unwrap_or_default()
    };
    Marked { pieces: passage.pieces.iter().zip(passage.pieces.iter().map(with_html)).collect() }
}

/// A piece as HTML, with its footnotes' numbers raised and its struck-out words struck. It may begin or end
/// inside such words, so Markdown's parser cannot read it.
pub fn rendered(text: &str, is_struck: &mut bool) -> String {
    static NOTE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\[\^([0-9]+)\](?::( |$))?").expect("a valid pattern"));
    let (mut html, mut before) = (String::new(), None::<&str>);
    for part in text.split("~~") {
        if let Some(before) = before.replace(part) {
            // Tildes that open stand before a word, and not after one.
            *is_struck = !*is_struck
                && !part.is_empty()
                && !part.starts_with(' ')
                && !before.ends_with(char::is_alphanumeric);
        }
        let Ok(escaped) = askama::filters::escape(part, askama::filters::Html);
        let [opener, closer] = if *is_struck && !part.is_empty() { STRIKE } else { ["", ""] };
        html += &format!("{opener}{}{closer}", NOTE.replace_all(&escaped.to_string(), "<sup>$1</sup>$2"));
    }
    html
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
    of: UrlSummary,
    /// The edition that `of` supersedes, if the two are what is compared.
    earlier: Option<UrlSummary>,
    /// Each version's number and day.
    versions: Vec<(u32, String)>,
    diff: Diff,
    pager: Pager,
}

pub fn show(view: &View, query: Query) -> Result<Page> {
    let record = find(view, query.id)?;
    let mut diff = Diff::of(&view.store, &record, query.from, query.to)?
        .map_err(|why| Error::NotFound(why.to_string()))?;
    let number = |asked: Option<u32>| asked.map(|number| number.to_string()).unwrap_or_default();
    let list =
        Href::to("/diff").with("id", record.id).with("from", number(query.from)).with("to", number(query.to));
    let pager = Pager::new(&list, query.page, diff.passages.len() as u64);
    diff.passages = pager.cut(diff.passages);
    let versions = view
        .store
        .versions(&record)?
        .iter()
        .map(|version| (version.number, version.fetched_at.day()))
        .collect();
    let (later, earlier) = match &diff.editions {
        Some([earlier, later]) => (later.id, Some(view.store.url_summary(earlier.id)?)),
        None => (record.id, None),
    };
    let of = view.store.url_summary(later)?;
    Page::new(
        Tab::Changes,
        format!("Changes to {}", of.name),
        &Comparison { of, earlier, versions, diff, pager },
    )
}
