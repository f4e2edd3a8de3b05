//! Changes to the allowlist's files that keep their comments and order.
//!
//! Nothing is written unless the whole allowlist would still load, and each file is replaced at once.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use toml_edit::{Document, DocumentMut, Item, Table};

use super::change::NewSite;
use crate::config::{Allowlist, Error, Site, SiteKind, Source, replace_file};

/// Edits that have not been written yet.
pub(super) struct Draft {
    allowlist: PathBuf,
    texts: BTreeMap<PathBuf, String>,
}

impl Draft {
    pub fn of(allowlist: &Path) -> Self {
        Self { allowlist: allowlist.to_owned(), texts: BTreeMap::new() }
    }

    /// Appends a site to the file for its kind.
    pub fn add_site(&mut self, site: &NewSite) -> Result<(), Error> {
        let file = match site.kind {
            SiteKind::Council => "councils.toml",
            SiteKind::National | SiteKind::Ombudsman => "national.toml",
            SiteKind::School => "schools.toml",
            SiteKind::Organisation => "organisations.toml",
        };
        self.append(file, &site.to_string())
    }

    /// Appends `entry` to the file of that name, or to the allowlist's one file.
    pub fn append(&mut self, name: &str, entry: &str) -> Result<(), Error> {
        let file = if self.allowlist.is_dir() { self.allowlist.join(name) } else { self.allowlist.clone() };
        let text = self.text_of(&file)?;
        if !text.is_empty() {
            text.push_str(if text.ends_with('\n') { "\n" } else { "\n\n" });
        }
        text.push_str(entry);
        Ok(())
    }

    /// Hands `edit` the table of each of `sites`, with its id.
    pub fn edit_sites<'a>(
        &mut self,
        sites: impl IntoIterator<Item = &'a Site>,
        mut edit: impl FnMut(&str, &mut Table),
    ) -> Result<(), Error> {
        let mut by_file: BTreeMap<&Path, BTreeSet<&str>> = BTreeMap::new();
        for site in sites {
            if let Some((file, _)) = &site.listed_at {
                by_file.entry(file).or_default().insert(&site.id);
            }
        }
        for (file, ids) in by_file {
            let text = self.text_of(file)?;
            let mut document: DocumentMut =
                text.parse().map_err(|cause| Error::in_file(file, format!("{cause}")))?;
            let tables = document.get_mut("site").and_then(Item::as_array_of_tables_mut);
            for table in tables.ok_or_else(|| not_in_tables(file))?.iter_mut() {
                if let Some(id) = ids.get(id_of(table)) {
                    edit(id, table);
                }
            }
            *text = document.to_string();
        }
        Ok(())
    }

    /// Takes out a site's lines and its own comment. Headings and all else stay.
    pub fn remove_site(&mut self, site: &Site) -> Result<(), Error> {
        let Some((file, _)) = &site.listed_at else { return Ok(()) };
        let text = self.text_of(file)?;
        let document =
            Document::parse(text.as_str()).map_err(|cause| Error::in_file(file, format!("{cause}")))?;
        let tables = document.get("site").and_then(Item::as_array_of_tables);
        let span = tables.into_iter().flatten().find(|table| id_of(table) == site.id).and_then(|table| {
            Some(table.span()?.start..table.iter().filter_map(|(_, item)| Some(item.span()?.end)).max()?)
        });
        let span = span.ok_or_else(|| not_in_tables(file))?;
        let lines: Vec<&str> = text.split_inclusive('\n').collect();
        let [first, last] = [span.start, span.end].map(|offset| text[..offset].matches('\n').count());
        let above = &lines[..first - own_comment(&lines[..first])];
        let below = lines[last + 1..].iter().skip_while(|line| line.trim().is_empty());
        *text = above.iter().chain(below).copied().collect();
        Ok(())
    }

    /// The allowlist as it would be.
    pub fn load(&self) -> Result<Allowlist, Error> {
        let mut allowlist = Allowlist::default();
        for file in Allowlist::files(&self.allowlist)?.iter().filter(|file| !self.texts.contains_key(*file)) {
            allowlist.add_file(&Source::read(file)?)?;
        }
        for (file, text) in &self.texts {
            allowlist.add_file(&Source::new(file, text.clone()))?;
        }
        Ok(allowlist)
    }

    /// Writes the files that have changed, and returns their paths.
    pub fn save(self) -> Result<Vec<PathBuf>, Error> {
        self.load()?;
        for (file, text) in &self.texts {
            let is_from_windows = Source::read(file).is_ok_and(|old| old.text.contains("\r\n"));
            let text = if is_from_windows { &text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text };
            write(file, text)?;
        }
        Ok(self.texts.into_keys().collect())
    }

    fn text_of(&mut self, file: &Path) -> Result<&mut String, Error> {
        if !self.texts.contains_key(file) && file.exists() {
            self.texts.insert(file.to_owned(), Source::read(file)?.text);
        }
        Ok(self.texts.entry(file.to_owned()).or_default())
    }
}

pub(super) fn id_of(site: &Table) -> &str {
    site.get("id").and_then(Item::as_str).unwrap_or_default()
}

fn not_in_tables(file: &Path) -> Error {
    Error::in_file(file, "its sites are not written as [[site]] tables. Make the change by hand.")
}

/// How many of the lines `above` a table are its own comment: those that touch it, and have a blank line over them.
fn own_comment(above: &[&str]) -> usize {
    let count = above.iter().rev().take_while(|line| line.trim_start().starts_with('#')).count();
    if above.iter().rev().nth(count).is_some_and(|line| line.trim().is_empty()) { count } else { 0 }
}

pub(super) fn write(file: &Path, text: &str) -> Result<(), Error> {
    let written =
        file.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| replace_file(file, text));
    written.map_err(|cause| Error::in_file(file, format!("cannot be written: {cause}")))
}
