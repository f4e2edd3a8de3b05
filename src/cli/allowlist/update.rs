//! `gleaner allowlist update`.

use std::path::Path;
use std::process::ExitCode;

use super::saved;
use crate::cli::output::print;
use crate::maintain::update::Update;

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  gleaner allowlist update --dry-run\n  gleaner allowlist update")]
pub struct Args {
    /// List what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(path: &Path, args: &Args) -> anyhow::Result<ExitCode> {
    let update = Update::of(path)?;
    let changed = update.changed.iter().map(|(id, keys)| format!("changed    {id}: {}", keys.join(", ")));
    let added = update.added.iter().map(|id| format!("new        {id}"));
    let held_back = update.held_back.iter().map(|(id, reason)| format!("held back  {id}: {reason}"));
    let mut lines: Vec<_> = changed.chain(added).chain(held_back).collect();
    let counts = format!(
        "New sites: {}. Changed: {}. Held back: {}.",
        update.added.len(),
        update.changed.len(),
        update.held_back.len()
    );
    let ending = if args.dry_run { " Nothing was written.".to_owned() } else { saved(&update.save()?) };
    lines.push(counts + &ending);
    print(&lines.join("\n"))?;
    Ok(ExitCode::SUCCESS)
}
