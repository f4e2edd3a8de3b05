//! What a reader cannot see, and what is struck out. Where the page leaves any doubt, the text is seen.

use super::css::{Colour, Declared, Sheets, VARIES};
use super::outline::{Node, Outline};
use super::panels::Panels;

/// No screen reaches this many pixels to the left of the page, or above it.
const FAR: f32 = 900.0;
/// A transform that moves an element this many pixels puts it away. Less may be the start of a slide.
const FAR_SHIFT: f32 = 5000.0;
/// Colours that differ by no more than this in each channel look the same.
const ALIKE: u8 = 8;
/// More transparent elements than this are an effect.
const MOST_CLEAR: usize = 5;
/// The classes by which common style sheets keep words for screen readers.
const SPOKEN_CLASSES: &[&str] = &[
    "sr-only",
    "visually-hidden",
    "visuallyhidden",
    "screen-reader-text",
    "element-invisible",
    "show-for-sr",
    "screen-reader-only",
    "hidden-accessible",
    "hidden-visually",
    "assistive-text",
];
/// And those by which they hide an element.
const HIDING_CLASSES: &[&str] = &["hidden", "d-none", "is-hidden", "w-condition-invisible"];
const MOVING_CLASSES: &[&str] = &["anim", "fade", "reveal", "slide", "wow", "appear"];

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Sight {
    #[default]
    Seen,
    Struck,
    /// Not laid out, though a script could show it.
    Folded,
    /// Off the screen, transparent, or in its background's colour.
    Concealed,
    /// Inside a block that has no content, such as a menu, where it does not matter.
    Unexamined,
}

/// What text takes from the elements round it. `None` is a colour that we do not know.
#[derive(Clone, Copy)]
struct Ink {
    colour: Option<Colour>,
    background: Option<Colour>,
    is_tiny: bool,
    /// Under `visibility: hidden`, which an element inside can undo.
    is_veiled: bool,
}

impl Ink {
    const UNKNOWN: Self = Self { colour: None, background: None, is_tiny: false, is_veiled: false };
    const PLAIN: Self = Self {
        colour: Some(Colour::Solid([0; 3])),
        background: Some(Colour::Solid([255; 3])),
        is_tiny: false,
        is_veiled: false,
    };

    fn within(self, node: Node, style: &Declared, sheets: &Sheets) -> Self {
        let is_plain = matches!(node.tag(), "p" | "span" | "font" | "b" | "strong" | "i" | "em")
            && node.attr("class").or(node.attr("id")).is_none();
        let mut ink = if sheets.is_partial && !is_plain { Self::UNKNOWN } else { self };
        // What is placed by hand may lie over a picture.
        if matches!(style.get("position"), Some("absolute" | "fixed" | VARIES))
            || node.attr("background").is_some()
        {
            ink.background = None;
        }
        match style.get("color").or(node.attr("color")).or(node.attr("text").filter(|_| node.tag() == "body"))
        {
            Some(colour) => ink.colour = Colour::parse(colour),
            None if node.tag() == "a" => ink.colour = None,
            None => {}
        }
        let stated =
            style.last_of(&["background", "background-color"]).or(node.attr("bgcolor")).map(Colour::parse);
        ink.background =
            stated.filter(|colour| *colour != Some(Colour::Transparent)).unwrap_or(ink.background);
        if let Some(fill) = style.get("-webkit-text-fill-color") {
            // A background that we do not know may be a gradient that is cut to the letters.
            ink.colour =
                Colour::parse(fill).filter(|fill| *fill == Colour::Transparent && ink.background.is_some());
            ink.background = ink.colour.and(ink.background);
        }
        let outlines = [
            "background-image",
            "background-clip",
            "text-shadow",
            "-webkit-text-stroke",
            "-webkit-text-stroke-width",
            "-webkit-background-clip",
        ];
        if style.last_of(&outlines).is_some_and(|value| value != "none")
            || stated == Some(None) && ink.colour == Some(Colour::Transparent)
        {
            (ink.colour, ink.background) = (None, None);
        }
        if style.get("font-size").is_some() {
            ink.is_tiny = style.pixels("font-size").is_some_and(|size| size <= 1.0);
        }
        ink
    }

