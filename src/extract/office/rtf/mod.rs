//! Rich Text Format, which is often what a file called `.doc` really holds.

mod definitions;
mod format;
mod text;
mod tokens;

use std::sync::LazyLock;

use encoding_rs::{Encoding, WINDOWS_1252};
use memchr::memmem;
use regex::bytes::Regex;
use rustc_hash::FxHashMap;

use super::flow::{Flow, Paragraph};
use super::pictures::Pictures;
use super::word::named_depth;
use super::{Content, Error, NESTING_LIMIT};
use crate::extract::colour::Colour;
use crate::extract::document::{Block, Prose, Running};
use crate::extract::properties::Properties;
use definitions::{Colours, Drawing, Fonts, Row, code_page};
use format::{Destination, Group, Layout, Letters};
use tokens::{Token, Tokens};

const LONGEST_LABEL: usize = 40;

/// The signs of a shape behind the text, or of a page's colour.
static BACKDROP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\\shpfblwtxt1|fBehindDocument\}\s*\{\\sv\s+1|\\background\b").expect("a valid pattern")
});

#[derive(Clone, Copy, Default, PartialEq)]
enum Kind {
    #[default]
    Body,
    Header,
    Footer,
    Note,
    TextBox,
    Title,
}

/// Text that has paragraphs and tables of its own.
#[derive(Default)]
struct Story {
    kind: Kind,
    flow: Flow,
    row: Row,
    /// The paragraph is an item of a list, with this number or else a bullet.
    label: Option<Option<String>>,
}

struct Parser<'a, 'p, 'o> {
    group: Group,
    story: Story,
    outer_stories: Vec<Story>,
    encoding: &'static Encoding,
    fonts: Fonts,
    /// By number, in lower case.
    style_names: FxHashMap<i64, String>,
    colours: Colours,
    /// What lies behind the body, where that is known.
    paper: Option<Colour>,
    has_title_page: bool,
    has_even_pages: bool,
    stand_ins_left: usize,
    /// Bytes and UTF-16 units that are yet to be decoded, as a character may take several.
    bytes: Vec<u8>,
    units: Vec<u16>,
    /// That of the last field.
    instruction: String,
    drawing: Drawing,
    pictures: &'a mut Pictures<'p, 'o>,
    running: Running,
    notes: Vec<Block>,
    note_count: usize,
    title: Option<String>,
}

pub fn read(body: &[u8], pictures: &mut Pictures) -> Result<Content, Error> {
    if !body.trim_ascii_start().starts_with(b"{\\rtf") {
        return Err(Error::damaged("it does not begin as RTF does"));
    }
    let start = Group { stand_ins: 1, ..Group::default() };
    let mut parser = Parser {
        group: start,
        story: Story::default(),
        outer_stories: Vec::new(),
        encoding: WINDOWS_1252,
        fonts: Fonts::default(),
        style_names: FxHashMap::default(),
        colours: Colours(vec![None]),
        paper: (!BACKDROP.is_match(body)).then_some(Colour::WHITE),
        has_title_page: memmem::find(body, br"\titlepg").is_some(),
        has_even_pages: memmem::find(body, br"\facingp").is_some(),
        stand_ins_left: 0,
        bytes: Vec::new(),
        units: Vec::new(),
        instruction: String::new(),
        drawing: Drawing::default(),
        pictures,
        running: Running::default(),
        notes: Vec::new(),
        note_count: 0,
        title: None,
    };
    let mut outer = Vec::new();
    for token in Tokens(body) {
        match token {
            Token::Open if outer.len() == NESTING_LIMIT => return Err(Error::Nesting),
            Token::Open => outer.push(parser.group),
            Token::Close => parser.return_to(outer.pop().unwrap_or(start))?,
            Token::Word(word, number) => parser.word(word, number)?,
            Token::Starred(word) if format::is_read_though_starred(word) => {}
            Token::Starred(_) => parser.enter(Group { destination: Destination::Nowhere, ..parser.group }),
            Token::Byte(byte) => parser.byte(byte),
            Token::Binary(bytes) if parser.group.destination == Destination::Picture => {
                parser.drawing.bytes.extend(bytes)
            }
            Token::Binary(_) => {}
        }
    }
    parser.return_to(start)?;
    parser.end_shape();
    let blocks = parser.running.around([parser.story.flow.finish()?, parser.notes].concat());
    let loss = (!outer.is_empty()).then(|| "it is cut short".into());
    Ok(Content { blocks, properties: Properties { title: parser.title, ..Properties::default() }, loss })
}

