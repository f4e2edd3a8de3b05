//! A document's title: what its first page shows, unless the file states one that the page bears out.

use rustc_hash::FxHashMap;

use super::{BOLD_HEADING, Block};
use crate::extract::properties::real_title;

/// A title in type no larger than the body's is among this many paragraphs from the top.
pub const OPENING: usize = 3;
/// Type this many times the body's size stands out, and is that of a cover.
pub const LARGE: f32 = 1.12;
pub const COVER: f32 = 1.45;
/// Word's own first headings are half as large again as the body, so in an office file a cover's type is larger.
const OFFICE_COVER: f32 = 1.6;
const USUAL_BODY_SIZE: f32 = 11.0;
/// An office file's title is among this many of its paragraphs.
const OFFICE_OPENING: usize = 12;
const LONGEST_TITLE: usize = 200;
/// Words that say what kind of document something is.
const KINDS: &str = "policy policies report plan guidance guide strategy procedure procedures statement form \
    handbook notice minutes agenda newsletter prospectus offer code terms protocol framework agreement \
    arrangements leaflet factsheet review assessment application";
/// Words that end the name of a school, a council or the like.
const BODIES: &str = "school academy college nursery council trust federation partnership primary";
/// Words that open a line about a document's history, or that are all of a date.
const HISTORY: &str =
    "approved adopted agreed updated reviewed revised published issued date dated version page";
const MONTHS: &str = "january february march april may june july august september october november december \
    spring summer autumn winter term";

/// Lines that may be the title.
pub struct Candidate {
    pub text: String,
    /// Its size against the body's.
    pub scale: f32,
}

/// `page` has the words of the first page. A heading in type smaller than `telling_scale` is too little to
/// overrule the file, unless it says what the document is.
pub fn choose(
    candidates: &[Candidate],
    stated: Option<&str>,
    page: &[String],
    telling_scale: f32,
) -> Option<String> {
    let shown = most_prominent(candidates)?;
    match stated.and_then(real_title) {
        Some(stated) if is_borne_out(&stated, shown, page) => Some(stated),
        Some(stated)
            if shown.scale < telling_scale
                && !names_kind(&shown.text)
                && !shares_words(&stated, &shown.text) =>
        {
            None
        }
        _ => Some(shown.text.clone()),
    }
}

/// The title of an office file. It has no pages, so its first paragraphs, or its first slide, stand for one.
pub fn of_blocks(blocks: &[Block], stated: Option<&str>) -> Option<String> {
    let opening = blocks.iter().skip_while(|block| matches!(block, Block::PageStart));
    let opening =
        opening.take_while(|block| !matches!(block, Block::PageStart)).filter(|block| !block.is_blank());
    let opening: Vec<&Block> = opening.take(OFFICE_OPENING).collect();
    let body_size = body_size(blocks);
    let mut lines = Vec::<(Candidate, Option<usize>)>::new();
    let mut is_adjacent = false;
    for (index, block) in opening.iter().enumerate() {
        let follows = std::mem::take(&mut is_adjacent);
        let (level, prose) = match block {
            Block::Heading { level, text } => (Some(*level), text),
            Block::Paragraph(text) => (None, text),
            _ => continue,
        };
        let text = prose.text.split_whitespace().collect::<Vec<_>>().join(" ");
        // The headings of sections rank by their levels, below any cover.
        let scale = match (level, prose.size / body_size) {
            (Some(level), scale) if scale < OFFICE_COVER => {
                (1.56 - 0.13 * level.min(BOLD_HEADING) as f32).max(scale.min(COVER - 0.01))
            }
            (_, scale) => scale,
        };
        let is_set_by_hand =
            level.is_none_or(|level| level == BOLD_HEADING) && prose.size >= body_size * LARGE;
        let is_sentence = text.ends_with(['.', ',', ';', ':']) && scale < OFFICE_COVER;
        let stands_out = scale >= LARGE || index < OPENING && names_kind(&text) && text.len() < 70;
        if is_sentence || !stands_out || text.len() > LONGEST_TITLE {
            continue;
        }
        is_adjacent = true;
        match lines.last_mut() {
            Some((last, last_level))
                if follows
                    && (last.scale, *last_level) == (scale, level)
                    && (scale >= OFFICE_COVER || is_set_by_hand)
                    && !is_body(&last.text)
                    && (!is_history(&text) || text.starts_with("20"))
                    && last.text.len() + text.len() < LONGEST_TITLE =>
            {
                last.text.extend([" ", &text])
            }
            _ => lines.push((Candidate { text, scale }, level)),
        }
    }
    let is_title = |line: &Candidate| real_title(&line.text).is_some() && !is_history(&line.text);
    let candidates: Vec<Candidate> = lines.into_iter().map(|(line, _)| line).filter(is_title).collect();
    let page: Vec<String> =
        opening.iter().flat_map(|block| block.proses()).flat_map(|it| words(&it.text)).collect();
    choose(&candidates, stated, &page, COVER)
}

