//! What the gate lets through, and when.

use std::net::{IpAddr, Ipv4Addr};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use gleaner::config::{Allowlist, Config};
use gleaner::crawl::gate_outside_a_run;
use gleaner::fetch::{Answer, Network, Pass, Validators};
use gleaner::practice::{Reply, Server};
use gleaner::store::Store;
use gleaner::time::Clock;

use crate::harness::{NO_DELAY, USER_AGENT, World, eventually, hub, plain_page, site};

/// What came of asking the gate for one URL.
pub struct Asked {
    pub answer: Answer,
    pub requests: u64,
    pub remarks: Vec<String>,
}

/// Asks for `url` on behalf of the world's first site.
pub fn ask(world: &World, url: &str, accept: Option<&str>) -> Asked {
    let config = Config::load(&world.path("gleaner.toml")).unwrap();
    let allowlist = Allowlist::load(&config.allowlist).unwrap();
    let network = Network { clock: world.clock.clone(), lookup: world.lookup.clone() };
    let store = Store::create(&config.data).unwrap();
    let gate = gate_outside_a_run(&config, &allowlist, store.into(), network).unwrap();
    let site = &allowlist.sites[0];
    let mut pass = Pass::new(&gate, site, config.conduct(site.job));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let answer = runtime.block_on(pass.get_accepting(&url.parse().unwrap(), &Validators::default(), accept));
    Asked { answer: answer.unwrap(), requests: pass.requests, remarks: pass.remarks() }
}

#[test]
fn a_scripts_accept_header_is_relayed_if_it_is_a_header() {
    let world = World::new();
    let sent = |accept| {
        ask(&world, &world.web.url("/send/data"), Some(accept));
        world.web.log().pop().unwrap().request.header("accept").unwrap().to_owned()
    };
    assert_eq!(sent("application/json"), "application/json");
    assert!(sent("a\r\nCookie: b").starts_with("text/html"));
}

#[test]
fn every_request_says_who_we_are_and_returns_no_cookie() {
    let world = World::new();
    world.section_of(2);
    world.web.put("/send/", hub(&["/send/p0", "/send/p1"]).with("Set-Cookie", "session=1"));
    let night = world.crawl();
    assert_eq!(night.targets(), ["/robots.txt", "/send/", "/sitemap.xml", "/send/p0", "/send/p1"]);
    assert!(night.log.iter().all(|logged| logged.request.header("user-agent") == Some(USER_AGENT)));
    assert_eq!(night.report.totals.requests, 5);
}

#[test]
fn sites_are_visited_in_turn_and_ports_share_their_hosts_pace() {
    let world = World::new();
    let second = world.server(1);
    world.section_of(2);
    second.put("/send/", plain_page("second"));
    world.allowlist(&(site("a", &world.web.url("/send/"), "") + &site("b", &second.url("/send/"), "")));
    let first = world.crawl().log;
    assert!(second.log()[0].at >= first[first.len() - 1].at + std::time::Duration::from_millis(700));
}

#[test]
fn a_name_that_resolves_to_a_private_address_is_sent_nothing() {
    let mut world = World::new();
    world.section_of(1);
    let lookups = Arc::new(AtomicUsize::new(0));
    let counter = lookups.clone();
    world.lookup = Arc::new(move |_: &str| {
        counter.fetch_add(1, Ordering::Relaxed);
        Ok(vec![IpAddr::from(Ipv4Addr::LOCALHOST)])
    });
    world.allowlist(&site("a", &format!("http://council.test:{}/send/", world.web.address().port()), ""));
    assert_eq!(world.crawl().failed(), ["private_address /send/"]);
    assert_eq!((world.web.connections(), lookups.load(Ordering::Relaxed)), (0, 1));
}

#[test]
fn links_and_redirects_never_lead_to_an_unlisted_host_or_a_login() {
    let world = World::new();
    let (other_port, other_host) = (world.server(1), world.server(2));
    let with_password = world.web.url("/send/secret").replace("//", "//user:password@");
    world.hub(&[&other_port.url("/send/a"), &other_host.url("/a.pdf"), "/send/away", &with_password]);
    world.web.put("/send/away", Reply::redirect(302, &other_host.url("/send/")));
    let night = world.crawl();
    assert_eq!((other_port.connections(), other_host.connections(), night.count("secret")), (0, 0, 0));
}

