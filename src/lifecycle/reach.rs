//! Which URLs can be reached from a site's start URLs and sitemaps, by the links last believed on each page.

use std::collections::{HashSet, VecDeque};

use rustc_hash::FxHashMap;

use super::record::{ById, Record, by_id};
use super::words::{GoneReason, State, Trouble, UrlId};

/// The URLs that each page links to.
pub type Links = FxHashMap<UrlId, Vec<UrlId>>;

/// Each reached URL, with the one through which it was first reached.
pub struct Reach(FxHashMap<UrlId, Option<UrlId>>);

/// What becomes of the links on a page that is away.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AwayLinks {
    /// They stand until it has gone, so that an outage unlinks nothing.
    Stand,
    Lapse,
}

impl Reach {
    /// Each set of roots adds only what those before it do not reach.
    pub fn from(roots: [Vec<UrlId>; 2], records: &[Record], links: &Links, away_links: AwayLinks) -> Self {
        let (mut reach, records) = (Self(FxHashMap::default()), by_id(records));
        roots.into_iter().for_each(|roots| reach.extend(roots, &records, links, away_links));
        reach
    }

    fn extend(&mut self, roots: Vec<UrlId>, records: &ById, links: &Links, away_links: AwayLinks) {
        let mut waiting: VecDeque<_> = roots.into_iter().map(|root| (root, None)).collect();
        let reached = &mut self.0;
        while let Some((id, through)) = waiting.pop_front() {
            let Some(record) = records.get(&id).filter(|_| !reached.contains_key(&id)) else { continue };
            reached.insert(id, through);
            // The addresses that an endless redirect has made up are of no use by themselves.
            let target =
                record.check.target().filter(|_| record.check.trouble() != Some(Trouble::RedirectLoop));
            let is_target_read =
                target.and_then(|id| records.get(&id)).is_some_and(|to| to.standing.state != State::New);
            let has_links = match record.standing.gone_reason {
                _ if record.check.away.is_some() && away_links == AwayLinks::Lapse => false,
                _ if record.is_left_out() => true,
                // The pages under a dead start URL are all that is known of the site.
                Some(GoneReason::Removed) => record.is_start(),
                Some(GoneReason::Excluded | GoneReason::OutOfScope) => false,
                Some(GoneReason::Moved) => {
                    !is_target_read && (record.check.away.is_none() || target.is_some())
                }
                Some(GoneReason::Unlinked | GoneReason::Superseded | GoneReason::Withdrawn) | None => true,
            };
            let own = links.get(&id).filter(|_| has_links).into_iter().flatten().copied();
            let next = target.into_iter().chain(record.standing.alias_of).chain(own);
            waiting.extend(next.filter(|next| !reached.contains_key(next)).map(|next| (next, Some(id))));
        }
    }

    pub fn contains(&self, id: UrlId) -> bool {
        self.0.contains_key(&id)
    }

    /// Whether the shortest way to `id` ends with a step from `source`.
    pub fn is_through(&self, id: UrlId, source: UrlId) -> bool {
        self.0.get(&id) == Some(&Some(source))
    }

    /// The URLs on the shortest way to each live one. They show first when something is added beside it.
    pub fn ways_in(&self, records: &[Record]) -> HashSet<UrlId> {
        let mut ways = HashSet::new();
        for record in records.iter().filter(|record| record.is_live()) {
            let mut id = record.id;
            while let Some(Some(through)) = self.0.get(&id)
                && ways.insert(*through)
            {
                id = *through;
            }
        }
        ways
    }
}
