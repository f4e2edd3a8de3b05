//! Finding what is in the harvest: ranking the index, then keeping one copy of each text that the filter lets through.

use std::cmp::Reverse;
use std::collections::HashMap;

use rusqlite::params;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::browse::Window;
use super::catalogue::condition;
use super::values::{Compact, Json};
use super::{Result, Store};
use crate::catalogue::document_type::DocumentType;
use crate::catalogue::filter::Filter;
use crate::extract::MediaType;
use crate::lifecycle::UrlId;
use crate::search::facet::Facet;
use crate::search::query::Query;
use crate::search::rank::{Candidate, Ranker, SAMPLED_PASSAGES};
use crate::search::snippet::Snippet;

/// Most texts have some word of a question, so matches are counted only this far, or as far as is asked for.
pub const MOST_COUNTED: u64 = 200;
/// After this many candidates have been turned away one by one, it is quicker to list what the filter lets through.
const MOST_REFUSALS: usize = 200;

#[derive(Default)]
pub struct Results {
    pub hits: Vec<Hit>,
    pub count: u64,
    /// There are more than `count`.
    pub has_more: bool,
    /// When there is no hit: the conditions of the filter without which there would be one.
    pub hidden_by: Vec<Facet>,
}

#[derive(Serialize)]
pub struct Hit {
    #[serde(skip)]
    pub id: UrlId,
    pub url: String,
    pub site: String,
    pub site_name: String,
    /// How many sites have this text.
    pub sites: u64,
    pub title: Option<String>,
    pub media_type: MediaType,
    pub document_type: DocumentType,
    pub period: Option<String>,
    pub version: u32,
    pub snippet: Snippet,
    /// The page that the snippet is on.
    pub page: Option<usize>,
}

/// The rows of `url` joined to `site` that may be found. Only a harvest is searched, unless a site is named.
fn searchable(filter: &Filter) -> String {
    let job = if filter.site.is_some() { "" } else { "AND job = 'harvest'" };
    format!("state = 'live' AND {} {job}", condition(filter, "url"))
}

impl Store {
    /// The part of the matches that `window` asks for, the best first.
    pub fn search(&self, query: &Query, filter: &Filter, window: Window) -> Result<Results> {
        if query.terms().is_empty() {
            return Ok(Results::default());
        }
        self.update_index()?;
        // A crawl may merge segments meanwhile.
        let _snapshot = self.db.unchecked_transaction()?;
        let (ranker, candidates) = self.rank(query)?;
        let most = MOST_COUNTED.max(window.skip + window.take) as usize;
        let mut best = self.best_texts(&candidates, filter, most + 1)?;
        let has_more = best.len() > most;
        best.truncate(most);
        let shown = best.iter().skip(window.skip as usize).take(window.take as usize);
        let mut copies: HashMap<u64, Vec<Candidate>> =
            shown.clone().map(|best| (best.hash, Vec::new())).collect();
        for candidate in &candidates {
            copies.entry(candidate.hash).and_modify(|copies| copies.push(*candidate));
        }
        let hits = shown.map(|best| self.hit(&copies[&best.hash], filter, &ranker)).collect::<Result<_>>()?;
        let hidden_by = if best.is_empty() { self.hidden_by(&candidates, filter)? } else { Vec::new() };
        Ok(Results { hits, count: best.len() as u64, has_more, hidden_by })
    }

