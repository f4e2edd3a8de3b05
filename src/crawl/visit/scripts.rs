//! Pages that are empty or incomplete without their scripts. The browser asks, and the gate answers.

use std::sync::LazyLock;

use regex::Regex;
use url::Url;

use super::resources::{Fetched, Resources};
use crate::config::Job;
use crate::crawl::readers::{Body, Extracted};
use crate::crawl::{Error, Result};
use crate::extract::PageFacts;
use crate::fetch::Refusal;
use crate::lifecycle::{Event, Judgement, Problem, Record, Trouble, Unread};
use crate::render::{self, Reply, Subrequest};
use crate::scope;
use crate::store::Packed;

/// A page with no more words than this, whose own site refused its data, is only the frame for that data.
const MOST_FRAME_WORDS: usize = 40;

/// What a script says when it has no data.
static NO_DATA: LazyLock<Regex> = LazyLock::new(|| {
    let phrases = r"\b(no|0) (\w+ )?(results?|records|items|matches|services|documents|events)\b|nothing (was )?found|loading\b|(failed|unable) to (load|fetch)|could not (be )?load|something went wrong|an error";
    Regex::new(&format!("(?i-u){phrases}")).expect("the pattern is fixed, and tested")
});

/// Why a page did not get all that it asked for, and is not to be read at all.
enum Setback {
    Refused(Url, Refusal),
    Failed(String),
    Ours(Error),
}

/// Data that a page asked for and will never get.
struct Unmet {
    what: String,
    /// It is on one of the site's own hosts. What is refused elsewhere is most often tracking.
    is_own: bool,
}

struct Subrequests<'v, 'a> {
    resources: Resources<'v, 'a>,
    setback: Option<Setback>,
    unmet: Option<Unmet>,
    /// The first address that gave a web page when asked for data. That may be an error, or the data itself.
    page_for_data: Option<String>,
}

impl Subrequests<'_, '_> {
    fn go_without(&mut self, url: &Url, what: String) {
        let is_own = scope::bar(self.resources.cx.site, url).is_none();
        if self.unmet.as_ref().is_none_or(|first| is_own && !first.is_own) {
            self.unmet = Some(Unmet { what, is_own });
        }
    }
}

impl render::Network for Subrequests<'_, '_> {
    async fn get(&mut self, Subrequest { url, accept, is_data }: Subrequest) -> Option<Reply> {
        if self.setback.is_some() {
            return None;
        }
        let address = url[..url::Position::AfterPath].to_owned();
        match self.resources.get(url.clone(), accept.as_deref()).await {
            Ok(Fetched::Found(_, found)) => match found.body.into_bytes().await {
                Ok(body) => {
                    if is_data && found.content_type.as_deref().is_some_and(|label| label.contains("html")) {
                        self.page_for_data.get_or_insert(address);
                    }
                    return Some(Reply { status: 200, content_type: found.content_type, body });
                }
                Err(error) => self.setback = Some(Setback::Failed(error.to_string())),
            },
            Ok(Fetched::Absent) if is_data => {
                self.go_without(&url, format!("{address}, which is missing or not on a listed host"))
            }
            Ok(Fetched::Absent) => {}
            Ok(Fetched::Withheld(how)) => self.go_without(&url, format!("{address}: {how}")),
            // A job's own cap would be met again on any other night, so the page is read as far as it got.
            Ok(Fetched::Refused(Refusal::OutOfBudget))
                if self.resources.fetcher.pass.gets_left == Some(0) => {}
            Ok(Fetched::Refused(refusal)) => self.setback = Some(Setback::Refused(url, refusal)),
            Ok(Fetched::Failed(detail)) => {
                self.setback = Some(Setback::Failed(format!("its scripts need {url}: {detail}")))
            }
            Err(error) => self.setback = Some(Setback::Ours(error)),
        }
        None
    }

    fn refuse(&mut self, method: &str, url: Url) {
        self.go_without(
            &url,
            format!("a {method} to {}, and we send only GETs", &url[..url::Position::AfterPath]),
        );
    }
}

