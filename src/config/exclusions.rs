//! Hosts whose owners have asked us to stay away.

use std::collections::BTreeMap;
use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::de::DeTable;

use super::allowlist::Allowlist;
use super::host::HostPattern;
use super::source::{FileStamp, Source};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exclusion {
    #[serde(deserialize_with = "one_owner")]
    pub host: HostPattern,
    #[serde(default)]
    pub reason: String,
}

fn one_owner<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<HostPattern, D::Error> {
    excludable_host(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
}

/// A host to exclude. A suffix such as `gov.uk` is refused, as it would take every council out of the harvest.
pub fn excludable_host(text: &str) -> Result<HostPattern, String> {
    let host: HostPattern = text.parse()?;
    if is_shared_suffix(&host.name) {
        return Err(format!(
            "that would cover every site under {0}. Name one host, such as www.{0}",
            host.name
        ));
    }
    Ok(host)
}

impl Exclusion {
    /// Adds this to the allowlist at `allowlist`, and returns the file that holds it.
    pub fn append_to(&self, allowlist: &Path) -> io::Result<PathBuf> {
        let file = if allowlist.is_dir() { allowlist.join("excluded.toml") } else { allowlist.to_owned() };
        let [host, reason] = [&self.host.name, &self.reason].map(|text| toml::Value::from(text.as_str()));
        let entry = format!("\n[[excluded]]\nhost = {host}\nreason = {reason}\n");
        let old = if file.exists() { std::fs::read(&file)? } else { Vec::new() };
        if str::from_utf8(&old).is_ok() {
            OpenOptions::new().create(true).append(true).open(&file)?.write_all(entry.as_bytes())?;
        } else {
            // UTF-8 cannot be appended to a file in another encoding.
            std::fs::write(&file, Source::read(&file).map_err(io::Error::other)?.text + &entry)?;
        }
        Ok(file)
    }
}

/// Each covers its subdomains and its `www.` twin, on every port.
#[derive(Clone, Debug, Default)]
pub struct Exclusions(BTreeMap<String, Exclusion>);

impl Exclusions {
    /// The hosts that excluding `host` would cover.
    pub fn of(host: HostPattern) -> Self {
        let mut exclusions = Self::default();
        exclusions.extend([Exclusion { host, reason: String::new() }]);
        exclusions
    }

    pub fn covering(&self, host: &str) -> Option<&Exclusion> {
        let mut domain = host;
        loop {
            if let Some(exclusion) = self.0.get(domain) {
                return Some(exclusion);
            }
            domain = domain.split_once('.')?.1;
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Exclusion> {
        self.0.values()
    }
}

/// Suffixes that many unrelated bodies share: excluding www.gov.uk must not exclude every council.
const SHARED_SUFFIXES: [&str; 9] =
    ["gov.uk", "service.gov.uk", "nhs.uk", "police.uk", "gov.wales", "sch.uk", "ac.uk", "org.uk", "co.uk"];

pub(super) fn is_shared_suffix(name: &str) -> bool {
    SHARED_SUFFIXES.contains(&name) || !(name.contains(['.', ':']) || name == "localhost")
}

impl Extend<Exclusion> for Exclusions {
    fn extend<I: IntoIterator<Item = Exclusion>>(&mut self, exclusions: I) {
        for exclusion in exclusions {
            let name = &exclusion.host.name;
            let domain = name.strip_prefix("www.").filter(|rest| !is_shared_suffix(rest));
            self.0.insert(domain.unwrap_or(name).to_owned(), exclusion);
        }
    }
}

/// Follows the exclusions on disk. It never forgets one, so a file that is read half-saved lifts none.
pub struct ExclusionWatch {
    allowlist: PathBuf,
    /// Each file as it was when last read.
    seen: BTreeMap<PathBuf, FileStamp>,
    exclusions: Exclusions,
}

impl ExclusionWatch {
    pub fn new(allowlist: &Path) -> Self {
        Self { allowlist: allowlist.to_owned(), seen: BTreeMap::new(), exclusions: Exclusions::default() }
    }

    pub fn current(&mut self) -> &Exclusions {
        for file in Allowlist::files(&self.allowlist).unwrap_or_default() {
            let stamp = FileStamp::of(&file);
            if self.seen.get(&file) != Some(&stamp)
                && let Ok(source) = Source::read(&file)
            {
                self.exclusions.extend(exclusions_in(&source.text));
                self.seen.insert(file, stamp);
            }
        }
        &self.exclusions
    }
}

/// Reads past mistakes elsewhere in the file: a slip in a site must not hold up an owner's request.
fn exclusions_in(text: &str) -> Vec<Exclusion> {
    if !text.contains("excluded") {
        return Vec::new();
    }
    if let Ok(file) = DeTable::parse(text) {
        return entries(file.get_ref());
    }
    // An unclosed bracket swallows whatever follows it, so each table is read alone.
    let tables = text.match_indices("[[excluded]]").map(|(start, _)| {
        let rest = &text[start..];
        DeTable::parse_recoverable(rest.split_once("\n[").map_or(rest, |(table, _)| table)).0
    });
    tables.flat_map(|table| entries(table.get_ref())).collect()
}

fn entries(file: &DeTable) -> Vec<Exclusion> {
    let entries = file.get("excluded").and_then(|entries| entries.get_ref().as_array());
    let exclusion = |entry: &toml::de::DeValue| {
        let field = |key: &str| entry.get(key)?.get_ref().as_str();
        Some(Exclusion {
            host: excludable_host(field("host")?).ok()?,
            reason: field("reason").unwrap_or_default().into(),
        })
    };
    entries.into_iter().flatten().filter_map(|entry| exclusion(entry.get_ref())).collect()
}
