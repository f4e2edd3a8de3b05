//! From what a server said to an event in a URL's life.

use url::Url;

use super::site_context::SiteContext;
use crate::canonical::canonical;
use crate::conduct::pace;
use crate::config::host_name;
use crate::crawl::Result;
use crate::extract::{MediaType, html};
use crate::fetch::{Failure, FailureKind, Response, Trust};
use crate::large::Reservation;
use crate::lifecycle::{Absence, Copy, Event, Outcome, Problem, Record, Trouble, Unread};

/// Servers add comments after `</html>`.
const ENDING_WITHIN: usize = 4096;
/// A larger page that asks to be refreshed elsewhere is still a page.
const LARGEST_REFRESH_NOTICE: usize = 4000;

/// What an answer comes to.
pub(super) enum Heard {
    Event(Event<'static>),
    /// A failure that a second try may mend.
    Passing(Problem),
    Redirect {
        to: Url,
        is_permanent: bool,
        sets_cookie: bool,
    },
    /// A body that is yet to be stored. Its copy's `body` is filled in then.
    Body(Copy, Vec<u8>, Reservation),
}

impl Heard {
    pub fn of_failure(failure: Failure) -> Self {
        let trouble = match failure.kind {
            FailureKind::Timeout => Trouble::Timeout,
            FailureKind::Network => Trouble::Network,
            FailureKind::Dns => Trouble::Dns,
            FailureKind::Tls => Trouble::Tls,
            FailureKind::TooLarge => Trouble::TooLarge,
            FailureKind::PrivateAddress => Trouble::PrivateAddress,
        };
        Self::problem(failure.is_transient(), Problem::new(trouble, failure.detail))
    }

    fn problem(is_transient: bool, problem: Problem) -> Self {
        if is_transient { Self::Passing(problem) } else { Self::Event(Event::Failed(problem)) }
    }

    /// `url` is the address that answered, and `is_contested` whether the server has called this body unchanged.
    pub fn of_response(
        cx: SiteContext,
        record: &Record,
        url: &Url,
        response: Response,
        is_contested: bool,
    ) -> Result<Self> {
        let refresh = || {
            let is_notice = response.is_success() && response.body.len() < LARGEST_REFRESH_NOTICE;
            url.join(html::refresh_target(response.header("refresh").filter(|_| is_notice)?)?)
                .ok()
                .filter(|to| to != url)
        };
        if let Some(to) = response.redirect(url).or_else(refresh) {
            let is_permanent = !response.is_temporary_redirect();
            return Ok(Self::Redirect { to, is_permanent, sets_cookie: response.sets_cookie() });
        }
        let now = cx.now();
        let trouble = match response.status {
            304 if record.copy.is_some() => {
                let robots_tag = robots_tag(&response);
                return Ok(Self::Event(Event::NotModified { validators: response.validators, robots_tag }));
            }
            // "Accepted" promises the page for later.
            202 => Trouble::HttpError,
            _ if response.is_success() => return Self::of_body(cx, record, url, response, is_contested),
            404 | 410 => {
                let absence = if response.status == 410 { Absence::Gone } else { Absence::NotFound };
                return Ok(Self::Event(Event::Missing { absence, detail: response.status_line() }));
            }
            503 if response.header("retry-after").is_some() => Trouble::RateLimited,
            // A short wait tells nothing here: Varnish asks for one with any error that it makes.
            _ if response.retry_after(now).is_some_and(|until| pace::is_long_wait(until, now)) => {
                Trouble::RateLimited
            }
            status => Trouble::of_status(status).unwrap_or(Trouble::HttpError),
        };
        let asked = response.header("retry-after").map(|value| format!("; Retry-After: {value:.40}"));
        let detail = response.status_line() + &asked.unwrap_or_default();
        Ok(Self::problem(response.is_transient(), Problem { trouble, detail, status: Some(response.status) }))
    }

