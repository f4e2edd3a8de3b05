//! The order of a run's visits: the plan first, then sites that were set aside or cut short.

use std::collections::VecDeque;
use std::panic::AssertUnwindSafe;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::stream::{FuturesUnordered, StreamExt};

use super::context::Context;
use super::planning::left_of;
use super::visit::{Ending, Visit};
use super::{Error, Event, Result};
use crate::config::Site;
use crate::plan::{Budget, Plan};
use crate::time::Timestamp;

/// How often one site may be set aside in a run.
const MOST_SET_ASIDES: u8 = 2;
/// A further visit reads robots.txt again, so it is not worth making for less.
const LEAST_FURTHER_ALLOWANCE: u64 = 20;

#[derive(Clone, Copy)]
struct Turn {
    /// Its index among the run's sites, and its place in the plan's order.
    site: usize,
    place: usize,
    set_asides: u8,
    /// It has had its share, and comes back for what others left.
    is_further: bool,
}

pub(super) struct Night<'a> {
    context: &'a Context<'a>,
    sites: &'a [&'a Site],
    plan: &'a Plan,
    turns: VecDeque<Turn>,
    set_aside: Vec<(Timestamp, Turn)>,
    /// What is left of a limit on requests, less the allowances of the visits under way.
    unpromised: Option<u64>,
}

impl<'a> Night<'a> {
    pub fn new(context: &'a Context<'a>, sites: &'a [&'a Site], plan: &'a Plan) -> Self {
        let turn = |(place, site)| Turn { site, place, set_asides: 0, is_further: false };
        let turns = (1..).zip(plan.visits().iter().map(|visit| visit.site)).map(turn).collect();
        Self {
            context,
            sites,
            plan,
            turns,
            set_aside: Vec::new(),
            unpromised: context.gate.budget().requests,
        }
    }

    pub async fn pass(mut self) -> Result<()> {
        let context = self.context;
        let mut visits = FuturesUnordered::new();
        loop {
            if visits.is_empty() {
                self.unpromised = context.gate.budget().requests;
            }
            while visits.len() < context.config.sites_at_once
                && context.gate.can_afford(Duration::ZERO)
                && self.unpromised != Some(0)
                && let Some(turn) = self.next_turn()
            {
                let (site, allowance) = (self.sites[turn.site], self.allowance(turn));
                if allowance > 0 && !context.store.visit(context.run, &site.id)?.is_complete {
                    (context.progress)(Event::Visiting { site, place: turn.place });
                    // Boxed, as the compiler cannot lay out so deep a nest of futures in one piece.
                    let visit =
                        Box::pin(Visit::pay(context, site, allowance, turn.set_asides < MOST_SET_ASIDES));
                    self.unpromised = self.unpromised.map(|left| left.saturating_sub(allowance));
                    visits.push(async move { (turn, without_panic(visit).await) });
                }
            }
            match visits.next().await {
                Some((turn, ending)) => match ending {
                    Err(_) => context.readers.contain(&self.sites[turn.site].id, ending)?,
                    Ok(Ending::Complete | Ending::Stuck) => {}
                    Ok(Ending::CutShort) => self.turns.push_back(Turn { is_further: true, ..turn }),
                    Ok(Ending::SetAside(until)) => {
                        self.set_aside.push((until, Turn { set_asides: turn.set_asides + 1, ..turn }))
                    }
                },
                None => match self.set_aside.iter().map(|(until, _)| until.since(context.now())).min() {
                    Some(wait) if context.gate.can_afford(wait) => context.clock.sleep(wait).await,
                    _ => return Ok(()),
                },
            }
        }
    }

    fn next_turn(&mut self) -> Option<Turn> {
        let due = self.set_aside.iter().position(|(until, _)| *until <= self.context.now());
        due.map(|due| self.set_aside.remove(due).1).or_else(|| self.turns.pop_front())
    }

    fn allowance(&self, turn: Turn) -> u64 {
        let left =
            Budget { requests: self.unpromised, ..left_of(self.context.gate.budget(), self.context.now()) };
        let others = (self.turns.len() + self.set_aside.len()) as u64;
        if left == Budget::default() || others == 0 {
            return u64::MAX;
        }
        if !turn.is_further {
            return self.plan.allowance(turn.site, left);
        }
        let gap = self.context.config.conduct(self.sites[turn.site].job).delay.max(Duration::from_millis(1));
        let in_time = left
            .time
            .map(|time| time.div_duration_f64(gap) as u64 * self.context.config.sites_at_once as u64);
        let affordable = left.requests.into_iter().chain(in_time).min().unwrap_or(u64::MAX);
        (affordable / (others + 1)).max(LEAST_FURTHER_ALLOWANCE)
    }
}

/// A panic ends one visit. The store rolls back whatever that visit had half written.
async fn without_panic(visit: impl Future<Output = Result<Ending>>) -> Result<Ending> {
    AssertUnwindSafe(visit).catch_unwind().await.unwrap_or_else(|panic| {
        let message =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Error::Bug(message.unwrap_or("a panic").to_owned()))
    })
}
