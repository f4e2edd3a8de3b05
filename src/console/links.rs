//! Links between the console's pages, and the paging of long lists.

use std::fmt::{self, Display};

use askama::Template;
use serde::Deserialize;
use url::form_urlencoded::Serializer;

use super::wording::number;
use crate::store::Window;

const ROWS_TO_A_PAGE: u64 = 50;

/// An address in the console. Its values are encoded, so they can be anything.
#[derive(Clone)]
pub struct Href {
    path: &'static str,
    pairs: Vec<(&'static str, String)>,
}

impl Href {
    pub fn to(path: &'static str) -> Self {
        Self { path, pairs: Vec::new() }
    }

    /// Sets a value. An empty one is left out.
    pub fn with(&self, name: &'static str, value: impl Display) -> Self {
        let mut pairs = self.pairs.clone();
        pairs.retain(|(own, _)| *own != name);
        pairs.extend(Some((name, value.to_string())).filter(|(_, value)| !value.is_empty()));
        Self { path: self.path, pairs }
    }
}

impl Display for Href {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let query = Serializer::new(String::new()).extend_pairs(&self.pairs).finish();
        write!(f, "{}{}{query}", self.path, if query.is_empty() { "" } else { "?" })
    }
}

/// The `page` of a query string, from 1.
#[derive(Clone, Copy, Default, Deserialize)]
pub struct PageNumber(u32);

/// One page of a list, and the links to its neighbours.
#[derive(Template)]
#[template(path = "console/templates/pager.html")]
pub struct Pager {
    list: Href,
    page: u64,
    last: u64,
    size: u64,
    total: u64,
}

impl askama::filters::HtmlSafe for Pager {}

impl Pager {
    pub fn new(list: &Href, asked: PageNumber, total: u64) -> Self {
        Self::of_size(ROWS_TO_A_PAGE, list, asked, total)
    }

    /// A page past the end is the last, as lists shrink.
    pub fn of_size(size: u64, list: &Href, asked: PageNumber, total: u64) -> Self {
        let last = total.div_ceil(size).max(1);
        Self { list: list.clone(), page: u64::from(asked.0).clamp(1, last), last, size, total }
    }

    pub fn window(&self) -> Window {
        Window { skip: (self.page - 1) * self.size, take: self.size }
    }

    /// This page's part of a whole list.
    pub fn cut<T>(&self, all: Vec<T>) -> Vec<T> {
        all.into_iter().skip(self.window().skip as usize).take(self.size as usize).collect()
    }

    fn link(&self, page: u64) -> Href {
        self.list.with("page", page)
    }

    fn range(&self) -> String {
        let Window { skip, take } = self.window();
        let [first, last, total] = [skip + 1, self.total.min(skip + take), self.total].map(number);
        format!("{first} to {last} of {total}")
    }
}

/// A count, and the link to the list that it counts.
pub struct Figure {
    pub name: String,
    pub count: u64,
    pub list: Href,
    /// Its list is the one on this page.
    pub is_shown: bool,
}

impl Figure {
    pub fn new(name: impl Into<String>, count: impl TryInto<u64>, list: Href) -> Self {
        Self { name: name.into(), count: count.try_into().unwrap_or_default(), list, is_shown: false }
    }

    pub fn shown_if(self, is_shown: bool) -> Self {
        Self { is_shown, ..self }
    }
}

#[derive(Template)]
#[template(path = "console/templates/figures.html")]
pub struct Figures {
    pub all: Vec<Figure>,
}

impl askama::filters::HtmlSafe for Figures {}

impl FromIterator<Figure> for Figures {
    fn from_iter<All: IntoIterator<Item = Figure>>(all: All) -> Self {
        Self { all: all.into_iter().collect() }
    }
}
