//! `blocked.csv`: a report's blocks and failures, for a spreadsheet.

use super::{Error, Report};
use crate::estate::TroubledUrl;
use crate::safe_text::{cell, one_line};

const CUT_SHORT: &str =
    "The list is too long for an email. The whole of it is in this run's folder, under `data/reports`.";

/// What is new comes first, so that it is the old that a limit of `most_bytes` cuts off.
pub(super) fn csv(report: &Report, most_bytes: usize) -> Result<Vec<u8>, Error> {
    let mut entries: Vec<&TroubledUrl> = report.blocked.iter().chain(&report.failed).collect();
    entries.sort_by_key(|entry| (!entry.new, !entry.reason.is_block()));
    let mut sheet = csv::Writer::from_writer(Vec::new());
    let mut write = |cells: [&str; 9]| {
        sheet.write_record(cells.map(|text| cell(text).into_owned())).map_err(Error::layout)
    };
    write(["site", "url", "reason", "detail", "since", "new", "outcome", "found_on", "kind"])?;
    let mut bytes = 0;
    for TroubledUrl { site, url, reason, kind, detail, since, new, found_on, .. } in entries {
        let outcome = if reason.is_block() { "blocked" } else { "failed" };
        let (detail, since, new) = (one_line(detail), since.to_string(), if *new { "yes" } else { "no" });
        let cells: [&str; 9] = [
            site,
            url,
            <&str>::from(reason),
            &detail,
            &since,
            new,
            outcome,
            found_on.as_deref().unwrap_or_default(),
            kind.into(),
        ];
        // A cell may gain a guard, quotes and a comma, and each of its own quotes is doubled.
        bytes += cells.iter().map(|text| text.len() + text.matches('"').count() + 4).sum::<usize>();
        if bytes > most_bytes {
            write(["", "", "", CUT_SHORT, "", "", "", "", ""])?;
            break;
        }
        write(cells)?;
    }
    sheet.into_inner().map_err(|cause| Error::layout(cause.into_error()))
}
