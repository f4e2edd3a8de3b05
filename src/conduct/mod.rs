//! How we behave towards a host: robots.txt, pace, addresses and challenges. Nothing here touches a socket, SQL or the clock.

pub mod address;
pub mod challenge;
pub mod directives;
pub mod pace;
pub mod robots;
pub mod terms;
pub mod walls;
