//! The maintainers' tools: starting a workspace, and checking, growing and editing its allowlist.

mod change;
pub mod check;
mod draft;
pub mod edit;
pub mod exclude;
pub mod online;
mod platforms;
pub mod register;
pub mod schools;
pub mod shipped;
pub mod starter;
pub mod suggest;
pub mod update;

use url::Url;

use crate::config::HostPattern;

/// A host as people think of it: the same with and without `www.`.
fn bare_host(host: &HostPattern) -> String {
    host.to_string().trim_start_matches("www.").to_owned()
}

/// What two spellings of one start URL have in common.
fn start_key(url: &Url) -> String {
    let path = if crate::scope::is_home(url) { "" } else { url.path().trim_end_matches('/') };
    format!("{}{path}?{}", bare_host(&HostPattern::of(url)), url.query().unwrap_or_default()).to_lowercase()
}
