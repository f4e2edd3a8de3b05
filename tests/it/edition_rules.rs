//! Editions are told from look-alikes, and periods and withdrawals are read as publishers write them.

use std::convert::Infallible;

use chrono::NaiveDate;
use gleaner::catalogue::document_type::{DocumentType, Evidence};
use gleaner::catalogue::editions::{Candidate, successors};
use gleaner::catalogue::marks;
use gleaner::catalogue::period::Period;
use gleaner::lifecycle::UrlId;
use gleaner::time::Timestamp;
use url::Url;

/// 300 made-up words. Every `step`th is drawn by `other` and not by `seed`.
fn prose(seed: u64, other: u64, step: usize) -> String {
    let word = |rng: &mut fastrand::Rng| (0..5).map(|_| rng.lowercase()).collect::<String>();
    let [mut own, mut others] = [seed, other].map(fastrand::Rng::with_seed);
    let words = (0..300).map(|place| {
        let usual = word(&mut own);
        if place % step == 0 { word(&mut others) } else { usual }
    });
    words.collect::<Vec<_>>().join(" ") + "."
}

/// One side of a line of the fixture, and its text.
fn side(id: i64, typed: &str, heading: &str, body: &str) -> (Candidate, String) {
    let parts: Vec<&str> = typed.split('~').map(str::trim).collect();
    let part = |place: usize| parts.get(place).copied().filter(|part| !part.is_empty() && *part != "-");
    let title = part(0).unwrap_or_default();
    let (link_text, path) = (part(1).unwrap_or(title), part(2).map_or(format!("{id}.pdf"), str::to_owned));
    let url: Url = format!("https://example.org/{path}").parse().unwrap();
    let text = if body.is_empty() {
        String::new()
    } else {
        format!("# {title}\n\n{}\n\n{body}", part(3).unwrap_or_default())
    };
    let evidence = Evidence { title, link_text, url: &url, text: &text, is_document: !path.ends_with('/') };
    let held = Candidate {
        id: UrlId(id),
        title: title.into(),
        is_document: evidence.is_document,
        document_type: DocumentType::of(&evidence),
        text_hash: None,
        has_period: Period::of(&evidence).is_some(),
        live_since: Some(Timestamp::from_millis(id)),
        link_text: link_text.into(),
        link_heading: heading.into(),
        found_on: None,
        places: vec![UrlId(10)],
        former_places: Vec::new(),
        is_unlinked: false,
        is_filed_away: marks::heads_an_archive(heading) || marks::is_named_as_archived(link_text),
        is_in_force: true,
        url,
    };
    (held, text)
}

/// Whether the first is retired, and whether the second is.
fn judge(place: &str, likeness: &str, first: &str, second: &str) -> [bool; 2] {
    let (old_body, new_body) = match likeness {
        "revised" => (prose(1, 1, 999), prose(1, 2, 15)),
        "rewritten" => (prose(1, 1, 999), prose(1, 2, 2)),
        "other" => (prose(1, 1, 999), prose(3, 2, 999)),
        _ => Default::default(),
    };
    let headings = if ["swap", "both", "apart"].contains(&place) { "" } else { place };
    let (above_old, above_new) = headings.split_once(" / ").unwrap_or((headings, ""));
    let (mut old, new) = (side(1, first, above_old, &old_body), side(2, second, above_new, &new_body));
    match place {
        "swap" => {
            old.0.former_places = std::mem::take(&mut old.0.places);
            (old.0.is_unlinked, old.0.is_in_force) = (true, false);
        }
        "apart" => old.0.places = vec![UrlId(11)],
        _ => {}
    }
    let text_of = |id| Ok::<_, Infallible>(if id == UrlId(1) { &old.1 } else { &new.1 }.clone());
    let today = NaiveDate::from_ymd_opt(2027, 1, 4).unwrap();
    let Ok(found) = successors(vec![old.0, new.0], "Northshire Council", today, text_of);
    [1, 2].map(|id| found.contains_key(&UrlId(id)))
}

#[test]
fn no_look_alike_is_retired_and_nine_in_ten_editions_are() {
    let (mut wrong, mut missed, mut editions, mut pairs) = (Vec::new(), Vec::new(), 0, 0);
    for line in include_str!("fixtures/edition-pairs.txt")
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        let [outcome, place, likeness, first, second] = line.split(" | ").collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let [is_first_retired, is_second_retired] = judge(place, likeness, first, second);
        (pairs, editions) = (pairs + 1, editions + usize::from(outcome == "retire"));
        wrong.extend((is_second_retired || (is_first_retired && outcome == "stay")).then_some(line));
        missed.extend((!is_first_retired && outcome == "retire").then_some(line));
    }
    println!(
        "{pairs} pairs; found {} of {editions}; missed {missed:#?}; wrong {wrong:#?}",
        editions - missed.len()
    );
    assert!(pairs >= 100 && wrong.is_empty() && missed.len() * 10 <= editions);
}

