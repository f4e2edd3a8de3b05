//! Each site's health, the to-do list and its commands, and the judgement on a night.

use std::process::Command;
use std::rc::Rc;

use gleaner::config::{Allowlist, Config};
use gleaner::crawl::Options;
use gleaner::estate::{Estate, Outlook, TroubleKind};
use gleaner::lifecycle::health::Health;
use gleaner::practice::{Manner, Reply, Server, link};
use gleaner::store::Store;
use gleaner::time::DAY;

use crate::harness::{Night, World, site};

pub fn challenge() -> Reply {
    Reply::new(403, "text/html", "<!doctype html><title>Just a moment...</title>")
        .with("cf-mitigated", "challenge")
}

pub fn send_page(name: &str, more: &str) -> Reply {
    let text = format!(
        "<p>Our SEND Local Offer explains {name} for children with special educational needs and disabilities.</p>"
    );
    Reply::page(&format!("SEND: {name}"), &(text + more))
}

/// Publishes a front page at `section`, and four pages below it.
pub fn publish(server: &Server, section: &str) {
    let paths = ["transport", "appeals", "schools", "money"].map(|name| (name, format!("{section}{name}")));
    server.put(
        section,
        send_page("the Local Offer", &paths.iter().map(|(name, path)| link(path, name)).collect::<String>()),
    );
    for (name, path) in &paths {
        server.put(path, send_page(name, ""));
    }
}

/// Councils `s1` and so on, each on a server of its own.
pub fn councils(world: &World, count: u8) -> Vec<Rc<Server>> {
    let servers: Vec<_> = (1..=count).map(|number| world.server(number + 1)).collect();
    servers.iter().for_each(|server| publish(server, "/send/"));
    world.allowlist(
        &(1..)
            .zip(&servers)
            .map(|(number, server)| site(&format!("s{number}"), &server.url("/send/"), ""))
            .collect::<String>(),
    );
    servers
}

pub fn take_down(server: &Server) {
    server.put("/robots.txt", Reply::status(200).in_manner(Manner::Resets));
}

fn bring_up(server: &Server) {
    server.put("/robots.txt", Reply::status(404));
}

fn harvested() -> World {
    let world = World::new();
    publish(&world.web, "/send/");
    world.crawl();
    world
}

fn survey(world: &World) -> Estate {
    let config = Config::load(&world.path("gleaner.toml")).unwrap();
    let (allowlist, store) =
        (Allowlist::load(&config.allowlist).unwrap(), Store::open(&config.data).unwrap());
    Estate::survey(&config, &allowlist, &store, world.clock.now()).unwrap()
}

fn todo(night: &Night) -> Vec<String> {
    night.report.todo.iter().map(|task| format!("{} {}", task.site, task.health)).collect()
}

/// Runs a command in a shell, from another folder, as an operator would.
fn paste(command: Option<&String>) {
    let (elsewhere, programs) =
        (tempfile::tempdir().unwrap(), std::path::Path::new(crate::GLEANER).parent().unwrap());
    let mut shell = Command::new("/bin/sh");
    let output =
        shell.args(["-c", command.unwrap()]).env("PATH", programs).current_dir(&elsewhere).output().unwrap();
    assert!(output.status.success(), "{command:?}: {output:?}");
    assert_eq!(elsewhere.path().read_dir().unwrap().count(), 0);
}

fn is_mended_by_its_command(world: &World, night: &Night, health: Health) {
    let [task] = &night.report.todo[..] else { panic!("{:?}", night.report.todo) };
    assert_eq!(task.health, health);
    paste(task.command.as_ref());
    assert_eq!(todo(&world.crawl_after(1)), [""; 0]);
    assert_eq!(survey(world).sites[0].health, Health::Ok);
}

#[test]
fn a_lost_site_stays_on_the_list_with_its_first_date_whatever_its_cause_becomes() {
    let world = harvested();
    take_down(&world.web);
    let first = world.crawl_after(1).report;
    assert_eq!((first.outlook, first.todo[0].new, first.blocked[0].new), (Some(Outlook::Bad), true, false));
    assert_eq!(first.blocked[0].kind, TroubleKind::DeadHost);
    let later = world.crawl_after(60).report;
    assert_eq!((later.outlook, later.todo[0].new), (Some(Outlook::Unmended), false));
    assert!(world.stdout(&["report"]).contains("Council a (a), down for 60 days"));

    bring_up(&world.web);
    world.web.put("/send/", challenge());
    ["transport", "appeals", "schools", "money"]
        .iter()
        .for_each(|name| _ = world.web.put(&format!("/send/{name}"), challenge()));
    let walled = world.crawl_after(1).report;
    assert_eq!((walled.todo[0].health, walled.todo[0].since), (Health::Blocked, first.todo[0].since));
    assert!(walled.blocked.iter().any(|entry| entry.new && entry.since == first.blocked[0].since));
}

