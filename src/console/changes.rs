//! What a run found new, changed or gone.

use std::time::{Duration, Instant};

use askama::Template;
use serde::Deserialize;

use super::diff::marked;
use super::links::{Href, PageNumber, Pager};
use super::wording::{counted, described, number};
use super::{Error, Page, Result, Tab, View};
use crate::report::{Diff, Mark, Passage};
use crate::store::{ChangeKind, ListedChange, Run, RunId};

const CHANGES_TO_A_PAGE: u64 = 25;
const RUNS_OFFERED: u32 = 60;
/// Once a list has spent this long on comparing, its other changes have only their links.
const TIME_FOR_PREVIEWS: Duration = Duration::from_millis(300);
const PIECES_PREVIEWED: usize = 9;
const LONGEST_PIECE_PREVIEWED: usize = 240;

#[derive(Template)]
#[template(path = "console/templates/change_list.html")]
pub struct ChangeList {
    rows: Vec<(ListedChange, Option<Passage>)>,
}

impl askama::filters::HtmlSafe for ChangeList {}

impl ChangeList {
    /// Each change, with the beginning of its first changed passage.
    pub fn with_diffs(view: &View, changes: Vec<ListedChange>) -> Result<Self> {
        let (started, mut rows) = (Instant::now(), Vec::new());
        for change in changes {
            let mut preview = None;
            if change.kind == ChangeKind::Changed && started.elapsed() < TIME_FOR_PREVIEWS {
                let diff =
                    Diff::of(&view.store, &view.store.record(change.of.id)?, None, Some(change.version))?;
                preview = diff.ok().and_then(|diff| diff.passages.into_iter().next()).map(shortened);
            }
            rows.push((change, preview));
        }
        Ok(Self { rows })
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }
}

fn shortened(mut passage: Passage) -> Passage {
    // Only the lines that changed.
    let first_change = passage.pieces.iter().position(|piece| piece.mark != Mark::Same).unwrap_or(0);
    let line_start =
        passage.pieces[..first_change].iter().rposition(|piece| piece.then == "\n").map_or(0, |at| at + 1);
    passage.pieces.drain(..line_start);
    let line_end = passage.pieces.iter().position(|piece| piece.then == "\n").unwrap_or(usize::MAX);
    passage.pieces.truncate(line_end.saturating_add(1).min(PIECES_PREVIEWED));
    for piece in passage.pieces.iter_mut().filter(|piece| piece.text.len() > LONGEST_PIECE_PREVIEWED) {
        piece.text.replace_range(piece.text.floor_char_boundary(LONGEST_PIECE_PREVIEWED).., "…");
    }
    passage
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Query {
    run: Option<RunId>,
    kind: Option<ChangeKind>,
    page: PageNumber,
}

#[derive(Template)]
#[template(path = "console/templates/changes.html")]
struct Changes {
    run: RunId,
    runs: Vec<Run>,
    /// The name, count and link of each kind of change, and whether it is the one shown.
    kinds: Vec<(&'static str, u64, Href, bool)>,
    list: ChangeList,
    pager: Pager,
}

pub fn show(view: &View, query: Query) -> Result<Page> {
    let runs = view.store.recent_runs(RUNS_OFFERED)?;
    let last = runs.first().map(|run| run.id).unwrap_or_default();
    if let Some(run) = query.run.filter(|run| !(1..=last.0).contains(&run.0)) {
        return Err(Error::NotFound(format!("There has been no run {run}.")));
    }
    let run = query.run.unwrap_or(last);
    let counts = view.store.change_counts(run)?;
    let count = |kind: Option<ChangeKind>| -> u64 {
        counts.iter().filter(|(own, _)| kind.is_none_or(|kind| kind == *own)).map(|(_, count)| count).sum()
    };
    let link = |kind: Option<ChangeKind>| {
        Href::to("/changes").with("run", run).with("kind", kind.map_or("", Into::into))
    };
    let kinds = [
        ("All", None),
        ("Changed", Some(ChangeKind::Changed)),
        ("Gone", Some(ChangeKind::Gone)),
        ("New", Some(ChangeKind::New)),
    ];
    let kinds = kinds.map(|(name, kind)| (name, count(kind), link(kind), kind == query.kind)).into();
    let pager = Pager::of_size(CHANGES_TO_A_PAGE, &link(query.kind), query.page, count(query.kind));
    let list = ChangeList::with_diffs(view, view.store.changes(run, query.kind, pager.window())?)?;
    Page::new(Tab::Changes, "Changes", &Changes { run, runs, kinds, list, pager })
}
