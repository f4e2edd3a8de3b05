//! The zip file that holds the parts of a Microsoft or OpenDocument file.

use std::io::{Cursor, Read, Write};
use std::ops::Range;

use roxmltree::Node;
use url::Url;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::{Error, PART_LIMIT_MB};
use crate::extract::xml::tags;

pub struct Package<'a>(ZipArchive<Cursor<&'a [u8]>>);

/// What one part of a Microsoft file refers to.
pub struct Relation {
    pub id: String,
    /// The last word of its type, such as "worksheet".
    pub kind: String,
    pub part: String,
}

impl<'a> Package<'a> {
    pub fn open(body: &'a [u8]) -> Result<Self, Error> {
        ZipArchive::new(Cursor::new(body)).map(Self).map_err(Error::damaged)
    }

    pub fn bytes(&mut self, part: &str) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        let entry = self.0.by_name(part).map_err(Error::damaged)?;
        entry.take((PART_LIMIT_MB << 20) + 1).read_to_end(&mut bytes).map_err(Error::damaged)?;
        if bytes.len() as u64 > PART_LIMIT_MB << 20 { Err(Error::Inflation) } else { Ok(bytes) }
    }

    pub fn text(&mut self, part: &str) -> Result<String, Error> {
        String::from_utf8(self.bytes(part)?).map_err(Error::damaged)
    }

    /// Those of the package as a whole, if `part` is empty.
    pub fn relations(&mut self, part: &str) -> Vec<Relation> {
        let (folder, name) = part.split_at(part.rfind('/').map_or(0, |slash| slash + 1));
        let xml = self.text(&format!("{folder}_rels/{name}.rels")).unwrap_or_default();
        let relations = tags(&xml).filter_map(|tag| {
            let target = Url::parse(&format!("part:///{part}")).ok()?.join(&tag.attribute("Target")?).ok()?;
            Some(Relation {
                id: tag.attribute("Id")?.into(),
                kind: tag.attribute("Type")?.rsplit('/').next()?.into(),
                part: target.path().trim_start_matches('/').into(),
            })
        });
        relations.collect()
    }

    /// The name of the first part of this kind that `part` refers to.
    pub fn related(&mut self, part: &str, kind: &str) -> Option<String> {
        self.relations(part).into_iter().find(|relation| relation.kind == kind).map(|relation| relation.part)
    }

    pub fn related_text(&mut self, part: &str, kind: &str) -> String {
        self.related(part, kind).and_then(|part| self.text(&part).ok()).unwrap_or_default()
    }

    pub fn main_part(&mut self) -> String {
        self.related("", "officeDocument").unwrap_or_default()
    }

    /// A copy of the file with some parts changed, or `None` if none is.
    pub fn with_parts(mut self, changed: &[(String, String)]) -> Option<Vec<u8>> {
        changed.first()?;
        let mut copy = ZipWriter::new(Cursor::new(Vec::new()));
        for index in 0..self.0.len() {
            let name = self.0.name_for_index(index)?.ok()?;
            if let Some((name, xml)) = changed.iter().find(|(changed, _)| *changed == name) {
                copy.start_file(
                    name,
                    SimpleFileOptions::default().compression_method(CompressionMethod::Stored),
                )
                .ok()?;
                copy.write_all(xml.as_bytes()).ok()?;
            } else {
                copy.raw_copy_file(self.0.by_index_raw(index).ok()?).ok()?;
            }
        }
        Some(copy.finish().ok()?.into_inner())
    }
}

/// The first with this name, whatever its namespace.
pub fn child<'a, 'x>(node: Node<'a, 'x>, name: &str) -> Option<Node<'a, 'x>> {
    node.children().find(|child| child.has_tag_name(name))
}

/// A part with some of its bytes replaced, or `None` if none are. An edit within another is dropped.
pub fn edited(xml: &str, mut edits: Vec<(Range<usize>, String)>) -> Option<String> {
    edits.sort_by_key(|(bytes, _)| bytes.start);
    edits.first()?;
    let (mut kept, mut done) = (String::new(), 0);
    for (bytes, replacement) in edits {
        kept.extend(xml.get(done..bytes.start).into_iter().flat_map(|before| [before, &replacement]));
        done = done.max(bytes.end);
    }
    Some(kept + &xml[done..])
}
