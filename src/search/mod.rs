//! What a search means. Nothing here touches a socket, SQL or the clock.

pub mod query;
