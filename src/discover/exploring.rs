//! The allowance for exploring: how many requests a visit may spend on what it then does not keep.
//!
//! A school's or a charity's site is small, so it is explored up to a total of requests. A council's is too large for
//! that, so it is explored for as long as the misses do not far outnumber the finds. The figures were tuned on three
//! recorded small sites, and on the large practice council.

/// On a small site: the requests that a whole visit aims at, and the fewest that are left for exploring.
const FIRST_VISIT: (u64, u64) = (235, 60);
const LATER_VISIT: (u64, u64) = (55, 10);
/// On a large site: how far misses may outnumber finds, before and after its SEND pages have been found.
const MISSES_WHILE_LOOKING: u64 = 18;
const MISSES_ONCE_FOUND: u64 = 12;
const PAGES_THAT_COUNT_AS_FOUND: u64 = 4;

/// The most that any visit spends on pages and documents that it does not keep, for the bot page.
pub const MOST_EXPLORED: u64 = FIRST_VISIT.0;

pub struct Allowance {
    is_first_visit: bool,
    /// The site's URLs that are in the harvest, which the visit checks in any case.
    live: u64,
    misses: u64,
    /// Misses, less one for each find since.
    net_misses: u64,
}

impl Allowance {
    pub fn new(is_first_visit: bool, live: u64) -> Self {
        Self { is_first_visit, live, misses: 0, net_misses: 0 }
    }

    /// Each request counts as a miss until `found` says otherwise.
    pub fn spend(&mut self, requests: u64) {
        self.misses += requests;
        self.net_misses += requests;
    }

    /// Something new has been kept. If it was found by exploring, its request was no miss, and it earns another.
    pub fn found(&mut self, was_explored: bool) {
        self.live += 1;
        if was_explored {
            self.misses = self.misses.saturating_sub(1);
            self.net_misses = self.net_misses.saturating_sub(2);
        }
    }

    /// `is_wide` is whether the site is explored as a small one.
    pub fn has_room(&self, is_wide: bool) -> bool {
        let (whole, least) = if self.is_first_visit { FIRST_VISIT } else { LATER_VISIT };
        // Besides what is live, a visit checks the menus that lead to it, robots.txt and sitemaps.
        let needed = self.live + self.live / 3 + 5;
        match () {
            () if is_wide => self.misses < whole.saturating_sub(needed).max(least),
            () if self.live < PAGES_THAT_COUNT_AS_FOUND => self.net_misses < MISSES_WHILE_LOOKING,
            () => self.net_misses < MISSES_ONCE_FOUND,
        }
    }
}
