//! Which schools have a SEND information report, and why we lack the others'.

use std::collections::HashMap;

use askama::Template;
use serde::Deserialize;
use strum::{Display, EnumIter, IntoEnumIterator};
use url::Url;

use super::health::cause;
use super::links::{Figure, Figures, Href, PageNumber, Pager};
use super::wording::{counted, with_code, with_links};
use super::{Page, Result, Tab, View};
use crate::catalogue::document_type::DocumentType;
use crate::config::{HostPattern, Job, SiteKind};
use crate::estate::SiteStatus;
use crate::lifecycle::health::Health;
use crate::report::Cause;
use crate::scope::Admission;
use crate::store::{Store, Trouble, Unseen, UnseenPage, UrlId};

/// A page with less text than this, in bytes, that links to a report elsewhere is only a pointer to it.
const SHORTEST_REPORT: usize = 1500;
/// A link with only these words leads to the school's own SEND page, and not to the council's or a charity's.
const WORDS_OF_OWN_PAGE: &str =
    "send sen d special educational needs and disabilities disability inclusion information our";

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, Display, EnumIter)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
enum ReportStatus {
    #[default]
    Missing,
    Unlisted,
    Unread,
    Unvisited,
    Found,
}

impl ReportStatus {
    fn label(self) -> &'static str {
        match self {
            Self::Missing => "No report found",
            Self::Unlisted => "Linked, but on an unlisted host",
            Self::Unread => "Could not be read",
            Self::Unvisited => "Not yet visited",
            Self::Found => "Report held",
        }
    }

    fn advice(self) -> &'static str {
        match self {
            Self::Missing => {
                "Our last visit to each was whole and unhindered, and nothing in it is called a SEND information report. Look for yourself before you tell a school."
            }
            Self::Unlisted => {
                "These schools link to a report on another host. To fetch it, add that host to the school’s `document_hosts`."
            }
            Self::Unread => "We have not seen all of these sites, so this says nothing about the schools.",
            Self::Unvisited => "No crawl has reached these schools yet.",
            Self::Found => "We hold a page or a document that is called a SEND information report.",
        }
    }
}

enum ReportLead {
    Held(UrlId),
    /// Linked, on a host that the site's entry does not list.
    Unlisted(Url),
    /// Linked, but blocked or failing.
    Unfetched(Url),
}

/// The best lead on each site that has one: a document, then a page, then a link.
fn report_leads(store: &Store) -> Result<HashMap<String, ReportLead>> {
    let mut leads = HashMap::new();
    let mut add_links = |links: Vec<(String, Url, String)>, lead: fn(Url) -> ReportLead| {
        for (site, url, text) in links {
            if DocumentType::of_link(&text, &url) == Some(DocumentType::SendInformationReport) {
                leads.insert(site, lead(url));
            }
        }
    };
    add_links(store.unfetched_report_links()?, ReportLead::Unfetched);
    add_links(store.unlisted_report_links()?, ReportLead::Unlisted);
    let mut held = store.live_reports()?;
    held.sort_by_key(|(_, id, media)| (media.is_document(), *id));
    for (site, id, media) in held {
        let is_linked = matches!(leads.get(&site), Some(ReportLead::Unlisted(_) | ReportLead::Unfetched(_)));
        if media.is_document() || !is_linked || store.text_length(id)? >= SHORTEST_REPORT {
            leads.insert(site, ReportLead::Held(id));
        }
    }
    Ok(leads)
}

struct School {
    status: SiteStatus,
    report_status: ReportStatus,
    lead: Option<ReportLead>,
    /// What kept us from seeing all of its site.
    hindrance: Option<String>,
}