#[test]
fn proxy_variables_are_ignored() {
    let world = World::new();
    let proxy = world.server(2);
    world.settings(NO_DELAY);
    world.section_of(1);
    let status =
        world.command(&["crawl", "-q"]).env("http_proxy", proxy.url("")).env("no_proxy", "").status();
    assert!(status.unwrap().success());
    assert_eq!((proxy.connections(), world.live().len()), (0, 2));
}

#[test]
fn each_redirect_is_a_request_of_its_own_with_its_own_validators() {
    let world = World::new();
    world.hub(&["/send/old", "/send/hidden-hop"]);
    world.pages(&["/send/new/", "/send/private"]);
    world.web.put("/robots.txt", Reply::text("User-agent: *\nDisallow: /send/private"));
    world
        .web
        .put("/send/old", Reply::redirect(301, "/send/new"))
        .put("/send/new", Reply::redirect(308, "/send/new/"));
    world.web.put("/send/hidden-hop", Reply::redirect(302, "/send/private"));
    assert_eq!(world.crawl().blocked(), ["robots_disallowed /send/private"]);
    assert_eq!(world.live(), ["/send/", "/send/new/"]);

    let night = world.crawl();
    assert_eq!(night.request("/send/old").request.header("if-none-match"), None);
    assert_eq!((night.request("/send/new/").status, night.count("/send/new/")), (304, 1));
}

#[test]
fn a_redirect_loop_ends_and_moves_nothing() {
    let world = World::new();
    world.section_of(1);
    world.crawl();
    world
        .web
        .put("/send/p0", Reply::redirect(301, "/send/p1"))
        .put("/send/p1", Reply::redirect(301, "/send/p0"));
    let night = world.crawl();
    assert_eq!(night.failed(), ["redirect_loop /send/p0"]);
    assert_eq!((night.count("/send/p"), world.live().len()), (2, 2));
}

/// Has each page whose address begins `/send/e` send us on, in this way, to an address that is new each time.
fn redirect_for_ever(world: &World, send_on: fn(&str, usize) -> Reply) {
    let serial = AtomicUsize::new(0);
    world.web.handle(move |request| {
        let (path, number) = (request.target.split('?').next()?, serial.fetch_add(1, Ordering::Relaxed));
        path.starts_with("/send/e").then(|| send_on(&format!("{path}?try={number}"), number))
    });
}

#[test]
fn redirects_with_no_end_cost_the_same_few_requests_each_night() {
    fn refresh(to: &str) -> Reply {
        Reply::html(format!("<meta http-equiv=refresh content='0;url={to}'>"))
    }
    let ways: [fn(&str, usize) -> Reply; 4] = [
        |to, _| Reply::redirect(301, to),
        |to, _| refresh(to),
        |to, _| Reply::html(format!("<script>location.href = '{to}';</script>")),
        |to, number| if number % 2 == 0 { refresh(to) } else { Reply::redirect(302, to) },
    ];
    for (way, send_on) in ways.into_iter().enumerate() {
        let world = World::new();
        world.hub(&["/send/e", "/send/plans"]);
        world.pages(&["/send/plans"]);
        redirect_for_ever(&world, send_on);
        for _ in 0..3 {
            let night = world.crawl_after(1);
            assert!((11..=12).contains(&night.count("/send/e")), "{way}: {:?}", night.targets());
            assert!(night.failed().contains(&"redirect_loop /send/e".to_owned()), "{way}");
            assert_eq!((night.count("/send/plans"), world.live().len()), (1, 2));
        }
    }
}

#[test]
fn a_start_page_that_redirects_for_ever_costs_few_requests_and_loses_nothing() {
    let ways: [fn(&str, usize) -> Reply; 2] = [
        |to, _| Reply::redirect(301, to),
        |to, _| Reply::html(format!("<meta http-equiv=refresh content='0;url={to}'>")),
    ];
    for send_on in ways {
        let world = World::new();
        world.section_of(2);
        world.crawl();
        world.web.put("/send/", send_on("/send/e", 0));
        redirect_for_ever(&world, send_on);
        for _ in 0..3 {
            let night = world.crawl_after(1);
            assert!(night.count("/send/e") <= 11, "{:?}", night.targets());
            assert_eq!(world.live().len(), 3);
        }
    }
}

