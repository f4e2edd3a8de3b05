//! The allowlist that is built into the binary, and a workspace's record of the release that it last took.

use std::path::{Path, PathBuf};

use super::draft::write;
use crate::config::{Error, Source};

/// Each file's name and text.
pub(super) const FILES: [(&str, &str); 3] = [
    ("councils.toml", include_str!("../../allowlist/councils.toml")),
    ("national.toml", include_str!("../../allowlist/national.toml")),
    ("sendiass.toml", include_str!("../../allowlist/sendiass.toml")),
];

/// What a workspace without a record was given.
const FIRST_RELEASE: [&str; 2] =
    [include_str!("first_release/councils.toml"), include_str!("first_release/national.toml")];

/// Writes the list to `allowlist`: as one file if that ends in `.toml`, and otherwise as a folder.
pub fn install(allowlist: &Path) -> Result<(), Error> {
    if allowlist.extension().is_some_and(|extension| extension == "toml") {
        write(allowlist, &as_one_file())?;
    } else {
        FILES.iter().try_for_each(|(name, text)| write(&allowlist.join(name), text))?;
    }
    record(allowlist)
}

/// Notes that `allowlist` has taken this release.
pub(super) fn record(allowlist: &Path) -> Result<(), Error> {
    const HEADING: &str =
        "# `gleaner allowlist update` tells your edits by this copy of the shipped list. Leave it as it is.";
    write(&record_of(allowlist), &format!("{HEADING}\n\n{}", as_one_file()))
}

/// The release that `allowlist` last took.
pub(super) fn last_taken(allowlist: &Path) -> Result<Source, Error> {
    let record = record_of(allowlist);
    if record.exists() { Source::read(&record) } else { Ok(Source::new(&record, FIRST_RELEASE.join("\n"))) }
}

/// It is hidden, so that it is no part of the allowlist.
fn record_of(allowlist: &Path) -> PathBuf {
    if allowlist.is_dir() {
        return allowlist.join(".shipped");
    }
    allowlist.with_file_name(format!(".{}.shipped", allowlist.file_name().unwrap_or_default().display()))
}

fn as_one_file() -> String {
    FILES.map(|(_, text)| text).join("\n")
}
