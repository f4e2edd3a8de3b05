//! What comes last, in whatever room is left: failures, pages that need a browser, findings and notes.

use std::collections::HashSet;

use super::outline::{Group, Line, Section};
use crate::estate::TroubledUrl;
use crate::report::compile::JobReport;
use crate::report::{Cause, Report};

/// A list of counts always has room for so many sites.
const LEAST_COUNTS: usize = 6;

pub(super) fn sections(report: &Report, most: usize) -> impl Iterator<Item = Section> {
    [failed(report, most), scripted(report, most), findings(report, most), notes(report, most)]
        .into_iter()
        .flatten()
}

fn failed(report: &Report, most: usize) -> Option<Section> {
    let mut entries: Vec<&TroubledUrl> = report.failed.iter().collect();
    entries.sort_by_key(|entry| entry.reason);
    let causes = || {
        entries.chunk_by(|a, b| a.reason == b.reason).map(|entries| (Cause::from(entries[0].reason), entries))
    };
    let line = |entry: &&TroubledUrl| Line::new(report.name_of(&entry.site), Some(&entry.url), &entry.detail);
    let mut summary = format!("{}, whose last good copies stay", entries.len());
    let groups = if entries.len() <= most {
        causes()
            .map(|(cause, entries)| Group {
                advice: cause.advice,
                ..Group::of_lines(cause.name, entries.iter().map(line), most)
            })
            .collect()
    } else if causes().count() <= most {
        let counts = |(cause, entries): (Cause, &[&TroubledUrl])| {
            Group::of_counts(
                cause.name,
                entries.iter().map(|entry| entry.site.as_str()),
                most.max(LEAST_COUNTS),
            )
        };
        causes().filter_map(counts).collect()
    } else {
        let counts: Vec<String> =
            causes().map(|(cause, entries)| format!("{} {}", cause.name, entries.len())).collect();
        summary = format!("{summary}. {}", counts.join(", "));
        Vec::new()
    };
    (!entries.is_empty()).then_some(Section { title: "Failed", summary, groups })
}

fn scripted(report: &Report, most: usize) -> Option<Section> {
    let pages = &report.needs_browser;
    let group = match pages.len() <= most {
        true => Some(Group::of_lines(
            "",
            pages.iter().map(|page| Line::new(&page.site, Some(&page.url), "")),
            most,
        )),
        false => {
            Group::of_counts("By site", pages.iter().map(|page| page.site.as_str()), most.max(LEAST_COUNTS))
        }
    };
    let summary = format!("{}, and it is not installed", pages.len());
    (!pages.is_empty()).then(|| Section {
        title: "Pages that need Chromium",
        summary,
        groups: Vec::from_iter(group),
    })
}

fn findings(report: &Report, most: usize) -> Option<Section> {
    let for_each_site = most / report.jobs.len().max(1);
    let mut lines = Vec::new();
    for JobReport { standing, first_findings } in report.jobs.iter().take(most) {
        lines.push(Line::new(&standing.name, None, &standing.summary()));
        lines.extend(first_findings.iter().take(for_each_site.saturating_sub(1)).map(|finding| Line {
            tag: Some(finding.rule.in_words()),
            ..Line::new("", Some(&finding.url), &finding.detail)
        }));
    }
    let count: u64 = report.jobs.iter().map(|job| job.standing.findings).sum();
    let summary = format!("{count}, which `gleaner findings` lists");
    (!report.jobs.is_empty()).then(|| Section {
        title: "Findings",
        summary,
        groups: vec![Group { lines, ..Group::default() }],
    })
}

fn notes(report: &Report, most: usize) -> Option<Section> {
    // The to-do list has already said what is wrong with its sites, so their notes come last.
    let listed: HashSet<&str> = report.todo.iter().map(|task| task.site.as_str()).collect();
    let (told, untold): (Vec<_>, Vec<_>) = (report.sites.iter().filter(|site| !site.notes.is_empty()))
        .partition(|site| listed.contains(site.site.as_str()));
    let notes: Vec<_> = untold
        .iter()
        .chain(&told)
        .flat_map(|site| site.notes.iter().map(|note| (&site.site, note)))
        .collect();
    let lines = notes.iter().take(most).map(|(site, note)| Line::new(site, None, note)).collect();
    let summary =
        if notes.len() > most { format!("{most} of {}", notes.len()) } else { notes.len().to_string() };
    (!notes.is_empty() && most > 0).then(|| Section {
        title: "Notes",
        summary,
        groups: vec![Group { lines, ..Group::default() }],
    })
}
