//! A run's changes, and which of them matter most to a family.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::compile::SiteReport;
use super::sentence::{self, Sentence};
use crate::catalogue::document_type::DocumentType;
use crate::store::{self, ChangeKind, ChangeRow, GoneReason, RunId, Store};

/// The changes of each site that matter most are listed. `export --since` has them all.
const CHANGES_FOR_EACH_SITE: usize = 15;
/// A run of thousands of sites lists fewer for each, to keep to about this many.
const CHANGES_IN_ALL: usize = 30_000;
/// The most text that is read to find changed sentences, so that a night of redesigns still closes in seconds.
const MOST_BYTES_COMPARED: usize = 200_000_000;

static NEWS: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r"(?i)/([a-z]+-)?(news|events?|blogs?|whats-on)([/?.-]|$)|newsletter|bulletin|^(latest )?news\b";
    Regex::new(pattern).expect("a valid pattern")
});
static POLICY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\b(polic(y|ies)|criteria|strategy|protocol|code of practice)\b")
        .expect("a valid pattern")
});

/// Why a change is worth reading, or is not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ChangeTag {
    Policy,
    Money,
    Deadline,
    Date,
    /// Who qualifies, or what must be done.
    Rule,
    /// News and events are full of dates and prices that change no guidance.
    News,
}

impl ChangeTag {
    /// Chosen by judgement: a changed sum or deadline outranks a policy's new wording, and both together come first.
    pub(super) fn weight(self) -> i32 {
        match self {
            Self::Money => 6,
            Self::Deadline => 5,
            Self::Policy => 4,
            Self::Date | Self::Rule => 2,
            Self::News => -1,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Change {
    pub url: String,
    pub title: Option<String>,
    pub is_document: bool,
    pub change: ChangeKind,
    pub gone_reason: Option<GoneReason>,
    pub words_added: u64,
    pub words_removed: u64,
    #[serde(default)]
    pub matters: Vec<ChangeTag>,
    pub sentence: Option<Sentence>,
    pub replaces: Option<Edition>,
    pub superseded_by: Option<String>,
}

/// An earlier edition.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Edition {
    pub url: String,
    pub title: Option<String>,
}

impl Change {
    fn of(row: &ChangeRow) -> Self {
        let (title, path) =
            (row.title.as_deref().unwrap_or_default(), row.url.splitn(4, '/').last().unwrap_or_default());
        let is_statutory = !matches!(
            row.document_type,
            DocumentType::Other | DocumentType::OmbudsmanDecision | DocumentType::EhcGuidance
        );
        let is_news = NEWS.is_match(&format!("/{path}")) || NEWS.is_match(title);
        let tag = if is_news && !(is_statutory && row.media.is_document()) {
            Some(ChangeTag::News)
        } else {
            (is_statutory || POLICY.is_match(title)).then_some(ChangeTag::Policy)
        };
        Self {
            url: row.url.clone(),
            title: row.title.clone(),
            is_document: row.media.is_document(),
            change: row.kind,
            gone_reason: row.gone_reason.filter(|_| row.kind == ChangeKind::Gone),
            words_added: row.words_added,
            words_removed: row.words_removed,
            matters: tag.into_iter().collect(),
            sentence: None,
            replaces: None,
            superseded_by: None,
        }
    }

    /// Above zero if it matters. A move changes nothing that a family reads.
    pub(super) fn weight(&self) -> i32 {
        let own: i32 = self.matters.iter().map(|tag| tag.weight()).sum();
        match self.gone_reason {
            Some(GoneReason::Moved | GoneReason::Excluded | GoneReason::OutOfScope) => own.min(0),
            _ => own + if self.replaces.is_some() { ChangeTag::Policy.weight() } else { 0 },
        }
    }

    /// Between equal weights, what has changed or gone comes before what is new, and a document before a page.
    pub(super) fn rank(&self) -> (i32, bool, bool, u64) {
        (
            self.weight(),
            self.change != ChangeKind::New,
            self.is_document,
            self.words_added + self.words_removed,
        )
    }
}

/// The earlier text and the later: two editions, or else two versions of one address.
fn texts_to_compare(
    store: &Store,
    row: &ChangeRow,
    change: &Change,
) -> store::Result<Option<(String, String)>> {
    let editions = if let Some(replaced) = &change.replaces {
        let later = store.record(row.id)?;
        let earlier =
            store.earlier_editions(&later)?.into_iter().find(|old| old.url.as_str() == replaced.url);
        earlier.zip(Some(later))
    } else if change.superseded_by.is_some() {
        let earlier = store.record(row.id)?;
        store.later_edition(&earlier)?.map(|later| (earlier, later))
    } else if row.kind == ChangeKind::Changed {
        return store.texts_of_change(row.id, row.version);
    } else {
        None
    };
    let Some((earlier, later)) = editions else { return Ok(None) };
    let [old, new] = [earlier, later].map(|record| store.text_of_version(record.id, record.standing.version));
    // A scan has no text, and all of the other edition would seem to be added or removed.
    Ok(Some((old?, new?)).filter(|(old, new)| !old.is_empty() && !new.is_empty()))
}

/// Counts every change in its site's totals, and lists those that matter most.
pub(super) fn add_to(sites: &mut [SiteReport], store: &Store, run: RunId) -> store::Result<()> {
    let most = (CHANGES_IN_ALL / sites.len().max(1)).clamp(1, CHANGES_FOR_EACH_SITE);
    let mut sites: HashMap<String, &mut SiteReport> =
        sites.iter_mut().map(|site| (site.site.clone(), site)).collect();
    let mut replaced: HashMap<(String, String), Edition> = HashMap::new();
    let mut successors = HashMap::new();
    for (site, url, title, by) in store.superseded_in(run)? {
        successors.insert((site.clone(), url.clone()), by.clone());
        replaced.insert((site, by), Edition { url, title });
    }
    let mut bytes_compared = 0;
    store.each_change(run, |row| {
        let Some(site) = sites.get_mut(&row.site) else { return Ok(()) };
        *match row.kind {
            ChangeKind::New => &mut site.totals.new,
            ChangeKind::Changed => &mut site.totals.changed,
            ChangeKind::Gone => &mut site.totals.gone,
        } += 1;
        let mut change = Change::of(&row);
        let key = (row.site.clone(), row.url.clone());
        (change.replaces, change.superseded_by) = (replaced.remove(&key), successors.remove(&key));
        if bytes_compared < MOST_BYTES_COMPARED
            && let Some((old, new)) = texts_to_compare(store, &row, &change)?
        {
            bytes_compared += old.len() + new.len();
            let (sentence, tag) = sentence::changed(&old, &new).unzip();
            change.sentence = sentence;
            if change.matters != [ChangeTag::News] {
                change.matters.extend(tag.flatten());
            }
        }
        let place = site.changes.partition_point(|listed| listed.rank() >= change.rank());
        site.changes.insert(place, change);
        site.changes.truncate(most);
        Ok(())
    })?;
    // The new edition's line says all that the old one's would.
    for site in sites.values_mut() {
        let told: Vec<String> =
            site.changes.iter().filter_map(|change| Some(change.replaces.as_ref()?.url.clone())).collect();
        site.changes.retain(|change| !told.contains(&change.url));
    }
    Ok(())
}
