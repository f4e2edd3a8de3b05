//! The Local Government and Social Care Ombudsman.
//!
//! A category's page shows its recent decisions, and links to archives that page through the rest, newest first.

use url::Url;

use super::{Listing, Platform, retain_parameters};
use crate::catalogue::listing::{is_decision, next_page, page_number};
use crate::config::{Site, SiteKind};
use crate::discover::{Judge, Source};
use crate::extract::Link;
use crate::scope::{Admission, Skip};

pub struct Ombudsman;

impl Platform for Ombudsman {
    fn serves(&self, site: &Site, _: &Url) -> bool {
        site.kind == SiteKind::Ombudsman
    }

    /// `displaypref` only changes the colours.
    fn respell(&self, url: &mut Url) {
        retain_parameters(url, |name| name != "displaypref");
    }

    /// Later pages and archives are admitted by `listing`, and only when they are wanted.
    fn link(&self, _: &Judge, url: &Url, _: &Link, page: &Source) -> Option<Result<Admission, Skip>> {
        if is_decision(url) {
            return (is_archive(page.url) && url.host() == page.url.host()).then_some(Ok(Admission::Filed));
        }
        (is_archive(url) || page_number(url).is_some()).then_some(Err(Skip::OutOfScope))
    }

    fn is_bounded(&self, url: &Url) -> bool {
        is_decision(url)
    }

    fn listing(&self, page: &Url, links: &[Url]) -> Option<Listing> {
        let entries: Vec<Url> = links.iter().filter(|url| is_decision(url)).cloned().collect();
        if entries.is_empty() || is_decision(page) {
            return None;
        }
        let own = || links.iter().filter(|url| url.host() == page.host() && !is_decision(url));
        let is_same_list = |url: &&Url| {
            url.path()
                .to_lowercase()
                .starts_with(page.path().to_lowercase().trim_end_matches(char::is_numeric))
        };
        let archives = own().filter(|url| {
            !is_archive(page) && is_archive(url) && page_number(url).is_none_or(|page| page == 1)
        });
        let next = next_page(page, own().filter(is_same_list)).into_iter().chain(archives).cloned().collect();
        Some(Listing { entries, next, is_first_page: page_number(page).is_none_or(|number| number == 1) })
    }
}

fn is_archive(url: &Url) -> bool {
    url.path().trim_end_matches('/').to_ascii_lowercase().ends_with("/decisions/archive")
}
