//! Telling, from the times of earlier runs, that the clock is wrong tonight or was wrong before.

use std::time::Duration;

use crate::time::{DAY, Timestamp};

/// Runs this far ahead of tonight, with none in between, were dated by a clock that had leapt forward.
const A_LEAP: Duration = DAY.saturating_mul(14);
/// A longer time since the last run is more likely a wrong clock than a pause.
const LONGEST_PAUSE: Duration = DAY.saturating_mul(90);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClockError {
    /// Earlier runs wrote dates in the future, which are to become this one.
    WasAhead(Timestamp),
    /// Tonight's clock is behind by at least this much.
    IsBehind(Duration),
}

/// `runs` holds when each run ended or began, the latest run first.
pub fn find(runs: &[Timestamp], now: Timestamp) -> Option<ClockError> {
    let ahead = runs.iter().take_while(|at| **at > now + DAY).count();
    let (latest, first_ahead) = (*runs.first()?, *runs[..ahead].last()?);
    let before = runs.get(ahead).copied();
    Some(if first_ahead.since(now) > A_LEAP && (before.is_some() || ahead == 1) {
        ClockError::WasAhead(before.unwrap_or_default().max(now - DAY).min(now))
    } else {
        ClockError::IsBehind(latest.since(now))
    })
}

/// The time that has surely come. Nothing leaves the harvest or the store on the word of one night's clock, so
/// after a very long pause only a day counts, until the next run bears the clock out.
pub fn surely_reached(previous_run: Option<Timestamp>, now: Timestamp) -> Timestamp {
    previous_run.filter(|began| now.since(*began) > LONGEST_PAUSE).map_or(now, |began| began + DAY)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_odd_one_out_is_the_wrong_one() {
        let day = |number: u32| Timestamp::default() + DAY * (1000 + number);
        let of = |runs: &[u32], now| find(&runs.iter().copied().map(day).collect::<Vec<_>>(), day(now));
        assert_eq!(of(&[402, 401], 403), None);
        assert_eq!(of(&[766, 401, 400], 403), Some(ClockError::WasAhead(day(402))));
        assert_eq!(of(&[766], 403), Some(ClockError::WasAhead(day(402))));
        assert_eq!(of(&[402, 401, 400], 38), Some(ClockError::IsBehind(DAY * 364)));
        assert_eq!(of(&[402, 41, 40, 37], 38), Some(ClockError::IsBehind(DAY * 364)));
    }
}
