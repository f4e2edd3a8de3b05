//! What a page tells search engines and link previews about itself. The monitor and the scan both read it.

use serde::{Deserialize, Serialize};
use url::Url;

use super::monitor::PROOF_META;
use super::shortened;
use crate::conduct::directives::Directives;
use crate::conduct::robots::Robots;
use crate::extract::html::Page;

const LONGEST_VALUE: usize = 1000;
/// The crawlers whose instructions decide whether a page is in search results.
const SEARCH_ENGINES: [&str; 2] = ["Googlebot", "Bingbot"];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Preview {
    pub title: Option<String>,
    pub description: Option<String>,
    pub canonical: Option<Url>,
    /// By its `<meta>` elements.
    pub noindex: bool,
    pub has_heading: bool,
    pub has_language: bool,
    pub has_viewport: bool,
    pub has_icon: bool,
    pub site_name: Option<String>,
    pub share_title: Option<String>,
    pub share_description: Option<String>,
    pub share_image: Option<Url>,
    pub is_share_image_relative: bool,
    /// The tokens offered as proof of ownership.
    pub proofs: Vec<String>,
}

impl Preview {
    pub fn of(page: &Page) -> Self {
        let Page { head, outline, .. } = page;
        let first = |names: &[&str]| names.iter().find_map(|name| head.meta(name));
        let text = |names: &[&str]| first(names).map(|value| shortened(value, LONGEST_VALUE));
        let image =
            first(&["og:image", "og:image:secure_url", "og:image:url", "twitter:image", "twitter:image:src"]);
        // A `<meta>` among the content may have been put there by a visitor.
        let body_start =
            outline.elements().find(|node| node.tag() == "body").map_or(0, |body| body.offset().text);
        let proofs = outline.elements().filter(|node| {
            node.tag() == "meta" && node.attr_has("name", PROOF_META) && node.offset().text <= body_start
        });
        Self {
            title: head.title.clone(),
            description: text(&["description"]),
            canonical: head.canonical.clone(),
            noindex: says_noindex(None, &head.meta),
            has_heading: outline.elements().any(|node| node.tag() == "h1"),
            has_language: outline.root().attr("lang").is_some_and(|language| !language.trim().is_empty()),
            has_viewport: head.meta("viewport").is_some(),
            has_icon: outline.elements().any(|node| {
                node.tag() == "link" && node.attr_has("rel", "icon") && node.attr("href").is_some()
            }),
            site_name: text(&["og:site_name"]),
            share_title: text(&["og:title", "twitter:title"]),
            share_description: text(&["og:description", "twitter:description"]),
            share_image: image
                .and_then(|image| head.base.join(image).ok())
                .filter(|url| matches!(url.scheme(), "http" | "https")),
            is_share_image_relative: image.is_some_and(|image| Url::parse(image).is_err()),
            proofs: proofs
                .filter_map(|meta| meta.attr("content"))
                .take(10)
                .map(|token| shortened(token, 100))
                .collect(),
        }
    }

    /// Whether search engines may list the page, given its `X-Robots-Tag` headers, one a line.
    pub fn is_indexable(&self, robots_tags: &str) -> bool {
        !self.noindex && !says_noindex(Some(robots_tags), &[])
    }
}

/// What a robots.txt asks of each search engine.
pub struct EngineRules([(&'static str, Robots); SEARCH_ENGINES.len()]);

impl EngineRules {
    pub fn parse(file: &[u8]) -> Self {
        Self(SEARCH_ENGINES.map(|engine| (engine, Robots::parse(file, engine))))
    }

    /// The first engine that may not read a page, with the line that says so.
    pub fn refusal(&self, page: &Url) -> Option<String> {
        self.0.iter().find_map(|(engine, rules)| Some(format!("for {engine}, {}", rules.forbidding(page)?)))
    }
}

fn says_noindex(headers: Option<&str>, meta: &[(String, String)]) -> bool {
    SEARCH_ENGINES.iter().any(|engine| Directives::read(engine, headers, meta).noindex)
}
