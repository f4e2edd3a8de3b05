//! Removes running headers, footers and page numbers: what stands apart at the edge of page after page.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::extract::pdf::layout::{Item, Line, Page};
use crate::extract::script::lowered;

/// How much of a page's height, at the top and at the bottom, furniture may stand in.
const MARGIN: f32 = 0.19;

#[derive(Clone, Copy, PartialEq, Hash)]
enum Edge {
    Top,
    Bottom,
    /// Watermarks, and text up the side.
    Turned,
}

struct Candidate {
    index: usize,
    edge: Edge,
    /// How far its near and far sides are from the edge.
    near: f32,
    far: f32,
    size: f32,
    /// It is furniture if many pages share one of these.
    signatures: Vec<u64>,
    is_page_number: bool,
    /// The tags say that it is no part of the content.
    is_artifact: bool,
}

/// Gives the lines that were removed from the first page.
pub fn remove(pages: &mut [Page], body_size: f32) -> Vec<Line> {
    let mut first_removed = Vec::new();
    let count = pages.len();
    let candidates: Vec<Vec<Candidate>> =
        pages.iter().enumerate().map(|(number, page)| candidates(page, number, count, body_size)).collect();
    let mut sightings = FxHashMap::<u64, usize>::default();
    for page in &candidates {
        for signature in page.iter().flat_map(|it| &it.signatures).collect::<FxHashSet<_>>() {
            *sightings.entry(*signature).or_default() += 1;
        }
    }
    let is_furniture = |candidate: &Candidate| {
        // Large type is more likely a title that a few slides share.
        let needed = if candidate.size > body_size * 1.2 {
            (count * 2 / 3).max(4)
        } else if candidate.is_artifact {
            2
        } else {
            (count / 2 + 1).clamp(2, 3)
        };
        candidate.is_page_number
            || candidate.signatures.iter().any(|signature| sightings[signature] >= needed)
    };
    for (number, (page, candidates)) in pages.iter_mut().zip(&candidates).enumerate() {
        // A running header in large type is, on the first page, the title.
        let is_title = |it: &Candidate| {
            number == 0 && it.edge == Edge::Top && it.size > body_size * 1.2 && !it.is_page_number
        };
        let is_furniture = |it: &Candidate| is_furniture(it) && !is_title(it);
        let mut doomed: FxHashSet<usize> = candidates
            .iter()
            .filter(|it| it.edge == Edge::Turned && is_furniture(it))
            .map(|it| it.index)
            .collect();
        for edge in [Edge::Top, Edge::Bottom] {
            let mut inwards: Vec<&Candidate> = candidates.iter().filter(|it| it.edge == edge).collect();
            inwards.sort_by(|a, b| a.near.total_cmp(&b.near));
            doomed.extend(outer_furniture(page, &inwards, is_furniture));
        }
        // A page that says only what others say is not all furniture.
        if doomed.len() < page.items.len()
            || count > 1 && candidates.iter().all(|it| it.size <= body_size * 1.2)
        {
            if number == 0 {
                let removed = page.items.iter().enumerate().filter(|(index, _)| doomed.contains(index));
                first_removed.extend(removed.flat_map(|(_, item)| item.lines()).cloned());
            }
            let mut indices = 0..;
            page.items.retain(|_| indices.next().is_some_and(|index| !doomed.contains(&index)));
        }
    }
    first_removed
}

/// The furniture that no other text stands outside, and that a gap parts from the body.
fn outer_furniture(
    page: &Page,
    inwards: &[&Candidate],
    is_furniture: impl Fn(&Candidate) -> bool,
) -> Vec<usize> {
    let body_ends = inwards.iter().find(|it| !is_furniture(it)).map_or(f32::MAX, |it| it.far);
    let mut outer: Vec<&Candidate> =
        inwards.iter().copied().filter(|it| it.near < body_ends && is_furniture(it)).collect();
    outer.truncate(12);
    while let Some(innermost) = outer.last() {
        let is_close_behind = |item: &Item| {
            let (near, _) = distances(page, item, innermost.edge);
            near > innermost.far - innermost.size * 0.3 && near < innermost.far + innermost.size * 0.45
        };
        if innermost.is_page_number || !page.items.iter().any(is_close_behind) {
            break;
        }
        outer.pop();
    }
    outer.into_iter().map(|it| it.index).collect()
}

