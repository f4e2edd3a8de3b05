//! The pages that sites keep from us, those that fail and those that have cleared, by site.

use std::collections::{BTreeMap, HashMap, HashSet};

use askama::Template;
use serde::Deserialize;
use strum::{Display, EnumIter, IntoEnumIterator};

use super::health::tag;
use super::links::{Figure, Figures, Href, PageNumber, Pager};
use super::wording::{number, with_code};
use super::{Page, Result, Tab, View};
use crate::estate::{ClearedUrl, SiteStatus, TroubleCounts, TroubleKind, TroubledUrl, Troubles};
use crate::report::Cause;
use crate::store::{Trouble, UrlId, UrlSummary};

const URLS_TO_A_PAGE: u64 = 200;
/// Where several sites are listed, each one's further URLs are folded away.
const URLS_IN_VIEW: usize = 3;
const CLEARED_BESIDE: usize = 5;

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, Display, EnumIter)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
enum List {
    #[default]
    Blocked,
    New,
    Cleared,
    Unanswered,
    Failed,
}

impl List {
    fn figure(self, counts: TroubleCounts, all: &Href) -> Figure {
        let (name, count) = match self {
            Self::Blocked => ("Blocked", counts.blocked),
            Self::New => ("Newly blocked", counts.newly_refused),
            Self::Cleared => ("Cleared", counts.cleared),
            Self::Unanswered => ("No answer", counts.on_dead_hosts),
            Self::Failed => ("Failed", counts.failed),
        };
        Figure::new(name, count, if self == Self::Blocked { all.clone() } else { all.with("show", self) })
    }

    fn title_and_meaning(self) -> (&'static str, &'static str) {
        match self {
            Self::Blocked => {
                ("Blocked pages", "Pages in scope that we may not fetch. The last good copy of each stays.")
            }
            Self::New => ("Newly blocked pages", "Pages that a site first refused us last night."),
            Self::Cleared => ("Cleared pages", "Pages that were blocked, and answered last night."),
            Self::Unanswered => (
                "Hosts that do not answer",
                "These count as blocked, as we may ask a host for nothing while its robots.txt gives an error or no answer.",
            ),
            Self::Failed => ("Failed pages", "Requests that went wrong without being refused."),
        }
    }

    fn entries(self, troubles: &Troubles) -> Vec<Entry<'_>> {
        let blocked = || troubles.blocked.iter();
        match self {
            Self::Blocked => blocked().map(Entry::from).collect(),
            Self::New => blocked().filter(|url| url.new).map(Entry::from).collect(),
            Self::Unanswered => {
                blocked().filter(|url| url.kind == TroubleKind::DeadHost).map(Entry::from).collect()
            }
            Self::Failed => troubles.failed.iter().map(Entry::from).collect(),
            Self::Cleared => troubles.cleared.iter().map(Entry::from).collect(),
        }
    }
}

/// The counts that stand for all the lists. Where hosts are dead, "0 failed" would mislead, and is left out.
pub fn main_figures(counts: TroubleCounts, all: &Href) -> Vec<Figure> {
    let is_given = |list: &List| match list {
        List::Blocked => true,
        List::Unanswered => counts.on_dead_hosts > 0,
        List::Failed => counts.failed > 0 || counts.on_dead_hosts == 0,
        List::New | List::Cleared => false,
    };
    let figure = |list: List| match list {
        List::Unanswered => Figure { name: "Of those, no answer".into(), ..list.figure(counts, all) },
        _ => list.figure(counts, all),
    };
    List::iter().filter(is_given).map(figure).collect()
}

#[derive(Clone, Copy)]
struct Entry<'a> {
    id: UrlId,
    site: &'a str,
    reason: Trouble,
    /// None once it has cleared.
    trouble: Option<&'a TroubledUrl>,
}

impl<'a> From<&'a TroubledUrl> for Entry<'a> {
    fn from(url: &'a TroubledUrl) -> Self {
        Self { id: url.id, site: &url.site, reason: url.reason, trouble: Some(url) }
    }
}

impl<'a> From<&'a ClearedUrl> for Entry<'a> {
    fn from(url: &'a ClearedUrl) -> Self {
        Self { id: url.id, site: &url.site, reason: url.reason, trouble: None }
    }
}

impl Entry<'_> {
    fn is_new(&self) -> bool {
        self.trouble.is_some_and(|url| url.new)
    }
}

#[derive(Template)]
#[template(path = "console/templates/blocked_url.html")]
struct Row<'a> {
    entry: Entry<'a>,
    of: UrlSummary,
}

