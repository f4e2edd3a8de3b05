//! The site's URLs: letting a new one in, and giving each its place in the queue.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::BuildHasher;

use foldhash::quality::RandomState;
use serde::{Deserialize, Serialize};
use url::Url;

use super::frontier::{Frontier, Rank};
use super::site_context::SiteContext;
use crate::canonical::identity;
use crate::config::{Conduct, SiteKind};
use crate::crawl::Result;
use crate::discover::tokens::Stem;
use crate::fetch::Redirects;
use crate::lifecycle::{Event, Found, Record, State, Trouble, Unread, UrlId};
use crate::plan::revisit::{self, History, SiteHistory};
use crate::scope::Admission;
use crate::store::Learnt;

/// Enough about each URL to tell, without the store, that a link to it is no news.
#[derive(Clone, Copy)]
pub(super) struct Known {
    pub id: UrlId,
    pub admission: Admission,
    hops: u8,
    /// Hashes of the page that it was found on, and of its link's text.
    link: (u64, u64),
    /// It was in the harvest when the visit began.
    pub was_live: bool,
    /// It has been put in the queue in this visit, or is about to be.
    is_offered: bool,
}

/// Places in the site's addresses whose tokens have proved not to say which page it is.
#[derive(Default, Serialize, Deserialize)]
struct IdleTokens(BTreeSet<String>);

impl Learnt for IdleTokens {
    const NAME: &'static str = "idle tokens 1";
}

pub(super) struct Urls<'a> {
    cx: SiteContext<'a>,
    /// By `key`.
    known: HashMap<String, Known>,
    idle: IdleTokens,
    hasher: RandomState,
    history: SiteHistory,
    pub frontier: Frontier,
    /// Those that have had a second try because their link was signed anew.
    signed_anew: HashSet<UrlId>,
    /// Stored copies that a better link has made worth judging again.
    pub to_rejudge: Vec<UrlId>,
}

impl<'a> Urls<'a> {
    pub fn new(cx: SiteContext<'a>, records: &[Record]) -> Result<Self> {
        let mut urls = Self {
            cx,
            known: HashMap::with_capacity(records.len()),
            idle: cx.learnt()?,
            hasher: RandomState::default(),
            history: cx.store.site_history(&cx.site.id)?,
            frontier: Frontier::default(),
            signed_anew: HashSet::new(),
            to_rejudge: Vec::new(),
        };
        urls.take_stock(records, &HashSet::new());
        Ok(urls)
    }

    /// Of records with one key, a live one stands for the rest, or else the first.
    fn take_stock(&mut self, records: &[Record], offered: &HashSet<UrlId>) {
        for record in records {
            let known =
                self.summary(record.id, &record.found, record.is_live(), offered.contains(&record.id));
            let first = self.known.entry(self.key(&record.url)).or_insert(known);
            if known.was_live && !first.was_live {
                *first = known;
            }
        }
    }

    fn summary(&self, id: UrlId, found: &Found, was_live: bool, is_offered: bool) -> Known {
        let link = (
            self.hasher.hash_one(found.on.as_deref()),
            self.hasher.hash_one((&found.link_text, &found.link_heading)),
        );
        Known { id, admission: found.admission, hops: found.hops, link, was_live, is_offered }
    }

    /// What an address is known by on this site.
    pub fn key(&self, url: &Url) -> String {
        let stem = self.has_idle_tokens().then(|| Stem::of(url)).flatten();
        stem.filter(|stem| self.idle.0.contains(&stem.place))
            .map_or_else(|| identity(url).into_owned(), |stem| stem.blanked)
    }

    pub fn known(&self, url: &Url) -> Option<Known> {
        self.known.get(&self.key(url)).copied()
    }

    pub fn was_found_on(&self, known: Known, page: &Url) -> bool {
        known.link.0 == self.hasher.hash_one(Some(page.as_str()))
    }

    pub fn count(&self) -> usize {
        self.known.len()
    }

