//! A figure leaves a placeholder in Markdown, so that a reader of the text knows that something is missing.

use super::Renderer;
use crate::extract::Style;
use crate::extract::html::address::is_a_picture;
use crate::extract::html::outline::Node;

/// Alternative text of this length describes a figure, whatever its size.
const SHORTEST_DESCRIPTION: usize = 40;
/// In pixels. A smaller picture is an icon, and a wide one is a figure wherever it stands.
const SMALLEST: u32 = 100;
const WIDE: u32 = 400;

impl Renderer<'_> {
    pub(super) fn image(&mut self, image: Node) {
        let description = image.attr("alt").unwrap_or_default().trim();
        if is_figure(image) {
            // A single word is most often the file's name.
            self.placeholder(Some(description).filter(|words| words.contains(' ')));
        } else if is_alone_in(image, "td") {
            // A tick or a cross may be all that a cell says.
            self.writer.text(description);
        }
    }

    pub(super) fn drawing(&mut self, drawing: Node) {
        if drawing.parent().is_some_and(|outer| outer.tag() == "figure") {
            self.placeholder(drawing.attr("aria-label"));
        }
    }

    /// The description loses its own brackets, so that the placeholder can be found again.
    fn placeholder(&mut self, description: Option<&str>) {
        if self.style == Style::Markdown {
            let description = description.map(|words| format!(": {}", words.replace(['(', ')'], "")));
            self.writer.text(&format!(" (Image{}) ", description.unwrap_or_default()));
        }
    }
}

fn is_alone_in(image: Node, tag: &str) -> bool {
    image.parent().is_some_and(|outer| outer.tag() == tag && outer.amount().text == 0)
}

/// Whether a picture may tell the reader something, as an icon, a link's picture or a decoration does not.
fn is_figure(image: Node) -> bool {
    let size = |side| image.attr(side).and_then(|pixels| pixels.trim_end_matches("px").parse::<u32>().ok());
    let is_within = |tag| image.ancestors().take(4).any(|outer| outer.tag() == tag);
    let description = image.attr("alt").map(str::trim);
    let is_described =
        description.is_some_and(|words| words.len() >= SHORTEST_DESCRIPTION && words.contains(' '));
    let is_small = size("width").or(size("height")).is_some_and(|pixels| pixels < SMALLEST);
    let stands_out = is_alone_in(image, "p") || size("width").is_some_and(|width| width >= WIDE);
    let is_a_link =
        image.ancestors().take(4).any(|outer| outer.attr("href").is_some_and(|href| !is_a_picture(href)));
    let is_shown_as_one = !is_small && (is_within("figure") || stands_out && description != Some(""));
    (is_described || is_shown_as_one) && !is_a_link && !is_within("noscript")
}
