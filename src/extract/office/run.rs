//! A run of text as an office file sets it, and what a reader sees of it.

use crate::extract::colour::{Colour, REDACTED};
use crate::extract::document::{Mark, Prose, link_target};
use crate::extract::symbols::Symbols;

/// Type of this size or less, in points, is a row of specks.
const LARGEST_SPECK: f32 = 1.0;
/// How far back a sign of redaction is looked for, so that a long blacked-out passage takes linear time.
const TAIL_BYTES: usize = 100;

/// The shading of some letters, a paragraph or a cell.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Fill {
    #[default]
    Clear,
    Solid(Colour),
    /// A pattern, a picture, or a colour that we do not work out.
    Unknown,
}

impl Fill {
    /// Its colour, or that of what lies behind it.
    pub fn over(self, behind: Option<Colour>) -> Option<Colour> {
        match self {
            Self::Clear => behind,
            Self::Solid(colour) => Some(colour),
            Self::Unknown => None,
        }
    }
}

/// Whatever is `None` is not known, and hides nothing.
#[derive(Clone, Copy, Default)]
pub struct Run<'a> {
    pub ink: Option<Colour>,
    pub background: Option<Colour>,
    pub highlight: Option<Colour>,
    /// In points.
    pub size: Option<f32>,
    pub is_bold: bool,
    pub is_struck: bool,
    pub is_raised: bool,
    pub symbols: Option<Symbols>,
    pub link: Option<&'a str>,
}

impl Run<'_> {
    pub fn prose(self, text: &str) -> Prose {
        let mut prose = Prose::default();
        self.write(text, &mut prose);
        prose
    }

    pub fn write(self, text: &str, prose: &mut Prose) {
        // Word turns text of no set colour white on dark shading, but not under a highlighter.
        let colours =
            self.ink.or(self.highlight.map(|_| Colour::BLACK)).zip(self.highlight.or(self.background));
        let is_blacked_out = colours.is_some_and(|(ink, background)| ink.is_black() && background.is_black());
        let has_words = !text.trim().is_empty();
        let tail = &prose.text[prose.text.floor_char_boundary(prose.text.len().saturating_sub(TAIL_BYTES))..];
        if is_blacked_out && has_words && !tail.trim_end().ends_with(REDACTED) {
            prose.text.extend([" ", REDACTED]);
        }
        if is_blacked_out
            || colours.is_some_and(|(ink, background)| ink.is_like(background))
            || self.size.is_some_and(|size| size > 0.0 && size <= LARGEST_SPECK)
        {
            return prose.text.extend((!prose.text.ends_with(' ')).then_some(' '));
        }
        if has_words {
            prose.size = prose.size.max(self.size.unwrap_or(0.0));
            prose.is_bold = Some(self.is_bold && prose.is_bold != Some(false));
        }
        let start = prose.text.len();
        match self.symbols {
            _ if self.is_raised => prose.push_raised(text),
            Some(symbols) => prose.push_lines(&symbols.shown(text)),
            None => prose.push_lines(text),
        }
        let mark = match self.is_struck {
            true => Some(Mark::StrikeStart),
            false => self.link.and_then(link_target).map(Mark::LinkStart),
        };
        if let Some(mark) = mark.filter(|_| prose.text.len() > start) {
            prose.enclose(start..prose.text.len(), mark);
        }
    }
}

/// The address in the instruction of a Word field, if the field is a link.
pub fn field_link(instruction: &str) -> Option<&str> {
    let arguments = instruction.trim_start().strip_prefix("HYPERLINK")?;
    arguments.split('"').nth(1).or_else(|| arguments.split_whitespace().next())
}
