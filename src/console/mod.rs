//! The web console: pages made on the server, with no scripts.
//!
//! To add a page, write a template and a `fn show(&View, Query) -> Result<Page>` as in `sites.rs`, and
//! give it a line in `router`. A `Tab` puts it in the menu. A handler that must wait for something
//! takes `State<Arc<Console>>`, and ends by calling `Console::answer`.

mod address;
mod blocked;
mod changes;
mod chart;
mod coverage;
mod diff;
mod document;
mod edit;
mod edits;
mod findings;
mod guard;
mod health;
mod links;
mod overview;
mod page;
mod prose;
mod scan;
mod schools;
mod search;
mod site;
mod sites;
mod suggestions;
mod view;
mod wording;

use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::http::Uri;
use axum::http::header::CONTENT_TYPE;
use axum::routing::{MethodRouter, get};
use serde::de::DeserializeOwned;
use tokio::net::TcpListener;

use guard::Hosts;
use page::{Answer, Error, Page, Result, Tab};
use view::View;
pub use view::{Console, Options};

/// Serves until the process ends. `names` are further host names that the console answers to.
pub async fn serve(console: Console, listener: TcpListener, names: Vec<String>) -> std::io::Result<()> {
    let hosts = Arc::new(Hosts { listening_on: listener.local_addr()?.ip(), names });
    let guarded = router()
        .with_state(Arc::new(console))
        .layer(axum::middleware::from_fn_with_state(hosts, guard::check));
    axum::serve(listener, guarded.into_make_service_with_connect_info::<SocketAddr>()).await
}

fn router() -> Router<Arc<Console>> {
    Router::new()
        .route("/", page(overview::show))
        .route("/sites", page(sites::show))
        .route("/site", page(site::show))
        .route("/changes", page(changes::show))
        .route("/diff", page(diff::show))
        .route("/blocked", page(blocked::show))
        .route("/coverage", page(coverage::show))
        .route("/schools", page(schools::show))
        .route("/search", page(search::show))
        .route("/document", page(document::show))
        .route("/original", page(document::download))
        .route("/findings", page(findings::show))
        .route("/scan", page(scan::show).post(scan::submit))
        .route("/suggestions", page(suggestions::show))
        .route("/edit", page(edit::show).post(edit::submit))
        .route(
            "/style.css",
            asset("text/css; charset=utf-8", concat!(include_str!("style.css"), include_str!("reading.css"))),
        )
        .route("/icon.svg", asset("image/svg+xml", include_str!("icon.svg")))
        .method_not_allowed_fallback(async || Error::TakesNoForm)
        .fallback(async |uri: Uri| Error::NoSuchPage(Tab::meant_by(uri.path())))
}

/// A page that is made from the store and the query string.
fn page<Asked, Made>(show: fn(&View, Asked) -> Result<Made>) -> MethodRouter<Arc<Console>>
where
    Asked: DeserializeOwned + Send + 'static,
    Made: Answer + 'static,
{
    get(move |State(console): State<Arc<Console>>, uri: Uri| {
        console.answer(move |view| show(view, address::query(&uri)?))
    })
}

fn asset(content_type: &'static str, content: &'static str) -> MethodRouter<Arc<Console>> {
    get(move || async move { ([(CONTENT_TYPE, content_type)], content) })
}
