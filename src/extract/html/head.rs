//! What a page says about itself: its title, base address and `<meta>` elements.

use std::sync::LazyLock;

use chrono::DateTime;
use regex::Regex;
use url::Url;

use super::address::{is_web, resolve};
use super::outline::{Node, Outline};
use super::scripts::{self, LONGEST_DELAY_SECONDS};
use crate::time::Timestamp;

pub const LONGEST_TITLE: usize = 300;
const MOST_META: usize = 200;
const MOST_FEEDS: usize = 20;
const SEPARATORS: [&str; 9] = ["|", " - ", " – ", " — ", " :: ", " » ", " · ", " • ", " > "];
/// How the names of public bodies' sites end or begin.
const SITE_ENDINGS: &[&str] = &[
    "council",
    "school",
    "academy",
    "college",
    "nursery",
    "trust",
    "federation",
    "ombudsman",
    "nhs",
    ".uk",
    ".org",
    ".com",
    ".gov",
    ".wales",
    "local offer",
    "sendiass",
    "family hub",
    "information service",
    "borough",
];
const SITE_BEGINNINGS: &[&str] = &["london borough of", "royal borough of", "borough of", "city of", "nhs "];

/// "Article" is not among the folders, as some councils' sites file every page under it.
static POST_PATH: LazyLock<Regex> = LazyLock::new(|| {
    let folder = r"blogs?|news|posts?|stories|insights|20\d\d/\d\d";
    Regex::new(&format!(r"(?i-u)/(?:{folder})/(?:[\w-]+/)*(?:\w+-+){{2}}[\w.-]+/?$"))
        .expect("a valid pattern")
});

pub struct Head {
    /// The `<title>` as written.
    pub title: Option<String>,
    /// What relative addresses start from.
    pub base: Url,
    pub canonical: Option<Url>,
    /// Each `<meta>` with a `name` or `property`, which is put in lower case.
    pub meta: Vec<(String, String)>,
    pub refresh: Option<String>,
    pub feeds: Vec<String>,
    pub language: Option<String>,
}

impl Head {
    pub fn of(outline: &Outline, url: &Url) -> Self {
        let (mut title, mut base, mut canonical, mut refresh) = (None, None, None, None);
        let (mut meta, mut feeds, mut scripted) = (Vec::new(), Vec::new(), None);
        let mut language =
            outline.root().attr("lang").or(outline.root().attr("xml:lang")).and_then(language_tag);
        for node in outline.elements() {
            let is_within = |tag| node.ancestors().any(|outer| outer.tag() == tag);
            match node.tag() {
                "title" if title.is_none() && !is_within("svg") => title = Some(node.excerpt(LONGEST_TITLE)),
                "base" => base = base.or(node.attr("href")),
                "link" if node.attr_has("rel", "canonical") => canonical = canonical.or(node.attr("href")),
                "link" if is_feed(node) && feeds.len() < MOST_FEEDS => feeds.extend(node.attr("href")),
                "a" if feeds.is_empty() => feeds.extend(node.attr("href").filter(|href| names_a_feed(href))),
                "script" if scripts::is_runnable(node) => {
                    scripted = scripted.or_else(|| scripts::redirect(node.source()))
                }
                "body" => scripted = scripted.or_else(|| scripts::redirect(node.attr("onload")?)),
                "meta" if node.attr_has("http-equiv", "content-language") => {
                    language = language.or_else(|| language_tag(node.attr("content")?));
                }
                // In `<noscript>`, a refresh leads to a page that asks for scripts.
                "meta" if node.attr_has("http-equiv", "refresh") && !is_within("noscript") => {
                    refresh = refresh.or(node.attr("content").and_then(refresh_target));
                }
                "meta" if meta.len() < MOST_META => meta.extend(named_content(node)),
                _ => {}
            }
        }
        let base = base.and_then(|base| resolve(url, base)).filter(is_web).unwrap_or_else(|| url.clone());
        let canonical = canonical.and_then(|canonical| resolve(&base, canonical)).filter(is_web);
        // A saved file may still know where it came from.
        let base = canonical.clone().filter(|_| !is_web(&base)).unwrap_or(base);
        let absolute = |reference| resolve(&base, reference).filter(is_web).map(String::from);
        let refresh = refresh.or(scripted.as_deref()).and_then(absolute);
        let feeds = feeds.into_iter().filter_map(absolute).collect();
        Self {
            title: title.filter(|title| !title.is_empty()),
            base,
            canonical,
            meta,
            refresh,
            feeds,
            language,
        }
    }

