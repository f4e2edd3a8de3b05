//! The accessibility audit: images, footnotes and language, and a score.

mod acronyms;
mod document;
mod footnotes;
mod images;
mod language;
mod reading_age;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use language::WordList;

use self::document::Document;
use super::passages::passages;
use super::{DatedFinding, Finding, Rule};
use crate::extract::html::{Node, Page};
use crate::time::Timestamp;

/// A page with more faults of one kind than this has a fault in its template.
const MOST_OF_A_RULE: usize = 100;
/// Only so many faults of one kind count against a page, so that one kind cannot hide the others.
const MOST_SCORED: usize = 3;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PageAudit {
    pub findings: Vec<Finding>,
    /// From 0 to 100.
    pub score: u8,
    /// In years. A page with little prose has none.
    pub reading_age: Option<u8>,
}

impl PageAudit {
    /// The findings as they are listed: the costliest kind first, and each only once, with its repeats.
    pub fn listed(&self, found_at: Timestamp) -> Vec<DatedFinding> {
        let mut kinds: Vec<_> = self.findings.chunk_by(|a, b| a.rule == b.rule).collect();
        kinds.sort_by_key(|kind| Reverse((weight(kind[0].rule), kind.len())));
        let mut listed: Vec<DatedFinding> = Vec::new();
        for finding in kinds.into_iter().flatten() {
            let is_same = |first: &&mut DatedFinding| {
                (first.finding.rule, &first.finding.detail) == (finding.rule, &finding.detail)
            };
            match listed.iter_mut().find(is_same) {
                Some(first) => first.repeats.extend(finding.element.clone()),
                None => listed.push(finding.clone().dated(found_at)),
            }
        }
        listed
    }
}

pub fn examine(page: &Page, words: &WordList) -> PageAudit {
    let document = Document::of(page);
    let mut passages = passages(page);
    passages.retain(|passage| passage.is_content);
    let mut faults = Faults::default();
    images::check(&document, &mut faults);
    footnotes::check(&document, &passages, &mut faults);
    words.check(&passages, &mut faults);
    acronyms::check(page, &passages, words, &mut faults);
    let reading_age = reading_age::check(&passages, &mut faults);
    let penalty: usize =
        faults.0.iter().map(|(rule, found)| weight(*rule) * found.len().min(MOST_SCORED)).sum();
    let score = 100 - u8::try_from(penalty).unwrap_or(u8::MAX).min(100);
    PageAudit { findings: faults.0.into_values().flatten().collect(), score, reading_age }
}

/// The points that one fault costs: most for what shuts a reader out.
fn weight(rule: Rule) -> usize {
    match rule {
        Rule::AltMissing | Rule::AltEmptyInLink | Rule::ReadingAge => 10,
        Rule::AltFileName | Rule::AltPlaceholder | Rule::FootnoteDeadTarget | Rule::InclusiveLanguage => 5,
        Rule::FootnoteNotLink | Rule::FootnoteUnnamed | Rule::FootnoteNoWayBack => 3,
        _ => 2,
    }
}

#[derive(Default)]
struct Faults(BTreeMap<Rule, Vec<Finding>>);

impl Faults {
    fn add(&mut self, node: Node, finding: Finding) {
        let found = self.0.entry(finding.rule).or_default();
        if found.len() < MOST_OF_A_RULE {
            found.push(Finding { element: Some(document::selector(node)), ..finding });
        }
    }
}
