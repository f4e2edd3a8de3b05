//! How long to leave a host alone between requests. Moments here are the clock's uptime.

use std::time::Duration;

use crate::time::{DAY, HOUR, MINUTE, Timestamp};

/// A longer `Retry-After` sets the site aside while others are visited.
pub const LONGEST_PAUSE: Duration = MINUTE.saturating_mul(2);
/// A longer one ends the visit.
pub const LONGEST_SET_ASIDE: Duration = HOUR;
/// A longer one is taken for a mistake, and counts as this.
const LONGEST_WAIT: Duration = DAY.saturating_mul(30);
const WIDEST_BACK_OFF: Duration = MINUTE;
const NARROWEST_BACK_OFF: Duration = Duration::from_millis(250);
/// The most that is added to a gap in case a request was held up on its way.
const LONGEST_HOLD_UP: Duration = Duration::from_millis(60);
/// An answer that is quicker than this never counts as slow, however short the gap.
const NEVER_SLOW: Duration = Duration::from_millis(500);

#[derive(Debug, Default)]
pub struct Pace {
    /// When the last request started, and the gap promised after it.
    last: Option<(Duration, Duration)>,
    /// The last few times taken to answer, the latest first.
    latencies: [Duration; 3],
    back_off: Duration,
    /// The earliest start that back-off, or an earlier run, allows.
    held_until: Duration,
}

impl Pace {
    pub fn held_until(moment: Duration) -> Self {
        Self { held_until: moment, ..Self::default() }
    }

    /// The earliest start of a request that must keep `gap`.
    pub fn next_start(&self, gap: Duration) -> Duration {
        let paced = self.last.map(|(start, promised)| start + with_margin(gap.max(promised)));
        paced.unwrap_or_default().max(self.held_until)
    }

    pub fn started(&mut self, at: Duration, gap: Duration) {
        self.last = Some((at, gap));
    }

    /// The host began its answer after `latency`. A slow one is given as long again to recover.
    pub fn answered(&mut self, latency: Duration) {
        self.back_off /= 2;
        self.redirected(latency);
    }

    /// Likewise, but the gap does not narrow: the page behind a redirect may yet fail.
    pub fn redirected(&mut self, latency: Duration) {
        let Some((start, gap)) = self.last else { return };
        if latency > gap.max(NEVER_SLOW) {
            self.back_off = self.back_off.max(latency * 2).min(WIDEST_BACK_OFF);
        }
        if self.back_off < gap.max(NARROWEST_BACK_OFF) {
            self.back_off = Duration::ZERO;
        }
        // If the answer was slower than usual, the request may have arrived late, so the next must leave later too.
        let quickest = self.latencies.into_iter().min().unwrap_or_default();
        let held_up = latency.saturating_sub(quickest).min(LONGEST_HOLD_UP).min(gap / 4);
        self.latencies.rotate_right(1);
        self.latencies[0] = latency;
        self.held_until = start + self.back_off.max(gap + held_up);
    }

    pub fn failed(&mut self, now: Duration) {
        let gap = self.last.map(|(_, gap)| gap).unwrap_or_default();
        self.back_off = (self.back_off.max(gap) * 2).clamp(NARROWEST_BACK_OFF, WIDEST_BACK_OFF);
        self.held_until = now + self.back_off;
    }
}

/// Requests take uneven times to arrive, and it is the gap in the server's log that counts.
pub fn with_margin(gap: Duration) -> Duration {
    if gap.is_zero() {
        gap
    } else {
        gap + (gap / 100).clamp(Duration::from_millis(2), Duration::from_millis(20))
    }
}

/// When a `Retry-After` header lets us back. A date is also read against the server's own `Date`,
/// as its clock may be behind ours.
pub fn retry_after(value: &str, date: Option<&str>, now: Timestamp) -> Option<Timestamp> {
    let wait = match value.trim().parse::<f64>() {
        Ok(seconds) if seconds > 0.0 && seconds.is_finite() => Duration::from_secs_f64(seconds.min(1e9)),
        Ok(_) => return None,
        Err(_) => {
            let until = Timestamp::from_http_date(value)?;
            until.since(date.and_then(Timestamp::from_http_date).map_or(now, |theirs| theirs.min(now)))
        }
    };
    (!wait.is_zero()).then(|| now + with_margin(wait.min(LONGEST_WAIT)))
}

/// Whether a wait from [`retry_after`] is too long to sit out.
pub fn is_long_wait(until: Timestamp, now: Timestamp) -> bool {
    until.since(now) > with_margin(LONGEST_PAUSE)
}

/// Whether a stored wait could have been promised by now. A longer one was written while the clock was wrong.
pub fn is_possible_wait(until: Timestamp, now: Timestamp) -> bool {
    until.since(now) <= with_margin(LONGEST_WAIT)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    #[test]
    fn a_slow_answer_widens_the_gap_and_quick_ones_narrow_it() {
        let mut pace = Pace::default();
        let mut gaps = Vec::new();
        let mut now = Duration::ZERO;
        for latency in [200, 4000, 200, 200, 200, 200, 230] {
            pace.started(now, SECOND);
            pace.answered(Duration::from_millis(latency));
            gaps.push((pace.next_start(SECOND) - now).as_millis());
            now = pace.next_start(SECOND);
        }
        assert_eq!(gaps, [1060, 8000, 4000, 2000, 1010, 1010, 1030]);
    }

    #[test]
    fn retry_after_takes_seconds_or_a_date_and_ignores_nonsense() {
        let now = Timestamp::from_http_date("Sat, 02 Jan 2027 22:00:00 GMT").unwrap();
        let wait = |value, date| retry_after(value, date, now).map(|until| until.since(now).as_secs());
        assert_eq!(wait("120", None), Some(120));
        assert_eq!(wait("Sat, 02 Jan 2027 22:05:00 GMT", None), Some(300));
        assert_eq!(wait("Sat, 02 Jan 2027 23:05:00 +0100", None), Some(300));
        assert_eq!(wait("Sat, 02 Jan 2027 21:05:00 GMT", Some("Sat, 02 Jan 2027 21:00:00 GMT")), Some(300));
        for nonsense in ["-5", "soon", "", "NaN", "inf"] {
            assert_eq!(wait(nonsense, None), None, "{nonsense}");
        }
    }
}
