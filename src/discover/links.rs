//! Whether a link is worth trying and how soon, from its text, its address and the page that it stands on.

use url::Url;

use super::content::{Appraisal, Role};
use super::relevance::List;
use super::traps::Pattern;
use super::{HOPS_FROM_HOME, Judge, platforms};
use crate::config::Job;
use crate::extract::{Link, Region};
use crate::lifecycle::Found;
use crate::scope::link_kind;
use crate::scope::{self, Admission, Skip};

/// The most landing pages that may stand between a link and its document.
const LANDINGS_IN_A_ROW: u8 = 2;

/// A page or a document that has been read, as the source of links.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub url: &'a Url,
    pub found: &'a Found,
    pub appraisal: Appraisal,
    pub is_document: bool,
}

impl Source<'_> {
    pub fn is_about_send(&self) -> bool {
        matches!(self.appraisal.role, Role::Kept | Role::Menu)
    }

    fn is_dead_end(&self) -> bool {
        !self.is_about_send() && self.found.hops == 0
    }
}

/// Why a link is to be tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lead {
    pub admission: Admission,
    /// How many more links may be followed from it, if it proves not to be about SEND.
    pub hops: u8,
    pub is_file: bool,
}

impl Lead {
    pub fn page(admission: Admission, hops: u8) -> Self {
        Self { admission, hops, is_file: false }
    }

    fn file(admission: Admission) -> Self {
        Self { admission, hops: LANDINGS_IN_A_ROW, is_file: true }
    }

    pub fn found_on(self, page: &Url) -> Found {
        Found { hops: self.hops, is_file: self.is_file, ..Found::by(self.admission, Some(page)) }
    }
}

