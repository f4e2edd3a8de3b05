//! `gleaner status`.

use std::process::ExitCode;

use serde::Serialize;

use super::output::{print, print_json, table};
use crate::config::{Allowlist, Config, invocation};
use crate::estate::{Estate, Outlook, SiteStatus, TodoItem};
use crate::report::todo_in_words;
use crate::store::{Run, RunId, RunState, Store, Totals};
use crate::time::{Clock, Timestamp};

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  gleaner status --json")]
pub struct Args {
    /// Print it as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Status<'a> {
    outlook: Outlook,
    headline: &'a str,
    last_run: Option<LastRun>,
    undelivered_reports: Vec<RunId>,
    last_refusal: Option<String>,
    todo: Vec<TodoItem>,
    suggestions: usize,
    sites: &'a [SiteStatus],
}

#[derive(Serialize)]
struct LastRun {
    run: RunId,
    state: &'static str,
    started_at: Timestamp,
    finished_at: Option<Timestamp>,
    #[serde(flatten)]
    totals: Totals,
}

pub fn run(config: &Config, args: &Args) -> anyhow::Result<ExitCode> {
    let (allowlist, now) = (Allowlist::load(&config.allowlist)?, Clock::system().now());
    let store = Store::open_if_made(&config.data)?.map_or_else(Store::empty, Ok)?;
    let estate = Estate::survey(config, &allowlist, &store, now)?;
    let outlook = estate.assessment.outlook;
    let status = Status {
        outlook,
        headline: &estate.assessment.headline,
        last_run: estate.assessment.run.as_ref().map(|run| last_run(&store, run, outlook)).transpose()?,
        undelivered_reports: store.outbox()?,
        last_refusal: store.last_refusal()?,
        todo: estate.todo(),
        suggestions: estate.suggestions,
        sites: &estate.sites,
    };
    if args.json {
        print_json(&status)?;
    } else {
        let todo = status.last_run.as_ref().map(|_| todo_in_words(&estate, &invocation(&config.path), now));
        let parts: Vec<String> =
            [Some(opening(&status)), todo, Some(sites(&estate.sites))].into_iter().flatten().collect();
        print(&parts.join("\n"))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn last_run(store: &Store, run: &Run, outlook: Outlook) -> anyhow::Result<LastRun> {
    let state = if run.state == RunState::Open { outlook.into() } else { run.state.into() };
    let totals =
        run.totals.unwrap_or(Totals { requests: store.requests_spent(run.id)?, ..Totals::default() });
    Ok(LastRun { run: run.id, state, started_at: run.started_at, finished_at: run.finished_at, totals })
}

fn opening(status: &Status) -> String {
    let alarm = if status.outlook.is_alarming() { " (ALARM)" } else { "" };
    let mut text = match &status.last_run {
        None => "No crawl has run yet.\n".to_owned(),
        Some(LastRun { run, state, started_at, finished_at: None, totals }) => {
            format!(
                "Run {run}, started {}, is {state} after {} requests.\n",
                started_at.minute(),
                totals.requests
            )
        }
        Some(LastRun { run, state, finished_at: Some(at), totals, .. }) => {
            let Totals { requests, new, changed, unchanged, gone, blocked, failed, deferred, .. } = totals;
            format!(
                "Last night{alarm}: {}.\nRun {run} {state} {}: {requests} requests; {new} new, {changed} changed, \
                 {unchanged} unchanged, {gone} gone, {blocked} blocked, {failed} failed, {deferred} deferred.\n",
                status.headline,
                at.minute()
            )
        }
    };
    if let waiting @ 1.. = status.undelivered_reports.len() {
        text += &format!("Reports waiting in the outbox: {waiting}. Use `gleaner report --send`.\n");
    }
    text.extend(
        status.last_refusal.iter().map(|refusal| format!("The last report did not reach {refusal}\n")),
    );
    text
}

fn sites(sites: &[SiteStatus]) -> String {
    let day = |moment: Option<Timestamp>, otherwise: &str| {
        moment.map_or_else(|| otherwise.to_owned(), Timestamp::day)
    };
    let rows = sites.iter().map(|site| {
        let [pages, documents, blocked, failed] =
            [site.pages, site.documents, site.counts.blocked, site.counts.failed]
                .map(|count| count.to_string());
        let health = format!("{}{}", site.health, if site.is_muted { " (muted)" } else { "" });
        [
            site.id.clone(),
            health,
            pages,
            documents,
            blocked,
            failed,
            day(site.last_visited, "never"),
            day(site.oldest_check, ""),
        ]
    });
    table(["site", "health", "pages", "documents", "blocked", "failed", "last visit", "oldest check"], rows)
}
