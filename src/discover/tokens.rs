//! Session ids and return addresses in links, under names that `canonical` does not know.
//!
//! Such a token is "idle": the same page comes back whatever its value. A record's id may look the same, but is not.

use std::collections::{HashMap, HashSet};

use url::{Position, Url};

const SHORTEST_TOKEN: usize = 16;
/// One page may have aliases for other reasons, so it takes this many to show that a token is idle.
const PAGES_TO_SHOW_IT: usize = 2;

/// An address with what may be tokens blanked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stem {
    pub blanked: String,
    /// Where its tokens stand, as people can read it: `example.org/…?visit={token}`.
    pub place: String,
}

impl Stem {
    /// None for an address with nothing like a token in it.
    pub fn of(url: &Url) -> Option<Self> {
        let mut places = Vec::new();
        let mut blanked = url[..Position::BeforePath].to_owned();
        // The last part of a path is the page's own name.
        let (folders, name) = url.path().rsplit_once('/')?;
        for folder in folders.split('/') {
            places.extend(is_token(folder).then(|| "/{token}/".to_owned()));
            blanked.extend([if is_token(folder) { "" } else { folder }, "/"]);
        }
        blanked.push_str(name);
        for (key, value) in url.query_pairs() {
            if is_token(&value) || value.starts_with('/') || value.starts_with("http") {
                places.push(format!("?{key}={{token}}"));
            } else {
                blanked.extend(["&", &key, "=", &value]);
            }
        }
        let host = &url[Position::BeforeHost..Position::AfterPort];
        (!places.is_empty()).then(|| Self { blanked, place: format!("{host}/…{}", places.concat()) })
    }
}

/// Whether there is anything like a token in an address, even as its file's name.
pub fn has_token(url: &Url) -> bool {
    let mut parts =
        url[Position::BeforePath..].split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-');
    parts.any(|part| is_token(part) || part.split('-').any(is_token))
}

fn is_token(text: &str) -> bool {
    text.len() >= SHORTEST_TOKEN
        && text.bytes().any(|byte| byte.is_ascii_digit())
        && (text.bytes().all(|byte| byte.is_ascii_alphanumeric())
            || text.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-'))
}

/// What one site's pages have shown of its tokens.
#[derive(Default)]
pub struct Tokens {
    /// For each stem, the first page read and the hash of its text.
    first: HashMap<String, (Url, [u8; 32])>,
    /// For each place, the stems whose pages came back the same.
    repeated: HashMap<String, HashSet<String>>,
    /// Places where another value has given another page.
    identifying: HashSet<String>,
}

impl Tokens {
    /// Takes in a page, and says whether tokens in its place have now proved idle.
    pub fn observe(&mut self, stem: &Stem, url: &Url, text_hash: [u8; 32]) -> bool {
        let (first, known) =
            self.first.entry(stem.blanked.clone()).or_insert_with(|| (url.clone(), text_hash));
        if first == url {
            return false;
        }
        if *known != text_hash {
            self.identifying.insert(stem.place.clone());
        }
        let repeated = self.repeated.entry(stem.place.clone()).or_default();
        repeated.insert(stem.blanked.clone());
        repeated.len() >= PAGES_TO_SHOW_IT && !self.identifying.contains(&stem.place)
    }
}

/// The places that hold records' ids: one page has several links that differ in their words, and in only that token.
pub fn identifying_places<'a>(links: impl Iterator<Item = (Url, &'a str)>) -> HashSet<String> {
    const NAMES_TO_SHOW_IT: usize = 3;
    let mut seen: HashMap<_, (HashSet<Url>, HashSet<&str>)> = HashMap::new();
    for (url, text) in links {
        if let Some(Stem { blanked, place }) = Stem::of(&url) {
            let (urls, texts) = seen.entry((blanked, place)).or_default();
            urls.insert(url);
            texts.insert(text);
        }
    }
    let identifying =
        seen.into_iter().filter(|(_, (urls, texts))| urls.len().min(texts.len()) >= NAMES_TO_SHOW_IT);
    identifying.map(|((_, place), _)| place).collect()
}
