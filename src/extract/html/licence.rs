//! The licence under which a page says that it is published.

use url::Url;

use super::Page;
use super::address::{is_web, resolve};
use super::head::LONGEST_TITLE;
use super::outline::Node;
use super::wrappers::is_on;

const OPEN_GOVERNMENT: &str = "Open Government Licence";

/// A well-known licence by its usual name, and any other as the page names it.
pub fn licence(page: &Page) -> Option<String> {
    let named = |reference: &str| name(&resolve(&page.head.base, reference)?);
    let in_meta = || {
        let stated =
            ["dcterms.license", "dc.license", "license"].iter().find_map(|name| page.head.meta(name))?;
        Some(named(stated).unwrap_or_else(|| stated[..stated.floor_char_boundary(LONGEST_TITLE)].to_owned()))
    };
    let in_element = |node: Node| {
        if node.text().is_some_and(|text| node.amount().text > 0 && text.contains(OPEN_GOVERNMENT))
            && !node.ancestors().take(2).any(|outer| outer.tag() == "a")
        {
            // A link that follows names the version, but would end this piece of text first.
            return is_about_the_page(node, page).then(|| with_version(node.text().unwrap_or_default()));
        }
        let href = node.attr("href")?;
        let is_marked = node.attr_has("rel", "license");
        let own_words = || {
            let words = Some(node.excerpt(LONGEST_TITLE)).filter(|words| !words.is_empty());
            words.or_else(|| resolve(&page.head.base, href).filter(is_web).map(String::from))
        };
        let is_known = href.contains("open-government-licence") || href.contains("creativecommons.org");
        let licence =
            is_known.then(|| named(href)).flatten().or_else(|| is_marked.then(own_words).flatten())?;
        let is_a_credit = node.ancestors().any(|outer| outer.tag() == "figure");
        (!is_a_credit && (is_marked || is_about_the_page(node, page))).then_some(licence)
    };
    in_meta().or_else(|| page.outline.root().subtree().find_map(in_element))
}

/// Elsewhere a licence is a photograph's or a quotation's.
fn is_about_the_page(node: Node, page: &Page) -> bool {
    let sentence = node
        .ancestors()
        .find(|outer| outer.is_block())
        .map(|block| block.excerpt(LONGEST_TITLE).to_lowercase());
    let says = |phrases: &[&str]| {
        sentence.as_ref().is_some_and(|words| phrases.iter().any(|phrase| words.contains(phrase)))
    };
    says(&["all content", "this page", "this site", "this website", "this work"])
        || !page.layout.is_content(node) && !says(&["photo", "image", "icon", "map ", "contains "])
}

fn with_version(text: &str) -> String {
    let after = text.split(OPEN_GOVERNMENT).nth(1).unwrap_or_default();
    let version = after.trim_start().strip_prefix('v').and_then(|version| version.get(..3));
    match version.filter(|version| version.parse::<f32>().is_ok()) {
        Some(version) => format!("{OPEN_GOVERNMENT} v{version}"),
        None => OPEN_GOVERNMENT.to_owned(),
    }
}

fn name(url: &Url) -> Option<String> {
    let segments: Vec<_> = url.path_segments()?.filter(|segment| !segment.is_empty()).collect();
    match segments[..] {
        ["doc", "open-government-licence", "version", version, ..] => {
            Some(format!("{OPEN_GOVERNMENT} v{version}.0"))
        }
        ["doc", "open-government-licence", ..] => Some(OPEN_GOVERNMENT.to_owned()),
        _ if !is_on(url, "creativecommons.org") => None,
        ["licenses", terms, version, ..] => Some(format!("CC {} {version}", terms.to_uppercase())),
        ["publicdomain", "zero", version, ..] => Some(format!("CC0 {version}")),
        _ => None,
    }
}
