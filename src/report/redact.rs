//! Taking a purged host out of the reports that were made before.

use std::collections::BTreeSet;
use std::path::Path;

use super::{Error, Report, folder, write_files};
use crate::config::Exclusions;
use crate::store::Store;

/// Drops every entry and note that names one of `hosts`, and their sites' scores. Counts stay as they were.
pub fn redact(store: &Store, data: &Path, hosts: &Exclusions) -> Result<(), Error> {
    let names_one = |text: &str| {
        let words = text.split(|letter: char| !letter.is_ascii_alphanumeric() && !"-._".contains(letter));
        words.map(|word| word.trim_end_matches('.')).any(|word| hosts.covering(word).is_some())
    };
    store.erase_notes(names_one)?;
    let erased_jobs: BTreeSet<_> = store.erased_jobs()?.into_iter().collect();
    let mut runs: BTreeSet<_> = erased_jobs.iter().map(|(run, _)| *run).collect();
    for host in hosts.iter() {
        runs.extend(store.reports_with(host.host.name.trim_start_matches("www."))?);
    }
    for run in runs {
        let Some((mut report, _)) = Report::stored(store, Some(run))? else { continue };
        for entries in [&mut report.blocked, &mut report.failed] {
            entries.retain(|entry| !names_one(&entry.url));
            entries
                .iter_mut()
                .filter(|entry| names_one(&entry.detail))
                .for_each(|entry| entry.detail.clear());
            entries.iter_mut().for_each(|entry| drop(entry.found_on.take_if(|page| names_one(page))));
        }
        report.cleared.retain(|entry| !names_one(&entry.url));
        report.needs_browser.retain(|entry| !names_one(&entry.url));
        for lines in [&mut report.alarms, &mut report.warnings] {
            lines.retain(|line| !names_one(line));
        }
        report.faults.retain(|fault| !names_one(&fault.detail));
        report
            .todo
            .retain(|task| !names_one(&task.detail) && !task.command.as_deref().is_some_and(names_one));
        report.jobs.retain(|job| !erased_jobs.contains(&(run, job.standing.site.clone())));
        report.jobs.iter_mut().for_each(|job| job.first_findings.retain(|finding| !names_one(&finding.url)));
        for site in &mut report.sites {
            site.notes.retain(|note| !names_one(note));
            site.changes.retain(|change| !names_one(&change.url));
            for change in &mut site.changes {
                change.superseded_by.take_if(|url| names_one(url));
                change.replaces.take_if(|old| names_one(&old.url));
                change
                    .sentence
                    .take_if(|sentence| sentence.now.iter().chain(&sentence.was).any(|text| names_one(text)));
            }
        }
        // The files come first, as a purge that is run again finds its work by the store's copy.
        if folder(data, run).exists() {
            write_files(data, &report)?;
        }
        store.replace_report(run, &report)?;
    }
    Ok(())
}
