//! What kind of guidance a page or a document is, judged by what it is called.

use std::sync::LazyLock;

use regex::RegexSet;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString, IntoStaticStr, VariantNames};
use url::Url;

use super::decision::Decision;
use super::listing;
use super::naming::{has_any, is_name, words};
use super::topic::Topic;
use crate::markdown;
use crate::scope::link_kind::file_name;

/// A document's cover is its first few lines, if they are as short as names are.
const COVER_LINES: usize = 6;
/// A page with fewer words of its own than this, under the report's name, only points to the report.
const SHORTEST_REPORT: usize = 120;
/// With no link to point by, only a page as short as this is taken for a placeholder.
const LONGEST_PLACEHOLDER: usize = 12;
const PLACEHOLDERS: &str = "coming soon, to follow, under construction, being updated, being reviewed, being revised, \
    being written, under review, available soon, available shortly, will be available, will be published, will be added, \
    will be uploaded, will appear, check back, on request, tbc";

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
        let named = Self::named(title)
            .or_else(|| Self::named(&cover(title, text, if is_document { COVER_LINES } else { 1 })))
            .or_else(|| Self::of_link(link_text, url));
        match named {
            Some(Self::SendInformationReport) if !is_document && is_only_a_pointer(text) => Self::Other,
            None if !is_document && has_report_section(text) => Self::SendInformationReport,
            named => named.unwrap_or(Self::Other),
        }
    }

    /// What a link promises, by its text or else by the name at the end of its address.
    pub fn of_link(text: &str, url: &Url) -> Option<Self> {
        Self::named(text).or_else(|| Self::named(&file_name(url)))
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

/// Schools often write the report into their one SEND page.
fn has_report_section(text: &str) -> bool {
    /// More headings than this that name the report are a list of reports.
    const MOST_HEADINGS: usize = 3;
    let level_of = |line: &str| markdown::heading(line).map(|(level, _)| level);
    let is_report = |line: &str| {
        line.starts_with('#') && !line.contains("](") && words(line).contains(" information report ")
    };
    let headings = text.lines().enumerate().filter(|(_, line)| is_report(line));
    headings.take(MOST_HEADINGS).any(|(place, heading)| {
        let level = level_of(heading);
        // The report's questions are often headings of its own level.
        let is_inside = |line: &&str| {
            level_of(line).is_none_or(|next| Some(next) > level) || line.trim_end().ends_with('?')
        };
        let section: String = text.split_inclusive('\n').skip(place + 1).take_while(is_inside).collect();
        DocumentType::named(heading) == Some(DocumentType::SendInformationReport)
            && !is_only_a_pointer(&section)
    })
}

/// Whether a text says little, and that little is a link or a promise.
fn is_only_a_pointer(text: &str) -> bool {
    let [_, prose] = markdown::own_words(text);
    let count = prose.split_whitespace().count();
    let is_promise = || prose.split_inclusive('.').any(|sentence| has_any(&words(sentence), PLACEHOLDERS));
    count < SHORTEST_REPORT && (count <= LONGEST_PLACEHOLDER || text.contains("](") || is_promise())
}

/// A document's title and cover.
pub fn own_name(title: &str, text: &str) -> String {
    format!("{title} {}", cover(title, text, COVER_LINES))
}

/// Empty if the title already names a policy, as a policy's cover often lists the others that it relates to.
fn cover(title: &str, text: &str, most_lines: usize) -> String {
    let most_lines = if words(title).contains(" policy ") { 0 } else { most_lines };
    text.lines()
        .filter(|line| !line.is_empty())
        .take(most_lines)
        .take_while(|line| is_name(line) && !line.starts_with(['|', '-']))
        .collect::<Vec<_>>()
        .join(" ")
}
