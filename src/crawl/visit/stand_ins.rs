//! What shows by itself, with no need of a verdict on the visit, that a body is not the page that was asked for.

use url::Url;

use crate::crawl::readers::Extracted;
use crate::discover::notices::{self, Notice};
use crate::extract::{PageFacts, Region};
use crate::lifecycle::{Absence, Judgement, Problem, Record, Trouble};
use crate::scope::link_kind;
use crate::store::CurrentVersion;

/// A failure to read never replaces good text. It is reported, and the next run fetches and reads again.
pub(super) fn of_unreadable(
    extracted: &Extracted,
    current: Option<&CurrentVersion>,
) -> Option<Judgement<'static>> {
    current.filter(|current| extracted.falls_short_of(current.status))?;
    let why = extracted.reading.detail.as_deref().unwrap_or("it gave no text");
    Some(discarded(Trouble::Unreadable, format!("its new copy could not be read: {why}"), None))
}

/// `is_catch_all` is whether the site gives this page for any unknown address.
pub(super) fn of_page(
    record: &Record,
    extracted: &Extracted,
    facts: &PageFacts,
    is_catch_all: bool,
) -> Option<Judgement<'static>> {
    let reading = &extracted.reading;
    // A report may be called "Access denied", and its page offers the file.
    let offers_file = || {
        let mut links = facts.links.iter().filter(|link| link.region == Region::Content);
        links.any(|link| Url::parse(&link.url).is_ok_and(|url| link_kind::has_document_extension(&url)))
    };
    let notice = notices::recognise(reading.title.iter().chain(&facts.heading), &reading.text)
        .filter(|notice| *notice == Notice::NotFound || !offers_file());
    let had_text = record.traits.text_hash.is_some() && record.is_live();
    let (trouble, what, absence) = match notice {
        _ if facts.is_sign_in => (Trouble::LoginRequired, "a sign-in form", None),
        Some(Notice::AccessDenied) => (Trouble::Forbidden, "an \"access denied\" page", None),
        Some(Notice::Outage) => (Trouble::HttpError, "a notice of an error or an outage", None),
        Some(Notice::NotFound) => (Trouble::NotFound, "a \"not found\" page", Some(Absence::NotFound)),
        None if is_catch_all => (
            Trouble::NotFound,
            "the page that the site gives for any unknown address",
            Some(Absence::StandIn),
        ),
        None if had_text && extracted.is_blank() && facts.refresh.is_none() => {
            (Trouble::WrongType, "an empty page", None)
        }
        None => return None,
    };
    Some(discarded(trouble, format!("it gave {what}, with status 200"), absence))
}

pub(super) fn discarded(
    trouble: Trouble,
    detail: impl Into<String>,
    absence: Option<Absence>,
) -> Judgement<'static> {
    Judgement::Discarded { problem: Problem::new(trouble, detail), absence }
}
