//! OpenDocument's lists, and the numbers of their items and of headings.

use super::{InList, Parser};
use crate::extract::document::Block;
use crate::extract::numbering::Numerals;
use crate::extract::office::Error;
use crate::extract::xml::Tag;

pub const LEVELS: usize = 10;

#[derive(Clone, Default)]
pub struct Level {
    /// `None` for a bullet.
    numerals: Option<Numerals>,
    prefix: String,
    suffix: String,
    /// How many levels' numbers its label shows: 2 for "3.1".
    shown: usize,
    first: u32,
    count: Option<u32>,
}

impl Parser<'_, '_, '_> {
    pub(super) fn list_style(&mut self, name: String) -> Result<(), Error> {
        let mut levels = <[Level; LEVELS]>::default();
        while let Some(tag) = self.next_child()? {
            let text =
                |attribute| tag.attribute(attribute).unwrap_or_default().chars().take(20).collect::<String>();
            let format = text("style:num-format");
            let numerals = (!format.is_empty()).then(|| Numerals::like(&format));
            if let Some(level) =
                tag.number::<usize>("text:level").and_then(|level| levels.get_mut(level.checked_sub(1)?))
            {
                let (prefix, suffix) = (text("style:num-prefix"), text("style:num-suffix"));
                let [shown, first] =
                    ["text:display-levels", "text:start-value"].map(|name| tag.number(name).unwrap_or(1));
                *level = Level { numerals, prefix, suffix, shown, first: first as u32, count: None };
            }
            self.skip()?;
        }
        self.lists.insert(name, levels);
        Ok(())
    }

    pub(super) fn list(&mut self, tag: &Tag, outer: InList, blocks: &mut Vec<Block>) -> Result<(), Error> {
        let own_style = tag.attribute("text:style-name");
        let (style, depth) =
            outer.map_or((own_style.as_deref().unwrap_or("-"), 0), |(style, depth)| (style, depth + 1));
        let continues = ["text:continue-numbering", "text:continue-list"]
            .iter()
            .any(|name| tag.attribute(name).is_some());
        if let Some(levels) = self.lists.get_mut(style).filter(|_| depth == 0 && !continues) {
            levels.iter_mut().for_each(|level| level.count = None);
        }
        while let Some(item) = self.next_child()? {
            let mut content = Vec::new();
            // An item that only holds a deeper list has no number of its own.
            let (mut label, mut indent) = (None, depth);
            while let Some(child) = self.next_child()? {
                if content.is_empty() && child.name() != "text:list" && item.name() == "text:list-item" {
                    label = self.label(style, depth, item.number("text:start-value"));
                    indent = depth.max(self.styles.list_depth(&child).unwrap_or(0));
                }
                self.block(&child, Some((style, depth)), &mut content)?;
            }
            blocks.extend(Block::item(indent, label, content));
        }
        Ok(())
    }

    /// Counts one more item, and gives its label if it has a number.
    pub(super) fn label(&mut self, style: &str, depth: usize, restart: Option<usize>) -> Option<String> {
        let (levels, deeper) = self.lists.get_mut(style)?.split_at_mut_checked(depth.checked_add(1)?)?;
        deeper.iter_mut().for_each(|level| level.count = None);
        let own = levels.last_mut()?;
        own.count = Some(
            restart.map_or(own.count.map_or(own.first, |count| count.saturating_add(1)), |it| it as u32),
        );
        let own = levels.last().filter(|own| own.numerals.is_some())?;
        let shown = &levels[levels.len().saturating_sub(own.shown)..];
        let numbers: Vec<_> =
            shown.iter().filter_map(|it| Some(it.numerals?.write(it.count.unwrap_or(it.first)))).collect();
        Some(format!("{}{}{}", own.prefix, numbers.join("."), own.suffix))
    }
}
