//! The sheets of an `.xls` file. Its records say what is hidden and how cells are coloured ([MS-XLS] 2.4).

use office_oxide::xls::{self, CellValue, XlsDocument};
use rustc_hash::FxHashMap;

use super::old_strings::{self, Runs};
use super::{Hidden, Place, Sheet, as_formatted, paragraphs};
use crate::extract::colour::Colour;
use crate::extract::document::Prose;
use crate::extract::office::binary::{counted, number, stream};
use crate::extract::office::run::Run;

/// How a font or a cell sets its text.
type Format = Run<'static>;

const FONT: usize = 0x31;
const CELL_FORMAT: usize = 0xe0;
const NUMBER_FORMAT: usize = 0x41e;
const PALETTE: usize = 0x92;
const SHEET: usize = 0x85;
const ROW: usize = 0x208;
const COLUMNS: usize = 0x7d;
const STRINGS: usize = 0xfc;
const CONTINUATION: usize = 0x3c;
const STRING_CELL: usize = 0xfd;
const END: usize = 0x0a;

pub fn sheets(book: &XlsDocument, body: &[u8]) -> Vec<Sheet> {
    // Files from before Excel 97 name their stream otherwise, and are read without these records.
    let stream = stream(body, "Workbook").unwrap_or_default();
    let ((fonts, formats), patterns) = (formats(&stream), number_formats(&stream));
    let table = records(&stream)
        .skip_while(|&(kind, _)| kind != STRINGS)
        .take_while(|(kind, _)| matches!(*kind, STRINGS | CONTINUATION));
    let strings = old_strings::runs(table.map(|(_, record)| record));
    let starts: FxHashMap<String, usize> =
        records(&stream).filter(|&(kind, _)| kind == SHEET).filter_map(|(_, it)| start(it)).collect();
    let sheet = |own: &xls::Sheet| {
        let stream = starts.get(&own.name).and_then(|&start| stream.get(start..)).unwrap_or_default();
        let runs = |cell| {
            Some(((number::<2>(cell, 0)?, number::<2>(cell, 2)?), strings.get(&number::<4>(cell, 6)?)?))
        };
        let runs = records(stream)
            .filter(|&(kind, _)| kind == STRING_CELL)
            .filter_map(|(_, cell)| runs(cell))
            .collect();
        Sheet { hidden: hidden(stream), ..sheet(own, &formats, &patterns, &fonts, &runs) }
    };
    book.sheets.iter().filter(|sheet| !sheet.hidden).map(sheet).collect()
}

fn sheet(
    sheet: &xls::Sheet,
    formats: &[Format],
    patterns: &[String],
    fonts: &[Format],
    runs: &FxHashMap<Place, &Runs>,
) -> Sheet {
    let links: FxHashMap<_, _> = sheet
        .hyperlinks
        .iter()
        .map(|link| ((usize::from(link.row_first), usize::from(link.col_first)), link.target.as_str()))
        .collect();
    let mut cells = Vec::new();
    for (row, values) in sheet.rows.iter().enumerate() {
        for column in (0..values.len()).filter(|&column| !matches!(values[column], CellValue::Empty)) {
            let index = sheet.xf.get(row).and_then(|it| it.get(column)).map_or(usize::MAX, |&it| it.into());
            let format = formats.get(index).copied().unwrap_or_default();
            // Rules colour cells in ways that we do not work out.
            let format = Format {
                background: format.background.filter(|_| sheet.conditional_formats.is_empty()),
                ..format
            };
            let number = if let CellValue::Number(number) = values[column] { Some(number) } else { None };
            let text = (patterns.get(index).and_then(|pattern| as_formatted(pattern, number)))
                .unwrap_or_else(|| sheet.display_text(row, column).unwrap_or_default().into());
            let prose = match runs.get(&(row, column)) {
                Some(runs) => in_runs(&text, format, runs, fonts),
                None => Run { link: links.get(&(row, column)).copied(), ..format }.prose(&text),
            };
            cells.push(((row, column), prose));
        }
    }
    let range = |&(top, bottom, left, right): &(u16, u16, u16, u16)| {
        [top.into()..=bottom.into(), left.into()..=right.into()]
    };
    let merged = sheet.merged_cells.iter().map(range).collect();
    Sheet {
        name: sheet.name.clone(),
        cells,
        merged,
        drawn: paragraphs(&sheet.chart_text),
        ..Sheet::default()
    }
}

