//! What a PDF holds besides its pages: attached files, and a form that only Adobe's viewer lays out.

use lopdf::{Dictionary, Object};
use rustc_hash::FxHashSet;

use super::file::File;
use crate::extract::MediaType;
use crate::extract::bundle::{MEMBER_LIMIT, Members};

/// The name and specification of each attached file that is named as a document.
fn documents(file: &File) -> Vec<(String, &Dictionary)> {
    let root = file
        .catalog()
        .and_then(|catalog| file.dictionary(file.dictionary(catalog, b"Names")?, b"EmbeddedFiles"));
    let (mut waiting, mut seen, mut found) = (Vec::from_iter(root), FxHashSet::default(), Vec::new());
    while let Some(node) = waiting.pop() {
        let kids: Vec<_> = file.items(node, b"Kids").flat_map(Object::as_dict).collect();
        waiting.extend(kids.into_iter().rev().filter(|&kid| seen.insert(std::ptr::from_ref(kid))));
        for specification in file.items(node, b"Names").flat_map(Object::as_dict).take(MEMBER_LIMIT + 1) {
            let name = file.text(specification, b"UF").or_else(|| file.text(specification, b"F"));
            found.extend(
                name.filter(|name| MediaType::from_name(name).is_some()).map(|name| (name, specification)),
            );
        }
    }
    found
}

pub fn members(file: &File) -> Members {
    let mut members = Members::default();
    for (name, specification) in documents(file) {
        members.add(name, |_| {
            let content =
                file.dictionary(specification, b"EF").and_then(|streams| file.stream(streams, b"F"));
            file.check().map_err(|error| error.to_string())?;
            content.map(Vec::from).ok_or_else(|| "it is missing".into())
        });
    }
    members
}

/// A portfolio's own page only asks for a better viewer.
pub fn is_portfolio(file: &File) -> bool {
    file.catalog().is_some_and(|catalog| catalog.has(b"Collection"))
}

/// So does the page of a dynamic XFA form, which does not always say that it is one.
pub fn is_dynamic_form(file: &File, first_page: &str) -> bool {
    let Some(catalog) = file.catalog() else { return false };
    file.dictionary(catalog, b"AcroForm").is_some_and(|form| form.has(b"XFA"))
        && (matches!(file.get(catalog, b"NeedsRendering"), Some(Object::Boolean(true)))
            || ["Pleasewait", "requiresAdobe", "yourPDFviewer"]
                .iter()
                .any(|notice| first_page.contains(notice)))
}
