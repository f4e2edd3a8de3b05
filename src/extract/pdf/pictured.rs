//! Sends to OCR what a file's text layer lacks: scanned pages, garbled ones, and pictures of text.

use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};
use unicode_normalization::UnicodeNormalization;

use super::draft::{Draft, DraftPage, Fault};
use super::geometry::Rect;
use super::gibberish::Tally;
use super::layout::{self, Item, Page};
use super::scan::{self, Scanner};
use super::sheet::{Figure, Sheet};
use crate::extract::ocr::{self, Ocr, Recognition};

/// The share of a page, and the pixels, that a picture needs to hold a legible sentence.
const LEAST_SHARE: f32 = 0.03;
const LEAST_PIXELS: f32 = 40_000.0;
/// A picture with this share of a page, beside so few typed letters, is most of what the page says.
const NOTABLE_SHARE: f32 = 0.25;
const FEW_LETTERS: usize = 600;

/// Pages are counted from 0.
#[derive(Default)]
pub struct Outcome {
    pub recognised: Vec<usize>,
    pub unread: Vec<(Fault, usize)>,
    pub obstacle: Option<ocr::Error>,
}

impl Outcome {
    fn miss(&mut self, fault: Fault, page: usize, why: ocr::Error) {
        self.unread.push((fault, page));
        self.obstacle.get_or_insert(why);
    }
}

pub fn recognise(body: Vec<u8>, draft: &mut Draft, ocr: &mut Ocr) -> Outcome {
    let mut outcome = Outcome::default();
    let scanner = LazyCell::new(|| Scanner::new(body));
    drop_logos(&mut draft.pages);
    // In a typed file, a page with no text is most often its cover, and not worth seconds of OCR.
    let is_typed =
        draft.pages.iter().filter(|page| page.fault == Some(Fault::Scan)).count() * 2 < draft.pages.len();
    for (number, page) in draft.pages.iter_mut().enumerate() {
        let (Some(fault), bounds) = (page.fault, page.bounds) else { continue };
        let may_be_photograph = is_typed && fault == Fault::Scan;
        match ocr.picture(|| scanner.read(number, bounds, bounds, may_be_photograph)) {
            Ok(recognition) => {
                let sheet = scan::sheet(&recognition, bounds, bounds);
                if improves_on(&page.layout, &sheet, fault) {
                    (page.layout, page.figures) = (layout::arrange(&sheet), Vec::new());
                    outcome.recognised.push(number);
                } else if fault == Fault::Garbled && !agrees_with(&page.layout, &sheet) {
                    outcome.miss(fault, number, ocr::Error::NoBetter);
                }
            }
            Err(why) => outcome.miss(fault, number, why),
        }
    }
    for (number, page) in
        draft.pages.iter_mut().enumerate().filter(|(_, page)| page.fault != Some(Fault::Scan))
    {
        let DraftPage { bounds, layout, figures, .. } = page;
        for (figure, _) in figures {
            let share = figure.bounds.area() / bounds.area();
            if share < LEAST_SHARE || figure.pixels < LEAST_PIXELS {
                continue;
            }
            // Without tesseract a placeholder has to do, unless the page is little but the picture.
            let is_notable = share >= NOTABLE_SHARE
                && !is_background(figure)
                && typed_words(layout).map(str::len).sum::<usize>() < FEW_LETTERS;
            let read = || match ocr::has_ocr() {
                true => scanner.read(number, *bounds, figure.bounds, true),
                false => Err(ocr::Error::NotInstalled),
            };
            match ocr.picture(read) {
                Ok(recognition) => outcome
                    .recognised
                    .extend(add_words(layout, figure, recognition, *bounds).then_some(number)),
                Err(ocr::Error::NotInstalled) if !is_notable => {}
                Err(why) => outcome.miss(Fault::Picture, number, why),
            }
        }
    }
    outcome.recognised.sort_unstable();
    outcome.recognised.dedup();
    outcome.unread.dedup();
    outcome
}

/// A logo or a background is the same picture on page after page.
fn drop_logos(pages: &mut [DraftPage]) {
    let mut sightings = FxHashMap::<usize, usize>::default();
    for identity in pages.iter().flat_map(|page| &page.figures).filter_map(|(figure, _)| figure.identity) {
        *sightings.entry(identity).or_default() += 1;
    }
    for page in pages {
        page.figures.retain(|(figure, _)| figure.identity.is_none_or(|identity| sightings[&identity] < 3));
    }
}

/// A scan may have a heading or a stamp typed over its edge. A cover has its title in the middle.
fn is_background(figure: &Figure) -> bool {
    let Rect { top, bottom, .. } = figure.bounds;
    let edge = figure.bounds.height() / 5.0;
    figure.typed.iter().any(|word| (top + edge..bottom - edge).contains(&word.top))
}

fn typed_words(page: &Page) -> impl Iterator<Item = &str> {
    page.items.iter().flat_map(Item::lines).flat_map(|line| line.text.split(' '))
}

fn improves_on(typed: &Page, seen: &Sheet, fault: Fault) -> bool {
    let typed_length: usize = typed_words(typed).map(str::len).sum();
    if fault == Fault::Scan {
        // On a photograph, OCR finds only the caption that the text layer already gave.
        return seen.letters.len() > typed_length + 3;
    }
    let mut tally = Tally::default();
    seen.words.iter().for_each(|word| tally.add(seen.text(word)));
    seen.letters.len() * 2 > typed_length && !tally.is_nonsense() && !agrees_with(typed, seen)
}

/// Whether OCR found no run of words that the text layer lacks. Its own slips come singly, and it knows
/// no accents.
fn agrees_with(typed: &Page, seen: &Sheet) -> bool {
    let bare = |word: &str| -> String { word.nfd().filter(char::is_ascii_alphabetic).collect() };
    let typed: FxHashSet<String> = typed_words(typed).map(bare).collect();
    let words = seen.words.iter().map(|word| bare(seen.text(word))).filter(|word| word.len() > 2);
    let is_new: Vec<bool> = words.map(|word| !typed.contains(&word)).collect();
    !is_new.is_empty() && !is_new.windows(is_new.len().min(5)).any(|run| !run.contains(&false))
}

/// Puts what a picture says where the picture stands, and tells whether it said anything.
fn add_words(page: &mut Page, figure: &Figure, recognition: Recognition, bounds: Rect) -> bool {
    let mut sheet = scan::sheet(&recognition, bounds, figure.bounds);
    sheet
        .words
        .retain(|word| !figure.typed.iter().any(|typed| typed.grown(2.0).contains(word.centre_facing(0))));
    if !recognition.is_writing() || sheet.words.len() * 3 < recognition.0.len() {
        return false;
    }
    let is_below = |item: &Item| {
        let shared = item.bounds().overlap(figure.bounds);
        item.bounds().top > figure.bounds.top && shared.width() > 0.0
    };
    let at = page.items.iter().position(is_below).unwrap_or(page.items.len());
    page.items.splice(at..at, layout::arrange(&sheet).items);
    true
}
