//! The text of a PDF.
//!
//! lopdf supplies the objects (`file`, `tree`). `content` finds each page's words and rules with the help
//! of `font`, or `scan` does for a scan. `layout` orders them into lines and tables, and `prose` makes a
//! document of those.

mod content;
mod decrypt;
mod file;
mod font;
mod geometry;
mod label;
mod layout;
mod metadata;
mod packed;
mod prose;
mod scan;
mod sheet;
mod tags;
mod tree;

use std::cell::LazyCell;

use super::ocr::{self, Ocr, Recognition};
use super::properties::{Properties, real_title};
use super::{Reading, Style, TextStatus, document};
use content::{CONTENT_LIMIT_MB, Interpreter, NESTING_LIMIT, WORDS_LIMIT};
use file::{File, STREAM_LIMIT_MB};
use geometry::Rect;
use layout::{Item, Page};
use tags::Tags;
use tree::PAGE_LIMIT;

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error("it needs a password")]
    Encrypted,
    #[error("it is damaged, or is not a PDF: {0}")]
    Damaged(String),
    #[error("it has {0} pages, which is over the limit of {PAGE_LIMIT}")]
    TooManyPages(usize),
    #[error("a stream in it inflates to more than the limit of {STREAM_LIMIT_MB} MB")]
    Inflation,
    #[error("its pages draw more than the limit of {CONTENT_LIMIT_MB} MB of content")]
    TooMuchContent,
    #[error("its forms are nested deeper than the limit of {NESTING_LIMIT}")]
    Nesting,
    #[error("a page has more than the limit of {WORDS_LIMIT} words")]
    TooManyWords,
}

/// What the text layer gave. Pages are counted from 0.
#[derive(Default)]
struct Draft {
    pages: Vec<Page>,
    properties: Properties,
    language: Option<String>,
    scans: Vec<(usize, Rect)>,
    damaged: Vec<usize>,
}

pub fn read(mut body: Vec<u8>, style: Style, ocr: &mut Ocr) -> Reading {
    let mut draft = match draft(&mut body, style) {
        Ok(draft) => draft,
        Err(error @ Error::Encrypted) => return Reading::failed(TextStatus::Encrypted, error.to_string()),
        Err(error) => return Reading::failed(TextStatus::Unreadable, error.to_string()),
    };
    let (recognised, unread) = recognise(body, &mut draft, ocr);
    let mostly_unread = unread.as_ref().is_some_and(|(pages, _)| pages.len() * 2 >= draft.pages.len());
    let mut reading = match style {
        Style::Markdown => {
            let (blocks, title) = prose::compose(draft.pages, draft.properties.title.as_deref());
            let reading = document::reading(&blocks, draft.properties, style);
            Reading { title: title.or(reading.title), ..reading }
        }
        Style::Plain => plain(&draft.pages, draft.properties),
    };
    reading.language = draft.language;
    let is_empty = reading.text.trim().is_empty();
    reading.status = match () {
        () if is_empty && draft.scans.is_empty() && !draft.damaged.is_empty() => TextStatus::Unreadable,
        () if is_empty || mostly_unread && recognised.is_empty() => TextStatus::NoTextLayer,
        () if !recognised.is_empty() => TextStatus::Ocr,
        () => TextStatus::Ok,
    };
    let notes = [
        (!draft.damaged.is_empty()).then(|| format!("the file is damaged at {}", list(&draft.damaged))),
        (!recognised.is_empty()).then(|| format!("OCR read {}", list(&recognised))),
        unread.map(|(pages, why)| format!("there is no text layer on {}: {why}", list(&pages))),
    ];
    let notes: Vec<String> = notes.into_iter().flatten().collect();
    reading.detail = if notes.is_empty() {
        is_empty.then(|| "no page has any text".into())
    } else {
        Some(notes.join("; "))
    };
    reading
}

