//! The texts that a visit holds back, and which of them are one text that stands in for many.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::record::ById;
use super::sketch::Sketch;
use super::words::{RunId, UrlId};

/// Texts this alike are one text. A twelve-word notice with one word that varies scores 0.8.
const ONE_TEXT: f64 = 0.75;
/// A text that covers much of a site is among the first few met, so only so many are compared.
const MOST_TEXTS: usize = 64;
/// So many pages that turn into one text, or redirect to one place, are no coincidence.
pub(super) const A_PATTERN: usize = 3;

/// A text that waits for the verdict.
#[derive(Clone, Debug, Default)]
pub struct Held {
    pub title: String,
    pub mentions_send: bool,
    /// It does so below its heading, which a notice may keep.
    pub body_mentions_send: bool,
    /// Its body mentions SEND, and is longer than notices are.
    pub is_guidance: bool,
    /// It has none of the vocabulary at all.
    pub is_alien: bool,
    /// It is a home page too, or speaks as parked domains do, or its site answers any address.
    pub is_telling: bool,
    /// It speaks as parked domains and spam do.
    pub is_foreign: bool,
    pub is_wanted: bool,
    /// How it compares with the live text that it would replace.
    pub edit: Option<Edit>,
}

#[derive(Clone, Copy, Debug)]
pub struct Edit {
    pub keeps_most_words: bool,
    pub keeps_title: bool,
    /// It led to several pages, and now leads to few or none.
    pub loses_links: bool,
    pub replaces_document: bool,
}

impl Held {
    /// It would replace a live text, and is more than an edit of it.
    pub fn is_rewrite(&self) -> bool {
        self.edit.is_some_and(|edit| !edit.keeps_most_words || !edit.keeps_title || edit.replaces_document)
    }
}

/// The texts that a visit holds back, in groups that are one text.
#[derive(Default)]
pub struct HeldTexts {
    held: BTreeMap<UrlId, (Held, Option<usize>)>,
    texts: Vec<Sketch>,
    /// The groups that have been found to stand in for other pages.
    condemned: HashSet<usize>,
}

impl HeldTexts {
    /// `notices` are texts that earlier visits found to stand in for the site's pages.
    pub fn knowing(notices: Vec<Sketch>) -> Self {
        Self { held: BTreeMap::new(), condemned: (0..notices.len()).collect(), texts: notices }
    }

    /// Remembers the texts of these for the rest of the visit. Says whether there were any.
    pub fn condemn(&mut self, stand_ins: &HashSet<UrlId>) -> bool {
        let groups: Vec<usize> = stand_ins.iter().filter_map(|id| self.held.get(id)?.1).collect();
        self.condemned.extend(&groups);
        !groups.is_empty()
    }

    /// For a text that is known by other means to stand in for a page.
    pub fn condemn_like(&mut self, sketch: &Sketch) {
        self.condemned.extend(self.texts.iter().position(|text| text.likeness(sketch) >= ONE_TEXT));
    }

    pub fn notices(&self) -> Vec<Sketch> {
        const MOST_NOTICES: usize = 4;
        let condemned =
            self.texts.iter().enumerate().rev().filter(|(group, _)| self.condemned.contains(group));
        condemned.take(MOST_NOTICES).map(|(_, text)| text.clone()).collect()
    }

    pub fn mark_telling(&mut self, id: UrlId) {
        self.held.get_mut(&id).into_iter().for_each(|(held, _)| held.is_telling = true);
    }

    pub fn is_empty(&self) -> bool {
        self.held.is_empty()
    }

    /// `sketch` is of the text less its heading, as a notice may stand under each page's own.
    pub fn add(&mut self, id: UrlId, held: Held, sketch: Option<Sketch>) {
        let room = if held.is_rewrite() { 2 * MOST_TEXTS } else { MOST_TEXTS };
        let group = sketch.and_then(|sketch| {
            self.texts.iter().position(|text| text.likeness(&sketch) >= ONE_TEXT).or_else(|| {
                let group = self.texts.len();
                (group < room).then(|| self.texts.push(sketch)).map(|()| group)
            })
        });
        self.held.insert(id, (held, group));
    }

    pub fn get(&self, id: UrlId) -> Option<&Held> {
        self.held.get(&id).map(|(held, _)| held)
    }

    pub fn remove(&mut self, id: UrlId) {
        self.held.remove(&id);
    }

    pub fn ids(&self) -> Vec<UrlId> {
        self.held.keys().copied().collect()
    }

    /// The members of each group that has taken the place of several pages.
    pub(super) fn stand_ins(&self, records: &ById, run: RunId) -> HashSet<UrlId> {
        let checked =
            records.values().filter(|record| record.is_live() && record.check.run == Some(run)).count();
        let mut groups: HashMap<usize, Vec<(UrlId, &Held)>> = HashMap::new();
        for (id, (held, group)) in &self.held {
            group.iter().for_each(|group| groups.entry(*group).or_default().push((*id, held)));
        }
        let is_stand_in = |members: &Vec<(UrlId, &Held)>| {
            let is_start = |id: &UrlId| records.get(id).is_some_and(|record| record.is_start());
            // Copies of one document were one text before, so they count once.
            let mut old_texts = HashSet::new();
            let old_text = |id| records.get(id).filter(|record| record.has_document())?.traits.text_hash;
            let rewrites: Vec<&Held> = members
                .iter()
                .filter(|(id, held)| {
                    held.is_rewrite() && old_text(id).is_none_or(|hash| old_texts.insert(hash))
                })
                .map(|(_, held)| *held)
                .collect();
            let with_start = members.iter().any(|(id, _)| is_start(id)) && members.len() > 1;
            let beyond_start = members.iter().any(|(id, held)| held.is_rewrite() && !is_start(id));
            let titles: HashSet<&str> = rewrites.iter().map(|held| held.title.as_str()).collect();
            // A few services may close in the same words, on a site that is otherwise well.
            let are_few = !with_start && rewrites.len() * 2 < checked;
            let has_content = |held: &&Held| {
                held.is_guidance
                    || (are_few && held.body_mentions_send)
                    || held.edit.is_some_and(|edit| edit.keeps_most_words)
            };
            let is_dead_end =
                |(id, held): &(UrlId, &Held)| is_start(id) && held.edit.is_some_and(|edit| edit.loses_links);
            // Pages from one template are alike too, but each has its own title and real content.
            let is_template = titles.len() * 2 > rewrites.len().max(2)
                && rewrites.iter().all(has_content)
                && !members.iter().any(is_dead_end);
            (rewrites.len() >= A_PATTERN || (with_start && beyond_start)) && !is_template
        };
        let is_untouched = |held: &Held| held.edit.is_some() && !held.is_rewrite();
        let members = groups
            .into_iter()
            .filter(|(group, members)| self.condemned.contains(group) || is_stand_in(members))
            .flat_map(|(_, members)| members);
        members.filter(|(_, held)| !is_untouched(held)).map(|(id, _)| id).collect()
    }
}