impl Judge<'_> {
    /// `url` is the link's address in its one spelling.
    pub fn link(&self, url: &Url, link: &Link, page: &Source) -> Result<Lead, Skip> {
        if let Some(skip) = scope::bar(self.scope.site, url) {
            return Err(skip);
        }
        if link_kind::is_not_text(url) {
            return Err(Skip::NotText);
        }
        if let Some(verdict) = platforms::link(self, url, link, page) {
            return verdict.map(|admission| Lead::page(admission, 0));
        }
        let is_download = page.appraisal.role == Role::Landing && link_kind::says_download(&link.text);
        // A host that is listed for its documents holds little else, whatever its links look like.
        let is_on_file_host = !self.scope.has_pages_on(url) && url.path() != "/";
        let in_place = self.scope.by_place(url);
        if link.marked_as_file
            || link_kind::looks_like_document(url, &link.text)
            || (in_place.is_none() && link.region == Region::Content && (is_on_file_host || is_download))
        {
            return self.document_link(url, link, page);
        }
        match in_place {
            Some(admission) => Ok(Lead::page(admission, 0)),
            None if !self.scope.has_pages_on(url) => Err(Skip::UnlistedHost),
            None => self.page_link(url, link, page).ok_or(Skip::OutOfScope),
        }
    }

    fn document_link(&self, url: &Url, link: &Link, page: &Source) -> Result<Lead, Skip> {
        let in_place = self.scope.by_place(url);
        if self.scope.site.job != Job::Harvest {
            let is_page = !link_kind::looks_like_document(url, "") && !link.marked_as_file;
            return in_place
                .filter(|_| is_page)
                .map(|admission| Lead::page(admission, 0))
                .ok_or(Skip::NotText);
        }
        if !self.scope.has_documents_on(url) {
            return Err(Skip::UnlistedHost);
        }
        if let Some(admission) = in_place {
            return Ok(Lead::file(admission));
        }
        if page.appraisal.role == Role::Landing {
            let is_handed_on = link.region == Region::Content && page.found.hops > 0;
            let lead = Lead {
                hops: page.found.hops.saturating_sub(1),
                ..Lead::file(page.found.admission.max(Admission::Attachment))
            };
            return is_handed_on.then_some(lead).ok_or(Skip::OutOfScope);
        }
        let is_wide = self.explores_widely(page.url) && !page.is_document;
        let name = format!("{} {}", link.text, link_kind::file_name(url));
        let has = |list, text| self.vocabulary.has(list, text);
        let signs = self.vocabulary.link_signs(url, &link.text);
        // The folder in which a school keeps its policies, such as `/media/library/`, says nothing of them.
        let is_unrelated = match is_wide && page.appraisal.lists_policies {
            true => self.vocabulary.signs(&name).unrelated && !has(List::PolicyPages, &name),
            false => signs.unrelated,
        };
        // A page of policies may be about SEND without all its policies being so.
        let is_attached = page.is_about_send()
            && link.region != Region::SiteChrome
            && !page.is_document
            && (page.appraisal.is_headed_send || !page.appraisal.lists_policies)
            && !(is_wide && is_unrelated);
        let admission = match () {
            () if is_attached => Admission::Attachment,
            () if page.is_dead_end() => return Err(Skip::OutOfScope),
            () if self.is_send_link(url, link) => Admission::Send,
            () if is_wide && has(List::Bearing, &name) => Admission::Context,
            () if is_unrelated => return Err(Skip::OutOfScope),
            () if page.is_about_send() => Admission::Context,
            () if !is_wide => return Err(Skip::OutOfScope),
            () if signs.context => Admission::Context,
            () if page.appraisal.lists_policies || has(List::Policies, &name) => Admission::Signpost,
            () if self.is_all_send(page.url) || has(List::Vague, &link.text) => Admission::Plain,
            () => return Err(Skip::OutOfScope),
        };
        Ok(Lead::file(admission))
    }

    fn page_link(&self, url: &Url, link: &Link, page: &Source) -> Option<Lead> {
        if !self.roams() || page.appraisal.role == Role::Landing || page.is_dead_end() {
            return None;
        }
        let is_wide = self.explores_widely(url) && !page.is_document;
        if scope::is_home(url) {
            // A Local Offer may have a host of its own.
            return match url.host() != page.url.host() && self.is_send_link(url, link) {
                true => Some(Lead::page(Admission::Send, HOPS_FROM_HOME)),
                false => is_wide.then(|| Lead::page(Admission::Signpost, HOPS_FROM_HOME)),
            };
        }
        let hops = if page.is_about_send() { HOPS_FROM_HOME } else { page.found.hops } - 1;
        let signs = self.vocabulary.link_signs(url, &link.text);
        let is_signpost = (is_wide || !page.is_about_send())
            && hops > 0
            && self.vocabulary.signpost_rank(url, &link.text).is_some()
            && !self.vocabulary.signs(&link.text).unrelated;
        let has = |list| is_wide && self.vocabulary.has(list, &link.text);
        // A SEND page vouches for the links in its content and its section's menu, but not for the site's menus.
        let is_vouched = page.is_about_send()
            && !page.is_document
            && matches!(link.region, Region::Content | Region::SectionMenu);
        let is_below = self.scope.by_place(page.url).is_none() && lies_below(url, page.url);
        let is_from_hub = page.appraisal.is_hub && link.region == Region::Content && !is_wide;
        let admission = match () {
            () if signs.send > 0 || self.vocabulary.is_under_send(url) => Admission::Send,
            () if is_vouched && link.is_pager && url.path() == page.url.path() => Admission::Send,
            () if signs.unrelated && !is_signpost && !has(List::PolicyPages) => return None,
            () if is_vouched && (is_below || is_from_hub) => Admission::Context,
            () if signs.context && (is_vouched || is_wide) => Admission::Context,
            () if is_signpost || has(List::Policies) => Admission::Signpost,
            () if is_wide && Pattern::of(url).is_a_find() => Admission::Plain,
            () => return None,
        };
        Some(Lead::page(admission, if is_wide || is_signpost { hops } else { 0 }))
    }

    pub fn is_send_link(&self, url: &Url, link: &Link) -> bool {
        self.vocabulary.link_signs(url, &link.text).send > 0 || self.vocabulary.is_under_send(url)
    }

    /// A sitemap gives only the address to judge by. `is_short` is whether it lists few enough to explore.
    pub fn listed(&self, url: &Url, is_short: bool) -> Option<Lead> {
        let site = self.scope.site;
        if scope::bar(site, url).is_some()
            || link_kind::is_not_text(url)
            || !self.scope.has_pages_on(url)
            || platforms::is_a_copy(site, url)
        {
            return None;
        }
        let is_file = link_kind::looks_like_document(url, "");
        let admission = self.scope.by_place(url).or_else(|| {
            let signs = self.roams().then(|| self.vocabulary.link_signs(url, ""))?;
            let is_explored = is_short && !is_file && !signs.unrelated && self.explores_widely(url);
            (signs.send > 0).then_some(Admission::Send).or(is_explored.then_some(Admission::Plain))
        })?;
        match is_file {
            true => (site.job == Job::Harvest).then(|| Lead::file(admission)),
            false => Some(Lead::page(admission, u8::from(self.explores_widely(url)))),
        }
    }

    /// A redirect's target is tried for the reason that its source was.
    pub fn redirect(&self, target: &Url, source: &Found) -> Result<Found, Skip> {
        if let Some(skip) = scope::bar(self.scope.site, target) {
            return Err(skip);
        }
        let is_harvest = self.scope.site.job == Job::Harvest;
        let is_file =
            source.is_file || link_kind::looks_like_document(target, "") || !self.scope.has_pages_on(target);
        let admission = match self.scope.by_place(target) {
            _ if link_kind::is_not_text(target) => return Err(Skip::NotText),
            _ if source.admission == Admission::Start => return Ok(source.handed_on(Admission::Start)),
            None if !self.scope.has_documents_on(target) => return Err(Skip::UnlistedHost),
            _ if is_file && !is_harvest => return Err(Skip::NotText),
            Some(admission) => admission,
            None if !is_harvest || scope::is_home(target) => return Err(Skip::OutOfScope),
            None if is_file => source.admission.max(Admission::Attachment),
            None if source.admission == Admission::Filed => Admission::Filed,
            None => source.admission.max(Admission::Send),
        };
        let hops = if is_file && !source.is_file { LANDINGS_IN_A_ROW } else { source.hops };
        Ok(Found { is_file, hops, ..source.handed_on(admission) })
    }
}

/// Whether `url` is in the folder that `page` heads, or is `page` with a query.
fn lies_below(url: &Url, page: &Url) -> bool {
    let rest = url.path().strip_prefix(page.path().trim_end_matches('/'));
    page.path() != "/"
        && rest.is_some_and(|rest| rest.starts_with('/') || (rest.is_empty() && page.query().is_none()))
}
