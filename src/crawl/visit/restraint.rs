//! The last look before a request: reasons to leave a URL alone tonight, or to try others first.

use std::collections::{BTreeSet, HashMap, HashSet};

use url::Url;

use super::discovery::Discovery;
use super::frontier::Rank;
use super::site_context::SiteContext;
use crate::crawl::Result;
use crate::discover::aliases;
use crate::discover::exploring::Allowance;
use crate::fetch::Redirects;
use crate::lifecycle::{Event, Outcome, Record, State, Trouble, UrlId, rota};
use crate::scope::link_kind;
use crate::scope::{self, Admission};
use crate::time::HOUR;

/// So many refusals in one folder, of one type of file, make its other URLs doubtful.
const REFUSALS_THAT_TELL: usize = 2;
/// A language's folder whose first pages all repeat the originals is not translated.
const REPEATS_THAT_TELL: u32 = 5;

pub(super) struct Restraint<'a> {
    cx: SiteContext<'a>,
    pub allowance: Allowance,
    /// URLs outside the harvest through which live ones are reached.
    pub ways_in: HashSet<UrlId>,
    /// The URLs of each folder and file type that this visit has had refused, or seen fail.
    refused: HashMap<(String, Option<String>), BTreeSet<UrlId>>,
    /// How far each URL that was put back then was from a refused one.
    put_back: HashMap<UrlId, i64>,
    /// How many of each language folder's pages are aliases. None if it has a page of its own.
    languages: HashMap<String, Option<u32>>,
    pub has_cut_exploring: bool,
}

fn folder_and_type(url: &Url) -> (String, Option<String>) {
    (link_kind::folder(url).to_owned(), link_kind::extension(url))
}

impl<'a> Restraint<'a> {
    pub fn new(cx: SiteContext<'a>, allowance: Allowance) -> Self {
        Self {
            cx,
            allowance,
            ways_in: HashSet::new(),
            refused: HashMap::new(),
            put_back: HashMap::new(),
            languages: HashMap::new(),
            has_cut_exploring: false,
        }
    }

    /// Call with each record as a visit finds it, and after each first reading.
    pub fn observe(&mut self, record: &Record) {
        if let Some(folder) = aliases::language_folder(&record.url) {
            let repeats = self.languages.entry(folder.to_owned()).or_insert(Some(0));
            *repeats = repeats
                .filter(|_| !record.is_live())
                .map(|count| count + u32::from(record.standing.alias_of.is_some()));
        }
    }

    /// Call with each answer, and the record whose check led to it. Says whether it was a refusal or a failure.
    pub fn count_answer(&mut self, asked: &Record, record: &Record) -> bool {
        let is_refusal = record.check.away.is_none()
            && matches!(record.check.outcome, Some(Outcome::Blocked | Outcome::Failed));
        if is_refusal {
            self.refused.entry(folder_and_type(&asked.url)).or_default().insert(asked.id);
        }
        is_refusal
    }

    /// Where a URL goes back in the queue, if its like have been refused. Refused pages come in runs, so those found
    /// furthest from any go first, before the refusals can close the host to them.
    pub fn second_place(&mut self, record: &Record) -> Option<(Rank, f32)> {
        const LIVE_FIRST: f32 = 1e6;
        let refused =
            (!self.refused.is_empty()).then(|| self.refused.get(&folder_and_type(&record.url)))??;
        if refused.len() < REFUSALS_THAT_TELL || record.check.trouble.is_some() {
            return None;
        }
        let neighbours =
            refused.range(..record.id).next_back().into_iter().chain(refused.range(record.id..).next());
        let distance = neighbours.map(|id| (id.0 - record.id.0).abs()).min()?;
        let is_nearer = self.put_back.insert(record.id, distance).is_none_or(|before| distance < before);
        is_nearer.then(|| {
            (
                Rank::Doubtful,
                (distance as f32).min(LIVE_FIRST) + if record.is_live() { LIVE_FIRST } else { 0.0 },
            )
        })
    }

    /// Whether trying it comes out of the allowance for exploring.
    pub fn is_exploring(&self, record: &Record) -> bool {
        record.found.admission.is_explored()
            && record.standing.live_since.is_none()
            && !self.ways_in.contains(&record.id)
    }

    /// Says whether `record` is to go without a request for want of allowance.
    pub fn is_beyond_allowance(&mut self, record: &Record, discovery: &Discovery) -> Result<bool> {
        if !self.is_exploring(record)
            || self.allowance.has_room(
                discovery.judge.explores_widely(&record.url)
                    || record.found.is_file
                        && self.cx.site.start.iter().any(|start| discovery.judge.explores_widely(start)),
            )
        {
            return Ok(false);
        }
        self.has_cut_exploring |= record.standing.state == State::New;
        self.skip(record, "this visit's allowance for exploring was spent".to_owned())
    }

    /// Says whether `record` is to go without a request, and records why where that is news.
    pub fn holds_back(&mut self, record: &Record, discovery: &mut Discovery) -> Result<bool> {
        let Discovery { urls, traps, .. } = discovery;
        if scope::bar(self.cx.site, &record.url).is_some() {
            return Ok(true);
        }
        if record.is_start() {
            return Ok(false);
        }
        if let Some(reason) = self.wall_before(record)? {
            self.cx.apply(record.id, Event::BehindWall(reason))?;
            return Ok(true);
        }
        if urls.is_shadowed(record) {
            return self.skip(record, "another address has the same page, with another token".to_owned());
        }
        let is_in_dead_family = || {
            record.standing.live_since.is_none()
                && record.check.trouble() == Some(Trouble::NotFound)
                && record.check.last_tried.is_some_and(|at| at.is_within(rota::MONTHLY, self.cx.now()))
                && traps.is_cut_off(&record.url, urls)
        };
        if record.check.last_tried.is_some() || record.check.trouble.is_some() {
            return Ok(rota::is_resting(record, self.ways_in.contains(&record.id), self.cx.now())
                || is_in_dead_family());
        }
        let repeats = aliases::language_folder(&record.url).and_then(|folder| *self.languages.get(folder)?);
        let reason = match repeats {
            Some(REPEATS_THAT_TELL..) => {
                Some("its language's folder only repeats the site's own pages".to_owned())
            }
            _ if record.found.is_file || record.found.admission == Admission::Listing => None,
            _ => traps.reason_to_avoid(record, urls)?,
        };
        reason.map_or(Ok(false), |reason| self.skip(record, reason))
    }

    /// Why a wall keeps us from `record`, if one does. One that its own redirects led us into counts as its own.
    fn wall_before(&self, record: &Record) -> Result<Option<String>> {
        let reason_to_rest = |record: &Record| -> Result<_> {
            Ok(self.cx.context.walls(&record.url)?.reason_to_rest(&record.url, record.check.last_checked))
        };
        let mut next = record.check.target();
        for _ in 0..Redirects::OF_A_PAGE {
            let Some(target) = next.map(|id| self.cx.record(id)).transpose()? else { break };
            let times = record.check.last_tried.zip(target.check.challenged_at);
            if times.is_some_and(|(tried, challenged)| (tried..tried + HOUR).contains(&challenged))
                && let Some(reason) = reason_to_rest(&target)?
            {
                return Ok(Some(format!("it redirects to {}, {reason}", target.url)));
            }
            next = target.check.target();
        }
        reason_to_rest(record)
    }

    fn skip(&self, record: &Record, why: String) -> Result<bool> {
        if record.check.outcome.is_none() {
            self.cx.apply(record.id, Event::Skipped(why))?;
        }
        Ok(true)
    }
}
