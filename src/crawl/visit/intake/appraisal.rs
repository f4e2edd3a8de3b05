//! What a reading is: its subject, its difference from the live text, its own address, and its worth to its family.

use url::Url;

use super::{Case, Intake};
use crate::conduct::directives::Directives;
use crate::crawl::Result;
use crate::crawl::readers::Extracted;
use crate::crawl::visit::discovery::Discovery;
use crate::crawl::visit::doubts::Doubts;
use crate::discover::traps::Finds;
use crate::discover::{Role, aliases};
use crate::extract::fingerprint;
use crate::lifecycle::held::Edit;
use crate::lifecycle::{Record, State, Traits, Unread};
use crate::scope;
use crate::store::CurrentVersion;

impl<'a> Intake<'a> {
    pub(super) fn appraise<'r>(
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
    pub(super) fn compare(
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
    pub(super) fn canonical(&self, discovery: &mut Discovery<'a>, case: &Case) -> Result<Option<Record>> {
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

    /// Says whether a page is a trap's filler. Only its first reading counts for or against its family.
    pub(super) fn weigh(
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
}
