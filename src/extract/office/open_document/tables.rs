//! OpenDocument's tables and sheets, less their hidden rows and columns.

use std::ops::Range;

use super::Parser;
use super::styles::Look;
use crate::extract::document::Block;
use crate::extract::office::Error;
use crate::extract::office::table::{Builder, Span};
use crate::extract::xml::Tag;

/// A sheet ends with a million empty rows, given as one with a count. Filled ones are never so many.
const MOST_REPEATS: usize = 1000;

#[derive(Default)]
struct Table {
    builder: Builder,
    columns: Vec<Columns>,
    /// Pictures and text boxes that lie over a sheet.
    drawn: Vec<Block>,
}

/// Columns that are alike.
struct Columns {
    numbers: Range<usize>,
    is_hidden: bool,
    /// That of the cells that have no style of their own.
    look: Look,
}

impl Table {
    fn column(&self, number: usize) -> Option<&Columns> {
        self.columns.get(self.columns.partition_point(|columns| columns.numbers.end <= number))
    }

    fn shows_any(&self, numbers: Range<usize>) -> bool {
        numbers.take(MOST_REPEATS).any(|number| self.column(number).is_none_or(|column| !column.is_hidden))
    }
}

fn is_hidden(tag: &Tag) -> bool {
    tag.attribute("table:visibility").is_some_and(|visibility| visibility != "visible")
}

fn count(tag: &Tag, attribute: &str) -> usize {
    tag.number::<u32>(attribute).unwrap_or(1) as usize
}

impl Parser<'_, '_, '_> {
    pub(super) fn table(&mut self, tag: &Tag) -> Result<Vec<Block>, Error> {
        let mut table = Table::default();
        self.rows(&mut table)?;
        let content = [table.builder.finish(), table.drawn].concat();
        let name = tag.attribute("table:name").filter(|_| self.is_sheet && !content.is_empty());
        Ok(name
            .map(|name| Block::Heading { level: 2, text: name.into() })
            .into_iter()
            .chain(content)
            .collect())
    }

    fn rows(&mut self, table: &mut Table) -> Result<(), Error> {
        while let Some(tag) = self.next_child()? {
            match tag.name() {
                "table:table-row" => self.styled(&tag, |parser| parser.row(&tag, table))?,
                "table:table-column" => {
                    let first = table.columns.last().map_or(0, |last| last.numbers.end);
                    let look = self
                        .styles
                        .named(&tag.attribute("table:default-cell-style-name").unwrap_or_default());
                    let numbers = first..first + count(&tag, "table:number-columns-repeated");
                    table.columns.push(Columns { numbers, is_hidden: is_hidden(&tag), look });
                    self.skip()?;
                }
                "table:shapes" => table.drawn.extend(self.blocks(None)?),
                _ => self.rows(table)?,
            }
        }
        Ok(())
    }

    fn row(&mut self, tag: &Tag, table: &mut Table) -> Result<(), Error> {
        let cells = self.cells(table, is_hidden(tag))?;
        let is_filled = cells.iter().any(|(content, _)| !content.is_empty());
        for _ in 0..if is_filled { count(tag, "table:number-rows-repeated").min(MOST_REPEATS) } else { 1 } {
            cells.iter().try_for_each(|(content, span)| table.builder.cell(content.clone(), *span))?;
            match is_hidden(tag) {
                true => table.builder.drop_row(),
                false => table.builder.end_row(),
            }
        }
        Ok(())
    }

    fn cells(&mut self, table: &Table, is_row_hidden: bool) -> Result<Vec<(Vec<Block>, Span)>, Error> {
        let (mut cells, mut column, outer) = (Vec::new(), 0, self.look);
        while let Some(tag) = self.next_child()? {
            let [columns, rows, times] = [
                "table:number-columns-spanned",
                "table:number-rows-spanned",
                "table:number-columns-repeated",
            ]
            .map(|attribute| count(&tag, attribute));
            let usual = table
                .column(column)
                .filter(|_| tag.attribute("table:style-name").is_none())
                .map(|it| it.look);
            self.look = usual.unwrap_or_else(|| self.styles.of(&tag)).over(outer);
            // A merged cell is shown if any of it is.
            let content = if is_row_hidden && rows == 1 {
                self.skip().map(|()| Vec::new())
            } else {
                self.blocks(None)
            }?;
            match tag.name() {
                "table:table-cell" if content.is_empty() && times > 1 => {
                    cells.push((content, Span { columns: times, rows: 1 }))
                }
                "table:table-cell" => cells.extend((column..column + times.min(MOST_REPEATS)).map(|first| {
                    let is_shown = table.shows_any(first..first + columns);
                    (if is_shown { content.clone() } else { Vec::new() }, Span { columns, rows })
                })),
                _ => {}
            }
            column += times;
        }
        self.look = outer;
        Ok(cells)
    }
}
