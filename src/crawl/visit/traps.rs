//! Keeping count of what each family of addresses gives, and cutting off those that give nothing.

use std::collections::{BTreeMap, HashMap};

use url::Url;

use super::site_context::SiteContext;
use super::urls::Urls;
use crate::crawl::Result;
use crate::discover::platforms;
use crate::discover::traps::{self, Family, Finds, Pattern, Yield};
use crate::lifecycle::{Record, UrlId};
use crate::plan::revisit::LONGEST_WAIT;

pub(super) struct Traps<'a> {
    cx: SiteContext<'a>,
    families: HashMap<String, Family>,
    /// The URLs that each family has kept from being requested in this visit.
    avoided: BTreeMap<String, Vec<UrlId>>,
    /// How many links from outside each cut-off family this visit has come to.
    met: HashMap<String, u32>,
    /// URLs that were avoided, and whose families have since given something.
    pub released: Vec<UrlId>,
}

impl<'a> Traps<'a> {
    pub fn new(cx: SiteContext<'a>) -> Result<Self> {
        let recalled = |(name, score, since): (String, u32, crate::time::Timestamp)| {
            let mut family = Family::with_score(score);
            if !since.is_within(LONGEST_WAIT, cx.now()) {
                family.reopen();
            }
            (name, family)
        };
        let families = cx.store.families(&cx.site.id)?.into_iter().map(recalled).collect();
        Ok(Self { cx, families, avoided: BTreeMap::new(), met: HashMap::new(), released: Vec::new() })
    }

    pub fn pattern(&self, url: &Url, urls: &Urls) -> Pattern {
        let pattern = Pattern::of(url);
        let is_filtered = traps::with_one_filter_less(url).is_some_and(|wider| urls.known(&wider).is_some());
        if is_filtered && pattern.is_a_find() { Pattern::of_filters_in_path(url) } else { pattern }
    }

    /// What a link from `page`, of the family `family`, to the new address `url` says for that page.
    pub fn kind_of_find(&self, url: &Url, page: &Url, family: &Pattern, urls: &Urls) -> Finds {
        let pattern = self.pattern(url, urls);
        let is_giving =
            pattern == *family || self.families.get(&pattern.name).is_none_or(|family| family.score == 0);
        if !pattern.is_self_made(url, Some(page)) && is_giving {
            Finds::Outside
        } else {
            Finds::MoreOfTheSame
        }
    }

    /// Weighs the first reading of a page, and says whether it is a trap's filler.
    pub fn weigh(
        &mut self,
        record: &Record,
        text: &str,
        is_repeat: bool,
        finds: Finds,
        urls: &Urls,
    ) -> Result<bool> {
        if platforms::is_bounded(self.cx.site, &record.url) {
            return Ok(false);
        }
        let pattern = self.pattern(&record.url, urls);
        let found_on = record.found.on.as_deref().and_then(|page| Url::parse(page).ok());
        let page = Yield { url: &record.url, found_on: found_on.as_ref(), text, is_repeat, finds };
        let gave_nothing = self.amend(pattern.name.clone(), |family| family.weigh(&pattern, &page))?;
        Ok(gave_nothing && !pattern.is_plain() && !record.is_start())
    }

    pub fn weigh_as_missing(&mut self, url: &Url, urls: &Urls) -> Result<()> {
        self.amend(self.pattern(url, urls).name, Family::miss)
    }

    /// For an address that shows its family to be endless.
    pub fn cut_off(&mut self, url: &Url) -> Result<()> {
        let name = Pattern::of(url).name;
        self.avoided.entry(name.clone()).or_default();
        self.amend(name, Family::cut_off)
    }

    fn amend<T>(&mut self, name: String, amend: impl FnOnce(&mut Family) -> T) -> Result<T> {
        let family = self.families.entry(name.clone()).or_default();
        let before = family.score;
        let result = amend(family);
        if family.score != before {
            self.cx.store.save_family(&self.cx.site.id, &name, family.score, self.cx.now())?;
        }
        if !family.is_cut_off() {
            self.released.extend(self.avoided.remove(&name).unwrap_or_default());
        }
        Ok(result)
    }

    pub fn is_cut_off(&self, url: &Url, urls: &Urls) -> bool {
        !self.families.is_empty()
            && self.families.get(&self.pattern(url, urls).name).is_some_and(Family::is_cut_off)
            && !platforms::is_bounded(self.cx.site, url)
    }

    pub fn reason_to_avoid(&mut self, record: &Record, urls: &Urls) -> Result<Option<String>> {
        if !self.is_cut_off(&record.url, urls) {
            return Ok(None);
        }
        let pattern = self.pattern(&record.url, urls);
        let page = record.found.on.as_deref().and_then(|page| Url::parse(page).ok());
        let label = record.found.link_text.to_lowercase();
        // A directory's pager may share a family with its filters, and must be followed to its end.
        if (label.starts_with("next") || label.trim_start_matches("page ").parse::<u32>().is_ok())
            && pattern.is_a_find()
            && let Some(page) = page.as_ref().and_then(|page| urls.known(page))
            && !self.cx.record(page.id)?.traits.is_filler
        {
            return Ok(None);
        }
        // A list may have a run of dead entries. Trying the 1st, 2nd, 4th and so on finds its end cheaply.
        if !pattern.is_self_made(&record.url, page.as_ref()) {
            let met = self.met.entry(pattern.name.clone()).or_default();
            *met += 1;
            if met.is_power_of_two() {
                return Ok(None);
            }
        }
        let reason = format!("its family, {}, was cut off as it gave nothing new", pattern.name);
        self.avoided.entry(pattern.name).or_default().push(record.id);
        Ok(Some(reason))
    }

    pub fn report(&self) -> Result<()> {
        self.avoided.keys().try_for_each(|family| {
            self.cx.note(&format!("Cut off as a trap, as it gave nothing new: {family}"))
        })
    }
}
