//! Chunks are cut to size, carry what they cite, and can keep a retrieval index in step.

use std::process::Command;

use gleaner::practice::Reply;

use crate::harness::World;

fn guide() -> World {
    let world = World::new();
    let rules: String =
        (0..60).map(|number| format!("Rule {number} says who may have a café lunch. ")).collect();
    let rows: String =
        (0..60).map(|number| format!("<tr><td>Band {number}</td><td>{number} pounds</td></tr>")).collect();
    let content =
        format!("<p>{rules}</p><h2>Charges</h2><table><tr><th>Band</th><th>Charge</th></tr>{rows}</table>");
    world.hub(&["/send/guide"]);
    world.web.put("/send/guide", Reply::page("Guide", &content));
    world.crawl();
    world
}

fn texts(world: &World, options: &[&str]) -> Vec<String> {
    let chunks = world.json(&[&["export"], options].concat());
    let of_guide = chunks.iter().filter(|chunk| chunk["title"] == "Guide");
    of_guide.map(|chunk| chunk["text"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn chunks_fit_their_size_and_repeat_whole_sentences_and_rows() {
    let world = guide();
    for (size, overlap) in [(100, 50), (300, 0), (300, 100), (1000, 200)] {
        let texts =
            texts(&world, &["--chunk-size", &size.to_string(), "--chunk-overlap", &overlap.to_string()]);
        let count = |words: String| texts.iter().filter(|text| text.contains(&words)).count();
        let rules: Vec<usize> = (0..60).map(|number| count(format!("Rule {number} says"))).collect();
        let rows: Vec<usize> =
            (0..60).map(|number| count(format!("| Band {number} | {number} pounds |"))).collect();
        for counts in [rules, rows] {
            assert!(
                !counts.contains(&0) && counts.iter().any(|count| *count > 1) == (overlap > 0),
                "{texts:#?}"
            );
        }
        assert!(size == 100 || texts.iter().all(|text| text.len() <= size), "{texts:#?}");
        assert!(
            texts.iter().all(|text| !text.contains("pounds") || text.contains("| Band | Charge |")),
            "{texts:#?}"
        );
    }
    assert!(world.stderr(&["export", "--chunk-size", "300", "--overlap", "151"], 2).contains("at most half"));
    assert!(world.stderr(&["export", "--chunk-size", "0"], 2).contains("100"));
}

#[test]
fn a_chunk_carries_the_footnotes_that_it_cites_and_no_others() {
    let world = guide();
    let text = "# Guide\n\nTravel is free.[^1]\n\n## Appeals\n\nAppeal by post.[^2]\n\n## Notes\n\n[^1]: Under 16 only.\n\n\
        [^2]: Or by email.\n\n## Part two\n\nAsk for a pass.[^1]\n\n## More notes\n\n[^1]: It costs 5 pounds.";
    let store = rusqlite::Connection::open(world.path("data/gleaner.sqlite")).unwrap();
    store.execute("UPDATE version SET text = ? WHERE title = 'Guide'", [text]).unwrap();
    let texts = texts(&world, &["--chunks"]);
    assert_eq!(texts[0], "# Guide\n\nTravel is free.[^1]\n\n[^1]: Under 16 only.");
    assert_eq!(texts[2], "## Notes\n\n[^1]: Under 16 only.\n\n[^2]: Or by email.");
    assert!(texts[1].ends_with("[^2]: Or by email.") && texts[3].ends_with("[^1]: It costs 5 pounds."));
}

#[test]
#[ignore = "needs python3 on PATH"]
fn the_documented_script_keeps_an_index_equal_to_the_export() {
    let world = guide();
    let script = include_str!("../../docs/export.md")
        .split("```python\n")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    let folder = std::path::Path::new(crate::GLEANER).parent().unwrap();
    let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
    let sync_and_compare = || {
        let mut python = Command::new("python3");
        assert!(
            python
                .args(["-c", script])
                .current_dir(world.folder.path())
                .env("PATH", &path)
                .status()
                .unwrap()
                .success()
        );
        let index = rusqlite::Connection::open(world.path("index.sqlite")).unwrap();
        let mut query = index.prepare("SELECT text FROM chunk").unwrap();
        let mut held: Vec<String> =
            query.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect();
        let chunks = world.json(&["export", "--chunks"]);
        let mut exported: Vec<&str> = chunks.iter().map(|chunk| chunk["text"].as_str().unwrap()).collect();
        held.sort();
        exported.sort();
        assert_eq!(held, exported);
        held.len()
    };
    assert!(sync_and_compare() > 3);
    world.web.put("/send/guide", Reply::page("Guide", "<p>Lunch is now free for every pupil with SEND.</p>"));
    world.crawl_after(30);
    assert_eq!([sync_and_compare(), sync_and_compare()], [2, 2]);
    world.web.put("/send/guide", Reply::status(410));
    world.crawl_after(30);
    assert_eq!(sync_and_compare(), 1);
}

#[test]
fn a_web_pages_footnotes_travel_with_the_chunks_that_cite_them() {
    let layouts = [
        (
            "<sup><a href=#fn1 id=r1>1</a></sup>",
            "<ol class=footnotes><li id=fn1>Night fares are higher. <a href=#r1>&#8617;</a></ol>",
        ),
        (
            "<a href=#_ftn1 name=_ftnref1>[1]</a>",
            "<hr><p><a href=#_ftnref1 name=_ftn1>[1]</a> Night fares are higher.</p>",
        ),
        (
            "<sup id=fnref:1 role=doc-noteref><a href=#fn:1 rel=footnote>[footnote 1]</a></sup>",
            "<div class=footnotes role=doc-endnotes><ol><li id=fn:1><p>Night fares are higher. \
             <a href=#fnref:1 role=doc-backlink>&#8617;</a></p></ol></div>",
        ),
    ];
    let world = World::new();
    world.hub(&["/send/0", "/send/1", "/send/2"]);
    for (place, (marker, note)) in layouts.iter().enumerate() {
        let content = format!(
            "<p>A taxi in zone {place} costs 9 pounds.{marker}</p><h2 id=more>More</h2>\
             <p>Pupils with SEND may ask for an escort, as <a href=#more>[2]</a> says.</p>{note}"
        );
        world.web.put(&format!("/send/{place}"), Reply::page("Guide", &content));
    }
    world.crawl();
    let texts = texts(&world, &["--chunks"]);
    let count = |end: &str| texts.iter().filter(|text| text.ends_with(end)).count();
    assert_eq!(count("9 pounds.[^1]\n\n[^1]: Night fares are higher."), 3, "{texts:#?}");
    assert_eq!(count("\\[2\\] says.\n\n[^1]: Night fares are higher."), 3, "{texts:#?}");
}
