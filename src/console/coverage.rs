//! Each council against the twelve topics.

use askama::Template;
use serde::Deserialize;
use strum::IntoEnumIterator;

use super::links::{Href, PageNumber, Pager};
use super::wording::number;
use super::{Page, Result, Tab, View};
use crate::catalogue::coverage::Coverage;
use crate::catalogue::topic::Topic;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Query {
    page: PageNumber,
}

#[derive(Template)]
#[template(path = "console/templates/coverage.html")]
struct Grid<'a> {
    topics: Vec<Topic>,
    /// How many councils are of each sort, with its name.
    figures: [(u64, &'static str); 4],
    rows: Vec<Coverage<'a>>,
    pager: Pager,
}

pub fn show(view: &View, query: Query) -> Result<Page> {
    let mut rows = Coverage::of_councils(&view.allowlist, None, |site| view.store.topic_tally(site))?;
    // A council with nothing held has no gaps to show, and is on the to-do list already.
    rows.sort_by_key(|row| (row.held == 0, std::cmp::Reverse(row.missing.len()), row.held, row.site_name));
    let count = |is_counted: fn(&Coverage) -> bool| rows.iter().filter(|row| is_counted(row)).count() as u64;
    let figures = [
        (count(|row| row.missing.is_empty()), "With every topic"),
        (count(|row| row.held > 0 && !row.missing.is_empty()), "With a topic missing"),
        (count(|row| row.held > 0 && row.is_small), "Small"),
        (count(|row| row.held == 0), "With nothing held"),
    ];
    let pager = Pager::new(&Href::to("/coverage"), query.page, rows.len() as u64);
    Page::new(
        Tab::Coverage,
        "Coverage",
        &Grid { topics: Topic::iter().collect(), figures, rows: pager.cut(rows), pager },
    )
}
