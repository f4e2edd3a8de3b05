//! The state of the harvest as a text file for Prometheus's node exporter.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;

use strum::IntoEnumIterator;

use super::Error;
use crate::config::{Allowlist, Config, replace_file};
use crate::estate::{Estate, Outlook, SiteStatus};
use crate::lifecycle::health::Health;
use crate::store::{self, RunState, Store};
use crate::time::Timestamp;

/// Does nothing unless the settings name a file.
pub fn write_metrics(config: &Config, now: Timestamp) -> Result<(), Error> {
    let Some(file) = &config.metrics else { return Ok(()) };
    let store = Store::open(&config.data)?;
    let mut text = of_runs(&store, now)?;
    // While the allowlist cannot be read, no figure for its sites is better than a zero.
    if let Ok(allowlist) = Allowlist::load(&config.allowlist) {
        text += &of_sites(&Estate::survey(config, &allowlist, &store, now)?, now);
    }
    // The exporter runs as another user, and the shipped unit's umask would shut it out. Nothing here is secret.
    let publish = || std::fs::set_permissions(file, Permissions::from_mode(0o644));
    replace_file(file, &text).and_then(|()| publish()).map_err(|cause| Error::File(file.to_owned(), cause))
}

/// Ages are given as moments, so that they go on growing if no run comes to write the file.
fn seconds(moment: Timestamp) -> u64 {
    moment.since(Timestamp::default()).as_secs()
}

fn of_sites(estate: &Estate, now: Timestamp) -> String {
    let sum = |count: fn(&SiteStatus) -> u64| estate.sites.iter().map(count).sum();
    let (counts, todo) = (estate.troubles.counts(), estate.todo());
    let healths: Vec<_> =
        Health::iter().map(|health| (health.into(), estate.with_health(health) as u64)).collect();
    let outlooks: Vec<_> = Outlook::iter()
        .map(|outlook| (outlook.into(), (outlook == estate.assessment.outlook).into()))
        .collect();
    let live = [("page", sum(|site| site.pages)), ("document", sum(|site| site.documents))];
    let oldest_check = estate.sites.iter().filter_map(|site| site.oldest_check).min();
    let oldest_task = todo.iter().map(|task| task.since).min();
    [
        gauges_by("last_run_outlook", "1 for the judgement on the last run.", "outlook", &outlooks),
        gauges_by("sites", "Listed sites, by their health.", "health", &healths),
        gauge("todo_sites", "Sites that need a person, and are not muted.", todo.len() as u64),
        gauge(
            "oldest_todo_timestamp_seconds",
            "Since when the oldest of them has.",
            seconds(oldest_task.unwrap_or(now)),
        ),
        gauge("muted_sites", "Sites that need a person, and are muted.", estate.muted() as u64),
        gauge("suggestions_waiting", "Changes that `allowlist suggest` offers.", estate.suggestions as u64),
        gauges_by("live_urls", "The size of the harvest.", "kind", &live),
        gauge("blocked_urls", "URLs that are refused, held back by us, or on a dead host.", counts.blocked),
        gauge("newly_refused_urls", "Those that a site first refused last night.", counts.newly_refused),
        gauge("blocked_sites", "Sites with a blocked URL.", sum(|site| (site.counts.blocked > 0).into())),
        gauge(
            "unvisited_sites",
            "Listed sites that have never been visited.",
            estate.with_health(Health::Unvisited) as u64,
        ),
        gauge(
            "overdue_urls",
            "Live URLs that have waited longer than promised for a check.",
            estate.overdue(),
        ),
        gauge(
            "oldest_check_timestamp_seconds",
            "When the stalest live URL was last checked.",
            seconds(oldest_check.unwrap_or(now)),
        ),
    ]
    .concat()
}

fn of_runs(store: &Store, now: Timestamp) -> store::Result<String> {
    let mut gauges = vec![
        gauge(
            "last_success_timestamp_seconds",
            "When a run last finished.",
            store.last_success()?.map_or(0, seconds),
        ),
        gauge(
            "reports_waiting",
            "Reports that the mail server has not yet taken.",
            store.outbox()?.len() as u64,
        ),
    ];
    // Only one run is ever open, so one of the last two is closed.
    if let Some((run, totals)) = store.recent_runs(2)?.iter().find_map(|run| Some((run, run.totals?))) {
        let length = run.finished_at.unwrap_or(now).since(run.started_at);
        let outcomes = [
            ("new", totals.new),
            ("changed", totals.changed),
            ("unchanged", totals.unchanged),
            ("gone", totals.gone),
            ("blocked", totals.blocked),
            ("failed", totals.failed),
            ("deferred", totals.deferred),
        ];
        gauges.extend([
            gauge(
                "last_run_success",
                "1 if the last run finished.",
                (run.state == RunState::Finished).into(),
            ),
            gauge("last_run_duration_seconds", "How long the last run took.", length.as_secs()),
            gauge("last_run_requests", "Requests of every kind in the last run.", totals.requests),
            gauge("last_run_bytes", "Bytes received in the last run.", totals.bytes),
            gauges_by("last_run_urls", "What came of the last run's URLs.", "outcome", &outcomes),
        ]);
    }
    Ok(gauges.concat())
}

fn gauge(name: &str, help: &str, value: u64) -> String {
    format!("{}gleaner_{name} {value}\n", heading(name, help))
}

fn gauges_by(name: &str, help: &str, label: &str, values: &[(&str, u64)]) -> String {
    let samples = values.iter().map(|(key, value)| format!("gleaner_{name}{{{label}=\"{key}\"}} {value}\n"));
    heading(name, help) + &samples.collect::<String>()
}

fn heading(name: &str, help: &str) -> String {
    format!("# HELP gleaner_{name} {help}\n# TYPE gleaner_{name} gauge\n")
}
