//! The one-page scan, from a person's request to its result.

use std::net::IpAddr;
use std::path::Path;
use std::rc::Rc;

use url::Url;

use super::{Result, gate_outside_a_run};
use crate::conduct::terms::SCAN_PAGE_BYTES;
use crate::conduct::terms::ScanLimit;
use crate::config::{Allowlist, Config};
use crate::extract::MediaType;
use crate::fetch::{Answer, Budget, Network, Refusal, Response, ScanPass, Small, SmallRequests};
use crate::jobs::monitor::keyed_hash;
use crate::jobs::preview::{EngineRules, Preview};
use crate::jobs::scan::{Image, Observed, Scan};
use crate::jobs::{Examined, Finding, Question, Rule};
use crate::store::{Store, Trouble};
use crate::time::{Clock, MINUTE};
use crate::worker::Pool;

#[derive(Clone, Copy, Debug)]
pub enum Requester {
    CommandLine,
    Console(IpAddr),
}

pub struct ScanRequest {
    pub url: Url,
    pub requester: Requester,
    /// A recent scan of the same address will not do.
    pub is_fresh: bool,
    /// The requester is on this machine, and may scan its own loopback address.
    pub may_be_loopback: bool,
}

/// Why no scan was made.
#[derive(Debug, thiserror::Error)]
pub enum NotScanned {
    #[error("this address cannot be scanned: {0}")]
    Refused(Refusal),
    #[error(transparent)]
    Limit(ScanLimit),
    #[error("scans from your address have been stopped")]
    Banned,
}

/// `program` is this program, to be run as a worker.
pub async fn scan(
    config: &Config,
    mut request: ScanRequest,
    network: Network,
    program: &Path,
) -> Result<Result<Scan, NotScanned>> {
    request.url.set_fragment(None);
    let ScanRequest { url, requester, is_fresh, may_be_loopback } = request;
    let (store, clock) = (Rc::new(Store::create(&config.data)?), network.clock.clone());
    let hash = match requester {
        Requester::CommandLine => None,
        Requester::Console(address) => Some(keyed_hash(&store.secret()?, "requester", &subscriber(address))),
    };
    if hash.as_deref().map_or(Ok(false), |hash| store.is_banned(hash))? {
        return Ok(Err(NotScanned::Banned));
    }
    // An allowlist that cannot be read may hold an exclusion.
    let allowlist =
        if config.allowlist.exists() { Allowlist::load(&config.allowlist)? } else { Allowlist::default() };
    let gate = gate_outside_a_run(config, &allowlist, store.clone(), network)?;
    gate.limit_to(Budget { requests: None, deadline: Some(clock.now() + MINUTE) });
    let pass = ScanPass::new(gate, config, url.clone(), may_be_loopback);
    if let Some(refusal) = pass.refusal() {
        return Ok(Err(NotScanned::Refused(refusal)));
    }
    if let Some(copy) = store.recent_scan(&url, clock.now())?.filter(|_| !is_fresh) {
        return Ok(Ok(Scan { cached: true, ..copy }));
    }
    let id = match store.begin_scan(&url, hash.as_deref(), clock.now())? {
        Ok(id) => id,
        Err(limit) => return Ok(Err(NotScanned::Limit(limit))),
    };
    let scanned = look_at(pass, &url, &clock, program).await;
    store.end_scan(id, scanned.as_ref().ok().and_then(|scan| scan.as_ref().ok()))?;
    scanned
}

/// One IPv6 subscriber has a whole /64 to choose from.
fn subscriber(address: IpAddr) -> String {
    match address.to_canonical() {
        IpAddr::V4(address) => address.to_string(),
        IpAddr::V6(address) => format!("{:x}", address.to_bits() >> 64),
    }
}

