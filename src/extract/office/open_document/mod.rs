//! OpenDocument text, sheets and slides, which all keep their words in `content.xml`.

mod inline;
mod lists;
mod styles;
mod tables;

use rustc_hash::FxHashMap;

use super::package::Package;
use super::pictures::{Pictures, is_off_page};
use super::{Content, Error, NESTING_LIMIT};
use crate::extract::colour::Colour;
use crate::extract::document::{Block, Prose, Running};
use crate::extract::properties::{Properties, language_tag};
use crate::extract::symbols::Symbols;
use crate::extract::xml::{Node, Nodes, Tag, tags};
use inline::points;
use lists::{LEVELS, Level};
use styles::{Look, Styles};

/// The name under which the numbering of headings is kept among the lists.
const OUTLINE: &str = "";

pub fn read(body: &[u8], pictures: &mut Pictures) -> Result<Content, Error> {
    let mut package = Package::open(body)?;
    if package.text("META-INF/manifest.xml").is_ok_and(|manifest| manifest.contains(":encryption-data")) {
        return Err(Error::Encrypted);
    }
    let (content, styles) = (package.text("content.xml")?, package.text("styles.xml").unwrap_or_default());
    let properties = Properties::from_xml(&package.bytes("meta.xml").unwrap_or_default());
    let is_paper_bare = !has_backdrop(&content, false) && !has_backdrop(&styles, true);
    let paper = Look { background: Some(is_paper_bare.then_some(Colour::WHITE)), ..Look::default() };
    let mut parser = Parser {
        nodes: Nodes::of(&styles),
        depth: 0,
        package,
        pictures,
        styles: Styles::default(),
        paper,
        look: paper,
        lists: FxHashMap::default(),
        notes: Vec::new(),
        note_count: 0,
        running: Running::default(),
        page: None,
        is_body: false,
        is_sheet: false,
        is_paragraph_hidden: false,
    };
    // This part has the styles, headers and footers. The body can be read without it.
    let _ = parser.blocks(None);
    (parser.nodes, parser.depth, parser.look, parser.is_body) = (Nodes::of(&content), 0, paper, true);
    let mut blocks = parser.blocks(None)?;
    blocks.append(&mut parser.notes);
    // A sheet shows its headers only when it is printed.
    let blocks = if parser.is_sheet { blocks } else { parser.running.around(blocks) };
    let language = parser.styles.language.as_deref().and_then(language_tag);
    Ok(Content { blocks, properties: Properties { language, ..properties }, loss: None })
}

/// Whether a picture, a shape, a page's colour or a rule for a sheet's cells may lie behind some text.
/// A header's shapes, which are among the styles, are all behind the body.
fn has_backdrop(xml: &str, is_styles: bool) -> bool {
    let is_backdrop = |tag: Tag| match tag.name() {
        "office:presentation" | "calcext:conditional-format" => true,
        "style:background-image" => tag.attribute("xlink:href").is_some(),
        "style:page-layout-properties" | "style:drawing-page-properties" => {
            tag.attribute("fo:background-color").is_some_and(|colour| colour != "transparent")
                || tag.attribute("draw:fill").is_some_and(|fill| fill != "none")
        }
        "style:graphic-properties" => {
            tag.attribute("style:wrap").is_some_and(|wrap| wrap == "run-through")
                && (is_styles || tag.attribute("style:run-through").is_some_and(|it| it == "background"))
        }
        _ => false,
    };
    tags(xml).any(is_backdrop)
}

/// The style and depth of the list that an element is in.
type InList<'s> = Option<(&'s str, usize)>;

struct Parser<'a, 'p, 'o> {
    nodes: Nodes<'a>,
    depth: usize,
    package: Package<'a>,
    pictures: &'a mut Pictures<'p, 'o>,
    styles: Styles,
    /// How text is shown where no style applies, and in the open element.
    paper: Look,
    look: Look,
    lists: FxHashMap<String, [Level; LEVELS]>,
    notes: Vec<Block>,
    note_count: usize,
    running: Running,
    /// The width and height of the largest page, in points.
    page: Option<(f32, f32)>,
    is_body: bool,
    is_sheet: bool,
    is_paragraph_hidden: bool,
}