    fn is_invisible(self) -> bool {
        self.is_tiny
            || match (self.colour, self.background) {
                (Some(Colour::Transparent), _) => true,
                (Some(Colour::Solid(ink)), Some(Colour::Solid(paper))) => {
                    ink.iter().zip(paper).all(|(ink, paper)| ink.abs_diff(paper) <= ALIKE)
                }
                _ => false,
            }
    }
}

/// How each node looks. All that is in a hidden element is hidden, but only the outermost is `Struck`.
/// An element under `visibility: hidden` counts as seen if it holds one that is visible.
/// `is_essential` says which elements hold the page itself, which a script hides only while it loads.
pub fn survey(outline: &Outline, is_content: &[bool], is_essential: impl Fn(Node) -> bool) -> Vec<Sight> {
    let (sheets, panels) = (Sheets::of(outline), Panels::of(outline));
    // Some site builders start every section clear, and fade it in as it is scrolled to.
    let is_faded = |node: &Node| {
        node.attr("style").is_some_and(|style| style.contains("opacity")) && is_clear(&sheets.declared(*node))
    };
    let fades_in = outline.elements().filter(is_faded).nth(MOST_CLEAR).is_some();
    let end = outline.root().end();
    let (mut sights, mut inks) = (vec![Sight::Seen; end], vec![Ink::PLAIN; end]);
    let (mut next, mut struck_until) = (0, 0);
    let mut content = (0..end).filter(|index| is_content[*index]).peekable();
    while next < end {
        let node = outline.node(next);
        next += 1;
        let outer = node.parent().map_or(Ink::PLAIN, |parent| inks[parent.index]);
        if node.text().is_some() {
            if outer.is_veiled {
                sights[node.index] = Sight::Folded;
            } else if outer.is_invisible() && node.amount().text > 0 {
                sights[node.index] = Sight::Concealed;
            }
            continue;
        }
        let style = sheets.declared(node);
        let is_veiled = match style.get("visibility") {
            Some("hidden" | "collapse") => {
                outer.is_veiled || !is_moving(node, &style) && !panels.can_open(node) && !is_essential(node)
            }
            Some("visible" | "initial" | VARIES) => false,
            _ => outer.is_veiled,
        };
        inks[node.index] = Ink { is_veiled, ..outer.within(node, &style, &sheets) };
        let hidden =
            if is_out_of_sight(node, &style) || !fades_in && is_clear(&style) && !is_moving(node, &style) {
                (!is_only_name(node) && !panels.is_marked(node)).then_some(Sight::Concealed)
            } else {
                (is_folded(node, &style) && !panels.can_open(node)).then_some(Sight::Folded)
            };
        if let Some(sight) = hidden.filter(|_| !is_essential(node)) {
            sights[node.index..node.end()].fill(sight);
            next = node.end();
        } else if is_veiled {
            sights[node.index] = Sight::Folded;
        } else {
            if outer.is_veiled {
                for holder in node.ancestors() {
                    if sights[holder.index] != Sight::Folded {
                        break;
                    }
                    sights[holder.index] = Sight::Seen;
                }
            }
            if node.index >= struck_until && is_struck(node, &style) {
                sights[node.index] = Sight::Struck;
                struck_until = node.end();
            }
        }
        while content.next_if(|index| *index < node.index).is_some() {}
        if node.is_block() && !content.peek().is_some_and(|index| node.holds(*index)) {
            sights[next..node.end()].fill(Sight::Unexamined);
            next = node.end();
        }
    }
    sights
}

fn classes(node: Node<'_>) -> impl Iterator<Item = &str> {
    node.attr("class").unwrap_or_default().split_ascii_whitespace()
}

fn is_struck(node: Node, style: &Declared) -> bool {
    match style.last_of(&["text-decoration", "text-decoration-line"]) {
        Some(lines) if lines.contains("line-through") => true,
        _ => matches!(node.tag(), "del" | "s" | "strike"),
    }
}

