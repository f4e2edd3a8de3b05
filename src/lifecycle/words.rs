//! The ids and the words that describe a URL. Each word is in snake case in the store and in JSON.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr};

use crate::fetch::RobotsFailure;

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub i64);

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}
ids!(RunId, UrlId, BodyId, VersionId);

macro_rules! word {
    ($(#[$about:meta])* $name:ident { $($variants:tt)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[derive(Display, EnumString, IntoStaticStr)]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case")]
        pub enum $name { $($variants)* }
    };
}

word! {
    /// A URL's place in the harvest.
    State {
        /// Never yet read.
        New,
        Live,
        /// Read, but no part of the harvest: a menu page, a landing page, an alias, a page that is not about SEND.
        Aside,
        Gone,
    }
}

word! {
    GoneReason {
        Removed,
        Moved,
        Unlinked,
        /// Its host is excluded, so nothing of it may be shown.
        Excluded,
        OutOfScope,
        /// A later edition has taken its place.
        Superseded,
        /// Its publisher marks it as withdrawn.
        Withdrawn,
    }
}

word! { ChangeKind { New, Changed, Gone } }

word! {
    /// What came of a URL in the last run that dealt with it.
    Outcome {
        /// Its body is stored, and waits to be read.
        Pending,
        New, Changed, Unchanged, Redirected, Gone, Blocked, Failed, Deferred, Skipped,
    }
}

word! {
    /// Why a stored body waits to be read.
    Unread {
        Fetched,
        /// Fetched, though the server had called it unchanged.
        Contested,
        /// It has been read before, and is to be judged again under new rules or for a better link.
        Stored,
    }
}

word! {
    /// How a URL has failed to give the page or document that it stands for.
    Absence {
        /// A 404, or a page that says so.
        NotFound,
        /// A 410.
        Gone,
        /// A page that the site gives at many addresses.
        StandIn,
        /// A start page that is about something else altogether, or a page on the same host.
        Strayed,
        /// A web page where a document was.
        Replaced,
        /// A permanent redirect.
        Moved,
        /// A temporary redirect.
        Diverted,
    }
}

impl Absence {
    pub fn is_redirect(self) -> bool {
        matches!(self, Self::Moved | Self::Diverted)
    }
}

word! {
    /// Why a version's text is not all that its body holds, for a reason of ours.
    Shortfall { Ocr, Crash }
}

word! {
    /// Why a URL is blocked, or has failed.
    Trouble {
        Challenge, Forbidden, LoginRequired, RateLimited, RobotsUnavailable, RobotsDisallowed,
        NotFound, HttpError, Timeout, Network, Dns, Tls, TooLarge, PrivateAddress, RedirectLoop, Diverted, WrongType,
        Browser, Unreadable, Doubted,
    }
}

impl Trouble {
    /// The block that an HTTP status stands for, if any.
    pub fn of_status(status: u16) -> Option<Self> {
        match status {
            401 | 407 => Some(Self::LoginRequired),
            403 | 451 => Some(Self::Forbidden),
            429 => Some(Self::RateLimited),
            _ => None,
        }
    }

    /// We may not have the URL. Anything else is a failure.
    pub fn is_block(self) -> bool {
        self <= Self::RobotsDisallowed
    }

    /// A block that the site meant. One that is down fails first at its robots.txt, which is no refusal.
    pub fn is_refusal(self, status: Option<u16>) -> bool {
        self.is_block() && (self != Self::RobotsUnavailable || RobotsFailure::is_refusal(status))
    }
}
