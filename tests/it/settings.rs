//! `gleaner.toml` and the allowlist, as people type them.

use gleaner::config::{Allowlist, Config, Every, HostPattern, Job, Security, Site, SiteKind, Source};

use crate::harness::{IDENTITY, World, site};

#[test]
fn a_mistake_names_its_file_line_and_remedy_before_any_request() {
    let world = World::new();
    let good = site("a", &world.web.url("/send/"), "");
    let cases = [
        (
            "[conduct]\ndealy = \"1s\"",
            good.clone(),
            "gleaner.toml:3: unknown key `dealy`. Did you mean `delay`?",
        ),
        ("[conduct]\ndelay = 1", good.clone(), "gleaner.toml:3: 1 is not a length of time"),
        ("", good.repeat(2), "sites.toml:7: duplicate id `a`, first used at sites.toml:1"),
        ("", site("a", "www.example.org/send", ""), "sites.toml:5: `www.example.org/send` is not a URL"),
        (
            "",
            site("a", "http://me:secret@example.org/", ""),
            "sites.toml:5: this URL holds a name or password",
        ),
        (
            "",
            good.replace("council\"", "counsil\""),
            "sites.toml:4: unknown value `counsil`. Did you mean `council`?",
        ),
        (
            "",
            good.clone() + "hosts = [\"*.gov.uk\"]",
            "sites.toml:7: `*.gov.uk` would cover the sites of many",
        ),
        (
            "[conduct]\nsites_at_once = 0",
            good.clone(),
            "gleaner.toml:3: 0 will not do here. Give a whole number",
        ),
        ("", good.replace("Council a", " "), "sites.toml:1: `a` has an empty `name`"),
        (
            "",
            good.clone() + "[[excluded]]\nhost = 'gov.uk'",
            "sites.toml:8: that would cover every site under",
        ),
        ("", good.clone() + "urn = 1.5", "sites.toml:7: 1.5 is not a code"),
        ("", good.replace("\"a\"", "“a”"), "sites.toml:2: this line has curly quotes"),
        ("", good.replace("name =", "#"), "sites.toml:1: `name` is missing"),
    ];
    for (settings, allowlist, complaint) in cases {
        world.settings(settings);
        world.allowlist(&allowlist);
        let said = world.stderr(&["crawl"], 2);
        assert!(said.contains(complaint) && !said.contains("secret"), "{said}");
    }
    std::fs::write(world.path("gleaner.toml"), "data = \"data\"").unwrap();
    assert!(world.stderr(&["crawl"], 2).contains("there is no [identity]"));
    assert_eq!(world.web.connections(), 0);
}

#[test]
fn an_unknown_site_is_a_wrong_call() {
    let world = World::new();
    world.allowlist(&site("kent", &world.web.url("/"), ""));
    assert!(world.stderr(&["crawl", "--site", "knet"], 2).contains("Did you mean `kent`?"));
}

#[test]
fn files_saved_on_windows_read_the_same() {
    let world = World::new();
    world.allowlist(
        &format!("\u{feff}{}", site("a", "HTTPS://WWW.Example.ORG/Send", "hosts = [\"CDN.Example.org\"]"))
            .replace('\n', "\r\n"),
    );
    let allowlist = Allowlist::load(&world.path("sites.toml")).unwrap();
    let hosts: Vec<String> = allowlist.sites[0].all_hosts().map(|host| host.to_string()).collect();
    assert_eq!(hosts, ["www.example.org", "cdn.example.org"]);
}

#[test]
fn an_exclusion_covers_subdomains_and_the_www_twin_but_not_a_shared_suffix() {
    let world = World::new();
    world.allowlist("[[excluded]]\nhost = \"WWW.example.org:8080\"\n[[excluded]]\nhost = \"www.gov.uk\"");
    let exclusions = Allowlist::load(&world.path("sites.toml")).unwrap().exclusions;
    let hosts = ["example.org", "a.b.example.org", "www.gov.uk", "notexample.org", "www.kent.gov.uk"];
    assert_eq!(hosts.map(|host| exclusions.covering(host).is_some()), [true, true, true, false, false]);
}

