//! What someone typed into a search, as terms. No punctuation is an operator, except quotes.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::spellings::other_spellings;
use super::synonyms::{Form, LONGEST_SYNONYM, Likeness, Synonyms, loose_form, stems};
use super::words::{folded, is_stop_word, stem};

/// It bounds the work of a search.
const MOST_WORDS: usize = 64;
const QUOTES: [char; 3] = ['"', '“', '”'];

/// A number such as 1,200 is one term, despite its comma.
static THOUSANDS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)\b\d{1,3}(,\d{3})+\b").expect("a valid pattern"));

#[derive(Debug, thiserror::Error)]
#[error("a search can have {MOST_WORDS} words at most. Keep those that matter.")]
pub struct TooLong;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// A quoted phrase. No text matches without it.
    Required,
    Wanted,
    /// One word of a wanted phrase, which counts for a little by itself.
    Part,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Term {
    pub role: Role,
    pub forms: Vec<Form>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Query {
    /// What is required comes first, and parts come last.
    terms: Vec<Term>,
}

/// Folded words with no space between them as typed, such as `post-16`.
struct Piece {
    words: Vec<String>,
    is_stop_word: bool,
}

impl Query {
    pub fn parse(typed: &str, synonyms: &Synonyms) -> Result<Self, TooLong> {
        let typed = THOUSANDS.replace_all(typed, |number: &Captures| number[0].replace(',', "-"));
        let stretches: Vec<&str> = typed.split(QUOTES).collect();
        let (mut phrases, mut pieces) = (Vec::new(), Vec::new());
        for (place, stretch) in stretches.iter().enumerate() {
            if place % 2 == 1 && place + 1 < stretches.len() {
                phrases.extend(Some(folded(stretch)).filter(|words| !words.is_empty()));
            } else {
                pieces.extend(stretch.split(is_separator).filter_map(Piece::read));
            }
        }
        if phrases.iter().map(Vec::len).sum::<usize>() + word_count(&pieces) > MOST_WORDS {
            return Err(TooLong);
        }
        let mut query = Self::default();
        phrases.iter().for_each(|words| query.add(Role::Required, spelt_forms(words)));
        query.add_pieces(&pieces, synonyms);
        // A search for nothing but stop words is for those words.
        if query.terms.is_empty() {
            pieces.iter().for_each(|piece| query.add(Role::Wanted, spelt_forms(&piece.words)));
        }
        query.terms.sort_by_key(|term| term.role);
        Ok(query)
    }

    /// The arguments of a command, of which any with a space in it is taken as a phrase whose quotes the shell
    /// removed. None if there is no such phrase. One that begins with a stop word is a question, and no phrase.
    pub fn with_shell_phrases(arguments: &[String], synonyms: &Synonyms) -> Result<Option<Self>, TooLong> {
        let is_phrase = |argument: &&String| {
            argument.trim().contains(' ')
                && !argument.contains(QUOTES)
                && !argument.ends_with('?')
                && argument.split_whitespace().find_map(Piece::read).is_some_and(|first| !first.is_stop_word)
        };
        let (phrases, others): (Vec<&String>, Vec<&String>) = arguments.iter().partition(is_phrase);
        if phrases.is_empty() {
            return Ok(None);
        }
        // The limit on words applies to all the arguments together.
        Self::parse(&arguments.join(" "), synonyms)?;
        let mut query = Self::parse(&others.into_iter().cloned().collect::<Vec<_>>().join(" "), synonyms)?;
        for words in phrases.into_iter().map(|phrase| folded(phrase)) {
            let names = synonyms.forms(&words).into_iter().filter(|form| form.likeness == Likeness::Same);
            query.add(Role::Required, names.chain(spelt_forms(&words)).collect());
        }
        query.terms.sort_by_key(|term| term.role);
        Ok(Some(query))
    }

    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    /// The stems whose postings a search reads.
    pub fn stems(&self) -> BTreeSet<&str> {
        let forms = self.terms.iter().flat_map(|term| &term.forms);
        forms.flat_map(|form| &form.stems).map(|(_, stem)| stem.as_str()).collect()
    }

    /// The longest run of pieces that is a known phrase makes one term, and so does any other piece but a stop word.
    fn add_pieces(&mut self, mut pieces: &[Piece], synonyms: &Synonyms) {
        while let Some(first) = pieces.first() {
            let run = |length: usize| -> Vec<String> {
                pieces[..length].iter().flat_map(|piece| piece.words.clone()).collect()
            };
            let is_known = |length: &usize| synonyms.knows(&stems(&run(*length)));
            let length = (2..=pieces.len().min(LONGEST_SYNONYM)).rev().find(is_known).unwrap_or(1);
            let words = run(length);
            pieces = &pieces[length..];
            if length == 1 && first.is_stop_word {
                continue;
            }
            let mut forms = synonyms.forms(&words);
            if length == 1 {
                forms.extend(spelt_forms(&words));
                forms.extend(spellings(&words).iter().flat_map(|other| synonyms.forms(other)));
            } else {
                forms.push(loose_form(&words, Likeness::Typed));
            }
            self.add(Role::Wanted, forms);
            // The halves of a reference number, or the "e" of "e-mail", say nothing by themselves.
            if words.len() > 1 && !words.concat().contains(char::is_numeric) {
                for word in words.iter().filter(|word| word.len() > 2 && !is_stop_word(word)) {
                    self.add(Role::Part, spelt_forms(std::slice::from_ref(word)));
                }
            }
        }
    }

    fn add(&mut self, role: Role, mut forms: Vec<Form>) {
        forms.sort();
        forms.dedup_by(|later, first| later.stems == first.stems);
        let term = Term { role, forms };
        if !self.terms.contains(&term) {
            self.terms.push(term);
        }
    }
}

fn is_separator(character: char) -> bool {
    character.is_whitespace() || [',', ';', '?', '!'].contains(&character)
}

/// Stop words count towards the limit only when there are a great many, so that a long question is no mistake.
fn word_count(pieces: &[Piece]) -> usize {
    let count = |is_stop_word| -> usize {
        pieces.iter().filter(|piece| piece.is_stop_word == is_stop_word).map(|piece| piece.words.len()).sum()
    };
    count(false).max(count(true) / 4)
}

impl Piece {
    fn read(typed: &str) -> Option<Self> {
        let mut words = folded(typed);
        // "Children's" is about children, and "doesn't" is about nothing.
        let ending = words.last().filter(|_| words.len() > 1 && typed.contains(['\'', '’'])).cloned();
        if let Some("s" | "m" | "re" | "ve" | "ll" | "d") = ending.as_deref() {
            words.pop();
        }
        let is_stop_word =
            ending.as_deref() == Some("t") || matches!(&words[..], [word] if is_stop_word(word));
        (!words.is_empty()).then_some(Self { words, is_stop_word })
    }
}

fn spellings(words: &[String]) -> Vec<Vec<String>> {
    other_spellings(&words.join(" ")).iter().map(|other| other.split(' ').map(Into::into).collect()).collect()
}

/// Exactly these words in a row, in any spelling.
fn spelt_forms(words: &[String]) -> Vec<Form> {
    let form = |words: &[String]| Form {
        stems: words.iter().map(|word| stem(word)).enumerate().collect(),
        likeness: Likeness::Typed,
    };
    spellings(words).iter().map(|other| form(other)).chain([form(words)]).collect()
}
