//! The list of services in a page's content.

use super::{Clues, PageKind, Source};
use crate::jobs::Rule;
use crate::jobs::passages::{Passage, is_among, mentions, words};

const SERVICES_HEADINGS: &[&str] =
    &["services", "our services", "what we do", "what we offer", "how we help"];
/// Headings on a services page that name no service.
const NOT_SERVICES: &[&str] = &[
    "contact",
    "touch",
    "newsletter",
    "subscribe",
    "follow",
    "testimonials",
    "say",
    "faq",
    "faqs",
    "questions",
    "news",
    "donate",
    "more",
    "why",
    "how",
    "who",
    "what",
    "related",
    "meet",
    "prices",
    "fees",
    "about",
    "welcome",
];
const PEOPLE: &[&str] = &["team", "staff", "people", "therapists", "tutors", "teachers", "practitioners"];
/// "Our senior team" is people, and "Team around the family" and "Staff training" are services.
const SAID_OF_PEOPLE: &[&str] = &[
    "our",
    "the",
    "and",
    "of",
    "senior",
    "leadership",
    "management",
    "members",
    "profiles",
    "expert",
    "friendly",
];

/// The subheadings under a heading such as "Our services", or else the list there.
pub fn services(content: &[&Passage], clues: &mut Clues) {
    let level = |passage: &Passage| passage.block.heading_level();
    let is_a_name = |text: &str| {
        words(text).count() <= 8
            && !text.ends_with('?')
            && !mentions(text, NOT_SERVICES)
            && !introduces_people(text)
    };
    let announced = content
        .iter()
        .position(|passage| level(passage).is_some() && is_among(&passage.text, SERVICES_HEADINGS));
    let section = match announced {
        Some(index) => section_under(level(content[index]), &content[index + 1..]),
        None if clues.page_kind == PageKind::Services => section_under(None, content),
        None => return,
    };
    // A page that is headed by one service's name is about that service, and its subheadings are details.
    let own = section.iter().find(|passage| level(passage) == Some(1));
    if let Some(own) =
        own.filter(|own| is_a_name(&own.text) && !mentions(&own.text, &["services", "work", "support"]))
    {
        return clues.add(Rule::Service, Source::Text, &own.text);
    }
    let names = || section.iter().filter(|passage| is_a_name(&passage.text) && level(passage) != Some(1));
    let top = names().filter_map(|passage| level(passage)).min();
    for name in names()
        .filter(|name| level(name) == top && (top.is_some() || matches!(name.block.tag(), "li" | "dt")))
    {
        clues.add(Rule::Service, Source::Text, &name.text);
    }
}

/// The passages up to the next heading of the same level, or one that introduces people.
fn section_under<'s, 'a>(level: Option<usize>, rest: &'s [&'a Passage<'a>]) -> &'s [&'a Passage<'a>] {
    let ends = |passage: &&Passage| {
        passage
            .block
            .heading_level()
            .is_some_and(|next| Some(next) <= level || introduces_people(&passage.text))
    };
    &rest[..rest.iter().position(ends).unwrap_or(rest.len())]
}

fn introduces_people(heading: &str) -> bool {
    mentions(heading, &["meet", "trustees"])
        || mentions(heading, PEOPLE)
            && words(heading).all(|(_, word)| is_among(word, PEOPLE) || is_among(word, SAID_OF_PEOPLE))
}
