//! What crawls find becomes suggestions, and accepting them changes the next crawl.

use gleaner::practice::{Reply, link};

use crate::harness::{World, site};

fn suggested(world: &World) -> Vec<(String, String)> {
    let rows = world.json(&["allowlist", "suggest", "--json"]);
    rows.iter()
        .map(|row| ["kind", "command"].map(|key| row[key].as_str().unwrap().to_owned()).into())
        .collect()
}

/// Runs a suggested command as a maintainer would: by pasting it into a shell.
fn paste(world: &World, command: &str) {
    let script = format!("gleaner() {{ \"$0\" \"$@\"; }}; {command}");
    let pasted = std::process::Command::new("sh")
        .args(["-c", &script, crate::GLEANER])
        .current_dir(world.path(""))
        .output();
    assert!(pasted.unwrap().status.success(), "{command}");
}

#[test]
fn a_local_offer_found_from_the_home_page_is_suggested() {
    let world = World::new();
    world.start_at("/", "");
    let front = "/offer?a=$(x)&b=1;2";
    let about = |more: &str| format!("<p>Help with special educational needs.</p>{more}");
    world.web.put("/", Reply::page("Council", &link(front, "SEND Local Offer")));
    world.web.put(front, Reply::page("Our Local Offer", &about(&link("/ehcp", "EHC plans"))));
    world.web.put("/ehcp", Reply::page("EHC plans | Local Offer", &about("<p>Plans.</p>")));
    world.crawl();

    let [(kind, command)] = &suggested(&world)[..] else { panic!("{:?}", suggested(&world)) };
    assert_eq!(kind, "local_offer");
    paste(&world, command);
    assert!(std::fs::read_to_string(world.path("sites.toml")).unwrap().contains(front));
    assert_eq!(suggested(&world), []);
}

#[test]
fn a_move_is_suggested_to_its_end_and_accepted_in_bulk() {
    let world = World::new();
    world.start_at("/old", "");
    let moved = |to| Reply::redirect(301, to);
    world.web.put("/old", moved("/older")).put("/older", moved("/send/"));
    world.section_of(1);
    world.crawl();
    assert!(world.stdout(&["allowlist", "suggest"]).contains("/old has moved for good"));
    std::fs::copy(world.path("gleaner.toml"), world.path("other.toml")).unwrap();
    assert!(
        world
            .stdout(&["--config", "other.toml", "allowlist", "suggest"])
            .contains("other.toml allowlist add a")
    );
    world.stdout(&["allowlist", "add", "--suggested", "move"]);
    assert_eq!(
        std::fs::read_to_string(world.path("sites.toml")).unwrap(),
        site("a", &world.web.url("/send/"), "")
    );
    assert_eq!(suggested(&world), []);
}

#[test]
fn unlisted_hosts_are_counted_and_never_asked_until_accepted() {
    let world = World::new();
    let (files, offer) = (world.server(2), world.server(3));
    files.put("/a.pdf", Reply::pdf("A policy", "Its words"));
    let links = [
        link(&files.url("/a.pdf"), "Policy"),
        link(&files.url("/b.pdf"), "Form"),
        link(&offer.url("/ehcp"), "EHC plans"),
        link("https://shop.example.com/", "Shop"),
        link("https://supplier.s3.eu-west-2.amazonaws.com/report.pdf", "Report"),
    ];
    world.web.put("/send/", Reply::page("SEND", &links.concat()));
    world.crawl();
    assert!(files.log().is_empty() && offer.log().is_empty());
    let listing = world.stdout(&["allowlist", "suggest"]);
    assert!(
        listing.contains("SEND links: 0, documents: 2") && listing.contains("SEND links: 1, documents: 0"),
        "{listing}"
    );

    let found = suggested(&world);
    assert_eq!(found.iter().map(|(kind, _)| kind).collect::<Vec<_>>(), ["platform", "host", "host"]);
    assert!(found[2].1.ends_with(&format!("--host {}", offer.address())));
    paste(&world, &found[1].1);
    world.crawl_after(1);
    assert!(world.live().contains(&"/a.pdf".to_owned()) && offer.log().is_empty());

    world.stdout(&["exclude", "127.0.0.3"]);
    world.stdout(&["allowlist", "add", "--suggested", "platform"]);
    assert_eq!(suggested(&world), []);
}