#[test]
fn a_site_whose_pages_all_want_a_cookie_is_not_called_well() {
    let world = World::new();
    let pages = ["/send/e1", "/send/e2", "/send/e3", "/send/e4", "/send/e5", "/send/e6"];
    world.hub(&pages);
    redirect_for_ever(&world, |to, _| Reply::redirect(302, to).with("Set-Cookie", "seen=1"));
    let night = world.crawl();
    assert_eq!((night.count("/send/e"), night.failed().len(), &*world.health()), (18, 6, "down"));
}

#[test]
fn a_start_url_that_redirects_to_its_www_twin_is_the_same_site() {
    use gleaner::scope::{Scope, StartRedirect, bar};
    let site: gleaner::config::Site =
        toml::from_str("id = 'a'\nname = 'A'\nkind = 'council'\nstart = ['http://Example.org/localoffer']")
            .unwrap();
    let url = |text: &str| url::Url::parse(text).unwrap();
    assert_eq!(bar(&site, &url("https://www.example.org/send/")), None);
    assert!(bar(&site, &url("https://other.example.org/send/")).is_some());

    let landing =
        StartRedirect { start: site.start[0].clone(), end: url("https://www.example.org/send/index.html") };
    let scope = Scope::new(&site, &[landing]);
    assert_eq!(scope.spelling(url("http://example.org/send/a#top")), url("https://www.example.org/send/a"));
    for (path, is_in) in [("/send/a", true), ("/localoffer/b", true), ("/sender", false)] {
        assert_eq!(
            scope.by_place(&url(&format!("https://www.example.org{path}"))).is_some(),
            is_in,
            "{path}"
        );
    }
}

#[test]
fn an_exclusion_stops_a_running_crawl_before_its_next_request() {
    let world = World::around(Server::start(1, Clock::system()).unwrap(), Clock::system());
    world.settings("[conduct]\ndelay = \"300ms\"");
    world.section_of(50);
    let mut crawl = world.spawn(&["crawl"]);
    eventually("the crawl is under way", || world.web.log().len() >= 4);
    world.stdout(&["exclude", &world.web.url("/send/"), "--reason", "The owner \"asked\""]);
    let sent = world.web.log().len();
    assert!(crawl.wait().unwrap().success());
    assert!(world.web.log().len() <= sent + 1, "only a request already on its way may arrive");
    assert!(world.live().is_empty());
    assert_eq!(world.row("/send/")["gone_reason"], "excluded");

    let before = world.web.log().len();
    world.stdout(&["crawl"]);
    assert_eq!(world.web.log().len(), before);
}

#[test]
fn lifting_an_exclusion_brings_the_site_back() {
    let world = World::new();
    world.section_of(2);
    world.crawl();
    world.start_at("/send/", "[[excluded]]\nhost = \"127.0.0.1\"");
    assert!(world.live().is_empty());
    assert!(world.crawl().log.is_empty());
    world.start_at("/send/", "");
    world.crawl();
    assert_eq!(world.live().len(), 3);
    assert_eq!(world.row("/send/p0")["version"], 1);
}

#[test]
fn sites_side_by_side_keep_the_pace_of_a_host_that_they_share() {
    let clock = Clock::system();
    let world = World::around(Server::start(1, clock.clone()).unwrap(), clock);
    let other = world.server(2);
    world.settings("[conduct]\ndelay = \"200ms\"\nsites_at_once = 3");
    world.section_of(2);
    world.pages(&["/second/"]);
    other.put("/send/", hub(&["/send/a", "/send/b"]));
    let starts =
        [("a", world.web.url("/send/")), ("b", world.web.url("/second/")), ("c", other.url("/send/"))];
    world.allowlist(&starts.map(|(id, start)| site(id, &start, "")).concat());
    let night = world.crawl();
    // A busy machine may log one request late, but cannot shorten them all.
    let gaps = night.gaps();
    let (first, last) = (night.log[0].at, night.log[gaps.len()].at);
    assert!((last - first).as_millis() >= 200 * (gaps.len() as u128 - 1), "{gaps:?}");
    assert!(other.log()[0].at < night.log[night.log.len() - 1].at);
}
