//! When a URL that is away, or that nothing links to, leaves the harvest. Only a sound visit asks.

use std::collections::HashMap;
use std::time::Duration;

use super::event::Departure;
use super::record::{ById, Record, by_id};
use super::verdict::{Verdict, end_of};
use super::words::{Absence, GoneReason, Outcome};
use crate::config::host_name;
use crate::plan::revisit::LONGEST_WAIT;
use crate::scope::is_sent_home;
use crate::time::{DAY, HOUR, Timestamp};

/// Two answers must be this far apart, so that they come from two nights.
pub const TWO_NIGHTS: Duration = HOUR.saturating_mul(20);
/// The wait for what has vanished together with much else, once the site no longer links to it.
pub const A_WEEK: Duration = DAY.saturating_mul(7).saturating_sub(HOUR.saturating_mul(4));
/// The wait while the site still links to it. It leaves a week to spare within the 28 days promised.
const THREE_WEEKS: Duration = DAY.saturating_mul(21);
/// A new address may appear this long before the old one dies.
const LONGEST_OVERLAP: Duration = DAY.saturating_mul(60);

pub struct Leaving<'a> {
    pub departure: Departure,
    /// The URL that takes on its past.
    pub heir: Option<&'a Record>,
}

/// A site's records at the end of a sound visit.
pub struct Departures<'a> {
    records: ById<'a>,
    by_text: HashMap<[u8; 32], Vec<&'a Record>>,
    verdict: &'a Verdict,
    /// Whether much of the site's pages, and of its documents, is away.
    is_mass: [bool; 2],
    now: Timestamp,
}

impl<'a> Departures<'a> {
    pub fn new(records: &'a [Record], verdict: &'a Verdict, now: Timestamp) -> Self {
        let mut by_text: HashMap<_, Vec<_>> = HashMap::new();
        for record in records.iter().filter(|record| record.is_live() && record.check.away.is_none()) {
            record
                .traits
                .text_hash
                .into_iter()
                .for_each(|hash| by_text.entry(hash).or_default().push(record));
        }
        let is_mass = [false, true].map(|is_document| {
            let live =
                || records.iter().filter(|record| record.is_live() && record.has_document() == is_document);
            let is_lost = |record: &&Record| {
                let sign = verdict.sign(record.id);
                record.check.away.is_some() && !sign.is_good()
            };
            let is_intact = |record: &&Record| {
                verdict.sign(record.id).is_good() && record.check.outcome != Some(Outcome::New)
            };
            is_much(live().filter(is_lost).count(), live().filter(is_intact).count())
        });
        Self { records: by_id(records), by_text, verdict, is_mass, now }
    }

    pub fn has_mass_loss(&self) -> bool {
        self.is_mass.contains(&true)
    }

    /// Whether tonight's answer is evidence against it. A host on which nothing answers may simply be down.
    pub fn counts_against(&self, record: &Record) -> bool {
        record.has_document()
            || !record.is_live()
            || self.verdict.answering_hosts.contains(host_name(&record.url))
    }

