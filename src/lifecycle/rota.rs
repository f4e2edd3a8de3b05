//! How long a URL that is not in the harvest rests between looks.

use std::time::Duration;

use super::record::Record;
use super::words::{Outcome, Trouble};
use crate::plan::revisit::LONGEST_WAIT;
use crate::scope::{self, Admission};
use crate::time::{DAY, Timestamp};

/// Each is a day short of its promise, so that a missed night does not break it.
const WEEKLY: Duration = DAY.saturating_mul(6).saturating_sub(Duration::from_secs(4 * 3600));
pub const MONTHLY: Duration = LONGEST_WAIT.saturating_sub(DAY);

/// `is_way_in` is whether live URLs are reached through it.
pub fn is_resting(record: &Record, is_way_in: bool, now: Timestamp) -> bool {
    let check = &record.check;
    let is_due = record.is_live()
        || record.is_retired()
        || record.is_start()
        || check.history.is_announced()
        || matches!(check.outcome, None | Some(Outcome::Deferred | Outcome::Pending));
    let (false, Some(tried)) = (is_due, check.last_tried) else { return false };
    let admission = record.found.admission;
    let rest = match (check.outcome, check.trouble()) {
        // A later page of a newest-first list is read again only when the page before it is all new.
        (_, None) if admission == Admission::Listing => Duration::MAX,
        _ if record.standing.alias_of.is_some() || record.traits.is_filler => MONTHLY,
        // Its target is checked in its own right.
        _ if check.target().is_some() && is_respelt(record) => MONTHLY,
        (Some(Outcome::Gone), _) if check.away.is_none() => return false,
        _ if is_way_in || record.traits.needs_browser && admission <= Admission::Send => return false,
        // It is a picture or the like, and has no validators to make asking cheap.
        (Some(Outcome::Skipped), _) if record.copy.is_none() => MONTHLY,
        _ if admission < Admission::Send || record.standing.live_since.is_some() && check.away.is_some() => {
            return false;
        }
        // A home page is the way to a section that has moved.
        (_, Some(Trouble::NotFound)) if !scope::is_home(&record.url) => WEEKLY,
        (_, Some(_)) => return false,
        _ if admission == Admission::Send || (admission == Admission::Signpost && !record.has_document()) => {
            WEEKLY
        }
        _ => MONTHLY,
    };
    tried.is_within(rest, now)
}

/// Whether it redirects only to add a final slash or to change its letter case.
fn is_respelt(record: &Record) -> bool {
    let to = record.check.away.as_ref().and_then(|away| away.to.as_ref());
    to.is_some_and(|to| {
        to.as_str().trim_end_matches('/').eq_ignore_ascii_case(record.url.as_str().trim_end_matches('/'))
    })
}