    /// Every candidate, the best first.
    fn rank<'q>(&self, query: &'q Query) -> Result<(Ranker<'q>, Vec<Candidate>)> {
        let stems = query.stems();
        let mut segments = self.segment_ids()?.into_iter().map(|id| self.segment(id, &stems));
        let (mut sample, mut sampled) = (Vec::new(), 0);
        while sampled < SAMPLED_PASSAGES
            && let Some(segment) = segments.next().transpose()?
        {
            sampled += segment.directory.lengths.len();
            sample.push(segment);
        }
        let (mut ranker, mut candidates) = (Ranker::new(query, &sample), Vec::new());
        for segment in sample.into_iter().map(Ok).chain(segments) {
            ranker.rank(&segment?, &mut candidates);
        }
        // Positive floats are in the same order as their bits.
        candidates.sort_unstable_by_key(|candidate| (Reverse(candidate.score.to_bits()), candidate.url));
        Ok((ranker, candidates))
    }

    /// The first candidate of each text that is current and passes the filter, up to `most`.
    fn best_texts(&self, candidates: &[Candidate], filter: &Filter, most: usize) -> Result<Vec<Candidate>> {
        let searchable = searchable(filter);
        let check = format!(
            "SELECT 1 FROM search_entry CROSS JOIN url ON url.id = search_entry.url CROSS JOIN site ON site.id = url.site
             WHERE search_entry.url = ? AND segment = ? AND {searchable}"
        );
        let list = format!(
            "SELECT url.id FROM url JOIN site ON site.id = url.site WHERE seq IS NOT NULL AND {searchable}"
        );
        let (mut best, mut hashes, mut refusals) = (Vec::new(), FxHashSet::default(), 0);
        let mut listed: Option<FxHashSet<UrlId>> = None;
        for candidate in candidates {
            if best.len() == most {
                break;
            }
            if hashes.contains(&candidate.hash)
                || listed.as_ref().is_some_and(|urls| !urls.contains(&candidate.url))
            {
                continue;
            }
            if self.optional(&check, params![candidate.url, candidate.segment], |_| Ok(()))?.is_some() {
                hashes.insert(candidate.hash);
                best.push(*candidate);
                continue;
            }
            refusals += 1;
            if refusals == MOST_REFUSALS {
                listed = Some(self.all(&list, [], |row| row.get(0))?.into_iter().collect());
            }
        }
        Ok(best)
    }

    fn hidden_by(&self, candidates: &[Candidate], filter: &Filter) -> Result<Vec<Facet>> {
        let finds_any =
            |filter: &Filter| Ok::<_, super::Error>(!self.best_texts(candidates, filter, 1)?.is_empty());
        let (facets, mut blamed) = (Facet::in_use(filter), Vec::new());
        if facets.is_empty() || !finds_any(&Filter::default())? {
            return Ok(blamed);
        }
        for &facet in &facets {
            if finds_any(&facet.removed_from(filter))? {
                blamed.push(facet);
            }
        }
        // No one of them is the cause, so they all are.
        Ok(if blamed.is_empty() { facets } else { blamed })
    }

    /// The hit for the copies of one text. A national body's copy is likeliest to be the original, so it is shown.
    fn hit(&self, copies: &[Candidate], filter: &Filter, ranker: &Ranker) -> Result<Hit> {
        let sql = format!(
            "WITH copy AS MATERIALIZED (
                 SELECT each.key AS place, url.site, site.kind, {} AS passes, job FROM json_each(?) AS each
                 CROSS JOIN search_entry ON search_entry.url = value ->> 0 AND segment = value ->> 1
                 CROSS JOIN url ON url.id = search_entry.url AND state = 'live' CROSS JOIN site ON site.id = url.site)
             SELECT place, (SELECT count(DISTINCT site) FROM copy WHERE passes OR job = 'harvest')
             FROM copy WHERE passes ORDER BY kind != 'national', place LIMIT 1",
            searchable(filter)
        );
        let keys: Vec<_> = copies.iter().map(|copy| (copy.url, copy.segment)).collect();
        let (place, sites): (usize, u64) = self.one(&sql, [Json(keys)], |row| row.try_into())?;
        let Candidate { url: id, passage, .. } = copies[place];
        let sql = "SELECT url.url, site, name, coalesce(title, nullif(link_text, '')) AS title,
                          coalesce(version.media_type, url.media_type) AS media_type, document_type, period, url.version,
                          coalesce(page_starts, '[]') AS page_starts, starts, coalesce(text, '') AS text
                   FROM url JOIN site ON site.id = url.site JOIN search_entry ON search_entry.url = url.id
                   LEFT JOIN version ON version.url = url.id AND number = url.version WHERE url.id = ?";
        self.one(sql, [id], |row| {
            let (text, Json::<Vec<usize>>(page_starts)) =
                (row.get_ref("text")?.as_str()?, row.get("page_starts")?);
            let starts: Vec<usize> = row.get::<_, Compact<_>>("starts")?.0.unwrap_or_default();
            let start_of = |passage: u32| starts.get(passage as usize).copied().unwrap_or(text.len());
            let snippet = Snippet::of(text, start_of(passage)..start_of(passage + 1), &page_starts, ranker);
            Ok(Hit {
                id,
                url: row.get("url")?,
                site: row.get("site")?,
                site_name: row.get("name")?,
                sites,
                title: row.get("title")?,
                media_type: row.get("media_type")?,
                document_type: row.get("document_type")?,
                period: row.get("period")?,
                version: row.get("version")?,
                page: snippet.page,
                snippet,
            })
        })
    }
}
