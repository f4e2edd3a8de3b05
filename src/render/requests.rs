//! What becomes of each request that a page makes: put to the gate, answered here, or refused.

use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::{Network, Reply, Subrequest};

/// The most requests that one page may put to the gate.
pub const MOST_SUBREQUESTS: usize = 60;
/// The most bytes of them that are handed to the browser.
const MOST_BYTES: usize = 50_000_000;

/// Files that add no text, even when a script asks for them as data.
const NOT_DATA: &[&str] = &[
    "avif", "gif", "ico", "jpeg", "jpg", "png", "svg", "webp", "m3u8", "mp3", "mp4", "ogg", "wav", "webm",
    "eot", "otf", "ttf", "woff", "woff2",
];

/// The parameters of a `Fetch.requestPaused` event.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Paused {
    request_id: String,
    resource_type: String,
    request: Request,
}

#[derive(Deserialize)]
struct Request {
    url: String,
    method: String,
    headers: HashMap<String, String>,
}

impl Request {
    fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    /// Its URL, if it is for something that the page needs now in order to show its text.
    fn needed_url(&self) -> Option<Url> {
        let url = Url::parse(&self.url).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
        let extension = url.path().rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase());
        let is_media = extension.is_some_and(|extension| NOT_DATA.contains(&extension.as_str()));
        let is_for_later = ["Sec-Purpose", "Service-Worker"].iter().any(|name| self.header(name).is_some());
        let is_stream = self.header("Accept") == Some("text/event-stream");
        (!is_media && !is_for_later && !is_stream).then_some(url)
    }
}

pub(super) struct Requests<'a, N> {
    network: &'a mut N,
    /// The page itself, until the browser has asked for it.
    shell: Option<Reply>,
    /// Every URL asked for so far, the page's own included, with its reply or refusal.
    answered: HashMap<Url, Option<Reply>>,
    bytes: usize,
}

impl<'a, N: Network> Requests<'a, N> {
    pub fn new(url: &Url, shell: Reply, network: &'a mut N) -> Self {
        let mut url = url.clone();
        url.set_fragment(None);
        let answered = HashMap::from([(url, Some(shell.clone()))]);
        // Under any other type, the browser would download the page or show its source.
        let content_type =
            shell.content_type.filter(|declared| declared.to_ascii_lowercase().contains("html"));
        let shell = Reply { content_type: content_type.or(Some("text/html".into())), ..shell };
        Self { network, shell: Some(shell), answered, bytes: 0 }
    }

    /// The command, and its parameters, that answers a paused request.
    pub async fn answer(&mut self, paused: Paused) -> (&'static str, Value) {
        let Paused { request_id, resource_type, request } = paused;
        let empty = |status, media_type: &str| Reply {
            status,
            content_type: Some(media_type.into()),
            body: Vec::new(),
        };
        let reply = match (request.method.as_str(), resource_type.as_str()) {
            // Any later document is a frame, a pop-up or a move to another page.
            ("GET", "Document") => self.shell.take(),
            ("GET", "Script" | "XHR" | "Fetch") => self.fetch(&request, resource_type != "Script").await,
            // Bundlers wait for a component's styles before they run it.
            ("GET", "Stylesheet") => Some(empty(200, "text/css")),
            ("OPTIONS", _) => Some(empty(204, "text/plain")),
            (method, "XHR" | "Fetch") => {
                request.needed_url().into_iter().for_each(|url| self.network.refuse(method, url));
                None
            }
            _ => None,
        };
        match reply {
            Some(reply) => ("Fetch.fulfillRequest", fulfilment(&request_id, &request, &reply)),
            // Unlike other failures, this one does not put an error page in place of ours.
            None => ("Fetch.failRequest", json!({ "requestId": request_id, "errorReason": "Aborted" })),
        }
    }

    async fn fetch(&mut self, request: &Request, is_data: bool) -> Option<Reply> {
        let url = request.needed_url()?;
        if let Some(reply) = self.answered.get(&url) {
            return reply.clone();
        }
        if self.answered.len() > MOST_SUBREQUESTS || self.bytes > MOST_BYTES {
            return None;
        }
        let accept = request.header("Accept").filter(|accept| is_data && *accept != "*/*").map(Into::into);
        let reply = self.network.get(Subrequest { url: url.clone(), accept, is_data }).await;
        self.bytes += reply.as_ref().map_or(0, |reply| reply.body.len());
        let reply = reply.filter(|_| self.bytes <= MOST_BYTES);
        self.answered.insert(url, reply.clone());
        reply
    }
}

fn fulfilment(request_id: &str, request: &Request, reply: &Reply) -> Value {
    // The gate has decided what the page may read, and all of that is public, so CORS lets it through.
    let headers = [
        ("Content-Type", reply.content_type.as_deref()),
        ("Access-Control-Allow-Origin", request.header("Origin")),
        ("Access-Control-Allow-Headers", request.header("Access-Control-Request-Headers")),
        ("Access-Control-Allow-Credentials", Some("true")),
    ];
    let header = |(name, value): (&str, Option<&str>)| Some(json!({ "name": name, "value": value? }));
    json!({
        "requestId": request_id,
        "responseCode": reply.status,
        // Without a phrase, Chromium rejects a status that it does not know.
        "responsePhrase": "Relayed",
        "responseHeaders": headers.into_iter().filter_map(header).collect::<Value>(),
        "body": BASE64_STANDARD.encode(&reply.body),
    })
}
