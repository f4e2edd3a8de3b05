//! `gleaner allowlist import-schools`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::saved;
use crate::cli::exit::Usage;
use crate::cli::output::print;
use crate::config::{Allowlist, HostPattern};
use crate::maintain::register::{self, School};
use crate::maintain::schools::{Import, Reason, SchoolFilter};

/// More schools than this, skipped for one reason, are listed only when asked for.
const MOST_NAMED: usize = 20;

#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  gleaner allowlist import-schools edubasealldata.csv --authority Kent --type special"
)]
pub struct Args {
    /// The register of establishments from Get Information about Schools, as CSV
    file: PathBuf,
    /// Take only this authority's schools, by its DfE code or its name (may be repeated)
    #[arg(long = "authority", value_name = "CODE|NAME")]
    authorities: Vec<String>,
    /// Take only schools whose type, or group of types, has these words in it (may be repeated)
    #[arg(long = "type", value_name = "WORDS")]
    types: Vec<String>,
    /// List this document host for each school taken (may be repeated)
    #[arg(long = "document-host", value_name = "HOST")]
    document_hosts: Vec<HostPattern>,
    /// Print the entries that would be added, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Name every school that was skipped
    // It stands in for the global flag, so it has the same type.
    #[arg(long, short, action = clap::ArgAction::Count)]
    verbose: u8,
}

pub fn run(path: &Path, args: Args) -> anyhow::Result<ExitCode> {
    let allowlist = Allowlist::load(path)?;
    let register = register::read(&args.file)?;
    let filter = SchoolFilter {
        authorities: args.authorities,
        types: args.types,
        document_hosts: args.document_hosts,
    };
    let import = Import::of(&register, &filter, &allowlist).map_err(Usage)?;
    let counts = format!("{} of {} schools", import.added.len(), register.len());
    let filling = match import.filled_in.len() {
        0 => String::new(),
        count => format!(", with codes and types for {count} already listed"),
    };
    let mut lines = Vec::new();
    if args.dry_run {
        lines.extend(import.added.iter().map(ToString::to_string));
        lines.push(format!("Would add {counts}{filling}."));
    } else {
        lines.push(format!("Added {counts}{filling}.{}", saved(&import.save(path)?)));
    }
    for (&reason, schools) in &import.skipped {
        lines.push(format!("Skipped {}: {reason}", schools.len()));
        let named = if args.verbose > 0 {
            usize::MAX
        } else if reason.needs_a_look() {
            MOST_NAMED
        } else {
            0
        };
        lines.extend(schools.iter().take(named).map(|school| describe(school, reason)));
        if named > 0 && schools.len() > named {
            lines.push(format!("  and {} more, which --verbose names", schools.len() - named));
        }
    }
    print(&lines.join("\n"))?;
    Ok(ExitCode::SUCCESS)
}

fn describe(school: &School, reason: Reason) -> String {
    let which = school.urn.map_or_else(|| format!("line {}", school.line), |urn| urn.to_string());
    let detail = if matches!(reason, Reason::NotOpen | Reason::ClosedSince) {
        &school.status
    } else {
        &school.website
    };
    format!("  {which}  {:.100}  {detail:.100}", school.name).trim_end().to_owned()
}
