//! The only HTTP client. It follows nothing, retries nothing and remembers nothing.
#![expect(clippy::disallowed_types, reason = "this is the one door")]

use std::cell::{Cell, OnceCell};
use std::path::Path;
use std::task::{Context, Poll};
use std::time::Duration;

use futures_util::future::BoxFuture;
use percent_encoding::{CONTROLS, percent_encode};
use reqwest::header::{self, HeaderName, HeaderValue};
use reqwest::{Certificate, Client};
use tokio::time::{Instant, timeout_at};

use super::Error;
use super::answer::{Failure, Response};
use super::body::{self, Extent, Reader, Unread};
use super::fault::failure;
use super::gate::{Method, Permit, Request};
use super::resolver::{CheckingResolver, Lookup};
use super::revalidate::Validators;
use super::spool::Spool;
use crate::config::{self, Config, Limits};
use crate::large::Reservation;

const ACCEPT: &str = "text/html,application/xhtml+xml,application/pdf,*/*;q=0.8";
/// Chromium reads as much.
const MOST_HEADER_BYTES: u32 = 256 * 1024;
const MOST_HEADERS: usize = 2000;

tokio::task_local! {
    /// When the request in hand got its connection, if it needed a new one.
    static CONNECTED: Cell<Option<Instant>>;
}

pub(super) struct Http {
    limits: Limits,
    lookup: Lookup,
    spool: Spool,
    extra_certificates: Vec<Certificate>,
    plain: OnceCell<Client>,
    /// Built apart, so that only a crawl that meets https needs the system's certificates.
    secure: OnceCell<Client>,
    /// For hosts that offer HTTP/2 and then refuse it.
    secure_http1: OnceCell<Client>,
}

pub(super) struct Exchange {
    pub result: Result<Response, Failure>,
    /// Time spent connecting, before the server could see the request.
    pub set_up: Duration,
    /// From then until the headers came.
    pub latency: Duration,
}

impl Http {
    pub fn new(config: &Config, lookup: Lookup) -> Result<Self, Error> {
        let extra_certificates =
            config.extra_certificates.as_deref().map(certificates).transpose()?.unwrap_or_default();
        Ok(Self {
            limits: config.limits,
            lookup,
            spool: Spool::new(config.data.clone()),
            extra_certificates,
            plain: OnceCell::new(),
            secure: OnceCell::new(),
            secure_http1: OnceCell::new(),
        })
    }

    /// Builds the client for `scheme` if need be, so that doing so never eats into a gap.
    pub fn client(&self, scheme: &str, needs_http1: bool) -> Result<&Client, Error> {
        let slot = match scheme {
            "https" if needs_http1 => &self.secure_http1,
            "https" => &self.secure,
            _ => &self.plain,
        };
        if let Some(client) = slot.get() {
            return Ok(client);
        }
        let builder = Client::builder()
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never())
            .referer(false)
            .no_proxy()
            .dns_resolver(CheckingResolver(self.lookup.clone()))
            .connector_layer(tower_layer::layer_fn(NoteConnection))
            .connect_timeout(self.limits.connect)
            .read_timeout(self.limits.stall)
            .pool_max_idle_per_host(1)
            .pool_idle_timeout(Duration::from_secs(15))
            .http2_max_header_list_size(MOST_HEADER_BYTES)
            .http1_max_headers(MOST_HEADERS)
            .http1_title_case_headers()
            .http1_ignore_invalid_headers_in_responses(true)
            .http1_allow_spaces_after_header_name_in_responses(true)
            .http1_allow_obsolete_multiline_headers_in_responses(true);
        let builder = if needs_http1 { builder.http1_only() } else { builder };
        let builder = match scheme {
            "https" => builder.tls_certs_merge(self.extra_certificates.clone()),
            _ => builder.tls_certs_only([]),
        };
        let client = builder.build().map_err(|cause| Error::Client(cause.into()))?;
        Ok(slot.get_or_init(|| client))
    }

    pub async fn send(&self, _: Permit, request: &Request<'_>, needs_http1: bool) -> Result<Exchange, Error> {
        let (client, url) = (self.client(request.url.scheme(), needs_http1)?, request.url.clone());
        let builder = match request.method {
            Method::Get => client.get(url),
            Method::Head => client.head(url),
            Method::GetFirst(bytes) => {
                client.get(url).header(header::RANGE, format!("bytes=0-{}", bytes - 1))
            }
        };
        let accept = request.accept.and_then(|accept| HeaderValue::from_str(accept).ok());
        let mut builder = builder
            .header(header::USER_AGENT, request.user_agent)
            .header(header::ACCEPT, accept.unwrap_or(HeaderValue::from_static(ACCEPT)))
            .header(header::ACCEPT_ENCODING, "gzip");
        let Validators { etag, last_modified } = request.validators;
        let date = last_modified.as_ref().map(String::as_bytes);
        for (name, value) in [(header::IF_NONE_MATCH, etag.as_deref()), (header::IF_MODIFIED_SINCE, date)] {
            if let Some(value) = value.and_then(|value| HeaderValue::from_bytes(value).ok()) {
                builder = builder.header(name, value);
            }
        }
        let started = Instant::now();
        let time = match request.extent {
            Extent::Whole(limits) => limits.page_time,
            Extent::Beginning(_, time) | Extent::WhatComes(_, time) => time,
        };
        let sending = async { (timeout_at(started + time, builder.send()).await, CONNECTED.with(Cell::get)) };
        let (head, connected) = CONNECTED.scope(Cell::new(None), sending).await;
        let sent = connected.unwrap_or(started);
        let latency = sent.elapsed();
        let result = match head {
            Ok(Ok(head)) => receive(head, request.extent, started, time, &self.spool).await?,
            Ok(Err(cause)) => Err(failure(&cause)),
            Err(_) => Err(body::too_slow(time)),
        };
        Ok(Exchange { result, set_up: sent - started, latency })
    }
}

