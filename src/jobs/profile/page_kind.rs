//! The kinds of page that a profile reads.

use serde::{Deserialize, Serialize};
use url::Url;

use crate::jobs::Rule;
use crate::jobs::passages::spaced;
use crate::scope;

/// In the order in which they are wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum PageKind {
    Home,
    About,
    Contact,
    Services,
    Careers,
    /// A page on another host, which lists the organisation's vacancies.
    JobBoard,
    Legal,
    Prices,
    Partners,
}

/// The narrower kinds come first: "About us / Vacancies" is about careers.
const SIGNS: [(PageKind, &[&str]); 7] = [
    (
        PageKind::Careers,
        &[
            "careers",
            "career",
            "jobs",
            "job",
            "vacancies",
            "vacancy",
            "recruitment",
            "hiring",
            "work for us",
            "work with us",
            "join us",
            "join our team",
            "join the team",
            "open roles",
        ],
    ),
    (PageKind::Contact, &["contact", "contactus", "get in touch", "find us"]),
    (PageKind::Legal, &["legal", "imprint", "impressum", "terms", "company information", "company details"]),
    (PageKind::Prices, &["prices", "pricing", "price", "fees", "costs", "rates"]),
    (PageKind::Partners, &["partners", "partnerships", "funders", "supporters"]),
    (
        PageKind::Services,
        &[
            "services",
            "service",
            "what we do",
            "what we offer",
            "how we help",
            "how we can help",
            "our work",
            "our support",
            "programmes",
            "therapies",
        ],
    ),
    (PageKind::About, &["about", "aboutus", "who we are", "our story", "mission"]),
];
/// Pages about individuals, and streams of articles, whatever section they are in.
const UNWANTED: &[&str] = &[
    "team",
    "staff",
    "people",
    "trustees",
    "governors",
    "board",
    "leadership",
    "founder",
    "founders",
    "patrons",
    "meet",
    "author",
    "testimonials",
    "stories",
    "blog",
    "news",
    "events",
    "login",
    "basket",
];

impl PageKind {
    /// The kind of a page, by its address and by its link's text.
    pub fn of(url: &Url, name: &str) -> Option<Self> {
        if scope::is_home(url) {
            return Some(Self::Home);
        }
        let name = spaced(name);
        let mut segments: Vec<_> =
            url.path().split('/').filter(|segment| !segment.is_empty()).map(spaced).collect();
        let is_unwanted = |text: &String| has_any(text, UNWANTED) && !has_any(text, SIGNS[0].1);
        // A link's text can be a whole sentence, which names no kind.
        let name = Some(name).filter(|name| name.split(' ').count() <= 8);
        if segments.iter().any(is_unwanted)
            || name.as_ref().is_some_and(|name| {
                is_unwanted(name)
                    && segments
                        .iter()
                        .all(|segment| kind_named(segment).is_none_or(|page_kind| page_kind == Self::About))
            })
        {
            return None;
        }
        let last = segments.pop();
        last.iter().chain(&name).chain(segments.iter().rev()).find_map(|text| kind_named(text))
    }

    /// How many pages of it a profile may read.
    pub fn most_pages(self) -> usize {
        match self {
            Self::Home => 0,
            Self::Services => 8,
            Self::Careers | Self::JobBoard | Self::About => 3,
            _ => 2,
        }
    }

    /// Whether a page's own words can be trusted on a field. A partners page is full of others' details.
    pub(super) fn speaks_of(self, field: Rule) -> bool {
        match field {
            Rule::Service => matches!(self, Self::Services | Self::Home | Self::About),
            Rule::Hiring | Rule::OpenRole => self != Self::Partners,
            Rule::Description | Rule::Name => matches!(self, Self::Home | Self::About),
            _ => !matches!(self, Self::Partners | Self::JobBoard),
        }
    }

    pub(super) fn best_for(field: Rule) -> Self {
        match field {
            Rule::Service => Self::Services,
            Rule::Address | Rule::Telephone | Rule::Email => Self::Contact,
            Rule::CharityNumber | Rule::CompanyNumber => Self::Legal,
            Rule::Hiring | Rule::OpenRole => Self::Careers,
            _ => Self::Home,
        }
    }
}

fn has_any(spaced: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| spaced.contains(&format!(" {phrase} ")))
}

fn kind_named(spaced: &str) -> Option<PageKind> {
    SIGNS.iter().find(|(_, phrases)| has_any(spaced, phrases)).map(|(page_kind, _)| *page_kind)
}