fn draft(body: &mut [u8], style: Style) -> Result<Draft, Error> {
    let file = File::open(body)?;
    let mut interpreter = Interpreter::new(&file);
    let mut draft = Draft::default();
    let leaves = tree::pages(&file)?;
    let tags = if style == Style::Markdown { Tags::read(&file, &leaves) } else { Tags::default() };
    for (number, leaf) in leaves.iter().enumerate() {
        let sheet = interpreter.draw(leaf)?;
        draft.scans.extend(sheet.needs_ocr().then_some((number, sheet.bounds)));
        draft.damaged.extend(file.take_damage().then_some(number));
        draft.pages.push(tags.arrange(number, &sheet));
    }
    draft.properties = metadata::read(&file);
    draft.language =
        file.catalog().and_then(|catalog| file.text(catalog, b"Lang")).filter(|tag| !tag.is_empty());
    Ok(draft)
}

/// Gives the pages on which OCR found words, and those that it did not get to, with the reason.
fn recognise(
    body: Vec<u8>,
    draft: &mut Draft,
    ocr: &mut Ocr,
) -> (Vec<usize>, Option<(Vec<usize>, ocr::Error)>) {
    let (mut recognised, mut unread) = (Vec::new(), None);
    let scanner = LazyCell::new(|| scan::Scanner::new(body));
    // In a typed file, a page with no text is most often its cover, and not worth seconds of OCR.
    let is_typed = draft.scans.len() * 2 < draft.pages.len();
    for &(number, bounds) in &draft.scans {
        let recognition = ocr.picture(|| match is_typed && scanner.is_photograph(number) {
            true => Ok(Recognition::default()),
            false => scanner.read(number, bounds),
        });
        let sheet = match recognition {
            Ok(recognition) => scan::sheet(&recognition, bounds),
            Err(why) => {
                unread.get_or_insert((Vec::new(), why)).0.push(number);
                continue;
            }
        };
        // On a photograph, OCR finds only the caption that the text layer already gave.
        let known: usize =
            draft.pages[number].items.iter().flat_map(Item::lines).map(|line| line.text.len()).sum();
        if sheet.letters.len() > known + 3 {
            draft.pages[number] = layout::arrange(&sheet);
            recognised.push(number);
        }
    }
    (recognised, unread)
}

/// Every line as it stands, with a blank line between pages and a tab between cells.
fn plain(pages: &[Page], Properties { title, created, modified }: Properties) -> Reading {
    let mut reading =
        Reading { title: title.as_deref().and_then(real_title), created, modified, ..Reading::default() };
    let text = &mut reading.text;
    for page in pages {
        reading.page_starts.push(text.len());
        for item in &page.items {
            match item {
                Item::Line(line) => text.extend([&line.text, "\n"]),
                Item::Table(table) => table.rows.iter().for_each(|row| plain_row(row, text)),
            }
        }
        text.extend((!page.items.is_empty()).then_some('\n'));
    }
    reading
}

fn plain_row(row: &[layout::Cell], text: &mut String) {
    for (column, cell) in row.iter().enumerate() {
        for (index, line) in cell.lines().enumerate() {
            text.extend((index > 0 && !text.ends_with('-')).then_some(' '));
            text.push_str(&line.text);
        }
        text.push(if column + 1 < row.len() { '\t' } else { '\n' });
    }
}

/// "page 3", or "pages 1-4, 7".
fn list(pages: &[usize]) -> String {
    let run = |run: &[usize]| match run {
        [first, .., last] => format!("{}-{}", first + 1, last + 1),
        _ => (run[0] + 1).to_string(),
    };
    let mut runs: Vec<String> = pages.chunk_by(|a, b| a + 1 == *b).take(11).map(run).collect();
    if let Some(eleventh) = runs.get_mut(10) {
        *eleventh = "and more".into();
    }
    format!("{} {}", if pages.len() == 1 { "page" } else { "pages" }, runs.join(", "))
}