    pub fn has_idle_tokens(&self) -> bool {
        !self.idle.0.is_empty()
    }

    /// Whether another record stands for this one, as only an idle token tells them apart.
    pub fn is_shadowed(&self, record: &Record) -> bool {
        self.has_idle_tokens() && self.known(&record.url).is_some_and(|known| known.id != record.id)
    }

    /// Takes in what has been learnt of the tokens in one place. Each page is then asked for with the latest token seen.
    pub fn set_idle(&mut self, place: &str, is_idle: bool) -> Result<()> {
        if !(if is_idle { self.idle.0.insert(place.to_owned()) } else { self.idle.0.remove(place) }) {
            return Ok(());
        }
        self.cx.learn(&self.idle)?;
        let offered =
            self.known.drain().filter(|(_, known)| known.is_offered).map(|(_, known)| known.id).collect();
        let records = self.cx.records()?;
        self.take_stock(&records, &offered);
        for record in &records {
            if self.is_shadowed(record) {
                self.admit(
                    record.address(),
                    Found { on: None, link_text: String::new(), ..record.found.clone() },
                )?;
            }
        }
        Ok(())
    }

    /// Lets `url` in, or notes a better link to one that is in already. Says whether it is new.
    pub fn admit(&mut self, url: &Url, found: Found) -> Result<(UrlId, bool)> {
        let (cx, key) = (self.cx, self.key(url));
        let link = self.summary(UrlId::default(), &found, false, true);
        let Some(known) = self.known.get(&key).copied() else {
            let id = cx.store.add_url(&cx.site.id, url, &found, cx.now())?;
            cx.store.forget_skipped(&cx.site.id, url)?;
            self.known.insert(key, Known { id, ..link });
            let (rank, urgency) = self.place_of_new(url, &found)?;
            self.frontier.add(id, rank, urgency);
            return Ok((id, true));
        };
        let is_better = link.admission < known.admission || link.hops > known.hops;
        let is_reworded = link.link.0 == known.link.0 && link.link.1 != known.link.1;
        // Its cache-buster, signature or token may be a new one.
        let may_have_new_address = key != url.as_str();
        if known.is_offered && !is_better && !is_reworded && !may_have_new_address {
            return Ok((known.id, false));
        }
        let old_address =
            may_have_new_address.then(|| cx.record(known.id)).transpose()?.map(|record| record.found.address);
        let record = cx.apply(known.id, Event::Linked(Found { address: Some(url.clone()), ..found }))?;
        self.known.insert(key, self.summary(record.id, &record.found, known.was_live, true));
        if is_better && record.unread() == Some(Unread::Stored) {
            self.to_rejudge.push(record.id);
        }
        // It may have been refused, missing or sent elsewhere only because its signature or token had run out.
        let has_another_chance = old_address.is_some_and(|old| old != record.found.address)
            && matches!(
                record.check.trouble(),
                Some(Trouble::Forbidden | Trouble::NotFound | Trouble::Diverted)
            );
        if has_another_chance && record.check.run == Some(cx.run) && self.signed_anew.insert(record.id) {
            cx.context.tries.borrow_mut().insert(record.id, Conduct::TRIES - 1);
        }
        if is_better || is_reworded || has_another_chance || !known.is_offered {
            self.promote(&record)?;
        }
        Ok((record.id, false))
    }

    pub fn promote(&mut self, record: &Record) -> Result<()> {
        let (rank, urgency) = self.place_of(record)?;
        self.frontier.promote(record.id, rank, urgency);
        Ok(())
    }

    /// Has a URL that is not live looked at in this visit, whatever the rota says.
    pub fn make_due(&mut self, id: UrlId) -> Result<Record> {
        let record = self.cx.record(id)?;
        if self.cx.is_done(&record) {
            self.to_rejudge.extend(record.is_left_out().then_some(id));
            return if record.is_live() { Ok(record) } else { self.cx.apply(id, Event::Rejudge) };
        }
        self.frontier.promote(id, Rank::Usual, f32::MAX);
        self.cx.apply(id, Event::Due)
    }

