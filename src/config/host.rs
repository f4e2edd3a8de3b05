//! Hosts, as the allowlist names them.

use std::fmt;
use std::str::FromStr;

use serde::Deserialize;
use url::Url;

use super::exclusions::is_shared_suffix;
use super::site::WebAddress;

/// Suppliers that give each customer a subdomain, and are not on the Public Suffix List themselves.
const SHARED_DOMAINS: [&str; 13] = [
    "amazonaws.com",
    "core.windows.net",
    "digitaloceanspaces.com",
    "fsd.org.uk",
    "google.com",
    "googleusercontent.com",
    "moderngov.co.uk",
    "mylocaloffer.org",
    "openobjects.com",
    "sharepoint.com",
    "squarespace.com",
    "weebly.com",
    "windows.net",
];

/// A host on one port. Without a port it means the usual one, for either scheme.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(try_from = "String")]
pub struct HostPattern {
    /// In lower case, as a URL spells it, and without any `*.`.
    pub name: String,
    pub port: Option<u16>,
    /// It was written with `*.`, and means `name` and every host below it.
    pub covers_subdomains: bool,
}

impl HostPattern {
    pub fn of(url: &Url) -> Self {
        Self { name: host_name(url).to_owned(), port: url.port(), covers_subdomains: false }
    }

    pub fn matches(&self, url: &Url) -> bool {
        self.covers_name(host_name(url))
            && (self.port == url.port() || self.port == url.port_or_known_default())
    }

    /// Whether it takes in the host `name`, ports aside.
    pub fn covers_name(&self, name: &str) -> bool {
        name.strip_suffix(&self.name)
            .is_some_and(|rest| rest.is_empty() || (self.covers_subdomains && rest.ends_with('.')))
    }
}

/// A URL's host, whatever its scheme or port. A final dot names the same host.
pub fn host_name(url: &Url) -> &str {
    url.host_str().unwrap_or_default().trim_end_matches('.')
}

impl FromStr for HostPattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let (scheme, host) = text.split_once("://").unwrap_or(("http", text));
        let domain = host.strip_prefix("*.");
        let host = domain.unwrap_or(host);
        let url = format!("{scheme}://{host}").parse().ok().map(|WebAddress(url)| url);
        let is_host = |url: &Url| {
            let is_name = url.domain().is_some() && host_name(url) != "localhost";
            url.path() == "/"
                && url.query().is_none()
                && !host.contains(['*', ','])
                && (domain.is_none() || is_name)
        };
        let Some(url) = url.filter(is_host) else {
            return Err(format!(
                "`{text}` is not a host. Write one name with no path, like cdn.example.org or *.example.org."
            ));
        };
        if domain.is_some() && has_many_owners(host_name(&url)) {
            return Err(format!(
                "`{text}` would cover the sites of many unrelated bodies. Name one body's own domain or host."
            ));
        }
        Ok(Self { covers_subdomains: domain.is_some(), ..Self::of(&url) })
    }
}

fn has_many_owners(domain: &str) -> bool {
    // Asking of a subdomain also finds the list's wildcard rules, such as the one for each county's schools.
    let subdomain = format!("a.{domain}");
    is_shared_suffix(domain)
        || SHARED_DOMAINS.contains(&domain)
        || psl::suffix_str(&subdomain).is_none_or(|suffix| suffix.len() >= domain.len())
}

impl TryFrom<String> for HostPattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for HostPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.covers_subdomains { "*." } else { "" }, self.name)?;
        self.port.map_or(Ok(()), |port| write!(f, ":{port}"))
    }
}