impl askama::filters::HtmlSafe for Row<'_> {}

/// One site's part of this page of the list.
struct Group<'a> {
    site: &'a SiteStatus,
    figures: Vec<Figure>,
    rows: Vec<Row<'a>>,
    folded: Vec<Row<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Query {
    site: Option<String>,
    show: Option<List>,
    reason: Option<Trouble>,
    page: PageNumber,
}

#[derive(Template)]
#[template(path = "console/templates/blocked.html")]
struct Blocked<'a> {
    meaning: &'static str,
    site: Option<(String, String)>,
    reason: Option<Trouble>,
    /// The list that is shown, for every reason.
    list: Href,
    figures: Figures,
    reasons: BTreeMap<Trouble, u64>,
    groups: Vec<Group<'a>>,
    cleared: Vec<UrlSummary>,
    pager: Pager,
}

pub fn show(view: &View, query: Query) -> Result<Page> {
    let (estate, site) = (view.estate()?, query.site.map(|id| view.site(&id)).transpose()?);
    let id = site.as_ref().map(|(id, _)| id.as_str());
    let is_of_failures = query.reason.is_some_and(|reason| !reason.is_block());
    let shown = query.show.unwrap_or(if is_of_failures { List::Failed } else { List::Blocked });
    let of_site = |list: List| {
        let mut entries = list.entries(&estate.troubles);
        entries.retain(|entry| id.is_none_or(|id| id == entry.site));
        entries
    };
    let counts = match id {
        Some(id) => estate.site(id).map(|site| site.counts).unwrap_or_default(),
        None => estate.troubles.counts(),
    };
    let all = Href::to("/blocked").with("site", id.unwrap_or_default());
    let figures = List::iter().map(|list| list.figure(counts, &all).shown_if(list == shown)).collect();

    let (mut entries, mut reasons) = (of_site(shown), BTreeMap::new());
    for entry in entries.iter().filter(|entry| entry.trouble.is_some()) {
        *reasons.entry(entry.reason).or_default() += 1;
    }
    entries.retain(|entry| query.reason.is_none_or(|reason| reason == entry.reason));
    let with_news: HashSet<&str> =
        entries.iter().filter(|entry| entry.is_new()).map(|entry| entry.site).collect();
    entries.sort_by_cached_key(|entry| (!with_news.contains(entry.site), entry.site, !entry.is_new()));
    let list = all.with("show", shown);
    let paged = list.with("reason", query.reason.map_or("", Into::into));
    let pager = Pager::of_size(URLS_TO_A_PAGE, &paged, query.page, entries.len() as u64);

    let sites: HashMap<&str, &SiteStatus> =
        estate.sites.iter().map(|site| (site.id.as_str(), site)).collect();
    let mut groups = Vec::new();
    for entries in pager.cut(entries).chunk_by(|a, b| a.site == b.site) {
        let Some(site) = sites.get(entries[0].site) else { continue };
        groups.push(Group::of(view, site, entries, shown, id.is_none())?);
    }
    let cleared =
        of_site(List::Cleared).into_iter().take(if shown == List::Blocked { CLEARED_BESIDE } else { 0 });
    let cleared = cleared.map(|entry| view.store.url_summary(entry.id)).collect::<Result<_, _>>()?;
    let (title, meaning) = shown.title_and_meaning();
    let page = Blocked {
        meaning,
        site: site.clone(),
        reason: query.reason,
        list,
        figures,
        reasons,
        groups,
        cleared,
        pager,
    };
    Page::new(Tab::Blocked, title, &page)
}

impl<'a> Group<'a> {
    fn of(
        view: &View,
        site: &'a SiteStatus,
        entries: &[Entry<'a>],
        shown: List,
        is_one_of_many: bool,
    ) -> Result<Self> {
        let row = |&entry: &Entry<'a>| Ok(Row { entry, of: view.store.url_summary(entry.id)? });
        let mut rows = entries.iter().map(row).collect::<Result<Vec<_>>>()?;
        let is_long = is_one_of_many && rows.len() > URLS_IN_VIEW + 1;
        let folded = if is_long { rows.split_off(URLS_IN_VIEW) } else { Vec::new() };
        let lists =
            if shown == List::Blocked { &[List::Blocked, List::New, List::Cleared][..] } else { &[shown] };
        let all = Href::to("/blocked").with("site", &site.id);
        let figures = lists.iter().map(|list| list.figure(site.counts, &all));
        let figures = figures.filter(|figure| is_one_of_many && figure.count > 0).collect();
        Ok(Self { site, figures, rows, folded })
    }
}
