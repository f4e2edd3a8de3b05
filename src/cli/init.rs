//! `gleaner init`.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, bail};

use super::exit::Usage;
use super::output::print;
use crate::config::{Allowlist, Config, Source, replace_file};
use crate::maintain::{shipped, starter};

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  \
    gleaner init --token ExampleBot --info-url https://example.org/bot --contact crawler@example.org")]
pub struct Args {
    /// Your crawler's name: one word, which is also looked for in robots.txt
    #[arg(long, value_name = "NAME", requires_all = ["info_url", "contact"])]
    token: Option<String>,
    /// The address of your page about it
    #[arg(long, value_name = "URL", requires = "token")]
    info_url: Option<String>,
    /// An email address at which site owners can reach you
    #[arg(long, value_name = "EMAIL", requires = "token")]
    contact: Option<String>,
}

/// Nothing that exists is overwritten.
pub fn run(config: &Path, args: Args) -> anyhow::Result<ExitCode> {
    let has_identity = args.token.is_some();
    let mut news = Vec::new();
    if !config.exists() {
        let [token, info_url, contact] =
            [args.token, args.info_url, args.contact].map(Option::unwrap_or_default);
        let source = Source::new(config, starter::config(&token, &info_url, &contact));
        if has_identity {
            Config::parse(&source).map_err(|mistake| Usage(mistake.message))?;
        }
        config
            .parent()
            .map_or(Ok(()), std::fs::create_dir_all)
            .and_then(|()| replace_file(config, &source.text))
            .with_context(|| format!("cannot write {}", config.display()))?;
        news.push(format!("Wrote {}.", config.display()));
    } else if has_identity {
        bail!(Usage(format!(
            "{} exists already, and was left alone. Edit its [identity] instead.",
            config.display()
        )));
    } else {
        news.push(format!("Kept {}, which exists already.", config.display()));
    }

    let allowlist = Config::allowlist_in(config)?;
    if Allowlist::files(&allowlist).is_ok_and(|files| !files.is_empty()) {
        news.push(format!(
            "Kept the allowlist in {}. `gleaner allowlist update` takes what is new in the shipped one.",
            allowlist.display()
        ));
    } else {
        shipped::install(&allowlist)?;
        let count = Allowlist::load(&allowlist)?.sites.len();
        news.push(format!(
            "Wrote {count} sites to {}. Their addresses have not been checked live.",
            allowlist.display()
        ));
    }

    news.push("\nNext:".into());
    if Config::load(config).is_err() {
        news.push(format!("  Fill in [identity] in {}. Nothing is sent without it.", config.display()));
    }
    news.push(NEXT_STEPS.into());
    print(&news.join("\n"))?;
    Ok(ExitCode::SUCCESS)
}

const NEXT_STEPS: &str = "  gleaner bot-page --format html     the page to publish at `info_url`
  gleaner allowlist check --online   finds start pages that are dead or have moved
  gleaner crawl --until 06:00        the first night";
