//! Whether a page says that its organisation is hiring, and for what.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::job_titles::{has_terms, is_a_phrase, may_name_a_job, names_a_job, without_terms};
use super::{Closing, Clues, Source, Topic};
use crate::extract::html::Node;
use crate::jobs::Rule;
use crate::jobs::passages::{Passage, is_among, mentions, sentences, words};

const UNPAID: &[&str] =
    &["volunteer", "volunteers", "volunteering", "voluntary", "trustee", "trustees", "governors"];
/// Those who are paid to look after volunteers.
const OVER_THE_UNPAID: &[&str] = &["coordinator", "ordinator", "manager", "officer"];
/// Headings over job titles that are no vacancies.
const NOT_VACANCIES: &[&str] = &[
    "benefits",
    "perks",
    "rewards",
    "offer",
    "hear",
    "meet",
    "stories",
    "say",
    "testimonials",
    "colleagues",
    "closed",
    "filled",
    "expired",
    "archive",
    "archived",
    "previous",
    "past",
    "requirements",
    "responsibilities",
];
/// A heading with only these words is over all of a page's vacancies.
const OF_ALL_VACANCIES: &[&str] = &[
    "our",
    "current",
    "latest",
    "open",
    "available",
    "job",
    "jobs",
    "vacancies",
    "roles",
    "posts",
    "positions",
    "opportunities",
    "careers",
    "work",
    "working",
    "for",
    "with",
    "join",
    "us",
    "the",
    "team",
];

static DENIAL: LazyLock<Regex> = LazyLock::new(|| {
    let now = "(?:(?:currently|presently|actively|current|open|job|paid|staff|available|live) )*";
    let posts = "(?:vacancies|positions|openings|roles|jobs|posts)";
    let denial = format!(
        r"(?:\bno|(?:\bnot|n't) (?:currently )?(?:have )?any) {now}{posts}\b|(?:\bnot|n't|\bno longer) {now}(?:recruiting|hiring)\b"
    );
    Regex::new(&denial).expect("a valid pattern")
});
/// What, after a denial, holds it to some posts only.
static NARROWING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(?: available)? (?:for|in|within|at our) ").expect("a valid pattern"));
const HIRING: &[&str] = &[
    "we are hiring",
    "we're hiring",
    "we are recruiting",
    "we're recruiting",
    "now hiring",
    "are currently recruiting",
];

/// One advertisement, as far as it has been read.
struct Role<'a> {
    title: String,
    /// The element that holds all of it. One that begins with a heading runs to the next of that level instead.
    holder: Node<'a>,
    level: Option<usize>,
    /// The same for the items of one list, and for sibling headings.
    set: usize,
    /// A title straight under a heading may be that of the person whom the heading names.
    above: &'a str,
    lines: Vec<String>,
}

impl Role<'_> {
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

/// The headings that a passage is under, the outermost first.
type Headings<'a> = Vec<(usize, &'a Passage<'a>)>;

