//! Cuts out of PowerPoint's slides what an audience never sees, which office_oxide would read with the rest.

use std::cell::LazyCell;
use std::ops::Range;

use roxmltree::{Document, Node};

use super::boxes::{Area, has_words, is_opaque_rectangle, is_patch};
use super::package::{Package, child, edited};
use super::pictures::Pictures;
use crate::extract::colour::Colour;
use crate::extract::xml::tags;

/// Each shape is compared with every other, so only this many of a slide's are.
const MOST_SHAPES: usize = 500;

/// Nothing if all can be seen, or if the file is at fault: reading it will say how.
pub fn without_unseen(body: &[u8], pictures: &mut Pictures) -> Option<Vec<u8>> {
    let mut package = Package::open(body).ok()?;
    let main = package.main_part();
    let presentation = package.text(&main).ok()?;
    let size = tags(&presentation).find(|tag| tag.local_name() == "sldSz");
    let bounds = Area(
        ["cx", "cy"].map(|side| 0..size.as_ref().and_then(|size| size.number(side)).unwrap_or(i64::MAX)),
    );
    let mut changed = Vec::new();
    for slide in package.relations(&main).into_iter().filter(|relation| relation.kind == "slide") {
        let Ok(xml) = package.text(&slide.part) else { continue };
        let Ok(tree) = Document::parse(&xml) else { continue };
        let is_inherited = tree.descendants().all(|node| !node.has_tag_name("bg"));
        let is_white = LazyCell::new(|| is_inherited && is_white(&mut package, &slide.part));
        let cuts = unseen(&tree, &bounds, &|| *is_white, pictures);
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

/// `None` for a shape that is turned, or that takes its place from the slide's layout.
fn area(shape: Node) -> Option<Area> {
    let transform = shape.children().find_map(|it| child(it, "xfrm")).or(child(shape, "xfrm"))?;
    let number = |part, name| child(transform, part)?.attribute(name)?.parse::<i32>().ok().map(i64::from);
    let span = |start, length| Some(number("off", start)?..number("off", start)? + number("ext", length)?);
    Some(Area([span("x", "cx")?, span("y", "cy")?]))
        .filter(|_| transform.attribute("rot").is_none_or(|turn| turn == "0"))
}

fn is_shape(node: &Node) -> bool {
    matches!(node.tag_name().name(), "sp" | "pic" | "grpSp" | "graphicFrame")
}

/// The bytes of each shape or run that cannot be seen. A shape that may hide only some words is noted in `pictures`.
fn unseen(
    slide: &Document,
    bounds: &Area,
    is_white: &dyn Fn() -> bool,
    pictures: &mut Pictures,
) -> Vec<Range<usize>> {
    // The places of shapes within a group are not the slide's.
    let is_outermost =
        |node: &Node| is_shape(node) && node.parent().is_some_and(|parent| parent.has_tag_name("spTree"));
    let outermost = slide.descendants().filter(is_outermost).filter(|shape| !is_hidden(shape));
    let shapes: Vec<_> = outermost.take(MOST_SHAPES).map(|shape| (shape, area(shape))).collect();
    // A box that moves away in the show reveals what was under it.
    let is_animated = slide.descendants().any(|node| node.has_tag_name("spTgt"));
    let mut cuts: Vec<Node> = slide
        .descendants()
        .filter(|node| (is_shape(node) && is_hidden(node)) || is_transparent_run(node))
        .collect();
    let mut text_areas = Vec::new();
    for (index, (shape, own)) in shapes.iter().enumerate() {
        let may_meet =
            |other: &Option<Area>| own.as_ref().zip(other.as_ref()).is_none_or(|(a, b)| a.meets(b));
        if shape.descendants().any(is_patch) && text_areas.iter().copied().any(may_meet) {
            pictures.note_patch(own.as_ref().map_or(f32::MAX, Area::shorter_side));
        }
        if let Some(own) = own {
            let covers = |(other, area): &(Node, Option<Area>)| {
                area.as_ref().is_some_and(|area| area.contains(own)) && is_opaque_rectangle(*other)
            };
            if !own.meets(bounds) || (!is_animated && shapes[index + 1..].iter().any(covers)) {
                cuts.push(*shape);
                continue;
            }
            let is_alone = || !shapes[..index].iter().flat_map(|(_, area)| area).any(|area| area.meets(own));
            cuts.extend(runs_in_background_colour(*shape, || is_alone() && is_white()));
        }
        text_areas.extend(has_words(*shape).then_some(own));
    }
    cuts.iter().map(Node::range).collect()
}

fn is_hidden(shape: &Node) -> bool {
    let about = shape.first_element_child().and_then(|properties| child(properties, "cNvPr"));
    about.is_some_and(|about| matches!(about.attribute("hidden"), Some("1" | "true")))
}

fn is_transparent_run(node: &Node) -> bool {
    let alpha = || child(child(child(*node, "rPr")?, "solidFill")?.first_element_child()?, "alpha");
    node.has_tag_name("r") && alpha().is_some_and(|alpha| alpha.attribute("val") == Some("0"))
}

fn runs_in_background_colour<'a, 'x>(
    shape: Node<'a, 'x>,
    is_on_white: impl Fn() -> bool,
) -> Vec<Node<'a, 'x>> {
    let Some(properties) = child(shape, "spPr") else { return Vec::new() };
    let is_filled = child(shape, "style").is_some()
        || properties.children().any(|it| it.tag_name().name().ends_with("Fill"));
    let is_clear = child(properties, "noFill").is_some() || !is_filled;
    let is_lost = |ink| fill(properties) == Some(ink) || (ink == WHITE && is_clear && is_on_white());
    let is_plain = |run: &Node| {
        run.children().all(|it| !matches!(it.tag_name().name(), "ln" | "highlight" | "effectLst"))
    };
    let runs = shape.descendants().filter(|node| node.has_tag_name("r"));
    runs.filter(|&run| child(run, "rPr").filter(is_plain).and_then(fill).is_some_and(is_lost)).collect()
}
