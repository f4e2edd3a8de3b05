//! The habits of particular publishing systems. To add one, write a file like its neighbours and list it in `ALL`.

mod legislation;
mod ombudsman;
mod open_objects;
mod shared_files;

use url::Url;

use super::{Judge, Role, Source};
use crate::catalogue::listing::is_decision;
use crate::config::Site;
use crate::extract::{Link, Reading};
use crate::scope::{Admission, Skip};

/// Each method is asked only about addresses that the platform `serves`, and says nothing by default.
trait Platform: Sync {
    fn serves(&self, site: &Site, url: &Url) -> bool;

    /// Drops from an address what does not say which page it is.
    fn respell(&self, _url: &mut Url) {}

    /// Whether it only repeats what other addresses give.
    fn is_a_copy(&self, _url: &Url) -> bool {
        false
    }

    /// Why to try a link or to skip it, where the usual rules would be wrong.
    fn link(
        &self,
        _judge: &Judge,
        _url: &Url,
        _link: &Link,
        _page: &Source,
    ) -> Option<Result<Admission, Skip>> {
        None
    }

    fn role(&self, _url: &Url) -> Option<Role> {
        None
    }

    fn title(&self, _url: &Url, _reading: &Reading) -> Option<String> {
        None
    }

    /// Whether its own rules bound how many such addresses there are, so that they cannot be a trap.
    fn is_bounded(&self, _url: &Url) -> bool {
        false
    }

    /// The page as a list that runs newest first, if it is one.
    fn listing(&self, _page: &Url, _links: &[Url]) -> Option<Listing> {
        None
    }
}

/// A page of a list that runs newest first.
pub struct Listing {
    pub entries: Vec<Url>,
    pub next: Vec<Url>,
    pub is_first_page: bool,
}

const ALL: [&dyn Platform; 4] = [
    &open_objects::OpenObjects,
    &ombudsman::Ombudsman,
    &legislation::Legislation,
    &shared_files::SharedFiles,
];

fn of(site: &Site, url: &Url) -> Option<&'static dyn Platform> {
    ALL.into_iter().find(|platform| platform.serves(site, url))
}

pub fn is_known(site: &Site, url: &Url) -> bool {
    of(site, url).is_some()
}

pub fn spelling(site: &Site, mut url: Url) -> Url {
    of(site, &url).inspect(|platform| platform.respell(&mut url));
    url
}

pub fn is_a_copy(site: &Site, url: &Url) -> bool {
    of(site, url).is_some_and(|platform| platform.is_a_copy(url))
}

pub(super) fn link(judge: &Judge, url: &Url, link: &Link, page: &Source) -> Option<Result<Admission, Skip>> {
    let platform = of(judge.scope.site, url)?;
    if platform.is_a_copy(url) { Some(Err(Skip::OutOfScope)) } else { platform.link(judge, url, link, page) }
}

pub(super) fn role(site: &Site, url: &Url) -> Option<Role> {
    of(site, url)?.role(url)
}

/// A better title than the page's own. It goes by the address alone, as stored bodies are read again without a site.
pub fn title(url: &Url, reading: &Reading) -> Option<String> {
    ALL.into_iter().find_map(|platform| platform.title(url, reading))
}

pub fn is_bounded(site: &Site, url: &Url) -> bool {
    of(site, url).is_some_and(|platform| platform.is_bounded(url))
}

pub fn listing(site: &Site, page: &Url, links: impl FnOnce() -> Vec<Url>) -> Option<Listing> {
    of(site, page)?.listing(page, &links())
}

/// Whether it is never taken for unlinked, as new entries push it onto pages of its list that are not read again.
pub fn is_listed_for_good(site: &Site, url: &Url) -> bool {
    ombudsman::Ombudsman.serves(site, url) && is_decision(url)
}

fn retain_parameters(url: &mut Url, keep: impl Fn(&str) -> bool) {
    let parameters = url.query().unwrap_or_default().split('&');
    let name = |parameter: &str| parameter.split('=').next().unwrap_or_default().to_ascii_lowercase();
    let kept = parameters.filter(|parameter| keep(&name(parameter))).collect::<Vec<_>>().join("&");
    url.set_query(Some(kept.as_str()).filter(|kept| !kept.is_empty()));
}
