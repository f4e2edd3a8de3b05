//! How much each job may ask of a site, and how often. The crawl keeps to these, and the bot page prints them.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::config::{Every, Job, Site};
use crate::time::{DAY, HOUR, MINUTE, Timestamp};

/// The pages that a monitor watches until ownership is proved.
pub const UNPROVED_PAGES: usize = 25;

/// A profile's requests, besides robots.txt and sitemaps, and the pages that it keeps.
pub const PROFILE_REQUESTS: u64 = 25;
pub const PROFILE_PAGES: usize = 15;
pub const PROFILE_REST: Duration = DAY.saturating_mul(42);
pub const REST_WHEN_TURNED_AWAY: Duration = MONTH;
/// After the first, the second, and every later visit in a row that gets no answer.
pub const RESTS_WITHOUT_ANSWER: [Duration; 3] = [WEEK, MONTH, DAY.saturating_mul(274)];

/// Where a scan stops reading its page, and its share image.
pub const SCAN_PAGE_BYTES: usize = 2_000_000;
pub const SCAN_PAGE_TIME: Duration = Duration::from_secs(10);
pub const SCAN_IMAGE_BYTES: usize = 64 * 1024;
/// A scan's requests besides the one for its page.
pub const SCAN_SMALL_REQUESTS: u8 = 5;
/// The scans of one site.
pub const SCANS_AT_ONCE: u64 = 2;
pub const SCANS_A_MINUTE: u64 = 6;
/// How long a scan's result answers a repeat.
pub const SCAN_KEPT_FOR: Duration = MINUTE.saturating_mul(10);

/// Why a scan may not start.
#[derive(Debug, thiserror::Error)]
pub enum ScanLimit {
    #[error("{SCANS_AT_ONCE} scans of this site are running already. Try again in a moment")]
    AtOnce,
    #[error("this site has been scanned {SCANS_A_MINUTE} times in the last minute. Try again in a minute")]
    AMinute,
}

impl ScanLimit {
    /// The counts are of one site's scans.
    pub fn reached_by(running: u64, in_last_minute: u64) -> Option<Self> {
        let at_once = (running >= SCANS_AT_ONCE).then_some(Self::AtOnce);
        at_once.or((in_last_minute >= SCANS_A_MINUTE).then_some(Self::AMinute))
    }
}

const WEEK: Duration = DAY.saturating_mul(7);
const MONTH: Duration = DAY.saturating_mul(30);
/// A run reaches a site at a different time each night, and "every day" must not become every other.
const LEEWAY: Duration = HOUR.saturating_mul(8);

/// How a site answered a visit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reception {
    Answered,
    TurnedAway,
    /// With the number of such visits in a row.
    NoAnswer(usize),
}

/// When a site is next due, after a visit at `visited`.
pub fn next_visit(site: &Site, visited: Timestamp, reception: Reception) -> Timestamp {
    let rest = match (site.job, site.every, reception) {
        (Job::Monitor, Some(Every::Day), _) => DAY - LEEWAY,
        (Job::Monitor, Some(Every::Week), _) => WEEK - LEEWAY,
        (Job::Monitor, Some(Every::Month), _) => MONTH - LEEWAY,
        (Job::Profile, _, Reception::Answered) => PROFILE_REST,
        (Job::Profile, _, Reception::TurnedAway) => REST_WHEN_TURNED_AWAY,
        (Job::Profile, _, Reception::NoAnswer(times)) => {
            RESTS_WITHOUT_ANSWER[times.clamp(1, RESTS_WITHOUT_ANSWER.len()) - 1]
        }
        _ => return Timestamp::default(),
    };
    visited + rest
}
