//! Fingerprints of extracted text, which tell a change of content from noise.

mod stamps;

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use url::Url;

use super::html::{TEASERS, needs};
use crate::canonical::{canonical, identity};
use crate::markdown;
use stamps::without_stamps;

/// A section with more text than this for each of its links is more than teasers.
const LONGEST_TEASER: usize = 400;
/// A date or a category may stand before a teaser's link, but a longer line there is a notice.
const LONGEST_LEAD: usize = 30;
/// Lists that are nested deeper keep their order.
const DEEPEST_LIST: usize = 20;

static PICTURE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\(Image(?:: [^()]*)?\)").expect("a valid pattern"));

/// Equal for two texts that differ only in whitespace, clocks, counters, the tokens in link targets,
/// pictures, teasers and the order of bulleted items.
pub fn content(markdown: &str) -> [u8; 32] {
    Fingerprints::of(markdown).content
}

/// As [`content`], but blind to where links lead.
pub fn wording(markdown: &str) -> [u8; 32] {
    hashes(markdown, |_| String::new()).wording
}

/// A text's [`content`] and its [`wording`], which one pass gives.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Fingerprints {
    pub content: [u8; 32],
    pub wording: [u8; 32],
}

impl Fingerprints {
    pub fn of(markdown: &str) -> Self {
        hashes(markdown, |target| match Url::parse(target) {
            Ok(url) => identity(&canonical(url)).into_owned(),
            Err(_) => target.to_owned(),
        })
    }
}

/// What counts of one line.
struct Line {
    indent: usize,
    is_bullet: bool,
    words: Vec<u8>,
    targets: Vec<String>,
}

/// The hashes with and without what `identify` makes of each link's target.
fn hashes(markdown: &str, identify: impl Fn(&str) -> String) -> Fingerprints {
    let read = |line: &str| {
        let (indent, is_bullet) = (line.len() - line.trim_start().len(), line.trim_start().starts_with("- "));
        let (mut spaced, mut targets) = (Vec::with_capacity(line.len() + 1), Vec::new());
        let line = if line.contains('(') { PICTURE.replace_all(line, " ") } else { line.into() };
        let mut rest = &*line;
        while let Some((text, target, after)) = next_link(rest) {
            push_spaced(&mut spaced, text);
            targets.push(identify(target));
            rest = after;
        }
        push_spaced(&mut spaced, rest);
        spaced.pop();
        Line { indent, is_bullet, words: without_stamps(spaced), targets }
    };
    // A bullet that held only a picture is no item.
    let lines: Vec<_> = without_teasers(markdown)
        .into_iter()
        .map(read)
        .filter(|line| !matches!(&*line.words, b"" | b"-"))
        .collect();
    let (mut words, mut targets) = (Vec::with_capacity(markdown.len()), Vec::new());
    for line in in_order(&lines, 0) {
        push_unspaced(&mut words, &line.words);
        targets.extend(line.targets.iter().map(String::as_str));
    }
    let words = Sha256::new().chain_update(words).chain_update([0]);
    let with = |targets: String| words.clone().chain_update(targets).finalize().into();
    Fingerprints {
        content: with(targets.iter().flat_map(|target| [target, "\n"]).collect()),
        wording: with("\n".repeat(targets.len())),
    }
}

/// The lines, with the items of each bulleted list sorted. An item takes what is indented under it along.
fn in_order(mut lines: &[Line], depth: usize) -> Vec<&Line> {
    let mut items = Vec::new();
    while let [first, rest @ ..] = lines {
        let under;
        (under, lines) = rest.split_at(
            rest.iter().take_while(|line| depth < DEEPEST_LIST && line.indent > first.indent).count(),
        );
        items.push((first, in_order(under, depth + 1)));
    }
    fn all<'a>((first, under): &(&'a Line, Vec<&'a Line>)) -> impl Iterator<Item = &'a Line> {
        std::iter::once(*first).chain(under.iter().copied())
    }
    for list in items.chunk_by_mut(|one, next| one.0.is_bullet && next.0.is_bullet && depth < DEEPEST_LIST) {
        // Targets come last, so that they do not affect the order of the words.
        list.sort_by(|one, other| {
            let by_words = all(one).map(|line| &line.words).cmp(all(other).map(|line| &line.words));
            by_words
                .then_with(|| all(one).map(|line| &line.targets).cmp(all(other).map(|line| &line.targets)))
        });
    }
    items.iter().flat_map(all).collect()
}

