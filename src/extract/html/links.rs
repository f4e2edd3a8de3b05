//! Every link on a page, with the words and the place that tell the crawl whether to follow it.

use rustc_hash::FxHashSet;

use super::Page;
use super::address::{LONGEST_FORMAT, has_file_format, is_format};
use super::labels::with_label;
use super::outline::Node;
use super::pager::is_pager;
use super::sections::Sections;
use super::targets::{Target, targets};
use super::wrappers::unwrapped_word;
use crate::extract::{Link, Region};

const LONGEST_TEXT: usize = 200;
/// Words that say nothing of where a link leads.
const EMPTY_WORDS: &[&str] = &[
    "download",
    "downloads",
    "read",
    "more",
    "view",
    "open",
    "click",
    "here",
    "this",
    "the",
    "a",
    "link",
    "file",
    "document",
    "page",
    "details",
    "find",
    "out",
    "learn",
    "see",
    "go",
    "to",
    "continue",
    "reading",
    "info",
    "information",
    "now",
    "full",
    "in",
    "new",
    "tab",
    "window",
    "opens",
    "visit",
    "website",
    "size",
    "word",
    "excel",
    "bytes",
];

/// One entry for each distinct address, text, region and heading, in the page's order.
pub fn links(page: &Page) -> Vec<Link> {
    let mut links = Vec::with_capacity(page.outline.root().amount().links);
    let mut sections = Sections::of(page);
    for node in page.outline.elements() {
        sections.pass(node);
        for Target { url, is_viewed, label } in targets(node, &page.head.base) {
            // A menu, a script or a `<link>` shows nothing itself, and so has no region of its own.
            let place = node.parent().filter(|_| matches!(node.tag(), "select" | "script")).unwrap_or(node);
            let region = match node.tag() {
                "link" => Region::SectionMenu,
                "script" => Region::Content,
                _ => page.layout.region(place),
            };
            let heading = sections.title_above(place);
            let name = label.clone().unwrap_or_else(|| name(node));
            let is_pager = node.tag() == "form" || is_pager(node, &name);
            let marked_as_file = is_viewed || is_marked_as_file(node, &name);
            let is_complete = label.is_some() || is_pager || region == Region::SiteChrome;
            let text = if is_complete {
                name
            } else {
                with_label(node, with_surroundings(node, name, heading.as_deref()))
            };
            links.push(Link { url: url.into(), text, region, marked_as_file, heading, is_pager });
        }
    }
    distinct(links)
}

fn distinct(mut links: Vec<Link>) -> Vec<Link> {
    let mut seen = FxHashSet::with_capacity_and_hasher(links.len(), Default::default());
    let is_first: Vec<bool> =
        links.iter().map(|link| seen.insert((&link.url, &link.text, link.region, &link.heading))).collect();
    let mut is_first = is_first.into_iter();
    links.retain(|_| is_first.next() == Some(true));
    links
}

pub fn is_file_or_contact(link: Node) -> bool {
    let is_contact =
        |href: &str| href.starts_with("tel:") || href.starts_with("mailto:") && href.contains('@');
    link.attr("href").is_some_and(|href| has_file_format(href) || is_contact(href))
        || is_marked_as_file(link, &name(link))
}

/// Whether a third or more of a block's first links are to files, email addresses or telephone numbers.
pub fn lists_files_or_contacts(block: Node) -> bool {
    let links = block.subtree().take(200).filter(|node| node.tag() == "a").take(12);
    let (files, all) =
        links.fold((0, 0), |(files, all), link| (files + usize::from(is_file_or_contact(link)), all + 1));
    files > 0 && files * 3 >= all
}

