//! What a server's answer does to a record.

use super::Step;
use crate::lifecycle::{
    Absence, Away, Copy, Effect, Facts, GoneReason, Outcome, Problem, Redirect, State, Trouble, Unread,
};

impl Step<'_> {
    /// Only what differs from a copy that has been read and believed is read again.
    pub(super) fn copied(&mut self, mut copy: Copy) {
        let record = &mut self.record;
        let is_settled = (record.is_live() || record.is_left_out() || record.is_retired())
            && record.check.away.is_none()
            // New data may lie behind an unchanged shell, so its scripts are run again.
            && !record.traits.needs_browser;
        let is_known =
            |old: &Copy| old.body == copy.body && old.robots_tag == copy.robots_tag && old.unread.is_none();
        let is_unchanged = is_settled && record.copy.as_ref().is_some_and(is_known);
        copy.rendered = None;
        copy.unread = match copy.unread {
            _ if is_unchanged => None,
            Some(Unread::Contested) => Some(Unread::Contested),
            _ => Some(Unread::Fetched),
        };
        record.copy = Some(copy);
        let why_left_out = record.check.detail.take();
        self.end(Outcome::Pending, None);
        match is_unchanged {
            true if self.record.is_live() || self.record.is_retired() => {
                self.conclude(Outcome::Unchanged, None)
            }
            true => self.conclude(Outcome::Skipped, why_left_out),
            false => {}
        }
    }

    /// Nothing leaves the harvest on one answer: the end of the visit decides.
    pub(super) fn missing(&mut self, absence: Absence, problem: Problem) {
        self.go_away(Away { absence, since: None, to: None, target: None });
        let has_gone =
            self.record.is_retired() || self.record.standing.gone_reason == Some(GoneReason::Removed);
        if has_gone && !self.record.is_start() {
            self.end_with_nothing_to_read(Outcome::Gone, problem.detail);
        } else {
            self.fail(problem);
        }
    }

    pub(super) fn redirected(&mut self, Redirect { to, target, is_permanent }: Redirect) {
        let absence = if is_permanent { Absence::Moved } else { Absence::Diverted };
        self.go_away(Away { absence, since: None, to: Some(to.clone()), target: target.ok() });
        let detail = match target {
            Ok(_) => format!("redirects to {to}"),
            Err(why) => format!("redirects to {to}, but {why}"),
        };
        if self.record.is_live() && (!self.record.is_start() || target.is_err()) {
            return self.fail(Problem::new(Trouble::Diverted, detail));
        }
        match self.record.standing.state {
            State::Live => {}
            _ if self.record.is_retired() => {}
            _ if is_permanent && (self.record.standing.gone_reason != Some(GoneReason::Removed)) => {
                self.leave(GoneReason::Moved, Some(to.into()));
            }
            _ => self.set_aside(),
        }
        let last_checked = self.record.check.last_checked;
        self.end_with_nothing_to_read(Outcome::Redirected, detail);
        if self.record.is_live() {
            self.record.check.last_checked = last_checked;
        }
    }

    /// A redirect after a 404, or the other way round, starts the wait afresh.
    fn go_away(&mut self, away: Away) {
        let earlier = self.record.check.away.take();
        let alike = earlier.filter(|earlier| earlier.absence.is_redirect() == away.absence.is_redirect());
        self.record.check.away = Some(Away { since: alike.and_then(|earlier| earlier.since), ..away });
        self.record.standing.alias_of = None;
    }

    /// Ends a check whose body has been believed.
    pub(super) fn conclude(&mut self, outcome: Outcome, detail: Option<String>) {
        self.mark_read();
        if self.record.check.outcome == Some(Outcome::Pending) {
            self.effects.push(Effect::Observe { changed: outcome == Outcome::Changed });
            self.clear_trouble();
            self.record.check.last_checked = self.record.check.last_tried;
            (self.record.check.away, self.record.standing.unreachable_since) = (None, None);
        }
        let check = &mut self.record.check;
        if check.trouble.is_none() {
            (check.outcome, check.detail) = (Some(outcome), detail);
        }
    }

    /// Ends a check whose answer was true, but was no page or document.
    pub(super) fn end_with_nothing_to_read(&mut self, outcome: Outcome, detail: String) {
        self.clear_trouble();
        self.end(outcome, Some(detail));
        self.record.check.last_checked = Some(self.facts.now);
        self.record.check.history.attempted(self.facts.now);
    }

    fn end(&mut self, outcome: Outcome, detail: Option<String>) {
        let check = &mut self.record.check;
        (check.run, check.last_tried) = (Some(self.facts.run), Some(self.facts.now));
        (check.outcome, check.detail, check.status) = (Some(outcome), detail, None);
    }

    fn clear_trouble(&mut self) {
        let check = &mut self.record.check;
        if let Some((trouble, _, began)) = check.trouble.take()
            && trouble.is_block()
            && began != self.facts.run
        {
            check.cleared = Some((trouble, self.facts.run));
        }
        check.challenged_at = None;
    }

    /// Trouble dates from the first bad answer, whatever its cause has been since.
    pub(super) fn fail(&mut self, Problem { trouble, detail, status }: Problem) {
        let (Facts { run, now }, was_refused) = (self.facts, self.record.check.is_refused());
        self.end(if trouble.is_block() { Outcome::Blocked } else { Outcome::Failed }, Some(detail));
        let check = &mut self.record.check;
        check.status = status;
        check.trouble = Some(match check.trouble {
            Some((earlier, since, began)) if earlier.is_block() == trouble.is_block() => {
                (trouble, since, began)
            }
            Some((_, since, _)) => (trouble, since, run),
            None => (trouble, now, run),
        });
        // A dead host that comes back only to refuse us is a new refusal.
        if check.is_refused() && !was_refused {
            check.trouble.iter_mut().for_each(|(.., began)| *began = run);
        }
        check.history.attempted(now);
    }
}
