//! Links and buttons that lead to the rest of a list.

use url::Url;

use super::address::resolve;
use super::names::Hint;
use super::outline::Node;

const ONWARD: &[&str] =
    &["next", "next page", "next results", "older", "older posts", "older entries", "more results"];
const MORE: &[&str] = &["load more", "show more", "view more results", "see more results"];

/// Whether a link or button that is called `name` leads to a later part of the list that it stands with.
pub fn is_pager(node: Node, name: &str) -> bool {
    let words = plain_words(name);
    let onward = words.strip_prefix("go to ").unwrap_or(&words);
    let is_in_pager = || node.ancestors().take(4).any(|outer| outer.hints().has(Hint::Pager));
    let is_a_number = || onward.strip_prefix("page ").unwrap_or(onward).parse::<u32>().is_ok();
    let is_an_arrow = || matches!(name, ">" | ">>" | "›" | "»" | "→");
    node.attr_has("rel", "next")
        || ONWARD.contains(&onward)
        || MORE.iter().any(|opening| words.starts_with(opening))
        || (is_a_number() || is_an_arrow() || words.starts_with("next ")) && is_in_pager()
}

/// Whether a button fetches more of a list. "Show more" may only unfold what is there.
pub fn loads_more(name: &str) -> bool {
    let words = plain_words(name);
    words.starts_with("load more") || words.ends_with("more results")
}

fn plain_words(name: &str) -> String {
    name.trim_matches(|character: char| !character.is_alphanumeric()).to_ascii_lowercase()
}

/// The name on a button that submits its form.
pub fn submit_name(node: Node) -> Option<String> {
    match node.tag() {
        "button" if node.attr("type").is_none_or(|kind| kind.eq_ignore_ascii_case("submit")) => {
            Some(super::links::name(node))
        }
        "input" if node.attr_has("type", "submit") => node.attr("value").map(str::to_owned),
        _ => None,
    }
}

/// Where a form leads that has nothing to fill in, and a button for the next page.
pub fn next_by_get(form: Node, base: &Url) -> Option<Url> {
    if form.attr_has("method", "post") || form.amount().controls > 2 {
        return None;
    }
    let button = form.subtree().find(|node| submit_name(*node).is_some_and(|name| is_pager(*node, &name)))?;
    let hidden = form.subtree().filter(|node| node.tag() == "input" && node.attr_has("type", "hidden"));
    let fields = hidden.chain([button]).filter_map(|field| Some((field.attr("name")?, field.attr("value")?)));
    let mut url = resolve(base, form.attr("action").unwrap_or_default())?;
    url.query_pairs_mut().clear().extend_pairs(fields);
    Some(url).filter(|url| url.query() != Some(""))
}
