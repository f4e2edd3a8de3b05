//! Excluding a host, from a shell or from the console.

use std::path::PathBuf;

use crate::config::{Config, Exclusion, ExclusionWatch, HostPattern, WebAddress, excludable_host};
use crate::store::{self, Store};
use crate::time::Timestamp;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot add to {}", .0.display())]
    Allowlist(PathBuf, #[source] std::io::Error),
    #[error(transparent)]
    Store(#[from] store::Error),
}

/// The host that a person means, by its name or by any address on it.
pub fn host_of(text: &str) -> Result<HostPattern, String> {
    match text.parse() {
        Ok(WebAddress(url)) => excludable_host(&HostPattern::of(&url).to_string()),
        Err(_) => excludable_host(text),
    }
}

/// Says what was done. It works even while the rest of the allowlist has a mistake in it.
pub fn exclude(
    config: &Config,
    host: HostPattern,
    reason: Option<String>,
    now: Timestamp,
) -> Result<String, Error> {
    let (name, mut watch) = (host.name.clone(), ExclusionWatch::new(&config.allowlist));
    let news = match watch.current().covering(&name) {
        Some(exclusion) => format!("{name} is already excluded, under {}.", exclusion.host),
        None => {
            let reason = reason.unwrap_or_else(|| format!("Excluded on {}", now.day()));
            let file = (Exclusion { host, reason }.append_to(&config.allowlist))
                .map_err(|cause| Error::Allowlist(config.allowlist.clone(), cause))?;
            format!("{name} is excluded, in {}. No more requests will go to it.", file.display())
        }
    };
    if let Some(store) = Store::open_if_made(&config.data)? {
        store.apply_exclusions(watch.current(), now)?;
    }
    Ok(format!("{news}\nWhat came from it has left export and search. `gleaner purge {name}` erases it."))
}
