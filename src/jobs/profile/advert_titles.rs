//! Finding the title with which an advertisement begins.

use std::sync::LazyLock;

use regex::Regex;

use super::job_titles::{is_a_phrase, may_name_a_job, names_a_job, without_terms};
use super::pattern;
use crate::extract::html::Node;
use crate::jobs::passages::{Passage, mentions};

static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i-u)^(?:(?:job|post|role) title|job role|post|position|role|vacancy) ?(?::,? ?|$)")
});
/// What follows the title in the name of one of a role's papers.
static PAPER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"[ :–-]+(?i-u:(?:job|role) (?:description|profile|pack|advert)|person spec|(?:application|candidate|recruitment) (?:pack|form)|advert|jd\b)",
    )
});
static SEARCH: LazyLock<Regex> = LazyLock::new(|| {
    let seeking = "looking for|seeking|recruiting(?: for)?|to (?:appoint|recruit)|vacancy for";
    let word = "[A-Z][A-Za-z-]*";
    pattern(&format!(
        "(?:{seeking}) an? (?:[a-z-]+,? ){{0,5}}({word}(?: (?:of |of the |and )?{word}){{0,5}})"
    ))
});

/// How a page shows that some words are a title.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sign {
    /// They follow a label such as "Job title".
    Label,
    /// They begin a heading, an item or a line.
    Position,
    /// They are in a sentence, or in the name of a job description.
    Mention,
}

pub struct Title {
    pub text: String,
    pub sign: Sign,
}

impl Title {
    /// `before` is the passage before it. `is_announced` says that it is under a vacancies heading.
    pub fn of(passage: &Passage, before: Option<&Passage>, is_announced: bool) -> Option<Self> {
        let new = |text: &str, sign| Self { text: text.to_owned(), sign };
        if let Some(text) = labelled_title(passage, before) {
            return Some(new(text, Sign::Label));
        }
        let Some(text) = opening_title(passage, is_announced) else {
            let sought = SEARCH.captures(&passage.text).filter(|_| is_announced)?;
            let is_a_post = names_a_job(&sought[1]) && !mentions(&sought[0], &["volunteer", "voluntary"]);
            return is_a_post.then(|| new(&sought[1], Sign::Mention));
        };
        let of_paper = PAPER.find(&text).map(|paper| &text[..paper.start()]).filter(|job| names_a_job(job));
        Some(of_paper.map_or_else(|| new(&text, Sign::Position), |job| new(job, Sign::Mention)))
    }
}

/// The label is in the same paragraph, or in the cell or term before.
fn labelled_title<'a>(passage: &'a Passage, before: Option<&Passage>) -> Option<&'a str> {
    let is_a_label = |text: &str| LABEL.find(text).is_some_and(|label| label.end() == text.len());
    let is_a_value = matches!(passage.block.tag(), "td" | "dd")
        && passage.block.filled_before().is_some()
        && before.is_some_and(|before| is_a_label(&before.text));
    let start = if is_a_value { 0 } else { LABEL.find(&passage.text)?.end() };
    let value = without_terms(&passage.text[start..]);
    // Another label may follow on the next line.
    let title = value
        .split_once(':')
        .and_then(|(first, _)| first.rsplit_once(", "))
        .map_or(value, |(title, _)| title);
    // The cell after "Post" may be the heading of the next column.
    (is_a_phrase(title) && (names_a_job(title) || !is_a_value && may_name_a_job(title))).then_some(title)
}

/// Whether it is a short line in bold, which serves as the heading of a department.
pub fn is_a_bold_heading(passage: &Passage) -> bool {
    let text = passage.text.trim_end_matches(':');
    let bold = opening_element(passage.block, &["strong", "b"]);
    bold.is_some_and(|bold| bold.excerpt(200).starts_with(text)) && is_a_phrase(text)
}

/// The title that a passage begins with. Under a vacancies heading it need have no job word, or no markup.
fn opening_title(passage: &Passage, is_announced: bool) -> Option<String> {
    let block = passage.block;
    let leads: &[&str] = if is_announced { &["a", "strong", "b"] } else { &["a"] };
    let lead = opening_element(block, leads).map(|lead| lead.excerpt(200));
    let is_an_item = lead.is_some()
        || block.heading_level().is_some()
        || matches!(block.tag(), "li" | "dt" | "td" | "summary")
        || block.tag() == "th" && block.attr_has("scope", "row");
    let whole = lead.as_deref().unwrap_or(&passage.text);
    let title = without_terms(whole).trim_end_matches([' ', ':', ',', '-', '–']);
    let is_a_title = match names_a_job(title) {
        // "Reports to: Service Manager" is one of a role's details.
        true => is_an_item || is_announced && !title.contains(':'),
        false => {
            let is_a_label = passage.text.strip_prefix(title).is_some_and(|rest| rest.starts_with(':'));
            let is_a_later_cell = block.tag() == "td" && block.filled_before().is_some();
            let is_placed = is_an_item && block.heading_level() != Some(1) && !is_a_label && !is_a_later_cell;
            is_announced && is_placed && may_name_a_job(title)
        }
    };
    (is_a_title && is_a_phrase(title)).then(|| title.to_owned())
}

/// An element with one of these tags that holds the first words of `block`.
pub fn opening_element<'a>(block: Node<'a>, tags: &[&str]) -> Option<Node<'a>> {
    let opens = |node: &Node| node.offset().text == block.offset().text && node.amount().text > 0;
    block.subtree().take(6).filter(opens).find(|node| tags.contains(&node.tag()))
}
