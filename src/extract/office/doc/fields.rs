//! The fields that are open at a place in a `.doc` file's text, and the state of those that make a form.

use super::file::utf16;
use crate::extract::office::binary::{counted, number};
use crate::extract::office::run::field_link;

const LONGEST_INSTRUCTION: usize = 4000;
const MOST_OPEN: usize = 32;

/// A field has an instruction, which is not shown, and then perhaps a result, which is.
#[derive(Default)]
struct Field {
    instruction: String,
    is_in_result: bool,
    data_at: Option<usize>,
}

#[derive(Default)]
pub struct Fields(Vec<Field>);

impl Fields {
    pub fn begin(&mut self) {
        self.0.extend((self.0.len() < MOST_OPEN).then(Field::default));
    }

    pub fn begin_result(&mut self) {
        self.0.last_mut().into_iter().for_each(|field| field.is_in_result = true);
    }

    /// Gives what a tick box or a drop-down list shows, which the text does not hold.
    pub fn end(&mut self, data: &[u8]) -> Option<String> {
        let field = self.0.pop().filter(|field| field.instruction.trim_start().starts_with("FORM"))?;
        choice(data.get(field.data_at?..)?)
    }

    /// Takes some text if it belongs to an instruction, and says whether it did.
    pub fn take(&mut self, text: &str, data_at: Option<usize>) -> bool {
        let Some(field) = self.0.iter_mut().rfind(|field| !field.is_in_result) else { return false };
        field.instruction.extend((field.instruction.len() < LONGEST_INSTRUCTION).then_some(text));
        field.data_at = data_at.or(field.data_at);
        true
    }

    pub fn link(&self) -> Option<&str> {
        self.0.iter().rev().find_map(|field| field_link(&field.instruction))
    }
}

/// Reads an FFData ([MS-DOC] 2.9.78).
fn choice(data: &[u8]) -> Option<String> {
    const TICK_BOX: usize = 1;
    const LIST: usize = 2;
    const DEFAULT: usize = 25;
    let field = data.get(number::<2>(data, 4)?..)?;
    let (bits, mut rest) = (number::<2>(field, 4)?, field.get(10..)?);
    let skip_text = |rest: &mut &[u8]| counted::<2>(rest, 2).and_then(|_| rest.split_off(..2)).map(drop);
    skip_text(&mut rest)?;
    let default = number::<2>(rest.split_off(..2)?, 0)?;
    let chosen = Some(bits >> 2 & 0x1f).filter(|&own| own != DEFAULT).unwrap_or(default);
    match bits & 3 {
        TICK_BOX => Some(if chosen == 0 { "☐" } else { "☒" }.into()),
        LIST => {
            // Its format, two kinds of help and two macros come before the head of the list.
            (0..5).try_for_each(|_| skip_text(&mut rest))?;
            rest.split_off(..6)?;
            std::iter::from_fn(|| counted::<2>(&mut rest, 2)).nth(chosen).map(utf16)
        }
        _ => None,
    }
}
