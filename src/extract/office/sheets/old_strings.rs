//! Which of an `.xls` file's shared strings change font part of the way through ([MS-XLS] 2.4.265).

use rustc_hash::FxHashMap;

use crate::extract::office::binary::number;

/// Where a font takes over, in UTF-16 units, and that font's number.
pub type Runs = Vec<(usize, usize)>;

const IS_WIDE: usize = 1;
const HAS_PHONETICS: usize = 4;
const HAS_RUNS: usize = 8;

/// The table of strings goes on from one record into the next.
struct Table<'a, Records> {
    rest: &'a [u8],
    records: Records,
}

impl<'a, Records: Iterator<Item = &'a [u8]>> Table<'a, Records> {
    fn byte(&mut self) -> Option<u8> {
        while self.rest.is_empty() {
            self.rest = self.records.next()?;
        }
        self.rest.split_off_first().copied()
    }

    fn number<const N: usize>(&mut self) -> Option<usize> {
        let mut bytes = [0; N];
        bytes.iter_mut().try_for_each(|byte| self.byte().map(|next| *byte = next))?;
        number::<N>(&bytes, 0)
    }

    fn string(&mut self) -> Option<Runs> {
        let (length, mut flags) = (self.number::<2>()?, self.number::<1>()?);
        let runs = if flags & HAS_RUNS == 0 { 0 } else { self.number::<2>()? };
        let phonetics = if flags & HAS_PHONETICS == 0 { 0 } else { self.number::<4>()? };
        for _ in 0..length {
            // Each record says again how wide its characters are.
            flags = if self.rest.is_empty() { self.number::<1>()? } else { flags };
            self.rest.split_off(..1 + (flags & IS_WIDE))?;
        }
        let runs = (0..runs).map(|_| self.number::<2>().zip(self.number::<2>())).collect();
        (0..phonetics).try_for_each(|_| self.byte().map(drop)).and(runs)
    }
}

/// By the string's number. `records` are the table's own and those that continue it.
pub fn runs<'a>(records: impl Iterator<Item = &'a [u8]>) -> FxHashMap<usize, Runs> {
    let mut table = Table { rest: &[], records };
    // Two counts come first.
    table.number::<8>();
    std::iter::from_fn(|| table.string()).enumerate().filter(|(_, runs)| !runs.is_empty()).collect()
}
