//! The organisation profile: one record, drawn from a few pages, in which every field cites its page.

mod advert_titles;
mod adverts;
mod closing;
mod job_titles;
mod known_words;
mod lists;
mod names;
mod page_kind;
mod people;
mod structured;
mod text;
mod vacancies;

use std::collections::HashSet;

use regex::Regex;
use serde::{Deserialize, Serialize};

use closing::Closing;
use names::Names;
pub use page_kind::PageKind;

use super::passages::sentences;
use super::{Finding, Rule, shortened};
use crate::extract::html::{Page, Tree};
use crate::time::Timestamp;

const LONGEST_VALUE: usize = 400;
const MOST_CLUES: usize = 300;
/// Each field, and how many values it may have.
const FIELDS: [(Rule, usize); 11] = [
    (Rule::Name, 1),
    (Rule::Description, 1),
    (Rule::Service, 30),
    (Rule::Area, 15),
    (Rule::Address, 1),
    (Rule::Telephone, 1),
    (Rule::Email, 1),
    (Rule::CharityNumber, 2),
    (Rule::CompanyNumber, 1),
    (Rule::Hiring, 1),
    (Rule::OpenRole, 50),
];

/// What one page says of its organisation.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Clues {
    page_kind: PageKind,
    found: Vec<Clue>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Clue {
    field: Rule,
    value: String,
    source: Source,
    /// The words round it, which may show that it is a person's.
    beside: String,
    /// When a vacancy closes.
    closing: Option<Closing>,
}

/// The most trusted first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Source {
    SchemaOrg,
    Markup,
    Text,
}

impl Clues {
    pub fn of(page: &Page, tree: &Tree, page_kind: PageKind) -> Self {
        let mut clues = Self { page_kind, found: Vec::new() };
        let named_people = structured::read(tree, &mut clues);
        text::read(page, &mut clues);
        let is_named = |text: &str| named_people.iter().any(|name| name.contains(' ') && text.contains(name));
        for clue in clues.found.iter_mut().filter(|clue| clue.field != Rule::Name) {
            clue.value = sentences(&clue.value)
                .into_iter()
                .filter(|text| !is_named(text))
                .collect::<Vec<_>>()
                .join(" ");
        }
        clues.found.retain(|clue| !clue.value.is_empty() && !is_named(&clue.beside));
        clues
    }

    /// Returns the clue, if it was worth keeping.
    fn note(&mut self, field: Rule, source: Source, value: &str) -> Option<&mut Clue> {
        let value = shortened(value, LONGEST_VALUE);
        if value.is_empty() || self.found.len() >= MOST_CLUES {
            return None;
        }
        self.found.push(Clue { field, value, source, beside: String::new(), closing: None });
        self.found.last_mut()
    }

    fn add(&mut self, field: Rule, source: Source, value: &str) {
        self.note(field, source, value);
    }

    fn add_role(&mut self, source: Source, title: &str, beside: &str, closing: Option<Closing>) {
        if let Some(clue) = self.note(Rule::OpenRole, source, title) {
            (clue.beside, clue.closing) = (shortened(beside, LONGEST_VALUE), closing);
        }
    }

    fn add_beside(&mut self, field: Rule, value: &str, beside: &str) {
        if let Some(clue) = self.note(field, Source::Text, value) {
            clue.beside = shortened(beside, LONGEST_VALUE);
        }
    }
}

/// A page that a profile is drawn from, with whatever the caller cites it by.
pub struct Evidence<'a, Citation> {
    pub page: Citation,
    pub clues: &'a Clues,
}

/// One value of a record.
pub struct Value<Citation> {
    pub page: Citation,
    pub finding: Finding,
    /// When a role closes, or the last of those that make the organisation a hiring one.
    pub open_until: Option<Timestamp>,
}

impl Clue {
    fn open_until(&self, now: Timestamp) -> Option<Timestamp> {
        self.closing.map(|closing| closing.moment(now))
    }
}

