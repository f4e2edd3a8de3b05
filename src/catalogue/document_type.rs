//! What kind of guidance a page or a document is, judged by what it is called.

use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::{Regex, RegexSet};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString, IntoStaticStr, VariantNames};
use url::Url;

use super::decision::Decision;
use super::listing;
use super::topic::Topic;

/// A document's cover is its first few lines, if they are as short as names are.
const COVER_LINES: usize = 6;
const LONGEST_NAME: usize = 130;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    Display,
    EnumIter,
    EnumString,
    IntoStaticStr,
    VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum DocumentType {
    SendInformationReport,
    SendPolicy,
    AccessibilityPlan,
    TransportPolicy,
    ShortBreaksStatement,
    EhcGuidance,
    OmbudsmanDecision,
    Other,
}

const SEND: &str = "(sen|send|sends|special (education(al)? )?needs)";

/// Matched against words in lower case. Where a name fits several, the first wins.
const NAMES: [(DocumentType, &str); 8] = [
    (DocumentType::Other, "SEND (information )?report (template|checklist)"),
    (
        DocumentType::Other,
        r"(consultations?|consulting|survey|have your say|feedback|impact assessment) (\S+ ){0,10}(policy|statement|strategy|accessibility plan)|(policy|statement|strategy|accessibility plan) ([0-9]+ )*(public |equality )?(consultation|survey|impact assessment)",
    ),
    (
        DocumentType::SendInformationReport,
        r"SEND (\S+ ){0,6}info(rmation)? report|info(rmation)? report (\S+ ){0,4}SEND|SEND (d |annual |and disabilit\S+ |policy and )?report",
    ),
    (DocumentType::TransportPolicy, r"(transport|travel) (\S+ ){0,4}(policy|statement)"),
    (DocumentType::ShortBreaksStatement, r"short ?breaks? (\S+ ){0,6}statement"),
    (
        DocumentType::AccessibilityPlan,
        r"(accessibility|disability access) (\S+ ){0,2}(plan|strategy)|accessibility policy",
    ),
    (DocumentType::SendPolicy, r"SEND (\S+ ){0,5}policy|policy (for|on) (\S+ ){0,3}SEND|inclusion policy"),
    (DocumentType::EhcGuidance, "ehc|ehcps?|ehcna|education health (and )?care"),
];

static PATTERNS: LazyLock<RegexSet> = LazyLock::new(|| {
    let patterns =
        NAMES.map(|(_, names)| format!(" ({}) ", names.replace("SEND", SEND).replace(r"\S", "[a-z0-9]")));
    RegexSet::new(patterns).expect("valid patterns")
});
static REPORT_HEADING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?im-u)^#+ [ -Z]{0,90}information report").expect("a valid pattern"));

/// All that is known of one page or document.
pub struct Evidence<'a> {
    pub title: &'a str,
    pub link_text: &'a str,
    pub url: &'a Url,
    pub text: &'a str,
    pub is_document: bool,
}

impl DocumentType {
    /// What a thing calls itself counts before what others call it. A mention in its prose counts for nothing.
    pub fn of(evidence: &Evidence) -> Self {
        let Evidence { title, link_text, url, text, is_document } = *evidence;
        if (listing::is_decision(url) && url.path().contains("/decisions/"))
            || (listing::page_number(url).is_none() && Decision::read(text).is_some())
        {
            return Self::OmbudsmanDecision;
        }
        let cover = cover(text, if is_document { COVER_LINES } else { 1 });
        // Another policy's cover often lists ours among its relations.
        let cover = if words(title).contains(" policy ") { "" } else { &cover };
        // Schools often write the report into their one SEND page.
        let section = || {
            REPORT_HEADING.find(text).filter(|_| !is_document).and_then(|found| Self::named(found.as_str()))
        };
        (Self::named(title).or_else(|| Self::named(cover)).or_else(|| Self::of_link(link_text, url)))
            .or_else(section)
            .unwrap_or(Self::Other)
    }

    /// What a link promises, by its text or else by the name at the end of its address.
    pub fn of_link(text: &str, url: &Url) -> Option<Self> {
        let name = url.path().trim_end_matches('/').rsplit('/').next().unwrap_or_default();
        Self::named(text).or_else(|| Self::named(&percent_decode_str(name).decode_utf8_lossy()))
    }

    pub fn named(name: &str) -> Option<Self> {
        PATTERNS.matches(&words(name)).iter().next().map(|place| NAMES[place].0)
    }

    /// The topic that every document of this type is about.
    pub fn topic(self) -> Option<Topic> {
        match self {
            Self::SendInformationReport | Self::SendPolicy | Self::AccessibilityPlan => {
                Some(Topic::SenSupport)
            }
            Self::TransportPolicy => Some(Topic::Transport),
            Self::ShortBreaksStatement => Some(Topic::ShortBreaks),
            Self::EhcGuidance => Some(Topic::EhcPlans),
            Self::OmbudsmanDecision => Some(Topic::Disagreements),
            Self::Other => None,
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::SendInformationReport => "SEND information report",
            Self::SendPolicy => "SEND policy",
            Self::AccessibilityPlan => "Accessibility plan",
            Self::TransportPolicy => "Transport policy",
            Self::ShortBreaksStatement => "Short breaks statement",
            Self::EhcGuidance => "EHC guidance",
            Self::OmbudsmanDecision => "Ombudsman decision",
            Self::Other => "Other",
        }
    }
}

/// A document's title and cover.
pub fn own_name(title: &str, text: &str) -> String {
    // A policy's cover often lists others among its relations.
    if words(title).contains(" policy ") {
        title.to_owned()
    } else {
        format!("{title} {}", cover(text, COVER_LINES))
    }
}

fn cover(text: &str, most_lines: usize) -> String {
    let is_name = |line: &&str| {
        line.len() <= LONGEST_NAME
            && !line.ends_with('.')
            && !line.contains("](")
            && !line.contains('…')
            && !line.starts_with(['|', '-'])
    };
    text.lines()
        .filter(|line| !line.is_empty())
        .take(most_lines)
        .take_while(is_name)
        .collect::<Vec<_>>()
        .join(" ")
}

/// Lower-case words with a space on each side, also from a file's name such as `SENDPolicy2026`.
fn words(name: &str) -> String {
    let letters: Vec<char> = name.replace('&', " and ").chars().take(LONGEST_NAME * 4).collect();
    let mut words = String::from(" ");
    for (place, &letter) in letters.iter().enumerate() {
        let before = letters[..place].last().copied().unwrap_or(' ');
        let starts_word =
            letters.get(place + 1..place + 3).is_some_and(|next| next.iter().all(char::is_ascii_lowercase));
        let is_joint = before.is_ascii_digit() != letter.is_ascii_digit()
            || (letter.is_ascii_uppercase() && (before.is_ascii_lowercase() || starts_word));
        if (is_joint || !letter.is_ascii_alphanumeric()) && !words.ends_with(' ') {
            words.push(' ');
        }
        words.extend(letter.is_ascii_alphanumeric().then(|| letter.to_ascii_lowercase()));
    }
    words + " "
}
