//! Runs one content stream: its state, its text and its forms. `drawing` and `marks` have the other operators.

use lopdf::{Dictionary, Object};

use super::canvas::Inking;
use super::colour::Blend;
use super::lexer::Token::{self, Name, Number};
use super::lexer::{Lexer, unescape_name};
use super::marks::Mark;
use super::paths::Path;
use super::shape::{Outline, Rule};
use super::text::{Pen, State};
use super::{Interpreter, WORDS_LIMIT};
use crate::extract::pdf::Error;
use crate::extract::pdf::geometry::Matrix;
use crate::extract::pdf::sheet::Sheet;

/// No real stream saves this many states.
const STACK_LIMIT: usize = 1 << 16;
/// The first of the rendering modes in which glyphs clip what is painted after them.
const CLIPPING_MODES: u8 = 4;

pub struct Run<'r, 'a> {
    pub interpreter: &'r mut Interpreter<'a>,
    pub sheet: &'r mut Sheet,
    resources: Option<&'a Dictionary>,
    /// Producers select the same few fonts thousands of times.
    recent_fonts: Vec<(&'r [u8], usize)>,
    pub state: State,
    saved: Vec<State>,
    pub pen: Pen,
    pub path: Path,
    pub outline: Outline,
    /// The path is to clip, once it has been painted.
    pub clip_rule: Option<Rule>,
    pub string: Vec<u8>,
    /// The marked sequences that are open.
    pub marks: Vec<Mark>,
}

impl<'r, 'a> Run<'r, 'a> {
    pub fn new(
        interpreter: &'r mut Interpreter<'a>,
        sheet: &'r mut Sheet,
        resources: Option<&'a Dictionary>,
        state: State,
    ) -> Self {
        Self {
            interpreter,
            sheet,
            resources,
            recent_fonts: Vec::new(),
            state,
            saved: Vec::new(),
            pen: Pen::new(),
            path: Path::default(),
            string: Vec::new(),
            marks: Vec::new(),
            outline: Outline::default(),
            clip_rule: None,
        }
    }

    pub fn all(mut self, content: &'r [u8]) -> Result<(), Error> {
        let mut lexer = Lexer::new(content);
        let mut operands = Vec::new();
        while let Some(operator) = lexer.operation(&mut operands) {
            if operator == b"ID" && !lexer.skip_inline_image() {
                self.interpreter.file.note_damage();
            }
            self.operate(operator, &operands)?;
        }
        self.pen.typesetter.finish(self.sheet);
        Ok(())
    }

    // Kept out of the loop over tokens, so that the lexer can stay in registers.
    #[inline(never)]
    fn operate(&mut self, operator: &[u8], operands: &[Token<'r>]) -> Result<(), Error> {
        let state = &mut self.state;
        match (operator, operands) {
            (b"q", _) if self.saved.len() < STACK_LIMIT => self.saved.push(*state),
            (b"Q", _) => *state = State { marking: state.marking, ..self.saved.pop().unwrap_or(*state) },
            (b"cm", &[.., Number(a), Number(b), Number(c), Number(d), Number(e), Number(f)]) => {
                state.transform = Matrix([a, b, c, d, e, f]).then(state.transform);
            }
            (b"BT", _) => self.pen.set_line(Matrix::IDENTITY),
            (b"Tm", &[.., Number(a), Number(b), Number(c), Number(d), Number(e), Number(f)]) => {
                self.pen.set_line(Matrix([a, b, c, d, e, f]));
            }
            (b"Td", &[.., Number(x), Number(y)]) => self.pen.next_line(x, y),
            (b"TD", &[.., Number(x), Number(y)]) => {
                state.leading = -y;
                self.pen.next_line(x, y);
            }
            (b"T*", _) => self.pen.next_line(0.0, -state.leading),
            (b"Tc", &[.., Number(spacing)]) => state.character_spacing = spacing,
            (b"Tw", &[.., Number(spacing)]) => state.word_spacing = spacing,
            (b"Tz", &[.., Number(percent)]) => state.stretch = percent / 100.0,
            (b"TL", &[.., Number(leading)]) => state.leading = leading,
            (b"Ts", &[.., Number(rise)]) => state.rise = rise,
            (b"Tr", &[.., Number(mode)]) => state.mode = mode as u8,
            (b"Tf", &[.., Name(name), Number(size)]) => {
                state.font_size = size;
                self.select_font(name);
            }
            (b"Tj" | b"TJ", _) => self.show(operands)?,
            (b"'" | b"\"", &[ref spacings @ .., string]) => {
                if let &[Number(word), Number(character)] = spacings {
                    (state.word_spacing, state.character_spacing) = (word, character);
                }
                self.pen.next_line(0.0, -state.leading);
                self.show(&[string])?;
            }
            (b"BMC" | b"BDC", _) => self.begin_mark(operands),
            (b"EMC", _) => self.end_mark(),
            (b"Do", &[.., Name(name)]) if !self.is_hidden() => self.draw_object(name)?,
            (b"ID", _) => self.draw_image(None, operands),
            (b"ET", _) => {}
            _ => self.draw(operator, operands),
        }
        Ok(())
    }

    pub fn resource(&self, kind: &[u8], name: &[u8]) -> Option<&'a Object> {
        let file = self.interpreter.file;
        file.get(file.dictionary(self.resources?, kind)?, &unescape_name(name))
    }

