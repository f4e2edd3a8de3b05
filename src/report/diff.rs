//! What changed between two versions or two editions, word by word, for the terminal and the console alike.

use std::ops::Range;
use std::sync::LazyLock;
use std::time::Duration;

use regex::{Captures, Regex};
use serde::Serialize;
use url::Url;

use crate::markdown::{heading, page_at};
use crate::store::{self, Record, Store, UrlId, Version};
pub use crate::word_diff::Mark;
use crate::word_diff::{self, FOR_A_PERSON, IN_A_CRAWL, Word, marked_words};

/// Unchanged words shown on each side of a change.
const CONTEXT: usize = 14;

#[derive(Debug, Serialize)]
pub struct Piece {
    pub mark: Mark,
    pub text: String,
    /// The space or line break that follows it.
    pub then: &'static str,
}

/// Changes that stand close together, among the words around them.
#[derive(Debug, Serialize)]
pub struct Passage {
    /// The heading above it and the page that it is on, in the later version.
    pub heading: Option<String>,
    pub page: Option<usize>,
    /// The page of its last change.
    pub last_page: Option<usize>,
    pub pieces: Vec<Piece>,
}

impl Passage {
    /// "Deadlines, page 3", or "pages 3 to 4".
    pub fn place(&self) -> String {
        let pages = self.page.map(|first| match self.last_page.filter(|last| *last > first) {
            Some(last) => format!("pages {first} to {last}"),
            None => format!("page {first}"),
        });
        let parts = self.heading.clone().into_iter().chain(pages);
        parts.collect::<Vec<_>>().join(", ")
    }
}

#[derive(Debug, Serialize)]
pub struct Diff {
    pub from: Version,
    pub to: Version,
    /// The earlier edition and the later, if `from` and `to` are not versions of one address.
    pub editions: Option<[Edition; 2]>,
    pub words_added: u64,
    pub words_removed: u64,
    pub passages: Vec<Passage>,
}

#[derive(Debug, Serialize)]
pub struct Edition {
    #[serde(skip)]
    pub id: UrlId,
    pub url: Url,
}

#[derive(Debug, thiserror::Error)]
pub enum NoDiff {
    #[error("It has not changed: there is no version before version {0}.")]
    NothingEarlier(u32),
    #[error("There is no version {0} in the store.")]
    NoSuchVersion(u32),
    #[error("No other edition of it is held.")]
    NoOtherEdition,
}

impl Diff {
    /// `to` is the current version by default, and `from` the one before `to`. Where neither is given, a superseded
    /// edition is compared with its successor. An edition's first version is compared with the edition before it.
    pub fn of(
        store: &Store,
        record: &Record,
        from: Option<u32>,
        to: Option<u32>,
    ) -> store::Result<Result<Self, NoDiff>> {
        if from.or(to).is_none()
            && let Some(later) = store.later_edition(record)?
        {
            return Self::of_editions(store, record, &later, later.standing.version);
        }
        match choose(&store.versions(record)?, from, to.unwrap_or(record.standing.version)) {
            Ok((from, to)) => Self::between(store, (record.id, from), (record.id, to), FOR_A_PERSON).map(Ok),
            Err(NoDiff::NothingEarlier(first)) => match store.earlier_editions(record)?.first() {
                Some(earlier) => Self::of_editions(store, earlier, record, first),
                None => Ok(Err(NoDiff::NothingEarlier(first))),
            },
            Err(why) => Ok(Err(why)),
        }
    }

    /// Two versions of `record`, compared quickly enough for the crawl's own thread. None if either has been pruned.
    pub fn in_a_crawl(store: &Store, record: &Record, from: u32, to: u32) -> store::Result<Option<Self>> {
        let versions = choose(&store.versions(record)?, Some(from), to).ok();
        versions
            .map(|(from, to)| Self::between(store, (record.id, from), (record.id, to), IN_A_CRAWL))
            .transpose()
    }

    /// The edition that `record` replaces, against `record` as it now stands.
    pub fn with_earlier_edition(store: &Store, record: &Record) -> store::Result<Result<Self, NoDiff>> {
        match store.earlier_editions(record)?.first() {
            Some(earlier) => Self::of_editions(store, earlier, record, record.standing.version),
            None => Ok(Err(NoDiff::NoOtherEdition)),
        }
    }

