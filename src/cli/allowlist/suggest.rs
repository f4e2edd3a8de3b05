//! `gleaner allowlist suggest`.

use std::process::ExitCode;

use serde_json::json;

use crate::cli::exit::Usage;
use crate::cli::output::{print, print_json, tell};
use crate::config::{Allowlist, Config};
use crate::maintain::suggest::{Suggestion, SuggestionKind, suggestions};
use crate::safe_text::one_line;
use crate::store::Store;

const HEADINGS: [(SuggestionKind, &str); 4] = [
    (
        SuggestionKind::LocalOffer,
        "Local Offer pages (accept all with `gleaner allowlist add --suggested local-offer`)",
    ),
    (
        SuggestionKind::Move,
        "Start pages that have moved (accept all with `gleaner allowlist add --suggested move`)",
    ),
    (
        SuggestionKind::Platform,
        "Platforms' document hosts (accept all with `gleaner allowlist add --suggested platform`)",
    ),
    (SuggestionKind::Host, "Unlisted hosts (look at each before you accept it)"),
];

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  gleaner allowlist suggest --site kent")]
pub struct Args {
    /// List only this site's (may be repeated)
    #[arg(long = "site", value_name = "ID")]
    sites: Vec<String>,
    /// Print JSON Lines
    #[arg(long)]
    json: bool,
}

pub fn run(config: &Config, args: &Args) -> anyhow::Result<ExitCode> {
    let allowlist = Allowlist::load(&config.allowlist)?;
    let sites = allowlist.select(&args.sites).map_err(Usage)?;
    let mut found = suggestions(&allowlist, &Store::open(&config.data)?)?;
    found
        .retain(|suggestion| args.sites.is_empty() || sites.iter().any(|site| site.id == suggestion.site.id));
    if found.is_empty() {
        tell("The crawls so far have found nothing to suggest.");
    }
    let mut gap = "";
    for (kind, heading) in HEADINGS {
        let of_kind = found.iter().filter(|suggestion| suggestion.kind == kind);
        for (place, Suggestion { site, change, evidence, .. }) in of_kind.enumerate() {
            let command = change.command(&config.path, &site.id);
            if args.json {
                print_json(
                    &json!({ "site": site.id, "kind": kind, "evidence": evidence, "command": command }),
                )?;
                continue;
            }
            if place == 0 {
                print(&format!("{}{heading}", std::mem::replace(&mut gap, "\n")))?;
            }
            print(&format!("  {}: {}\n    {command}", site.id, one_line(evidence)))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
