//! Whether words, an address or a page are about SEND.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use url::{Position, Url};

use crate::config::{self, Source};
use crate::scope::link_kind::{decoded, file_name};
use crate::terms::{Terms, spaced, word_count};

/// A menu entry is short. A headline that mentions schools is no signpost.
const MOST_SIGNPOST_WORDS: usize = 7;

/// The lists of `vocabulary.toml`, which explains each.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum List {
    Send,
    Abbreviations,
    Context,
    Unrelated,
    #[serde(alias = "stepping_stones")]
    Signposts,
    Policies,
    PolicyPages,
    Vague,
    Bearing,
    Guidance,
    Conditions,
    Foreign,
}

pub struct Vocabulary {
    /// The lists down to `Unrelated`. They share a finder, so that "send us" overrides "send".
    signs: Terms<List>,
    /// Each later list, with the place of each term in it.
    others: BTreeMap<List, Terms<usize>>,
    /// The text of its files, by which a change to it is noticed.
    pub text: String,
}

/// What a piece of text holds of the vocabulary.
#[derive(Clone, Copy, Debug, Default)]
pub struct Signs {
    /// Mentions of SEND.
    pub send: usize,
    /// An abbreviation in small letters, which may be an ordinary word.
    pub doubtful: bool,
    pub context: bool,
    pub unrelated: bool,
    pub words: usize,
}

impl Vocabulary {
    /// The built-in terms, and those in the maintainers' own file.
    pub fn load(own: Option<&Path>) -> Result<Self, config::Error> {
        let built_in = Source::new(Path::new("vocabulary.toml"), include_str!("vocabulary.toml").to_owned());
        let (mut signs, mut others, mut text) = (Vec::new(), BTreeMap::<_, Vec<_>>::new(), String::new());
        // Of two equal terms the first counts, so the maintainers' come first.
        for source in own.map(Source::read).transpose()?.into_iter().chain([built_in]) {
            for (list, terms) in source.parse::<BTreeMap<List, Vec<String>>>()? {
                if list <= List::Unrelated {
                    signs.extend(terms.into_iter().map(|term| (term, list)));
                } else {
                    others.entry(list).or_default().extend(terms);
                }
            }
            text.push_str(&source.text);
        }
        let too_large = |cause| config::Error::in_file(own.unwrap_or(Path::new("")), format!("{cause}"));
        let numbered = |(list, terms): (List, Vec<String>)| {
            Ok((list, Terms::new(terms.into_iter().zip(0..).collect())?))
        };
        let others = others.into_iter().map(numbered).collect::<Result<_, _>>().map_err(too_large)?;
        Ok(Self { signs: Terms::new(signs).map_err(too_large)?, others, text })
    }

    pub fn signs(&self, text: &str) -> Signs {
        let words = spaced(text);
        let mut signs = Signs { words: word_count(&words), ..Signs::default() };
        for (list, found) in self.signs.find(&words) {
            match list {
                List::Abbreviations if found.contains(char::is_lowercase) => signs.doubtful = true,
                List::Send | List::Abbreviations => signs.send += 1,
                List::Context => signs.context = true,
                _ => signs.unrelated = true,
            }
        }
        signs
    }

    /// "Send" in small letters counts only if it is the whole text, as in a folder's name.
    pub fn mentions_send(&self, text: &str) -> bool {
        let signs = self.signs(text);
        signs.send > 0 || (signs.doubtful && signs.words == 1)
    }

    /// The signs in a link's text and in the path and query of its address together.
    pub fn link_signs(&self, url: &Url, text: &str) -> Signs {
        let in_text = self.signs(text);
        let in_address = self.signs(&decoded(&url[Position::BeforePath..]));
        // "Send your form" at /send-in shows that the address means the verb.
        let is_verb = (in_text.doubtful && in_text.words > 1)
            || (in_text.unrelated && text.to_lowercase().contains("send"));
        Signs {
            send: in_text.send + in_address.send + usize::from(in_address.doubtful && !is_verb),
            doubtful: false,
            context: in_text.context || in_address.context,
            unrelated: in_text.unrelated || (in_address.unrelated && !in_text.context),
            words: in_text.words,
        }
    }

    /// Whether `url` lies in a folder, or on a host, that is named for SEND.
    pub fn is_under_send(&self, url: &Url) -> bool {
        let host = url.domain().unwrap_or_default().trim_start_matches("www.");
        let folders = url.path().trim_end_matches('/').rsplit('/').skip(1);
        host.contains("localoffer")
            || host.split('.').take(1).chain(folders).any(|name| self.mentions_send(&decoded(name)))
    }

    /// How likely a link is to lead towards SEND: 0 is the likeliest.
    pub fn signpost_rank(&self, url: &Url, text: &str) -> Option<usize> {
        let label = if text.trim().is_empty() { file_name(url) } else { text.into() };
        let rank = self.find(List::Signposts, &label).into_iter().min();
        rank.filter(|_| word_count(&spaced(&label)) <= MOST_SIGNPOST_WORDS)
    }

    /// The place in `list` of each term that `text` has, as often as it has it.
    pub(super) fn find(&self, list: List, text: &str) -> Vec<usize> {
        let places = |terms: &Terms<usize>| terms.find(&spaced(text)).map(|(place, _)| place).collect();
        self.others.get(&list).map(places).unwrap_or_default()
    }

    pub(super) fn has(&self, list: List, text: &str) -> bool {
        !self.find(list, text).is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_are_judged_by_whole_words_and_capitals() {
        let vocabulary = Vocabulary::load(None).unwrap();
        let is_send = |path: &str, text| {
            let url = Url::parse(&format!("https://example.org{path}")).unwrap();
            vocabulary.link_signs(&url, text).send > 0
        };
        for text in ["EHC needs assessment", "Short breaks", "Preparing for adulthood", "SEND", "SEN support"]
        {
            assert!(is_send("/article/7", text), "{text}");
        }
        for text in ["Send us a message", "SEND US A MESSAGE", "Senior railcards", "Special offers", "Send"] {
            assert!(!is_send("/article/7", text), "{text}");
        }
        assert!(is_send("/schools/send/", "More"));
        assert!(is_send("/SpecialEducationalNeeds.aspx", ""));
        assert!(!is_send("/send-us-a-message", ""));
        assert!(!is_send("/send-documents", "Send documents"));
        assert!(!is_send("/send", "Send us a message"));
    }
}
