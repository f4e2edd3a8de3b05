//! Following the links of what has been read.

use std::collections::{BTreeSet, HashSet};
use std::hash::BuildHasher;

use foldhash::quality::RandomState;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use url::Url;

use super::site_context::SiteContext;
use super::traps::Traps;
use super::urls::{Known, Urls};
use crate::config::host_name;
use crate::crawl::Result;
use crate::discover::traps::{self, Finds};
use crate::discover::{Judge, Lead, Role, Source, platforms, tokens};
use crate::extract::{Link, Region};
use crate::fetch::Redirects;
use crate::lifecycle::{Found, Record, Trouble, UrlId};
use crate::scope::link_kind;
use crate::scope::{Admission, Scope, Skip, StartRedirect};
use crate::store::{Learnt, SkippedLink};

const LONGEST_LINK_TEXT: usize = 200;

#[derive(Default, Serialize, Deserialize)]
struct SendHosts(BTreeSet<String>);

impl Learnt for SendHosts {
    const NAME: &'static str = "SEND hosts 1";
}

pub(super) struct Discovery<'a> {
    cx: SiteContext<'a>,
    pub judge: Judge<'a>,
    pub urls: Urls<'a>,
    pub traps: Traps<'a>,
    pub start_redirects: Vec<StartRedirect>,
    /// For each URL that this visit's redirects have led to, those redirects.
    chains: FxHashMap<UrlId, Chain>,
    hasher: RandomState,
    /// The verdicts on links that stand on every page, so that a menu is judged once a visit.
    verdicts: FxHashMap<u64, Option<Known>>,
}

#[derive(Clone, Copy)]
struct Chain {
    first: UrlId,
    length: usize,
    /// It had no end when it was last followed.
    was_endless: bool,
}

/// What a page's links came to.
pub(super) struct Followed {
    pub targets: Vec<UrlId>,
    pub finds: Finds,
    pub has_file: bool,
}

impl<'a> Discovery<'a> {
    pub fn new(cx: SiteContext<'a>, start_redirects: Vec<StartRedirect>, records: &[Record]) -> Result<Self> {
        let SendHosts(send_hosts) = cx.learnt()?;
        let judge = Judge {
            scope: Scope::new(cx.site, &start_redirects),
            vocabulary: cx.context.vocabulary,
            send_hosts,
        };
        let (urls, traps) = (Urls::new(cx, records)?, Traps::new(cx)?);
        Ok(Self {
            cx,
            judge,
            urls,
            traps,
            start_redirects,
            chains: FxHashMap::default(),
            hasher: RandomState::default(),
            verdicts: FxHashMap::default(),
        })
    }

    /// The records of the listed start URLs.
    pub fn starts(&self) -> Vec<UrlId> {
        self.judge.scope.starts().filter_map(|start| Some(self.urls.known(&start)?.id)).collect()
    }

    /// Lets in the address that `source` redirects to.
    pub fn admit_target(&mut self, source: &Record, to: &Url, found: Found) -> Result<UrlId> {
        let (target, _) = self.urls.admit(to, found)?;
        let was_endless = source.check.trouble() == Some(Trouble::RedirectLoop);
        let chain = self.chains.get(&source.id).copied().unwrap_or(Chain {
            first: source.id,
            length: 0,
            was_endless,
        });
        self.chains.insert(target, Chain { length: chain.length + 1, ..chain });
        // If it stopped at an address that is resting, it would seem to have been mended.
        if chain.was_endless {
            self.urls.make_due(target)?;
        }
        Ok(target)
    }

    /// Where the redirects that led to a URL began, if they are already as many as a page may have.
    pub fn first_of_full_chain(&self, id: UrlId) -> Option<UrlId> {
        self.chains.get(&id).filter(|chain| chain.length >= Redirects::OF_A_PAGE).map(|chain| chain.first)
    }

    /// Notes where a start URL has led. Where it led before stays in scope, as this may be a detour.
    pub fn land(&mut self, start: Url, end: Url) -> Result<()> {
        let redirect = StartRedirect { start, end };
        if self.judge.scope.starts().any(|listed| listed == redirect.start)
            && !self.start_redirects.contains(&redirect)
        {
            self.start_redirects.insert(0, redirect);
            self.judge.scope = Scope::new(self.cx.site, &self.start_redirects);
            self.verdicts.clear();
            self.cx.store.save_start_redirects(&self.cx.site.id, &self.start_redirects)?;
        }
        Ok(())
    }