#[test]
fn a_star_covers_one_bodys_domain_and_nothing_else() {
    let pattern: HostPattern = "*.Example.gov.uk".parse().unwrap();
    let covers = |host: &str| pattern.matches(&format!("https://{host}/").parse().unwrap());
    assert!(["example.gov.uk", "www.example.gov.uk", "a.b.example.gov.uk."].into_iter().all(covers));
    assert!(
        !["notexample.gov.uk", "example.gov.uk.example.org", "www.example.gov.uk:8080"]
            .into_iter()
            .any(covers)
    );
    assert_eq!(pattern.to_string(), "*.example.gov.uk");
    let refused = "* *. *.uk *.com *.gov.uk. *.service.gov.uk *.kent.sch.uk *.github.io *.s3.amazonaws.com \
                   *.sharepoint.com *.127.0.0.1 *.localhost a.*.example.org *example.org *.*.example.org";
    for text in refused.split_whitespace() {
        assert!(text.parse::<HostPattern>().is_err(), "{text}");
    }
    assert!("*.hill.kent.sch.uk".parse::<HostPattern>().is_ok());
}

#[test]
fn a_site_is_all_send_by_its_key_or_its_type() {
    let read = |keys: &str| -> Site {
        toml::from_str(&site("a", "https://example.org/", keys).replace("[[site]]", "")).unwrap()
    };
    for (keys, expected) in [
        ("school_type = 'Academy special converter'", Some(true)),
        ("school_type = 'Special post 16 institution'\nall_send = false", Some(false)),
        ("school_type = 'Community school'", None),
        ("all_send = true", Some(true)),
    ] {
        assert_eq!(read(keys).is_all_send(), expected, "{keys}");
    }
    assert_eq!(read("la_code = 886").la_code, read("la_code = '886'").la_code);
}

fn config(lines: &str) -> Result<Config, gleaner::config::Error> {
    Config::parse(&Source::new("gleaner.toml".as_ref(), format!("{lines}\n{IDENTITY}")))
}

#[test]
fn keywords_numbers_and_times_are_read_however_they_are_typed() {
    let keys = "id = 'a'\nname = 'A'\nkind = 'School '\njob = 'MONITOR'\nevery = 'Week'\nstart = ['https://example.org/']";
    let site: Site = toml::from_str(keys).unwrap();
    assert_eq!((site.kind, site.job, site.every), (SiteKind::School, Job::Monitor, Some(Every::Week)));
    for until in ["'06:00'", "'6am'", "'6.00'", "06:00:00"] {
        let config = config(&format!("[conduct]\nsites_at_once = '4'\n[schedule]\nuntil = {until}")).unwrap();
        assert_eq!(
            (config.sites_at_once, config.schedule.until.unwrap().to_string()),
            (4, "06:00:00".into())
        );
    }
    assert!(config("[schedule]\nuntil = 'Monday 06:00'").is_err());
}

#[test]
fn a_shared_suffix_typed_into_the_file_takes_nothing_out_of_the_harvest() {
    let world = World::new();
    world.allowlist("[[excluded]]\nhost = 'gov.uk'");
    let mut watch = gleaner::config::ExclusionWatch::new(&world.path("sites.toml"));
    assert!(watch.current().covering("www.example.gov.uk").is_none());
}

#[test]
fn mail_to_another_machine_always_needs_tls() {
    let security = |server: &str| {
        let email =
            format!("[email]\nsmtp = \"{server}\"\nfrom = \"a@example.org\"\nto = [\"b@example.org\"]");
        config(&email).ok().map(|config| config.email.unwrap().security)
    };
    assert_eq!(security("smtp://mail.example.org:25"), Some(Security::StartTls));
    assert_eq!(security("smtps://mail.example.org"), Some(Security::Tls));
    assert_eq!(security("smtp://[::1]:2525"), Some(Security::Plain));
    assert_eq!(security("smtp://mail.example.org?tls=opportunistic"), None);
}

#[test]
fn each_job_has_its_own_pace_unless_one_is_set() {
    let delays = |lines| {
        let config = config(lines).unwrap();
        [Job::Harvest, Job::Audit].map(|job| config.conduct(job).delay.as_millis())
    };
    assert_eq!(delays(""), [1000, 5000]);
    assert_eq!(delays("[conduct]\ndelay = \"250ms\""), [250, 250]);
    assert_eq!(delays("[jobs.audit]\ndelay = \"1.5s\""), [1000, 1500]);
}

#[test]
fn an_exclusion_holds_even_in_a_file_with_a_mistake() {
    let world = World::new();
    world.allowlist("[[site]]\nstart = [\"https://example.org/\"\n");
    world.stdout(&["exclude", "example.org"]);
    let mut watch = gleaner::config::ExclusionWatch::new(&world.path("sites.toml"));
    assert!(watch.current().covering("www.example.org").is_some());
    assert!(world.stderr(&["exclude", "gov.uk"], 2).contains("every site under gov.uk"));
}
