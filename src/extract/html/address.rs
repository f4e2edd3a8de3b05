//! Addresses in a page, made absolute.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use url::Url;

use super::outline::Node;
use super::wrappers::{unwrapped, viewed_document};

/// What would end a link's target in Markdown, or the table cell that it is in.
const ENDS_A_TARGET: &AsciiSet =
    &CONTROLS.add(b' ').add(b'(').add(b')').add(b'<').add(b'>').add(b'|').add(b'\\').add(b'"').add(b'`');

/// Servers refuse longer ones. It also stops a long `<base>` from being multiplied by every link.
const LONGEST_URL: usize = 4096;

const FILE_FORMATS: &[&str] =
    &["pdf", "doc", "docx", "odt", "rtf", "xls", "xlsx", "ods", "csv", "ppt", "pptx", "odp", "zip"];
pub const LONGEST_FORMAT: usize = 4;
const PICTURE_FORMATS: &[&str] = &["jpg", "jpeg", "png", "gif", "webp", "avif", "svg"];
const PAGE_FORMATS: &[&str] = &["html", "htm", "php", "asp", "aspx", "ashx", "cfm", "jsp", "page"];

/// Where `reference` leads from `base`, out of any wrapper, if that is short enough to be real.
pub fn resolve(base: &Url, reference: &str) -> Option<Url> {
    base.join(reference).ok().filter(|url| url.as_str().len() <= LONGEST_URL).map(unwrapped)
}

pub fn is_format(word: &str) -> bool {
    let mut lower = [0; LONGEST_FORMAT];
    let Some(lower) = lower.get_mut(..word.len()) else { return false };
    lower.iter_mut().zip(word.bytes()).for_each(|(lower, letter)| *lower = letter.to_ascii_lowercase());
    FILE_FORMATS.iter().any(|format| format.as_bytes() == lower)
}

pub fn extension(reference: &str) -> Option<&str> {
    Some(reference.split(['?', '#']).next()?.rsplit_once('.')?.1)
}

pub fn has_file_format(reference: &str) -> bool {
    extension(reference).is_some_and(is_format)
}

pub fn is_a_picture(reference: &str) -> bool {
    extension(reference)
        .is_some_and(|format| PICTURE_FORMATS.iter().any(|known| format.eq_ignore_ascii_case(known)))
}

/// Whether a string that could be anything is an address, and not a name, a number or a template for one.
pub fn is_address(text: &str) -> bool {
    let is_rooted =
        ["http://", "https://", "/", "./", "../", "?", "#/"].iter().any(|start| text.starts_with(start));
    let has_format =
        extension(text).is_some_and(|format| is_format(format) || PAGE_FORMATS.contains(&format));
    (is_rooted || has_format) && !text.contains(['{', '<', '\n', '|'])
}

/// Whether a fragment names a page of a script's own: `/plans` or `!/plans`.
pub fn is_route(fragment: &str) -> bool {
    fragment
        .trim_start_matches('!')
        .strip_prefix('/')
        .is_some_and(|route| route.starts_with(char::is_alphanumeric))
}

pub fn is_web(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

/// Cloudflare puts this in place of an email address, with a new token each time. It leads nowhere.
pub fn is_hidden_email(url: &Url) -> bool {
    url.path() == "/cdn-cgi/l/email-protection"
}

/// The email address that Cloudflare or Joomla hid in an element, for a script to put back.
pub fn hidden_email(node: Node) -> Option<String> {
    match node.tag() {
        "a" | "span" => cloudflare_email(node.attr("data-cfemail")?),
        "joomla-hidden-mail" => joomla_email(node),
        _ => None,
    }
}

/// Each part is in base64. The link's own words may be other than the address.
fn joomla_email(node: Node) -> Option<String> {
    let part = |name| String::from_utf8(BASE64_STANDARD.decode(node.attr(name)?).ok()?).ok();
    let address = format!("{}@{}", part("first")?, part("last")?);
    let words = part("text").filter(|words| !words.is_empty() && !words.contains(['@', '<']));
    Some(words.map_or(address.clone(), |words| format!("{words} ({address})")))
}

/// In hexadecimal, a key and then each byte mixed with it.
fn cloudflare_email(hex: &str) -> Option<String> {
    let mut bytes = (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(hex.get(at..at + 2)?, 16).ok());
    let key = bytes.next()??;
    String::from_utf8(bytes.map(|byte| Some(byte? ^ key)).collect::<Option<_>>()?).ok()
}

/// What to write as a link's target in Markdown. Nothing for scripts, data, and places on the same page.
pub fn markdown_target(base: &Url, reference: &str) -> Option<String> {
    let reference = reference.trim();
    if reference.is_empty() || reference.starts_with('#') {
        return None;
    }
    let url = resolve(base, reference).filter(|url| !is_hidden_email(url))?;
    let url = viewed_document(&url).unwrap_or(url);
    let target = match url.scheme() {
        "http" | "https" | "mailto" | "tel" => url.as_str(),
        // A page saved to a file has no address for its relative links to start from.
        "file" if !reference.contains(':') => reference,
        _ => return None,
    };
    Some(utf8_percent_encode(target, ENDS_A_TARGET).to_string())
}
