//! Scoring passages by BM25, and each text by its best passages and its title.
//!
//! The weights were tuned on benches/search/tuning.tsv.

use std::collections::HashMap;

use super::postings::each_match;
use super::query::{Query, Role, Term};
use super::segment::Directory;
use super::synonyms::{Form, Likeness};
use crate::lifecycle::UrlId;

/// BM25's k1 and b, and the words in an average passage.
const SATURATION: f32 = 1.2;
const LENGTH_EFFECT: f32 = 0.65;
const USUAL_LENGTH: f32 = 90.0;
/// What a synonym, a related word and one word of a phrase are worth, where the typed word is worth 1.
const SAME: f32 = 0.9;
const RELATED: f32 = 0.6;
const PART: f32 = 0.3;
/// What a text gains of its title's score, and of its second-best passage's.
const TITLE: f32 = 0.5;
const SECOND_PASSAGE: f32 = 0.3;
/// The gain for the share of the terms that a passage and its title have, and again for having them all.
const SHARE_OF_TERMS: f32 = 0.5;
const ALL_TERMS: f32 = 0.75;
/// A long text has more chances of a lucky passage, and loses this much for the logarithm of their number.
const LONG_TEXT: f32 = 0.08;

/// A word's rarity is measured on about this many passages.
pub const SAMPLED_PASSAGES: usize = 50_000;

/// As much of a segment as one query needs.
pub struct Segment<'q> {
    pub id: i64,
    pub directory: Directory,
    /// Those of the query's stems that it has.
    pub postings: HashMap<&'q str, Vec<u8>>,
}

impl Segment<'_> {
    fn each_match(&self, form: &Form, take: impl FnMut(u32, usize)) {
        let words = form
            .stems
            .iter()
            .map(|(place, stem)| Some((*place, self.postings.get(stem.as_str())?.as_slice())));
        each_match(words.collect::<Option<_>>().unwrap_or_default(), take);
    }
}

/// A text that matches, unless its URL has since been indexed again or has gone.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub url: UrlId,
    pub segment: i64,
    pub hash: u64,
    /// Its best passage, counted from the first after its title.
    pub passage: u32,
    pub score: f32,
}

/// What one passage has of the query.
#[derive(Clone, Copy, Default)]
struct Tally {
    score: f32,
    /// The best that any form of the term in hand has scored.
    term_score: f32,
    /// A bit for each term that it has.
    terms: u64,
}

pub struct Ranker<'q> {
    query: &'q Query,
    /// For each form of each term.
    weights: Vec<Vec<f32>>,
    tallies: Vec<Tally>,
}

impl<'q> Ranker<'q> {
    pub fn new(query: &'q Query, sample: &[Segment]) -> Self {
        let weights = query.terms().iter().map(|term| weights(term, sample)).collect();
        Self { query, weights, tallies: Vec::new() }
    }

    /// Each term's forms, with what each is worth.
    pub fn weighed_terms(&self) -> impl Iterator<Item = impl Iterator<Item = (&Form, f32)>> {
        let terms = self.query.terms().iter().zip(&self.weights);
        terms.map(|(term, weights)| term.forms.iter().zip(weights.iter().copied()))
    }

