//! Clues in a page's own words and markup.

use std::sync::LazyLock;

use regex::Regex;

use super::{Clues, PageKind, Source, known_words, lists, pattern, people, vacancies};
use crate::extract::html::{Node, Page};
use crate::jobs::Rule;
use crate::jobs::passages::{Passage, mentions, passages, sentences, words};

struct Patterns {
    charity: Regex,
    company: Regex,
    telephone: Regex,
    email: Regex,
    postcode: Regex,
    area: Regex,
    /// "Website by", which begins another firm's details.
    credit: Regex,
}

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    let between = r"(?:[ :.,#()-]|number|no|reg|registration|registered|in|england|wales|scotland|and|&|is|commission|house|with|under|limited|by|guarantee|gb|chc|coh)*?";
    let place = r"(?:the )?[A-Z][a-z]+(?:(?: |-| upon | on | of |-on-|-upon-)[A-Z][a-z]+)*";
    Patterns {
        charity: pattern(&format!(r"(?i-u)\bcharity{between}(SC0\d{{5}}|NIC ?\d{{6}}|\d{{6,7}})\b")),
        company: pattern(&format!(
            r"(?i-u)\b(?:compan(?:y|ies)|CIC|registered in england){between}((?:SC|NI|OC)\d{{6}}|\d{{7,8}})\b"
        )),
        telephone: pattern(r"(?-u)(?:\+44 ?(?:\(0\) ?)?|\(?\b0)[1-8]\d{1,3}\)?[ -]?\d{3,4}[ -]?\d{3,4}\b"),
        email: pattern(r"(?-u)[\w.+-]+@[\w-]+(?:\.[\w-]+)+"),
        postcode: pattern(r"(?-u)\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b"),
        area: pattern(&format!(
            r"(?-u)\b(?:[Aa]cross|[Tt]hroughout|[Ss]erving|[Ww]e (?:serve|cover)|covering|(?:work|works|operate|operates|operating|families|children|people|schools|living) in) ({place}(?:(?:, and |, | and | & ){place})*)"
        )),
        credit: pattern(
            r"(?i-u)\b(?:web ?site|site|web design|design|designed|built|developed|development|hosted|hosting|powered|(?:web ?)?site (?:created|made|maintained)) by\b|\bweb ?(?:site )?design:",
        ),
    }
});

pub fn read(page: &Page, clues: &mut Clues) {
    let head = &page.head;
    clues.add(Rule::Name, Source::Markup, head.meta("og:site_name").unwrap_or_default());
    if clues.page_kind == PageKind::Home {
        clues.add(Rule::Name, Source::Text, &name_in_title(page).unwrap_or_default());
    }
    clues.add(
        Rule::Description,
        Source::Markup,
        head.meta("description").or(head.meta("og:description")).unwrap_or_default(),
    );
    let passages = passages(page);
    for (index, passage) in passages.iter().enumerate().filter(|(_, passage)| !passage.is_quotation) {
        let text = without_credit(passage);
        registrations(&text, Source::Text, clues);
        // A designer is no charity, so that number is the site's own wherever it stands.
        for found in PATTERNS.charity.captures_iter(&passage.text).filter(|_| text != passage.text) {
            clues.add(Rule::CharityNumber, Source::Text, &found[1]);
        }
        contact_details(&text, passage.block, passages[..index].last(), clues);
    }
    linked_contacts(page, clues);
    let content: Vec<_> =
        passages.iter().filter(|passage| passage.is_content && !passage.is_quotation).collect();
    let introduction =
        content.iter().find(|passage| passage.block.tag() == "p" && words(&passage.text).nth(7).is_some());
    clues.add(Rule::Description, Source::Text, introduction.map_or("", |passage| &passage.text));
    content.iter().for_each(|passage| places(&passage.text, clues));
    lists::services(&content, clues);
    vacancies::read(&content, clues);
}

/// A home page's title starts with the name, after any "Home" or "Welcome to".
fn name_in_title(page: &Page) -> Option<String> {
    let title = page.head.title.as_deref()?.replace(" - ", "|").replace(" – ", "|");
    let is_a_page =
        |part: &&str| mentions(part, &["home", "homepage", "welcome", "about"]) && words(part).count() <= 2;
    title
        .split('|')
        .map(|part| part.trim().trim_start_matches("Welcome to "))
        .find(|part| !is_a_page(part))
        .map(str::to_owned)
}

