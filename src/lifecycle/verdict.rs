//! The verdict on a visit: whether its answers are the truth about each URL, or an event of the whole site.
//!
//! New and changed texts are held back until this has been decided. It goes by the pattern of the answers, so it
//! needs no list of what notices say.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use super::health::{Diagnosis, Health};
use super::held::{A_PATTERN, Held, HeldTexts};
use super::record::{ById, Record, by_id};
use super::words::{Absence, Outcome, RunId, UrlId};
use crate::config::host_name;
use crate::scope;
use crate::time::DAY;

/// A start page that nothing else on the site bears out is believed once it has stood for this long.
const LONGEST_DOUBT: Duration = DAY.saturating_mul(21);

/// What one URL's answer says of its site.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sign {
    Intact,
    /// A text of its own, new or much changed.
    Rewritten,
    /// It has not been asked for, or not yet read.
    Unknown,
    Failing,
    Refused,
    Missing,
    /// It redirects to a host that is not listed.
    Elsewhere,
    StandIn,
    /// It was about SEND, and now is about something else.
    Strayed,
}

impl Sign {
    pub fn is_good(self) -> bool {
        self <= Self::Rewritten
    }

    /// The site answers, and what was there is not.
    pub fn is_lost(self) -> bool {
        self >= Self::Missing
    }
}

#[derive(Debug, Default)]
pub struct Verdict {
    /// What has befallen the whole site. Nothing that the visit found is then believed.
    pub event: Option<Diagnosis>,
    /// Held texts that are not believed even without an event.
    pub stand_ins: HashSet<UrlId>,
    /// Nor are these, which are about something else altogether.
    pub strayed: HashSet<UrlId>,
    /// The sign of each live or start URL.
    pub signs: HashMap<UrlId, Sign>,
    /// The site has SEND pages that it did not have before.
    pub has_new_pages: bool,
    /// The site is healthy enough for a URL's absence to mean that it has gone.
    pub is_sound: bool,
    pub answering_hosts: HashSet<String>,
    /// The URLs that many live pages redirect to, and which are therefore the new address of none of them.
    pub funnels: HashSet<UrlId>,
}

impl Verdict {
    /// `starts` are the listed start URLs. `doubted_for` is how long earlier visits have been in doubt.
    pub fn of(
        records: &[Record],
        starts: &[UrlId],
        held: &HeldTexts,
        run: RunId,
        doubted_for: Duration,
    ) -> Self {
        let mut visit = Answers {
            records: by_id(records),
            held,
            run,
            stand_ins: HashSet::new(),
            strayed: HashSet::new(),
            funnels: HashSet::new(),
        };
        visit.strayed = visit.on_alien_hosts(records);
        visit.stand_ins = held.stand_ins(&visit.records, run);
        let mut sources = HashMap::<UrlId, usize>::new();
        for record in records.iter().filter(|record| record.is_live() && record.check.target().is_some()) {
            *sources.entry(visit.end_of(record).id).or_default() += 1;
        }
        visit.funnels.extend(sources.into_iter().filter(|(_, count)| *count >= A_PATTERN).map(|(id, _)| id));
        let has_new_pages = records.iter().any(|record| visit.is_new_send_page(record));
        let is_lure = |id: &UrlId| {
            let is_thin = |held: &Held| !held.is_guidance && (!held.mentions_send || !has_new_pages);
            held.get(*id).is_some_and(|held| held.edit.is_none() && is_thin(held))
        };
        visit.stand_ins.extend(visit.funnels.iter().copied().filter(is_lure));

        let judged = records.iter().filter(|record| record.is_live() || starts.contains(&record.id));
        let signs: HashMap<UrlId, Sign> = judged.map(|record| (record.id, visit.sign(record))).collect();
        let others = || records.iter().filter(|record| record.is_live() && !record.is_start());
        let start_signs: Vec<Sign> = starts.iter().filter_map(|id| signs.get(id).copied()).collect();
        let best = start_signs.iter().copied().min().unwrap_or(Sign::Unknown);
        // Files are often served apart from pages, so they do not vouch for a start page that has changed.
        let files_vouch = matches!(best, Sign::Failing | Sign::Refused | Sign::Missing);
        let is_borne_out = has_new_pages
            || others().any(|record| signs[&record.id].is_good() && (files_vouch || !record.has_document()));
        let has_stood = doubted_for >= LONGEST_DOUBT
            && starts
                .iter()
                .any(|id| held.get(visit.end_of(visit.records[id]).id).is_some_and(|held| held.is_guidance));
        let stands_alone = !others().any(|record| !record.has_document() || signs[&record.id].is_lost());
        let is_believed = |sign: Sign| {
            sign == Sign::Intact || (sign == Sign::Rewritten && (is_borne_out || stands_alone || has_stood))
        };

        let event = match best {
            _ if visit.has_strayed(records, &signs) => Some(Diagnosis::new(
                Health::Suspect,
                "most of its pages have become something that is not about SEND",
            )),
            _ if is_believed(best) || is_borne_out => None,
            _ => starts
                .iter()
                .find(|id| signs.get(id) == Some(&best))
                .and_then(|id| visit.diagnosis(*id, best)),
        };
        let is_sound = event.is_none() && (is_borne_out || start_signs.iter().all(|sign| is_believed(*sign)));
        let answering =
            records.iter().filter(|record| record.answered_in(run) && visit.sign(record).is_good());
        let answering: HashSet<&str> = answering.map(|record| host_name(&record.url)).collect();
        let answering_hosts = answering.into_iter().map(Into::into).collect();
        let Answers { stand_ins, mut strayed, funnels, .. } = visit;
        strayed.extend(starts.iter().filter(|id| signs.get(id) == Some(&Sign::Strayed)));
        Self { event, stand_ins, strayed, signs, has_new_pages, is_sound, answering_hosts, funnels }
    }

