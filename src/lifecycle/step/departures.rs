//! Leaving the harvest, and taking on the past of a URL that has left.

use super::Step;
use crate::lifecycle::{Absence, ChangeKind, Departure, Effect, GoneReason, Outcome, Record, State};

impl Step<'_> {
    pub(super) fn depart(&mut self, departure: Departure) {
        let is_redirect = self.record.check.absence().is_some_and(Absence::is_redirect);
        let (reason, to) = match departure {
            Departure::Removed => (GoneReason::Removed, None),
            Departure::Moved(to) => (GoneReason::Moved, Some(to.into())),
            Departure::Unlinked => (GoneReason::Unlinked, None),
            Departure::Excluded => (GoneReason::Excluded, None),
            Departure::OutOfScope => (GoneReason::OutOfScope, None),
            // These say nothing of how its checks go.
            Departure::Superseded(by) => return self.leave(GoneReason::Superseded, Some(by.into())),
            Departure::Withdrawn => return self.leave(GoneReason::Withdrawn, None),
        };
        let keeps_its_reason = self.record.standing.state == State::Gone
            && !self.record.is_excluded()
            && matches!(reason, GoneReason::Unlinked | GoneReason::OutOfScope);
        if !keeps_its_reason {
            self.leave(reason, to);
        }
        self.mark_read();
        let is_start = self.record.is_start();
        let Record { found, check, .. } = &mut self.record;
        match reason {
            // A dead start URL stays on the report.
            GoneReason::Removed | GoneReason::Moved if is_start && !is_redirect => return,
            GoneReason::Removed | GoneReason::Moved | GoneReason::Superseded | GoneReason::Withdrawn => {}
            GoneReason::Unlinked | GoneReason::Excluded | GoneReason::OutOfScope => {
                (check.detail, check.away, found.in_sitemap, found.in_feed) = (None, None, false, false);
            }
        }
        check.trouble = None;
        check.outcome =
            Some(if check.away.is_some() && is_redirect { Outcome::Redirected } else { Outcome::Gone });
    }

    pub(super) fn leave(&mut self, reason: GoneReason, to: Option<String>) {
        if self.record.is_live() {
            self.record.standing.last_changed = Some(self.facts.now);
            self.effects.push(Effect::Change(ChangeKind::Gone));
        }
        let standing = &mut self.record.standing;
        (standing.state, standing.gone_reason, standing.moved_to) = (State::Gone, Some(reason), to);
        (standing.alias_of, standing.unlinked_since, standing.unreachable_since) = (None, None, None);
    }

    /// A page with a past of its own keeps it, unless that past is the same page's at an address that it had before.
    pub(super) fn inherit(&mut self, from: &Record) {
        let (own, theirs) = (&mut self.record.standing, &from.standing);
        let shares_its_past = own.first_seen == theirs.first_seen && own.version <= theirs.version + 1;
        if own.state != State::Live || theirs.version == 0 || (own.version != 1 && !shares_its_past) {
            return;
        }
        let is_same = from.traits.text_hash == self.record.traits.text_hash;
        self.effects.push(Effect::TakeVersions { from: from.id, own: own.version });
        own.version = theirs.version + u32::from(!is_same);
        own.first_seen = own.first_seen.min(theirs.first_seen);
        if is_same {
            own.last_changed = theirs.last_changed;
        }
    }
}