    fn select_font(&mut self, name: &'r [u8]) {
        let recent = self.recent_fonts.iter().find(|(known, _)| *known == name).map(|&(_, number)| number);
        self.state.font = recent.or_else(|| {
            let dictionary = self.resource(b"Font", name).and_then(|font| font.as_dict().ok());
            if dictionary.is_none() {
                self.interpreter.file.note_damage();
            }
            let number = self.interpreter.font_number(dictionary);
            self.recent_fonts.truncate(31);
            self.recent_fonts.push((name, number));
            Some(number)
        });
    }

    fn show(&mut self, operands: &[Token]) -> Result<(), Error> {
        let is_shown = !self.is_hidden();
        let number = self.state.font.unwrap_or_else(|| self.interpreter.font_number(None));
        let Interpreter { fonts, canvas, .. } = &mut *self.interpreter;
        let font = &mut fonts[number];
        let Some(baseline) = self.pen.baseline(&self.state, font).filter(|_| is_shown) else { return Ok(()) };
        let (first_letter, start) = (self.sheet.letters.len(), self.pen.place(&baseline));
        let inking = Inking {
            first_letter,
            start,
            ink: self.state.palette.ink(self.state.mode),
            clip: self.state.clip,
        };
        canvas.inkings.pop_if(|last| last.first_letter >= first_letter);
        canvas.inkings.push(inking);
        if self.state.mode >= CLIPPING_MODES {
            self.state.palette.weaken(1.0, Blend::Masked);
        }
        for &operand in operands {
            if let Number(amount) = operand {
                self.pen.kern(amount, &self.state);
            } else if let Some(string) = operand.string(&mut self.string) {
                self.pen.show(string, &baseline, &self.state, font, self.sheet);
            }
        }
        self.pen.catch_up(&baseline, &self.state, self.sheet);
        if self.sheet.words.len() > WORDS_LIMIT { Err(Error::TooManyWords) } else { Ok(()) }
    }

    fn draw_object(&mut self, name: &[u8]) -> Result<(), Error> {
        let Some(Object::Stream(object)) = self.resource(b"XObject", name) else { return Ok(()) };
        match self.interpreter.file.name(&object.dict, b"Subtype") {
            Some(b"Image")
                if !self.interpreter.is_hidden(self.interpreter.file.dictionary(&object.dict, b"OC")) =>
            {
                self.draw_image(Some(&object.dict), &[])
            }
            Some(b"Form") => {
                self.pen.typesetter.finish(self.sheet);
                self.interpreter.form(object, self.resources, self.state, self.sheet)?;
            }
            _ => {}
        }
        Ok(())
    }
}
