//! The table of sites.

use askama::Template;
use serde::Deserialize;
use strum::{Display, EnumIter, IntoEnumIterator};

use super::health::{cause, label, tag};
use super::links::{Href, PageNumber, Pager};
use super::wording::{ago, counted, number, span, with_code};
use super::{Page, Result, Tab, View};
use crate::config::Job;
use crate::estate::SiteStatus;
use crate::lifecycle::health::Health;
use crate::time::Timestamp;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Query {
    q: String,
    health: Option<Choice>,
    sort: Option<Column>,
    order: Option<Order>,
    page: PageNumber,
}

/// The sites to list, by their health.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
enum Choice {
    ToDo,
    Muted,
    With(Health),
}

impl Choice {
    fn all() -> impl Iterator<Item = Self> {
        [Self::ToDo, Self::Muted].into_iter().chain(Health::iter().map(Self::With))
    }

    fn key(self) -> &'static str {
        match self {
            Self::ToDo => "todo",
            Self::Muted => "muted",
            Self::With(health) => health.into(),
        }
    }

    fn label(self) -> String {
        match self {
            Self::ToDo => "To do".to_owned(),
            Self::Muted => "Muted".to_owned(),
            Self::With(health) => label(health),
        }
    }

    fn takes(self, site: &SiteStatus) -> bool {
        match self {
            Self::ToDo => site.is_on_todo_list(),
            Self::Muted => site.is_muted,
            Self::With(health) => site.health == health,
        }
    }
}

impl TryFrom<String> for Choice {
    type Error = &'static str;

    fn try_from(key: String) -> Result<Self, Self::Error> {
        Self::all().find(|choice| choice.key().eq_ignore_ascii_case(key.trim())).ok_or("no such health")
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, Display, EnumIter)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
enum Column {
    #[default]
    Name,
    Health,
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
            Self::Health => "Health",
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

    /// The order that brings the worst, the largest or the stalest to the top.
    fn first_order(self) -> Order {
        if self.is_count() { Order::Descending } else { Order::Ascending }
    }

    fn compare(self, a: &SiteStatus, b: &SiteStatus) -> std::cmp::Ordering {
        match self {
            Self::Name => {
                a.name.chars().flat_map(char::to_lowercase).cmp(b.name.chars().flat_map(char::to_lowercase))
            }
            Self::Health => (a.health, a.health_since).cmp(&(b.health, b.health_since)),
            Self::Kind => <&str>::from(a.kind).cmp(b.kind.into()),
            Self::Pages => a.pages.cmp(&b.pages),
            Self::Documents => a.documents.cmp(&b.documents),
            Self::Blocked => a.counts.blocked.cmp(&b.counts.blocked),
            Self::Failed => a.counts.failed.cmp(&b.counts.failed),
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
    total: u64,
    /// The name, count and link of each choice of health that has sites, and whether it is the one shown.
    choices: Vec<(String, u64, Href, bool)>,
    headings: Vec<Heading>,
    sites: Vec<SiteStatus>,
    pager: Pager,
    now: Timestamp,
    may_edit: bool,
}

pub fn show(view: &View, query: Query) -> Result<Page> {
    let mut sites = view.estate()?.sites;
    let wanted = query.q.trim().to_lowercase();
    sites.retain(|site| {
        format!("{} {} {} {}", site.name, site.id, site.kind, site.job).to_lowercase().contains(&wanted)
    });
    let found = Href::to("/sites").with("q", &query.q);
    let mut choices = vec![("All".to_owned(), sites.len() as u64, found.clone(), query.health.is_none())];
    for choice in Choice::all() {
        let (count, is_shown) =
            (sites.iter().filter(|site| choice.takes(site)).count(), query.health == Some(choice));
        if count > 0 || is_shown {
            choices.push((choice.label(), count as u64, found.with("health", choice.key()), is_shown));
        }
    }
    sites.retain(|site| query.health.is_none_or(|choice| choice.takes(site)));

    let sort =
        query.sort.unwrap_or(if query.health == Some(Choice::ToDo) { Column::Health } else { Column::Name });
    let order = query.order.unwrap_or(sort.first_order());
    sites.sort_by(|a, b| if order == Order::Ascending { sort.compare(a, b) } else { sort.compare(b, a) });
    let list = found.with("health", query.health.map_or("", Choice::key));
    let heading = |column: Column| {
        let sorted = (column == sort).then_some(order);
        let next = match sorted {
            Some(Order::Ascending) => Order::Descending,
            Some(Order::Descending) => Order::Ascending,
            None => column.first_order(),
        };
        Heading { column, sorted, link: list.with("sort", column).with("order", next) }
    };
    let total = sites.len() as u64;
    let pager = Pager::new(&list.with("sort", sort).with("order", order), query.page, total);
    let (headings, sites) = (Column::iter().map(heading).collect(), pager.cut(sites));
    let page = Sites {
        query: &query,
        total,
        choices,
        headings,
        sites,
        pager,
        now: view.now,
        may_edit: view.may_edit,
    };
    Page::new(Tab::Sites, "Sites", &page)
}
