//! A monitor's visit: proof of ownership, the pages to watch, and what has changed on them.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use url::Url;

use super::examiner::Examiner;
use super::{Findings, check_chosen};
use crate::conduct::terms::UNPROVED_PAGES;
use crate::config::HostPattern;
use crate::crawl::Result;
use crate::crawl::visit::resources::Fetched;
use crate::crawl::visit::site_context::SiteContext;
use crate::crawl::visit::stock;
use crate::crawl::visit::walk::Walk;
use crate::fetch::RobotsFile;
use crate::jobs::monitor::{self, Content, PROOF_PATH, Snapshot};
use crate::jobs::preview::EngineRules;
use crate::jobs::{DatedFinding, Examined, Question, Rule};
use crate::lifecycle::reach::AwayLinks;
use crate::lifecycle::{Absence, Outcome, Record, Trouble, UrlId};
use crate::report::{Diff, Mark, Passage};

#[derive(Default)]
pub(super) struct Monitor {
    /// The site's pages, watched or not.
    listed: HashSet<UrlId>,
    /// The site's token, if the site has not shown it.
    unproved_token: Option<String>,
}

impl Monitor {
    pub async fn check_pages(&mut self, walk: &mut Walk<'_>, examiner: &mut Examiner) -> Result<()> {
        let cx = walk.cx;
        if !walk.has_start_answered()? {
            return Ok(());
        }
        let records = cx.records()?;
        let starts: Vec<_> = records.iter().filter(|record| record.is_start() && record.is_live()).collect();
        let Some(home) = starts.first() else { return Ok(()) };
        let token = monitor::ownership_token(&cx.store.secret()?, &home.url);
        let is_proved = Self::shows(walk, examiner, &token, home).await?;
        self.unproved_token = (!is_proved).then_some(token);
        self.listed = Self::listed_pages(walk, &records, &starts).await?;

        // Those watched already come first, so that the same pages are compared, and each has a last check.
        let host = HostPattern::of(&home.url);
        let (mut watched, mut others) = (Vec::new(), Vec::new());
        for record in records.iter().filter(|record| !record.is_start() && host.matches(&record.url)) {
            if cx.store.snapshot(record.id)?.is_some_and(|snapshot| !snapshot.is_lost) {
                watched.push(record);
            } else if self.listed.contains(&record.id) {
                others.push(record);
            }
        }
        // One that is only reached by a redirect is checked with the address that leads to it.
        let targets = redirect_targets(&records);
        watched.extend(others);
        watched.retain(|record| !targets.contains(&record.id) || self.listed.contains(&record.id));
        self.listed.extend(targets);
        watched.truncate(if is_proved { usize::MAX } else { UNPROVED_PAGES.saturating_sub(starts.len()) });
        check_chosen(walk, &watched).await?;
        let targets = redirect_targets(&cx.records()?);
        self.listed.extend(targets);
        Ok(())
    }

    /// Whether the start page or the well-known file has the token today.
    async fn shows(walk: &mut Walk<'_>, examiner: &mut Examiner, token: &str, home: &Record) -> Result<bool> {
        if let Some(Examined::Preview(preview)) = examiner.examine(walk.cx, home, Question::Preview).await?
            && preview.proofs.iter().any(|proof| proof == token)
        {
            return Ok(true);
        }
        let Ok(file) = home.url.join(PROOF_PATH) else { return Ok(false) };
        let is_own = |source: &Url| HostPattern::of(&home.url).matches(source);
        Ok(match walk.resources().get(file, None).await? {
            Fetched::Found(source, file) if is_own(&source) => {
                monitor::file_proves(&file.body.into_bytes().await?, token)
            }
            _ => false,
        })
    }

    /// What the sitemap lists. Without one, what the start pages link to, and watched pages that are still linked.
    /// A sitemap that comes or goes changes nothing for the pages that are watched.
    async fn listed_pages(walk: &Walk<'_>, records: &[Record], starts: &[&Record]) -> Result<HashSet<UrlId>> {
        let cx = walk.cx;
        let in_sitemap = records.iter().filter(|record| record.found.in_sitemap);
        let mut listed: HashSet<_> = in_sitemap.map(|record| record.id).collect();
        let (has_sitemap, linked) =
            (!listed.is_empty(), stock::reach(walk, records, &cx.load_links().await?, AwayLinks::Stand));
        if !has_sitemap {
            listed.extend(
                records
                    .iter()
                    .filter(|record| record.is_live() && linked.contains(record.id))
                    .map(|record| record.id),
            );
            listed = &listed - &redirect_targets(records);
            for start in starts {
                listed.extend(cx.store.links(start.id)?);
            }
        }
        for record in records {
            match cx.store.snapshot(record.id)? {
                Some(Snapshot { is_from_sitemap: true, is_lost, status, .. }) if !has_sitemap => {
                    if !is_lost {
                        listed.insert(record.id);
                    } else if status == monitor::Status::Fine {
                        listed.remove(&record.id);
                    }
                }
                Some(Snapshot { is_from_sitemap: false, is_lost: false, .. })
                    if has_sitemap && linked.contains(record.id) =>
                {
                    listed.insert(record.id);
                }
                _ => {}
            }
        }
        Ok(listed)
    }

