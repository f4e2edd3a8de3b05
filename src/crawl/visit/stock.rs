//! Picking a site up where the last visit left it, under today's allowlist.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::discovery::Discovery;
use super::frontier::Rank;
use super::site_context::SiteContext;
use super::walk::Walk;
use crate::canonical::may_expire;
use crate::config::{Site, host_name};
use crate::crawl::Result;
use crate::discover::{HOPS_FROM_HOME, platforms};
use crate::extract;
use crate::lifecycle::reach::{AwayLinks, Links, Reach};
use crate::lifecycle::verdict::end_of;
use crate::lifecycle::{ById, Departure, Event, Found, Record, State, Trouble, UrlId, by_id, rota};
use crate::scope::{self, Admission, Scope};
use crate::store::{Learnt, sha256};

/// Raise this when the rules in `discover` change, so that stored pages are judged again.
const RULES_VERSION: u32 = 3;

/// A hash of the rules by which the site's pages were last judged.
#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Rules([u8; 32]);

impl Learnt for Rules {
    const NAME: &'static str = "rules 1";
}

/// The site's records. A URL that the allowlist no longer covers leaves the harvest, until a link lets it in again.
pub(super) async fn review(cx: SiteContext<'_>, scope: &Scope<'_>) -> Result<Vec<Record>> {
    let review = |record: &mut Record| {
        let url = &record.url;
        let is_copy = || {
            platforms::is_known(cx.site, url)
                && !record.found.is_file
                && (platforms::is_a_copy(cx.site, url) || platforms::spelling(cx.site, url.clone()) != *url)
        };
        let admission = match record.found.admission {
            _ if scope::bar(cx.site, url).is_some() => None,
            Admission::Start if scope.is_start(url) => Some(Admission::Start),
            _ if record.is_live() && is_copy() && record.check.away.is_none() => None,
            Admission::Start if !record.is_live() => Some(Admission::Plain),
            Admission::Start | Admission::Section | Admission::Include => scope.by_place(url),
            other => Some(other),
        };
        let has_left = record.standing.state == State::Gone
            && record.check.trouble.is_none()
            && record.found.admission == Admission::Plain;
        if admission.map_or(has_left, |admission| admission == record.found.admission) {
            return Ok(());
        }
        if admission.is_none() && !record.is_excluded() {
            cx.apply(record.id, Event::Left(Departure::OutOfScope))?;
        }
        *record = cx.apply(record.id, Event::Readmitted(admission.unwrap_or(Admission::Plain)))?;
        Ok(())
    };
    let mut records = cx.load_records().await?;
    cx.write_each(&mut records, review).await?;
    Ok(records)
}

/// What can be reached from the start URLs, the sitemaps and the feeds. While a start URL is dead, so can what the
/// home page leads to.
pub(super) fn reach(walk: &Walk, records: &[Record], links: &Links, away_links: AwayLinks) -> Reach {
    let Walk { cx, discovery, .. } = walk;
    let (starts, by_id) = (discovery.starts(), by_id(records));
    let dead = records
        .iter()
        .filter(|record| starts.contains(&record.id) && end_of(record, &by_id).check.away.is_some());
    let homes = dead.filter_map(|start| Some(discovery.urls.known(&start.url.join("/").ok()?)?.id));
    let is_listed = |record: &&Record| {
        record.found.in_sitemap || record.found.in_feed || platforms::is_listed_for_good(cx.site, &record.url)
    };
    let listed = records.iter().filter(is_listed).map(|record| record.id).collect();
    Reach::from([starts.iter().copied().chain(homes).collect(), listed], records, links, away_links)
}

/// Starts on whatever was left unread, and queues the start URLs.
pub(super) fn begin(walk: &mut Walk, records: &[Record]) -> Result<()> {
    for record in records.iter().filter(|record| record.unread().is_some()) {
        walk.readings.start(record, None);
    }
    let Discovery { judge, urls, .. } = &mut walk.discovery;
    let start = Found { hops: HOPS_FROM_HOME, ..Found::by(Admission::Start, None) };
    walk.cx.store.write(|| judge.scope.starts().try_for_each(|url| urls.admit(&url, start.clone()).map(drop)))
}

