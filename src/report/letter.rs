//! A report laid out for people: its subject, its text, its HTML and the full list as CSV.

use std::collections::{BTreeMap, HashMap};

use askama::Template;

use super::Error;
use super::causes::Cause;
use super::compile::{Change, Entry, JobReport, Report, SiteReport};
use crate::safe_text::{cell, one_line};
use crate::store::{ChangeKind, FindingRow, RunState, Trouble};

/// What is past these is counted, and left to the CSV.
const URLS_FOR_EACH_CAUSE: usize = 8;
const MOST_SITES: usize = 60;
const MOST_LINES: usize = 100;

pub struct Letter {
    pub subject: String,
    pub text: String,
    pub html: String,
    pub csv: Vec<u8>,
}

impl Letter {
    pub fn new(report: &Report) -> Result<Self, Error> {
        let view = View::new(report);
        Ok(Self {
            text: PlainText { view: &view, report }.render().map_err(Error::layout)?,
            html: Html { view: &view, report }.render().map_err(Error::layout)?,
            csv: csv(report).map_err(Error::layout)?,
            subject: view.subject,
        })
    }
}

#[derive(Template)]
#[template(path = "report/templates/report.txt")]
struct PlainText<'a> {
    view: &'a View,
    report: &'a Report,
}

#[derive(Template)]
#[template(path = "report/templates/report.html")]
struct Html<'a> {
    view: &'a View,
    report: &'a Report,
}

/// Both forms of the letter are the same sections of sites, groups and lines.
struct View {
    subject: String,
    alarms: Vec<String>,
    figures: Vec<(&'static str, u64)>,
    sections: Vec<Section>,
}

struct Section {
    title: String,
    /// What to do about each cause in it, said once.
    advice: Vec<Cause>,
    sites: Vec<SitePart>,
    more_sites: usize,
}

struct SitePart {
    name: String,
    groups: Vec<Group>,
}

struct Group {
    heading: Option<String>,
    lines: Vec<Line>,
    more: usize,
}

#[derive(Default)]
struct Line {
    /// A short word that stands out, such as "New".
    tag: Option<String>,
    title: Option<String>,
    url: Option<String>,
    remark: String,
}

impl View {
    fn new(report: &Report) -> Self {
        let names = report.sites.iter().map(|site| (site.site.as_str(), site.name.as_str())).collect();
        let (by_robots, by_walls): (Vec<_>, Vec<_>) = (report.blocked.iter()).partition(|entry| {
            matches!(entry.reason, Trouble::RobotsDisallowed | Trouble::RobotsUnavailable)
        });
        let cleared = report.cleared.iter().map(|entry| {
            (entry.site.as_str(), Line::of(&entry.url, format!("was: {}", Cause::from(entry.reason).name)))
        });
        let scripted =
            report.needs_browser.iter().map(|page| (page.site.as_str(), Line::of(&page.url, String::new())));
        let notes = report.sites.iter().flat_map(|site| {
            site.notes
                .iter()
                .map(|note| (site.site.as_str(), Line { remark: one_line(note), ..Line::default() }))
        });
        let mut sections = vec![
            trouble_section("Blocked by walls", by_walls, &names),
            trouble_section("Blocked by robots.txt", by_robots, &names),
            list_section("Cleared since the last report", cleared, &names),
            trouble_section("Failed", report.failed.iter().collect(), &names),
            list_section("Pages that need Chromium, which is not installed", scripted, &names),
            list_section("Notes", notes, &names),
            changes_section(report),
            findings_section(report),
        ];
        sections.retain(|section| !section.sites.is_empty());
        let totals = report.totals;
        Self {
            subject: subject(report),
            alarms: report.alarms.iter().map(|alarm| one_line(alarm)).collect(),
            figures: vec![
                ("blocked", totals.blocked),
                ("failed", totals.failed),
                ("new", totals.new),
                ("changed", totals.changed),
                ("gone", totals.gone),
                ("unchanged", totals.unchanged),
                ("deferred", totals.deferred),
                ("unread", report.unread),
                ("requests", totals.requests),
            ],
            sections,
        }
    }
}

fn subject(report: &Report) -> String {
    let (run, totals) = (report.run, report.totals);
    let newly = report.blocked.iter().filter(|entry| entry.new).count();
    let counts = format!(
        "{} blocked ({newly} new), {} failed; {} new, {} changed, {} gone",
        totals.blocked, totals.failed, totals.new, totals.changed, totals.gone
    );
    match report.state {
        RunState::Failed => "gleaner: the run FAILED".to_owned(),
        RunState::Abandoned => format!("gleaner run {run} (interrupted): {counts}"),
        _ if report.alarms.is_empty() => format!("gleaner run {run}: {counts}"),
        _ => format!("gleaner run {run} (ALARM): {counts}"),
    }
}

impl Line {
    fn of(url: &str, remark: String) -> Self {
        Self { url: Some(url.to_owned()), remark: one_line(&remark), ..Self::default() }
    }
}

impl Group {
    fn new(heading: Option<String>, lines: impl ExactSizeIterator<Item = Line>, most: usize) -> Self {
        Self { heading, more: lines.len().saturating_sub(most), lines: lines.take(most).collect() }
    }
}

impl Section {
    fn new(title: String, advice: Vec<Cause>, sites: impl ExactSizeIterator<Item = SitePart>) -> Self {
        Self {
            title,
            advice,
            more_sites: sites.len().saturating_sub(MOST_SITES),
            sites: sites.take(MOST_SITES).collect(),
        }
    }
}

type Names<'a> = HashMap<&'a str, &'a str>;

fn site_name(names: &Names, id: &str) -> String {
    one_line(&format!("{} ({id})", names.get(id).unwrap_or(&id)))
}

/// Sites, causes and URLs with something new come first.
fn trouble_section(title: &str, mut entries: Vec<&Entry>, names: &Names) -> Section {
    entries.sort_by_key(|entry| !entry.new);
    let causes: BTreeMap<Trouble, Cause> =
        entries.iter().map(|entry| (entry.reason, entry.reason.into())).collect();
    let title = format!("{title} ({})", entries.len());
    let line = |entry: &Entry| match entry.new {
        true => Line { tag: Some("New".to_owned()), ..Line::of(&entry.url, entry.detail.clone()) },
        false => Line::of(&entry.url, format!("{}; since {}", entry.detail, entry.since.day())),
    };
    let group = |(reason, entries): (Trouble, Vec<&Entry>)| {
        let heading = format!("{} ({})", Cause::from(reason).name, entries.len());
        Group::new(Some(heading), entries.into_iter().map(line), URLS_FOR_EACH_CAUSE)
    };
    let sites =
        grouped(entries.into_iter().map(|entry| (entry.site.as_str(), entry))).map(|(site, entries)| {
            SitePart {
                name: site_name(names, site),
                groups: grouped(entries.into_iter().map(|entry| (entry.reason, entry))).map(group).collect(),
            }
        });
    Section::new(title, causes.into_values().collect(), sites)
}

fn list_section<'a>(title: &str, lines: impl Iterator<Item = (&'a str, Line)>, names: &Names) -> Section {
    let part = |(site, lines): (&str, Vec<Line>)| SitePart {
        name: site_name(names, site),
        groups: vec![Group::new(None, lines.into_iter(), MOST_LINES)],
    };
    Section::new(title.to_owned(), Vec::new(), grouped(lines).map(part))
}

