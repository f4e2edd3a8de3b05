//! What editions are judged by, and the way from one edition to another.

use std::collections::HashMap;

use super::{Result, Store};
use crate::catalogue::document_type::DocumentType;
use crate::lifecycle::{GoneReason, Record, UrlId};

/// What is known of a text without reading it.
pub struct Summary {
    pub title: String,
    pub document_type: DocumentType,
    pub has_period: bool,
    pub says_withdrawn: bool,
    pub text_hash: Option<[u8; 32]>,
}

impl Store {
    /// Of each of a site's texts that is live or retired.
    pub fn summaries(&self, site: &str) -> Result<HashMap<UrlId, Summary>> {
        let sql = "SELECT url.id, coalesce(title, ''), document_type, period IS NOT NULL,
                          says_withdrawn, content_hash
                   FROM url JOIN version ON version.url = url.id AND number = url.version
                   WHERE site = ? AND (state = 'live' OR gone_reason IN ('superseded', 'withdrawn'))";
        let summaries = self.all(sql, [site], |row| {
            let (id, title, document_type, has_period, says_withdrawn, text_hash) = row.try_into()?;
            Ok((id, Summary { title, document_type, has_period, says_withdrawn, text_hash }))
        })?;
        Ok(summaries.into_iter().collect())
    }

    /// The editions that this one supersedes, the latest first.
    pub fn earlier_editions(&self, record: &Record) -> Result<Vec<Record>> {
        let sql = "SELECT id FROM url WHERE gone_reason = 'superseded' AND moved_to = ? AND site = ?
                   ORDER BY period DESC, last_changed DESC";
        let ids: Vec<UrlId> = self.all(sql, [record.url.as_str(), &record.site], |row| row.get(0))?;
        ids.into_iter().map(|id| self.record(id)).collect()
    }

    /// The edition that supersedes this one, unless its host has been excluded.
    pub fn later_edition(&self, record: &Record) -> Result<Option<Record>> {
        let is_superseded = record.standing.gone_reason == Some(GoneReason::Superseded);
        let Some(url) =
            record.standing.moved_to.as_ref().filter(|_| is_superseded).and_then(|to| to.parse().ok())
        else {
            return Ok(None);
        };
        Ok(self
            .records_of_url(&url)?
            .into_iter()
            .find(|later| later.site == record.site && !later.is_excluded()))
    }
}
