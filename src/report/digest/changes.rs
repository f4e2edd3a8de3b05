//! The changes that matter, each with its changed sentence.

use std::cmp::Reverse;

use super::outline::{Group, Line, Section, clipped};
use crate::report::{Change, Report, Sentence};
use crate::store::{ChangeKind, GoneReason};

/// A site's changes after these are listed only once every other site has had its first few.
const FIRST_FOR_EACH_SITE: usize = 3;

pub(super) fn section(report: &Report, most: usize) -> Section {
    let of_sites = report
        .sites
        .iter()
        .flat_map(|site| site.changes.iter().enumerate().map(move |(place, change)| (site, place, change)));
    let mut changes: Vec<_> = of_sites.collect();
    changes.sort_by_key(|(_, place, change)| {
        (Reverse(change.weight().signum()), *place >= FIRST_FOR_EACH_SITE, Reverse(change.rank()))
    });
    changes.truncate(most);
    let lines: Vec<Line> = changes.iter().map(|(site, _, change)| line(&site.name, change)).collect();
    let told = lines.len() + changes.iter().filter(|(.., change)| change.replaces.is_some()).count();
    let (new, changed, gone) = (report.totals.new, report.totals.changed, report.totals.gone);
    let more = ((new + changed + gone) as usize).saturating_sub(told);
    Section {
        title: "What changed",
        summary: format!("{new} new, {changed} changed, {gone} gone"),
        groups: vec![Group { lines, more, ..Group::default() }],
    }
}

fn line(site: &str, change: &Change) -> Line {
    let (word, size) = match change.change {
        ChangeKind::New => ("New", format!("{} words", change.words_added)),
        ChangeKind::Changed => {
            ("Changed", format!("+{} -{} words", change.words_added, change.words_removed))
        }
        ChangeKind::Gone if change.gone_reason == Some(GoneReason::Withdrawn) => {
            ("Gone", "withdrawn by its publisher".to_owned())
        }
        ChangeKind::Gone => (
            "Gone",
            change.gone_reason.map(|reason| reason.to_string().replace('_', " ")).unwrap_or_default(),
        ),
    };
    let kind = if change.is_document { "document" } else { "page" };
    let tags: Vec<&str> = [word].into_iter().chain(change.matters.iter().map(<&str>::from)).collect();
    let replaces = change
        .replaces
        .as_ref()
        .map(|old| format!("It replaces {}", clipped(old.title.as_ref().unwrap_or(&old.url), 200)));
    let superseded =
        change.superseded_by.as_ref().map(|url| format!("It is superseded by {}", clipped(url, 400)));
    let sentence = change.sentence.as_ref().and_then(quoted);
    Line {
        tag: Some(tags.join(", ")),
        title: change.title.as_deref().map(|title| clipped(title, 90)),
        quote: replaces
            .or(superseded)
            .into_iter()
            .chain(sentence)
            .reduce(|edition, sentence| format!("{edition} - {sentence}")),
        ..Line::new(site, Some(&change.url), &format!("{kind}, {size}"))
    }
}

fn quoted(sentence: &Sentence) -> Option<String> {
    let [now, was] = [&sentence.now, &sentence.was].map(|text| text.as_ref().map(|text| clipped(text, 420)));
    match (now, was) {
        (Some(now), Some(was)) => Some(format!("Now \"{now}\" Was \"{was}\"")),
        (Some(now), None) => Some(format!("Added \"{now}\"")),
        (None, was) => was.map(|was| format!("Removed \"{was}\"")),
    }
}