async fn look_at(
    pass: ScanPass,
    asked: &Url,
    clock: &Clock,
    program: &Path,
) -> Result<Result<Scan, NotScanned>> {
    let (url, answer, mut small) = pass.page().await?;
    let failed = |status, rule, detail: String| {
        Ok(Ok(Scan::failed(url.clone(), clock.now(), status, Finding::new(rule, detail))))
    };
    let response = match answer {
        Answer::Response(response) => response,
        Answer::Challenge(wall) => return failed(None, Rule::Blocked, format!("We were blocked: {wall}.")),
        Answer::Failed(failure) => {
            return failed(None, Rule::NoAnswer, format!("There was no answer: {}.", failure.detail));
        }
        // The refusal would say what the name resolves to inside our network.
        Answer::Refused(Refusal::PrivateAddress(_)) if url != *asked => {
            return failed(None, Rule::NoAnswer, "It redirects to an address that is not public.".into());
        }
        Answer::Refused(refusal) if url != *asked => {
            return failed(
                None,
                Rule::NoAnswer,
                format!("It redirects to an address that cannot be scanned: {refusal}."),
            );
        }
        Answer::Refused(refusal) => return Ok(Err(NotScanned::Refused(refusal))),
    };
    let status = response.status;
    if Trouble::of_status(status).is_some() {
        return failed(Some(status), Rule::Blocked, format!("We were blocked: {}.", response.status_line()));
    } else if !response.is_success() {
        return failed(
            Some(status),
            Rule::Unreadable,
            format!("The address answered {}.", response.status_line()),
        );
    } else if MediaType::sniff(&response.body, response.content_type()) != MediaType::Html {
        return failed(Some(status), Rule::Unreadable, "It is not a web page.".into());
    }
    let body = &response.body[..response.body.len().min(SCAN_PAGE_BYTES)];
    let workers = Pool::new(program.to_owned(), 1);
    let examined = workers.examine(Question::Preview, body, &url, response.content_type()).await?;
    workers.close().await;
    match examined {
        Examined::Preview(preview) => {
            let observed = observe(&mut small, asked, &url, &response, *preview).await?;
            Ok(Ok(Scan::of(url, clock.now(), status, observed)))
        }
        other => failed(Some(status), Rule::Unreadable, other.why_unreadable().unwrap_or_default()),
    }
}

/// Spends the small requests, on what matters most first.
async fn observe(
    small: &mut SmallRequests,
    asked: &Url,
    url: &Url,
    page: &Response,
    preview: Preview,
) -> Result<Observed> {
    let mut observed = Observed {
        robots_tags: page.headers_named("x-robots-tag").collect::<Vec<_>>().join("\n"),
        is_cut_short: page.is_cut_short,
        ..Observed::default()
    };
    if let Ok(address) = url.join("/robots.txt") {
        observed.robots_refusal = robots_refusal(url, small.ask_through(&address, Small::Robots).await?.1);
    }
    if let Some(image) = &preview.share_image {
        observed.image = measure(small, image).await?;
    }
    if let (false, Ok(address)) = (preview.has_icon, url.join("/favicon.ico")) {
        let answer = response(small.ask(&address, Small::ImageBeginning).await?);
        let is_icon = |icon: &Response| {
            icon.status < 400 && MediaType::sniff(&icon.body, icon.content_type()) != MediaType::Html
        };
        observed.has_favicon = answer.map(|icon| is_icon(&icon) || icon.redirect(&address).is_some());
    }
    let mut plain = url.clone();
    if url.scheme() == "https" && asked.scheme() == "http" {
        observed.http_redirects = Some(true);
    } else if url.scheme() == "https" && url.port().is_none() && plain.set_scheme("http").is_ok() {
        let answer = response(small.ask(&plain, Small::Head).await?).filter(|answer| answer.status < 400);
        observed.http_redirects =
            answer.map(|answer| answer.redirect(&plain).is_some_and(|to| to.scheme() == "https"));
    }
    Ok(Observed { preview, ..observed })
}

fn response(answer: Answer) -> Option<Response> {
    match answer {
        Answer::Response(response) => Some(response),
        _ => None,
    }
}

fn robots_refusal(page: &Url, answer: Answer) -> Option<Option<String>> {
    let file = response(answer).filter(|file| !file.is_transient() && file.status < 500)?;
    Some(EngineRules::parse(&file.body).refusal(page).filter(|_| file.is_success()))
}

async fn measure(small: &mut SmallRequests, image: &Url) -> Result<Option<Result<Image, String>>> {
    let (image, head) = small.ask_through(image, Small::Head).await?;
    let bytes = match head {
        Answer::Response(head) if matches!(head.status, 404 | 410) => {
            return Ok(Some(Err(head.status_line())));
        }
        // Some servers refuse HEAD alone.
        Answer::Response(head) => {
            head.header("content-length").and_then(|length| length.parse().ok()).filter(|_| head.is_success())
        }
        Answer::Failed(failure) => return Ok(Some(Err(failure.detail))),
        Answer::Challenge(_) | Answer::Refused(_) => return Ok(None),
    };
    Ok(response(small.ask(&image, Small::ImageBeginning).await?).map(|beginning| match beginning.status {
        200 | 206 => Image::measure(&beginning.body, bytes),
        _ => Err(beginning.status_line()),
    }))
}
