//! What a text is. Nothing here touches a socket, SQL or the clock.

pub mod decision;
pub mod document_type;
pub mod listing;
pub mod word_change;
