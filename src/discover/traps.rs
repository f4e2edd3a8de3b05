//! Families of addresses that go on for ever: calendars, facets, pagers and growing paths.
//!
//! A family is cut off by what it gives, not by its size, so a directory of real records is read whole. Each page that
//! gives nothing new adds to its family's score, and one that gives something clears it.

use std::collections::{BTreeSet, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

use regex::Regex;
use url::{Position, Url};

use super::words;
use crate::markdown;
use crate::scope::link_kind::decoded;

/// The score at which a family is cut off. The figures here were tuned on the made-up traps in `tests/it/traps.rs`.
const CUT_OFF_AT: u32 = 300;
/// What a page with nothing new usually adds.
const PENALTY: u32 = 10;
/// A page of dates or filters says something new only if it has this many words that its family has not had.
const LEAST_NEW_WORDS: usize = 3;
/// A filtered list has at least this many links. A record has fewer.
const LEAST_ENTRIES: usize = 12;
const LONGEST_URL: usize = 2_000;
const DEEPEST_PATH: usize = 20;

const DATE_WORDS: &str = "jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?\
    |nov(ember)?|dec(ember)?|(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?|[0-9]{1,2}(st|nd|rd|th)";

static DATE_WORD: LazyLock<Regex> = LazyLock::new(|| fixed(&format!("^({DATE_WORDS})$")));
static DATE_IN_PATH: LazyLock<Regex> = LazyLock::new(|| {
    fixed(&format!(
        "/([0-9]{{1,2}}-){{0,2}}(1[89]|2[0-9])[0-9]{{2}}([-/]?[0-9]{{1,2}}|[-/]({DATE_WORDS})){{0,2}}(/|$)"
    ))
});
static DATE_IN_QUERY: LazyLock<Regex> =
    LazyLock::new(|| fixed("(^|&)[a-z_-]*(date|day|week|month|year)=|=[12][0-9]{3}-[0-9]{1,2}"));
static CALENDAR: LazyLock<Regex> =
    LazyLock::new(|| fixed("calendar|event|whats-on|diary|[-/][0-9]{1,2}(/|$)"));

fn fixed(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is fixed, and tested")
}

/// What varies between the addresses of a family.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Shape {
    /// The last part of the path, as on pages that an editor names.
    Plain,
    /// One parameter, or a page number.
    Counted,
    /// Several parameters.
    Filters,
    /// Folders that can be added in any order.
    PathFilters,
    /// A date, or the length of a path that repeats itself.
    Endless,
}

/// The addresses that are made the same way as one URL.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern {
    /// A pattern that people can read, such as `example.org/events/{date}`.
    pub name: String,
    shape: Shape,
}

impl Pattern {
    pub fn of(url: &Url) -> Self {
        let path = url.path().to_ascii_lowercase();
        let date = DATE_IN_PATH.find(&path).filter(|date| CALENDAR.is_match(&path[..date.end()]));
        let (form, shape) = if is_growing(url) {
            ("/{a path that repeats itself}".to_owned(), Shape::Endless)
        } else if let Some(date) = date {
            (format!("{}/{{date}}", &path[..date.start()]), Shape::Endless)
        } else if let Some((query, shape)) = query_form(url) {
            (format!("{}?{query}", numbers_blanked(&path)), shape)
        } else {
            let parent = path.trim_end_matches('/').rsplit_once('/').map_or("", |(parent, _)| parent);
            let shape = if parent.ends_with("/page") { Shape::Counted } else { Shape::Plain };
            (format!("{}/*", numbers_blanked(parent)), shape)
        };
        Self::on_host_of(url, &form, shape)
    }

    /// For `/find/autism/north`, on a site that also has `/find/north`.
    pub fn of_filters_in_path(url: &Url) -> Self {
        Self::on_host_of(url, "/{filters in the path}", Shape::PathFilters)
    }

    fn on_host_of(url: &Url, form: &str, shape: Shape) -> Self {
        Self { name: format!("{}{form}", &url[Position::BeforeHost..Position::AfterPort]), shape }
    }

