//! Where one element takes a visitor: by its link, its frame, its `data-*` attributes or its handler.

use url::Url;

use super::address::{
    extension, has_file_format, is_a_picture, is_address, is_hidden_email, is_route, is_web, resolve,
};
use super::outline::Node;
use super::{pager, scripts, wrappers};

/// The names, after `data-` and without hyphens, under which a tile or button keeps its address.
const ADDRESS_NAMES: &[&str] = &[
    "href",
    "url",
    "link",
    "linkurl",
    "targeturl",
    "downloadurl",
    "downloadlink",
    "fileurl",
    "documenturl",
    "pdfurl",
    "next",
    "nexturl",
    "nextpage",
    "nextpageurl",
    "loadmoreurl",
    "moreurl",
    "loadmore",
    "permalink",
    "hxget",
    "columnclickable",
];
/// A GET to such an address changes something, or counts the visit, and shows no page.
const ACTION_WORDS: &[&str] = &[
    "delete",
    "remove",
    "logout",
    "shortlist",
    "basket",
    "cart",
    "vote",
    "/track/",
    "/track?",
    "track.php",
    "ajax.php",
    "/api/",
];
const ASSET_FORMATS: &[&str] = &["mp3", "mp4", "webm", "js", "json", "css"];

pub struct Target {
    /// With no fragment, unless that is a route.
    pub url: Url,
    /// It is the document that a viewer or plug-in is handed.
    pub is_viewed: bool,
    /// What an option of a jump menu is called.
    pub label: Option<String>,
}

impl Target {
    fn at(base: &Url, reference: &str) -> Option<Self> {
        let reference = reference.trim();
        if reference.is_empty() || reference.strip_prefix('#').is_some_and(|place| !is_route(place)) {
            return None;
        }
        let url = resolve(base, reference).filter(|url| is_web(url) && !is_hidden_email(url))?;
        let document = wrappers::viewed_document(&url);
        let is_viewed = document.is_some();
        let mut url = document.unwrap_or(url);
        if !url.fragment().is_some_and(is_route) {
            url.set_fragment(None);
        }
        Some(Self { url, is_viewed, label: None })
    }

    fn viewed(self) -> Self {
        Self { is_viewed: true, ..self }
    }
}

/// Everywhere that an element leads. Only a menu or a viewer's script leads to more than one place.
pub fn targets(node: Node, base: &Url) -> Vec<Target> {
    let at = |reference: &str| Target::at(base, reference);
    let one = match node.tag() {
        "select" => return options(node, base),
        "script" if scripts::is_runnable(node) => {
            let documents = scripts::viewed_documents(node.source());
            return documents.iter().filter_map(|document| at(document)).map(Target::viewed).collect();
        }
        "iframe" | "frame" | "embed" | "object" => framed(node, base),
        "link" => node.attr("href").filter(|_| node.attr_has("rel", "next")).and_then(at),
        "form" => pager::next_by_get(node, base).and_then(|url| at(url.as_str())),
        "html" | "body" | "meta" | "script" | "style" | "base" => None,
        tag => {
            let href = node.attr("href").filter(|_| matches!(tag, "a" | "area"));
            href.and_then(at).or_else(|| in_attributes(node, base)).or_else(|| in_handlers(node, base))
        }
    };
    one.into_iter().collect()
}

/// What a frame or plug-in shows. A lazy one keeps its address aside until it is scrolled to.
pub fn framed(node: Node, base: &Url) -> Option<Target> {
    let lazy = node
        .attrs()
        .filter(|(name, _)| name.starts_with("data-") && name.ends_with("src"))
        .map(|(_, value)| value);
    let target = lazy
        .chain(node.attr("src"))
        .chain(node.attr("data"))
        .find_map(|reference| Target::at(base, reference))?;
    let is_document = has_file_format(target.url.path()) || node.attr_has("type", "application/pdf");
    Some(if is_document { target.viewed() } else { target })
}

fn in_attributes(node: Node, base: &Url) -> Option<Target> {
    let is_sent_by_get = || {
        ["data-method", "data-ajax-method"]
            .iter()
            .all(|name| node.attr(name).is_none_or(|method| method.eq_ignore_ascii_case("get")))
    };
    node.attrs().find_map(|(name, value)| {
        // Flip books keep their document in `source`, and htmx its address in `hx-get`.
        let name = name.strip_prefix("data-").or(["source", "hx-get"].contains(&name).then_some(name))?;
        // Most such values are names and numbers, which are no address.
        let name = value.contains(['/', '.', '?', '{']).then(|| name.replace(['-', '_'], ""))?;
        if value.starts_with(['{', '[']) {
            if let Some(document) = scripts::documents(value).next() {
                return Target::at(base, &document).map(Target::viewed);
            }
            // Page builders make a tile a link with settings such as `{"url": "/send"}`.
            let settings: serde_json::Value =
                serde_json::from_str(name.ends_with("link").then_some(value)?).ok()?;
            return Target::at(base, settings["url"].as_str().filter(|url| is_a_page(url))?);
        }
        let is_named = ADDRESS_NAMES.contains(&&*name);
        if has_file_format(value) && is_address(value) && (is_named || value.contains('/')) {
            return Target::at(base, value).map(Target::viewed);
        }
        Target::at(
            base,
            Some(value)
                .filter(|value| is_named && is_address(value) && is_a_page(value) && is_sent_by_get())?,
        )
    })
}

fn in_handlers(node: Node, base: &Url) -> Option<Target> {
    let to = scripts::handlers(node)
        .filter(|code| !scripts::is_postback(code) && !code.contains("confirm("))
        .find_map(|code| scripts::destination(&code))?;
    Target::at(base, Some(&to).filter(|to| is_a_page(to))?)
}

fn is_a_page(reference: &str) -> bool {
    let lower = reference.to_ascii_lowercase();
    let is_an_asset =
        is_a_picture(&lower) || extension(&lower).is_some_and(|format| ASSET_FORMATS.contains(&format));
    let has_word = |word: &&str| {
        if word.contains(['.', '/']) {
            lower.contains(word)
        } else {
            lower.split(|c: char| !c.is_alphanumeric()).any(|found| found == *word)
        }
    };
    has_file_format(reference) || !is_an_asset && !ACTION_WORDS.iter().any(has_word)
}

/// The options of a jump menu.
fn options(menu: Node, base: &Url) -> Vec<Target> {
    let prefix = menu.attr("onchange").and_then(scripts::jump_prefix);
    let target = |(value, label): (&str, String)| {
        let reference = match &prefix {
            Some(prefix) if !prefix.is_empty() && !value.is_empty() => format!("{prefix}{value}"),
            Some(_) if value.contains('/') => value.to_owned(),
            _ => is_address(value).then(|| value.to_owned())?,
        };
        Some(Target { label: Some(label), ..Target::at(base, &reference)? })
    };
    menu.options().filter_map(target).collect()
}
