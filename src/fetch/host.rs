//! What the gate knows of one host, whichever site is being visited.

use std::time::Duration;

use super::answer::{Answer, FailureKind, Refusal};
use super::gate::HostMemory;
use crate::conduct::pace::{self, Pace};
use crate::config::Conduct;
use crate::time::{Clock, Timestamp};

pub(super) struct Host {
    pub pace: Pace,
    /// The longest that its robots.txt files have asked of us in this run, up to the cap.
    pub crawl_delay: Duration,
    pub retry_after: Option<Timestamp>,
    /// It has reset an HTTP/2 request with `HTTP_1_1_REQUIRED`.
    pub needs_http1: bool,
    wall: Option<&'static str>,
    failures_in_a_row: u32,
}

impl Host {
    pub fn recalled(memory: HostMemory, clock: &Clock) -> Self {
        // Bounded, in case the system clock has been set back.
        let owed = memory.next_request.since(clock.now()).min(pace::LONGEST_PAUSE);
        Self {
            pace: Pace::held_until(clock.uptime() + owed),
            crawl_delay: Duration::ZERO,
            retry_after: memory.retry_after.filter(|until| pace::is_possible_wait(*until, clock.now())),
            needs_http1: false,
            wall: memory.is_walled.then_some("a challenge earlier in this run"),
            failures_in_a_row: memory.failures_in_a_row,
        }
    }

    pub fn memory(&self, next_request: Timestamp) -> HostMemory {
        let Self { retry_after, failures_in_a_row, .. } = *self;
        HostMemory { next_request, retry_after, is_walled: self.wall.is_some(), failures_in_a_row }
    }

    /// How long until a request that keeps `gap` may start.
    pub fn wait(&self, gap: Duration, clock: &Clock) -> Result<Duration, Refusal> {
        if let Some(wall) = self.wall {
            return Err(Refusal::HostChallenged(wall));
        }
        if self.is_failing() {
            return Err(Refusal::HostFailing);
        }
        let asked = self.retry_after.map(|until| until.since(clock.now())).unwrap_or_default();
        match self.retry_after {
            Some(until) if pace::is_long_wait(until, clock.now()) => Err(Refusal::HostWaiting(until)),
            _ => Ok(asked.max(self.pace.next_start(gap).saturating_sub(clock.uptime()))),
        }
    }

    pub fn is_failing(&self) -> bool {
        self.failures_in_a_row >= Conduct::FAILURES_IN_A_ROW
    }

    pub fn count_failure(&mut self) {
        self.failures_in_a_row += 1;
    }

    pub fn learn(&mut self, answer: &Answer, latency: Duration, now: Duration) {
        let (is_refusal, is_strain) = match answer {
            Answer::Challenge(wall) => {
                self.wall = Some(wall);
                (true, true)
            }
            // Neither shows whether we are welcome, and a refusal may stand behind each redirect.
            Answer::Response(response) if response.is_redirect() => return self.pace.redirected(latency),
            Answer::Response(response) if matches!(response.status, 404 | 410) => {
                return self.pace.answered(latency);
            }
            Answer::Response(response) => {
                (response.status >= 400, response.status >= 500 || response.is_transient())
            }
            Answer::Failed(failure) if failure.kind == FailureKind::TooLarge || failure.asks_for_http1 => {
                (false, false)
            }
            Answer::Failed(_) | Answer::Refused(_) => (true, true),
        };
        self.failures_in_a_row = if is_refusal { self.failures_in_a_row + 1 } else { 0 };
        if is_strain { self.pace.failed(now) } else { self.pace.answered(latency) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::time::DAY;

    #[test]
    fn a_wait_written_by_a_clock_that_was_ahead_lapses() {
        let clock = Clock::jumping();
        let is_closed = |days: u32| {
            let memory = HostMemory { retry_after: Some(clock.now() + DAY * days), ..HostMemory::default() };
            Host::recalled(memory, &clock).wait(Duration::ZERO, &clock).is_err()
        };
        assert_eq!([1, 30, 31, 365].map(is_closed), [true, true, false, false]);
    }
}
