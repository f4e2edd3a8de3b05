//! Reads pictures of text with the `tesseract` program, at once or one picture at a time.
//!
//! A body's pictures are numbered in the order in which its reader asks for them.

use std::io::{self, Write};
use std::process::{Command, Stdio};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::VERSION;

const PICTURE_LIMIT: u32 = 300;
/// Out of 100. Clean print scores over 90.
const SURE: f32 = 80.0;
const FEWEST_WORDS: usize = 5;
const PROGRAM: &str = "tesseract";

pub fn has_ocr() -> bool {
    crate::programs::on_path(PROGRAM).is_some()
}

/// Why a picture has not been read.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("install tesseract (Debian's tesseract-ocr) to read scans")]
    NotInstalled,
    #[error("OCR has not been done")]
    Awaited,
    #[error("only {PICTURE_LIMIT} pages or pictures of a file go through OCR")]
    TooMany,
    #[error("the picture could not be drawn for OCR")]
    CannotDraw,
    #[error("OCR could make nothing of it either")]
    NoBetter,
    #[error("tesseract failed: {0}")]
    Tesseract(String),
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::NotFound {
            Self::NotInstalled
        } else {
            Self::Tesseract(error.to_string())
        }
    }
}

/// A picture, with a byte for each pixel.
pub struct Greys {
    width: usize,
    pixels: Vec<u8>,
}

impl Greys {
    pub fn of(width: usize, pixels: impl Iterator<Item = [u8; 3]>) -> Self {
        let grey = |[red, green, blue]: [u16; 3]| ((red * 77 + green * 150 + blue * 29) >> 8) as u8;
        Self { width, pixels: pixels.map(|pixel| grey(pixel.map(u16::from))).collect() }
    }

    /// Writing leaves most of a picture in one tone, that of the paper. A photograph has no such tone.
    pub fn is_photograph(&self) -> bool {
        let mut tones = [0; 32];
        self.pixels.iter().for_each(|&grey| tones[usize::from(grey / 8)] += 1);
        self.pixels.is_empty()
            || tones.windows(6).all(|alike| alike.iter().sum::<usize>() * 2 < self.pixels.len())
    }

    pub fn to_pgm(&self) -> Vec<u8> {
        let header = format!("P5 {} {} 255\n", self.width, self.pixels.len() / self.width.max(1));
        [header.as_bytes(), &self.pixels].concat()
    }
}

/// The words in one picture. A photograph has none.
#[derive(Default, Serialize, Deserialize)]
pub struct Recognition(pub Vec<Found>);

/// A row of tesseract's table, in pixels.
#[derive(Serialize, Deserialize)]
pub struct Found {
    pub block_num: u32,
    pub par_num: u32,
    pub line_num: u32,
    pub left: f32,
    pub top: f32,
    pub width: f32,
    pub height: f32,
    pub conf: f32,
    pub text: String,
}

impl Recognition {
    /// Runs tesseract on the file of a picture, which is not made unless tesseract is there.
    pub fn of(picture: impl FnOnce() -> Vec<u8>) -> Result<Self, Error> {
        // Mode 1 also finds which way up the page was scanned. More threads only make tesseract slower.
        let mut tesseract = Command::new(PROGRAM)
            .args(["stdin", "stdout", "--psm", "1", "--dpi", "300", "-c", "tessedit_create_tsv=1"])
            .env("OMP_THREAD_LIMIT", "1")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        // If it will not take the picture, it has failed, and what it says of that is the better error.
        let _ = tesseract.stdin.take().map(|mut input| input.write_all(&picture()));
        let output = tesseract.wait_with_output()?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            return Err(Error::Tesseract(
                said.lines().next().map_or_else(|| output.status.to_string(), String::from),
            ));
        }
        let mut rows = csv::ReaderBuilder::new().delimiter(b'\t').quoting(false).from_reader(&*output.stdout);
        let is_word = |word: &Found| !word.text.trim_matches([' ', '|']).is_empty();
        Ok(Self(rows.deserialize().flatten().filter(is_word).collect()))
    }

    /// Whether tesseract is sure of several words, and of most. Logos, maps and drawings give it fewer.
    pub fn is_writing(&self) -> bool {
        let words =
            || self.0.iter().filter(|word| word.text.chars().filter(|it| it.is_alphanumeric()).count() > 1);
        let sure = words().filter(|word| word.conf >= SURE).count();
        sure >= FEWEST_WORDS && sure * 3 >= words().count() * 2
    }

    /// Another extractor may number the pictures differently, so the bytes say which one made them.
    pub fn to_bytes(&self) -> Vec<u8> {
        match self.0.is_empty() {
            true => Vec::new(),
            false => postcard::to_stdvec(&(VERSION, self)).unwrap_or_default(),
        }
    }

    fn from_bytes(bytes: &[u8]) -> Option<Self> {
        if bytes.is_empty() {
            return Some(Self::default());
        }
        let (version, recognition): (u32, Self) = postcard::from_bytes(bytes).ok()?;
        (version == VERSION).then_some(recognition)
    }
}

/// What becomes of the pictures that a reader meets.
pub struct Ocr<'a> {
    mode: Mode<'a>,
    next: u32,
    awaited: Vec<u32>,
}

enum Mode<'a> {
    Now { before_each: &'a mut dyn FnMut() },
    Earlier(FxHashMap<u32, Vec<u8>>),
    Only { picture: u32, outcome: &'a mut Option<Result<Recognition, Error>> },
}

impl<'a> Ocr<'a> {
    /// Reads every picture. That takes seconds, so `before_each` can give a sign of life.
    pub fn now(before_each: &'a mut dyn FnMut()) -> Self {
        Self::new(Mode::Now { before_each })
    }

    /// Reads no picture, and takes what `extract::recognise` gave for some of them.
    pub fn earlier(recognised: Vec<(u32, Vec<u8>)>) -> Self {
        Self::new(Mode::Earlier(recognised.into_iter().collect()))
    }

    pub(super) fn only(picture: u32, outcome: &'a mut Option<Result<Recognition, Error>>) -> Self {
        Self::new(Mode::Only { picture, outcome })
    }

    fn new(mode: Mode<'a>) -> Self {
        Self { mode, next: 0, awaited: Vec::new() }
    }

    /// The words of the next picture. `recognise` is called only if that picture is to be read now.
    pub(super) fn picture(
        &mut self,
        recognise: impl FnOnce() -> Result<Recognition, Error>,
    ) -> Result<Recognition, Error> {
        let number = self.next;
        if number == PICTURE_LIMIT {
            return Err(Error::TooMany);
        }
        self.next += 1;
        match &mut self.mode {
            Mode::Now { before_each } => {
                before_each();
                recognise()
            }
            Mode::Earlier(recognised) => {
                recognised.get(&number).and_then(|bytes| Recognition::from_bytes(bytes)).ok_or_else(|| {
                    self.awaited.push(number);
                    if has_ocr() { Error::Awaited } else { Error::NotInstalled }
                })
            }
            Mode::Only { picture, outcome } => {
                if *picture == number {
                    **outcome = Some(recognise());
                }
                Err(Error::Awaited)
            }
        }
    }

    pub(super) fn awaited(self) -> Vec<u32> {
        self.awaited
    }
}
