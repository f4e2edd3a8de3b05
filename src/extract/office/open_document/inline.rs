//! The words of an OpenDocument paragraph, and the frames that are anchored among them.

use super::Parser;
use crate::extract::document::{Block, Mark, Prose};
use crate::extract::office::Error;
use crate::extract::office::pictures::Picture;
use crate::extract::office::run::Run;
use crate::extract::xml::{Node, Tag};

/// A length such as "2.5cm", in points.
pub fn points(tag: &Tag, attribute: &str) -> Option<f32> {
    let length = tag.attribute(attribute)?;
    let units = [("cm", 28.35), ("mm", 2.835), ("in", 72.0), ("pt", 1.0)];
    units
        .into_iter()
        .find_map(|(unit, points)| Some(length.strip_suffix(unit)?.parse::<f32>().ok()? * points))
}

impl Parser<'_, '_, '_> {
    /// Text boxes that are anchored in the text go to `framed`.
    pub(super) fn inline(&mut self, prose: &mut Prose, framed: &mut Vec<Block>) -> Result<(), Error> {
        while let Some(node) = self.next()? {
            match node {
                Node::Open(tag) => self.styled(&tag, |parser| parser.span(&tag, prose, framed))?,
                Node::Text(text) => self.words(&text, prose),
                Node::Close => break,
            }
        }
        Ok(())
    }

    fn words(&self, text: &str, prose: &mut Prose) {
        let look = self.look;
        if look.is_hidden == Some(true) {
            return;
        }
        let run = Run {
            ink: look.ink.flatten(),
            background: look.background.flatten(),
            highlight: None,
            size: look.size,
            is_bold: look.is_bold == Some(true),
            is_struck: look.is_struck == Some(true),
            is_raised: look.is_raised == Some(true),
            symbols: look.symbols.flatten(),
            link: None,
        };
        run.write(&text.replace('\n', " "), prose);
    }

    fn span(&mut self, tag: &Tag, prose: &mut Prose, framed: &mut Vec<Block>) -> Result<(), Error> {
        match tag.name() {
            "text:s" => prose.text.push(' '),
            "text:tab" => prose.text.push('\t'),
            "text:line-break" => prose.mark(Mark::LineBreak),
            "text:note" if self.look.is_hidden != Some(true) => {
                self.note_count += 1;
                let number = self.note_count.to_string();
                prose.push_raised(&number);
                self.look = self.paper;
                let note = Block::note(number, self.blocks(None)?);
                self.notes.extend(note);
                return Ok(());
            }
            "text:hidden-text" | "text:hidden-paragraph"
                if tag.attribute("text:is-hidden").is_some_and(|it| it == "true") =>
            {
                self.is_paragraph_hidden |= tag.name() == "text:hidden-paragraph";
                return self.skip();
            }
            name if name == "office:annotation" || name.starts_with("draw:") => {
                return self.block(tag, None, framed);
            }
            _ => {}
        }
        let is_link = tag.attribute("xlink:href").is_some_and(|address| prose.start_link(&address));
        self.inline(prose, framed)?;
        if is_link {
            prose.mark(Mark::End);
        }
        Ok(())
    }

    /// A frame holds a text box, a table or an object, or else pictures of which the first is shown.
    pub(super) fn frame(&mut self, frame: &Tag, blocks: &mut Vec<Block>) -> Result<(), Error> {
        let (before, mut image, mut description) = (blocks.len(), None, Prose::default());
        while let Some(tag) = self.next_child()? {
            match tag.name() {
                "svg:title" | "svg:desc" => {
                    description = Prose::default();
                    self.inline(&mut description, blocks)?;
                    continue;
                }
                "draw:image" => image = image.or(tag.attribute("xlink:href").map(String::from)),
                _ => {}
            }
            self.block(&tag, None, blocks)?;
        }
        if let Some(image) = image.filter(|_| blocks[before..].iter().all(Block::is_blank) && self.is_body) {
            let side = points(frame, "svg:width")
                .zip(points(frame, "svg:height"))
                .map(|(width, height)| width.min(height));
            // A crop is given as lengths, which do not tell us what words are left.
            let is_whole = self.look.is_cropped != Some(true);
            let bytes = is_whole.then(|| self.package.bytes(&image).ok()).flatten().unwrap_or_default();
            blocks.extend(self.pictures.blocks(Picture {
                bytes: &bytes,
                description: Some(description.text),
                side,
                crop: None,
            }));
        }
        Ok(())
    }
}
