//! Cutting a list of vacancies into its advertisements, however it is laid out.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::advert_titles::{Sign, Title, opening_element};
use super::job_titles::{has_terms, is_a_phrase, names_a_job, names_jobs, without_terms};
use super::{Closing, pattern};
use crate::extract::html::Node;
use crate::jobs::passages::Passage;

/// The lines of a card that may stand above its title, such as a date or a status.
const MOST_ABOVE_A_TITLE: usize = 4;
const MOST_COLUMNS: usize = 20;

static SEVERAL_POSTS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i-u)\b(?:both|all|these|each|either)(?: of| the| these| our| above)* (?:post|role|position|vacanc|job)",
    )
});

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
    sign: Sign,
    /// The index of the heading that it is under.
    section: Option<usize>,
    /// A date that the page gives for several roles at once.
    shared_closing: Option<Closing>,
}

impl Advert<'_> {
    pub fn closing(&self) -> Option<Closing> {
        let is_struck_out = opening_element(self.holder, &["del", "s", "strike"]).is_some();
        if is_struck_out { Some(Closing::Already) } else { Closing::of(&self.lines).or(self.shared_closing) }
    }

    /// Whether a title within it begins another advertisement, and is not one of its own details.
    fn yields_to(&self, title: &Title, block: Node) -> bool {
        self.is_the_department_of(title)
            || self.is_loose()
                && match (self.sign, title.sign) {
                    (Sign::Position, Sign::Label) => !names_a_job(&self.title) || self.lines.len() > 2,
                    (_, Sign::Label) => true,
                    (Sign::Label, _) | (Sign::Position, Sign::Mention) => false,
                    _ => block.tag() == self.holder.tag(),
                }
    }

    fn is_the_department_of(&self, title: &Title) -> bool {
        self.sign == Sign::Position && names_a_job(&title.text) && self.may_be_a_department()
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
    /// A closing date that stands above the roles of a section.
    closing_ahead: Option<(Option<usize>, Closing)>,
}

impl<'a> Adverts<'a> {
    /// Call with each passage of a page in turn.
    pub fn read(&mut self, passage: &'a Passage<'a>, place: &Place<'_, 'a>) {
        if let Some(lines) = titles_on_lines(passage).filter(|_| place.is_listing && place.is_announced) {
            for line in lines {
                let title = Title { text: without_terms(line).to_owned(), sign: Sign::Position };
                self.begin(title, line, passage.block, place);
            }
            self.is_open = false;
            return;
        }
        let title = place
            .is_listing
            .then(|| Title::of(passage, place.before.last().copied(), place.is_announced))
            .flatten();
        match (self.all.last_mut().filter(|last| self.is_open && last.takes_in(passage)), title) {
            (Some(last), title)
                if !title.as_ref().is_some_and(|title| last.yields_to(title, passage.block)) =>
            {
                last.lines.push(line(passage));
            }
            (_, None) => self.is_open = false,
            (outer, Some(title)) => {
                if outer.is_some_and(|outer| outer.is_the_department_of(&title)) {
                    self.all.pop();
                }
                self.begin(title, &passage.text, passage.block, place);
            }
        }
        if place.is_listing {
            self.share_closing(passage, place);
        }
    }

    /// A date is shared if it says that it is for several posts, or if it stands beside a list and in none of its items.
    fn share_closing(&mut self, passage: &Passage, place: &Place) {
        let is_for_several = SEVERAL_POSTS.is_match(&passage.text);
        if !is_for_several && (self.is_open || passage.block.tag() != "p") {
            return;
        }
        let Some(closing @ Closing::On { .. }) = Closing::of(std::slice::from_ref(&passage.text)) else {
            return;
        };
        let here = place.heading.map(|heading| heading.index);
        let section = self.all.last().filter(|_| is_for_several).map_or(here, |last| last.section);
        let is_covered = |advert: &&mut Advert| {
            advert.section == section
                && advert.shared_closing.is_none()
                && (is_for_several || advert.holder.tag() == "li")
        };
        let mut covered = self.all.iter_mut().rev().take_while(is_covered).peekable();
        self.closing_ahead = covered.peek().is_none().then_some((here, closing));
        covered.for_each(|advert| advert.shared_closing = Some(closing));
    }

    fn begin(&mut self, title: Title, first_line: &str, block: Node<'a>, place: &Place<'_, 'a>) {
        let level = block.heading_level();
        let mut outwards = std::iter::once(block).chain(block.ancestors().take(2));
        let item = outwards.find(|node| level.is_none() && matches!(node.tag(), "li" | "tr" | "details"));
        // The details of a labelled title are in the rows that follow.
        let holder = item.filter(|item| title.sign != Sign::Label || item.tag() != "tr").unwrap_or(block);
        let section = place.heading.map(|heading| heading.index);
        let set = if level.is_some() { place.heading } else { holder.parent() }.map_or(0, |set| set.index);
        let above = place.before.last().filter(|last| last.block.heading_level().is_some());
        let lines = self.lines_above(holder, place).into_iter().chain([first_line.to_owned()]).collect();
        self.all.push(Advert {
            title: title.text,
            sign: title.sign,
            section,
            shared_closing: self.closing_ahead.filter(|(of, _)| *of == section).map(|(_, closing)| closing),
            above: above.map_or("", |above| &above.text),
            lines,
            holder,
            level,
            set,
        });
        self.is_open = true;
    }

    /// What the title's own card or row says before it. The last advertisement, which has run on into that, gives it up.
    fn lines_above(&mut self, title: Node, place: &Place) -> Vec<String> {
        let is_a_card = |node: &Node| {
            matches!(node.tag(), "div" | "article" | "li")
                && node.neighbours().any(|other| other.is_like(*node))
                && self.all.last().is_none_or(|last| !node.holds(last.holder.index))
        };
        let (card, most) = match title.tag() {
            "tr" => (Some(title), MOST_COLUMNS),
            _ => (title.ancestors().take(2).filter(is_a_card).last(), MOST_ABOVE_A_TITLE),
        };
        let Some(card) = card else { return Vec::new() };
        let is_within =
            |passage: &&&Passage| card.holds(passage.block.index) && passage.block.heading_level().is_none();
        let count = place.before.iter().rev().take(most).take_while(is_within).count();
        let lines: Vec<_> =
            place.before[place.before.len() - count..].iter().map(|passage| line(passage)).collect();
        if let Some(last) = self.all.last_mut().filter(|last| last.lines.ends_with(&lines)) {
            last.lines.truncate(last.lines.len() - count);
        }
        lines
    }

    /// A title with no job word is believed if it has terms, or stands in a set with one that has such a word.
    pub fn believed(mut self) -> Vec<Advert<'a>> {
        let is_sure = |advert: &Advert| {
            advert.sign == Sign::Label || names_a_job(&advert.title) || names_jobs(&advert.title)
        };
        let sure = self.all.iter().filter(|advert| is_sure(advert));
        let sets: HashSet<_> = sure.map(|advert| advert.set).collect();
        self.all.retain(|advert| {
            // A page's main sections are of all sorts, so they make no set.
            let is_in_a_set = sets.contains(&advert.set)
                && advert.level.is_none_or(|level| level > 2)
                && !advert.is_loose();
            is_sure(advert) || is_in_a_set || advert.lines.iter().any(|line| has_terms(line))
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

/// A passage's words. Those of a table's cell follow its column's heading, which says what a date is.
fn line(passage: &Passage) -> String {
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