    /// Takes in what a home page shows of its host.
    pub fn set_all_send(&mut self, home: &Url, is_all_send: bool) -> Result<()> {
        let (hosts, host) = (&mut self.judge.send_hosts, host_name(home));
        if if is_all_send { hosts.insert(host.to_owned()) } else { hosts.remove(host) } {
            self.verdicts.clear();
            self.cx.learn(&SendHosts(self.judge.send_hosts.clone()))?;
        }
        Ok(())
    }

    /// Lets in what is in scope, and notes what is not.
    pub fn follow(
        &mut self,
        record: &Record,
        page: &Source,
        links: &[Link],
        is_nofollow: bool,
    ) -> Result<Followed> {
        let cx = self.cx;
        if record.check.last_checked.is_some() && cx.store.forget_skipped_on(record.id)? > 0 {
            self.verdicts.clear();
        }
        let addresses =
            || links.iter().filter_map(|link| Some((Url::parse(&link.url).ok()?, link.text.as_str())));
        if self.urls.has_idle_tokens() {
            tokens::identifying_places(addresses())
                .iter()
                .try_for_each(|place| self.urls.set_idle(place, false))?;
        }
        let in_menus = links.iter().filter(|link| page.appraisal.is_hub && link.region == Region::SiteChrome);
        let in_menus: HashSet<&str> = in_menus.map(|link| link.url.as_str()).collect();
        let (family, is_cached) = (
            self.traps.pattern(page.url, &self.urls),
            !is_nofollow && !platforms::is_known(cx.site, page.url),
        );
        let mut followed = Followed { targets: Vec::new(), finds: Finds::Nothing, has_file: false };
        let mut seen = FxHashSet::from_iter([record.id]);
        for link in links {
            let key = (is_cached && page.appraisal.role != Role::Landing).then(|| self.key(link, page));
            if let Some(verdict) = key.and_then(|key| self.verdicts.get(&key))
                && verdict.is_none_or(|known| !self.urls.was_found_on(known, page.url))
            {
                followed.targets.extend(verdict.map(|known| known.id).filter(|id| seen.insert(*id)));
                continue;
            }
            let Ok(url) = Url::parse(&link.url).map(|url| self.judge.spelling(url)) else { continue };
            let verdict = match self.judge.link(&url, link, page) {
                _ if cx.context.allowlist.exclusions.covering(host_name(&url)).is_some() => {
                    Err(Skip::ExcludedHost)
                }
                Ok(_) if is_nofollow => Err(Skip::Nofollow),
                // What the whole site's menus offer is no part of its SEND pages.
                Ok(Lead { admission: Admission::Context, hops: 0, is_file: false })
                    if in_menus.contains(link.url.as_str())
                        && !self.judge.vocabulary.signs(&link.text).context =>
                {
                    Err(Skip::OutOfScope)
                }
                Ok(_) if traps::is_endless(&url) => self.traps.cut_off(&url).map(|()| Err(Skip::Trap))?,
                verdict => verdict,
            };
            let id = match verdict {
                Ok(lead) => {
                    let is_repeat = self.urls.known(&url).is_some_and(|known| seen.contains(&known.id));
                    let (id, is_new) = self.admit(&url, link, lead, page, is_repeat)?;
                    followed.has_file |= lead.is_file && id != record.id;
                    if is_new && followed.finds < Finds::Outside {
                        followed.finds = self.traps.kind_of_find(&url, page.url, &family, &self.urls);
                    }
                    Some(id)
                }
                Err(reason) => self.skip(&url, link, reason, record.id, page)?,
            };
            followed.targets.extend(id.filter(|id| seen.insert(*id)));
            self.verdicts.extend(key.map(|key| (key, id.and_then(|_| self.urls.known(&url)))));
        }
        if !is_nofollow {
            let spelt = || addresses().map(|(url, _)| self.judge.spelling(url)).collect();
            if let Some(listing) = platforms::listing(cx.site, page.url, spelt) {
                followed.targets.extend(self.continue_listing(listing, page.url)?);
            }
        }
        Ok(followed)
    }

