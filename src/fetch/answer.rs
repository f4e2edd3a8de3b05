//! What comes of asking the gate for a URL.

use std::fmt;

use url::Url;

use super::revalidate::Validators;
use crate::conduct::pace;
use crate::large::Reservation;
use crate::scope::Skip;
use crate::time::Timestamp;

#[derive(Debug)]
pub enum Answer {
    Response(Response),
    /// The server answered with a wall, which is named.
    Challenge(&'static str),
    Failed(Failure),
    /// Nothing was sent for this URL.
    Refused(Refusal),
}

#[derive(Debug)]
pub struct Response {
    pub status: u16,
    /// Names are in lower case.
    pub headers: Vec<(String, String)>,
    pub validators: Validators,
    /// Decompressed. Whole for a success, and only the beginning otherwise.
    pub body: Vec<u8>,
    /// The memory that a large body takes. Keep it until the body is stored, and drop it before the next request.
    pub reservation: Reservation,
    /// A scan's page passed its limit of size or time.
    pub is_cut_short: bool,
}

impl Response {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers_named(name).next()
    }

    pub fn headers_named(&self, name: &str) -> impl Iterator<Item = &str> {
        self.headers.iter().filter(move |(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    pub fn content_type(&self) -> Option<&str> {
        self.header("content-type")
    }

    /// A 206 is no success: we never ask for part of a body.
    pub fn is_success(&self) -> bool {
        matches!(self.status, 200..=205)
    }

    /// Where a redirect from `url` leads.
    pub fn redirect(&self, url: &Url) -> Option<Url> {
        let location = self.header("location").filter(|_| self.is_redirect())?;
        url.join(location).ok().filter(|target| matches!(target.scheme(), "http" | "https"))
    }

    pub fn is_redirect(&self) -> bool {
        matches!(self.status, 301..=303 | 307 | 308)
    }

    pub fn is_temporary_redirect(&self) -> bool {
        matches!(self.status, 302 | 303 | 307)
    }

    /// A redirect that sets a cookie and leads back to itself is waiting for that cookie, which we never send.
    pub fn sets_cookie(&self) -> bool {
        self.header("set-cookie").is_some()
    }

    /// When it asks us to come back. Some servers put the header on every answer, so it counts only where we are
    /// turned away, or sent elsewhere for the time being (RFC 9110, 10.2.3).
    pub fn retry_after(&self, now: Timestamp) -> Option<Timestamp> {
        let until = pace::retry_after(self.header("retry-after")?, self.header("date"), now)?;
        match self.status {
            403 | 429 | 500.. => Some(until),
            // A longer wait would end the visit here each night, and the target would never be read.
            _ if self.is_temporary_redirect() => Some(until.min(now + pace::LONGEST_PAUSE)),
            _ => None,
        }
    }

    /// Whether the same request may do better shortly.
    pub fn is_transient(&self) -> bool {
        matches!(self.status, 408 | 429 | 500 | 502..=504 | 520..=524)
    }

    /// "HTTP 503 Service Unavailable".
    pub fn status_line(&self) -> String {
        let phrase = reqwest::StatusCode::from_u16(self.status).ok().and_then(|code| code.canonical_reason());
        format!("HTTP {} {}", self.status, phrase.unwrap_or_default()).trim_end().to_owned()
    }
}

/// A request that brought no usable response.
#[derive(Clone, Debug)]
pub struct Failure {
    pub kind: FailureKind,
    pub detail: String,
    /// The server will answer this request only over HTTP/1.1.
    pub(super) asks_for_http1: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureKind {
    Timeout,
    /// The connection failed, or the body was cut short.
    Network,
    Dns,
    Tls,
    TooLarge,
    PrivateAddress,
}

impl Failure {
    pub(super) fn new(kind: FailureKind, detail: impl Into<String>) -> Self {
        Self { kind, detail: detail.into(), asks_for_http1: false }
    }

    pub fn is_transient(&self) -> bool {
        matches!(self.kind, FailureKind::Timeout | FailureKind::Network)
    }
}

/// Why the gate sent nothing.
#[derive(Clone, Debug)]
pub enum Refusal {
    OutOfScope(Skip),
    PrivateAddress(String),
    /// With the line that forbids it.
    RobotsDisallowed(String),
    RobotsUnavailable(RobotsFailure),
    /// The host has put up this wall during the run.
    HostChallenged(&'static str),
    HostFailing,
    /// The host's `Retry-After` has a long time to run.
    HostWaiting(Timestamp),
    OutOfBudget,
}

impl Refusal {
    pub(super) fn private(url: &Url) -> Self {
        Self::PrivateAddress(format!("{} is not a public address", url.authority()))
    }
}

/// What came instead of a robots.txt.
#[derive(Clone, Debug)]
pub struct RobotsFailure {
    pub detail: String,
    /// The status that it came with, if there was an answer at all.
    pub status: Option<u16>,
}

impl RobotsFailure {
    /// Whether a status on robots.txt turns us away. Any other means that the server is down or broken.
    pub fn is_refusal(status: Option<u16>) -> bool {
        matches!(status, Some(401 | 403 | 429))
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OutOfScope(skip) => f.write_str(skip.explanation()),
            Self::PrivateAddress(detail) | Self::RobotsDisallowed(detail) => f.write_str(detail),
            Self::RobotsUnavailable(failure) => write!(f, "robots.txt could not be read: {}", failure.detail),
            Self::HostChallenged(wall) => write!(f, "{wall}; no more requests to this host in this run"),
            Self::HostFailing => f.write_str("the host refused or failed five requests in a row"),
            Self::HostWaiting(until) => write!(f, "the host asked us to wait until {until}"),
            Self::OutOfBudget => f.write_str("the run's requests or time are spent"),
        }
    }
}
