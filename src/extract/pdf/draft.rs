//! The first pass over a file: all that its text layer gives, page by page.

use url::Url;

use super::content::Interpreter;
use super::file::File;
use super::geometry::Rect;
use super::gibberish::Fonts;
use super::layout::Page;
use super::ligatures::Ligatures;
use super::overlay::Quotation;
use super::sheet::Figure;
use super::tags::Tags;
use super::{Error, attachments, links, metadata, tree};
use crate::extract::Style;
use crate::extract::bundle::Members;
use crate::extract::document::Mark;
use crate::extract::properties::Properties;

/// Why a page shows words that its text layer lacks.
#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    Scan,
    Garbled,
    Picture,
}

#[derive(Default)]
pub struct Draft {
    pub pages: Vec<DraftPage>,
    pub properties: Properties,
    pub attached: Members,
}

#[derive(Default)]
pub struct DraftPage {
    pub layout: Page,
    /// As it is shown, whichever way its text runs.
    pub bounds: Rect,
    /// A fault of the page as a whole.
    pub fault: Option<Fault>,
    pub is_damaged: bool,
    pub has_broken_words: bool,
    /// Each with the words that lead up to it.
    pub figures: Vec<(Figure, Option<Quotation>)>,
    pub struck: Vec<(Mark, Quotation)>,
    pub links: Vec<(Url, Option<Quotation>)>,
}

impl Draft {
    pub fn of(body: &mut [u8], style: Style) -> Result<Self, Error> {
        let file = File::open(body)?;
        let leaves = tree::pages(&file)?;
        let is_markdown = style == Style::Markdown;
        let tags = if is_markdown { Tags::read(&file, &leaves) } else { Tags::default() };
        let mut interpreter = Interpreter::new(&file, style);
        let (mut pages, mut ligatures, mut fonts) = (Vec::new(), Ligatures::default(), Fonts::default());
        for (number, leaf) in leaves.iter().enumerate() {
            let mut sheet = interpreter.draw(leaf)?;
            if number == 0 && attachments::is_dynamic_form(&file, &sheet.letters) {
                return Err(Error::DynamicForm);
            }
            ligatures.mend(&mut sheet);
            fonts.note(number, &sheet);
            let figures = std::mem::take(&mut sheet.figures).into_iter();
            let lead_up = |figure: &Figure| is_markdown.then(|| links::lead_up(&sheet, figure.bounds))?;
            pages.push(DraftPage {
                layout: tags.arrange(number, &sheet),
                bounds: sheet.bounds,
                fault: sheet
                    .is_garbled()
                    .then_some(Fault::Garbled)
                    .or(sheet.is_scan().then_some(Fault::Scan)),
                is_damaged: file.take_damage(),
                has_broken_words: sheet.losses.has_words(),
                figures: figures
                    .map(|figure| (lead_up(&figure), figure))
                    .map(|(words, figure)| (figure, words))
                    .collect(),
                struck: if is_markdown { links::struck(&sheet).collect() } else { Vec::new() },
                links: if is_markdown { links::of_page(&file, leaf, &sheet) } else { Vec::new() },
            });
        }
        fonts.garbled_pages().for_each(|number| pages[number].fault = Some(Fault::Garbled));
        let (properties, attached) = (metadata::read(&file), attachments::members(&file, &leaves));
        if attachments::is_portfolio(&file) && !attached.is_empty() {
            pages.clear();
        }
        Ok(Self { pages, properties, attached })
    }
}
