//! Takes what is new in the shipped list into a workspace's allowlist.
//!
//! It is a three-way merge, key by key. The base is the shipped list as the workspace last took it. Changes in the
//! shipped list since then are brought in, except where the maintainers have changed the same value.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use toml_edit::{DocumentMut, Item, Table, Value};

use super::change::{add_to, take_from};
use super::draft::{Draft, id_of};
use super::edit::new_mistakes;
use super::{shipped, start_key};
use crate::config::{Allowlist, Error, Source};

/// An update that has been worked out, and not yet saved.
pub struct Update {
    /// The ids of new sites.
    pub added: Vec<String>,
    /// Each site's id, and the keys that change.
    pub changed: Vec<(String, Vec<String>)>,
    /// Each site that is left as it is, and why.
    pub held_back: BTreeMap<String, String>,
    allowlist: PathBuf,
    draft: Draft,
}

/// The shipped list, then and now.
struct Releases {
    last_taken: HashMap<String, Table>,
    /// With the name of its file.
    latest: Vec<(&'static str, Table)>,
}

impl Update {
    pub fn of(path: &Path) -> Result<Self, Error> {
        let (allowlist, releases) = (Allowlist::load(path)?, Releases::for_workspace(path)?);
        let mut held_back = BTreeMap::new();
        loop {
            let update = Self::without(held_back, path, &allowlist, &releases)?;
            held_back = update.held_back.clone();
            let after = update.draft.load()?;
            for mistake in new_mistakes(&allowlist, &after) {
                // A clash is charged to the later of two sites, which may be the maintainers' own.
                let touched = || update.added.iter().chain(update.changed.iter().map(|(id, _)| id));
                let cause = touched().find(|id| **id == mistake.site.id).or_else(|| {
                    touched().find(|id| Some(*id) == mistake.clashes_with.map(|other| &other.id))
                });
                held_back.extend(
                    cause.map(|id| (id.clone(), format!("in `{}`, {}", mistake.site.id, mistake.message))),
                );
            }
            if held_back.len() == update.held_back.len() {
                return Ok(update);
            }
        }
    }

    fn without(
        held_back: BTreeMap<String, String>,
        path: &Path,
        allowlist: &Allowlist,
        releases: &Releases,
    ) -> Result<Self, Error> {
        let (mut draft, mut added, mut changed) = (Draft::of(path), Vec::new(), Vec::new());
        let mut revised = HashMap::new();
        for (file, latest) in releases.latest.iter().filter(|(_, site)| !held_back.contains_key(id_of(site)))
        {
            let id = id_of(latest);
            match (allowlist.site(id), releases.last_taken.get(id)) {
                (Some(site), Some(last))
                    if keys(last, latest).any(|key| texts(last, key) != texts(latest, key)) =>
                {
                    revised.insert(site.id.as_str(), (site, last, latest));
                }
                (None, None) if releases.is_wanted(latest, allowlist) => {
                    draft.append(file, &format!("[[site]]\n{latest}"))?;
                    added.push(id.to_owned());
                }
                // It is unchanged, or the maintainers have removed it, or the id is one of their own.
                _ => {}
            }
        }
        draft.edit_sites(revised.values().map(|(site, ..)| *site), |id, own| {
            let (_, last, latest) = revised[id];
            let keys: Vec<_> =
                keys(last, latest).filter(|key| merge(key, own, last, latest)).map(str::to_owned).collect();
            merge_comments(own, last, latest);
            changed.extend((!keys.is_empty()).then(|| (id.to_owned(), keys)));
        })?;
        Ok(Self { added, changed, held_back, allowlist: path.to_owned(), draft })
    }

    /// Writes it, and gives the files that changed. The record goes last, so one that is cut short can be run again.
    pub fn save(self) -> Result<Vec<PathBuf>, Error> {
        let files = self.draft.save()?;
        shipped::record(&self.allowlist)?;
        Ok(files)
    }
}

impl Releases {
    fn for_workspace(path: &Path) -> Result<Self, Error> {
        let last_taken =
            tables(&shipped::last_taken(path)?)?.into_iter().map(|site| (id_of(&site).to_owned(), site));
        let mut latest = Vec::new();
        for (name, text) in shipped::FILES {
            latest.extend(
                tables(&Source::new(name.as_ref(), text.to_owned()))?.into_iter().map(|site| (name, site)),
            );
        }
        Ok(Self { last_taken: last_taken.collect(), latest })
    }

