//! Fingerprints of extracted text, which tell a change of content from noise.

mod stamps;

use std::sync::LazyLock;

use regex::Regex;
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
    fingerprint(markdown, |target, kept| match Url::parse(target) {
        Ok(url) => kept.push_str(&identity(&canonical(url))),
        Err(_) => kept.push_str(target),
    })
}

/// As [`content`], but blind to where links lead.
pub fn wording(markdown: &str) -> [u8; 32] {
    fingerprint(markdown, |_, _| {})
}

/// What counts of one line.
struct Line {
    indent: usize,
    is_bullet: bool,
    words: Vec<u8>,
    targets: String,
}

fn fingerprint(markdown: &str, keep_target: impl Fn(&str, &mut String)) -> [u8; 32] {
    let read = |line: &str| {
        let (indent, is_bullet) = (line.len() - line.trim_start().len(), line.trim_start().starts_with("- "));
        let (mut spaced, mut targets) = (String::new(), String::new());
        let line = PICTURE.replace_all(line, " ");
        let mut rest = &*line;
        while let Some((text, target, after)) = next_link(rest) {
            push_spaced(&mut spaced, text);
            keep_target(target, &mut targets);
            targets.push('\n');
            rest = after;
        }
        push_spaced(&mut spaced, rest);
        Line { indent, is_bullet, words: without_stamps(spaced.trim_end().as_bytes()).into_owned(), targets }
    };
    // A bullet that held only a picture is no item.
    let lines: Vec<_> = without_teasers(markdown)
        .into_iter()
        .map(read)
        .filter(|line| !matches!(&*line.words, b"" | b"-"))
        .collect();
    let (mut words, mut targets) = (Vec::with_capacity(markdown.len()), String::new());
    for line in in_order(&lines, 0) {
        push_unspaced(&mut words, &line.words);
        targets.push_str(&line.targets);
    }
    Sha256::new().chain_update(words).chain_update([0]).chain_update(targets).finalize().into()
}

/// The lines, with the items of each bulleted list sorted. An item takes what is indented under it along.
fn in_order(mut lines: &[Line], depth: usize) -> Vec<&Line> {
    let mut items: Vec<Vec<&Line>> = Vec::new();
    while let [first, rest @ ..] = lines {
        let under;
        (under, lines) = rest.split_at(
            rest.iter().take_while(|line| depth < DEEPEST_LIST && line.indent > first.indent).count(),
        );
        items.push(std::iter::once(first).chain(in_order(under, depth + 1)).collect());
    }
    for list in items.chunk_by_mut(|one, next| one[0].is_bullet && next[0].is_bullet && depth < DEEPEST_LIST)
    {
        list.sort_by(|one, other| {
            one.iter()
                .map(|line| (&line.words, &line.targets))
                .cmp(other.iter().map(|line| (&line.words, &line.targets)))
        });
    }
    items.concat()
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
    let (at, _) = line
        .match_indices(']')
        .find(|&(at, _)| line[at..].starts_with("](") && !line[..at].ends_with('\\'))?;
    let rest = &line[at + 2..];
    let mut depth = 0;
    let end = rest.bytes().position(|byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth < 0
    })?;
    Some((&line[..=at], &rest[..end], &rest[end + 1..]))
}

fn push_spaced(spaced: &mut String, text: &str) {
    for word in text.split_whitespace() {
        spaced.push_str(word);
        spaced.push(' ');
    }
}

/// Spaces count only between figures, where "1 2" is not "12".
fn push_unspaced(words: &mut Vec<u8>, line: &[u8]) {
    for word in line.split(|&byte| byte == b' ') {
        if words.last().is_some_and(u8::is_ascii_digit) && word.first().is_some_and(u8::is_ascii_digit) {
            words.push(b' ');
        }
        words.extend_from_slice(word);
    }
}
