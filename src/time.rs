//! Moments in time, and the one clock that hands them out.

use std::fmt;
use std::ops::{Add, Sub};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant, SystemTime};

use chrono::{DateTime, SecondsFormat, Utc};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub const MINUTE: Duration = Duration::from_secs(60);
pub const HOUR: Duration = Duration::from_secs(60 * 60);
pub const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// A moment by the system clock, to the millisecond. It is shown and serialised as RFC 3339.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timestamp(i64);

impl Timestamp {
    pub const fn from_millis(since_epoch: i64) -> Self {
        Self(since_epoch)
    }

    pub const fn millis(self) -> i64 {
        self.0
    }

    /// How long after `earlier` this is; zero if it is not after it.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_millis(self.0.saturating_sub(earlier.0).max(0).unsigned_abs())
    }

    /// Whether this is less than `span` before `now`. A moment in the future came from a wrong clock, and is not.
    pub fn is_within(self, span: Duration, now: Self) -> bool {
        self <= now + HOUR && now.since(self) < span
    }

    pub fn utc(self) -> DateTime<Utc> {
        DateTime::from_timestamp_millis(self.0).unwrap_or_default()
    }

    /// The day as people write it: "2 Jan 2027".
    pub fn day(self) -> String {
        self.utc().format("%-d %b %Y").to_string()
    }

    /// "2 Jan 2027 22:05 UTC".
    pub fn minute(self) -> String {
        self.utc().format("%-d %b %Y %H:%M UTC").to_string()
    }

    pub fn from_http_date(text: &str) -> Option<Self> {
        // RFC 9110, 5.6.7, asks for leniency towards email's form, which PHP's `date('r')` writes.
        let as_in_email = || DateTime::parse_from_rfc2822(text.trim()).ok().map(Self::from);
        httpdate::parse_http_date(text.trim()).ok().map(Self::from).or_else(as_in_email)
    }
}

impl<Zone: chrono::TimeZone> From<DateTime<Zone>> for Timestamp {
    fn from(moment: DateTime<Zone>) -> Self {
        Self(moment.timestamp_millis())
    }
}

impl From<SystemTime> for Timestamp {
    fn from(moment: SystemTime) -> Self {
        DateTime::<Utc>::from(moment).into()
    }
}

fn whole_millis(span: Duration) -> i64 {
    i64::try_from(span.as_millis()).unwrap_or(i64::MAX)
}

impl Add<Duration> for Timestamp {
    type Output = Self;
    fn add(self, span: Duration) -> Self {
        Self(self.0.saturating_add(whole_millis(span)))
    }
}

impl Sub<Duration> for Timestamp {
    type Output = Self;
    fn sub(self, span: Duration) -> Self {
        Self(self.0.saturating_sub(whole_millis(span)))
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.utc().to_rfc3339_opts(SecondsFormat::Secs, true))
    }
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Timestamp {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        DateTime::<Utc>::deserialize(deserializer).map(Self::from)
    }
}

/// Tells the time and sits out politeness waits. Socket time-outs never use it.
#[derive(Clone, Debug)]
pub struct Clock {
    started: Instant,
    /// Microseconds skipped so far, on a clock that jumps over waits.
    skipped: Option<Arc<AtomicU64>>,
    /// Added to the time of a system clock that is known to be behind.
    correction: Duration,
}

impl Clock {
    pub fn system() -> Self {
        Self { started: Instant::now(), skipped: None, correction: Duration::ZERO }
    }

    /// A clock that jumps over waits, so that tests of a month's nights take seconds. Clones share it.
    pub fn jumping() -> Self {
        Self { skipped: Some(Arc::default()), ..Self::system() }
    }

    pub fn put_forward(self, correction: Duration) -> Self {
        Self { correction: self.correction + correction, ..self }
    }

    pub fn now(&self) -> Timestamp {
        (SystemTime::now() + self.skipped() + self.correction).into()
    }

    /// Time since this clock was made. Pacing uses it, as it holds when the system clock is set.
    pub fn uptime(&self) -> Duration {
        self.started.elapsed() + self.skipped()
    }

    /// Moves a jumping clock forward. The system clock ignores it.
    pub fn jump(&self, span: Duration) {
        if let Some(skipped) = &self.skipped {
            skipped.fetch_add(u64::try_from(span.as_micros() + 1).unwrap_or(u64::MAX), Ordering::Relaxed);
        }
    }

    pub async fn sleep(&self, span: Duration) {
        if self.skipped.is_some() {
            self.jump(span);
            tokio::task::yield_now().await;
        } else {
            tokio::time::sleep(span).await;
        }
    }

    fn skipped(&self) -> Duration {
        Duration::from_micros(self.skipped.as_ref().map_or(0, |skipped| skipped.load(Ordering::Relaxed)))
    }
}
