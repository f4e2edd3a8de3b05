//! What the audit, monitor and profile jobs have found: every site, or one site's findings.

use askama::Template;
use serde::Deserialize;

use super::diff::rendered;
use super::links::{Href, PageNumber, Pager};
use super::wording::{capitalised, counted};
use super::{Page, Result, Tab, View};
use crate::config::Job;
use crate::jobs::{JobStanding, Rule, Turnout};
use crate::store::{FindingRow, PageScore};

const LOWEST_SCORES: u32 = 10;
/// Of one kind on one page. The rest are folded away.
const FAULTS_SHOWN: usize = 3;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Query {
    site: Option<String>,
    page: PageNumber,
}

#[derive(Template)]
#[template(path = "console/templates/findings.html")]
struct Sites {
    sites: Vec<JobStanding>,
    pager: Pager,
}

#[derive(Template)]
#[template(path = "console/templates/site_findings.html")]
struct OfSite<'a> {
    site: &'a JobStanding,
    /// The findings, by the page that they are on and then by their rule.
    pages: Vec<Vec<RuleGroup<'a>>>,
    lowest: Vec<PageScore>,
    pager: Pager,
}

/// The findings of one rule on one page.
struct RuleGroup<'a> {
    first: &'a FindingRow,
    shown: Vec<Detail<'a>>,
    folded: Vec<Detail<'a>>,
    shared_fix: Option<&'a str>,
}

#[derive(Template)]
#[template(path = "console/templates/finding.html")]
struct Detail<'a> {
    finding: &'a FindingRow,
    own_fix: Option<&'a str>,
}

impl askama::filters::HtmlSafe for Detail<'_> {}

impl Detail<'_> {
    /// The detail as HTML, if it quotes a page's text. A quotation may be cut off inside struck-out words.
    fn quotations(&self) -> Option<String> {
        let quotations = self.finding.detail.split_inclusive('”');
        (self.finding.rule == Rule::TextChanged)
            .then(|| quotations.map(|text| rendered(text, &mut false)).collect())
    }
}

impl<'a> RuleGroup<'a> {
    fn of(findings: &'a [FindingRow]) -> Self {
        let first = &findings[0];
        let shared_fix = first.fix.as_deref().filter(|_| findings.iter().all(|other| other.fix == first.fix));
        let detail = |finding: &'a FindingRow| Detail {
            finding,
            own_fix: finding.fix.as_deref().filter(|_| shared_fix.is_none()),
        };
        let mut shown: Vec<_> = findings.iter().map(detail).collect();
        let most = if first.job == Job::Audit { FAULTS_SHOWN } else { usize::MAX };
        let folded = shown.split_off(most.min(shown.len()));
        Self { first, shown, folded, shared_fix }
    }
}

#[derive(Template)]
#[template(
    ext = "html",
    source = r#"<p class="card empty">There are none. No audit, monitor or profile has visited
    <a href="/site?id={{ id|urlencode }}">this site</a>, or it is now excluded or off the allowlist.</p>"#
)]
struct NoFindings<'a> {
    id: &'a str,
}

pub fn show(view: &View, query: Query) -> Result<Page> {
    let (mut sites, list) = (view.store.job_standings(view.now)?, Href::to("/findings"));
    sites.retain(|site| view.allowlist.site(&site.site).is_some());
    let Some(id) = query.site else {
        let pager = Pager::new(&list, query.page, sites.len() as u64);
        return Page::new(Tab::Findings, "Findings", &Sites { sites: pager.cut(sites), pager });
    };
    let Some(site) = sites.iter().find(|site| site.site.eq_ignore_ascii_case(&id)) else {
        let (id, name) = view.site(&id)?;
        return Page::new(Tab::Findings, format!("Findings for {name}"), &NoFindings { id: &id });
    };
    let pager = Pager::new(&list.with("site", &site.site), query.page, site.listed);
    let findings = view.store.findings(&site.site, site.listed_from, view.now, pager.window())?;
    let pages = (findings.chunk_by(FindingRow::is_beside))
        .map(|page| page.chunk_by(|a, b| a.rule == b.rule).map(RuleGroup::of).collect())
        .collect();
    let lowest = view.store.page_scores(&site.site, LOWEST_SCORES)?;
    Page::new(Tab::Findings, &site.name, &OfSite { site, pages, lowest, pager })
}

/// The style of a score's tag.
fn grade(score: &u8) -> &'static str {
    match score {
        90.. => "good",
        70.. => "warn",
        _ => "bad",
    }
}
