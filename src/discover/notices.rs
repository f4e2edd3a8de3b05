//! Pages that come with status 200 in place of the one asked for.

use std::sync::LazyLock;

use regex::{Regex, RegexSet};

use super::words;

/// A notice is brief. A page with more to say is about its heading, whatever that is.
const MOST_WORDS: usize = 150;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notice {
    NotFound,
    AccessDenied,
    Outage,
}

/// Whole headings, as words in lower case.
const HEADINGS: [(Notice, &str); 8] = [
    (Notice::NotFound, "404( error)?( page)?( not found)?"),
    (
        Notice::NotFound,
        "(404 )?((the|this|that) )?((page|file|document|content) )?(was )?(not|cannot be|can t be|could not be) found( 404)?",
    ),
    (
        Notice::NotFound,
        "(we )?(can t|cannot|couldn t|could not) find (that|this|the) page.*|(this |that )?page (does not|doesn t|no longer) exists?",
    ),
    (
        Notice::AccessDenied,
        "(40[13] )?(access (is )?denied|forbidden|unauthori[sz]ed|not authori[sz]ed|permission denied)",
    ),
    (
        Notice::Outage,
        "((we are|we re|(this |our |the )?(web ?site|site|service)( is)?) )?((currently|temporarily) )?\
         (((down|closed|offline) for|under(going)?) ((scheduled|planned|essential|routine) )?maintenance|unavailable|offline)",
    ),
    (
        Notice::Outage,
        "((site|website|scheduled|planned|essential) )?maintenance( mode| in progress)?|(we ll|we will) be (right )?back( soon| shortly)?|back soon",
    ),
    (
        Notice::Outage,
        "(5[0-9]{2} )?((internal )?server|database|runtime|application|unexpected) error( in application)?|error establishing a database connection\
         |(5[0-9]{2} )?(bad gateway|gateway time ?out|service (temporarily )?unavailable)|an (unexpected )?error (has )?occurred|something (has gone|went) wrong",
    ),
    (
        Notice::Outage,
        "there is a problem with the service|(we are experiencing )?technical difficulties|you are (now )?in (a|the) (queue|waiting room)|please wait",
    ),
];

static PATTERNS: LazyLock<RegexSet> = LazyLock::new(|| {
    let whole = HEADINGS.map(|(_, heading)| format!("^(?:error |oops |sorry )*(?:{heading})$"));
    RegexSet::new(whole).expect("the patterns are fixed, and tested")
});

/// How PHP, WordPress, Drupal, ASP.NET and Python open an error that has no heading.
static CRASH: LazyLock<Regex> = LazyLock::new(|| {
    let openings = [
        r"(php )?(fatal|parse) error ?:|warning ?: \w+\(",
        "there has been a critical error|the website encountered an unexpected error",
        r"server error in |traceback \(most",
    ]
    .join("|");
    Regex::new(&format!(r"(?i-u)^[# ]*({openings})")).expect("the pattern is fixed, and tested")
});

/// `headings` are the page's title and its first heading.
pub fn recognise<'a>(headings: impl IntoIterator<Item = &'a String>, text: &'a str) -> Option<Notice> {
    let is_brief = text.split_whitespace().nth(MOST_WORDS).is_none();
    if is_brief && CRASH.is_match(text) {
        return Some(Notice::Outage);
    }
    let of_heading = |heading: &str| {
        let words = words(&heading.to_lowercase()).collect::<Vec<_>>().join(" ");
        PATTERNS.matches(&words).iter().next().map(|index| HEADINGS[index].0)
    };
    let candidates =
        headings.into_iter().map(String::as_str).chain([text]).filter(|heading| heading.len() < 100);
    // A "not found" page may go on to offer a search box and a list of links.
    candidates.filter_map(of_heading).find(|notice| is_brief || *notice == Notice::NotFound)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_heading_counts() {
        let of = |heading: &str| recognise([&heading.to_owned()], "");
        for heading in ["Page not found", "404", "Error 404: Not Found", "Sorry, we can't find that page"] {
            assert_eq!(of(heading), Some(Notice::NotFound), "{heading}");
        }
        for heading in
            ["Site under maintenance", "We'll be back soon", "Database Error", "Service unavailable"]
        {
            assert_eq!(of(heading), Some(Notice::Outage), "{heading}");
        }
        for heading in
            ["What to do if a school place is not found", "Wheelchair maintenance", "If access is denied"]
        {
            assert_eq!(of(heading), None, "{heading}");
        }
        assert_eq!(recognise([&"Maintenance".to_owned()], &"word ".repeat(200)), None);
    }
}
