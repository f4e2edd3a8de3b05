//! Whether one element is a menu, a trail, a widget or the site's frame, by its name and by what it holds.

use super::links::lists_files_or_contacts;
use super::names::{Hint, Hints};
use super::outline::Node;
use super::widgets;
use crate::extract::Region;

/// Where an element stands on its page.
#[derive(Clone, Copy)]
pub struct Position {
    pub in_main: bool,
    pub page_has_main: bool,
    /// It comes after the content's heading or first paragraph.
    pub has_begun: bool,
    pub holds_heading: bool,
    /// It has most of the words of a page that has no heading to go by.
    pub is_the_bulk: bool,
}

/// The region of an element that is not content.
pub fn region(node: Node, position: Position) -> Option<Region> {
    let hints = node.hints();
    if !position.holds_heading && is_breadcrumb(node, hints) {
        Some(Region::Breadcrumb)
    } else if is_widget(node, hints, position) || is_site_frame(node, hints, position) {
        Some(Region::SiteChrome)
    } else if is_menu(node, hints, position) {
        Some(if is_local(node, hints, position) { Region::SectionMenu } else { Region::SiteChrome })
    } else {
        None
    }
}

/// Whether an element works the page or the browser, wherever it stands.
pub fn is_control(node: Node) -> bool {
    match node.tag() {
        "head" | "title" | "select" | "textarea" | "script" | "style" => true,
        "a" => widgets::is_page_control(node),
        "button" => {
            let opens_a_panel = || {
                node.attr("aria-controls").is_some()
                    || node.hints().has(Hint::Component)
                    || node.parent().is_some_and(|parent| parent.heading_level().is_some())
            };
            node.attr_has("type", "submit") && !opens_a_panel() || widgets::is_page_control(node)
        }
        "noscript" => {
            node.amount().text < 500 && widgets::asks_for_scripts(node) && !lists_files_or_contacts(node)
        }
        "span" | "div" | "p" | "time" => widgets::is_clock(node) || widgets::is_field_name(node),
        _ => false,
    }
}

pub fn is_mostly_links(node: Node) -> bool {
    let amount = node.amount();
    amount.prose <= 25 || amount.prose * 4 <= amount.text
}

pub fn is_breadcrumb(node: Node, hints: Hints) -> bool {
    let amount = node.amount();
    let reads_as_one = || amount.links > 0 && amount.text < 200 && widgets::is_trail(node);
    amount.text < 400 && amount.links <= 12 && (hints.has(Hint::Breadcrumb) || reads_as_one())
}

fn is_widget(node: Node, hints: Hints, position: Position) -> bool {
    let amount = node.amount();
    let role = node.attr("role").unwrap_or(node.tag());
    let is_dialog = matches!(role, "dialog" | "alertdialog") || hints.has(Hint::Dialog);
    // A cookie policy is content. A notice comes first, or is short, or has buttons.
    let is_notice = !position.in_main && !position.has_begun
        || amount.controls > 0
        || amount.text < 400 && role != "table";
    let is_cookie_notice = (hints.has(Hint::Cookies) || is_dialog)
        && is_notice
        && widgets::is_about_cookies(node)
        && (!is_inside_content(position) || widgets::asks_for_consent(node));
    let is_prose = || is_inside_content(position) && widgets::makes_a_statement(node);
    let is_feedback = hints.has(Hint::Feedback)
        && (amount.text < 800 && widgets::asks_about_the_page(node) && (amount.controls > 0 || !is_prose())
            || amount.text < 300 && amount.controls > 1);
    let is_search = role == "search" && amount.prose < 600
        || hints.has(Hint::Search) && amount.controls > 0 && amount.text < 150 && amount.links == 0;
    // The title of a dialog that was kept stays with it.
    let is_part =
        || is_inside_content(position) && node.parent().is_some_and(|outer| outer.hints().has(Hint::Dialog));
    let is_tool = is_dialog && amount.prose < 150 && !is_part()
        || hints.has(Hint::Tool)
            && amount.prose < 60
            && amount.text < 200
            && amount.links + amount.controls > 0;
    is_cookie_notice
        || is_feedback
        || is_search
        || is_tool && !(position.has_begun && lists_files_or_contacts(node)) && !is_prose()
}