#[test]
fn a_period_is_read_in_its_usual_spellings_and_nothing_else_passes_for_one() {
    for (title, file, text, expected) in [
        ("Transport policy 2026/27", "1.pdf", "", Some("2026-27")),
        ("Transport policy 2026 – 2027", "1.pdf", "", Some("2026-27")),
        ("Travel: 1st September 2026 to 31 August 2027", "1.pdf", "", Some("2026-27")),
        ("Accessibility plan 2024-2027", "1.pdf", "", Some("2024-27")),
        ("Keeping children safe in education 2025", "1.pdf", "", Some("2025")),
        ("", "SENDPolicy202627.pdf", "", Some("2026-27")),
        ("Oak School", "1.pdf", "# Oak School\n\nSEND Policy\n\n26-27", Some("2026-27")),
        (
            "Travel",
            "travel",
            "# Travel\n\nThis policy covers the academic year 2026 to 2027.",
            Some("2026-27"),
        ),
        ("Travel", "travel", "# Travel\n\nWe carried 900 pupils in 2024-25.", None),
        ("Children and Families Act 2014", "1.pdf", "", None),
        ("Travel for ages 24-25", "1.pdf", "", None),
        ("SEND policy (next review June 2028)", "2019.pdf", "", None),
    ] {
        let url = format!("https://example.org/2023/{file}").parse().unwrap();
        let evidence =
            Evidence { title, link_text: "", url: &url, text, is_document: file.ends_with(".pdf") };
        assert_eq!(Period::of(&evidence).map(Period::label).as_deref(), expected, "{title} {file}");
    }
}

#[test]
fn only_a_label_or_a_notice_about_the_text_itself_withdraws_it() {
    for (title, text, expected) in [
        ("[Withdrawn] Travel guidance", "", true),
        ("Travel guidance (withdrawn 3 May 2026)", "", true),
        ("Travel guidance – withdrawn", "", true),
        ("WITHDRAWN: Travel guidance", "", true),
        ("Travel", "# Travel\n\n## This guidance was withdrawn on 3 May 2026", true),
        ("Travel", "# Travel\n\n**Please note:** this policy has been withdrawn.", true),
        ("SEND guidance WITHDRAWN", "", true),
        ("Travel (withdrawn - replaced by the 2026 policy)", "", true),
        ("Withdrawn: Behaviour policy", "", true),
        ("Travel", "WITHDRAWN\n\n# Travel", true),
        ("Travel", "# Travel\n\n## Withdrawn\n\nIt has been replaced by a new guide.", true),
        ("Travel", "# Travel\n\nThis guidance has been archived and is no longer in force.", true),
        ("Bus service WITHDRAWN", "", false),
        ("School transport (withdrawn routes)", "", false),
        ("EHC plan appeals (withdrawn or conceded)", "", false),
        ("Short breaks (withdrawn from 1 April 2028)", "", false),
        ("Withdrawn - what to do if your child is quiet", "", false),
        (
            "Signs of SEND",
            "# Signs of SEND\n\n## Withdrawn\n\nA child who is withdrawn may avoid others.",
            false,
        ),
        ("Signs of SEND", "# Signs of SEND\n\nWithdrawn\n\nSome children avoid others.", false),
        ("Appeals", "# Appeals\n\nThis form is withdrawn from use only if you tell us so.", false),
        ("If your transport is withdrawn", "", false),
        ("Withdrawn or anxious children", "# Withdrawn or anxious children", false),
        ("Travel", "# Travel\n\nThis policy will be withdrawn in July.", false),
        ("Travel", "# Travel\n\nThis bus service has been withdrawn.", false),
        ("Travel", "# Travel\n\nThis guidance replaces one that was withdrawn.", false),
        ("Guides", "# Guides\n\n## Travel\n\nThis guide has been withdrawn.", false),
    ] {
        assert_eq!(marks::says_it_is_withdrawn(title, text), expected, "{title}: {text}");
    }
}

#[test]
fn a_later_edition_may_be_retitled_behind_the_same_link() {
    let (old, new) =
        ("Home to school transport policy 2025-26", "Getting there: travel support policy 2026-27");
    let judge_with =
        |link: &str| judge("swap", "revised", &format!("{old} ~ {link}"), &format!("{new} ~ {link}"));
    assert_eq!([judge_with("Transport policy"), judge_with("Download")], [[true, false], [false, false]]);
}

#[test]
fn a_heading_about_children_or_a_date_to_come_withdraws_nothing() {
    let under = |heading| {
        ["Help with anxiety", "Travel policy"].map(|link| marks::is_linked_as_withdrawn(link, heading))
    };
    assert_eq!([under("Withdrawn"), under("Withdrawn guidance")], [[false, true], [true, true]]);
    let today = NaiveDate::from_ymd_opt(2027, 1, 4).unwrap();
    let names = ["Fares (withdrawn 1 April 2028)", "Fares (withdrawn 3 May 2026)", "[Withdrawn] Fares 2028"];
    assert_eq!(names.map(|name| marks::is_withdrawn_later(name, today)), [true, false, false]);
}
