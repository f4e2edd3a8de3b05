//! The state machine, as a table: a history of events, and where it leaves a URL.

use gleaner::extract::{MediaType, Reading, TextStatus};
use gleaner::lifecycle::{
    Absence, BodyId, Check, Copy, Departure, Effect, Event, Facts, Found, Judgement, Problem, Record,
    Redirect, RunId, Standing, State, Text, Traits, Trouble, UrlId, step,
};
use gleaner::scope::Admission;
use gleaner::time::{DAY, Timestamp};
use url::Url;

fn url(path: &str) -> Url {
    Url::parse(&format!("https://council.example{path}")).unwrap()
}

fn found() -> Record {
    let standing = Standing {
        state: State::New,
        gone_reason: None,
        moved_to: None,
        alias_of: None,
        version: 0,
        noindex: false,
        first_seen: Timestamp::default(),
        live_since: None,
        last_changed: None,
        unlinked_since: None,
        unreachable_since: None,
    };
    let (found, check, traits) = (Found::by(Admission::Section, None), Check::default(), Traits::default());
    Record {
        id: UrlId(1),
        site: "a".to_owned(),
        url: url("/send/a"),
        found,
        standing,
        check,
        copy: None,
        traits,
    }
}

/// A word is an event. The digit in `copy2` or `keep2` names a body.
fn event<'a>(word: &str, record: &Record, reading: &'a Reading) -> Event<'a> {
    let name = word.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let body = BodyId(word[name.len()..].parse().unwrap_or(1));
    let (traits, text) =
        (Traits::default(), Text { reading, fingerprint: [0; 32], shortfall: None, words_changed: (0, 0) });
    let read = |judgement| Event::Read { body, judgement };
    let kept = |same_as| read(Judgement::Kept { text, same_as, noindex: false, traits });
    let redirect =
        |is_permanent| Event::Redirected(Redirect { to: url("/send/b"), target: Ok(UrlId(2)), is_permanent });
    match name {
        "copy" => Event::Copied(Copy {
            body,
            rendered: None,
            answered_by: None,
            validators: Default::default(),
            content_type: None,
            media: MediaType::Html,
            robots_tag: None,
            copied_at: Timestamp::default(),
            unread: None,
        }),
        "not-modified" => Event::NotModified { validators: Default::default(), robots_tag: None },
        "keep" => kept(None),
        "same" => kept(Some(record.standing.version)),
        "leave-out" => read(Judgement::LeftOut { why: String::new(), traits }),
        "alias" => read(Judgement::Alias { of: UrlId(2), address: url("/send/b"), traits }),
        "discard" => {
            read(Judgement::Discarded { problem: Problem::new(Trouble::Unreadable, ""), absence: None })
        }
        "missing" => Event::Missing { absence: Absence::NotFound, detail: String::new() },
        "move" => redirect(true),
        "divert" => redirect(false),
        "refuse" => Event::Failed(Problem::new(Trouble::Forbidden, "")),
        "time-out" => Event::Failed(Problem::new(Trouble::Timeout, "")),
        "unlinked" => Event::Reached { is_linked: false },
        "linked" => Event::Reached { is_linked: true },
        "removed" => Event::Left(Departure::Removed),
        "excluded" => Event::Left(Departure::Excluded),
        "out-of-scope" => Event::Left(Departure::OutOfScope),
        "superseded" => Event::Left(Departure::Superseded(url("/send/b"))),
        "reinstated" => Event::Reinstated,
        _ => panic!("no event {word}"),
    }
}

/// The state, version and outcome at the end, and what the last event adds to the store.
fn after(history: &str) -> String {
    let (mut record, reading, mut added) =
        (found(), Reading::failed(TextStatus::Ok, String::new()), Vec::new());
    for (day, word) in (1..).zip(history.split(' ')) {
        let facts = Facts { run: RunId(day.into()), now: Timestamp::default() + DAY * day };
        let next = step(&record, event(word, &record, &reading), facts);
        let name = |effect: &Effect| match effect {
            Effect::AddVersion(_) => Some("+version"),
            Effect::Change(_) => Some("+change"),
            Effect::Announce(UrlId(1)) => Some("+feed"),
            Effect::RestoreCopy => Some("+restore"),
            _ => None,
        };
        (added, record) = (next.effects.iter().filter_map(name).collect(), next.record);
    }
    let Standing { state, gone_reason, version, .. } = record.standing;
    let state = gone_reason.map_or(state.to_string(), |reason| format!("{state}:{reason}"));
    let outcome = record.check.outcome.map(|outcome| outcome.to_string()).unwrap_or_default();
    format!("{state} v{version} {outcome} {}", added.join(" ")).trim_end().to_owned()
}

#[test]
fn each_history_ends_where_the_table_says() {
    let table = [
        ("copy", "new v0 pending"),
        ("copy keep", "live v1 new +version +change +feed"),
        ("copy leave-out", "aside v0 skipped"),
        ("copy alias", "aside v0 skipped"),
        ("missing", "new v0 failed"),
        ("move", "gone:moved v0 redirected"),
        ("divert", "aside v0 redirected"),
        // A reading counts once, and only for the copy that it was made from.
        ("copy keep keep", "live v1 new"),
        ("copy copy2 keep1", "new v0 pending"),
        ("copy not-modified keep keep", "live v1 new"),
        // Checks of a live URL.
        ("copy keep not-modified", "live v1 unchanged"),
        ("copy keep copy", "live v1 unchanged"),
        ("copy keep copy2", "live v1 pending"),
        ("copy keep copy2 same2", "live v1 unchanged"),
        ("copy keep copy2 keep2", "live v2 changed +version +change +feed"),
        ("copy keep copy2 discard2", "live v1 failed +restore"),
        ("copy keep copy2 alias2", "gone:moved v1 skipped +change +feed"),
        // No single answer takes it out of the harvest.
        ("copy keep missing", "live v1 failed"),
        ("copy keep move", "live v1 failed"),
        ("copy keep refuse", "live v1 blocked"),
        ("copy keep refuse time-out", "live v1 failed"),
        ("copy keep refuse not-modified", "live v1 unchanged"),
        // Leaving, and coming back.
        ("copy keep unlinked", "live v1 new +feed"),
        ("copy keep unlinked unlinked", "live v1 new"),
        ("copy keep unlinked linked", "live v1 new +feed"),
        ("copy keep missing removed", "gone:removed v1 gone +change +feed"),
        ("copy keep missing removed missing", "gone:removed v1 gone"),
        ("copy keep missing removed copy same", "live v1 new +change +feed"),
        ("copy keep missing removed out-of-scope", "gone:removed v1 gone"),
        ("copy keep excluded", "gone:excluded v1 gone +change +feed"),
        ("copy keep missing removed excluded", "gone:excluded v1 gone +feed"),
        ("copy keep excluded out-of-scope", "gone:out_of_scope v1 gone +feed"),
        ("copy keep excluded not-modified same", "live v1 new +change +feed"),
        ("copy keep superseded not-modified", "gone:superseded v1 unchanged"),
        ("copy keep superseded reinstated", "live v1 new +change +feed"),
        ("copy keep missing removed reinstated", "gone:removed v1 gone"),
    ];
    let wrong = table.iter().filter(|(history, end)| after(history) != *end);
    assert_eq!(
        wrong.map(|(history, _)| format!("{history}: {}", after(history))).collect::<Vec<_>>(),
        [""; 0]
    );
}
