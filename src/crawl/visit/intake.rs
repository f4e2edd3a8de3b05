//! From a reading to a judgement on it: kept, left out, an alias, or held back for the verdict.

use std::collections::HashMap;

use url::Url;

use super::check::lead_on;
use super::discovery::{Discovery, Followed};
use super::doubts::Doubts;
use super::furniture::Furniture;
use super::site_context::SiteContext;
use super::stand_ins::{self, discarded};
use super::twins::{self, Twins};
use crate::conduct::directives::Directives;
use crate::crawl::Result;
use crate::crawl::readers::Extracted;
use crate::discover::traps::{self, Finds};
use crate::discover::{Appraisal, Prose, Role, Source, aliases};
use crate::extract::{PageFacts, fingerprint};
use crate::lifecycle::held::{Edit, Held};
use crate::lifecycle::{
    Absence, Event, Found, Judgement, Record, Shortfall, State, Traits, Trouble, Unread, UrlId,
};
use crate::scope::link_kind;
use crate::scope::{self, Admission};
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
        let original = self.twins.original(
            record,
            &extracted.reading.text,
            text_hash,
            named.as_ref().map(|named| &named.url),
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
            let is_telling =
                is_alien && (scope::is_home(&record.url) || discovery.judge.is_foreign(&extracted.reading));
            let held = Held { is_alien, is_telling, is_wanted, edit, ..Held::default() };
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
        let is_way_in = record.is_start() || scope::is_home(&record.url);
        let is_catch_all = self.twins.is_catch_all(&record.url, &reading.text)
            && (!is_way_in
                || (!scope::is_home(&record.url)
                    && twins::has_lost_its_subject(self.cx, record, &reading.text)));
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

    fn appraise<'r>(
        &self,
        discovery: &mut Discovery<'a>,
        record: &'r Record,
        extracted: &'r Extracted,
        text_hash: Option<[u8; 32]>,
    ) -> Result<Case<'r>> {
        let (reading, facts) = (&extracted.reading, extracted.reading.page.as_ref());
        let prose = discovery.judge.prose(reading);
        if let Some(facts) = facts.filter(|_| scope::is_home(&record.url)) {
            discovery
                .set_all_send(&record.url, discovery.judge.is_home_of_send_host(reading, facts, &prose))?;
        }
        let mut appraisal = match facts {
            Some(facts) => discovery.judge.page(&record.url, &record.found, reading, facts, &prose),
            None => discovery.judge.document(&record.url, &record.found, reading, &prose),
        };
        // An edit does not take a page out of the harvest. A change of the rules does.
        if (record.is_live() || record.is_retired()) && record.unread() != Some(Unread::Stored) {
            appraisal.role = Role::Kept;
        }
        let copy = record.copy.as_ref();
        let meta = facts.map_or(&[][..], |facts| &facts.meta);
        let directives =
            Directives::read(&self.cx.conduct.token, copy.and_then(|copy| copy.robots_tag.as_deref()), meta);
        let traits = Traits {
            text_hash,
            mentions_send: prose.mentions_send(),
            is_untitled: reading.title.is_none(),
            is_filler: false,
            needs_browser: copy.is_some_and(|copy| copy.rendered.is_some()),
        };
        Ok(Case { record, extracted, facts, prose, traits, appraisal, directives })
    }

    /// The version that says the same, if the current one does, or else how this differs from the live text.
    fn compare(
        &mut self,
        discovery: &Discovery,
        case: &Case,
        current: Option<&CurrentVersion>,
    ) -> Result<(Option<u32>, Option<Edit>)> {
        let (Some(current), Case { record, extracted, .. }) = (current, case) else {
            return Ok((None, None));
        };
        if current.fingerprint == extracted.fingerprint
            || current.body == extracted.body.id && current.base == extracted.body.url
        {
            return Ok((Some(current.number), None));
        }
        let (old, new) = (self.cx.store.whole_text(record)?, &extracted.reading.text);
        // Hashing a very long text again is slow, and the last reading's hash nearly always settles it.
        let has_same_words = (old.len() <= crate::large::LARGE
            || case.traits.text_hash == record.traits.text_hash)
            && case.traits.text_hash == Some(fingerprint::wording(&old));
        if (has_same_words && self.twins.links_agree(&old, new, &discovery.urls)?)
            || (!current.media.is_document() && self.furniture.explains(record, &old, extracted)?)
        {
            return Ok((Some(current.number), None));
        }
        // An edit keeps a page's own words, whatever becomes of its boilerplate.
        let own = self.cx.store.text_of_version(record.id, current.number)?;
        Ok((None, record.is_live().then(|| Doubts::compare(record, extracted, current, &own))))
    }

    /// The record of the address that a page gives as its own, which is let in if it is another spelling or in scope.
    fn canonical(&self, discovery: &mut Discovery<'a>, case: &Case) -> Result<Option<Record>> {
        let record = case.record;
        let named = case.facts.and_then(|facts| Url::parse(facts.canonical.as_deref()?).ok());
        let Some(named) = named.map(|url| discovery.judge.spelling(url)) else { return Ok(None) };
        let id = match discovery.urls.known(&named) {
            Some(known) => known.id,
            None if case.appraisal.role == Role::Kept
                && !record.is_start()
                && named.origin() == record.url.origin()
                && aliases::is_alias(&record.url, &named)
                && named.query().is_none() == record.url.query().is_none() =>
            {
                match discovery.judge.redirect(&named, &record.found) {
                    Ok(found) => discovery.urls.admit(&named, found)?.0,
                    Err(_) => return Ok(None),
                }
            }
            None => return Ok(None),
        };
        if id == record.id { Ok(Some(record.clone())) } else { self.cx.record(id).map(Some) }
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

    /// Says whether a page is a trap's filler. Only its first reading counts for or against its family.
    fn weigh(
        &mut self,
        discovery: &mut Discovery<'a>,
        case: &Case,
        is_repeat: bool,
        finds: Finds,
    ) -> Result<bool> {
        let Case { record, extracted, .. } = case;
        if let Some(is_filler) = self.weighed.get(&record.id) {
            return Ok(*is_filler);
        }
        let Discovery { traps, urls, .. } = discovery;
        // An alias repeats its original, which says nothing against it once that has gone.
        let was_filler = record.traits.is_filler
            && record.standing.alias_of.is_none()
            && !traps.pattern(&record.url, urls).is_plain();
        if case.facts.is_none() || (record.standing.state != State::New && !was_filler) {
            return Ok(false);
        }
        if was_filler
            && (record.traits.text_hash == case.traits.text_hash || record.unread() == Some(Unread::Stored))
        {
            return Ok(true);
        }
        // A filler that has changed is given the benefit of the doubt.
        let is_filler =
            !was_filler && traps.weigh(record, &extracted.reading.text, is_repeat, finds, urls)?;
        self.weighed.insert(record.id, is_filler);
        Ok(is_filler)
    }

    fn conclude(
        &mut self,
        discovery: &mut Discovery<'a>,
        case: &Case,
        same_as: Option<u32>,
        original: Option<Record>,
        followed: Option<Followed>,
    ) -> Result<()> {
        let (cx, Case { record, extracted, traits, .. }) = (self.cx, case);
        let awaits_ocr =
            original.is_none() && cx.context.readers.queue_for_ocr(&cx.site.id, record.id, extracted);
        let is_wanted_anew = record.standing.version == 0 && case.appraisal.role == Role::Kept;
        if awaits_ocr && !is_wanted_anew && same_as.is_none() {
            // Until OCR is done, there is nothing to compare or to judge.
            return Ok(());
        }
        let has_file = followed.as_ref().is_some_and(|links| links.has_file);
        let is_files_address = link_kind::has_document_extension(&record.url)
            || !discovery.judge.scope.has_pages_on(&record.url);
        if case.appraisal.role == Role::Landing && !has_file && is_files_address && original.is_none() {
            let absence = record.is_live().then_some(Absence::Replaced);
            return self
                .end(
                    record,
                    extracted,
                    discarded(Trouble::WrongType, "it answered with a web page, not a file", absence),
                )
                .map(drop);
        }
        cx.store.save_links(record.id, &followed.map(|links| links.targets).unwrap_or_default())?;
        let why_left_out = traits
            .is_filler
            .then_some("it is an empty page of a trap")
            .or(case.appraisal.role.why_left_out());
        let judgement = match (original, why_left_out) {
            (Some(original), _) => {
                self.twins.remove(record.id);
                self.hand_over(discovery, record, &original)?;
                Judgement::Alias { of: original.id, address: original.url, traits: *traits }
            }
            (None, Some(why)) => Judgement::LeftOut { why: why.to_owned(), traits: *traits },
            (None, None) => {
                self.twins.add(record, traits.text_hash);
                Judgement::Kept {
                    text: extracted.text(),
                    same_as,
                    noindex: case.directives.noindex,
                    traits: *traits,
                }
            }
        };
        if !matches!(judgement, Judgement::Alias { .. }) && case.appraisal.role != Role::OffTopic
            || case.appraisal.lists_policies
        {
            self.report_what_was_missed(case)?;
        }
        self.end(record, extracted, judgement).map(drop)
    }

    /// An alias's link counts for its original, and a token in its address is the one now in force.
    fn hand_over(&self, discovery: &mut Discovery<'a>, alias: &Record, original: &Record) -> Result<()> {
        let stem = |record: &Record| crate::discover::tokens::Stem::of(&record.url);
        let address = if stem(alias).is_some() && stem(alias) == stem(original) {
            alias.address()
        } else {
            original.address()
        };
        let link = Found {
            address: Some(address.clone()),
            on: None,
            link_text: String::new(),
            ..alias.found.handed_on(alias.found.admission.max(Admission::Send))
        };
        self.cx.apply(original.id, Event::Linked(link))?;
        if !self.cx.is_done(original) {
            discovery.urls.promote(original)?;
        }
        Ok(())
    }

    fn report_what_was_missed(&self, Case { record, extracted, facts, .. }: &Case) -> Result<()> {
        if let Some([first, rest @ ..]) = facts.map(|facts| &facts.unreachable[..]) {
            let more = if rest.is_empty() { String::new() } else { format!(", with {} more", rest.len()) };
            self.cx.note(&format!(
                "On {}, \"{:.60}\" is behind {}{more}, and was not read.",
                record.url, first.text, first.kind
            ))?;
        }
        if extracted.shortfall == Some(Shortfall::Crash) {
            let why = extracted.reading.detail.as_deref().unwrap_or_default();
            self.cx.note(&format!("{} could not be read, and will be tried again: {why}", record.url))?;
        }
        Ok(())
    }
}
