//! A polite, incremental document harvester. `docs/architecture.md` is the map.

// A visit is a deep nest of futures, whose layout the compiler must work out.
#![recursion_limit = "256"]

pub mod cli;
pub mod config;
pub mod console;
pub mod crawl;
pub mod discover;
pub mod extract;
pub mod fetch;
pub mod jobs;
pub mod lifecycle;
pub mod maintain;
mod markdown;
mod markup;
pub mod practice;
mod programs;
pub mod render;
pub mod report;
pub mod rules;
pub mod store;
pub mod time;
pub mod worker;
