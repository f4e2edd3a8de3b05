//! What is known of one URL. `schema.sql` explains each field.

use rustc_hash::FxHashMap;
use url::Url;

use super::words::{Absence, BodyId, GoneReason, Outcome, RunId, State, Trouble, Unread, UrlId};
use crate::extract::MediaType;
use crate::fetch::Validators;
use crate::plan::revisit::History;
use crate::scope::Admission;
use crate::time::Timestamp;

/// A snapshot. Changing one changes nothing in the store.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub id: UrlId,
    pub site: String,
    pub url: Url,
    pub found: Found,
    pub standing: Standing,
    pub check: Check,
    pub copy: Option<Copy>,
    pub traits: Traits,
}

pub type ById<'a> = FxHashMap<UrlId, &'a Record>;

pub fn by_id(records: &[Record]) -> ById<'_> {
    records.iter().map(|record| (record.id, record)).collect()
}

impl Record {
    /// The address to request.
    pub fn address(&self) -> &Url {
        self.found.address.as_ref().unwrap_or(&self.url)
    }

    /// The address that our copy came from.
    pub fn copied_from(&self) -> &Url {
        self.copy.as_ref().and_then(|copy| copy.answered_by.as_ref()).unwrap_or(&self.url)
    }

    pub fn is_live(&self) -> bool {
        self.standing.state == State::Live
    }

    pub fn is_start(&self) -> bool {
        self.found.admission == Admission::Start
    }

    pub fn is_excluded(&self) -> bool {
        self.standing.gone_reason == Some(GoneReason::Excluded)
    }

    /// It is out of the harvest only because it is no longer in force. It is still checked while it is linked.
    pub fn is_retired(&self) -> bool {
        matches!(self.standing.gone_reason, Some(GoneReason::Superseded | GoneReason::Withdrawn))
    }

    pub fn has_document(&self) -> bool {
        self.copy.as_ref().is_some_and(|copy| copy.media.is_document())
    }

    pub fn unread(&self) -> Option<Unread> {
        self.copy.as_ref()?.unread
    }

    /// It has been read and is not in the harvest, for what it says or for being an alias.
    pub fn is_left_out(&self) -> bool {
        !self.is_live() && self.copy.is_some() && self.check.outcome == Some(Outcome::Skipped)
    }

    /// Whether the server gave a page or a document for it in `run`, read yet or not.
    pub fn answered_in(&self, run: RunId) -> bool {
        self.check.run == Some(run)
            && match self.check.outcome {
                Some(Outcome::Pending) => true,
                Some(Outcome::New | Outcome::Changed | Outcome::Unchanged | Outcome::Skipped) => {
                    self.check.trouble.is_none()
                }
                _ => false,
            }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Found {
    pub address: Option<Url>,
    pub admission: Admission,
    /// How many more pages outside the harvest may be passed through, this one included.
    pub hops: u8,
    /// A link to it looked like a link to a file.
    pub is_file: bool,
    pub on: Option<String>,
    pub link_text: String,
    /// The heading under which that link stands.
    pub link_heading: String,
    pub in_sitemap: bool,
    pub in_feed: bool,
}

impl Found {
    pub fn by(admission: Admission, on: Option<&Url>) -> Self {
        Self {
            address: None,
            admission,
            hops: 0,
            is_file: false,
            on: on.map(Url::to_string),
            link_text: String::new(),
            link_heading: String::new(),
            in_sitemap: false,
            in_feed: false,
        }
    }

    /// How a redirect's target was found.
    pub fn handed_on(&self, admission: Admission) -> Self {
        Self { admission, address: None, in_sitemap: false, in_feed: false, ..self.clone() }
    }
}

/// What the feed says of a URL.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Standing {
    pub state: State,
    pub gone_reason: Option<GoneReason>,
    /// Where it has moved to, or the edition that supersedes it.
    pub moved_to: Option<String>,
    pub alias_of: Option<UrlId>,
    pub version: u32,
    pub noindex: bool,
    pub first_seen: Timestamp,
    /// When it last became live. None if it has never been in the feed.
    pub live_since: Option<Timestamp>,
    pub last_changed: Option<Timestamp>,
    pub unlinked_since: Option<Timestamp>,
    pub unreachable_since: Option<Timestamp>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Check {
    pub run: Option<RunId>,
    pub outcome: Option<Outcome>,
    pub detail: Option<String>,
    /// The HTTP status behind its trouble, if there was one.
    pub status: Option<u16>,
    pub last_tried: Option<Timestamp>,
    pub last_checked: Option<Timestamp>,
    /// With the time and the run in which it began.
    pub trouble: Option<(Trouble, Timestamp, RunId)>,
    pub cleared: Option<(Trouble, RunId)>,
    pub challenged_at: Option<Timestamp>,
    pub away: Option<Away>,
    pub history: History,
}

impl Check {
    pub fn trouble(&self) -> Option<Trouble> {
        self.trouble.map(|(trouble, ..)| trouble)
    }

    pub fn is_refused(&self) -> bool {
        self.trouble().is_some_and(|trouble| trouble.is_refusal(self.status))
    }

    pub fn absence(&self) -> Option<Absence> {
        self.away.as_ref().map(|away| away.absence)
    }

    /// The record of the URL that it redirects to.
    pub fn target(&self) -> Option<UrlId> {
        self.away.as_ref()?.target
    }
}

/// A URL's failure to give what it stands for. It lasts until a true answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Away {
    pub absence: Absence,
    /// The first of an unbroken series of visits that found it away and its site healthy.
    pub since: Option<Timestamp>,
    /// Where a redirect leads, and that address's record if it is in scope.
    pub to: Option<Url>,
    pub target: Option<UrlId>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Copy {
    pub body: BodyId,
    pub rendered: Option<BodyId>,
    pub answered_by: Option<Url>,
    pub validators: Validators,
    pub content_type: Option<String>,
    pub media: MediaType,
    pub robots_tag: Option<String>,
    pub copied_at: Timestamp,
    pub unread: Option<Unread>,
}

impl Copy {
    /// The body that text and links are read from, and its `Content-Type`.
    pub fn readable(&self) -> (BodyId, Option<&str>) {
        match self.rendered {
            Some(rendered) => (rendered, Some("text/html; charset=utf-8")),
            None => (self.body, self.content_type.as_deref()),
        }
    }
}

/// What the last believed reading showed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traits {
    /// A hash of its words, blind to where its links lead.
    pub text_hash: Option<[u8; 32]>,
    pub mentions_send: bool,
    pub is_untitled: bool,
    /// It belongs to a trap, and has nothing that the trap's other pages lack.
    pub is_filler: bool,
    pub needs_browser: bool,
}