#[test]
fn a_move_to_another_host_is_mended_by_its_command_whatever_the_address_holds() {
    let world = harvested();
    let (other, section) = (world.server(2), "/offer's;$(touch%20x)&/");
    world.allowlist(&site("-a", &world.web.url("/send/"), ""));
    world.crawl_after(1);
    publish(&other, section);
    for name in ["", "transport", "appeals", "schools", "money"] {
        world
            .web
            .put(&format!("/send/{name}"), Reply::redirect(301, &other.url(&format!("{section}{name}"))));
    }
    is_mended_by_its_command(&world, &world.crawl_after(1), Health::Moved);
    assert_eq!(other.log().iter().filter(|logged| logged.status == 200).count(), 5);
}

#[test]
fn a_redesign_with_no_redirects_is_mended_by_its_command() {
    let world = harvested();
    for name in ["", "transport", "appeals", "schools", "money"] {
        world.web.put(&format!("/send/{name}"), Reply::status(404));
    }
    assert_eq!(world.crawl_after(1).report.todo[0].command, None);
    world.web.put("/", Reply::page("Council", &link("/families/local-offer/", "SEND Local Offer")));
    publish(&world.web, "/families/local-offer/");
    let night = world.crawl_after(8);
    assert!(night.report.todo[0].command.as_ref().unwrap().contains("/families/local-offer/ --replacing"));
    is_mended_by_its_command(&world, &night, Health::Moved);
}

#[test]
fn a_site_whose_pages_are_on_an_unlisted_host_is_mended_by_its_command() {
    let world = World::new();
    let other = world.server(2);
    publish(&other, "/local-offer/");
    world.web.put(
        "/send/",
        send_page("where to look", &link(&other.url("/local-offer/"), "Our SEND Local Offer")),
    );
    let night = world.crawl();
    assert_eq!(night.report.suggestions, 1);
    is_mended_by_its_command(&world, &night, Health::Thin);
}

#[test]
fn no_command_is_offered_that_the_allowlist_would_refuse() {
    let world = World::new();
    let servers = councils(&world, 2);
    servers[0].put("/send/", Reply::redirect(301, &servers[1].url("/send/")));
    let night = world.crawl();
    assert_eq!((todo(&night), &night.report.todo[0].command), (vec!["s1 moved".to_owned()], &None));
}

#[test]
fn our_own_holds_are_not_new_refusals_and_retry_lifts_them() {
    let world = harvested();
    ["transport", "appeals", "schools", "money"]
        .iter()
        .for_each(|name| _ = world.web.put(&format!("/send/{name}"), challenge()));
    world.crawl_after(1);
    world.crawl_after(1);
    let night = world.crawl_after(1);
    let held = night.report.blocked.iter().filter(|entry| entry.kind == TroubleKind::Hold).count();
    assert_eq!((held, night.report.blocked.len()), (2, 4));
    assert!(night.report.blocked.iter().all(|entry| !entry.new));

    publish(&world.web, "/send/");
    let night = world.crawl_after(1);
    assert_eq!(night.count("/send/"), 1);
    is_mended_by_its_command(&world, &night, Health::Blocked);
    assert_eq!(survey(&world).troubles.counts().cleared, 4);
}

#[test]
fn a_site_that_runs_leave_out_goes_stale_until_it_is_visited() {
    let world = World::new();
    councils(&world, 2);
    world.crawl();
    let only_first = Options { sites: vec!["s1".into()], ..Options::default() };
    assert_eq!(world.crawl_with(&only_first).report.outlook, Some(Outlook::SomeSites));
    world.clock.jump(DAY * 29);
    assert_eq!((survey(&world).assessment.outlook, survey(&world).overdue()), (Outlook::Late, 10));
    let night = world.crawl_with(&only_first);
    assert_eq!(todo(&night), ["s2 stale"]);
    assert!(night.report.todo[0].awaits_crawl);
    assert!(night.report.todo[0].command.as_ref().unwrap().ends_with(" crawl --site s2"));
    assert_eq!(todo(&world.crawl_with(&Options { sites: vec!["s2".into()], ..Options::default() })), [""; 0]);
}

#[test]
fn a_mute_lasts_until_the_health_changes_or_its_date_comes() {
    let world = harvested();
    assert!(world.stdout(&["mute", "a"]).contains("Nothing was changed"));
    take_down(&world.web);
    world.crawl_after(1);
    world.stdout(&["mute", "A"]);
    let muted = world.crawl_after(1).report;
    assert_eq!((muted.todo.len(), muted.muted, muted.alarms.len()), (0, 1, 0));
    bring_up(&world.web);
    world.crawl_after(1);
    take_down(&world.web);
    assert_eq!(todo(&world.crawl_after(1)), ["a down"]);

    world.stdout(&["mute", "a", "--until", "in 10 days"]);
    assert_eq!((todo(&world.crawl_after(1)).len(), todo(&world.crawl_after(10)).len()), (0, 1));
    world.stdout(&["mute", "a"]);
    assert!(world.stdout(&["mute", "a", "--off"]).contains("no longer muted"));
    assert!(world.stdout(&["mute", "a", "--off"]).contains("was not muted"));
    assert_eq!(survey(&world).todo().len(), 1);
    assert!(world.stderr(&["mute", "a", "--until", "2020-01-01"], 2).contains("has passed"));
    assert!(world.stderr(&["mute", "aa"], 2).contains("no site"));
}