    /// Everything that the verdict on a link depends on.
    fn key(&self, link: &Link, page: &Source) -> u64 {
        let is_local = matches!(link.region, Region::Content | Region::SectionMenu);
        let is_below =
            is_local && link.url.starts_with(page.url[..url::Position::AfterPath].trim_end_matches('/'));
        let standpoint = if is_below { page.url.as_str() } else { host_name(page.url) };
        let source = (page.appraisal, page.found.hops, page.is_document, standpoint);
        self.hasher.hash_one((&link.url, &link.text, link.region, link.marked_as_file, link.is_pager, source))
    }

    /// Of two links to one URL on a page, the first gives its text and its address.
    fn admit(
        &mut self,
        url: &Url,
        link: &Link,
        lead: Lead,
        page: &Source,
        is_repeat: bool,
    ) -> Result<(UrlId, bool)> {
        // "Download" on a landing page says less of a document than the link to that page did.
        let is_handed_on =
            page.appraisal.role == Role::Landing && link.text.to_lowercase().starts_with("download");
        let text = if is_handed_on { &page.found.link_text } else { &link.text };
        let heading =
            if is_handed_on { &page.found.link_heading } else { link.heading.as_deref().unwrap_or_default() };
        let [link_text, link_heading] =
            [text, heading].map(|words| words.chars().take(LONGEST_LINK_TEXT).collect());
        let found = Found { link_text, link_heading, ..lead.found_on(page.url) };
        match self.urls.known(url).filter(|_| is_repeat) {
            Some(known) if lead.admission >= known.admission => Ok((known.id, false)),
            Some(known) => {
                let first = self.cx.record(known.id)?;
                self.urls.admit(
                    first.address(),
                    Found {
                        on: first.found.on.clone(),
                        link_text: first.found.link_text.clone(),
                        link_heading: first.found.link_heading.clone(),
                        ..found
                    },
                )
            }
            None => self.urls.admit(url, found),
        }
    }

    /// A link that would not let its URL in still shows that a URL which is in has not been unlinked.
    fn skip(
        &mut self,
        url: &Url,
        link: &Link,
        reason: Skip,
        on: UrlId,
        page: &Source,
    ) -> Result<Option<UrlId>> {
        if let Some(known) = self.urls.known(url) {
            let counts = matches!(reason, Skip::OutOfScope | Skip::Nofollow) && page.is_about_send();
            return Ok((counts && known.was_live).then_some(known.id));
        }
        if page.is_document {
            return Ok(None);
        }
        let is_suggestion = reason == Skip::UnlistedHost;
        let mut url = url.clone();
        // They would fail only on a URL with no host.
        let _ = (url.set_username(""), url.set_password(None));
        let skipped = SkippedLink {
            url: &url,
            reason,
            text: &link.text.chars().take(LONGEST_LINK_TEXT).collect::<String>(),
            is_send: is_suggestion && self.judge.is_send_link(&url, link),
            is_document: is_suggestion
                && (page.appraisal.role != Role::OffTopic || page.appraisal.lists_policies)
                && (link.marked_as_file || link_kind::looks_like_document(&url, &link.text)),
        };
        self.cx.store.add_skipped(&self.cx.site.id, on, &skipped)?;
        Ok(None)
    }

    /// A list's next page is read if this one is all new to us, or if we have not yet been past this one.
    fn continue_listing(&mut self, listing: platforms::Listing, page: &Url) -> Result<Vec<UrlId>> {
        let is_new = |entry: &&Url| self.urls.known(entry).is_none_or(|known| !known.was_live);
        let new = listing.entries.iter().filter(is_new).count();
        let mut targets = Vec::new();
        for next in &listing.next {
            let known = self.urls.known(next);
            if known.is_some() || new > 0 || listing.is_first_page {
                let (id, _) = self.urls.admit(next, Found::by(Admission::Listing, Some(page)))?;
                if new == listing.entries.len() && known.is_some() && !self.cx.is_done(&self.cx.record(id)?) {
                    self.urls.make_due(id)?;
                }
                targets.push(id);
            }
        }
        Ok(targets)
    }
}
