//! A profile's visit: a page of each kind in turn, until it has enough.

use std::collections::{BTreeMap, HashMap};

use url::Url;

use super::examiner::Examiner;
use super::{Findings, check_chosen, is_current, last_seen};
use crate::conduct::terms::PROFILE_PAGES;
use crate::config::HostPattern;
use crate::crawl::Result;
use crate::crawl::visit::site_context::SiteContext;
use crate::crawl::visit::stock;
use crate::crawl::visit::walk::Walk;
use crate::jobs::profile::{self, Evidence, PageKind, Value};
use crate::jobs::{DatedFinding, Examined};
use crate::lifecycle::Record;
use crate::lifecycle::reach::AwayLinks;

/// Goes by rounds, as a page of one round may link to the job board that the next should read.
pub(super) async fn check_pages(walk: &mut Walk<'_>) -> Result<()> {
    let cx = walk.cx;
    let mut taken: HashMap<PageKind, usize> = HashMap::new();
    while walk.has_start_answered()? && walk.fetcher.pass.gets_left != Some(0) {
        let records = cx.records()?;
        let linked = stock::reach(walk, &records, &cx.load_links().await?, AwayLinks::Stand);
        let is_chosen =
            |record: &Record| walk.chosen.as_ref().is_some_and(|chosen| chosen.contains(&record.id));
        let kept = records
            .iter()
            .filter(|record| record.is_live() && (cx.is_done(record) || is_chosen(record)))
            .count();
        let mut best: BTreeMap<PageKind, &Record> = BTreeMap::new();
        for record in records
            .iter()
            .filter(|record| linked.contains(record.id) && !cx.is_done(record) && !is_chosen(record))
        {
            let Some(page_kind) = page_kind(walk, record)
                .filter(|page_kind| taken.get(page_kind).unwrap_or(&0) < &page_kind.most_pages())
            else {
                continue;
            };
            let depth = |record: &Record| {
                (record.url.query().is_some(), record.url.path().trim_matches('/').split('/').count())
            };
            best.entry(page_kind)
                .and_modify(|other| *other = std::cmp::min_by_key(*other, record, |record| depth(record)))
                .or_insert(record);
        }
        let round: Vec<_> = best.into_iter().take(PROFILE_PAGES.saturating_sub(kept)).collect();
        if round.is_empty() {
            break;
        }
        round.iter().for_each(|(page_kind, _)| *taken.entry(*page_kind).or_default() += 1);
        check_chosen(walk, &round.into_iter().map(|(_, record)| record).collect::<Vec<_>>()).await?;
    }
    // The profile's own cap ends a visit. It is not work left for later.
    if walk.fetcher.pass.gets_left == Some(0) {
        (walk.fetcher.unaffordable, walk.fetcher.deferred) = (0, 0);
    }
    Ok(())
}

/// Of a job board, only what the organisation itself links to is read: the rest is others' vacancies.
pub(super) fn page_kind(walk: &Walk, record: &Record) -> Option<PageKind> {
    let homes = walk.discovery.judge.scope.homes();
    let is_own = |url: &Url| homes.iter().any(|home| HostPattern::of(home).matches(url));
    if record.is_start() {
        Some(PageKind::of(&record.url, "").filter(|_| walk.cx.site.start.len() > 1).unwrap_or(PageKind::Home))
    } else if is_own(&record.url) {
        PageKind::of(&record.url, &record.found.link_text)
    } else {
        record.found.on.as_deref()?.parse().is_ok_and(|on| is_own(&on)).then_some(PageKind::JobBoard)
    }
}

pub(super) fn findings(cx: SiteContext, examiner: &Examiner, records: &[Record]) -> Findings {
    let pages: Vec<_> = records
        .iter()
        .filter(|record| is_current(record))
        .filter_map(|record| match examiner.answers.get(&record.id)? {
            Examined::Profile(clues) => Some(Evidence { page: record, clues }),
            _ => None,
        })
        .collect();
    let dated = |Value { page, finding, open_until }: Value<&Record>| {
        (page.id, DatedFinding { open_until, ..finding.dated(last_seen(cx, page)) })
    };
    profile::record(&pages, cx.now()).into_iter().map(dated).collect()
}
