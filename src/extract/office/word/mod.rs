//! What a `.docx` file says that office_oxide's account of it leaves out.

mod counter;
mod drawings;
mod labels;
mod tidy;

use office_oxide::docx::DocxDocument;

pub use labels::{Facts, LEVELS, Labels, Level, List};
pub use tidy::tidied;

use super::package::Package;
use crate::extract::colour::Colour;
use crate::extract::xml::{Tag, tags};

/// The depth that a style's name gives. "List Bullet 2" is the first level of a list of its own, but is set further in.
pub fn named_depth(style: &str) -> Option<usize> {
    let (family, level) = style.rsplit_once(' ')?;
    level.parse::<usize>().ok().filter(|_| family.to_lowercase().starts_with("list"))?.checked_sub(1)
}

#[derive(Default)]
pub struct Supplement {
    pub labels: Labels,
    /// No picture, shape or page colour lies behind the text, so white words cannot be seen.
    pub is_paper_bare: bool,
    /// A cell with no shading of its own has none from its table either.
    pub are_tables_bare: bool,
    pub language: Option<String>,
}

impl Supplement {
    pub fn of(document: &DocxDocument, body: &[u8]) -> Self {
        let Ok(mut package) = Package::open(body) else { return Self::default() };
        let main = package.main_part();
        let xml = package.text(&main).unwrap_or_default();
        let running =
            package.relations(&main).into_iter().filter(|it| matches!(&*it.kind, "header" | "footer"));
        let is_paper_bare = !has_backdrop(&xml, false)
            && !running.flat_map(|it| package.text(&it.part)).any(|xml| has_backdrop(&xml, true));
        let styles = package.related_text(&main, "styles");
        let language = tags(&styles)
            .find(|tag| tag.name() == "w:lang")
            .and_then(|tag| Some(tag.attribute("w:val")?.into()));
        let labels = counter::count(document, &package.related_text(&main, "numbering"));
        Self { labels, is_paper_bare, are_tables_bare: !has_shaded_table(&xml), language }
    }
}

fn is_coloured(tag: &Tag, attribute: &str) -> bool {
    tag.attribute(attribute).and_then(|it| Colour::from_hex(&it)).is_some_and(|it| !it.is_like(Colour::WHITE))
}

/// Text runs over a shape that is behind it and does not push it aside. A header's shapes are all behind.
fn has_backdrop(xml: &str, is_running: bool) -> bool {
    let mut is_behind = false;
    tags(xml).any(|tag| match tag.name() {
        "wp:anchor" => {
            is_behind = is_running || matches!(tag.attribute("behindDoc").as_deref(), Some("1" | "true"));
            false
        }
        "wp:wrapNone" => is_behind,
        "w:background" => is_coloured(&tag, "w:color"),
        "v:background" => true,
        name => {
            name.starts_with("v:")
                && tag.attribute("style").is_some_and(|style| style.contains("z-index:-"))
                && tag.attribute("id").is_none_or(|id| !id.starts_with("PowerPlusWaterMark"))
        }
    })
}

fn has_shaded_table(xml: &str) -> bool {
    let mut is_about_table = false;
    tags(xml).any(|tag| match tag.name() {
        "w:tblPr" | "w:tblPrEx" | "w:tc" => {
            is_about_table = tag.name() != "w:tc";
            false
        }
        "w:shd" => is_about_table && (is_coloured(&tag, "w:fill") || is_coloured(&tag, "w:color")),
        "w:tblStyle" => tag
            .attribute("w:val")
            .is_some_and(|style| !style.starts_with("TableGrid") && !style.starts_with("TableNormal")),
        _ => false,
    })
}
