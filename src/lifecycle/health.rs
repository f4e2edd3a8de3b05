//! A site's health: one word, with its cause.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString, IntoStaticStr};

use super::record::{Record, by_id};
use super::verdict::{Sign, Verdict, end_of};
use super::words::{Trouble, UrlId};
use crate::config::{Job, Site, SiteKind};

/// A smaller harvest rises and falls too much for its size to mean anything.
const LEAST_TO_SHRINK: usize = 8;
/// Every council has more SEND pages than this.
const LEAST_FOR_A_COUNCIL: usize = 3;
const LEAST_FOR_A_MAJORITY: usize = 3;

/// The worst comes first.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    Display,
    EnumIter,
    EnumString,
    IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Health {
    Suspect,
    Moved,
    Blocked,
    Down,
    Empty,
    Thin,
    Stale,
    #[default]
    Unvisited,
    Excluded,
    Ok,
}

impl Health {
    pub fn needs_a_person(self) -> bool {
        self < Self::Unvisited
    }

    /// We are not getting the site's own pages, so its copies may be out of date.
    pub fn is_lost(self) -> bool {
        self <= Self::Down
    }

    /// A site that goes from one kind of loss to another has been lost since the first.
    pub fn continues(self, before: Self) -> bool {
        self == before || (self.is_lost() && before.is_lost())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnosis {
    pub health: Health,
    pub detail: String,
}

impl Diagnosis {
    pub fn new(health: Health, detail: impl Into<String>) -> Self {
        Self { health, detail: detail.into() }
    }

    /// What is wrong with a start URL, whose redirects stop at `end`.
    pub(super) fn of_start(start: &Record, end: &Record, sign: Sign) -> Option<Self> {
        let (url, said) = (&start.url, end.check.detail.as_deref());
        let (health, detail) = match sign {
            Sign::Intact | Sign::Unknown => return None,
            Sign::Rewritten => (Health::Down, format!("{url} has a new text, and none of its pages answers")),
            Sign::StandIn => (Health::Down, format!("{url} gives a notice in place of its page")),
            Sign::Failing => (Health::Down, format!("{url}: {}", said.unwrap_or("no answer"))),
            Sign::Refused => (Health::Blocked, format!("{url}: {}", said.unwrap_or("refused"))),
            Sign::Elsewhere => (Health::Moved, format!("{url} {}", said.unwrap_or("has moved"))),
            Sign::Missing => (
                Health::Moved,
                format!(
                    "the start URL is dead: {url}: {}",
                    start.check.detail.as_deref().unwrap_or("missing")
                ),
            ),
            Sign::Strayed => {
                (Health::Suspect, format!("{url} is not about SEND, and may have changed hands"))
            }
        };
        Some(Self { health, detail })
    }

    /// After a visit. `usual_size` is the most that the site has lately had live. None if the visit showed nothing.
    pub fn of_visit(
        site: &Site,
        records: &[Record],
        starts: &[UrlId],
        verdict: &Verdict,
        usual_size: Option<usize>,
        is_linked: impl Fn(UrlId) -> bool,
    ) -> Option<Self> {
        if verdict.event.is_some() {
            return verdict.event.clone();
        }
        let by_id = by_id(records);
        let starts = || records.iter().filter(|record| starts.contains(&record.id));
        if starts().all(|start| verdict.sign(start.id) == Sign::Unknown) {
            return None;
        }
        let of_start = |wanted: &[Sign]| {
            let start = starts().find(|start| wanted.contains(&verdict.sign(start.id)))?;
            let end = end_of(start, &by_id);
            let is_guidance_beside_it = |record: &Record| {
                record.is_live()
                    && record.traits.mentions_send
                    && record.check.trouble.is_none()
                    && record.url.host() == end.url.host()
            };
            // The rest of the site answers, so a notice at this address is no outage, and no change of hands.
            let sign = match verdict.sign(start.id) {
                Sign::StandIn => Sign::Missing,
                Sign::Strayed if !end.is_live() && records.iter().any(is_guidance_beside_it) => Sign::Missing,
                sign => sign,
            };
            Self::of_start(start, end, sign)
        };
        if let Some(dead) = of_start(&[Sign::Missing, Sign::Elsewhere, Sign::Strayed, Sign::StandIn]) {
            return Some(dead);
        }
        let live = records.iter().filter(|record| record.is_live()).count();
        if let Some(most) = Self::of_most(records, is_linked) {
            return Some(most);
        }
        let has_more = records.iter().any(|record| record.is_live() && verdict.sign(record.id).is_good());
        if let Some(closed) = of_start(&[Sign::Failing, Sign::Refused]).filter(|_| !has_more) {
            return Some(closed);
        }
        Some(match usual_size {
            Some(_) if site.job != Job::Harvest => Self::new(Health::Ok, ""),
            Some(_) if live == 0 => Self::new(Health::Empty, "nothing about SEND was found on it"),
            Some(usual) if usual >= LEAST_TO_SHRINK && live * 2 < usual => {
                Self::new(Health::Thin, format!("it has {live} pages and documents, and had {usual}"))
            }
            Some(_) if site.kind == SiteKind::Council && live < LEAST_FOR_A_COUNCIL => Self::new(
                Health::Thin,
                format!("its pages and documents come to only {live}, which is very few for a council"),
            ),
            _ => Self::new(Health::Ok, ""),
        })
    }

    /// Whether most of what we hold or want is refused, or fails. A missing page that nothing links to has
    /// simply gone.
    fn of_most(records: &[Record], is_linked: impl Fn(UrlId) -> bool) -> Option<Self> {
        let is_wanted = |record: &&Record| {
            let keeps_us_out = |trouble: Trouble| trouble.is_block() || trouble == Trouble::RedirectLoop;
            (record.is_live() && is_linked(record.id))
                || (record.check.trouble().is_some_and(keeps_us_out) && !record.found.admission.is_explored())
        };
        let wanted: Vec<&Record> = records.iter().filter(is_wanted).collect();
        let last_run = wanted.iter().filter_map(|record| record.check.run).max();
        let known =
            wanted.iter().filter(|record| record.check.trouble.is_some() || record.check.run == last_run);
        let troubles: Vec<Option<Trouble>> = known.map(|record| record.check.trouble()).collect();
        let count =
            |is_block| troubles.iter().flatten().filter(|trouble| trouble.is_block() == is_block).count();
        let is_most = |count: usize| count >= LEAST_FOR_A_MAJORITY && count * 2 > troubles.len();
        let (refused, failing, all) = (count(true), count(false), troubles.len());
        if is_most(refused) {
            Some(Self::new(
                Health::Blocked,
                format!("it refuses {refused} of the {all} addresses that we asked for"),
            ))
        } else {
            is_most(failing).then(|| {
                Self::new(
                    Health::Down,
                    format!("{failing} of the {all} addresses that we asked for are missing or fail"),
                )
            })
        }
    }
}
