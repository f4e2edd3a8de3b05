//! The command that would mend a site, where the harvest shows what it is.

use std::collections::HashMap;

use url::Url;

use super::site_status::SiteStatus;
use crate::canonical::canonical;
use crate::conduct::address;
use crate::config::{Allowlist, Conduct, Config, Job, Site, host_name, invocation};
use crate::lifecycle::Record;
use crate::lifecycle::health::Health;
use crate::maintain::check::mistakes;
use crate::maintain::edit::SiteEdit;
use crate::maintain::suggest::Suggestion;
use crate::scope::{self, Admission, Skip};
use crate::store::{Result, Store};
use crate::time::Timestamp;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// Change the site's entry in the allowlist.
    Edit(SiteEdit),
    /// Lift our own holds, once its owner has let us in.
    Retry,
    /// Visit it now.
    Crawl,
}

impl Remedy {
    /// Safe to paste into a shell, whatever a site has put in its redirects and links.
    pub fn command(&self, config: &Config, site: &str) -> String {
        let arguments = match self {
            Self::Edit(change) => change.arguments(site),
            Self::Retry if site.starts_with('-') => format!("retry -- {site}"),
            Self::Retry => format!("retry {site}"),
            Self::Crawl if site.starts_with('-') => format!("crawl --site={site}"),
            Self::Crawl => format!("crawl --site {site}"),
        };
        format!("{} {arguments}", invocation(&config.path))
    }

    /// `offered` are the suggestions for this site.
    pub(super) fn find(
        site: &Site,
        status: &SiteStatus,
        listed: &StartHosts,
        store: &Store,
        offered: &[&Suggestion],
    ) -> Result<Option<Self>> {
        Ok(match status.health {
            Health::Moved => after_a_move(site, listed, store)?,
            Health::Blocked if status.counts.challenged > 0 || site.job == Job::Profile => Some(Self::Retry),
            Health::Empty | Health::Thin => {
                let opens_a_host = |offer: &&&Suggestion| match &offer.change {
                    SiteEdit::AddHost(host) | SiteEdit::AddDocumentHost(host) => {
                        let url = Url::parse(&format!("http://{host}/"));
                        url.is_ok_and(|url| may_be_offered(site, &url))
                    }
                    SiteEdit::AddStart(_) | SiteEdit::MoveStart { .. } => false,
                };
                offered.iter().find(opens_a_host).map(|offer| Self::Edit(offer.change.clone()))
            }
            Health::Stale => Some(Self::Crawl),
            _ => None,
        })
    }
}

fn after_a_move(site: &Site, listed: &StartHosts, store: &Store) -> Result<Option<Remedy>> {
    for start in &site.start {
        let records = store.records_of_url(&canonical(start.clone()))?;
        let Some(record) = records.into_iter().find(|record| record.site == site.id && record.is_start())
        else {
            // The allowlist has been mended since the last visit.
            return Ok(Some(Remedy::Crawl));
        };
        let died =
            record.check.trouble.map(|(_, since, _)| since).or(record.check.last_tried).unwrap_or_default();
        let end = end_of_redirects(record, store)?;
        let to = match end.check.away.as_ref().map(|away| away.to.clone()) {
            Some(Some(to)) if scope::bar(site, &to) == Some(Skip::UnlistedHost) => Some(to),
            None if !scope::is_sent_home(start, &end.url) => continue,
            _ => new_section(site, start, died, store)?,
        };
        if let Some(to) = to.filter(|to| may_be_offered(site, to) && listed.would_take(site, to)) {
            return Ok(Some(Remedy::Edit(SiteEdit::MoveStart { from: start.clone(), to })));
        }
    }
    Ok(None)
}

fn end_of_redirects(mut record: Record, store: &Store) -> Result<Record> {
    for _ in 0..Conduct::MOST_REDIRECTS {
        let Some(target) = record.check.target() else { break };
        record = store.record(target)?;
    }
    Ok(record)
}

/// The front page of the SEND section that was found from the home page: the page with most of the others below it.
/// None while more pages answer under the dead start URL, as moving it would put those out of scope.
fn new_section(site: &Site, dead: &Url, died: Timestamp, store: &Store) -> Result<Option<Url>> {
    let pages = store.answering_send_pages(&site.id, died)?;
    let old_section = scope::section(dead).map(|section| section + "/");
    let is_in_old = |url: &Url| old_section.as_ref().is_some_and(|section| url.path().starts_with(section));
    let found: Vec<&Url> =
        pages.iter().filter(|(_, admission)| *admission > Admission::Include).map(|(url, _)| url).collect();
    if found.len() <= pages.iter().filter(|(url, _)| is_in_old(url)).count() {
        return Ok(None);
    }
    let mut below: HashMap<&str, usize> = HashMap::new();
    for path in found.iter().map(|url| url.path()) {
        path.match_indices('/').for_each(|(end, _)| *below.entry(&path[..end]).or_default() += 1);
    }
    let reach = |url: &&Url| scope::section(url).and_then(|section| below.get(section.as_str()).copied());
    // Among equals, the first that was found is the nearest to the home page.
    Ok(found.into_iter().rev().max_by_key(reach).cloned())
}

/// A public site must never lead the operator to open a private address.
fn may_be_offered(site: &Site, url: &Url) -> bool {
    let is_private = |url: &Url| address::spelt_in(url).is_some_and(|address| !address::is_public(address));
    !is_private(url) || site.start.iter().all(is_private)
}

/// The allowlist's sites by the hosts of their start URLs, less any `www.`. Thousands of schools may have moved.
pub(super) struct StartHosts<'a> {
    allowlist: &'a Allowlist,
    sites: HashMap<&'a str, Vec<&'a Site>>,
}

impl<'a> StartHosts<'a> {
    pub fn of(allowlist: &'a Allowlist) -> Self {
        let mut sites: HashMap<_, Vec<_>> = HashMap::new();
        for site in &allowlist.sites {
            site.start.iter().for_each(|start| sites.entry(bare_host(start)).or_default().push(site));
        }
        sites.values_mut().for_each(|sites| sites.dedup_by(|a, b| a.id == b.id));
        Self { allowlist, sites }
    }

    /// Whether the allowlist would take `start` for this site: its host is not excluded, and no other site covers it.
    fn would_take(&self, site: &Site, start: &Url) -> bool {
        let others =
            self.sites.get(bare_host(start)).into_iter().flatten().filter(|other| other.id != site.id);
        let mut trial = Allowlist::default();
        trial.sites = others.map(|&other| other.clone()).collect();
        let before = mistakes(&trial).len();
        trial.sites.push(Site { start: vec![start.clone()], ..site.clone() });
        self.allowlist.exclusions.covering(host_name(start)).is_none() && mistakes(&trial).len() == before
    }
}

fn bare_host(url: &Url) -> &str {
    host_name(url).trim_start_matches("www.")
}
