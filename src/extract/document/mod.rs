//! The shape that every kind of document is brought to.

mod printer;
mod prose;
mod running;
pub mod title;

use rustc_hash::FxHashSet;
use url::Url;

use super::html::unwrapped;
use super::properties::{Properties, real_title};
use super::{Link, Reading, Region, Style, TextStatus};
use printer::placeholder;
pub use prose::{Mark, Prose};
pub use running::Running;

/// The level of a heading that is only a paragraph in bold.
const BOLD_HEADING: usize = 3;
/// That of Word's own Title style, in points.
const USUAL_TITLE_SIZE: f32 = 28.0;

#[derive(Clone, Debug)]
pub enum Block {
    Heading {
        level: usize,
        text: Prose,
    },
    Paragraph(Prose),
    /// `label` is "1." or "(a)" as the document has it, and `None` for a bullet.
    Item {
        depth: usize,
        label: Option<String>,
        text: Prose,
    },
    /// The first row serves as the header, as Markdown must have one.
    Table(Vec<Row>),
    /// A footnote, to which raised digits in the text refer.
    Note {
        number: String,
        text: Prose,
    },
    /// A picture or chart, with the description that the file gives of it.
    Figure(Option<String>),
    PageStart,
}

#[derive(Clone, Debug, Default)]
pub struct Row {
    /// The paragraphs of each cell.
    pub cells: Vec<Vec<Prose>>,
    pub starts_page: bool,
}

/// An address that a reader can follow, out of any wrapper.
pub fn link_target(address: &str) -> Option<Url> {
    let address = address.trim_matches([' ', '\0']);
    let scheme = if address.starts_with("www.") { "http://" } else { "" };
    let url = Url::parse(&[scheme, address].concat()).ok().map(unwrapped)?;
    matches!(url.scheme(), "http" | "https" | "mailto").then_some(url)
}

/// Adds the links to web addresses that are not yet in a list.
pub fn add_links(links: &mut Vec<Link>, more: impl Iterator<Item = (Url, String)>) {
    let mut known: FxHashSet<String> = links.iter().map(|link| link.url.clone()).collect();
    for (mut url, text) in more.filter(|(url, _)| url.scheme() != "mailto") {
        url.set_fragment(None);
        if known.insert(url.to_string()) {
            links.push(Link {
                url: url.into(),
                text,
                region: Region::Content,
                marked_as_file: false,
                heading: Default::default(),
                is_pager: false,
            });
        }
    }
}

/// The text of a merged cell if it is short enough to repeat in each of its rows, so that they stand alone.
pub fn repeatable(cell: &[Prose]) -> &[Prose] {
    if cell.iter().map(|paragraph| paragraph.text.len()).sum::<usize>() <= 1000 { cell } else { &[] }
}

impl Block {
    /// A paragraph, or a heading: many authors make one by putting a few words in bold.
    pub fn paragraph(text: Prose) -> Self {
        let is_label = text.text.len() < 100 && !text.text.trim_end().ends_with(['.', ',', ';', ':', '…']);
        match is_label && text.is_bold == Some(true) {
            true => Self::Heading { level: BOLD_HEADING, text },
            false => Self::Paragraph(text),
        }
    }

    /// A paragraph in the style that word processors have for a document's title.
    pub fn title(text: Prose) -> Self {
        Self::Heading { level: 1, text: Prose { size: text.size.max(USUAL_TITLE_SIZE), ..text } }
    }

    /// Makes a list item of the first of some blocks. A numbered heading stays a heading.
    pub fn item(depth: usize, label: Option<String>, content: Vec<Self>) -> impl Iterator<Item = Self> {
        let mut content = content.into_iter();
        let first = content.next().map(|first| match first {
            Self::Heading { level, text } if label.is_some() => {
                Self::Heading { level, text: text.labelled(label) }
            }
            Self::Heading { text, .. } | Self::Paragraph(text) => Self::Item { depth, label, text },
            other => other,
        });
        first.into_iter().chain(content)
    }

