//! From a reading to a judgement on it: kept, left out, an alias, or held back for the verdict.

mod appraisal;
mod conclusion;

use std::collections::HashMap;

use url::Url;

use super::check::{IN_ENDLESS_CHAIN, lead_on};
use super::discovery::{Discovery, Followed};
use super::doubts::Doubts;
use super::furniture::Furniture;
use super::site_context::SiteContext;
use super::stand_ins;
use super::twins::{self, Twins};
use crate::conduct::directives::Directives;
use crate::crawl::Result;
use crate::crawl::readers::Extracted;
use crate::discover::traps::{self, Finds};
use crate::discover::{Appraisal, Prose, Role, Source, aliases};
use crate::extract::PageFacts;
use crate::fetch::{Endless, Redirects};
use crate::lifecycle::held::Held;
use crate::lifecycle::{Event, Judgement, Record, Redirect, State, Traits, Unread, UrlId};
use crate::scope;
use crate::store::CurrentVersion;

/// A page with more text than this that asks to be refreshed elsewhere is still a page.
const LONGEST_REFRESH_NOTICE: usize = 400;

/// What came of a reading.
#[derive(Default)]
pub(super) struct Taken {
    /// It is not what this site has given before, or what any such site gives.
    pub is_ominous: bool,
    /// It is new to the harvest, or will be if it is believed.
    pub is_a_find: bool,
}

pub(super) struct Intake<'a> {
    cx: SiteContext<'a>,
    pub twins: Twins<'a>,
    pub doubts: Doubts<'a>,
    pub furniture: Furniture<'a>,
    /// Whether each page that this visit has weighed is a trap's filler.
    weighed: HashMap<UrlId, bool>,
}

/// One reading, with what has been worked out of it.
struct Case<'r> {
    record: &'r Record,
    extracted: &'r Extracted,
    facts: Option<&'r PageFacts>,
    prose: Prose,
    traits: Traits,
    appraisal: Appraisal,
    directives: Directives,
}

impl<'a> Intake<'a> {
    pub fn new(cx: SiteContext<'a>, records: &[Record]) -> Result<Self> {
        Ok(Self {
            cx,
            twins: Twins::new(cx, records)?,
            doubts: Doubts::new(cx, records)?,
            furniture: Furniture::new(cx)?,
            weighed: HashMap::new(),
        })
    }

    /// Call inside a transaction, with the record as it stands.
    pub fn take(
        &mut self,
        discovery: &mut Discovery<'a>,
        record: &Record,
        extracted: &Extracted,
        text_hash: Option<[u8; 32]>,
    ) -> Result<Taken> {
        let cx = self.cx;
        let is_believed = self.doubts.take_belief(record.id) || record.unread() == Some(Unread::Stored);
        let current = cx.store.current_version(record)?;
        if let Some(judgement) = self.stand_in(discovery, record, extracted, current.as_ref())? {
            self.twins.remove(record.id);
            self.end(record, extracted, judgement)?;
            return Ok(Taken { is_ominous: record.is_live(), is_a_find: false });
        }
        let case = self.appraise(discovery, record, extracted, text_hash)?;
        let (same_as, edit) = self.compare(discovery, &case, current.as_ref())?;
        let is_same = match record.is_live() || record.is_retired() {
            true => same_as.is_some(),
            false => {
                text_hash == record.traits.text_hash
                    && record.standing.state != State::New
                    && case.appraisal.role != Role::Kept
            }
        };
        let Discovery { judge, .. } = &*discovery;
        let is_alien = !is_believed
            && !is_same
            && self.doubts.is_alien(record, || judge.is_alien(&extracted.reading, &case.prose));
        let must_wait = !is_believed && !is_same && self.doubts.must_wait(is_alien);
        self.twins.watch_tokens(&record.url, text_hash, &mut discovery.urls)?;

        let named = self.canonical(discovery, &case)?;
        let stated = case.facts.and_then(|facts| Url::parse(facts.canonical.as_deref()?).ok());
        let stated = stated.filter(|url| url.origin() == record.url.origin() && !scope::is_home(url));
        let original = self.twins.original(
            record,
            &extracted.reading.text,
            text_hash,
            named.as_ref().map(|named| &named.url).or(stated.as_ref()),
        )?;
        let is_rewrite = edit.is_some_and(|edit| !edit.keeps_most_words);
        let followed = match &original {
            _ if must_wait && is_rewrite && !case.prose.mentions_send() => None,
            _ if is_alien && self.doubts.has_seen_enough_aliens() => None,
            // A pager's pages may say the same and link to different things. Other aliases link to more aliases.
            Some(original) if original.url.path() != record.url.path() || traps::is_growing(&record.url) => {
                None
            }
            _ => Some(self.follow(discovery, &case)?),
        };
        let is_repeat = self.twins.is_repeat(record, text_hash);
        let is_filler = self.weigh(
            discovery,
            &case,
            is_repeat,
            followed.as_ref().map_or(Finds::Nothing, |links| links.finds),
        )?;
        let is_wanted = case.appraisal.role == Role::Kept && original.is_none() && !is_filler;
        let is_a_find =
            is_wanted && !record.is_live() && (!is_believed || record.unread() == Some(Unread::Stored));

        let awaits_original = original.is_none()
            && !is_believed
            && !record.is_live()
            && (aliases::is_print_view(&record.url)
                || named.is_some_and(|named| named.id != record.id && named.check.last_checked.is_none()));
        let has_no_stake = !record.is_live() && (original.is_some() || is_filler);
        if (must_wait && !has_no_stake) || (awaits_original && is_wanted) {
            if is_wanted && !awaits_original {
                self.twins.add(record, text_hash);
                self.furniture.hold(record.id, extracted);
            }
            let is_foreign = (is_alien || is_rewrite) && discovery.judge.is_foreign(&extracted.reading);
            let is_telling = is_alien && (scope::is_home(&record.url) || is_foreign);
            let held = Held { is_alien, is_telling, is_foreign, is_wanted, edit, ..Held::default() };
            self.doubts.hold(record, extracted, &case.prose, held, is_repeat);
            return Ok(Taken { is_ominous: is_rewrite || is_alien, is_a_find });
        }
        let traits = Traits { is_filler, ..case.traits };
        self.conclude(discovery, &Case { traits, ..case }, same_as, original, followed)?;
        Ok(Taken { is_ominous: false, is_a_find })
    }