    /// Whether the link from `source` to `url` is a pager, a filter or the like, and not a link to a record.
    pub fn is_self_made(&self, url: &Url, source: Option<&Url>) -> bool {
        match self.shape {
            Shape::Plain | Shape::Counted => source.is_some_and(|source| Self::of(source) == *self),
            // A filter adds to its page's parameters or takes from them. A record has others.
            Shape::Filters => source.is_some_and(|source| {
                let (theirs, ours) = (keys(source), keys(url));
                source.path() == url.path() && (theirs.is_subset(&ours) || ours.is_subset(&theirs))
            }),
            Shape::PathFilters | Shape::Endless => true,
        }
    }

    /// Whether such an address may be a record's or a page's of its own, as a calendar's month is not.
    pub fn is_a_find(&self) -> bool {
        !matches!(self.shape, Shape::PathFilters | Shape::Endless)
    }

    /// Editors make plain addresses. A program may make any number of the others.
    pub fn is_plain(&self) -> bool {
        self.shape == Shape::Plain
    }
}

/// The pattern of a query, if there is one.
fn query_form(url: &Url) -> Option<(String, Shape)> {
    let (query, keys) = (url.query()?.to_ascii_lowercase(), keys(url));
    Some(match keys.iter().find(|key| key.ends_with("id") || !query.contains('&')) {
        _ if DATE_IN_QUERY.is_match(&query) => ("{date}".to_owned(), Shape::Endless),
        Some(key) => (format!("{key}=*"), Shape::Counted),
        None => ("{filters}".to_owned(), Shape::Filters),
    })
}

fn keys(url: &Url) -> BTreeSet<String> {
    url.query_pairs().map(|(key, _)| key.to_ascii_lowercase()).collect()
}

/// `url` without the last part but one of its path, if it is deep enough to be a filter on a filter.
pub fn with_one_filter_less(url: &Url) -> Option<Url> {
    let path = url.path().trim_end_matches('/');
    let (parent, last) = path.rsplit_once('/')?;
    let (grandparent, _) = parent.rsplit_once('/').filter(|(grandparent, _)| !grandparent.is_empty())?;
    let is_a_word = url.query().is_none() && last.contains(char::is_alphabetic) && !last.contains('.');
    is_a_word.then(|| url.join(&format!("{grandparent}/{last}{}", &url.path()[path.len()..])).ok())?
}

fn numbers_blanked(path: &str) -> String {
    let parts = path.split('/').map(|part| if part.parse::<u64>().is_ok() { "{n}" } else { part });
    parts.collect::<Vec<_>>().join("/")
}

fn most_repeats(url: &Url) -> usize {
    let parts: Vec<&str> = url.path().split('/').filter(|part| part.contains(char::is_alphabetic)).collect();
    parts.iter().map(|part| parts.iter().filter(|other| *other == part).count()).max().unwrap_or(0)
}

/// Whether its path repeats itself, as happens when a link lacks its scheme or its first slash.
pub fn is_growing(url: &Url) -> bool {
    url.path().contains("/www.") || is_endless(url) || most_repeats(url) > 1
}

/// Whether it is too long, deep or repetitive to be a real page's.
pub fn is_endless(url: &Url) -> bool {
    url.as_str().len() > LONGEST_URL
        || url.path().matches('/').count() > DEEPEST_PATH
        || most_repeats(url) > 3
}

/// What the first reading of one page gave.
pub struct Yield<'a> {
    pub url: &'a Url,
    pub found_on: Option<&'a Url>,
    pub text: &'a str,
    /// Another page has the same words.
    pub is_repeat: bool,
    pub finds: Finds,
}

/// The best of the new addresses that a page linked to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Finds {
    Nothing,
    MoreOfTheSame,
    /// Something outside its family.
    Outside,
}

/// How one family has done lately.
#[derive(Debug, Default)]
pub struct Family {
    /// Grows with each page that gives nothing, and returns to zero with one that does.
    pub score: u32,
    /// Hashes of what its pages have said in this visit.
    seen: HashSet<u64>,
    hasher: RandomState,
}

