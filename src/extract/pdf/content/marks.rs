//! Marked content: hidden layers, the numbers that tags refer to, and text that stands in for glyphs.

use lopdf::{Dictionary, Object};

use super::canvas::Inking;
use super::lexer::Token::{self, Name, Number};
use super::operators::Run;
use super::text::Replacement;
use crate::extract::pdf::font::tidy;
use crate::extract::pdf::sheet::{Marking, Sheet, Word};
use crate::extract::script::is_right_to_left;

/// Replacement text up to this long, with no space, is part of a word: a ligature, say.
const LONGEST_PART: usize = 12;

/// A sequence that has begun.
pub struct Mark {
    outer: Marking,
    /// It, or one around it, is in a layer that is switched off.
    is_hidden: bool,
    stand_in: Option<StandIn>,
}

enum StandIn {
    Part,
    /// With how many words and paints came before it.
    Passage {
        text: String,
        words: usize,
        paints: usize,
    },
}

impl<'a> Run<'_, 'a> {
    pub fn is_hidden(&self) -> bool {
        self.marks.last().is_some_and(|mark| mark.is_hidden)
    }

    pub fn begin_mark(&mut self, operands: &[Token]) {
        let file = self.interpreter.file;
        let named: Option<&Dictionary> = match *operands {
            [Name(_), Name(name)] => self.resource(b"Properties", name).and_then(|it| it.as_dict().ok()),
            _ => None,
        };
        let inline = |key: &[u8]| operands.windows(2).find(|pair| pair[0] == Name(key)).map(|pair| pair[1]);
        let outer = self.state.marking;
        let is_hidden =
            self.is_hidden() || operands.first() == Some(&Name(b"OC")) && self.interpreter.is_hidden(named);
        self.state.marking.is_artifact |= operands.first() == Some(&Name(b"Artifact"));
        let mut actual = named.and_then(|named| file.text(named, b"ActualText")).or_else(|| {
            let string = inline(b"ActualText")?.string(&mut self.string)?;
            lopdf::decode_text_string(&Object::string_literal(string)).ok()
        });
        if let Some(Number(mcid)) = inline(b"MCID").or_else(|| file.number(named?, b"MCID").map(Number)) {
            // The numbers in a form that has tags of its own are not the page's.
            let is_own = self.interpreter.open_forms.iter().all(|form| !form.dict.has(b"StructParents"));
            self.state.marking = Marking { mcid: is_own.then_some(mcid as u32), is_artifact: false };
            actual = actual.or_else(|| self.interpreter.elements.actual_text(self.state.marking));
        }
        let stand_in = actual.filter(|_| !is_hidden).and_then(|actual| self.begin_stand_in(&actual));
        self.marks.push(Mark { outer, is_hidden, stand_in });
    }

    fn begin_stand_in(&mut self, actual: &str) -> Option<StandIn> {
        let text = tidy(actual);
        // Tabs stand in for the dots of a table of contents, which show where its entries end.
        if text.trim().is_empty() && !actual.is_empty() || text.contains('\u{fffd}') {
            return None;
        }
        if text.chars().count() <= LONGEST_PART && !text.trim().contains(' ') {
            let (spares_spaces, text) = (text.contains(' '), text.trim());
            // The word that it joins is turned round as a whole.
            let text =
                if text.contains(is_right_to_left) { text.chars().rev().collect() } else { text.into() };
            self.pen.replacement = Some(Replacement { text, glyphs_left: LONGEST_PART, spares_spaces });
            return Some(StandIn::Part);
        }
        self.pen.typesetter.finish(self.sheet);
        Some(StandIn::Passage {
            text,
            words: self.sheet.words.len(),
            paints: self.interpreter.canvas.paints.len(),
        })
    }

    pub fn end_mark(&mut self) {
        let Some(mark) = self.marks.pop() else { return };
        match mark.stand_in {
            Some(StandIn::Part) => self.pen.replacement = None,
            Some(StandIn::Passage { text, words, paints }) => {
                self.pen.typesetter.finish(self.sheet);
                self.end_passage(&text, words, paints);
            }
            None => {}
        }
        self.state.marking = mark.outer;
    }

    fn end_passage(&mut self, text: &str, words_before: usize, paints_before: usize) {
        let (sheet, canvas) = (&mut *self.sheet, &mut self.interpreter.canvas);
        let Some(first) = sheet.words.get(words_before) else {
            // Words that were drawn as a picture, or as outlines. A bare box may be hiding them.
            let pictures = canvas.paints[paints_before..]
                .iter()
                .filter(|it| it.image.is_some() || !it.shape.is_rectangle());
            if let Some(place) = pictures.map(|paint| paint.bounds).reduce(|a, b| a.union(b)) {
                let (ink, start) = (self.state.palette.image_coat(true), place.centre());
                canvas.inkings.push(Inking {
                    first_letter: sheet.letters.len(),
                    start,
                    ink,
                    clip: self.state.clip,
                });
                sheet.add_line(text.trim(), place, self.state.marking);
            }
            return;
        };
        let (start, drawn) = (first.letters.start, &sheet.letters[first.letters.start..]);
        // Far longer text describes what is drawn, or recalls what was cut out of it.
        if text.len() > drawn.len() * 3 + LONGEST_PART || text.split(' ').collect::<String>() == drawn {
            return;
        }
        canvas.inkings.truncate(canvas.inkings.partition_point(|inking| inking.first_letter <= start));
        canvas.paints[paints_before..].iter_mut().for_each(|paint| paint.after = paint.after.min(start));
        let places = sheet.words.split_off(words_before);
        sheet.letters.truncate(start);
        spread(text, &places, sheet);
    }
}

/// Shares the words of a text among the places of those that it replaces.
fn spread(text: &str, places: &[Word], sheet: &mut Sheet) {
    let words: Vec<&str> = text.split_whitespace().collect();
    for (index, place) in places.iter().enumerate() {
        let [from, to] = [index, index + 1].map(|edge| (edge * words.len()).div_ceil(places.len()));
        match sheet.words.last_mut() {
            Some(last) if from == to && last.baseline == place.baseline => {
                last.right = last.right.max(place.right)
            }
            _ if from == to => {}
            _ => {
                let letters = sheet.add_letters(&words[from..to].join(" "));
                sheet.words.push(Word { letters, ..place.clone() });
            }
        }
    }
}
