//! `gleaner explain`.

use std::process::ExitCode;

use super::output::{print, print_json};
use crate::config::{Allowlist, Config, WebAddress};
use crate::crawl::{self, Explanation};
use crate::safe_text::one_line;
use crate::store::Store;
use crate::time::Timestamp;

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  gleaner explain https://www.example.org/send/transport")]
pub struct Args {
    url: WebAddress,
    /// Print a line of JSON for each site that it concerns
    #[arg(long)]
    json: bool,
}

pub fn run(config: &Config, args: &Args) -> anyhow::Result<ExitCode> {
    let (allowlist, store) = (Allowlist::load(&config.allowlist)?, Store::open_if_made(&config.data)?);
    let explanations = crawl::explain(config, &allowlist, store.as_ref(), &args.url.0)?;
    if args.json {
        explanations.iter().try_for_each(print_json)?;
    } else {
        print(&explanations.iter().map(in_words).collect::<Vec<_>>().join("\n"))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn in_words(why: &Explanation) -> String {
    let joined = |parts: &[Option<String>]| {
        Some(parts.iter().flatten().cloned().collect::<Vec<_>>().join(", ")).filter(|text| !text.is_empty())
    };
    let verdict = if why.in_scope { "in scope" } else { "out of scope" };
    let state = why.state.map(|state| state.to_string());
    let outcome =
        [why.outcome.map(|it| it.to_string()), why.reason.map(|it| it.to_string()), why.detail.clone()];
    let link = match why.unlinked_since {
        Some(since) => {
            Some(format!("gone: nothing on the site linked to it on {}, or has since", since.day()))
        }
        None => why.link_has_gone.then(|| "gone from that page".to_owned()),
    };
    let or_never =
        |at: Option<Timestamp>| why.state.map(|_| at.map_or_else(|| "never".to_owned(), Timestamp::minute));
    let facts = [
        ("Site", why.site.clone()),
        ("Scope", Some(format!("{verdict}: {}", why.rule))),
        (
            "Found on",
            joined(&[why.found_on.clone(), why.link_text.as_ref().map(|text| format!("as \"{text}\""))]),
        ),
        ("Link", link),
        ("robots.txt", why.robots.clone()),
        ("State", joined(&[state, why.gone_reason.map(|it| it.to_string()), why.moved_to.clone()])),
        ("Last outcome", joined(&outcome)),
        ("Trouble since", why.since.map(Timestamp::minute)),
        ("Last attempt", or_never(why.last_tried)),
        ("Last success", or_never(why.last_success)),
    ];
    let lines =
        facts.into_iter().filter_map(|(name, fact)| Some(format!("  {name:<13} {}\n", one_line(&fact?))));
    format!("{}\n{}", why.url, lines.collect::<String>())
}