    /// Queues each record that is due and has not had its turn. The sitemaps may have changed what is urgent, so those that
    /// wait already are placed afresh.
    pub async fn queue(
        &mut self,
        records: &[Record],
        is_due: impl Fn(&Record) -> bool,
        requests_left: u64,
    ) -> Result<()> {
        self.history = self.cx.store.site_history(&self.cx.site.id)?;
        let was_waiting = std::mem::take(&mut self.frontier).into_waiting();
        let (cx, due) =
            (self.cx, records.iter().filter(|record| is_due(record) || was_waiting.contains(&record.id)));
        cx.write_each(due, |record| {
            let key = self.key(&record.url);
            let Some(known) = self.known.get_mut(&key).filter(|known| known.id == record.id) else {
                return Ok(());
            };
            // A start URL that has had its turn, and was deferred, does not get another.
            let had_turn =
                std::mem::replace(&mut known.is_offered, true) && !was_waiting.contains(&record.id);
            if had_turn || cx.is_done(record) { Ok(()) } else { self.promote(record) }
        })
        .await?;
        self.frontier.reserve_within(requests_left);
        Ok(())
    }

    fn place_of(&self, record: &Record) -> Result<(Rank, f32)> {
        let urgency = revisit::urgency(&record.check.history, &self.history, self.cx.now());
        Ok(match record.check.trouble() {
            _ if record.check.challenged_at.is_some() => (Rank::Challenged, urgency),
            _ if record.is_start() => (Rank::Start, 0.0),
            // Asking again costs no request unless it is now allowed.
            Some(Trouble::RobotsDisallowed) => (Rank::Usual, f32::MAX),
            None if record.standing.state == State::New => self.place_of_new(&record.url, &record.found)?,
            _ if self.leads_to_failure(record, Redirects::OF_A_PAGE)? => (Rank::Troubled, urgency),
            _ => (Rank::Usual, urgency),
        })
    }

    /// Whether it was refused or failed, itself or within so many redirects.
    fn leads_to_failure(&self, record: &Record, redirects: usize) -> Result<bool> {
        use Trouble::{Diverted, Doubted, NotFound, RobotsDisallowed, RobotsUnavailable};
        match (record.check.trouble(), record.check.target().filter(|_| redirects > 0)) {
            (None | Some(Diverted), Some(target)) => {
                self.leads_to_failure(&self.cx.record(target)?, redirects - 1)
            }
            (None | Some(Diverted | Doubted | NotFound | RobotsDisallowed | RobotsUnavailable), _) => {
                Ok(false)
            }
            _ => Ok(true),
        }
    }

    /// The weaker its link's signs, the later a URL is tried.
    fn place_of_new(&self, url: &Url, found: &Found) -> Result<(Rank, f32)> {
        let urgency = revisit::urgency(&History::default(), &self.history, self.cx.now());
        let signpost = self.cx.context.vocabulary.signpost_rank(url, &found.link_text);
        let promise =
            signpost.map_or(if found.is_file { 0.3 } else { 0.0 }, |rank| 1.0 / (1.0 + rank as f32));
        let is_small = matches!(self.cx.site.kind, SiteKind::School | SiteKind::Organisation);
        Ok(match found.admission {
            Admission::Start => (Rank::Start, 0.0),
            Admission::Signpost if !is_small => (Rank::Exploring, promise),
            _ if self.cx.context.walls(url)?.stand() => (Rank::Doubtful, urgency),
            Admission::Context => (Rank::Usual, urgency * 0.99),
            Admission::Signpost => (Rank::Usual, urgency * (0.8 + promise / 10.0)),
            Admission::Plain => (Rank::Usual, urgency * if found.is_file { 0.6 } else { 0.7 }),
            _ => (Rank::Usual, urgency),
        })
    }
}
