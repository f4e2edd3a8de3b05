//! Refusals by the mail server, logging in with a token, and reports that no longer decode.

use crate::harness::mail::MailServer;
use crate::harness::tls::Authority;
use crate::harness::{NO_DELAY, World};

fn mailing() -> (World, MailServer) {
    let (world, server) = (World::new(), MailServer::start(None));
    world.settings(&format!("{NO_DELAY}\n{}", server.settings("")));
    world.section_of(3);
    (world, server)
}

fn deliveries(server: &MailServer) -> Vec<String> {
    server
        .mail()
        .iter()
        .map(|mail| format!("{} {}", &mail.subject[8..13], mail.recipients.join(" ")))
        .collect()
}

#[test]
fn a_refused_recipient_stops_no_other_and_the_next_report_says_so() {
    let (world, server) = mailing();
    server.object(&[("TO:<team@", "550 5.1.1 no such user")]);
    assert!(world.stderr(&["crawl"], 0).contains("did not reach team@example.org"));
    world.stdout(&["crawl"]);
    assert_eq!(deliveries(&server), ["run 1 ops@example.org", "run 2 ops@example.org"]);
    assert!(server.mail()[1].part("text/plain").contains("no such user"));
}

#[test]
fn a_recipient_who_is_put_off_gets_the_report_later_and_nobody_gets_it_twice() {
    let (world, server) = mailing();
    server.object(&[("TO:<team@", "452 4.2.2 mailbox full")]);
    world.stdout(&["crawl"]);
    server.object(&[]);
    world.stdout(&["report", "--send"]);
    assert_eq!(deliveries(&server), ["run 1 ops@example.org", "run 1 team@example.org"]);
}

#[test]
fn a_report_refused_for_good_fails_only_its_own_run() {
    let (world, server) = mailing();
    server.object(&[("Subject: gleaner run 1", "554 5.7.1 looks like spam")]);
    assert!(world.stderr(&["crawl"], 1).contains("looks like spam"));
    assert!(world.stdout(&["status"]).contains("looks like spam"));
    world.stdout(&["crawl"]);
    assert_eq!(world.json(&["status", "--json"])[0]["undelivered_reports"].to_string(), "[]");
    server.object(&[]);
    world.stdout(&["report", "--run", "1", "--send"]);
    assert_eq!(server.mail().len(), 2);
}

#[test]
fn a_token_from_a_command_logs_in_by_xoauth2_after_starttls() {
    let authority = Authority::new();
    let (world, server) = (World::new(), MailServer::start(Some(&authority)));
    std::fs::write(world.path("ca.pem"), authority.root()).unwrap();
    std::fs::write(world.path("token.json"), r#"{"token_type": "Bearer", "access_token": "eyJ0.two"}"#)
        .unwrap();
    let test = |command: &str, status| {
        world.settings(&format!(
            "extra_certificates = \"ca.pem\"\n{}token_command = {command}",
            server.settings("?tls=required")
        ));
        world.stderr(&["report", "--test", "-vv"], status)
    };
    assert!(!test("'echo eyJ0.one'", 0).contains("eyJ0"));
    test("['cat', 'token.json']", 0);
    let logins: Vec<_> =
        server.mail().into_iter().map(|mail| (mail.was_encrypted, mail.login.unwrap())).collect();
    let login = |token| (true, format!("user=crawler@example.org\x01auth=Bearer {token}\x01\x01"));
    assert_eq!(logins, [login("eyJ0.one"), login("eyJ0.two")]);

    let said = test("'echo eyJ0.three; echo expired >&2; exit 3'", 1);
    assert!(said.contains("expired") && !said.contains("eyJ0"), "{said}");
    assert!(test("'echo two words'", 1).contains("neither one token"));
    assert!(test("[]", 2).contains("token_command"));
    server.object(&[("AUTH XOAUTH2", "535 5.7.3 Authentication unsuccessful")]);
    assert!(test("'echo eyJ0.four'", 1).contains("Authentication unsuccessful"));
}

#[test]
fn a_test_email_needs_no_harvest_and_names_a_refused_recipient() {
    let (world, server) = mailing();
    assert!(world.stdout(&["report", "--test"]).contains("team@example.org, ops@example.org"));
    server.object(&[("TO:<ops@", "550 no such user")]);
    assert!(world.stderr(&["report", "--test"], 1).contains("ops@example.org"));
    assert!(server.mail().len() == 2 && !world.path("data").exists());
    world.settings("");
    assert!(world.stderr(&["report", "--test"], 2).contains("[email]"));
}

#[test]
fn a_report_that_is_old_or_damaged_stops_nothing() {
    let newer = "'$.outlook', '$.headline', '$.warnings', '$.todo', '$.muted', '$.suggestions', '$.faults', '$.unread',
                 '$.invocation', '$.last_refusal', '$.sites[0].changes[0].matters', '$.sites[0].changes[0].sentence'";
    for (json, told) in [
        (format!("json_remove(json, {newer})"), "/send/p0"),
        ("substr(json, 1, 900)".to_owned(), "cannot be read"),
    ] {
        let (world, server) = mailing();
        world.stdout(&["crawl"]);
        world.store().execute(&format!("UPDATE report SET json = {json}, delivery = 'waiting'"), []).unwrap();
        assert!(world.stdout(&["report"]).contains(told));
        assert_eq!(world.json(&["report", "--json"])[0]["totals"]["new"], 4);
        world.stdout(&["crawl"]);
        assert_eq!(server.mail().len(), 3);
        world.stdout(&["purge", "127.0.0.1", "--yes"]);
        assert!(!world.stdout(&["report", "--run", "1", "--json"]).contains("127.0.0.1"));
    }
}