    /// Compares each page that answered in this run with its snapshot. `newest_url` is from the last visit.
    pub fn changes(
        &self,
        cx: SiteContext,
        examiner: &Examiner,
        records: &[Record],
        newest_url: Option<UrlId>,
    ) -> Result<Findings> {
        let mut findings = Findings::new();
        let mut engine_rules = HashMap::new();
        for record in records {
            let before = cx.store.snapshot(record.id)?;
            let seen = self
                .snapshot_of(examiner, record, before.as_ref())
                .filter(|_| record.check.run == Some(cx.run));
            // What robots.txt says of a page is known even when it keeps us out too.
            let Some(mut after) = seen.or_else(|| before.clone()) else { continue };
            let rules = match engine_rules.entry(record.url.origin()) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(unknown) => unknown.insert(Self::engine_rules(cx, &record.url)?),
            };
            if let Some(rules) = rules {
                after.shut_out = rules.refusal(&record.url);
            }
            after.is_from_sitemap |= record.found.in_sitemap;
            if before.as_ref() == Some(&after) {
                continue;
            }
            let mut found = monitor::compare(before.as_ref(), &after);
            // A page that we only now have room to watch is not new to the site.
            found.retain(|finding| {
                finding.rule != Rule::PageAdded
                    || before.is_some()
                    || newest_url.is_some_and(|newest| record.id > newest)
            });
            findings.extend(found.into_iter().map(|finding| (record.id, finding.dated(cx.now()))));
            if let (Some(old), Some(new)) = (before.and_then(|before| before.content), &after.content)
                && old.version != new.version
            {
                findings.push((record.id, text_change(cx, record, old.version, new.version)?));
            }
            cx.store.save_snapshot(record.id, &after)?;
        }
        let home = records.iter().find(|record| record.is_start() && record.is_live());
        let unproved =
            self.unproved_token.as_deref().map(|token| monitor::ownership_unproved(token).dated(cx.now()));
        findings.extend(home.map(|home| home.id).zip(unproved));
        Ok(findings)
    }

    /// Nothing if robots.txt could not be read.
    fn engine_rules(cx: SiteContext, page: &Url) -> Result<Option<EngineRules>> {
        Ok(match cx.store.robots(page)? {
            Some((RobotsFile::Found(file), _)) => Some(EngineRules::parse(&file)),
            Some((RobotsFile::Absent, _)) => Some(EngineRules::parse(b"")),
            _ => None,
        })
    }

    /// Nothing for a page that refused us or did not answer: that says nothing of the page.
    fn snapshot_of(
        &self,
        examiner: &Examiner,
        record: &Record,
        before: Option<&Snapshot>,
    ) -> Option<Snapshot> {
        let earlier = || before.cloned().unwrap_or_default();
        let as_it_was = |is_lost| {
            Some(Snapshot {
                status: monitor::Status::Other(record.check.detail.clone()?),
                is_lost,
                ..earlier()
            })
        };
        match (record.check.trouble(), record.check.outcome?) {
            (Some(Trouble::NotFound), _) | (None, Outcome::Gone) => as_it_was(true),
            (Some(Trouble::HttpError), _) if record.check.status.is_some() => {
                as_it_was(before.is_some_and(|before| before.is_lost))
            }
            (None, Outcome::Redirected) => as_it_was(!record.is_start() && !self.listed.contains(&record.id)),
            (None, Outcome::New | Outcome::Changed | Outcome::Unchanged) => {
                let Examined::Preview(preview) = examiner.answers.get(&record.id)? else { return None };
                let robots_tags = record.copy.as_ref()?.robots_tag.as_deref().unwrap_or_default();
                let is_listed = record.is_start() || self.listed.contains(&record.id);
                let content = Some(Content::new(record.standing.version, preview, robots_tags));
                Some(Snapshot { status: monitor::Status::Fine, is_lost: !is_listed, content, ..earlier() })
            }
            _ => None,
        }
    }
}

fn text_change(cx: SiteContext, record: &Record, from: u32, to: u32) -> Result<DatedFinding> {
    let without = |passage: &Passage, mark| -> String {
        let pieces = passage.pieces.iter().filter(|piece| piece.mark != mark);
        pieces.map(|piece| format!("{} ", piece.text)).collect()
    };
    let passages = Diff::in_a_crawl(cx.store, record, from, to)?.map(|diff| diff.passages);
    let wordings: Vec<_> = (passages.iter().flatten())
        .map(|passage| (without(passage, Mark::Added), without(passage, Mark::Removed)))
        .collect();
    Ok(DatedFinding { versions: Some((from, to)), ..monitor::text_change(&wordings).dated(cx.now()) })
}

fn redirect_targets(records: &[Record]) -> HashSet<UrlId> {
    let has_moved = |record: &&Record| {
        !record.is_live() || record.is_start() || record.check.absence() == Some(Absence::Moved)
    };
    records.iter().filter(has_moved).filter_map(|record| record.check.target()).collect()
}
