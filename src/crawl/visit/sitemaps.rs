//! Sitemaps and feeds: for the pages that no link reaches, and for hints of what has changed.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};

use serde::{Deserialize, Serialize};
use url::Url;

use super::resources::Fetched;
use super::site_context::SiteContext;
use super::walk::Walk;
use crate::config::{HostPattern, Job};
use crate::crawl::Result;
use crate::extract::sitemap::{self, Sitemap};
use crate::lifecycle::{Event, Found, Record, UrlId};
use crate::scope;
use crate::store::{Learnt, Resource};
use crate::time::Timestamp;

/// Any site's sitemaps may cost this many requests, and a large site's one for every ten of its URLs.
const LEAST_ALLOWED: usize = 12;
const URLS_FOR_EACH_REQUEST: usize = 10;
/// Of a longer index, the files that have listed something in scope are read, and this many of the others in turn.
const TRIED_OF_A_LONG_INDEX: usize = 3;
/// A small site's sitemap with no more entries than this lists its pages, and not its posts.
const LONGEST_EXPLORED: usize = 200;
/// Lists of things that are never guidance, and of things that seldom are.
const NEVER_USEFUL: [&str; 8] =
    ["image", "video", "author", "users", "post_tag", "-tag", "taxonom", "category"];
const SELDOM_USEFUL: [&str; 4] = ["posts-post", "post-sitemap", "event", "news"];
const MOST_FEEDS: usize = 2;

/// The feeds that each start page or home page names.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Feeds(BTreeMap<Url, Vec<Url>>);

impl Learnt for Feeds {
    const NAME: &'static str = "feeds 1";
}

impl Feeds {
    pub fn note(cx: SiteContext, page: &Url, named: &[String]) -> Result<()> {
        let Self(mut feeds) = cx.learnt()?;
        let own: Vec<Url> = named
            .iter()
            .filter_map(|feed| Url::parse(feed).ok())
            .filter(|feed| scope::bar(cx.site, feed).is_none())
            .take(MOST_FEEDS)
            .collect();
        let had_some = feeds.remove(page).is_some();
        feeds.extend((!own.is_empty()).then(|| (page.clone(), own)));
        if cx.site.job == Job::Harvest && (had_some || !feeds.is_empty()) {
            cx.learn(&Self(feeds))
        } else {
            Ok(())
        }
    }
}

/// Where the reading of long indexes has got to, and whose turn it is.
#[derive(Default, Serialize, Deserialize)]
struct Rota {
    useful: BTreeSet<Url>,
    turn: usize,
    /// The last reading closed a host to the pages, so the next visit is theirs.
    #[serde(default)]
    has_closed_host: bool,
}

impl Learnt for Rota {
    const NAME: &'static str = "sitemap rota 1";
}

/// What the sitemaps and feeds say of one URL. The flags are whether each would let it in by itself.
#[derive(Clone, Copy, Default)]
struct Entry {
    lastmod: Option<Timestamp>,
    in_sitemap: bool,
    in_feed: bool,
}

pub(super) struct Sitemaps<'v, 'a> {
    walk: &'v mut Walk<'a>,
    rota: Rota,
    entries: HashMap<UrlId, Entry>,
    /// Some file was not read, and it says nothing about the URLs that it may list.
    is_partial: bool,
    asked: HashSet<Url>,
}

impl<'v, 'a> Sitemaps<'v, 'a> {
    pub async fn read(walk: &'v mut Walk<'a>, is_first_visit: bool) -> Result<()> {
        let cx = walk.cx;
        // On a first visit, a few requests are better spent on the start page's links.
        let history = cx.store.site_history(&cx.site.id)?;
        let needed = if is_first_visit { 4 } else { history.sitemap_requests().max(1) };
        if cx.store.visit(cx.run, &cx.site.id)?.sitemaps_read
            || walk.fetcher.requests_left() < u64::from(needed)
            || !walk.has_start_answered()?
        {
            return Ok(());
        }
        let mut rota: Rota = cx.learnt()?;
        if std::mem::take(&mut rota.has_closed_host) {
            cx.note(
                "The sitemaps were not read, as they ended the last visit before the pages had their turn.",
            )?;
            return cx.learn(&rota);
        }
        let has_spare_request = walk.fetcher.requests_left() >= walk.discovery.urls.count() as u64;
        let should_guess = history.should_guess_sitemap(cx.now(), has_spare_request);
        let requests_before = walk.fetcher.pass.requests;
        let mut sitemaps =
            Self { walk, rota, entries: HashMap::new(), is_partial: false, asked: HashSet::new() };
        for home in sitemaps.origins_with_pages().await? {
            match sitemaps.walk.fetcher.pass.sitemaps_named_for(&home).await? {
                None => sitemaps.is_partial = true,
                Some(named) if named.is_empty() && !should_guess => sitemaps.is_partial = true,
                Some(named) if named.is_empty() => {
                    sitemaps.read_all(home.join("/sitemap.xml").into_iter().collect(), false).await?
                }
                Some(named) => sitemaps.read_all(named, true).await?,
            }
        }
        let Feeds(feeds) = cx.learnt()?;
        let was_partial = sitemaps.is_partial;
        sitemaps.read_all(feeds.into_values().flatten().collect(), false).await?;
        sitemaps.is_partial = was_partial;
        let requests = (sitemaps.walk.fetcher.pass.requests - requests_before) as u32;
        cx.write_each(cx.load_records().await?, |record| sitemaps.note_listing(&record)).await?;
        cx.store.write(|| sitemaps.conclude(requests))
    }

