//! `gleaner mute` and `gleaner retry`.

use std::process::ExitCode;

use super::exit::Usage;
use super::output::print;
use crate::config::{Allowlist, Config, Site, Tense, parse_period};
use crate::estate::{self, Estate, Remedy};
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

fn listed<'a>(allowlist: &'a Allowlist, id: &str) -> Result<&'a Site, Usage> {
    allowlist.site(id).ok_or_else(|| Usage(allowlist.no_such_site(id)))
}

pub fn mute(config: &Config, args: &MuteArgs) -> anyhow::Result<ExitCode> {
    let (allowlist, now, zone) =
        (Allowlist::load(&config.allowlist)?, Clock::system().now(), config.schedule.timezone);
    let id = &listed(&allowlist, &args.site)?.id;
    let until = args
        .until
        .as_ref()
        .map(|text| parse_period(text, Tense::Future, now, zone))
        .transpose()
        .map_err(Usage)?;
    let until = until.map(|period| period.start);
    let day = until.map(|until| until.utc().with_timezone(&zone).format("%-d %b %Y %H:%M").to_string());
    if until.is_some_and(|until| until <= now) {
        return Err(
            Usage(format!("{} has passed. Give --until a later date.", day.unwrap_or_default())).into()
        );
    }
    let store = Store::open(&config.data)?;
    let estate = Estate::survey(config, &allowlist, &store, now)?;
    let site = estate.site(id).ok_or_else(|| Usage(allowlist.no_such_site(id)))?;
    let news = if args.off {
        store.save_mute(id, None)?;
        format!("`{id}` is not muted.")
    } else if estate::mute(&store, site, until)? {
        let limit = day.map(|day| format!(", until {day}")).unwrap_or_default();
        format!(
            "`{id}` is off the to-do list while its health stays {}{limit}. It is still crawled.",
            site.health
        )
    } else {
        format!("`{id}` is not on the to-do list, as its health is {}. Nothing was changed.", site.health)
    };
    print(&news)?;
    Ok(ExitCode::SUCCESS)
}

pub fn retry(config: &Config, args: &RetryArgs) -> anyhow::Result<ExitCode> {
    let allowlist = Allowlist::load(&config.allowlist)?;
    let site = listed(&allowlist, &args.site)?;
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
