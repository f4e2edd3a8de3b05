//! Searching the harvest.

use std::collections::BTreeSet;

use askama::Template;
use serde::Deserialize;
use strum::{IntoEnumIterator, VariantNames};

use super::links::{Href, PageNumber, Pager};
use super::wording::{capitalised, counted, described};
use super::{Page, Result, Tab, View};
use crate::catalogue::document_type::DocumentType;
use crate::catalogue::filter::Filter;
use crate::catalogue::topic::Topic;
use crate::config::{Allowlist, Site, SiteKind};
use crate::search::facet::Facet;
use crate::search::query;
use crate::search::synonyms::Synonyms;
use crate::store::{Hit, MOST_COUNTED, Results};

const HITS_TO_A_PAGE: u64 = 20;
const MOST_SITES_OFFERED: usize = 20;
/// The form suggests sites' names as they are typed. Past this many, it leaves out the schools.
const MOST_NAMES_SUGGESTED: usize = 1000;

/// A form sends its empty fields too, so each is read as text.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Query {
    q: String,
    site: String,
    authority: String,
    kind: String,
    topic: String,
    #[serde(rename = "type")]
    document_type: String,
    page: PageNumber,
}

impl Query {
    fn value(&self, facet: Facet) -> &str {
        match facet {
            Facet::Site => self.site.trim(),
            Facet::Authority => self.authority.trim(),
            Facet::Kind => &self.kind,
            Facet::Topic => &self.topic,
            Facet::Type => &self.document_type,
        }
    }

    fn link(&self) -> Href {
        Facet::iter().fold(Href::to("/search").with("q", &self.q), |link, facet| {
            link.with(facet.into(), self.value(facet))
        })
    }
}

/// A field of the form that has a list to choose from.
struct Menu {
    facet: Facet,
    label: &'static str,
    /// The value and the name of each option.
    options: Vec<(String, String)>,
    chosen: String,
}

/// Why nothing was searched for.
#[derive(Default)]
struct Mistake<'a> {
    message: String,
    /// The sites that may have been meant.
    sites: Vec<&'a Site>,
}

impl From<String> for Mistake<'_> {
    fn from(message: String) -> Self {
        Self { message, ..Self::default() }
    }
}

#[derive(Template)]
#[template(path = "console/templates/search.html")]
struct Search<'a> {
    query: &'a Query,
    menus: Vec<Menu>,
    site_names: BTreeSet<&'a str>,
    mistake: Option<Mistake<'a>>,
    results: Results,
    pager: Pager,
}

impl Search<'_> {
    fn passage(&self, hit: &Hit) -> String {
        let (link, bytes) = (Href::to("/document").with("id", hit.id), &hit.snippet.bytes);
        match bytes.is_empty() {
            true => link.to_string(),
            false => format!(
                "{}#passage",
                link.with("version", hit.version).with("start", bytes.start).with("end", bytes.end)
            ),
        }
    }

    /// "Topic: Transport".
    fn setting(&self, facet: &Facet) -> String {
        let Some(menu) = self.menus.iter().find(|menu| menu.facet == *facet) else {
            return format!("Site: {}", self.query.site.trim());
        };
        let option = menu.options.iter().find(|(value, _)| *value == menu.chosen);
        format!("{}: {}", menu.label, option.map_or(&menu.chosen, |(_, name)| name))
    }

    fn without(&self, facet: &Facet) -> Href {
        self.query.link().with((*facet).into(), "")
    }

    fn on_site(&self, site: &Site) -> Href {
        self.query.link().with("site", &site.id)
    }
}

