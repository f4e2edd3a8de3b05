//! `gleaner search`.

use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use strum::VariantNames;

use super::exit::Usage;
use super::harvest;
use super::output::{print_json, tell};
use super::paint::{Ink, Painted};
use crate::catalogue::document_type::DocumentType;
use crate::config::Config;
use crate::safe_text::one_line;
use crate::search::query::{QUOTES, Query};
use crate::store::{Hit, SearchFilter, Window};

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  gleaner search post-16 transport\n  \
    gleaner search \"short breaks\" --site kent\n  gleaner search delay --type ombudsman_decision --json")]
pub struct Args {
    /// Words that must all be present. Put a phrase in quotes
    #[arg(required = true)]
    words: Vec<String>,
    /// Only this site
    #[arg(long, value_name = "ID")]
    site: Option<String>,
    /// Only this type of document
    #[arg(long = "type", value_name = "TYPE")]
    #[arg(value_parser = PossibleValuesParser::new(DocumentType::VARIANTS).try_map(|name| name.parse::<DocumentType>()))]
    document_type: Option<DocumentType>,
    /// The most hits to show
    #[arg(long, value_name = "N", default_value_t = 20)]
    limit: u32,
    /// Print a line of JSON for each hit
    #[arg(long)]
    json: bool,
}

pub fn run(config: &Config, args: &Args) -> anyhow::Result<ExitCode> {
    let store = harvest::open(config)?;
    let site = harvest::site(config, &store, args.site.as_deref())?;
    let filter = SearchFilter { site: site.as_deref(), document_type: args.document_type };
    let parse = |words: &[String]| Query::parse(&words.join(" ")).map_err(|fault| Usage(fault.to_string()));
    // The shell has eaten the quotes of an argument with a space in it, which may or may not have meant a phrase.
    let requoted = |word: &String| {
        if word.contains(' ') && !word.contains(QUOTES) { format!("\"{word}\"") } else { word.clone() }
    };
    let (mut query, loose) =
        (parse(&args.words.iter().map(requoted).collect::<Vec<_>>())?, parse(&args.words)?);
    let mut matches = store.search(&query, filter)?;
    if matches.count() == 0 && loose != query {
        (matches, query) = (store.search(&loose, filter)?, loose);
        if matches.count() > 0 {
            tell("Nothing has that exact phrase. These have all its words.");
        }
    }
    let hits = store.hits(&query, &matches, Window { skip: 0, take: args.limit.into() })?;
    hits.iter().try_for_each(|hit| if args.json { print_json(hit) } else { in_words(hit).print() })?;
    match matches.count() {
        0 => tell("Nothing matches."),
        count if matches.is_partial => {
            tell(&format!(
                "More than {count} match, too many to rank them all. Add a word, --site or --type."
            ));
        }
        count if count > args.limit.into() => {
            tell(&format!("{} of {count} matches. --limit shows more.", hits.len()))
        }
        _ => {}
    }
    Ok(ExitCode::SUCCESS)
}

fn in_words(hit: &Hit) -> Painted {
    let mut facts = vec![hit.site.clone()];
    facts.extend((hit.document_type != DocumentType::Other).then(|| hit.document_type.label().to_owned()));
    facts.extend(hit.page.map(|page| format!("page {page}")));
    let mut text = Painted::for_stdout();
    text.add(Ink::Bold, &one_line(hit.title.as_deref().unwrap_or("(no title)")));
    text.add(Ink::Plain, &format!(" ({})\n  {}\n  ", facts.join(", "), hit.url));
    for (words, is_match) in hit.snippet.parts() {
        text.add(if is_match { Ink::Bold } else { Ink::Plain }, words);
    }
    text.add(Ink::Plain, "\n\n");
    text
}
