//! The field's synonyms: those that are built in, and the maintainers' own.

use std::collections::HashMap;
use std::path::Path;

use serde::Deserialize;
use toml::Spanned;

use super::words::{folded, is_stop_word, stem};
use crate::config::{self, Source};

/// The most words in a synonym.
pub const LONGEST_SYNONYM: usize = 10;

/// How near a form is to what was typed. The nearest is least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Typed,
    Same,
    Related,
}

/// One way of writing a term.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Form {
    /// Each stem, after its place in the phrase. Any word may stand at a place that is left out.
    pub stems: Vec<(usize, String)>,
    pub likeness: Likeness,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TypedFile {
    #[serde(default)]
    same: Vec<Vec<Spanned<String>>>,
    #[serde(default)]
    related: Vec<Vec<Spanned<String>>>,
}

#[derive(Default)]
pub struct Synonyms {
    /// Each group's phrases, as folded words.
    groups: Vec<(Likeness, Vec<Vec<String>>)>,
    /// The groups that a phrase is in, by its stems.
    by_stems: HashMap<Vec<String>, Vec<usize>>,
}

impl Synonyms {
    pub fn load(own: Option<&Path>) -> Result<Self, config::Error> {
        let built_in = Source::new(Path::new("synonyms.toml"), include_str!("synonyms.toml").to_owned());
        let mut synonyms = Self::default();
        for source in own.map(Source::read).transpose()?.into_iter().chain([built_in]) {
            let TypedFile { same, related } = source.parse()?;
            let read = |phrase: &Spanned<String>| match folded(phrase.get_ref()) {
                words if (1..=LONGEST_SYNONYM).contains(&words.len()) => Ok(words),
                _ => Err(source
                    .error_at(phrase.span(), format!("a synonym must have 1 to {LONGEST_SYNONYM} words."))),
            };
            for (groups, likeness) in [(same, Likeness::Same), (related, Likeness::Related)] {
                for group in groups {
                    synonyms.add(likeness, group.iter().map(read).collect::<Result<_, _>>()?);
                }
            }
        }
        Ok(synonyms)
    }

    fn add(&mut self, likeness: Likeness, phrases: Vec<Vec<String>>) {
        for phrase in &phrases {
            self.by_stems.entry(stems(phrase)).or_default().push(self.groups.len());
        }
        self.groups.push((likeness, phrases));
    }

    pub(super) fn knows(&self, stems: &[String]) -> bool {
        self.by_stems.contains_key(stems)
    }

    /// The other names of a phrase, and whatever is related to any of its names.
    pub(super) fn forms(&self, phrase: &[String]) -> Vec<Form> {
        let same: Vec<_> = self.grouped_with(phrase, Likeness::Same).collect();
        let names = same.iter().copied().chain([phrase]);
        let related = names.flat_map(|name| self.grouped_with(name, Likeness::Related));
        let same = same.iter().map(|words| loose_form(words, Likeness::Same));
        same.chain(related.map(|words| loose_form(words, Likeness::Related))).collect()
    }

    fn grouped_with(
        &self,
        phrase: &[String],
        likeness: Likeness,
    ) -> impl Iterator<Item = &[String]> + use<'_> {
        let groups = self.by_stems.get(&stems(phrase)).into_iter().flatten().map(|at| &self.groups[*at]);
        groups.filter(move |(own, _)| *own == likeness).flat_map(|(_, phrases)| phrases).map(Vec::as_slice)
    }
}

pub(super) fn stems(words: &[String]) -> Vec<String> {
    words.iter().map(|word| stem(word)).collect()
}

/// A phrase in which any word may stand for an inner stop word. Stop words have the longest postings of all.
pub(super) fn loose_form(words: &[String], likeness: Likeness) -> Form {
    let counts = |(at, word): &(usize, &String)| *at == 0 || at + 1 == words.len() || !is_stop_word(word);
    let stems = words.iter().enumerate().filter(counts).map(|(at, word)| (at, stem(word)));
    Form { stems: stems.collect(), likeness }
}
