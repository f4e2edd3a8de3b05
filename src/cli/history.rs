//! `gleaner history` and `gleaner diff`.

use std::process::ExitCode;

use super::exit::Usage;
use super::harvest;
use super::output::{print, print_json, table, tell};
use super::styled::{Highlight, StyledText};
use crate::canonical::canonical;
use crate::config::{Config, WebAddress};
use crate::report::{Diff, Mark, NoDiff};
use crate::store::{GoneReason, Record, Store, Version};

#[derive(Debug, clap::Args)]
struct Subject {
    /// The address of a page or a document
    url: WebAddress,
    /// Whose copy to use, where several sites have one
    #[arg(long, value_name = "ID")]
    site: Option<String>,
}

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  gleaner history https://www.example.org/send/transport")]
pub struct HistoryArgs {
    #[command(flatten)]
    subject: Subject,
    /// Print a line of JSON for each version
    #[arg(long)]
    json: bool,
}

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  gleaner diff https://www.example.org/send/transport\n  \
    gleaner diff https://www.example.org/send/transport --from 1 --to 3")]
pub struct DiffArgs {
    #[command(flatten)]
    subject: Subject,
    /// The earlier version; by default, the one before the later
    #[arg(long, value_name = "VERSION")]
    from: Option<u32>,
    /// The later version; by default, the current one
    #[arg(long, value_name = "VERSION")]
    to: Option<u32>,
    /// Compare it with the edition that it replaces, even if it has changed since
    #[arg(long, conflicts_with_all = ["from", "to"])]
    editions: bool,
    /// Print it as JSON
    #[arg(long)]
    json: bool,
}

impl Subject {
    /// An address that only ever redirected stands for the one that it leads to.
    fn find(&self, config: &Config) -> anyhow::Result<(Store, Record)> {
        let store = harvest::open(config)?;
        let site = harvest::site(config, &store, self.site.as_deref())?;
        let best = |url| {
            let records = store.records_of_url(&canonical(url))?.into_iter();
            let wanted = records.filter(|record| site.as_ref().is_none_or(|site| *site == record.site));
            anyhow::Ok(
                wanted
                    .max_by_key(|record| (!record.is_excluded(), record.is_live(), record.standing.version)),
            )
        };
        let url = &self.url.0;
        let mut record = best(url.clone())?;
        let redirect = record.as_ref().filter(|record| record.standing.version == 0);
        if let Some(target) = redirect.and_then(|record| record.standing.moved_to.as_ref()?.parse().ok()) {
            record = best(target)?;
        }
        match record {
            Some(record) if record.is_excluded() => {
                Err(Usage(format!("{url} is excluded, so it is not shown.")).into())
            }
            Some(record) if record.standing.version > 0 => Ok((store, record)),
            _ => Err(Usage(format!("no version of {url} is stored. `gleaner explain` says why.")).into()),
        }
    }
}

pub fn history(config: &Config, args: &HistoryArgs) -> anyhow::Result<ExitCode> {
    let (store, record) = args.subject.find(config)?;
    let versions = store.versions(&record)?;
    if args.json {
        versions.iter().try_for_each(print_json)?;
        return Ok(ExitCode::SUCCESS);
    }
    let row = |version: Version| {
        let words = version.words_added.zip(version.words_removed);
        [
            version.number.to_string(),
            version.fetched_at.minute(),
            version.run.to_string(),
            words.map(|(added, removed)| format!("+{added} -{removed}")).unwrap_or_default(),
            version.bytes.to_string(),
            version.text_status.to_string(),
            version.title.unwrap_or_default(),
        ]
    };
    let standing = match (record.standing.gone_reason, &record.standing.moved_to) {
        (Some(GoneReason::Superseded), Some(by)) => format!("gone: superseded by {by}"),
        (_, Some(to)) => format!("gone: moved to {to}"),
        (Some(why), _) => format!("gone: {why}"),
        _ => record.standing.state.to_string(),
    };
    let rows = table(
        ["version", "fetched", "run", "words", "bytes", "text", "title"],
        versions.into_iter().map(row),
    );
    let replaced: String = store
        .earlier_editions(&record)?
        .iter()
        .map(|earlier| format!("It replaces {}\n", earlier.url))
        .collect();
    print(&format!("{} ({}, {standing})\n{replaced}\n{rows}", record.url, record.site))?;
    Ok(ExitCode::SUCCESS)
}

pub fn diff(config: &Config, args: &DiffArgs) -> anyhow::Result<ExitCode> {
    let (store, record) = args.subject.find(config)?;
    let diff = match args.editions && !record.is_retired() {
        true => Diff::with_earlier_edition(&store, &record)?,
        false => Diff::of(&store, &record, args.from, args.to)?,
    };
    match diff {
        Ok(diff) if args.json => print_json(&diff)?,
        Ok(diff) => in_words(&record, &diff).print()?,
        Err(unchanged @ (NoDiff::NothingEarlier(_) | NoDiff::NoOtherEdition)) => tell(&unchanged.to_string()),
        Err(fault) => return Err(Usage(format!("{fault} `gleaner history` lists them.")).into()),
    }
    Ok(ExitCode::SUCCESS)
}

/// The marks are there in colour too, for those who cannot tell red from green.
fn in_words(record: &Record, diff: &Diff) -> StyledText {
    let [from, to] =
        [&diff.from, &diff.to].map(|version| format!("{} ({})", version.number, version.fetched_at.day()));
    let mut text = StyledText::for_stdout();
    let (url, compared) = match &diff.editions {
        Some([earlier, later]) => (&later.url, format!("Replaces {}", earlier.url)),
        None => (&record.url, format!("Version {from} to {to}")),
    };
    text.add(Highlight::Bold, url.as_str());
    text.add(
        Highlight::Plain,
        &format!("\n{compared}: +{} -{} words\n", diff.words_added, diff.words_removed),
    );
    if diff.passages.is_empty() && diff.from.sha256 != diff.to.sha256 {
        text.add(Highlight::Plain, "The files differ, but not in any words that could be read.\n");
    }
    for passage in &diff.passages {
        text.add(Highlight::Bold, format!("\n@@ {}", passage.place()).trim_end());
        let mut before = "\n";
        for piece in &passage.pieces {
            text.add(Highlight::Plain, std::mem::replace(&mut before, piece.then));
            match piece.mark {
                Mark::Same => text.add(Highlight::Plain, &piece.text),
                Mark::Removed => text.add(Highlight::Red, &format!("[-{}-]", piece.text)),
                Mark::Added => text.add(Highlight::Green, &format!("{{+{}+}}", piece.text)),
            }
        }
        text.add(Highlight::Plain, "\n");
    }
    text
}