/// A link's text, or else what a screen reader would call it.
pub fn name(link: Node) -> String {
    // A wrapped address is long, and must be whole to be unwrapped.
    let text =
        link.excerpt(if link.opening().starts_with("https://") { 10 * LONGEST_TEXT } else { LONGEST_TEXT });
    let alt =
        || link.subtree().take(20).find_map(|node| node.attr("alt").filter(|alt| !alt.trim().is_empty()));
    let label = || link.attr("aria-label").or_else(alt).or(link.attr("title")).or(link.attr("value"));
    let tidy = |words: &str| words.split_whitespace().map(unwrapped_word).collect::<Vec<_>>().join(" ");
    let mut name = match text {
        _ if text.is_empty() => tidy(label().unwrap_or_default()),
        _ if text.contains("https://") => tidy(&text),
        _ => text,
    };
    name.truncate(name.floor_char_boundary(LONGEST_TEXT));
    name
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphabetic()).filter(|word| !word.is_empty())
}

fn is_format_or_size(word: &str) -> bool {
    word.len() <= LONGEST_FORMAT && (is_format(word) || is_among(word, &["kb", "mb", "kib", "mib"]))
}

fn is_among(word: &str, list: &[&str]) -> bool {
    list.iter().any(|known| word.eq_ignore_ascii_case(known))
}

pub fn is_read_more(link: Node) -> bool {
    let name = name(link);
    says_nothing(&name) && words(&name).any(|word| is_among(word, &["more", "here", "details"]))
}

pub fn says_nothing(text: &str) -> bool {
    // A pager's numbers are complete as they are.
    text.parse::<u32>().is_err()
        && words(text).all(|word| is_format_or_size(word) || is_among(word, EMPTY_WORDS))
}

/// "Download" with the row, card or sentence that it stands in, or else the heading above it.
pub fn with_surroundings(link: Node, text: String, heading: Option<&str>) -> String {
    if !says_nothing(&text) {
        return text;
    }
    let is_its_own = |outer: &Node| outer.amount().text <= 2 * LONGEST_TEXT && outer.amount().links <= 3;
    let row = link
        .ancestors()
        .take(5)
        .take_while(is_its_own)
        .map(|outer| outer.excerpt(LONGEST_TEXT))
        .find(|row| !says_nothing(row));
    let label = link
        .attr("aria-label")
        .or(link.attr("title"))
        .filter(|label| label.len() <= LONGEST_TEXT && !says_nothing(label));
    match label.map(str::to_owned).or(row).or_else(|| heading.map(str::to_owned)) {
        Some(beside) if beside.contains(&text) => beside,
        Some(beside) => format!("{beside}: {text}"),
        None => text,
    }
}

fn is_marked_as_file(link: Node, text: &str) -> bool {
    let names_a_file = |text: &str| words(text).any(is_format_or_size);
    let is_file_class = |word| is_format(word) || is_among(word, &["file", "download", "attachment"]);
    let is_mark = |(attribute, value)| match attribute {
        "download" => true,
        "type" => ["application/", "text/csv"].iter().any(|kind| str::starts_with(value, kind)),
        "title" => names_a_file(value),
        "class" => words(value).any(is_file_class),
        _ => false,
    };
    match link.tag() {
        "embed" | "object" => true,
        "iframe" | "frame" | "link" | "form" => false,
        _ => {
            names_a_file(text)
                || link.attrs().any(is_mark)
                || note(link).is_some_and(|note| names_a_file(&note.excerpt(2 * LONGEST_TEXT)))
        }
    }
}

/// The words that go with this link alone: its row, or what comes straight after it.
fn note(link: Node<'_>) -> Option<Node<'_>> {
    let is_its_row =
        |outer: &Node| outer.amount().links <= 1 && outer.amount().text < link.amount().text + 100;
    link.ancestors().take(3).take_while(is_its_row).last().filter(|row| row.amount().prose > 0).or_else(
        || {
            let mut after = std::iter::successors(link.next_sibling(), |node| node.next_sibling()).take(2);
            after
                .find(|node| node.amount().text > 0)
                .filter(|node| node.amount().links == 0 && node.amount().text < 30)
        },
    )
}
