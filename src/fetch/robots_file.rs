//! Fetching robots.txt, and what each way of failing to means.

use url::Url;

use super::Error;
use super::answer::{Answer, Refusal, Response, RobotsFailure};
use super::body::Extent;
use super::pass::Pass;
use super::redirects::Redirects;
use super::revalidate::Validators;
use crate::conduct::address;
use crate::conduct::pace;
use crate::config::Conduct;
use crate::extract::MediaType;

/// RFC 9309 asks for at least 500 KiB.
const LARGEST: usize = 2 * 1024 * 1024;

/// What an origin gave for its robots.txt.
#[derive(Clone, Debug)]
pub enum RobotsFile {
    Found(Vec<u8>),
    /// There are no rules.
    Absent,
    /// The origin is closed, for this reason.
    Unavailable(String),
}

enum Attempt {
    /// The file, if there is one.
    Done(Option<Vec<u8>>),
    WorthRepeating(RobotsFailure),
    Refused(Refusal),
}

impl Pass<'_> {
    /// The file, if there is one, or the reason that its origin cannot be asked.
    pub(super) async fn fetch_robots(
        &mut self,
        address: &Url,
    ) -> Result<Result<Option<Vec<u8>>, Refusal>, Error> {
        let mut attempt = self.attempt_robots(address).await?;
        for _ in 1..Conduct::TRIES {
            if !matches!(attempt, Attempt::WorthRepeating(_)) {
                break;
            }
            match self.attempt_robots(address).await? {
                Attempt::Refused(Refusal::HostWaiting(until))
                    if until.since(self.gate.clock.now()) > pace::LONGEST_SET_ASIDE =>
                {
                    break;
                }
                Attempt::Refused(Refusal::HostFailing | Refusal::OutOfBudget) => break,
                next => attempt = next,
            }
        }
        Ok(match attempt {
            Attempt::Done(file) => Ok(file),
            Attempt::WorthRepeating(failure) => Err(Refusal::RobotsUnavailable(failure)),
            Attempt::Refused(refusal) => Err(refusal),
        })
    }

    async fn attempt_robots(&mut self, address: &Url) -> Result<Attempt, Error> {
        let extent = Extent::Beginning(LARGEST, self.gate.limits.page_time);
        let broken = |detail| RobotsFailure { detail, status: None };
        let unavailable = |detail| Attempt::Refused(Refusal::RobotsUnavailable(broken(detail)));
        let mut asked = Redirects::new(address.clone(), Redirects::OF_A_RESOURCE);
        loop {
            let url = asked.last().clone();
            let answer = if self.may_reach(&url) {
                self.send(&url, &Validators::default(), None, extent).await?
            } else {
                Answer::Refused(Refusal::private(&url))
            };
            let response = match answer {
                Answer::Response(response) => response,
                Answer::Challenge(wall) => return Ok(Attempt::Refused(Refusal::HostChallenged(wall))),
                Answer::Failed(failure) if failure.is_transient() => {
                    return Ok(Attempt::WorthRepeating(broken(failure.detail)));
                }
                Answer::Failed(failure) => return Ok(unavailable(failure.detail)),
                Answer::Refused(refusal @ (Refusal::OutOfScope(_) | Refusal::PrivateAddress(_)))
                    if url != *address =>
                {
                    return Ok(unavailable(format!("it redirects to {url}, and {refusal}")));
                }
                Answer::Refused(refusal) => return Ok(Attempt::Refused(refusal)),
            };
            let Some(to) = response.redirect(&url) else { return Ok(self.meaning_of(address, response)) };
            if let Err(endless) = asked.follow(to, response.sets_cookie()) {
                return Ok(unavailable(endless.to_string()));
            }
        }
    }

    /// A redirect may lead to any public host, but to a private one only at a port listed for this site.
    fn may_reach(&self, url: &Url) -> bool {
        address::spelt_in(url).is_none_or(address::is_public)
            || self.site.all_hosts().any(|host| host.matches(url))
    }

    fn meaning_of(&mut self, address: &Url, response: Response) -> Attempt {
        let failure = RobotsFailure { detail: response.status_line(), status: Some(response.status) };
        match response.status {
            _ if response.is_success() => Attempt::Done(Some(self.whole_lines(address, response.body))),
            401 | 403 if !self.conduct.robots_refusal_closes_site => {
                // File stores refuse any name that they do not hold, so that says nothing.
                if !self.site.document_hosts.iter().any(|host| host.matches(address)) {
                    self.remarks.insert(format!(
                        "{address} was refused ({}), which counts as no rules.",
                        failure.detail
                    ));
                }
                Attempt::Done(None)
            }
            400..=499 if !RobotsFailure::is_refusal(failure.status) => Attempt::Done(None),
            _ if response.is_transient() => Attempt::WorthRepeating(failure),
            _ => Attempt::Refused(Refusal::RobotsUnavailable(failure)),
        }
    }

    /// Half an `Allow` line would allow too much.
    fn whole_lines(&mut self, address: &Url, mut file: Vec<u8>) -> Vec<u8> {
        if MediaType::sniff(&file, None) == MediaType::Html {
            self.remarks.insert(format!(
                "{address} is a web page, so any rules that its owner meant may be missing."
            ));
        }
        if file.len() > LARGEST {
            file.truncate(memchr::memrchr2(b'\n', b'\r', &file[..LARGEST]).unwrap_or(0));
            self.remarks.insert(format!(
                "{address} was cut at {} MiB, and its later rules were not read.",
                LARGEST >> 20
            ));
        }
        file
    }
}