fn is_folded(node: Node, style: &Declared) -> bool {
    // As in `hidden md:block` and `d-none d-lg-flex`.
    let shows_on_wide_screens =
        |class: &str| class.contains([':']) || class.starts_with("d-") && !class.ends_with("none");
    let is_by_class = classes(node).any(|class| HIDING_CLASSES.contains(&class))
        && !classes(node).any(shows_on_wide_screens);
    let is_flat = ["height", "max-height", "width"].iter().any(|side| style.pixels(side) == Some(0.0))
        && is_cropped(style);
    let is_marked = node.attr("hidden").is_some_and(|state| state != "until-found");
    style.get("display").map_or(is_marked || is_by_class, |display| display == "none")
        || style.get("content-visibility") == Some("hidden")
        || is_flat
        || style.get("transform").is_some_and(|transform| is_transformed_away(node, transform))
            // With an opacity, it is the first frame of an entrance.
            && style.get("opacity").is_none()
            && !is_animated(node, style)
}

fn is_transformed_away(node: Node, transform: &str) -> bool {
    // A carousel's track is shifted far to show its later slides.
    let is_a_track = || node.children().filter(|child| child.text().is_none()).nth(1).is_some();
    transform.split(')').filter_map(|step| step.trim().split_once('(')).any(|(function, arguments)| {
        let mut numbers = arguments
            .split(',')
            .filter_map(|number| number.trim().trim_end_matches("px").parse::<f32>().ok());
        match function {
            "scale" | "scalex" | "scaley" => numbers.any(|factor| factor == 0.0),
            "translate" | "translatex" | "translatey" => {
                numbers.any(|shift| shift <= -FAR_SHIFT) && !is_a_track()
            }
            _ => false,
        }
    })
}

fn is_cropped(style: &Declared) -> bool {
    matches!(style.get("overflow"), Some("hidden" | "clip"))
}

fn is_out_of_sight(node: Node, style: &Declared) -> bool {
    let is_far =
        |sides: &[&str]| sides.iter().any(|side| style.pixels(side).is_some_and(|offset| offset <= -FAR));
    let is_placed = matches!(style.get("position"), Some("absolute" | "fixed" | "relative"));
    let is_a_dot =
        ["width", "height"].iter().all(|side| style.pixels(side) == Some(1.0)) && is_cropped(style);
    let is_clipped = style.get("clip").and_then(|shape| shape.strip_prefix("rect(")).is_some_and(|sides| {
        sides.split([' ', ',', ')']).all(|side| matches!(side, "" | "0" | "0px" | "1px"))
    }) || matches!(style.get("clip-path"), Some("inset(50%)" | "inset(100%)" | "circle(0)"));
    let is_away = is_placed && is_far(&["left", "top", "right"])
        || is_far(&["text-indent", "margin-left", "margin-top"]);
    // An unknown prefix may undo the class at some width, so it is not trusted to hide links.
    let is_a_namespace = |prefix: &str| {
        matches!(prefix, "" | "govuk-" | "nhsuk-u-" | "u-")
            || node.amount().links == 0
                && prefix.ends_with(['-', '_'])
                && !prefix.contains(':')
                && !prefix.ends_with("not-")
    };
    let is_spoken = classes(node).any(|class| {
        SPOKEN_CLASSES.iter().any(|known| class.strip_suffix(known).is_some_and(is_a_namespace))
    });
    is_spoken || is_a_dot || is_clipped || is_away && !is_moving(node, style)
}

fn is_clear(style: &Declared) -> bool {
    let filtered = style.get("filter").and_then(|filter| filter.strip_prefix("opacity(")?.strip_suffix(')'));
    [style.get("opacity"), filtered]
        .into_iter()
        .filter_map(|opacity| opacity?.trim_end_matches('%').parse::<f32>().ok())
        .any(|opacity| opacity < 0.05)
}

/// Whether it waits to fade or slide in.
fn is_moving(node: Node, style: &Declared) -> bool {
    style.get("transform").is_some() || is_animated(node, style)
}

fn is_animated(node: Node, style: &Declared) -> bool {
    style.last_of(&["transition", "transition-duration", "animation", "animation-name"]).is_some()
        || node.attrs().any(|(name, _)| name.starts_with("data-"))
        || classes(node).any(|class| MOVING_CLASSES.iter().any(|word| class.contains(word)))
}

/// Whether words for screen readers are all that an icon's link or cell, or a table's head, has to say.
fn is_only_name(node: Node) -> bool {
    let mut alone_in = node.ancestors().take(3).take_while(|outer| outer.amount().text == node.amount().text);
    node.amount().text < 100
        && (matches!(node.tag(), "thead" | "th")
            || alone_in.any(|outer| matches!(outer.tag(), "a" | "td" | "th")))
}
