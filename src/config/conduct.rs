//! The promises made to site owners. The gate enforces these values, and the bot page prints them.

use std::time::Duration;

use serde::Deserialize;

use super::identity::{Identity, Token};
use super::site::Job;
use super::units::{Megabytes, Span};

/// How one job behaves towards the sites it visits.
#[derive(Clone, Debug)]
pub struct Conduct {
    pub job: Job,
    /// The name looked for in robots.txt.
    pub token: String,
    pub user_agent: String,
    /// The least gap between the starts of two requests to a host.
    pub delay: Duration,
    /// A longer `Crawl-delay` counts as this.
    pub crawl_delay_cap: Duration,
    /// Whether a 401 or 403 on robots.txt closes the site. Otherwise it means that there are no rules.
    pub robots_refusal_closes_site: bool,
    pub reads_documents: bool,
    pub runs_scripts: bool,
}

impl Conduct {
    /// The age at which a robots.txt is read again.
    pub const ROBOTS_LIFETIME: Duration = Duration::from_secs(55 * 60);
    /// Tries at a request that fails for a passing reason.
    pub const TRIES: u32 = 3;
    /// A longer chain of redirects from a page is taken for a loop.
    pub const MOST_REDIRECTS: usize = 10;
    /// Refusals and failures in a row that end a run's requests to a host.
    pub const FAILURES_IN_A_ROW: u32 = 5;
    /// How long a URL that met a challenge is left alone.
    pub const CHALLENGE_REST: Duration = crate::time::DAY.saturating_mul(30);
    /// One in this many copies is fetched in full, to check that the server's 304s are true.
    pub const SPOT_CHECK_ONE_IN: u64 = 100;
    /// No younger copy is spot-checked.
    pub const SPOT_CHECK_AGE: Duration = crate::time::DAY.saturating_mul(30);

    pub(super) fn new(job: Job, identity: &Identity, delay: Option<Span>, own: Option<&TypedJob>) -> Self {
        let token = own.and_then(|own| own.token.as_ref()).map_or(&identity.token, |token| &token.0);
        let (usual_delay, crawl_delay_cap) = if job == Job::Audit { (5, 120) } else { (1, 30) };
        let delay = own.and_then(|own| own.delay).or(delay);
        Self {
            job,
            token: token.clone(),
            user_agent: identity.user_agent(token),
            delay: delay.map_or(Duration::from_secs(usual_delay), |span| span.0),
            crawl_delay_cap: Duration::from_secs(crawl_delay_cap),
            robots_refusal_closes_site: matches!(job, Job::Audit | Job::Profile),
            reads_documents: job == Job::Harvest,
            runs_scripts: matches!(job, Job::Harvest | Job::Profile),
        }
    }
}

/// A `[jobs.NAME]` table.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct TypedJob {
    token: Option<Token>,
    delay: Option<Span>,
}

/// What one response may cost. Sizes are in bytes, after decompression.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub page_bytes: usize,
    pub document_bytes: usize,
    pub connect: Duration,
    /// The longest silence within a response.
    pub stall: Duration,
    pub page_time: Duration,
    pub document_time: Duration,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct TypedLimits {
    page_mb: Option<Megabytes>,
    document_mb: Option<Megabytes>,
    connect_timeout: Option<Span>,
    stall_timeout: Option<Span>,
    page_timeout: Option<Span>,
    document_timeout: Option<Span>,
}

impl From<TypedLimits> for Limits {
    fn from(typed: TypedLimits) -> Self {
        let or_seconds = |span: Option<Span>, usual| span.map_or(Duration::from_secs(usual), |span| span.0);
        Self {
            page_bytes: typed.page_mb.map_or(10, Megabytes::get::<usize>) * 1_000_000,
            document_bytes: typed.document_mb.map_or(100, Megabytes::get::<usize>) * 1_000_000,
            connect: or_seconds(typed.connect_timeout, 10),
            stall: or_seconds(typed.stall_timeout, 30),
            page_time: or_seconds(typed.page_timeout, 60),
            document_time: or_seconds(typed.document_timeout, 300),
        }
    }
}
