//! What makes two addresses one page, and two texts one version.

mod boilerplate;

use gleaner::canonical::{canonical, identity};
use gleaner::extract::fingerprint::{content, wording};
use url::Url;

const SITE: &str = "https://example.org";

fn canonical_of(path: &str) -> Url {
    canonical(Url::parse(&format!("{SITE}{path}")).unwrap())
}

#[test]
fn tracking_sessions_and_fragments_are_dropped() {
    for (written, plain) in [
        ("/a?utm_source=x&id=2&FBCLID=y#top", "/a?id=2"),
        ("/a/?PHPSESSID=abc", "/a/"),
        ("/kb5/advice.page;JSESSIONID=A1?id=x&localofferchannel=2", "/kb5/advice.page?id=x"),
        ("/(S(lit3py55t21z5v55vlm25s55))/a.aspx", "/a.aspx"),
        ("/a?sid=0123456789abcdef0123456789abcdef", "/a"),
        ("/%7Eme/%61%2fb?q=%7e%2b", "/~me/a%2Fb?q=~%2B"),
        ("/a?", "/a"),
    ] {
        assert_eq!(canonical_of(written).as_str(), format!("{SITE}{plain}"));
    }
}

#[test]
fn queries_that_say_which_page_it_is_are_kept_in_order() {
    for path in [
        "/a?z=1&a=2&a=3&flag",
        "/kb5/home.page?localofferchannel=2",
        "/events?m=3&v=abc&sid=42&session=2026-27&sessionid=7",
        "/download?token=abc",
        "/getfile.ashx?v=12",
        "/plan.pdf?version=2",
        "/100%25/(draft)/%%36%31",
    ] {
        assert_eq!(identity(&canonical_of(path)), format!("{SITE}{path}"));
    }
}

#[test]
fn busters_and_signatures_are_requested_but_are_no_part_of_identity() {
    for (path, known_as) in [
        ("/media/1/pdf/x.pdf?m=637", "/media/1/pdf/x.pdf"),
        ("/download.cfm?doc=a.pdf&ver=12", "/download.cfm?doc=a.pdf"),
        ("/-/media/plan.ashx?la=en&hash=AB12", "/-/media/plan.ashx?la=en"),
        ("/attachments/download.asp?file=7&type=pdf&t=9", "/attachments/download.asp?file=7&type=pdf"),
        ("/f/1?X-Amz-Date=2027&X-Amz-Signature=ab", "/f/1"),
        ("/f?id=1&Expires=9&Signature=a%7E&Key-Pair-Id=k", "/f?id=1"),
        ("/news?t=1798761600123", "/news"),
    ] {
        let url = canonical_of(path);
        assert_eq!(url.as_str(), format!("{SITE}{path}"));
        assert_eq!(identity(&url), format!("{SITE}{known_as}"));
    }
}

#[test]
fn a_canonical_address_is_its_own_canonical_form() {
    let parts = [
        "/",
        "%",
        "2e",
        "%2e",
        "%61",
        ".",
        "?",
        "&",
        "=",
        ";jsessionid=1",
        "(S(a))",
        "utm_a",
        "id",
        "é",
        "#",
        "sig",
    ];
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..20_000 {
        let path: String = (0..random.usize(..10)).map(|_| parts[random.usize(..parts.len())]).collect();
        let once = canonical_of(&format!("/{path}"));
        assert_eq!(canonical(once.clone()), once, "{path}");
        assert_eq!(once.host_str(), Some("example.org"));
    }
}

