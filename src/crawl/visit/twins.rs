//! Addresses that give the same text: aliases, session tokens, and the page that a site gives for any unknown address.

use std::collections::HashMap;

use pulldown_cmark::{Event as Markdown, Tag};
use serde::{Deserialize, Serialize};
use url::Url;

use super::fetcher::Fetcher;
use super::site_context::SiteContext;
use super::urls::Urls;
use crate::canonical::canonical;
use crate::crawl::Result;
use crate::crawl::readers::Body;
use crate::discover::aliases;
use crate::discover::tokens::{Stem, Tokens};
use crate::extract::{MediaType, fingerprint};
use crate::fetch::{Answer, Refusal, Validators};
use crate::lifecycle::{Departure, Event, Record, Sketch, UrlId};
use crate::markdown;
use crate::plan::revisit::LONGEST_WAIT;
use crate::scope;
use crate::store::Learnt;
use crate::time::Timestamp;

/// Asked for at most once a visit, and only when a page looks like what any address would get.
const MADE_UP_NAME: &str = "checking-how-missing-pages-are-answered";
/// Two addresses for one page are common enough. More are suspicious.
const SUSPICIOUS_REPEATS: usize = 2;
const MOST_KEPT_FOR_A_TEXT: usize = 16;
/// A view for printing is this like its page.
const PRINT_LIKENESS: f64 = 0.8;

type TextHash = [u8; 32];

/// The page that the site gives, with status 200, for addresses that it does not have.
#[derive(Default, Serialize, Deserialize)]
struct CatchAll(Option<(TextHash, Timestamp)>);

impl Learnt for CatchAll {
    const NAME: &'static str = "catch-all page 1";
}

pub(super) struct Twins<'a> {
    cx: SiteContext<'a>,
    /// What is live, or held back to be so, by its text and by its bare address.
    by_text: HashMap<TextHash, Vec<(UrlId, Url)>>,
    by_address: HashMap<String, UrlId>,
    text_of: HashMap<UrlId, TextHash>,
    tokens: Tokens,
    catch_all: CatchAll,
    has_asked: bool,
}

impl<'a> Twins<'a> {
    pub fn new(cx: SiteContext<'a>, records: &[Record]) -> Result<Self> {
        let mut twins = Self {
            cx,
            by_text: HashMap::new(),
            by_address: HashMap::new(),
            text_of: HashMap::new(),
            tokens: Tokens::default(),
            catch_all: cx.learnt()?,
            has_asked: false,
        };
        for record in records.iter().filter(|record| record.is_live()) {
            twins.add(record, record.traits.text_hash);
            if let Some((stem, hash)) = Stem::of(&record.url).zip(record.traits.text_hash) {
                twins.tokens.observe(&stem, &record.url, hash);
            }
        }
        Ok(twins)
    }

    pub fn add(&mut self, record: &Record, hash: Option<TextHash>) {
        let Some(hash) = hash.filter(|hash| self.text_of.insert(record.id, *hash) != Some(*hash)) else {
            return;
        };
        let holders = self.by_text.entry(hash).or_default();
        holders.extend((holders.len() < MOST_KEPT_FOR_A_TEXT).then(|| (record.id, record.url.clone())));
        if !aliases::is_print_view(&record.url) {
            self.by_address.entry(aliases::bare(&record.url)).or_insert(record.id);
        }
    }

    /// For a URL that no longer gives its text.
    pub fn remove(&mut self, id: UrlId) {
        self.text_of.remove(&id);
    }

    fn others(&self, record: &Record, hash: Option<TextHash>) -> impl Iterator<Item = &(UrlId, Url)> {
        let holders = hash.and_then(|hash| self.by_text.get(&hash)).into_iter().flatten();
        holders.filter(move |(id, _)| *id != record.id && self.text_of.get(id) == hash.as_ref())
    }

    pub fn is_repeat(&self, record: &Record, hash: Option<TextHash>) -> bool {
        self.others(record, hash).next().is_some()
    }

    /// The URL of which this one is an alias. `named` is the address that its page gives as canonical.
    pub fn original(
        &self,
        record: &Record,
        text: &str,
        hash: Option<TextHash>,
        named: Option<&Url>,
    ) -> Result<Option<Record>> {
        let is_its_own = record.is_start() || named == Some(&record.url) && record.is_live();
        let names_another = named.is_some_and(|named| *named != record.url);
        let is_original = |(id, url): &&(UrlId, Url)| {
            // Of two that are live already, the one found first stays.
            named == Some(url)
                || ((names_another || aliases::is_alias(&record.url, url))
                    && (!record.is_live() || *id < record.id))
        };
        let same = self.others(record, hash).find(is_original).map(|(id, _)| *id);
        let printed = || {
            self.by_address
                .get(&aliases::bare(&record.url))
                .filter(|id| self.text_of.contains_key(id))
                .copied()
        };
        let candidate =
            same.or_else(|| aliases::is_print_view(&record.url).then(printed)?).filter(|_| !is_its_own);
        let Some(original) = candidate.map(|id| self.cx.record(id)).transpose()? else { return Ok(None) };
        let is_alike = || -> Result<bool> {
            let theirs = self.cx.store.whole_text(&original)?;
            Ok(Sketch::of(&markdown::plain(text)).likeness(&Sketch::of(&markdown::plain(&theirs)))
                >= PRINT_LIKENESS)
        };
        Ok((same.is_some() || is_alike()?).then_some(original))
    }

    /// Call for each page that has been read.
    pub fn watch_tokens(&mut self, url: &Url, hash: Option<TextHash>, urls: &mut Urls) -> Result<()> {
        match Stem::of(url).zip(hash) {
            Some((stem, hash)) if self.tokens.observe(&stem, url, hash) => urls.set_idle(&stem.place, true),
            _ => Ok(()),
        }
    }

