//! Which of a site's texts are editions of one document, and which edition is in force.
//!
//! Texts that share a name are paired up, and only those are read. `docs/editions.md` gives the rules.

mod pair;
mod subject;

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use chrono::NaiveDate;
use url::Url;

use self::pair::{Contents, Side};
use self::subject::Subject;
use super::document_type::DocumentType;
use super::marks;
use super::period::Period;
use crate::lifecycle::UrlId;
use crate::scope::link_kind::file_name;
use crate::time::Timestamp;

/// Texts are not paired by a name that more than this many share, unless fewer share it on the page that links to them.
const MOST_NAMESAKES: usize = 40;

/// A page or a document that is live or retired, and where its site puts it.
#[derive(Clone, Debug)]
pub struct Candidate {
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
    candidate: Candidate,
    title: Subject,
    link: Subject,
    file: Subject,
    /// The period in its title or its link.
    stated: Option<Period>,
    /// The period in its address or its link's heading.
    implied: Option<Period>,
    is_archived: bool,
    is_draft: bool,
}

impl Named {
    /// None for a newsletter or the like, which has no editions.
    fn of(candidate: Candidate, site: &Subject) -> Option<Self> {
        let Candidate { title, link_text, link_heading, url, .. } = &candidate;
        let file = file_name(url).into_owned();
        let names = [title, link_text, &file];
        if candidate.document_type == DocumentType::OmbudsmanDecision
            || names.iter().any(|name| subject::is_series(name))
        {
            return None;
        }
        let is_draft = names.into_iter().chain([link_heading]).any(|name| marks::is_draft(name));
        Some(Self {
            title: Subject::of(title).less(site),
            link: Subject::of(link_text).less(site),
            file: Subject::of_address(&file).less(site),
            stated: pair::latest([title, link_text].into_iter().filter_map(|name| Period::in_name(name))),
            implied: Period::in_file_name(&file)
                .or_else(|| Period::in_name(link_heading).filter(|period| period.is_span())),
            is_archived: candidate.is_archived(),
            is_draft,
            candidate,
        })
    }

    fn id(&self) -> UrlId {
        self.candidate.id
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
        !matches!(self.candidate.document_type, DocumentType::Other | DocumentType::EhcGuidance)
            || [&self.title, &self.link, &self.file].into_iter().any(Subject::is_specific)
    }

    fn may_have_ended(&self) -> bool {
        let Candidate { has_period, former_places, is_unlinked, .. } = &self.candidate;
        self.is_archived
            || *has_period
            || *is_unlinked
            || !former_places.is_empty()
            || self.stated.or(self.implied).is_some()
    }
}

impl Candidate {
    pub fn is_archived(&self) -> bool {
        self.is_filed_away
            || marks::is_named_as_archived(&self.title)
            || marks::is_in_archive_folder(&self.url)
    }

    /// The words of its folders, and of its link's heading and page.
    fn surroundings(&self) -> Subject {
        let mut all = vec![Subject::of(&self.link_heading), Subject::of_folders(&self.url)];
        if let Some((page, title)) = &self.found_on {
            all.extend([title, &*file_name(page)].map(Subject::of_address));
            all.push(Subject::of_folders(page));
        }
        Subject::union(&all)
    }
}

/// The successor of each text that has one. `text_of` is asked at most once for a text, and only if it has a namesake.
pub fn successors<E>(
    candidates: Vec<Candidate>,
    site_name: &str,
    today: NaiveDate,
    mut text_of: impl FnMut(UrlId) -> Result<String, E>,
) -> Result<HashMap<UrlId, UrlId>, E> {
    let site = Subject::of_site(site_name);
    let all: Vec<Named> =
        candidates.into_iter().filter_map(|candidate| Named::of(candidate, &site)).collect();
    let namesakes = Namesakes::of(&all);
    let (mut contents, mut successors) = (HashMap::new(), HashMap::new());
    for old in all.iter().filter(|old| old.may_have_ended()) {
        let mut rivals = namesakes.of_text(old);
        rivals.retain(|new| pair::may_follow(old, new));
        for named in rivals.iter().chain(rivals.first().map(|_| &old)) {
            if let Entry::Vacant(entry) = contents.entry(named.id()) {
                entry.insert(Contents::of(named, &text_of(named.id())?, &site));
            }
        }
        let side = |named| Side { named, contents: &contents[&Named::id(named)] };
        // Of several, the latest that has begun is in force.
        let rank = |new: &Side| {
            let period = new.contents.period;
            (
                period.is_none_or(|period| period.may_have_begun(today)),
                period.map(Period::start),
                new.named.id(),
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
        for named in all.iter().filter(|named| named.candidate.is_in_force) {
            for key in named.keys() {
                let by_place = index.entry(key).or_default();
                for place in named.candidate.places.iter().copied().map(Some).chain([None]) {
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
        let places = || {
            old.candidate.places.iter().chain(&old.candidate.former_places).copied().map(Some).chain([None])
        };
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