    /// Makes a footnote of some blocks.
    pub fn note(number: String, content: Vec<Self>) -> Vec<Self> {
        let mut paragraphs = content.into_iter().flat_map(Self::flatten);
        let first = Self::Note { number, text: paragraphs.next().unwrap_or_default() };
        [first].into_iter().chain(paragraphs.map(Self::Paragraph)).collect()
    }

    pub fn proses(&self) -> Vec<&Prose> {
        match self {
            Self::Heading { text, .. }
            | Self::Paragraph(text)
            | Self::Item { text, .. }
            | Self::Note { text, .. } => vec![text],
            Self::Table(rows) => rows.iter().flat_map(|row| &row.cells).flatten().collect(),
            Self::Figure(_) | Self::PageStart => Vec::new(),
        }
    }

    pub fn proses_mut(&mut self) -> Vec<&mut Prose> {
        match self {
            Self::Heading { text, .. }
            | Self::Paragraph(text)
            | Self::Item { text, .. }
            | Self::Note { text, .. } => vec![text],
            Self::Table(rows) => rows.iter_mut().flat_map(|row| &mut row.cells).flatten().collect(),
            Self::Figure(_) | Self::PageStart => Vec::new(),
        }
    }

    pub fn is_blank(&self) -> bool {
        matches!(self, Self::Heading { text, .. } | Self::Paragraph(text) | Self::Item { text, .. } if text.text.trim().is_empty())
    }

    /// The paragraphs that a block comes to inside a table's cell, where there is no structure. Each row
    /// of a nested table is one, with bars between its cells.
    pub fn flatten(self) -> Vec<Prose> {
        match self {
            Self::Item { label, text, .. } => vec![text.labelled(label)],
            Self::Heading { text, .. } | Self::Paragraph(text) | Self::Note { text, .. } => vec![text],
            Self::Table(rows) => {
                let cell = |paragraphs| Prose::joined(paragraphs, ", ");
                rows.into_iter().map(|row| Prose::row(row.cells.into_iter().map(cell))).collect()
            }
            Self::Figure(description) => vec![placeholder(description.as_deref()).into()],
            Self::PageStart => Vec::new(),
        }
    }
}

/// The reading of a document. With no text at all, its status is `no_text_layer`.
pub fn reading(blocks: &[Block], properties: Properties, style: Style) -> Reading {
    let (text, page_starts) = printer::print(blocks, style);
    let (status, detail) = match text.is_empty() {
        true => (TextStatus::NoTextLayer, Some("it holds no text".into())),
        false => (TextStatus::Ok, None),
    };
    let Properties { title, created, modified, language } = properties;
    let stated = title.as_deref().and_then(real_title);
    let title = if stated.as_deref().is_some_and(|title| is_borne_out(title, &text)) {
        stated
    } else {
        opening_heading(blocks).or(stated)
    };
    let mut links = Vec::new();
    add_links(&mut links, blocks.iter().flat_map(Block::proses).flat_map(Prose::links));
    Reading {
        status,
        detail,
        title,
        text,
        page_starts,
        created,
        modified,
        language,
        links,
        ..Reading::default()
    }
}

/// A document that was made from another keeps the old title, whose words then do not open it. A short
/// text may just have no occasion to use them.
fn is_borne_out(title: &str, text: &str) -> bool {
    const OPENING: usize = 1500;
    let opening = text[..text.floor_char_boundary(OPENING)].to_lowercase();
    let title = title.to_lowercase();
    let words = || title.split(|character: char| !character.is_alphanumeric()).filter(|word| word.len() > 3);
    text.len() < OPENING || words().filter(|word| opening.contains(word)).count() * 2 >= words().count()
}

/// The first of the highest headings on the first page, if it comes early enough to be the title.
fn opening_heading(blocks: &[Block]) -> Option<String> {
    let opening = blocks.iter().skip_while(|block| matches!(block, Block::PageStart));
    let headings = opening
        .take_while(|block| !matches!(block, Block::PageStart))
        .filter(|block| !block.is_blank())
        .take(12)
        .filter_map(|block| {
            let Block::Heading { level, text } = block else { return None };
            Some((*level, real_title(&text.text)?))
        });
    headings.min_by_key(|(level, _)| *level).map(|(_, title)| title)
}
