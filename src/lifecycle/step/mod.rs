//! The transitions: a record and an event in, the next record and its effects out.

mod answers;
mod departures;
mod readings;

use super::{
    ChangeKind, Effect, Event, Facts, Found, GoneReason, Outcome, Problem, Record, State, Transition,
    Trouble, Unread,
};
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
