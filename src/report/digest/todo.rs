//! The to-do list: a line for each site that needs a person, under what to do about it.

use super::ListSizes;
use super::outline::{Group, Line, Section, clipped};
use crate::estate::TodoItem;
use crate::lifecycle::health::Health;
use crate::time::{DAY, Timestamp};
use crate::wording::capitalised;

/// A command holds addresses that a site gave. A longer one is left out, as it cannot be clipped.
const LONGEST_COMMAND: usize = 2500;

pub(super) struct List<'a> {
    pub tasks: &'a [TodoItem],
    pub muted: usize,
    pub suggestions: usize,
    pub is_outage: bool,
}

impl List<'_> {
    pub fn section(&self, invocation: &str, now: Timestamp, sizes: ListSizes) -> Section {
        let ListSizes { news: most, examples, .. } = sizes;
        let outage_began = self.outage_began();
        let (in_outage, tasks): (Vec<&TodoItem>, Vec<&TodoItem>) = self.tasks.iter().partition(|task| {
            task.health == Health::Down && outage_began.is_some_and(|began| task.since >= began)
        });
        let mut groups = Vec::from_iter(in_outage.first().map(|first| Group {
            heading: format!(
                "Down together {} (for example, {})",
                first.age(now),
                clipped(&first.detail, 200)
            ),
            counts: in_outage.iter().take(examples).map(|task| clipped(&task.site, 60)).collect(),
            more: in_outage.len().saturating_sub(examples),
            ..Group::default()
        }));
        // Tasks come with the new first, and so do their groups.
        let mut alike: Vec<(Health, &'static str, Vec<Line>)> = Vec::new();
        for task in tasks.iter().take(most) {
            match alike
                .iter_mut()
                .find(|(health, advice, _)| (*health, *advice) == (task.health, task.advice()))
            {
                Some((.., lines)) => lines.push(line(task, now)),
                None => alike.push((task.health, task.advice(), vec![line(task, now)])),
            }
        }
        groups.extend(alike.into_iter().map(|(health, advice, lines)| Group {
            heading: capitalised(health),
            advice,
            lines,
            ..Group::default()
        }));
        groups.extend((tasks.len() > most).then(|| Group { more: tasks.len() - most, ..Group::default() }));
        let note = |heading| Group { heading, ..Group::default() };
        groups.extend(
            (!tasks.is_empty())
                .then(|| note(format!("To take a site off this list: {invocation} mute SITE"))),
        );
        groups.extend((self.suggestions > 0).then(|| {
            note(format!(
                "Suggestions waiting: {}. To see them: {invocation} allowlist suggest",
                self.suggestions
            ))
        }));
        let need = match self.tasks.len() {
            0 => "no site needs a person".to_owned(),
            1 => "1 site needs a person".to_owned(),
            count => format!("{count} sites need a person"),
        };
        let muted = if self.muted > 0 { format!(", besides {} muted", self.muted) } else { String::new() };
        Section { title: "To do", summary: need + &muted, groups }
    }

    /// When our own network failed, if it has. A site that was down before then keeps its own line.
    fn outage_began(&self) -> Option<Timestamp> {
        let down = self.tasks.iter().filter(|task| self.is_outage && task.health == Health::Down);
        let mut since: Vec<Timestamp> = down.map(|task| task.since).collect();
        since.sort_unstable();
        since.get(since.len() / 2).map(|median| *median - DAY / 2)
    }
}

fn line(task: &TodoItem, now: Timestamp) -> Line {
    let site = format!("{} ({}), {} {}", clipped(&task.name, 80), task.site, task.health, task.age(now));
    Line {
        tag: task.new.then(|| "New".to_owned()),
        site: clipped(&site, 200),
        command: task.command.clone().filter(|command| command.len() <= LONGEST_COMMAND),
        ..Line::new("", None, &task.detail)
    }
}
