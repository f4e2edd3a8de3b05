//! `gleaner crawl`.

use std::path::Path;
use std::process::ExitCode;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Context;
use chrono::NaiveTime;
use serde::Serialize;

use super::exit;
use super::output::{print, print_json, roughly, table, tell};
use super::progress::Progress;
use crate::config::{Config, parse_time_of_day};
use crate::crawl::{self, Finished, Options, Surroundings};
use crate::estate::TodoItem;
use crate::fetch::Network;
use crate::plan::schedule::next_time_of_day;
use crate::report::{self, Report};
use crate::safe_text::one_line;
use crate::store::{RunId, Totals};
use crate::time::Clock;

/// With more sites than this, the summary lists only those where something happened.
const MOST_SITES_LISTED: usize = 200;

#[derive(Debug, Default, clap::Args)]
#[command(
    after_help = "Examples:\n  gleaner crawl --until 06:00\n  gleaner crawl --site kent --max-requests 200"
)]
pub struct Args {
    /// Visit only this site (may be repeated)
    #[arg(long = "site", value_name = "ID")]
    pub sites: Vec<String>,
    /// Send at most this many requests, of every kind
    #[arg(long, value_name = "N")]
    pub max_requests: Option<u64>,
    /// Send no request after this time, in the schedule's time zone
    #[arg(long, value_name = "HH:MM", value_parser = parse_time_of_day)]
    pub until: Option<NaiveTime>,
    /// Print the plan and its expected length, and send nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
    /// Print nothing unless something fails, as suits cron
    #[arg(long, short)]
    pub quiet: bool,
}

pub async fn run(settings: &Path, args: Args) -> anyhow::Result<ExitCode> {
    let now = Clock::system().now();
    let config = &match Config::load(settings) {
        Ok(config) => config,
        Err(mistake) => {
            if let Some(config) = Config::load_for_email(settings).filter(|_| !args.dry_run)
                && let Err(unsent) = crawl::report_failure(&config, &mistake, now).await
            {
                tell(&format!("gleaner: {}", report::in_full(&unsent)));
            }
            return Err(mistake.into());
        }
    };
    let deadline = args.until.map(|time| next_time_of_day(now, time, config.schedule.timezone));
    let options = Options { sites: args.sites.clone(), max_requests: args.max_requests, deadline };
    if args.dry_run {
        return show_plan(&crawl::forecast(config, &options, now)?, args.json);
    }
    let Some(Finished { report, mailing }) = crawl_until_interrupted(config, &options, args.quiet).await?
    else {
        tell("Interrupted. Nothing is lost: the next `gleaner crawl` resumes this run.");
        return Ok(ExitCode::from(exit::INTERRUPTED));
    };
    let printed = match (args.json, args.quiet) {
        (true, _) => print_json(&Counts { run: report.run, totals: report.totals }),
        (false, false) => print(&summary(config, &report)),
        (false, true) => Ok(()),
    };
    match mailing {
        Ok(mailing) => mailing.remarks.iter().for_each(|remark| tell(&format!("gleaner: {remark}"))),
        Err(error) => {
            tell(&format!(
                "gleaner: {}. Once that is mended, `gleaner report --send` sends it.",
                report::in_full(&error)
            ));
            return Ok(ExitCode::from(exit::FAILED));
        }
    }
    if let Some(fault) = report.faults.first() {
        tell(&format!("gleaner: a fault of ours cut short the work on {}: {}", fault.site, fault.detail));
        return Ok(ExitCode::from(exit::FAILED));
    }
    Ok(printed.map(|()| ExitCode::SUCCESS)?)
}

/// None if a signal came first.
pub async fn crawl_until_interrupted(
    config: &Config,
    options: &Options,
    is_quiet: bool,
) -> anyhow::Result<Option<Finished>> {
    let interruption = exit::interruption()?;
    let progress = Progress::new(is_quiet);
    let around = Surroundings {
        network: Network::default(),
        program: std::env::current_exe().context("cannot find this program's own file")?,
        progress: Rc::new(move |event| progress.show(event)),
    };
    tokio::select! {
        biased;
        () = interruption => Ok(None),
        finished = crawl::crawl(config, options, &around) => Ok(Some(finished?)),
    }
}

#[derive(Serialize)]
struct Counts {
    run: RunId,
    #[serde(flatten)]
    totals: Totals,
}

pub fn summary(config: &Config, report: &Report) -> String {
    let row = |name: &str, totals: Totals| {
        let Totals { requests, new, changed, unchanged, gone, blocked, failed, deferred, .. } = totals;
        let counts = [requests, new, changed, unchanged, gone, blocked, failed, deferred];
        std::array::from_fn(
            |column| if column == 0 { name.to_owned() } else { counts[column - 1].to_string() },
        )
    };
    let is_eventful =
        |totals: Totals| totals.new + totals.changed + totals.gone + totals.blocked + totals.failed > 0;
    let sites = report
        .sites
        .iter()
        .filter(|site| report.sites.len() <= MOST_SITES_LISTED || is_eventful(site.totals));
    let total = (report.sites.len() != 1).then(|| row("total", report.totals));
    let header = ["site", "requests", "new", "changed", "unchanged", "gone", "blocked", "failed", "deferred"];
    let mut lines = vec![table(header, sites.map(|site| row(&site.site, site.totals)).chain(total))];
    if !report.skipped.is_empty() {
        let counts = report
            .skipped
            .iter()
            .map(|(reason, count)| format!("{count} {}", reason.to_string().replace('_', " ")));
        lines.push(format!("Links skipped: {}", counts.collect::<Vec<_>>().join(", ")));
    }
    lines.extend(report.warnings.iter().map(|warning| format!("Alarm: {}", one_line(warning))));
    let is_in_run =
        |task: &&TodoItem| report.sites.binary_search_by(|site| site.site.cmp(&task.site)).is_ok();
    for TodoItem { site, health, detail, command, .. } in report.todo.iter().filter(is_in_run) {
        lines.push(format!("To do: {site} is {health}: {}", one_line(detail)));
        lines.extend(command.iter().map(|command| format!("  {command}")));
    }
    lines.extend(
        report
            .sites
            .iter()
            .flat_map(|site| site.notes.iter().map(|note| format!("{}: {}", site.site, one_line(note)))),
    );
    let (time, folder) =
        (report.finished_at.since(report.started_at), report::folder(&config.data, report.run));
    lines.push(format!(
        "Run {} took {}. Its report is {}",
        report.run,
        roughly(time),
        folder.join("report.html").display()
    ));
    lines.join("\n")
}

fn show_plan(plan: &crawl::Forecast, as_json: bool) -> anyhow::Result<ExitCode> {
    if as_json {
        print_json(plan)?;
        return Ok(ExitCode::SUCCESS);
    }
    let length = |seconds| roughly(Duration::from_secs(seconds));
    let rows = plan.sites.iter().map(|visit| {
        let remark = match (visit.requests, visit.first_visit) {
            (0, _) => "left out, unless others leave time",
            (_, true) => "first visit, so its size is a guess",
            (_, false) => "",
        };
        [visit.site.clone(), visit.requests.to_string(), length(visit.seconds), remark.to_owned()]
    });
    let mut text = table(["site", "requests", "time", ""], rows);
    text += &format!(
        "\nAbout {} requests, taking about {}. Nothing was sent.",
        plan.requests,
        length(plan.seconds)
    );
    if !plan.checks_all_in_28_days {
        text += "\nThis budget is too small to check every URL at least every 28 days.";
    }
    print(&text)?;
    Ok(ExitCode::SUCCESS)
}
