//! What a text is, whose it is and what it is about. Nothing here touches a socket, SQL or the clock.

pub mod authority;
pub mod decision;
pub mod document_type;
pub mod entry;
pub mod filter;
pub mod listing;
pub mod topic;
pub mod word_change;
