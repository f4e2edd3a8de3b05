//! A report laid out for someone with five minutes: the to-do list, the blocked pages, then the changes that matter.

mod blocked;
mod changes;
mod others;
mod outline;
mod todo;

use askama::Template;

use self::outline::{Section, clipped};
use super::{Error, Report};
use crate::estate::{Estate, Outlook, TroubleKind};
use crate::store::RunState;
use crate::time::Timestamp;

/// An ordinary night's digest fits in this many lines.
const MOST_LINES: usize = 80;

/// How many items each kind of list may show. The rest are counted.
#[derive(Clone, Copy)]
struct ListSizes {
    /// Tasks, and new and cleared blocks. These are cut only to keep the email deliverable.
    news: usize,
    /// Sites with a count of old blocks, in each list.
    old_blocks: usize,
    /// Sites that are named as examples, when many have the same news.
    examples: usize,
    changes: usize,
    /// Failures, findings and notes.
    others: usize,
}

impl ListSizes {
    const ALL: usize = usize::MAX;
    const FOR_ALL: Self = Self {
        news: Self::ALL,
        old_blocks: Self::ALL,
        examples: Self::ALL,
        changes: Self::ALL,
        others: Self::ALL,
    };
    const EXAMPLES: usize = 10;
}

/// The room for old blocks, changes and other lists, tried in turn until the digest fits.
const SIZES_TO_TRY: [[usize; 3]; 11] = [
    [200, 30, 30],
    [200, 20, 8],
    [200, 16, 4],
    [200, 13, 2],
    [200, 11, 1],
    [200, 9, 1],
    [200, 7, 0],
    [200, 5, 0],
    [60, 8, 0],
    [20, 8, 0],
    [10, 5, 0],
];
/// A night with too much to do does not fit anyway, and its changes still matter.
const SIZES_ON_A_BAD_NIGHT: [usize; 3] = [200, 10, 2];

pub struct Digest {
    pub subject: String,
    pub text: String,
    pub html: String,
}

#[derive(Template)]
#[template(path = "report/templates/report.html")]
struct View {
    subject: String,
    heading: String,
    is_alarming: bool,
    times: String,
    warnings: Vec<String>,
    sections: Vec<Section>,
    footer: Vec<String>,
}

impl Digest {
    /// Of the text and the HTML together.
    const MOST_BYTES: usize = 250_000;

    /// As it is emailed.
    pub fn new(report: &Report) -> Result<Self, Error> {
        let mut news = 500;
        loop {
            let view = |[old_blocks, changes, others]: [usize; 3]| {
                View::new(
                    report,
                    ListSizes { news, old_blocks, examples: ListSizes::EXAMPLES, changes, others },
                )
            };
            let fitting =
                SIZES_TO_TRY.into_iter().map(view).find(|view| view.text().lines().count() <= MOST_LINES);
            let digest = fitting.unwrap_or_else(|| view(SIZES_ON_A_BAD_NIGHT)).digest()?;
            if digest.text.len() + digest.html.len() <= Self::MOST_BYTES || news == 0 {
                return Ok(digest);
            }
            news = news * 2 / 3;
        }
    }

    /// With no list cut short.
    pub fn whole(report: &Report) -> Result<Self, Error> {
        View::new(report, ListSizes::FOR_ALL).digest()
    }
}

/// The to-do list as the email words it, for `status`.
pub fn todo_in_words(estate: &Estate, invocation: &str, now: Timestamp) -> String {
    let list = todo::List {
        tasks: &estate.todo(),
        muted: estate.muted(),
        suggestions: estate.suggestions,
        is_outage: estate.assessment.outlook == Outlook::OurNetwork,
    };
    list.section(invocation, now, ListSizes { examples: ListSizes::EXAMPLES, ..ListSizes::FOR_ALL }).text()
}

impl View {
    fn new(report: &Report, sizes: ListSizes) -> Self {
        let invocation = report.invocation.as_deref().unwrap_or("gleaner");
        let list = todo::List {
            tasks: &report.todo,
            muted: report.muted,
            suggestions: report.suggestions,
            is_outage: report.outlook == Some(Outlook::OurNetwork),
        };
        let has_list =
            report.outlook.is_some() && (report.state != RunState::Failed || !report.todo.is_empty());
        let mut sections =
            Vec::from_iter(has_list.then(|| list.section(invocation, report.finished_at, sizes)));
        if !report.sites.is_empty() {
            sections.extend([blocked::section(report, sizes), changes::section(report, sizes.changes)]);
            sections.extend(others::sections(report, sizes.others));
        }
        let most_warnings = sizes.others.max(5);
        let mut warnings: Vec<String> =
            report.warnings.iter().take(most_warnings).map(|text| clipped(text, 1000)).collect();
        if let more @ 1.. = report.warnings.len().saturating_sub(most_warnings) {
            warnings.push(format!("There are {more} more warnings."));
        }
        let is_alarming = report.outlook.is_some_and(Outlook::is_alarming) || !report.warnings.is_empty();
        let heading = heading(report, is_alarming);
        Self {
            subject: subject(report, &heading),
            heading,
            is_alarming,
            times: format!("{} to {}", report.started_at.minute(), report.finished_at.minute()),
            warnings,
            sections,
            footer: footer(report, invocation),
        }
    }

    fn text(&self) -> String {
        let warnings: String = self.warnings.iter().map(|warning| format!("! {warning}\n")).collect();
        let sections: String = self.sections.iter().map(|section| format!("\n{}", section.text())).collect();
        format!("{}\n{warnings}{sections}\n{}: {}\n", self.heading, self.times, self.footer.join("\n"))
    }

    fn digest(self) -> Result<Digest, Error> {
        Ok(Digest { text: self.text(), html: self.render().map_err(Error::layout)?, subject: self.subject })
    }
}

fn heading(report: &Report, is_alarming: bool) -> String {
    let run = report.run;
    match (report.state, report.outlook) {
        (RunState::Failed, _) => "gleaner: the run FAILED".to_owned(),
        (_, None) if is_alarming => format!("gleaner run {run} (ALARM)"),
        (_, None) => format!("gleaner run {run}"),
        (_, Some(Outlook::Good)) if is_alarming => format!("gleaner run {run} (ALARM): see the warning"),
        _ if is_alarming => format!("gleaner run {run} (ALARM): {}", report.headline),
        _ => format!("gleaner run {run}: {}", report.headline),
    }
}

fn subject(report: &Report, heading: &str) -> String {
    if report.state == RunState::Failed || report.outlook == Some(Outlook::OurNetwork) {
        return heading.to_owned();
    }
    let totals = report.totals;
    let newly = report.blocked.iter().filter(|entry| entry.new && entry.kind == TroubleKind::Refusal).count();
    format!(
        "{heading}; {} blocked ({newly} new); {} new, {} changed, {} gone",
        totals.blocked, totals.new, totals.changed, totals.gone
    )
}

fn footer(report: &Report, invocation: &str) -> Vec<String> {
    let totals = report.totals;
    let mut lines = vec![format!(
        "{} requests, {} unchanged, {} deferred, {} waiting to be read.",
        totals.requests, totals.unchanged, totals.deferred, report.unread
    )];
    lines.extend(
        report
            .last_refusal
            .as_ref()
            .map(|refusal| format!("The last report did not reach {}", clipped(refusal, 600))),
    );
    lines.push(
        "blocked.csv lists the blocks and failures. A morning without a report means trouble.".to_owned(),
    );
    if !report.sites.is_empty() {
        lines.push(format!("Every list in full: {invocation} report --run {} --all", report.run));
    }
    lines
}
