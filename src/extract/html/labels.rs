//! A label that stands just after a link and gives the standing of what it leads to, such as "(archived)".

use std::sync::LazyLock;

use regex::Regex;

use super::outline::Node;

/// What is read after a link, in nodes and in bytes of each. It leaves room for a note of the file's size.
const MOST_NODES: usize = 6;
const LONGEST_PIECE: usize = 80;

static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    let standing = "(?i-u:(?:now )?(?:withdrawn|revoked|repealed|archived|superseded|expired))";
    let label = format!(r"[\[(](?<bracketed>{standing}[^\])]*)[\])]|[-–—] *(?<bare>{standing})\.? *$");
    Regex::new(&format!(r"^ *(?:\([^)]*\) *)??(?:{label})")).expect("a valid pattern")
});

/// The link's text, with any such label in brackets after it.
pub fn with_label(link: Node, text: String) -> String {
    let siblings = std::iter::successors(link.next_sibling(), |node| node.next_sibling()).take(MOST_NODES);
    let (mut after, mut leads_to_a_link) = (String::new(), false);
    for node in siblings.take_while(|node| !node.is_block() && node.tag() != "br") {
        if node.amount().links > 0 {
            leads_to_a_link = true;
            break;
        }
        after.extend([" ", &node.excerpt(LONGEST_PIECE)]);
    }
    // Between two links, with nothing to part it from the second, a label may be of either.
    let is_its_own = |end: usize| !leads_to_a_link || !after[end..].trim().is_empty();
    let found = LABEL.captures(&after).filter(|found| found.get(0).is_some_and(|all| is_its_own(all.end())));
    match found.and_then(|found| found.name("bracketed").or(found.name("bare"))) {
        Some(label) => format!("{text} ({})", label.as_str()),
        None => text,
    }
}