    fn note_listing(&self, record: &Record) -> Result<()> {
        let cx = self.walk.cx;
        let Some(Entry { lastmod, in_sitemap, in_feed }) =
            self.entries.get(&record.id).copied().or((!self.is_partial).then(Entry::default))
        else {
            return Ok(());
        };
        // A feed drops its older entries, though their pages remain.
        let (in_sitemap, in_feed) =
            (in_sitemap || self.is_partial && record.found.in_sitemap, in_feed || record.found.in_feed);
        if record.check.history.clone().note_lastmod(lastmod, cx.now())
            || (in_sitemap, in_feed) != (record.found.in_sitemap, record.found.in_feed)
        {
            cx.apply(record.id, Event::Listed { in_sitemap, in_feed, lastmod })?;
        }
        Ok(())
    }

    fn conclude(&self, requests: u32) -> Result<()> {
        let (cx, now) = (self.walk.cx, self.walk.cx.now());
        let had_lastmod = self.entries.values().any(|entry| entry.lastmod.is_some());
        cx.store.amend_site_history(&cx.site.id, |site| {
            site.note_sitemap(now, requests, had_lastmod);
            if !self.is_partial || !self.entries.is_empty() {
                site.note_sitemap_search(now, !self.entries.is_empty());
            }
        })?;
        if self.walk.fetcher.come_back_at.is_none() {
            cx.store.mark_sitemaps_read(cx.run, &cx.site.id)?;
        }
        if self.rota.turn > 0 || self.rota.has_closed_host { cx.learn(&self.rota) } else { Ok(()) }
    }

    /// One address on each host on which the site is known to have pages.
    async fn origins_with_pages(&self) -> Result<Vec<Url>> {
        let site = self.walk.cx.site;
        // A monitor keeps to one host, and a profile's other hosts are job boards.
        let has_others = !site.hosts.is_empty() && !matches!(site.job, Job::Monitor | Job::Profile);
        let records = if has_others { self.walk.cx.load_records().await? } else { Vec::new() };
        let pages = records
            .into_iter()
            .filter(|record| !record.found.is_file && !record.found.admission.is_explored());
        let mut elsewhere: Vec<Url> = pages
            .map(|record| record.url)
            .filter(|url| site.hosts.iter().any(|host| host.matches(url)))
            .collect();
        elsewhere.sort_by(|a, b| b.scheme().cmp(a.scheme()).then(a.cmp(b)));
        let mut hosts = HashSet::new();
        Ok(self
            .walk
            .discovery
            .judge
            .scope
            .homes()
            .into_iter()
            .chain(elsewhere)
            .filter(|url| hosts.insert(HostPattern::of(url)))
            .collect())
    }

    /// `is_promised` is whether the site has said that these are sitemaps.
    async fn read_all(&mut self, files: Vec<Url>, is_promised: bool) -> Result<()> {
        let cx = self.walk.cx;
        let mut room = LEAST_ALLOWED.max(self.walk.discovery.urls.count() / URLS_FOR_EACH_REQUEST);
        let mut waiting: VecDeque<(Url, bool)> =
            self.choose(files, &mut room).into_iter().map(|url| (url, is_promised)).collect();
        while let Some((url, is_promised)) = waiting.pop_front() {
            if self.walk.fetcher.requests_left() == 0 {
                self.is_partial = true;
                break;
            }
            if !self.asked.insert(url.clone()) {
                continue;
            }
            let before = self.walk.fetcher.pass.requests;
            let fetched = self.walk.resources().get(url.clone(), None).await?;
            self.rota.has_closed_host |=
                self.walk.fetcher.pass.requests > before && self.walk.fetcher.is_shut_out_of(&url).await?;
            let trouble = match fetched {
                Fetched::Found(source, file) => match self.take_file(&url, &source, file).await? {
                    Ok(sitemap) => {
                        let children =
                            sitemap.sitemaps.iter().filter_map(|child| source.join(&child.url).ok());
                        waiting.extend(
                            self.choose(children.collect(), &mut room).into_iter().map(|url| (url, true)),
                        );
                        sitemap.is_cut_short.then(|| "it breaks off".to_owned())
                    }
                    Err(error) => Some(error.to_string()),
                },
                // One that was there before may be back tomorrow.
                Fetched::Absent if is_promised && cx.store.resource(&url)?.is_some() => {
                    Some("it is missing".to_owned())
                }
                Fetched::Absent => None,
                Fetched::Withheld(_) if !is_promised && cx.store.resource(&url)?.is_none() => None,
                Fetched::Withheld(why) | Fetched::Failed(why) => Some(why),
                Fetched::Refused(_) => {
                    self.is_partial = true;
                    None
                }
            };
            if let Some(why) = trouble {
                self.is_partial = true;
                cx.note(&format!("The sitemap {url} was not read whole: {why}."))?;
            }
        }
        Ok(())
    }

