//! Which of a Local Offer's twelve topics a text is about.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize, Serializer};
use strum::{Display, EnumCount, EnumIter, EnumString, IntoEnumIterator, IntoStaticStr, VariantNames};

use crate::config::{self, Source};
use crate::markdown;
use crate::terms::{Terms, spaced, word_count};

pub(super) const BUILT_IN: &str = include_str!("topics.toml");
const IGNORED: &str = "ignored";

// These were tuned by eye, on council, school and government PDFs, and the pages of a school and a charity.
/// A mention in a heading counts as this many in the prose.
const HEADING_WEIGHT: usize = 2;
/// A topic that the title does not name needs this many mentions, and one in every `WORDS_PER_MENTION` words.
const FEWEST_MENTIONS: usize = 3;
const WORDS_PER_MENTION: usize = 250;
/// The leading topic may have at most this many times its mentions.
const LEADER_RATIO: usize = 3;
/// The prose adds no topic beyond this many.
const MOST_TOPICS: usize = 3;

/// The store keeps a topic by its place here, so a new one goes at the end.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    Display,
    EnumCount,
    EnumIter,
    EnumString,
    IntoStaticStr,
    VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Topic {
    EhcPlans,
    SenSupport,
    SpecialistProvision,
    EarlyYears,
    Health,
    SocialCare,
    ShortBreaks,
    Transport,
    PreparingForAdulthood,
    PersonalBudgets,
    Disagreements,
    Advice,
}

impl Topic {
    pub fn label(self) -> &'static str {
        match self {
            Self::EhcPlans => "EHC plans",
            Self::SenSupport => "SEN support",
            Self::SpecialistProvision => "Specialist provision",
            Self::EarlyYears => "Early years",
            Self::Health => "Health",
            Self::SocialCare => "Social care",
            Self::ShortBreaks => "Short breaks",
            Self::Transport => "Transport",
            Self::PreparingForAdulthood => "Preparing for adulthood",
            Self::PersonalBudgets => "Personal budgets",
            Self::Disagreements => "Disagreements",
            Self::Advice => "Advice",
        }
    }
}

/// A set of topics, with a bit for each. It is serialised as a list of names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Topics(pub u16);

impl Topics {
    pub fn contains(self, topic: Topic) -> bool {
        self.0 & Self::from_iter([topic]).0 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Topic> {
        Topic::iter().filter(move |topic| self.contains(*topic))
    }
}

impl FromIterator<Topic> for Topics {
    fn from_iter<I: IntoIterator<Item = Topic>>(topics: I) -> Self {
        Self(topics.into_iter().fold(0, |bits, topic| bits | 1 << topic as u16))
    }
}

impl Serialize for Topics {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

/// The terms of one file, each with its topic. An ignored phrase has none.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TopicWords(Vec<(String, Option<Topic>)>);

impl TopicWords {
    /// The maintainers' own file, if there is one.
    pub fn load(own: Option<&Path>) -> Result<Self, config::Error> {
        own.map_or(Ok(Self::default()), |path| Self::parse(&Source::read(path)?))
    }

    fn parse(source: &Source) -> Result<Self, config::Error> {
        let lists: BTreeMap<toml::Spanned<String>, Vec<String>> = source.parse()?;
        let mut words = Vec::new();
        for (key, terms) in lists {
            let topic = key.get_ref().parse().ok();
            if topic.is_none() && key.get_ref() != IGNORED {
                let known = Topic::VARIANTS.join(", ");
                let advice = format!("`{key}` is not a topic. Use one of: {known}, {IGNORED}.");
                return Err(source.error_at(key.span(), advice));
            }
            words.extend(terms.into_iter().map(|term| (term, topic)));
        }
        Ok(Self(words))
    }
}

/// Each term has its topic, and whether it counts only in a name.
pub struct TopicFinder(Terms<(Option<Topic>, bool)>);

impl TopicFinder {
    /// Finds the built-in terms and the maintainers' own.
    pub fn new(own: TopicWords) -> Result<Self, aho_corasick::BuildError> {
        let built_in = Source::new(Path::new("topics.toml"), BUILT_IN.to_owned());
        let TopicWords(built_in) = TopicWords::parse(&built_in).expect("valid built-in topics");
        // Of two equal terms the first counts.
        let terms = own
            .0
            .iter()
            .chain(&built_in)
            .map(|(term, topic)| (term.clone(), (*topic, term.starts_with('^'))));
        Terms::new(terms.collect()).map(Self)
    }

    /// The topics that its name gives, and then those that its prose dwells on.
    pub fn topics(&self, name: &str, text: &str) -> Topics {
        let named = self.mentions(&spaced(name), true);
        let topics: Vec<Topic> = Topic::iter().filter(|topic| named[*topic as usize] > 0).collect();
        let [headings, prose] = markdown::own_words(text).map(|words| spaced(&words));
        let (in_headings, in_prose) = (self.mentions(&headings, false), self.mentions(&prose, false));
        let score = |topic: Topic| in_headings[topic as usize] * HEADING_WEIGHT + in_prose[topic as usize];
        let needed = (word_count(&prose) / WORDS_PER_MENTION)
            .max(Topic::iter().map(score).max().unwrap_or_default().div_ceil(LEADER_RATIO))
            .max(FEWEST_MENTIONS);
        let mut others: Vec<Topic> =
            Topic::iter().filter(|topic| !topics.contains(topic) && score(*topic) >= needed).collect();
        others.sort_by_key(|topic| std::cmp::Reverse(score(*topic)));
        others.truncate(MOST_TOPICS.saturating_sub(topics.len()));
        topics.into_iter().chain(others).collect()
    }

    fn mentions(&self, words: &str, is_name: bool) -> [usize; Topic::COUNT] {
        let mut counts = [0; Topic::COUNT];
        let found = self
            .0
            .find(words)
            .filter_map(|((topic, needs_name), _)| topic.filter(|_| is_name || !needs_name));
        found.for_each(|topic| counts[topic as usize] += 1);
        counts
    }
}
