//! Files that hold other documents: zip files, and PDFs with attachments. Each is read under its name.

use std::io::{Cursor, Read};

use zip::ZipArchive;
use zip::result::ZipError;

use super::document::{self, Block};
use super::{MediaType, Reader, Reading, TextStatus};

pub const MEMBER_LIMIT: usize = 200;
/// The most that the documents in one file may inflate to, together.
const SIZE_LIMIT_MB: usize = 256;
/// A zip file may hold a portfolio, or another zip file, and that is as deep as it goes.
const DEPTH_LIMIT: usize = 2;
const MOST_NOTES: usize = 10;

#[derive(Default)]
pub struct Members {
    /// Each with its content, or why that could not be had.
    files: Vec<(String, Result<Vec<u8>, String>)>,
    /// The names of the files that are no documents.
    others: Vec<String>,
    size: usize,
    has_more: bool,
}

impl Members {
    /// `load` is given the most bytes that it need read.
    pub fn add(&mut self, name: String, load: impl FnOnce(usize) -> Result<Vec<u8>, String>) {
        let room = (SIZE_LIMIT_MB << 20).saturating_sub(self.size);
        self.has_more |= self.files.len() == MEMBER_LIMIT || room == 0;
        if !self.has_more {
            let content = load(room + 1).and_then(|content| {
                self.size += content.len();
                (content.len() <= room)
                    .then_some(content)
                    .ok_or(format!("it is over the limit of {SIZE_LIMIT_MB} MB"))
            });
            self.files.push((name, content));
        }
    }

    pub fn pass_over(&mut self, name: String) {
        self.others.push(name);
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }
}

pub fn read_zip(body: &[u8], reader: &mut Reader) -> Reading {
    let mut archive = match ZipArchive::new(Cursor::new(body)) {
        Ok(archive) => archive,
        Err(error) => return Reading::failed(TextStatus::Unreadable, format!("it is damaged: {error}")),
    };
    // In the order of their names, so that packing the same files again changes nothing.
    let mut names: Vec<(String, usize)> = (0..archive.len())
        .filter_map(|index| Some((archive.name_for_index(index)?.ok()?.to_string(), index)))
        .filter(|(name, _)| !is_by_product(name))
        .collect();
    names.sort();
    let (mut members, mut locked) = (Members::default(), 0);
    for (name, index) in names {
        if claimed_type(&name).is_none() {
            members.pass_over(name);
            continue;
        }
        members.add(name, |most| {
            let mut content = Vec::new();
            let entry = archive.by_index(index).map_err(|error| match error {
                ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => {
                    locked += 1;
                    "it needs a password".into()
                }
                other => other.to_string(),
            })?;
            entry.take(most as u64).read_to_end(&mut content).map_err(|error| error.to_string())?;
            Ok(content)
        });
    }
    match members.files.len() {
        0 => Reading::failed(TextStatus::NoTextLayer, "it holds no documents"),
        all if all == locked => Reading::failed(TextStatus::Encrypted, "it needs a password"),
        _ => read(Reading::default(), members, reader),
    }
}

/// What a member's name says that it is, if that is something that we read.
pub fn claimed_type(name: &str) -> Option<MediaType> {
    MediaType::from_extension(name.rsplit_once('.')?.1).filter(|&media| media != MediaType::Other)
}

/// A folder, or what macOS, Windows and Word leave beside a document.
fn is_by_product(name: &str) -> bool {
    name.ends_with('/')
        || name.split('/').any(|part| {
            matches!(part, "__MACOSX" | "Thumbs.db" | ".DS_Store")
                || part.starts_with("._")
                || part.starts_with("~$")
        })
}

/// Adds the text of each member to `whole`, which is what the file itself says.
pub fn read(mut whole: Reading, members: Members, reader: &mut Reader) -> Reading {
    let mut notes = Vec::from_iter(whole.detail.take());
    let mut statuses = Vec::from_iter((!whole.text.is_empty()).then_some(whole.status));
    // The members have pages of their own, which these numbers would not count.
    whole.page_starts.clear();
    reader.depth += 1;
    for (name, content) in members.files {
        let part = match content {
            _ if reader.depth > DEPTH_LIMIT => Reading::failed(
                TextStatus::Unreadable,
                format!("it is packed deeper than the limit of {DEPTH_LIMIT}"),
            ),
            Err(why) => Reading::failed(TextStatus::Unreadable, why),
            Ok(body) => {
                let label = claimed_type(&name).map(<&str>::from);
                reader.read(MediaType::sniff(&body, label), body, label)
            }
        };
        notes.extend(part.detail.map(|detail| format!("{name}: {detail}")));
        statuses.push(part.status);
        if !part.text.trim().is_empty() {
            let heading = [Block::Heading { level: 1, text: name.into() }];
            let heading = document::reading(&heading, Default::default(), reader.style).text;
            let gap = if whole.text.is_empty() { "" } else { "\n\n" };
            whole.text.extend([gap, &heading, "\n\n", part.text.trim_end()]);
        }
        whole.links.extend(part.links.into_iter().chain(part.page.into_iter().flat_map(|page| page.links)));
        whole.modified = whole.modified.max(part.modified);
        whole.language = whole.language.or(part.language);
    }
    reader.depth -= 1;
    notes.extend(members.others.iter().map(|name| format!("{name}: this kind of file is not read")));
    if notes.len() > MOST_NOTES {
        notes[MOST_NOTES] = format!("and {} more", notes.len() - MOST_NOTES);
        notes.truncate(MOST_NOTES + 1);
    }
    notes.extend(
        members
            .has_more
            .then(|| format!("only {MEMBER_LIMIT} documents or {SIZE_LIMIT_MB} MB of one file are read")),
    );
    let best = [TextStatus::Ocr, TextStatus::Ok, TextStatus::NoTextLayer, TextStatus::Encrypted];
    whole.status =
        best.into_iter().find(|status| statuses.contains(status)).unwrap_or(TextStatus::Unreadable);
    whole.detail = (!notes.is_empty()).then(|| notes.join("; "));
    whole
}