impl Family {
    pub fn with_score(score: u32) -> Self {
        Self { score, ..Self::default() }
    }

    /// Lets a family that was cut off show, with a page or two, whether it has changed.
    pub fn reopen(&mut self) {
        self.score = self.score.min(CUT_OFF_AT - 2 * PENALTY);
    }

    pub fn is_cut_off(&self) -> bool {
        self.score >= CUT_OFF_AT
    }

    /// Takes in an address that proved not to exist.
    pub fn miss(&mut self) {
        self.score += PENALTY;
    }

    pub fn cut_off(&mut self) {
        self.score = CUT_OFF_AT;
    }

    /// Takes in one page, and says whether it gave nothing.
    pub fn weigh(&mut self, pattern: &Pattern, page: &Yield) -> bool {
        let is_list = page.text.matches("](").count() >= LEAST_ENTRIES;
        // With few links it is no filtered list, but a page in a tree that reuses its names.
        let shape =
            if pattern.shape == Shape::PathFilters && !is_list { Shape::Counted } else { pattern.shape };
        let is_self_made =
            pattern.is_self_made(page.url, page.found_on) || (shape == Shape::Filters && is_list);
        if page.finds != Finds::Outside && (is_self_made || page.is_repeat) {
            // A plain page that leads nowhere new cannot be part of anything endless.
            if shape == Shape::Plain && page.finds == Finds::Nothing {
                return false;
            }
            let is_first_of_visit = self.seen.is_empty();
            if page.is_repeat || !self.learn(shape, page) {
                self.score += penalty(shape, page.url);
                return true;
            }
            // A visit's first page always seems new, so it must not clear what earlier visits found.
            if is_first_of_visit && self.score > 0 {
                return true;
            }
        }
        self.score = match is_self_made && shape == Shape::Filters {
            // A pager among the filters finds things on every page, and must not excuse them all.
            true if self.is_cut_off() => self.score,
            true => self.score.saturating_sub(PENALTY),
            false => 0,
        };
        false
    }

    /// Whether the page says something new to the family, apart from dates, counts and its own address.
    fn learn(&mut self, shape: Shape, page: &Yield) -> bool {
        let address = decoded(page.url.as_str()).to_lowercase();
        let in_address: HashSet<&str> = words(&address).collect();
        let text = markdown::plain(page.text).to_lowercase();
        let is_count = |word: &str| word.len() < 5 && word.bytes().all(|byte| byte.is_ascii_digit());
        let said = words(&text).filter(|word| !in_address.contains(word) && !is_count(word));
        if matches!(shape, Shape::Plain | Shape::Counted) {
            return self.seen.insert(self.hasher.hash_one(said.collect::<Vec<_>>()));
        }
        // Filters shuffle the same entries without end, so it takes new words, and not only a new order.
        let new =
            said.filter(|word| self.seen.insert(self.hasher.hash_one(word)) && !DATE_WORD.is_match(word));
        new.count() >= LEAST_NEW_WORDS
    }
}

/// What a page with nothing new adds to the score. Pages that differ only by their numbers may yet be real.
fn penalty(shape: Shape, url: &Url) -> u32 {
    let is_numbered = url.path().rsplit('/').take(2).any(|part| part.contains(|c: char| c.is_ascii_digit()));
    match shape {
        Shape::Plain if is_numbered => 1,
        Shape::Plain | Shape::Counted => PENALTY,
        Shape::Filters | Shape::PathFilters | Shape::Endless => 2 * PENALTY,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_made_the_same_way_share_a_family() {
        let family =
            |path: &str| Pattern::of(&Url::parse(&format!("https://example.org{path}")).unwrap()).name;
        assert_eq!(family("/events/2031/05"), family("/events/2032/11/04"));
        assert_eq!(family("/find?f[0]=a&f[1]=b"), family("/find?age=5&area=2&sort=a"));
        assert_eq!(family("/record/2031/name"), family("/record/17/other"));
        assert_ne!(family("/directory?page=2"), family("/directory?id=2"));
    }
}
