//! A polite, incremental document harvester. `docs/architecture.md` is the map.

// A visit is a deep nest of futures, whose layout the compiler must work out.
#![recursion_limit = "256"]

pub mod canonical;
pub mod catalogue;
pub mod charset;
pub mod cli;
pub mod conduct;
pub mod config;
pub mod console;
pub mod crawl;
pub mod discover;
pub mod estate;
pub mod export;
pub mod extract;
pub mod fetch;
pub mod jobs;
pub mod large;
pub mod lifecycle;
pub mod maintain;
mod markdown;
mod markup;
pub mod plan;
pub mod practice;
mod programs;
pub mod render;
pub mod report;
pub mod safe_text;
pub mod scope;
pub mod search;
pub mod store;
mod terms;
pub mod time;
mod word_diff;
mod wording;
pub mod worker;
