//! The allowlist: one TOML file, or a folder of them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use toml::Spanned;

use super::exclusions::{Exclusion, Exclusions};
use super::site::{Job, Site};
use super::source::{Error, Source, nearest};

#[derive(Clone, Debug, Default)]
pub struct Allowlist {
    /// In the order listed, files by name.
    pub sites: Vec<Site>,
    pub exclusions: Exclusions,
    positions: HashMap<String, usize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TypedFile {
    #[serde(default)]
    site: Vec<Spanned<Site>>,
    #[serde(default)]
    excluded: Vec<Exclusion>,
}

impl Allowlist {
    pub fn load(path: &Path) -> Result<Self, Error> {
        let mut allowlist = Self::default();
        for file in Self::files(path)? {
            allowlist.add_file(&Source::read(&file)?)?;
        }
        Ok(allowlist)
    }

    /// The files that make up the allowlist at `path`. Editors' hidden files are left out.
    pub fn files(path: &Path) -> Result<Vec<PathBuf>, Error> {
        if path.is_file() {
            return Ok(vec![path.to_owned()]);
        }
        let unreadable = |cause| {
            let remedy = "Run `gleaner init`, or correct `allowlist` in gleaner.toml.";
            Error::in_file(path, format!("the allowlist cannot be read: {cause}. {remedy}"))
        };
        let mut files = Vec::new();
        for entry in path.read_dir().map_err(unreadable)? {
            let entry = entry.map_err(unreadable)?;
            let name = entry.file_name().to_string_lossy().to_ascii_lowercase();
            if name.ends_with(".toml") && !name.starts_with(['.', '~']) {
                files.push(entry.path());
            }
        }
        files.sort();
        Ok(files)
    }

    pub fn add_file(&mut self, source: &Source) -> Result<(), Error> {
        let typed: TypedFile = source.parse()?;
        let file: Arc<Path> = source.path.as_path().into();
        self.exclusions.extend(typed.excluded);
        for entry in typed.site {
            let span = entry.span();
            let mut site = entry.into_inner();
            site.listed_at = Some((file.clone(), source.line_at(span.start)));
            if let Some(fault) = self.fault_in(&site) {
                return Err(source.error_at(span, fault));
            }
            self.positions.insert(site.id.to_ascii_lowercase(), self.sites.len());
            self.sites.push(site);
        }
        Ok(())
    }

    fn fault_in(&self, site: &Site) -> Option<String> {
        let id = &site.id;
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
        if id.is_empty() || id.starts_with('.') || !id.bytes().all(is_plain) {
            return Some(format!("`{id}` cannot be a site's id. Use letters, digits, `-` and `_`."));
        }
        if site.name.trim().is_empty() {
            return Some(format!("`{id}` has an empty `name`. Give the name that reports should use."));
        }
        if let Some((file, line)) = self.site(id).and_then(|first| first.listed_at.as_ref()) {
            let first = format!("{}:{line}", file.display());
            return Some(format!("duplicate id `{id}`, first used at {first}. Give each site its own id."));
        }
        (site.every.is_some() && site.job != Job::Monitor)
            .then(|| "`every` is only for monitored sites. Remove it, or add job = \"monitor\".".to_owned())
    }

    pub fn site(&self, id: &str) -> Option<&Site> {
        self.positions.get(&id.to_ascii_lowercase()).map(|&position| &self.sites[position])
    }

    /// The site that a person has named, or what to tell them if it is not listed.
    pub fn named(&self, id: &str) -> Result<&Site, String> {
        self.site(id).ok_or_else(|| {
            let meant = nearest(id, self.sites.iter().map(|site| site.id.as_str()));
            let advice = meant.map(|id| format!(" Did you mean `{id}`?")).unwrap_or_default();
            format!("the allowlist has no site `{id}`.{advice}")
        })
    }

    /// The sites with these ids in the order listed, or every site if none is named.
    pub fn select(&self, ids: &[String]) -> Result<Vec<&Site>, String> {
        ids.iter().try_for_each(|id| self.named(id).map(drop))?;
        let is_named =
            |site: &&Site| ids.is_empty() || ids.iter().any(|id| id.eq_ignore_ascii_case(&site.id));
        Ok(self.sites.iter().filter(is_named).collect())
    }
}
