//! An audit's findings, and the site's score.

use super::examiner::Examiner;
use super::{Findings, is_current, last_seen};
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
    let (mut findings, mut scores, mut answered) = (Findings::new(), Vec::new(), 0);
    for record in records.iter().filter(|record| is_current(record)) {
        let found_at = last_seen(cx, record);
        match examiner.answers.remove(&record.id) {
            Some(Examined::Audit(audit)) => {
                scores.push(f64::from(audit.score));
                answered += usize::from(record.check.trouble.is_none());
                findings.extend(audit.listed(found_at).into_iter().map(|finding| (record.id, finding)));
            }
            Some(Examined::Unreadable(why)) => {
                findings.push((record.id, Finding::new(Rule::Unreadable, why).dated(found_at)))
            }
            _ => {}
        }
    }
    // A page that fails keeps its last score, so a score drawn mostly from such pages would be an old one.
    if is_healthy && answered * 2 > scores.len() {
        let mean = scores.iter().sum::<f64>() / scores.len() as f64;
        cx.store.save_site_score(&cx.site.id, cx.run, mean.round() as u8)?;
    }
    Ok(findings)
}
