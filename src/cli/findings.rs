//! `gleaner findings`.

use std::process::ExitCode;

use serde::Serialize;

use super::output::{print, print_json, table, tell};
use crate::config::{Config, Job};
use crate::safe_text::one_line;
use crate::store::{FindingRow, JobStanding, PageScore, RunId, Store, Window};

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  gleaner findings --site our-site\n  gleaner findings --scores --json")]
pub struct Args {
    /// Only this site
    #[arg(long, value_name = "ID")]
    site: Option<String>,
    /// The changes that a monitor found in all runs after this one, not only on its last visit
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
}

#[derive(Serialize)]
struct Scores<'a> {
    site: &'a str,
    score: Option<u8>,
    trend: &'a [u8],
    pages: Vec<PageScore>,
}

pub fn run(config: &Config, args: &Args) -> anyhow::Result<ExitCode> {
    let only = args.site.as_deref().map(|id| super::listed_site(config, id)).transpose()?;
    let store = super::harvest::open(config)?;
    super::harvest::warn_if_unknown_run(&store, args.since)?;
    let mut sites = store.job_standings()?;
    sites.retain(|site| {
        only.as_ref().is_none_or(|id| *id == site.site) && (!args.scores || site.job == Job::Audit)
    });
    if sites.is_empty() {
        tell(
            "There are no findings. They come from crawling sites whose `job` is audit, monitor or profile, and that are not excluded.",
        );
    }
    for site in &sites {
        if args.scores { show_scores(&store, site, args.json) } else { show_findings(&store, site, args) }?;
    }
    Ok(ExitCode::SUCCESS)
}

fn heading(site: &JobStanding) -> String {
    one_line(&format!("{} ({}), run {}. {}", site.name, site.site, site.run, site.summary()))
}

fn show_scores(store: &Store, site: &JobStanding, as_json: bool) -> anyhow::Result<()> {
    let pages = store.page_scores(&site.site, u32::MAX)?;
    if as_json {
        return Ok(print_json(&Scores {
            site: &site.site,
            score: site.trend.last().copied(),
            trend: &site.trend,
            pages,
        })?);
    }
    let figure = |figure: Option<u8>| figure.map(|figure| figure.to_string()).unwrap_or_default();
    let rows = pages
        .into_iter()
        .map(|page| [page.score.to_string(), figure(page.earlier_score), figure(page.reading_age), page.url]);
    let trend: Vec<_> = site.trend.iter().map(u8::to_string).collect();
    Ok(print(&format!(
        "{}\nTrend: {}\n{}",
        heading(site),
        trend.join(", "),
        table(["score", "was", "reading age", "page"], rows)
    ))?)
}

fn show_findings(store: &Store, site: &JobStanding, args: &Args) -> anyhow::Result<()> {
    let from = args.since.map_or(site.run, |run| RunId(i64::from(run) + 1));
    let findings = store.findings(&site.site, from, Window { skip: 0, take: u32::MAX.into() })?;
    if args.json {
        let site_score = site.trend.last().copied();
        return Ok(findings.iter().try_for_each(|finding| print_json(&Line { finding, site_score }))?);
    }
    let mut lines = vec![match args.since {
        None => heading(site),
        Some(run) => {
            let count = format!("{} finding{}", findings.len(), if findings.len() == 1 { "" } else { "s" });
            one_line(&format!("{} ({}). {}: {count} since run {run}", site.name, site.site, site.job))
        }
    }];
    for page in findings.chunk_by(|a, b| (&a.url, a.run) == (&b.url, b.run)) {
        let score = page[0].page_score.map(|score| format!(" (score {score})"));
        let run = args.since.map(|_| format!(" (run {})", page[0].run));
        lines.push(format!("  {}{}", page[0].url, score.or(run).unwrap_or_default()));
        for finding in page {
            let wcag =
                finding.wcag.as_ref().map(|criterion| format!(" (WCAG {criterion})")).unwrap_or_default();
            lines.push(format!("    {}{wcag}: {}", finding.rule, one_line(&finding.detail)));
            lines.extend(finding.element.iter().map(|element| format!("      At: {}", one_line(element))));
            lines.extend(finding.fix.iter().map(|fix| format!("      Fix: {}", one_line(fix))));
        }
    }
    Ok(print(&lines.join("\n"))?)
}
