//! A URL's life as a state machine, and the verdict on a visit. Nothing here touches a socket, SQL or the clock.
//!
//! [`step`] is the only code that decides how a URL's record changes, and `Store::apply` is its only caller.
//! `docs/architecture.md` draws the states and events.

pub mod clock_error;
pub mod departure;
mod event;
pub mod health;
pub mod held;
pub mod reach;
mod record;
pub mod rota;
mod sketch;
mod step;
pub mod verdict;
mod words;

pub use event::{Departure, Effect, Event, Facts, Judgement, Problem, Redirect, Text, Transition};
pub use record::{Away, ById, Check, Copy, Found, Record, Standing, Traits, by_id};
pub use sketch::Sketch;
pub use step::step;
pub use words::{
    Absence, BodyId, ChangeKind, GoneReason, Outcome, RunId, Shortfall, State, Trouble, Unread, UrlId,
    VersionId,
};
