//! Open Objects directories, under `/kb5/`.
//!
//! A record is filed under the Local Offer by a channel in its link: `localofferchannel`, or a branch of another,
//! such as `familychannel=6-2`. Many records never say SEND, so the channel decides.

use url::Url;

use super::{Platform, retain_parameters};
use crate::config::Site;
use crate::discover::{Judge, Role, Source};
use crate::extract::{Link, Region};
use crate::scope::{Admission, Skip};

/// The first result to show, and how many.
const PAGING: [&str; 2] = ["sr", "nh"];

pub struct OpenObjects;

impl Platform for OpenObjects {
    fn serves(&self, _: &Site, url: &Url) -> bool {
        url.path().contains("/kb5/") && url.path().ends_with(".page")
    }

    /// A record is repeated under each channel that leads to it.
    fn respell(&self, url: &mut Url) {
        if url.query_pairs().any(|(name, _)| name == "id") {
            retain_parameters(url, |name| !name.ends_with("channel"));
        }
    }

    fn link(&self, judge: &Judge, url: &Url, link: &Link, page: &Source) -> Option<Result<Admission, Skip>> {
        let linked = Channel::of(&Url::parse(&link.url).ok()?)?;
        let starts_in_branch =
            |start: &Url| Channel::of(start).is_some_and(|root| !root.is_whole() && linked.is_under(&root));
        let is_offer_page = page.found.admission <= Admission::Filed && page.is_about_send();
        let is_named = judge.vocabulary.mentions_send(&link.text)
            || (page.appraisal.is_headed_send
                && link.region == Region::Content
                && Channel::of(page.url).is_none());
        let is_filed = linked.name.contains("localoffer")
            || (is_offer_page && Channel::of(page.url).is_some_and(|root| linked.is_under(&root)))
            || judge.scope.site.start.iter().any(starts_in_branch)
            || (is_named && !linked.is_whole());
        let is_filtered = is_results(url)
            && url.query_pairs().any(|(name, _)| !name.ends_with("channel") && !PAGING.contains(&&*name))
            && is_results(page.url)
            && !link.is_pager;
        match (is_filed, is_filtered) {
            (true, false) => Some(Ok(Admission::Filed)),
            // A filter shows only records that the unfiltered list has too.
            (true, true) => Some(Err(Skip::Trap)),
            (false, _) => None,
        }
    }

    fn role(&self, url: &Url) -> Option<Role> {
        (is_results(url) && Channel::of(url).is_some()).then_some(Role::Menu)
    }

    fn is_bounded(&self, url: &Url) -> bool {
        /// No council's directory has this many records in one channel.
        const LAST_RESULT: u32 = 20_000;
        let first =
            url.query_pairs().find(|(name, _)| name == "sr").and_then(|(_, first)| first.parse().ok());
        !is_results(url) || (Channel::of(url).is_some() && first.unwrap_or(0) < LAST_RESULT)
    }
}

fn is_results(url: &Url) -> bool {
    url.path().ends_with("/results.page")
}

struct Channel {
    name: String,
    branch: String,
}

impl Channel {
    fn of(url: &Url) -> Option<Self> {
        let (name, branch) =
            url.query_pairs().find(|(name, _)| name.to_ascii_lowercase().ends_with("channel"))?;
        Some(Self { name: name.to_ascii_lowercase(), branch: branch.replace(['_', '.'], "-") })
    }

    /// Branch 0 is the whole of a channel.
    fn is_whole(&self) -> bool {
        self.branch == "0"
    }

    fn is_under(&self, root: &Self) -> bool {
        let rest = self.branch.strip_prefix(&root.branch);
        self.name == root.name
            && (root.is_whole() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('-')))
    }
}
