//! Mistakes that an allowlist can hold and still load.

use std::collections::HashMap;
use std::fmt;

use url::Url;

use super::{bare_host, start_key};
use crate::conduct::address;
use crate::config::{Allowlist, HostPattern, Job, Prefix, Site, SiteKind};
use crate::scope;

pub struct Mistake<'a> {
    pub site: &'a Site,
    pub message: String,
    /// The other site, where it takes two.
    pub clashes_with: Option<&'a Site>,
}

impl fmt::Display for Mistake<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((file, line)) = &self.site.listed_at {
            write!(f, "{}:{line}: ", file.display())?;
        }
        write!(f, "{}: {}", self.site.id, self.message)
    }
}

/// Every mistake, in the order of the sites. Sites with different jobs may cover the same pages, and
/// authorities may share a start URL, as some share one service.
pub fn mistakes(allowlist: &Allowlist) -> Vec<Mistake<'_>> {
    let claims = Claims::of(&allowlist.sites);
    let mut starts: HashMap<(Job, String), &Site> = HashMap::new();
    let mut mistakes = Vec::new();
    for site in &allowlist.sites {
        let own = |message| Mistake { site, message, clashes_with: None };
        for start in &site.start {
            mistakes.extend(never_requested(site, start).map(own));
            let key = (site.job, start_key(start));
            if let Some(&first) = starts.get(&key).filter(|first| !is_shared_service(site, first)) {
                let message = format!("{start} is a duplicate of a start URL of `{}`. Remove one.", first.id);
                mistakes.push(Mistake { site, message, clashes_with: Some(first) });
            } else if let Some(other) = claims.holder(site, start) {
                let message = format!(
                    "{start} overlaps `{}`, which covers it already. Merge the sites, or add it to that one's `exclude`.",
                    other.id
                );
                mistakes.push(Mistake { site, message, clashes_with: Some(other) });
            }
            starts.entry(key).or_insert(site);
        }
        mistakes.extend(useless_prefixes(site).map(own));
    }
    mistakes
}

fn is_shared_service(one: &Site, other: &Site) -> bool {
    one.kind != SiteKind::School
        && one.la_code.as_ref().zip(other.la_code.as_ref()).is_some_and(|(a, b)| a != b)
}

/// Why `start` would never be requested for `site`.
fn never_requested(site: &Site, start: &Url) -> Option<String> {
    let cause = if let Some(prefix) = site.exclude.iter().find(|prefix| prefix.covers(start)) {
        format!("the site's own `exclude` of \"{prefix}\" covers it. Narrow that, or start elsewhere")
    } else if address::spelt_in(start).is_some_and(|address| !address::may_be_listed(address)) {
        "no allowlist may name that address".to_owned()
    } else {
        scope::bar(site, start)?.explanation().to_owned()
    };
    Some(format!("{start} is never requested: {cause}."))
}

/// Prefixes that can have no effect.
fn useless_prefixes(site: &Site) -> impl Iterator<Item = String> {
    let contains = |outer: &Prefix, inner: &Prefix| {
        (outer.host.is_none() || outer.host == inner.host)
            && inner.path.to_lowercase().starts_with(&outer.path.to_lowercase())
    };
    let includes = site.include.iter().filter_map(move |include| {
        let exclude = site.exclude.iter().find(|exclude| contains(exclude, include))?;
        Some(format!(
            "`include` of \"{include}\" does nothing, as `exclude` of \"{exclude}\" wins. Remove one."
        ))
    });
    let excludes = site.exclude.iter().filter_map(|exclude| {
        let host = exclude.host.as_ref()?;
        let message =
            || format!("`exclude` of \"{exclude}\" does nothing, as {host} is not one of the site's hosts.");
        site.all_hosts()
            .all(|own| {
                bare_host(&own) != bare_host(host) && !(own.covers_subdomains && own.covers_name(&host.name))
            })
            .then(message)
    });
    includes.chain(excludes)
}

/// For each prefix of host and path, the sites whose section or `include` it is.
struct Claims<'a>(HashMap<String, Vec<&'a Site>>);

impl<'a> Claims<'a> {
    fn of(sites: &'a [Site]) -> Self {
        let mut claims: HashMap<String, Vec<&Site>> = HashMap::new();
        for site in sites {
            let mut claim =
                |host: &HostPattern, path: &str| claims.entry(claim_key(host, path)).or_default().push(site);
            for start in &site.start {
                if let Some(section) = scope::section(start) {
                    claim(&HostPattern::of(start), &(section + "/"));
                }
            }
            for include in &site.include {
                let hosts =
                    site.page_hosts().filter(|host| include.host.as_ref().is_none_or(|own| own == host));
                hosts.for_each(|host| claim(&host, &include.path));
            }
        }
        Self(claims)
    }

    /// Another site that covers `start`, other than by starting there too.
    fn holder(&self, site: &Site, start: &Url) -> Option<&'a Site> {
        let key = claim_key(&HostPattern::of(start), &format!("{}/", start.path().trim_end_matches('/')));
        let holders = (1..=key.len()).filter_map(|end| self.0.get(key.get(..end)?)).flatten();
        holders.copied().find(|other| {
            other.id != site.id
                && other.job == site.job
                && !other.exclude.iter().any(|prefix| prefix.covers(start))
                && !other.start.iter().any(|own| start_key(own) == start_key(start))
        })
    }
}

fn claim_key(host: &HostPattern, path: &str) -> String {
    bare_host(host) + &path.to_lowercase()
}
