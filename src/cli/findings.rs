//! `gleaner findings`.

use std::process::ExitCode;

use serde::Serialize;

use super::output::{print, print_json, table, tell};
use crate::config::{Config, Job, invocation};
use crate::safe_text::{one_line, shell_word};
use crate::store::{FindingRow, JobStanding, PageScore, RunId, Store, Window};
use crate::time::{Clock, Timestamp};
use crate::wording::counted;

/// Of one kind on one page. `--json` has them all.
const FAULTS_PRINTED: usize = 5;

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  gleaner findings --site our-site\n  gleaner findings --scores --json")]
pub struct Args {
    /// Only this site
    #[arg(long, value_name = "ID")]
    site: Option<String>,
    /// The changes that a monitor found in all runs after this one, and not only the recent ones
    #[arg(long, value_name = "RUN")]
    since: Option<u32>,
    /// The audit's scores for each site and page, in place of its findings
    #[arg(long, conflicts_with = "since")]
    scores: bool,
    /// Print JSON Lines
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    finding: &'a FindingRow,
    site_score: Option<u8>,
    diff: Option<String>,
}

#[derive(Serialize)]
struct Scores<'a> {
    site: &'a str,
    score: Option<u8>,
    /// When the last score of `trend` was given.
    scored_at: Option<Timestamp>,
    trend: &'a [u8],
    pages: Vec<PageScore>,
}

pub fn run(config: &Config, args: &Args) -> anyhow::Result<ExitCode> {
    let only = args.site.as_deref().map(|id| super::listed_site(config, id)).transpose()?;
    let store = super::harvest::open(config)?;
    super::harvest::warn_if_unknown_run(&store, args.since)?;
    let now = Clock::system().now();
    let mut sites = store.job_standings(now)?;
    sites.retain(|site| {
        only.as_ref().is_none_or(|id| *id == site.site) && (!args.scores || site.job == Job::Audit)
    });
    if sites.is_empty() {
        tell(
            "There are no findings. They come from crawling sites whose `job` is audit, monitor or profile, and that are not excluded.",
        );
    }
    for site in &sites {
        if args.scores {
            show_scores(&store, site, args.json)
        } else {
            show_findings(config, &store, site, args, now)
        }?;
    }
    Ok(ExitCode::SUCCESS)
}

fn heading(site: &JobStanding) -> String {
    let day = site.visited_at.map(|at| format!(", {}", at.day())).unwrap_or_default();
    one_line(&format!("{} ({}), run {}{day}. {}", site.name, site.site, site.run, site.summary()))
}

fn show_scores(store: &Store, site: &JobStanding, as_json: bool) -> anyhow::Result<()> {
    let pages = store.page_scores(&site.site, u32::MAX)?;
    if as_json {
        return Ok(print_json(&Scores {
            site: &site.site,
            score: site.score(),
            scored_at: site.scored_in.map(|(_, at)| at),
            trend: &site.trend,
            pages,
        })?);
    }
    let figure = |figure: Option<u8>| figure.map(|figure| figure.to_string()).unwrap_or_default();
    let rows = pages.into_iter().map(|page| {
        [
            page.score.to_string(),
            figure(page.earlier_score),
            figure(page.reading_age),
            day(page.checked_at),
            page.url,
        ]
    });
    let trend: Vec<_> = site.trend.iter().map(u8::to_string).collect();
    Ok(print(&format!(
        "{}\nTrend: {}\n{}",
        heading(site),
        trend.join(", "),
        table(["score", "was", "reading age", "as of", "page"], rows)
    ))?)
}

fn day(moment: Option<Timestamp>) -> String {
    moment.map(Timestamp::day).unwrap_or_default()
}

fn show_findings(
    config: &Config,
    store: &Store,
    site: &JobStanding,
    args: &Args,
    now: Timestamp,
) -> anyhow::Result<()> {
    let from = args.since.map_or(site.listed_from, |run| RunId(i64::from(run) + 1));
    let findings = store.findings(&site.site, from, now, Window { skip: 0, take: u32::MAX.into() })?;
    if args.json {
        for finding in &findings {
            print_json(&Line { finding, site_score: site.score(), diff: diff_command(config, finding) })?;
        }
        return Ok(());
    }
    let mut lines = vec![match args.since {
        None => heading(site),
        Some(run) => {
            let count = counted(findings.len() as u64, "finding");
            one_line(&format!("{} ({}). {}: {count} since run {run}", site.name, site.site, site.job))
        }
    }];
    for page in findings.chunk_by(FindingRow::is_beside) {
        let FindingRow { url, run, page_score, found_at, .. } = &page[0];
        let score = page_score.map(|score| format!("score {score}, ")).unwrap_or_default();
        let run = args.since.map(|_| format!("run {run}, ")).unwrap_or_default();
        lines.push(format!("  {url} ({score}{run}{})", day(*found_at)));
        page.chunk_by(|a, b| a.rule == b.rule).for_each(|rule| add_rule(config, rule, &mut lines));
    }
    Ok(print(&lines.join("\n"))?)
}

/// The findings of one rule on one page. A fix that several share is given once.
fn add_rule(config: &Config, findings: &[FindingRow], lines: &mut Vec<String>) {
    let most = if findings[0].job == Job::Audit { FAULTS_PRINTED } else { usize::MAX };
    let (printed, rest) = findings.split_at(most.min(findings.len()));
    for alike in printed.chunk_by(|a, b| a.fix == b.fix) {
        for finding in alike {
            let wcag =
                finding.wcag.as_ref().map(|criterion| format!(" (WCAG {criterion})")).unwrap_or_default();
            lines.push(format!("    {}{wcag}: {}", finding.rule, one_line(&finding.detail)));
            let repeats = match finding.repeats.len() {
                0 => String::new(),
                count => format!(", and {count} more"),
            };
            lines.extend(
                finding.element.iter().map(|element| format!("      At: {}{repeats}", one_line(element))),
            );
            lines.extend(diff_command(config, finding).map(|command| format!("      In full: {command}")));
        }
        lines.extend(alike[0].fix.iter().map(|fix| format!("      Fix: {}", one_line(fix))));
    }
    if let Some(next) = rest.first() {
        lines.push(format!("    {}: {} more, which --json lists", next.rule, rest.len()));
    }
}

/// The command that shows a change of text in full.
fn diff_command(config: &Config, finding: &FindingRow) -> Option<String> {
    let (from, to) = finding.versions?;
    Some(format!("{} diff {} --from {from} --to {to}", invocation(&config.path), shell_word(&finding.url)))
}
