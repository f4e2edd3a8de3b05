//! Whether a page or a document belongs in the harvest, judged by what it says.
//!
//! The thresholds were tuned on three recorded school and charity sites, and on the large practice council.

use std::collections::BTreeSet;

use pulldown_cmark::{Event, Tag, TagEnd};
use url::Url;

use super::relevance::{List, Signs};
use super::{Judge, platforms};
use crate::catalogue::document_type::{self, DocumentType};
use crate::config::{Job, SiteKind};
use crate::extract::{Link, PageFacts, Reading, Region};
use crate::lifecycle::Found;
use crate::markdown;
use crate::scope::link_kind::{self, decoded, file_name};
use crate::scope::{self, Admission};

/// A notice, a landing page or a menu has fewer words of its own than this.
const LEAST_GUIDANCE_WORDS: usize = 40;
const MOST_MENU_WORDS: usize = 15;
const MOST_LANDING_WORDS: usize = 150;
/// A text whose link spoke of SEND is kept if it mentions SEND once in this many words.
const WORDS_PER_MENTION_IF_LINKED: usize = 400;
/// Any other must mention it more often, as most of a school's pages do so in passing.
const WORDS_PER_MENTION: usize = 120;
const LEAST_MENTIONS: usize = 3;
/// On a site that is all about SEND, a text is guidance if it has this many different terms of guidance.
const LEAST_SUBJECTS: usize = 4;
/// The opening of a long document shows what it is about, and the rest would hold up the crawl.
const JUDGED_BYTES: usize = 30_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Kept,
    /// It leads to SEND pages, and has nothing of its own to say.
    Menu,
    /// It stands between a link and its document.
    Landing,
    OffTopic,
}

impl Role {
    pub fn why_left_out(self) -> Option<&'static str> {
        match self {
            Self::Kept => None,
            Self::Menu => Some("it only lists other pages"),
            Self::Landing => Some("it is a landing page for a document"),
            Self::OffTopic => Some("it is not about SEND"),
        }
    }
}

/// What a page or a document has proved to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Appraisal {
    pub role: Role,
    pub is_headed_send: bool,
    /// It is about SEND, and the site's paths do not show which pages belong with it, so all its links are tried.
    pub is_hub: bool,
    pub lists_policies: bool,
}

/// What a text says in its own words. Any page may link to SEND, so its links' words do not count.
pub struct Prose {
    /// Without its first heading.
    pub body: String,
    pub signs: Signs,
    pub is_headed_send: bool,
}

impl Prose {
    pub fn mentions_send(&self) -> bool {
        self.is_headed_send || self.signs.send > 0
    }

    pub fn is_substantial(&self) -> bool {
        self.signs.words >= LEAST_GUIDANCE_WORDS
    }

    fn is_dense(&self) -> bool {
        self.signs.send >= LEAST_MENTIONS.max(self.signs.words / WORDS_PER_MENTION)
    }

    /// Whether it mentions SEND often enough for a text whose link spoke of it.
    fn bears_out_link(&self) -> bool {
        self.signs.send >= (self.signs.words / WORDS_PER_MENTION_IF_LINKED).max(1)
    }
}

