//! Keeping each row's entry in the catalogue up to date, and selecting rows by it.

use std::collections::BTreeMap;
use std::rc::Rc;

use rusqlite::params;
use url::Url;

use super::values::Json;
use super::{Error, Result, Store, sha256};
use crate::catalogue::authority;
use crate::catalogue::document_type::Evidence;
use crate::catalogue::entry::Entry;
use crate::catalogue::filter::Filter;
use crate::catalogue::topic::{TopicFinder, TopicWords, Topics};
use crate::config::{Allowlist, Site};
use crate::extract::MediaType;
use crate::lifecycle::UrlId;

/// Rows catalogued in one transaction, so that nobody else waits long to write.
const BATCH: usize = 500;

/// The filter as an SQL condition on `table`, which is `url` or another name for it. It needs no join.
pub(super) fn condition(filter: &Filter, table: &str) -> String {
    let Filter { site, authority, kind, topic, document_type } = filter;
    let wanted = [
        ("site", site.as_deref()),
        ("la_code", authority.as_deref()),
        ("site_kind", kind.map(Into::into)),
        ("document_type", document_type.map(Into::into)),
    ];
    // Written in hex, no value can be read as SQL.
    let is = |(column, value): (&str, Option<&str>)| {
        let hex: String = value?.bytes().map(|byte| format!("{byte:02x}")).collect();
        Some(format!("{table}.{column} IS CAST(x'{hex}' AS TEXT)"))
    };
    let has_topic = topic.map(|topic| format!("{table}.topics & {} != 0", Topics::from_iter([topic]).0));
    let parts: Vec<String> = wanted.into_iter().filter_map(is).chain(has_topic).collect();
    if parts.is_empty() { "1".to_owned() } else { format!("({})", parts.join(" AND ")) }
}

impl Store {
    /// Takes a site's name, kind, codes and tags from the allowlist. Its rows carry them, so a change announces each.
    pub(super) fn describe_site(&self, site: &Site) -> Result<()> {
        let Site { id, name, kind, la_code, gss_code, urn, region, school_type, tags, .. } = site;
        let columns = "(name, kind, la_code, gss_code, urn, region, school_type, tags)";
        let values = "(?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)";
        let sql = format!("UPDATE site SET {columns} = {values} WHERE id = ?1 AND {columns} IS NOT {values}");
        if self
            .execute(&sql, params![id, name, kind, la_code, gss_code, urn, region, school_type, Json(tags)])?
            == 0
        {
            return Ok(());
        }
        let sql = "SELECT id FROM url WHERE site = ? AND seq IS NOT NULL ORDER BY seq";
        self.all(sql, [id], |row| row.get(0))?.into_iter().try_for_each(|id| self.announce(id))
    }

    /// False for a store that has just been upgraded, until `update_catalogue` has been through it.
    pub fn is_catalogued(&self) -> Result<bool> {
        self.one("SELECT catalogued_by IS NOT NULL FROM store", [], |row| row.get(0))
    }

    /// Brings every entry into line with the allowlist and the topic words, and announces those that change.
    pub fn update_catalogue(&self, allowlist: &Allowlist, words: &TopicWords) -> Result<()> {
        let rules = sha256(format!("{} {words:?}", Entry::rules()).as_bytes());
        let has_new_rules =
            self.one("SELECT catalogued_by IS NOT ? FROM store", [rules], |row| row.get(0))?;
        if has_new_rules {
            // An empty hash has the next crawl finish the work, if this is interrupted.
            let sql =
                "UPDATE store SET topic_words = ?, catalogued_by = iif(catalogued_by IS NULL, NULL, x'')";
            self.execute(sql, [Json(words)])?;
            self.topic_finder.take();
        }
        // Whatever is announced from here on is catalogued by the new rules, and need not be looked at twice.
        let head = self.head_of_feed()?;
        self.write(|| self.save_authorities(&authority::codes(allowlist)))?;
        for sites in allowlist.sites.chunks(BATCH) {
            self.write(|| sites.iter().try_for_each(|site| self.describe_site(site)))?;
        }
        if has_new_rules {
            self.review_entries(&format!("SELECT id FROM url WHERE seq <= {head} ORDER BY seq"))?;
            self.execute("UPDATE store SET catalogued_by = ?", [rules])?;
        }
        Ok(())
    }

