//! Cuts out of PowerPoint's slides what an audience never sees, which office_oxide would read with the rest.

use std::cell::LazyCell;
use std::ops::Range;

use roxmltree::{Document, Node};

use super::package::{Package, child, edited};
use crate::extract::colour::Colour;
use crate::extract::xml::tags;

/// Nothing if all can be seen, or if the file is at fault: reading it will say how.
pub fn without_unseen(body: &[u8]) -> Option<Vec<u8>> {
    let mut package = Package::open(body).ok()?;
    let main = package.main_part();
    let presentation = package.text(&main).ok()?;
    let size = tags(&presentation).find(|tag| tag.local_name() == "sldSz");
    let bounds =
        ["cx", "cy"].map(|side| 0..size.as_ref().and_then(|size| size.number(side)).unwrap_or(i64::MAX));
    let mut changed = Vec::new();
    for slide in package.relations(&main).into_iter().filter(|relation| relation.kind == "slide") {
        let Ok(xml) = package.text(&slide.part) else { continue };
        let Ok(tree) = Document::parse(&xml) else { continue };
        let is_inherited = tree.descendants().all(|node| !node.has_tag_name("bg"));
        let is_white = LazyCell::new(|| is_inherited && is_white(&mut package, &slide.part));
        let cuts = unseen(&tree, &bounds, &|| *is_white);
        let edits = cuts.into_iter().map(|cut| (cut, String::new())).collect();
        changed.extend(edited(&xml, edits).map(|xml| (slide.part.clone(), xml)));
    }
    package.with_parts(&changed)
}

/// Whether the layout and master behind a slide are bare white paper.
fn is_white(package: &mut Package, slide: &str) -> bool {
    let Some(layout) = package.related(slide, "slideLayout") else { return true };
    let master = package.related(&layout, "slideMaster").unwrap_or_default();
    let theme = package.related_text(&master, "theme");
    let light = tags(&theme).skip_while(|tag| tag.local_name() != "lt1").nth(1);
    let light = light.and_then(|tag| Colour::from_hex(&tag.attribute("lastClr").or(tag.attribute("val"))?));
    let is_bare = |xml: String| {
        let is_paint = |node: Node| match node.tag_name().name() {
            "pic" | "blipFill" | "gradFill" | "fillRef" => true,
            "spPr" => child(node, "solidFill").is_some(),
            "bgPr" => fill(node) != Some(WHITE),
            "bgRef" => node.attribute("idx") != Some("1001") || colour(node) != Some(WHITE),
            "clrMap" | "overrideClrMapping" => node.attribute("bg1") != Some("lt1"),
            _ => false,
        };
        Document::parse(&xml).is_ok_and(|tree| !tree.descendants().any(is_paint))
    };
    light == Some(Colour::WHITE) && [layout, master].iter().all(|part| package.text(part).is_ok_and(is_bare))
}

/// A colour as the file names it, so that two can be compared without the theme.
type Named<'a> = &'a str;
const WHITE: Named = "FFFFFF";

/// Only a colour that is not tinted, shaded or seen through.
fn colour<'a>(holder: Node<'a, '_>) -> Option<Named<'a>> {
    let colour = holder.first_element_child().filter(|colour| colour.first_element_child().is_none())?;
    colour.attribute("val").map(|name| if matches!(name, "bg1" | "ffffff" | "white") { WHITE } else { name })
}

fn fill<'a>(properties: Node<'a, '_>) -> Option<Named<'a>> {
    colour(child(properties, "solidFill")?)
}

/// What a shape spans across the slide, and down it.
fn place(shape: Node) -> Option<[Range<i64>; 2]> {
    let transform = shape.children().find_map(|it| child(it, "xfrm")).or(child(shape, "xfrm"))?;
    let number = |part, name| child(transform, part)?.attribute(name)?.parse::<i32>().ok().map(i64::from);
    let span = |start, length| Some(number("off", start)?..number("off", start)? + number("ext", length)?);
    Some([span("x", "cx")?, span("y", "cy")?])
        .filter(|_| transform.attribute("rot").is_none_or(|turn| turn == "0"))
}

fn meet(a: &[Range<i64>; 2], b: &[Range<i64>; 2]) -> bool {
    a.iter().zip(b).all(|(a, b)| a.start <= b.end && b.start <= a.end)
}

/// The bytes of each shape or run that cannot be seen.
fn unseen(slide: &Document, bounds: &[Range<i64>; 2], is_white: &dyn Fn() -> bool) -> Vec<Range<usize>> {
    const MOST_SHAPES: usize = 500;
    let is_shape = |node: &Node| matches!(node.tag_name().name(), "sp" | "pic" | "grpSp" | "graphicFrame");
    // The places of shapes within a group are not the slide's.
    let is_outermost =
        |node: &Node| is_shape(node) && node.parent().is_some_and(|parent| parent.has_tag_name("spTree"));
    let shapes: Vec<_> = slide
        .descendants()
        .filter(is_outermost)
        .take(MOST_SHAPES)
        .map(|shape| (shape, place(shape)))
        .collect();
    let is_animated = slide.descendants().any(|node| node.has_tag_name("spTgt"));
    let mut cuts = Vec::new();
    for (index, (shape, own)) in shapes.iter().enumerate() {
        let Some(own) = own else { continue };
        let covers = |(other, place): &(Node, Option<[Range<i64>; 2]>)| {
            let is_box = |properties: Node| {
                fill(properties).is_some()
                    && child(properties, "prstGeom").is_some_and(|it| it.attribute("prst") == Some("rect"))
            };
            place.as_ref().is_some_and(|place| {
                place.iter().zip(own).all(|(it, own)| it.start <= own.start && own.end <= it.end)
            }) && child(*other, "spPr").is_some_and(is_box)
        };
        if !meet(own, bounds) || !is_animated && shapes[index + 1..].iter().any(covers) {
            cuts.push(shape.range());
        } else if let Some(properties) = child(*shape, "spPr") {
            let is_filled = child(*shape, "style").is_some()
                || properties.children().any(|it| it.tag_name().name().ends_with("Fill"));
            let is_clear = child(properties, "noFill").is_some() || !is_filled;
            let is_alone = || {
                !shapes[..index].iter().any(|(_, place)| place.as_ref().is_some_and(|place| meet(place, own)))
            };
            let is_lost =
                |ink| fill(properties) == Some(ink) || ink == WHITE && is_clear && is_alone() && is_white();
            let is_plain = |run: &Node| {
                run.children().all(|it| !matches!(it.tag_name().name(), "ln" | "highlight" | "effectLst"))
            };
            let runs = shape.descendants().filter(|node| node.has_tag_name("r"));
            cuts.extend(
                runs.filter(|&run| child(run, "rPr").filter(is_plain).and_then(fill).is_some_and(is_lost))
                    .map(|run| run.range()),
            );
        }
    }
    for node in slide.descendants() {
        let holder = |depth| node.ancestors().nth(depth);
        let cut = match node.tag_name().name() {
            "cNvPr" if matches!(node.attribute("hidden"), Some("1" | "true")) => holder(2).filter(is_shape),
            "alpha" if node.attribute("val") == Some("0") => holder(4).filter(|run| run.has_tag_name("r")),
            _ => None,
        };
        cuts.extend(cut.map(|cut| cut.range()));
    }
    cuts
}
