//! Which addresses to try, and which pages and documents to keep. Nothing here touches a socket, SQL or the clock.
//!
//! A link's signs decide how soon it is tried (`links`), within an allowance (`exploring`). What is found there
//! decides whether it is kept (`content`). `platforms` has the habits of particular publishing systems.

pub mod aliases;
mod content;
pub mod exploring;
mod links;
pub mod notices;
pub mod platforms;
pub mod relevance;
pub mod tokens;
pub mod traps;

use std::collections::BTreeSet;

use url::Url;

pub use content::{Appraisal, Prose, Role};
pub use links::{Lead, Source};

use crate::config::{Job, SiteKind, host_name};
use crate::scope::{self, Scope};
use relevance::Vocabulary;

/// The most links that are followed from a home page without coming to anything about SEND.
pub const HOPS_FROM_HOME: u8 = 4;

pub struct Judge<'a> {
    pub scope: Scope<'a>,
    pub vocabulary: &'a Vocabulary,
    /// Hosts whose home pages show that the whole of them is about SEND.
    pub send_hosts: BTreeSet<String>,
}

impl Judge<'_> {
    /// The one spelling of `url`.
    pub fn spelling(&self, url: Url) -> Url {
        platforms::spelling(self.scope.site, self.scope.spelling(url))
    }

    /// Whether all of the host is about SEND: a special school, a disability charity, a Local Offer's own domain.
    pub fn is_all_send(&self, url: &Url) -> bool {
        self.scope.site.is_all_send().unwrap_or_else(|| self.send_hosts.contains(host_name(url)))
    }

    /// Whether links that say nothing of SEND are tried too, as the host is small or is all about SEND.
    pub fn explores_widely(&self, url: &Url) -> bool {
        let site = self.scope.site;
        let starts_at_home = || site.start.iter().any(scope::is_home);
        self.roams()
            && (site.kind == SiteKind::School
                || (site.kind == SiteKind::Organisation && starts_at_home())
                || self.is_all_send(url))
    }

    /// Whether the crawl may go beyond the site's sections. The whole of a national site mentions SEND somewhere,
    /// so one that has been given an `include` is confined to it.
    pub fn roams(&self) -> bool {
        let site = self.scope.site;
        let is_confined = site.kind == SiteKind::National && !site.include.is_empty();
        site.job == Job::Harvest && !is_confined && site.kind != SiteKind::Ombudsman
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}