    fn of_body(
        cx: SiteContext,
        record: &Record,
        url: &Url,
        response: Response,
        is_contested: bool,
    ) -> Result<Self> {
        let media = MediaType::sniff(&response.body, response.content_type());
        let is_readable = media == MediaType::Html || (media.is_document() && cx.conduct.reads_documents);
        let was_more_than_text =
            record.copy.as_ref().is_some_and(|copy| !matches!(copy.media, MediaType::Text | MediaType::Csv));
        let wrong_type = |what: &str| {
            Self::problem(false, Problem::new(Trouble::WrongType, format!("it answered with {what}")))
        };
        if response.body.is_empty() {
            return Ok(wrong_type("an empty body"));
        }
        if record.is_live() && (!is_readable || (was_more_than_text && media == MediaType::Text)) {
            return Ok(wrong_type(&format!("{media} in place of what it was")));
        }
        if is_cut_short(cx, record, &response)? {
            let detail = "the response was cut short: it had no length, and lacks its ending";
            return Ok(Self::Passing(Problem::new(Trouble::Network, detail)));
        }
        if !is_readable {
            return Ok(Self::Event(Event::PassedOver(format!(
                "it is {media}, which this job does not read"
            ))));
        }
        let (host, now) = (host_name(url), cx.now());
        if is_contested
            && response.validators.would_match_by_date_alone()
            && cx.store.trust(host, now)? == Trust::Full
        {
            cx.store.lower_trust(host, Trust::DateAlone, now)?;
        }
        let copy = Copy {
            body: Default::default(),
            rendered: None,
            answered_by: Some(canonical(url.clone())).filter(|address| *address != record.url),
            content_type: response.content_type().map(Into::into),
            media,
            robots_tag: robots_tag(&response),
            copied_at: now,
            unread: Some(if is_contested { Unread::Contested } else { Unread::Fetched }),
            validators: response.validators,
        };
        Ok(Self::Body(copy, response.body, response.reservation))
    }

    /// What another site's visit heard from the same URL in this run, if that holds for every site.
    pub fn second_hand(other: Record) -> Option<Self> {
        let (trouble, check) = (other.check.trouble(), other.check);
        let problem = |trouble| Problem {
            trouble,
            detail: check.detail.clone().unwrap_or_default(),
            status: check.status,
        };
        Some(match (check.outcome?, &check.away, trouble) {
            (Outcome::Pending, ..)
            | (Outcome::New | Outcome::Changed | Outcome::Unchanged | Outcome::Skipped, None, None) => {
                Self::Event(Event::Copied(Copy { unread: None, ..other.copy? }))
            }
            (_, Some(away), _) => match &away.to {
                Some(to) => Self::Redirect {
                    to: to.clone(),
                    is_permanent: away.absence == Absence::Moved,
                    sets_cookie: false,
                },
                None => Self::Event(Event::Missing {
                    absence: away.absence,
                    detail: problem(Trouble::NotFound).detail,
                }),
            },
            (
                _,
                _,
                Some(
                    trouble @ (Trouble::Forbidden
                    | Trouble::LoginRequired
                    | Trouble::HttpError
                    | Trouble::Timeout
                    | Trouble::Network
                    | Trouble::TooLarge
                    | Trouble::WrongType),
                ),
            ) => Self::Event(Event::Failed(problem(trouble))),
            _ => return None,
        })
    }
}

/// A body that runs until the connection closes shows a cut only by lacking the ending that it used to have.
fn is_cut_short(cx: SiteContext, record: &Record, response: &Response) -> Result<bool> {
    let has_ending = |body: &[u8]| {
        let tail = body[body.len().saturating_sub(ENDING_WITHIN)..].to_ascii_lowercase();
        [&b"%%eof"[..], b"</html>"].iter().any(|ending| memchr::memmem::find(&tail, ending).is_some())
    };
    let is_framed = response.header("content-length").or(response.header("transfer-encoding")).is_some();
    let Some(old) = record.copy.as_ref().filter(|_| !is_framed && !has_ending(&response.body)) else {
        return Ok(false);
    };
    Ok(response.body.len() < cx.store.body_size(old.body)? && has_ending(&cx.store.body(old.body)?))
}

fn robots_tag(response: &Response) -> Option<String> {
    Some(response.headers_named("x-robots-tag").collect::<Vec<_>>().join("\n")).filter(|tag| !tag.is_empty())
}