#[test]
fn noise_makes_no_new_version() {
    for (before, after) in [
        ("Apply  by\n3 March\n\n", "Apply by 3\u{a0}March"),
        ("Page generated at 2027-01-02T13:45:00Z", "Page generated at 2027-01-03T09:01:17Z"),
        ("Generated on Saturday 2 January 2027, 1:45pm", "Generated on Sunday 3 January 2027, 9:00am"),
        ("This page was rendered in 0.042 seconds", "This page was rendered in 0.137 seconds"),
        ("The time is 13:45", "The time is 13:46"),
        ("Last updated: 2 Jan 2027 13:00:00", "Last updated: 3 Jan 2027 13:00:07"),
        ("Sat, 02 Jan 2027 13:45:12 GMT", "Sun, 03 Jan 2027 09:11:48 GMT"),
        ("You are visitor number 10,234", "You are visitor number 10,235"),
        ("Posted 5 minutes ago. Request ID: 7f3a-11bc", "Posted 9 minutes ago. Request ID: 0c1d-93ee"),
        ("[Plan](https://a.uk/p.pdf?m=1&utm_id=2)", "[Plan](https://a.uk/p.pdf?m=2)"),
        ("[Plan](https://a.uk/p;jsessionid=A?id=1)", "[Plan](https://a.uk/p;jsessionid=B?id=1)"),
    ] {
        assert_eq!(content(before), content(after), "{before}");
    }
}

#[test]
fn one_changed_digit_makes_a_new_version() {
    for text in [
        "Open 9:30 to 17:00",
        "Opening time: 09:30:00",
        "09:30:00",
        "The deadline is 3 March 2027 at 23:59:59",
        "Apply by 16:30:31",
        "| Bus 1 | 08:13:20 |",
        "Lunch is served at 12:30",
        "If the seizure began more than 3 minutes ago, call 999.",
        "Each child is visited 3 times a term.",
        "Current time: 3 weeks",
        "Generated 300 referrals this year.",
        "Letters are generated on 3 March",
        "Last updated 3 March 2027",
        "Visitors: 3",
        "Page generated at 12:00. The fee is £3",
    ] {
        assert_ne!(content(text), content(&text.replace('3', "4")), "{text}");
    }
    assert_ne!(content("bands 1 2"), content("bands 12"));
}

#[test]
fn a_link_to_another_document_changes_the_content_but_not_the_wording() {
    let (before, after) = ("[Plan](https://a.uk/get?id=1) now", "[Plan](https://a.uk/get?id=2) now");
    assert_ne!(content(before), content(after));
    assert_eq!(wording(before), wording(after));
    assert_ne!(wording(r"\[a\](1)"), wording(r"\[a\](2)"));
}

#[test]
fn a_shuffle_a_photograph_and_teasers_make_no_new_version() {
    let teasers = |n| {
        format!(
            "Ask us.\n\n## Latest news\n\n{n} May\n\n### [Story {n}](https://a.uk/{n})\n\nRoads {n}.\n\n## Fees"
        )
    };
    for (before, after) in [
        (
            "- [A](https://a.uk/a)\n  - one\n  - two\n- B\n\n  more",
            "- B\n\n  more\n- [A](https://a.uk/a)\n  - two\n  - one",
        ),
        ("Ask us. (Image: Children at play)", "Ask us.\n\n(Image)"),
        (&teasers(1), &teasers(2)),
    ] {
        assert_eq!(content(before), content(after), "{before}");
    }
}

#[test]
fn order_that_matters_a_notice_and_an_events_time_make_a_new_version() {
    let news = |words: &str| format!("## Latest news\n\n{words}");
    for (before, after) in [
        ("1. Ask\n2. Wait", "1. Wait\n2. Ask"),
        ("- A\n  - free\n- B\n  - £5", "- A\n  - £5\n- B\n  - free"),
        ("- A\n\nClosed:\n\n- B", "- B\n\nClosed:\n\n- A"),
        ("- [A](https://a.uk/1)\n- [B](https://a.uk/2)", "- [A](https://a.uk/2)\n- [B](https://a.uk/1)"),
        (
            &news("The closing date has moved to 3 May.\n\n[Apply](https://a.uk/)"),
            &news("The closing date has moved to 9 May.\n\n[Apply](https://a.uk/)"),
        ),
        (&news("- [Policy](https://a.uk/1.pdf)"), &news("- [Policy](https://a.uk/2.pdf)")),
        ("Come on 3 March. The time is 10:30.", "Come on 3 March. The time is 14:30."),
        ("The time is 10am", "The time is 2pm"),
        ("Time: 10:00:00", "Time: 14:00:00"),
    ] {
        assert_ne!(content(before), content(after), "{before}");
    }
}
