//! Cutting a list of vacancies into its advertisements, however it is laid out.

use std::collections::HashSet;

use super::Closing;
use super::job_titles::{has_terms, is_a_phrase, may_name_a_job, names_a_job, without_terms};
use crate::extract::html::Node;
use crate::jobs::passages::Passage;

/// The lines of a card that may stand above its title, such as a date or a status.
const MOST_ABOVE_A_TITLE: usize = 4;

/// One advertisement, as far as it has been read.
pub struct Advert<'a> {
    pub title: String,
    /// A title straight under a heading may be that of the person whom the heading names.
    pub above: &'a str,
    pub lines: Vec<String>,
    /// The element that holds all of it. One that begins with a heading runs to the next of that level instead.
    holder: Node<'a>,
    level: Option<usize>,
    /// The same for the items of one list, and for sibling headings.
    set: usize,
}

impl Advert<'_> {
    pub fn closing(&self) -> Option<Closing> {
        let is_struck_out = opening_element(self.holder, &["del", "s", "strike"]).is_some();
        if is_struck_out { Some(Closing::Already) } else { Closing::of(&self.lines) }
    }

    /// Whether a title within it begins another advertisement, and is not one of its own details.
    fn yields_to(&self, title: &str, block: Node) -> bool {
        match self.is_loose() {
            true => block.tag() == self.holder.tag(),
            false => names_a_job(title) && self.may_be_a_department(),
        }
    }

    fn takes_in(&self, passage: &Passage) -> bool {
        match (self.level, passage.block.heading_level()) {
            (Some(own), next) => next.is_none_or(|next| next > own),
            (None, None) if self.is_loose() => true,
            (None, _) => self.holder.holds(passage.block.index),
        }
    }

    /// If so, the jobs that are named under it are the roles.
    fn may_be_a_department(&self) -> bool {
        !names_a_job(&self.title)
            && opening_element(self.holder, &["a"]).is_none()
            && !self.lines.iter().any(|line| has_terms(line))
    }

    /// Its title is a bare line, so only the next title shows where it ends.
    fn is_loose(&self) -> bool {
        self.level.is_none() && !matches!(self.holder.tag(), "li" | "tr" | "details")
    }
}

/// Where a passage stands on its page.
pub struct Place<'s, 'a> {
    pub before: &'s [&'a Passage<'a>],
    pub heading: Option<Node<'a>>,
    /// Roles may be listed here.
    pub is_listing: bool,
    /// It is under a vacancies heading.
    pub is_announced: bool,
}

#[derive(Default)]
pub struct Adverts<'a> {
    all: Vec<Advert<'a>>,
    /// The last may have more lines to come.
    is_open: bool,
}

impl<'a> Adverts<'a> {
    /// Call with each passage of a page in turn.
    pub fn read(&mut self, passage: &'a Passage<'a>, place: &Place<'_, 'a>) {
        if let Some(lines) = titles_on_lines(passage).filter(|_| place.is_listing && place.is_announced) {
            for line in lines {
                self.begin(without_terms(line).to_owned(), line, passage.block, place);
            }
            self.is_open = false;
            return;
        }
        let title = title(passage, place.is_announced).filter(|_| place.is_listing);
        match (self.all.last_mut().filter(|last| self.is_open && last.takes_in(passage)), title) {
            (Some(last), title)
                if !title.as_ref().is_some_and(|title| last.yields_to(title, passage.block)) =>
            {
                last.lines.push(line(passage));
            }
            (_, None) => self.is_open = false,
            (outer, Some(title)) => {
                if outer.is_some_and(|department| !department.is_loose()) {
                    self.all.pop();
                }
                self.begin(title, &passage.text, passage.block, place);
            }
        }
    }

    fn begin(&mut self, title: String, first_line: &str, block: Node<'a>, place: &Place<'_, 'a>) {
        let level = block.heading_level();
        let mut outwards = std::iter::once(block).chain(block.ancestors().take(2));
        let item = outwards.find(|node| level.is_none() && matches!(node.tag(), "li" | "tr" | "details"));
        let holder = item.unwrap_or(block);
        let set = if level.is_some() { place.heading } else { holder.parent() }.map_or(0, |set| set.index);
        let above = place.before.last().filter(|last| last.block.heading_level().is_some());
        let lines = self.lines_above(holder, place).into_iter().chain([first_line.to_owned()]).collect();
        self.all.push(Advert {
            title,
            above: above.map_or("", |above| &above.text),
            lines,
            holder,
            level,
            set,
        });
        self.is_open = true;
    }

