//! What the tag of a piece of marked content says in place of it (ISO 32000-1, 14.7.4.4 and 14.9).

use lopdf::{Dictionary, Object};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::extract::Style;
use crate::extract::pdf::file::File;
use crate::extract::pdf::sheet::Marking;

pub struct Elements<'a> {
    file: &'a File,
    /// The parent tree: a list of tags for each page that has a number in it.
    lists: FxHashMap<i64, &'a Object>,
    of_page: &'a [Object],
}

impl<'a> Elements<'a> {
    /// Plain text does without tags, which can take longer to parse than the pages.
    pub fn new(file: &'a File, style: Style) -> Self {
        let root = file
            .catalog()
            .filter(|_| style == Style::Markdown)
            .and_then(|it| file.dictionary(it, b"StructTreeRoot"));
        let mut waiting = Vec::from_iter(root.and_then(|root| file.dictionary(root, b"ParentTree")));
        let (mut lists, mut seen) = (FxHashMap::default(), FxHashSet::default());
        while let Some(node) = waiting.pop() {
            let kids = file.items(node, b"Kids").filter_map(|kid| kid.as_dict().ok());
            waiting.extend(kids.filter(|&kid| seen.insert(std::ptr::from_ref(kid))));
            if let Some(Object::Array(entries)) = file.get(node, b"Nums") {
                lists.extend(
                    entries.as_chunks().0.iter().filter_map(|[key, list]| Some((key.as_i64().ok()?, list))),
                );
            }
        }
        Self { file, lists, of_page: &[] }
    }

    pub fn turn_to(&mut self, page: &Dictionary) {
        let list = self.file.number(page, b"StructParents").and_then(|key| self.lists.get(&(key as i64)));
        self.of_page =
            list.and_then(|list| self.file.resolve(list)?.as_array().ok()).map_or(&[], Vec::as_slice);
    }

    /// The tag, if it may have `key`. Few do, and parsing them all would take a tenth of the time and much memory.
    fn with(&self, key: &[u8], marking: Marking) -> Option<&'a Dictionary> {
        let element =
            self.of_page.get(marking.mcid? as usize).filter(|element| self.file.may_have(element, key))?;
        self.file.resolve(element)?.as_dict().ok()
    }

    /// Only where this content is all that the tag holds.
    pub fn actual_text(&self, marking: Marking) -> Option<String> {
        let element = self.with(b"ActualText", marking)?;
        let text = self.file.text(element, b"ActualText").filter(|text| !text.is_empty())?;
        (self.file.items(element, b"K").count() == 1).then_some(text)
    }

    pub fn description(&self, marking: Marking) -> Option<String> {
        let element =
            self.with(b"Alt", marking).filter(|element| self.file.name(element, b"S") == Some(b"Figure"))?;
        self.file.text(element, b"Alt")
    }
}