impl Judge<'_> {
    pub fn prose(&self, reading: &Reading) -> Prose {
        let (mut body, mut in_link, mut in_title) = (String::new(), false, false);
        for event in markdown::parser(&reading.text[..reading.text.floor_char_boundary(JUDGED_BYTES)]) {
            match event {
                Event::Start(Tag::Link { .. }) => in_link = true,
                Event::End(TagEnd::Link) => in_link = false,
                Event::Start(Tag::Heading { .. }) => in_title = body.is_empty(),
                Event::End(TagEnd::Heading(_)) if in_title => {
                    in_title = false;
                    body.push(' ');
                }
                Event::Text(words) if !in_link && !in_title => body.extend([&words, " "]),
                _ => {}
            }
        }
        let heading = reading.page.as_ref().and_then(|page| page.heading.as_ref());
        let is_headed_send =
            reading.title.iter().chain(heading).any(|name| self.vocabulary.mentions_send(name));
        Prose { signs: self.vocabulary.signs(&body), body, is_headed_send }
    }

    /// Whether a text could be from a domain that has changed hands. It is long, or has words such as "casino", and
    /// none of it is about children, education or disability.
    pub fn is_alien(&self, reading: &Reading, prose: &Prose) -> bool {
        let Signs { send, doubtful, context, .. } = prose.signs;
        let is_on_topic =
            prose.is_headed_send || send > 0 || doubtful || context || self.subjects(&prose.body) > 1;
        let links_to_send = || self.vocabulary.signs(&markdown::plain(&reading.text)).send > 0;
        !is_on_topic && (prose.is_substantial() || self.is_foreign(reading)) && !links_to_send()
    }

    /// Whether a text has the words of a parked or resold domain.
    pub fn is_foreign(&self, reading: &Reading) -> bool {
        reading.title.iter().chain([&reading.text]).any(|text| self.vocabulary.has(List::Foreign, text))
    }

    /// Whether a home page shows that its whole host is about SEND.
    pub fn is_home_of_send_host(&self, reading: &Reading, facts: &PageFacts, prose: &Prose) -> bool {
        let description =
            facts.meta.iter().find(|(name, _)| name == "description").map_or("", |(_, text)| text);
        let names = format!(
            "{} {} {description}",
            reading.title.as_deref().unwrap_or_default(),
            facts.heading.as_deref().unwrap_or_default()
        );
        let vocabulary = self.vocabulary;
        prose.is_headed_send
            || match self.scope.site.kind {
                // Its home page may feature SEND among much else.
                SiteKind::Council | SiteKind::Ombudsman => false,
                SiteKind::School => {
                    let said = format!("{names} {}", prose.body).to_lowercase();
                    prose.is_dense()
                        || vocabulary.mentions_send(description)
                        || ["special school", "special academy"].iter().any(|kind| said.contains(kind))
                }
                SiteKind::Organisation | SiteKind::National => {
                    vocabulary.mentions_send(&names)
                        || vocabulary.has(List::Conditions, &names)
                        || prose.signs.send + vocabulary.find(List::Conditions, &prose.body).len() >= 2
                }
            }
    }

    pub fn page(
        &self,
        url: &Url,
        found: &Found,
        reading: &Reading,
        facts: &PageFacts,
        prose: &Prose,
    ) -> Appraisal {
        let name = facts.heading.as_deref().or(reading.title.as_deref()).unwrap_or_default();
        let is_send = prose.is_headed_send
            || prose.is_dense()
            || (found.admission <= Admission::Context && prose.bears_out_link())
            || self.is_filed_under_send(url, facts);
        let role = match platforms::role(self.scope.site, url) {
            _ if self.scope.site.job != Job::Harvest => Role::Kept,
            _ if found.admission == Admission::Listing => Role::Menu,
            Some(role) => role,
            None => self.role(url, found, facts, prose, name, is_send),
        };
        let names = [name, &found.link_text, &decoded(url.path())];
        Appraisal {
            role,
            is_headed_send: prose.is_headed_send,
            is_hub: is_send
                && (found.admission == Admission::Start || self.scope.by_place(url).is_none())
                && self.has_flat_paths(url, facts),
            lists_policies: self.explores_widely(url)
                && names.iter().any(|name| self.vocabulary.has(List::Policies, name)),
        }
    }

    fn role(
        &self,
        url: &Url,
        found: &Found,
        facts: &PageFacts,
        prose: &Prose,
        name: &str,
        is_send: bool,
    ) -> Role {
        let content = || facts.links.iter().filter(|link| link.region == Region::Content);
        let is_guidance = prose.is_substantial() && prose.mentions_send();
        let in_place = self.scope.by_place(url).is_some() || found.admission == Admission::Filed;
        if link_kind::has_document_extension(url) && !is_guidance {
            return Role::Landing;
        }
        if in_place || (found.admission == Admission::Start && !scope::is_home(url)) {
            return Role::Kept;
        }
        let offers_file = content().any(is_file_link);
        if found.is_file && (!is_guidance || (offers_file && prose.signs.words < MOST_LANDING_WORDS)) {
            return Role::Landing;
        }
        if scope::is_home(url) {
            return match () {
                () if prose.is_dense() && prose.is_substantial() => Role::Kept,
                () if prose.is_dense() || prose.is_headed_send => Role::Menu,
                () => Role::OffTopic,
            };
        }
        let is_unrelated = self.vocabulary.signs(name).unrelated && !prose.is_headed_send;
        let is_menu = prose.signs.words < MOST_MENU_WORDS && content().count() >= 3 && !offers_file;
        let names = format!("{name} {}", decoded(url.path()));
        match () {
            () if is_unrelated && (!prose.is_dense() || self.is_all_send(url)) => Role::OffTopic,
            () if is_send && is_menu => Role::Menu,
            () if is_send || self.is_specialist_guidance(url, &names, prose) => Role::Kept,
            () => Role::OffTopic,
        }
    }

    /// On a site that is all about SEND, a text on transport, money or care is guidance, though it never says SEND.
    fn is_specialist_guidance(&self, url: &Url, names: &str, prose: &Prose) -> bool {
        self.is_all_send(url)
            && ((self.subjects(names) > 0 && prose.signs.words >= MOST_MENU_WORDS)
                || self.subjects(&prose.body) >= LEAST_SUBJECTS)
    }

    /// How many different terms of guidance a text has.
    fn subjects(&self, text: &str) -> usize {
        BTreeSet::from_iter(self.vocabulary.find(List::Guidance, text)).len()
    }

    /// A document is known by its own title. Its link's name counts if it has no text, or mentions SEND.
    pub fn document(&self, url: &Url, found: &Found, reading: &Reading, prose: &Prose) -> Appraisal {
        let own_name = document_type::own_name(reading.title.as_deref().unwrap_or_default(), &reading.text);
        let link_name = format!("{} {}", found.link_text, file_name(url));
        let has_no_text = prose.signs.words < MOST_MENU_WORDS;
        let is_school = self.scope.site.kind == SiteKind::School;
        let is_named = |name: &str| {
            DocumentType::named(name).is_some_and(|kind| kind != DocumentType::Other)
                || self.vocabulary.mentions_send(name)
                || (is_school && self.vocabulary.has(List::Bearing, name))
        };
        let is_kept = found.admission <= Admission::Attachment
            || is_named(&own_name)
            || (is_named(&link_name) && (has_no_text || prose.signs.send > 0))
            || prose.is_dense()
            || (found.admission == Admission::Send && prose.bears_out_link())
            || self.is_specialist_guidance(url, &format!("{own_name} {link_name}"), prose);
        let role = if is_kept { Role::Kept } else { Role::OffTopic };
        Appraisal { role, is_headed_send: prose.is_headed_send, is_hub: false, lists_policies: false }
    }

    /// Whether the site's paths, such as `/article/7`, do not show which pages belong with this one.
    fn has_flat_paths(&self, url: &Url, facts: &PageFacts) -> bool {
        let below = format!("{}/", url[..url::Position::AfterPath].trim_end_matches('/'));
        let has_children = url.path() != "/"
            && facts.links.iter().any(|link| link.url.len() > below.len() && link.url.starts_with(&below));
        let content_links = facts.links.iter().filter(|link| link.region == Region::Content).count();
        let is_numbered =
            url.path().split('/').any(|part| part.parse::<u32>().is_ok()) || url.query().is_some();
        is_numbered || (!has_children && content_links >= 3 && !self.vocabulary.is_under_send(url))
    }

    fn is_filed_under_send(&self, url: &Url, facts: &PageFacts) -> bool {
        let mut trail = facts.links.iter().filter(|link| link.region == Region::Breadcrumb);
        self.vocabulary.is_under_send(url) || trail.any(|link| self.vocabulary.mentions_send(&link.text))
    }
}

fn is_file_link(link: &Link) -> bool {
    link.marked_as_file
        || link_kind::says_download(&link.text)
        || Url::parse(&link.url).is_ok_and(|url| link_kind::looks_like_document(&url, &link.text))
}
