//! `gleaner export`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;

use super::destination::write_to;
use super::exit::Usage;
use super::filter::FilterArgs;
use super::harvest;
use super::output::tell;
use crate::catalogue::filter::Filter;
use crate::config::Config;
use crate::export::{Chunk, ChunkSize, Folder, LONGEST_CELL, Sheet, Warc, write_line};
use crate::store::{self, ExportRow, RunId, Selection, Store};
use crate::time::Clock;

#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  gleaner export > harvest.jsonl\n  gleaner export --after 1200 --chunks\n  \
    gleaner export --authority kent --topic transport\n  \
    gleaner export --site kent --format warc --output kent.warc.gz\n  gleaner export --format files --output harvest"
)]
pub struct Args {
    /// Only what is new, changed or gone in runs after this one
    #[arg(long, value_name = "RUN", conflicts_with = "after")]
    since: Option<u32>,
    /// Every row with a higher `seq`, in order
    #[arg(long, value_name = "SEQ")]
    after: Option<u64>,
    #[command(flatten)]
    filter: FilterArgs,
    /// The form to write it in
    #[arg(long, value_enum, default_value_t = Format::Jsonl)]
    format: Format,
    /// A file in place of standard output, or the folder for `files`
    #[arg(long, short, value_name = "PATH", required_if_eq("format", "files"))]
    output: Option<PathBuf>,
    /// Split each text at its headings, and write a row for each chunk
    #[arg(long)]
    chunks: bool,
    /// The longest chunk, in bytes. Four bytes of English are about one token [default: 2000]
    #[arg(long, value_name = "BYTES", value_parser = clap::value_parser!(u32).range(100..))]
    chunk_size: Option<u32>,
    /// How many bytes from the end of a chunk start the next in its section [default: 0]
    #[arg(long, visible_alias = "overlap", value_name = "BYTES")]
    chunk_overlap: Option<u32>,
}

impl Args {
    /// None unless chunks are asked for, as giving a size or an overlap does.
    fn chunk_size(&self) -> Result<Option<ChunkSize>, Usage> {
        if !self.chunks && self.chunk_size.or(self.chunk_overlap).is_none() {
            return Ok(None);
        }
        let (longest, overlap) =
            (self.chunk_size.unwrap_or(ChunkSize::USUAL), self.chunk_overlap.unwrap_or(0));
        if matches!(self.format, Format::Warc | Format::Files) {
            return Err(Usage("--chunks goes with --format jsonl or csv.".into()));
        }
        if overlap > longest / 2 {
            return Err(Usage(format!(
                "--chunk-overlap can be at most half of --chunk-size, so {}.",
                longest / 2
            )));
        }
        Ok(Some(ChunkSize { longest: longest as usize, overlap: overlap as usize }))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// A line of JSON for each row
    Jsonl,
    /// For a spreadsheet
    Csv,
    /// The originals as WARC 1.1, compressed if the file's name ends in .gz
    Warc,
    /// The originals and their Markdown, in a folder for each site
    Files,
}

struct Export {
    store: Store,
    selection: Selection,
    filter: Filter,
    chunk_size: Option<ChunkSize>,
}

pub fn run(config: &Config, args: &Args) -> anyhow::Result<ExitCode> {
    let output = args.output.as_deref();
    let chunk_size = args.chunk_size()?;
    let own_files = [config.data.join(store::FILE_NAME), config.path.clone(), config.allowlist.clone()];
    if let Some(path) = output.and_then(|path| path.canonicalize().ok())
        && own_files.iter().any(|own| own.canonicalize().is_ok_and(|own| own == path))
    {
        return Err(Usage(format!("{} is gleaner's own. Choose another --output.", path.display())).into());
    }
    let store = harvest::open(config)?;
    let head = store.head_of_feed()?;
    if args.after.is_some_and(|seq| seq > head) {
        tell(&format!(
            "The feed ends at seq {head}. If the store was restored or replaced, load it all again."
        ));
    }
    harvest::warn_if_unknown_run(&store, args.since)?;
    // A folder may hold an earlier export, so it must hear of what has gone.
    let everything = if args.format == Format::Files { Selection::After(0) } else { Selection::Live };
    let feed = args.since.map(|run| Selection::Since(RunId(run.into()))).or(args.after.map(Selection::After));
    let filter = args.filter.resolve(config, &store)?;
    let export = Export { store, selection: feed.unwrap_or(everything), filter, chunk_size };
    let is_compressed = output.and_then(Path::extension).is_some_and(|ending| ending == "gz");
    match args.format {
        Format::Jsonl => write_to(output, &config.data, |to| export.jsonl(to)),
        Format::Csv => write_to(output, &config.data, |to| export.csv(to)),
        Format::Warc => write_to(output, &config.data, |to| export.warc(to, is_compressed)),
        Format::Files => export.files(output.context("--format files needs --output")?),
    }?;
    Ok(ExitCode::SUCCESS)
}

impl Export {
    fn each_row(&self, mut take: impl FnMut(&ExportRow) -> anyhow::Result<()>) -> anyhow::Result<()> {
        self.store.each_row(self.selection, &self.filter, |row| take(&row))
    }

    fn jsonl(&self, mut to: &mut dyn Write) -> anyhow::Result<()> {
        self.each_row(|row| match self.chunk_size {
            Some(size) => {
                Ok(Chunk::all_of(row, size).iter().try_for_each(|chunk| write_line(&mut to, chunk))?)
            }
            None => Ok(write_line(&mut to, &row.with_text())?),
        })
    }

    fn csv(&self, to: &mut dyn Write) -> anyhow::Result<()> {
        let mut sheet = Sheet::new(to, self.chunk_size.is_some())?;
        self.each_row(|row| match self.chunk_size {
            Some(size) => Ok(Chunk::all_of(row, size).iter().try_for_each(|chunk| sheet.write(chunk))?),
            None => Ok(sheet.write(&row.with_text())?),
        })?;
        let cut = sheet.finish()?;
        if cut > 0 {
            tell(&format!(
                "Rows cut at {LONGEST_CELL} characters to fit a spreadsheet's cell, and marked `is_cut`: {cut}. \
                 --chunks and the other formats have the whole text."
            ));
        }
        Ok(())
    }

    fn warc(&self, to: &mut dyn Write, is_compressed: bool) -> anyhow::Result<()> {
        let mut warc = Warc::new(to, is_compressed, Clock::system().now())?;
        self.each_row(|row| match &row.original {
            Some(original) => Ok(warc.write(row, original, &self.store.body(original.body)?)?),
            None => Ok(warc.write_gone(row)?),
        })
    }

    fn files(&self, path: &Path) -> anyhow::Result<()> {
        std::fs::create_dir_all(path)
            .with_context(|| format!("cannot make the folder {}", path.display()))?;
        self.each_row(|row| match &row.original {
            Some(original) => Ok(Folder(path).write(row, &self.store.body(original.body)?)?),
            None => Ok(Folder(path).remove(row)?),
        })
    }
}
