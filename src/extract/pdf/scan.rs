//! Pages that have no text layer: hayro draws them for OCR, and the words that it finds make a sheet.

use hayro::hayro_interpret::InterpreterSettings;
use hayro::hayro_syntax::Pdf;
use hayro::hayro_syntax::page::Page;
use hayro::vello_cpu::color::palette::css::WHITE;
use hayro::{PixmapSettings, RenderCache, RenderSettings};

use super::geometry::{Point, Rect};
use super::sheet::{Sheet, Word};
use super::{layout, prose};
use crate::extract::document::Block;
use crate::extract::ocr::{Error, Found, Greys, Recognition};

const DOTS_PER_INCH: f32 = 300.0;
/// A larger page is drawn less finely. This is a little over A4's long side.
const LONGEST_SIDE: f32 = 3600.0;
/// Enough pixels to tell a page of writing from a photograph.
const GLANCE_SIDE: f32 = 800.0;
/// Lines that tesseract is less sure of than this, out of 100, are specks in a photograph.
const LEAST_CONFIDENCE: f32 = 45.0;

pub struct Scanner(Option<Pdf>);

impl Scanner {
    pub fn new(body: Vec<u8>) -> Self {
        Self(Pdf::new(body).ok())
    }

    fn page(&self, number: usize) -> Option<&Page<'_>> {
        self.0.as_ref()?.pages().get(number)
    }

    /// The words in one part of a page. If it `may_be_photograph`, a glance may save the seconds of OCR.
    pub fn read(
        &self,
        page: usize,
        bounds: Rect,
        part: Rect,
        may_be_photograph: bool,
    ) -> Result<Recognition, Error> {
        let page = self.page(page).ok_or(Error::CannotDraw)?;
        if may_be_photograph
            && draw(page, part, GLANCE_SIDE / bounds.width().max(bounds.height())).is_photograph()
        {
            return Ok(Recognition::default());
        }
        Recognition::of(|| draw(page, part, scale(bounds)).to_pgm())
    }
}

/// The words of a picture that is not in a PDF, and has this many pixels across and down.
pub fn picture_blocks(recognition: &Recognition, width: f32, height: f32) -> Vec<Block> {
    let [right, bottom] = [width, height].map(|pixels| pixels * 72.0 / DOTS_PER_INCH);
    let bounds = Rect { left: 0.0, top: 0.0, right, bottom };
    let (blocks, _) = prose::compose(vec![layout::arrange(&sheet(recognition, bounds, bounds))], None);
    blocks.into_iter().filter(|block| !matches!(block, Block::PageStart)).collect()
}

/// Pixels for each point.
fn scale(bounds: Rect) -> f32 {
    (DOTS_PER_INCH / 72.0).min(LONGEST_SIDE / bounds.width().max(bounds.height()))
}

fn draw<'a>(page: &'a Page<'a>, part: Rect, scale: f32) -> Greys {
    let settings = PixmapSettings { x_scale: scale, y_scale: scale, bg_color: WHITE };
    let pixels = hayro::render(
        page,
        &RenderCache::new(),
        &InterpreterSettings::default(),
        &RenderSettings::default(),
        &settings,
    );
    let (width, height) = (usize::from(pixels.width()).max(1), usize::from(pixels.height()));
    let [left, right] = [part.left, part.right].map(|x| ((x * scale) as usize).min(width));
    let [top, bottom] = [part.top, part.bottom].map(|y| ((y * scale) as usize).min(height));
    let rows = pixels.data().chunks_exact(width).take(bottom).skip(top);
    Greys::of(right - left, rows.flat_map(|row| &row[left..right]).map(|pixel| [pixel.r, pixel.g, pixel.b]))
}

