//! Blocked pages: the new and the cleared in full, and the rest as a count for each site.

use super::ListSizes;
use super::outline::{Group, Line, Section};
use crate::estate::{ClearedUrl, TroubleKind, TroubledUrl};
use crate::report::{Cause, Report};
use crate::store::Trouble;

/// More hosts than this coming back at once is the end of an outage, and not news of each.
const MOST_REVIVALS_LISTED: usize = 10;

pub(super) fn section(report: &Report, sizes: ListSizes) -> Section {
    let (mut new, old): (Vec<&TroubledUrl>, Vec<&TroubledUrl>) =
        report.blocked.iter().partition(|entry| entry.new);
    // robots.txt comes last: it is the owner's choice, where other refusals are often a mistake.
    new.sort_by_key(|entry| entry.reason);
    let causes: Vec<&[&TroubledUrl]> = new.chunk_by(|a, b| a.reason == b.reason).collect();
    let mut groups: Vec<Group> =
        causes.iter().map(|entries| new_blocks(report, entries, sizes.news)).collect();
    groups.extend(cleared(report, sizes));

    let is_by_robots =
        |entry: &TroubledUrl| matches!(entry.reason, Trouble::RobotsDisallowed | Trouble::RobotsUnavailable);
    let old_kinds = [
        ("Still refused by their servers", TroubleKind::Refusal, false),
        ("Still blocked by robots.txt", TroubleKind::Refusal, true),
        ("Left alone by us, behind a wall", TroubleKind::Hold, false),
        ("On hosts that are down", TroubleKind::DeadHost, true),
    ];
    for (heading, kind, by_robots) in old_kinds {
        let entries = old.iter().filter(|entry| entry.kind == kind && is_by_robots(entry) == by_robots);
        // The to-do list has named the sites that are down.
        let most = if kind == TroubleKind::DeadHost { sizes.examples } else { sizes.old_blocks };
        groups.extend(Group::of_counts(heading, entries.map(|entry| entry.site.as_str()), most));
    }
    if report.totals.blocked > report.blocked.len() as u64 {
        let heading = "Blocked addresses on hosts that have since been purged are not listed.".to_owned();
        groups.push(Group { heading, ..Group::default() });
    }
    let summary = match (report.totals.blocked, report.cleared.len()) {
        (0, 0) => "Nothing was blocked.".to_owned(),
        (all, cleared) => format!("{all} in all, {} new; {cleared} cleared", new.len()),
    };
    Section { title: "Blocked", summary, groups }
}

/// New blocks with one cause. If they must be cut, every site keeps one line before any keeps two.
fn new_blocks(report: &Report, entries: &[&TroubledUrl], most: usize) -> Group {
    let by_site = entries.chunk_by(|a, b| a.site == b.site);
    let mut in_turn: Vec<(usize, &&TroubledUrl)> =
        by_site.flat_map(|entries| entries.iter().enumerate()).collect();
    in_turn.sort_by_key(|(turn, _)| *turn);
    in_turn.truncate(most);
    in_turn.sort_by(|(_, a), (_, b)| a.site.cmp(&b.site));
    let Cause { name, advice } = entries[0].reason.into();
    Group {
        heading: format!("New: {name} ({})", entries.len()),
        advice,
        lines: in_turn
            .iter()
            .map(|(_, entry)| Line::new(report.name_of(&entry.site), Some(&entry.url), &entry.detail))
            .collect(),
        more: entries.len() - in_turn.len(),
        counts: Vec::new(),
    }
}

fn cleared(report: &Report, sizes: ListSizes) -> impl Iterator<Item = Group> {
    let cleared = &report.cleared;
    let is_revival = |entry: &ClearedUrl| entry.reason == Trouble::RobotsUnavailable;
    let is_end_of_outage = cleared.iter().filter(|entry| is_revival(entry)).count() > MOST_REVIVALS_LISTED;
    let (folded, listed): (Vec<&ClearedUrl>, Vec<&ClearedUrl>) =
        cleared.iter().partition(|entry| is_end_of_outage && is_revival(entry));
    let line = |entry: &&ClearedUrl| {
        Line::new(
            report.name_of(&entry.site),
            Some(&entry.url),
            &format!("was: {}", Cause::from(entry.reason).name),
        )
    };
    let listed = (!listed.is_empty())
        .then(|| Group::of_lines(format!("Cleared ({})", listed.len()), listed.iter().map(line), sizes.news));
    let sites = folded.iter().map(|entry| entry.site.as_str());
    listed.into_iter().chain(Group::of_counts("Cleared, as their hosts answer again", sites, sizes.examples))
}
