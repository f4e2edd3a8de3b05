//! What stands on a page that could be a wall. Ordinary pages are ruled out first, as cheaply as can be.

use memchr::memmem;

use super::signs::{CAPTCHAS, DEMANDS, GUARD_SCRIPTS, WAITING_TITLES};
use crate::markup::{self, Piece, Tag};

/// A page with more text or links is no wall, unless its status or its title says so.
const MOST_TEXT: usize = 2500;
pub const MOST_LINKS: usize = 15;
/// How much of each end of a script is searched for a wall's code.
const SCRIPT_ENDS: usize = 4096;

/// What stands on a page. All text is in lower case, with single spaces.
#[derive(Default)]
pub struct Summary {
    pub title: String,
    heading: String,
    pub text: String,
    /// Attributes and scripts.
    pub code: String,
    pub script_sources: Vec<String>,
    pub links: usize,
    /// Form fields that ask for something besides a CAPTCHA's answer or a search.
    pub fields: usize,
    pub has_captcha: bool,
    /// It shows a picture or a frame, other than a guard's own.
    pub has_media: bool,
    /// One script both sets a cookie and sends the browser on.
    pub sets_cookie_and_leaves: bool,
    has_captcha_picture: bool,
    /// Plain text boxes, whatever they are called.
    text_boxes: usize,
    has_landmarks: bool,
}

impl Summary {
    /// Nothing, for a page that is plainly no wall.
    pub fn of(html: &str, is_refusal: bool) -> Option<Self> {
        if !is_refusal && (has_menus(html) || is_plainly_a_page(html)) {
            return None;
        }
        let mut page = Self::default();
        let mut heading_start = None;
        for piece in markup::pieces(html) {
            match piece {
                Piece::Text(text) => page.text += &plain_words(&text),
                Piece::Raw(tag, title) if tag.name() == "title" => page.title += &plain_words(&title),
                Piece::Raw(tag, content) => {
                    page.note(&tag);
                    match tag.name() {
                        // An iframe's fallback text is where Imperva gives its incident number.
                        "iframe" => page.text += &plain_words(&content),
                        "script" => page.note_script(&tag, &content),
                        _ => {}
                    }
                }
                Piece::Open(tag) => {
                    page.note(&tag);
                    if tag.name() == "h1" {
                        heading_start = Some(page.text.len());
                    }
                }
                Piece::Close(_) => {
                    if let Some(start) = heading_start.take() {
                        page.heading = page.text[start..].to_owned();
                    }
                }
            }
        }
        // The only box beside a picture of letters is for those letters.
        if page.has_captcha_picture && !page.has_captcha && (page.fields, page.text_boxes) == (1, 1) {
            (page.has_captcha, page.fields) = (true, 0);
        }
        Some(page)
    }

    fn note(&mut self, tag: &Tag) {
        // A link may lead to a wall's maker, or to an article about one.
        if tag.name() == "a" {
            self.links += 1;
            return;
        }
        let attributes = attributes(tag);
        // Ordinary pages name a wall's hosts in their security policy, or connect to them early.
        if tag.name() == "link" || tag.name() == "meta" && !attributes.contains("refresh") {
            return;
        }
        let is_captcha = CAPTCHAS.iter().any(|name| attributes.contains(name));
        let is_widget =
            ["div", "span", "form", "iframe", "input", "button"].iter().any(|name| tag.name() == *name);
        self.has_captcha |=
            is_captcha && (is_widget || tag.name().contains('-')) && !attributes.contains("badge");
        self.has_captcha_picture |= is_captcha && tag.name() == "img";
        self.has_media |=
            ["img", "frame", "iframe", "embed", "object", "video"].iter().any(|name| tag.name() == *name)
                && !GUARD_SCRIPTS.iter().any(|(_, code)| attributes.contains(code));
        self.has_landmarks |= tag.name() == "nav" || tag.name() == "article";
        let kind = tag.attribute("type").map(str::to_ascii_lowercase).unwrap_or_default();
        let asks = tag.name() == "input"
            && !["hidden", "submit", "button", "image", "checkbox", "search"].contains(&&*kind);
        let is_search = attributes.contains("search");
        self.text_boxes += usize::from(asks && !is_search && matches!(&*kind, "" | "text"));
        self.fields += usize::from(
            (asks || tag.name() == "textarea" || tag.name() == "select") && !is_captcha && !is_search,
        );
        self.code.push_str(&attributes);
    }

