//! `gleaner coverage`.

use std::process::ExitCode;

use strum::EnumCount;

use super::exit::Usage;
use super::harvest;
use super::output::{print, print_json, table, tell};
use crate::catalogue::coverage::Coverage;
use crate::catalogue::topic::Topic;
use crate::config::{Allowlist, Config};

/// The topics come between `held` and `note`, in their usual order.
const HEADER: [&str; Topic::COUNT + 3] = [
    "site", "held", "EHC", "SEN", "special", "early", "health", "care", "breaks", "travel", "adult",
    "budget", "appeal", "advice", "note",
];

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  gleaner coverage\n  gleaner coverage --site kent --json")]
pub struct Args {
    /// Only this site, whatever its kind
    #[arg(long, value_name = "ID")]
    site: Option<String>,
    /// Print a line of JSON for each council
    #[arg(long)]
    json: bool,
}

pub fn run(config: &Config, args: &Args) -> anyhow::Result<ExitCode> {
    let (store, allowlist) = (harvest::open(config)?, Allowlist::load(&config.allowlist)?);
    let only = args.site.as_ref().map(|id| allowlist.named(id)).transpose().map_err(Usage)?;
    let only = only.map(|site| site.id.as_str());
    let councils = Coverage::of_councils(&allowlist, only, |site| store.topic_tally(site))?;
    if councils.is_empty() {
        tell("The allowlist has no councils to harvest. --site shows any other site.");
    } else if args.json {
        councils.iter().try_for_each(print_json)?;
    } else {
        print(&table(HEADER, councils.iter().map(row)))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn row(council: &Coverage) -> [String; HEADER.len()] {
    let missing: Vec<&str> = council.missing.iter().map(|topic| topic.into()).collect();
    let note = match (council.is_small, missing.join(", ")) {
        _ if council.held == 0 => "nothing is held".to_owned(),
        (true, topics) if topics.is_empty() => "small".to_owned(),
        (false, topics) if topics.is_empty() => String::new(),
        (true, topics) => format!("small; missing {topics}"),
        (false, topics) => format!("missing {topics}"),
    };
    let counts = [&council.held].into_iter().chain(council.topics.values()).map(u64::to_string);
    let mut cells = [council.site.to_owned()].into_iter().chain(counts).chain([note]);
    std::array::from_fn(|_| cells.next().unwrap_or_default())
}
