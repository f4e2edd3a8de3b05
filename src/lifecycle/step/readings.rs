//! What the judgement on a body does to a record.

use super::Step;
use crate::lifecycle::{ChangeKind, Effect, Event, GoneReason, Judgement, Outcome, State, Text, Unread};

impl<'a> Step<'a> {
    pub(super) fn read(&mut self, judgement: Judgement<'a>) {
        match judgement {
            Judgement::Kept { text, same_as, noindex, traits } => {
                self.record.traits = traits;
                self.keep(text, same_as, noindex);
            }
            Judgement::LeftOut { why, traits } => {
                (self.record.traits, self.record.standing.alias_of) = (traits, None);
                self.leave_out(GoneReason::OutOfScope, None, why);
            }
            Judgement::Alias { of, address, traits } => {
                self.leave_out(GoneReason::Moved, Some(address.to_string()), format!("it repeats {address}"));
                (self.record.traits, self.record.standing.alias_of) = (traits, Some(of));
            }
            Judgement::Refresh(redirect) => {
                self.effects.push(Effect::RestoreCopy);
                self.redirected(redirect);
            }
            Judgement::Discarded { problem, absence } => {
                self.effects.push(Effect::RestoreCopy);
                // A copy that an earlier run left unread must not stand in for tonight's check.
                let run = self.record.check.run;
                match absence {
                    Some(absence) => self.missing(absence, problem),
                    None => self.take(Event::Failed(problem)),
                }
                self.record.check.run = run;
            }
            Judgement::Rendered(page) => {
                self.record.traits.needs_browser = true;
                self.record.copy.iter_mut().for_each(|copy| copy.rendered = Some(page));
            }
            Judgement::Unrendered(why) => {
                self.record.traits.needs_browser = true;
                self.mark_read();
                if why.is_some() {
                    self.set_aside();
                    self.conclude(Outcome::Skipped, why);
                }
            }
            Judgement::Postponed => {
                self.record.traits.needs_browser = true;
                self.mark_read();
                (self.record.check.run, self.record.check.outcome) = (None, Some(Outcome::Deferred));
            }
        }
    }

    fn keep(&mut self, text: Text<'a>, same_as: Option<u32>, noindex: bool) {
        let (was_live, unread) = (self.record.is_live(), self.record.unread());
        if was_live && unread == Some(Unread::Stored) {
            return self.mark_read();
        }
        let (copied_at, is_retired) =
            (self.record.copy.as_ref().map(|copy| copy.copied_at), self.record.is_retired());
        let standing = &mut self.record.standing;
        let differs = same_as != Some(standing.version);
        if differs {
            standing.version += 1;
            self.effects.push(Effect::AddVersion(text));
            if standing.version > 1 && unread == Some(Unread::Contested) {
                self.effects.push(Effect::DistrustValidators);
            }
        }
        if is_retired {
            (standing.alias_of, standing.noindex) = (None, noindex);
            return self.conclude(if differs { Outcome::Changed } else { Outcome::Unchanged }, None);
        }
        (standing.state, standing.gone_reason, standing.moved_to) = (State::Live, None, None);
        (standing.alias_of, standing.noindex) = (None, noindex);
        let (outcome, change) = match (was_live && (standing.version > 1 || !differs), differs) {
            (false, _) => (Outcome::New, Some(ChangeKind::New)),
            (true, true) => (Outcome::Changed, Some(ChangeKind::Changed)),
            (true, false) => (Outcome::Unchanged, None),
        };
        if !was_live {
            standing.live_since = Some(self.facts.now);
        }
        if let Some(kind) = change {
            standing.last_changed = copied_at;
            self.effects.push(Effect::Change(kind));
        }
        self.conclude(outcome, None);
    }

    fn leave_out(&mut self, reason: GoneReason, to: Option<String>, why: String) {
        if self.record.is_live() {
            self.leave(reason, to);
        }
        self.set_aside();
        self.conclude(Outcome::Skipped, Some(why));
    }

    /// A URL that has been in the feed stays there, as gone.
    pub(super) fn set_aside(&mut self) {
        let standing = &mut self.record.standing;
        if standing.live_since.is_none() {
            (standing.state, standing.gone_reason, standing.moved_to) = (State::Aside, None, None);
        }
    }

    pub(super) fn mark_read(&mut self) {
        self.record.copy.iter_mut().for_each(|copy| copy.unread = None);
    }
}
