//! What a publisher says of a text's standing: withdrawn, archived or a draft.

use std::sync::LazyLock;

use chrono::NaiveDate;
use regex::Regex;
use url::Url;

use super::naming::{has_any, is_name, opening, words};
use super::period::Period;

const PUBLICATION: &str = "(guidance|guide|publication|document|page|policy|statement|advice|form|framework|strategy|\
    collection|content|factsheet|leaflet|code|report|version|edition)";

fn pattern(text: &str) -> Regex {
    Regex::new(&format!("(?i-u){}", text.replace("PUBLICATION", PUBLICATION))).expect("a valid pattern")
}

/// In a name with one of these, "withdrawn" may describe a child.
const OF_A_CHILD: &str =
    "what, how, why, when, your, child, signs, behaviour, anxious, anxiety, quiet, shy, mood, feeling";
/// Under the lone word "Withdrawn", one of these shows that it is said of the text.
const OF_AN_OLD_TEXT: &str =
    "replaced by, superseded, out of date, no longer current, no longer in force, no longer applies";

/// In its brackets a label has at most a date, the sort of text and what became of it. "(withdrawn routes)" is no label.
static BRACKETED: LazyLock<Regex> = LazyLock::new(|| {
    let date = "( on| in|:| -)?( ([0-9][0-9/.-]*(st|nd|rd|th)?|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*))*";
    let fate = "(( and|[,:;]| -) (replaced|superseded|archived|do not|no longer|see)[ a-z0-9/.-]{0,40})?";
    pattern(&format!(r"[\[(] *(now )?(withdrawn|revoked|repealed)( PUBLICATION)?{date}{fate} *[\])]"))
});
/// A label stands apart from the name, unlike the word in "If transport is withdrawn".
static SET_APART: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^[ *#]*withdrawn *([:|*]|- )|( -|[:|]) withdrawn$|^(?-i:WITHDRAWN) +(?-i:[A-Z][a-z])")
});
/// Capitals set it apart too, straight after the name of a publication. "Bus service WITHDRAWN" is news.
static IN_CAPITALS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\b(PUBLICATION|plan|procedure|criteria)[ 0-9/()v.-]* (?-i:WITHDRAWN)($| [-|] )")
});
static NAMES_A_PUBLICATION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(PUBLICATION|plan|procedure|criteria|pdf)\b"));
static WITHDRAWN_NOTICE: LazyLock<Regex> = LazyLock::new(|| {
    let ended =
        r"(was|has been|has now been|is now) (withdrawn|revoked)\b|is withdrawn($|[.,]| and| as| because)";
    let lapsed = r"((has been|is) archived and )?is no longer in force\b";
    pattern(&format!(
        r"^[ #>*_]*((please )?note|important|warning)?[ :*]*(this ([a-z-]+ ){{0,2}}PUBLICATION ({ended}|{lapsed})|withdrawn on [0-9])"
    ))
});
static WITHDRAWN_HEADING: LazyLock<Regex> =
    LazyLock::new(|| pattern("^ withdrawn (PUBLICATIONs?|policies) $"));
static ARCHIVE_HEADING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        " (archived?|superseded|historic|historical|expired|no longer (in use|in force|current)) |^ (previous|older) $\
        |(^| [a-z]+) (previous|earlier|older|old|past|former|last) ([a-z0-9]+ ){0,4}(PUBLICATIONs?|policies|strategies|plans?|years?) ",
    )
});
static ARCHIVE_LABEL: LazyLock<Regex> = LazyLock::new(|| {
    let earlier = r"(previous|old|older|earlier)([\])]|$| years?\b| version| edition|( [a-z0-9-]+){0,4} (policy|statement)\b)";
    pattern(&format!(
        r"(^|[\[(]|[-:|,] ) *(the |our )?((archived?|superseded|expired|last year)\b|{earlier})"
    ))
});

fn tidied(name: &str) -> String {
    name.replace(['–', '—'], "-").replace('\\', "").trim().to_owned()
}