    /// Reads the file that `source` gave for `url`, and takes in its pages.
    async fn take_file(
        &mut self,
        url: &Url,
        source: &Url,
        file: Resource,
    ) -> Result<Result<Sitemap, sitemap::Error>> {
        let cx = self.walk.cx;
        let _reservation = cx.context.readers.sitemap_memory.reserve(file.body.size()).await;
        let body = file.body.into_bytes().await?;
        let sitemap = match cx.context.readers.pages.read_sitemap(&body).await? {
            Ok(sitemap) => sitemap,
            Err(error) => {
                if source == url && url.path() == "/sitemap.xml" {
                    self.walk.intake.twins.learn_catch_all(url, body, file.content_type).await?;
                }
                return Ok(Err(error));
            }
        };
        drop(body);
        let is_useful = self.take_entries(&sitemap, source).await?;
        if is_useful {
            self.rota.useful.insert(url.clone());
        } else {
            self.rota.useful.remove(url);
        }
        Ok(Ok(sitemap))
    }

    /// The files to read tonight, the likeliest first.
    fn choose(&mut self, mut files: Vec<Url>, room: &mut usize) -> Vec<Url> {
        let (site, judge) = (self.walk.cx.site, &self.walk.discovery.judge);
        files.retain(|url| scope::bar(site, url).is_none() && !self.asked.contains(url));
        if files.len() > *room / 2 {
            files.retain(|url| !is_named(url, &NEVER_USEFUL));
        }
        files.sort_by_cached_key(|url| {
            let is_ours =
                judge.vocabulary.link_signs(url, "").send > 0 || judge.scope.by_place(url).is_some();
            (!is_ours, !url.path().contains("page"))
        });
        if files.len() > *room {
            self.is_partial = true;
            let (start, count) = (self.rota.turn % files.len(), files.len());
            let in_turn = (0..count)
                .map(|step| (start + step) % count)
                .filter(|at| !self.rota.useful.contains(&files[*at]));
            let tried: Vec<usize> = in_turn.take(TRIED_OF_A_LONG_INDEX.min(*room)).collect();
            self.rota.turn = tried.last().map_or(self.rota.turn, |last| last + 1);
            let is_chosen = |(at, url): &(usize, Url)| tried.contains(at) || self.rota.useful.contains(url);
            files = files.into_iter().enumerate().filter(is_chosen).map(|(_, url)| url).collect();
        }
        *room = room.saturating_sub(files.len());
        files
    }

    /// Says whether the file lists any page that is wanted for its address.
    async fn take_entries(&mut self, sitemap: &Sitemap, source: &Url) -> Result<bool> {
        let discovery = &mut self.walk.discovery;
        let is_short =
            !sitemap.is_feed && sitemap.pages.len() <= LONGEST_EXPLORED && !is_named(source, &SELDOM_USEFUL);
        let mut is_useful = false;
        self.walk
            .cx
            .write_each(&sitemap.pages, |page| {
                let Ok(url) = source.join(&page.url).map(|url| discovery.judge.spelling(url)) else {
                    return Ok(());
                };
                let lead = discovery.judge.listed(&url, is_short);
                let id = match (lead, discovery.urls.known(&url)) {
                    (Some(lead), _) => {
                        let found = Found {
                            in_sitemap: !sitemap.is_feed,
                            in_feed: sitemap.is_feed,
                            ..lead.found_on(source)
                        };
                        discovery.urls.admit(&url, found)?.0
                    }
                    (None, Some(known)) => known.id,
                    (None, None) => return Ok(()),
                };
                is_useful |= lead.is_some_and(|lead| !lead.admission.is_explored());
                let entry = self.entries.entry(id).or_default();
                entry.lastmod = entry.lastmod.max(page.lastmod);
                *if sitemap.is_feed { &mut entry.in_feed } else { &mut entry.in_sitemap } |= lead.is_some();
                Ok(())
            })
            .await?;
        Ok(is_useful)
    }
}

fn is_named(url: &Url, words: &[&str]) -> bool {
    let name = url[url::Position::BeforePath..].to_ascii_lowercase();
    words.iter().any(|word| name.contains(word))
}
