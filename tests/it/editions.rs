//! An edition leaves the harvest when another takes its place, and comes back if the site goes back.

use chrono::Datelike;
use gleaner::practice::{Reply, link};
use gleaner::time::DAY;
use serde_json::{Value, json};

use crate::harness::World;
use crate::harness::console::Console;

/// The school year that is `offset` years from this one.
fn year(world: &World, offset: i32) -> String {
    let today = world.clock.now().utc();
    let first = today.year() - i32::from(today.month() < 9) + offset;
    format!("{first}-{:02}", (first + 1) % 100)
}

fn policy(title: &str, charge: u32) -> Reply {
    let rules =
        "Pupils with SEND can apply for help with travel, and a panel hears each appeal within twenty days.";
    Reply::pdf(title, &format!("The charge is {charge} pounds. {rules}"))
}

/// Publishes two editions, that many school years from now.
fn two_editions(offsets: [i32; 2]) -> World {
    let world = World::new();
    // The nights of a test must not run into a new school year.
    if (6..9).contains(&world.clock.now().utc().month()) {
        world.clock.jump(DAY * 95);
    }
    let [old, new] = offsets.map(|offset| format!("Post-16 Transport Policy {}", year(&world, offset)));
    world.web.put("/send/old.pdf", policy(&old, 562)).put("/send/new.pdf", policy(&new, 990));
    world
}

fn night(world: &World, content: &str) {
    world.web.put(
        "/send/",
        Reply::page("SEND travel", &format!("<p>How pupils with SEND get to college.</p>{content}")),
    );
    world.crawl_after(1);
}

fn offer(name: &str) -> String {
    link(&format!("/send/{name}.pdf"), "Post-16 transport policy")
}

fn reasons(world: &World) -> Value {
    json!(["/send/old.pdf", "/send/new.pdf"].map(|path| world.row(path)["gone_reason"].clone()))
}

#[test]
fn an_edition_whose_link_gives_way_leaves_that_night_and_can_be_compared() {
    let world = two_editions([-1, 0]);
    night(&world, &offer("old"));
    night(&world, &offer("new"));
    let (row, [old, new]) =
        (world.row("/send/old.pdf"), ["/send/old.pdf", "/send/new.pdf"].map(|path| world.web.url(path)));
    assert_eq!(
        json!([row["gone_reason"], row["superseded_by"], row["moved_to"], row["period"]]),
        json!(["superseded", new, null, year(&world, -1)])
    );
    assert_eq!(world.live(), ["/send/", "/send/new.pdf"]);
    assert_eq!(world.stdout(&["search", "562", "--json"]), "");
    assert!(world.stdout(&["history", &old]).contains(&format!("superseded by {new}")));
    assert!(world.stdout(&["history", &new]).contains(&format!("It replaces {old}")));
    for url in [&old, &new] {
        let diff = world.stdout(&["diff", url]);
        assert!(diff.contains("[-562-] {+990+}") && diff.contains(&format!("Replaces {old}")), "{diff}");
    }

    world.web.put("/send/old.pdf", Reply::status(404));
    world.crawl_after(40);
    assert_eq!(world.row("/send/old.pdf")["seq"], row["seq"]);
}

#[test]
fn it_is_undone_when_the_site_goes_back() {
    let world = two_editions([-1, 0]);
    for name in ["old", "new", "old", "old"] {
        night(&world, &offer(name));
    }
    assert!(world.text("/send/old.pdf").contains("562"));
    assert!(world.row("/send/new.pdf")["unlinked_since"].is_string());
    assert_eq!(world.json(&["search", "562", "--json"]).len(), 1);
    night(&world, &offer("new"));
    assert_eq!(reasons(&world), json!(["superseded", null]));
}

#[test]
fn undated_editions_follow_the_link_both_ways() {
    let world = World::new();
    world
        .web
        .put("/send/old.pdf", policy("Transport policy", 562))
        .put("/send/new.pdf", policy("Transport policy", 990));
    night(&world, &offer("old"));
    night(&world, &offer("new"));
    assert_eq!(reasons(&world), json!(["superseded", null]));
    night(&world, &offer("old"));
    assert_eq!(reasons(&world), json!([null, "superseded"]));
}

#[test]
fn an_archived_edition_stays_out_while_it_is_linked_and_even_if_it_changes() {
    let world = World::new();
    world
        .web
        .put("/send/old.pdf", policy("Transport policy", 562))
        .put("/send/new.pdf", policy("Transport policy", 990));
    night(&world, &offer("old"));
    let filed =
        format!("<h2>Our policy</h2>{}<h2>Previous policies (archived)</h2>{}", offer("new"), offer("old"));
    night(&world, &filed);
    assert_eq!(reasons(&world), json!(["superseded", null]));
    world.web.put("/send/old.pdf", policy("Transport policy", 563));
    night(&world, &filed);
    world.crawl_after(30);
    assert_eq!(
        (reasons(&world), &world.row("/send/old.pdf")["version"]),
        (json!(["superseded", null]), &json!(2))
    );
    night(&world, &format!("<h2>Our policy</h2>{}", offer("old")));
    assert!(world.text("/send/old.pdf").contains("563"));
}

