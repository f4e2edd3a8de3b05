//! What only the whole site shows to be furniture: blocks that stand on many pages, and slots that turn over.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::site_context::SiteContext;
use crate::config::{Job, SiteKind};
use crate::crawl::Result;
use crate::crawl::readers::Extracted;
use crate::extract::fingerprint;
use crate::extract::html::boilerplate::turnover::{self, Slot};
use crate::extract::html::boilerplate::{Boilerplate, blocks};
use crate::lifecycle::{Record, UrlId};
use crate::plan::revisit::LONGEST_WAIT;
use crate::store::{Learnt, Store};
use crate::time::Timestamp;

/// One slot that turns over on so many pages at once is no coincidence.
const MANY_PAGES: usize = 3;

#[derive(Default, Serialize, Deserialize)]
struct Memory {
    /// How far the site's part of the feed had come when its boilerplate was last learnt.
    learnt_at: Option<u64>,
    /// The pages on which each slot last turned over, and when.
    turnovers: Vec<(Slot, BTreeSet<UrlId>, Timestamp)>,
}

impl Learnt for Memory {
    const NAME: &'static str = "furniture 1";
}

pub(super) struct Furniture<'a> {
    cx: SiteContext<'a>,
    boilerplate: Boilerplate,
    memory: Memory,
    /// The blocks of each page that waits for the verdict.
    held: HashMap<UrlId, Vec<u64>>,
    turnovers: BTreeMap<Slot, BTreeSet<UrlId>>,
}

impl<'a> Furniture<'a> {
    pub fn new(cx: SiteContext<'a>) -> Result<Self> {
        let mut memory: Memory = cx.learnt()?;
        memory.turnovers.retain(|(.., at)| at.is_within(LONGEST_WAIT, cx.now()));
        Ok(Self { cx, boilerplate: cx.learnt()?, memory, held: HashMap::new(), turnovers: BTreeMap::new() })
    }

    /// The stock sentences of an Ombudsman's decisions are part of each decision.
    fn is_looked_for(&self) -> bool {
        self.cx.site.job == Job::Harvest && self.cx.site.kind != SiteKind::Ombudsman
    }

    /// Whether a page differs from `old`, the whole text of its current version, in furniture alone.
    pub fn explains(&mut self, record: &Record, old: &str, extracted: &Extracted) -> Result<bool> {
        if !self.is_looked_for() || extracted.reading.page.is_none() {
            return Ok(false);
        }
        let [old, new] = [old, &extracted.reading.text].map(|text| self.boilerplate.strip(text));
        if fingerprint::content(&old) == fingerprint::content(&new) {
            self.cx.store.replace_whole_text(record, extracted.text())?;
            return Ok(true);
        }
        let Some(slot) = turnover::slot(&old, &new) else { return Ok(false) };
        let tonight = self.turnovers.entry(slot).or_default();
        tonight.insert(record.id);
        let before =
            self.memory.turnovers.iter().find(|(known, ..)| *known == slot).map(|(_, pages, _)| pages);
        let (is_wide, was_wide) =
            (tonight.len() >= MANY_PAGES, before.is_some_and(|pages| pages.len() >= MANY_PAGES));
        // Prose that changes on many pages may be a sweeping edit, so it must do so twice.
        Ok(match slot.is_teasers {
            true => is_wide || was_wide || before.is_some_and(|pages| pages.contains(&record.id)),
            false => is_wide && was_wide,
        })
    }

    pub fn hold(&mut self, id: UrlId, extracted: &Extracted) {
        if self.is_looked_for() && extracted.reading.page.is_some() {
            self.held.insert(id, blocks(&extracted.reading.text));
        }
    }

    /// Call before held pages are taken in, so that a new banner on all of them is a change in none.
    pub async fn learn_from(&mut self, believed: &[Record]) -> Result<()> {
        let incoming: HashMap<_, _> =
            believed.iter().filter_map(|record| self.held.remove_entry(&record.id)).collect();
        if incoming.is_empty() { Ok(()) } else { self.learn(incoming).await }
    }

    /// Call at the end of a visit.
    pub async fn settle(&mut self) -> Result<()> {
        let (cx, last_seq) = (self.cx, |cx: SiteContext| cx.store.last_seq_of(&cx.site.id));
        if !self.is_looked_for() {
            return Ok(());
        }
        if self.memory.learnt_at != last_seq(cx)? || self.boilerplate.is_dwindling() {
            self.learn(HashMap::new()).await?;
            self.memory.learnt_at = last_seq(cx)?;
        }
        self.memory.turnovers.retain(|(slot, ..)| !self.turnovers.contains_key(slot));
        let tonight = std::mem::take(&mut self.turnovers).into_iter();
        self.memory.turnovers.extend(tonight.map(|(slot, pages)| (slot, pages, cx.now())));
        cx.learn(&self.memory)
    }

    async fn learn(&mut self, mut pages: HashMap<UrlId, Vec<u64>>) -> Result<()> {
        let (cx, known, now) = (self.cx, self.boilerplate.clone(), self.cx.now());
        let relearn = move |store: &Store, site: &str| {
            for (id, blocks) in store.read_pages(site, blocks)? {
                pages.entry(id).or_insert(blocks);
            }
            Ok(known.relearn(pages.values(), now))
        };
        let learnt = cx.read(relearn).await?;
        if !learnt.strips_as(&self.boilerplate) {
            let versions = cx.read(Store::versions_of_pages).await?;
            cx.write_each(versions, |version| Ok(cx.store.strip_version(version, &learnt)?)).await?;
        }
        self.boilerplate = learnt;
        cx.learn(&self.boilerplate)
    }
}
