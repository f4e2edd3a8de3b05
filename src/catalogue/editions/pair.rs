//! Whether one text has taken the place of another. In doubt it has not.

use chrono::NaiveDate;

use super::subject::Subject;
use super::{Candidate, Named};
use crate::catalogue::document_type::DocumentType;
use crate::catalogue::marks;
use crate::catalogue::naming::{has_any, is_name, opening, sample, words};
use crate::catalogue::period::Period;
use crate::lifecycle::Sketch;
use crate::markdown;

/// Two texts that share this much of their word pairs are one text, revised. It is a judgement, and was not tuned.
const REVISED: f64 = 0.5;
/// A text this many times shorter than another is a notice or a summary of it.
const SHORTEST_SUCCESSOR: usize = 5;
/// A line of a cover that has one of these says whose text it is.
const BODIES: &str = "school, academy, college, nursery, primary, campus, area, district, borough";

/// What is learnt by reading a text.
pub(super) struct Contents {
    sketch: Sketch,
    length: usize,
    cover: Subject,
    /// The lines of its cover that name a school or an area.
    owner: Subject,
    surroundings: Subject,
    is_draft: bool,
    pub period: Option<Period>,
}

impl Contents {
    pub fn of(named: &Named, text: &str, site: &Subject) -> Self {
        let is_document = named.candidate.is_document;
        let cover: Vec<&str> = opening(text).filter(|line| is_name(line)).collect();
        let owners = cover.iter().filter(|line| !line.contains([':', '|']) && has_any(&words(line), BODIES));
        let plain = markdown::plain(sample(text));
        // A title that was left over from last year's file is earlier than its cover and its link.
        let stated = [named.stated, Period::in_opening(text, is_document)].into_iter().flatten();
        Self {
            sketch: Sketch::of(&plain),
            length: plain.trim().len(),
            cover: Subject::union(&cover.iter().map(|line| Subject::of(line)).collect::<Vec<_>>()),
            owner: Subject::union(&owners.map(|line| Subject::of(line)).collect::<Vec<_>>()),
            surroundings: named.candidate.surroundings().less(site),
            is_draft: is_document
                && cover.iter().any(|line| !line.contains([':', '|']) && marks::is_draft(line)),
            period: latest(stated).or(named.implied),
        }
    }
}

/// The latest of the periods that one text is given. A span such as 2026-27 wins over a date of issue within it.
pub(super) fn latest(periods: impl Iterator<Item = Period>) -> Option<Period> {
    periods.reduce(|one, other| {
        let is_issued_within =
            matches!(one, Period::Span { last, .. } if !other.is_span() && other.start().0 < last);
        let is_better = (one.is_before(other) && !is_issued_within)
            || (other.is_span() && !one.is_span() && !other.is_before(one));
        if is_better { other } else { one }
    })
}

#[derive(Clone, Copy)]
pub(super) struct Side<'a> {
    pub named: &'a Named,
    pub contents: &'a Contents,
}

impl Side<'_> {
    fn all_words(self) -> Subject {
        let Named { title, link, file, .. } = self.named;
        Subject::union([title, link, file, &self.contents.cover])
    }
}

/// Whether a page that linked to `old` now links to `new` in its stead.
pub(super) fn has_given_way(old: &Candidate, new: &Candidate) -> bool {
    old.former_places.iter().any(|place| new.places.contains(place))
}

/// Whether `new` could succeed `old`, as far as can be told without reading either.
pub(super) fn may_follow(old: &Named, new: &Named) -> bool {
    let (was, is) = (&old.candidate, &new.candidate);
    let types = [was.document_type, is.document_type];
    was.id != is.id
        && is.is_in_force
        && !new.is_archived
        && !new.is_draft
        && !has_given_way(is, was)
        && (was.text_hash.is_none() || was.text_hash != is.text_hash)
        && (types[0] == types[1] || types.contains(&DocumentType::Other))
        && (was.is_document == is.is_document || has_given_way(was, is))
}

