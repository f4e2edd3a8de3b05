//! A form that asks for nothing but a CAPTCHA guards the site, whatever the words round it.

use std::sync::LazyLock;

use regex::Regex;

use super::signs::CAPTCHAS;
use super::summary::{MOST_LINKS, attributes};
use crate::markup::{self, Piece, Tag};

/// A page with more subheadings is guidance, which may have such a form to guard an email address.
const MOST_HEADINGS: usize = 4;

static CAPTCHA: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!("(?i-u){}", CAPTCHAS.join("|"))).expect("a valid pattern"));

#[derive(Default)]
struct Form {
    has_captcha: bool,
    /// Its CAPTCHA only watches, and asks the visitor nothing.
    is_passive: bool,
    fields: usize,
    buttons: usize,
}

impl Form {
    fn note(&mut self, tag: &Tag) {
        let attributes = attributes(tag);
        let is_captcha = CAPTCHA.is_match(&attributes) || CAPTCHA.is_match(tag.name());
        let kind = tag.attribute("type").unwrap_or_default().to_ascii_lowercase();
        match (tag.name(), &*kind) {
            ("input", "hidden") | ("script" | "a" | "label" | "p", _) => {}
            ("button", _) | ("input", "submit" | "button" | "image") => self.buttons += 1,
            _ if is_captcha => {
                self.has_captcha = true;
                self.is_passive |=
                    ["invisible", "badge", "recaptcha-v3"].iter().any(|word| attributes.contains(word));
            }
            ("input" | "select" | "textarea", _) => self.fields += 1,
            _ => {}
        }
    }

    /// Two buttons are a choice, such as "Yes" and "No".
    fn is_only_a_captcha(&self) -> bool {
        self.has_captcha && !self.is_passive && self.fields == 0 && self.buttons <= 1
    }
}

/// Whether a page has such a form, and besides the site's menus no more than a notice.
pub fn is_in(html: &str) -> bool {
    if !CAPTCHA.is_match(html) {
        return false;
    }
    let is_furniture = |tag: &Tag| matches!(tag.name(), "nav" | "header" | "footer" | "aside");
    let (mut furniture_depth, mut links, mut headings) = (0_usize, 0, 0);
    let (mut form, mut is_found) = (None::<Form>, false);
    for piece in markup::pieces(html) {
        match piece {
            Piece::Open(tag) if is_furniture(&tag) => furniture_depth += 1,
            Piece::Close(tag) if is_furniture(&tag) => furniture_depth = furniture_depth.saturating_sub(1),
            Piece::Open(tag) if tag.name() == "form" && furniture_depth == 0 => form = Some(Form::default()),
            Piece::Close(tag) if tag.name() == "form" => {
                is_found |= form.take().is_some_and(|form| form.is_only_a_captcha())
            }
            Piece::Open(tag) | Piece::Raw(tag, _) if furniture_depth == 0 => {
                links += usize::from(tag.name() == "a");
                headings += usize::from(matches!(tag.name(), "h2" | "h3"));
                form.iter_mut().for_each(|form| form.note(&tag));
            }
            _ => {}
        }
        if links > MOST_LINKS || headings > MOST_HEADINGS {
            return false;
        }
    }
    is_found || form.is_some_and(|form| form.is_only_a_captcha())
}
