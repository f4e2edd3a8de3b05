//! What is known of each school's SEND information report.

use url::Url;

use super::{Result, Store};
use crate::extract::MediaType;
use crate::lifecycle::{Trouble, UrlId};
use crate::scope::Admission;

/// The site, address and text of a link.
type Link = (String, Url, String);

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
    /// Including those that were only being explored, but not broken links, which hide nothing.
    pub fn unseen_school_pages(&self) -> Result<Vec<UnseenPage>> {
        let sources = [
            "url_in_trouble WHERE trouble IS NOT NULL AND trouble != 'not_found'",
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

    /// Schools' links about SEND that the allowlist kept us from following.
    pub fn unfollowed_school_links(&self) -> Result<Vec<Link>> {
        let sql =
            "SELECT site, url, text FROM skipped WHERE reason = 'unlisted_host' AND (is_send OR is_document)
                   AND is_send AND +site IN (SELECT id FROM site WHERE kind = 'school')";
        self.all(sql, [], |row| row.try_into())
    }

    /// Links with "report" in them whose targets are blocked or failing.
    pub fn unfetched_report_links(&self) -> Result<Vec<Link>> {
        let sql = "SELECT site, url, link_text FROM url INDEXED BY url_in_trouble
                   WHERE trouble IS NOT NULL AND state != 'live' AND (link_text LIKE '%report%' OR url LIKE '%report%')";
        self.all(sql, [], |row| row.try_into())
    }

    /// Links with "report" in them that lead to unlisted hosts.
    pub fn unlisted_report_links(&self) -> Result<Vec<Link>> {
        let sql = "SELECT site, url, text FROM skipped INDEXED BY skipped_reports
                   WHERE reason = 'unlisted_host' AND (text LIKE '%report%' OR url LIKE '%report%')
                   AND found_on NOT IN (SELECT id FROM url WHERE gone_reason = 'excluded')";
        self.all(sql, [], |row| row.try_into())
    }

    /// The site, id and format of each live SEND information report.
    pub fn live_reports(&self) -> Result<Vec<(String, UrlId, MediaType)>> {
        let sql = "SELECT site, id, media_type FROM url INDEXED BY url_reports
                   WHERE document_type = 'send_information_report' AND state = 'live'";
        self.all(sql, [], |row| row.try_into())
    }

    /// Of the latest version, in bytes.
    pub fn text_length(&self, id: UrlId) -> Result<usize> {
        let sql = "SELECT octet_length(text) FROM version WHERE url = ? ORDER BY number DESC";
        Ok(self.optional(sql, [id], |row| row.get(0))?.unwrap_or_default())
    }
}