fn changes_section(report: &Report) -> Section {
    let mut sites: Vec<&SiteReport> = report.sites.iter().filter(|site| !site.changes.is_empty()).collect();
    sites.sort_by_key(|site| std::cmp::Reverse(site.totals.changed + site.totals.gone));
    let part = |site: &SiteReport| {
        let (new, changed, gone) = (site.totals.new, site.totals.changed, site.totals.gone);
        let lines: Vec<Line> = site.changes.iter().map(change_line).collect();
        let more = ((new + changed + gone) as usize).saturating_sub(lines.len());
        let heading = Some(format!("{new} new, {changed} changed, {gone} gone"));
        SitePart {
            name: one_line(&format!("{} ({})", site.name, site.site)),
            groups: vec![Group { heading, lines, more }],
        }
    };
    Section::new("What changed".to_owned(), Vec::new(), sites.into_iter().map(part))
}

fn findings_section(report: &Report) -> Section {
    let line = |finding: &FindingRow| Line {
        tag: Some(finding.rule.in_words()),
        ..Line::of(&finding.url, finding.detail.clone())
    };
    let part = |JobReport { standing, first_findings }: &JobReport| SitePart {
        name: one_line(&format!("{} ({})", standing.name, standing.site)),
        groups: vec![Group {
            heading: Some(standing.summary()),
            lines: first_findings.iter().map(line).collect(),
            more: (standing.findings as usize).saturating_sub(first_findings.len()),
        }],
    };
    Section::new("Findings".to_owned(), Vec::new(), report.jobs.iter().map(part))
}

fn change_line(change: &Change) -> Line {
    let (tag, size) = match change.change {
        ChangeKind::New => ("New", format!("{} words", change.words_added)),
        ChangeKind::Changed => {
            ("Changed", format!("+{} -{} words", change.words_added, change.words_removed))
        }
        ChangeKind::Gone => ("Gone", change.gone_reason.map(|reason| reason.to_string()).unwrap_or_default()),
    };
    let kind = if change.is_document { "document" } else { "page" };
    let title = change.title.as_deref().map(|title| one_line(title).chars().take(120).collect());
    Line { tag: Some(tag.to_owned()), title, ..Line::of(&change.url, format!("{kind}, {size}")) }
}

/// Groups in the order of their first members.
fn grouped<Key: Ord + Copy, Item>(
    items: impl Iterator<Item = (Key, Item)>,
) -> std::vec::IntoIter<(Key, Vec<Item>)> {
    let (mut places, mut groups) = (BTreeMap::new(), Vec::<(Key, Vec<Item>)>::new());
    for (key, item) in items {
        let place = *places.entry(key).or_insert_with(|| {
            groups.push((key, Vec::new()));
            groups.len() - 1
        });
        groups[place].1.push(item);
    }
    groups.into_iter()
}

fn csv(report: &Report) -> csv::Result<Vec<u8>> {
    let mut sheet = csv::Writer::from_writer(Vec::new());
    sheet.write_record(["site", "url", "reason", "detail", "since", "new", "outcome", "found_on"])?;
    for entry in report.blocked.iter().chain(&report.failed) {
        let Entry { site, url, reason, detail, since, new, found_on, .. } = entry;
        let outcome = if reason.is_block() { "blocked" } else { "failed" };
        let (since, new) = (since.to_string(), if *new { "yes" } else { "no" });
        let cells = [
            site,
            url,
            <&str>::from(reason),
            &one_line(detail),
            &since,
            new,
            outcome,
            found_on.as_deref().unwrap_or_default(),
        ];
        sheet.write_record(cells.map(|text| cell(text).into_owned()))?;
    }
    sheet.into_inner().map_err(|cause| cause.into_error().into())
}