    fn note_script(&mut self, tag: &Tag, content: &str) {
        self.script_sources.extend(tag.attribute("src").map(str::to_ascii_lowercase));
        let (start, rest) = content.split_at(content.floor_char_boundary(SCRIPT_ENDS));
        let script = [start, &rest[rest.floor_char_boundary(rest.len().saturating_sub(SCRIPT_ENDS))..]]
            .concat()
            .to_ascii_lowercase();
        let assigns = |name| {
            script.split(name).skip(1).any(|after| {
                after.trim_start().strip_prefix('=').is_some_and(|value| !value.starts_with('='))
            })
        };
        self.sets_cookie_and_leaves |= assigns("document.cookie")
            && (["location.reload(", "location.replace("].iter().any(|call| script.contains(call))
                || assigns("location.href")
                || assigns("location"));
        self.code.push_str(&script);
    }

    /// Whether the page says this itself, rather than quoting it.
    pub fn says(&self, phrase: &str) -> bool {
        let is_quoted = |before: &str| {
            let sentence = before.rsplit(['.', '?', '!']).next().unwrap_or_default();
            sentence.ends_with('\'') || sentence.matches('"').count() % 2 == 1
        };
        [&self.title, &self.text]
            .iter()
            .any(|text| text.find(phrase).is_some_and(|at| !is_quoted(&text[..at])))
    }

    /// Whether it has the menus, links or length of a site's own page.
    pub fn is_furnished(&self) -> bool {
        self.has_landmarks || self.links > 6 || self.text.len() > 1500
    }

    /// The comments in robots.txt may well speak of bots and automated access.
    pub fn is_robots_file(&self) -> bool {
        self.code.is_empty() && self.text.contains("user-agent:") && self.text.contains("allow:")
    }

    pub fn is_headed_as_wall(&self) -> bool {
        is_wall_title(&self.title) || is_wall_title(&self.heading)
    }

    pub fn opens_with_demand(&self) -> bool {
        let first_sentence = self.text.split(['.', '?', '!']).next().unwrap_or_default();
        self.links == 0 && DEMANDS.iter().any(|phrase| first_sentence.contains(phrase))
    }
}

/// A short cut for `is_plainly_a_page` that settles nearly every response, and tokenises only the title.
fn has_menus(html: &str) -> bool {
    let find = |part: &str, text: &str| memmem::find(part.as_bytes(), text.as_bytes());
    let Some(title) = find(html, "<title").and_then(|start| html.get(start..find(html, "</title>")?)) else {
        return false;
    };
    let (mut rest, mut links) = (html, 0);
    while links <= MOST_LINKS && !rest.is_empty() {
        // A wall's script may hold any number of links.
        let (outside, script) = rest.split_at(find(rest, "<script").unwrap_or(rest.len()));
        links += memmem::find_iter(outside.as_bytes(), "</a>").take(MOST_LINKS + 1).count();
        rest = find(script, "</script").map_or("", |end| &script[end..]);
    }
    links > MOST_LINKS && !markup::pieces(title).any(|piece| is_titled_as_wall(&piece))
}

/// Whether it has too much text or too many links for a wall. It stops as soon as it knows.
fn is_plainly_a_page(html: &str) -> bool {
    let (mut text, mut links) = (0, 0);
    for piece in markup::pieces(html) {
        match piece {
            Piece::Text(words) => text += words.trim_ascii().len(),
            Piece::Open(tag) => links += usize::from(tag.name() == "a"),
            other if is_titled_as_wall(&other) => return false,
            _ => {}
        }
        if text > MOST_TEXT || links > MOST_LINKS {
            return true;
        }
    }
    false
}

fn is_titled_as_wall(piece: &Piece) -> bool {
    let Piece::Raw(tag, content) = piece else { return false };
    tag.name() == "title" && is_wall_title(&plain_words(content))
}

/// Whether a title is a wall's demand and little more, as an article's about one is not.
fn is_wall_title(title: &str) -> bool {
    let own = title.split(['|', '-']).next().unwrap_or_default().trim_matches([' ', '.', '!', '?', '…']);
    WAITING_TITLES.contains(&own)
        || DEMANDS.iter().any(|phrase| own.contains(phrase) && own.len() <= phrase.len() + 20)
}

/// A tag's attributes as one string, in lower case.
pub fn attributes(tag: &Tag) -> String {
    tag.attributes()
        .flat_map(|(name, value)| [" ", name, "=", value])
        .collect::<String>()
        .to_ascii_lowercase()
}

/// In lower case, with straight quotation marks and a space after each word.
fn plain_words(text: &str) -> String {
    let plain = |character: char| match character {
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        other => other.to_ascii_lowercase(),
    };
    text.split_whitespace().flat_map(|word| word.chars().map(plain).chain([' '])).collect()
}
