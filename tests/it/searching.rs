//! Search takes whatever people type, and cites the page.

mod console;
mod index;
mod ranking;

use gleaner::practice::{Reply, link, pdf};

use crate::harness::World;

fn harvested() -> World {
    let world = World::new();
    world.hub(&["/send/travel", "/send/breaks", "/send/policy.pdf"]);
    let travel = "<p>Post-16 students apply each year. Children's breaks at school are short.</p>";
    let breaks = format!(
        "<p>Short breaks help disabled children with transport to a café.</p>{}",
        link("/zebra", "More")
    );
    let policy =
        pdf("Transport policy", &["Charities may help.", "Nothing here.", "Charges apply to taxis."]);
    (world.web.put("/send/travel", Reply::page("Getting to college", travel)))
        .put("/send/breaks", Reply::page("Time off", &breaks))
        .put("/send/policy.pdf", Reply::new(200, "application/pdf", policy));
    world.crawl();
    world
}

/// A harvest of a page for each title and its HTML.
fn harvest_of(pages: &[(&str, &str)]) -> World {
    let world = World::new();
    let paths: Vec<String> = (0..pages.len()).map(|number| format!("/send/p{number}")).collect();
    world.hub(&paths.iter().map(String::as_str).collect::<Vec<_>>());
    for (path, (title, content)) in paths.iter().zip(pages) {
        world.web.put(path, Reply::page(title, content));
    }
    world.crawl();
    world
}

fn titles(world: &World, words: &[&str]) -> Vec<String> {
    let hits = world.json(&[&["search", "--json"], words].concat());
    hits.iter().map(|hit| hit["title"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn punctuation_and_small_words_just_work() {
    let world = harvested();
    for typed in [
        "post-16",
        "POST–16?",
        "student’s",
        "(students",
        "students*",
        "\"students",
        "who are the students",
        "students OR",
    ] {
        assert_eq!(titles(&world, &[typed]), ["Getting to college"], "{typed}");
    }
    assert_eq!(titles(&world, &["children's"]).len(), 2);
    assert_eq!(titles(&world, &["cafe"]), ["Time off"]);
    for nothing in ["?!", "\"\"", "", "NEAR(a", "tags:x", "zebra"] {
        assert_eq!(titles(&world, &[nothing]), [""; 0], "{nothing}");
    }
    assert!(world.stderr(&["search", &"word ".repeat(65)], 2).contains("64 words"));
}

#[test]
fn a_phrase_is_matched_in_order() {
    let world = harvested();
    assert_eq!(titles(&world, &["short", "breaks"]).len(), 2);
    for phrase in ["short breaks", "\"short breaks\"", "“short breaks” children"] {
        assert_eq!(titles(&world, &[phrase]), ["Time off"], "{phrase}");
    }
    assert_eq!(titles(&world, &["\"breaks short\""]), [""; 0]);
}

#[test]
fn hits_are_ranked_filtered_and_cite_their_page() {
    let world = harvested();
    assert_eq!(titles(&world, &["transport", "--site", "A"]), ["Transport policy", "Time off"]);
    assert!(
        world
            .stderr(&["search", "cafe", "--site", "a", "--type", "transport_policy"], 0)
            .contains("with --type.")
    );
    assert_eq!(titles(&world, &["transport", "--type", "other"]), ["Time off"]);
    let hit = &world.json(&["search", "charging", "--json"])[0];
    assert_eq!((hit["page"].as_u64(), hit["snippet"].as_str()), (Some(3), Some("Charges apply to taxis.")));
    assert!(world.stdout(&["search", "taxi"]).contains("Transport policy (a, Transport policy, page 3)"));
}

#[test]
fn only_current_text_is_found() {
    let world = harvested();
    world
        .web
        .put("/send/travel", Reply::page("Getting to college", "<p>Cycle.</p>"))
        .put("/send/breaks", Reply::status(410));
    world.crawl_after(30);
    assert_eq!((titles(&world, &["children"]).len(), titles(&world, &["cycling"]).len()), (0, 1));
    world.stdout(&["verify"]);
}

#[test]
fn one_endless_line_still_gives_a_short_snippet() {
    let world = World::new();
    world.web.put("/send/", Reply::page("Notes", &"school ".repeat(100_000)));
    world.crawl();
    assert!(world.json(&["search", "schools", "--json"])[0]["snippet"].as_str().unwrap().len() < 300);
}

#[test]
fn a_word_is_found_with_or_without_its_hyphen_or_commas() {
    let pairs =
        [("£1,200", "1200"), ("e-mail", "email"), ("co-ordinators", "coordinators"), ("post-16", "post16")];
    let world = World::new();
    world.hub(&["/send/open", "/send/closed"]);
    let (open, closed): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
    for (name, words) in [("open", &open), ("closed", &closed)] {
        let text: String = words.iter().map(|word| format!("<p>See {word} here.</p>")).collect();
        world.web.put(&format!("/send/{name}"), Reply::page(name, &text));
    }
    world.crawl();
    for (open, closed) in pairs {
        for typed in [open, closed, &format!("\"see {closed}\"")] {
            let hits = world.json(&["search", "--json", typed]);
            let mut snippets: Vec<_> = hits.iter().map(|hit| hit["snippet"].as_str().unwrap()).collect();
            snippets.sort_by_key(|snippet| snippet.contains(closed));
            assert_eq!(snippets, [format!("See {open} here."), format!("See {closed} here.")], "{typed}");
        }
    }
}