    /// The content of the first `<meta>` of that name that has any.
    pub fn meta(&self, name: &str) -> Option<&str> {
        self.meta
            .iter()
            .find(|(found, content)| found == name && !content.is_empty())
            .map(|(_, content)| &**content)
    }

    /// Whether it calls itself a dated article, as a blog's post does and a site's standing page does not.
    pub fn is_a_post(&self) -> bool {
        self.meta("article:published_time").is_some()
    }

    /// Whether its address is a headline in a blog, under "news" or under a year and month.
    pub fn is_filed_as_a_post(&self) -> bool {
        let stated = self.meta("og:url").and_then(|url| Url::parse(url).ok());
        let path = self.canonical.as_ref().or(stated.as_ref()).unwrap_or(&self.base).path();
        POST_PATH.is_match(path)
    }

    /// When the page says it was published and modified.
    pub fn dates(&self) -> (Option<Timestamp>, Option<Timestamp>) {
        let first = |names: [&str; 3]| {
            names
                .iter()
                .find_map(|name| DateTime::parse_from_rfc3339(self.meta(name)?).ok())
                .map(Timestamp::from)
        };
        (
            first(["article:published_time", "dcterms.created", "govuk:first-published-at"]),
            first(["article:modified_time", "dcterms.modified", "govuk:public-updated-at"]),
        )
    }

    /// The title without the site's name. The heading stands in for a title that says nothing else.
    pub fn own_title(&self, heading: Option<&str>) -> Option<String> {
        let heading = heading.filter(|heading| !heading.is_empty());
        let Some(title) = &self.title else { return heading.or(self.meta("og:title")).map(str::to_owned) };
        let own = self.without_site(title);
        let is_better = |heading: &&str| {
            let is_a_part = own
                .strip_prefix(*heading)
                .is_some_and(|rest| rest.starts_with(" |") || rest.starts_with(" - "))
                || own
                    .strip_suffix(*heading)
                    .is_some_and(|rest| rest.ends_with("| ") || rest.ends_with(" - "));
            is_a_part || own.is_empty() || own.len() == title.len() && self.is_site_name(own)
        };
        Some(heading.filter(is_better).unwrap_or(own).to_owned()).filter(|title| !title.is_empty())
    }

    /// Whether a heading repeats the title's own part, and so is the page's and not the site's.
    pub fn names_this_page(&self, heading: &str) -> bool {
        let own = self.title.as_deref().map(|title| self.without_site(title).to_lowercase());
        !heading.is_empty() && own.is_some_and(|own| own.contains(&heading.to_lowercase()))
    }

    /// Whether a heading repeats the part of the title that is the site's name.
    pub fn names_the_site(&self, heading: &str) -> bool {
        !self.names_this_page(heading) && self.title.as_ref().is_some_and(|title| title.contains(heading))
    }

