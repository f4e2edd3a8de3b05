//! Gives office_oxide a copy of a `.docx` file without what it would misread.
//!
//! It reads the pictures and text boxes of hidden runs, transparent text and deleted rows, and counts deleted
//! items. It also ignores `w:gridBefore`, which would put a row's cells under the wrong headers, the
//! colour of a run's solid shading, and a highlighter on shaded text. It gives a run's shading as a highlighter.

use std::ops::Range;

use roxmltree::{Document, Node};

use super::drawings;
use crate::extract::colour::Colour;
use crate::extract::office::package::{Package, child, edited};
use crate::extract::office::pictures::Pictures;

/// A part with none of these needs no change.
const SIGNS: [&str; 12] = [
    "gridBefore",
    "vanish",
    ":del ",
    "hidden",
    "textFill",
    ":anchor ",
    ":pict",
    "moveFrom",
    "\"solid\"",
    "hRule=\"exact",
    ":highlight ",
    "fill=\"000000",
];
/// Stands for black shading, so that pure black is left to mean a highlighter.
const BLACK_SHADING: Colour = Colour([1; 3]);
/// A row that is fixed at this height or less, in twentieths of a point, shows nothing.
const TALLEST_SLIT: u32 = 20;

/// Nothing if no change is needed, or if the file is at fault: reading it will say how.
pub fn tidied(body: &[u8], pictures: &mut Pictures) -> Option<Vec<u8>> {
    let mut package = Package::open(body).ok()?;
    let main = package.main_part();
    let sets_text = |kind: &str| matches!(kind, "header" | "footer" | "footnotes" | "endnotes" | "styles");
    let others = package.relations(&main).into_iter().filter(|it| sets_text(&it.kind)).map(|it| it.part);
    let tidy = |part: String| {
        let xml = package.text(&part).ok().filter(|xml| SIGNS.iter().any(|sign| xml.contains(sign)))?;
        let tree = Document::parse(&xml).ok()?;
        // A header's shapes lie behind the body.
        let body = tree.descendants().filter(|_| tree.root_element().has_tag_name("document"));
        body.filter_map(drawings::patch).for_each(|side| pictures.note_patch(side));
        let edits = tree.descendants().filter_map(edit).collect();
        Some((part, edited(&xml, edits)?))
    };
    let changed: Vec<_> = others.chain([main]).filter_map(tidy).collect();
    package.with_parts(&changed)
}

fn edit(node: Node) -> Option<(Range<usize>, String)> {
    let is_unseen = match node.tag_name().name() {
        "trPr" => {
            let columns =
                value(child(node, "gridBefore")?)?.parse::<u8>().ok().filter(|&columns| columns > 0)?;
            let filler = format!(r#"<w:tc><w:tcPr><w:gridSpan w:val="{columns}"/></w:tcPr><w:p/></w:tc>"#);
            let is_current = node.parent()?.has_tag_name("tr");
            return is_current.then(|| (node.range().end..node.range().end, filler));
        }
        "tr" => child(child(node, "trPr")?, "del").is_some() || is_slit(node)?,
        // A highlighter covers any shading, which text that was pasted from the web nearly always has.
        "shd" if is_highlighted(node.parent()?) => true,
        // It covers a style's shading too.
        "highlight" if is_highlighted(node.parent()?) => {
            return Some((
                node.range().end..node.range().end,
                r#"<w:shd w:val="clear" w:fill="auto"/>"#.into(),
            ));
        }
        "shd" => return Some((node.range(), as_fill(node)?)),
        "p" => is_unseen_paragraph(node)?,
        "r" => is_unseen_run(node),
        "drawing" | "AlternateContent" => drawings::is_unseen(drawings::frame_of(node)?),
        "pict" => node
            .children()
            .any(|shape| shape.attribute("style").is_some_and(|it| it.contains("visibility:hidden"))),
        _ => false,
    };
    is_unseen.then(|| (node.range(), String::new()))
}

fn value<'a>(node: Node<'a, '_>) -> Option<&'a str> {
    attribute(node, "val")
}

fn attribute<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    node.attributes().find(|attribute| attribute.name() == name).map(|attribute| attribute.value())
}

/// A run's shading as a plain fill. A solid pattern covers its own.
fn as_fill(shading: Node) -> Option<String> {
    shading.parent().filter(|own| own.has_tag_name("rPr"))?;
    let colour = |name| attribute(shading, name).and_then(Colour::from_hex);
    let shown = match value(shading) {
        Some("solid") => colour("color").unwrap_or(Colour::BLACK),
        _ => colour("fill").filter(|fill| *fill == Colour::BLACK)?,
    };
    Some(fill(if shown == Colour::BLACK { BLACK_SHADING } else { shown }))
}

fn fill(Colour([red, green, blue]): Colour) -> String {
    format!(r#"<w:shd w:val="clear" w:fill="{red:02X}{green:02X}{blue:02X}"/>"#)
}

fn is_highlighted(properties: Node) -> bool {
    child(properties, "highlight").and_then(value).is_some_and(|colour| colour != "none")
}

/// Whether a row is too low to show its text. A merged cell or a floating shape reaches beyond its row.
fn is_slit(row: Node) -> Option<bool> {
    let height = child(child(row, "trPr")?, "trHeight")?;
    Some(
        attribute(height, "hRule") == Some("exact")
            && (1..=TALLEST_SLIT).contains(&value(height)?.parse::<u32>().ok()?)
            && !row.descendants().any(|it| matches!(it.tag_name().name(), "vMerge" | "anchor" | "pict")),
    )
}

fn is_hidden(properties: Node) -> bool {
    child(properties, "vanish").is_some_and(|switch| !matches!(value(switch), Some("0" | "false" | "off")))
}

fn is_unseen_run(run: Node) -> bool {
    // Word's alpha is how transparent a colour is, in thousandths of a per cent.
    let is_clear =
        |it: Node| it.has_tag_name("noFill") || it.has_tag_name("alpha") && value(it) == Some("100000");
    let shows = |effect: Node| !effect.descendants().any(is_clear);
    // A field's marks are needed to tell its instruction from its result.
    child(run, "fldChar").is_none()
        && child(run, "instrText").is_none()
        && child(run, "rPr").is_some_and(|own| {
            is_hidden(own)
                || child(own, "textFill")
                    .is_some_and(|fill| !shows(fill) && child(fill, "gradFill").is_none())
                    && !child(own, "textOutline").is_some_and(shows)
        })
}

/// One that has lost its mark and all its runs. A cell or a section cannot do without its last.
fn is_unseen_paragraph(paragraph: Node) -> Option<bool> {
    let own = child(paragraph, "pPr").filter(|&own| child(own, "sectPr").is_none())?;
    let mark = child(own, "rPr")?;
    let is_gone = |node: Node| match node.tag_name().name() {
        "r" => is_unseen_run(node),
        name => matches!(name, "pPr" | "del" | "moveFrom") || node.first_element_child().is_none(),
    };
    Some(
        (is_hidden(mark) || child(mark, "del").or(child(mark, "moveFrom")).is_some())
            && paragraph.children().all(is_gone)
            && paragraph.next_sibling_element().is_some(),
    )
}
