//! `gleaner purge`.

use std::process::ExitCode;

use anyhow::Context;

use super::exit::Usage;
use super::output::{print, tell};
use crate::config::{Config, Exclusion, ExclusionWatch, Exclusions, HostPattern};
use crate::maintain::exclude::host_of;
use crate::report;
use crate::store::{CrawlLock, Holdings, Store};
use crate::time::Clock;

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  gleaner purge example.org")]
pub struct Args {
    /// The host, or any address on it. Its subdomains and its `www.` twin are covered too
    #[arg(value_parser = host_of)]
    host: HostPattern,
    /// Do not ask for confirmation
    #[arg(long, short)]
    yes: bool,
}

pub fn run(config: &Config, args: Args) -> anyhow::Result<ExitCode> {
    let (store, now, name) = (Store::open(&config.data)?, Clock::system().now(), args.host.name.clone());
    let covered = Exclusions::of(args.host.clone());
    let is_excluded = ExclusionWatch::new(&config.allowlist).current().covering(&name).is_some();
    let Holdings { hosts, urls, versions } = store.holdings(&covered)?;
    if hosts.is_empty() && !is_excluded {
        return Err(Usage(format!("nothing is stored from {name}. Check its spelling.")).into());
    }
    let more = if hosts.len() > 10 { format!(" and {} more hosts", hosts.len() - 10) } else { String::new() };
    let listed = if hosts.is_empty() { name.clone() } else { hosts[..hosts.len().min(10)].join(", ") };
    let what = format!("everything from {listed}{more} (pages and documents: {urls}; versions: {versions})");
    if !args.yes {
        confirm(&format!(
            "This erases {what} and our log of requests to it, and keeps the host excluded. It cannot be undone."
        ))?;
    }
    // Otherwise the next crawl would fetch it all again.
    if !is_excluded {
        let exclusion = Exclusion { host: args.host, reason: format!("Purged on {}", now.day()) };
        let unwritable = || format!("cannot add to {}", config.allowlist.display());
        let file = exclusion.append_to(&config.allowlist).with_context(unwritable)?;
        tell(&format!("{name} is now excluded, in {}.", file.display()));
    }
    let _lock =
        CrawlLock::take(&config.data, now).context("nothing is erased yet. Purge again after the crawl")?;
    let erase = || {
        store.erase(&covered, now)?;
        report::redact(&store, &config.data, &covered)?;
        anyhow::Ok(store.scrub()?)
    };
    erase().context("the purge is not complete. Run it again")?;
    print(&format!(
        "Erased {what}, and our requests to it from the log.\nThe change feed keeps only the addresses, to say that they have gone.\n\
         Backups, earlier exports and emails already sent are not changed."
    ))?;
    Ok(ExitCode::SUCCESS)
}

fn confirm(warning: &str) -> anyhow::Result<()> {
    tell(&format!("{warning}\nType yes to go on:"));
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer)?;
    if ["y", "yes"].contains(&answer.trim().to_ascii_lowercase().as_str()) {
        return Ok(());
    }
    Err(Usage("nothing was erased. Answer yes, or pass --yes.".into()).into())
}