    /// The earlier edition's last version, against the later one's version `number`.
    fn of_editions(
        store: &Store,
        earlier: &Record,
        later: &Record,
        number: u32,
    ) -> store::Result<Result<Self, NoDiff>> {
        let to = store.versions(later)?.into_iter().find(|version| version.number == number);
        let Some((from, to)) = store.versions(earlier)?.pop().zip(to) else {
            return Ok(Err(NoDiff::NoOtherEdition));
        };
        let editions = [earlier, later].map(|record| Edition { id: record.id, url: record.url.clone() });
        Ok(Ok(Self {
            editions: Some(editions),
            ..Self::between(store, (earlier.id, from), (later.id, to), FOR_A_PERSON)?
        }))
    }

    fn between(
        store: &Store,
        (old, from): (UrlId, Version),
        (new, to): (UrlId, Version),
        time_limit: Duration,
    ) -> store::Result<Self> {
        let (old, new) = (store.text_of(old, &from)?, store.text_of(new, &to)?);
        let words = marked_words(&old.text, &new.text, time_limit);
        let (words_added, words_removed) = word_diff::tally(&words);
        let (mut read_to, mut last_heading) = (0, None);
        let passages = spans(&words).into_iter().map(|(span, offset)| {
            let end = crate::markdown::line_at(&new.text, offset).end.max(read_to);
            let passed = &new.text[std::mem::replace(&mut read_to, end)..end];
            last_heading =
                passed.lines().rev().find_map(heading).map(|(_, words)| words).or(last_heading.take());
            Passage {
                heading: last_heading.clone(),
                page: page_at(&new.page_starts, offset),
                last_page: (words[span.clone()].iter().rfind(|word| word.mark != Mark::Same))
                    .and_then(|word| page_at(&new.page_starts, word.offset)),
                pieces: pieces(&words, span),
            }
        });
        let passages = passages.collect();
        Ok(Self { from, to, editions: None, words_added, words_removed, passages })
    }
}

fn choose(versions: &[Version], from: Option<u32>, to: u32) -> Result<(Version, Version), NoDiff> {
    let find = |number| {
        versions.iter().find(|version| version.number == number).ok_or(NoDiff::NoSuchVersion(number))
    };
    let earlier = || versions.iter().rfind(|version| version.number < to).ok_or(NoDiff::NothingEarlier(to));
    let later = find(to)?;
    Ok((from.map_or_else(earlier, find)?.clone(), later.clone()))
}

/// Words less their bold marks and escapes, with each link as `text <address>`. They may begin or end inside a link.
/// The marks of footnotes and of struck-out text stay.
fn readable(words: &str) -> String {
    static MARK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\]\((?<address>[^ ()]+)\)|\\(?<kept>[[:punct:]&&[^~]])|(?<note>\[\^)|\[|\*\*")
            .expect("a valid pattern")
    });
    let shown = |mark: &Captures| match mark.name("address") {
        Some(address) => format!(" <{}>", address.as_str()),
        None => mark.name("kept").or(mark.name("note")).map_or("", |kept| kept.as_str()).to_owned(),
    };
    MARK.replace_all(words, shown).into_owned()
}

/// The words of each passage, and the offset of its first change.
fn spans(words: &[Word]) -> Vec<(Range<usize>, usize)> {
    let mut spans: Vec<(Range<usize>, usize)> = Vec::new();
    for (place, word) in words.iter().enumerate().filter(|(_, word)| word.mark != Mark::Same) {
        let around = place.saturating_sub(CONTEXT)..words.len().min(place + 1 + CONTEXT);
        match spans.last_mut().filter(|(span, _)| around.start <= span.end) {
            Some((span, _)) => span.end = around.end,
            None => spans.push((around, word.offset)),
        }
    }
    spans
}

fn pieces(words: &[Word], span: Range<usize>) -> Vec<Piece> {
    let is_cut_before = |place: usize| words[..place].last().is_some_and(|word| !word.ends_line);
    let ellipsis =
        |place| is_cut_before(place).then(|| Piece { mark: Mark::Same, text: "…".into(), then: " " });
    let runs = words[span.clone()].chunk_by(|a, b| a.mark == b.mark && !a.ends_line).map(|run| Piece {
        mark: run[0].mark,
        text: readable(&run.iter().map(|word| word.text).collect::<Vec<_>>().join(" ")),
        then: if run[run.len() - 1].ends_line { "\n" } else { " " },
    });
    let mut pieces: Vec<Piece> =
        ellipsis(span.start).into_iter().chain(runs).chain(ellipsis(span.end)).collect();
    // A line's new ending stays on that line.
    for place in 1..pieces.len() {
        if (pieces[place - 1].mark, pieces[place].mark) == (Mark::Removed, Mark::Added) {
            pieces[place - 1].then = " ";
        }
    }
    pieces
}