fn distances(page: &Page, item: &Item, edge: Edge) -> (f32, f32) {
    let bounds = item.bounds();
    match edge {
        Edge::Bottom => (page.bounds.bottom - bounds.bottom, page.bounds.bottom - bounds.top),
        _ => (bounds.top - page.bounds.top, bounds.bottom - page.bounds.top),
    }
}

fn candidates(page: &Page, number: usize, count: usize, body_size: f32) -> Vec<Candidate> {
    let margin = page.bounds.height() * MARGIN;
    let candidate = |(index, item): (usize, &Item)| {
        // The same footnote may end many pages.
        let first = item.lines().next().filter(|line| !line.text.starts_with(|it| lowered(it).is_some()))?;
        let in_margin =
            [Edge::Top, Edge::Bottom].into_iter().find(|&edge| distances(page, item, edge).1 < margin);
        let edge = if first.is_turned { Edge::Turned } else { in_margin? };
        let (near, far) = distances(page, item, edge);
        let text = item.lines().map(|line| line.text.as_str()).collect::<Vec<_>>().join(" ");
        // The same words, or the same but for one number that goes up with the page.
        let place =
            |text: &str, offset| FxBuildHasher.hash_one((edge, first.size.round() as i32, text, offset));
        let mut signatures = vec![place(&text, None)];
        let is_heading = first.size > body_size * 1.2 || edge == Edge::Top && first.is_bold;
        if !is_heading || text.to_lowercase().contains("page") {
            let folios = folios(&text, (edge == Edge::Bottom).then_some(number + 1));
            signatures
                .extend(folios.map(|(folio, rest)| place(&rest, Some(i64::from(folio) - number as i64))));
        }
        let is_page_number = edge != Edge::Turned && is_page_number(&text, count);
        let is_artifact = first.marking.is_artifact;
        Some(Candidate { index, edge, near, far, size: first.size, signatures, is_page_number, is_artifact })
    };
    page.items.iter().enumerate().filter_map(candidate).collect()
}

/// Each number that stands where a page's number may, and the line without it. In the middle of a line
/// that takes the word "page", a total after it, or that it is the `expected` one.
fn folios(text: &str, expected: Option<usize>) -> impl Iterator<Item = (u16, String)> {
    let is_digit = |it: char| it.is_ascii_digit();
    let starts =
        text.match_indices(is_digit).map(|(at, _)| at).filter(move |&at| !text[..at].ends_with(is_digit));
    starts.take(12).filter_map(move |at| {
        let (before, after) = (&text[..at], text[at..].trim_start_matches(is_digit));
        let folio: u16 = text[at..text.len() - after.len()].parse().ok()?;
        let [before, after] = [before, after].map(|words| words.replace(' ', "").to_lowercase());
        let total = after.strip_prefix("of").or_else(|| after.strip_prefix('/'));
        let is_placed = [&before, &after].iter().any(|words| !words.contains(char::is_alphanumeric))
            || before.trim_end_matches([':', '|', '.']).ends_with("page")
            || after.starts_with("|page")
            || total.is_some_and(|total| total.starts_with(is_digit) && !total.contains('/'))
            || expected == Some(folio.into());
        is_placed.then(|| (folio, format!("{before}#{after}")))
    })
}

/// "7", "- 7 -", "Page 7 of 12", "7 | P a g e" "vii", or "58 59" on a spread.
fn is_page_number(text: &str, pages: usize) -> bool {
    if text.len() > "- P a g e | 1 0 0 0 o f 1 0 0 0 -".len() {
        return false;
    }
    if let Some((Ok(left), Ok(right))) =
        text.split_once(' ').map(|(left, right)| (left.parse::<u16>(), right.parse::<u16>()))
    {
        return right.checked_sub(left) == Some(1) && usize::from(right) <= 2 * pages;
    }
    let bare = text.to_lowercase().replace([' ', '|'], "").replace("page", "");
    let bare = bare.trim_matches(['-', '–']);
    let (number, total) = bare.split_once("of").or_else(|| bare.split_once('/')).unwrap_or((bare, "1"));
    let is_roman = (1..=4).contains(&number.len()) && number.bytes().all(|byte| b"ivx".contains(&byte));
    [number, total].iter().all(|part| part.parse().is_ok_and(|it: usize| it <= pages))
        || (is_roman && pages > 3)
}