    pub fn sign(&self, id: UrlId) -> Sign {
        self.signs.get(&id).copied().unwrap_or(Sign::Unknown)
    }
}

struct Answers<'a> {
    records: ById<'a>,
    held: &'a HeldTexts,
    run: RunId,
    stand_ins: HashSet<UrlId>,
    strayed: HashSet<UrlId>,
    funnels: HashSet<UrlId>,
}

/// The record at which a chain of redirects from `record` ends.
pub fn end_of<'a>(record: &'a Record, records: &ById<'a>) -> &'a Record {
    let next = |record: &&'a Record| records.get(&record.check.target()?).copied();
    std::iter::successors(Some(record), next).take(12).last().unwrap_or(record)
}

impl<'a> Answers<'a> {
    fn end_of(&self, record: &'a Record) -> &'a Record {
        if record.check.outcome == Some(Outcome::Pending) { record } else { end_of(record, &self.records) }
    }

    /// A text that an earlier run left unread says nothing of the site tonight.
    fn held_tonight(&self, record: &Record) -> Option<&'a Held> {
        self.held.get(record.id).filter(|_| record.answered_in(self.run))
    }

    fn has_given_guidance(&self) -> bool {
        self.records
            .values()
            .any(|record| record.standing.live_since.is_some() && record.traits.mentions_send)
    }

    fn is_new_send_page(&self, record: &Record) -> bool {
        let is_new = match self.held_tonight(record) {
            Some(held) => held.edit.is_none() && held.is_wanted && held.mentions_send,
            None => record.answered_in(self.run) && record.check.outcome == Some(Outcome::New),
        };
        is_new
            && !record.is_start()
            && !self.stand_ins.contains(&record.id)
            && !self.funnels.contains(&record.id)
    }

    fn sign(&self, record: &'a Record) -> Sign {
        if record.check.run != Some(self.run) {
            return Sign::Unknown;
        }
        let end = self.end_of(record);
        let leads_home = |to: &url::Url| scope::is_sent_home(&record.url, to);
        if self.strayed.contains(&end.id)
            || end.check.absence() == Some(Absence::Strayed) && self.held.get(end.id).is_none()
        {
            return Sign::Strayed;
        }
        if self.stand_ins.contains(&end.id) {
            return Sign::StandIn;
        }
        if end.id != record.id
            && (leads_home(&end.url) || (self.funnels.contains(&end.id) && !record.is_start()))
        {
            return Sign::Missing;
        }
        let was_guidance = record.standing.live_since.is_some() && record.traits.mentions_send;
        match (self.held_tonight(end), end.check.outcome, &end.check.away) {
            (Some(held), ..) => match held.edit {
                Some(edit) if edit.replaces_document => Sign::Missing,
                Some(edit) if edit.keeps_most_words => Sign::Intact,
                _ if held.is_alien && held.is_wanted && !record.is_live() && self.has_given_guidance() => {
                    Sign::Strayed
                }
                _ if was_guidance && (record.is_live() || held.is_wanted) && !held.mentions_send => {
                    Sign::Strayed
                }
                _ => Sign::Rewritten,
            },
            (None, None | Some(Outcome::Pending | Outcome::Deferred), _) => Sign::Unknown,
            (None, _, Some(away)) => match (&away.to, away.absence) {
                (Some(to), _) if !leads_home(to) => Sign::Elsewhere,
                (_, Absence::StandIn) => Sign::StandIn,
                _ => Sign::Missing,
            },
            (None, ..) => match end.check.trouble() {
                None => Sign::Intact,
                Some(_) if end.check.is_refused() => Sign::Refused,
                Some(_) => Sign::Failing,
            },
        }
    }

    fn has_strayed(&self, records: &[Record], signs: &HashMap<UrlId, Sign>) -> bool {
        let is_telling =
            |record: &&Record| record.is_live() && record.traits.mentions_send && !record.has_document();
        let pages = records.iter().filter(is_telling).map(|record| (record, signs[&record.id]));
        let (strayed, others): (Vec<_>, Vec<_>) = pages
            .filter(|(_, sign)| sign.is_good() || *sign == Sign::Strayed)
            .partition(|(_, sign)| !sign.is_good());
        strayed.len() > others.len()
            && (strayed.len() >= A_PATTERN || strayed.iter().any(|(record, _)| record.is_start()))
    }

    /// The held texts of each host that had changed hands before it was ever harvested.
    fn on_alien_hosts(&self, records: &[Record]) -> HashSet<UrlId> {
        let on = |host| records.iter().filter(move |record| host_name(&record.url) == host);
        let is_telling = |start: &&Record| match self.held.get(start.id) {
            Some(held) => held.is_alien && held.is_telling && held.is_wanted,
            None => start.check.absence() == Some(Absence::Strayed) && start.check.run == Some(self.run),
        };
        let is_alien = |record: &Record| {
            record.standing.live_since.is_none() && self.held.get(record.id).is_none_or(|held| held.is_alien)
        };
        let hosts = records
            .iter()
            .filter(|record| record.is_start())
            .filter(is_telling)
            .map(|start| host_name(&start.url));
        let alien = hosts.filter(|host| on(*host).all(is_alien)).flat_map(on);
        alien.map(|record| record.id).filter(|id| self.held.get(*id).is_some()).collect()
    }

    fn diagnosis(&self, start: UrlId, sign: Sign) -> Option<Diagnosis> {
        let start = self.records[&start];
        let end = self.end_of(start);
        let is_parked = sign == Sign::StandIn && self.held.get(end.id).is_some_and(|held| held.is_foreign);
        Diagnosis::of_start(start, end, if is_parked { Sign::Strayed } else { sign })
    }
}
