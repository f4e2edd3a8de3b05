//! One site: its health, and what is held from it.

use askama::Template;
use serde::Deserialize;
use strum::Display;

use super::edits::Origin;
use super::health::{TaskLine, cause, tag};
use super::links::{Figure, Figures, Href, PageNumber, Pager};
use super::wording::{described, with_links};
use super::{Page, Result, Tab, View, blocked};
use crate::config::{Job, Site};
use crate::estate::SiteStatus;
use crate::extract::MediaType;
use crate::lifecycle::health::Health;
use crate::store::UrlSummary;

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
enum UrlKind {
    Pages,
    Documents,
}

#[derive(Deserialize)]
pub struct Query {
    id: String,
    show: Option<UrlKind>,
    #[serde(default)]
    page: PageNumber,
}

impl Query {
    pub fn of(id: &str) -> Self {
        Self { id: id.to_owned(), show: None, page: PageNumber::default() }
    }
}

#[derive(Template)]
#[template(path = "console/templates/site.html")]
struct SitePage<'a> {
    id: &'a str,
    /// None once it is off the allowlist.
    entry: Option<(&'a Site, &'a SiteStatus)>,
    task: Option<TaskLine>,
    notes: Vec<String>,
    figures: Figures,
    shown: Option<UrlKind>,
    rows: Vec<UrlSummary>,
    pager: Pager,
    may_edit: bool,
}

pub fn show(view: &View, query: Query) -> Result<Page> {
    let ((id, name), estate) = (view.site(&query.id)?, view.estate()?);
    let status = estate.site(&id);
    let task = status.and_then(SiteStatus::task).map(|task| TaskLine::new(view, task, status, Origin::Site));

    let (mut live, all) = (view.store.live_on_site(&id)?, Href::to("/site").with("id", &id));
    let kind_of = |media: MediaType| if media.is_document() { UrlKind::Documents } else { UrlKind::Pages };
    let mut figures =
        Vec::from([("Pages", UrlKind::Pages), ("Documents", UrlKind::Documents)].map(|(name, kind)| {
            let count = live.iter().filter(|(_, media)| kind_of(*media) == kind).count();
            Figure::new(name, count, all.with("show", kind)).shown_if(query.show == Some(kind))
        }));
    let of_site = Href::to("/blocked").with("site", &id);
    figures.extend(status.into_iter().flat_map(|site| blocked::main_figures(site.counts, &of_site)));
    live.retain(|(_, media)| query.show.is_none_or(|kind| kind == kind_of(*media)));
    let list = query.show.map_or(all.clone(), |kind| all.with("show", kind));
    let pager = Pager::new(&list, query.page, live.len() as u64);

    // Notes can name an excluded host's pages, and the cause of its health may repeat one.
    let mut notes = view.store.last_notes(&id)?;
    notes.retain(|note| {
        status.is_some_and(|site| {
            site.health != Health::Excluded
                && (site.health_detail.is_empty() || !note.contains(&site.health_detail))
        })
    });
    let page = SitePage {
        id: &id,
        entry: view.allowlist.site(&id).zip(status),
        task,
        notes,
        figures: Figures { all: figures },
        shown: query.show,
        rows: pager
            .cut(live)
            .into_iter()
            .map(|(id, _)| view.store.url_summary(id))
            .collect::<Result<_, _>>()?,
        pager,
        may_edit: view.may_edit,
    };
    Page::new(Tab::Sites, name, &page)
}