async fn receive(
    head: reqwest::Response,
    wanted: Extent,
    started: Instant,
    time: Duration,
    spool: &Spool,
) -> Result<Result<Response, Failure>, Error> {
    let given = |name| head.headers().get(name).filter(|value| !value.is_empty());
    let mut response = Response {
        status: head.status().as_u16(),
        headers: head
            .headers()
            .iter()
            .map(|(name, value)| (name.as_str().to_owned(), text(name, value)))
            .collect(),
        validators: Validators {
            etag: given(header::ETAG).map(|value| value.as_bytes().to_vec()),
            last_modified: given(header::LAST_MODIFIED).map(|date| text(&header::LAST_MODIFIED, date)),
        },
        body: Vec::new(),
        reservation: Reservation::default(),
        is_cut_short: false,
    };
    let reader = Reader {
        extent: if response.is_success() { wanted } else { Extent::Beginning(body::ERROR_PAGE_BYTES, time) },
        content_type: response.content_type().map(Into::into),
        content_encoding: response.headers_named("content-encoding").collect::<Vec<_>>().join(","),
        started,
    };
    match reader.read(head, spool).await {
        Ok(read) => (response.body, response.reservation) = read,
        Err(Unread::Spool(cause)) => return Err(Error::Spool(spool.folder.clone(), cause)),
        Err(Unread::Failed(failure)) if response.is_success() => return Ok(Err(failure)),
        // The status of a refusal stands, even if the page that explains it does not arrive.
        Err(Unread::Failed(_)) => {}
    }
    response.is_cut_short = matches!(wanted, Extent::WhatComes(bytes, _) if response.body.len() > bytes || started.elapsed() >= time);
    Ok(Ok(response))
}

/// An address keeps its bytes, whatever their encoding, as the server will know it by those.
fn text(name: &HeaderName, value: &HeaderValue) -> String {
    if name == header::LOCATION || name == header::REFRESH {
        percent_encode(value.as_bytes(), CONTROLS).to_string()
    } else {
        String::from_utf8_lossy(value.as_bytes()).into_owned()
    }
}

fn certificates(path: &Path) -> Result<Vec<Certificate>, Error> {
    let fault = |detail: String| Error::Certificates(config::Error::in_file(path, detail));
    let pem = std::fs::read(path)
        .map_err(|cause| fault(format!("`extra_certificates` cannot be read: {cause}")))?;
    let found = Certificate::from_pem_bundle(&pem).ok().filter(|found| !found.is_empty());
    found.ok_or_else(|| fault("holds no certificates. `extra_certificates` takes a PEM file.".to_owned()))
}

/// A handshake delays one request and not the next, so the gap is counted from its end.
#[derive(Clone)]
struct NoteConnection<S>(S);

impl<S, Target> tower_service::Service<Target> for NoteConnection<S>
where
    S: tower_service::Service<Target, Future: Send + 'static>,
{
    type Response = S::Response;
    type Error = S::Error;
    type Future = BoxFuture<'static, Result<S::Response, S::Error>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.0.poll_ready(context)
    }

    fn call(&mut self, target: Target) -> Self::Future {
        let connecting = self.0.call(target);
        Box::pin(async move {
            let connection = connecting.await;
            // A spare connection finishes outside any request.
            let _ = CONNECTED.try_with(|connected| connected.set(Some(Instant::now())));
            connection
        })
    }
}