pub fn show(view: &View, query: Query) -> Result<Page> {
    let authority = view.store.authority_code(query.value(Facet::Authority))?;
    let pager = |total| Pager::of_size(HITS_TO_A_PAGE, &query.link(), query.page, total);
    let (mut results, mut mistake) = (Results::default(), None);
    match read(view, &query, authority.clone()) {
        Ok((words, filter)) => {
            results = view.store.search(&words, &filter, pager(MOST_COUNTED).window())?;
            // A page past the end is the last.
            if results.hits.is_empty() && results.count > 0 {
                results = view.store.search(&words, &filter, pager(results.count).window())?;
            }
        }
        Err(fault) => mistake = Some(fault),
    }
    let sites = &view.allowlist.sites;
    let is_suggested = |site: &&Site| sites.len() <= MOST_NAMES_SUGGESTED || site.kind != SiteKind::School;
    let search = Search {
        query: &query,
        menus: menus(&view.allowlist, &query, authority),
        site_names: sites.iter().filter(is_suggested).map(|site| site.name.as_str()).collect(),
        mistake,
        pager: pager(results.count),
        results,
    };
    Page::new(Tab::Search, "Search", &search)
}

fn read<'a>(
    view: &'a View,
    query: &Query,
    authority: Option<String>,
) -> Result<(query::Query, Filter), Mistake<'a>> {
    let site = Some(query.value(Facet::Site)).filter(|typed| !typed.is_empty());
    let filter = Filter {
        site: site.map(|typed| site_named(&view.allowlist, typed)).transpose()?.map(|site| site.id.clone()),
        authority,
        kind: query.kind.parse().ok(),
        topic: query.topic.parse().ok(),
        document_type: query.document_type.parse().ok(),
    };
    let in_use = Facet::in_use(&filter);
    if let Some(facet) =
        Facet::iter().find(|facet| !query.value(*facet).is_empty() && !in_use.contains(facet))
    {
        return Err(format!("no {facet} “{}” is known.", query.value(facet)).into());
    }
    let synonyms = Synonyms::load(view.config.synonyms.as_deref()).map_err(|fault| fault.to_string())?;
    Ok((query::Query::parse(&query.q, &synonyms).map_err(|fault| fault.to_string())?, filter))
}

/// The site with this id or name, or else the only one whose name has every word typed.
fn site_named<'a>(allowlist: &'a Allowlist, typed: &str) -> Result<&'a Site, Mistake<'a>> {
    if let Some(site) = allowlist.site(typed) {
        return Ok(site);
    }
    let plain = |name: &str| name.to_lowercase().replace(['\'', '’', '.', ','], "");
    let wanted = plain(typed);
    let has_every_word = |site: &&Site| {
        let name = plain(&site.name);
        wanted.split_whitespace().all(|word| name.contains(word))
    };
    let mut sites: Vec<&Site> = allowlist.sites.iter().filter(has_every_word).collect();
    if sites.iter().any(|site| plain(&site.name) == wanted) {
        sites.retain(|site| plain(&site.name) == wanted);
    }
    let message = match sites[..] {
        [site] => return Ok(site),
        [] => format!("no site has “{typed}” in its name."),
        _ => format!(
            "{} have “{typed}” in their names. Choose one, or type more.",
            counted(sites.len() as u64, "site")
        ),
    };
    sites.truncate(MOST_SITES_OFFERED);
    Err(Mistake { message, sites })
}

fn menus(allowlist: &Allowlist, query: &Query, authority: Option<String>) -> Vec<Menu> {
    let councils = allowlist.sites.iter().filter(|site| site.kind == SiteKind::Council);
    let mut councils: Vec<_> =
        councils.filter_map(|site| Some((site.la_code.clone()?, site.name.clone()))).collect();
    councils.sort_by(|a, b| a.0.cmp(&b.0));
    councils.dedup_by(|a, b| a.0 == b.0);
    councils.sort_by(|a, b| a.1.cmp(&b.1));
    let kinds = SiteKind::VARIANTS.iter().map(|kind| (kind.to_string(), capitalised(kind)));
    let topics = Topic::iter().map(|topic| (topic.to_string(), topic.label().to_owned()));
    let types = DocumentType::iter().map(|kind| (kind.to_string(), kind.label().to_owned()));
    let menu = |facet, label, options| Menu { facet, label, options, chosen: query.value(facet).to_owned() };
    vec![
        Menu {
            chosen: authority.unwrap_or_default(), ..menu(Facet::Authority, "Council’s area", councils)
        },
        menu(Facet::Kind, "Kind of site", kinds.collect()),
        menu(Facet::Topic, "Topic", topics.collect()),
        menu(Facet::Type, "Type", types.collect()),
    ]
}
