//! Telling the title of a job from other short texts.

use std::sync::LazyLock;

use regex::Regex;

use super::known_words::is_ordinary;
use super::{Closing, pattern};
use crate::jobs::passages::{is_among, mentions, words};

const LONGEST_TITLE: usize = 10;
pub const JOB_WORDS: &str = include_str!("job_words.txt");
const JOB_ENDINGS: &[&str] = &["therapist", "ologist", "iatrist", "ician"];
/// The ordinary words that may follow a job word. Before any other it only describes: "Specialist training".
const AFTER_A_JOB: &[&str] = &[
    "of",
    "for",
    "in",
    "at",
    "and",
    "or",
    "level",
    "part",
    "full",
    "bank",
    "term",
    "vacancy",
    "role",
    "post",
    "job",
    "apply",
    "send",
    "sen",
    "maternity",
    "permanent",
    "temporary",
    "fixed",
    "casual",
];
/// A title names its job before any of these: "Teacher of the Deaf", and not "Report to the manager".
const LINKING_WORDS: &[&str] = &["a", "an", "the", "with", "to"];
const OF_A_SENTENCE: &[&str] = &["our", "your", "you", "we", "us", "is", "are", "please"];
/// What stands among vacancies and is not one.
const BESIDE_VACANCIES: &str = "about all application applications apply applying back benefits conditions contact \
    contract description desirable details download duties equal equality essential form forms how information interview \
    interviews job jobs location more next none notice opportunities pack pay pension policy position positions post posts \
    recruitment requirements responsibilities role roles safeguarding specification statement title vacancies vacancy view \
    what who why";

static TERMS: LazyLock<Regex> = LazyLock::new(|| {
    let terms = r"£|(?i-u:\b(?:salary|hours|hrs|per (?:hour|week|annum)|pro rata|closing|closes|closed|filled|expired|deadline|apply by)\b)";
    pattern(terms)
});
static SEPARATOR: LazyLock<Regex> = LazyLock::new(|| pattern(r" [-–—|] |[,:;.] | [(\[]"));

/// Whether a text gives a post's pay, hours or dates.
pub fn has_terms(text: &str) -> bool {
    TERMS.is_match(text)
}

/// A line up to the first of its parts that gives terms: "Cook" from "Cook – £12 an hour".
pub fn without_terms(line: &str) -> &str {
    let Some(terms) = TERMS.find(line) else { return line };
    SEPARATOR.find_iter(&line[..terms.start()]).last().map_or(line, |last| &line[..last.start()])
}

/// Whether it is short, and no sentence.
pub fn is_a_phrase(text: &str) -> bool {
    words(text).nth(LONGEST_TITLE).is_none()
        && !text.ends_with(['.', '?', '!', ':'])
        && !mentions(text, OF_A_SENTENCE)
}

fn is_a_job_word(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    JOB_WORDS.split_ascii_whitespace().any(|known| known == word)
        || JOB_ENDINGS.iter().any(|ending| word.ends_with(ending))
}

pub fn names_a_job(title: &str) -> bool {
    let opening = words(title).take_while(|(_, word)| !is_among(word, LINKING_WORDS));
    opening.filter(|(_, word)| is_a_job_word(word)).any(|(at, job)| {
        words(&title[at + job.len()..]).next().is_none_or(|(gap, next)| {
            gap > 1 || is_among(next, AFTER_A_JOB) || is_among(next, LINKING_WORDS) || !is_ordinary(next)
        })
    })
}

/// "Teaching Assistants", and not "Support for carers".
pub fn names_jobs(title: &str) -> bool {
    let mut opening =
        words(title).map(|(_, word)| word).take_while(|word| !is_among(word, &["for", "from", "of"]));
    opening.any(|word| word.strip_suffix('s').is_some_and(is_a_job_word))
}

/// Whether a phrase with no job word in it could be a title all the same, as "Night Staff" is.
pub fn may_name_a_job(phrase: &str) -> bool {
    phrase.starts_with(char::is_alphanumeric)
        && !has_terms(phrase)
        && Closing::on_date_in(phrase).is_none()
        && !mentions(phrase, &BESIDE_VACANCIES.split(' ').collect::<Vec<_>>())
        && !mentions(phrase, LINKING_WORDS)
}
