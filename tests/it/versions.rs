//! `history` lists a URL's versions, and `diff` shows the words that changed.

use gleaner::practice::{Reply, pdf};

use crate::harness::World;

fn with_versions(paragraphs: &[&str]) -> (World, String) {
    let world = World::new();
    let filler = "Nothing in this sentence ever changes. ".repeat(10);
    for paragraph in paragraphs {
        world.web.put(
            "/send/",
            Reply::page("Plans", &format!("<p>Opening. {filler}</p><h2>Deadlines</h2>{paragraph}")),
        );
        world.crawl_after(30);
    }
    let url = world.web.url("/send/");
    (world, url)
}

#[test]
fn the_last_change_or_any_two_versions_are_compared_word_by_word() {
    let (world, url) = with_versions(&[
        "We do not charge for six weeks.",
        "We do charge for six weeks.",
        "We do charge for four weeks.",
    ]);
    let history = world.json(&["history", &format!("{url}?utm_source=x#top"), "--json"]);
    assert_eq!(history.iter().map(|version| &version["version"]).collect::<Vec<_>>(), [1, 2, 3]);
    assert!(world.stdout(&["history", &url]).contains("+0 -1"));
    let last = world.stdout(&["diff", &url]);
    assert!(
        last.contains("@@ Deadlines\n…") && last.ends_with("We do charge for [-six-] {+four+} weeks.\n"),
        "{last}"
    );
    assert!(!last.contains("Opening") && !last.contains('\u{1b}'));
    assert!(
        world
            .stdout(&["diff", &url, "--from", "1"])
            .contains("We do [-not-] charge for [-six-] {+four+} weeks.")
    );
    assert!(world.stdout(&["diff", &url, "--to", "2"]).contains("We do [-not-] charge for six weeks."));
    assert!(world.stderr(&["diff", &url, "--from", "9"], 2).contains("no version 9"));
    assert!(world.stderr(&["diff", &url, "--to", "1"], 0).contains("has not changed"));
    assert!(world.stderr(&["history", &format!("{url}other")], 2).contains("gleaner explain"));
}

#[test]
fn the_only_escape_codes_are_our_own_colours() {
    let (world, url) = with_versions(&["Safe.", "\u{1b}]0;title\u{7}\u{9b}2J"]);
    let output =
        world.command(&["diff", &url]).env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR").output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(text.contains("\u{1b}[31m[-Safe.-]\u{1b}[0m \u{1b}[32m{+"), "{text:?}");
    assert!(!text.contains("\u{1b}]") && !text.contains(['\u{7}', '\u{9b}']));
}

#[test]
fn a_change_in_a_pdf_names_its_page() {
    let world = World::new();
    world.hub(&["/send/a.pdf"]);
    for last in ["Apply by 31 March.", "Apply by 30 March."] {
        world.web.put(
            "/send/a.pdf",
            Reply::new(200, "application/pdf", pdf("Policy", &["Who can travel.", last])),
        );
        world.crawl_after(30);
    }
    assert_eq!(world.json(&["diff", &world.web.url("/send/a.pdf"), "--json"])[0]["passages"][0]["page"], 2);
}

#[test]
fn a_link_that_leads_somewhere_new_shows_both_addresses() {
    let link = |year| format!("<a href='https://example.org/{year}.pdf'>Policy</a>");
    let (world, url) = with_versions(&[&link(2025), &link(2026)]);
    let expected = "[-Policy <https://example.org/2025.pdf>-] {+Policy <https://example.org/2026.pdf>+}\n";
    assert!(world.stdout(&["diff", &url]).ends_with(&format!("\nDeadlines\n{expected}")));
}

#[test]
fn a_change_inside_a_link_shows_none_of_its_markup() {
    let link = |weeks| format!("<a href='https://example.org/form'>Apply [online] in {weeks} weeks</a>");
    let (world, url) = with_versions(&[&link("six"), &link("four")]);
    let diff = world.stdout(&["diff", &url]);
    assert!(
        diff.ends_with("\nApply [online] in [-six-] {+four+} weeks <https://example.org/form>\n"),
        "{diff}"
    );
}
