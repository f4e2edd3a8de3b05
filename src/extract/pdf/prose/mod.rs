//! Makes a document of laid-out pages: paragraphs, headings, lists, footnotes and tables.

mod furniture;
mod habits;
mod headings;
mod paragraphs;
mod tables;

use super::label::Label;
use super::layout::{Item, Line, Page};
use crate::extract::document::{Block, Mark, Prose};
use crate::extract::script::lowered;
use habits::Habits;
use headings::Headings;

/// The blocks, and a title to prefer to the one that the file states or its opening heading.
pub fn compose(pages: Vec<Page>, _stated_title: Option<&str>) -> (Vec<Block>, Option<String>) {
    (blocks(pages), None)
}

fn blocks(mut pages: Vec<Page>) -> Vec<Block> {
    let body_size = Habits::body_size(&pages);
    furniture::remove(&mut pages, body_size);
    let habits = Habits::of(&pages);
    let mut composer = Composer::new(&habits);
    for page in &pages {
        composer.page(page);
    }
    composer.start_page();
    composer.headings.assign_levels(&mut composer.blocks, pages.len());
    composer.blocks
}

/// What the last block ended with, if the next page may carry it on.
#[derive(Clone, Copy)]
enum Ending<'a> {
    Line(&'a Line),
    Table { width: f32 },
}

struct Composer<'a> {
    habits: &'a Habits,
    blocks: Vec<Block>,
    headings: Headings,
    /// Where the labels of the open list items stand, outermost first.
    indents: Vec<f32>,
    ending: Option<Ending<'a>>,
    pages_begun: usize,
    /// A page has begun, and its start is yet to be marked.
    is_page_new: bool,
}

impl<'a> Composer<'a> {
    fn new(habits: &'a Habits) -> Self {
        let headings = Headings::default();
        Self {
            habits,
            blocks: Vec::new(),
            headings,
            indents: Vec::new(),
            ending: None,
            pages_begun: 0,
            is_page_new: false,
        }
    }

    fn page(&mut self, page: &'a Page) {
        self.start_page();
        self.is_page_new = true;
        self.pages_begun += 1;
        for run in page.items.chunk_by(|a, b| matches!((a, b), (Item::Line(_), Item::Line(_)))) {
            match run {
                [Item::Table(table)] => self.table(table),
                _ => self.lines(&run.iter().flat_map(Item::lines).collect::<Vec<_>>()),
            }
        }
    }

    /// Marks the start of a new page between two blocks.
    fn start_page(&mut self) {
        if std::mem::take(&mut self.is_page_new) {
            self.blocks.push(Block::PageStart);
            self.ending = None;
        }
    }

    fn lines(&mut self, lines: &[&'a Line]) {
        for paragraph in paragraphs::split(lines, self.habits, false) {
            if !self.carry_on(paragraph) {
                self.start_page();
                let block = self.block(paragraph);
                self.blocks.push(block);
            }
            if !matches!(self.blocks.last(), Some(Block::Note { .. })) {
                self.ending = paragraph.last().copied().map(Ending::Line);
            }
        }
    }

    /// Adds the first paragraph of a page to the last of the page before, if they are one.
    fn carry_on(&mut self, paragraph: &[&Line]) -> bool {
        let (true, Some(Ending::Line(last))) = (self.is_page_new, self.ending) else { return false };
        let Some(at) = self.blocks.iter().rposition(|block| !matches!(block, Block::Note { .. })) else {
            return false;
        };
        let (Block::Paragraph(prose) | Block::Item { text: prose, .. }) = &mut self.blocks[at] else {
            return false;
        };
        if !paragraphs::runs_over(last, paragraph[0]) {
            return false;
        }
        self.habits.prepare_join(&mut prose.text, &paragraph[0].text);
        prose.mark(Mark::PageStart);
        prose.text.push_str(&joined(paragraph, self.habits));
        // Footnotes move ahead of the paragraph that they broke, and so stay on their own page.
        self.blocks[at..].rotate_left(1);
        self.is_page_new = false;
        true
    }

    fn block(&mut self, paragraph: &[&Line]) -> Block {
        let text = joined(paragraph, self.habits);
        let first = paragraph[0];
        let number: String = text.chars().map_while(lowered).collect();
        if !number.is_empty() {
            return Block::Note { number, text: text.trim_start_matches(|it| lowered(it).is_some()).into() };
        }
        if headings::is_heading(paragraph, &text, self.habits) {
            self.indents.clear();
            self.headings.note(self.blocks.len(), first, self.pages_begun);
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
