//! What stands in the text for a picture in an office file: a placeholder, and any words that OCR finds.

use std::hash::BuildHasher;
use std::ops::Range;

use imagesize::ImageType;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::package::Package;
use crate::extract::document::Block;
use crate::extract::ocr::{self, Ocr, Recognition};
use crate::extract::xml::tags;
use crate::extract::{Reading, Style, TextStatus, pdf};

/// Icons, bullets and rules are narrower than this, in points.
const NARROWEST: f32 = 36.0;
/// A filled shape that is thinner than this, in points, is a rule and cannot hide a word.
const THINNEST_PATCH: f32 = 6.0;
/// Fewer cannot hold a legible sentence, and more would take tesseract minutes.
const PIXELS: Range<usize> = 40_000..50_000_000;
/// Without tesseract a placeholder has to do, unless the file has less text than this.
const FEW_LETTERS: usize = 600;

pub const EMUS_PER_POINT: f32 = 12_700.0;
pub const TWIPS_PER_POINT: f32 = 20.0;

/// Whether a shape with these edges, in points, lies beside the page. They may count from a margin, so it
/// must be further left than a margin is wide, or further right than a sheet of A3.
pub fn is_off_page(left: f32, right: f32) -> bool {
    right < -144.0 || left > 1200.0
}

/// The parts of a picture's width and of its height that are shown, from 0 to 1.
pub type Crop = [Range<f32>; 2];

/// Those of a Word or PowerPoint package, by the length of each picture's file: office_oxide gives no name.
pub fn crops(body: &[u8]) -> FxHashMap<usize, Crop> {
    let mut crops = FxHashMap::default();
    let Ok(mut package) = Package::open(body) else { return crops };
    let main = package.main_part();
    let slides = package.relations(&main).into_iter().filter(|it| it.kind == "slide").map(|it| it.part);
    for part in slides.chain([main]) {
        let Some(xml) = package.text(&part).ok().filter(|xml| xml.contains("<a:srcRect ")) else { continue };
        let (mut picture, mut by_id) = (String::new(), FxHashMap::default());
        for tag in tags(&xml) {
            let cut = |side| tag.number(side).unwrap_or(0.0) / 100_000.0;
            if let Some(id) = tag.attribute("r:embed") {
                picture = id.into();
            } else if tag.name() == "a:srcRect" {
                by_id.insert(picture.clone(), [cut("l")..1.0 - cut("r"), cut("t")..1.0 - cut("b")]);
            }
        }
        let relations = package.relations(&part).into_iter();
        crops.extend(relations.filter_map(|it| {
            let crop = by_id.remove(&it.id)?;
            Some((package.bytes(&it.part).ok()?.len(), crop))
        }));
    }
    crops
}

#[derive(Default)]
pub struct Picture<'a> {
    pub bytes: &'a [u8],
    pub description: Option<String>,
    /// Its shorter side as it is shown, in points.
    pub side: Option<f32>,
    pub crop: Option<Crop>,
}

pub struct Pictures<'a, 'o> {
    ocr: &'a mut Ocr<'o>,
    style: Style,
    /// A logo is read only where it first stands.
    seen: FxHashSet<u64>,
    recognised: usize,
    unread: usize,
    obstacle: Option<ocr::Error>,
    has_patch: bool,
}

impl<'a, 'o> Pictures<'a, 'o> {
    pub fn new(ocr: &'a mut Ocr<'o>, style: Style) -> Self {
        Self {
            ocr,
            style,
            seen: FxHashSet::default(),
            recognised: 0,
            unread: 0,
            obstacle: None,
            has_patch: false,
        }
    }

    pub fn blocks(&mut self, picture: Picture) -> Vec<Block> {
        let is_icon = picture.side.is_some_and(|side| side < NARROWEST);
        let is_new = self.seen.insert(FxBuildHasher.hash_one(picture.bytes));
        let words = if is_new && !is_icon { self.words(&picture) } else { None };
        // A tick or a cross may be all that a cell says.
        let is_wanted = self.style == Style::Markdown
            && (!is_icon || picture.description.as_ref().is_some_and(|it| !it.is_empty()));
        is_wanted
            .then_some(Block::Figure(picture.description))
            .into_iter()
            .chain(words.into_iter().flatten())
            .collect()
    }

    /// Takes note of a filled shape with no words of its own that lies over the text, by its shorter side in points.
    /// Only laying out the page would tell which words it covers.
    pub fn note_patch(&mut self, side: f32) {
        self.has_patch |= side >= THINNEST_PATCH;
    }

    fn words(&mut self, picture: &Picture) -> Option<Vec<Block>> {
        // Tesseract would take anything that is not a picture for a list of files to read.
        let is_known = matches!(
            imagesize::image_type(picture.bytes).ok()?,
            ImageType::Png | ImageType::Jpeg | ImageType::Gif
        );
        let size = imagesize::blob_size(picture.bytes)
            .ok()
            .filter(|size| is_known && PIXELS.contains(&size.width.saturating_mul(size.height)))?;
        let mut recognition = match self.ocr.picture(|| Recognition::of(|| picture.bytes.into())) {
            Ok(recognition) => recognition,
            Err(why) => {
                self.unread += 1;
                self.obstacle.get_or_insert(why);
                return None;
            }
        };
        let [width, height] = [size.width, size.height].map(|side| side as f32);
        if let Some([across, down]) = &picture.crop {
            recognition.0.retain(|word| {
                across.contains(&((word.left + word.width / 2.0) / width))
                    && down.contains(&((word.top + word.height / 2.0) / height))
            });
        }
        self.recognised += usize::from(recognition.is_writing());
        recognition.is_writing().then(|| pdf::picture_blocks(&recognition, width, height))
    }

    /// Says in a reading what became of its pictures.
    pub fn report(self, reading: &mut Reading) {
        let count = |count: usize| if count == 1 { "1 picture".into() } else { format!("{count} pictures") };
        let obstacle =
            self.obstacle.filter(|why| *why != ocr::Error::NotInstalled || reading.text.len() < FEW_LETTERS);
        let notes = [
            reading.detail.take(),
            (self.recognised > 0).then(|| format!("OCR read {}", count(self.recognised))),
            obstacle.map(|why| format!("any words in {} are missing: {why}", count(self.unread))),
            self.has_patch.then(|| {
                "a filled box is drawn on it, and any words under that are still in the text".into()
            }),
        ];
        reading.detail = notes.into_iter().flatten().reduce(|notes, note| format!("{notes}; {note}"));
        if self.recognised > 0 {
            reading.status = TextStatus::Ocr;
        }
    }
}
