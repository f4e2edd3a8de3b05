//! `gleaner schedule`: stays up, and starts each run as a process of its own, so that none can bring it down.

use std::path::Path;
use std::pin::pin;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, anyhow};
use rustix::process::{Pid, Signal, kill_process};
use tokio::process::Command;

use super::exit;
use super::output::{print, tell};
use crate::config::{self, Config};
use crate::plan::schedule::{Cron, is_too_late};
use crate::store::{self, CrawlLock, Store};
use crate::time::{Clock, Timestamp};
use crate::{crawl, report};

/// Timers stand still while a machine sleeps, so the wall clock and the settings are looked at this often.
const LOOK_EVERY: Duration = Duration::from_secs(10);
const RUNS_SHOWN: usize = 3;

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  gleaner --config /var/lib/gleaner/gleaner.toml schedule")]
pub struct Args {
    /// Also start a run at once
    #[arg(long)]
    now: bool,
    /// Print the next runs, and exit
    #[arg(long, conflicts_with = "now")]
    dry_run: bool,
}

/// The last settings that were free of mistakes.
struct Timetable {
    config: Config,
    cron: Cron,
}

impl Timetable {
    fn load(path: &Path) -> Result<Self, config::Error> {
        let config = Config::load(path)?;
        let Some((text, line)) = &config.schedule.cron else {
            return Err(config::Error::in_file(
                path,
                "has no `cron` under [schedule]. Add one, like cron = \"0 22 * * *\".",
            ));
        };
        let mistake =
            |cause| config::Error { line: Some(*line), ..config::Error::in_file(path, format!("{cause}")) };
        Ok(Self { cron: text.parse::<Cron>().map_err(mistake)?, config })
    }

    fn next_after(&self, now: Timestamp) -> anyhow::Result<Timestamp> {
        self.cron.next_after(now, self.config.schedule.timezone).context("the schedule has no more runs")
    }

    fn show(&self, moment: Timestamp) -> String {
        moment.utc().with_timezone(&self.config.schedule.timezone).format("%a %Y-%m-%d %H:%M %Z").to_string()
    }

    /// Whether a restart has cut into a run of all the sites whose night is not yet over.
    fn has_run_to_resume(&self, now: Timestamp) -> bool {
        let open = Store::open(&self.config.data).and_then(|store| store.open_run()).ok().flatten();
        open.is_some_and(|run| run.sites.is_empty() && run.deadline.is_some_and(|deadline| now < deadline))
    }
}

pub async fn run(path: &Path, args: &Args) -> anyhow::Result<ExitCode> {
    let mut stop = pin!(exit::interruption()?);
    let (clock, program) = (Clock::system(), std::env::current_exe()?);
    let mut timetable = Timetable::load(path)?;
    let runs = timetable.cron.runs_after(clock.now(), timetable.config.schedule.timezone).take(RUNS_SHOWN);
    print(&format!(
        "Next runs:{}",
        runs.map(|run| format!("\n  {}", timetable.show(run))).collect::<String>()
    ))?;
    if args.dry_run {
        return Ok(ExitCode::SUCCESS);
    }
    let mut is_due_now = args.now || timetable.has_run_to_resume(clock.now());
    let mut looked = clock.now();
    loop {
        let mistake = Timetable::load(path).map(|fresh| timetable = fresh).err();
        let now = clock.now();
        let due = if std::mem::take(&mut is_due_now) { now } else { timetable.next_after(looked)? };
        // If the clock is set back, what has been run is not run again.
        looked = looked.max(now);
        if due > now {
            tokio::select! {
                () = &mut stop => return Ok(ExitCode::SUCCESS),
                () = tokio::time::sleep(due.since(now).min(LOOK_EVERY)) => continue,
            }
        }
        let schedule = &timetable.config.schedule;
        // After a long sleep, only the latest of the runs missed can still be worth making.
        let due = timetable
            .cron
            .runs_after(due, schedule.timezone)
            .take_while(|&run| run <= now)
            .last()
            .unwrap_or(due);
        let outcome = if schedule.until.is_some_and(|until| is_too_late(due, now, until, schedule.timezone)) {
            Ok(Ending::Missed)
        } else if let Some(mistake) = mistake {
            Err(mistake.into())
        } else {
            crawl(&program, &timetable.config, &mut stop).await
        };
        let news = match outcome {
            Ok(Ending::Stopped) => return Ok(ExitCode::from(exit::INTERRUPTED)),
            Ok(Ending::Finished) => "finished".to_owned(),
            Ok(Ending::Failed) => "failed".to_owned(),
            Ok(Ending::Missed) => "was missed, as the machine slept until after its deadline".to_owned(),
            Ok(Ending::Busy(holder)) => format!("was skipped, as a crawl is already running ({holder})"),
            Err(error) => announce(&timetable.config, &error, clock.now()).await,
        };
        looked = looked.max(clock.now());
        let (due, next) = (timetable.show(due), timetable.show(timetable.next_after(looked)?));
        tell(&format!("The run of {due} {}. The next is at {next}.", news.trim_end_matches('.')));
    }
}

enum Ending {
    Finished,
    /// The crawl has said why, and emailed it.
    Failed,
    Missed,
    Busy(String),
    Stopped,
}

/// An error is a failure that the crawl had no chance to report itself.
async fn crawl(program: &Path, config: &Config, stop: impl Future<Output = ()>) -> anyhow::Result<Ending> {
    if let Err(store::Error::Locked(holder)) = CrawlLock::take(&config.data, Clock::system().now()) {
        return Ok(Ending::Busy(holder));
    }
    let mut command = Command::new(program);
    command.arg("--config").arg(&config.path).arg("crawl");
    command.args(
        [log::Level::Info, log::Level::Debug].iter().filter(|level| log::log_enabled!(**level)).map(|_| "-v"),
    );
    command.args(config.schedule.until.map(|until| format!("--until={until}")));
    let mut child = command.spawn().context("the crawl could not be started")?;
    let status = tokio::select! {
        biased;
        () = stop => {
            if let Some(pid) = child.id().and_then(|id| Pid::from_raw(id.cast_signed())) {
                // It fails only if the crawl has just ended.
                let _ = kill_process(pid, Signal::TERM);
            }
            child.wait().await?;
            return Ok(Ending::Stopped);
        }
        status = child.wait() => status?,
    };
    match status.code() {
        Some(0) => Ok(Ending::Finished),
        Some(_) => Ok(Ending::Failed),
        None => Err(anyhow!("the crawl died ({status})")),
    }
}

/// Emails a failure, and returns the words for the log.
async fn announce(config: &Config, error: &anyhow::Error, now: Timestamp) -> String {
    if let Err(unsent) = crawl::report_failure(config, error.as_ref(), now).await {
        tell(&format!("gleaner: {}", report::in_full(&unsent)));
    }
    format!("failed: {}", report::in_full(error.as_ref()))
}
