//! The state of the harvest as a text file for Prometheus's node exporter.

use super::Error;
use crate::config::{Config, replace_file};
use crate::store::{self, RunState, Store};
use crate::time::Timestamp;

/// Does nothing unless the settings name a file.
pub fn write_metrics(config: &Config, now: Timestamp) -> Result<(), Error> {
    let Some(file) = &config.metrics else { return Ok(()) };
    replace_file(file, &metrics(&Store::open(&config.data)?, now)?)
        .map_err(|cause| Error::File(file.to_owned(), cause))
}

/// Ages are given as moments, so that they go on growing if no run comes to write the file.
fn metrics(store: &Store, now: Timestamp) -> store::Result<String> {
    let seconds = |moment: Timestamp| moment.since(Timestamp::default()).as_secs();
    let health = store.figures(now)?;
    let mut gauges = vec![
        gauge(
            "last_success_timestamp_seconds",
            "When a run last finished.",
            health.last_success.map_or(0, seconds),
        ),
        gauges_by(
            "live_urls",
            "The size of the harvest.",
            "kind",
            &[("page", health.pages), ("document", health.documents)],
        ),
        gauge("blocked_urls", "URLs that sites are refusing us.", health.blocked),
        gauge("blocked_sites", "Sites that are refusing us a URL.", health.blocked_sites),
        gauge("unvisited_sites", "Listed sites that have never been visited.", health.unvisited_sites),
        gauge("overdue_urls", "Live URLs that have waited longer than promised for a check.", health.overdue),
        gauge(
            "oldest_check_timestamp_seconds",
            "When the stalest live URL was last checked.",
            seconds(health.oldest_check.unwrap_or(now)),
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