    fn end(&self, record: &Record, extracted: &Extracted, judgement: Judgement) -> Result<Record> {
        self.cx.apply(record.id, Event::Read { body: extracted.body.id, judgement })
    }

    /// A judgement that needs no appraisal: the body is a notice, a redirect or beyond us.
    fn stand_in(
        &mut self,
        discovery: &mut Discovery<'a>,
        record: &Record,
        extracted: &Extracted,
        current: Option<&CurrentVersion>,
    ) -> Result<Option<Judgement<'static>>> {
        let (reading, readers) = (&extracted.reading, &self.cx.context.readers);
        let Some(facts) = &reading.page else {
            return Ok(
                stand_ins::of_unreadable(extracted, current).filter(|_| !readers.will_try_ocr(extracted))
            );
        };
        // A start page or home page may itself be what unknown addresses get.
        let is_lost = || twins::has_lost_its_subject(self.cx, record, &reading.text);
        let is_catch_all = self.twins.is_catch_all(&record.url, &reading.text)
            && !scope::is_home(&record.url)
            && (!record.is_start() || (is_lost() && !discovery.judge.is_foreign(reading)));
        if is_catch_all && is_lost() {
            self.doubts.condemn_like(record, &reading.text);
        }
        if let Some(judgement) = stand_ins::of_page(record, extracted, facts, is_catch_all) {
            if matches!(judgement, Judgement::Discarded { absence: Some(_), .. })
                && record.standing.version == 0
                && record.check.trouble.is_none()
            {
                discovery.traps.weigh_as_missing(&record.url, &discovery.urls)?;
            }
            return Ok(Some(judgement));
        }
        let target = facts
            .refresh
            .as_deref()
            .filter(|_| reading.text.len() < LONGEST_REFRESH_NOTICE)
            .and_then(|to| Url::parse(to).ok());
        let Some(to) = target.map(|to| discovery.judge.spelling(to)).filter(|to| *to != record.url) else {
            return Ok(None);
        };
        if let Some(first) = discovery.first_of_full_chain(record.id) {
            self.cx.apply(first, Event::Failed(Endless::TooLong(Redirects::OF_A_PAGE).into()))?;
            let target = Err(IN_ENDLESS_CHAIN);
            return Ok(Some(Judgement::Refresh(Redirect { to, target, is_permanent: true })));
        }
        let redirect = lead_on(self.cx, discovery, record, to, true)?;
        if let Ok(target) = redirect.target {
            if record.is_start() {
                discovery.land(record.url.clone(), redirect.to.clone())?;
            } else if record.is_live() {
                discovery.urls.make_due(target)?;
            }
        }
        Ok(Some(Judgement::Refresh(redirect)))
    }

    fn follow(&self, discovery: &mut Discovery<'a>, case: &Case) -> Result<Followed> {
        let Case { record, appraisal, facts, .. } = case;
        let is_document = facts.is_none();
        let links = match facts {
            Some(facts) => &facts.links[..],
            None if appraisal.role == Role::Kept => &case.extracted.reading.links,
            None => &[],
        };
        let source = Source { url: &record.url, found: &record.found, appraisal: *appraisal, is_document };
        discovery.follow(record, &source, links, case.directives.nofollow)
    }
}