pub fn read<'a>(content: &[&'a Passage<'a>], clues: &mut Clues) {
    let is_careers_page = matches!(clues.topic, Topic::Careers | Topic::JobBoard);
    let (mut roles, mut answer) = (Vec::<Role>::new(), None);
    let (mut headings, mut is_in_a_role) = (Headings::new(), false);
    for (index, &passage) in content.iter().enumerate() {
        let level = passage.block.heading_level();
        headings.retain(|(outer, _)| level.is_none_or(|level| *outer < level));
        let subheadings =
            || headings.iter().filter(|(level, _)| *level > 1).map(|(_, heading)| &*heading.text);
        let is_paid = !subheadings().any(is_unpaid);
        for sentence in sentences(&passage.text).into_iter().filter(|text| is_paid && !mentions(text, UNPAID))
        {
            let sentence = sentence.to_lowercase().replace('’', "'");
            let denial = DENIAL.find(&sentence);
            if let Some(denial) =
                denial.filter(|found| !mentions(&sentence[..found.start()], &["if", "when"]))
            {
                if !NARROWING.is_match(&sentence[denial.end()..]) && subheadings().all(is_of_all_vacancies) {
                    return clues.add(Rule::Hiring, Source::Text, "no");
                }
                answer = answer.or(Some("no"));
            } else if HIRING.iter().any(|phrase| sentence.contains(phrase)) {
                answer = Some("yes");
            }
        }

        let is_announced =
            headings.iter().any(|(_, heading)| announces_vacancies(&heading.text, is_careers_page));
        let is_listing = (is_careers_page || is_announced)
            && is_paid
            && !subheadings().any(|heading| mentions(heading, NOT_VACANCIES) && !names_a_job(heading));
        let title = title(passage, is_announced).filter(|_| is_listing);
        let within = roles.last_mut().filter(|role| is_in_a_role && role.takes_in(passage));
        let yields_to = |role: &Role, title: &str| match role.is_loose() {
            true => passage.block.tag() == role.holder.tag(),
            false => names_a_job(title) && role.may_be_a_department(),
        };
        match (within, title) {
            (Some(role), title) if !title.as_ref().is_some_and(|title| yields_to(role, title)) => {
                role.lines.push(line(passage));
            }
            (_, None) => is_in_a_role = false,
            (within, Some(title)) => {
                if within.is_some_and(|outer| !outer.is_loose()) {
                    roles.pop();
                }
                let before = content[..index].last().filter(|before| before.block.heading_level().is_some());
                let above = before.map_or("", |before| &before.text);
                let (holder, set) = place(passage.block, &headings);
                roles.push(Role { title, holder, level, set, above, lines: vec![passage.text.clone()] });
                is_in_a_role = true;
            }
        }
        headings.extend(level.map(|level| (level, passage)));
    }
    clues.add(Rule::Hiring, Source::Text, answer.unwrap_or_default());
    note(&roles, clues);
}

/// A title with no job word is believed if it has terms, or stands in a set with one that has such a word.
fn note(roles: &[Role], clues: &mut Clues) {
    let sets: HashSet<_> =
        roles.iter().filter(|role| names_a_job(&role.title)).map(|role| role.set).collect();
    for role in roles.iter().filter(|role| !is_unpaid(&role.title)) {
        let is_denied = role.lines.iter().any(|line| DENIAL.is_match(&line.to_lowercase()));
        // A page's main sections are of all sorts, so they make no set.
        let is_in_a_set =
            sets.contains(&role.set) && role.level.is_none_or(|level| level > 2) && !role.is_loose();
        if names_a_job(&role.title)
            || !is_denied && (is_in_a_set || role.lines.iter().any(|line| has_terms(line)))
        {
            let is_struck_out = opening_element(role.holder, &["del", "s", "strike"]).is_some();
            let closing = if is_struck_out { Some(Closing::Already) } else { Closing::of(&role.lines) };
            clues.add_role(Source::Text, &role.title, role.above, closing);
        }
    }
}

fn is_of_all_vacancies(heading: &str) -> bool {
    words(heading).all(|(_, word)| is_among(word, OF_ALL_VACANCIES))
}

fn announces_vacancies(heading: &str, is_careers_page: bool) -> bool {
    let posts = ["jobs", "roles", "posts", "positions", "openings", "opportunities", "hiring", "recruiting"];
    // Elsewhere, "vacancies" are as often places for children.
    match is_careers_page {
        true => {
            mentions(heading, &["vacancies", "vacancy"])
                || mentions(heading, &posts) && !mentions(heading, &["equal"])
        }
        false => mentions(heading, &["vacancies"]) && is_of_all_vacancies(heading),
    }
}

/// "Volunteer Driver", and neither "Volunteer Coordinator" nor "Jobs and volunteering".
fn is_unpaid(text: &str) -> bool {
    let is_of_both =
        mentions(text, &["jobs", "vacancies"]) && (mentions(text, &["and"]) || text.contains('&'));
    mentions(text, UNPAID) && !mentions(text, OVER_THE_UNPAID) && !is_of_both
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

/// The element that holds a role whose title is in `block`, and the number of its set.
fn place<'a>(block: Node<'a>, headings: &Headings) -> (Node<'a>, usize) {
    if block.heading_level().is_some() {
        return (block, headings.last().map_or(0, |(_, heading)| heading.block.index));
    }
    let mut outwards = std::iter::once(block).chain(block.ancestors().take(2));
    let holder = outwards.find(|node| matches!(node.tag(), "li" | "tr" | "details")).unwrap_or(block);
    (holder, holder.parent().map_or(0, |parent| parent.index))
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
