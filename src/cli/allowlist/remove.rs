//! `gleaner allowlist remove`.

use std::path::Path;
use std::process::ExitCode;

use super::saved;
use crate::cli::output::print;
use crate::maintain::edit;

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  gleaner allowlist remove school-100001")]
pub struct Args {
    /// The site's id
    id: String,
}

pub fn run(path: &Path, args: &Args) -> anyhow::Result<ExitCode> {
    let files = edit::remove_site(path, &args.id)?;
    print(&format!("Removed `{}`. No later run will visit it.{}", args.id, saved(&files)))?;
    Ok(ExitCode::SUCCESS)
}
