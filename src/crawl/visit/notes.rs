//! What a visit has to tell the report's readers, beyond its counts.

use std::collections::BTreeSet;

use super::site_context::SiteContext;
use super::walk::Walk;
use crate::config::{Conduct, Job, host_name};
use crate::crawl::Result;
use crate::lifecycle::{Outcome, Record};
use crate::scope::{self, Skip};

/// Says whether refusals or failures have closed a host.
pub(super) fn note_what_went_amiss(walk: &Walk, records: &[Record]) -> Result<bool> {
    let cx = walk.cx;
    let mut hosts: BTreeSet<&str> = records.iter().map(|record| host_name(&record.url)).collect();
    hosts.retain(|host| cx.context.gate.has_given_up_on(host));
    for host in &hosts {
        let count = Conduct::FAILURES_IN_A_ROW;
        cx.note(&format!(
            "{host} refused or failed {count} requests in a row, and got no more in this run."
        ))?;
    }
    walk.fetcher.pass.remarks().iter().try_for_each(|remark| cx.note(remark))?;
    walk.discovery.traps.report()?;
    let has_more = records.iter().any(|record| record.is_live() && !record.is_start());
    if !has_more
        && cx.site.job == Job::Harvest
        && walk.fetcher.deferred == 0
        && let Some(why) = why_only_the_start(cx, records)?
    {
        cx.note(&format!("Nothing beyond the start page: {why}."))?;
        cx.store.explain_emptiness(&cx.site.id, &why)?;
    }
    Ok(!hosts.is_empty())
}

/// None where the list of blocks and failures says it all.
fn why_only_the_start(cx: SiteContext, records: &[Record]) -> Result<Option<String>> {
    let Some(start) = records.iter().rfind(|record| record.is_start()) else { return Ok(None) };
    if start.check.trouble.is_some() || start.has_document() {
        return Ok(None);
    }
    if cx.context.allowlist.exclusions.covering(host_name(&start.url)).is_some() {
        return Ok(Some("its host is excluded".to_owned()));
    }
    let is_read_home = scope::is_home(&start.url) && start.is_left_out() && !start.traits.needs_browser;
    if let (Some(Outcome::Redirected | Outcome::Skipped), Some(detail), false) =
        (start.check.outcome, &start.check.detail, is_read_home)
    {
        return Ok(Some(format!("{}: {detail}", start.url)));
    }
    if let Some(host) = cx.store.likeliest_unlisted_host(&cx.site.id)? {
        return Ok(Some(format!("its SEND links lead to {host}; add that to `hosts` or `document_hosts`")));
    }
    if records.iter().any(|record| record.check.trouble.is_some()) {
        return Ok(Some("the links in scope were blocked or failed".to_owned()));
    }
    Ok(Some(match cx.store.skipped_by_reason(&cx.site.id)?.first() {
        None if records.len() > 1 => {
            "no page that it leads to is about SEND; give the SEND page as `start`".to_owned()
        }
        None if start.traits.needs_browser => {
            "it needs a browser, and its scripts showed no links; if they are on another host, add that to `script_hosts`".to_owned()
        }
        None => "it has no links".to_owned(),
        Some((Skip::OutOfScope, count)) => {
            format!(
                "{count} links are outside its section and not SEND-related; check `start`, or use `include`"
            )
        }
        Some((skip, count)) => format!("{count} links were skipped, each because {}", skip.explanation()),
    }))
}
