//! A figure leaves a placeholder in Markdown, so that a reader of the text knows that something is missing.

use super::Renderer;
use crate::extract::Style;
use crate::extract::html::address::is_a_picture;
use crate::extract::html::outline::Node;
use crate::extract::html::writer::Gap;

/// Alternative text of this length describes a figure, whatever its size.
const SHORTEST_DESCRIPTION: usize = 40;
/// In pixels. A smaller picture is an icon, and a wide one is a figure wherever it stands.
const SMALLEST: u32 = 100;
const WIDE: u32 = 400;
/// A drawing with fewer letters than this is an icon or a badge, unless it is wide.
const FEWEST_LETTERS: usize = 12;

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
        if drawing.amount().text == 0 {
            return;
        }
        let (labels, width) = (labels(drawing), size(drawing, "width"));
        let letters: usize = labels.iter().map(|label| label.amount().text).sum();
        let is_icon = width.is_some_and(|width| width < SMALLEST)
            || letters < FEWEST_LETTERS && width.is_none_or(|width| width < WIDE);
        for label in labels.into_iter().filter(|_| !is_icon) {
            self.writer.gap(Gap::Paragraph);
            self.label(label);
            self.writer.gap(Gap::Paragraph);
        }
    }

    fn label(&mut self, label: Node) {
        for part in label.children() {
            // SVG does not wrap text, so each line is a span with a place of its own.
            if part.tag() == "tspan" && part.attrs().any(|(name, _)| matches!(name, "x" | "y" | "dy")) {
                self.writer.gap(Gap::Space);
            }
            self.node(part);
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

/// The elements that put words on an SVG drawing, in order.
fn labels(part: Node) -> Vec<Node> {
    match part.tag() {
        "text" | "foreignObject" => vec![part],
        // Its later children are for programs that cannot show the first.
        "switch" => part.children().find(|child| child.text().is_none()).map(labels).unwrap_or_default(),
        "svg" | "g" if part.attr("display") != Some("none") => part.children().flat_map(labels).collect(),
        _ => Vec::new(),
    }
}

fn size(picture: Node, side: &str) -> Option<u32> {
    picture.attr(side)?.trim_end_matches("px").parse().ok()
}

fn is_alone_in(image: Node, tag: &str) -> bool {
    image.parent().is_some_and(|outer| outer.tag() == tag && outer.amount().text == 0)
}

/// Whether a picture may tell the reader something, as an icon, a link's picture or a decoration does not.
fn is_figure(image: Node) -> bool {
    let size = |side| size(image, side);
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
