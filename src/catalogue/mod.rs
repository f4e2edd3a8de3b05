//! What a text is, whose it is and what it is about. Nothing here touches a socket, SQL or the clock.

pub mod authority;
pub mod coverage;
pub mod decision;
pub mod document_type;
pub mod editions;
pub mod entry;
pub mod filter;
pub mod listing;
pub mod marks;
mod naming;
pub mod period;
pub mod topic;
