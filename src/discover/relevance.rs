//! Whether words, an address or a page are about SEND.

use std::path::Path;

use serde::Deserialize;
use url::{Position, Url};

use crate::config::{self, Source};
use crate::terms::{Terms, spaced};

const BUILT_IN: &str = include_str!("vocabulary.toml");

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct Lists {
    send: Vec<String>,
    abbreviations: Vec<String>,
    context: Vec<String>,
    unrelated: Vec<String>,
    stepping_stones: Vec<String>,
    policies: Vec<String>,
    bearing: Vec<String>,
    guidance: Vec<String>,
    conditions: Vec<String>,
    foreign: Vec<String>,
}

#[derive(Clone, Copy)]
enum Meaning {
    Send,
    Abbreviation,
    Context,
    Unrelated,
}

pub struct Vocabulary {
    topics: Terms<Meaning>,
    signposts: Terms<usize>,
    policies: Terms<usize>,
    bearing: Terms<usize>,
    guidance: Terms<usize>,
    conditions: Terms<usize>,
    foreign: Terms<usize>,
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
        let built_in = Source::new(Path::new("vocabulary.toml"), BUILT_IN.to_owned());
        let (mut topics, mut all, mut text) = (Vec::new(), Lists::default(), String::new());
        // Of two equal terms the first counts, so the maintainers' come first.
        for source in own.map(Source::read).transpose()?.into_iter().chain([built_in]) {
            let lists: Lists = source.parse()?;
            for (terms, meaning) in [
                (lists.send, Meaning::Send),
                (lists.abbreviations, Meaning::Abbreviation),
                (lists.context, Meaning::Context),
                (lists.unrelated, Meaning::Unrelated),
            ] {
                topics.extend(terms.into_iter().map(|term| (term, meaning)));
            }
            all.stepping_stones.extend(lists.stepping_stones);
            all.policies.extend(lists.policies);
            all.bearing.extend(lists.bearing);
            all.guidance.extend(lists.guidance);
            all.conditions.extend(lists.conditions);
            all.foreign.extend(lists.foreign);
            text.push_str(&source.text);
        }
        let too_large = |cause| config::Error::in_file(own.unwrap_or(Path::new("")), format!("{cause}"));
        let numbered =
            |terms: Vec<String>| Terms::new(terms.into_iter().zip(0..).collect()).map_err(too_large);
        Ok(Self {
            topics: Terms::new(topics).map_err(too_large)?,
            signposts: numbered(all.stepping_stones)?,
            policies: numbered(all.policies)?,
            bearing: numbered(all.bearing)?,
            guidance: numbered(all.guidance)?,
            conditions: numbered(all.conditions)?,
            foreign: numbered(all.foreign)?,
            text,
        })
    }

    pub fn signs(&self, text: &str) -> Signs {
        let words = spaced(text);
        let mut signs = Signs { words: words.matches("  ").count() + 1, ..Signs::default() };
        for (meaning, found) in self.topics.find(&words) {
            match meaning {
                Meaning::Abbreviation if found.bytes().any(|byte| byte.is_ascii_lowercase()) => {
                    signs.doubtful = true
                }
                Meaning::Send | Meaning::Abbreviation => signs.send += 1,
                Meaning::Context => signs.context = true,
                Meaning::Unrelated => signs.unrelated = true,
            }
        }
        signs
    }

    pub fn mentions_send(&self, text: &str) -> bool {
        let signs = self.signs(text);
        signs.send > 0 || (signs.doubtful && signs.words == 1)
    }

    /// The signs in a link's text and in the path and query of its address together.
    pub fn link_signs(&self, url: &Url, text: &str) -> Signs {
        let said = self.signs(text);
        let spelt = self.signs(&decoded(&url[Position::BeforePath..]));
        // "Send your form" at /send-in shows that the address means the verb.
        let is_verb =
            (said.doubtful && said.words > 1) || (said.unrelated && text.to_lowercase().contains("send"));
        Signs {
            send: said.send + spelt.send + usize::from(spelt.doubtful && !is_verb),
            doubtful: false,
            context: said.context || spelt.context,
            unrelated: said.unrelated || (spelt.unrelated && !said.context),
            words: said.words,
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
        let name = url.path().trim_end_matches('/').rsplit('/').next().unwrap_or_default();
        let label = spaced(&if text.trim().is_empty() { decoded(name) } else { text.to_owned() });
        // A menu entry is short. A headline that mentions schools is not a way in.
        let is_short = label.matches("  ").count() < 7;
        self.signposts.find(&label).map(|(rank, _)| rank).min().filter(|_| is_short)
    }

    /// Whether a name is that of a page of policies, or of a policy.
    pub fn names_policies(&self, name: &str) -> bool {
        self.policies.find(&spaced(name)).next().is_some()
    }

    /// Whether a name is that of a school's policy which bears on SEND, such as admissions or behaviour.
    pub fn bears_on_send(&self, name: &str) -> bool {
        self.bearing.find(&spaced(name)).next().is_some()
    }

    /// How often a text speaks of a disability or a lifelong condition.
    pub fn conditions(&self, text: &str) -> usize {
        self.conditions.find(&spaced(text)).count()
    }

    /// Whether a text has the words of a parked or resold domain.
    pub fn is_foreign(&self, text: &str) -> bool {
        self.foreign.find(&spaced(text)).next().is_some()
    }

    /// How many different subjects of guidance a text touches on, such as transport, money or care.
    pub fn guidance_subjects(&self, text: &str) -> usize {
        self.guidance
            .find(&spaced(text))
            .map(|(term, _)| term)
            .collect::<std::collections::HashSet<_>>()
            .len()
    }
}

pub fn decoded(part: &str) -> String {
    percent_encoding::percent_decode_str(part).decode_utf8_lossy().into_owned()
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
