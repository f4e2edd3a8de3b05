//! What a PDF holds besides its pages: attached files, and a form that only Adobe's viewer lays out.

use lopdf::{Dictionary, Object};
use rustc_hash::FxHashSet;

use super::file::File;
use super::tree::Leaf;
use crate::extract::bundle::{MEMBER_LIMIT, Members, claimed_type};

/// The specification of each file that is attached to the whole, or pinned to a page.
fn attached<'a>(file: &'a File, pages: &[Leaf<'a>]) -> Vec<&'a Dictionary> {
    let root = file
        .catalog()
        .and_then(|catalog| file.dictionary(file.dictionary(catalog, b"Names")?, b"EmbeddedFiles"));
    let (mut waiting, mut seen, mut found) = (Vec::from_iter(root), FxHashSet::default(), Vec::new());
    while let Some(node) = waiting.pop() {
        let kids: Vec<_> = file.items(node, b"Kids").flat_map(Object::as_dict).collect();
        waiting.extend(kids.into_iter().rev().filter(|&kid| seen.insert(std::ptr::from_ref(kid))));
        found.extend(file.items(node, b"Names").flat_map(Object::as_dict).take(MEMBER_LIMIT + 1));
    }
    let annotations =
        pages.iter().filter_map(|page| page.dictionary).flat_map(|page| file.items(page, b"Annots"));
    found.extend(
        annotations.flat_map(Object::as_dict).filter_map(|annotation| file.dictionary(annotation, b"FS")),
    );
    found.retain(|&specification| seen.insert(std::ptr::from_ref(specification)));
    found
}

pub fn members<'a>(file: &'a File, pages: &[Leaf<'a>]) -> Members {
    let mut members = Members::default();
    for specification in attached(file, pages) {
        let Some(name) = file.text(specification, b"UF").or_else(|| file.text(specification, b"F")) else {
            continue;
        };
        if claimed_type(&name).is_none() {
            // An ordinary PDF often carries its printer's settings, which nobody misses.
            if is_portfolio(file) {
                members.pass_over(name);
            }
            continue;
        }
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
