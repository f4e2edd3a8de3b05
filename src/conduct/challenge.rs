//! Tells a bot wall from a page.
//!
//! Sites embed the same vendors' scripts in ordinary pages, and articles quote the walls' words, so
//! few signs count alone. Most count only on a page that has next to nothing else.

mod lone_captcha;
mod signs;
mod summary;

use signs::{
    BARE_CAPTCHA, COOKIE_TEST, DEMANDS, GUARD_SCRIPTS, HEADERS, NOTICES, UNNAMED_WALL, WAITING_TITLES,
    WALL_CODE,
};
use summary::Summary;

use crate::markup;

/// How much of a response is looked at.
const MOST_BYTES: usize = 1024 * 1024;

/// The name of the wall that sent this response, if one did. Header names are in lower case.
pub fn recognise(status: u16, headers: &[(String, String)], body: &[u8]) -> Option<&'static str> {
    if markup::is_binary(body) {
        return None;
    }
    let is_refusal = !matches!(status, 200 | 300..=399 | 404 | 410);
    by_header(status, headers).or_else(|| {
        let (html, _) = encoding_rs::UTF_8.decode_without_bom_handling(&body[..body.len().min(MOST_BYTES)]);
        by_summary(&html, is_refusal).or_else(|| lone_captcha::is_in(&html).then_some(BARE_CAPTCHA))
    })
}

fn by_summary(html: &str, is_refusal: bool) -> Option<&'static str> {
    let page = Summary::of(html, is_refusal).filter(|page| !page.is_robots_file())?;
    by_code(&page).or_else(|| by_notice(&page, is_refusal)).or_else(|| by_demand(&page, is_refusal))
}

fn by_header(status: u16, headers: &[(String, String)]) -> Option<&'static str> {
    headers.iter().find_map(|(name, value)| {
        let sign =
            HEADERS.iter().find(|sign| sign.name == name && sign.status.is_none_or(|only| only == status))?;
        let value = value.to_ascii_lowercase();
        sign.values.iter().any(|wanted| value.contains(wanted)).then_some(sign.wall)
    })
}

fn by_code(page: &Summary) -> Option<&'static str> {
    let own_code = WALL_CODE.iter().find(|(_, code)| page.code.contains(code));
    // A guard's script on a page that has no words, and loads no other script, is all there is to that page.
    let lone_guard = || {
        let is_guard = |source: &String| GUARD_SCRIPTS.iter().any(|(_, code)| source.contains(code));
        let is_blank = page.text.len() < 40
            && page.links == 0
            && !page.has_media
            && page.script_sources.iter().all(is_guard);
        GUARD_SCRIPTS.iter().find(|(_, code)| is_blank && page.code.contains(code))
    };
    own_code
        .or_else(lone_guard)
        .map(|(wall, _)| *wall)
        .or_else(|| is_cookie_test(page).then_some(COOKIE_TEST))
}

/// A page that is only a script to set a cookie and ask again. An app's shell has a title and scripts to load.
fn is_cookie_test(page: &Summary) -> bool {
    let only_reloads = page.script_sources.is_empty() && page.code.contains("location.reload(");
    page.sets_cookie_and_leaves
        && page.links + page.fields == 0
        && !page.has_media
        && page.text.len() < 200
        && (page.title.is_empty() || page.is_headed_as_wall() || only_reloads)
}

fn by_notice(page: &Summary, is_refusal: bool) -> Option<&'static str> {
    // An ordinary page may quote a wall. A limit on our rate is no wall, and is waited out as any 429 is.
    if (!is_refusal && page.is_furnished()) || page.says("you are being rate limited") {
        return None;
    }
    NOTICES.iter().find(|(_, phrases)| phrases.iter().all(|phrase| page.says(phrase))).map(|(wall, _)| *wall)
}

/// Walls of no known make: a CAPTCHA that guards no form, or a demand to prove that we are human.
fn by_demand(page: &Summary, is_refusal: bool) -> Option<&'static str> {
    if page.fields > 0 {
        return None;
    }
    let demands = DEMANDS.iter().any(|phrase| page.says(phrase));
    let is_brief = page.text.len() < 400 && !page.is_furnished();
    let is_announced = page.is_headed_as_wall();
    if page.has_captcha && (is_brief || is_announced || is_refusal && demands) {
        return Some(BARE_CAPTCHA);
    }
    let waits = WAITING_TITLES.iter().any(|title| page.title.starts_with(title));
    let is_wall = demands
        && (is_refusal && page.text.len() < 2000
            || is_brief && (is_announced || waits || page.opens_with_demand()));
    is_wall.then_some(UNNAMED_WALL)
}
