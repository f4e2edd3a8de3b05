//! The end of a reading that is believed: its links are saved, and the store is given the judgement.

use super::{Case, Intake};
use crate::crawl::Result;
use crate::crawl::visit::discovery::{Discovery, Followed};
use crate::crawl::visit::stand_ins::discarded;
use crate::discover::Role;
use crate::lifecycle::{Absence, Event, Found, Judgement, Record, Shortfall, Trouble};
use crate::scope::{Admission, link_kind};

impl<'a> Intake<'a> {
    pub(super) fn conclude(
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