/// The record: each value with the page that it came from. A field that no page gives is left out.
pub fn record<Citation: Copy>(pages: &[Evidence<Citation>], now: Timestamp) -> Vec<Value<Citation>> {
    // Only with the organisation's name can its words be told from a person's.
    let name = own_names(pages, now);
    let own_name = name.first().map_or("", |(_, clue)| &clue.value);
    let names = Names::besides(own_name);
    let roles = candidates(
        pages,
        Rule::OpenRole,
        &Names::besides(&format!("{own_name} {}", job_titles::JOB_WORDS)),
        now,
    );
    let mut record = Vec::new();
    for (field, most) in FIELDS {
        let mut found = match field {
            Rule::Name => name.clone(),
            Rule::OpenRole => roles.clone(),
            _ => candidates(pages, field, &names, now),
        };
        // Open roles settle whether it is hiring, whatever the page says besides.
        if let Some(&(evidence, _)) = roles.first().filter(|_| field == Rule::Hiring) {
            let ends: Option<Vec<_>> = roles.iter().map(|(_, role)| role.open_until(now)).collect();
            let open_until = ends.and_then(|ends| ends.into_iter().max());
            record.push(Value { page: evidence.page, finding: Finding::new(field, "yes"), open_until });
            continue;
        }
        // Each page has roles of its own, but one list of services or places is better than two merged.
        let best = found.first().map(|(_, clue)| clue.source);
        found.retain(|(_, clue)| field == Rule::OpenRole || Some(clue.source) == best);
        let mut seen = HashSet::new();
        found.retain(|(_, clue)| seen.insert(clue.value.to_lowercase()));
        record.extend(found.into_iter().take(most).map(|(evidence, clue)| Value {
            page: evidence.page,
            finding: Finding::new(field, &clue.value),
            open_until: clue.open_until(now),
        }));
    }
    record
}

/// The clues to its name. An organisation may be named after a person, but such a name is kept only if schema.org
/// data or a registration shows that it is an organisation's.
fn own_names<'a, Citation>(
    pages: &'a [Evidence<'a, Citation>],
    now: Timestamp,
) -> Vec<(&'a Evidence<'a, Citation>, Clue)> {
    let names = Names::default();
    let is_registered = [Rule::CharityNumber, Rule::CompanyNumber]
        .iter()
        .any(|field| !candidates(pages, *field, &names, now).is_empty());
    let mut found = candidates(pages, Rule::Name, &names, now);
    found.retain(|(_, clue)| {
        is_registered || clue.source == Source::SchemaOrg || !names.is_only_a_name(&clue.value)
    });
    found
}

/// The clues to a field, the best first.
fn candidates<'a, Citation>(
    pages: &'a [Evidence<'a, Citation>],
    field: Rule,
    names: &Names,
    now: Timestamp,
) -> Vec<(&'a Evidence<'a, Citation>, Clue)> {
    let is_believed = |page_kind: PageKind, clue: &Clue| {
        page_kind.speaks_of(field) || clue.source == Source::SchemaOrg && page_kind != PageKind::JobBoard
    };
    let all = pages.iter().flat_map(|page| page.clues.found.iter().map(move |clue| (page, clue)));
    let mut found: Vec<_> = all
        .filter(|(page, clue)| clue.field == field && is_believed(page.clues.page_kind, clue))
        .filter_map(|(page, clue)| Some((page, people::impersonal(clue, names)?)))
        .collect();
    // A role that has closed may be named again with no date. Only a later date shows it to be open again.
    let has_closed = |clue: &Clue| clue.open_until(now).map(|end| end <= now);
    let closed = found.iter().filter(|(_, clue)| has_closed(clue) == Some(true));
    let closed: HashSet<_> = closed.map(|(_, clue)| clue.value.to_lowercase()).collect();
    found
        .retain(|(_, clue)| !has_closed(clue).unwrap_or_else(|| closed.contains(&clue.value.to_lowercase())));
    found.sort_by_key(|(page, clue)| {
        (clue.source, page.clues.page_kind != PageKind::best_for(field), page.clues.page_kind)
    });
    found
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}