    /// For a URL that was away tonight. `is_linked` is whether a page that still answers links to it.
    /// `doubt_since` is when much of the site was first seen to be away.
    pub fn of_absent(
        &self,
        record: &'a Record,
        is_linked: bool,
        doubt_since: Option<Timestamp>,
    ) -> Option<Leaving<'a>> {
        let away = record.check.away.as_ref()?;
        let is_mass = record.is_live() && self.is_mass[usize::from(record.has_document())];
        let since = away.since.into_iter().chain(doubt_since.filter(|_| is_mass)).min();
        let waited = since.map(|since| self.now.since(since)).unwrap_or_default();
        let doubt = if is_linked { THREE_WEEKS } else { A_WEEK };
        let after = |wait: Duration, departure| {
            let wait = if is_mass { wait.max(doubt) } else { wait };
            (waited >= wait && self.counts_against(record)).then_some(Leaving { departure, heir: None })
        };
        if away.absence == Absence::Strayed && !record.is_live() {
            return None;
        }
        if !away.absence.is_redirect() {
            let wait = match away.absence {
                Absence::Gone => Duration::ZERO,
                Absence::NotFound => TWO_NIGHTS,
                _ => doubt,
            };
            return self.to_same_text(record).or_else(|| after(wait, Departure::Removed));
        }
        let end = end_of(record, &self.records);
        let is_permanent = away.absence == Absence::Moved;
        let wait = if is_permanent { Duration::ZERO } else { LONGEST_WAIT - DAY };
        let last_address = end.check.away.as_ref().and_then(|away| away.to.as_ref()).unwrap_or(&end.url);
        if !record.is_live() {
            None
        } else if is_sent_home(&record.url, last_address)
            && end
                .traits
                .text_hash
                .is_none_or(|hash| end.id == record.id || Some(hash) != record.traits.text_hash)
        {
            self.to_same_text(record).or_else(|| after(wait.min(doubt), Departure::Removed))
        } else if end.id == record.id {
            // Its new address is one that we may not ask for, so this copy is all that there is.
            None
        } else if !end.is_live() || end.check.away.is_some() {
            let is_dead_end =
                end.is_left_out() || end.check.away.as_ref().is_some_and(|away| away.to.is_none());
            let original = end.standing.alias_of.and_then(|id| self.records.get(&id));
            match original {
                Some(original) if original.id == record.id => None,
                Some(original) => after(wait, Departure::Moved(original.url.clone())),
                None => after(doubt, Departure::Removed).filter(|_| is_dead_end),
            }
        } else if end.traits.text_hash.is_none() && record.traits.text_hash.is_some() {
            // The new address has no text yet, which may be a fault of ours.
            after(doubt, Departure::Moved(end.url.clone()))
        } else if self.verdict.funnels.contains(&end.id) && end.traits.text_hash != record.traits.text_hash {
            after(wait, Departure::Moved(end.url.clone()))
        } else {
            // A page that was live beside it has a past of its own, and has only absorbed this one.
            let is_new_address = end.standing.live_since > record.check.last_checked;
            let heir = (is_new_address || end.traits.text_hash == record.traits.text_hash).then_some(end);
            (waited >= wait).then(|| Leaving { departure: Departure::Moved(end.url.clone()), heir })
        }
    }

    pub fn of_unlinked(&self, record: &Record) -> Option<Leaving<'a>> {
        let is_over = self.now.since(record.standing.unlinked_since?) >= LONGEST_WAIT;
        is_over.then(|| {
            self.to_same_text(record).unwrap_or(Leaving { departure: Departure::Unlinked, heir: None })
        })
    }

    /// For one that [`has_lately_left_scope`]. When a start URL is mended, the old section leaves before the new is read.
    pub fn of_out_of_scope(&self, record: &Record) -> Option<Leaving<'a>> {
        self.to_same_text(record)
    }

    /// A move without a redirect: the same text has lately appeared at one other address.
    fn to_same_text(&self, record: &Record) -> Option<Leaving<'a>> {
        let is_later = |other: &&&Record| {
            other.id != record.id
                && other.standing.unlinked_since.is_none()
                && other.standing.live_since > record.standing.live_since
                && other.standing.live_since.is_some_and(|since| self.now.since(since) < LONGEST_OVERLAP)
        };
        let hash = record.traits.text_hash.filter(|_| record.standing.live_since.is_some())?;
        let mut heirs = self.by_text.get(&hash)?.iter().filter(is_later);
        let heir = *heirs.next().filter(|_| heirs.next().is_none())?;
        Some(Leaving { departure: Departure::Moved(heir.url.clone()), heir: Some(heir) })
    }
}

pub fn has_lately_left_scope(record: &Record, now: Timestamp) -> bool {
    record.standing.gone_reason == Some(GoneReason::OutOfScope)
        && record.check.outcome == Some(Outcome::Gone)
        && record.standing.last_changed.is_some_and(|left| left.is_within(LONGEST_WAIT, now))
}

/// Most of a small site, or a quarter of a large one.
fn is_much(lost: usize, intact: usize) -> bool {
    (lost >= 4 && lost > intact) || (lost >= 10 && lost * 3 >= intact)
}
