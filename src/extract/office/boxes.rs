//! Shapes in `.docx` and `.pptx` files that hide what lies under them.

use std::ops::Range;

use roxmltree::Node;

use super::package::child;
use super::pictures::EMUS_PER_POINT;

/// What a shape spans across the page and down it, in EMUs.
pub struct Area(pub [Range<i64>; 2]);

impl Area {
    pub fn meets(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(own, other)| own.start <= other.end && other.start <= own.end)
    }

    pub fn contains(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(own, other)| own.start <= other.start && other.end <= own.end)
    }

    /// In points.
    pub fn shorter_side(&self) -> f32 {
        let [width, height] = self.0.each_ref().map(|span| span.end - span.start);
        width.min(height) as f32 / EMUS_PER_POINT
    }
}

/// The name of a shape's outline, such as "rect", if it has a fill that cannot be seen through.
fn opaque_outline<'a>(shape: Node<'a, '_>) -> Option<&'a str> {
    let properties = child(shape, "spPr")?;
    let own = properties.children().find(|it| it.tag_name().name().ends_with("Fill"));
    // A shape that was drawn and never coloured is filled from the theme.
    let of_theme = || child(child(shape, "style")?, "fillRef").filter(|it| it.attribute("idx") != Some("0"));
    let fill = own.or_else(of_theme).filter(|fill| !fill.has_tag_name("noFill"))?;
    let is_clear = |it: Node| it.has_tag_name("alpha") && it.attribute("val") != Some("100000");
    child(properties, "prstGeom")?.attribute("prst").filter(|_| !fill.descendants().any(is_clear))
}

/// Whether a shape hides the whole of its area.
pub fn is_opaque_rectangle(shape: Node) -> bool {
    let turn = child(shape, "spPr").and_then(|properties| child(properties, "xfrm")?.attribute("rot"));
    opaque_outline(shape) == Some("rect") && turn.is_none_or(|turn| turn == "0")
}

/// Whether a shape is of the sort that people draw over words: a filled box or oval with no words of its own.
pub fn is_patch(shape: Node) -> bool {
    matches!(opaque_outline(shape), Some("rect" | "roundRect" | "ellipse")) && !has_words(shape)
}

pub fn has_words(shape: Node) -> bool {
    shape
        .descendants()
        .any(|it| it.has_tag_name("t") && it.text().is_some_and(|text| !text.trim().is_empty()))
}
