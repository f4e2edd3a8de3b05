//! What is known of each school's SEND information report.

use std::collections::HashMap;

use url::Url;

use super::{Result, Store};
use crate::catalogue::document_type::DocumentType;
use crate::lifecycle::{Trouble, UrlId};
use crate::scope::Admission;

/// A page with less text than this, in bytes, that links to a report elsewhere is only a signpost to it.
const SHORTEST_REPORT: usize = 1500;

#[derive(Clone, Debug)]
pub enum ReportLead {
    Held(UrlId),
    /// Linked, on a host that the site's entry does not list.
    Unlisted(Url),
    /// Linked, but blocked or failing.
    Unfetched(Url),
}

/// A page that we wanted and have not read.
pub struct UnseenPage {
    pub site: String,
    pub url: String,
    pub admission: Admission,
    pub why: Unseen,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unseen {
    Trouble(Trouble),
    /// Its scripts have not been run, or have shown no link.
    NeedsBrowser,
    /// To an address that is not followed.
    Redirects,
    /// Its body is stored, and waits to be read.
    Unread,
}

impl Store {
    /// Those of schools, whether or not the report would tell of them.
    pub fn unseen_school_pages(&self) -> Result<Vec<UnseenPage>> {
        let sources = [
            "url_in_trouble WHERE trouble IS NOT NULL",
            "url_unseen WHERE (needs_browser OR (outcome = 'redirected' AND target IS NULL))
             AND (rendered IS NULL OR state != 'live')",
            "url_unread WHERE unread IS NOT NULL",
        ];
        let mut pages = Vec::new();
        for source in sources {
            let sql = format!(
                "SELECT id, site, url, admission, trouble, needs_browser, outcome IS 'redirected'
                 FROM url INDEXED BY {source} AND state != 'gone' AND +site IN (SELECT id FROM site WHERE kind = 'school')"
            );
            for (id, site, url, admission, trouble, needs_browser, redirects) in
                self.all(&sql, [], |row| row.try_into())?
            {
                let why = match (trouble, needs_browser, redirects) {
                    (Some(trouble), ..) => Unseen::Trouble(trouble),
                    (.., true) => Unseen::Redirects,
                    (_, true, _) if !self.links(id)?.is_empty() => continue,
                    (_, true, _) => Unseen::NeedsBrowser,
                    _ => Unseen::Unread,
                };
                pages.push(UnseenPage { site, url, admission, why });
            }
        }
        Ok(pages)
    }

    /// The site, address and text of each link of a school's, about SEND, that the allowlist kept us from following.
    pub fn unfollowed_school_links(&self) -> Result<Vec<(String, Url, String)>> {
        let sql =
            "SELECT site, url, text FROM skipped WHERE reason = 'unlisted_host' AND (is_send OR is_document)
                   AND is_send AND +site IN (SELECT id FROM site WHERE kind = 'school')";
        self.all(sql, [], |row| row.try_into())
    }

    /// The best lead on each school that has one, by its id.
    pub fn report_leads(&self) -> Result<HashMap<String, ReportLead>> {
        let links = |sql| {
            let links: Vec<(String, Url, String)> = self.all(sql, [], |row| row.try_into())?;
            let is_report = |(_, url, text): &(_, Url, String)| {
                DocumentType::of_link(text, url) == Some(DocumentType::SendInformationReport)
            };
            Ok::<_, super::Error>(links.into_iter().filter(is_report))
        };
        let unfetched = links(
            "SELECT site, url, link_text FROM url INDEXED BY url_in_trouble WHERE trouble IS NOT NULL AND state != 'live'
             AND (link_text LIKE '%report%' OR url LIKE '%report%')",
        )?;
        let unlisted = links(
            "SELECT site, url, text FROM skipped INDEXED BY skipped_reports
             WHERE reason = 'unlisted_host' AND (text LIKE '%report%' OR url LIKE '%report%')
             AND found_on NOT IN (SELECT id FROM url WHERE gone_reason = 'excluded')",
        )?;
        let mut leads: HashMap<_, _> =
            unfetched.map(|(site, url, _)| (site, ReportLead::Unfetched(url))).collect();
        leads.extend(unlisted.map(|(site, url, _)| (site, ReportLead::Unlisted(url))));

        let sql = "SELECT site, id, media_type != 'text/html' FROM url INDEXED BY url_reports
                   WHERE document_type = 'send_information_report' AND state = 'live' ORDER BY 3, id";
        for (site, id, is_document) in self.all(sql, [], |row| <(String, UrlId, bool)>::try_from(row))? {
            let is_linked =
                matches!(leads.get(&site), Some(ReportLead::Unlisted(_) | ReportLead::Unfetched(_)));
            if is_document || !is_linked || self.text_length(id)? >= SHORTEST_REPORT {
                leads.insert(site, ReportLead::Held(id));
            }
        }
        Ok(leads)
    }

    fn text_length(&self, id: UrlId) -> Result<usize> {
        let sql = "SELECT octet_length(text) FROM version WHERE url = ? ORDER BY number DESC";
        Ok(self.optional(sql, [id], |row| row.get(0))?.unwrap_or_default())
    }
}
