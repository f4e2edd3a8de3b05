//! The report of each run, and its way to a real mail server.

use gleaner::practice::{Reply, link};

use crate::harness::mail::MailServer;
use crate::harness::tls::Authority;
use crate::harness::{NO_DELAY, World, site};

fn world_mailing(mail: &MailServer) -> World {
    let world = World::new();
    world.settings(&format!("{NO_DELAY}\n{}", mail.settings("")));
    world.section_of(3);
    world
}

#[test]
fn a_quiet_night_is_reported_too() {
    let server = MailServer::start(None);
    let world = world_mailing(&server);
    let counts = &world.json(&["crawl", "--json"])[0];
    assert_eq!(
        (&counts["run"], &counts["requests"], &counts["new"], &counts["blocked"]),
        (&1.into(), &6.into(), &4.into(), &0.into())
    );
    let [mail] = &server.mail()[..] else { panic!("one email for each run") };
    assert_eq!(mail.subject, "gleaner run 1: all well; 0 blocked (0 new); 4 new, 0 changed, 0 gone");
    assert_eq!(mail.recipients, ["team@example.org", "ops@example.org"]);
    assert!(mail.part("text/plain").contains("Nothing was blocked"));
    assert!(world.path("data/reports/run-1/report.html").exists());
}

#[test]
fn new_blocks_are_listed_and_standing_ones_counted_with_robots_apart_from_walls() {
    let server = MailServer::start(None);
    let world = world_mailing(&server);
    world
        .web
        .put("/robots.txt", Reply::text("User-agent: *\nDisallow: /send/p0"))
        .put("/send/p1", Reply::status(403));
    world.stdout(&["crawl"]);
    world.section_of(8);
    world.web.put("/send/p1", Reply::status(403)).put("/send/p2", Reply::status(403));
    world.stdout(&["crawl"]);
    let mail = &server.mail()[1];
    assert!(mail.subject.contains("3 blocked (1 new)"));
    for body in [mail.part("text/plain"), mail.part("text/html")].map(str::to_lowercase) {
        let places = [
            "to do",
            "new: forbidden",
            "ask the web team",
            "/send/p2",
            "refused by their servers (1)",
            "blocked by robots.txt (1)",
        ];
        assert!(!body.contains("/send/p1"), "{body}");
        assert!(places.map(|part| body.find(part).unwrap()).is_sorted(), "{body}");
    }
    assert_eq!(mail.part("text/csv").lines().count(), 4);
    let first = &world.json(&["report", "--run", "1", "--json"])[0];
    assert_eq!(first["blocked"].as_array().unwrap().len(), 2);
    assert!(
        ["site", "url", "reason", "detail", "since"]
            .iter()
            .all(|field| first["blocked"][0][field].is_string())
    );
}

#[test]
fn a_block_clears_only_after_a_successful_check() {
    let world = World::new();
    world.section_of(1);
    world.web.put("/send/p0", Reply::status(403));
    world.crawl();
    world.web.put("/robots.txt", Reply::status(500));
    assert!(world.crawl().report.cleared.is_empty());
    world.web.put("/robots.txt", Reply::status(404));
    world.pages(&["/send/p0"]);
    assert_eq!(world.crawl().report.cleared.len(), 2);
    assert!(world.stdout(&["report"]).contains("was: Forbidden"));
    assert!(world.crawl().report.cleared.is_empty());
}

#[test]
fn the_report_says_what_changed_and_by_how_much() {
    let world = World::new();
    world.section_of(2);
    world.crawl();
    world
        .web
        .put("/send/p0", Reply::page("A page", "<p>This is /send/p0 and nothing more.</p>"))
        .put("/send/p1", Reply::status(410));
    world.crawl();
    let text = world.stdout(&["report"]);
    assert!(
        ["0 new, 1 changed, 1 gone", "page, +2 -2 words", "page, removed"]
            .iter()
            .all(|part| text.contains(part)),
        "{text}"
    );
}

