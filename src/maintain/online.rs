//! Asks for a site's start pages, through the gate, and says what is wrong with each.

use serde::Serialize;
use strum::Display;
use url::Url;

use super::edit::SiteEdit;
use crate::config::{Conduct, Job, Site};
use crate::discover::relevance::Vocabulary;
use crate::extract::{MediaType, Style};
use crate::fetch::{Answer, Gate, Pass, Redirects, Refusal, Response, RobotsFailure, Validators};
use crate::lifecycle::Trouble;
use crate::scope::{self, Skip, link_kind};
use crate::worker::{Pool, Task};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Fetch(#[from] crate::fetch::Error),
    #[error(transparent)]
    Worker(#[from] crate::worker::Error),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum StartStatus {
    Ok,
    Moved,
    NotSend,
    Blocked,
    Dead,
}

pub struct Probe<'a> {
    pub site: &'a Site,
    pub start: &'a Url,
    pub verdict: StartStatus,
    pub detail: String,
    /// What would mend it.
    pub remedy: Option<SiteEdit>,
}

pub struct Prober<'a> {
    pub gate: &'a Gate,
    pub workers: &'a Pool,
    pub vocabulary: &'a Vocabulary,
}

impl Prober<'_> {
    pub async fn site<'a>(&self, site: &'a Site, conduct: &Conduct) -> Result<Vec<Probe<'a>>, Error> {
        let mut pass = Pass::new(self.gate, site, conduct);
        let mut probes = Vec::new();
        for start in &site.start {
            probes.push(self.start_page(&mut pass, site, start).await?);
        }
        Ok(probes)
    }

    async fn start_page<'a>(
        &self,
        pass: &mut Pass<'_>,
        site: &'a Site,
        start: &'a Url,
    ) -> Result<Probe<'a>, Error> {
        let probe = |verdict, detail| Probe { site, start, verdict, detail, remedy: None };
        // `moved_to` is as far as permanent redirects alone lead.
        let (mut asked, mut moved_to) = (Redirects::new(start.clone(), Redirects::OF_A_PAGE), start.clone());
        loop {
            let url = asked.last().clone();
            let moved = |to: &Url, detail| Probe {
                remedy: SiteEdit::of_move(start, to),
                ..probe(StartStatus::Moved, detail)
            };
            let response = match pass.get(&url, &Validators::default()).await? {
                Answer::Response(response) => response,
                Answer::Challenge(wall) => return Ok(probe(StartStatus::Blocked, wall.to_owned())),
                Answer::Failed(failure) => return Ok(probe(StartStatus::Dead, failure.detail)),
                Answer::Refused(Refusal::OutOfScope(Skip::UnlistedHost)) => {
                    return Ok(moved(&url, format!("redirects to {url}, on a host that is not listed")));
                }
                Answer::Refused(refusal) => return Ok(probe(verdict_on(&refusal), refusal.to_string())),
            };
            let Some(target) = response.redirect(&url) else {
                return Ok(match self.judge(site, start, &url, response).await? {
                    (StartStatus::Ok, _) if moved_to != *start => {
                        moved(&moved_to, format!("redirects for good to {moved_to}"))
                    }
                    (verdict, detail) => probe(verdict, detail),
                });
            };
            if link_kind::is_sign_in(&target) {
                return Ok(probe(StartStatus::Blocked, "redirects to a sign-in page".into()));
            }
            if url == moved_to && matches!(response.status, 301 | 308) {
                moved_to = target.clone();
            }
            if let Err(endless) = asked.follow(target, response.sets_cookie()) {
                return Ok(probe(StartStatus::Dead, endless.to_string()));
            }
        }
    }

    async fn judge(
        &self,
        site: &Site,
        start: &Url,
        url: &Url,
        response: Response,
    ) -> Result<(StartStatus, String), Error> {
        if !response.is_success() {
            let is_refusal = Trouble::of_status(response.status).is_some();
            return Ok((
                if is_refusal { StartStatus::Blocked } else { StartStatus::Dead },
                response.status_line(),
            ));
        }
        let content_type = response.content_type().map(str::to_owned);
        let media = MediaType::sniff(&response.body, content_type.as_deref());
        let task =
            Task { body: response.body, media, url: url.clone(), content_type, style: Style::Markdown };
        let reading = self.workers.read(task).await?;
        let title = reading.title.unwrap_or_default();
        let is_send =
            || self.vocabulary.mentions_send(&title) || self.vocabulary.mentions_send(&reading.text);
        Ok(match reading.page {
            Some(page) if page.is_sign_in => (StartStatus::Blocked, "a sign-in page".into()),
            Some(page) if page.is_shell => {
                (StartStatus::Ok, "empty without its scripts, so not judged".into())
            }
            // A crawl finds its own way to SEND from a home page.
            _ if site.job != Job::Harvest || scope::is_home(start) => (StartStatus::Ok, title),
            _ if scope::is_home(url) && url.host() == start.host() => {
                (StartStatus::Dead, "redirects to the home page".into())
            }
            _ if is_send() => (StartStatus::Ok, title),
            _ => (StartStatus::NotSend, format!("\"{title}\" does not mention SEND")),
        })
    }
}

fn verdict_on(refusal: &Refusal) -> StartStatus {
    match refusal {
        // A dead host fails at its robots.txt, which is the first request.
        Refusal::RobotsUnavailable(failure) if !RobotsFailure::is_refusal(failure.status) => {
            StartStatus::Dead
        }
        Refusal::PrivateAddress(_) | Refusal::HostFailing => StartStatus::Dead,
        _ => StartStatus::Blocked,
    }
}
