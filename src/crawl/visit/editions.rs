//! After a sound visit: retiring what is superseded or withdrawn, and bringing back what is in force again.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use chrono::NaiveDate;
use rustc_hash::FxHashMap;

use super::stock;
use super::walk::Walk;
use crate::catalogue::editions::{self, Candidate};
use crate::catalogue::marks;
use crate::config::Job;
use crate::crawl::Result;
use crate::lifecycle::reach::{AwayLinks, Links, Reach};
use crate::lifecycle::verdict::Verdict;
use crate::lifecycle::{
    Absence, ById, Departure, Event, Facts, GoneReason, Outcome, Record, RunId, UrlId, by_id,
};
use crate::store::{self, Store, Summary};

/// A page that links to no more documents than this stands for them, as a download page does.
const MOST_FILES_OF_A_LANDING: usize = 2;
/// A link on more pages than this is part of a menu, and which pages have it says nothing.
const MOST_PLACES: usize = 20;

/// Call with the records as the settlement has left them.
pub(super) async fn settle(
    walk: &Walk<'_>,
    records: Vec<Record>,
    links: Links,
    verdict: &Verdict,
) -> Result<()> {
    let (cx, links) = (walk.cx, Arc::new(links));
    let is_sound = cx.site.job == Job::Harvest && verdict.is_sound && verdict.event.is_none();
    // What has come back may in turn supersede what had taken its place.
    if is_sound && judge(walk, records, links.clone()).await? {
        judge(walk, cx.load_records().await?, links).await?;
    }
    Ok(())
}

/// Says whether anything has come back.
async fn judge(walk: &Walk<'_>, records: Vec<Record>, links: Arc<Links>) -> Result<bool> {
    let (cx, reach) = (walk.cx, stock::reach(walk, &records, &links, AwayLinks::Stand));
    let (name, facts) = (cx.site.name.clone(), Facts { run: cx.run, now: cx.now() });
    let decide = move |store: &Store, site: &str| {
        events(store, &Layout::of(&records, &links, reach, store.summaries(site)?), &name, facts)
    };
    let events = cx.read(decide).await?;
    let has_reinstated = events.iter().any(|(_, event)| matches!(event, Event::Reinstated));
    cx.write_each(events, |(id, event)| cx.apply(id, event).map(drop)).await?;
    Ok(has_reinstated)
}

fn events(
    store: &Store,
    site: &Layout,
    site_name: &str,
    Facts { run, now }: Facts,
) -> store::Result<Vec<(UrlId, Event<'static>)>> {
    let (today, mut events) = (now.utc().date_naive(), Vec::new());
    let texts = || site.in_order.iter().filter_map(|record| Some((record, site.summaries.get(&record.id)?)));
    let withdrawn = site.withdrawn(store, today)?;
    let held = texts().map(|(record, summary)| site.held(record, summary, withdrawn.contains(&record.id)));
    let text_of = |id| store.text_of_version(id, site.records[&id].standing.version);
    let successors = editions::successors(held.collect(), site_name, today, text_of)?;
    for (record, summary) in texts() {
        let successor = successors.get(&record.id).map(|id| site.records[id]).filter(|_| !record.is_start());
        let event = match (record.standing.gone_reason, successor) {
            (None, _) if withdrawn.contains(&record.id) => Event::Left(Departure::Withdrawn),
            // Where a redirect leads is the settlement's to judge. A successor must have answered, and be staying.
            (None, Some(new))
                if new.check.away.is_none()
                    && !successors.contains_key(&new.id)
                    && !record.check.absence().is_some_and(Absence::is_redirect) =>
            {
                Event::Left(Departure::Superseded(new.url.clone()))
            }
            (Some(reason), None)
                if !withdrawn.contains(&record.id)
                    && site.is_offered(run, record)
                    && !(reason == GoneReason::Superseded
                        && site.held(record, summary, false).is_archived()) =>
            {
                Event::Reinstated
            }
            _ => continue,
        };
        events.push((record.id, event));
    }
    Ok(events)
}

/// A site's records, and what links to each.
struct Layout<'a> {
    in_order: &'a [Record],
    records: ById<'a>,
    by_address: HashMap<&'a str, &'a Record>,
    summaries: HashMap<UrlId, Summary>,
    reach: Reach,
    /// The pages that can be reached and link to it, and the addresses that redirect to it or repeat it.
    sources: FxHashMap<UrlId, Vec<UrlId>>,
    /// The addresses that only lead on to a text: download pages, redirects and aliases.
    go_betweens: HashSet<UrlId>,
}

