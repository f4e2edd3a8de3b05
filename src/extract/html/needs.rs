//! What a family needs wherever it stands: a way to get in touch, a document, or guidance.

use std::sync::LazyLock;

use regex::Regex;

use super::address::has_file_format;

/// A British telephone number, an email address, a postcode, or the hours that a line is open.
static CONTACT: LazyLock<Regex> = LazyLock::new(|| {
    let telephone = r"(?:\b0|\+44\s?(?:\(0\)\s?)?)[1-9](?:[\s)-]{0,2}\d){8,9}\b";
    let postcode = r"\b[A-Z]{1,2}\d[0-9A-Z]?\s\d[A-Z]{2}\b";
    let hours = r"\bMon(?:day)?s? ?(?:to|-) ?(?:Thu|Fri|Sat)";
    Regex::new(&format!(r"(?-u:{telephone}|\w@[\w-]+\.[a-z]|{postcode}|{hours})")).expect("a valid pattern")
});

/// Words of rights, duties, money and time, and of the people whom guidance is for.
static GUIDANCE: LazyLock<Regex> = LazyLock::new(|| {
    let words = "must|should|cannot|entitle|eligib|apply|appeal|tribunal|mediat|complain|assess|refer(?:ral)?s?\\b|deadline|right to|\
        emergenc|danger|urgent|safeguard|special educational|disab|ehc|senco|sendiass|your child|young pe|\
        within \\w+ (?:working )?(?:day|week|month)|999|111";
    Regex::new(&format!(r"(?-u:(?i:\b(?:{words}))|\bSEND?\b)|£")).expect("a valid pattern")
});

/// A time, a day or a date, or word that something has opened, closed or changed.
static NOTICE: LazyLock<Regex> = LazyLock::new(|| {
    let when = r"\d ?[ap]m\b|\d[:.]\d\d\b|\b(?:mon|tues|wednes|thurs|fri|satur|sun)day|\d(?:st|nd|rd|th)? (?:jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec)";
    let what = r"\b(?:clos(?:e[sd]?|ing|ure)\b|cancel|applica|postpon|suspend|no longer|waiting list|fully booked|not (?:currently )?(?:accepting|available|running))";
    Regex::new(&format!("(?i-u){when}|{what}")).expect("a valid pattern")
});

/// Whether a block of Markdown says when or whether something runs. A teaser's date does not count.
pub fn is_a_notice(block: &str) -> bool {
    let is_own = |line: &&str| !line.trim_start_matches(['#', '-', ' ']).starts_with('[');
    block.lines().filter(is_own).any(|line| NOTICE.is_match(&crate::markdown::plain(line)))
}

pub fn is_guidance(text: &str) -> bool {
    GUIDANCE.is_match(text)
}

pub fn gives_contact(text: &str) -> bool {
    CONTACT.is_match(text)
}

pub fn announces_contact(heading: &str) -> bool {
    let words = heading.to_lowercase();
    ["contact", "in touch", "need help", "get help", "talk to", "speak to"]
        .iter()
        .any(|phrase| words.contains(phrase))
}

/// Whether some Markdown gives a contact, or links to a document.
pub fn is_in_markdown(text: &str) -> bool {
    let mut targets = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
    gives_contact(text)
        || targets.any(|target| {
            has_file_format(target) || target.starts_with("tel:") || target.contains("download")
        })
}
