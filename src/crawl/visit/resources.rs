//! Sitemaps, feeds, scripts and their data: fetched through the gate at most once a run, and revalidated.

use url::Url;

use super::fetcher::Fetcher;
use super::site_context::SiteContext;
use super::urls::Urls;
use crate::config::host_name;
use crate::crawl::Result;
use crate::crawl::context::Bodiless;
use crate::fetch::{Answer, Redirects, Refusal};
use crate::lifecycle::Found;
use crate::scope::{self, Admission};
use crate::store::{Compressed, Resource};

pub(super) enum Fetched {
    /// With the address that gave it.
    Found(Url, Resource),
    /// It does not exist, or is not on the site. Asking again would change nothing.
    Absent,
    /// The site keeps it from us, in this way.
    Withheld(String),
    Refused(Refusal),
    Failed(String),
}

pub(super) struct Resources<'v, 'a> {
    pub cx: SiteContext<'a>,
    pub fetcher: &'v mut Fetcher<'a>,
    pub urls: &'v mut Urls<'a>,
}

impl Resources<'_, '_> {
    /// `accept` is a script's own `Accept` header.
    pub async fn get(&mut self, url: Url, accept: Option<&str>) -> Result<Fetched> {
        let (context, mut asked) = (self.cx.context, Redirects::new(url, Redirects::OF_A_RESOURCE));
        loop {
            let mut url = asked.last().clone();
            url.set_fragment(None);
            if scope::bar(self.cx.site, &url).is_some() {
                return Ok(Fetched::Absent);
            }
            let _turn = context.turn_at(&url).await;
            let remembered = context.bodiless.borrow().get(&url).cloned();
            let bodiless = match remembered {
                Some(bodiless) => bodiless,
                None => match self.ask(&url, accept).await? {
                    Ok(fetched) => return Ok(fetched),
                    Err(bodiless) => context.bodiless.borrow_mut().entry(url).or_insert(bodiless).clone(),
                },
            };
            match bodiless {
                Bodiless::Redirect(to) => {
                    if let Err(endless) = asked.follow(to, false) {
                        return Ok(Fetched::Withheld(endless.to_string()));
                    }
                }
                Bodiless::Absent => return Ok(Fetched::Absent),
                Bodiless::Withheld(how) => return Ok(Fetched::Withheld(how)),
            }
        }
    }

    async fn ask(&mut self, url: &Url, accept: Option<&str>) -> Result<Result<Fetched, Bodiless>> {
        let (cx, run) = (self.cx, self.cx.run);
        let stored = match cx.store.resource(url)? {
            Some(stored) if stored.run == run => return Ok(Ok(Fetched::Found(url.clone(), stored))),
            Some(stored) if stored.body.is_sound().await => Some(stored),
            // One that is damaged is simply fetched again.
            _ => None,
        };
        if let Some(reason) = cx.context.walls(url)?.reason_to_rest(url, None) {
            return Ok(Ok(Fetched::Failed(reason)));
        }
        let trust = cx.store.trust(host_name(url), cx.now())?;
        let validators = stored.as_ref().map(|stored| stored.validators.to_send(trust)).unwrap_or_default();
        let response = match self.fetcher.pass.get_accepting(url, &validators, accept).await? {
            Answer::Response(response) => response,
            Answer::Failed(failure) => return Ok(Ok(Fetched::Failed(failure.detail))),
            Answer::Refused(Refusal::OutOfScope(_) | Refusal::PrivateAddress(_)) => {
                return Ok(Ok(Fetched::Absent));
            }
            Answer::Refused(Refusal::RobotsDisallowed(line)) => return Ok(Ok(Fetched::Withheld(line))),
            Answer::Refused(refusal) => return Ok(Ok(Fetched::Refused(refusal))),
            Answer::Challenge(wall) => {
                // Its record is what makes later runs leave it alone.
                let (id, _) = self.urls.admit(url, Found::by(Admission::Support, None))?;
                self.fetcher.challenged(id, url, wall)?;
                return Ok(Ok(Fetched::Refused(Refusal::HostChallenged(wall))));
            }
        };
        let resource = match (stored, response.redirect(url)) {
            (Some(mut stored), _) if response.status == 304 => {
                stored.validators.update(response.validators);
                Resource { run, ..stored }
            }
            _ if response.is_success() => {
                let content_type = response.content_type().map(Into::into);
                let body = Compressed::new(response.body).await?;
                Resource { run, content_type, validators: response.validators, body }
            }
            _ if response.status >= 500 || response.is_transient() => {
                return Ok(Ok(Fetched::Failed(response.status_line())));
            }
            (_, Some(target)) => return Ok(Err(Bodiless::Redirect(target))),
            _ if matches!(response.status, 404 | 410) => return Ok(Err(Bodiless::Absent)),
            _ => return Ok(Err(Bodiless::Withheld(response.status_line()))),
        };
        cx.store.save_resource(url, &resource, cx.now())?;
        Ok(Ok(Fetched::Found(url.clone(), resource)))
    }
}
