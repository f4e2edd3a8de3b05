//! A parent's question finds the passage that answers it.

use gleaner::practice::{Prose, Reply, link};
use gleaner::search::query::Query;
use gleaner::search::synonyms::Synonyms;
use gleaner::store::{Store, Window};

use super::{harvest_of, harvested, titles};
use crate::harness::{World, site};

#[test]
fn every_word_is_preferred_and_any_will_do() {
    let world = harvest_of(&[
        ("Hydrotherapy", "<p>Hydrotherapy, hydrotherapy and more hydrotherapy.</p>"),
        ("Leisure", "<p>The hydrotherapy pool has a hoist.</p>"),
        ("Bins", "<p>What do I do if it is not there when I want it?</p>"),
    ]);
    assert_eq!(titles(&world, &["is there a hoist at the hydrotherapy pool?"]), ["Leisure", "Hydrotherapy"]);
    assert_eq!(titles(&world, &["my son doesn't like the hoist, what do I do"]), ["Leisure"]);
    assert_eq!(titles(&world, &["\"pool has\"", "hydrotherapy"]), ["Leisure"]);
}

#[test]
fn words_that_stand_together_beat_words_far_apart() {
    let [before, after] = [1, 2].map(|seed| Prose::new(seed).paragraphs(10));
    let apart = format!("<p>Hoist. Hoist.</p>{before}<p>Pool. Pool.</p>{after}");
    let together = format!("{before}<p>Ask for the [blue] <a href='/x'>hoist</a> at the pool.</p>{after}");
    let world = harvest_of(&[("Apart", &apart), ("Together", &together)]);
    let hit = &world.json(&["search", "--json", "pool", "hoist"])[0];
    assert_eq!(hit["snippet"], "Ask for the [blue] hoist at the pool.");
}

#[test]
fn synonyms_work_both_ways_and_count_for_less_than_what_was_typed() {
    let pairs =
        [("EHCP", "EHC plan"), ("SENCO", "SENDCo"), ("respite", "short breaks"), ("taxi", "transport")];
    let names: Vec<&str> = pairs.iter().flat_map(|pair| [pair.0, pair.1]).collect();
    let texts: Vec<String> = names.iter().map(|name| format!("<p>Ask us about {name} today.</p>")).collect();
    let world = harvest_of(&texts.iter().map(|text| ("Notes", text.as_str())).collect::<Vec<_>>());
    for (typed, other) in pairs.into_iter().flat_map(|(one, other)| [(one, other), (other, one)]) {
        let hits = world.json(&["search", "--json", typed]);
        let snippets: Vec<_> = hits.iter().map(|hit| hit["snippet"].as_str().unwrap()).collect();
        assert_eq!(snippets, [typed, other].map(|name| format!("Ask us about {name} today.")), "{typed}");
    }
    assert_eq!(titles(&world, &["\"respite\""]).len(), 1);
}

#[test]
fn maintainers_add_synonyms_without_a_crawl() {
    let world = harvested();
    world.settings("synonyms = 'own.toml'");
    std::fs::write(world.path("own.toml"), "same = [['tea room', 'Café']]").unwrap();
    assert_eq!(titles(&world, &["any tea rooms"]), ["Time off"]);
    std::fs::write(world.path("own.toml"), "\nrelated = [['bus', '?']]").unwrap();
    assert!(world.stderr(&["search", "bus"], 2).contains("own.toml:2"));
}

#[test]
fn one_text_on_many_sites_is_one_hit_and_the_national_copy_is_shown() {
    let world = World::new();
    let listed = |id: &str| site(id, &world.web.url(&format!("/{id}/")), "");
    world.allowlist(&(listed("a") + &listed("b") + &listed("dfe").replace("\"council\"", "\"national\"")));
    for id in ["a", "b", "dfe"] {
        let file = format!("/{id}/code.pdf");
        world.web.put(&format!("/{id}/"), Reply::page(id, &link(&file, "Guidance")));
        world.web.put(&file, Reply::pdf("Code of practice", "Mediation is free."));
    }
    world.crawl();
    let found = |more: &[&str]| -> Vec<String> {
        let hits = world.json(&[&["search", "--json", "mediation"], more].concat());
        hits.iter().map(|hit| format!("{} {}", hit["site"].as_str().unwrap(), hit["sites"])).collect()
    };
    assert_eq!(found(&[]), ["dfe 3"]);
    assert_eq!(found(&["--site", "b"]), ["b 3"]);
    assert!(world.stdout(&["search", "mediation"]).contains("on 3 sites"));
}

#[test]
fn a_snippet_has_the_heading_that_matched_and_nothing_struck_out() {
    let content = "<h2>Fares</h2><p>A pass is <del>£562 or less</del> £990 a year.</p>";
    let world = harvest_of(&[("Notes", content)]);
    assert_eq!(world.json(&["search", "--json", "fare"])[0]["snippet"], "Fares: A pass is £990 a year.");
    assert_eq!(titles(&world, &["562"]), [""; 0]);
}

#[test]
fn no_mutation_of_a_question_breaks_a_search() {
    let world = harvested();
    let (store, synonyms) = (Store::open(&world.path("data")).unwrap(), Synonyms::load(None).unwrap());
    let seeds =
        ["how do I get “short breaks” for my son's EHC plan?", "\"post-16\" transport, £1,200 e-mail café"];
    let odd = [
        "\"", "“", "'", "’t", " ", "-", "\\", "](", "[^", "~~", "\0", "\u{301}", "½", "ﷺ", "İ", "ﾞ", "²",
        "字", "9,999",
    ];
    let (mut random, mut found) = (fastrand::Rng::with_seed(14), 0);
    for _ in 0..1500 {
        let mut typed = random.choice(seeds).unwrap().to_owned();
        for _ in 0..random.usize(1..6) {
            let [a, b] = [(); 2].map(|()| typed.floor_char_boundary(random.usize(..=typed.len())));
            let part = a.min(b)..a.max(b);
            match random.u8(..4) {
                0 => typed.replace_range(part, ""),
                1 => typed.insert_str(a, &typed[part].repeat(random.usize(..4))),
                _ => typed.insert_str(a, random.choice(odd).unwrap()),
            }
        }
        let as_argument = Query::with_shell_phrases(&[typed.clone()], &synonyms).ok().flatten();
        for query in Query::parse(&typed, &synonyms).into_iter().chain(as_argument) {
            let results = store.search(&query, &Default::default(), Window { skip: 0, take: 2 });
            found += results.unwrap_or_else(|fault| panic!("{typed:?}: {fault}")).hits.len();
        }
    }
    assert!(found > 500, "{found}");
}