    /// Adds a candidate for each text in the segment that matches.
    pub fn rank(&mut self, segment: &Segment, candidates: &mut Vec<Candidate>) {
        self.tally(segment);
        let required = self.bits(|role| role == Role::Required);
        let wanted = self.bits(|role| role != Role::Part);
        let gain_for_a_term = SHARE_OF_TERMS / wanted.count_ones().max(1) as f32;
        for (entry, passages) in segment.directory.spans() {
            let (title, body) =
                (self.tallies[passages.start], &self.tallies[passages.start + 1..passages.end]);
            let with_title = |passage: &Tally| {
                let terms = passage.terms | title.terms;
                let gain = gain_for_a_term * terms.count_ones() as f32
                    + if terms == wanted { ALL_TERMS } else { 0.0 };
                (passage.score + TITLE * title.score) * (1.0 + gain)
            };
            let (mut best, mut second, mut passage) = (with_title(&Tally::default()), 0.0_f32, 0);
            let mut terms = title.terms;
            for (number, tally) in body.iter().enumerate().filter(|(_, tally)| tally.score > 0.0) {
                // A hit for a phrase must show the phrase.
                if required != 0 && (tally.terms | title.terms) & required == 0 {
                    continue;
                }
                terms |= tally.terms;
                let score = with_title(tally);
                second = second.max(score.min(best));
                if score > best {
                    (best, passage) = (score, number as u32);
                }
            }
            if best > 0.0 && terms & required == required {
                let score =
                    (best + SECOND_PASSAGE * second) / (1.0 + LONG_TEXT * (entry.passages as f32).ln());
                candidates.push(Candidate {
                    url: entry.url,
                    segment: segment.id,
                    hash: entry.hash,
                    passage,
                    score,
                });
            }
        }
    }

    /// A passage scores once for a term, by the best of its forms.
    fn tally(&mut self, segment: &Segment) {
        let lengths = &segment.directory.lengths;
        self.tallies.clear();
        self.tallies.resize(lengths.len(), Tally::default());
        let mut touched = Vec::new();
        for (number, (term, weights)) in self.query.terms().iter().zip(&self.weights).enumerate() {
            for (form, weight) in term.forms.iter().zip(weights) {
                let counts = match term.role {
                    Role::Required => true,
                    Role::Wanted => form.likeness != Likeness::Related,
                    Role::Part => false,
                };
                let bit = if counts { bit(number) } else { 0 };
                segment.each_match(form, |passage, count| {
                    let Some(tally) = self.tallies.get_mut(passage as usize) else { return };
                    let score =
                        tally.term_score.max(weight * frequency_score(count, lengths[passage as usize]));
                    tally.score += score - tally.term_score;
                    tally.term_score = score;
                    tally.terms |= bit;
                    touched.push(passage);
                });
            }
            touched.drain(..).for_each(|passage| self.tallies[passage as usize].term_score = 0.0);
        }
    }

    fn bits(&self, is_picked: impl Fn(Role) -> bool) -> u64 {
        let picked = self.query.terms().iter().enumerate().filter(|(_, term)| is_picked(term.role));
        picked.fold(0, |bits, (number, _)| bits | bit(number))
    }
}

/// Terms after the 64th still score, but are not counted towards having them all.
fn bit(term: usize) -> u64 {
    1_u64.checked_shl(term as u32).unwrap_or(0)
}

fn frequency_score(count: usize, length: u8) -> f32 {
    let count = f32::from(count as u8);
    let damping =
        SATURATION * (1.0 - LENGTH_EFFECT) + SATURATION * LENGTH_EFFECT / USUAL_LENGTH * f32::from(length);
    count * (SATURATION + 1.0) / (count + damping)
}

/// No form is worth more than the commonest name of the thing, or a rare spelling would outrank the usual one.
fn weights(term: &Term, sample: &[Segment]) -> Vec<f32> {
    let passages: usize = sample.iter().map(|segment| segment.directory.lengths.len()).sum();
    let rarity = |form: &Form| {
        let mut with_it = 0_usize;
        sample.iter().for_each(|segment| segment.each_match(form, |_, _| with_it += 1));
        (1.0 + (passages.saturating_sub(with_it) as f32 + 0.5) / (with_it as f32 + 0.5)).ln()
    };
    let forms: Vec<(Likeness, f32)> = term.forms.iter().map(|form| (form.likeness, rarity(form))).collect();
    let names = forms.iter().filter(|(likeness, _)| *likeness != Likeness::Related);
    let most = names.map(|(_, rarity)| *rarity).fold(f32::MAX, f32::min);
    let worth = |likeness| match likeness {
        _ if term.role == Role::Part => PART,
        Likeness::Typed => 1.0,
        Likeness::Same => SAME,
        Likeness::Related => RELATED,
    };
    forms.into_iter().map(|(likeness, rarity)| worth(likeness) * rarity.min(most)).collect()
}
