//! Addresses that stand as plain strings in a page's scripts. Nothing is run, and nothing is computed.

use std::borrow::Cow;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::{Regex, RegexBuilder};

use super::address::{has_file_format, is_address};
use super::outline::Node;

/// A string in either kind of quotes, or a template with nothing to fill in.
const STRING: &str = r#"(?:"([^"\n]*)"|'([^'\n]*)'|`([^`$\n]*)`)"#;
const NAVIGATION: &str = r"\blocation(?:\.href)?\s*=|\blocation\.(?:assign|replace)\s*\(";
/// A script that does nothing but send the reader on is no longer than this.
const LONGEST_REDIRECT: usize = 600;
/// A longer delay is a session's time-out, not a redirect.
pub const LONGEST_DELAY_SECONDS: f32 = 30.0;

/// Both are in a script that hands a document to a viewer.
static NAMES_A_PDF: LazyLock<Regex> = LazyLock::new(|| pattern(r"\.pdf"));
static VIEWER: LazyLock<Regex> =
    LazyLock::new(|| pattern("flip|pdfobject|pdfjs|getdocument|viewer|embed|pdf_?url"));

/// Each of these matches only a whole string, with nothing added to it.
static GOES_TO: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"(?:{NAVIGATION})\s*{STRING}\s*(?:[^+\s]|$)")));
static OPENS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(r"(?:open|popup|window|goto|navigate|redirect|download)\w*\s*\(\s*{STRING}\s*[,)]"))
});
static STANDS_ALONE: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"[(,:=\[]\s*{STRING}(\s*\+)?")));
/// What a jump menu puts before the chosen value.
static PREFIX: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(r"(?:{NAVIGATION}|\bopen\s*\()\s*(?:{STRING}\s*\+\s*)?[\w.\[\]]*\bvalue\s*(?:[^+\s]|$)"))
});
static CONDITION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\b(?:if|switch|confirm|catch|then)\s*\(|&&|\|\||\s\?\s|click|change|submit|key|message")
});
static DELAY: LazyLock<Regex> = LazyLock::new(|| pattern(r",\s*([\d\s*]+)\)"));

fn pattern(source: &str) -> Regex {
    RegexBuilder::new(source).case_insensitive(true).build().expect("a valid pattern")
}

fn string(found: &regex::Captures) -> Option<String> {
    Some((1..=3).find_map(|group| found.get(group))?.as_str().replace("\\/", "/").replace("\\u0026", "&"))
}

/// Where an `onclick` handler or a `javascript:` address takes the reader.
pub fn destination(code: &str) -> Option<String> {
    let first = |pattern: &Regex| string(&pattern.captures(code)?);
    first(&GOES_TO).or_else(|| first(&OPENS).filter(|to| is_address(to))).or_else(|| documents(code).next())
}

/// The addresses of documents among the strings of a script, or of JSON.
pub fn documents(code: &str) -> impl Iterator<Item = String> {
    let whole = STANDS_ALONE.captures_iter(code).filter(|found| found.get(4).is_none());
    // A bare name, such as "policy.pdf", is a label, or is put after a folder that we cannot see.
    whole
        .filter_map(|found| string(&found))
        .filter(|to| has_file_format(to) && to.contains('/') && is_address(to))
}

/// The documents that a script hands to a viewer.
pub fn viewed_documents(code: &str) -> Vec<String> {
    if NAMES_A_PDF.is_match(code) && VIEWER.is_match(code) { documents(code).collect() } else { Vec::new() }
}

/// What a menu's `onchange` handler puts before an option's value to make an address, if it goes to one.
pub fn jump_prefix(code: &str) -> Option<String> {
    PREFIX.captures(code).map(|found| string(&found).unwrap_or_default())
}

/// Where a script sends every reader, at once and unasked.
pub fn redirect(code: &str) -> Option<String> {
    if code.len() > LONGEST_REDIRECT {
        return None;
    }
    let found = GOES_TO.captures(code)?;
    let target = string(&found)?;
    let rest = code.replace(&target, "").to_ascii_lowercase();
    let is_run = !rest.contains("function") && !rest.contains("=>")
        || ["settimeout", "onload", "loaded", "ready", "'load'", "\"load\""]
            .iter()
            .any(|call| rest.contains(call));
    let milliseconds = |product: &str| {
        product.split('*').map(|factor| factor.trim().parse::<f32>().ok()).product::<Option<f32>>()
    };
    let is_prompt = !rest.contains("settimeout")
        || DELAY
            .captures(&rest)
            .and_then(|delay| milliseconds(&delay[1]))
            .is_some_and(|delay| delay <= LONGEST_DELAY_SECONDS * 1000.0);
    (is_run && is_prompt && !CONDITION.is_match(&rest) && !target.starts_with('#') && !target.is_empty())
        .then_some(target)
}

/// Whether the code submits ASP.NET's form, which is the whole page, by POST.
pub fn is_postback(code: &str) -> bool {
    code.contains("__doPostBack") || code.contains("WebForm_DoPostBack")
}

/// Whether an element is a script that a browser runs.
pub fn is_runnable(node: Node) -> bool {
    node.tag() == "script"
        && node
            .attr("type")
            .is_none_or(|kind| kind.is_empty() || kind.contains("javascript") || kind == "module")
}

/// The code that a click on an element runs.
pub fn handlers(node: Node<'_>) -> impl Iterator<Item = Cow<'_, str>> {
    let is_code = |href: &&str| {
        href.trim_start().get(..11).is_some_and(|scheme| scheme.eq_ignore_ascii_case("javascript:"))
    };
    let in_address =
        node.attr("href").filter(is_code).map(|code| percent_decode_str(code).decode_utf8_lossy());
    in_address.into_iter().chain(node.attr("onclick").map(Cow::from))
}
