//! `gleaner allowlist add`.

use std::path::Path;
use std::process::ExitCode;

use url::Url;

use super::saved;
use crate::cli::exit::Usage;
use crate::cli::output::print;
use crate::config::{Allowlist, Config, HostPattern, Job, Site, SiteKind, WebAddress};
use crate::maintain::edit::{self, NewSite, SiteEdit};
use crate::maintain::suggest::{SuggestionKind, suggestions};
use crate::store::Store;

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  \
    gleaner allowlist add helpline --name \"A helpline\" --kind organisation --start https://example.org/send\n  \
    gleaner allowlist add kent --document-host cdn.example.org\n  \
    gleaner allowlist add --suggested move")]
pub struct Args {
    /// The id of a new site, or of one to add to
    #[arg(required_unless_present = "suggested")]
    id: Option<String>,
    /// A new site's name
    #[arg(long)]
    name: Option<String>,
    /// A new site's kind: council, national, school, ombudsman or organisation
    #[arg(long)]
    kind: Option<SiteKind>,
    /// A new site's job: harvest (the default), audit, monitor or profile
    #[arg(long)]
    job: Option<Job>,
    /// An address to start from (may be repeated)
    #[arg(long, value_name = "URL", value_parser = web_address)]
    start: Vec<Url>,
    /// The start URL whose place --start takes
    #[arg(long, value_name = "URL", value_parser = web_address, requires = "start")]
    replacing: Option<Url>,
    /// A further host whose pages belong to the site (may be repeated)
    #[arg(long = "host", value_name = "HOST")]
    hosts: Vec<HostPattern>,
    /// A host from which only linked documents are taken (may be repeated)
    #[arg(long = "document-host", value_name = "HOST")]
    document_hosts: Vec<HostPattern>,
    /// Accept every suggestion of this kind, or only those for the site named (may be repeated)
    #[arg(long, value_name = "KIND", conflicts_with_all = ["name", "kind", "job", "start", "hosts", "document_hosts"])]
    suggested: Vec<SuggestionKind>,
}

fn web_address(text: &str) -> Result<Url, String> {
    text.parse().map(|WebAddress(url)| url)
}

pub fn run(config: &Path, path: &Path, args: Args) -> anyhow::Result<ExitCode> {
    let allowlist = Allowlist::load(path)?;
    let id = args.id.as_deref().unwrap_or_default();
    let news = match allowlist.named(id) {
        _ if !args.suggested.is_empty() => accept(&Config::load(config)?, &allowlist, &args)?,
        Ok(site) => {
            let files = edit::change_site(path, id, &changes_to(site, &args)?)?;
            format!("Changed `{}`.{}", site.id, saved(&files))
        }
        Err(unknown) => {
            let advice = || Usage(format!("{unknown} To add a new one, give --name, --kind and --start."));
            let files = edit::add_site(path, &new_site(id, &args).ok_or_else(advice)?)?;
            format!(
                "Added `{id}`. Try it with `gleaner allowlist check --online --site {id}`.{}",
                saved(&files)
            )
        }
    };
    print(&news)?;
    Ok(ExitCode::SUCCESS)
}

fn new_site(id: &str, args: &Args) -> Option<NewSite> {
    args.start.first()?;
    Some(NewSite {
        id: id.to_owned(),
        name: args.name.clone()?,
        kind: args.kind?,
        job: args.job.unwrap_or_default(),
        start: args.start.clone(),
        hosts: args.hosts.clone(),
        document_hosts: args.document_hosts.clone(),
        facts: Vec::new(),
    })
}

fn changes_to(site: &Site, args: &Args) -> Result<Vec<SiteEdit>, Usage> {
    let id = &site.id;
    if args.name.is_some() || args.kind.is_some() || args.job.is_some() {
        return Err(Usage(format!(
            "`{id}` is listed already. Choose another id, or leave out --name, --kind and --job to add to it."
        )));
    }
    let mut changes: Vec<_> = args.start.iter().cloned().map(SiteEdit::AddStart).collect();
    if let Some((from, to)) = args.replacing.clone().zip(args.start.first().cloned()) {
        changes[0] = SiteEdit::MoveStart { from, to };
    }
    changes.extend(args.hosts.iter().cloned().map(SiteEdit::AddHost));
    changes.extend(args.document_hosts.iter().cloned().map(SiteEdit::AddDocumentHost));
    if changes.is_empty() {
        return Err(Usage(format!("say what to add to `{id}`, with --start, --host or --document-host.")));
    }
    Ok(changes)
}

fn accept(config: &Config, allowlist: &Allowlist, args: &Args) -> anyhow::Result<String> {
    allowlist.select(args.id.as_slice()).map_err(Usage)?;
    let mut found = suggestions(allowlist, &Store::open(&config.data)?)?;
    found.retain(|suggestion| {
        args.suggested.contains(&suggestion.kind)
            && args.id.as_ref().is_none_or(|id| id.eq_ignore_ascii_case(&suggestion.site.id))
    });
    let files = edit::accept(&config.allowlist, &found)?;
    let done: String =
        found.iter().map(|found| found.change.command(&config.path, &found.site.id) + "\n").collect();
    Ok(format!("{done}Suggestions accepted: {}.{}", found.len(), saved(&files)))
}