pub(super) fn supersedes(new: Side, old: Side, today: NaiveDate) -> bool {
    let (was, is) = (&old.named.candidate, &new.named.candidate);
    let periods = old.contents.period.zip(new.contents.period);
    let is_later = periods.is_some_and(|(old, new)| old.is_before(new));
    let is_over = is_later && periods.is_some_and(|(old, new)| old.is_over(new, today));
    let is_too_soon = !is_over && new.contents.period.is_some_and(|period| !period.may_have_begun(today));
    let is_stub = new.contents.length > 0 && new.contents.length * SHORTEST_SUCCESSOR < old.contents.length;
    if is_too_soon || is_stub || new.contents.is_draft || periods.is_some_and(|(old, new)| new.is_before(old))
    {
        return false;
    }
    let is_revised = old.contents.length > 0 && old.contents.sketch.likeness(&new.contents.sketch) >= REVISED;
    let is_standing = old.named.is_standing() || new.named.is_standing();
    // An undated page at a new address has more likely moved, and one that another page still offers is in doubt.
    let is_newer =
        is.live_since > was.live_since && was.places.is_empty() && (was.is_document || is_standing);
    let is_swapped = has_given_way(was, is) && (is_later || is_newer);
    let has_vanished = was.is_unlinked && is_newer && is_revised && was.is_document;
    let has_a_span = old.contents.period.is_some_and(Period::is_span);
    // Texts that are dated only months apart are issues of a series, unless they are a policy or the like, revised.
    let is_an_issue = !(is_standing && (is_revised || is_swapped))
        && periods.is_some_and(|(old, new)| old.is_within_a_year_of(new));
    let has_ended = is_over && (is_standing || has_a_span);
    (is_swapped || has_vanished || has_ended || old.named.is_archived)
        && (is_standing || is_revised || (is_swapped && is_later && has_a_span))
        && !is_an_issue
        && names_agree(old, new, is_swapped && is_revised, is_later)
        && owners_agree(old, new, is_swapped)
}

/// Whether the titles and links name the same document. `is_plain_swap` says that a revised text has taken over the
/// link. One name may then say more than the other, and a later edition may have a new title under the same link.
fn names_agree(old: Side, new: Side, is_plain_swap: bool, is_later: bool) -> bool {
    let qualifiers =
        |side: Side| Subject::union([&side.named.title, &side.named.link, &side.named.file]).qualifiers();
    let (old_words, new_words) = (old.all_words(), new.all_words());
    let agree = |one: &Subject, other: &Subject| {
        let (only_old, only_new) = (one.less(&new_words), other.less(&old_words));
        let is_one_sided = only_old.matter().is_empty() || only_new.matter().is_empty();
        (only_old.form().is_empty() || only_new.form().is_empty())
            && ((only_old.matter().is_empty() && only_new.matter().is_empty())
                || (is_plain_swap && is_one_sided))
    };
    let link = &old.named.link;
    let is_retitled = is_plain_swap && is_later && *link == new.named.link && link.is_specific();
    qualifiers(old) == qualifiers(new)
        && (is_retitled || agree(&old.named.title, &new.named.title))
        && agree(&old.named.link, &new.named.link)
}

/// Two schools of one trust may share a template, and are told apart if each text has words on its cover or around its
/// link that the other lacks. Where one has taken over the other's link, only the covers are compared.
fn owners_agree(old: Side, new: Side, is_swapped: bool) -> bool {
    let around = |side: Side| match is_swapped {
        true => side.contents.owner.clone(),
        false => Subject::union([&side.contents.owner, &side.named.file, &side.contents.surroundings]),
    };
    let has_its_own = |one: Side, other: Side| {
        !around(one).less(&around(other)).less(&other.all_words()).matter().is_empty()
    };
    !(has_its_own(old, new) && has_its_own(new, old))
}
