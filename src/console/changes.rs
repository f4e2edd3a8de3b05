//! What a run found new, changed or gone.

use std::time::{Duration, Instant};

use askama::Template;
use serde::Deserialize;
use strum::IntoEnumIterator;

use super::diff::marked;
use super::links::{Figure, Figures, Href, PageNumber, Pager};
use super::wording::{capitalised, counted, described, number};
use super::{Error, Page, Result, Tab, View};
use crate::catalogue::document_type::DocumentType;
use crate::report::{Diff, Mark, Passage};
use crate::store::{ChangeFilter, ChangeKind, ChangeSummary, Run, RunId, Store, UrlId, UrlSummary};

const CHANGES_TO_A_PAGE: u64 = 25;
const RUNS_OFFERED: i64 = 60;
const SITES_OFFERED: usize = 500;
/// Once a list has spent this long on comparing, its other changes have only their links.
const TIME_FOR_PREVIEWS: Duration = Duration::from_millis(300);
const PIECES_PREVIEWED: usize = 9;
const LONGEST_PIECE_PREVIEWED: usize = 240;

#[derive(Template)]
#[template(path = "console/templates/change_list.html")]
pub struct ChangeList {
    rows: Vec<(ChangeSummary, Option<OtherEdition>, Option<Passage>)>,
}

/// The edition that a new text replaces, or that has taken the place of one that is gone.
struct OtherEdition {
    relation: &'static str,
    other: UrlSummary,
    /// The earlier of the two, if both are still kept to compare.
    compared_from: Option<UrlId>,
}

impl OtherEdition {
    fn of(store: &Store, change: &ChangeSummary) -> Result<Option<Self>> {
        let record = store.record(change.of.id)?;
        let (relation, other) = match change.kind {
            ChangeKind::New => ("Replaces", store.earlier_editions(&record)?.into_iter().next()),
            ChangeKind::Gone => ("Superseded by", store.later_edition(&record)?),
            ChangeKind::Changed => return Ok(None),
        };
        let Some(other) = other else { return Ok(None) };
        let is_kept = !store.versions(&record)?.is_empty() && !store.versions(&other)?.is_empty();
        let earlier = if change.kind == ChangeKind::New { other.id } else { record.id };
        Ok(Some(Self {
            relation,
            other: store.url_summary(other.id)?,
            compared_from: is_kept.then_some(earlier),
        }))
    }
}

impl askama::filters::HtmlSafe for ChangeList {}

impl ChangeList {
    /// Each change, with the beginning of its first changed passage.
    pub fn with_diffs(view: &View, changes: Vec<ChangeSummary>) -> Result<Self> {
        let (started, mut rows) = (Instant::now(), Vec::new());
        for change in changes {
            let edition = OtherEdition::of(&view.store, &change)?;
            let compared = match &edition {
                Some(edition) => edition.compared_from.map(|earlier| (earlier, None)),
                None => change.has_diff.then_some((change.of.id, Some(change.version))),
            };
            let mut preview = None;
            if let Some((id, to)) = compared.filter(|_| started.elapsed() < TIME_FOR_PREVIEWS) {
                let diff = Diff::of(&view.store, &view.store.record(id)?, None, to)?;
                preview = diff.ok().and_then(|diff| diff.passages.into_iter().next()).map(shortened);
            }
            rows.push((change, edition, preview));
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
    site: Option<String>,
    #[serde(rename = "type")]
    document_type: Option<DocumentType>,
    page: PageNumber,
}

#[derive(Template)]
#[template(path = "console/templates/changes.html")]
struct Changes<'a> {
    filter: &'a ChangeFilter,
    runs: Vec<Run>,
    /// The id and name of each site to choose from. None if there are too many, and an id has to be typed.
    sites: Option<Vec<(String, String)>>,
    figures: Figures,
    list: ChangeList,
    pager: Pager,
}

impl Changes<'_> {
    fn site(&self) -> &str {
        self.filter.site.as_deref().unwrap_or_default()
    }

    /// Each type, and whether it is chosen.
    fn types(&self) -> Vec<(DocumentType, bool)> {
        DocumentType::iter().map(|kind| (kind, Some(kind) == self.filter.document_type)).collect()
    }
}

/// All the changes that pass `filter`, and then those of each kind.
pub fn figures(view: &View, filter: &ChangeFilter, list: &Href) -> Result<Vec<Figure>> {
    let counts = view.store.change_counts(filter)?;
    let all = Figure::new("All", counts.values().sum::<u64>(), list.clone()).shown_if(filter.kind.is_none());
    let kinds = [ChangeKind::Changed, ChangeKind::Gone, ChangeKind::New].map(|kind| {
        let count = counts.get(&kind).copied().unwrap_or_default();
        Figure::new(capitalised(kind), count, list.with("kind", kind)).shown_if(filter.kind == Some(kind))
    });
    Ok(std::iter::once(all).chain(kinds).collect())
}

pub fn show(view: &View, query: Query) -> Result<Page> {
    let mut runs = view.store.recent_runs(u32::MAX)?;
    let last = runs.first().map(|run| run.id).unwrap_or_default();
    if let Some(run) = query.run.filter(|run| !(1..=last.0).contains(&run.0)) {
        return Err(Error::NotFound(format!("There has been no run {run}.")));
    }
    let run = query.run.unwrap_or(last);
    runs.retain(|other| other.id == run || last.0 - other.id.0 < RUNS_OFFERED);
    let site = query.site.map(|id| view.site(&id)).transpose()?;
    let id = site.as_ref().map(|(id, _)| id.clone());
    let filter = ChangeFilter { run, kind: query.kind, site: id, document_type: query.document_type };

    let all = (Href::to("/changes").with("run", run))
        .with("site", filter.site.as_deref().unwrap_or_default())
        .with("type", filter.document_type.map_or("", Into::into));
    let figures = figures(view, &filter, &all)?;
    let shown = figures.iter().find(|figure| figure.is_shown).unwrap_or(&figures[0]);
    let pager = Pager::of_size(CHANGES_TO_A_PAGE, &shown.list, query.page, shown.count);
    // The query would go through the whole run to find that there are none.
    let changes = if shown.count == 0 { Vec::new() } else { view.store.changes(&filter, pager.window())? };
    let list = ChangeList::with_diffs(view, changes)?;
    let sites = (view.allowlist.sites.len() <= SITES_OFFERED).then(|| {
        let listed = view.allowlist.sites.iter().map(|site| (site.id.clone(), site.name.clone()));
        let mut sites: Vec<_> = listed.chain(site).collect();
        sites.sort_by_cached_key(|(id, name)| (name.to_lowercase(), id.clone()));
        sites.dedup();
        sites
    });
    let page = Changes { filter: &filter, runs, sites, figures: Figures { all: figures }, list, pager };
    Page::new(Tab::Changes, "Changes", &page)
}
