//! The floating shapes of a `.docx` file: which cannot be seen, and which may hide some of its text.

use std::ops::Range;

use roxmltree::Node;

use crate::extract::office::boxes::{Area, has_words, is_opaque_rectangle, is_patch};
use crate::extract::office::package::child;
use crate::extract::office::pictures::{EMUS_PER_POINT, is_off_page};

/// Only this many runs on each side of a shape are searched for one that covers it.
const MOST_NEIGHBOURS: usize = 50;
const AXES: [(&str, &str); 2] = [("positionH", "cx"), ("positionV", "cy")];

/// `frame` is the anchor of a drawing, or its place in a line.
pub fn is_unseen(frame: Node) -> bool {
    let is_off = |across: Range<i64>| {
        is_off_page(across.start as f32 / EMUS_PER_POINT, across.end as f32 / EMUS_PER_POINT)
    };
    is_hidden(frame) || span(frame, AXES[0]).is_some_and(is_off) || is_covered(frame) == Some(true)
}

/// The shorter side in points of a shape that may hide words, if `node` is one.
pub fn patch(node: Node) -> Option<f32> {
    match node.tag_name().name() {
        "anchor" if !is_behind_text(node) && !is_unseen(node) && node.descendants().any(is_patch) => {
            let [width, height] = AXES.map(|(_, length)| number(child(node, "extent")?.attribute(length)?));
            Some(width?.min(height?) as f32 / EMUS_PER_POINT)
        }
        // Word 2007's shapes. Later versions write each drawing in this form too, as a fallback.
        "rect" | "roundrect" | "oval" if !node.ancestors().any(|outer| outer.has_tag_name("Fallback")) => {
            let style = node.attribute("style")?;
            let points = |side| {
                style.split(';').find_map(|it| it.strip_prefix(side)?.strip_suffix("pt")?.parse().ok())
            };
            let is_over_text = style.contains("position:absolute") && !style.contains("z-index:-");
            let is_filled = !matches!(node.attribute("filled"), Some("f" | "false"));
            let side = ["width:", "height:"].into_iter().filter_map(points).fold(f32::MAX, f32::min);
            (is_over_text && is_filled && !has_words(node)).then_some(side)
        }
        _ => None,
    }
}

/// Whether an opaque rectangle lies over all of a drawing. Two places can be compared only if they are measured
/// from the same edges and are anchored in one paragraph, as we do not know where pages and paragraphs begin.
fn is_covered(frame: Node) -> Option<bool> {
    let area = |frame: Node| Some(Area([span(frame, AXES[0])?, span(frame, AXES[1])?]));
    let edges =
        |frame: Node| AXES.map(|(axis, _)| Some(child(frame, axis)?.attribute("relativeFrom")?.to_owned()));
    let layer = |frame: Node| (!is_behind_text(frame), frame.attribute("relativeHeight").and_then(number));
    let own = area(frame)?;
    let covers = |other: Node| {
        let shape = child(other, "graphic").and_then(|graphic| child(child(graphic, "graphicData")?, "wsp"));
        shape.is_some_and(is_opaque_rectangle)
            && !is_hidden(other)
            && edges(other) == edges(frame)
            && layer(other) > layer(frame)
            && area(other).is_some_and(|other| other.contains(&own))
    };
    let run = frame.ancestors().find(|outer| outer.has_tag_name("r"))?;
    let runs = run.prev_siblings().take(MOST_NEIGHBOURS).chain(run.next_siblings().take(MOST_NEIGHBOURS));
    let mut parts = runs.flat_map(|run| run.children().take(MOST_NEIGHBOURS));
    Some(parts.any(|part| frame_of(part).is_some_and(covers)))
}

/// The frame of a part of a run that is a drawing, or is a choice between a drawing and its fallback.
pub fn frame_of<'a, 'x>(part: Node<'a, 'x>) -> Option<Node<'a, 'x>> {
    let drawing = child(part, "Choice").map_or(Some(part), |choice| child(choice, "drawing"))?;
    drawing.first_element_child().filter(|_| drawing.has_tag_name("drawing"))
}

fn is_hidden(frame: Node) -> bool {
    child(frame, "docPr").is_some_and(|about| matches!(about.attribute("hidden"), Some("1" | "true")))
}

fn is_behind_text(frame: Node) -> bool {
    matches!(frame.attribute("behindDoc"), Some("1" | "true"))
}

fn span(frame: Node, (axis, length): (&str, &str)) -> Option<Range<i64>> {
    let start = number(child(child(frame, axis)?, "posOffset")?.text()?)?;
    Some(start..start.checked_add(number(child(frame, "extent")?.attribute(length)?)?)?)
}

fn number(text: &str) -> Option<i64> {
    text.trim().parse().ok()
}