/// When the rules have changed, stored pages are judged again, with no request. So is any whose links are lost.
pub(super) async fn judge_again(walk: &mut Walk<'_>, records: &[Record]) -> Result<()> {
    let (cx, rules) = (walk.cx, rules(walk));
    let have_changed = cx.learnt::<Rules>()? != rules;
    let links = cx.load_links().await?;
    let is_due = |record: &&Record| {
        let is_judged_by_rules = !record.has_document() || record.found.admission > Admission::Attachment;
        (record.is_live() || record.is_left_out())
            && ((have_changed && is_judged_by_rules) || !links.contains_key(&record.id))
    };
    cx.write_each(records.iter().filter(is_due), |record| {
        if !walk.readings.has_read(record.id) {
            walk.readings.start(&cx.apply(record.id, Event::Rejudge)?, None);
        }
        Ok(())
    })
    .await?;
    cx.learn(&rules)?;
    walk.through(Rank::Start).await.map(drop)
}

fn rules(walk: &Walk) -> Rules {
    let (context, site) = (walk.cx.context, walk.cx.site);
    let Site { kind, start, job, include, exclude, .. } = site;
    let hosts = site
        .all_hosts()
        .map(|host| format!("{host}{}", context.allowlist.exclusions.covering(&host.name).is_some()));
    let start_redirects = walk
        .discovery
        .start_redirects
        .iter()
        .map(|redirect| format!("{}{}", host_name(&redirect.end), redirect.end.path()));
    let prefixes =
        [include, exclude].map(|prefixes| prefixes.iter().map(ToString::to_string).collect::<Vec<_>>());
    let addresses: Vec<String> =
        start.iter().map(ToString::to_string).chain(hosts).chain(start_redirects).collect();
    let counts = (site.hosts.len(), site.document_hosts.len(), extract::VERSION, RULES_VERSION);
    let all_send = (site.is_all_send(), &walk.discovery.judge.send_hosts);
    Rules(sha256(
        format!(
            "{kind} {job} {prefixes:?} {addresses:?} {counts:?} {all_send:?} {}",
            context.vocabulary.text
        )
        .as_bytes(),
    ))
}

/// Queues what is live, and whatever else is still linked.
pub(super) async fn queue_all_due(walk: &mut Walk<'_>) -> Result<()> {
    let (cx, records) = (walk.cx, walk.cx.load_records().await?);
    let reach = reach(walk, &records, &cx.load_links().await?, AwayLinks::Stand);
    walk.restraint.ways_in = reach.ways_in(&records);
    let by_id = by_id(&records);
    let is_live = |id| by_id.get(&id).is_some_and(|record| record.is_live());
    // An alias whose original has gone may be all that is left of the page.
    for orphan in records
        .iter()
        .filter(|record| record.standing.alias_of.is_some_and(|id| !is_live(id)) && !cx.is_done(record))
    {
        cx.apply(orphan.id, Event::Due)?;
    }
    // Live pages and start URLs may have redirected to a notice. It is asked for again only if they still do.
    let live = records.iter().filter(|record| record.is_live());
    let targets: HashSet<UrlId> = live.filter_map(|record| record.check.target()).collect();
    let starts = walk.discovery.starts();
    let is_notice = |record: &Record| {
        (record.check.trouble.is_some() && targets.contains(&record.id))
            || (record.is_start() && !starts.contains(&record.id))
    };
    let passing = passing_targets(walk, &by_id, &reach);
    let is_due = |record: &Record| {
        !passing.contains(&record.id)
            && (record.is_live() || (reach.contains(record.id) && !is_notice(record)))
    };
    walk.discovery.urls.queue(&records, is_due, walk.fetcher.requests_left()).await
}

/// Addresses that are asked for only if their redirects still lead there: a signature may have run out, and a wall
/// may no longer be in the way.
fn passing_targets(walk: &Walk, records: &ById, reach: &Reach) -> HashSet<UrlId> {
    let leads_on = |source: &Record| {
        matches!(source.check.trouble(), None | Some(Trouble::Diverted | Trouble::Challenge))
            && !rota::is_resting(source, walk.restraint.ways_in.contains(&source.id), walk.cx.now())
    };
    let passing_target = |source: &&Record| {
        let target = records.get(&source.check.target()?)?;
        let is_passing = may_expire(target.address()) || target.check.challenged_at.is_some();
        (is_passing && reach.is_through(target.id, source.id) && leads_on(source)).then_some(target.id)
    };
    records.values().filter_map(passing_target).collect()
}
