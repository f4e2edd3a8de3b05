//! Whether a page says that its organisation is hiring, and for what.

use std::sync::LazyLock;

use regex::Regex;

use super::advert_titles::is_a_bold_heading;
use super::adverts::{Adverts, Place};
use super::job_titles::names_a_job;
use super::{Clues, PageKind, Source, pattern};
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
    pattern(&denial)
});
/// Words after "no vacancies" that limit it to some posts: "for teachers", "at our Dover centre".
static NARROWING: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?: available)? (?:for|in|within|at our) "));
const HIRING: &[&str] = &[
    "we are hiring",
    "we're hiring",
    "we are recruiting",
    "we're recruiting",
    "now hiring",
    "are currently recruiting",
];

pub fn read<'a>(content: &[&'a Passage<'a>], clues: &mut Clues) {
    let is_careers_page = matches!(clues.page_kind, PageKind::Careers | PageKind::JobBoard);
    let (mut adverts, mut answer) = (Adverts::default(), None);
    // The headings that the passage is under, the outermost first, each with twice its level.
    let mut headings: Vec<(usize, &Passage)> = Vec::new();
    for (index, &passage) in content.iter().enumerate() {
        let level = passage.block.heading_level().map(|level| 2 * level);
        headings.retain(|(outer, _)| level.is_none_or(|level| *outer < level));
        let subheadings =
            || headings.iter().filter(|(level, _)| *level > 2).map(|(_, heading)| &*heading.text);
        let is_paid = !subheadings().any(is_unpaid);
        for sentence in sentences(&passage.text).into_iter().filter(|text| is_paid && !mentions(text, UNPAID))
        {
            let sentence = sentence.to_lowercase().replace('’', "'");
            let denial = DENIAL.find(&sentence);
            if let Some(denial) =
                denial.filter(|found| !mentions(&sentence[..found.start()], &["if", "when"]))
            {
                let department = content[..index].last().filter(|above| is_a_bold_heading(above));
                let mut scope = subheadings().chain(department.map(|above| &*above.text));
                if !NARROWING.is_match(&sentence[denial.end()..]) && scope.all(is_of_all_vacancies) {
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
        let heading = headings.last().map(|(_, heading)| heading.block);
        adverts.read(passage, &Place { before: &content[..index], heading, is_listing, is_announced });
        if let Some(level) = level {
            // Where roles have headings of its own level, a vacancies heading stands half a level above them.
            let next = content[index + 1..].iter().find(|next| next.block.heading_level().is_some());
            let is_over_its_equals = is_careers_page
                && announces_vacancies(&passage.text, true)
                && !names_a_job(&passage.text)
                && next
                    .is_some_and(|next| next.block.tag() == passage.block.tag() && names_a_job(&next.text));
            headings.push((level - usize::from(is_over_its_equals), passage));
        }
    }
    clues.add(Rule::Hiring, Source::Text, answer.unwrap_or_default());
    for advert in adverts.believed() {
        let is_denied = || advert.lines.iter().any(|line| DENIAL.is_match(&line.to_lowercase()));
        if !is_unpaid(&advert.title) && (names_a_job(&advert.title) || !is_denied()) {
            clues.add_role(Source::Text, &advert.title, advert.above, advert.closing());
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
