//! The form that scans one page. Only a POST scans, and the guard takes those only from our own pages.

use std::net::SocketAddr;
use std::sync::Arc;

use askama::Template;
use axum::Form;
use axum::extract::rejection::FormRejection;
use axum::extract::{ConnectInfo, State};
use axum::http::StatusCode;
use axum::response::Response;
use serde::Deserialize;
use tokio::sync::Semaphore;

use super::address::web_address;
use super::{Console, Error, Page, Result, Tab, View};
use crate::crawl::{self, NotScanned, Requester, ScanRequest};
use crate::fetch::{Network, Refusal};
use crate::jobs::scan::Scan;

/// Each scan has a thread and a worker process, whatever site it is of.
static SCANS_IN_HAND: Semaphore = Semaphore::const_new(8);

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Fields {
    url: String,
    fresh: Option<String>,
}

#[derive(Template)]
#[template(path = "console/templates/scan.html")]
struct ScanPage {
    url: String,
    scan: Option<Scan>,
    refusal: Option<String>,
}

pub fn show(_: &View, fields: Fields) -> Result<Page> {
    Page::new(Tab::Scan, "Scan a page", &ScanPage { url: fields.url, scan: None, refusal: None })
}

pub async fn submit(
    State(console): State<Arc<Console>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    form: Result<Form<Fields>, FormRejection>,
) -> Result<(StatusCode, Response)> {
    let Form(Fields { url, fresh }) = form.map_err(|_| Error::BadForm)?;
    let address = web_address(&url);
    let outcome = match (address, SCANS_IN_HAND.try_acquire()) {
        (Err(fault), _) => Err((StatusCode::BAD_REQUEST, fault)),
        (_, Err(_)) => Err((
            StatusCode::TOO_MANY_REQUESTS,
            "too many scans are running. Try again in a moment".to_owned(),
        )),
        (Ok(url), Ok(permit)) => {
            let (requester, may_be_loopback) =
                (Requester::Console(peer.ip()), console.options.may_scan_loopback);
            let request = ScanRequest { url, requester, is_fresh: fresh.is_some(), may_be_loopback };
            let console = console.clone();
            let work = move || {
                // The thread holds the permit, as it runs on even if the request is dropped.
                let _permit = permit;
                scan_on_this_thread(&console, request)
            };
            tokio::task::spawn_blocking(work).await??.map_err(refusal)
        }
    };
    let (status, page) = match outcome {
        Ok(scan) => (StatusCode::OK, ScanPage { url, scan: Some(scan), refusal: None }),
        Err((status, why)) => (status, ScanPage { url, scan: None, refusal: Some(why) }),
    };
    Ok((status, console.answer(move |_| Page::new(Tab::Scan, "Scan a page", &page)).await?))
}

/// The gate cannot move between threads, so it has a runtime to itself.
fn scan_on_this_thread(console: &Console, request: ScanRequest) -> Result<Result<Scan, NotScanned>> {
    let failed = |cause: std::io::Error| Error::Scan(cause.into());
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(failed)?;
    let scanned =
        runtime.block_on(crawl::scan(&console.config, request, Network::default(), &console.options.program));
    runtime.shutdown_background();
    scanned.map_err(|cause| Error::Scan(cause.into()))
}

fn refusal(why: NotScanned) -> (StatusCode, String) {
    match why {
        // What a name resolves to inside our network is not for the requester to learn.
        NotScanned::Refused(Refusal::PrivateAddress(_)) => {
            (StatusCode::BAD_REQUEST, "this is not a public address".to_owned())
        }
        NotScanned::Refused(_) => (StatusCode::BAD_REQUEST, why.to_string()),
        NotScanned::Limit(_) => (StatusCode::TOO_MANY_REQUESTS, why.to_string()),
        NotScanned::Banned => (StatusCode::FORBIDDEN, why.to_string()),
    }
}
