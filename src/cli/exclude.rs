//! `gleaner exclude`.

use std::process::ExitCode;

use super::output::print;
use crate::config::{Config, HostPattern};
use crate::maintain::exclude::{exclude, host_of};
use crate::time::Clock;

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  gleaner exclude example.org --reason \"The owner asked on 3 March\"")]
pub struct Args {
    /// The host, or any address on it. Its subdomains and its `www.` twin are covered too
    #[arg(value_parser = host_of)]
    host: HostPattern,
    /// Why, for whoever reads the allowlist
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
}

pub fn run(config: &Config, args: Args) -> anyhow::Result<ExitCode> {
    print(&exclude(config, args.host, args.reason, Clock::system().now())?)?;
    Ok(ExitCode::SUCCESS)
}
