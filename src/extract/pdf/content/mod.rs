//! Runs the content streams of a page, and of its forms and filled-in fields, to find what is drawn where.

mod annotations;
mod canvas;
mod colour;
mod drawing;
mod elements;
mod letters;
mod lexer;
mod marks;
mod operators;
mod paths;
mod pictures;
mod shape;
mod sight;
mod struck;
mod text;
mod words;

use std::borrow::Cow;
use std::ptr;

use lopdf::{Dictionary, Object, Stream};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Error;
use super::file::{File, STREAM_LIMIT_MB};
use super::font::Font;
use super::geometry::{Matrix, Rect};
use super::sheet::Sheet;
use super::tree::Leaf;
use crate::extract::Style;
pub use annotations::areas;
use canvas::Canvas;
use elements::Elements;
use operators::Run;
use text::State;

pub const NESTING_LIMIT: usize = 32;
/// The most content that one file may have run, counting a form each time that it is drawn.
pub const CONTENT_LIMIT_MB: usize = 1024;
/// What drawing a form costs besides its content, so that millions of tiny ones reach the limit too.
const FORM_COST: usize = 2048;
pub const WORDS_LIMIT: usize = 200_000;

/// Holds what the pages of one file share.
pub struct Interpreter<'a> {
    file: &'a File,
    fonts: Vec<Font<'a>>,
    font_numbers: FxHashMap<*const Dictionary, usize>,
    /// The optional content that is switched off when the file is opened.
    hidden_layers: FxHashSet<*const Dictionary>,
    content_left: usize,
    /// The forms being drawn, outermost first.
    open_forms: Vec<&'a Stream>,
    elements: Elements<'a>,
    /// That of the page being drawn.
    canvas: Canvas,
    /// How many letters and words the page before had. Most have about as many, so room is made for them.
    last_length: (usize, usize),
}

impl<'a> Interpreter<'a> {
    pub fn new(file: &'a File, style: Style) -> Self {
        let layers = file
            .catalog()
            .and_then(|catalog| file.dictionary(file.dictionary(catalog, b"OCProperties")?, b"D"));
        let hidden = layers.into_iter().flat_map(|layers| file.items(layers, b"OFF"));
        Self {
            file,
            fonts: Vec::new(),
            font_numbers: FxHashMap::default(),
            hidden_layers: hidden.filter_map(|layer| layer.as_dict().ok().map(ptr::from_ref)).collect(),
            content_left: CONTENT_LIMIT_MB << 20,
            open_forms: Vec::new(),
            elements: Elements::new(file, style),
            canvas: Canvas::default(),
            last_length: (0, 0),
        }
    }

    pub fn draw(&mut self, page: &Leaf<'a>) -> Result<Sheet, Error> {
        let file = self.file;
        let (view, bounds) = page.view();
        let mut sheet = Sheet { bounds, ..Sheet::default() };
        let Some(dictionary) = page.dictionary else {
            file.note_damage();
            return Ok(sheet);
        };
        self.canvas.clear();
        sheet.letters.reserve(self.last_length.0 * 2);
        sheet.words.reserve(self.last_length.1 * 2);
        self.elements.turn_to(dictionary);
        // An operator's operands may lie in the stream before its own.
        let mut content = Cow::<[u8]>::default();
        for part in file.items(dictionary, b"Contents") {
            let Object::Stream(stream) = part else {
                file.note_damage();
                continue;
            };
            let part = file.content(stream);
            self.spend(part.len())?;
            if content.is_empty() {
                content = part;
            } else if content.len() + part.len() < STREAM_LIMIT_MB << 20 {
                content.to_mut().push(b'\n');
                content.to_mut().extend_from_slice(&part);
            } else {
                return Err(Error::Inflation);
            }
        }
        Run::new(self, &mut sheet, page.resources, State::new(view, bounds)).all(&content)?;
        for annotation in file.items(dictionary, b"Annots").filter_map(|annotation| annotation.as_dict().ok())
        {
            self.annotate(annotation, page, &mut sheet)?;
        }
        file.check()?;
        self.last_length = (sheet.letters.len(), sheet.words.len());
        sight::keep_visible(&mut sheet, &self.canvas);
        sheet.figures = pictures::figures(&sheet, &self.canvas, &self.elements);
        Ok(sheet)
    }

    fn form(
        &mut self,
        form: &'a Stream,
        outer_resources: Option<&'a Dictionary>,
        mut state: State,
        sheet: &mut Sheet,
    ) -> Result<(), Error> {
        let file = self.file;
        if self.open_forms.iter().any(|&open| ptr::eq(open, form))
            || self.is_hidden(file.dictionary(&form.dict, b"OC"))
        {
            return Ok(());
        }
        if self.open_forms.len() == NESTING_LIMIT {
            return Err(Error::Nesting);
        }
        let content = file.content(form);
        self.spend(content.len() + FORM_COST)?;
        state.transform = form_matrix(file, form).then(state.transform);
        if let Some(bounds) = file.numbers(&form.dict, b"BBox").map(Rect::from_corners) {
            state.clip.bounds = state.clip.bounds.overlap(state.transform.apply_to_box(bounds));
        }
        if form.dict.has(b"Group") {
            state.palette.begin_group();
        }
        let resources = file.dictionary(&form.dict, b"Resources").or(outer_resources);
        self.open_forms.push(form);
        Run::new(self, sheet, resources, state).all(&content)?;
        self.open_forms.pop();
        Ok(())
    }

    fn spend(&mut self, content: usize) -> Result<(), Error> {
        self.content_left = self.content_left.checked_sub(content).ok_or(Error::TooMuchContent)?;
        Ok(())
    }

    /// A font that is missing is read as an ordinary Western one, which it most often was.
    fn font_number(&mut self, dictionary: Option<&'a Dictionary>) -> usize {
        *self.font_numbers.entry(dictionary.map_or(ptr::null(), ptr::from_ref)).or_insert_with(|| {
            self.fonts.push(Font::new(self.file, dictionary));
            self.fonts.len() - 1
        })
    }

    fn is_hidden(&self, layer: Option<&Dictionary>) -> bool {
        let is_off = |layer: &Dictionary| self.hidden_layers.contains(&ptr::from_ref(layer));
        let Some(layer) = layer else { return false };
        // It may name several layers, and a rule for how many of them must be on.
        let off: Vec<bool> = self.file.items(layer, b"OCGs").flat_map(Object::as_dict).map(is_off).collect();
        match self.file.name(layer, b"P") {
            _ if off.is_empty() => is_off(layer),
            Some(b"AllOn") => off.contains(&true),
            Some(b"AllOff") => off.contains(&false),
            Some(b"AnyOff") => !off.contains(&true),
            _ => !off.contains(&false),
        }
    }
}

fn form_matrix(file: &File, form: &Stream) -> Matrix {
    file.numbers(&form.dict, b"Matrix").map_or(Matrix::IDENTITY, Matrix)
}
