//! The table of sites.

use askama::Template;
use serde::Deserialize;
use strum::{Display, EnumIter, IntoEnumIterator};

use super::links::{Href, PageNumber, Pager};
use super::wording::{ago, counted, number};
use super::{Page, Result, Tab, View};
use crate::config::Job;
use crate::plan::revisit::LONGEST_WAIT;
use crate::store::SiteStanding;
use crate::time::Timestamp;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Query {
    q: String,
    sort: Column,
    order: Option<Order>,
    page: PageNumber,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, Display, EnumIter)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
enum Column {
    #[default]
    Name,
    Kind,
    Pages,
    Documents,
    Blocked,
    Failed,
    Visited,
    Checked,
}

/// Spelt as `aria-sort` spells it.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
enum Order {
    Ascending,
    Descending,
}

impl Column {
    fn label(self) -> &'static str {
        match self {
            Self::Name => "Site",
            Self::Kind => "Kind",
            Self::Pages => "Pages",
            Self::Documents => "Documents",
            Self::Blocked => "Blocked",
            Self::Failed => "Failed",
            Self::Visited => "Last visit",
            Self::Checked => "Oldest check",
        }
    }

    fn is_count(self) -> bool {
        matches!(self, Self::Pages | Self::Documents | Self::Blocked | Self::Failed)
    }

    /// The order that brings the largest or the stalest to the top.
    fn first_order(self) -> Order {
        if self.is_count() { Order::Descending } else { Order::Ascending }
    }

    fn compare(self, a: &SiteStanding, b: &SiteStanding) -> std::cmp::Ordering {
        match self {
            Self::Name => {
                a.name.chars().flat_map(char::to_lowercase).cmp(b.name.chars().flat_map(char::to_lowercase))
            }
            Self::Kind => <&str>::from(a.kind).cmp(b.kind.into()),
            Self::Pages => a.pages.cmp(&b.pages),
            Self::Documents => a.documents.cmp(&b.documents),
            Self::Blocked => a.blocked.cmp(&b.blocked),
            Self::Failed => a.failed.cmp(&b.failed),
            Self::Visited => a.last_visited.cmp(&b.last_visited),
            Self::Checked => a.oldest_check.cmp(&b.oldest_check),
        }
    }
}

struct Heading {
    column: Column,
    sorted: Option<Order>,
    link: Href,
}

#[derive(Template)]
#[template(path = "console/templates/sites.html")]
struct Sites<'a> {
    query: &'a Query,
    order: Order,
    total: u64,
    headings: Vec<Heading>,
    sites: Vec<SiteStanding>,
    pager: Pager,
    now: Timestamp,
}

impl Sites<'_> {
    fn is_overdue(&self, site: &SiteStanding) -> bool {
        site.job == Job::Harvest && site.oldest_check.is_some_and(|at| self.now.since(at) > LONGEST_WAIT)
    }
}

pub fn show(view: &View, query: Query) -> Result<Page> {
    let mut sites = view.store.standings(&view.allowlist)?;
    let wanted = query.q.trim().to_lowercase();
    sites.retain(|site| format!("{} {} {}", site.name, site.id, site.kind).to_lowercase().contains(&wanted));
    let order = query.order.unwrap_or(query.sort.first_order());
    sites.sort_by(|a, b| {
        if order == Order::Ascending { query.sort.compare(a, b) } else { query.sort.compare(b, a) }
    });

    let list = Href::to("/sites").with("q", &query.q);
    let heading = |column: Column| {
        let sorted = (column == query.sort).then_some(order);
        let next = match sorted {
            Some(Order::Ascending) => Order::Descending,
            Some(Order::Descending) => Order::Ascending,
            None => column.first_order(),
        };
        Heading { column, sorted, link: list.with("sort", column).with("order", next) }
    };
    let total = sites.len() as u64;
    let pager = Pager::new(&list.with("sort", query.sort).with("order", order), query.page, total);
    let (headings, sites) = (Column::iter().map(heading).collect(), pager.cut(sites));
    Page::new(
        Tab::Sites,
        "Sites",
        &Sites { query: &query, order, total, headings, sites, pager, now: view.now },
    )
}