#[test]
fn an_excluded_site_needs_nobody() {
    let world = harvested();
    take_down(&world.web);
    world.crawl_after(1);
    world.stdout(&["exclude", "127.0.0.1", "--reason", "the owner asked"]);
    let status = &world.json(&["status", "--json"])[0];
    assert_eq!(
        (&status["sites"][0]["health"], &status["sites"][0]["blocked"]),
        (&"excluded".into(), &0.into())
    );
    assert_eq!(todo(&world.crawl_after(40)), [""; 0]);
}

#[test]
fn only_sites_that_fail_together_point_to_our_network() {
    let world = World::new();
    let servers = councils(&world, 4);
    world.crawl();
    servers.iter().for_each(|server| take_down(server));
    for _ in 0..2 {
        assert_eq!(world.crawl_after(1).report.outlook, Some(Outlook::OurNetwork));
        assert!(world.stdout(&["report"]).lines().next().unwrap().contains("probably our network"));
    }
    servers.iter().for_each(|server| bring_up(server));
    assert_eq!(world.crawl_after(1).report.outlook, Some(Outlook::Good));
    for server in &servers {
        take_down(server);
        assert_eq!(world.crawl_after(2).report.outlook, Some(Outlook::Bad));
    }
}

#[test]
fn the_report_status_and_the_metrics_agree_and_a_failed_run_keeps_the_list() {
    let world = World::new();
    world.settings("metrics = \"gleaner.prom\"");
    let servers = councils(&world, 4);
    servers[1].put("/send/money", Reply::status(403));
    world.crawl();
    take_down(&servers[0]);
    servers[2].put("/send/money", Reply::status(403));
    let report = world.crawl_after(1).report;
    let (status, metrics) =
        (&world.json(&["status", "--json"])[0], std::fs::read_to_string(world.path("gleaner.prom")).unwrap());
    let sum = |field: &str| {
        status["sites"].as_array().unwrap().iter().map(|site| site[field].as_u64().unwrap()).sum::<u64>()
    };
    assert_eq!((report.totals.blocked, sum("blocked"), sum("newly_refused")), (3, 3, 1));
    assert_eq!(status["todo"][0]["since"], report.todo[0].since.to_string());
    for line in [
        "blocked_urls 3",
        "newly_refused_urls 1",
        "todo_sites 1",
        "sites{health=\"down\"} 1",
        "last_run_outlook{outlook=\"bad\"} 1",
    ] {
        assert!(metrics.contains(&format!("gleaner_{line}\n")), "{line} is not in {metrics}");
    }
    world.allowlist("[[site]");
    world.stderr(&["crawl"], 2);
    assert_eq!(world.json(&["report", "--json"])[0]["todo"][0]["site"], "s1");
}

#[test]
fn the_exporter_can_read_the_metrics_under_the_shipped_units_umask() {
    use std::os::unix::fs::PermissionsExt;
    let world = World::new();
    world.settings(&format!("metrics = \"gleaner.prom\"\n{}", crate::harness::NO_DELAY));
    let umask = include_str!("../../ops/gleaner.service")
        .lines()
        .find_map(|line| line.strip_prefix("UMask="))
        .unwrap();
    let script = format!("umask {umask}; exec \"$0\" crawl --quiet");
    assert!(
        Command::new("/bin/sh")
            .args(["-c", &script, crate::GLEANER])
            .current_dir(&world.folder)
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(world.path("gleaner.prom").metadata().unwrap().permissions().mode() & 0o777, 0o644);
}

#[test]
fn explain_tells_the_last_attempt_from_the_last_success_and_says_when_a_link_has_gone() {
    let world = harvested();
    let (url, harvested_on) = (world.web.url("/send/money"), world.clock.now().day());
    assert!(!world.stdout(&["explain", &url]).contains("gone"));
    world.web.put("/send/money", Reply::status(500));
    world.crawl_after(3);
    let said = world.stdout(&["explain", &url]);
    assert!(said.contains(&format!("Last attempt  {}", world.clock.now().day())), "{said}");
    assert!(said.contains(&format!("Last success  {harvested_on}")), "{said}");

    world
        .web
        .put("/send/money", send_page("money", ""))
        .put("/send/appeals", send_page("appeals", &link("/send/money", "money")));
    let others = ["transport", "appeals", "schools"].map(|name| link(&format!("/send/{name}"), name));
    world.web.put("/send/", send_page("the Local Offer", &others.concat()));
    world.crawl_after(1);
    assert!(world.stdout(&["explain", &url]).contains("gone from that page"));
    world.web.put("/send/appeals", send_page("appeals", ""));
    world.crawl_after(1);
    assert!(
        world
            .stdout(&["explain", &url])
            .contains(&format!("nothing on the site linked to it on {}", world.clock.now().day()))
    );
}
