//! Each row says whose it is and what it is about, and a copy fed by the feed stays equal to the export.

use std::collections::BTreeMap;

use gleaner::catalogue::topic::{Topic, TopicFinder, TopicWords};
use gleaner::practice::{Reply, link};
use serde_json::{Value, json};

use crate::harness::console::Console;
use crate::harness::{World, site};

const COUNCIL: &str = "la_code = \"886\"\ngss_code = \"E10000016\"\ntags = [\"south-east\"]";

fn list(world: &World, council: &str, school: &str) {
    let other = |id: &str, kind: &str, more: &str| {
        site(id, &world.web.url(&format!("/{id}/")), more).replace("\"council\"", &format!("\"{kind}\""))
    };
    let sites = [
        site("a", &world.web.url("/send/"), council),
        other("oak", "school", school),
        other("lgo", "ombudsman", "include = [\"/decisions/\"]"),
    ];
    world.allowlist(&sites.concat());
}

/// A council, one of its schools, and decisions about it and about another.
fn county() -> World {
    let world = World::new();
    list(&world, COUNCIL, "la_code = \"886\"\nurn = \"100001\"");
    let guide = || Reply::pdf("SEND guide for parents", "A personal budget is money for support.");
    let decision = |name: &str| {
        let facts = "<p>Category : Education &gt; Special educational needs</p><p>Decision : Upheld</p>";
        Reply::page(name, &format!("{facts}<p>Summary: The EHC plan from {name} was late.</p>"))
    };
    let decisions =
        ["001", "002"].map(|end| format!("/decisions/education/special-educational-needs/23-000-{end}"));
    world.hub(&["/send/breaks", "/send/wheels", "/send/guide.pdf"]);
    (world.web.put("/send/breaks", Reply::page("Short breaks", "<p>Ask for a weekend away.</p>")))
        .put("/send/wheels", Reply::page("Wheels to Learn", "<p>Ask for a seat.</p>"))
        .put("/send/guide.pdf", guide())
        .put("/oak/", Reply::page("SEND at Oak", &link("/oak/guide.pdf", "SEND guide")))
        .put("/oak/guide.pdf", guide())
        .put(
            "/lgo/",
            Reply::page("SEND decisions", &decisions.iter().map(|to| link(to, "SEND")).collect::<String>()),
        )
        .put(&decisions[0], decision("Kent County Council (23 000 001)"))
        .put(&decisions[1], decision("Kingston upon Hull City Council (23 000 002)"));
    world.crawl();
    world
}

fn names(world: &World, filter: &[&str]) -> Vec<String> {
    let rows = world.json(&[&["export"], filter].concat());
    let name = |row: &Value| {
        let (site, url) = (row["site"].as_str().unwrap(), row["url"].as_str().unwrap());
        format!("{site}/{}", url.rsplit('/').next().unwrap())
    };
    let mut names: Vec<_> = rows.iter().map(name).collect();
    names.sort();
    names
}

/// A copy of a part of the harvest that knows only what the feed has told it.
struct Replica {
    filter: &'static [&'static str],
    seq: u64,
    rows: BTreeMap<String, Value>,
}

impl Replica {
    fn catch_up(&mut self, world: &World) {
        let keyed = |mut row: Value| {
            row["last_checked"].take();
            (format!("{} {}", row["site"], row["url"]), row)
        };
        for row in world.json(&[&["export", "--after", &self.seq.to_string()], self.filter].concat()) {
            self.seq = row["seq"].as_u64().unwrap();
            self.rows.extend([keyed(row)]);
        }
        self.rows.retain(|_, row| row["state"] == "live");
        let export = world.json(&[&["export"], self.filter].concat());
        assert_eq!(self.rows, export.into_iter().map(keyed).collect(), "{:?}", self.filter);
    }
}

#[test]
fn rows_and_chunks_say_whose_they_are_and_equal_texts_share_a_hash() {
    let world = county();
    let mut row = world.row("/send/breaks");
    assert_eq!(
        json!(["site_name", "site_kind", "la_code", "gss_code", "tags", "topics"].map(|field| &row[field])),
        json!(["Council a", "council", "886", "E10000016", ["south-east"], ["short_breaks"]])
    );
    let (ours, theirs) = (world.row("/send/guide.pdf"), world.row("/oak/guide.pdf"));
    assert_eq!((&theirs["urn"], &theirs["text_hash"]), (&json!("100001"), &ours["text_hash"]));
    assert!(ours["text_hash"].is_string() && ours["text_hash"] != row["text_hash"]);

    let chunk = world.json(&["export", "--chunks", "--topic", "short_breaks"]).remove(0);
    let fields = row.as_object_mut().unwrap();
    fields.retain(|name, _| name != "text" && name != "page_starts");
    assert!(fields.iter().all(|(name, value)| chunk.get(name) == Some(value)), "{chunk}");
    assert!(chunk.get("page_starts").is_none());
}