impl Parser<'_, '_, '_> {
    fn enter(&mut self, group: Group) {
        self.decode();
        self.group = group;
    }

    fn return_to(&mut self, outer: Group) -> Result<(), Error> {
        self.decode();
        let inner = self.group;
        if inner.in_label && !outer.in_label {
            self.end_label();
        }
        match inner.destination {
            same if same == outer.destination => {}
            Destination::Value => self.drawing.end_property(self.encoding),
            Destination::Picture => {
                let drawing = std::mem::take(&mut self.drawing);
                if outer.is_seen() && drawing.is_seen() && !self.is_running() {
                    self.story.flow.anchored.extend(self.pictures.blocks(drawing.picture()));
                }
            }
            _ => {}
        }
        while self.outer_stories.len() > outer.story {
            self.end_story()?;
        }
        (self.group, self.stand_ins_left) = (outer, 0);
        Ok(())
    }

    fn word(&mut self, word: &str, number: Option<i64>) -> Result<(), Error> {
        let (group, amount) = (self.group, number.unwrap_or(0));
        if let Some(changed) = group.after(word, number) {
            self.enter(changed);
            return Ok(());
        }
        match (group.destination, word) {
            (Destination::Fonts, "fcharset") => {
                self.fonts.entry(group.letters.font).or_default().set_charset(amount)
            }
            (Destination::Colours, _) => self.colours.define(word, amount),
            (Destination::Picture, _) => self.drawing.define(word, amount as f32),
            (Destination::Information, "title") => self.begin_story(Kind::Title, true)?,
            (Destination::Text, "u") => self.unit(amount as u16),
            (Destination::Text, _) => {
                self.decode();
                self.word_in_text(word, amount)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn word_in_text(&mut self, word: &str, amount: i64) -> Result<(), Error> {
        match word {
            "ansicpg" => self.encoding = code_page(amount).unwrap_or(WINDOWS_1252),
            "field" => self.instruction.clear(),
            "shp" | "shppict" => self.end_shape(),
            "shpinst" => {
                // A header's shapes lie behind the body.
                self.paper = self.paper.filter(|_| !self.is_running());
                self.drawing.is_harmless |= self.is_running();
            }
            "header" | "headerr" | "headerl" | "headerf" | "footer" | "footerr" | "footerl" | "footerf" => {
                let is_shown = match &word[6..] {
                    "l" => self.has_even_pages,
                    "f" => self.has_title_page,
                    _ => true,
                };
                self.begin_story(if word.starts_with('h') { Kind::Header } else { Kind::Footer }, is_shown)?;
            }
            "footnote" => self.begin_story(Kind::Note, self.group.is_seen())?,
            "shptxt" => self.begin_story(Kind::TextBox, self.group.is_seen() && self.drawing.is_seen())?,
            "par" | "sect" | "page" => {
                let paragraph = self.paragraph();
                self.story.flow.end_paragraph(paragraph)?;
            }
            "cell" | "nestcell" => {
                let paragraph = Paragraph { nesting: if word == "cell" { 1 } else { 2 }, ..self.paragraph() };
                self.story.flow.end_cell(paragraph)?;
                self.group.layout.nesting = self.group.layout.nesting.max(1);
            }
            "row" => self.story.flow.end_row(&self.story.row.cells),
            "nestrow" => self.story.flow.end_nested_row(),
            _ => {
                self.named_character(word);
                self.drawing.define(word, amount as f32);
                if !self.group.in_nested_row {
                    self.story.row.define(word, amount, &self.colours);
                }
            }
        }
        Ok(())
    }

    fn end_shape(&mut self) {
        std::mem::take(&mut self.drawing).patch().inspect(|side| self.pictures.note_patch(*side));
    }

    fn paragraph(&mut self) -> Paragraph {
        let Layout { nesting, style, list_level, heading_level, .. } = self.group.layout;
        let (style, label) =
            (self.style_names.get(&style).map_or("", |name| name.trim()), self.story.label.take());
        Paragraph {
            nesting,
            heading_level: heading_level.or_else(|| style.strip_prefix("heading ")?.parse().ok()),
            is_title: style == "title",
            list_depth: label.is_some().then(|| list_level.max(named_depth(style).unwrap_or(0))),
            label: label.flatten(),
        }
    }

    /// Takes the paragraph so far for the label of an item, unless it is too long to be one.
    fn end_label(&mut self) {
        if self.story.flow.prose.text.len() <= LONGEST_LABEL {
            let label = self.story.flow.prose.text.trim().to_owned();
            let is_bullet =
                label == "o" || !label.contains(|it: char| it.is_alphanumeric() || "✓✗☐☑☒".contains(it));
            (self.story.flow.prose, self.story.label) =
                (Prose::default(), Some((!is_bullet).then_some(label)));
        }
    }

    fn is_running(&self) -> bool {
        self.outer_stories
            .iter()
            .chain([&self.story])
            .any(|story| matches!(story.kind, Kind::Header | Kind::Footer))
    }

    fn begin_story(&mut self, kind: Kind, is_shown: bool) -> Result<(), Error> {
        if self.outer_stories.len() == NESTING_LIMIT {
            return Err(Error::Nesting);
        }
        if !is_shown {
            self.group.destination = Destination::Nowhere;
            return Ok(());
        }
        self.outer_stories.push(std::mem::replace(&mut self.story, Story { kind, ..Story::default() }));
        self.group = Group {
            letters: Letters { font: self.group.letters.font, ..Letters::default() },
            stand_ins: self.group.stand_ins,
            story: self.outer_stories.len(),
            ..Group::default()
        };
        Ok(())
    }

    fn end_story(&mut self) -> Result<(), Error> {
        let Story { kind, flow, .. } =
            std::mem::replace(&mut self.story, self.outer_stories.pop().unwrap_or_default());
        let blocks = flow.finish()?;
        match kind {
            Kind::Header => self.running.headers.extend(blocks),
            Kind::Footer => self.running.footers.extend(blocks),
            Kind::Title => {
                self.title = blocks.into_iter().flat_map(Block::flatten).next().map(|prose| prose.text)
            }
            Kind::Note => {
                self.note_count += 1;
                self.story.flow.prose.push_raised(&self.note_count.to_string());
                self.notes.extend(Block::note(self.note_count.to_string(), blocks));
            }
            Kind::TextBox | Kind::Body => {
                self.drawing.is_harmless |= !blocks.iter().all(Block::is_blank);
                self.story.flow.anchored.extend(blocks);
            }
        }
        Ok(())
    }
}
