//! What can be added to the allowlist, and how each thing is written in it.

use std::fmt;
use std::path::Path;

use toml_edit::{Array, Item, Table, Value};
use url::Url;

use super::platforms;
use crate::config::{HostPattern, Job, SiteKind, host_name, invocation};
use crate::safe_text::shell_word;
use crate::scope::is_home;

/// A site to be added.
#[derive(Clone, Debug)]
pub struct NewSite {
    pub id: String,
    pub name: String,
    pub kind: SiteKind,
    pub job: Job,
    pub start: Vec<Url>,
    pub hosts: Vec<HostPattern>,
    pub document_hosts: Vec<HostPattern>,
    pub facts: Facts,
}

/// What a register says of a site, as keys and their texts.
pub type Facts = Vec<(&'static str, String)>;

impl fmt::Display for NewSite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let of_platform = self.start.iter().flat_map(platforms::document_hosts_for).map(ToString::to_string);
        let mut document_hosts: Vec<_> =
            self.document_hosts.iter().map(ToString::to_string).chain(of_platform).collect();
        document_hosts.sort();
        document_hosts.dedup();
        writeln!(f, "[[site]]\nid = {}\nname = {}", Value::from(&self.id), Value::from(&self.name))?;
        writeln!(
            f,
            "kind = \"{}\"\nstart = {}",
            self.kind,
            Array::from_iter(self.start.iter().map(Url::as_str))
        )?;
        if self.job != Job::default() {
            writeln!(f, "job = \"{}\"", self.job)?;
        }
        if !self.hosts.is_empty() {
            writeln!(f, "hosts = {}", Array::from_iter(self.hosts.iter().map(ToString::to_string)))?;
        }
        if !document_hosts.is_empty() {
            writeln!(f, "document_hosts = {}", Array::from_iter(document_hosts))?;
        }
        self.facts.iter().try_for_each(|(key, text)| writeln!(f, "{key} = {}", Value::from(text)))
    }
}

/// A change to a site that is listed already.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SiteEdit {
    AddStart(Url),
    MoveStart { from: Url, to: Url },
    AddHost(HostPattern),
    AddDocumentHost(HostPattern),
}

impl SiteEdit {
    /// The edit for a start URL that redirects. There is none if a section now only leads to the home page.
    pub(super) fn of_move(from: &Url, to: &Url) -> Option<Self> {
        let is_lost = is_home(to) && !is_home(from) && to.host() == from.host();
        (to != from && !is_lost).then(|| Self::MoveStart { from: from.clone(), to: to.clone() })
    }

    /// The host that it would let in.
    pub(super) fn host(&self) -> &str {
        match self {
            Self::AddStart(url) | Self::MoveStart { to: url, .. } => host_name(url),
            Self::AddHost(host) | Self::AddDocumentHost(host) => &host.name,
        }
    }

    /// The command that makes it. `config` is the path of the settings.
    pub fn command(&self, config: &Path, site: &str) -> String {
        format!("{} {}", invocation(config), self.arguments(site))
    }

    /// Safe to paste into a shell, whatever a site has put in its links.
    pub fn arguments(&self, site: &str) -> String {
        let quoted = |value: &dyn ToString| shell_word(&value.to_string());
        let flags = match self {
            Self::AddStart(url) => format!("--start {}", quoted(url)),
            Self::MoveStart { from, to } => format!("--start {} --replacing {}", quoted(to), quoted(from)),
            Self::AddHost(host) => format!("--host {}", quoted(host)),
            Self::AddDocumentHost(host) => format!("--document-host {}", quoted(host)),
        };
        if site.starts_with('-') {
            format!("allowlist add {flags} -- {site}")
        } else {
            format!("allowlist add {site} {flags}")
        }
    }

    pub(super) fn apply(&self, site: &mut Table) {
        match self {
            Self::AddStart(url) => add_to(site, "start", url.as_str()),
            Self::AddHost(host) => add_to(site, "hosts", &host.to_string()),
            Self::AddDocumentHost(host) => add_to(site, "document_hosts", &host.to_string()),
            Self::MoveStart { from, to } => {
                let is_old = |value: &Value| {
                    value
                        .as_str()
                        .and_then(|text| text.trim().parse().ok())
                        .is_some_and(|url: Url| url == *from)
                };
                if let Some(starts) = site.get_mut("start").and_then(Item::as_array_mut)
                    && let Some(place) = { starts.iter().position(is_old) }
                {
                    starts.replace(place, to.as_str());
                }
            }
        }
        if let Self::AddStart(url) | Self::MoveStart { to: url, .. } = self {
            platforms::document_hosts_for(url).iter().for_each(|host| add_to(site, "document_hosts", host));
        }
    }
}

/// Adds `text` to the list under `key`, laid out as the list is.
pub(super) fn add_to(site: &mut Table, key: &str, text: &str) {
    let Some(list) = site.entry(key).or_insert(toml_edit::value(Array::new())).as_array_mut() else { return };
    if list.iter().any(|value| value.as_str() == Some(text)) {
        return;
    }
    let before_last = list.iter().last().and_then(|last| last.decor().prefix()?.as_str());
    match before_last.and_then(|space| space.rsplit_once('\n')).map(|(_, indent)| indent.to_owned()) {
        // One entry to a line. A comment after the last entry stays on that entry's line.
        Some(indent) if list.trailing_comma() => {
            let ending = list.trailing().as_str().unwrap_or_default().trim_end().to_owned();
            list.push_formatted(Value::from(text).decorated(format!("{ending}\n{indent}"), ""));
            list.set_trailing("\n");
        }
        _ => list.push(text),
    }
}

/// Takes `text` out of the list under `key`, and leaves any comment that stood before it.
pub(super) fn take_from(site: &mut Table, key: &str, text: &str) {
    let Some(list) = site.get_mut(key).and_then(Item::as_array_mut) else { return };
    let Some(place) = list.iter().position(|value| value.as_str() == Some(text)) else { return };
    let space_before =
        |value: &Value| value.decor().prefix().and_then(|raw| raw.as_str()).unwrap_or_default().to_owned();
    let before = space_before(&list.remove(place));
    let joined =
        |after: &str| if after.contains('#') { before.trim_end().to_owned() + after } else { before.clone() };
    if let Some(next) = list.get_mut(place) {
        let space = joined(&space_before(next));
        next.decor_mut().set_prefix(space);
    } else if before.contains('#') {
        list.set_trailing(joined(list.trailing().as_str().unwrap_or_default()));
    }
}
