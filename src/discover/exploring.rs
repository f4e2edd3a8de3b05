//! The allowance for exploring: how many requests a visit may spend on what it then does not keep.

/// On a small site, exploring goes on until the visit has come to about this many requests.
const FIRST_VISIT: u64 = 235;
const LATER_VISIT: u64 = 55;
/// However much the site has to check, this much is left for exploring.
const LEAST_ON_FIRST_VISIT: u64 = 60;
const LEAST_ON_LATER_VISIT: u64 = 10;
/// On a large site, misses in a row end it. These leave room within 25 requests for what opens a visit.
const MISSES_WHILE_LOOKING: u64 = 18;
const MISSES_ONCE_FOUND: u64 = 12;
const PAGES_THAT_COUNT_AS_FOUND: u64 = 4;

/// The most that any visit spends on pages and documents that it does not keep, for the bot page.
pub const MOST_EXPLORED: u64 = FIRST_VISIT;

pub struct Allowance {
    is_first_visit: bool,
    /// What the visit checks in any case.
    live: u64,
    spent: u64,
    /// Misses, less one for each find since.
    net_misses: u64,
}

impl Allowance {
    pub fn new(is_first_visit: bool, live: u64) -> Self {
        Self { is_first_visit, live, spent: 0, net_misses: 0 }
    }

    pub fn spend(&mut self, requests: u64) {
        self.spent += requests;
        self.net_misses += requests;
    }

    /// Something new has been kept. If it was found by exploring, its request was no miss, and it earns another.
    pub fn found(&mut self, was_explored: bool) {
        self.live += 1;
        if was_explored {
            self.spent = self.spent.saturating_sub(1);
            self.net_misses = self.net_misses.saturating_sub(2);
        }
    }

    /// `is_wide` is whether the host is one on which links with no signs are tried.
    pub fn has_room(&self, is_wide: bool) -> bool {
        if !is_wide {
            return self.net_misses
                < if self.live < PAGES_THAT_COUNT_AS_FOUND {
                    MISSES_WHILE_LOOKING
                } else {
                    MISSES_ONCE_FOUND
                };
        }
        let (whole, least) = if self.is_first_visit {
            (FIRST_VISIT, LEAST_ON_FIRST_VISIT)
        } else {
            (LATER_VISIT, LEAST_ON_LATER_VISIT)
        };
        // The ways in to what is live are checked too, and are taken to be a third as many.
        self.spent < whole.saturating_sub(self.live + self.live / 3 + 5).max(least)
    }
}