/// Whether it is the site's header or footer, and not an article's or a panel's.
fn is_site_frame(node: Node, hints: Hints, position: Position) -> bool {
    let links = node.amount().links;
    let is_header = node.tag() == "header" || hints.has(Hint::Header);
    let is_footer = node.tag() == "footer" || hints.has(Hint::Footer);
    if node.attr_has("role", "contentinfo") || node.attr_has("role", "banner") && !position.in_main {
        return true;
    }
    let is_a_part = || {
        hints.has(Hint::Component)
            || position.is_the_bulk && node.tag() == "div"
            || node
                .ancestors()
                .any(|outer| matches!(outer.tag(), "article" | "blockquote" | "figure" | "details" | "li"))
    };
    if position.in_main {
        let is_the_sites = node.tag() == "footer" || (is_header || is_footer) && hints.has(Hint::Global);
        return is_the_sites && links > 2 && is_mostly_links(node) && !lists_files_or_contacts(node)
            || is_footer && !is_a_part() && node.excerpt(600).contains('©');
    }
    let heads_the_site = is_header && !position.has_begun && !(position.holds_heading && links < 3);
    let may_be_small_print = !position.page_has_main && !position.holds_heading && node.is_block();
    (heads_the_site || is_footer) && !is_a_part() || may_be_small_print && widgets::is_small_print(node)
}

pub fn is_aside(node: Node) -> bool {
    node.tag() == "aside" || node.attr_has("role", "complementary")
}

fn is_inside_content(position: Position) -> bool {
    position.in_main || !position.page_has_main && position.has_begun
}

fn is_in_sidebar(node: Node) -> bool {
    node.ancestors()
        .take(4)
        .any(|outer| is_aside(outer) || outer.hints().has(Hint::Side) && outer.amount().prose < 100)
}

fn is_menu(node: Node, hints: Hints, position: Position) -> bool {
    let amount = node.amount();
    if amount.links == 0 && node.tag() != "nav" || node.attr_has("role", "tablist") {
        return false;
    }
    let is_marked = matches!(node.attr("role").unwrap_or(node.tag()), "nav" | "navigation" | "menubar");
    // In the flow of the content, a "menu" is the page's list of the pages below it, or what is for lunch.
    let is_menu_by_name = || {
        hints.has(Hint::Menu)
            && (!(position.in_main && position.has_begun) || hints.has(Hint::Side) || is_in_sidebar(node))
    };
    let is_named = || {
        !hints.has(Hint::Component) && (hints.has(Hint::Nav) || hints.has(Hint::Pager) || is_menu_by_name())
    };
    let is_listed = || {
        amount.links >= 2 && (is_aside(node) || hints.has(Hint::Sidebar) || widgets::is_section_list(node))
    };
    // A hub's cards with their summaries, and lists of documents, are content even in a `<nav>`.
    let is_content = || {
        let is_prose = || !is_mostly_links(node) && (amount.prose > 200 || widgets::makes_a_statement(node));
        is_inside_content(position) && is_prose()
            || (is_inside_content(position) || position.has_begun && is_aside(node))
                && lists_files_or_contacts(node)
    };
    (is_marked || is_mostly_links(node) && (is_named() || is_listed())) && !is_content()
}

/// Whether a menu belongs to this part of the site.
fn is_local(node: Node, hints: Hints, position: Position) -> bool {
    is_inside_content(position)
        || is_aside(node)
        || hints.has(Hint::Pager)
        // A phone's menu of the whole site slides in from the side too.
        || hints.has(Hint::Side) && !(hints.has(Hint::Global) && node.amount().links > 50)
        || !hints.has(Hint::Global) && (position.has_begun || is_in_sidebar(node))
}
