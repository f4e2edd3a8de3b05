//! Whether a link is worth trying and how soon, from its text, its address and the page that it stands on.

use url::Url;

use super::content::{Appraisal, Role};
use super::traps::Pattern;
use super::{HOPS_FROM_HOME, Judge, platforms};
use crate::config::Job;
use crate::discover::relevance::decoded;
use crate::extract::{Link, Region};
use crate::lifecycle::Found;
use crate::scope::link_kind;
use crate::scope::{self, Admission, Skip};

const LANDINGS_IN_A_ROW: u8 = 2;
/// Words that stand in a link for a document's name.
const VAGUE_WORDS: [&str; 7] = ["here", "download", "view", "open", "read", "link", "plan"];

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
}

/// Why a link is to be tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lead {
    pub admission: Admission,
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
        let is_content = link.region == Region::Content;
        let is_download =
            page.appraisal.role == Role::Landing && link.text.to_lowercase().starts_with("download");
        // A host that is listed for its documents holds little else, whatever its links look like.
        let is_on_file_host = !self.scope.has_pages_on(url) && is_content && url.path() != "/";
        let in_place = self.scope.by_place(url);
        if link.marked_as_file
            || link_kind::looks_like_document(url, &link.text)
            || (in_place.is_none() && (is_on_file_host || (is_download && is_content)))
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
        let name = format!("{} {}", link.text, decoded(url.path().rsplit('/').next().unwrap_or_default()));
        let mut signs = self.vocabulary.link_signs(url, &link.text);
        // Where a school files its policies, such as `/media/library/`, says nothing of them.
        if is_wide && page.appraisal.lists_policies {
            signs.unrelated =
                self.vocabulary.signs(&name).unrelated && !name.to_lowercase().contains("policies");
        }
        let is_own = link.region != Region::SiteChrome;
        // A page of policies may be about SEND without all its policies being so.
        let is_attached = page.is_about_send()
            && is_own
            && !page.is_document
            && (page.appraisal.is_headed_send || !page.appraisal.lists_policies)
            && !(is_wide && signs.unrelated);
        let is_vague =
            || link.text.split_whitespace().any(|word| VAGUE_WORDS.contains(&word.to_lowercase().as_str()));
        let admission = match () {
            () if is_attached => Admission::Attachment,
            () if !page.is_about_send() && page.found.hops == 0 => return Err(Skip::OutOfScope),
            () if self.is_send_link(url, link) => Admission::Send,
            () if is_wide && self.vocabulary.bears_on_send(&name) => Admission::Context,
            () if signs.unrelated => return Err(Skip::OutOfScope),
            () if page.is_about_send() || (is_wide && signs.context) => Admission::Context,
            () if is_wide && (page.appraisal.lists_policies || self.vocabulary.names_policies(&name)) => {
                Admission::Signpost
            }
            () if is_wide && (self.is_all_send(page.url) || is_vague()) => Admission::Plain,
            () => return Err(Skip::OutOfScope),
        };
        Ok(Lead::file(admission))
    }

    fn page_link(&self, url: &Url, link: &Link, page: &Source) -> Option<Lead> {
        let is_send_page = page.is_about_send();
        if !self.roams() || page.appraisal.role == Role::Landing || (!is_send_page && page.found.hops == 0) {
            return None;
        }
        let is_wide = self.explores_widely(url) && !page.is_document;
        let onward = if is_send_page { HOPS_FROM_HOME - 1 } else { page.found.hops - 1 };
        let signs = self.vocabulary.link_signs(url, &link.text);
        let is_signpost = (is_wide || !is_send_page)
            && onward > 0
            && self.vocabulary.signpost_rank(url, &link.text).is_some()
            && !self.vocabulary.signs(&link.text).unrelated;
        let hops = if is_wide || is_signpost { onward } else { 0 };
        if scope::is_home(url) {
            // A Local Offer may have a host of its own.
            return match url.host() != page.url.host() && self.is_send_link(url, link) {
                true => Some(Lead::page(Admission::Send, HOPS_FROM_HOME)),
                false => is_wide.then(|| Lead::page(Admission::Signpost, HOPS_FROM_HOME)),
            };
        }
        let is_own =
            is_send_page && !page.is_document && matches!(link.region, Region::Content | Region::SectionMenu);
        let is_below = page.url.path().len() > 1
            && self.scope.by_place(page.url).is_none()
            && (url.path().strip_prefix(page.url.path().trim_end_matches('/')))
                .is_some_and(|rest| rest.starts_with('/') || (rest.is_empty() && page.url.query().is_none()));
        // "Letters and policies" is worth a look, and "Cookie policy" is not.
        let is_of_policies = is_wide && link.text.to_lowercase().contains("policies");
        let admission = match () {
            () if self.is_send_link(url, link)
                || (is_own && link.is_pager && url.path() == page.url.path()) =>
            {
                Admission::Send
            }
            () if signs.unrelated && !is_signpost && !is_of_policies => return None,
            () if (is_own && is_below) || ((is_own || is_wide) && signs.context) => Admission::Context,
            () if is_own && page.appraisal.is_hub && link.region == Region::Content && !is_wide => {
                Admission::Context
            }
            () if is_signpost || (is_wide && self.vocabulary.names_policies(&link.text)) => {
                Admission::Signpost
            }
            () if is_wide && Pattern::of(url).is_a_find() => Admission::Plain,
            () => return None,
        };
        Some(Lead::page(admission, hops))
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
