//! `gleaner backup` and `gleaner verify`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::bail;

use super::exit::{self, Usage};
use super::output::print;
use crate::config::Config;
use crate::store::{self, Store, Verification};

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  gleaner backup /srv/backups/gleaner-$(date +%F).sqlite")]
pub struct BackupArgs {
    /// Where to write the copy
    file: PathBuf,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  gleaner verify")]
pub struct VerifyArgs {}

pub fn backup(config: &Config, args: &BackupArgs) -> anyhow::Result<ExitCode> {
    let (store, name) = (Store::open(&config.data)?, args.file.display());
    let own = config.data.join(store::FILE_NAME).canonicalize()?;
    // The prefix also covers the store's -wal and -shm files.
    let is_own =
        |file: PathBuf| file.as_os_str().as_encoded_bytes().starts_with(own.as_os_str().as_encoded_bytes());
    if args.file.canonicalize().is_ok_and(is_own) {
        bail!(Usage(format!("{name} is the store itself. Name another file.")));
    } else if args.file.is_dir() {
        bail!(Usage(format!("{name} is a folder. Name a file in it.")));
    } else if args.file.exists() && !args.force {
        bail!(Usage(format!("{name} exists already. Name another file, or add --force to replace it.")));
    }
    if let Some(folder) =
        std::path::absolute(&args.file)?.parent().filter(|it| matches!(it.try_exists(), Ok(false)))
    {
        bail!("cannot write {name}: the folder {} does not exist. Create it first.", folder.display());
    }
    store.back_up(&args.file)?;
    print(&format!("Copied the store to {name} ({}).", megabytes(args.file.metadata()?.len())))?;
    Ok(ExitCode::SUCCESS)
}

pub fn verify(config: &Config) -> anyhow::Result<ExitCode> {
    let Verification { bodies, bytes, faults } = Store::open(&config.data)?.verify();
    if faults.is_empty() {
        print(&format!(
            "The store is sound. Bodies that match their hashes: {bodies} ({}).",
            megabytes(bytes)
        ))?;
        return Ok(ExitCode::SUCCESS);
    }
    print(&format!(
        "{}\nThe store is damaged. Faults: {}. Restore it from a backup.",
        faults.join("\n"),
        faults.len()
    ))?;
    Ok(ExitCode::from(exit::FAILED))
}

fn megabytes(bytes: u64) -> String {
    format!("{:.1} MB", bytes as f64 / 1e6)
}
