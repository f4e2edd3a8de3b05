//! Findings are dated, ordered and folded, and none passes for newer than it is.

use gleaner::practice::Reply;
use gleaner::store::{Store, Window};
use gleaner::time::DAY;
use serde_json::Value;

use crate::harness::hub;
use crate::job_visits::world_with;

fn rules(findings: &[Value]) -> Vec<&str> {
    findings
        .iter()
        .filter_map(|row| row["rule"].as_str())
        .filter(|rule| *rule != "ownership_unproved")
        .collect()
}

#[test]
fn a_site_that_did_not_answer_shows_its_old_score_as_old() {
    for (home, inner, said) in [
        (Reply::status(503), Reply::status(503), "the site did not answer"),
        (Reply::status(403), Reply::status(403), "we were blocked"),
        (hub(&["/a", "/b"]), Reply::status(500), "too few pages answered to give a score"),
    ] {
        let world = world_with("job = 'audit'");
        let faulty = |name| Reply::page(name, &format!("<p>This is {name}.</p><img src=a.png>"));
        world.web.put("/", hub(&["/a", "/b"])).put("/a", faulty("a")).put("/b", faulty("b"));
        let first_day = world.crawl().report.started_at.day();
        let first = world.json(&["findings", "--json"]).remove(0);
        world.web.put("/", home).put("/a", inner.clone()).put("/b", inner);
        world.crawl_after(40);
        let text = world.stdout(&["findings"]);
        assert!(text.contains(&format!("audit: {said}. Its last score, 93, is from {first_day}")), "{text}");
        let rows = world.json(&["findings", "--json"]);
        assert!(rows.iter().all(|row| row["site_score"].is_null()));
        let kept = rows.iter().find(|row| row["rule"] == "alt_missing").unwrap();
        assert!(kept["found_at"].is_string() && kept["found_at"] == first["found_at"]);
        assert!(world.json(&["findings", "--scores", "--json"])[0]["score"].is_null());
    }
}

#[test]
fn an_audit_lists_the_costliest_faults_first_and_folds_repeats() {
    let world = world_with("job = 'audit'");
    let photos: String =
        (0..8).map(|number| format!("<img src={number}.png alt=IMG_000{number}.jpg>")).collect();
    let unnamed_link = "<a href=/#top><img src=up.png alt=''></a>";
    world
        .web
        .put("/", Reply::page("Home", &format!("{photos}{unnamed_link}{}", "<img src=dot.png>".repeat(12))));
    world.crawl();
    let rows = world.json(&["findings", "--json"]);
    assert_eq!(rules(&rows), [&["alt_missing", "alt_empty_in_link"][..], &["alt_file_name"; 8]].concat());
    assert_eq!(rows[0]["repeats"].as_array().unwrap().len(), 11);
    let text = world.stdout(&["findings"]);
    assert!(text.contains(", and 11 more") && text.contains("alt_file_name: 3 more"), "{text}");
    assert_eq!(text.matches("Fix:").count(), 3);
}

#[test]
fn a_monitors_changes_stay_until_they_are_old() {
    let world = world_with("job = 'monitor'");
    world.web.put("/", Reply::page("Home", "<p>Open at nine.</p>"));
    world.crawl();
    world.web.put("/", Reply::page("Home", "<p>Open at ten.</p>"));
    world.crawl_after(1);
    for (days, expected) in [(1, &["text_changed"][..]), (28, &["text_changed"]), (2, &[])] {
        world.crawl_after(days);
        assert_eq!(rules(&world.json(&["findings", "--json"])), expected);
    }
    assert_eq!(rules(&world.json(&["findings", "--json", "--since", "1"])), ["text_changed"]);
}

#[test]
fn a_monitor_quotes_the_words_that_differ_and_gives_the_diff() {
    let world = world_with("job = 'monitor'");
    let long = "Families may apply for help with travel to school at any time of the year. ".repeat(8);
    let page = |fee: &str| {
        let head = format!("<meta name=description content='{long}It costs {fee}.'>");
        Reply::html(format!("{head}<h1>Travel</h1><p>{long}</p><p>{long}The fee is {fee} a term. {long}</p>"))
    };
    world.web.put("/", page("£150"));
    world.crawl();
    world.web.put("/", page("£190"));
    world.crawl_after(1);
    let rows = world.json(&["findings", "--json"]);
    assert_eq!(rules(&rows), ["description_changed", "text_changed"]);
    for detail in rows[..2].iter().map(|row| row["detail"].as_str().unwrap()) {
        assert!(detail.contains("£150") && detail.contains("£190") && detail.len() < 300, "{detail}");
    }
    let command: Vec<_> = rows[1]["diff"].as_str().unwrap().split(' ').skip(1).collect();
    assert!(world.stdout(&command).contains("£190"));
}

#[test]
fn a_role_leaves_the_profile_on_its_closing_date_without_another_visit() {
    let world = world_with("job = 'profile'");
    let closes = (world.clock.now() + DAY * 10).day();
    world
        .web
        .put("/", Reply::page("Home", &format!("<h2>Vacancies</h2><ul><li>Nurse, closes {closes}</ul>")));
    let run = world.crawl().report.run;
    let store = Store::open(&world.path("data")).unwrap();
    for (days, expected) in [(9, 2), (12, 0)] {
        let rows =
            store.findings("a", run, world.clock.now() + DAY * days, Window { skip: 0, take: 99 }).unwrap();
        let of_jobs = rows.iter().filter(|row| ["hiring", "open_role"].contains(&row.rule.into()));
        assert_eq!(of_jobs.count(), expected);
    }
}