/// The words that were found in one part of a page with these bounds.
pub fn sheet(Recognition(found): &Recognition, bounds: Rect, part: Rect) -> Sheet {
    let scale = scale(bounds);
    let place = |word: &Found| {
        let corner = |x: f32, y: f32| Point { x: part.left + x / scale, y: part.top + y / scale };
        Rect::between(corner(word.left, word.top), corner(word.left + word.width, word.top + word.height))
    };
    let lines = || {
        let all = found
            .chunk_by(|a, b| (a.block_num, a.par_num, a.line_num) == (b.block_num, b.par_num, b.line_num));
        all.filter(|line| {
            line.iter().map(|word| word.conf).sum::<f32>() >= LEAST_CONFIDENCE * line.len() as f32
        })
    };
    // The page's text runs whichever way leads from the first words of lines to their last.
    let progress = |angle: i16| -> f32 {
        let along = |word: &Found| place(word).centre().facing(angle).x;
        lines().map(|line| along(&line[line.len() - 1]) - along(&line[0])).sum()
    };
    let angle =
        [270, 180, 90, 0].into_iter().max_by(|&a, &b| progress(a).total_cmp(&progress(b))).unwrap_or(0);
    let boxes = |line: &[Found]| -> Vec<Rect> {
        line.iter().map(|word| place(word).mapped(|it| it.facing(angle))).collect()
    };
    // Heights vary with the letters in a line, so only a line that is far taller than most counts as larger.
    let height = |line: &[Found]| boxes(line).iter().map(|word| word.height()).fold(1.0, f32::max);
    let usual = median(lines().map(height).collect());
    let mut sheet = Sheet { bounds, ..Sheet::default() };
    let mut placed = Vec::new();
    for line in lines() {
        let boxes = boxes(line);
        let is_large = median(boxes.iter().map(|word| word.height()).collect()) > usual * 1.2;
        let size = if is_large { height(line) } else { usual } * 1.1;
        let baseline = median(boxes.iter().map(|word| word.bottom).collect());
        let word = |(word, Rect { left, right, .. }): (&Found, Rect)| {
            let letters = sheet.add_letters(&super::font::tidy(word.text.trim()));
            Word { letters, angle, left, right, baseline, size, ..Word::default() }
        };
        placed.push(Line { block: line[0].block_num, words: line.iter().zip(boxes).map(word).collect() });
    }
    sheet.words = in_rows(placed);
    sheet
}

struct Line {
    block: u32,
    words: Vec<Word>,
}

/// Tesseract reads a table a column at a time, which parts each entry from its value. Where a block has
/// only short lines, and other text stands level with most of them, each is moved next to that text.
fn in_rows(lines: Vec<Line>) -> Vec<Word> {
    let blocks = || lines.chunk_by(|a, b| a.block == b.block);
    let is_terse =
        |block: &[Line]| block.iter().map(|line| line.words.len()).sum::<usize>() < block.len() * 4;
    let terse: Vec<bool> =
        blocks().flat_map(|block| std::iter::repeat_n(is_terse(block), block.len())).collect();
    let level_with = |line: &Line| {
        let first = &line.words[0];
        let level = (0..lines.len())
            .filter(|&other| (lines[other].words[0].baseline - first.baseline).abs() < first.size * 0.55);
        (level.clone().count() > 1).then(|| level.min_by_key(|&other| terse[other]))?
    };
    // For each line, the line whose row it joins and how far across the page its block stands.
    let mut rows: Vec<(usize, i32)> = Vec::new();
    for block in blocks() {
        let partners: Vec<Option<usize>> = block.iter().map(level_with).collect();
        let is_column = is_terse(block) && partners.iter().flatten().count() * 4 >= block.len() * 3;
        let mut row = rows.len();
        for partner in partners {
            // An entry that wraps has no partner for its second line.
            row = if is_column { partner.unwrap_or(row) } else { rows.len() };
            rows.push((row, block[0].words[0].left as i32));
        }
    }
    let mut ordered: Vec<_> = rows.into_iter().zip(lines).collect();
    ordered.sort_by_key(|(row, _)| *row);
    ordered.into_iter().flat_map(|(_, line)| line.words).collect()
}

/// The lower of the middle two, for an even count.
fn median(mut values: Vec<f32>) -> f32 {
    values.sort_by(f32::total_cmp);
    values.get(values.len().saturating_sub(1) / 2).copied().unwrap_or(0.0)
}
