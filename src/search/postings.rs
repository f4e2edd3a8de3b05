//! Where one stem occurs in a segment.
//!
//! For each passage that has it, in order: the step from the passage before, in LEB128; a byte for how often
//! it occurs there; and a byte for each of its places.

/// Postings as they are written. Passages must come in order.
#[derive(Default)]
pub struct PostingsWriter {
    bytes: Vec<u8>,
    last_passage: u32,
    /// Where the last passage's count is.
    count_at: usize,
}

impl PostingsWriter {
    pub fn push(&mut self, passage: u32, place: u8) {
        if self.bytes.is_empty() || passage != self.last_passage {
            self.push_passage(passage, &[]);
        }
        self.bytes[self.count_at] += 1;
        self.bytes.push(place);
    }

    pub fn push_passage(&mut self, passage: u32, places: &[u8]) {
        let mut step = passage - std::mem::replace(&mut self.last_passage, passage);
        while step >= 0x80 {
            self.bytes.push(step as u8 | 0x80);
            step >>= 7;
        }
        self.bytes.extend([step as u8, places.len() as u8]);
        self.count_at = self.bytes.len() - 1;
        self.bytes.extend_from_slice(places);
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

/// Each passage that has the stem, with its places there. Damaged bytes end it early.
pub struct Postings<'a> {
    bytes: &'a [u8],
    passage: u32,
}

impl<'a> Postings<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, passage: 0 }
    }
}

impl<'a> Iterator for Postings<'a> {
    type Item = (u32, &'a [u8]);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let (mut byte, mut rest) = self.bytes.split_first()?;
        let (mut step, mut shift) = (u32::from(byte & 0x7f), 7);
        while *byte >= 0x80 {
            (byte, rest) = rest.split_first()?;
            step |= u32::from(byte & 0x7f).checked_shl(shift)?;
            shift += 7;
        }
        let (count, rest) = rest.split_first()?;
        let (places, rest) = rest.split_at_checked(usize::from(*count))?;
        (self.bytes, self.passage) = (rest, self.passage.checked_add(step)?);
        Some((self.passage, places))
    }
}

/// Calls `take` with each passage that has a phrase, and with how often. Each of `words` is a place in the
/// phrase and the postings of the stem there.
pub fn each_match(mut words: Vec<(usize, &[u8])>, mut take: impl FnMut(u32, usize)) {
    // The rarest word leads, and the commoner ones are only looked at where the rarer have matched.
    words.sort_by_key(|(_, bytes)| bytes.len());
    let Some((&(lead, rarest), others)) = words.split_first() else { return };
    if others.is_empty() {
        return Postings::new(rarest).for_each(|(passage, places)| take(passage, places.len()));
    }
    let mut others: Vec<_> = (others.iter())
        .map(|&(offset, bytes)| {
            let mut postings = Postings::new(bytes);
            (offset, postings.next(), postings)
        })
        .collect();
    for (passage, places) in Postings::new(rarest) {
        let starts = places.iter().filter_map(|place| usize::from(*place).checked_sub(lead));
        let count = starts.filter(|start| {
            others.iter_mut().all(|(offset, current, postings)| {
                if current.is_some_and(|(own, _)| own < passage) {
                    *current = postings.find(|(own, _)| *own >= passage);
                }
                current.is_some_and(|(own, places)| {
                    own == passage && places.iter().any(|place| usize::from(*place) == start + *offset)
                })
            })
        });
        match count.count() {
            0 => {}
            count => take(passage, count),
        }
    }
}
