//! Arguments, wiring and exit codes.

mod allowlist;
mod bot_page;
mod completions;
mod coverage;
mod crawl;
mod demo;
mod destination;
mod exclude;
mod exit;
mod explain;
mod export;
mod extract;
mod filter;
mod findings;
mod harvest;
mod history;
mod init;
mod logging;
mod output;
mod progress;
mod purge;
mod relay;
mod report;
mod requests;
mod scan;
mod schedule;
mod search;
mod serve;
mod status;
mod styled;
mod todo;
mod upkeep;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::config::{Allowlist, Config};

#[derive(Parser)]
#[command(version, about, after_help = "To see it work, with no set-up and no internet:\n  gleaner demo")]
struct Cli {
    /// The settings file
    #[arg(
        long,
        global = true,
        value_name = "FILE",
        default_value = "gleaner.toml",
        overrides_with = "config"
    )]
    config: PathBuf,
    /// Log what is being done to standard error. Give it twice to see every request
    #[arg(long, short, global = true, action = clap::ArgAction::Count)]
    verbose: u8,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Harvest a built-in practice council twice, with no set-up and no internet
    Demo(demo::Args),
    /// Write gleaner.toml and, if there is none, the shipped allowlist
    Init(init::Args),
    /// Visit the allowlisted sites once, and send the report
    Crawl(crawl::Args),
    /// Stay up, and start a crawl as [schedule] says
    Schedule(schedule::Args),
    /// Show the last run, the to-do list and each site's health
    Status(status::Args),
    /// Show or send a run's report
    Report(report::Args),
    /// Take a site off the to-do list until its health changes
    Mute(todo::MuteArgs),
    /// Lift our own 30-day holds on a site, once its owner has let us in
    Retry(todo::RetryArgs),
    /// List the requests that were sent, the oldest first
    Requests(requests::Args),
    /// Write out the harvest, or what has changed in it
    Export(export::Args),
    /// Search the harvest
    Search(search::Args),
    /// Show how much each council's harvest holds on each topic
    Coverage(coverage::Args),
    /// List the versions of a page or a document
    History(history::HistoryArgs),
    /// Show a change to a page or a document, word by word
    Diff(history::DiffArgs),
    /// Run the web console
    Serve(serve::Args),
    /// Print the text of local files, as a crawl reads them
    Extract(extract::Args),
    /// Say why a URL is in the harvest or out of it
    Explain(explain::Args),
    /// Stop all requests to a host, in a running crawl too
    Exclude(exclude::Args),
    /// Erase what is stored from a host, on its owner's request
    Purge(purge::Args),
    /// Check and edit the allowlist
    Allowlist(allowlist::Args),
    /// Print the public page about this crawler, from the settings in force
    BotPage(bot_page::Args),
    /// Write a consistent copy of the store, even during a crawl
    Backup(upkeep::BackupArgs),
    /// Check the store, and every stored body against its hash
    Verify(upkeep::VerifyArgs),
    /// Show how one page looks in search results and link previews, and what is wrong
    Scan(scan::Args),
    /// Show what the audit, monitor and profile jobs have found
    Findings(findings::Args),
    /// Print the script that completes these commands in a shell
    Completions(completions::Args),
    #[command(hide = true)]
    Worker,
}

pub fn run() -> ExitCode {
    let cli = Cli::parse();
    let ended = match cli.command {
        Command::Worker => crate::worker::serve().map(|()| ExitCode::SUCCESS).map_err(Into::into),
        command => {
            logging::start(cli.verbose);
            on_runtime(dispatch(command, cli.config))
        }
    };
    ended.unwrap_or_else(|error| exit::report(&error))
}

fn on_runtime(command: impl Future<Output = anyhow::Result<ExitCode>>) -> anyhow::Result<ExitCode> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let ended = runtime.block_on(command);
    // A name lookup or a mail server that hangs must not hold up an interrupted crawl.
    runtime.shutdown_background();
    ended
}

async fn dispatch(command: Command, config: PathBuf) -> anyhow::Result<ExitCode> {
    let settings = || Config::load(&config);
    match command {
        Command::Demo(args) => demo::run(args).await,
        Command::Init(args) => init::run(&config, args),
        Command::Crawl(args) => crawl::run(&config, args).await,
        Command::Schedule(args) => schedule::run(&config, &args).await,
        Command::Status(args) => status::run(&settings()?, &args),
        Command::Report(args) => report::run(&settings()?, &args).await,
        Command::Mute(args) => todo::mute(&settings()?, &args),
        Command::Retry(args) => todo::retry(&settings()?, &args),
        Command::Requests(args) => requests::run(&settings()?, &args),
        Command::Export(args) => export::run(&settings()?, &args),
        Command::Search(args) => search::run(&settings()?, &args),
        Command::Coverage(args) => coverage::run(&settings()?, &args),
        Command::History(args) => history::history(&settings()?, &args),
        Command::Diff(args) => history::diff(&settings()?, &args),
        Command::Serve(args) => serve::run(settings()?, args).await,
        Command::Extract(args) => extract::run(args).await,
        Command::Explain(args) => explain::run(&settings()?, &args),
        Command::Exclude(args) => exclude::run(&settings()?, args),
        Command::Purge(args) => purge::run(&settings()?, args),
        Command::Allowlist(args) => allowlist::run(&config, args).await,
        Command::BotPage(args) => bot_page::run(&settings()?, &args),
        Command::Backup(args) => upkeep::backup(&settings()?, &args),
        Command::Verify(_) => upkeep::verify(&settings()?),
        Command::Scan(args) => scan::run(&settings()?, args).await,
        Command::Findings(args) => findings::run(&settings()?, &args),
        Command::Completions(args) => completions::run(&args),
        Command::Worker => unreachable!("a worker needs no runtime"),
    }
}

/// The id of a site on the allowlist, as it is spelt there.
fn listed_site(config: &Config, id: &str) -> anyhow::Result<String> {
    Ok(Allowlist::load(&config.allowlist)?.named(id).map_err(exit::Usage)?.id.clone())
}
