//! Why a URL is in the harvest or out of it, from what is stored. No request is sent.

use serde::Serialize;
use url::Url;

use super::Result;
use crate::canonical::canonical;
use crate::conduct::robots::Robots;
use crate::config::{Allowlist, Config, Site, host_name};
use crate::fetch::RobotsFile;
use crate::lifecycle::by_id;
use crate::lifecycle::verdict::end_of;
use crate::scope::{self, Admission, Scope, Skip};
use crate::store::{GoneReason, Outcome, Record, State, Store, Trouble, UrlId};
use crate::time::Timestamp;

/// What one site makes of a URL.
#[derive(Default, Serialize)]
pub struct Explanation {
    pub url: String,
    /// None if no site has anything to do with it.
    pub site: Option<String>,
    pub in_scope: bool,
    /// The rule that lets it in or keeps it out.
    pub rule: String,
    pub found_on: Option<String>,
    pub link_text: Option<String>,
    /// The page that it was found on no longer links to it.
    pub link_has_gone: bool,
    /// Since when nothing on the site has linked to it.
    pub unlinked_since: Option<Timestamp>,
    pub robots: Option<String>,
    pub state: Option<State>,
    pub gone_reason: Option<GoneReason>,
    pub moved_to: Option<String>,
    pub outcome: Option<Outcome>,
    pub reason: Option<Trouble>,
    pub detail: Option<String>,
    /// When its trouble began.
    pub since: Option<Timestamp>,
    pub last_tried: Option<Timestamp>,
    /// When the server last gave a true answer, which may be that it has moved or gone.
    pub last_checked: Option<Timestamp>,
    /// When it last gave the page or the document.
    pub last_success: Option<Timestamp>,
}

pub fn explain(
    config: &Config,
    allowlist: &Allowlist,
    store: Option<&Store>,
    url: &Url,
) -> Result<Vec<Explanation>> {
    let url = canonical(url.clone());
    let mut explanations = Vec::new();
    for site in &allowlist.sites {
        explanations.extend(explain_for(config, site, store, &url)?);
    }
    if explanations.iter().any(|explanation| explanation.in_scope) {
        explanations.retain(|explanation| explanation.in_scope);
    }
    if explanations.is_empty() {
        let rule = "no site on the allowlist lists its host".to_owned();
        explanations.push(Explanation { url: url.to_string(), rule, ..Explanation::default() });
    }
    if let Some(exclusion) = allowlist.exclusions.covering(host_name(&url)) {
        for explanation in &mut explanations {
            explanation.in_scope = false;
            explanation.rule = format!("its host is excluded ({}): {}", exclusion.host, exclusion.reason);
        }
    }
    Ok(explanations)
}

fn explain_for(
    config: &Config,
    site: &Site,
    store: Option<&Store>,
    url: &Url,
) -> Result<Option<Explanation>> {
    let mut explanation =
        Explanation { url: url.to_string(), site: Some(site.id.clone()), ..Explanation::default() };
    let bar = scope::bar(site, url);
    let mut skipped = store.map(|store| store.skipped(&site.id, url)).transpose()?.flatten();
    if bar == Some(Skip::UnlistedHost) && skipped.is_none() {
        return Ok(None);
    }
    let memory = store.map(|store| store.site_memory(&site.id)).transpose()?.unwrap_or_default();
    let scope = Scope::new(site, &memory.start_redirects);
    let spelling = scope.spelling(url.clone());
    let mut record = None;
    if let Some(store) = store {
        let records = store.records_of_url(url)?.into_iter().chain(store.records_of_url(&spelling)?);
        record = records.into_iter().find(|record| record.site == site.id);
        skipped = skipped.or(store.skipped(&site.id, &spelling)?);
        explanation.robots =
            bar.is_none().then(|| robots_verdict(config, site, store, &spelling)).transpose()?;
    }
    let admission = (record.as_ref().map(|record| record.found.admission))
        .or_else(|| scope.is_start(url).then_some(Admission::Start))
        .or_else(|| scope.by_place(&spelling).filter(|_| skipped.is_none()));
    let skip = bar.or(skipped.as_ref().map(|(skip, _)| *skip).filter(|_| admission.is_none()));
    explanation.in_scope = skip.is_none() && admission.is_some();
    explanation.rule = (skip.map(Skip::explanation).or(admission.map(Admission::explanation)))
        .unwrap_or("it is outside the start URLs' sections, and no page in scope has linked to it")
        .to_owned();
    explanation.found_on = skipped.map(|(_, page)| page);
    Ok(Some(match record.zip(store) {
        Some((record, store)) => {
            explanation.link_has_gone = has_link_gone(store, &record)?;
            with_record(explanation, record)
        }
        None => explanation,
    }))
}

/// Whether the page that `record` was found on has gone, or no longer leads to it, even through a redirect.
fn has_link_gone(store: &Store, record: &Record) -> Result<bool> {
    let Some(on) = record.found.on.as_ref().and_then(|on| Url::parse(on).ok()) else { return Ok(false) };
    let page = store.records_of_url(&on)?.into_iter().find(|page| page.site == record.site);
    let Some(page) =
        page.filter(|page| page.is_live() || page.standing.gone_reason == Some(GoneReason::Removed))
    else {
        return Ok(false);
    };
    if !page.is_live() {
        return Ok(true);
    }
    let records = store.records_of_site(&record.site)?;
    let by_id = by_id(&records);
    let leads_to_it = |id: &UrlId| {
        *id == record.id || by_id.get(id).is_some_and(|linked| end_of(linked, &by_id).id == record.id)
    };
    Ok(!store.links(page.id)?.iter().any(leads_to_it))
}

fn with_record(explanation: Explanation, record: Record) -> Explanation {
    let is_unlinked = record.standing.gone_reason == Some(GoneReason::Unlinked);
    let last_gave_it =
        !matches!(record.check.outcome, Some(Outcome::Gone | Outcome::Redirected)) || is_unlinked;
    Explanation {
        unlinked_since: record
            .standing
            .unlinked_since
            .or(record.standing.last_changed.filter(|_| is_unlinked)),
        since: record.check.trouble.map(|(_, since, _)| since),
        last_tried: record.check.last_tried,
        last_success: record
            .copy
            .as_ref()
            .map(|copy| record.check.last_checked.filter(|_| last_gave_it).unwrap_or(copy.copied_at)),
        found_on: record.found.on,
        link_text: Some(record.found.link_text).filter(|text| !text.is_empty()),
        state: Some(record.standing.state),
        gone_reason: record.standing.gone_reason,
        moved_to: record.standing.moved_to,
        outcome: record.check.outcome.or(Some(Outcome::Deferred)),
        reason: record.check.trouble(),
        detail: record.check.detail,
        last_checked: record.check.last_checked,
        ..explanation
    }
}

fn robots_verdict(config: &Config, site: &Site, store: &Store, url: &Url) -> Result<String> {
    let Some((file, read_at)) = store.robots(url)? else { return Ok("not read yet".to_owned()) };
    let verdict = match file {
        RobotsFile::Unavailable(detail) => format!("closed, as robots.txt could not be read: {detail}"),
        RobotsFile::Absent => "allowed, as there is no robots.txt".to_owned(),
        RobotsFile::Found(bytes) => {
            match Robots::parse(&bytes, &config.conduct(site.job).token).deciding(url) {
                Some(rule) if rule.allows => format!("allowed by {rule}"),
                Some(rule) => format!("disallowed by {rule}"),
                None => "allowed, as no line of robots.txt covers it".to_owned(),
            }
        }
    };
    Ok(format!("{verdict} (read {read_at})"))
}
