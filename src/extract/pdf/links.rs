//! The runs of a page's words that are links or are struck out, and the words that lead up to its figures.

use lopdf::Dictionary;
use url::Url;

use super::content::areas;
use super::file::File;
use super::geometry::Rect;
use super::overlay::Quotation;
use super::sheet::{Sheet, Word};
use super::tree::Leaf;
use crate::extract::document::{Mark, link_target};

/// No real page has more, and each is compared with every word.
const MOST_LINKS: usize = 1000;

/// Each link with the words that it lies over. A link from a picture has none.
pub fn of_page(file: &File, page: &Leaf, sheet: &Sheet) -> Vec<(Url, Option<Quotation>)> {
    let annotations =
        page.dictionary.into_iter().flat_map(|page| file.items(page, b"Annots")).flat_map(|it| it.as_dict());
    let (view, mut links) = (page.view().0, Vec::new());
    for (annotation, url) in annotations.filter_map(|it| Some((it, address(file, it)?))).take(MOST_LINKS) {
        let areas: Vec<Rect> =
            areas(file, annotation).into_iter().take(20).map(|area| view.apply_to_box(area)).collect();
        let is_linked = |word: &Word| {
            let (centre, bounds) = (word.centre_facing(0), word.bounds());
            areas.iter().any(|area| area.contains(centre) || bounds.contains(area.centre()))
        };
        let before = links.len();
        links.extend(runs(sheet, is_linked).map(|words| (url.clone(), Some(words))));
        links.extend((links.len() == before).then_some((url, None)));
    }
    links
}

fn address(file: &File, annotation: &Dictionary) -> Option<Url> {
    let address = file.get(file.dictionary(annotation, b"A")?, b"URI")?.as_str().ok()?;
    link_target(&String::from_utf8_lossy(address))
}

pub fn struck(sheet: &Sheet) -> impl Iterator<Item = (Mark, Quotation)> {
    runs(sheet, |word| word.is_struck).map(|words| (Mark::StrikeStart, words))
}

/// The end of the nearest line above a figure.
pub fn lead_up(sheet: &Sheet, figure: Rect) -> Option<Quotation> {
    let is_above = |word: &Word| {
        word.angle == 0
            && word.baseline <= figure.top + word.size
            && sheet.text(word).contains(char::is_alphanumeric)
    };
    let nearness = |word: &Word| (word.left < figure.right && word.right > figure.left, word.baseline as i32);
    let (last, _) = sheet
        .words
        .iter()
        .enumerate()
        .filter(|(_, word)| is_above(word))
        .max_by_key(|(_, word)| nearness(word))?;
    Some(Quotation::of(sheet, last..last + 1))
}

/// Each run of chosen words along a line.
fn runs<'a>(
    sheet: &'a Sheet,
    is_chosen: impl Fn(&Word) -> bool + 'a,
) -> impl Iterator<Item = Quotation> + 'a {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + sheet.words[end..].iter().position(&is_chosen)?;
        let follows = |pair: &&[Word]| {
            let (last, next) = (&pair[0], &pair[1]);
            is_chosen(next)
                && (next.baseline - last.baseline).abs() < last.size / 2.0
                && next.left - last.right < last.size
        };
        end = start + 1 + sheet.words[start..].windows(2).take_while(follows).count();
        Some(Quotation::of(sheet, start..end))
    })
}
