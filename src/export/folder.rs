//! Originals and their Markdown as files, in a folder for each site.

use std::io;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use strum::IntoEnumIterator;

use super::hex_digest;
use crate::extract::MediaType;
use crate::store::ExportRow;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot write {}", .0.display())]
    File(PathBuf, #[source] io::Error),
    #[error("a row could not be laid out")]
    Layout(#[from] serde_json::Error),
}

const LONGEST_NAME: usize = 60;
const FRONT_MATTER: &str = "url site title document_type version seq noindex text_status last_changed sha256 site_name \
    site_kind la_code gss_code urn tags language licence topics period text_hash";

/// A name that is safe on any system, and is the same at each export. Its hash keeps two URLs apart.
pub fn file_name(url: &str, extension: &str) -> String {
    let path = url.split(['?', '#']).next().unwrap_or(url).trim_end_matches('/');
    let last =
        percent_decode_str(path.rsplit('/').next().unwrap_or(path)).decode_utf8_lossy().to_ascii_lowercase();
    let known = last.rsplit_once('.').filter(|(_, ending)| MediaType::from_extension(ending).is_some());
    let words = known.map_or(&*last, |(stem, _)| stem).split(|letter: char| !letter.is_ascii_alphanumeric());
    let mut name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    name.truncate(LONGEST_NAME);
    let name = if name.is_empty() { "file" } else { name.trim_end_matches('-') };
    format!("{name}-{}.{extension}", &hex_digest(url.as_bytes())[..12])
}

pub struct Folder<'a>(pub &'a Path);

impl Folder<'_> {
    fn path(&self, row: &ExportRow, extension: &str) -> PathBuf {
        self.0.join(&row.site).join(file_name(&row.url, extension))
    }

    pub fn write(&self, row: &ExportRow, body: &[u8]) -> Result<(), Error> {
        let fields = serde_json::to_value(row)?;
        // JSON's values are YAML's too, and cannot break out of their line.
        let front: String =
            FRONT_MATTER.split(' ').map(|name| format!("{name}: {}\n", fields[name])).collect();
        let markdown =
            format!("---\n{}---\n\n{}\n", crate::safe_text::printable(&front), row.text.trim_end());
        for (extension, content) in [(row.media_type.extension(), body), ("md", markdown.as_bytes())] {
            let path = self.path(row, extension);
            let write = || {
                std::fs::create_dir_all(self.0.join(&row.site))?;
                let partial = path.with_extension("part");
                std::fs::write(&partial, content).and_then(|()| std::fs::rename(&partial, &path))
            };
            write().map_err(|cause| Error::File(path.clone(), cause))?;
        }
        // An earlier version may have been in another format.
        let other_formats = MediaType::iter().filter(|media| row.version > 1 && *media != row.media_type);
        self.remove_with(row, other_formats.map(MediaType::extension))
    }

    /// Removes what an earlier export wrote for a row that has gone.
    pub fn remove(&self, row: &ExportRow) -> Result<(), Error> {
        self.remove_with(row, MediaType::iter().map(MediaType::extension).chain(["md"]))
    }

    fn remove_with(
        &self,
        row: &ExportRow,
        extensions: impl Iterator<Item = &'static str>,
    ) -> Result<(), Error> {
        let mut paths = extensions.map(|extension| self.path(row, extension));
        paths.try_for_each(|path| match std::fs::remove_file(&path) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(Error::File(path, cause)),
            _ => Ok(()),
        })
    }
}
