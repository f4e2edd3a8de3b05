//! `allowlist check`, `add` and `remove`.

mod updates;

use std::fs;

use gleaner::practice::Reply;

use crate::harness::{NO_DELAY, USER_AGENT, World, site};

fn mistakes_in(allowlist: &str) -> String {
    let world = World::new();
    world.allowlist(allowlist);
    let output = world.run(&["allowlist", "check"]);
    let said = String::from_utf8(output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(if said.contains("Mistakes: 0") { 0 } else { 2 }), "{said}");
    said
}

#[test]
fn check_finds_each_kind_of_mistake_with_its_line() {
    let send = site("a", "https://www.example.org/send/", "");
    for (allowlist, mistake) in [
        (
            send.clone() + &site("b", "http://example.org/SEND", ""),
            "sites.toml:7: b: http://example.org/SEND is a duplicate",
        ),
        (send.clone() + &site("b", "https://www.example.org/send/ehcp", ""), "overlaps `a`"),
        (site("b", "https://example.org/", "include = [\"/\"]") + &send, "overlaps `b`"),
        (site("a", "https://example.org/send", "exclude = [\"/se\"]"), "own `exclude` of \"/se\""),
        (site("a", "https://example.org/", "include = [\"/a/b\"]\nexclude = [\"/a\"]"), "does nothing"),
        (
            site("a", "https://example.org/", "exclude = [\"https://example.com/a\"]"),
            "not one of the site's hosts",
        ),
    ] {
        let said = mistakes_in(&allowlist);
        assert!(said.contains(mistake) && said.contains("Mistakes: 1."), "{said}");
    }
}

#[test]
fn sites_may_share_a_host_and_jobs_may_share_pages() {
    let sites = [
        site("a", "https://example.org/send", "exclude = [\"/send/iass\"]"),
        site("b", "https://example.org/sender", ""),
        site("c", "https://example.org/send", "job = \"audit\""),
        site("d", "https://example.org/send/iass", ""),
        site(
            "e",
            "https://example.org/",
            "hosts = [\"*.example.org\"]\nexclude = [\"https://jobs.example.org/\"]",
        ),
        site("f", "https://example.net/joint-offer", "la_code = \"901\""),
        site("g", "https://example.net/joint-offer", "la_code = \"902\""),
    ];
    assert!(mistakes_in(&sites.concat()).contains("Mistakes: 0"));
}

#[test]
fn an_exclusion_is_no_mistake_but_nothing_is_added_on_its_host() {
    let allowlist = site("a", "https://www.example.org/send/", "[[excluded]]\nhost = \"example.org\"");
    assert!(mistakes_in(&allowlist).contains("Mistakes: 0"));
    let world = World::new();
    world.allowlist(&allowlist);
    assert!(world.stderr(&["allowlist", "add", "a", "--host", "*.example.org"], 2).contains("is excluded"));
}

#[test]
fn online_check_tells_dead_moved_blocked_and_not_send_apart() {
    let (world, closed) =
        (World::new(), std::net::TcpListener::bind("127.0.0.3:0").unwrap().local_addr().unwrap());
    let elsewhere = world.server(2);
    world.settings(NO_DELAY);
    let send = || Reply::page("Local Offer", "<p>Help with special educational needs.</p>");
    let moved = |to: &str| Reply::redirect(301, to);
    (world
        .web
        .put("/good", send())
        .put("/new", send())
        .put("/old", moved("/new"))
        .put("/away", moved(&elsewhere.url("/x"))))
    .put("/lost", moved("/"))
    .put("/", Reply::page("Council", "<p>Welcome.</p>"))
    .put("/bins", Reply::page("Bins", "<p>Send us a message about bins.</p>"))
    .put("/forbidden", Reply::status(403))
    .put("/robots.txt", Reply::text("User-agent: *\nDisallow: /private"));
    let expected = [
        ("/good", "ok"),
        ("/", "ok"),
        ("/old", "moved"),
        ("/away", "moved"),
        ("/lost", "dead"),
        ("/missing", "dead"),
        ("/bins", "not_send"),
        ("/forbidden", "blocked"),
        ("/private", "blocked"),
    ];
    let sites: String =
        (0..).zip(expected).map(|(n, (path, _))| site(&format!("s{n}"), &world.web.url(path), "")).collect();
    world.allowlist(&(sites + &site("closed", &format!("http://{closed}/send"), "")));

    let rows = world.json(&["allowlist", "check", "--online", "--json"]);
    let verdicts: Vec<_> = rows.iter().map(|row| row["verdict"].as_str().unwrap()).collect();
    assert_eq!(verdicts, [&expected.map(|(_, verdict)| verdict)[..], &["dead"]].concat());
    assert!(rows[2]["command"].as_str().unwrap().contains(&format!("s2 --start {}", world.web.url("/new"))));
    assert!(elsewhere.log().is_empty());
    for logged in world.web.log() {
        assert!(
            logged.request.header("user-agent") == Some(USER_AGENT) && logged.request.target != "/private"
        );
    }
}