pub fn registrations(text: &str, source: Source, clues: &mut Clues) {
    for (field, pattern) in
        [(Rule::CharityNumber, &PATTERNS.charity), (Rule::CompanyNumber, &PATTERNS.company)]
    {
        pattern.captures_iter(text).for_each(|found| clues.add(field, source, &found[1]));
    }
}

/// The short card that holds a detail, or else its paragraph.
fn card(node: Node) -> Node {
    let block = std::iter::once(node).chain(node.ancestors()).find(|outer| outer.is_block()).unwrap_or(node);
    let is_a_card = |outer: &Node| {
        outer.amount().text < 160 && matches!(outer.tag(), "div" | "li" | "tr" | "article" | "section" | "dl")
    };
    block.ancestors().take(2).find(is_a_card).unwrap_or(block)
}

fn is_in_a_credit(node: Node) -> bool {
    let card = card(node);
    let before = card.excerpt((node.offset().text - card.offset().text).min(400));
    PATTERNS.credit.is_match(&before)
}

/// A credit to the site's designer runs to the end of its card, or to a bar.
fn without_credit(passage: &Passage) -> String {
    if is_in_a_credit(passage.block) {
        return String::new();
    }
    let own = passage
        .text
        .split('|')
        .map(|part| PATTERNS.credit.find(part).map_or(part, |credit| &part[..credit.start()]));
    own.collect::<Vec<_>>().join("|")
}

fn contact_details(text: &str, block: Node, before: Option<&Passage>, clues: &mut Clues) {
    PATTERNS.email.find_iter(text).for_each(|email| clues.add(Rule::Email, Source::Text, email.as_str()));
    // A short line above may say whose details these are.
    let above = before.map(|last| last.text.as_str()).filter(|last| {
        last.len() < 60 && !PATTERNS.telephone.is_match(last) && !PATTERNS.postcode.is_match(last)
    });
    let above = above.unwrap_or_default();
    let is_general = |number: &regex::Match| {
        let label = &text[text.floor_char_boundary(number.start().saturating_sub(12))..number.start()];
        !mentions(label, &["fax", "mobile"]) && !people::is_a_mobile(number.as_str())
    };
    if let Some(number) = PATTERNS.telephone.find_iter(text).find(is_general) {
        let card = card(block).excerpt(400);
        let own = PATTERNS.credit.find(&card).map_or(card.as_str(), |credit| &card[..credit.start()]);
        clues.add_beside(Rule::Telephone, number.as_str(), &format!("{above}; {own}"));
    }
    if let Some(postcode) = PATTERNS.postcode.find(text) {
        let up_to_postcode = &text[..postcode.end()];
        let start = [": ", ". ", " at ", " is ", "| ", "rite to "]
            .iter()
            .filter_map(|mark| Some(up_to_postcode.rfind(mark)? + mark.len()))
            .max();
        let (lead, address) = up_to_postcode.split_at(start.unwrap_or(0));
        if address.len() > postcode.len() + 8 && address.len() < 160 {
            let lead = sentences(lead).pop().unwrap_or_default();
            let addressee = if lead.ends_with("rite to ") { address.split(',').next() } else { None };
            clues.add_beside(
                Rule::Address,
                address,
                &format!("{above}; {lead}{}", addressee.unwrap_or_default()),
            );
        }
    }
}

/// Details behind links that read "Email us" or "Call".
fn linked_contacts(page: &Page, clues: &mut Clues) {
    for link in page.outline.elements().filter(|node| node.tag() == "a") {
        match link.attr("href").and_then(|href| href.split('?').next()?.split_once(':')) {
            Some(("mailto" | "tel", _)) if is_in_a_credit(link) => {}
            Some(("mailto", email)) => clues.add(Rule::Email, Source::Text, email),
            Some(("tel", number)) if !link.excerpt(40).contains(char::is_numeric) => {
                let number = PATTERNS.telephone.find(number).map_or("", |number| number.as_str());
                clues.add_beside(Rule::Telephone, number, &card(link).excerpt(400));
            }
            _ => {}
        }
    }
}

fn places(text: &str, clues: &mut Clues) {
    for found in PATTERNS.area.captures_iter(text) {
        for list in found[1].replace(" & ", " and ").split(", ") {
            let mut parts = list.trim_start_matches("and ").split(" and ").peekable();
            while let Some(first) = parts.next() {
                let both = |second: &str| format!("{first} and {second}");
                let place = parts
                    .next_if(|second| known_words::is_known_place(&both(second)))
                    .map_or(first.to_owned(), both);
                if known_words::may_be_a_place(&place) && place.parse::<chrono::Month>().is_err() {
                    clues.add(Rule::Area, Source::Text, &place);
                }
            }
        }
    }
}