    fn save_authorities(&self, codes: &BTreeMap<String, String>) -> Result<()> {
        let held: Vec<(String, String)> =
            self.all("SELECT key, la_code FROM authority", [], |row| row.try_into())?;
        if BTreeMap::from_iter(held) == *codes {
            return Ok(());
        }
        self.execute("DELETE FROM authority", [])?;
        for (key, code) in codes {
            self.execute("INSERT INTO authority VALUES (?, ?)", [key, code])?;
        }
        self.review_entries(
            "SELECT id FROM url WHERE seq IS NOT NULL AND document_type = 'ombudsman_decision'",
        )
    }

    fn review_entries(&self, sql: &str) -> Result<()> {
        let ids: Vec<UrlId> = self.all(sql, [], |row| row.get(0))?;
        let review =
            |id: &UrlId| if self.update_entry(*id, None)? { self.give_next_seq(*id) } else { Ok(()) };
        ids.chunks(BATCH).try_for_each(|batch| self.write(|| batch.iter().try_for_each(review)))
    }

    /// How many of a site's live texts have each set of topics.
    pub fn topic_tally(&self, site: &str) -> Result<Vec<(Topics, u64)>> {
        let sql = "SELECT topics, count(*) FROM url INDEXED BY url_by_entry
                   WHERE site = ? AND seq IS NOT NULL AND state = 'live' GROUP BY topics";
        self.all(sql, [site], |row| Ok((Topics(row.get(0)?), row.get(1)?)))
    }

    /// The DfE code of the authority with this name, site id, GSS code or DfE code.
    pub fn authority_code(&self, name: &str) -> Result<Option<String>> {
        self.optional("SELECT la_code FROM authority WHERE key = ?", [authority::key(name)], |row| row.get(0))
    }

    fn topic_finder(&self) -> Result<Rc<TopicFinder>> {
        if let Some(finder) = &*self.topic_finder.borrow() {
            return Ok(finder.clone());
        }
        let words = self.lenient("SELECT topic_words FROM store", [])?.unwrap_or_default();
        let finder =
            TopicFinder::new(words).map_err(|cause| Error::Damaged(format!("topic words: {cause}")))?;
        Ok(self.topic_finder.borrow_mut().insert(Rc::new(finder)).clone())
    }

    /// Says whether the entry has changed. A row that has gone keeps what was said of its text.
    pub(super) fn update_entry(&self, id: UrlId, wording: Option<[u8; 32]>) -> Result<bool> {
        let sql =
            "SELECT url.url, coalesce(version.media_type, url.media_type), coalesce(title, ''), link_text,
                          coalesce(text, '')
                   FROM url LEFT JOIN version ON version.url = url.id AND number = url.version
                   WHERE url.id = ? AND (state = 'live' OR gone_reason IN ('superseded', 'withdrawn'))";
        let finder = self.topic_finder()?;
        let entry = self.optional(sql, [id], |row| {
            let (url, media): (Url, Option<MediaType>) = (row.get(0)?, row.get(1)?);
            let evidence = Evidence {
                url: &url,
                is_document: media.is_some_and(MediaType::is_document),
                title: row.get_ref(2)?.as_str()?,
                link_text: row.get_ref(3)?.as_str()?,
                text: row.get_ref(4)?.as_str()?,
            };
            Ok(Entry::of(&evidence, wording, &finder))
        })?;
        let Some(Entry { document_type, topics, period, says_withdrawn, text_hash, council }) = entry else {
            let sql = "UPDATE url SET site_kind = kind,
                                      la_code = iif(document_type = 'ombudsman_decision', url.la_code, site.la_code)
                       FROM site WHERE url.id = ? AND site.id = url.site";
            return self.execute(sql, [id]).map(|_| false);
        };
        let code = council.map(|name| self.authority_code(&name)).transpose()?.flatten();
        let columns = "document_type, topics, period, content_hash, site_kind, la_code, says_withdrawn";
        let values = "?2, ?3, ?4,
                      coalesce(?5, (SELECT sha256 FROM version JOIN body ON body.id = version.body
                                    WHERE version.url = ?1 AND number = url.version)),
                      (SELECT kind FROM site WHERE site.id = url.site),
                      coalesce(?6, (SELECT la_code FROM site WHERE site.id = url.site)), ?7";
        let sql = format!(
            "UPDATE url SET ({columns}) = ({values}) WHERE id = ?1 AND ({columns}) IS NOT ({values})"
        );
        Ok(self
            .execute(&sql, params![id, document_type, topics.0, period, text_hash, code, says_withdrawn])?
            > 0)
    }
}
