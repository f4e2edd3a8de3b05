//! `gleaner search`.

use std::process::ExitCode;

use super::exit::Usage;
use super::filter::FilterArgs;
use super::harvest;
use super::output::{print_json, tell};
use super::styled::{Highlight, StyledText};
use crate::catalogue::document_type::DocumentType;
use crate::config::Config;
use crate::safe_text::one_line;
use crate::search::query::{Query, TooLong};
use crate::search::synonyms::Synonyms;
use crate::store::{Hit, Results, Window};

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  gleaner search how long does an EHCP take\n  \
    gleaner search \"short breaks\" --authority kent\n  gleaner search delay --type ombudsman_decision --json")]
pub struct Args {
    /// A question, or a few words. Put a phrase in quotes
    #[arg(required = true)]
    words: Vec<String>,
    #[command(flatten)]
    filter: FilterArgs,
    /// The most hits to show
    #[arg(long, value_name = "N", default_value_t = 20)]
    limit: u32,
    /// Print a line of JSON for each hit
    #[arg(long)]
    json: bool,
}

pub fn run(config: &Config, args: &Args) -> anyhow::Result<ExitCode> {
    let synonyms = Synonyms::load(config.synonyms.as_deref())?;
    let refuse = |fault: TooLong| Usage(fault.to_string());
    let loose = Query::parse(&args.words.join(" "), &synonyms).map_err(refuse)?;
    let phrased = Query::with_shell_phrases(&args.words, &synonyms).map_err(refuse)?;
    let store = harvest::open(config)?;
    let filter = args.filter.resolve(config, &store)?;
    let search = |query: &Query| store.search(query, &filter, Window { skip: 0, take: args.limit.into() });
    let results = match phrased.as_ref().map(search).transpose()? {
        Some(results) if results.count > 0 => {
            tell("These have that phrase. Leave out the quotes to look for its words apart.");
            results
        }
        _ => search(&loose)?,
    };
    results
        .hits
        .iter()
        .try_for_each(|hit| if args.json { print_json(hit) } else { in_words(hit).print() })?;
    if let Some(summary) = summary(&results) {
        tell(&summary);
    }
    Ok(ExitCode::SUCCESS)
}

fn summary(Results { hits, count, has_more, hidden_by }: &Results) -> Option<String> {
    let options: Vec<String> = hidden_by.iter().map(|facet| format!("--{facet}")).collect();
    match count {
        0 if options.is_empty() => Some("Nothing matches.".to_owned()),
        0 => Some(format!("Nothing matches with {}. There are matches without.", options.join(" and "))),
        _ if *has_more => {
            Some(format!("The best {} of more than {count} matches. --limit shows more.", hits.len()))
        }
        _ if *count > hits.len() as u64 => {
            Some(format!("The best {} of {count} matches. --limit shows more.", hits.len()))
        }
        _ => None,
    }
}

fn in_words(hit: &Hit) -> StyledText {
    let mut facts = vec![hit.site.clone()];
    facts.extend((hit.document_type != DocumentType::Other).then(|| hit.document_type.label().to_owned()));
    facts.extend(hit.page.map(|page| format!("page {page}")));
    facts.extend((hit.sites > 1).then(|| format!("on {} sites", hit.sites)));
    let mut text = StyledText::for_stdout();
    text.add(Highlight::Bold, &one_line(hit.title.as_deref().unwrap_or("(no title)")));
    text.add(Highlight::Plain, &format!(" ({})\n  {}\n  ", facts.join(", "), hit.url));
    for (words, is_match) in &hit.snippet.parts {
        text.add(if *is_match { Highlight::Bold } else { Highlight::Plain }, words);
    }
    text.add(Highlight::Plain, "\n\n");
    text
}
