//! Alternative text. What counts as missing follows axe-core's `image-alt`, `input-image-alt`, `area-alt`,
//! `role-img-alt`, `svg-img-alt` and `link-name`.

use super::Faults;
use super::document::{Document, filled};
use crate::extract::html::Node;
use crate::jobs::passages::{is_among, spaced};
use crate::jobs::{Finding, Rule, shortened};

const LONGEST_ALT: usize = 150;
const EXTENSIONS: &[&str] =
    &["jpg", "jpeg", "png", "gif", "webp", "svg", "avif", "bmp", "tif", "tiff", "heic"];
/// With figures, these words are the names that cameras, phones and picture libraries give to files.
const CAMERA_WORDS: &[&str] = &[
    "img",
    "dsc",
    "dscn",
    "dscf",
    "pxl",
    "shutterstock",
    "istock",
    "adobestock",
    "gettyimages",
    "screenshot",
    "screen",
    "whatsapp",
    "capture",
    "scan",
];
const BESIDE_CAMERA_WORDS: &[&str] =
    &["image", "shot", "at", "am", "pm", "wa", "copy", "scaled", "edited", "x", "e"];
/// Alt text that has only these words, and figures, says nothing.
const PLACEHOLDERS: &[&str] = &[
    "image",
    "img",
    "picture",
    "pic",
    "photo",
    "photograph",
    "graphic",
    "icon",
    "logo",
    "banner",
    "thumbnail",
    "slide",
    "placeholder",
    "spacer",
    "blank",
    "untitled",
    "alt",
    "text",
    "description",
    "here",
    "goes",
    "insert",
    "add",
    "default",
    "null",
    "undefined",
    "none",
    "todo",
    "tbc",
    "test",
    "decorative",
    "an",
    "a",
    "of",
    "no",
    "hero",
];

pub fn check(document: &Document, faults: &mut Faults) {
    for node in document.shown() {
        let finding = match node.tag() {
            "img" => image(document, node),
            "input" if node.attr_has("type", "image") => must_be_named(document, node, "The image button"),
            "area" if node.attr("href").is_some() => must_be_named(document, node, "The image map's link"),
            "a" if node.attr("href").is_some() => link(document, node),
            "svg" if node.children().any(|child| child.tag() == "title" && child.amount().text > 0) => None,
            "object" | "input" => None,
            _ if node.attr_has("role", "img") => {
                must_be_named(document, node, "The element with role=\"img\"")
            }
            _ => None,
        };
        if let Some(finding) = finding {
            faults.add(node, finding);
        }
    }
}

fn is_named(document: &Document, node: Node) -> bool {
    filled(node, "alt").is_some() || filled(node, "title").is_some() || document.label(node).is_some()
}

fn must_be_named(document: &Document, node: Node, what: &str) -> Option<Finding> {
    let fix = "Give it alt text or an aria-label that says what it is for.";
    (!is_named(document, node))
        .then(|| Finding::new(Rule::AltMissing, format!("{what} has no text alternative.")).fixed_by(fix))
}

fn is_decoration(image: Node) -> bool {
    image.attr("alt") == Some("") || image.attr_has("role", "presentation") || image.attr_has("role", "none")
}

fn file_name(image: Node<'_>) -> &str {
    let source = image.attr("src").filter(|source| !source.starts_with("data:")).or(image.attr("data-src"));
    source.and_then(|source| source.split(['?', '#']).next()?.rsplit('/').next()).unwrap_or_default()
}

fn called(image: Node) -> String {
    format!("The image {}", shortened(file_name(image), 80)).trim_end().to_owned()
}

fn image(document: &Document, image: Node) -> Option<Finding> {
    if is_decoration(image) {
        return None;
    }
    let Some(alt) = filled(image, "alt") else {
        return (!is_named(document, image))
            .then(|| Finding::new(Rule::AltMissing, format!("{} has no alt text.", called(image))));
    };
    let length = alt.chars().count();
    let (rule, fault) = if is_file_name(alt, file_name(image)) {
        (Rule::AltFileName, "a file name for alt text".to_owned())
    } else if is_placeholder(alt) {
        (Rule::AltPlaceholder, "a placeholder for alt text".to_owned())
    } else if caption(image).is_some_and(|caption| spaced(&caption) == spaced(alt)) {
        (Rule::AltSameAsCaption, "alt text that repeats its caption".to_owned())
    } else if length > LONGEST_ALT {
        (Rule::AltTooLong, format!("{length} characters of alt text"))
    } else {
        return None;
    };
    Some(Finding::new(rule, format!("{} has {fault}: “{}”.", called(image), shortened(alt, 80))))
}

/// An image with no `alt` at all is reported as that, and not again here.
fn link(document: &Document, link: Node) -> Option<Finding> {
    let image = link.subtree().take(50).find(|node| node.tag() == "img" && is_decoration(*node))?;
    let detail = || format!("{} has empty alt text, and is all that its link holds.", called(image));
    document.link_name(link).is_empty().then(|| Finding::new(Rule::AltEmptyInLink, detail()))
}

fn is_file_name(alt: &str, file: &str) -> bool {
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    let is_from_a_camera = letter_runs(alt).next().is_some_and(|first| is_among(first, CAMERA_WORDS))
        && letter_runs(alt).all(|word| is_among(word, CAMERA_WORDS) || is_among(word, BESIDE_CAMERA_WORDS))
        && alt.matches(char::is_numeric).count() >= 3;
    alt.rsplit_once('.').is_some_and(|(_, extension)| is_among(extension, EXTENSIONS))
        || alt.eq_ignore_ascii_case(stem) && alt.contains(['_', '-']) && !alt.contains(' ')
        || is_from_a_camera
}

fn letter_runs(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphabetic()).filter(|word| !word.is_empty())
}

fn is_placeholder(alt: &str) -> bool {
    let mut words = letter_runs(alt).peekable();
    // Figures alone may be what the image shows, such as a telephone number, and so may one letter.
    match words.peek() {
        None => !alt.contains(char::is_numeric),
        Some(_) => alt.len() > 2 && words.all(|word| is_among(word, PLACEHOLDERS)),
    }
}

fn caption(image: Node) -> Option<String> {
    let is_caption = |node: &Node| {
        node.tag() == "figcaption" || node.attr("class").is_some_and(|class| class.contains("caption"))
    };
    let beside = image.ancestors().take(3).find_map(|outer| {
        outer.children().take(10).filter(|child| !child.holds(image.index)).find(is_caption)
    });
    beside.map(|caption| caption.excerpt(1000))
}
