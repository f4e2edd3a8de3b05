//! The transitions: a record and an event in, the next record and its effects out.

use super::event::{Departure, Effect, Event, Facts, Judgement, Problem, Redirect, Text, Transition};
use super::record::{Away, Copy, Found, Record};
use super::words::{Absence, ChangeKind, GoneReason, Outcome, State, Trouble, Unread};
use crate::time::Timestamp;

pub fn step<'a>(record: &Record, event: Event<'a>, facts: Facts) -> Transition<'a> {
    let mut next = Step { record: record.clone(), effects: Vec::new(), facts };
    next.take(event);
    let Step { record: after, mut effects, .. } = next;
    let is_news = |before: &Record| {
        let has_new_title = after.traits.is_untitled && after.found.link_text != before.found.link_text;
        let has_new_reason =
            after.standing.live_since.is_some() && after.standing.gone_reason != before.standing.gone_reason;
        has_new_reason
            || (before.is_live() || after.is_live() || after.is_retired())
                && (after.standing != before.standing || after.found.on != before.found.on || has_new_title)
    };
    if is_news(record) {
        effects.push(Effect::Announce(after.id));
    }
    if after.standing.alias_of != record.standing.alias_of {
        effects.extend(
            [record.standing.alias_of, after.standing.alias_of].into_iter().flatten().map(Effect::Announce),
        );
    }
    Transition { record: after, effects }
}

struct Step<'a> {
    record: Record,
    effects: Vec<Effect<'a>>,
    facts: Facts,
}

impl<'a> Step<'a> {
    fn take(&mut self, event: Event<'a>) {
        let Facts { run, now } = self.facts;
        let Record { found, standing, check, copy, .. } = &mut self.record;
        match event {
            Event::Linked(link) => self.linked(link),
            Event::Listed { in_sitemap, in_feed, lastmod } => {
                (found.in_sitemap, found.in_feed) = (in_sitemap, in_feed);
                check.history.note_lastmod(lastmod, now);
            }
            Event::Readmitted(admission) => found.admission = admission,
            Event::Due => self.make_due(),
            Event::Rejudge => self.rejudge(),
            Event::Skipped(why) => (check.outcome, check.detail) = (Some(Outcome::Skipped), Some(why)),
            // One that met the challenge itself keeps the wall's name.
            Event::BehindWall(_) if check.challenged_at.is_some() => check.run = Some(run),
            Event::BehindWall(why) => {
                let last_tried = check.last_tried;
                self.fail(Problem::new(Trouble::Challenge, format!("not requested: {why}")));
                self.record.check.last_tried = last_tried;
            }
            Event::HoldLifted => check.challenged_at = None,
            Event::Copied(copy) => self.copied(copy),
            Event::NotModified { validators, robots_tag } => {
                if let Some(mut copy) = copy.clone() {
                    copy.validators.update(validators);
                    copy.robots_tag = robots_tag.or(copy.robots_tag);
                    self.copied(copy);
                }
            }
            Event::PassedOver(why) => {
                (*copy, check.away) = (None, None);
                self.set_aside();
                self.end_with_nothing_to_read(Outcome::Skipped, why);
            }
            Event::Missing { absence, detail } => {
                self.missing(absence, Problem::new(Trouble::NotFound, detail))
            }
            Event::Redirected(redirect) => self.redirected(redirect),
            Event::Failed(problem) => {
                check.away = check.away.take().filter(|_| standing.state == State::Gone);
                self.fail(problem);
            }
            Event::Challenged(wall) => {
                (check.challenged_at, check.away) = (Some(now), None);
                self.fail(Problem::new(Trouble::Challenge, wall));
            }
            Event::Read { body, judgement } => {
                if copy.as_ref().is_some_and(|copy| copy.unread.is_some() && copy.readable().0 == body) {
                    self.read(judgement);
                }
            }
            Event::StillAway { counts } => {
                if let Some(away) = &mut check.away {
                    away.since = counts.then(|| away.since.unwrap_or(now));
                }
            }
            Event::Reached { is_linked } => {
                let is_unlinked = !is_linked && standing.state == State::Live;
                standing.unlinked_since = is_unlinked.then(|| standing.unlinked_since.unwrap_or(now));
            }
            Event::Unreachable { since } if standing.state == State::Live => {
                standing.unreachable_since.get_or_insert(since);
            }
            Event::Unreachable { .. } => {}
            Event::Left(departure) => self.depart(departure),
            Event::Reinstated
                if matches!(standing.gone_reason, Some(GoneReason::Superseded | GoneReason::Withdrawn)) =>
            {
                (standing.state, standing.gone_reason, standing.moved_to) = (State::Live, None, None);
                (standing.live_since, standing.last_changed) = (Some(now), Some(now));
                self.effects.push(Effect::Change(ChangeKind::New));
            }
            Event::Reinstated => {}
            Event::Inherits { from } => self.inherit(from),
            Event::Redated(to) => self.redate(to),
        }
    }