const WITH_COMMENTS: &str = "# Our sites\n\n[[site]] # first\nid = \"a\"\nname = \"A\"\nkind = \"council\"\n\
    start = [\n    \"https://example.org/old\", # checked\n]\n\n# Second\n[[site]]\nid = 'b'\nname = 'B'\n\
    kind = 'school'\nstart = ['https://example.com/']\n# The end\n";

#[test]
fn add_keeps_comments_order_and_line_endings() {
    let world = World::new();
    world.allowlist(&WITH_COMMENTS.replace('\n', "\r\n"));
    let add = |line: &str| {
        world.stdout(&[&["allowlist", "add"], &line.split(' ').collect::<Vec<_>>()[..]].concat())
    };
    add("a --start https://example.org/new --replacing https://example.org/old");
    add("A --start https://example.org/kb5/x/home.page?id=1");
    add("b --host offer.example.com");
    add("c --name C\"\n[x] --kind organisation --start https://example.net/");
    let expected = WITH_COMMENTS
        .replace("old\", # checked\n]", "new\", # checked\n    \"https://example.org/kb5/x/home.page?id=1\",\n]\ndocument_hosts = [\"search3.openobjects.com\"]")
        .replace("com/']\n", "com/']\nhosts = [\"offer.example.com\"]\n");
    let text = fs::read_to_string(world.path("sites.toml")).unwrap();
    assert!(text.starts_with(&expected.replace('\n', "\r\n")), "{text}");
    assert!(world.stdout(&["allowlist", "check"]).contains("Sites: 3. Mistakes: 0"));
}

#[test]
fn add_refuses_a_mistake_and_changes_nothing() {
    let world = World::new();
    world.allowlist(WITH_COMMENTS);
    for (line, complaint) in [
        ("c --name C --kind school --start https://www.example.com", "duplicate"),
        ("b --name B --kind school --start https://example.net", "listed already"),
        ("c/d --name C --kind school --start https://example.net", "cannot be a site's id"),
        ("c --start https://example.net", "give --name"),
        ("a --start example.net", "not a URL"),
        ("a --start https://example.org/a --replacing https://example.org/b", "not a start URL"),
    ] {
        let said =
            world.stderr(&[&["allowlist", "add"], &line.split(' ').collect::<Vec<_>>()[..]].concat(), 2);
        assert!(said.contains(complaint), "{said}");
    }
    assert_eq!(fs::read_to_string(world.path("sites.toml")).unwrap(), WITH_COMMENTS);
}

#[test]
fn remove_takes_out_one_site_and_its_own_comment() {
    let world = World::new();
    let excluded = "\n[[excluded]]\nhost = 'example.net'\n";
    let after_removing = |id| {
        world.allowlist(&(WITH_COMMENTS.to_owned() + excluded).replace('\n', "\r\n"));
        world.stdout(&["allowlist", "remove", id]);
        fs::read_to_string(world.path("sites.toml")).unwrap().replace("\r\n", "\n")
    };
    let (first, second) = WITH_COMMENTS.split_at(WITH_COMMENTS.find("# Second").unwrap());
    assert_eq!(after_removing("A"), format!("# Our sites\n\n{second}{excluded}"));
    assert_eq!(after_removing("b"), format!("{first}# The end\n{excluded}"));
    assert!(world.stderr(&["allowlist", "remove", "b"], 2).contains("no site `b`"));
}
