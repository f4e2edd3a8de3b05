//! Which of a site's texts are editions of one document, and which edition is in force.
//!
//! Texts that share a name are paired up, and only those are read. `docs/editions.md` gives the rules.

mod pair;
mod subject;

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use chrono::NaiveDate;
use url::Url;

use self::pair::{Read, Side};
use self::subject::Subject;
use super::document_type::DocumentType;
use super::marks;
use super::naming::file_name;
use super::period::Period;
use crate::lifecycle::UrlId;
use crate::time::Timestamp;

/// A name that more texts share tells nothing, unless fewer share it on one page.
const MOST_NAMESAKES: usize = 40;

/// A page or a document that is live or retired, and where its site puts it.
#[derive(Clone, Debug)]
pub struct Held {
    pub id: UrlId,
    pub url: Url,
    pub title: String,
    pub is_document: bool,
    pub document_type: DocumentType,
    pub text_hash: Option<[u8; 32]>,
    /// Its entry in the catalogue has a period.
    pub has_period: bool,
    pub live_since: Option<Timestamp>,
    pub link_text: String,
    pub link_heading: String,
    /// The address and the title of the page that its link was found on.
    pub found_on: Option<(Url, String)>,
    /// The pages that link to it, and those that once did.
    pub places: Vec<UrlId>,
    pub former_places: Vec<UrlId>,
    /// Not even a sitemap lists it.
    pub is_unlinked: bool,
    /// The links that still lead to it say that it is archived.
    pub is_filed_away: bool,
    /// It is live and linked, so it may succeed another.
    pub is_in_force: bool,
}

/// A text, with what its names say.
struct Named {
    held: Held,
    title: Subject,
    link: Subject,
    file: Subject,
    /// Its link's heading and page, and its folders.
    surroundings: Subject,
    /// By its title or its link.
    stated: Option<Period>,
    /// By its address or its link's heading.
    implied: Option<Period>,
    is_archived: bool,
    is_draft: bool,
}

impl Named {
    /// None for one of a series.
    fn of(held: Held, site: &Subject) -> Option<Self> {
        let Held { title, link_text, link_heading, url, .. } = &held;
        let file = file_name(url);
        let names = [title, link_text, &file];
        if held.document_type == DocumentType::OmbudsmanDecision
            || names.iter().any(|name| subject::is_series(name))
        {
            return None;
        }
        let is_draft = names.into_iter().chain([link_heading]).any(|name| marks::is_draft(name));
        let mut surroundings = vec![Subject::of(link_heading), Subject::of_folders(url)];
        if let Some((page, title)) = &held.found_on {
            surroundings.extend([
                Subject::of_address(title),
                Subject::of_folders(page),
                Subject::of_address(&file_name(page)),
            ]);
        }
        Some(Self {
            title: Subject::of(title).less(site),
            link: Subject::of(link_text).less(site),
            file: Subject::of_address(&file).less(site),
            surroundings: Subject::union(&surroundings).less(site),
            stated: pair::latest([title, link_text].into_iter().filter_map(|name| Period::in_name(name))),
            implied: Period::in_file_name(&file)
                .or_else(|| Period::in_name(link_heading).filter(|period| period.is_span())),
            is_archived: held.is_archived(),
            is_draft,
            held,
        })
    }

    fn id(&self) -> UrlId {
        self.held.id
    }

    /// The names by which another edition might be found.
    fn keys(&self) -> impl Iterator<Item = Subject> {
        let key = |name: &Subject| {
            Some(name.matter()).filter(|matter| !matter.is_empty()).unwrap_or_else(|| name.clone())
        };
        [&self.title, &self.link, &self.file].into_iter().map(key).filter(|key| !key.is_empty())
    }

    /// Whether it is the sort of text that stays in force until it is replaced.
    fn is_standing(&self) -> bool {
        !matches!(self.held.document_type, DocumentType::Other | DocumentType::EhcGuidance)
            || [&self.title, &self.link, &self.file].into_iter().any(Subject::is_specific)
    }

    fn may_have_ended(&self) -> bool {
        let Held { has_period, former_places, is_unlinked, .. } = &self.held;
        self.is_archived
            || *has_period
            || *is_unlinked
            || !former_places.is_empty()
            || self.stated.or(self.implied).is_some()
    }
}

impl Held {
    pub fn is_archived(&self) -> bool {
        self.is_filed_away
            || marks::is_named_as_archived(&self.title)
            || marks::is_in_archive_folder(&self.url)
    }
}

/// The successor of each text that has one. `text_of` is asked at most once for a text, and only if it has a namesake.
pub fn successors<E>(
    held: Vec<Held>,
    site_name: &str,
    today: NaiveDate,
    mut text_of: impl FnMut(UrlId) -> Result<String, E>,
) -> Result<HashMap<UrlId, UrlId>, E> {
    let site = Subject::of_site(site_name);
    let all: Vec<Named> = held.into_iter().filter_map(|held| Named::of(held, &site)).collect();
    let namesakes = Namesakes::of(&all);
    let (mut read, mut successors) = (HashMap::new(), HashMap::new());
    for old in all.iter().filter(|old| old.may_have_ended()) {
        let mut rivals = namesakes.of_text(old);
        rivals.retain(|new| pair::may_follow(old, new));
        for named in rivals.iter().chain(rivals.first().map(|_| &old)) {
            if let Entry::Vacant(entry) = read.entry(named.held.id) {
                entry.insert(Read::of(named, &text_of(named.held.id)?));
            }
        }
        let side = |named| Side { named, read: &read[&Named::id(named)] };
        // Of several, the latest that has begun is in force.
        let rank = |new: &Side| {
            let period = new.read.period;
            (
                period.is_none_or(|period| period.may_have_begun(today)),
                period.map(Period::start),
                new.named.held.id,
            )
        };
        let best = rivals
            .into_iter()
            .map(side)
            .filter(|new| pair::supersedes(*new, side(old), today))
            .max_by_key(rank);
        successors.extend(best.map(|new| (old.id(), new.named.id())));
    }
    Ok(successors)
}

/// The texts in force under each name: on the whole site, and on each page that links to them.
struct Namesakes<'a>(HashMap<Subject, HashMap<Option<UrlId>, Vec<&'a Named>>>);

impl<'a> Namesakes<'a> {
    fn of(all: &'a [Named]) -> Self {
        let mut index: HashMap<Subject, HashMap<_, Vec<&Named>>> = HashMap::new();
        for named in all.iter().filter(|named| named.held.is_in_force) {
            for key in named.keys() {
                let by_place = index.entry(key).or_default();
                for place in named.held.places.iter().copied().map(Some).chain([None]) {
                    let texts = by_place.entry(place).or_default();
                    if texts.last().is_none_or(|last| last.id() != named.id()) {
                        texts.push(named);
                    }
                }
            }
        }
        Self(index)
    }

    fn of_text(&self, old: &Named) -> Vec<&'a Named> {
        let places =
            || old.held.places.iter().chain(&old.held.former_places).copied().map(Some).chain([None]);
        let lists = old
            .keys()
            .filter_map(|key| self.0.get(&key))
            .flat_map(|by_place| places().filter_map(|place| by_place.get(&place)));
        let mut texts: Vec<&Named> =
            lists.filter(|texts| texts.len() <= MOST_NAMESAKES).flatten().copied().collect();
        texts.sort_by_key(|named| named.id());
        texts.dedup_by_key(|named| named.id());
        texts
    }
}