#[test]
fn an_undelivered_report_waits_in_the_outbox() {
    let server = MailServer::start(None);
    let world = world_mailing(&server);
    server.refuse(true);
    assert!(world.stderr(&["crawl"], 1).contains("not just now"));
    assert_eq!(world.live().len(), 4);
    server.refuse(false);
    world.stdout(&["crawl"]);
    server.refuse(true);
    world.stderr(&["crawl"], 1);
    world.stderr(&["report", "--send"], 1);
    server.refuse(false);
    world.stdout(&["report", "--send"]);
    world.stdout(&["report", "--send"]);
    let runs: Vec<String> = server.mail().iter().map(|mail| mail.subject[..13].to_owned()).collect();
    assert_eq!(runs, ["gleaner run 1", "gleaner run 2", "gleaner run 3"]);
}

#[test]
fn the_password_is_sent_only_after_starttls_to_a_trusted_server() {
    let authority = Authority::new();
    let server = MailServer::start(Some(&authority));
    let world = World::new();
    world.section_of(0);
    std::fs::write(world.path("ca.pem"), authority.root()).unwrap();
    let crawl = |trust: &str, server: &MailServer| {
        world.settings(&format!(
            "{trust}\n{NO_DELAY}\n{}username = \"crawler\"",
            server.settings("?tls=required")
        ));
        world.command(&["crawl"]).env("GLEANER_SMTP_PASSWORD", "s3cret").output().unwrap().status.code()
    };
    let without_tls = MailServer::start(None);
    assert_eq!((crawl("", &without_tls), crawl("", &server)), (Some(1), Some(1)));
    assert!(without_tls.mail().is_empty() && server.mail().is_empty());
    assert_eq!(crawl("extra_certificates = \"ca.pem\"", &server), Some(0));
    assert_eq!(
        (server.mail()[0].was_encrypted, server.mail()[0].login.as_deref()),
        (true, Some("crawler s3cret"))
    );
}

#[test]
fn a_run_that_cannot_start_still_emails() {
    let server = MailServer::start(None);
    let world = world_mailing(&server);
    world.start_at("/send/", "exclud = []");
    world.stderr(&["crawl"], 2);
    let [mail] = &server.mail()[..] else { panic!("one email for each run") };
    assert!(mail.subject.contains("FAILED") && mail.part("text/plain").contains("sites.toml:6"));

    world.settings(&format!("[conduct]\ndealy = 1\n{}", server.settings("")));
    world.stderr(&["crawl"], 2);
    assert!(server.mail()[1].part("text/plain").contains("gleaner.toml:3"));
}

#[test]
fn hostile_text_stays_text_in_the_email_and_on_the_terminal() {
    let server = MailServer::start(None);
    let world = world_mailing(&server);
    let title = "&lt;script&gt;alert(1)&lt;/script&gt; \u{1b}[2J";
    world.allowlist(
        &site("-a", &world.web.url("/send/"), "").replace("Council -a", "<b>x</b>\\r\\nBcc: x@example.org"),
    );
    world.web.put("/send/", Reply::page(title, &link("/send/%22><img src=x>", title)));
    world.web.put("/robots.txt", Reply::text("User-agent: *\nDisallow: /send/\"><img"));
    let printed = [world.stdout(&["crawl"]), world.stdout(&["report"]), world.stdout(&["status"])].concat();
    let mail = &server.mail()[0];
    assert!(!["<script>", "<img", "<b>"].iter().any(|tag| mail.part("text/html").contains(tag)));
    assert!(!printed.contains('\u{1b}') && !mail.part("text/plain").contains("\nBcc"));
    assert!(mail.part("text/csv").lines().nth(1).unwrap().starts_with("'-a,"));
}

#[test]
fn the_summary_counts_skipped_links_and_hints_at_why_a_site_gave_nothing() {
    let world = World::new();
    world.settings(NO_DELAY);
    world.hub(&["/bins", "/parking", "https://localoffer.example.org/"]);
    let summary = world.stdout(&["crawl"]);
    assert!(summary.contains("1 unlisted host, 2 out of scope"), "{summary}");
    assert!(summary.contains("its SEND links lead to localoffer.example.org"), "{summary}");
    let status = &world.json(&["status", "--json"])[0];
    assert_eq!((&status["last_run"]["state"], &status["sites"][0]["pages"]), (&"finished".into(), &1.into()));
}
