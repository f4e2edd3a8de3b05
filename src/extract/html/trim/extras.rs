//! What publishers put in among the content: comments, teasers, bylines, sign-up boxes and advertisements.
//!
//! A name or a heading only raises the question, and what the box holds must agree. The lengths and shares
//! here were tuned on the WCXB pages.

use regex::Regex;

use super::controls::{is_a_fields_label, is_a_plain_button, is_a_stray_dialog};
use super::phrases::{BYLINE, CLOSING, COMMENTS, CREDIT, INSET, SALES, SUBSCRIPTION, TEASERS, THREAD};
use super::tally::Tally;
use crate::extract::html::names::{Hint, Hints};
use crate::extract::html::outline::Node;
use crate::extract::html::widgets::makes_a_statement;

/// The most text in a line of tags or a byline, in a sign-up box or advertisement, and in a note on a writer.
const LINE: usize = 250;
const BOX: usize = 600;
const NOTE: usize = 1500;
/// The most running text that a teaser has for each of its links.
const LONGEST_TEASER: usize = 300;

#[derive(Clone, Copy, PartialEq)]
pub enum Extra {
    /// It may stand anywhere.
    Inset,
    /// Where it follows the last passage, the article has ended.
    Closing,
}

/// An extra, and the box that it fills.
pub type Found<'a> = Option<(Node<'a>, Extra)>;

/// A box that is known by its element or its class.
pub fn by_name<'a>(node: Node<'a>, tally: &Tally) -> Found<'a> {
    let (weight, hints) = (tally.within(node), node.hints());
    // Comments can be longer than what they are about.
    if hints.has(Hint::Comments) && tally.before(node.index).running > 400 && is_a_thread(node, tally) {
        return Some((node, Extra::Closing));
    }
    let is_in_a_sentence = |outer: Node| outer.tag() == "p" && tally.within(outer).running > weight.running;
    if weight.text * 5 > tally.total().text * 2
        || weight.is_needed()
        || node.parent().is_some_and(is_in_a_sentence)
    {
        None
    } else if hints.has(Hint::Related) && weight.is_teasers() {
        Some((node, Extra::Closing))
    } else if weight.guidance > 0 {
        None
    } else if closes(node, hints, tally) {
        Some((node, Extra::Closing))
    } else {
        (is_a_control(node, hints, tally) || is_inset(node, hints, tally)).then_some((node, Extra::Inset))
    }
}

fn says(node: Node, phrases: &Regex) -> bool {
    phrases.is_match(&node.excerpt(2 * BOX))
}

fn is_a_thread(node: Node, tally: &Tally) -> bool {
    let weight = tally.within(node);
    let is_dated = || node.subtree().take(200).any(|inner| inner.tag() == "time");
    weight.running == 0 && !weight.is_needed() && node.is_block() && says(node, &COMMENTS)
        || is_dated()
        || says(node, &THREAD)
}

fn closes(node: Node, hints: Hints, tally: &Tally) -> bool {
    let weight = tally.within(node);
    let is_only_links = weight.links > 0 && node.amount().prose < 25;
    let is_a_byline = hints.has(Hint::Author) && weight.text < NOTE
        || hints.has(Hint::Meta)
            && weight.text < LINE
            && weight.dates == 0
            && (tally.is_of_a_post || is_only_links || says(node, &BYLINE));
    is_a_byline && !is_in_a_listed_entry(node, tally)
        || hints.has(Hint::Social) && weight.text < LINE && !makes_a_statement(node)
        || hints.has(Hint::Subscribe)
            && weight.text < BOX
            && (weight.fields > 0 || says(node, &SUBSCRIPTION) && weight.links < 3)
}

/// On a page that lists posts, each one's byline and tags are part of the list.
fn is_in_a_listed_entry(node: Node, tally: &Tally) -> bool {
    let is_titled = |card: Node| tally.within(card).headings > 0;
    let mut cards = node.ancestors().take(6).take_while(|outer| tally.within(*outer).text < BOX);
    !tally.is_of_a_post && tally.recurs(node)
        || cards.any(|card| {
            is_titled(card) && card.neighbours().any(|other| other.is_like(card) && is_titled(other))
        })
}

fn is_a_control(node: Node, hints: Hints, tally: &Tally) -> bool {
    let weight = tally.within(node);
    let asks_for_an_address =
        || node.subtree().any(|field| field.attr_has("type", "email")) && !weight.is_prose();
    // Some sites put a table or a list of results in the form that filters it.
    let is_only_a_form = || weight.links < 3 && node.subtree().all(|inner| inner.tag() != "table");
    match node.tag() {
        "form" => weight.fields > 0 && is_only_a_form() && (weight.running == 0 || asks_for_an_address()),
        "label" => is_a_fields_label(node),
        "button" => is_a_plain_button(node),
        _ if hints.has(Hint::Filter) => weight.running == 0 && weight.fields > 1 && is_only_a_form(),
        _ => {
            hints.has(Hint::Dialog)
                && (weight.fields > 0 || tally.before(node.index).running > 300 && is_a_stray_dialog(node))
        }
    }
}