/// The size in which most of the running text is set.
fn body_size(blocks: &[Block]) -> f32 {
    const SENTENCE: usize = 40;
    let mut lengths = FxHashMap::<u32, usize>::default();
    let running =
        blocks.iter().filter(|block| !matches!(block, Block::Heading { .. })).flat_map(Block::proses);
    for prose in running.filter(|prose| prose.text.len() >= SENTENCE) {
        *lengths.entry(prose.size.to_bits()).or_default() += prose.text.len();
    }
    let usual = lengths
        .into_iter()
        .max_by_key(|&(size, length)| (length, size))
        .map(|(size, _)| f32::from_bits(size));
    usual.filter(|&size| size > 0.0).unwrap_or(USUAL_BODY_SIZE)
}

/// The first of the largest. A school's name alone, or a section's heading, gives way to what says what the
/// document is.
fn most_prominent(candidates: &[Candidate]) -> Option<&Candidate> {
    let largest = |test: &dyn Fn(&Candidate) -> bool| {
        let scale = candidates.iter().filter(|it| test(it)).map(|it| it.scale).fold(0.0, f32::max);
        candidates.iter().position(|it| test(it) && (it.scale > scale * 0.93 || scale < LARGE))
    };
    let best = largest(&|_| true)?;
    let kind = largest(&|it| names_kind(&it.text));
    let better = match &candidates[best] {
        it if is_body(&it.text) => {
            kind.or_else(|| largest(&|it| it.scale > candidates[best].scale * 0.7 && !is_body(&it.text)))
        }
        it if it.scale < COVER && !names_kind(&it.text) => kind.filter(|&kind| kind < best),
        _ => None,
    };
    Some(&candidates[better.unwrap_or(best)])
}

impl Candidate {
    pub fn is_large(&self) -> bool {
        self.scale >= LARGE
    }
}

/// A file that was made from another keeps the old title, with a name that its first page lacks or
/// another year.
fn is_borne_out(stated: &str, shown: &Candidate, page: &[String]) -> bool {
    // A note that was added to the title need not be on the page.
    let main = stated.split(" - ").next().filter(|main| main.len() > 40).unwrap_or(stated);
    let is_telling = |word: &&str| {
        word.len() > 2 && !word.starts_with(char::is_lowercase) && !is_among(MONTHS, &word.to_lowercase())
    };
    let mut names = main.split(|it: char| !it.is_alphanumeric()).filter(is_telling);
    let is_printed = words(main).filter(|word| !page.contains(word)).count() * 3 <= words(main).count();
    let is_year = |word: &str| matches!(word.parse(), Ok(1990..2100));
    let is_undated = !page.iter().any(|word| is_year(word));
    names.all(|name| page.contains(&name.to_lowercase()) || is_year(name) && is_undated)
        && !is_body(stated)
        && (shares_words(stated, &shown.text) || is_printed)
}

/// Whether at least half the words of the shorter are in the other.
fn shares_words(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|text| words(text).filter(|word| word.len() > 2).collect::<Vec<_>>());
    a.iter().filter(|word| b.contains(word)).count() * 2 >= a.len().min(b.len())
}

pub fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

pub fn names_kind(text: &str) -> bool {
    words(text).any(|word| is_among(KINDS, &word))
}

/// Whether it is only the name of a school, a council or the like.
pub fn is_body(text: &str) -> bool {
    let is_phrase = text
        .split(' ')
        .any(|word| word.starts_with(char::is_lowercase) && !matches!(word, "of" | "and" | "upon"));
    words(text).last().is_some_and(|last| is_among(BODIES, &last)) && !is_phrase && !names_kind(text)
}

pub fn is_history(text: &str) -> bool {
    let is_dated =
        text.contains(char::is_numeric) && words(text).next().is_some_and(|it| is_among(HISTORY, &it));
    is_dated || words(text).all(|word| is_among(MONTHS, &word) || word.starts_with(char::is_numeric))
}
