//! `gleaner allowlist check`.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::ExitCode;
use std::rc::Rc;

use futures_util::{StreamExt, stream};
use serde_json::json;

use crate::cli::exit::{self, Usage};
use crate::cli::output::{print, print_json, tell};
use crate::config::{Allowlist, Config, Site};
use crate::crawl::gate_outside_a_run;
use crate::discover::relevance::Vocabulary;
use crate::fetch::Network;
use crate::maintain::check::mistakes;
use crate::maintain::online::{Probe, Prober, StartStatus};
use crate::safe_text::one_line;
use crate::store::{CrawlLock, Store};
use crate::worker::Pool;

#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  gleaner allowlist check\n  gleaner allowlist check --online --site kent"
)]
pub struct Args {
    /// Also ask for each start page, and report those that are dead, moved, blocked or not about SEND
    #[arg(long)]
    online: bool,
    /// Check only this site (may be repeated)
    #[arg(long = "site", value_name = "ID")]
    sites: Vec<String>,
    /// Print JSON Lines
    #[arg(long)]
    json: bool,
}

pub async fn run(config: &Path, allowlist: &Path, args: &Args) -> anyhow::Result<ExitCode> {
    let allowlist = Allowlist::load(allowlist)?;
    let sites = allowlist.select(&args.sites).map_err(Usage)?;
    let mut mistakes = mistakes(&allowlist);
    mistakes.retain(|mistake| args.sites.is_empty() || sites.iter().any(|site| site.id == mistake.site.id));
    for mistake in &mistakes {
        match args.json {
            true => print_json(
                &json!({ "site": mistake.site.id, "verdict": "mistake", "detail": mistake.message }),
            )?,
            false => print(&mistake.to_string())?,
        }
    }
    let mut summary = format!("Sites: {}. Mistakes: {}.", sites.len(), mistakes.len());
    if args.online {
        let counts = probe(&Config::load(config)?, &allowlist, &sites, args.json).await?;
        let counts: Vec<_> = counts.iter().map(|(verdict, count)| format!("{count} {verdict}")).collect();
        summary += &format!(" Start pages: {}.", counts.join(", "));
    }
    if args.json {
        tell(&summary)
    } else {
        print(&summary)?
    }
    Ok(if mistakes.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(exit::WRONG_INPUT) })
}

/// Prints each result as it comes, and counts them.
async fn probe(
    config: &Config,
    allowlist: &Allowlist,
    sites: &[&Site],
    as_json: bool,
) -> anyhow::Result<BTreeMap<StartStatus, usize>> {
    let network = Network::default();
    // Beside a crawl, a host would be asked at twice the promised pace.
    let _lock = CrawlLock::take(&config.data, network.clock.now())?;
    let prober = Prober {
        gate: &gate_outside_a_run(config, allowlist, Rc::new(Store::create(&config.data)?), network)?,
        workers: &Pool::new(std::env::current_exe()?, 1),
        vocabulary: &Vocabulary::load(config.vocabulary.as_deref())?,
    };
    let visits = stream::iter(sites).map(|site| prober.site(site, config.conduct(site.job)));
    let mut visits = visits.buffer_unordered(config.sites_at_once);
    let mut counts = BTreeMap::new();
    while let Some(probes) = visits.next().await {
        for Probe { site, start, verdict, detail, remedy } in probes? {
            *counts.entry(verdict).or_default() += 1;
            let command = remedy.map(|change| change.command(&config.path, &site.id));
            if as_json {
                print_json(
                    &json!({ "site": site.id, "url": start, "verdict": verdict, "detail": detail, "command": command }),
                )?;
            } else {
                let command = command.map(|command| format!("\n{:10}{command}", "")).unwrap_or_default();
                print(&format!("{verdict:<9} {}  {start}  {}{command}", site.id, one_line(&detail)))?;
            }
        }
    }
    prober.workers.close().await;
    Ok(counts)
}
