//! The text of a PDF.
//!
//! lopdf supplies the objects (`file`, `tree`). `content` finds the words and rules that a reader sees on
//! each page, with the help of `font`, and `pictured` gets those that only OCR can. `layout` orders them
//! into lines and tables, `prose` makes a document of those, and `overlay` adds links and figures to it.

mod attachments;
mod content;
mod decrypt;
mod draft;
mod file;
mod font;
mod geometry;
mod gibberish;
mod label;
mod layout;
mod ligatures;
mod links;
mod metadata;
mod overlay;
mod packed;
mod pictured;
mod prose;
mod scan;
mod sheet;
mod tags;
mod tree;

pub use scan::picture_blocks;

use super::document::{self, Block, Mark};
use super::properties::{Properties, real_title};
use super::{Reader, Reading, Style, TextStatus, bundle};
use content::{CONTENT_LIMIT_MB, NESTING_LIMIT, WORDS_LIMIT};
use draft::{Draft, DraftPage, Fault};
use file::STREAM_LIMIT_MB;
use layout::Item;
use overlay::Overlay;
use pictured::Outcome;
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
    #[error("it is a dynamic XFA form, whose wording is not read")]
    DynamicForm,
}

pub fn read(mut body: Vec<u8>, reader: &mut Reader) -> Reading {
    let mut draft = match Draft::of(&mut body, reader.style) {
        Ok(draft) => draft,
        Err(error @ Error::Encrypted) => return Reading::failed(TextStatus::Encrypted, error.to_string()),
        Err(error @ Error::DynamicForm) => {
            return Reading::failed(TextStatus::NoTextLayer, error.to_string());
        }
        Err(error) => return Reading::failed(TextStatus::Unreadable, error.to_string()),
    };
    let outcome = pictured::recognise(body, &mut draft, &mut reader.ocr);
    let Draft { pages, properties, attached } = draft;
    let notes = notes(&pages, &outcome);
    let unread = outcome.unread.iter().filter(|(fault, _)| *fault != Fault::Picture).count();
    let is_mostly_unread = unread > 0 && unread * 2 >= pages.len() && outcome.recognised.is_empty();
    let is_only_damage =
        pages.iter().any(|page| page.is_damaged) && pages.iter().all(|page| page.fault.is_none());
    let mut reading = match reader.style {
        Style::Markdown => markdown(pages, properties),
        Style::Plain => plain(&pages, properties),
    };
    let is_empty = reading.text.trim().is_empty();
    reading.status = match () {
        () if is_empty && is_only_damage => TextStatus::Unreadable,
        () if is_empty || is_mostly_unread => TextStatus::NoTextLayer,
        () if !outcome.recognised.is_empty() => TextStatus::Ocr,
        () => TextStatus::Ok,
    };
    reading.detail =
        notes.or_else(|| (is_empty && attached.is_empty()).then(|| "no page has any text".into()));
    if attached.is_empty() { reading } else { bundle::read(reading, attached, reader) }
}

/// What a reader should know of how the text was come by, and of what it lacks.
fn notes(pages: &[DraftPage], outcome: &Outcome) -> Option<String> {
    let note = |words: &str, pages: &[usize]| (!pages.is_empty()).then(|| format!("{words} {}", list(pages)));
    let numbers =
        |test: &dyn Fn(usize) -> bool| (0..pages.len()).filter(|&number| test(number)).collect::<Vec<_>>();
    let unread = [
        (Fault::Scan, "there is no text layer on"),
        (Fault::Garbled, "the text layer is garbled on"),
        (Fault::Picture, "any words in pictures are missing from"),
    ];
    let unread =
        unread.map(|(fault, words)| note(words, &numbers(&|it| outcome.unread.contains(&(fault, it)))));
    let unread: Vec<String> = unread.into_iter().flatten().collect();
    let notes = [
        note("the file is damaged at", &numbers(&|it| pages[it].is_damaged)),
        note(
            "some letters could not be read on",
            &numbers(&|it| pages[it].has_broken_words && pages[it].fault.is_none()),
        ),
        note("OCR read", &outcome.recognised),
        outcome.obstacle.as_ref().map(|why| format!("{}: {why}", unread.join(", and "))),
    ];
    Some(notes.into_iter().flatten().collect::<Vec<_>>().join("; ")).filter(|notes| !notes.is_empty())
}

fn markdown(pages: Vec<DraftPage>, properties: Properties) -> Reading {
    let (mut layouts, mut overlays, mut targets) = (Vec::new(), Vec::new(), Vec::new());
    for DraftPage { layout, figures, struck: mut spans, links, .. } in pages {
        targets.extend(links.iter().map(|(url, _)| url.clone()));
        spans.extend(links.into_iter().filter_map(|(url, words)| Some((Mark::LinkStart(url), words?))));
        let shown = figures
            .into_iter()
            .filter(|(it, _)| it.description.is_some() || !it.is_artifact && it.typed.is_empty());
        let placeholders =
            shown.map(|(figure, lead_up)| (Block::Figure(figure.description), lead_up)).collect();
        overlays.push(Overlay { spans, placeholders });
        layouts.push(layout);
    }
    let (mut blocks, title) = prose::compose(layouts, properties.title.as_deref());
    overlay::apply(&mut blocks, overlays);
    let mut reading = document::reading(&blocks, properties, Style::Markdown);
    // Links from pictures and running headers are not in the text.
    document::add_links(&mut reading.links, targets.into_iter().map(|url| (url, String::new())));
    Reading { title: title.or(reading.title), ..reading }
}

/// Every line as it stands, with a blank line between pages and a tab between cells.
fn plain(pages: &[DraftPage], Properties { title, created, modified, language }: Properties) -> Reading {
    let mut reading = Reading {
        title: title.as_deref().and_then(real_title),
        created,
        modified,
        language,
        ..Reading::default()
    };
    let text = &mut reading.text;
    for DraftPage { layout: page, .. } in pages {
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
