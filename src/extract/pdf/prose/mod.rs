//! Makes a document of laid-out pages: paragraphs, headings, lists, footnotes and tables.

mod furniture;
mod habits;
mod headings;
mod notes;
mod paragraphs;
mod tables;
mod title;

use super::label::Label;
use super::layout::{Item, Line, Page, Table};
use crate::extract::document::{Block, Mark, Prose};
use crate::extract::script::lowered;
use habits::Habits;
use headings::Headings;
use notes::Note;

/// The blocks, and a title to prefer to the one that the file states or its opening heading.
pub fn compose(mut pages: Vec<Page>, stated_title: Option<&str>) -> (Vec<Block>, Option<String>) {
    let body_size = Habits::body_size(&pages);
    let header = furniture::remove(&mut pages, body_size);
    let habits = Habits::of(&pages);
    let notes = notes::take(&mut pages, body_size);
    let title = pages.first().and_then(|first| title::choose(first, &header, stated_title, &habits));
    let mut composer = Composer::new(&habits);
    for (page, notes) in pages.iter().zip(&notes) {
        composer.page(page, notes);
    }
    composer.end_passage();
    composer.headings.assign_levels(&mut composer.blocks, pages.len());
    (composer.blocks, title)
}

/// What the last block ended with, if the next page may carry it on.
#[derive(Clone, Copy)]
enum Ending<'a> {
    Line(&'a Line),
    /// The parts of a table on its first page and on its latest.
    Table {
        first: &'a Table,
        last: &'a Table,
    },
}

/// Where a paragraph or a table began, or a list with the words that lead into it. No note comes within one.
#[derive(Default)]
struct Passage {
    block: usize,
    page: usize,
}

struct Composer<'a> {
    habits: &'a Habits,
    blocks: Vec<Block>,
    headings: Headings,
    /// Where the labels of the open list items stand, outermost first.
    indents: Vec<f32>,
    ending: Option<Ending<'a>>,
    passage: Passage,
    /// The notes of earlier pages, which wait for the passage to end.
    notes: Vec<Block>,
    pages_begun: usize,
    /// A page has begun, and its start is yet to be marked.
    is_page_new: bool,
}

impl<'a> Composer<'a> {
    fn new(habits: &'a Habits) -> Self {
        Self {
            habits,
            blocks: Vec::new(),
            headings: Headings::default(),
            indents: Vec::new(),
            ending: None,
            passage: Passage::default(),
            notes: Vec::new(),
            pages_begun: 0,
            is_page_new: false,
        }
    }

    fn page(&mut self, page: &'a Page, notes: &[Note]) {
        self.is_page_new = true;
        self.pages_begun += 1;
        self.items(&page.items);
        if self.is_page_new {
            self.end_passage();
        }
        for Note { number, lines } in notes {
            let text = joined(&lines.iter().collect::<Vec<_>>(), self.habits);
            let text = match text.strip_prefix(number) {
                Some(rest) => rest.trim_start_matches('.'),
                None => text.trim_start_matches(|it| lowered(it).is_some()),
            };
            self.notes.push(Block::Note { number: number.clone(), text: text.into() });
        }
    }

    fn items(&mut self, items: &'a [Item]) {
        for run in items.chunk_by(Item::are_lines) {
            match run {
                [Item::Table(table)] => self.table(table),
                _ => self.lines(&run.iter().filter_map(Item::line).collect::<Vec<_>>()),
            }
        }
    }

    /// Writes the notes that were waiting, and then the start of the page if it is new.
    fn end_passage(&mut self) {
        self.blocks.append(&mut self.notes);
        if std::mem::take(&mut self.is_page_new) {
            self.blocks.push(Block::PageStart);
        }
        self.passage = Passage { block: self.blocks.len(), page: self.pages_begun };
        self.ending = None;
    }

    /// The passage goes on from the page before. If it began there, that page's notes move ahead of it, and
    /// so stay on their own page.
    fn run_over_page(&mut self) {
        self.is_page_new = false;
        if self.passage.page + 1 == self.pages_begun {
            self.blocks.splice(self.passage.block..self.passage.block, self.notes.drain(..));
        }
    }

    fn push(&mut self, block: Block) {
        let is_in_list = match (self.blocks.last(), &block) {
            (Some(Block::Item { .. }), Block::Item { .. }) => true,
            (Some(Block::Paragraph(lead)), Block::Item { .. }) => !lead.text.ends_with('.'),
            _ => false,
        };
        if !is_in_list {
            self.end_passage();
        } else if self.is_page_new {
            self.run_over_page();
            self.blocks.push(Block::PageStart);
        }
        self.blocks.push(block);
    }

    fn lines(&mut self, lines: &[&'a Line]) {
        for paragraph in paragraphs::split(lines, self.habits, false) {
            if !self.carry_on(paragraph) {
                let block = self.block(paragraph);
                self.push(block);
                if let Some(Block::Heading { .. }) = self.blocks.last() {
                    self.headings.note(self.blocks.len() - 1, paragraph[0], self.pages_begun);
                }
            }
            self.ending = paragraph.last().copied().map(Ending::Line);
        }
    }

    /// Adds the first paragraph of a page to the last of the page before, if they are one.
    fn carry_on(&mut self, paragraph: &[&Line]) -> bool {
        let (true, Some(Ending::Line(last))) = (self.is_page_new, self.ending) else { return false };
        let Some(Block::Paragraph(prose) | Block::Item { text: prose, .. }) = self.blocks.last_mut() else {
            return false;
        };
        if !paragraphs::runs_over(last, paragraph[0]) {
            return false;
        }
        self.habits.prepare_join(&mut prose.text, &paragraph[0].text);
        prose.mark(Mark::PageStart);
        prose.text.push_str(&joined(paragraph, self.habits));
        self.run_over_page();
        true
    }

    fn block(&mut self, paragraph: &[&Line]) -> Block {
        let text = joined(paragraph, self.habits);
        let first = paragraph[0];
        if headings::is_heading(paragraph, &text, self.habits) {
            self.indents.clear();
            return Block::Heading { level: 1, text: text.into() };
        }
        let (label, rest) = match Label::split(&text) {
            Some((Label::Bullet, rest)) => (None, rest),
            Some((Label::Listed(label), rest)) => (Some(label.to_owned()), rest),
            Some((Label::Clause, _)) | None => {
                self.indents.clear();
                return Block::Paragraph(text.into());
            }
        };
        // Numbers are often set flush right, so their left edges wander a little.
        self.indents.retain(|&outer| outer < first.bounds.left - first.size * 0.9);
        self.indents.push(first.bounds.left);
        Block::Item { depth: self.indents.len() - 1, label, text: Prose::from(rest) }
    }
}

/// The lines of a paragraph as one text, with the dots of a table of contents cut short.
fn joined(paragraph: &[&Line], habits: &Habits) -> String {
    let mut text = paragraph[0].text.clone();
    for line in &paragraph[1..] {
        habits.prepare_join(&mut text, &line.text);
        text.push_str(&line.text);
    }
    if !paragraphs::has_leader(&text) {
        return text;
    }
    let is_filler = |character: char| matches!(character, '.' | '…' | ' ');
    let characters: Vec<char> = text.chars().collect();
    let runs = characters.chunk_by(|&a, &b| is_filler(a) && is_filler(b));
    runs.flat_map(|run| if run.len() > 3 { &[' ', '…', ' '] } else { run }).collect()
}
