//! The site monitor: what changed between two visits, and whether the site's owner asked for them.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use strum::Display;
use url::Url;

use super::preview::Preview;
use super::{Finding, Rule, shortened};
use crate::conduct::terms::UNPROVED_PAGES;

/// The name of the `<meta>` that proves ownership, and the file that does.
pub const PROOF_META: &str = "gleaner-site-verification";
pub const PROOF_PATH: &str = "/.well-known/gleaner-site-verification.txt";

/// A change is listed until the site's last visit is this many days later.
pub const RECENT_DAYS: u32 = 30;
/// How much of a change is quoted, in characters: on each side of what differs, and in all.
const QUOTED_AROUND: usize = 50;
const QUOTED_IN_ALL: usize = 300;
const CHANGES_QUOTED: usize = 3;

/// How an address answered. It is stored as the words that people are shown.
#[derive(Clone, Debug, PartialEq, Eq, Default, Serialize, Deserialize, Display)]
pub enum Status {
    #[default]
    #[serde(rename = "HTTP 200 OK")]
    #[strum(to_string = "HTTP 200 OK")]
    Fine,
    /// Such as "HTTP 404 Not Found" or "redirects to …".
    #[serde(untagged)]
    #[strum(to_string = "{0}")]
    Other(String),
}

/// A page as one visit found it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    pub status: Status,
    pub is_lost: bool,
    /// A sitemap has listed it, so only a sitemap can drop it.
    #[serde(default)]
    pub is_from_sitemap: bool,
    /// Why robots.txt keeps a search engine from it.
    #[serde(default)]
    pub shut_out: Option<String>,
    /// As it last was when it could be read.
    pub content: Option<Content>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Content {
    /// The number of its text's version.
    pub version: u32,
    title: Option<String>,
    description: Option<String>,
    canonical: Option<String>,
    is_indexable: bool,
}

impl Content {
    pub fn new(version: u32, preview: &Preview, robots_tags: &str) -> Self {
        Self {
            version,
            title: preview.title.clone(),
            description: preview.description.clone(),
            canonical: preview.canonical.clone().map(|url| crate::canonical::canonical(url).into()),
            is_indexable: preview.is_indexable(robots_tags),
        }
    }
}

/// What differs, but for the text, which the store compares. `before` is `None` for a page that is new to us.
pub fn compare(before: Option<&Snapshot>, after: &Snapshot) -> Vec<Finding> {
    let mut findings = Vec::new();
    let was_there = before.is_some_and(|before| !before.is_lost && before.content.is_some());
    if after.is_lost && was_there {
        let why = if let Status::Other(why) = &after.status { why } else { "the site no longer lists it" };
        findings.push(Finding::new(Rule::PageLost, format!("The page is lost: {why}.")));
    } else if let Some(content) = after.content.as_ref().filter(|_| !after.is_lost && !was_there) {
        findings
            .push(Finding::new(Rule::PageAdded, format!("A new page, titled {}.", quoted(&content.title))));
    }
    let Some(before) = before else { return findings };
    if before.status != after.status {
        findings.push(Finding::new(
            Rule::StatusChanged,
            format!("The answer was “{}” and is now “{}”.", before.status, after.status),
        ));
    }
    let (Some(old), Some(new)) = (&before.content, &after.content) else { return findings };
    for (rule, what, old, new) in [
        (Rule::TitleChanged, "title", &old.title, &new.title),
        (Rule::DescriptionChanged, "description", &old.description, &new.description),
        (Rule::CanonicalChanged, "canonical address", &old.canonical, &new.canonical),
    ] {
        if old != new {
            let (old, new) = match (old, new) {
                (Some(old), Some(new)) => contrast(old, new),
                _ => (quoted(old), quoted(new)),
            };
            findings.push(Finding::new(rule, format!("The {what} was {old} and is now {new}.")));
        }
    }
    let indexability = match (&before.shut_out, &after.shut_out) {
        (None, Some(why)) if !after.is_lost => Some(format!("Search engines are now shut out: {why}.")),
        _ if old.is_indexable && !new.is_indexable => Some("The page now says noindex.".to_owned()),
        (before, None) if new.is_indexable && !after.is_lost && (before.is_some() || !old.is_indexable) => {
            Some("Search engines may now index the page.".to_owned())
        }
        _ => None,
    };
    findings.extend(indexability.map(|detail| Finding::new(Rule::IndexabilityChanged, detail)));
    findings
}