/// Runs the scripts of a page whose plain reading is `plain`. Gives the reading to go on with, or None if the
/// check has ended here.
pub(super) async fn run(
    resources: Resources<'_, '_>,
    record: &Record,
    plain: Extracted,
) -> Result<Option<Extracted>> {
    let cx = resources.cx;
    let end = |body, judgement| cx.apply(record.id, Event::Read { body, judgement }).map(|_| None);
    let is_shell =
        plain.reading.page.as_ref().is_some_and(|page| page.is_shell) || record.url.fragment().is_some();
    // Without its scripts, it would say less than it has said before, or nothing.
    let needs_them = is_shell || (record.is_live() && record.traits.needs_browser);
    let make_do = |plain: Extracted, why: &str| {
        cx.note(&format!("{} may lack what its scripts add: {why}.", record.url)).map(|()| Some(plain))
    };
    // Scripts are run only for a page that this run has checked, and so is known to be open to us.
    if record.check.run != Some(cx.run) || record.unread() == Some(Unread::Stored) {
        return if needs_them { end(plain.body.id, Judgement::Unrendered(None)) } else { Ok(Some(plain)) };
    }
    let Some(browser) = &cx.context.browser else {
        let why = "it is empty without its scripts, and Chromium was not found".to_owned();
        return if needs_them {
            end(plain.body.id, Judgement::Unrendered(Some(why)))
        } else {
            make_do(plain, "Chromium was not found")
        };
    };
    let Body { id: shell_id, url, content_type, .. } = plain.body.clone();
    let shell = Reply { status: 200, content_type, body: cx.store.body(shell_id)? };
    let mut subrequests = Subrequests { resources, setback: None, unmet: None, page_for_data: None };
    let page = browser.render(&url, shell, &cx.conduct.user_agent, &mut subrequests).await;
    let Subrequests { resources, setback, unmet, page_for_data } = subrequests;
    let failure = match (setback, page) {
        (Some(Setback::Ours(error)), _) => return Err(error),
        (Some(Setback::Refused(_, refusal @ (Refusal::OutOfBudget | Refusal::HostWaiting(_)))), _) => {
            end(shell_id, Judgement::Postponed)?;
            let event = resources.fetcher.refused(record, &url, &refusal, true)?;
            return event.map(|event| cx.apply(record.id, event)).transpose().map(|_| None);
        }
        (Some(Setback::Refused(needed, refusal)), _) => format!("its scripts need {needed}: {refusal}"),
        (Some(Setback::Failed(detail)), _) => detail,
        (None, Err(error)) => error.to_string(),
        (None, Ok(html)) => {
            let packed = Packed::new(html.as_bytes())?;
            let body =
                Body { content_type: Some("text/html; charset=utf-8".to_owned()), ..plain.body.clone() };
            let Some(mut rendered) = cx.context.readers.read(body, Some(html.into_bytes())).await? else {
                return Ok(None);
            };
            let old_text = cx.store.whole_text(record)?;
            let text = &rendered.reading.text;
            let lack = unmet
                .filter(|unmet| shows_the_lack(unmet, text, &old_text))
                .map(|unmet| unmet.what)
                .or_else(|| {
                    let address =
                        page_for_data.filter(|_| record.is_live() && says_it_has_no_data(text, &old_text))?;
                    Some(format!("{address}, which gave a web page"))
                });
            // The other jobs keep no text, and use what they can get.
            match lack.filter(|_| cx.site.job == Job::Harvest) {
                Some(what) => format!("its scripts need {what}"),
                None if cx.site.job == Job::Harvest && is_empty(&rendered) => {
                    "it is still empty after its scripts ran; they may be on a host that is not in script_hosts".to_owned()
                }
                None => {
                    return cx.store.write(|| {
                        rendered.body.id = cx.store.add_body(&packed)?;
                        end(shell_id, Judgement::Rendered(rendered.body.id))?;
                        Ok(Some(rendered))
                    });
                }
            }
        }
    };
    if !needs_them {
        return make_do(plain, &failure);
    }
    end(shell_id, Judgement::Discarded { problem: Problem::new(Trouble::Browser, failure), absence: None })
}

/// Whether a page's text looks as it would for want of the data that it did not get.
fn shows_the_lack(unmet: &Unmet, text: &str, old_text: &str) -> bool {
    let (words, links) =
        (|text: &str| text.split_whitespace().count(), |text: &str| text.matches("](").count());
    let has_shrunk = words(text) * 2 < words(old_text) || (unmet.is_own && links(text) * 2 < links(old_text));
    has_shrunk
        || says_it_has_no_data(text, old_text)
        || (unmet.is_own && words(text) < MOST_FRAME_WORDS && links(text) == 0 && text != old_text)
}

fn is_empty(rendered: &Extracted) -> bool {
    let leads_nowhere = |page: &PageFacts| page.links.is_empty() && page.refresh.is_none();
    rendered.is_blank() && rendered.reading.page.as_ref().is_some_and(leads_nowhere)
}

fn says_it_has_no_data(text: &str, old_text: &str) -> bool {
    NO_DATA.is_match(text) && !NO_DATA.is_match(old_text)
}
