//! What can happen to a URL, and what follows from it.

use url::Url;

use super::record::{Copy, Found, Record, Traits};
use super::words::{Absence, BodyId, ChangeKind, RunId, Shortfall, Trouble, UrlId};
use crate::extract::Reading;
use crate::fetch::Endless;
use crate::fetch::Validators;
use crate::scope::Admission;
use crate::time::Timestamp;

#[derive(Clone, Copy, Debug)]
pub struct Facts {
    pub run: RunId,
    pub now: Timestamp,
}

#[derive(Debug)]
pub enum Event<'a> {
    // Discovery.
    /// A link or a sitemap leads to it. This can only make it count for more.
    Linked(Found),
    /// What the sitemaps and feeds now say of it.
    Listed {
        in_sitemap: bool,
        in_feed: bool,
        lastmod: Option<Timestamp>,
    },
    /// The allowlist has changed the rule that covers it.
    Readmitted(Admission),
    /// There is reason to look at it again, whatever the rota says.
    Due,
    /// Its stored copy is to be judged again, with no request.
    Rejudge,

    // A decision to send no request.
    Skipped(String),
    /// It is like addresses that met a challenge.
    BehindWall(String),
    /// The operator says that the wall it met is down. It stays blocked until it answers.
    HoldLifted,

    // The server's answer.
    Copied(Copy),
    NotModified {
        validators: Validators,
        robots_tag: Option<String>,
    },
    /// It is a kind of file that is not read.
    PassedOver(String),
    Missing {
        absence: Absence,
        detail: String,
    },
    Redirected(Redirect),
    Failed(Problem),
    Challenged(String),

    /// What a body proved to be. It is ignored if the copy has been read or replaced meanwhile.
    Read {
        body: BodyId,
        judgement: Judgement<'a>,
    },

    // The end of a visit.
    /// It is still away. The time counts against it only while its site is healthy.
    StillAway {
        counts: bool,
    },
    Reached {
        is_linked: bool,
    },
    Unreachable {
        since: Timestamp,
    },
    Left(Departure),
    /// An edition that was superseded or withdrawn is in force again.
    Reinstated,
    /// It is the new address of `from`, and takes on its past.
    Inherits {
        from: &'a Record,
    },
    /// Its dates from the future, written by a wrong clock, become this one.
    Redated(Timestamp),
}

#[derive(Debug)]
pub enum Judgement<'a> {
    /// Part of the harvest. `same_as` is the version that says the same, if the current one does.
    Kept {
        text: Text<'a>,
        same_as: Option<u32>,
        noindex: bool,
        traits: Traits,
    },
    LeftOut {
        why: String,
        traits: Traits,
    },
    Alias {
        of: UrlId,
        address: Url,
        traits: Traits,
    },
    /// The page only sends its reader on.
    Refresh(Redirect),
    /// It is not what the address stands for, or we could not read it. The last good copy takes its place.
    Discarded {
        problem: Problem,
        absence: Option<Absence>,
    },
    /// Its scripts have been run, and this is the page that they made.
    Rendered(BodyId),
    /// It needs its scripts, and they were not run, for this reason if it is worth telling.
    Unrendered(Option<String>),
    /// Its scripts could not have what they need tonight, so the check does not count.
    Postponed,
}

/// A reading, ready to be stored.
#[derive(Clone, Copy, Debug)]
pub struct Text<'a> {
    pub reading: &'a Reading,
    /// Of the content, or of the bytes where there is no text.
    pub fingerprint: [u8; 32],
    pub shortfall: Option<Shortfall>,
    /// The words that it adds to the current version, and those that it removes.
    pub words_changed: (u64, u64),
}

#[derive(Clone, Debug)]
pub struct Redirect {
    pub to: Url,
    /// Its record, or why it has none.
    pub target: Result<UrlId, &'static str>,
    pub is_permanent: bool,
}

#[derive(Clone, Debug)]
pub struct Problem {
    pub trouble: Trouble,
    pub detail: String,
    pub status: Option<u16>,
}

impl Problem {
    pub fn new(trouble: Trouble, detail: impl Into<String>) -> Self {
        Self { trouble, detail: detail.into(), status: None }
    }
}

/// Why a URL leaves the harvest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Departure {
    Removed,
    Moved(Url),
    Unlinked,
    Excluded,
    OutOfScope,
    Superseded(Url),
    Withdrawn,
}

/// What the store must do besides writing the record.
#[derive(Debug)]
pub enum Effect<'a> {
    /// Store the copy's text as the record's current version.
    AddVersion(Text<'a>),
    /// Count a change in this run.
    Change(ChangeKind),
    /// Move this URL, or the one that it is an alias of, to the head of the feed.
    Announce(UrlId),
    /// Teach the planner what the check found.
    Observe { changed: bool },
    /// The host has called a changed body unchanged.
    DistrustValidators,
    /// Make the current version's body the copy again, or drop the copy if there is no version.
    RestoreCopy,
    /// Renumber the version `own` as the current one, and put the versions of `from` before it.
    TakeVersions { from: UrlId, own: u32 },
}

#[derive(Debug)]
pub struct Transition<'a> {
    pub record: Record,
    pub effects: Vec<Effect<'a>>,
}

impl From<Endless> for Problem {
    fn from(endless: Endless) -> Self {
        Self::new(Trouble::RedirectLoop, endless.to_string())
    }
}
