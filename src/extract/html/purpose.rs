//! Pages that are not all that was asked for: empty shells, lists left to a script, and sign-in forms.

use url::Url;

use super::Page;
use super::address::is_route;
use super::outline::Node;
use super::scripts::is_runnable;

/// The ids that frameworks give to the element they fill.
const MOUNT_POINTS: &[&str] =
    &["app", "root", "__next", "__nuxt", "___gatsby", "react-root", "app-root", "application", "svelte"];
const WAITING_WORDS: &[&str] = &["loading", "please wait", "javascript", "{{"];
/// The attributes by which frameworks repeat an element for each item of a list.
const LIST_DIRECTIVES: &[&str] = &["v-for", "ng-repeat", "data-ng-repeat", "x-for"];
const LIST_NAMES: &[&str] =
    &["docs", "document", "list", "results", "policies", "files", "directory", "services", "downloads"];
/// Things that a script loads, and that hold no guidance.
const WIDGET_NAMES: &[&str] = &[
    "map",
    "video",
    "twitter",
    "facebook",
    "instagram",
    "calendar",
    "comment",
    "like",
    "slider",
    "suggest",
    "autocomplete",
    "error",
    "form",
];
/// Scripts that count visitors or ask about cookies, and write no content.
const BYSTANDERS: &[&str] =
    &["googletagmanager", "analytics", "cookie", "siteimprove", "cloudflareinsights", "hotjar", "matomo"];

/// Whether the HTML has no content of its own, and scripts that would supply it.
pub fn is_shell(page: &Page) -> bool {
    if !page.outline.elements().any(may_write_content) {
        return false;
    }
    let heading = page.layout.heading(&page.outline);
    let (mut length, mut waits, mut has_mount_point, mut shows_something) = (0, false, false, false);
    for node in page
        .layout
        .untrimmed_content(&page.outline)
        .filter(|node| !heading.is_some_and(|heading| heading.holds(node.index)))
    {
        let words = node.text().unwrap_or_default().to_ascii_lowercase();
        if words.len() < 200 && WAITING_WORDS.iter().any(|word| words.contains(word)) {
            waits = true;
        } else if !words.is_empty() {
            length += node.amount().text;
        }
        has_mount_point |= is_mount_point(node);
        shows_something |= matches!(node.tag(), "embed" | "object" | "video" | "input");
        if length > 250 {
            return false;
        }
    }
    has_mount_point || waits && length < 150 || length == 0 && !shows_something
}

/// Whether a page that has content of its own leaves a list in it, or the route that it is at, to a script.
pub fn is_unfinished(page: &Page, url: &Url) -> bool {
    let is_waiting = |node: Node| match node.text() {
        Some(_) => is_waiting_notice(node) && !page.layout.is_hidden(node) && !is_for_a_widget(node),
        None => {
            is_mount_point(node)
                || node.attrs().any(|(name, _)| LIST_DIRECTIVES.contains(&name))
                || is_empty_list(node)
        }
    };
    page.outline.elements().any(may_write_content)
        && (url.fragment().is_some_and(is_route)
            || page.layout.untrimmed_content(&page.outline).any(is_waiting))
}

/// "Loading…" and "Loading documents, please wait", but not "Loading bays are for deliveries."
fn is_waiting_notice(text: Node) -> bool {
    if !("loading".len()..50).contains(&text.amount().text) {
        return false;
    }
    let words = text.text().unwrap_or_default().trim().to_ascii_lowercase();
    let waits = words.ends_with("...") || words.ends_with('…') || words.contains("please wait");
    words == "loading"
        || waits && ["loading", "please wait", "fetching"].iter().any(|word| words.starts_with(word))
}

fn is_for_a_widget(notice: Node) -> bool {
    let names =
        notice.ancestors().take(3).flat_map(|outer| [outer.attr("id"), outer.attr("class")]).flatten();
    names.map(str::to_ascii_lowercase).any(|name| WIDGET_NAMES.iter().any(|widget| name.contains(widget)))
}

/// An empty box that is named for the list that a script will put in it, or a table with only its head.
fn is_empty_list(node: Node) -> bool {
    let is_named = |name: &str| {
        let name = name.to_ascii_lowercase();
        LIST_NAMES.iter().any(|list| name.contains(list))
            && !WIDGET_NAMES.iter().any(|widget| name.contains(widget))
    };
    let is_a_list = match node.tag() {
        "div" | "ul" | "ol" | "section" | "table" => node.attr("id").is_some_and(is_named),
        "tbody" => node.attr("id").or_else(|| node.parent()?.attr("id")).is_some(),
        _ => false,
    };
    is_a_list && node.children().all(|child| child.text().is_some() && child.amount().text == 0)
}

fn may_write_content(node: Node) -> bool {
    is_runnable(node)
        && !node.attr("src").is_some_and(|source| BYSTANDERS.iter().any(|name| source.contains(name)))
}

fn is_mount_point(node: Node) -> bool {
    node.amount().text < 30
        && (node.attr("id").is_some_and(|id| {
            MOUNT_POINTS.contains(&id) || id.ends_with("-app") || id.ends_with("-root") && id != "fb-root"
        }) || matches!(node.tag(), "app-root" | "router-outlet" | "router-view" | "ng-view" | "ui-view")
            || node.attr("ng-view").is_some()
            || node.attr("ng-app").is_some())
}

/// Whether the main content is little more than a form that asks for a password.
pub fn is_sign_in(page: &Page) -> bool {
    let content = || page.layout.untrimmed_content(&page.outline);
    let Some(password) = content().find(|node| node.tag() == "input" && node.attr_has("type", "password"))
    else {
        return false;
    };
    // The form may be the whole page, so "the form" is the nearest block that has its other fields.
    let form = password
        .ancestors()
        .find(|outer| outer.amount().controls >= 3 || outer.tag() == "form")
        .unwrap_or(password);
    let (inside, outside) =
        content().filter(|node| node.text().is_some()).fold((0, 0), |(inside, outside), text| {
            let length = text.amount().text;
            if form.holds(text.index) { (inside + length, outside) } else { (inside, outside + length) }
        });
    outside < 400 && inside + outside < 800
}