fn is_labelled(name: &str, label: &Regex) -> bool {
    label.is_match(&tidied(name))
}

/// Every label and notice of withdrawal has one of these. Looking for them first spares most runs building the patterns.
fn may_say_withdrawn(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    ["withdrawn", "revoked", "repealed", "in force"].iter().any(|sign| text.contains(sign))
}

fn is_named_as_withdrawn(name: &str) -> bool {
    if !may_say_withdrawn(name) {
        return false;
    }
    let is_of_a_child = || has_any(&words(name), OF_A_CHILD) && !NAMES_A_PUBLICATION.is_match(name);
    is_labelled(name, &BRACKETED)
        || (is_labelled(name, &IN_CAPITALS) && name.contains(char::is_lowercase))
        || (is_labelled(name, &SET_APART) && !is_of_a_child())
}

/// By its title, or by a notice above its text.
pub fn says_it_is_withdrawn(title: &str, text: &str) -> bool {
    let lines: Vec<&str> = opening(text).collect();
    for (place, line) in lines.iter().enumerate() {
        let is_suspect = may_say_withdrawn(line);
        if is_suspect && words(line) == " withdrawn " {
            // Alone, the word may be a stamp, or may head a part about children who are withdrawn.
            let is_a_stamp = !line.starts_with('#')
                && (place == 0 || line.contains("WITHDRAWN") || NAMES_A_PUBLICATION.is_match(title));
            let is_explained =
                |next: &&str| is_labelled(next, &WITHDRAWN_NOTICE) || has_any(&words(next), OF_AN_OLD_TEXT);
            if is_a_stamp || lines.get(place + 1).is_some_and(is_explained) {
                return true;
            }
        } else if (is_suspect && is_labelled(line, &WITHDRAWN_NOTICE))
            || (place == 0 && is_name(line) && is_named_as_withdrawn(line))
        {
            return true;
        }
        // Below a subheading or a link, a notice is about something that the page lists.
        if (place > 0 && line.starts_with("##")) || line.starts_with('[') {
            break;
        }
    }
    is_named_as_withdrawn(title)
}

pub fn is_linked_as_withdrawn(link_text: &str, heading: &str) -> bool {
    let heading = words(heading);
    is_named_as_withdrawn(link_text)
        || (may_say_withdrawn(&heading) && WITHDRAWN_HEADING.is_match(&heading))
        || (heading == " withdrawn " && NAMES_A_PUBLICATION.is_match(link_text))
}

/// Whether a label of withdrawal names a month that has not yet come.
pub fn is_withdrawn_later(name: &str, today: NaiveDate) -> bool {
    let name = tidied(name);
    let date = BRACKETED.find(&name).and_then(|label| Period::in_name(label.as_str()));
    date.is_some_and(|date| !date.is_span() && !date.may_have_begun(today))
}

/// Whether a withdrawn page links to `url` as what has taken its place, and not as its own attachment.
pub fn points_to_replacement(text: &str, url: &Url) -> bool {
    const REPLACING: &str =
        "replaced, replaces, replacement, superseded, instead, new, latest, current, updated, withdrawn";
    let mut lines = text.lines().filter_map(|line| line.split_once(url.as_str())).peekable();
    lines.peek().is_none()
        || lines.any(|(before, after)| has_any(&words(&format!("{before} {after}")), REPLACING))
}

/// Whether a heading or a page's title says that what it lists is no longer in force.
pub fn heads_an_archive(heading: &str) -> bool {
    let words = words(heading);
    !has_any(&words, "current, latest, year old, years old") && ARCHIVE_HEADING.is_match(&words)
}

pub fn is_named_as_archived(name: &str) -> bool {
    is_labelled(name, &ARCHIVE_LABEL)
}

pub fn is_in_archive_folder(url: &Url) -> bool {
    url.path().rsplit('/').skip(1).any(heads_an_archive)
}

pub(super) fn is_draft(name: &str) -> bool {
    has_any(&words(name), "draft, proposed, proposal, proposals, consultation, have your say")
}
