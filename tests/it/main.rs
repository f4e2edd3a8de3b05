//! Every integration test, in one binary, with a file for each topic.

mod accessibility;
mod allowlist_tools;
mod audit_rules;
mod back_off;
mod catalogue;
mod chunks;
mod confinement;
mod console;
mod console_edits;
mod console_health;
mod console_jobs;
mod cron;
mod digests;
mod document_types;
mod documents;
mod edition_rules;
mod editions;
mod exploring;
mod exports;
mod faults;
mod gate;
mod getting_started;
mod gone;
mod harness;
mod help;
mod job_findings;
mod job_visits;
mod large_bodies;
mod media_types;
mod migrations;
mod monitor_listing;
mod moves;
mod nginx;
mod office;
mod outages;
mod outbox;
mod own_faults;
mod page_content;
mod page_links;
mod pages;
mod pdf_files;
mod pdf_layout;
mod planning;
mod platforms;
mod profile_record;
mod purging;
mod read_only;
mod rendering;
mod reports;
mod request_log;
mod responses;
mod revalidation;
mod robots;
mod runs;
mod sameness;
mod scanning;
mod scheduler;
mod school_register;
mod scope;
mod scripts;
mod searching;
mod settings;
mod sitemap_files;
mod suggestions;
mod todo;
mod transitions;
mod traps;
mod typed_times;
mod upkeep;
mod versions;
mod wall_signs;
mod walls;
mod worker;
mod year;

use std::path::PathBuf;

/// The binary under test.
pub const GLEANER: &str = env!("CARGO_BIN_EXE_gleaner");

/// A path in the folder of public test files, which only `#[ignore]`d tests may read.
pub fn shared(path: &str) -> PathBuf {
    let folder = std::env::var_os("GLEANER_SAMPLES").expect("GLEANER_SAMPLES names the folder of samples");
    PathBuf::from(folder).join(path)
}
