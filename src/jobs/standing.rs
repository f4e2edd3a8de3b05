//! Where one site's job stands, and how that is said.

use serde::{Deserialize, Serialize};

use super::monitor::RECENT_DAYS;
use crate::conduct::terms::Reception;
use crate::config::Job;
use crate::lifecycle::RunId;
use crate::time::Timestamp;
use crate::wording::counted;

/// How the last visit went.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Turnout {
    #[default]
    Answered,
    NoAnswer,
    CutShort,
}

impl Turnout {
    pub fn of(reception: Option<Reception>, is_complete: bool) -> Self {
        match reception {
            _ if !is_complete => Self::CutShort,
            Some(Reception::NoAnswer(_)) => Self::NoAnswer,
            _ => Self::Answered,
        }
    }
}

/// It is stored in reports, and the fields with defaults are missing from old ones.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JobStanding {
    pub site: String,
    pub name: String,
    pub job: Job,
    /// The last run to visit it.
    pub run: RunId,
    /// Those of that run.
    pub findings: u64,
    pub is_blocked: bool,
    /// An audit's latest scores, the oldest first.
    pub trend: Vec<u8>,
    #[serde(default)]
    pub visited_at: Option<Timestamp>,
    #[serde(default)]
    pub turnout: Turnout,
    /// The run that gave the last score, and when it began.
    #[serde(default)]
    pub scored_in: Option<(RunId, Timestamp)>,
    /// The first run whose findings are still listed. Only a monitor's is before `run`.
    #[serde(default)]
    pub listed_from: RunId,
    /// The findings from then on.
    #[serde(default)]
    pub listed: u64,
}

impl JobStanding {
    /// The audit's score, unless the last visit could not give one.
    pub fn score(&self) -> Option<u8> {
        self.trend.last().copied().filter(|_| self.scored_in.is_none_or(|(run, _)| run == self.run))
    }

    /// One line for people.
    pub fn summary(&self) -> String {
        let findings = counted(self.findings, "finding");
        let mut line = match (self.turnout, self.job, self.score()) {
            _ if self.is_blocked => "we were blocked".to_owned(),
            (Turnout::NoAnswer, ..) => "the site did not answer".to_owned(),
            (_, Job::Audit, Some(score)) => match self.trend[..] {
                [.., before, _] => format!("score {score} (was {before}), {findings}"),
                _ => format!("score {score}, {findings}"),
            },
            (Turnout::CutShort, ..) => format!("the visit was cut short, {findings}"),
            (_, Job::Audit, None) => "too few pages answered to give a score".to_owned(),
            (_, Job::Monitor, _) if self.findings == 0 => {
                "nothing has changed since the visit before".to_owned()
            }
            _ => findings,
        };
        if let (Job::Audit, None, Some((score, (_, at)))) =
            (self.job, self.score(), self.trend.last().zip(self.scored_in))
        {
            line += &format!(". Its last score, {score}, is from {}", at.day());
        }
        if self.listed > self.findings {
            let earlier = counted(self.listed - self.findings, "earlier change");
            line += &format!("; {earlier} within {RECENT_DAYS} days");
        }
        format!("{}: {line}", self.job)
    }
}