/// The lines that are not blank, less the teasers under a heading such as "Latest news".
fn without_teasers(markdown: &str) -> Vec<&str> {
    let lines: Vec<_> = markdown.lines().filter(|line| !line.trim().is_empty()).collect();
    let (mut kept, mut rest) = (Vec::with_capacity(lines.len()), &lines[..]);
    while let [line, after @ ..] = rest {
        kept.push(*line);
        rest = after;
        if let Some((level, _)) =
            markdown::heading(line).filter(|(level, words)| *level > 1 && TEASERS.is_match(words))
        {
            let is_under = |line: &&&str| markdown::heading(line).is_none_or(|(next, _)| next > level);
            let (section, after) = rest.split_at(rest.iter().take_while(is_under).count());
            if are_teasers(section) {
                rest = after;
            }
        }
    }
    kept
}

/// Whether each part of a section leads to another page, and none gives a contact or a document.
fn are_teasers(section: &[&str]) -> bool {
    let is_link =
        |line: &str| line.trim_start_matches(['#', '-', ' ']).starts_with('[') && line.contains("](");
    let links = section.iter().filter(|line| is_link(line)).count();
    let length: usize = section.iter().map(|line| markdown::plain(line).len()).sum();
    let mut lead = section.iter().take_while(|line| !is_link(line) && !line.starts_with('#'));
    length < links * LONGEST_TEASER
        && lead.all(|line| PICTURE.replace_all(line, "").len() <= LONGEST_LEAD)
        && !section.iter().any(|line| needs::is_in_markdown(line))
}

/// Splits a line into what comes before the first link's target, that target, and what follows.
fn next_link(line: &str) -> Option<(&str, &str, &str)> {
    let at = memchr::memchr_iter(b']', line.as_bytes())
        .find(|&at| line[at..].starts_with("](") && !line[..at].ends_with('\\'))?;
    let rest = &line[at + 2..];
    let mut depth = 0;
    let end = rest.bytes().position(|byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth < 0
    })?;
    Some((&line[..=at], &rest[..end], &rest[end + 1..]))
}

/// Each word with one space after it.
fn push_spaced(spaced: &mut Vec<u8>, text: &str) {
    let text = text.trim();
    // Nearly every line is so already.
    let is_odd = |pair: &[u8]| (pair[0] < b' ') | (pair[0] == b' ') & (pair[1] == b' ');
    if text.as_bytes().windows(2).fold(false, |any, pair| any | is_odd(pair))
        || !text.is_ascii() && text.contains(|letter: char| letter != ' ' && letter.is_whitespace())
    {
        text.split_whitespace().for_each(|word| spaced.extend(word.bytes().chain([b' '])));
    } else if !text.is_empty() {
        spaced.extend_from_slice(text.as_bytes());
        spaced.push(b' ');
    }
}

/// Spaces count only between figures, where "1 2" is not "12".
fn push_unspaced(words: &mut Vec<u8>, line: &[u8]) {
    let mut end = words.len();
    let (mut is_after_figure, mut is_after_space) = (words.last().is_some_and(u8::is_ascii_digit), true);
    words.resize(end + line.len() + 1, 0);
    // Each byte is written, and then kept or not, as a branch at every space would be slow.
    for &byte in line {
        if is_after_figure & is_after_space & byte.is_ascii_digit() {
            words[end] = b' ';
            end += 1;
        }
        is_after_space = byte == b' ';
        is_after_figure = is_after_figure & is_after_space | byte.is_ascii_digit();
        words[end] = byte;
        end += usize::from(!is_after_space);
    }
    words.truncate(end);
}