impl School {
    /// `unseen` tells of a page of its site that we have not read.
    fn judge(status: SiteStatus, lead: Option<ReportLead>, unseen: Option<String>) -> Self {
        let is_out_of_reach =
            status.health.is_lost() || matches!(status.health, Health::Excluded | Health::Stale);
        let hindrance = (is_out_of_reach.then(|| status.health_detail.clone())).or(unseen).or_else(|| {
            (!status.was_seen_whole).then(|| "our last visit ended before it had seen the whole site".into())
        });
        let report_status = match &lead {
            Some(ReportLead::Held(_)) => ReportStatus::Found,
            _ if status.health == Health::Excluded => ReportStatus::Unread,
            Some(ReportLead::Unlisted(_)) => ReportStatus::Unlisted,
            Some(ReportLead::Unfetched(_)) => ReportStatus::Unread,
            None if status.last_visited.is_none() => ReportStatus::Unvisited,
            None if hindrance.is_some() => ReportStatus::Unread,
            None => ReportStatus::Missing,
        };
        let lead = lead.filter(|_| report_status == ReportStatus::Found || status.health != Health::Excluded);
        Self {
            status,
            report_status,
            lead,
            hindrance: hindrance.filter(|_| report_status == ReportStatus::Unread),
        }
    }
}

/// For each school that has one, a page that could hold or link to its report, and why we have not read it.
fn unseen_pages(view: &View) -> Result<HashMap<String, String>> {
    let mut unseen = HashMap::new();
    for (site, url, text) in view.store.unfollowed_school_links()? {
        let mut words =
            text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).peekable();
        if words.peek().is_some()
            && words.all(|word| WORDS_OF_OWN_PAGE.split(' ').any(|own| own.eq_ignore_ascii_case(word)))
        {
            unseen.insert(
                site,
                format!("its link “{text}” leads to {}, which is not listed for it", HostPattern::of(&url)),
            );
        }
    }
    for UnseenPage { site, url, admission, why } in view.store.unseen_school_pages()? {
        let is_a_guess = admission == Admission::Plain;
        let said = match why {
            // Most sites keep crawlers from some page, or send them elsewhere.
            Unseen::Trouble(Trouble::RobotsDisallowed) | Unseen::Redirects if is_a_guess => continue,
            Unseen::Trouble(trouble) => format!("{url}: {}", Cause::from(trouble).name),
            Unseen::NeedsBrowser => format!("{url} needs a browser, and has shown us nothing"),
            Unseen::Redirects => format!("{url} redirects to an address that we do not follow"),
            Unseen::Unread => format!("{url} is stored, and its text has not been read yet"),
        };
        unseen.insert(site, said);
    }
    Ok(unseen)
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Query {
    show: ReportStatus,
    page: PageNumber,
}

#[derive(Template)]
#[template(path = "console/templates/schools.html")]
struct Schools {
    shown: ReportStatus,
    figures: Figures,
    has_schools: bool,
    rows: Vec<School>,
    pager: Pager,
}

pub fn show(view: &View, query: Query) -> Result<Page> {
    let (mut leads, mut unseen) = (report_leads(&view.store)?, unseen_pages(view)?);
    let mut sites = view.estate()?.sites;
    sites.retain(|site| site.kind == SiteKind::School && site.job == Job::Harvest);
    sites.sort_by(|a, b| a.name.cmp(&b.name));
    let judge = |site: SiteStatus| {
        let (lead, unseen) = (leads.remove(&site.id), unseen.remove(&site.id));
        School::judge(site, lead, unseen)
    };
    let mut rows: Vec<_> = sites.into_iter().map(judge).collect();
    let list = |report_status: ReportStatus| Href::to("/schools").with("show", report_status);
    let figure = |report_status: ReportStatus| {
        let count = rows.iter().filter(|school| school.report_status == report_status).count();
        Figure::new(report_status.label(), count, list(report_status)).shown_if(report_status == query.show)
    };
    let (figures, has_schools) = (ReportStatus::iter().map(figure).collect(), !rows.is_empty());
    rows.retain(|school| school.report_status == query.show);
    let pager = Pager::new(&list(query.show), query.page, rows.len() as u64);
    let page = Schools { shown: query.show, figures, has_schools, rows: pager.cut(rows), pager };
    Page::new(Tab::Schools, "Schools", &page)
}
