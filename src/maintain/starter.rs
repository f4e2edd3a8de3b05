//! The settings that a new workspace starts with, built into the binary.

use toml_edit::Value;

/// The text of a first `gleaner.toml`. What is left empty stops a crawl until it is filled in.
pub fn config(token: &str, info_url: &str, contact: &str) -> String {
    let [token, info_url, contact] = [token, info_url, contact].map(Value::from);
    format!(include_str!("starter.toml"), token = token, info_url = info_url, contact = contact)
}
