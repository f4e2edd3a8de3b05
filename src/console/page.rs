//! The frame around every page, and the page that tells of an error.

use askama::Template;
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Response};
use strum::{Display, EnumIter, IntoEnumIterator};

use super::wording::with_code;
use crate::report::in_full;
use crate::safe_text::printable;
use crate::store;

/// The menu, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter)]
pub enum Tab {
    Overview,
    Sites,
    Changes,
    Blocked,
    Coverage,
    Schools,
    Search,
    Findings,
    Scan,
}

impl Tab {
    /// The part of the console that a mistyped path comes closest to.
    pub fn meant_by(path: &str) -> Option<Self> {
        let typed = path.trim_start_matches('/').split(['/', '.']).next()?.to_ascii_lowercase();
        Self::iter()
            .find(|tab| strsim::damerau_levenshtein(&tab.to_string().to_ascii_lowercase(), &typed) <= 2)
    }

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
    /// What a form has just done, or why it did nothing.
    outcome: Option<Result<String, String>>,
}

impl Page {
    /// `title` is also the page's `<h1>`, so the headings of `content` start at `<h2>`.
    pub fn new(tab: Tab, title: impl Into<String>, content: &impl Template) -> Result<Self> {
        Ok(Self {
            tab: Some(tab),
            title: title.into(),
            content: content.render()?,
            warning: None,
            outcome: None,
        })
    }

    pub fn after(self, outcome: Result<String, String>) -> Self {
        Self { outcome: Some(outcome), ..self }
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
        let status =
            if matches!(self.outcome, Some(Err(_))) { StatusCode::BAD_REQUEST } else { StatusCode::OK };
        Ok((status, Html(printable(&Self { warning, ..self }.render()?).into_owned())).into_response())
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
    #[error("There is no page at this address.")]
    NoSuchPage(Option<Tab>),
    /// `instead` is the same address without that value.
    #[error("This page cannot take “{value}” as its “{name}”.")]
    WrongValue { name: String, value: String, instead: String },
    #[error(
        "It does not say which site, page or version to show. It may have been cut short when it was copied."
    )]
    Incomplete,
    #[error("It did not arrive whole, so nothing was done. Go back, reload the page and send it again.")]
    BadForm,
    #[error("This page takes no form, so nothing was done.")]
    TakesNoForm,
    #[error("Nothing was changed. To make changes here, start the console with `gleaner serve --edit`.")]
    ReadOnly,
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
#[template(path = "console/templates/error.html")]
struct ErrorPage {
    cause: String,
    /// The address and the words of a link to what was probably wanted.
    instead: Option<(String, String)>,
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let (status, title) = match self {
            Self::NotFound(_) | Self::NoSuchPage(_) => (StatusCode::NOT_FOUND, "Page not found"),
            Self::WrongValue { .. } | Self::Incomplete => {
                (StatusCode::BAD_REQUEST, "That address has a mistake in it")
            }
            Self::BadForm => (StatusCode::BAD_REQUEST, "That form could not be read"),
            Self::TakesNoForm => (StatusCode::METHOD_NOT_ALLOWED, "That form could not be read"),
            Self::ReadOnly => (StatusCode::FORBIDDEN, "This console is for reading only"),
            _ => (StatusCode::INTERNAL_SERVER_ERROR, "Something went wrong"),
        };
        let cause = in_full(&self);
        let instead = match self {
            Self::WrongValue { instead, .. } => Some((instead, "Show the page without it".to_owned())),
            Self::NoSuchPage(meant) => meant.map(|tab| (tab.path(), format!("Did you mean {tab}?"))),
            _ => None,
        };
        let page = Page::new(Tab::Overview, title, &ErrorPage { cause: cause.clone(), instead });
        let response = page.and_then(|page| Page { tab: None, ..page }.respond(None));
        (status, response.unwrap_or_else(|_| cause.into_response())).into_response()
    }
}