fn is_inset(node: Node, hints: Hints, tally: &Tally) -> bool {
    let (weight, before, total) = (tally.within(node), tally.before(node.index), tally.total());
    let is_beside = node.tag() == "aside"
        || hints.has(Hint::Sidebar)
        || hints.has(Hint::Footer) && !hints.has(Hint::Component);
    let is_late = before.running * 10 >= total.running * 7;
    let is_above_all_headings = before.headings + weight.headings == 0 && total.headings > 0;
    let is_a_caption = node.tag() == "figcaption" || hints.has(Hint::Caption) && weight.text < LINE;
    // On a standing page, the same boxes may hold guidance.
    let dresses_a_post = || {
        let is_a_photograph = |figure: Node| tally.within(figure).images > 0;
        hints.has(Hint::Promotion)
            || hints.has(Hint::SmallPrint)
            || hints.has(Hint::Button) && node.tag() == "a"
            || is_beside && weight.links > 0 && is_late
            || is_a_caption && node.parent().is_some_and(is_a_photograph)
    };
    hints.has(Hint::Advert) && weight.text < BOX && (weight.images + weight.links > 0 || weight.running == 0)
        || hints.has(Hint::Promotion) && is_above_all_headings
        || is_a_caption && says(node, &CREDIT)
        || weight.dates == 0 && is_beside && is_late && weight.is_teasers() && weight.links > 1
        || weight.dates == 0 && tally.is_of_a_post && dresses_a_post()
}

/// A button that sells something, with the few words of its pitch if that comes late in the page.
pub fn by_sales_button<'a>(button: Node<'a>, tally: &Tally) -> Found<'a> {
    let is_styled = |node: Node| node.tag() == "button" || node.hints().has(Hint::Button);
    let sells = matches!(button.tag(), "a" | "button")
        && button.amount().text <= 50
        && says(button, &SALES)
        && std::iter::once(button).chain(button.ancestors().take(2)).any(is_styled);
    let is_a_pitch = |outer: &Node| {
        let weight = tally.within(*outer);
        weight.text < 300
            && weight.headings <= 1
            && weight.needs + weight.guidance == 0
            && !matches!(outer.tag(), "li" | "td")
            && tally.before(outer.index).running * 2 > tally.total().running
    };
    let pitch = || button.ancestors().take_while(is_a_pitch).last();
    sells.then(|| pitch().map_or((button, Extra::Inset), |pitch| (pitch, Extra::Closing)))
}

/// The box that a short block opens, if its words announce an extra: "Related articles", "Leave a reply".
pub fn by_opening<'a>(block: Node<'a>, tally: &Tally) -> Found<'a> {
    let is_an_entry = matches!(block.tag(), "li" | "td" | "th" | "tr" | "dt" | "dd" | "summary");
    if !block.is_block()
        || is_an_entry
        || !(4..70).contains(&tally.within(block).text)
        || block.amount().prose == 0
    {
        return None;
    }
    let words = block.excerpt(100);
    let opened = box_opened_by(block, tally);
    let weight = tally.within(opened);
    let is_extra = if TEASERS.is_match(&words) {
        // "Latest news" may head a notice, which has one link at most and no title of its own.
        let is_a_notice = weight.running > 0 && weight.links < 2 && weight.headings < 2;
        weight.leads_within_the_site() && weight.running <= LONGEST_TEASER * weight.links && !is_a_notice
    } else if COMMENTS.is_match(&words) {
        is_a_thread(opened, tally)
    } else {
        (CLOSING.is_match(&words) || INSET.is_match(&words)) && weight.guidance == 0 && weight.text < NOTE
    };
    (is_extra && !weight.is_needed())
        .then(|| (opened, if INSET.is_match(&words) { Extra::Inset } else { Extra::Closing }))
}

/// The smallest box that begins with a block and says more than it, short of half the page.
fn box_opened_by<'a>(block: Node<'a>, tally: &Tally) -> Node<'a> {
    let start = tally.before(block.index).text;
    let is_opened = |outer: &Node| {
        tally.before(outer.index).text == start && tally.within(*outer).text * 2 <= tally.total().text
    };
    let says_more = |outer: &Node| tally.within(*outer).text > tally.within(block).text + 20;
    let boxes = || block.ancestors().take(10).take_while(is_opened);
    boxes().find(says_more).or_else(|| boxes().last()).unwrap_or(block)
}
