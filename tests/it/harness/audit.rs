//! The conduct that every crawl must show. It is judged from the servers' logs alone.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;
use std::time::Duration;

use gleaner::conduct::robots::Robots;
use gleaner::config::{Allowlist, Conduct, Config};
use gleaner::practice::{Logged, Manner, Server};
use url::Url;

/// How late a server's thread may be in logging a request, on a machine that is busy with other tests.
pub const LOGGING_LAG: Duration = Duration::from_millis(300);

/// Each server comes with the place in its log at which this crawl began.
pub fn check(config: &Config, servers: &[(Rc<Server>, usize)]) {
    let allowlist = Allowlist::load(&config.allowlist).unwrap();
    let conducts: Vec<_> = allowlist.sites.iter().map(|site| config.conduct(site.job)).collect();
    let mut crawl = Vec::new();
    let mut by_host = BTreeMap::<_, Vec<_>>::new();
    for (server, from) in servers {
        // The last request of the crawl before binds this one too.
        by_host.entry(server.address().ip()).or_default().extend(server.log_from(from.saturating_sub(1)));
        let with_url = |logged: Logged| (Url::parse(&server.url(&logged.request.target)).unwrap(), logged);
        crawl.extend(server.log_from(*from).into_iter().map(with_url));
    }
    crawl.sort_by_key(|(_, logged)| logged.instant);
    let visits_overlap = config.sites_at_once > 1;
    check_requests(&crawl, &conducts, visits_overlap);
    let delay = conducts.iter().map(|conduct| conduct.delay).min().unwrap_or_default();
    for arrivals in by_host.values_mut() {
        arrivals.sort_by_key(|logged| logged.instant);
        check_spacing(arrivals, delay, visits_overlap);
    }
}

fn check_requests(crawl: &[(Url, Logged)], conducts: &[&Conduct], visits_overlap: bool) {
    // Each robots.txt that an origin has served, or `None` for an answer that closes it.
    let mut served = HashMap::<_, Vec<Option<&[u8]>>>::new();
    let mut hops = HashSet::new();
    for (place, (url, Logged { request, .. })) in crawl.iter().enumerate() {
        assert_eq!(request.method, "GET");
        let conduct =
            conducts.iter().find(|conduct| request.header("user-agent") == Some(&conduct.user_agent));
        let conduct = conduct.unwrap_or_else(|| panic!("not our user agent: {request:?}"));
        for header in ["cookie", "authorization", "referer"] {
            assert_eq!(request.header(header), None, "{request:?}");
        }
        let files = served.entry(url.origin()).or_default();
        if request.target == "/robots.txt" {
            // Of visits side by side, each goes by the file that it was given.
            if !visits_overlap {
                files.clear();
            }
            files.push(robots_at(crawl, place, &mut hops));
        } else if !hops.contains(&place) {
            assert!(!files.is_empty(), "{url} came before robots.txt");
            let allows = |file: &&[u8]| Robots::parse(file, &conduct.token).forbidding(url).is_none();
            assert!(files.iter().flatten().any(allows), "{url} is disallowed");
        }
    }
}

/// What came of the request for robots.txt at `place`. The requests that its redirects led to join `hops`.
fn robots_at<'a>(crawl: &'a [(Url, Logged)], place: usize, hops: &mut HashSet<usize>) -> Option<&'a [u8]> {
    let (url, Logged { reply, .. }) = &crawl[place];
    let arrives = matches!(
        reply.manner,
        Manner::Proper | Manner::IgnoresValidators | Manner::Drips | Manner::NeverEnds
    );
    match reply.status {
        200..=205 if arrives => Some(&reply.body),
        300..=399 => {
            let (_, location) = reply.headers.iter().find(|(name, _)| name == "Location")?;
            let target = url.join(location).ok()?;
            let next = (place + 1..crawl.len()).find(|next| crawl[*next].0 == target && !hops.contains(next));
            // Another visit's walk may have claimed the request.
            let next = next.or_else(|| (place + 1..crawl.len()).find(|next| crawl[*next].0 == target))?;
            hops.insert(next);
            robots_at(crawl, next, hops)
        }
        400..=499 if reply.status != 429 => Some(&[]),
        _ => None,
    }
}

/// Any run of requests to a host must take as long as its gaps add up to.
///
/// Where visits overlap on a clock that jumps, one may jump while another's request is on its way, which is then
/// logged late. It still arrives before the next is sent, so a run is allowed one gap less.
fn check_spacing(arrivals: &[Logged], delay: Duration, visits_overlap: bool) {
    let (Some(first), Some(last)) = (arrivals.first(), arrivals.last()) else { return };
    let has_jumped = last.at.saturating_sub(first.at) > (last.instant - first.instant) + delay / 2;
    let slack = LOGGING_LAG + if visits_overlap && has_jumped { delay } else { Duration::ZERO };
    let mut due = Duration::ZERO;
    for Logged { at, request, .. } in arrivals {
        assert!(*at + slack >= due, "{} came {:?} too soon", request.target, due - *at);
        due = due.max(*at) + delay;
    }
}

mod tests {
    use std::io::{Read, Write};
    use std::net::TcpStream;

    use gleaner::practice::Reply;

    use super::*;
    use crate::harness::{USER_AGENT, World};

    /// Asks for each path after so many seconds, as a crawler without a gate might, and audits that.
    fn audit(robots: Reply, settings: &str, requests: &[(u64, &str)]) {
        let world = World::new();
        world.settings(settings);
        world.web.put("/robots.txt", robots);
        for (wait, path) in requests {
            world.clock.jump(Duration::from_secs(*wait));
            let mut stream = TcpStream::connect(world.web.address()).unwrap();
            write!(stream, "GET {path} HTTP/1.1\r\nUser-Agent: {USER_AGENT}\r\n\r\n").unwrap();
            stream.read_exact(&mut [0]).unwrap();
        }
        check(&Config::load(&world.path("gleaner.toml")).unwrap(), &[(world.web.clone(), 0)]);
    }

    #[test]
    #[should_panic(expected = "/private is disallowed")]
    fn the_audit_goes_by_the_rules_that_were_served() {
        let robots = Reply::text("User-agent: *\nDisallow: /private");
        audit(robots, "", &[(0, "/robots.txt"), (1, "/open"), (1, "/private")]);
    }

    #[test]
    #[should_panic(expected = "/open is disallowed")]
    fn the_audit_takes_a_server_error_to_close_the_site() {
        audit(Reply::status(503), "", &[(0, "/robots.txt"), (1, "/open")]);
    }

    #[test]
    #[should_panic(expected = "too soon")]
    fn the_audit_checks_spacing_when_visits_overlap() {
        let requests = [(0, "/robots.txt"), (60, "/a"), (0, "/b"), (0, "/c")];
        audit(Reply::status(404), "[conduct]\ndelay = \"30s\"\nsites_at_once = 4", &requests);
    }
}