    /// Whether two texts with the same words link to the same things, under whatever addresses.
    pub fn links_agree(&self, old: &str, new: &str, urls: &Urls) -> Result<bool> {
        let targets = |text| {
            markdown::parser(text).filter_map(|event| match event {
                Markdown::Start(Tag::Link { dest_url, .. }) => Url::parse(&dest_url).ok().map(canonical),
                _ => None,
            })
        };
        let original = |url: &Url| -> Result<Option<UrlId>> {
            let record = urls.known(url).map(|known| self.cx.record(known.id)).transpose()?;
            Ok(record.map(|record| record.standing.alias_of.unwrap_or(record.id)))
        };
        for (old, new) in targets(old).zip(targets(new)).filter(|(old, new)| urls.key(old) != urls.key(new)) {
            if original(&old)?.is_none() || original(&old)? != original(&new)? {
                return Ok(false);
            }
        }
        Ok(targets(old).count() == targets(new).count())
    }

    /// Whether a text is the one that the site gives for any unknown address.
    pub fn is_catch_all(&self, url: &Url, text: &str) -> bool {
        self.catch_all.0.is_some_and(|(known, _)| known == hash_without_address(text, url))
    }

    pub fn has_catch_all(&self) -> bool {
        self.catch_all.0.is_some()
    }

    /// Finds out what an unknown address gets, if several have given this text, if it looks like a stand-in, or if
    /// what was learnt is old. Says whether the text can now be judged, which it cannot if the request has to wait.
    pub async fn test_for_catch_all(
        &mut self,
        fetcher: &mut Fetcher<'a>,
        record: &Record,
        text: &str,
        hash: Option<TextHash>,
    ) -> Result<bool> {
        let is_elsewhere = |url: &&Url| !aliases::is_alias(&record.url, url);
        let elsewhere: Vec<&Url> =
            self.others(record, hash).map(|(_, url)| url).filter(is_elsewhere).collect();
        let is_due = match self.catch_all.0.filter(|_| self.is_catch_all(&record.url, text)) {
            Some((_, at)) => !at.is_within(LONGEST_WAIT, self.cx.now()),
            None => {
                elsewhere.len() >= SUSPICIOUS_REPEATS
                    || elsewhere.iter().any(|url| scope::is_home(url))
                    || has_lost_its_subject(self.cx, record, text)
            }
        };
        // A page may answer to any slug after its own path, so the test is made near the top of the site.
        let top =
            record.url.path_segments().and_then(|mut parts| parts.next().filter(|_| parts.next().is_some()));
        let made_up = record
            .url
            .join(&format!("/{}{MADE_UP_NAME}", top.map(|top| format!("{top}/")).unwrap_or_default()));
        let (true, false, Ok(made_up)) = (is_due, self.has_asked, made_up) else { return Ok(true) };
        if self.cx.context.walls(&made_up)?.stand() {
            return Ok(true);
        }
        let answer = match fetcher.requests_left() {
            0 => Answer::Refused(Refusal::OutOfBudget),
            _ => fetcher.pass.get(&made_up, &Validators::default()).await?,
        };
        match answer {
            Answer::Response(response) if response.status == 200 => {
                let content_type = response.content_type().map(str::to_owned);
                self.learn_catch_all(&made_up, response.body, content_type).await?;
            }
            Answer::Response(response) if matches!(response.status, 404 | 410) => {
                self.catch_all = CatchAll(None);
                self.cx.learn(&self.catch_all)?;
            }
            Answer::Refused(
                Refusal::OutOfBudget
                | Refusal::HostWaiting(_)
                | Refusal::HostFailing
                | Refusal::HostChallenged(_),
            ) => return Ok(self.is_catch_all(&record.url, text)),
            _ => {}
        }
        self.has_asked = true;
        Ok(true)
    }

    /// `bytes` came, with status 200, for an address that the site cannot have.
    pub async fn learn_catch_all(
        &mut self,
        url: &Url,
        bytes: Vec<u8>,
        content_type: Option<String>,
    ) -> Result<()> {
        let (cx, media) = (self.cx, MediaType::sniff(&bytes, content_type.as_deref()));
        let body = Body { id: Default::default(), media, url: url.clone(), content_type };
        let read =
            if media == MediaType::Html { cx.context.readers.read(body, Some(bytes)).await? } else { None };
        let Some(text) = read.map(|read| read.reading.text).filter(|text| !text.is_empty()) else {
            return Ok(());
        };
        let hash = hash_without_address(&text, url);
        self.catch_all = CatchAll(Some((hash, cx.now())));
        cx.store.write(|| {
            // Pages that were only ever this page were never part of the site.
            for (id, _) in self.by_text.get(&hash).into_iter().flatten() {
                let record = cx.record(*id)?;
                let was_only_that = record.standing.version == 1 && record.traits.text_hash == Some(hash);
                if was_only_that && record.is_live() && !record.is_start() && !scope::is_home(&record.url) {
                    cx.apply(*id, Event::Left(Departure::Removed))?;
                }
            }
            cx.learn(&self.catch_all)
        })
    }
}

/// Whether a harvested page that spoke of SEND has become a brief one that does not.
pub(super) fn has_lost_its_subject(cx: SiteContext, record: &Record, text: &str) -> bool {
    const LONGEST_NOTICE: usize = 1000;
    record.standing.live_since.is_some()
        && record.traits.mentions_send
        && text.len() < LONGEST_NOTICE
        && !cx.context.vocabulary.mentions_send(text)
}

/// Such a page may quote the path that was asked for.
fn hash_without_address(text: &str, url: &Url) -> TextHash {
    fingerprint::wording(&if url.path() == "/" { text.to_owned() } else { text.replace(url.path(), "") })
}
