//! Keeps individuals out of a profile. When in doubt, a value is dropped.

use super::names::{Names, PREMISES, TITLES};
use super::{Clue, Source};
use crate::jobs::Rule;
use crate::jobs::passages::{is_among, mentions, sentences, words};

/// The parts before the `@` that belong to a desk and not to a person.
const GENERAL_MAILBOXES: &[&str] = &[
    "info",
    "information",
    "hello",
    "hi",
    "contact",
    "contactus",
    "enquiries",
    "enquiry",
    "inquiries",
    "office",
    "admin",
    "reception",
    "mail",
    "help",
    "helpline",
    "support",
    "advice",
    "team",
    "general",
    "referrals",
    "bookings",
    "services",
];
pub const OFFICES: &[&str] = &[
    "founder",
    "director",
    "ceo",
    "chief",
    "chair",
    "trustee",
    "manager",
    "headteacher",
    "principal",
    "coordinator",
    "officer",
    "secretary",
    "treasurer",
    "owner",
    "patron",
];
/// Words that are only used of one person.
const PERSONAL_WORDS: &[&str] = &[
    "he", "she", "him", "his", "her", "hers", "himself", "herself", "me", "my", "myself", "i'm", "i’m",
    "i've", "i’ve", "founder", "founders",
];
const RELATIONS: &[&str] = &[
    "son",
    "sons",
    "daughter",
    "daughters",
    "twins",
    "wife",
    "husband",
    "mother",
    "father",
    "mum",
    "dad",
    "brother",
    "sister",
    "grandson",
    "granddaughter",
];
const CARE_OF: &[&str] = &["fao", "attn", "attention"];

/// The clue without its individuals, if anything is left.
pub fn impersonal(clue: &Clue, names: &Names) -> Option<Clue> {
    let Clue { value, beside, source, .. } = clue;
    let is_personal = match clue.field {
        Rule::Description => {
            let mut kept = sentences(value);
            kept.retain(|sentence| {
                !is_about_someone(sentence, names) && !names.may_be_in(sentence) && !sentence.contains('@')
            });
            return (!kept.is_empty()).then(|| Clue { value: kept.join(" "), ..clue.clone() });
        }
        Rule::Email => !is_general_mailbox(value),
        Rule::Telephone => {
            is_a_mobile(value)
                || names.are_in(beside)
                || mentions(beside, OFFICES)
                || mentions(beside, &["direct", "personal"])
        }
        Rule::Address => is_someones_address(value, names) || names.are_in(beside),
        Rule::OpenRole if names.are_in(value) || names.is_only_a_name(beside) => true,
        Rule::OpenRole if *source == Source::Text => {
            // What follows a title is likelier a town than a person, so the title alone is kept.
            let parts = parts(value);
            let title = match parts.iter().position(|part| names.is_all_suspects(part)) {
                None => value.clone(),
                Some(0) => return None,
                Some(name) => parts[..name].join(", "),
            };
            return Some(Clue { value: title, ..clue.clone() });
        }
        Rule::Service => {
            let parts = parts(value);
            is_about_someone(value, names)
                || parts.len() > 1 && parts.iter().any(|part| names.is_all_suspects(part))
        }
        Rule::Area => names.is_only_a_name(value),
        _ => false,
    };
    (!is_personal).then(|| clue.clone())
}

fn parts(title: &str) -> Vec<&str> {
    let parts = title.split(" - ").flat_map(|part| part.split([',', '–', '—', ':', '|', '(', ')']));
    parts.map(str::trim).filter(|part| !part.is_empty()).collect()
}

fn is_general_mailbox(email: &str) -> bool {
    email.split_once('@').is_some_and(|(mailbox, domain)| {
        is_among(mailbox, GENERAL_MAILBOXES) && domain.contains('.') && !domain.contains(char::is_whitespace)
    })
}

pub fn is_a_mobile(number: &str) -> bool {
    let digits: String = number.chars().filter(char::is_ascii_digit).collect();
    digits.trim_start_matches('0').trim_start_matches("44").trim_start_matches('0').starts_with('7')
}

/// Streets and towns have people's names, so only what comes before the building is judged.
fn is_someones_address(address: &str, names: &Names) -> bool {
    let building = words(address)
        .find(|(_, word)| word.contains(char::is_numeric) || is_among(word, PREMISES))
        .map_or(address.len(), |(at, word)| at + word.len());
    names.are_in(&address[..building])
        || address.to_lowercase().contains("c/o")
        || mentions(address, CARE_OF)
        || mentions(&address[..building], TITLES)
}

fn is_about_someone(text: &str, names: &Names) -> bool {
    let all: Vec<_> = words(text).map(|(_, word)| word).collect();
    let is_a_relation =
        |pair: &[&str]| is_among(pair[0], &["our", "their", "whose"]) && is_among(pair[1], RELATIONS);
    names.are_in(text)
        || mentions(text, PERSONAL_WORDS)
        || all.contains(&"I")
        || all.windows(2).any(is_a_relation)
}