    /// What the title's own card says above it. The last advertisement, which has run on into that, gives it up.
    fn lines_above(&mut self, title: Node, place: &Place) -> Vec<String> {
        let is_a_card = |node: &Node| {
            matches!(node.tag(), "div" | "article" | "li")
                && node.neighbours().any(|other| other.is_like(*node))
                && self.all.last().is_none_or(|last| !node.holds(last.holder.index))
        };
        let Some(card) = title.ancestors().take(2).filter(is_a_card).last() else { return Vec::new() };
        let is_within =
            |passage: &&&Passage| card.holds(passage.block.index) && passage.block.heading_level().is_none();
        let count = place.before.iter().rev().take(MOST_ABOVE_A_TITLE).take_while(is_within).count();
        let lines: Vec<_> =
            place.before[place.before.len() - count..].iter().map(|passage| line(passage)).collect();
        if let Some(last) = self.all.last_mut().filter(|last| last.lines.ends_with(&lines)) {
            last.lines.truncate(last.lines.len() - count);
        }
        lines
    }

    /// A title with no job word is believed if it has terms, or stands in a set with one that has such a word.
    pub fn believed(mut self) -> Vec<Advert<'a>> {
        let sure = self.all.iter().filter(|advert| names_a_job(&advert.title));
        let sets: HashSet<_> = sure.map(|advert| advert.set).collect();
        self.all.retain(|advert| {
            // A page's main sections are of all sorts, so they make no set.
            let is_in_a_set = sets.contains(&advert.set)
                && advert.level.is_none_or(|level| level > 2)
                && !advert.is_loose();
            names_a_job(&advert.title) || is_in_a_set || advert.lines.iter().any(|line| has_terms(line))
        });
        self.all
    }
}

/// The lines of a paragraph that has a title on each. A passage has a comma for each line break.
fn titles_on_lines<'a>(passage: &'a Passage) -> Option<Vec<&'a str>> {
    let lines: Vec<_> = passage.text.trim_end_matches(',').split(", ").collect();
    let is_a_title = |line: &&str| names_a_job(without_terms(line)) && is_a_phrase(without_terms(line));
    let is_a_list = lines.len() > 1 && lines.iter().all(is_a_title);
    (is_a_list && passage.block.children().any(|child| child.tag() == "br")).then_some(lines)
}

/// The title that a passage begins with. Under a vacancies heading it need have no job word, or no markup.
fn title(passage: &Passage, is_announced: bool) -> Option<String> {
    let block = passage.block;
    let leads: &[&str] = if is_announced { &["a", "strong", "b"] } else { &["a"] };
    let lead = opening_element(block, leads).map(|lead| lead.excerpt(200));
    let is_an_item = lead.is_some()
        || block.heading_level().is_some()
        || matches!(block.tag(), "li" | "dt" | "td" | "summary")
        || block.tag() == "th" && block.attr_has("scope", "row");
    let whole = lead.as_deref().unwrap_or(&passage.text);
    let title = without_terms(whole).trim_end_matches([' ', ':', ',', '-', '–']);
    let is_a_title = match names_a_job(title) {
        // "Reports to: Service Manager" is one of a role's details.
        true => is_an_item || is_announced && !title.contains(':'),
        false => {
            let is_a_label = passage.text.strip_prefix(title).is_some_and(|rest| rest.starts_with(':'));
            let is_a_later_cell = block.tag() == "td" && block.filled_before().is_some();
            let is_placed = is_an_item && block.heading_level() != Some(1) && !is_a_label && !is_a_later_cell;
            is_announced && is_placed && may_name_a_job(title)
        }
    };
    (is_a_title && is_a_phrase(title)).then(|| title.to_owned())
}

/// An element with one of these tags that holds the first words of `block`.
fn opening_element<'a>(block: Node<'a>, tags: &[&str]) -> Option<Node<'a>> {
    let opens = |node: &Node| node.offset().text == block.offset().text && node.amount().text > 0;
    block.subtree().take(6).filter(opens).find(|node| tags.contains(&node.tag()))
}

/// A passage's words. Those of a table's cell follow its column's heading, which says what a date is.
fn line(passage: &Passage) -> String {
    const MOST_COLUMNS: usize = 20;
    fn cells(row: Node) -> impl Iterator<Item = Node> {
        row.children().filter(|cell| matches!(cell.tag(), "td" | "th")).take(MOST_COLUMNS)
    }
    let heading = || {
        let row = passage.block.ancestors().take(3).find(|node| node.tag() == "tr")?;
        let column = cells(row).position(|cell| cell.holds(passage.block.index))?;
        let table = row.ancestors().find(|node| node.tag() == "table")?;
        let first =
            table.subtree().find(|node| node.tag() == "tr").filter(|first| first.index != row.index)?;
        Some(cells(first).nth(column)?.excerpt(40))
    };
    heading().map_or_else(|| passage.text.clone(), |heading| format!("{heading}: {}", passage.text))
}