impl<'a> Parser<'a, '_, '_> {
    /// The next thing in the open element, or `None` at its end.
    fn next(&mut self) -> Result<Option<Node<'a>>, Error> {
        match self.nodes.next().transpose().map_err(Error::damaged)? {
            Some(Node::Open(_)) if self.depth == NESTING_LIMIT => Err(Error::Nesting),
            open @ Some(Node::Open(_)) => {
                self.depth += 1;
                Ok(open)
            }
            Some(Node::Close) | None => {
                self.depth = self.depth.saturating_sub(1);
                Ok(None)
            }
            text => Ok(text),
        }
    }

    fn next_child(&mut self) -> Result<Option<Tag<'a>>, Error> {
        loop {
            match self.next()? {
                Some(Node::Open(tag)) => return Ok(Some(tag)),
                Some(_) => {}
                None => return Ok(None),
            }
        }
    }

    fn skip(&mut self) -> Result<(), Error> {
        while self.next_child()?.is_some() {
            self.skip()?;
        }
        Ok(())
    }

    /// Reads an element's content in the look of its style.
    fn styled<Read>(&mut self, tag: &Tag, read: impl FnOnce(&mut Self) -> Read) -> Read {
        let outer = self.look;
        // A frame or a shape does not take on the look of the paragraph that it is anchored in.
        let is_drawn = tag.name().starts_with("draw:") && tag.name() != "draw:text-box";
        let under = if is_drawn {
            Look { background: Some(None), is_hidden: outer.is_hidden, ..Look::default() }
        } else {
            outer
        };
        self.look = self.styles.of(tag).over(under);
        let content = read(self);
        self.look = outer;
        content
    }

    fn blocks(&mut self, list: InList) -> Result<Vec<Block>, Error> {
        let mut blocks = Vec::new();
        while let Some(tag) = self.next_child()? {
            self.block(&tag, list, &mut blocks)?;
        }
        Ok(blocks)
    }

    fn block(&mut self, tag: &Tag, list: InList, blocks: &mut Vec<Block>) -> Result<(), Error> {
        self.styled(tag, |parser| match parser.is_hidden(tag) {
            true => parser.skip(),
            false => parser.shown_block(tag, list, blocks),
        })
    }

    fn is_hidden(&self, tag: &Tag) -> bool {
        let is =
            |attribute, values: &[&str]| tag.attribute(attribute).is_some_and(|it| values.contains(&&*it));
        let is_off = |start, length, page: f32| {
            points(tag, start)
                .zip(points(tag, length))
                .is_some_and(|(start, length)| start > page || start + length < 0.0)
        };
        let is_drawn = tag.name().starts_with("draw:") && !self.is_sheet;
        let is_on_slide = is_drawn && tag.attribute("text:anchor-type").is_none();
        // A paragraph whose style hides it may have a span that does not.
        self.look.is_hidden == Some(true) && !matches!(tag.name(), "text:p" | "text:h")
            || is("text:display", &["none"])
            || is("text:is-hidden", &["true"])
            || is("presentation:class", &["page-number"])
            || is("style:display", &["false"])
            || ["draw:display", "drawooo:display"].into_iter().any(|name| is(name, &["none", "printer"]))
            || is_drawn
                && points(tag, "svg:x")
                    .zip(points(tag, "svg:width"))
                    .is_some_and(|(left, width)| !is_on_slide && is_off_page(left, left + width))
            || is_on_slide
                && self.page.is_some_and(|(width, height)| {
                    is_off("svg:x", "svg:width", width) || is_off("svg:y", "svg:height", height)
                })
    }

    fn shown_block(&mut self, tag: &Tag, list: InList, blocks: &mut Vec<Block>) -> Result<(), Error> {
        match tag.name() {
            "text:p" | "text:h" => blocks.extend(self.paragraph(tag, list)?),
            "text:list" => self.list(tag, list, blocks)?,
            "text:list-style" => self.list_style(tag.attribute("style:name").unwrap_or_default().into())?,
            "text:outline-style" => self.list_style(OUTLINE.into())?,
            "style:font-face" => {
                let symbols = tag.attribute("svg:font-family").and_then(|family| Symbols::of(&family));
                self.styles.fonts.extend(tag.attribute("style:name").map(String::from).zip(symbols));
                self.skip()?;
            }
            "style:style" | "style:default-style" => self.style(tag)?,
            "style:page-layout-properties" => {
                if let Some((width, height)) = points(tag, "fo:page-width").zip(points(tag, "fo:page-height"))
                {
                    self.page = Some(
                        self.page.map_or((width, height), |page| (page.0.max(width), page.1.max(height))),
                    );
                }
                self.skip()?;
            }
            "style:header" | "style:header-left" | "style:header-first" => {
                self.blocks(None).map(|it| self.running.headers.extend(it))?
            }
            "style:footer" | "style:footer-left" | "style:footer-first" => {
                self.blocks(None).map(|it| self.running.footers.extend(it))?
            }
            "table:table" => blocks.extend(self.table(tag)?),
            "draw:frame" if tag.attribute("presentation:class").is_some_and(|class| class == "title") => {
                let titles = self.blocks(None)?.into_iter().flat_map(Block::flatten);
                blocks.extend(titles.map(|text| Block::Heading { level: 2, text }));
            }
            "draw:frame" => self.frame(tag, blocks)?,
            "draw:rect" | "draw:custom-shape" => {
                let own = self.blocks(None)?;
                if own.iter().all(Block::is_blank)
                    && self.is_body
                    && self.look.background.flatten().is_some_and(Colour::is_black)
                {
                    let [width, height] =
                        ["svg:width", "svg:height"].map(|side| points(tag, side).unwrap_or(0.0));
                    self.pictures.note_patch(width.min(height));
                }
                blocks.extend(own);
            }
            "office:annotation"
            | "text:tracked-changes"
            | "table:content-validations"
            | "svg:title"
            | "svg:desc" => self.skip()?,
            name => {
                self.is_sheet |= name == "office:spreadsheet";
                blocks.extend((name == "draw:page").then_some(Block::PageStart));
                blocks.extend(self.blocks(list)?);
            }
        }
        Ok(())
    }

    /// With the frames that are anchored in it.
    fn paragraph(&mut self, tag: &Tag, list: InList) -> Result<Vec<Block>, Error> {
        let level = tag.number("text:outline-level").unwrap_or(1).max(1);
        let is_heading = tag.name() == "text:h";
        let is_title = self.styles.names(tag).iter().any(|name| name == "Title");
        let label = if is_heading && list.is_none() { self.label(OUTLINE, level - 1, None) } else { None };
        let (mut text, mut blocks) = (Prose::default(), Vec::new());
        self.inline(&mut text, &mut blocks)?;
        if std::mem::take(&mut self.is_paragraph_hidden) {
            return Ok(Vec::new());
        }
        let text = if text.text.trim().is_empty() { text } else { text.labelled(label) };
        let own = match () {
            () if is_title => Block::title(text),
            () if is_heading => Block::Heading { level, text },
            () if list.is_some() || self.is_sheet => Block::Paragraph(text),
            () => Block::paragraph(text),
        };
        blocks.insert(0, own);
        Ok(blocks)
    }
}