    fn linked(&mut self, link: Found) {
        let (url, found) = (&self.record.url, &mut self.record.found);
        let is_stronger = link.admission < found.admission;
        let counts_for_more = is_stronger || link.hops > found.hops;
        let is_reworded = link.on == found.on
            && (link.link_text != found.link_text || link.link_heading != found.link_heading);
        if is_reworded || ((is_stronger || found.link_text.is_empty()) && !link.link_text.is_empty()) {
            (found.on, found.link_text, found.link_heading) = (link.on, link.link_text, link.link_heading);
        }
        found.admission = found.admission.min(link.admission);
        found.hops = found.hops.max(link.hops);
        found.is_file |= link.is_file;
        found.address = link.address.filter(|address| address != url);
        if counts_for_more && self.record.is_left_out() {
            self.rejudge();
        } else if is_reworded {
            self.make_due();
        }
    }

    fn make_due(&mut self) {
        let is_always_due = self.record.is_live() || self.record.is_retired();
        let check = &mut self.record.check;
        if !is_always_due && check.trouble.is_none() && check.outcome != Some(Outcome::Pending) {
            check.outcome = Some(Outcome::Deferred);
        }
    }

    fn rejudge(&mut self) {
        if (self.record.is_live() || self.record.is_left_out())
            && let Some(copy) = &mut self.record.copy
        {
            copy.unread.get_or_insert(Unread::Stored);
        }
    }

    /// Only what differs from a copy that has been read and believed is read again.
    fn copied(&mut self, mut copy: Copy) {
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
    fn missing(&mut self, absence: Absence, problem: Problem) {
        self.go_away(Away { absence, since: None, to: None, target: None });
        let has_gone =
            self.record.is_retired() || self.record.standing.gone_reason == Some(GoneReason::Removed);
        if has_gone && !self.record.is_start() {
            self.end_with_nothing_to_read(Outcome::Gone, problem.detail);
        } else {
            self.fail(problem);
        }
    }

    fn redirected(&mut self, Redirect { to, target, is_permanent }: Redirect) {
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

    fn read(&mut self, judgement: Judgement<'a>) {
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
    fn set_aside(&mut self) {
        let standing = &mut self.record.standing;
        if standing.live_since.is_none() {
            (standing.state, standing.gone_reason, standing.moved_to) = (State::Aside, None, None);
        }
    }

    fn mark_read(&mut self) {
        self.record.copy.iter_mut().for_each(|copy| copy.unread = None);
    }

    /// Ends a check whose body has been believed.
    fn conclude(&mut self, outcome: Outcome, detail: Option<String>) {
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
    fn end_with_nothing_to_read(&mut self, outcome: Outcome, detail: String) {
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
    fn fail(&mut self, Problem { trouble, detail, status }: Problem) {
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

    fn depart(&mut self, departure: Departure) {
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

    fn leave(&mut self, reason: GoneReason, to: Option<String>) {
        if self.record.is_live() {
            self.record.standing.last_changed = Some(self.facts.now);
            self.effects.push(Effect::Change(ChangeKind::Gone));
        }
        let standing = &mut self.record.standing;
        (standing.state, standing.gone_reason, standing.moved_to) = (State::Gone, Some(reason), to);
        (standing.alias_of, standing.unlinked_since, standing.unreachable_since) = (None, None, None);
    }

    /// A page with a past of its own keeps it, unless that past is the same page's at an address that it had before.
    fn inherit(&mut self, from: &Record) {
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

    fn redate(&mut self, to: Timestamp) {
        let Record { standing, check, copy, .. } = &mut self.record;
        let dates = [
            Some(&mut standing.first_seen),
            standing.live_since.as_mut(),
            standing.last_changed.as_mut(),
            standing.unlinked_since.as_mut(),
            standing.unreachable_since.as_mut(),
            check.last_tried.as_mut(),
            check.last_checked.as_mut(),
            check.challenged_at.as_mut(),
            check.trouble.as_mut().map(|(_, since, _)| since),
            check.away.as_mut().and_then(|away| away.since.as_mut()),
            copy.as_mut().map(|copy| &mut copy.copied_at),
        ];
        dates.into_iter().flatten().filter(|date| **date > self.facts.now).for_each(|date| *date = to);
        check.history.redate(self.facts.now, to);
    }
}
