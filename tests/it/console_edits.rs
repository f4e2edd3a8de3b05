//! With `--edit`, the console's forms do what the commands do. Without it they do nothing.

use gleaner::practice::{Reply, link};

use crate::harness::console::{Answer, Console};
use crate::harness::{World, site};

const COMMENT: &str = "# Agreed with the web team.\n";

/// Site `a` refuses us, `b` has moved to the first server, and `c` links to a file there.
fn estate() -> (World, Console) {
    let world = World::new();
    let [a, b, c] = [2, 3, 4].map(|host| world.server(host));
    a.put("/send/", Reply::html("<title>Just a moment...</title><script>window._cf_chl_opt = {}</script>"));
    b.put("/send/", Reply::redirect(301, &world.web.url("/send/")));
    c.put("/send/", Reply::page("SEND", &link(&world.web.url("/plan.pdf"), "Download the plan (PDF)")));
    let entries = [("a", a), ("b", b), ("c", c)].map(|(id, server)| site(id, &server.url("/send/"), ""));
    world.allowlist(&format!("{COMMENT}{}", entries.concat()));
    world.crawl();
    let console = Console::start(&world, &["--edit"]);
    (world, console)
}

fn listed(world: &World) -> String {
    std::fs::read_to_string(world.path("sites.toml")).unwrap()
}

#[track_caller]
fn assert_done(answer: Answer, said: &str) {
    let told = answer.texts("[role=status], [role=alert]").concat();
    assert!(answer.status == 200 && told.contains(said), "{} {told}", answer.status);
}

#[test]
fn a_maintainer_can_mend_add_and_remove_sites_and_their_comments_stay() {
    let (world, console) = estate();
    let (address, new_start) = (world.web.address().to_string(), world.web.url("/send/"));
    assert_done(
        console.press("/suggestions", "Take documents from", &[]),
        "Council c now takes documents from",
    );
    assert_done(console.press("/", "Start at", &[]), &format!("Council b now starts at {new_start}"));
    assert_done(
        console.press("/edit?site=c", "Save the start", &[("start", " c.invalid/send ")]),
        "https://c.invalid/send",
    );
    let host = [("host", "https://files.invalid/a.pdf"), ("pages", "yes")];
    assert_done(console.press("/edit?site=c", "Add the host", &host), "takes pages from files.invalid");
    let school = [("name", "St \"Mary's\" <b>"), ("kind", "school"), ("start", "school.invalid")];
    assert_done(console.press("/edit", "Add the site", &school), "Added St \"Mary's\" <b>.");
    assert_eq!(console.texts("/site?id=st-marys-b", "h1"), ["St \"Mary's\" <b>"]);
    assert_done(console.press("/edit?site=a", "Yes, remove", &[]), "Removed Council a");
    assert!(console.texts("/site?id=a", ".notice")[0].contains("no longer on the allowlist"));

    let text = listed(&world);
    assert!(text.starts_with(COMMENT) && !text.contains("id = \"a\""), "{text}");
    assert!(
        text.contains(&format!("document_hosts = [\"{address}\"]")) && text.contains(&new_start),
        "{text}"
    );
    world.stdout(&["allowlist", "check"]);
}

#[test]
fn a_maintainer_can_mute_retry_and_exclude() {
    let (world, console) = estate();
    let todo = || console.texts("/", ".todo .name");
    assert_done(console.press("/", "Mute Council b", &[]), "Muted Council b");
    assert_done(console.press("/edit?site=c", "Mute", &[("until", "2099-03-31")]), "2099");
    assert_eq!(todo(), ["Council a"]);
    assert_done(console.press("/site?id=b", "Unmute", &[]), "no longer muted");
    assert_done(console.press("/", "Try it again", &[]), "Lifted 1 hold at Council a");
    assert_done(
        console.press("/edit?site=a", "Yes, exclude", &[("reason", "They asked")]),
        "127.0.0.2 is excluded",
    );
    assert_eq!(todo(), ["Council b"]);
    assert!(listed(&world).contains("reason = \"They asked\""));
}

#[test]
fn a_wrong_value_is_explained_and_changes_nothing() {
    let (world, console) = estate();
    let before = listed(&world);
    for (page, button, typed, said) in [
        ("/edit?site=a", "Save the start", &[("start", "ftp://a.invalid/")][..], "not an http or https URL"),
        ("/edit?site=a", "Save the start", &[("start", "our new page")], "Give a web address"),
        ("/edit?site=a", "Add the host", &[("host", "two hosts")], "is not a host"),
        ("/edit?site=a", "Mute", &[("until", "soon")], "soon"),
        ("/edit?site=a", "Mute", &[("until", "2001-01-01")], "2001"),
        ("/edit?site=a", "Yes, exclude", &[("excluded", "gov.uk")], "every site under gov.uk"),
        ("/edit", "Add the site", &[("name", "A"), ("start", "a.invalid")], "has the id a already"),
        (
            "/edit",
            "Add the site",
            &[("site", "a b"), ("name", "D"), ("start", "d.invalid")],
            "cannot be a site's id",
        ),
        ("/edit", "Add the site", &[("start", "d.invalid")], "Give the site a name"),
    ] {
        let answer = console.press(page, button, typed);
        let told = answer.texts("[role=alert]").concat();
        assert!(answer.status == 400 && told.contains(said), "{typed:?}: {} {told}", answer.status);
        assert!(answer.text().contains(&format!("value=\"{}\"", typed[0].1)), "{typed:?} was not kept");
    }
    for form in
        ["do=accept&site=a&change=allowlist+add+a+--host+x.invalid", "do=remove&site=nobody", "do=what", ""]
    {
        assert_eq!(console.post("/edit", "", form).status, 400, "{form}");
    }
    assert_eq!(listed(&world), before);
}

#[test]
fn edits_are_refused_from_other_origins_by_links_and_without_the_flag() {
    let (world, editor) = estate();
    let (reader, before) = (Console::start(&world, &[]), listed(&world));
    for form in ["do=remove&site=a", "do=exclude&excluded=a.invalid", "do=mute&site=a"] {
        assert_eq!(reader.post("/edit", "", form).status, 403);
        for header in ["Origin: https://example.org", "Origin: null", "Sec-Fetch-Site: same-site"] {
            assert_eq!(editor.post("/edit", &format!("{header}\r\n"), form).status, 403, "{header}");
        }
        editor.get(&format!("/edit?{form}"));
    }
    assert_eq!((listed(&world), reader.texts("/", ".todo .name").len()), (before, 3));
    for target in reader.all_pages() {
        assert!(reader.texts(&target, "[action='/edit'], [href^='/edit']").is_empty(), "{target}");
    }
}

#[test]
fn edits_sent_at_once_are_all_kept() {
    let world = World::new();
    let console = Console::start(&world, &["--edit"]);
    let add = |at| {
        console.post("/edit", "", &format!("do=add_site&name=n{at}&kind=school&start=s{at}.invalid")).status
    };
    std::thread::scope(|scope| (0..8).for_each(|at| _ = scope.spawn(move || assert_eq!(add(at), 200))));
    assert_eq!(listed(&world).matches("[[site]]").count(), 9);
}