#[test]
fn an_authority_takes_in_its_schools_and_its_decisions() {
    let world = county();
    let kent = ["a/", "a/breaks", "a/guide.pdf", "a/wheels", "lgo/23-000-001", "oak/", "oak/guide.pdf"];
    for name in ["886", "a", "e10000016", "Kent County Council", "KENT"] {
        assert_eq!(names(&world, &["--authority", name]), kent, "{name}");
    }
    assert_eq!(names(&world, &["--authority", "hull"]), ["lgo/23-000-002"]);
    assert_eq!(names(&world, &["--authority", "886", "--kind", "School"]), ["oak/", "oak/guide.pdf"]);
    assert_eq!(names(&world, &["--authority", "886", "--type", "ombudsman-decision"]), ["lgo/23-000-001"]);
    assert_eq!(names(&world, &["--topic", "Short breaks"]), ["a/breaks"]);
    assert!(world.stderr(&["export", "--authority", "Atlantis"], 2).contains("no authority `Atlantis`"));
    assert!(world.stderr(&["export", "--topic", "buses"], 2).contains("transport"));
}

#[test]
fn a_replica_follows_changes_to_the_allowlist_and_the_topic_words() {
    let world = county();
    let filters: [&[&str]; 4] =
        [&[], &["--authority", "886"], &["--topic", "transport"], &["--topic", "short_breaks"]];
    let mut replicas = filters.map(|filter| Replica { filter, seq: 0, rows: BTreeMap::new() });
    replicas.iter_mut().for_each(|replica| replica.catch_up(&world));
    let untouched = world.row("/lgo/")["seq"].clone();

    list(&world, &COUNCIL.replace("south-east", "pilot"), "la_code = \"887\"");
    world.settings("topics = \"topics.toml\"");
    std::fs::write(
        world.path("topics.toml"),
        "transport = [\"wheels to learn\"]\nignored = [\"short breaks\"]",
    )
    .unwrap();
    let totals = world.crawl_after(1).report.totals;
    replicas.iter_mut().for_each(|replica| replica.catch_up(&world));
    assert_eq!(replicas.each_ref().map(|replica| replica.rows.len()), [9, 5, 1, 0]);
    assert_eq!((totals.changed, &world.row("/lgo/")["seq"]), (0, &untouched));

    world.crawl_after(1);
    assert_eq!(world.stdout(&["export", "--after", &replicas[0].seq.to_string()]), "");
    std::fs::write(world.path("topics.toml"), "\ntravel = [\"bus\"]").unwrap();
    assert!(world.stderr(&["crawl"], 2).contains("topics.toml:2: `travel` is not a topic"));
}

#[test]
fn coverage_counts_each_councils_topics_and_names_those_that_are_missing() {
    let world = county();
    let councils = world.json(&["coverage", "--json"]);
    let [council] = &councils[..] else { panic!("{councils:?}") };
    let (topics, missing) = (&council["topics"], council["missing"].as_array().unwrap());
    assert_eq!(
        json!([
            council["site"],
            council["held"],
            topics["short_breaks"],
            topics["transport"],
            council["is_small"]
        ]),
        json!(["a", 4, 1, 0, true])
    );
    assert!(missing.contains(&json!("transport")) && !missing.contains(&json!("short_breaks")));
    assert!(world.stdout(&["coverage"]).contains("small; missing"));
    assert_eq!(world.json(&["coverage", "--json", "--site", "lgo"])[0]["topics"]["disagreements"], 2);
    assert!(world.stderr(&["coverage", "--site", "b"], 2).contains("no site `b`"));

    let console = Console::start(&world, &[]);
    assert_eq!(console.texts("/coverage", "tbody th a"), ["Council a"]);
    assert_eq!(console.texts("/coverage", "td.bad").len(), missing.len());
}

#[test]
fn a_text_is_about_what_its_name_says_and_what_its_prose_dwells_on() {
    let finder = TopicFinder::new(TopicWords::default()).unwrap();
    let topics = |name: &str, text: &str| finder.topics(name, text).iter().collect::<Vec<_>>();
    let filler = "We are glad to help. ".repeat(300);
    assert_eq!(topics("Education, health and care plans", ""), [Topic::EhcPlans]);
    assert_eq!(
        topics("Getting there", "A taxi or a minibus comes. Ask the transport team, or your GP."),
        [Topic::Transport]
    );
    assert_eq!(topics("Uniform", &format!("{filler} A taxi, a minibus or other transport.")), []);
    let criteria =
        "Looked after and previously looked after children come first. A foster brother is a sibling. ";
    assert_eq!(topics("Admissions policy", &criteria.repeat(3)), []);
    assert_eq!(topics("Looked after children", criteria), [Topic::SocialCare]);
    assert_eq!(topics("Contents", &"- [Transport](https://example.org/)\n".repeat(5)), []);
}
