//! Families of addresses that go on for ever: calendars, facets, pagers and growing paths.
//!
//! A family is cut off by what it gives, not by its size, so a directory of real records is read whole.

use std::collections::{BTreeSet, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

use regex::Regex;
use url::{Position, Url};

use crate::markdown;

/// The score at which a family is cut off: thirty pages with nothing new in a row, or half as many dates or filters.
const CUT_OFF_AT: u32 = 300;
const NOTHING_NEW: u32 = 10;
/// Numbered pages that differ only by their numbers may yet be real, so they are borne for longer.
const THIN: u32 = 1;
const LEAST_NEW_WORDS: usize = 3;
const LEAST_ENTRIES: usize = 12;
const FILTERS_IN_PATH: &str = "{filters in the path}";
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Shape {
    Plain,
    /// One parameter, or a page number, varies.
    Counted,
    /// Several parameters, a date, or the path's length varies.
    Generated,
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
        let host = &url[Position::BeforeHost..Position::AfterPort];
        let path = url.path().to_ascii_lowercase();
        let query = url.query().unwrap_or_default().to_ascii_lowercase();
        let date = DATE_IN_PATH.find(&path).filter(|date| CALENDAR.is_match(&path[..date.end()]));
        let (form, shape) = if is_growing(url) {
            ("/{a path that repeats itself}".to_owned(), Shape::Generated)
        } else if let Some(date) = date {
            (format!("{}/{{date}}", &path[..date.start()]), Shape::Generated)
        } else if DATE_IN_QUERY.is_match(&query) {
            (format!("{}?{{date}}", numbers_blanked(&path)), Shape::Generated)
        } else if let Some(key) = keys(url).into_iter().find(|key| key.ends_with("id")) {
            (format!("{}?{key}=*", numbers_blanked(&path)), Shape::Counted)
        } else if query.contains('&') {
            (format!("{}?{{filters}}", numbers_blanked(&path)), Shape::Generated)
        } else if let Some(key) = keys(url).pop_first() {
            (format!("{}?{key}=*", numbers_blanked(&path)), Shape::Counted)
        } else {
            let parent = path.trim_end_matches('/').rsplit_once('/').map_or("", |(parent, _)| parent);
            let shape = if parent.ends_with("/page") { Shape::Counted } else { Shape::Plain };
            (format!("{}/*", numbers_blanked(parent)), shape)
        };
        Self { name: format!("{host}{form}"), shape }
    }

    /// For `/find/autism/north`, on a site that also has `/find/north`.
    pub fn of_filters_in_path(url: &Url) -> Self {
        let host = &url[Position::BeforeHost..Position::AfterPort];
        Self { name: format!("{host}/{FILTERS_IN_PATH}"), shape: Shape::Generated }
    }

    /// Whether the family's own machinery made `url`, which was linked from `source`.
    pub fn is_self_made(&self, url: &Url, source: Option<&Url>) -> bool {
        // A filter adds to its page's parameters or takes from them. A record has others.
        let refines = |source: &Url| {
            let (theirs, ours) = (keys(source), keys(url));
            source.path() == url.path() && (theirs.is_subset(&ours) || ours.is_subset(&theirs))
        };
        !self.is_a_find()
            || source.is_some_and(
                |source| if self.is_filters() { refines(source) } else { Self::of(source) == *self },
            )
    }

    /// Whether a link to such an address is a find, rather than more of the same machinery.
    pub fn is_a_find(&self) -> bool {
        self.shape != Shape::Generated || self.is_filters()
    }

    /// Editors make plain addresses. A program may make any number of the others.
    pub fn is_plain(&self) -> bool {
        self.shape == Shape::Plain
    }

    pub fn is_filters(&self) -> bool {
        self.name.ends_with("{filters}")
    }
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

/// The mark of a link that lacks its scheme or its first slash.
pub fn is_growing(url: &Url) -> bool {
    url.path().contains("/www.") || is_endless(url) || most_repeats(url) > 1
}

/// An address that no editor made.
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
        self.score = self.score.min(CUT_OFF_AT - 2 * NOTHING_NEW);
    }

    pub fn is_cut_off(&self) -> bool {
        self.score >= CUT_OFF_AT
    }

    /// Takes in an address that proved not to exist.
    pub fn miss(&mut self) {
        self.score += NOTHING_NEW;
    }

    pub fn cut_off(&mut self) {
        self.score = CUT_OFF_AT;
    }

    /// Takes in one page, and says whether it gave nothing.
    pub fn weigh(&mut self, pattern: &Pattern, page: &Yield) -> bool {
        // A filtered list has many entries. A record, or a page in a tree that reuses its names, has few.
        let is_a_list = page.text.matches("](").count() >= LEAST_ENTRIES;
        let is_self_made =
            pattern.is_self_made(page.url, page.found_on) || (pattern.is_filters() && is_a_list);
        let shape = if pattern.name.ends_with(FILTERS_IN_PATH) && !is_a_list {
            Shape::Counted
        } else {
            pattern.shape
        };
        let is_numbered =
            page.url.path().rsplit('/').take(2).any(|part| part.contains(|c: char| c.is_ascii_digit()));
        let plain = if is_numbered { THIN } else { NOTHING_NEW };
        let score = if page.finds == Finds::Outside || (!page.is_repeat && !is_self_made) {
            0
        } else if page.finds == Finds::Nothing && pattern.shape == Shape::Plain {
            // A plain page that leads nowhere new cannot be part of anything endless.
            return false;
        } else if page.is_repeat {
            if pattern.shape == Shape::Plain { plain } else { NOTHING_NEW }
        } else {
            let is_first = self.seen.is_empty();
            match (shape, self.learn(shape, page)) {
                // With nothing to compare it to, it neither clears the family nor counts against it.
                _ if is_first && self.score > 0 => return true,
                (_, true) => 0,
                (Shape::Plain, false) => plain,
                (Shape::Counted, false) => NOTHING_NEW,
                (Shape::Generated, false) => 2 * NOTHING_NEW,
            }
        };
        self.score = match score {
            // A pager among the filters finds things on every page, and must not excuse them all.
            0 if is_self_made && pattern.is_filters() && self.is_cut_off() => self.score,
            0 if is_self_made && pattern.is_filters() => self.score.saturating_sub(NOTHING_NEW),
            0 => 0,
            _ => self.score + score,
        };
        score > 0
    }

    /// Whether the page says something new to the family, apart from dates, counts and its own address.
    /// Filters shuffle the same entries without end, so there it takes new words, and not only a new order.
    fn learn(&mut self, shape: Shape, page: &Yield) -> bool {
        let address =
            percent_encoding::percent_decode_str(page.url.as_str()).decode_utf8_lossy().to_lowercase();
        let echoes: HashSet<&str> = words(&address).collect();
        let text = markdown::plain(page.text).to_lowercase();
        let is_count = |word: &str| word.len() < 5 && word.bytes().all(|byte| byte.is_ascii_digit());
        let said = words(&text).filter(|word| !echoes.contains(word) && !is_count(word));
        if shape != Shape::Generated {
            return self.seen.insert(self.hasher.hash_one(said.collect::<Vec<_>>()));
        }
        let new =
            said.filter(|word| self.seen.insert(self.hasher.hash_one(word)) && !DATE_WORD.is_match(word));
        new.count() >= LEAST_NEW_WORDS
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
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
