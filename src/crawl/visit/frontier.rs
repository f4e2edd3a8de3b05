//! The URLs that a visit has yet to deal with, in the order of dealing.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use crate::lifecycle::UrlId;

/// All of one rank go before any of the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    Start,
    Usual,
    /// Near a wall, or like others that were refused: the known good pages go first.
    Doubtful,
    /// Signposts on a large site.
    Exploring,
    Retry,
    /// Refused or failed before. They go last, so that they cannot starve the rest.
    Troubled,
    Challenged,
}

/// The most urgent first, and otherwise in the order found. Urgency is never negative, so its bits sort as it does.
type Entry = (Reverse<Rank>, u32, Reverse<UrlId>);

#[derive(Default)]
pub(super) struct Frontier {
    sound: BinaryHeap<Entry>,
    troubled: BinaryHeap<Entry>,
    waiting: HashSet<UrlId>,
    /// The last few requests of a limited visit, kept for troubled URLs that are due.
    reserve: u64,
}

impl Frontier {
    pub fn add(&mut self, id: UrlId, rank: Rank, urgency: f32) {
        if self.waiting.insert(id) {
            let heap = if rank >= Rank::Troubled { &mut self.troubled } else { &mut self.sound };
            heap.push((Reverse(rank), urgency.max(0.0).to_bits(), Reverse(id)));
        }
    }

    /// Adds a URL even if it waits already, as it has earned a better rank. It is dealt with once.
    pub fn promote(&mut self, id: UrlId, rank: Rank, urgency: f32) {
        self.waiting.remove(&id);
        self.add(id, rank, urgency);
    }

    /// Going last must not mean never. Troubled URLs that outrank the least urgent of those which
    /// `allowance` reaches get up to a tenth of it.
    pub fn reserve_within(&mut self, allowance: u64) {
        let mut urgencies: Vec<u32> = self.sound.iter().map(|(_, urgency, _)| *urgency).collect();
        urgencies.sort_unstable_by_key(|urgency| Reverse(*urgency));
        let Some(bar) = usize::try_from(allowance).ok().and_then(|reach| urgencies.get(reach)) else {
            return;
        };
        let due = self.troubled.iter().filter(|(_, urgency, _)| urgency > bar).count() as u64;
        self.reserve = due.min(allowance.div_ceil(10));
    }

    pub fn into_waiting(self) -> HashSet<UrlId> {
        self.waiting
    }

    pub fn next_rank(&mut self) -> Option<Rank> {
        self.drop_old_places();
        self.sound.peek().or(self.troubled.peek()).map(|(Reverse(rank), ..)| *rank)
    }

    /// `left` is what remains of the visit's allowance.
    pub fn take(&mut self, left: u64) -> Option<UrlId> {
        self.drop_old_places();
        let [first, second] = match left <= self.reserve {
            true => [&mut self.troubled, &mut self.sound],
            false => [&mut self.sound, &mut self.troubled],
        };
        let (.., Reverse(id)) = first.pop().or_else(|| second.pop())?;
        self.waiting.remove(&id);
        Some(id)
    }

    /// A promoted URL leaves its old place behind.
    fn drop_old_places(&mut self) {
        for heap in [&mut self.sound, &mut self.troubled] {
            while heap.peek().is_some_and(|(.., Reverse(id))| !self.waiting.contains(id)) {
                heap.pop();
            }
        }
    }
}
