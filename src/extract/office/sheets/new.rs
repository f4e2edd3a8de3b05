//! The sheets of an `.xlsx` file.

use office_oxide::core::theme::{ColorRef, Theme};
use office_oxide::xlsx::{Cell, CellRef, CellValue, HyperlinkTarget, SheetState, Worksheet, XlsxDocument};
use rustc_hash::FxHashMap;

use super::{COLUMNS, Hidden, Place, Sheet, as_formatted, paragraphs};
use crate::extract::colour::Colour;
use crate::extract::document::Prose;
use crate::extract::office::package::Package;
use crate::extract::office::pictures::{EMUS_PER_POINT, Picture, Pictures};
use crate::extract::office::run::Run;
use crate::extract::xml::{Node, Nodes, Tag, tags};

pub fn sheets(book: &XlsxDocument, body: &[u8], pictures: &mut Pictures) -> Vec<Sheet> {
    let Ok(mut package) = Package::open(body) else { return Vec::new() };
    let main = package.main_part();
    let parts: FxHashMap<String, String> =
        package.relations(&main).into_iter().map(|it| (it.id, it.part)).collect();
    let theme = Theme::parse(package.related_text(&main, "theme").as_bytes()).ok();
    let workbook =
        Workbook { book, theme, partly_struck: partly_struck(&package.related_text(&main, "sharedStrings")) };
    let sheet = |sheet: &Worksheet| {
        let part =
            book.workbook.sheets.iter().find(|it| it.name == sheet.name).and_then(|it| parts.get(&it.rel_id));
        let xml = part.and_then(|part| package.text(part).ok()).unwrap_or_default();
        let mut own = Sheet { hidden: hidden(&xml), ..workbook.sheet(sheet, &partly_struck(&xml)) };
        for image in sheet.images.iter() {
            let side =
                Some(image.cx_emu.min(image.cy_emu) as f32 / EMUS_PER_POINT).filter(|&side| side > 0.0);
            let description = image.alt_text.clone();
            own.drawn.extend(pictures.blocks(Picture { bytes: &image.data, description, side, crop: None }));
        }
        own
    };
    book.worksheets.iter().filter(|sheet| sheet.state == SheetState::Visible).map(sheet).collect()
}

fn hidden(xml: &str) -> Hidden {
    let is_hidden = |tag: &Tag, size| {
        matches!(tag.attribute("hidden").as_deref(), Some("1" | "true")) || tag.number(size) == Some(0.0)
    };
    let (mut hidden, mut row) = (Hidden::default(), 0);
    for tag in tags(xml) {
        match tag.local_name() {
            "row" => {
                row = tag.number("r").unwrap_or(usize::saturating_add(row, 1));
                hidden.rows.extend(usize::checked_sub(row, 1).filter(|_| is_hidden(&tag, "ht")));
            }
            "col" if is_hidden(&tag, "width") && hidden.columns.len() < COLUMNS => {
                let [first, last] = ["min", "max"].map(|end| tag.number(end).unwrap_or(1).clamp(1, COLUMNS));
                hidden.columns.extend(first - 1..last);
            }
            _ => {}
        }
    }
    hidden
}

/// A shared string's number, or the cell that has a string of its own.
#[derive(PartialEq, Eq, Hash)]
enum Holder {
    Shared(u32),
    Cell(Place),
}

/// The strings in a part that have a run struck out.
fn partly_struck(xml: &str) -> FxHashMap<Holder, Prose> {
    let mut strings = Vec::<(Holder, Vec<(bool, String)>)>::new();
    let mut is_text = false;
    for node in Nodes::of(if xml.contains("strike") { xml } else { "" }).map_while(Result::ok) {
        let run = strings.last_mut().and_then(|(_, runs)| runs.last_mut());
        match (node, run) {
            (Node::Open(tag), run) => {
                is_text = tag.local_name() == "t";
                match (tag.local_name(), run) {
                    ("si", _) => strings.push((Holder::Shared(strings.len() as u32), Vec::new())),
                    ("c", _) => strings.extend(
                        tag.attribute("r")
                            .and_then(|it| CellRef::parse(&it))
                            .map(|it| (Holder::Cell(place(&it)), Vec::new())),
                    ),
                    ("r", _) => {
                        strings.last_mut().into_iter().for_each(|(_, runs)| runs.push(Default::default()))
                    }
                    ("strike", Some(run)) => {
                        run.0 = !matches!(tag.attribute("val").as_deref(), Some("0" | "false"))
                    }
                    _ => {}
                }
            }
            (Node::Text(text), Some(run)) if is_text => run.1.push_str(&text),
            (Node::Close, _) => is_text = false,
            _ => {}
        }
    }
    let prose = |runs: Vec<(bool, String)>| {
        let mut prose = Prose::default();
        runs.iter().for_each(|(is_struck, text)| {
            Run { is_struck: *is_struck, ..Run::default() }.write(text, &mut prose)
        });
        runs.iter().any(|run| run.0).then_some(prose)
    };
    strings.into_iter().filter_map(|(holder, runs)| Some((holder, prose(runs)?))).collect()
}

