//! Last night at a glance: how it went, and the to-do list.

use askama::Template;
use serde::Deserialize;
use strum::IntoEnumIterator;

use super::changes::{self, ChangeList};
use super::chart::Chart;
use super::edits::Origin;
use super::health::{TaskLine, tag};
use super::links::{Figure, Figures, Href};
use super::wording::{capitalised, counted, number, with_code};
use super::{Page, Result, Tab, View, blocked};
use crate::estate::{Estate, Outlook};
use crate::lifecycle::health::Health;
use crate::store::{ChangeFilter, Run, Window};

const RUNS_CHARTED: u32 = 14;
const CHANGES_SHOWN: Window = Window { skip: 0, take: 5 };
/// The tasks in view, and those folded away below them. The list of sites has any more.
const TASKS_SHOWN: usize = 6;
const TASKS_FOLDED: usize = 200;

#[derive(Default, Deserialize)]
pub struct Query {}

/// The one part of a report that is wanted here.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Warnings {
    warnings: Vec<String>,
}

#[derive(Template)]
#[template(path = "console/templates/overview.html")]
struct Overview<'a> {
    estate: &'a Estate,
    run: &'a Run,
    warnings: Vec<String>,
    all_tasks: u64,
    tasks: Vec<TaskLine>,
    folded_tasks: Vec<TaskLine>,
    figures: Figures,
    requests: u64,
    chart: Chart,
    changes: ChangeList,
    healths: Vec<(Health, u64)>,
}

impl Overview<'_> {
    /// Only a good night is green.
    fn tone(&self) -> &'static str {
        match self.estate.assessment.outlook {
            Outlook::Good => "good",
            Outlook::Running => "plain",
            outlook if outlook.is_alarming() => "bad",
            _ => "warn",
        }
    }

    fn holdings(&self) -> [(&'static str, u64); 2] {
        let sites = || self.estate.sites.iter();
        [
            ("Pages", sites().map(|site| site.pages).sum()),
            ("Documents", sites().map(|site| site.documents).sum()),
        ]
    }
}

#[derive(Template)]
#[template(
    ext = "html",
    source = r#"<p class="lede">No crawl has run yet.</p><div class="card empty"><p>The allowlist has
    <a href="/sites">{{ self::counted(sites, "site") }}</a>.</p><p>Run <code>gleaner crawl</code>, and follow it here.</p></div>"#
)]
struct Welcome {
    sites: u64,
}

pub fn show(view: &View, _: Query) -> Result<Page> {
    let (store, estate) = (&view.store, view.estate()?);
    let Some(run) = &estate.assessment.run else {
        return Page::new(Tab::Overview, "Overview", &Welcome { sites: estate.sites.len() as u64 });
    };
    let todo = estate.todo();
    let all_tasks = todo.len() as u64;
    let line = |task: crate::estate::TodoItem| {
        let site = estate.site(&task.site);
        TaskLine::new(view, task, site, Origin::Overview)
    };
    let mut tasks: Vec<_> = todo.into_iter().take(TASKS_SHOWN + TASKS_FOLDED).map(line).collect();
    // When our own network is down, no site's task is worth doing, so all are folded away.
    let in_view = if estate.assessment.outlook == Outlook::OurNetwork { 0 } else { TASKS_SHOWN };
    let folded_tasks = tasks.split_off(in_view.min(tasks.len()));

    let mut figures =
        changes::figures(view, &ChangeFilter::of(run.id), &Href::to("/changes").with("run", run.id))?;
    figures.remove(0);
    figures.extend(blocked::main_figures(estate.troubles.counts(), &Href::to("/blocked")));
    let healths = Health::iter().map(|health| (health, estate.with_health(health) as u64));
    let overview = Overview {
        estate: &estate,
        run,
        warnings: warnings(view, run)?,
        all_tasks,
        tasks,
        folded_tasks,
        figures: figures.into_iter().map(|figure: Figure| figure.shown_if(false)).collect(),
        requests: store.requests_spent(run.id)?,
        chart: Chart::of(store, store.recent_runs(RUNS_CHARTED)?)?,
        changes: ChangeList::with_diffs(view, store.changes(&ChangeFilter::of(run.id), CHANGES_SHOWN)?)?,
        healths: healths.filter(|(_, count)| *count > 0).collect(),
    };
    Page::new(Tab::Overview, "Overview", &overview)
}

fn warnings(view: &View, run: &Run) -> Result<Vec<String>> {
    let Warnings { mut warnings } = view.store.report(run.id)?.unwrap_or_default();
    let waiting = view.store.outbox()?.len() as u64;
    if waiting > 0 {
        warnings.push(format!(
            "{} could not be emailed. Run `gleaner report --send`.",
            counted(waiting, "report")
        ));
    }
    warnings
        .extend(view.store.last_refusal()?.map(|refusal| format!("The last report did not reach {refusal}")));
    Ok(warnings)
}
