//! Acronyms that a page uses and never spells out.

use std::collections::HashSet;

use super::{Faults, WordList};
use crate::extract::html::Page;
use crate::jobs::passages::{Passage, is_among, words};
use crate::jobs::{Finding, Rule};

const LETTERS: std::ops::RangeInclusive<usize> = 2..=6;
/// Words that an acronym may leave out.
const SMALL_WORDS: &[&str] = &["and", "of", "for", "the", "or", "in", "to", "with"];
const BREAKS: [char; 9] = [',', '.', ';', ':', '/', '(', ')', '?', '!'];

pub fn check(page: &Page, passages: &[Passage], list: &WordList, faults: &mut Faults) {
    let mut known: HashSet<String> = list.familiar.iter().cloned().collect();
    let explained = page
        .outline
        .elements()
        .filter(|node| matches!(node.tag(), "abbr" | "acronym") && node.attr("title").is_some());
    known.extend(explained.map(|node| node.excerpt(20).trim_end_matches('s').to_owned()));
    passages.iter().for_each(|passage| add_spelt_out(&passage.text, &mut known));
    for passage in passages.iter().filter(|passage| passage.text.contains(char::is_lowercase)) {
        let all: Vec<_> = words(&passage.text).collect();
        for (index, &(at, word)) in all.iter().enumerate() {
            let Some(letters) = acronym(word) else { continue };
            let is_capitals = |other: usize| {
                all.get(other).is_some_and(|&(start, word)| {
                    let between = &passage.text[start.min(at)..start.max(at)];
                    !word.contains(char::is_lowercase) && word.len() > 1 && !between.contains(BREAKS)
                })
            };
            // Three words in capitals, or two of which one is long, are shouting, unless punctuation parts them.
            let is_shouted = [[1, 2], [-1, -2], [1, -1]].into_iter().any(|steps| {
                let [next, other] = steps.map(|step| index.wrapping_add_signed(step));
                is_capitals(next) && (is_capitals(other) || all[next].1.len() > *LETTERS.end())
            });
            let is_in_a_code = passage.text[at + word.len()..].starts_with(['@', '_'])
                || passage.text[..at].ends_with(['@', '_', '.']);
            if !is_shouted && !is_in_a_code && known.insert(letters.to_owned()) {
                faults.add(
                    passage.block,
                    Finding::new(Rule::AcronymUnexplained, format!("“{letters}” is never spelt out.")),
                );
            }
        }
    }
}

fn acronym(word: &str) -> Option<&str> {
    let letters = word.trim_end_matches('s').trim_end_matches(['\'', '’']);
    let is_numeral = letters.bytes().all(|letter| b"IVX".contains(&letter));
    (LETTERS.contains(&letters.len())
        && letters.bytes().all(|letter| letter.is_ascii_uppercase())
        && !is_numeral)
        .then_some(letters)
}

/// Adds the acronyms that stand in or before brackets, and the initials of each run of words.
fn add_spelt_out(text: &str, known: &mut HashSet<String>) {
    let all: Vec<_> = words(text).collect();
    for (index, &(at, word)) in all.iter().enumerate() {
        let after = &text[at + word.len()..];
        let is_bracketed = index > 0 && text[..at].ends_with('(') && after.starts_with(')');
        let is_glossed =
            [" stands for", " means", " is short for"].iter().any(|gloss| after.starts_with(gloss));
        known.extend(acronym(word).filter(|_| is_bracketed || is_glossed).map(str::to_owned));
        // Two initials match by chance, unless they are capitals or the acronym is beside them.
        let is_a_gloss = text[..at].ends_with('(');
        for keeps_small_words in [true, false] {
            let run = all[index..].iter().map(|(_, word)| *word).take(2 * LETTERS.end());
            let run =
                run.filter(|word| keeps_small_words || !is_among(word, SMALL_WORDS)).take(*LETTERS.end());
            let mut initials = String::new();
            let mut is_a_name = true;
            for word in run.take_while(|word| word.contains(char::is_lowercase)) {
                initials.extend(word.chars().take(1).flat_map(char::to_uppercase));
                is_a_name &= word.starts_with(char::is_uppercase);
                if initials.len() >= 4
                    || initials.len() >= 2 && (is_a_name || is_a_gloss)
                    || initials.len() == 3 && word.len() > 3
                {
                    known.insert(initials.clone());
                }
            }
        }
    }
}
