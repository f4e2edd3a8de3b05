//! `gleaner allowlist`.

mod add;
mod check;
mod import;
mod remove;
mod suggest;
mod update;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crate::config::Config;

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  gleaner allowlist check\n  gleaner allowlist suggest")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Find mistakes in the allowlist
    Check(check::Args),
    /// Add a site, add to one, or accept suggestions
    Add(add::Args),
    /// Remove a site
    Remove(remove::Args),
    /// Take what is new in the shipped list, and keep your own edits
    Update(update::Args),
    /// List the changes that crawls have given grounds for
    Suggest(suggest::Args),
    /// Add schools from the Department for Education's register
    ImportSchools(import::Args),
}

pub async fn run(config: &Path, args: Args) -> anyhow::Result<ExitCode> {
    // Editing the allowlist sends nothing, so it need not wait for the identity to be filled in.
    let allowlist = || Config::allowlist_in(config);
    match args.command {
        Command::Check(args) => check::run(config, &allowlist()?, &args).await,
        Command::Add(args) => add::run(config, &allowlist()?, args),
        Command::Remove(args) => remove::run(&allowlist()?, &args),
        Command::Update(args) => update::run(&allowlist()?, &args),
        Command::Suggest(args) => suggest::run(&Config::load(config)?, &args),
        Command::ImportSchools(args) => import::run(&allowlist()?, args),
    }
}

/// A further line for each file that was written.
fn saved(files: &[PathBuf]) -> String {
    crate::maintain::edit::saved(files, '\n')
}