/// The cell's own font holds up to the first run.
fn in_runs(text: &str, own: Format, runs: &Runs, fonts: &[Format]) -> Prose {
    let units: Vec<u16> = text.encode_utf16().collect();
    let (mut prose, mut start, mut format) = (Prose::default(), 0, own);
    for &(end, font) in runs.iter().chain(&[(units.len(), 0)]) {
        let end = end.clamp(start, units.len());
        format.write(&String::from_utf16_lossy(&units[start..end]), &mut prose);
        (start, format) =
            (end, Format { background: own.background, ..fonts.get(font).copied().unwrap_or_default() });
    }
    prose
}

/// The kind and content of each record, up to the end of the workbook's own records or of one sheet's.
fn records(mut rest: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let next = move || Some((number::<2>(rest.split_off(..2)?, 0)?, counted::<2>(&mut rest, 1)?));
    std::iter::from_fn(next).take_while(|&(kind, _)| kind != END)
}

/// A sheet's name, and where its records begin.
fn start(record: &[u8]) -> Option<(String, usize)> {
    Some((string(record.get(7..)?, number::<1>(record, 6)?)?, number::<4>(record, 0)?))
}

/// Its first byte says how wide its characters are.
fn string(bytes: &[u8], length: usize) -> Option<String> {
    let width = 1 + (number::<1>(bytes, 0)? & 1);
    let units = bytes.get(1..1 + length * width)?.chunks(width);
    let units: Vec<u16> =
        units.map(|unit| u16::from_le_bytes([unit[0], unit.get(1).copied().unwrap_or(0)])).collect();
    Some(String::from_utf16_lossy(&units))
}

/// The pattern for numbers of each format of cells. Of those that Excel has built in, only times are needed.
fn number_formats(stream: &[u8]) -> Vec<String> {
    let of_kind = |wanted| records(stream).filter(move |&(kind, _)| kind == wanted).map(|(_, record)| record);
    let own = |record: &[u8]| {
        Some((number::<2>(record, 0)?, string(record.get(4..)?, number::<2>(record, 2)?.min(255))?))
    };
    let times =
        [(18, "h:mm"), (19, "h:mm:ss"), (20, "h:mm"), (21, "h:mm:ss")].map(|(id, it)| (id, it.to_owned()));
    let by_id: FxHashMap<usize, String> =
        times.into_iter().chain(of_kind(NUMBER_FORMAT).filter_map(own)).collect();
    of_kind(CELL_FORMAT)
        .map(|record| number::<2>(record, 2).and_then(|id| by_id.get(&id)).cloned().unwrap_or_default())
        .collect()
}

fn hidden(sheet: &[u8]) -> Hidden {
    let mut hidden = Hidden::default();
    for (kind, record) in records(sheet) {
        let field = |at| number::<2>(record, at).unwrap_or(0);
        match kind {
            ROW if field(12) & 0x20 != 0 => hidden.rows.extend([field(0)]),
            COLUMNS if field(8) & 1 != 0 || field(4) == 0 => {
                hidden.columns.extend(field(0)..=field(2).min(255))
            }
            _ => {}
        }
    }
    hidden
}

/// Those of the fonts, and those of the cells.
fn formats(stream: &[u8]) -> (Vec<Format>, Vec<Format>) {
    let of_kind = |wanted| records(stream).filter(move |&(kind, _)| kind == wanted).map(|(_, record)| record);
    let palette = of_kind(PALETTE).next();
    let colour = |index: usize| match (index, palette) {
        (8..64, Some(palette)) => palette.get(2 + (index - 8) * 4..)?.first_chunk().copied().map(Colour),
        // The last is Excel's automatic colour.
        (0 | 8 | 0x7fff, _) => Some(Colour::BLACK),
        (1 | 9, _) => Some(Colour::WHITE),
        _ => None,
    };
    let font = |record| {
        Some(Format {
            ink: colour(number::<2>(record, 4)?),
            is_struck: number::<2>(record, 2)? & 8 != 0,
            ..Format::default()
        })
    };
    let mut fonts: Vec<Format> = of_kind(FONT).map(|record| font(record).unwrap_or_default()).collect();
    // No font has the number 4.
    fonts.insert(fonts.len().min(4), Format::default());
    let format = |record: &[u8]| {
        let background = match number::<4>(record, 14)? >> 26 {
            0 => Some(Colour::WHITE),
            1 => colour(number::<2>(record, 18)? & 0x7f),
            _ => None,
        };
        Some(Format { background, ..*fonts.get(number::<2>(record, 0)?)? })
    };
    let formats = of_kind(CELL_FORMAT).map(|record| format(record).unwrap_or_default()).collect();
    (fonts, formats)
}