    /// Whoever has removed a council does not want its other sites either.
    fn is_wanted(&self, new: &Table, allowlist: &Allowlist) -> bool {
        let is_its_council = |site: &&Table| {
            texts(site, "kind") == ["council"] && texts(site, "la_code") == texts(new, "la_code")
        };
        let council = self.latest.iter().map(|(_, site)| site).find(is_its_council).map(id_of);
        council.is_none_or(|id| allowlist.site(id).is_some() || !self.last_taken.contains_key(id))
    }
}

fn tables(source: &Source) -> Result<Vec<Table>, Error> {
    let document: DocumentMut =
        source.text.parse().map_err(|cause| Error::in_file(&source.path, format!("{cause}")))?;
    Ok(document.get("site").and_then(Item::as_array_of_tables).into_iter().flatten().cloned().collect())
}

/// The keys of either release of a site.
fn keys<'a>(last: &'a Table, latest: &'a Table) -> impl Iterator<Item = &'a str> {
    latest.iter().chain(last.iter().filter(|(key, _)| !latest.contains_key(key))).map(|(key, _)| key)
}

/// A key's value or list of values, however it is laid out.
fn texts(site: &Table, key: &str) -> Vec<String> {
    let text = |value: &Value| {
        value.as_str().map_or_else(|| value.clone().decorated("", "").to_string(), str::to_owned)
    };
    match site.get(key).and_then(Item::as_value) {
        Some(Value::Array(list)) => list.iter().map(text).collect(),
        value => value.map(text).into_iter().collect(),
    }
}

/// Brings one key of `own` up to date, and says whether that changed it.
fn merge(key: &str, own: &mut Table, last: &Table, latest: &Table) -> bool {
    let [was, old, new] = [&*own, last, latest].map(|site| texts(site, key));
    // With any comment on it or in it.
    let written = |site: &Table| {
        site.get_key_value(key).map(|(key, item)| {
            without_spaces(&format!(
                "{}{item}",
                key.leaf_decor().prefix().and_then(|raw| raw.as_str()).unwrap_or_default()
            ))
        })
    };
    if old == new {
        return false;
    } else if written(own) == written(last) {
        match latest.get(key) {
            Some(item) => own[key] = item.clone(),
            None => drop(own.remove(key)),
        }
    } else if [last, latest].iter().any(|site| site.get(key).is_some_and(Item::is_array)) {
        let same_start = |text: &str| text.parse().ok().filter(|_| key == "start").map(|url| start_key(&url));
        let is_there = |text: &str| {
            same_start(text).is_some() && was.iter().any(|own| same_start(own) == same_start(text))
        };
        new.iter()
            .filter(|text| !old.contains(text) && !is_there(text))
            .for_each(|text| add_to(own, key, text));
        for text in old.iter().filter(|text| !new.contains(text)) {
            if key != "start" || texts(own, key).len() > 1 {
                take_from(own, key, text);
            }
        }
    } else if was == old
        && let (Some(value), Some(latest)) =
            (own.get_mut(key).and_then(Item::as_value_mut), latest.get(key).and_then(Item::as_value))
    {
        let decor = value.decor().clone();
        *value = latest.clone();
        *value.decor_mut() = decor;
    }
    texts(own, key) != was
}

/// Brings the shipped comments on a site up to date, unless the maintainers have changed them.
fn merge_comments(own: &mut Table, last: &Table, latest: &Table) {
    let above = |site: &Table| site.decor().prefix().and_then(|raw| raw.as_str()).map(without_spaces);
    let beside = |site: &Table| site.decor().suffix().and_then(|raw| raw.as_str()).map(without_spaces);
    if let Some(comment) =
        latest.decor().prefix().filter(|_| above(own) == above(last) && above(last) != above(latest))
    {
        own.decor_mut().set_prefix(comment.clone());
    }
    if let Some(comment) = latest.decor().suffix().filter(|_| beside(own) == beside(last)) {
        own.decor_mut().set_suffix(comment.clone());
    }
}

fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}