struct Workbook<'a> {
    book: &'a XlsxDocument,
    theme: Option<Theme>,
    partly_struck: FxHashMap<Holder, Prose>,
}

fn place(reference: &CellRef) -> Place {
    (reference.row as usize, reference.col as usize)
}

impl Workbook<'_> {
    fn sheet(&self, sheet: &Worksheet, partly_struck: &FxHashMap<Holder, Prose>) -> Sheet {
        let links = sheet.hyperlinks.iter().filter_map(|link| match &link.target {
            HyperlinkTarget::External(address) => Some((place(&CellRef::parse(&link.cell_ref)?), &**address)),
            HyperlinkTarget::Internal(_) => None,
        });
        let links: FxHashMap<Place, &str> = links.collect();
        // Rules and the styles of tables colour cells in ways that we do not work out.
        let is_bare =
            sheet.conditional_formats.is_empty() && sheet.tables.is_empty() && sheet.pivot_tables.is_empty();
        let dates = self.book.date_style_indices();
        let cell = |cell: &Cell| {
            let (at, mut text) = (place(&cell.reference), String::new());
            let own = match cell.value {
                CellValue::SharedString(number) => self.partly_struck.get(&Holder::Shared(number)),
                _ => partly_struck.get(&Holder::Cell(at)),
            };
            if let Some(prose) = own {
                return (at, prose.clone());
            }
            self.book.write_cell_value_fast(cell, &mut text, &dates);
            let format = self.format(cell).filter(|_| !self.has_runs(cell)).unwrap_or_default();
            let format = Run {
                background: format.background.filter(|_| is_bare),
                link: links.get(&at).copied(),
                ..format
            };
            (at, format.prose(&self.as_formatted(cell).unwrap_or(text)))
        };
        let range = |range: &String| {
            let (first, last) = range.split_once(':')?;
            let (first, last) = (place(&CellRef::parse(first)?), place(&CellRef::parse(last)?));
            Some([first.0..=last.0, first.1..=last.1])
        };
        let boxes = sheet.text_shapes.iter().map(|shape| shape.text.as_str());
        Sheet {
            name: sheet.name.clone(),
            cells: sheet.rows.iter().flat_map(|row| &row.cells).map(cell).collect(),
            merged: sheet.merged_cells.iter().filter_map(range).collect(),
            drawn: paragraphs(boxes.chain(sheet.chart_text.iter().map(|line| &**line))),
            ..Sheet::default()
        }
    }

    /// Runs are set in their own ways, not the cell's.
    fn has_runs(&self, cell: &Cell) -> bool {
        let shared = |number: u32| self.book.shared_strings.strings.get(number as usize);
        cell.rich_runs().is_some()
            || matches!(cell.value, CellValue::SharedString(number) if shared(number).is_some_and(|it| it.rich_text.is_some()))
    }

    fn format(&self, cell: &Cell) -> Option<Run<'static>> {
        let (styles, index) = (self.book.styles.as_ref()?, cell.style_index?);
        let colour = |colour: &ColorRef| Some(Colour(colour.resolve_opt(self.theme.as_ref())?.0));
        let font = styles.font_for(index)?;
        let background = match styles.fill_for(index).map(|fill| (fill.pattern_type.as_deref(), fill)) {
            None | Some((Some("none"), _)) => Some(Colour::WHITE),
            // The first fill is always none, whatever it says.
            _ if styles.cell_formats.get(index as usize)?.fill_index == Some(0) => Some(Colour::WHITE),
            Some((Some("solid"), fill)) => fill.fg_color.as_ref().map_or(Some(Colour::BLACK), colour),
            Some(_) => None,
        };
        // Excel's automatic colour is black, whatever lies behind it.
        let ink = font.color.as_ref().map_or(Some(Colour::BLACK), colour);
        Some(Run { ink, background, is_struck: font.strike, ..Run::default() })
    }

    fn as_formatted(&self, cell: &Cell) -> Option<String> {
        let number = if let CellValue::Number(number) = cell.value { Some(number) } else { None };
        as_formatted(self.book.styles.as_ref()?.number_format_for(cell.style_index?)?, number)
    }
}
