//! What each operator of one content stream does. Colour, clipping and the like are passed over.

use lopdf::{Dictionary, Object};

use super::lexer::Token::{self, Name, Number};
use super::lexer::{Lexer, unescape_name};
use super::paths::Path;
use super::text::{Pen, Replacement, State};
use super::{Interpreter, WORDS_LIMIT};
use crate::extract::pdf::Error;
use crate::extract::pdf::font::tidy;
use crate::extract::pdf::geometry::{Matrix, Point, Rect};
use crate::extract::pdf::sheet::{Marking, Sheet};

/// No real stream saves this many states, or gives an operator this many operands.
const STACK_LIMIT: usize = 1 << 16;
/// Longer replacement text describes a picture or a passage, and the glyphs place its words better.
const LONGEST_REPLACEMENT: usize = 12;

pub struct Run<'r, 'a> {
    interpreter: &'r mut Interpreter<'a>,
    sheet: &'r mut Sheet,
    resources: Option<&'a Dictionary>,
    /// Producers select the same few fonts thousands of times.
    recent_fonts: Vec<(&'r [u8], usize)>,
    state: State,
    saved: Vec<State>,
    pen: Pen,
    path: Path,
    string: Vec<u8>,
    /// The marking outside each open sequence, and the depths of those that hide or replace their content.
    marks: Vec<Marking>,
    hidden_at: Option<usize>,
    replaced_at: Option<usize>,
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
            hidden_at: None,
            replaced_at: None,
        }
    }

    pub fn all(mut self, content: &'r [u8]) -> Result<(), Error> {
        let mut lexer = Lexer::new(content);
        let mut operands = Vec::new();
        while let Some(token) = lexer.next() {
            match token {
                Token::Operator(b"true" | b"false" | b"null") => {}
                Token::Operator(operator) => {
                    if operator == b"ID" {
                        lexer.skip_inline_image();
                    }
                    self.operate(operator, &operands)?;
                    operands.clear();
                }
                operand if operands.len() < STACK_LIMIT => operands.push(operand),
                _ => {}
            }
        }
        self.pen.typesetter.finish(self.sheet);
        Ok(())
    }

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
            (b"Tr", &[.., Number(mode)]) => state.is_thickened = mode == 2.0,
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
            (b"Do", &[.., Name(name)]) if self.hidden_at.is_none() => self.draw_object(name)?,
            (b"ID", _) => self.draw_image(),
            _ => self.draw_path(operator, operands),
        }
        Ok(())
    }

    fn draw_path(&mut self, operator: &[u8], operands: &[Token]) {
        let transform = self.state.transform;
        let at = |x, y| transform.apply(Point { x, y });
        match (operator, operands) {
            (b"m", &[.., Number(x), Number(y)]) => self.path.move_to(at(x, y)),
            (b"l", &[.., Number(x), Number(y)]) => self.path.line_to(at(x, y)),
            (b"c" | b"v" | b"y", &[.., Number(x), Number(y)]) => {
                self.sheet.curves += 1;
                self.path.curve_to(at(x, y));
            }
            (b"re", &[.., Number(x), Number(y), Number(width), Number(height)]) => {
                self.path.rectangle(Rect::between(at(x, y), at(x + width, y + height)));
            }
            (b"h", _) => self.path.close(),
            (b"S" | b"s" | b"B" | b"B*" | b"b" | b"b*", _) => {
                if operator[0].is_ascii_lowercase() {
                    self.path.close();
                }
                if operator[0].eq_ignore_ascii_case(&b'b') && !self.state.fills_white {
                    self.path.keep_shades(self.sheet);
                }
                self.path.stroke(self.sheet);
            }
            (b"f" | b"F" | b"f*", _) => {
                if !self.state.fills_white {
                    self.path.keep_shades(self.sheet);
                }
                self.path.fill(self.sheet);
            }
            (b"g" | b"rg" | b"k" | b"sc" | b"scn", _) => {
                let white = Number(if operands.len() == 4 { 0.0 } else { 1.0 });
                self.state.fills_white = operands.iter().all(|&part| part == white);
            }
            (b"n", _) => self.path.discard(),
            _ => {}
        }
    }

    fn resource(&self, kind: &[u8], name: &[u8]) -> Option<&'a Object> {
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
        let number = self.state.font.unwrap_or_else(|| self.interpreter.font_number(None));
        let font = &mut self.interpreter.fonts[number];
        let Some(baseline) = self.pen.baseline(&self.state, font).filter(|_| self.hidden_at.is_none()) else {
            return Ok(());
        };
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

    fn begin_mark(&mut self, operands: &[Token]) {
        self.marks.push(self.state.marking);
        self.state.marking.is_artifact |= operands.first() == Some(&Name(b"Artifact"));
        if let Some(mcid) = self.mcid(operands) {
            // The numbers in a form that has tags of its own are not the page's.
            let is_own = self.interpreter.open_forms.iter().all(|form| !form.dict.has(b"StructParents"));
            self.state.marking = Marking { mcid: is_own.then_some(mcid as u32), is_artifact: false };
        }
        if let &[Name(b"OC"), Name(layer)] = operands
            && self
                .interpreter
                .is_hidden(self.resource(b"Properties", layer).and_then(|layer| layer.as_dict().ok()))
        {
            self.hidden_at.get_or_insert(self.marks.len());
        }
        let stated = operands.windows(2).find(|pair| pair[0] == Name(b"ActualText"));
        if let Some(string) = stated.and_then(|pair| pair[1].string(&mut self.string))
            && let Ok(text) = lopdf::decode_text_string(&Object::string_literal(string))
            && let text = tidy(&text)
            && (1..=LONGEST_REPLACEMENT).contains(&text.chars().count())
            && !text.contains(' ')
        {
            self.pen.replacement = Some(Replacement { text, glyphs_left: LONGEST_REPLACEMENT });
            self.replaced_at = Some(self.marks.len());
        }
    }

    fn mcid(&self, operands: &[Token]) -> Option<f32> {
        if let &[Name(_), Name(properties)] = operands {
            return self
                .interpreter
                .file
                .number(self.resource(b"Properties", properties)?.as_dict().ok()?, b"MCID");
        }
        operands.windows(2).find_map(|pair| match *pair {
            [Name(b"MCID"), Number(mcid)] => Some(mcid),
            _ => None,
        })
    }

    fn end_mark(&mut self) {
        self.hidden_at.take_if(|depth| *depth == self.marks.len());
        if self.replaced_at.take_if(|depth| *depth == self.marks.len()).is_some() {
            self.pen.replacement = None;
        }
        self.state.marking = self.marks.pop().unwrap_or(self.state.marking);
    }

    fn draw_object(&mut self, name: &[u8]) -> Result<(), Error> {
        let Some(Object::Stream(object)) = self.resource(b"XObject", name) else { return Ok(()) };
        match self.interpreter.file.name(&object.dict, b"Subtype") {
            Some(b"Image") => self.draw_image(),
            Some(b"Form") => {
                self.pen.typesetter.finish(self.sheet);
                self.interpreter.form(object, self.resources, self.state, self.sheet)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn draw_image(&mut self) {
        self.sheet.image_area +=
            self.state.transform.apply_to_box(Rect::UNIT).overlap(self.sheet.bounds).area();
    }
}
