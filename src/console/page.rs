//! The frame around every page, and the page that tells of an error.

use askama::Template;
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Response};
use strum::{Display, EnumIter, IntoEnumIterator};

use crate::report::in_full;
use crate::safe_text::printable;
use crate::store;

/// The menu, in order.
#[derive(Clone, Copy, PartialEq, Eq, Display, EnumIter)]
pub enum Tab {
    Overview,
    Sites,
    Changes,
    Blocked,
    Schools,
    Search,
    Findings,
    Scan,
}

impl Tab {
    fn path(self) -> String {
        if self == Self::Overview { "/".into() } else { format!("/{self}").to_ascii_lowercase() }
    }
}

#[derive(Template)]
#[template(path = "console/templates/layout.html")]
pub struct Page {
    tab: Option<Tab>,
    title: String,
    /// HTML, from a template that has escaped it.
    content: String,
    warning: Option<String>,
}

impl Page {
    /// `title` is also the page's `<h1>`, so the headings of `content` start at `<h2>`.
    pub fn new(tab: Tab, title: impl Into<String>, content: &impl Template) -> Result<Self> {
        Ok(Self { tab: Some(tab), title: title.into(), content: content.render()?, warning: None })
    }

    fn menu(&self) -> Vec<(Tab, bool)> {
        Tab::iter().map(|tab| (tab, self.tab == Some(tab))).collect()
    }
}

/// What a handler can make.
pub trait Answer {
    /// `warning` concerns the console as a whole.
    fn respond(self, warning: Option<String>) -> Result<Response>;
}

impl Answer for Page {
    fn respond(self, warning: Option<String>) -> Result<Response> {
        Ok(Html(printable(&Self { warning, ..self }.render()?).into_owned()).into_response())
    }
}

impl Answer for Response {
    fn respond(self, _: Option<String>) -> Result<Response> {
        Ok(self)
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    BadRequest(String),
    #[error(transparent)]
    Store(#[from] store::Error),
    #[error("the scan failed")]
    Scan(#[source] Box<dyn std::error::Error + Send + Sync>),
    #[error("the page could not be laid out")]
    Layout(#[from] askama::Error),
    #[error("the page could not be made")]
    Stopped(#[from] tokio::task::JoinError),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Template)]
#[template(
    ext = "html",
    source = r#"<p class="lede">{{ cause }}</p><p><a href="/">Go to the overview</a></p>"#
)]
struct Apology {
    cause: String,
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let (status, title) = match self {
            Self::NotFound(_) => (StatusCode::NOT_FOUND, "Page not found"),
            Self::BadRequest(_) => (StatusCode::BAD_REQUEST, "That request has a mistake in it"),
            _ => (StatusCode::INTERNAL_SERVER_ERROR, "Something went wrong"),
        };
        let cause = in_full(&self);
        let page = Page::new(Tab::Overview, title, &Apology { cause: cause.clone() });
        let response = page.and_then(|page| Page { tab: None, ..page }.respond(None));
        (status, response.unwrap_or_else(|_| cause.into_response())).into_response()
    }
}
