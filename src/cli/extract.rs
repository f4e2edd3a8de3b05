//! `gleaner extract`: the text of local files, read as a crawl would read them.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use serde::Serialize;
use url::Url;

use super::exit;
use super::output::{print, print_json, tell};
use crate::extract::{MediaType, Reading, Style, TextStatus};
use crate::time::Timestamp;
use crate::worker::{Pool, Task};

/// A larger file could not be held and parsed within a worker's memory.
const SIZE_LIMIT_MB: u64 = 400;

#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  gleaner extract send-policy.pdf\n  gleaner extract --json *.docx > text.jsonl"
)]
pub struct Args {
    /// Print every word with no markup, running headers too
    #[arg(long, conflicts_with = "json")]
    plain: bool,
    /// Print a line of JSON for each file: its Markdown, status, title, pages and dates
    #[arg(long)]
    json: bool,
    /// PDF, Word, Excel, PowerPoint, OpenDocument, RTF, HTML or text files
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

#[derive(Serialize)]
struct Line<'a> {
    file: Cow<'a, str>,
    media_type: MediaType,
    title: Option<&'a str>,
    text_status: TextStatus,
    text_detail: Option<&'a str>,
    pages: Option<usize>,
    page_starts: &'a [usize],
    created: Option<Timestamp>,
    modified: Option<Timestamp>,
    text: &'a str,
}

/// A file that cannot be opened makes the exit status 2, and the others are still read.
pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let pool = Pool::new(std::env::current_exe().context("cannot find this program's own file")?, 1);
    let style = if args.plain { Style::Plain } else { Style::Markdown };
    let mut status = ExitCode::SUCCESS;
    for path in &args.files {
        let tell = |news: &str| tell(&format!("{}: {news}", path.display()));
        let task = match task_for(path, style) {
            Ok(task) => task,
            Err(error) => {
                tell(&format!("cannot read it: {error}"));
                status = ExitCode::from(exit::WRONG_INPUT);
                continue;
            }
        };
        let media = task.media;
        let reading = pool.read(task).await?;
        match (reading.status, &reading.detail) {
            (TextStatus::Ok, None) => {}
            (TextStatus::Ok, Some(detail)) => tell(detail),
            (status, detail) => tell(&format!("{status}: {}", detail.as_deref().unwrap_or("no text"))),
        }
        match print_reading(&args, path, media, &reading) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => break,
            printed => printed.context("cannot write the text")?,
        }
    }
    pool.close().await;
    Ok(status)
}

fn task_for(path: &Path, style: Style) -> io::Result<Task> {
    let file = File::open(path)?;
    let limit = SIZE_LIMIT_MB << 20;
    let stated = file.metadata()?.len();
    let mut body = Vec::new();
    if stated <= limit {
        body.reserve_exact(stated as usize);
        // A pipe states no length.
        file.take(limit + 1).read_to_end(&mut body)?;
    }
    if stated.max(body.len() as u64) > limit {
        return Err(io::Error::other(format!("it is over the limit of {SIZE_LIMIT_MB} MB")));
    }
    let named = path.extension().and_then(|extension| MediaType::from_extension(extension.to_str()?));
    let content_type = named.map(|media| media.to_string());
    let url = Url::from_file_path(std::path::absolute(path)?).map_err(|()| io::ErrorKind::InvalidFilename)?;
    Ok(Task { media: MediaType::sniff(&body, content_type.as_deref()), body, url, content_type, style })
}

fn print_reading(args: &Args, path: &Path, media_type: MediaType, reading: &Reading) -> io::Result<()> {
    if args.json {
        let line = Line {
            file: path.to_string_lossy(),
            media_type,
            title: reading.title.as_deref(),
            text_status: reading.status,
            text_detail: reading.detail.as_deref(),
            pages: Some(reading.page_starts.len()).filter(|&pages| pages > 0),
            page_starts: &reading.page_starts,
            created: reading.created,
            modified: reading.modified,
            text: &reading.text,
        };
        return print_json(&line);
    }
    if args.files.len() > 1 {
        print(&format!("==> {} <==", path.display()))?;
    }
    if reading.text.trim().is_empty() { Ok(()) } else { print(&reading.text) }
}
