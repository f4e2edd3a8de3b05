//! `gleaner mute` and `gleaner retry`.

use std::process::ExitCode;

use super::exit::Usage;
use super::output::print;
use crate::config::{Allowlist, Config};
use crate::estate::{self, Estate, MuteEnd, Remedy};
use crate::store::Store;
use crate::time::Clock;

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  gleaner mute kent\n  gleaner mute kent --until \"1 March\"")]
pub struct MuteArgs {
    /// The site's id
    site: String,
    /// Put it back on this day, if its health has not changed by then
    #[arg(long, value_name = "DATE")]
    until: Option<String>,
    /// Put it back now
    #[arg(long, conflicts_with = "until")]
    off: bool,
}

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  gleaner retry kent")]
pub struct RetryArgs {
    /// The site's id
    site: String,
}

pub fn mute(config: &Config, args: &MuteArgs) -> anyhow::Result<ExitCode> {
    let (allowlist, now) = (Allowlist::load(&config.allowlist)?, Clock::system().now());
    let id = &allowlist.named(&args.site).map_err(Usage)?.id;
    let until =
        args.until.as_ref().map(|text| MuteEnd::parse(text, config, now)).transpose().map_err(Usage)?;
    let store = Store::open(&config.data)?;
    if args.off {
        let was_muted = store.muted_sites()?.contains(id);
        store.save_mute(id, None)?;
        print(&match was_muted {
            true => format!("`{id}` is no longer muted."),
            false => format!("`{id}` was not muted. Nothing was changed."),
        })?;
        return Ok(ExitCode::SUCCESS);
    }
    let health = estate::mute(&store, &Estate::survey(config, &allowlist, &store, now)?, id, until)?;
    let limit = until.map(|until| format!(", until {until}")).unwrap_or_default();
    print(&match health.needs_a_person() {
        true => format!(
            "`{id}` is off the to-do list while its health stays {health}{limit}. It is still crawled."
        ),
        false => format!("`{id}` is not on the to-do list, as its health is {health}. Nothing was changed."),
    })?;
    Ok(ExitCode::SUCCESS)
}

pub fn retry(config: &Config, args: &RetryArgs) -> anyhow::Result<ExitCode> {
    let allowlist = Allowlist::load(&config.allowlist)?;
    let site = allowlist.named(&args.site).map_err(Usage)?;
    let lifted = estate::retry(&Store::open(&config.data)?, site, Clock::system().now())?;
    let done = match lifted {
        0 => format!("We hold nothing back on `{}`.", site.id),
        _ => format!("Our holds on `{}` are lifted.", site.id),
    };
    print(&format!(
        "{done} The next crawl asks again. To ask now:\n  {}",
        Remedy::Crawl.command(config, &site.id)
    ))?;
    Ok(ExitCode::SUCCESS)
}