    fn without_site<'t>(&self, title: &'t str) -> &'t str {
        let title = title.trim_matches([' ', '|']);
        let mut cuts: Vec<_> =
            SEPARATORS.iter().flat_map(|separator| title.match_indices(separator)).collect();
        cuts.sort_unstable();
        let (Some(&(first, opening)), Some(&(last, closing))) = (cuts.first(), cuts.last()) else {
            return title;
        };
        let part_after = |index: usize| {
            let end = cuts.get(index + 1).map_or(title.len(), |(at, _)| *at);
            title.get(cuts[index].0 + cuts[index].1.len()..end).unwrap_or_default().trim()
        };
        // Some sites have two names: "… - Portsmouth City Council - My Portsmouth".
        let site =
            (cuts.len().saturating_sub(2)..cuts.len()).find(|&index| self.is_site_name(part_after(index)));
        match site {
            Some(index) => title[..cuts[index].0].trim(),
            None if self.is_site_name(title[..first].trim()) => title[first + opening.len()..].trim(),
            None if closing == "|" || self.names_the_host(part_after(cuts.len() - 1)) => title[..last].trim(),
            None => title,
        }
    }

    /// Whether a name shares a word with the host's: "My Kirklees Account" at `my.kirklees.gov.uk`.
    fn names_the_host(&self, name: &str) -> bool {
        let host = self.base.host_str().unwrap_or_default();
        name.split(' ').any(|word| {
            word.len() >= 5 && word.starts_with(char::is_uppercase) && host.contains(&word.to_lowercase())
        })
    }

    fn is_site_name(&self, text: &str) -> bool {
        let lower = text.to_lowercase();
        // "Starting school" is a page's name, and "Oakfield School" a site's.
        let ends_as_a_name = text
            .rsplit(' ')
            .next()
            .is_some_and(|word| word.contains('.') || word.starts_with(char::is_uppercase));
        self.meta("og:site_name").is_some_and(|name| name.eq_ignore_ascii_case(text))
            || ends_as_a_name && SITE_ENDINGS.iter().any(|ending| lower.ends_with(ending))
            || SITE_BEGINNINGS.iter().any(|beginning| lower.starts_with(beginning))
    }
}

fn named_content(meta: Node) -> Option<(String, String)> {
    let name = meta.attr("name").or(meta.attr("property"))?;
    Some((name.trim().to_ascii_lowercase(), meta.attr("content")?.trim().to_owned()))
}

fn is_feed(link: Node) -> bool {
    link.attr_has("rel", "alternate")
        && ["application/rss+xml", "application/atom+xml"].iter().any(|kind| link.attr_has("type", kind))
        && !link.attr_has("title", "comments")
}

fn names_a_feed(href: &str) -> bool {
    ["rss.xml", "atom.xml", ".rss", ".atom", "/rss", "/feed"]
        .iter()
        .any(|end| href.trim_end_matches('/').ends_with(end))
}

/// A tag in its usual case, from `en-gb` or `en_GB`.
fn language_tag(stated: &str) -> Option<String> {
    let mut parts = stated.trim().split(['-', '_']);
    let language = parts
        .next()
        .filter(|part| matches!(part.len(), 2 | 3) && part.bytes().all(|byte| byte.is_ascii_alphabetic()))?;
    parts.try_fold(language.to_ascii_lowercase(), |tag, part| match part.len() {
        _ if !part.bytes().all(|byte| byte.is_ascii_alphanumeric()) || tag.len() > 35 => None,
        2 => Some(format!("{tag}-{}", part.to_ascii_uppercase())),
        4 => Some(format!("{tag}-{}{}", part[..1].to_ascii_uppercase(), part[1..].to_ascii_lowercase())),
        1..=8 => Some(format!("{tag}-{}", part.to_ascii_lowercase())),
        _ => None,
    })
}

/// The address in `5; url=/next`, as a `<meta>` or a `Refresh` header gives it, unless the delay is long.
pub fn refresh_target(content: &str) -> Option<&str> {
    let (delay, rest) = content.split_once([';', ','])?;
    let target = match rest.split_once('=') {
        Some((key, target)) if key.trim().eq_ignore_ascii_case("url") => target,
        _ => rest,
    };
    let is_prompt = delay.trim().parse::<f32>().is_ok_and(|seconds| seconds <= LONGEST_DELAY_SECONDS);
    Some(target.trim().trim_matches(['\'', '"'])).filter(|target| is_prompt && !target.is_empty())
}
