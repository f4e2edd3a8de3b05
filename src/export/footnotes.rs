//! A text's footnotes, so that a chunk can carry those that it cites.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// A chunk carries notes until they are this many times its size. The rest stay in their own place only.
const MOST_CARRIED: usize = 4;

static MARK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\[\^[0-9A-Za-z]{1,8}\]").expect("a valid pattern"));
/// A note is a line that starts with its mark, and the indented lines under it.
static NOTE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^(\[\^[0-9A-Za-z]{1,8}\]):.*(\n+ +.+)*").expect("a valid pattern"));

pub(super) struct Footnotes<'a> {
    text: &'a str,
    /// Where the notes with each mark stand, in order. Numbering may start again in each chapter.
    notes: HashMap<&'a str, Vec<Range<usize>>>,
}

impl<'a> Footnotes<'a> {
    pub fn of(text: &'a str) -> Self {
        let mut notes: HashMap<_, Vec<_>> = HashMap::new();
        for note in NOTE.captures_iter(text) {
            if let (Some(whole), Some(mark)) = (note.get(0), note.get(1)) {
                notes.entry(mark.as_str()).or_default().push(whole.range());
            }
        }
        Self { text, notes }
    }

    /// The notes that `part` cites and does not hold, each as a paragraph to follow it.
    pub fn cited_in(&self, part: Range<usize>, chunk_size: usize) -> String {
        let note_of = |mark: regex::Match| {
            let (notes, at) = (self.notes.get(mark.as_str())?, part.start + mark.start());
            let note = notes.get(notes.partition_point(|note| note.start < at)).or(notes.last())?;
            (!part.contains(&note.start)).then_some((note.start, note.end))
        };
        let cited: BTreeSet<_> = MARK.find_iter(&self.text[part.clone()]).filter_map(note_of).collect();
        let mut carried = String::new();
        for (start, end) in cited {
            if carried.len() + end - start <= MOST_CARRIED * chunk_size {
                carried.extend(["\n\n", &self.text[start..end]]);
            }
        }
        carried
    }
}
