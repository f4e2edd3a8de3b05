//! How far a site's own word on its changes (sitemap `lastmod`, `Last-Modified`) has proved true.

use serde::{Deserialize, Serialize};

/// A share of recent trials. Old trials fade, so a site that changes its ways is found out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Share<const WINDOW: u16> {
    hits: f32,
    trials: f32,
}

impl<const WINDOW: u16> Share<WINDOW> {
    fn count(&mut self, hit: bool) {
        let kept = 1.0 - 1.0 / f32::from(WINDOW);
        self.hits = self.hits * kept + f32::from(u8::from(hit));
        self.trials = self.trials * kept + 1.0;
    }

    /// `guess` weighs as one trial, which also keeps the share from ever reaching 0 or 1.
    fn or(self, guess: f64) -> f64 {
        (f64::from(self.hits) + guess) / (f64::from(self.trials) + 1.0)
    }
}

/// The record of one source of dates, against what fetches then showed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct DateTrust {
    changes_announced: Share<40>,
    unchanged_announced: Share<400>,
    announcements_true: Share<40>,
}

impl DateTrust {
    pub fn judge(&mut self, announced: bool, changed: bool) {
        if changed {
            self.changes_announced.count(announced);
        } else {
            self.unchanged_announced.count(announced);
        }
        if announced {
            self.announcements_true.count(changed);
        }
    }

    /// The share of changes that it announces. Near 0 for frozen dates.
    pub fn recall(&self) -> f64 {
        self.changes_announced.or(0.7)
    }

    /// The share of its announcements that are real. Near 0 for dates that always say now.
    pub fn precision(&self) -> f64 {
        self.announcements_true.or(0.7)
    }

    fn false_alarms(&self) -> f64 {
        self.unchanged_announced.or(0.05)
    }

    /// How far one of its dates can be taken for the real date of the last change, from 0 to 1.
    pub fn credit(&self) -> f64 {
        (self.recall() - self.false_alarms()).max(0.0)
    }

    /// Bayes' rule: the chance of a change, given what the source said.
    pub fn revise(&self, chance: f64, announced: bool) -> f64 {
        let ratio = if announced {
            (self.recall() / self.false_alarms()).max(1.0)
        } else {
            ((1.0 - self.recall()) / (1.0 - self.false_alarms())).min(1.0)
        };
        chance * ratio / (chance * ratio + 1.0 - chance)
    }
}
