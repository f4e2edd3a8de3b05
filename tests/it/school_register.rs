//! `allowlist import-schools`.

use std::fs;

use gleaner::config::{Allowlist, Site};

use crate::harness::{World, site};

const REGISTER: &str = "\
URN,LA (code),LA (name),EstablishmentName,TypeOfEstablishment (name),EstablishmentStatus (name),SchoolWebsite
100001,886,Kent,St Thomas à Becket,Community special school,Open,www.becket.example.org
100002,886,Kent,Hill Infants,Community school,\"Open, but proposed to close\",http://http://hill.example.org/#home
100003,886,Kent,Hill Juniors,Community school,Open,https://www.hill.example.org
100004,886,Kent,Old School,Community school,Closed,old.example.org
100005,886,Kent,New School,Free schools special,Proposed to open,new.example.org
100006,801,\"Bristol, City of\",Quiet School,Community school,Open,
100007,801,\"Bristol, City of\",Mail School,Community school,Open,office@mail.example.org
100008,801,\"Bristol, City of\",Inside School,Community school,Open,http://127.0.0.1/
100009,801,\"Bristol, City of\",Quay School,Academy special converter,Open, sites.google.com/quay
";

fn import(world: &World, register: impl AsRef<[u8]>, filters: &[&str]) -> String {
    fs::write(world.path("register.csv"), register).unwrap();
    world.stdout(&[&["allowlist", "import-schools", "register.csv"], filters].concat())
}

fn schools(world: &World) -> Vec<String> {
    let sites = Allowlist::load(&world.path("sites.toml")).unwrap().sites;
    sites[1..].iter().map(|site| format!("{} {} {}", site.id, site.name, site.start[0])).collect()
}

#[test]
fn open_schools_with_a_website_are_taken_once_and_the_rest_explained() {
    let world = World::new();
    let said = import(&world, REGISTER, &[]);
    let expected = [
        "school-100001 St Thomas à Becket https://www.becket.example.org/",
        "school-100002 Hill Infants http://hill.example.org/",
        "school-100009 Quay School https://sites.google.com/quay",
    ];
    assert_eq!(schools(&world), expected);
    for reason in [
        "2: not open",
        "1: no website\n  100006",
        "2: website is not a public",
        "1: website is listed for another",
    ] {
        assert!(said.contains(reason), "{reason} is not in {said}");
    }
    assert!(fs::read_to_string(world.path("sites.toml")).unwrap().contains("drive.google.com"));

    let later =
        REGISTER.replace("www.becket", "www.thomas").replace("\"Open, but proposed to close\"", "Closed");
    let said = import(&world, later, &[]);
    assert!(
        said.contains("Added 0 of 9")
            && said.contains("another website\n  100001")
            && said.contains("no longer open\n  100002"),
        "{said}"
    );
    assert_eq!(schools(&world), expected);
}

#[test]
fn schools_carry_their_authority_urn_and_type_and_listed_ones_are_filled_in() {
    let world = World::new();
    let school = |id, start, more| site(id, start, more).replace("council", "school");
    world.allowlist(
        &[
            site("kent", "https://example.org/", "la_code = \"886\"\ngss_code = \"E10000016\""),
            school("becket", "http://becket.example.org", "# listed by hand"),
            school("school-100002", "http://hill.example.org/", "school_type = \"Our own word\""),
        ]
        .concat(),
    );
    assert!(import(&world, REGISTER, &[]).contains("Added 1 of 9 schools, with codes and types for 2"));
    let sites = Allowlist::load(&world.path("sites.toml")).unwrap().sites;
    let facts = |site: &Site| {
        [&site.urn, &site.la_code, &site.gss_code, &site.school_type]
            .map(|fact| fact.as_deref().unwrap_or("-"))
            .join(" ")
    };
    assert_eq!(
        sites[1..].iter().map(facts).collect::<Vec<_>>(),
        [
            "100001 886 E10000016 Community special school",
            "100002 886 E10000016 Our own word",
            "100009 801 - Academy special converter"
        ]
    );
    assert!(!import(&world, REGISTER, &[]).contains("Saved"));
}

#[test]
fn filters_take_codes_names_and_words_and_a_slip_is_refused() {
    let world = World::new();
    let taken = |filters: &[&str]| {
        import(&world, REGISTER, &[filters, &["--dry-run"]].concat()).matches("[[site]]").count()
    };
    assert_eq!(taken(&["--authority", "886"]), 2);
    assert_eq!(taken(&["--authority", "bristol"]), 1);
    assert_eq!(taken(&["--type", "Special"]), 2);
    assert_eq!(taken(&["--authority", "Kent", "--type", "special"]), 1);
    assert!(
        world
            .stderr(&["allowlist", "import-schools", "register.csv", "--authority", "Knet"], 2)
            .contains("`Knet`")
    );
    assert_eq!(schools(&world), [""; 0]);
}

#[test]
fn the_register_reads_the_same_however_it_was_saved() {
    let world = World::new();
    let read = |register: &[u8]| import(&world, register, &["--dry-run"]);
    let delimited = |by: &str| {
        REGISTER.replace(", ", "\0").replace(',', by).replace("\0s", &format!("{by}s")).replace('\0', ", ")
    };
    let utf_16: Vec<u8> =
        format!("\u{feff}{}", delimited("\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [
        encoding_rs::WINDOWS_1252.encode(REGISTER).0.into_owned(),
        utf_16,
        format!("sep=;\r\n{}", delimited(";").replace('\n', "\r\n")).into(),
        format!("\u{feff}Schools in England,,\n,,\n{REGISTER},,,,,,\n").into(),
        REGISTER.replace("\n100001", "\n\"100,001\"").replace("\n100002", "\n100002.0").into(),
    ] {
        assert_eq!(read(&saved), read(REGISTER.as_bytes()));
    }
}

#[test]
fn another_file_is_refused_by_what_it_lacks() {
    let world = World::new();
    for (text, lack) in [
        ("a,b\n1,2", "no row of headings"),
        (&REGISTER.replace("SchoolWebsite", "Phone"), "no `SchoolWebsite`"),
    ] {
        fs::write(world.path("register.csv"), text).unwrap();
        assert!(world.stderr(&["allowlist", "import-schools", "register.csv"], 2).contains(lack));
    }
}

#[test]
#[ignore = "reads the public samples"]
fn real_registers_are_imported_without_a_mistake() {
    let world = World::new();
    let real = |name| import(&world, fs::read(crate::shared(name)).unwrap(), &[]);
    assert!(real("samples/gias/gias-133col-cp1252.csv").contains("Added 2 of 4"));
    assert!(schools(&world)[1].contains("St Thomas à Becket"));
    assert!(real("samples/gias/gias-139col-utf8.csv").contains("Added 34 of 40"));
    assert!(world.stdout(&["allowlist", "check"]).contains("Mistakes: 0"));
}

#[test]
fn a_row_that_cannot_be_read_is_named_by_its_line_whatever_ends_the_lines() {
    let world = World::new();
    for ending in ["\n", "\r\n", "\r"] {
        let said = import(&world, REGISTER.replace("100003", "?").replace('\n', ending), &["--dry-run"]);
        assert!(said.contains("line 4"), "{said}");
    }
}
