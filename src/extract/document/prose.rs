//! Running text, with its links, strikes and breaks.

use std::ops::Range;

use url::Url;

use super::link_target;
use crate::extract::script::superscript;

/// Running text, with what happens at places within it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Prose {
    pub text: String,
    pub(super) marks: Vec<(usize, Mark)>,
    /// That of its largest type, in points, or 0 where that is not known.
    pub size: f32,
    /// Whether all of it is bold, where that is known.
    pub is_bold: Option<bool>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Mark {
    PageStart,
    LineBreak,
    LinkStart(Url),
    /// The author struck these words out.
    StrikeStart,
    /// The end of a link, or of what was struck out.
    End,
}

impl Prose {
    pub fn mark(&mut self, mark: Mark) {
        if mark == Mark::LineBreak {
            self.text.push(' ');
        }
        self.marks.push((self.text.len(), mark));
    }

    /// Opens a link if the address is one that a reader can follow, and says whether it did.
    pub fn start_link(&mut self, address: &str) -> bool {
        link_target(address).map(|target| self.mark(Mark::LinkStart(target))).is_some()
    }

    /// Puts a link or a strike round some of the text, as one with the same kind that ends just before.
    pub fn enclose(&mut self, bytes: Range<usize>, mark: Mark) {
        let place = |marks: &[(usize, Mark)], at: usize| marks.partition_point(|&(other, _)| other <= at);
        let first = place(&self.marks, bytes.start);
        if let [.., (_, opening), (end, Mark::End)] = &self.marks[..first]
            && *opening == mark
            && self.text[*end..bytes.start]
                .chars()
                .filter(|it| !it.is_whitespace())
                .all(|it| "-,._=&?".contains(it))
        {
            self.marks.remove(first - 1);
        } else {
            self.marks.insert(first, (bytes.start, mark));
        }
        self.marks.insert(place(&self.marks, bytes.end - 1), (bytes.end, Mark::End));
    }

    pub fn page_starts(&self) -> impl Iterator<Item = usize> {
        self.marks.iter().filter(|(_, mark)| *mark == Mark::PageStart).map(|&(at, _)| at)
    }

    /// Each link's target, and its words.
    pub(super) fn links(&self) -> impl Iterator<Item = (Url, String)> {
        self.marks.iter().enumerate().filter_map(|(index, (start, mark))| {
            let Mark::LinkStart(url) = mark else { return None };
            let (end, _) = self.marks[index..].iter().find(|(_, mark)| *mark == Mark::End)?;
            Some((url.clone(), self.text.get(*start..*end)?.trim().to_owned()))
        })
    }

    /// Adds text whose line ends are meant.
    pub fn push_lines(&mut self, text: &str) {
        for (index, line) in text.split('\n').enumerate() {
            if index > 0 {
                self.mark(Mark::LineBreak);
            }
            self.text.push_str(line);
        }
    }

    pub fn append(&mut self, other: Self) {
        self.marks.extend(other.marks.into_iter().map(|(at, mark)| (self.text.len() + at, mark)));
        self.text.push_str(&other.text);
    }

    pub fn joined(parts: impl IntoIterator<Item = Self>, joint: &str) -> Self {
        let join = |mut whole: Self, part| {
            whole.text.push_str(joint);
            whole.append(part);
            whole
        };
        parts.into_iter().reduce(join).unwrap_or_default()
    }

    /// The cells of a nested table's row, as one paragraph.
    pub fn row(cells: impl IntoIterator<Item = Self>) -> Self {
        Self::joined(cells, " | ")
    }

    pub fn push_raised(&mut self, text: &str) {
        self.text.extend(text.chars().map(superscript));
    }

    pub fn labelled(mut self, label: Option<String>) -> Self {
        if let Some(label) = label {
            self.text.insert_str(0, &format!("{label} "));
            self.marks.iter_mut().for_each(|(at, _)| *at += label.len() + 1);
        }
        self
    }
}

impl<Text: Into<String>> From<Text> for Prose {
    fn from(text: Text) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}
