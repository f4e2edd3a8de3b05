//! A chain of redirects. Each hop is a request of its own, which the caller sends through the gate.

use url::{Position, Url};

use crate::config::Conduct;

/// A page that sets a cookie and sends us back to itself, under so many queries, will go on doing so.
const MOST_QUERIES: usize = 3;

/// The addresses that have been asked for, in order.
pub struct Redirects {
    asked: Vec<Url>,
    most: usize,
}

/// Why a chain is not followed further.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Endless {
    #[error("it redirects until a cookie is sent back, and we keep no cookies")]
    WantsCookie,
    #[error("its redirects go round in a loop")]
    Loop,
    #[error("it redirects more than {0} times")]
    TooLong(usize),
}

impl Redirects {
    /// How many redirects a page or a document may have.
    pub const OF_A_PAGE: usize = Conduct::MOST_REDIRECTS;
    /// And any other file. RFC 9309 asks for five on robots.txt.
    pub const OF_A_RESOURCE: usize = 5;

    pub fn new(first: Url, most: usize) -> Self {
        Self { asked: vec![first], most }
    }

    pub fn first(&self) -> &Url {
        &self.asked[0]
    }

    /// The address to ask for now.
    pub fn last(&self) -> &Url {
        &self.asked[self.asked.len() - 1]
    }

    /// Whether as many have been followed as may be.
    pub fn is_full(&self) -> bool {
        self.asked.len() > self.most
    }

    /// `sets_cookie` is whether the redirect came with a cookie.
    pub fn follow(&mut self, to: Url, sets_cookie: bool) -> Result<(), Endless> {
        let is_same_page = |asked: &&Url| asked[..Position::AfterPath] == to[..Position::AfterPath];
        let only_adds_queries = self.asked.iter().filter(is_same_page).count() >= MOST_QUERIES;
        let why = match () {
            () if self.asked.contains(&to) || (sets_cookie && only_adds_queries) => Endless::Loop,
            () if self.is_full() => Endless::TooLong(self.most),
            () => {
                self.asked.push(to);
                return Ok(());
            }
        };
        Err(if sets_cookie { Endless::WantsCookie } else { why })
    }
}
