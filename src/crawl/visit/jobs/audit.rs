//! An audit's findings, and the site's score.

use super::examiner::Examiner;
use super::{Findings, is_current};
use crate::crawl::Result;
use crate::crawl::visit::site_context::SiteContext;
use crate::jobs::{Examined, Finding, Rule};
use crate::lifecycle::Record;

pub(super) fn findings(
    cx: SiteContext,
    examiner: &mut Examiner,
    records: &[Record],
    is_healthy: bool,
) -> Result<Findings> {
    let (mut findings, mut scores) = (Findings::new(), Vec::new());
    for record in records.iter().filter(|record| is_current(record)) {
        match examiner.answers.remove(&record.id) {
            Some(Examined::Audit(audit)) => {
                scores.push(f64::from(audit.score));
                findings.extend(audit.findings.into_iter().map(|finding| (record.id, finding)));
            }
            Some(Examined::Unreadable(why)) => {
                findings.push((record.id, Finding::new(Rule::Unreadable, why)))
            }
            _ => {}
        }
    }
    if is_healthy && !scores.is_empty() {
        let mean = scores.iter().sum::<f64>() / scores.len() as f64;
        cx.store.save_site_score(&cx.site.id, cx.run, mean.round() as u8)?;
    }
    Ok(findings)
}
