//! Changes to the allowlist that crawls have given grounds for.

use std::collections::HashMap;

use serde::Serialize;
use url::Url;

use super::edit::SiteEdit;
use super::platforms;
use crate::canonical::canonical;
use crate::conduct::address;
use crate::config::{Allowlist, Conduct, HostPattern, Job, Site, SiteKind, host_name};
use crate::scope;
use crate::store::{self, Store, UnlistedHost};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum SuggestionKind {
    /// The Local Offer of a council that is listed only by its home page
    LocalOffer,
    /// A start URL that has moved for good, on the site's own hosts
    Move,
    /// A known platform's file store, with linked documents on it
    Platform,
    /// Opening any other host is for a person to judge, so these are never accepted in bulk.
    #[value(skip)]
    Host,
}

pub struct Suggestion<'a> {
    pub site: &'a Site,
    pub kind: SuggestionKind,
    pub change: SiteEdit,
    /// What was found.
    pub evidence: String,
}

/// Leaves out whatever the allowlist already has, or has excluded.
pub fn suggestions<'a>(allowlist: &'a Allowlist, store: &Store) -> store::Result<Vec<Suggestion<'a>>> {
    let mut found = Vec::new();
    for site in allowlist.sites.iter().filter(|site| lacks_its_local_offer(site)) {
        found.extend(local_offer(site, store.local_offer_pages(&site.id)?));
    }
    let moves: HashMap<_, _> =
        store.moved_starts()?.into_iter().map(|(site, from, to)| ((site, from), to)).collect();
    for site in &allowlist.sites {
        found.extend(site.start.iter().filter_map(|start| moved(site, start, &moves)));
    }
    found.extend(
        store.unlisted_hosts()?.iter().filter_map(|host| unlisted(allowlist.site(&host.site)?, host)),
    );
    found.retain(|suggestion| allowlist.exclusions.covering(suggestion.change.host()).is_none());
    Ok(found)
}

fn lacks_its_local_offer(site: &Site) -> bool {
    site.kind == SiteKind::Council && site.job == Job::Harvest && site.start.iter().all(scope::is_home)
}

/// Picks the Local Offer's front page. Inner pages often have "| Local Offer" after their own name, so a page that
/// has the words in its own name is preferred, and then the one with the shortest path.
fn local_offer(site: &Site, pages: Vec<(Url, String)>) -> Option<Suggestion<'_>> {
    let (url, title) = pages.into_iter().min_by_key(|(url, title)| {
        let own_name =
            title.split(['|', '–', '—']).next().unwrap_or_default().split(" - ").next().unwrap_or_default();
        let depth = url.path().split('/').filter(|part| !part.is_empty()).count();
        (
            depth > 0 && !own_name.to_lowercase().contains("local offer"),
            depth,
            own_name.len(),
            url.as_str().len(),
        )
    })?;
    let is_new = !site.start.iter().any(|start| super::start_key(start) == super::start_key(&url));
    is_new.then_some(Suggestion {
        site,
        kind: SuggestionKind::LocalOffer,
        change: SiteEdit::AddStart(url),
        evidence: title,
    })
}

fn moved<'a>(site: &'a Site, start: &Url, moves: &HashMap<(String, Url), Url>) -> Option<Suggestion<'a>> {
    let next = |url: &Url| moves.get(&(site.id.clone(), url.clone())).cloned();
    let to =
        std::iter::successors(next(&canonical(start.clone())), next).take(Conduct::MOST_REDIRECTS).last()?;
    let change = SiteEdit::of_move(start, &to)?;
    let kind = if scope::bar(site, &to).is_none() { SuggestionKind::Move } else { SuggestionKind::Host };
    Some(Suggestion { site, kind, change, evidence: format!("{start} has moved for good") })
}

fn unlisted<'a>(site: &'a Site, found: &UnlistedHost) -> Option<Suggestion<'a>> {
    let UnlistedHost { send_links, documents, example, .. } = found;
    let is_platform = platforms::is_document_host(host_name(example));
    let holds_pages = *send_links > 0 && !is_platform;
    let listed = if holds_pages { site.page_hosts().collect::<Vec<_>>() } else { site.all_hosts().collect() };
    if listed.iter().any(|host| host.matches(example)) {
        return None;
    }
    let host = HostPattern::of(example);
    let warning = address::spelt_in(example)
        .filter(|&address| !address::is_public(address))
        .map(|_| ", a private address");
    Some(Suggestion {
        site,
        kind: if is_platform { SuggestionKind::Platform } else { SuggestionKind::Host },
        evidence: format!(
            "SEND links: {send_links}, documents: {documents}, such as {example}{}",
            warning.unwrap_or_default()
        ),
        change: if holds_pages { SiteEdit::AddHost(host) } else { SiteEdit::AddDocumentHost(host) },
    })
}
