//! What a publisher says of a text's standing: withdrawn, archived or a draft.

use std::sync::LazyLock;

use regex::Regex;
use url::Url;

use super::naming::{has_any, is_name, opening, words};

const PUBLICATION: &str = "(guidance|guide|publication|document|page|policy|statement|advice|form|framework|strategy|\
    collection|content|factsheet|leaflet|code|report|version|edition)";

fn pattern(text: &str) -> Regex {
    Regex::new(&format!("(?i-u){}", text.replace("PUBLICATION", PUBLICATION))).expect("a valid pattern")
}

/// A label stands apart from the name, unlike the word in "If transport is withdrawn".
static WITHDRAWN_NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"[\[(] *(now )?(withdrawn|revoked|repealed)\b[ a-z0-9/.:]{0,30}[\])]|^[ *#]*withdrawn *($|[:|*]|- )|( -|[:|]) withdrawn$|^(?-i:WITHDRAWN) +(?-i:[A-Z][a-z])",
    )
});
static WITHDRAWN_NOTICE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^[ #>*_]*((please )?note|important|warning)?[ :*]*(this ([a-z-]+ ){0,2}PUBLICATION (was|is|has been|has now been|is now) withdrawn\b|withdrawn( on [0-9]|[ *]*$))",
    )
});
static WITHDRAWN_HEADING: LazyLock<Regex> =
    LazyLock::new(|| pattern("^ withdrawn (PUBLICATIONs? |policies )?$"));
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

fn is_labelled(name: &str, label: &Regex) -> bool {
    label.is_match(name.replace(['–', '—'], "-").replace('\\', "").trim())
}

/// By its title, or by a notice above its text.
pub fn says_it_is_withdrawn(title: &str, text: &str) -> bool {
    // Below a subheading or a link, a notice is about something that the page lists.
    for (place, line) in opening(text).enumerate() {
        if is_labelled(line, &WITHDRAWN_NOTICE)
            || (place == 0 && is_name(line) && is_labelled(line, &WITHDRAWN_NAME))
        {
            return true;
        }
        if (place > 0 && line.starts_with("##")) || line.starts_with('[') {
            break;
        }
    }
    is_labelled(title, &WITHDRAWN_NAME)
}

pub fn is_linked_as_withdrawn(link_text: &str, heading: &str) -> bool {
    is_labelled(link_text, &WITHDRAWN_NAME) || WITHDRAWN_HEADING.is_match(&words(heading))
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