#[test]
fn next_years_edition_waits_until_this_years_is_over() {
    let world = two_editions([0, 1]);
    night(&world, &(offer("old") + &offer("new")));
    assert_eq!(reasons(&world), json!([null, null]));
    world.crawl_after(365);
    world.crawl_after(1);
    assert_eq!(reasons(&world), json!(["superseded", null]));
}

#[test]
fn a_link_gives_way_behind_a_download_page_too() {
    let world = World::new();
    for (name, charge) in [("old", 562), ("new", 990)] {
        let file = format!("/send/{name}.pdf");
        world.web.put(&file, policy("Transport policy", charge));
        world.web.put(
            &format!("/downloads/file/{charge}"),
            Reply::page("SEND transport policy", &link(&file, "Download (PDF)")),
        );
        night(&world, &link(&format!("/downloads/file/{charge}"), "SEND transport policy"));
    }
    assert_eq!(reasons(&world), json!(["superseded", null]));
}

#[test]
fn a_withdrawn_page_leaves_with_its_attachment_until_the_mark_is_taken_off() {
    let world = World::new();
    let publish = |title: &str, notice: &str| {
        let content = format!("{notice}<p>Advice on SEND.</p>{}", link("/send/old.pdf", "SEND advice"));
        world.web.put("/send/advice", Reply::page(title, &content));
        night(&world, &link("/send/advice", "Advice"));
    };
    world
        .web
        .put("/send/old.pdf", policy("Advice on travel", 1))
        .put("/send/new.pdf", policy("Getting about", 2));
    publish("Travel advice", "");
    let notice = r#"<p>It has been replaced by <a href="/send/new.pdf">a SEND guide</a>.</p>"#;
    for _ in 0..2 {
        publish("[Withdrawn] Travel advice", notice);
        assert_eq!(world.live(), ["/send/", "/send/new.pdf"]);
        assert_eq!(world.row("/send/advice")["gone_reason"], "withdrawn");
    }
    publish("Travel advice", "");
    assert_eq!(reasons(&world), json!([null, null]));
    assert!(world.text("/send/advice").contains("Advice on SEND"));
}

#[test]
fn nothing_is_retired_while_the_site_is_down() {
    let world = two_editions([0, 1]);
    night(&world, &(offer("old") + &offer("new")));
    for path in ["/send/", "/send/old.pdf", "/send/new.pdf"] {
        world.web.put(path, Reply::status(500));
    }
    world.crawl_after(365);
    assert_eq!(reasons(&world), json!([null, null]));
}

#[test]
fn the_report_counts_the_words_that_diff_marks() {
    let world = World::new();
    let (apply, appeal) =
        ("<p>Apply by the end of June.</p>", "<p>Appeal within twenty working days of our letter.</p>");
    night(&world, &format!("{apply}{appeal}"));
    night(&world, &format!("{appeal}<h2>Dates</h2>{apply}"));
    let url = world.web.url("/send/");
    let counts = |row: &Value| json!([row["words_added"], row["words_removed"]]);
    let diff = counts(&world.json(&["diff", &url, "--json"])[0]);
    assert_eq!(counts(&world.json(&["history", &url, "--json"])[1]), diff);
    assert!(diff[1].as_u64() > Some(0));
}

#[test]
fn a_label_just_after_a_link_counts_as_one_within_it() {
    for (label, reason) in [
        (" (PDF, 20KB) <em>(archived)</em>", json!("superseded")),
        (" – withdrawn", json!("withdrawn")),
        (" (withdrawn routes are listed)", json!(null)),
    ] {
        let world = World::new();
        world
            .web
            .put("/send/old.pdf", policy("Transport policy", 562))
            .put("/send/new.pdf", policy("Transport policy", 990));
        night(&world, &offer("old"));
        night(
            &world,
            &format!("{}<p><a href=/send/old.pdf>Post-16 transport policy</a>{label}</p>", offer("new")),
        );
        assert_eq!(reasons(&world), json!([reason, null]), "{label}");
    }
}

#[test]
fn the_report_and_the_console_say_what_a_new_edition_changes() {
    let world = two_editions([-1, 0]);
    night(&world, &offer("old"));
    night(&world, &offer("new"));
    let report = world.stdout(&["report"]).split_whitespace().collect::<Vec<_>>().join(" ");
    for words in ["money", "It replaces Post-16", "Now \"The charge is 990 pounds.\"", "562"] {
        assert!(report.contains(words), "{words}: {report}");
    }
    let console = Console::start(&world, &[]);
    for (list, words) in [("/changes?kind=new", "Replaces"), ("/changes?kind=gone", "Superseded by")] {
        assert!(console.texts(list, ".edition")[0].starts_with(&format!("{words} Post-16")), "{list}");
        let comparison = &console.links(list, ".edition a[href^='/diff']")[0];
        assert!(console.texts(comparison, "ins").contains(&"990".to_owned()));
    }
}
