//! One `[[site]]` of the allowlist, and the addresses in it.

use std::fmt;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use serde::de::IntoDeserializer;
use serde::{Deserialize, Deserializer, Serialize};
use strum::{Display, EnumIter, EnumString, IntoStaticStr};
use url::Url;

use super::host::HostPattern;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Site {
    pub id: String,
    pub name: String,
    #[serde(deserialize_with = "any_case")]
    pub kind: SiteKind,
    #[serde(deserialize_with = "start_urls")]
    pub start: Vec<Url>,
    #[serde(default, deserialize_with = "any_case")]
    pub job: Job,
    #[serde(default)]
    pub include: Vec<Prefix>,
    #[serde(default)]
    pub exclude: Vec<Prefix>,
    #[serde(default)]
    pub hosts: Vec<HostPattern>,
    #[serde(default)]
    pub document_hosts: Vec<HostPattern>,
    #[serde(default)]
    pub script_hosts: Vec<HostPattern>,
    /// How often a monitored site is visited.
    #[serde(default, deserialize_with = "some_in_any_case")]
    pub every: Option<Every>,
    /// The authority's DfE code. A school has its authority's.
    #[serde(default, deserialize_with = "code")]
    pub la_code: Option<String>,
    #[serde(default, deserialize_with = "code")]
    pub gss_code: Option<String>,
    /// A school's unique reference number.
    #[serde(default, deserialize_with = "code")]
    pub urn: Option<String>,
    /// The maintainers' own labels.
    #[serde(default)]
    pub tags: Vec<String>,
    pub region: Option<String>,
    /// A school's type, as the register names it.
    pub school_type: Option<String>,
    /// Whether the whole site is about SEND, where a maintainer has said.
    pub all_send: Option<bool>,
    /// The file and line that list it.
    #[serde(skip)]
    pub listed_at: Option<(Arc<Path>, usize)>,
}

impl Site {
    /// Whether the whole site is about SEND. `None` where only its pages can tell.
    pub fn is_all_send(&self) -> Option<bool> {
        let mut words = self.school_type.iter().flat_map(|name| name.split_whitespace());
        self.all_send.or(words.any(|word| word.eq_ignore_ascii_case("special")).then_some(true))
    }

    /// The hosts whose pages belong to it.
    pub fn page_hosts(&self) -> impl Iterator<Item = HostPattern> {
        let included = self.include.iter().filter_map(|prefix| prefix.host.clone());
        self.start.iter().map(HostPattern::of).chain(self.hosts.iter().cloned()).chain(included)
    }

    /// Every host that it names, for any purpose.
    pub fn all_hosts(&self) -> impl Iterator<Item = HostPattern> {
        self.page_hosts().chain(self.document_hosts.iter().chain(&self.script_hosts).cloned())
    }
}

fn any_case<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<T, D::Error> {
    T::deserialize(String::deserialize(deserializer)?.trim().to_lowercase().into_deserializer())
}

fn some_in_any_case<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Every>, D::Error> {
    any_case(deserializer).map(Some)
}

/// A code is text, but one of digits is often typed without its quotes.
fn code<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    match toml::Value::deserialize(deserializer)? {
        toml::Value::String(code) => Ok(Some(code.trim().to_owned())),
        toml::Value::Integer(code) => Ok(Some(code.to_string())),
        other => Err(serde::de::Error::custom(format!("{other} is not a code. Write it like \"886\"."))),
    }
}

fn start_urls<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Url>, D::Error> {
    let addresses = Vec::<WebAddress>::deserialize(deserializer)?;
    if addresses.is_empty() {
        return Err(serde::de::Error::custom("`start` is empty. Give at least one address to start from."));
    }
    Ok(addresses.into_iter().map(|address| address.0).collect())
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
    strum::VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum SiteKind {
    Council,
    National,
    School,
    Ombudsman,
    Organisation,
}

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    EnumIter,
    IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Job {
    #[default]
    Harvest,
    Audit,
    Monitor,
    Profile,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Every {
    Day,
    Week,
    Month,
}

/// An `http` or `https` URL with no name or password in it.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct WebAddress(pub Url);

impl FromStr for WebAddress {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const REMEDY: &str = "Write the whole address, like https://www.example.org/page.";
        let text = text.trim();
        let url = Url::parse(text).map_err(|cause| format!("`{text}` is not a URL ({cause}). {REMEDY}"))?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(format!("`{text}` is not an http or https URL. {REMEDY}"));
        }
        if !url.username().is_empty() || url.password().is_some() {
            return Err("this URL holds a name or password. Remove them: gleaner never logs in.".to_owned());
        }
        Ok(Self(url))
    }
}

impl TryFrom<String> for WebAddress {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

/// The beginning of a path, on one host or on any of the site's.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Prefix {
    pub host: Option<HostPattern>,
    /// Path and query, decoded.
    pub path: String,
}

impl Prefix {
    /// Letter case is ignored, as many council servers ignore it.
    pub fn covers(&self, url: &Url) -> bool {
        let target =
            percent_encoding::percent_decode_str(&url[url::Position::BeforePath..]).decode_utf8_lossy();
        self.host.as_ref().is_none_or(|host| host.matches(url))
            && target.get(..self.path.len()).is_some_and(|start| start.eq_ignore_ascii_case(&self.path))
    }
}

impl TryFrom<String> for Prefix {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let text = text.trim();
        let decoded =
            |path: &str| percent_encoding::percent_decode_str(path).decode_utf8_lossy().into_owned();
        if text.contains('*') {
            return Err(format!(
                "`{text}` has a `*`, but these are plain prefixes. Give the start of the path."
            ));
        }
        if text.starts_with('/') {
            return Ok(Self { host: None, path: decoded(text) });
        }
        let advice = |_| format!("`{text}` is neither a path nor a URL. Start it with `/` or `https://`.");
        let WebAddress(url) = text.parse().map_err(advice)?;
        Ok(Self { host: Some(HostPattern::of(&url)), path: decoded(&url[url::Position::BeforePath..]) })
    }
}

impl fmt::Display for Prefix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.host.as_ref().map_or(Ok(()), |host| host.fmt(f))?;
        f.write_str(&self.path)
    }
}
