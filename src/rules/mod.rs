//! Pure decisions. Nothing here touches a socket, SQL or the clock.

pub mod address;
pub mod canonical;
pub mod challenge;
pub mod decision;
mod demand;
pub mod directives;
pub mod document_type;
pub mod link_kind;
pub mod listing;
pub mod pace;
pub mod plan;
pub mod query;
pub mod relevance;
pub mod revisit;
pub mod robots;
pub mod schedule;
pub mod scope;
pub mod terms;
pub mod walls;
mod witness;
pub mod word_change;