impl<'a> Layout<'a> {
    fn of(all: &'a [Record], links: &Links, reach: Reach, summaries: HashMap<UrlId, Summary>) -> Self {
        let records = by_id(all);
        let (mut sources, mut go_betweens) = (FxHashMap::<_, Vec<_>>::default(), HashSet::new());
        for record in all {
            let onward = record.check.target().or(record.standing.alias_of);
            let has_links = onward.is_none()
                && !record.has_document()
                && record.standing.gone_reason != Some(GoneReason::Removed);
            let own = links.get(&record.id).filter(|_| has_links).map_or(&[][..], Vec::as_slice);
            let files = own.iter().filter(|id| records.get(id).is_some_and(|to| to.has_document())).count();
            if onward.is_some() || ((1..=MOST_FILES_OF_A_LANDING).contains(&files) && !record.is_start()) {
                go_betweens.insert(record.id);
            }
            for target in own.iter().chain(&onward).filter(|_| reach.contains(record.id)) {
                sources.entry(*target).or_default().push(record.id);
            }
        }
        let by_address = all.iter().map(|record| (record.url.as_str(), record)).collect();
        Self { in_order: all, records, by_address, summaries, reach, sources, go_betweens }
    }

    fn sources(&self, id: UrlId) -> &[UrlId] {
        self.sources.get(&id).map_or(&[], Vec::as_slice)
    }

    fn found_on(&self, record: &Record) -> Option<&'a Record> {
        self.by_address.get(record.found.on.as_deref()?).copied()
    }

    fn title(&self, page: &'a Record) -> &str {
        self.summaries.get(&page.id).map_or(&page.found.link_text, |summary| &summary.title)
    }

    /// Whether the link whose text and heading we keep is still there.
    fn has_its_link(&self, record: &Record) -> bool {
        self.found_on(record).is_some_and(|page| self.sources(record.id).contains(&page.id))
    }

    /// Whether the site links to it and gave it tonight, as a text of its own.
    fn is_offered(&self, run: RunId, record: &Record) -> bool {
        self.reach.contains(record.id)
            && record.answered_in(run)
            && matches!(record.check.outcome, Some(Outcome::Changed | Outcome::Unchanged))
            && record.standing.alias_of.is_none()
    }

    /// A withdrawn page takes along the documents that only it offers.
    fn withdrawn(&self, store: &Store, today: NaiveDate) -> store::Result<HashSet<UrlId>> {
        let is_marked = |(id, summary): &(&UrlId, &Summary)| {
            let record = self.records[id];
            let found = &record.found;
            (summary.says_withdrawn && !marks::is_withdrawn_later(&summary.title, today))
                || (marks::is_linked_as_withdrawn(&found.link_text, &found.link_heading)
                    && !marks::is_withdrawn_later(&found.link_text, today)
                    && self.has_its_link(record))
        };
        let marked: HashSet<UrlId> = self.summaries.iter().filter(is_marked).map(|(id, _)| *id).collect();
        let mut withdrawn = marked.clone();
        for file in self.summaries.keys().map(|id| self.records[id]).filter(|record| record.has_document()) {
            let pages = self.sources(file.id);
            if let Some(page) = pages.first().filter(|_| pages.iter().all(|page| marked.contains(page))) {
                let text = store.text_of_version(*page, self.records[page].standing.version)?;
                withdrawn.extend((!marks::points_to_replacement(&text, file.address())).then_some(file.id));
            }
        }
        Ok(withdrawn)
    }

    fn held(&self, record: &Record, summary: &Summary, is_withdrawn: bool) -> Candidate {
        let direct = self.sources(record.id);
        let through = direct
            .iter()
            .take(MOST_PLACES)
            .filter(|id| record.has_document() && self.go_betweens.contains(id));
        let further =
            through.map(|id| self.sources(*id)).filter(|pages| pages.len() <= MOST_PLACES).flatten();
        let places: Vec<UrlId> = direct.iter().take(MOST_PLACES).chain(further).copied().collect();

        let page = self.found_on(record);
        let has_its_link = self.has_its_link(record);
        let before = page.filter(|page| self.go_betweens.contains(&page.id) && !self.has_its_link(page));
        let former =
            page.filter(|_| !has_its_link).into_iter().chain(before.and_then(|page| self.found_on(page)));

        let is_filed_away = |linked: &Record| {
            marks::heads_an_archive(&linked.found.link_heading)
                || marks::is_named_as_archived(&linked.found.link_text)
        };
        let is_archive = |id: &UrlId| {
            let source = self.records[id];
            marks::heads_an_archive(self.title(source))
                || (self.go_betweens.contains(id) && is_filed_away(source))
        };
        Candidate {
            id: record.id,
            url: record.url.clone(),
            title: summary.title.clone(),
            is_document: record.has_document(),
            document_type: summary.document_type,
            text_hash: summary.text_hash,
            has_period: summary.has_period,
            live_since: record.standing.live_since,
            link_text: record.found.link_text.clone(),
            link_heading: record.found.link_heading.clone(),
            found_on: page.map(|page| (page.url.clone(), self.title(page).to_owned())),
            former_places: former.map(|page| page.id).filter(|id| !places.contains(id)).collect(),
            is_unlinked: !self.reach.contains(record.id),
            is_filed_away: (has_its_link && is_filed_away(record))
                || (!direct.is_empty() && direct.iter().all(is_archive)),
            is_in_force: record.is_live() && self.reach.contains(record.id) && !is_withdrawn,
            places,
        }
    }
}
