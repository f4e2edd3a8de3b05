//! The shipped list, and `allowlist update`.

use std::collections::BTreeMap;
use std::fs;

use gleaner::config::{Allowlist, Site, SiteKind};

use crate::harness::{IDENTITY, World, site};

const COUNCILS: &str = include_str!("../../../src/maintain/first_release/councils.toml");
const NATIONAL: &str = include_str!("../../../src/maintain/first_release/national.toml");

fn sites_in(path: &std::path::Path) -> BTreeMap<String, Site> {
    let sites = Allowlist::load(path).unwrap().sites.into_iter();
    sites.map(|site| (site.id.clone(), Site { listed_at: None, ..site })).collect()
}

fn shipped() -> BTreeMap<String, Site> {
    sites_in(concat!(env!("CARGO_MANIFEST_DIR"), "/allowlist").as_ref())
}

fn starts(site: &Site) -> Vec<&str> {
    site.start.iter().map(url::Url::as_str).collect()
}

#[test]
fn the_shipped_list_has_each_councils_codes_and_domain_and_the_law_as_it_stands() {
    let sites = shipped();
    let councils: Vec<_> = sites.values().filter(|site| site.kind == SiteKind::Council).collect();
    for council in &councils {
        assert!(council.la_code.is_some() && council.gss_code.is_some() && council.region.is_some());
        let domain = &council.hosts[0];
        assert!(
            domain.covers_subdomains && council.start.iter().any(|home| domain.matches(home)),
            "{}",
            council.id
        );
        let is_on_open_objects = council.start.iter().any(|start| start.path().starts_with("/kb5/"));
        assert!(!is_on_open_objects || !council.document_hosts.is_empty(), "{}", council.id);
    }
    assert_eq!(councils.iter().filter(|council| council.start.len() > 1).count(), 148);
    assert!(
        !sites.values().flat_map(starts).any(|start| start.ends_with("/enacted") || start.ends_with("/made"))
    );
}

#[test]
fn an_untouched_first_release_becomes_the_shipped_list() {
    let world = World::new();
    fs::write(world.path("gleaner.toml"), IDENTITY).unwrap();
    fs::create_dir(world.path("allowlist")).unwrap();
    fs::write(world.path("allowlist/councils.toml"), COUNCILS).unwrap();
    fs::write(world.path("allowlist/national.toml"), NATIONAL.replace('\n', "\r\n")).unwrap();
    let preview = world.stdout(&["allowlist", "update", "--dry-run"]);
    assert!(preview.contains("changed    care-act-2014: start") && preview.contains("new        cerebra"));
    assert_eq!(world.path("allowlist").read_dir().unwrap().count(), 2);

    world.stdout(&["allowlist", "update"]);
    assert_eq!(format!("{:#?}", sites_in(&world.path("allowlist"))), format!("{:#?}", shipped()));
    assert!(!fs::read_to_string(world.path("allowlist/national.toml")).unwrap().contains("enacted"));
    assert_eq!(world.stdout(&["allowlist", "update"]).trim(), "New sites: 0. Changed: 0. Held back: 0.");
}

#[test]
fn an_update_keeps_edits_and_brings_back_nothing_that_was_removed() {
    let world = World::new();
    let edited = format!("{COUNCILS}\n{NATIONAL}")
        .replace("\"NHS: learning disabilities\"", "\"Our name\"")
        .replace(
            "[\"https://www.barnet.gov.uk/\"]",
            "[\"https://example.org/barnet\"] # by phone\nla_code = \"999\"",
        )
        .replace("[\"www.essex.gov.uk\"]", "[\n    \"example.org\", # ours\n    \"www.essex.gov.uk\",\n]");
    world.allowlist(&(edited + &site("our-cerebra", "https://cerebra.org.uk/legal-rights", "")));
    world.stdout(&["allowlist", "remove", "bexley"]);
    assert!(world.stdout(&["allowlist", "update"]).contains("held back  cerebra: "));

    let sites = sites_in(&world.path("sites.toml"));
    assert!(["bexley", "bexley-sendiass", "cerebra"].iter().all(|id| !sites.contains_key(*id)));
    assert_eq!((sites["nhs"].name.as_str(), sites["nhs"].start.len()), ("Our name", 3));
    assert_eq!(starts(&sites["barnet"]), ["https://example.org/barnet", starts(&shipped()["barnet"])[0]]);
    assert_eq!(sites["barnet"].la_code.as_deref(), Some("999"));
    assert_eq!(
        sites["essex"].hosts.iter().map(ToString::to_string).collect::<Vec<_>>(),
        ["example.org", "*.essex.gov.uk"]
    );
    let text = fs::read_to_string(world.path("sites.toml")).unwrap();
    assert!(text.contains("# by phone") && text.contains("\"example.org\", # ours\n"));
    assert!(world.stdout(&["allowlist", "check"]).contains("Mistakes: 0"));

    world.stdout(&["allowlist", "remove", "suffolk-sendiass"]);
    assert!(world.stdout(&["allowlist", "update"]).contains("New sites: 0. Changed: 0."));
}

#[test]
fn a_new_workspace_knows_which_edition_it_has() {
    let world = World::new();
    fs::remove_file(world.path("sites.toml")).unwrap();
    world.stdout(&["init"]);
    world.stdout(&["allowlist", "remove", "cerebra"]);
    assert!(world.stdout(&["allowlist", "update"]).contains("New sites: 0. Changed: 0."));
}

#[test]
#[ignore = "reads the public source lists"]
fn every_shipped_address_but_the_ombudsmans_comes_from_the_source_lists() {
    let read = |name| fs::read_to_string(crate::shared(name)).unwrap();
    let sources = read("sources/authorities.csv") + &read("sources/national.csv");
    for site in shipped().values().filter(|site| site.kind != SiteKind::Ombudsman) {
        assert!(
            starts(site).iter().all(|start| sources.contains(start.trim_end_matches('/'))),
            "{}",
            site.id
        );
    }
}
