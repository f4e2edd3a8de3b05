//! The edits that a maintainer can make to the allowlist, from a shell or from the console.
//!
//! Each takes the allowlist's path, and gives the files that it wrote. One that is refused writes nothing.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

pub use super::change::{Facts, NewSite, SiteEdit};
use super::check::{Mistake, mistakes};
use super::draft::Draft;
use super::suggest::Suggestion;
use crate::config::{Allowlist, Error, Site, host_name};

pub fn add_site(path: &Path, site: &NewSite) -> Result<Vec<PathBuf>, Error> {
    let allowlist = Allowlist::load(path)?;
    refuse_excluded(path, &allowlist, site.start.iter().map(host_name))?;
    let mut draft = Draft::of(path);
    draft.add_site(site)?;
    save_if_sound(path, &allowlist, draft)
}

/// Adds hosts or start URLs to a site, or moves a start URL.
pub fn change_site(path: &Path, id: &str, changes: &[SiteEdit]) -> Result<Vec<PathBuf>, Error> {
    let allowlist = Allowlist::load(path)?;
    let site = listed(path, &allowlist, id)?;
    refuse_excluded(path, &allowlist, changes.iter().map(SiteEdit::host))?;
    for change in changes {
        if let SiteEdit::MoveStart { from, .. } = change
            && !site.start.contains(from)
        {
            return Err(Error::in_file(path, format!("{from} is not a start URL of `{}`.", site.id)));
        }
    }
    let mut draft = Draft::of(path);
    draft.edit_sites([site], |_, table| changes.iter().for_each(|change| change.apply(table)))?;
    save_if_sound(path, &allowlist, draft)
}

pub fn remove_site(path: &Path, id: &str) -> Result<Vec<PathBuf>, Error> {
    let allowlist = Allowlist::load(path)?;
    let mut draft = Draft::of(path);
    draft.remove_site(listed(path, &allowlist, id)?)?;
    draft.save()
}

pub fn accept(path: &Path, suggestions: &[Suggestion]) -> Result<Vec<PathBuf>, Error> {
    let mut by_site: HashMap<&str, Vec<&SiteEdit>> = HashMap::new();
    for Suggestion { site, change, .. } in suggestions {
        by_site.entry(&site.id).or_default().push(change);
    }
    let mut draft = Draft::of(path);
    draft.edit_sites(suggestions.iter().map(|suggestion| suggestion.site), |id, table| {
        by_site[id].iter().for_each(|change| change.apply(table));
    })?;
    draft.save()
}

fn listed<'a>(path: &Path, allowlist: &'a Allowlist, id: &str) -> Result<&'a Site, Error> {
    allowlist.named(id).map_err(|unknown| Error::in_file(path, unknown))
}

fn refuse_excluded<'a>(
    path: &Path,
    allowlist: &Allowlist,
    mut hosts: impl Iterator<Item = &'a str>,
) -> Result<(), Error> {
    hosts.find_map(|host| allowlist.exclusions.covering(host)).map_or(Ok(()), |exclusion| {
        Err(Error::in_file(path, format!("nothing was changed, as {} is excluded.", exclusion.host)))
    })
}

fn save_if_sound(path: &Path, before: &Allowlist, draft: Draft) -> Result<Vec<PathBuf>, Error> {
    match new_mistakes(before, &draft.load()?).first() {
        Some(Mistake { site, message, .. }) => Err(Error::in_file(
            path,
            format!("nothing was changed, as it would be a mistake in `{}`: {message}", site.id),
        )),
        None => draft.save(),
    }
}

pub(super) fn new_mistakes<'a>(before: &Allowlist, after: &'a Allowlist) -> Vec<Mistake<'a>> {
    let known: HashSet<_> = mistakes(before).into_iter().map(|mistake| mistake.message).collect();
    mistakes(after).into_iter().filter(|mistake| !known.contains(&mistake.message)).collect()
}

/// A sentence for each file that was written, each after `gap`.
pub fn saved(files: &[PathBuf], gap: char) -> String {
    files.iter().map(|file| format!("{gap}Saved {}.", file.display())).collect()
}