fn quoted(value: &Option<String>) -> String {
    value
        .as_ref()
        .map_or_else(|| "missing".to_owned(), |value| format!("“{}”", shortened(value, QUOTED_IN_ALL)))
}

/// Two texts in quotation marks, each cut down to the part that differs and a few words around it.
fn contrast(old: &str, new: &str) -> (String, String) {
    let [old, new] = [old, new].map(|text| text.trim().chars().collect::<Vec<_>>());
    let before = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
    let ends = old[before..].iter().rev().zip(new[before..].iter().rev());
    let after = ends.take_while(|(old, new)| old == new).count();
    let quote = |text: &[char]| {
        let is_space = |at: &usize| text[*at] == ' ';
        let earliest = before.saturating_sub(QUOTED_AROUND);
        let start = if earliest == 0 { 0 } else { (earliest..before).find(is_space).unwrap_or(earliest) };
        let latest = (text.len() - after + QUOTED_AROUND).min(start + QUOTED_IN_ALL);
        let end = match latest >= text.len() {
            true => text.len(),
            false => (latest - QUOTED_AROUND..latest).rfind(is_space).unwrap_or(latest),
        };
        let dots = |is_cut| if is_cut { "…" } else { "" };
        let words: String = text[start..end].iter().collect();
        format!("“{}{}{}”", dots(start > 0), words.trim(), dots(end < text.len()))
    };
    (quote(&old), quote(&new))
}

/// `passages` has the old and the new wording of each part of a text that changed.
pub fn text_change(passages: &[(String, String)]) -> Finding {
    let mut reworded = passages.iter().filter(|(old, new)| old != new);
    let mut sentences: Vec<_> = (reworded.by_ref().take(CHANGES_QUOTED))
        .map(|(old, new)| contrast(old, new))
        .map(|(old, new)| format!("{old} became {new}."))
        .collect();
    match reworded.count() {
        0 if sentences.is_empty() => sentences.push("Its layout changed, and its words did not.".to_owned()),
        0 => {}
        1 => sentences.push("One more passage changed.".to_owned()),
        more => sentences.push(format!("{more} more passages changed.")),
    }
    Finding::new(Rule::TextChanged, sentences.join(" "))
}

/// The token that proves ownership of a host to the store whose secret this is.
pub fn ownership_token(secret: &[u8; 32], home: &Url) -> String {
    keyed_hash(secret, "ownership", home.host_str().unwrap_or_default().trim_start_matches("www."))
}

/// 128 bits of SHA-256. A hash that is cut short cannot be extended, so the secret in front is enough.
pub fn keyed_hash(secret: &[u8; 32], purpose: &str, value: &str) -> String {
    let hash = Sha256::new()
        .chain_update(secret)
        .chain_update(purpose)
        .chain_update([0])
        .chain_update(value)
        .finalize();
    hash[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The token must be a line of its own, so that an error page which echoes it proves nothing.
pub fn file_proves(file: &[u8], token: &str) -> bool {
    String::from_utf8_lossy(file).lines().any(|line| line.trim_start_matches('\u{feff}').trim() == token)
}

pub fn ownership_unproved(token: &str) -> Finding {
    let detail =
        format!("Ownership is not proved, so only {UNPROVED_PAGES} pages are watched. The token is {token}");
    let fix = format!(
        "Put <meta name=\"{PROOF_META}\" content=\"{token}\"> in the start page's head, or the token in {PROOF_PATH}."
    );
    Finding::new(Rule::OwnershipUnproved, detail).fixed_by(fix)
}
