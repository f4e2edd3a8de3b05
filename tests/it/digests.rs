//! What the email leads with, and how long it gets.

use gleaner::estate::TroubledUrl;
use gleaner::practice::{Reply, link};
use gleaner::report::{ChangeTag, Digest, Report};

use crate::harness::World;
use crate::harness::mail::MailServer;
use crate::todo::{councils, publish, send_page, take_down};

#[test]
fn sums_deadlines_and_policies_come_before_news_each_with_its_sentence() {
    let world = World::new();
    let nights = [
        [
            "The fair is on 3 May and costs £2.",
            "We are glad to help.",
            "The charge is £562 a year.",
            "Appeal within 20 working days.",
            "We review this.",
        ],
        [
            "The fair is on 9 June and costs £5, with many more stalls than before.",
            "We are happy to help.",
            "The charge is £990 a year.",
            "Appeal within 10 working days.",
            "We review this often.",
        ],
    ];
    let pages = [
        ("news/fair", "the fair"),
        ("help", "help"),
        ("buses", "buses"),
        ("appeals", "appeals"),
        ("rules", "our inclusion policy"),
    ];
    world.web.put(
        "/send/",
        send_page("it all", &pages.map(|(path, name)| link(&format!("/send/{path}"), name)).concat()),
    );
    let mut report = None;
    for (opening, sentences) in ["Welcome.", "Hello."].into_iter().zip(nights) {
        for ((path, name), sentence) in pages.iter().zip(sentences) {
            let opening = if *path == "buses" { opening } else { "Welcome." };
            world.web.put(
                &format!("/send/{path}"),
                send_page(name, &format!("<p>{opening} {sentence} Ask us for more.</p>")),
            );
        }
        report = Some(world.crawl_after(1).report);
    }
    let report = report.unwrap();
    let tags: Vec<_> = report.sites[0].changes.iter().map(|change| change.matters.first().copied()).collect();
    assert_eq!(
        tags,
        [
            Some(ChangeTag::Money),
            Some(ChangeTag::Deadline),
            Some(ChangeTag::Policy),
            None,
            Some(ChangeTag::News)
        ]
    );
    let text = Digest::new(&report).unwrap().text;
    let parts = [
        "Now \"The charge is £990 a year.\" Was \"…charge is £562 a year.\"",
        "Appeal within 10 working days.",
        "The fair is on 9 June",
    ];
    assert!(
        parts.map(|part| text.find(part).unwrap_or_else(|| panic!("no {part} in {text}"))).is_sorted(),
        "{text}"
    );

    let (money, diff) =
        (&report.sites[0].changes[0], &world.json(&["diff", &world.web.url("/send/buses"), "--json"])[0]);
    assert_eq!(
        (&diff["words_added"], &diff["words_removed"]),
        (&money.words_added.into(), &money.words_removed.into())
    );
}

#[test]
fn an_ordinary_night_for_153_councils_fits_in_80_lines() {
    let world = World::new();
    let servers = councils(&world, 153);
    servers.iter().step_by(3).for_each(|server| _ = server.put("/send/schools", Reply::status(403)));
    servers.iter().step_by(20).for_each(|server| take_down(server));
    world.crawl();
    for (place, server) in servers.iter().enumerate() {
        let path = ["/send/money", "/send/transport"][place % 2];
        server.put(path, send_page(&path[6..], &format!("<p>The charge is £{place} a term.</p>")));
    }
    servers[1..4].iter().for_each(|server| _ = server.put("/send/appeals", Reply::status(403)));
    servers[30..39].iter().for_each(|server| _ = server.put("/send/appeals", Reply::status(404)));
    publish(&servers[9], "/send/");
    let report = world.crawl_after(1).report;
    let text = Digest::new(&report).unwrap().text;
    assert!(text.lines().count() <= 80, "{text}");
    assert_eq!((report.todo.len(), text.matches("down for a day").count()), (8, 8), "{text}");
    assert!(
        text.contains("3 new; 1 cleared")
            && text.contains("s151 1")
            && text.matches("The charge is").count() >= 10,
        "{text}"
    );

    // Standing blocks give way, however many sites have them.
    let mut crowded = report.clone();
    let standing = report
        .blocked
        .iter()
        .find(|entry| !entry.new && entry.reason == gleaner::store::Trouble::Forbidden)
        .unwrap();
    crowded.blocked.extend((0..153).map(|number| TroubledUrl {
        site: format!("a-council-with-a-long-name-{number}"),
        ..standing.clone()
    }));
    assert!(Digest::new(&crowded).unwrap().text.lines().count() <= 80);
    assert!(world.stdout(&["report", "--all"]).matches("The charge is").count() > 140);
}

#[test]
fn no_night_makes_an_email_of_a_megabyte() {
    let (world, server) = (World::new(), MailServer::start(None));
    take_down(&councils(&world, 1)[0]);
    let mut report: Report = world.crawl().report;
    let (entry, task) = (report.blocked[0].clone(), report.todo[0].clone());
    let long = "é<\"=".repeat(1000);
    let entry = |number: usize| TroubledUrl {
        url: format!("{}{number}{long}", entry.url),
        detail: long.clone(),
        new: true,
        ..entry.clone()
    };
    report.blocked = (0..600).map(entry).collect();
    report.todo =
        vec![
            gleaner::estate::TodoItem { detail: long.clone(), command: Some("<".repeat(2000)), ..task };
            600
        ];
    report.warnings = vec![long.clone(); 100];
    gleaner::store::Store::open(&world.path("data")).unwrap().replace_report(report.run, &report).unwrap();
    world.settings(&server.settings(""));
    world.stdout(&["report", "--send"]);
    let mail = &server.mail()[0];
    assert!(mail.bytes < 1_000_000, "{}", mail.bytes);
    assert!(
        mail.part("text/plain").contains("600 sites need a person")
            && mail.part("text/csv").contains("too long for an email")
    );
}
